//! The matches of one status, with the rows of the selected one below.

use std::sync::Arc;

use egui::{Button, Label, RichText, Ui};

use super::desk::Change;
use super::notes::{NoteEdit, shared_note};
use super::result::Shown;
use super::{colour_of, column_of, note_in_words};
use crate::app::parts::grid::{Cell, Column, Fit, Grid, GridContent, GridRow};
use crate::app::parts::narrowed::Narrowed;
use crate::app::parts::widgets;
use crate::app::theme::palette;
use crate::task::matching::browse::{Decision, ItemField, ItemRow, MatchRow, Query, ResultList};
use crate::task::matching::{MatchStatus, Matching, Note};
use crate::value::words::grouped;

/// The height of the panel with the selected match's rows.
const DETAIL_HEIGHT: f32 = 200.0;
const DETAIL_FIELDS: [ItemField; 5] = [
    ItemField::Date,
    ItemField::Amount,
    ItemField::Party,
    ItemField::Description,
    ItemField::Reference,
];

pub struct Matches {
    list: Option<Narrowed<Query, ResultList>>,
    grid: Grid,
    detail: Option<Detail>,
    was_entered: bool,
}

impl Default for Matches {
    fn default() -> Matches {
        Matches {
            list: None,
            grid: Grid::with_scattered_selection(),
            detail: None,
            was_entered: false,
        }
    }
}

impl Matches {
    pub fn is_busy(&self) -> bool {
        self.list.as_ref().is_none_or(Narrowed::is_busy)
    }

    /// Takes up a new board. The selection stays where it is, and so falls on the next match.
    pub fn follow(&mut self, shown: &Shown) {
        if let Some(list) = &mut self.list {
            if !Arc::ptr_eq(&list.view.board, shown.board) {
                self.grid.collapse_selection();
            }
            list.view.follow(shown.board);
            list.ask_again();
        }
        self.grid.refresh();
        self.detail = None;
    }

    pub fn ui(&mut self, ui: &mut Ui, shown: &Shown) -> Change {
        let narrowed = self.list.get_or_insert_with(|| shown.new_list());
        let is_new_query = narrowed.shown != *shown.query;
        if shown.update_list(ui, narrowed, shown.query) {
            if is_new_query {
                self.grid.restart();
            }
            self.grid.refresh();
            self.detail = None;
        }
        narrowed.ui(ui);
        let is_busy = narrowed.is_busy();
        let can_decide = !shown.is_stale
            && narrowed.shown == *shown.query
            && Arc::ptr_eq(&narrowed.view.board, shown.board);
        let status = narrowed.shown.status;
        let list = narrowed.view.clone();

        self.select(&list, shown);
        let was_entered = std::mem::take(&mut self.was_entered);
        let panel = widgets::bottom_panel("match").exact_size(DETAIL_HEIGHT);
        let detail = panel.show(ui, |ui| match &mut self.detail {
            Some(detail) => detail.ui(ui, &list, shown, can_decide, was_entered),
            None => Change::default(),
        });

        let content = GridContent {
            name: "Matches",
            columns: &match_columns(status),
            pinned: 1,
            rows: list.count(),
            empty: if is_busy { "" } else { "Nothing to show." },
        };
        egui::CentralPanel::no_frame().show(ui, |ui| {
            let events = self.grid.show(ui, content, |wanted| {
                let rows = list.board.matches(&list.groups_at(wanted))?;
                Ok(rows.iter().map(|row| match_row(row, shown)).collect())
            });
            self.was_entered = events.was_entered;
        });
        detail.inner
    }

    /// Keeps the detail in step with the selection. One match is always selected, if there is any.
    fn select(&mut self, list: &ResultList, shown: &Shown) {
        let last = list.count().checked_sub(1);
        self.grid.selected = last.map(|last| self.grid.selected.unwrap_or(0).min(last));
        let ranges = self.grid.selected_ranges();
        let known = self.detail.as_ref().map(|detail| &detail.ranges);
        if known != Some(&ranges) {
            let current = self.grid.selected;
            self.detail = current.and_then(|row| Detail::new(list, row, ranges, shown));
        }
    }
}

/// Returns whether matches of this status may differ, and so may need a category and a note.
fn takes_notes(status: MatchStatus) -> bool {
    use MatchStatus::{AmountBreak, Suggested, Tolerated};
    matches!(status, AmountBreak | Tolerated | Suggested)
}

fn match_columns(status: MatchStatus) -> Vec<Column> {
    let mut columns = vec![
        Column::text("Date"),
        Column::number("Amount"),
        Column::text("At the bank").fit(Fit::Whole),
        Column::text("In the ledger").fit(Fit::Whole),
    ];
    if takes_notes(status) {
        columns.insert(2, Column::number("Difference"));
        columns.push(Column::text("Note").fit(Fit::Whole));
    }
    columns.push(Column::text("Why").fit(Fit::Rest));
    columns
}

fn match_row(row: &MatchRow, shown: &Shown) -> GridRow {
    let matching = &shown.board.matching;
    let first = &row.first_item;
    let money = |amount| matching.money(amount, first.currency());
    // A reversal's total is zero, which would say nothing.
    let total = row.totals[first.side];
    let amount = if total.is_zero() { first.amount } else { total };
    let mut cells = vec![
        Cell::new(matching.text_of(first, ItemField::Date)),
        Cell::new(money(amount)),
        Cell::new(&row.names.bank),
        Cell::new(&row.names.ledger),
    ];
    if takes_notes(first.status) {
        let difference = Some(row.bank_less_ledger).filter(|amount| !amount.is_zero());
        let difference = difference.map(money).unwrap_or_default();
        cells.insert(2, Cell::coloured(difference, colour_of(first.status)));
        cells.push(Cell::new(note_in_words(&shown.note_of(first))));
    }
    cells.push(Cell::weak(&first.why));
    GridRow::from_iter(cells)
}

/// The rows of the current match, with the controls that act on all selected ones.
struct Detail {
    ranges: Vec<std::ops::Range<u64>>,
    /// The IDs of the selected matches.
    selected: Vec<u64>,
    current: MatchRow,
    /// What the notes of the selected matches share.
    note: Note,
    grid: Grid,
}

impl Detail {
    /// Returns `None` if the list cannot be read. The grid of matches then shows the error.
    fn new(
        list: &ResultList,
        row: u64,
        ranges: Vec<std::ops::Range<u64>>,
        shown: &Shown,
    ) -> Option<Detail> {
        let board = &list.board;
        let current = board.matches(&list.groups_at(row..row + 1)).ok()?.pop()?;
        let of_ranges = ranges.iter().flat_map(|rows| list.groups_at(rows.clone()));
        let selected: Vec<u64> = of_ranges.collect();
        let mut note = Note::default();
        if takes_notes(current.first_item.status) {
            note = shared_note(&board.items_of_matches(&selected, 0..1).ok()?, shown);
        }
        Some(Detail {
            ranges,
            selected,
            current,
            note,
            grid: Grid::default(),
        })
    }

    fn ui(
        &mut self,
        ui: &mut Ui,
        list: &ResultList,
        shown: &Shown,
        can_decide: bool,
        was_entered: bool,
    ) -> Change {
        let status = self.current.first_item.status;
        let mut change = Change::default();
        widgets::split_row(
            ui,
            &mut change,
            |ui, _| self.heading_ui(ui),
            |ui, change| change.decision = self.buttons_ui(ui, list, can_decide),
        );
        if was_entered && can_decide && status == MatchStatus::Suggested {
            change.decision = Some(Decision::Accept(self.selected.clone()));
        }
        if takes_notes(status) {
            ui.horizontal(|ui| {
                let edit = NoteEdit::ui(ui, &self.note);
                if !edit.is_empty() {
                    let rows = list.board.items_of_matches(&self.selected, 0..u64::MAX);
                    change.decisions = rows.ok().and_then(|rows| edit.made_to(&rows, shown));
                }
                if status == MatchStatus::Suggested {
                    rivals_ui(ui, &self.current.rivals);
                } else {
                    widgets::weak_line(ui, "Say what the difference is, such as a bank fee.");
                }
            });
        }
        self.rows_ui(ui, list);
        change
    }

    fn heading_ui(&self, ui: &mut Ui) {
        if self.selected.len() > 1 {
            let count = grouped(self.selected.len() as u64);
            widgets::strong(ui, format!("{count} matches selected"));
            return;
        }
        match self.current.number {
            Some(number) => widgets::strong(ui, format!("Rows of match {}", grouped(number))),
            None => widgets::strong(ui, "Rows of this match"),
        };
        widgets::weak_line(ui, &self.current.first_item.why);
    }

    fn buttons_ui(&self, ui: &mut Ui, list: &ResultList, can_decide: bool) -> Option<Decision> {
        let is_suggested = self.current.first_item.status == MatchStatus::Suggested;
        let mut decision = None;
        if is_suggested {
            let button = widgets::primary(ui, "Accept", can_decide);
            if button.on_hover_text("Enter").clicked() {
                decision = Some(Decision::Accept(self.selected.clone()));
            }
        }
        let label = if is_suggested { "Reject" } else { "Unmatch" };
        if ui.add_enabled(can_decide, Button::new(label)).clicked() {
            decision = Some(Decision::KeepApart(self.selected.clone()));
        }
        if is_suggested && list.count() > 1 {
            let button = Button::new(format!("Accept all {} shown", grouped(list.count())));
            if ui.add_enabled(can_decide, button).clicked() {
                decision = Some(Decision::Accept(list.groups_at(0..list.count())));
            }
        }
        decision
    }

    fn rows_ui(&mut self, ui: &mut Ui, list: &ResultList) {
        let mut columns = vec![Column::text("Side"), Column::number("Line")];
        columns.extend(DETAIL_FIELDS.map(|field| column_of(field, &[])));
        let content = GridContent {
            name: "Rows of the match",
            columns: &columns,
            pinned: 1,
            rows: self.current.item_count,
            empty: "",
        };
        let board = &list.board;
        self.grid.show(ui, content, |wanted| {
            let items = board.items_of_matches(&[self.current.first_item.group], wanted)?;
            let rows = items.iter().map(|item| item_row(item, &board.matching));
            Ok(rows.collect())
        });
    }
}

fn rivals_ui(ui: &mut Ui, rivals: &str) {
    if rivals.is_empty() {
        widgets::weak_line(ui, "No other row comes close.");
        return;
    }
    let text = RichText::new(format!("It could also be {rivals}.")).color(palette(ui).changed);
    ui.add(Label::new(text).truncate());
}

fn item_row(item: &ItemRow, matching: &Matching) -> GridRow {
    let line = Cell::weak(grouped(item.line()));
    let mut cells = vec![Cell::new(item.side.title()), line];
    cells.extend(DETAIL_FIELDS.map(|field| Cell::new(matching.text_of(item, field))));
    GridRow::from_iter(cells)
}
