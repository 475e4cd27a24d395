//! The controls that the forms of several steps share.

use std::fmt::Display;
use std::str::FromStr;

use egui::Ui;

use crate::app::parts::widgets::{self, drop_down};
use crate::app::theme::sizes::control::{SHORT_FIELD_WIDTH, WORD_FIELD_WIDTH};

pub fn column(ui: &mut Ui, name: &str, chosen: &mut String, columns: &[String]) {
    let mut choices = columns.to_vec();
    // A job that was written by hand may spell the name otherwise, or give a position.
    if !choices.contains(chosen) {
        choices.push(chosen.clone());
    }
    drop_down(
        ui,
        name,
        chosen,
        choices.into_iter().map(|column| (column.clone(), column)),
    );
}

/// Draws a drop-down for each of some columns with `word` before it, and one more to add a column.
pub fn several_columns(
    ui: &mut Ui,
    word: &str,
    chosen: &mut Vec<String>,
    leading: usize,
    columns: &[String],
) {
    let choices = |otherwise: &str| {
        let named = columns
            .iter()
            .map(|column| (column.clone(), column.clone()));
        Vec::from_iter(named.chain([(String::new(), otherwise.to_owned())]))
    };
    for (position, own) in chosen.iter_mut().enumerate() {
        let name = format!("Column {} after \"{word}\"", position + 1);
        if position < leading {
            column(ui, "Column", own, columns);
        } else {
            ui.label(word);
            drop_down(ui, &name, own, choices("Leave it out"));
        }
    }
    let mut further = String::new();
    let mut offered = choices(&format!("{word}…"));
    offered.rotate_right(1);
    drop_down(
        ui,
        &format!("Further column after \"{word}\""),
        &mut further,
        offered,
    );
    chosen.push(further);
    chosen.retain(|column| !column.is_empty());
}

pub fn word(ui: &mut Ui, name: &str, text: &mut String, hint: &str) {
    widgets::text_field(ui, text, name, hint, WORD_FIELD_WIDTH);
}

pub fn mark(ui: &mut Ui, name: &str, text: &mut String, hint: &str) {
    widgets::text_field(ui, text, name, hint, SHORT_FIELD_WIDTH);
}

/// Edits a text that is `None` while it is empty.
pub fn optional_word(ui: &mut Ui, name: &str, value: &mut Option<String>, hint: &str) {
    let mut text = value.take().unwrap_or_default();
    word(ui, name, &mut text, hint);
    *value = Some(text).filter(|text| !text.is_empty());
}

/// Edits a number by way of `typed`, and returns whether that is one.
pub fn number<T: FromStr + Display>(
    ui: &mut Ui,
    name: &str,
    value: &mut T,
    typed: &mut Option<String>,
) -> bool {
    let text = typed.get_or_insert_with(|| value.to_string());
    mark(ui, name, text, "");
    match text.trim().parse() {
        Ok(number) => {
            *value = number;
            true
        }
        Err(_) => false,
    }
}
