//! The "Columns…" popup: how each column is compared, and which columns are paired by hand.

use egui::{ScrollArea, Ui, Vec2, vec2};

use crate::app::parts::widgets::{self, drop_down};
use crate::app::theme::GAP;
use crate::reading::Kind;
use crate::task::ColumnMap;
use crate::task::compare::Compare;
use crate::task::compare::choices::{Treatment, ValueColumn};
use crate::value::Amount;

/// A longer table scrolls, so that the popup fits in the smallest window.
const MOST_TABLE_HEIGHT: f32 = 340.0;
const TABLE_SPACING: Vec2 = vec2(2.0 * GAP, 4.0);
const TOLERANCE_FIELD_WIDTH: f32 = 70.0;

/// Draws the popup's button, which counts the settings that it hides, and the popup if it is open.
pub fn ui(ui: &mut Ui, columns: &[ValueColumn], options: &mut Compare, partners: ColumnMap) {
    let setting_count = options.ignore.len()
        + options.text.len()
        + options.tolerance.len()
        + partners.pairs().count();
    let label = if setting_count > 0 {
        format!("Columns ({setting_count})…")
    } else {
        "Columns…".to_owned()
    };
    widgets::popup(ui, &label, |ui| {
        ScrollArea::vertical()
            .max_height(MOST_TABLE_HEIGHT)
            .show(ui, |ui| table_ui(ui, columns, options));
        partners_ui(ui, partners);
    });
}

fn table_ui(ui: &mut Ui, columns: &[ValueColumn], options: &mut Compare) {
    let table = egui::Grid::new("columns").spacing(TABLE_SPACING);
    table.show(ui, |ui| {
        for title in ["Column", "Compare", "Tolerance"] {
            widgets::weak(ui, title);
        }
        ui.end_row();
        for column in columns {
            ui.label(&column.name);
            treatment_ui(ui, column, options);
            if column.kind != Kind::Text && options.treatment(&column.name) == Treatment::ByKind {
                tolerance_ui(ui, column, options);
            }
            ui.end_row();
        }
    });
}

fn treatment_ui(ui: &mut Ui, column: &ValueColumn, options: &mut Compare) {
    let mut treatment = options.treatment(&column.name);
    // While a column is compared as text, its kind says only that, and not what it holds.
    let is_text_by_request = options.text.contains(&column.name);
    let by_kind_label = match column.kind {
        _ if is_text_by_request => "By value",
        Kind::Text => "As text",
        Kind::Amount => "As amounts",
        Kind::Date => "As dates",
    };
    let mut choices = vec![(Treatment::ByKind, by_kind_label.to_owned())];
    if is_text_by_request || column.kind != Kind::Text {
        choices.push((Treatment::AsText, "As text".to_owned()));
    }
    choices.push((Treatment::Ignored, "Ignore".to_owned()));

    if drop_down(
        ui,
        &format!("Compare {}", column.name),
        &mut treatment,
        choices,
    ) {
        options.set_treatment(&column.name, treatment);
    }
}

pub fn tolerance_ui(ui: &mut Ui, column: &ValueColumn, options: &mut Compare) {
    let name = &column.name;
    // While the field has the focus, egui's memory holds its text, which may be half a number.
    let id = ui.scope_id().with(name);
    let typed: Option<String> = ui.data_mut(|data| data.remove_temp(id));
    let saved = options.tolerance.get(name).map(Amount::to_string);
    let mut text = typed.or(saved).unwrap_or_default();

    let field_name = format!("Tolerance of {name}");
    let hint = if column.kind == Kind::Date {
        "days"
    } else {
        "none"
    };
    let field = widgets::text_field(ui, &mut text, &field_name, hint, TOLERANCE_FIELD_WIDTH);
    let size = text
        .parse::<Amount>()
        .ok()
        .filter(|size| !size.is_negative());
    if field.changed() {
        match size {
            Some(size) => options.tolerance.insert(name.clone(), size),
            None => options.tolerance.remove(name),
        };
    }
    if size.is_none() && !text.trim().is_empty() {
        widgets::refusal(ui, &field, "Type a number of zero or more.");
    }
    // Asking for the focus locks the context, so it must not happen inside `data_mut`.
    if field.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, text));
    }
}

/// Lists the columns of different names that are paired, each with a button to part them.
pub fn partners_ui(ui: &mut Ui, mut partners: ColumnMap) {
    let mut parted = None;
    for (column, partner) in partners.pairs() {
        ui.horizontal(|ui| {
            ui.label(format!("{column} is paired with {partner}"));
            if ui.button("Unpair").clicked() {
                parted = Some((column.clone(), partner.clone()));
            }
        });
    }
    if let Some((column, partner)) = parted {
        partners.retain(|first, other| first != column || other != partner);
    }
}
