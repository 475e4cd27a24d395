//! The codes of a step that translates: a file of them, or a list to type them in.

use std::collections::BTreeMap;
use std::path::PathBuf;

use egui::{ScrollArea, Ui};

use super::fields;
use crate::app::parts::path_field::{Holding, PathField, PathKind};
use crate::app::parts::widgets;

const LIST_HEIGHT: f32 = 140.0;

#[derive(Default)]
pub struct CodesForm {
    table_field: PathField,
    /// The codes in the order in which they are shown, which must hold while one is retyped.
    typed: Option<Vec<(String, String)>>,
}

impl CodesForm {
    /// Returns what is wrong with the typed codes, if anything is.
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        table: &mut PathBuf,
        codes: &mut BTreeMap<String, String>,
    ) -> Option<&'static str> {
        if self.typed.is_none() && !codes.is_empty() {
            self.typed = Some(codes.clone().into_iter().collect());
        }
        let Some(typed) = &mut self.typed else {
            self.table_ui(ui, table);
            return None;
        };
        list_ui(ui, typed);
        let filled = typed.iter().filter(|(code, _)| !code.trim().is_empty());
        *codes = filled.clone().cloned().collect();
        let has_repeat = codes.len() < filled.count();
        if ui.button("Use a file instead").clicked() {
            codes.clear();
            self.typed = None;
        }
        has_repeat.then_some("A code can be listed only once.")
    }

    fn table_ui(&mut self, ui: &mut Ui, table: &mut PathBuf) {
        self.table_field
            .ui(ui, "Table of codes", table, PathKind::File(Holding::Rows));
        ui.horizontal_wrapped(|ui| {
            if ui.button("Type the codes instead").clicked() {
                table.clear();
                self.typed = Some(Vec::new());
            }
            widgets::weak(ui, "The file has two columns: codes, and what they become.");
        });
    }
}

/// Draws a line for each code, and an empty one for the next.
fn list_ui(ui: &mut Ui, typed: &mut Vec<(String, String)>) {
    if typed.last().is_none_or(|(code, _)| !code.is_empty()) {
        typed.push(Default::default());
    }
    let list = ScrollArea::vertical()
        .id_salt("codes")
        .max_height(LIST_HEIGHT);
    list.show(ui, |ui| {
        for (number, (code, meaning)) in (1..).zip(typed) {
            ui.horizontal(|ui| {
                fields::word(ui, &format!("Code {number}"), code, "code");
                ui.label("becomes");
                fields::word(ui, &format!("Meaning {number}"), meaning, "");
            });
        }
    });
}
