//! The open items of one side: searched, sorted and ticked.

use std::collections::BTreeSet;
use std::ops::Range;

use egui::{ScrollArea, Ui};

use super::filter_bar::FilterBar;
use super::result::Shown;
use super::ticks::Ticks;
use super::{column_of, note_in_words};
use crate::app::parts::grid::{Cell, Column, Grid, GridContent, GridRow};
use crate::app::parts::narrowed::Narrowed;
use crate::app::parts::widgets;
use crate::error::Result;
use crate::task::matching::ItemSide;
use crate::task::matching::browse::{
    Candidate, Entry, ItemField, ItemRow, Order, Query, ResultList,
};
use crate::value::words::counted;

const COLUMN_LIST_HEIGHT: f32 = 320.0;

#[derive(Default)]
pub struct SideList {
    found: Option<Narrowed<Query, ResultList>>,
    /// The found rows, with the candidates' moved to the top.
    ranked: Option<ResultList>,
    candidates: Vec<Candidate>,
    filter_bar: FilterBar,
    order: Order,
    /// The positions of the source's columns that are shown beside the usual ones.
    source_columns: BTreeSet<usize>,
    ticks: Ticks,
    grid: Grid,
}

/// What has happened in a list in one frame.
#[derive(Default)]
pub struct ListEvents {
    pub has_new_ticks: bool,
    pub was_entered: bool,
    pub was_used: bool,
}

impl SideList {
    pub fn is_busy(&self) -> bool {
        self.found.as_ref().is_none_or(Narrowed::is_busy)
    }

    /// Returns the rows that fit the search.
    pub fn found(&self) -> Option<&ResultList> {
        self.found.as_ref().map(|found| &found.view)
    }

    /// Takes up a new board or new notes. The grid stays scrolled to where it is.
    pub fn follow(&mut self, shown: &Shown) {
        if let Some(found) = &mut self.found {
            found.view.follow(shown.board);
            found.ask_again();
        }
        self.rank();
    }

    /// Keeps the rows in step with the search, and returns whether they have just been found.
    pub fn update(&mut self, ui: &Ui, side: ItemSide, shown: &Shown) -> bool {
        let query = Query {
            side: Some(side),
            filter: self.filter_bar.filter(),
            order: self.order,
            ..shown.query.clone()
        };
        let found = self.found.get_or_insert_with(|| shown.new_list());
        let is_new_query = found.shown != query;
        if !shown.update_list(ui, found, &query) {
            return false;
        }
        if is_new_query {
            self.grid.restart();
            self.ticks.end_range();
        }
        self.rank();
        true
    }

    /// Moves the rows of these candidates to the top, and scrolls there.
    pub fn show_candidates(&mut self, candidates: Vec<Candidate>) {
        let is_same = |(new, old): (&Candidate, &Candidate)| new.groups == old.groups;
        let are_same = candidates.len() == self.candidates.len()
            && candidates.iter().zip(&self.candidates).all(is_same);
        if !are_same {
            self.grid.restart();
        }
        self.candidates = candidates;
        self.rank();
    }

    pub fn best_candidate(&self) -> Option<&Candidate> {
        self.candidates.first()
    }

    fn rank(&mut self) {
        let candidates = self.candidates.iter();
        let first: Vec<u64> = candidates.flat_map(|found| found.groups.clone()).collect();
        self.ranked = self.found().map(|list| list.with_first(&first));
        self.grid.refresh();
    }

    /// Returns how many rows are ticked, those that a search hides included.
    pub fn tick_count(&self) -> usize {
        self.ticks.count()
    }

    fn ticked_entries(&self) -> Vec<Entry> {
        let list = self.found().filter(|_| self.tick_count() > 0);
        list.map(|list| self.ticks.within(list).copied().collect())
            .unwrap_or_default()
    }

    /// Returns the ticked rows that no search hides.
    pub fn ticked_rows(&self) -> Result<Vec<ItemRow>> {
        let entries = self.ticked_entries();
        let groups: Vec<u64> = entries.iter().map(|entry| entry.group).collect();
        self.found()
            .map_or(Ok(Vec::new()), |list| list.board.open_items(&groups))
    }

    pub fn tick_best_candidate(&mut self) {
        if let (Some(best), Some(list)) = (self.candidates.first(), &self.ranked) {
            self.ticks
                .tick(list.entries_at(0..best.groups.len() as u64));
            self.grid.refresh();
        }
    }

    /// Unticks the rows that an action has dealt with. Hidden ones stay ticked.
    pub fn untick_in_sight(&mut self) {
        self.ticks.untick(&self.ticked_entries());
        self.grid.collapse_selection();
        self.grid.refresh();
    }

    pub fn untick_all(&mut self) {
        self.ticks = Ticks::default();
        self.grid.collapse_selection();
        self.grid.refresh();
    }

    pub fn ui(
        &mut self,
        ui: &mut Ui,
        side: ItemSide,
        shown: &Shown,
        takes_shortcut: bool,
    ) -> ListEvents {
        let title = match side {
            ItemSide::Bank => "Open at the bank",
            ItemSide::Ledger => "Open in the ledger",
        };
        let count = self.found().map_or(0, ResultList::count);
        widgets::split_row(
            ui,
            self,
            |ui, _| {
                drop(widgets::strong(
                    ui,
                    format!("{title}: {}", counted(count, "item")),
                ))
            },
            |ui, list| {
                let name = format!("the {}", side.name());
                list.filter_bar.ui(ui, &name, takes_shortcut);
                widgets::popup(ui, "Columns…", |ui| list.columns_ui(ui, side, shown))
                    .accessible_name(format!("Columns of {name}"));
            },
        );
        if let Some(found) = &mut self.found {
            found.ui(ui);
        }
        self.grid_ui(ui, title, side, shown)
    }

    fn columns_ui(&mut self, ui: &mut Ui, side: ItemSide, shown: &Shown) {
        widgets::weak(ui, "Also show these columns of the file");
        let area = ScrollArea::vertical().max_height(COLUMN_LIST_HEIGHT);
        area.show(ui, |ui| {
            let names = shown.board.matching.source_columns(side);
            for (position, name) in names.iter().enumerate() {
                let mut is_shown = self.source_columns.contains(&position);
                if !ui.checkbox(&mut is_shown, name).changed() {
                    continue;
                }
                if is_shown {
                    self.source_columns.insert(position);
                    self.grid.reveal_column(self.fields(side, shown).len() - 1);
                } else {
                    self.source_columns.remove(&position);
                }
                self.grid.refresh();
            }
        });
    }

    fn fields(&self, side: ItemSide, shown: &Shown) -> Vec<ItemField> {
        let mut fields = shown.board.matching.usual_fields(side);
        fields.extend(self.source_columns.iter().copied().map(ItemField::Source));
        fields.push(ItemField::Remarks);
        fields
    }

    fn grid_ui(&mut self, ui: &mut Ui, title: &str, side: ItemSide, shown: &Shown) -> ListEvents {
        let fields = self.fields(side, shown);
        let mut columns = vec![Column::text("")];
        for field in &fields {
            let mut column = column_of(*field, shown.board.matching.source_columns(side));
            column.marked = *field == self.order.by;
            column.is_descending = column.marked.then_some(self.order.is_descending);
            column.action = Some(match column.is_descending {
                Some(false) => "Sort from last to first".to_owned(),
                _ => "Sort from first to last".to_owned(),
            });
            columns.push(column);
        }
        let list = self.ranked.clone();
        let list = list.unwrap_or_else(|| ResultList::empty(shown.board.clone()));
        let empty = if self.is_busy() {
            ""
        } else if self.filter_bar.filter() == Default::default() {
            "Nothing is open here."
        } else {
            "No open item fits the search."
        };
        let content = GridContent {
            name: &format!("{title}, rows"),
            columns: &columns,
            pinned: 1,
            rows: list.count(),
            empty,
        };
        let mut grid = std::mem::take(&mut self.grid);
        let events = grid.show(ui, content, |wanted| {
            self.rows(&list, wanted, &fields, shown)
        });
        self.grid = grid;

        if let Some(column) = events.header_clicked {
            let by = fields[column - 1];
            let is_descending = by == self.order.by && !self.order.is_descending;
            self.order = Order { by, is_descending };
            ui.ctx().request_repaint();
        }
        let is_ctrl_down = ui.input(|input| input.modifiers.command);
        let has_new_ticks = self.ticks.follow(&events, &list, is_ctrl_down);
        if has_new_ticks {
            self.grid.refresh();
        }
        ListEvents {
            has_new_ticks,
            was_entered: events.was_entered,
            was_used: has_new_ticks || events.header_clicked.is_some(),
        }
    }

    fn rows(
        &self,
        list: &ResultList,
        wanted: Range<u64>,
        fields: &[ItemField],
        shown: &Shown,
    ) -> Result<Vec<GridRow>> {
        let items = list.board.open_items(&list.groups_at(wanted.clone()))?;
        let mut rows = Vec::new();
        for (entry, item) in list.entries_at(wanted).iter().zip(&items) {
            let mut cells = vec![Cell::tick(self.ticks.contains(entry))];
            for field in fields {
                cells.push(match field {
                    ItemField::Remarks => self.remarks(item, shown),
                    _ => Cell::new(list.board.matching.text_of(item, *field)),
                });
            }
            rows.push(GridRow::from_iter(cells));
        }
        Ok(rows)
    }

    fn remarks(&self, item: &ItemRow, shown: &Shown) -> Cell {
        let mut ranked = (1..).zip(&self.candidates);
        let candidate = ranked.find(|(_, found)| found.groups.contains(&item.group));
        let mut remarks = Vec::new();
        remarks.extend(candidate.map(|(rank, found)| format!("Candidate {rank}: {}", found.why)));
        remarks.extend([item.why.clone(), note_in_words(&shown.note_of(item))]);
        if item.is_carried() {
            remarks.push("carried".into());
        }
        remarks.retain(|remark| !remark.is_empty());
        let text = remarks.join("; ");
        match candidate {
            Some((_, found)) if found.is_exact => Cell::coloured(text, |palette| palette.good),
            None if item.why.is_empty() => Cell::weak(text),
            _ => Cell::coloured(text, |palette| palette.changed),
        }
    }
}
