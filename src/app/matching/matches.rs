//! The matches of one status, with the rows of the selected one below.

use egui::{Button, Label, RichText, Ui};

use super::result::Shown;
use super::{colour_of, date_cell, item_cells, item_columns};
use crate::app::parts::grid::{Cell, Column, Grid, GridContent, GridRow};
use crate::app::parts::narrowed::Narrowed;
use crate::app::parts::widgets;
use crate::app::theme::palette;
use crate::task::matching::browse::{ItemRow, MatchRow, Query, ResultList};
use crate::task::matching::{Decisions, MatchStatus, MatchSummary};
use crate::value::words::grouped;

/// The height of the panel with the selected match's rows.
const DETAIL_HEIGHT: f32 = 190.0;

#[derive(Default)]
pub struct Matches {
    list: Option<Narrowed<Query, ResultList>>,
    grid: Grid,
    detail: Detail,
}

impl Matches {
    pub fn is_busy(&self) -> bool {
        self.list.as_ref().is_none_or(Narrowed::is_busy)
    }

    /// Takes up a new result. The selection stays where it is, and so falls on the next match.
    pub fn start_again(&mut self) {
        if let Some(list) = &mut self.list {
            list.ask_again();
        }
    }

    /// Returns the decisions, if the user has changed them.
    pub fn ui(&mut self, ui: &mut Ui, shown: &Shown) -> Option<Decisions> {
        let narrowed = self.list.get_or_insert_with(|| shown.new_list());
        let is_new_query = narrowed.shown != *shown.query;
        if shown.update_list(ui, narrowed, shown.query) {
            if is_new_query {
                self.grid.restart();
            } else {
                self.grid.refresh();
            }
            self.detail.position = None;
        }
        narrowed.ui(ui);
        let list = &narrowed.view;
        let is_busy = narrowed.is_busy();

        // One match is always selected, if there is any.
        let last = list.count().checked_sub(1);
        self.grid.selected = last.map(|last| self.grid.selected.unwrap_or(0).min(last));
        self.detail.select(self.grid.selected);
        let can_decide = !is_busy && !shown.is_stale;
        let panel = widgets::bottom_panel("match").exact_size(DETAIL_HEIGHT);
        let detail = panel.show(ui, |ui| self.detail.ui(ui, list, shown, can_decide));

        let content = GridContent {
            name: "Matches",
            columns: &match_columns(),
            pinned: 1,
            rows: list.count(),
            empty: if is_busy { "" } else { "Nothing to show." },
        };
        egui::CentralPanel::no_frame().show(ui, |ui| {
            self.grid.show(ui, content, |wanted| {
                Ok(list.matches(wanted)?.iter().map(match_row).collect())
            })
        });
        detail.inner
    }
}

fn match_columns() -> [Column; 7] {
    [
        Column::number("Match"),
        Column::text("Date"),
        Column::number("Bank"),
        Column::number("Ledger"),
        Column::number("Difference"),
        Column::text("Description"),
        Column::text("Why"),
    ]
}

fn match_row(row: &MatchRow) -> GridRow {
    let difference = if row.bank_less_ledger.is_zero() {
        String::new()
    } else {
        row.bank_less_ledger.grouped()
    };
    GridRow::from_iter([
        Cell::weak(grouped(row.number)),
        date_cell(&row.first_item),
        Cell::new(row.totals.bank.grouped()),
        Cell::new(row.totals.ledger.grouped()),
        Cell::coloured(difference, colour_of(row.status)),
        Cell::new(&row.first_item.description),
        Cell::weak(&row.first_item.why),
    ])
}

/// What the user has said about the selected match.
#[derive(Clone, Copy)]
enum Answer {
    Accept,
    KeepApart,
}

/// The rows of the selected match, with the buttons that decide on it.
#[derive(Default)]
struct Detail {
    /// The match's position in the list.
    position: Option<u64>,
    grid: Grid,
}

impl Detail {
    fn select(&mut self, position: Option<u64>) {
        if self.position != position {
            self.position = position;
            self.grid.restart();
        }
    }

    /// Returns the decisions, if the user has changed them.
    fn ui(
        &mut self,
        ui: &mut Ui,
        list: &ResultList,
        shown: &Shown,
        can_decide: bool,
    ) -> Option<Decisions> {
        let position = self.position?;
        // If the list cannot be read, the grid of matches shows the error.
        let heading = list.match_heading(position).ok()??;
        let mut answer = None;
        widgets::split_row(
            ui,
            &mut answer,
            |ui, _| {
                widgets::strong(ui, format!("Rows of match {}", grouped(heading.number)));
                widgets::weak_line(ui, &heading.why);
            },
            |ui, answer| *answer = buttons_ui(ui, shown.query.status, can_decide),
        );
        if shown.query.status == MatchStatus::Suggested {
            rivals_ui(ui, &heading.rivals);
        }

        let mut columns = vec![Column::text("Side"), Column::number("Line")];
        columns.extend(item_columns());
        let content = GridContent {
            name: "Rows of the match",
            columns: &columns,
            pinned: 1,
            rows: heading.item_count,
            empty: "",
        };
        let summary = &shown.matching.summary;
        self.grid.show(ui, content, |wanted| {
            let items = list.items_of_match(position, wanted)?;
            Ok(items.iter().map(|item| item_row(item, summary)).collect())
        });

        let answer = answer?;
        let items = list.items_of_match(position, 0..heading.item_count).ok()?;
        let rows: Vec<&ItemRow> = items.iter().collect();
        let mut decisions = shown.decisions.clone();
        match answer {
            Answer::Accept => decisions.match_rows(&rows),
            Answer::KeepApart => decisions.keep_apart(&rows),
        }
        Some(decisions)
    }
}

/// Every suggestion has this line, so that the rows below it stay in their place.
fn rivals_ui(ui: &mut Ui, rivals: &str) {
    if rivals.is_empty() {
        widgets::weak_line(ui, "No other row comes close.");
        return;
    }
    let text = RichText::new(format!("It could also be {rivals}.")).color(palette(ui).changed);
    ui.add(Label::new(text).truncate());
}

fn buttons_ui(ui: &mut Ui, status: MatchStatus, can_decide: bool) -> Option<Answer> {
    let is_suggested = status == MatchStatus::Suggested;
    let mut answer = None;
    if is_suggested && widgets::primary(ui, "Accept", can_decide).clicked() {
        answer = Some(Answer::Accept);
    }
    let label = if is_suggested { "Reject" } else { "Unmatch" };
    if ui.add_enabled(can_decide, Button::new(label)).clicked() {
        answer = Some(Answer::KeepApart);
    }
    answer
}

fn item_row(item: &ItemRow, summary: &MatchSummary) -> GridRow {
    let mut cells = vec![Cell::new(item.side.title()), Cell::weak(grouped(item.line))];
    cells.extend(item_cells(item, summary));
    GridRow::from_iter(cells)
}
