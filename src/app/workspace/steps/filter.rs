//! The form of a step that keeps or drops rows.

use egui::{ScrollArea, Ui};

use super::{StepSurroundings, fields};
use crate::app::parts::widgets::{self, drop_down};
use crate::app::theme::sizes::control::DROP_DOWN_LIST_HEIGHT;
use crate::reading::Filter;
use crate::report::safe::visible;
use crate::value::words::excerpt;

#[derive(Clone, Copy, PartialEq)]
pub enum TestKind {
    Is,
    Contains,
    Range,
    Blank,
    Filled,
    Pattern,
}

const TESTS: [(TestKind, &str); 6] = [
    (TestKind::Is, "is"),
    (TestKind::Contains, "contains"),
    (TestKind::Range, "is from"),
    (TestKind::Blank, "is blank"),
    (TestKind::Filled, "is not blank"),
    (TestKind::Pattern, "fits the pattern"),
];

impl TestKind {
    fn is_in(self, filter: &Filter) -> bool {
        match self {
            TestKind::Is => !filter.is.is_empty(),
            TestKind::Contains => !filter.contains.is_empty(),
            TestKind::Range => filter.from.is_some() || filter.to.is_some(),
            TestKind::Blank => filter.blank == Some(true),
            TestKind::Filled => filter.blank == Some(false),
            TestKind::Pattern => filter.matches.is_some(),
        }
    }
}

/// `chosen` is the test that the form shows, even while it has no value. A job that was written by
/// hand may have further ones, which stay until another test is chosen.
pub fn ui(
    ui: &mut Ui,
    words: &str,
    filter: &mut Filter,
    chosen: &mut Option<TestKind>,
    columns: &[String],
    around: &StepSurroundings,
) {
    ui.label(words);
    let Some(column) = &mut filter.column else {
        ui.label("the date is from");
        return range_ui(ui, filter, true);
    };
    fields::column(ui, "Column", column, columns);
    let column = column.clone();
    let holds_dates = around.holds_dates(&column);
    let usual = if holds_dates {
        TestKind::Range
    } else {
        TestKind::Is
    };
    let present = TESTS
        .iter()
        .map(|(test, _)| *test)
        .find(|test| test.is_in(filter));
    let test = chosen.get_or_insert(present.unwrap_or(usual));
    if drop_down(
        ui,
        "Test",
        test,
        TESTS.map(|(test, label)| (test, label.to_owned())),
    ) {
        *filter = Filter {
            column: Some(column.clone()),
            ..Filter::default()
        };
    }
    match test {
        TestKind::Is => {
            pick_ui(ui, &mut filter.is, &column, around);
            values_ui(ui, &mut filter.is);
        }
        TestKind::Contains => values_ui(ui, &mut filter.contains),
        TestKind::Range => range_ui(ui, filter, holds_dates),
        TestKind::Blank | TestKind::Filled => filter.blank = Some(*test == TestKind::Blank),
        TestKind::Pattern => fields::optional_word(ui, "Pattern", &mut filter.matches, r"^INV-\d+"),
    }
}

fn range_ui(ui: &mut Ui, filter: &mut Filter, holds_dates: bool) {
    let (first, last) = if holds_dates {
        ("2026-03-01", "2026-03-31")
    } else {
        ("any", "any")
    };
    fields::optional_word(ui, "From", &mut filter.from, first);
    ui.label("to");
    fields::optional_word(ui, "To", &mut filter.to, last);
}

/// Draws a field for each value, and an empty one for the next.
fn values_ui(ui: &mut Ui, values: &mut Vec<String>) {
    let mut texts = values.clone();
    texts.push(String::new());
    for (position, text) in texts.iter_mut().enumerate() {
        let hint = if position == 0 {
            "a value"
        } else {
            "or another"
        };
        fields::word(ui, &format!("Value {}", position + 1), text, hint);
    }
    if texts[..values.len()] != values[..] || !texts[values.len()].is_empty() {
        texts.retain(|text| !text.is_empty());
        *values = texts;
    }
}

/// Offers the values of the first rows, each with a tick box.
fn pick_ui(ui: &mut Ui, values: &mut Vec<String>, column: &str, around: &StepSurroundings) {
    let seen = around.values_in(column);
    if seen.is_empty() {
        return;
    }
    widgets::popup(ui, "Pick…", |ui| {
        ScrollArea::vertical()
            .max_height(DROP_DOWN_LIST_HEIGHT)
            .show(ui, |ui| {
                for value in seen {
                    let mut is_ticked = values.iter().any(|own| own == value);
                    if !ui
                        .checkbox(&mut is_ticked, visible(&excerpt(value.as_bytes())))
                        .changed()
                    {
                        continue;
                    }
                    values.retain(|own| own != value);
                    if is_ticked {
                        values.push(value.to_owned());
                    }
                }
            });
    });
}
