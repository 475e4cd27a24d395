//! The row of controls that search, filter and sort a comparison's keys.

use egui::Ui;

use super::charts;
use super::key_grid::KeyGrid;
use super::review::Review;
use crate::app::parts::narrowed::Narrowed;
use crate::app::parts::widgets::{self, drop_down};
use crate::app::settings::ViewPreferences;
use crate::task::compare::Comparison;
use crate::task::compare::browse::{KeyList, Order, Query};
use crate::value::words::{counted, grouped};

/// In less width than this, the review's progress would cover the filters.
const LEAST_WIDTH_FOR_PROGRESS: f32 = 920.0;

const ROW_NUMBER_FIELD_WIDTH: f32 = 110.0;

/// What the toolbar shows and changes in one frame.
pub struct Toolbar<'a> {
    pub query: &'a mut Query,
    pub narrowed: &'a Narrowed<Query, KeyList>,
    pub key_grid: &'a mut KeyGrid,
    pub review: &'a Review,
    pub preferences: &'a mut ViewPreferences,
}

impl Toolbar<'_> {
    pub fn ui(mut self, ui: &mut Ui) {
        let has_room_for_progress = ui.available_width() >= LEAST_WIDTH_FOR_PROGRESS;
        let shows_charts = charts::are_shown(ui, self.preferences);
        widgets::split_row(
            ui,
            &mut self,
            |ui, toolbar| toolbar.filters_ui(ui),
            |ui, toolbar| {
                let button = egui::Button::new("Charts").selected(shows_charts);
                if ui.add(button).clicked() {
                    toolbar.preferences.charts = Some(!shows_charts);
                }
                widgets::popup(ui, "View…", |ui| toolbar.view_options_ui(ui));
                if has_room_for_progress {
                    toolbar.review.progress_ui(ui);
                }
            },
        );
    }

    fn filters_ui(&mut self, ui: &mut Ui) {
        let list = &self.narrowed.view;
        let comparison = list.comparison();
        widgets::search_field(ui, &mut self.query.search);
        if !comparison.options.rolls_forward() {
            changed_column_ui(ui, &mut self.query.column, comparison);
        }
        let orders = Order::ALL.map(|order| (order, order.label().to_owned()));
        drop_down(ui, "Order", &mut self.query.order, orders);
        ui.checkbox(&mut self.query.is_unreviewed, "Not reviewed");

        let unfiltered = self.query.without_filters();
        if *self.query != unfiltered {
            let button = ui.button("Clear filters");
            if button
                .on_hover_text(self.query.in_words(comparison))
                .clicked()
            {
                *self.query = unfiltered;
            }
        }

        let noun = if self.narrowed.shown.each_line {
            "row".to_owned()
        } else {
            comparison.summary.noun()
        };
        widgets::weak_line(ui, format!("{} shown", counted(list.count(), &noun)));
    }

    fn view_options_ui(&mut self, ui: &mut Ui) {
        // A roll-forward pairs no rows and compares no columns.
        if !self.narrowed.view.comparison().options.rolls_forward() {
            ui.checkbox(&mut self.query.each_line, "Every row, side by side");
            ui.checkbox(
                &mut self.preferences.hide_unchanged,
                "Hide unchanged columns",
            );
        }
        ui.horizontal(|ui| self.go_to_row_ui(ui));
        widgets::weak(
            ui,
            "F8 and Shift+F8 go to the next and previous difference.\n\
             Shift, Ctrl and Ctrl+A select several rows, and F4 marks them as reviewed.\n\
             Ctrl+C copies the selected rows for a spreadsheet.",
        );
    }

    fn go_to_row_ui(&mut self, ui: &mut Ui) {
        ui.label("Go to row");
        let typed = &mut self.key_grid.typed_row_number;
        let field = widgets::text_field(ui, typed, "Row number", "1", ROW_NUMBER_FIELD_WIDTH);
        // The number may have its thousands marked in any country's way, and counts from 1.
        match typed.replace([',', '.', ' '], "").parse::<u64>() {
            Ok(number) if field.changed() => self
                .key_grid
                .select_nearest(number.saturating_sub(1), &self.narrowed.view),
            Err(_) if !typed.trim().is_empty() => {
                widgets::refusal(ui, &field, "Type a row's number.")
            }
            _ => {}
        }
    }
}

/// Draws the choice of the column that must have changed.
fn changed_column_ui(ui: &mut Ui, chosen: &mut Option<usize>, comparison: &Comparison) {
    let mut options = vec![(None, "Any column".to_owned())];
    for column in comparison.changed_columns() {
        let name = comparison.schema.column_name(column.position);
        let label = format!("{name} changed ({})", grouped(column.keys));
        options.push((Some(column.position), label));
    }
    drop_down(ui, "Changed column", chosen, options);
}
