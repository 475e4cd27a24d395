//! The row of controls that search, filter and sort a comparison's keys.

use egui::Ui;

use super::charts::{band_label, days_label};
use super::result::ResultView;
use crate::app::parts::widgets::{self, drop_down};
use crate::app::settings::ViewPreferences;
use crate::task::compare::{Comparison, Order, Query};
use crate::value::words::{counted, grouped};

const ORDERS: [(Order, &str); 3] = [
    (Order::Key, "Sorted by key"),
    (Order::Line, "Sorted by line"),
    (Order::Size, "Largest first"),
];

/// Returns whether the charts are to be shown.
pub fn ui(ui: &mut Ui, result: &mut ResultView, preferences: &mut ViewPreferences) -> bool {
    let mut has_charts = preferences.charts.unwrap_or(ui.available_width() > 1000.0);
    let filters = |ui: &mut Ui, result: &mut ResultView| {
        let (query, comparison) = (&mut result.query, &result.comparison);
        widgets::search_field(ui, &mut query.search);
        let columns = comparison.changed_columns().into_iter().map(|(at, keys)| {
            (
                Some(at),
                format!(
                    "{} changed ({})",
                    comparison.schema.column_name(at),
                    grouped(keys)
                ),
            )
        });
        drop_down(
            ui,
            "Changed column",
            &mut query.column,
            [(None, "Any column".to_owned())].into_iter().chain(columns),
        );
        drop_down(
            ui,
            "Order",
            &mut query.order,
            ORDERS.map(|(order, label)| (order, label.to_owned())),
        );
        let unfiltered = Query {
            order: query.order,
            each_line: query.each_line,
            ..Query::default()
        };
        if *query != unfiltered
            && ui
                .button("Clear filters")
                .on_hover_text(describe(query, comparison))
                .clicked()
        {
            *query = unfiltered;
        }
        let unit = if result.narrowed.shown.each_line {
            "row".to_owned()
        } else {
            comparison.summary.noun()
        };
        widgets::weak_line(
            ui,
            format!("{} shown", counted(result.narrowed.view.count(), &unit)),
        );
    };
    widgets::split_row(ui, result, filters, |ui, result| {
        if ui
            .add(egui::Button::new("Charts").selected(has_charts))
            .clicked()
        {
            has_charts = !has_charts;
            preferences.charts = Some(has_charts);
        }
        widgets::popup(ui, "View…", |ui| {
            ui.checkbox(&mut result.query.each_line, "Every row, side by side");
            ui.checkbox(&mut preferences.hide_unchanged, "Hide unchanged columns");
            ui.horizontal(|ui| {
                ui.label("Go to row");
                let field =
                    widgets::text_field(ui, &mut result.keys.row_asked, "Row number", "1", 110.0);
                let number = result
                    .keys
                    .row_asked
                    .replace([',', '.', ' '], "")
                    .parse::<u64>();
                if let Some(number) = number.ok().filter(|_| field.changed()) {
                    result
                        .keys
                        .grid
                        .select(number.min(result.narrowed.view.count()).saturating_sub(1));
                }
            });
            widgets::weak(
                ui,
                "F8 and Shift+F8 go to the next and previous difference.\nCtrl+C copies the selected rows for a spreadsheet.",
            );
        });
    });
    has_charts
}

/// A query in words.
pub fn describe(query: &Query, comparison: &Comparison) -> String {
    let mut parts: Vec<_> = query
        .status
        .map(|status| comparison.summary.label(status))
        .into_iter()
        .collect();
    parts.extend(
        Some(query.search.trim())
            .filter(|text| !text.is_empty())
            .map(|text| format!("holding \"{text}\"")),
    );
    parts.extend(
        query
            .column
            .map(|at| format!("{} changed", comparison.schema.column_name(at))),
    );
    parts.extend(
        query
            .band
            .map(|band| format!("a difference of {}", band_label(band))),
    );
    parts.extend(query.days.as_ref().map(days_label));
    parts.extend(
        (query.order != Order::Key || parts.is_empty())
            .then(|| ORDERS[query.order as usize].1.to_lowercase()),
    );
    parts.join(", ")
}
