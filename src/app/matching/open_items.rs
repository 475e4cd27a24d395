//! The open items of both sides, to tick and match by hand.

use egui::Ui;

use super::result::{Change, Shown};
use super::ticked::Ticked;
use super::{item_cells, item_columns};
use crate::app::parts::grid::{Cell, Column, Grid, GridContent, GridRow};
use crate::app::parts::narrowed::Narrowed;
use crate::app::parts::widgets;
use crate::task::matching::browse::{ItemRow, Query, ResultList};
use crate::task::matching::{ItemSide, Note, PerSide};
use crate::value::words::counted;

/// Side by side in a narrower space, the lists' categories and notes would be out of sight.
const LEAST_WIDTH_SIDE_BY_SIDE: f32 = 1100.0;

#[derive(Default)]
pub struct OpenItems {
    sides: PerSide<SideList>,
    ticked: Ticked,
}

/// The open items of one side.
#[derive(Default)]
struct SideList {
    list: Option<Narrowed<Query, ResultList>>,
    grid: Grid,
}

impl OpenItems {
    pub fn is_busy(&self) -> bool {
        ItemSide::BOTH.into_iter().any(|side| {
            let list = self.sides[side].list.as_ref();
            list.is_none_or(Narrowed::is_busy)
        })
    }

    /// Takes up a new result. The grids stay scrolled to where they are.
    pub fn start_again(&mut self) {
        for side in ItemSide::BOTH {
            if let Some(list) = &mut self.sides[side].list {
                list.ask_again();
            }
        }
        self.ticked.clear();
    }

    /// Makes the grids fetch their rows again, because a tick or a note has changed.
    pub fn refresh(&mut self) {
        for side in ItemSide::BOTH {
            self.sides[side].grid.refresh();
        }
    }

    pub fn ui(&mut self, ui: &mut Ui, shown: &Shown) -> Change {
        let ticked_before = self.ticked.count();
        let actions = widgets::bottom_panel("ticked").show(ui, |ui| {
            let card = widgets::card(ui).show(ui, |ui| self.ticked.ui(ui, shown));
            card.inner
        });
        if self.ticked.count() != ticked_before {
            self.refresh();
        }
        egui::CentralPanel::no_frame().show(ui, |ui| self.sides_ui(ui, shown));
        actions.inner
    }

    fn sides_ui(&mut self, ui: &mut Ui, shown: &Shown) {
        if ui.available_width() >= LEAST_WIDTH_SIDE_BY_SIDE {
            ui.columns(ItemSide::BOTH.len(), |columns| {
                for (side, ui) in ItemSide::BOTH.into_iter().zip(columns) {
                    self.sides[side].ui(ui, side, &mut self.ticked, shown);
                }
            });
            return;
        }
        let half_height = (ui.available_height() - ui.spacing().item_spacing.y) / 2.0;
        let size = egui::vec2(ui.available_width(), half_height);
        for side in ItemSide::BOTH {
            ui.allocate_ui(size, |ui| {
                self.sides[side].ui(ui, side, &mut self.ticked, shown);
            });
        }
    }
}

impl SideList {
    fn ui(&mut self, ui: &mut Ui, side: ItemSide, ticked: &mut Ticked, shown: &Shown) {
        let query = Query {
            side: Some(side),
            ..shown.query.clone()
        };
        let narrowed = self.list.get_or_insert_with(|| shown.new_list());
        if shown.update_list(ui, narrowed, &query) {
            self.grid.refresh();
        }
        let title = match side {
            ItemSide::Bank => "Open at the bank",
            ItemSide::Ledger => "Open in the ledger",
        };
        let count = narrowed.view.count();
        widgets::strong(ui, format!("{title}: {}", counted(count, "item")));
        narrowed.ui(ui);

        let list = &narrowed.view;
        let is_busy = narrowed.is_busy();
        let content = GridContent {
            name: &format!("{title}, rows"),
            columns: &columns(),
            pinned: 1,
            rows: count,
            empty: if is_busy { "" } else { "Nothing is open here." },
        };
        let events = self.grid.show(ui, content, |wanted| {
            let items = list.open_items(wanted)?;
            Ok(items.iter().map(|item| row(item, ticked, shown)).collect())
        });

        // A row of a list that is about to be replaced may not be open any more.
        let can_tick = !shown.is_stale && !is_busy;
        if can_tick
            && let Some(position) = events.activated
            && let Ok(mut items) = list.open_items(position..position + 1)
            && let Some(item) = items.pop()
        {
            ticked.toggle(item);
            self.grid.refresh();
        }
    }
}

fn columns() -> Vec<Column> {
    let mut columns = vec![Column::text("")];
    columns.extend(item_columns());
    columns.push(Column::text("Note"));
    columns
}

fn row(item: &ItemRow, ticked: &Ticked, shown: &Shown) -> GridRow {
    let Note { category, note } = shown.note_of(item);
    let mut remarks = vec![item.why.clone(), category, note];
    if item.is_carried {
        remarks.push("carried".into());
    }
    remarks.retain(|remark| !remark.is_empty());

    let mut cells = vec![Cell::tick(ticked.contains(item))];
    cells.extend(item_cells(item, &shown.matching.summary));
    let remarks = remarks.join(": ");
    if item.why.is_empty() {
        cells.push(Cell::weak(remarks));
    } else {
        cells.push(Cell::coloured(remarks, |palette| palette.changed));
    }
    GridRow::from_iter(cells)
}
