//! A list's search, and its ranges of dates and amounts.

use egui::{Key, Modifiers, Ui};
use jiff::civil::Date;

use crate::app::parts::widgets;

use crate::app::theme::sizes::control::SEARCH_FIELD_WIDTH;
use crate::task::matching::browse::Filter;

const RANGE_FIELD_WIDTH: f32 = 104.0;
const RANGES_WIDTH: f32 = 370.0;

/// Holds what has been typed, which need not be a date or an amount yet.
#[derive(Default)]
pub struct FilterBar {
    search: String,
    dates: [String; 2],
    amounts: [String; 2],
}

impl FilterBar {
    pub fn filter(&self) -> Filter {
        Filter {
            search: self.search.clone(),
            first_date: typed_date(&self.dates[0]),
            last_date: typed_date(&self.dates[1]),
            least_amount: Filter::typed_amount(&self.amounts[0]),
            most_amount: Filter::typed_amount(&self.amounts[1]),
        }
    }

    /// Draws its controls from right to left. `list` is what they search, as in `the bank`.
    pub fn ui(&mut self, ui: &mut Ui, list: &str, takes_shortcut: bool) {
        let name = format!("Search {list}");
        let field = widgets::text_field(ui, &mut self.search, &name, &name, SEARCH_FIELD_WIDTH);
        if takes_shortcut && ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::F)) {
            field.request_focus();
        }
        let label = if self.filter().has_ranges() {
            "Ranges are set…"
        } else {
            "Ranges…"
        };
        widgets::popup(ui, label, |ui| self.ranges_ui(ui))
            .accessible_name(format!("Ranges of {list}"));
    }

    fn ranges_ui(&mut self, ui: &mut Ui) {
        ui.set_min_width(RANGES_WIDTH);
        widgets::form(ui, "ranges", |ui| {
            let is_date = |text: &str| typed_date(text).is_some();
            range_row(ui, "Dates", &mut self.dates, "yyyy-mm-dd", is_date);
            let is_amount = |text: &str| Filter::typed_amount(text).is_some();
            range_row(ui, "Amounts", &mut self.amounts, "any", is_amount);
        });
        widgets::weak(ui, "Amounts are in or out, unless you type a minus.");
        if ui.button("Clear the ranges").clicked() {
            self.dates = Default::default();
            self.amounts = Default::default();
        }
    }
}

fn range_row(
    ui: &mut Ui,
    label: &str,
    ends: &mut [String; 2],
    hint: &str,
    is_valid: impl Fn(&str) -> bool,
) {
    ui.label(label);
    ui.horizontal(|ui| {
        for (word, text) in ["from", "to"].into_iter().zip(ends) {
            widgets::weak(ui, word);
            let name = format!("{label} {word}");
            let field = widgets::text_field(ui, text, &name, hint, RANGE_FIELD_WIDTH);
            if !text.trim().is_empty() && !is_valid(text) {
                widgets::refusal(ui, &field, &format!("Type it like this: {hint}"));
            }
        }
    });
    ui.end_row();
}

/// Reads a date whose year comes first, as the lists show it.
fn typed_date(text: &str) -> Option<Date> {
    let parts: Vec<&str> = text.trim().split(['-', '/', '.']).collect();
    match parts[..] {
        [year, month, day] if year.len() == 4 => {
            Date::new(year.parse().ok()?, month.parse().ok()?, day.parse().ok()?).ok()
        }
        _ => None,
    }
}
