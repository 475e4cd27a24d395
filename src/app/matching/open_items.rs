//! The open items of both sides, to tick and match by hand.

use std::collections::BTreeMap;

use egui::{Button, Ui};

use super::cells_of;
use super::result::Shown;
use crate::app::parts::grid::{Cell, Column, Grid, GridContent, GridRow};
use crate::app::parts::narrowed::Narrowed;
use crate::app::parts::widgets;
use crate::app::theme::palette;
use crate::engine::{Classes, Group};
use crate::error::Result;
use crate::task::matching::{Decisions, Item, Note, Query};
use crate::value::words::counted;

#[derive(Default)]
pub struct OpenItems {
    lists: [Option<Narrowed<Query>>; 2],
    grids: [Grid; 2],
    /// Each item's bytes, by its group's key.
    ticked: BTreeMap<Vec<u8>, Vec<u8>>,
}

fn item_of(group: &Group) -> Result<(Vec<u8>, Vec<u8>)> {
    Ok((group.key.to_vec(), group.first_row()?))
}

impl OpenItems {
    pub fn is_busy(&self) -> bool {
        self.lists
            .iter()
            .any(|list| list.as_ref().is_none_or(Narrowed::is_busy))
    }

    /// There is a new result. The grids stay where they are.
    pub fn start_again(&mut self) {
        self.lists
            .iter_mut()
            .flatten()
            .for_each(Narrowed::ask_again);
        self.ticked.clear();
    }

    pub fn refresh(&mut self) {
        self.grids.iter_mut().for_each(Grid::refresh);
    }

    /// Returns the decisions, if the user has changed them.
    pub fn ui(&mut self, ui: &mut Ui, shown: &Shown) -> Option<Decisions> {
        let actions = |ui: &mut Ui| {
            widgets::card(ui)
                .show(ui, |ui| self.actions_ui(ui, shown))
                .inner
        };
        let decided = widgets::bottom_panel("ticked").show(ui, actions).inner;
        egui::CentralPanel::no_frame().show(ui, |ui| {
            // Side by side in a narrow window, the descriptions would be out of sight.
            if ui.available_width() < 900.0 {
                let size = egui::vec2(
                    ui.available_width(),
                    (ui.available_height() - ui.spacing().item_spacing.y) / 2.0,
                );
                for side in 0..2 {
                    ui.allocate_ui(size, |ui| self.side_ui(ui, side, shown));
                }
            } else {
                ui.columns(2, |halves| {
                    halves
                        .iter_mut()
                        .enumerate()
                        .for_each(|(side, ui)| self.side_ui(ui, side, shown))
                });
            }
        });
        decided
    }

    fn side_ui(&mut self, ui: &mut Ui, side: usize, shown: &Shown) {
        let (query, matching) = (
            Query {
                side: Some(side as u8),
                ..shown.query.clone()
            },
            shown.matching.clone(),
        );
        let list = self.lists[side]
            .get_or_insert_with(|| Narrowed::new(matching.view(Classes(0)), query.clone()));
        if list.update(
            ui.ctx(),
            &query,
            &shown.outcome.job.budget,
            move |query, pool| matching.narrow(query, pool),
        ) {
            self.grids[side].refresh();
        }
        let title = ["Open at the bank", "Open in the ledger"][side];
        widgets::strong(
            ui,
            format!("{title}: {}", counted(list.view.count(), "item")),
        );
        list.ui(ui);

        let columns =
            ["", "Date", "Amount", "Description", "Reference", "Note"].map(|title| Column {
                numeric: title == "Amount",
                ..Column::text(title)
            });
        let row = |group: &Group| -> Result<GridRow> {
            let bytes = group.first_row()?;
            let (item, is_ticked) = (Item::read(&bytes), self.ticked.contains_key(group.key));
            let Note { category, note } = shown.note(&item);
            let remarks = [
                category,
                note,
                if item.is_carried() {
                    "carried".into()
                } else {
                    String::new()
                },
            ];
            let remarks: Vec<_> = remarks
                .into_iter()
                .filter(|remark| !remark.is_empty())
                .collect();

            Ok([Cell::tick(is_ticked)]
                .into_iter()
                .chain(cells_of(&item, shown.matching))
                .chain([Cell::weak(remarks.join(": "))])
                .collect())
        };
        let empty = if list.is_busy() {
            ""
        } else {
            "Nothing is open here."
        };
        let content = GridContent {
            name: &format!("{title}, rows"),
            columns: &columns,
            pinned: 1,
            rows: list.view.count(),
            empty,
        };
        let events = self.grids[side].show(ui, content, |wanted| list.view.map(wanted, row));
        let clicked = events
            .activated
            .filter(|_| !shown.is_stale && !list.is_busy());
        if let Some((key, bytes)) =
            clicked.and_then(|at| list.view.map(at..at + 1, item_of).ok()?.pop())
        {
            if self.ticked.remove(&key).is_none() {
                self.ticked.insert(key, bytes);
            }
            self.grids[side].refresh();
        }
    }

    fn actions_ui(&mut self, ui: &mut Ui, shown: &Shown) -> Option<Decisions> {
        ui.take_available_width();
        let items: Vec<_> = self
            .ticked
            .values()
            .map(|bytes| Item::read(bytes))
            .collect();
        let (names, mut decided) = (items.iter().map(Item::name).collect::<Vec<_>>(), None);
        let net = Item::net(&items)
            .ok()
            .filter(|_| items.iter().all(|item| item.book() == items[0].book()));
        let words = |ui: &mut Ui, _: &mut ()| match net {
            _ if items.is_empty() => drop(widgets::weak_line(
                ui,
                "Click rows to tick them, then match them or give them a note.",
            )),
            Some(net) => {
                widgets::weak(
                    ui,
                    format!(
                        "{} ticked. Bank less ledger:",
                        counted(items.len() as u64, "row")
                    ),
                );
                ui.colored_label(
                    if net.is_zero() {
                        palette(ui).good
                    } else {
                        palette(ui).changed
                    },
                    net.grouped(),
                );
            }
            None => drop(widgets::weak_line(
                ui,
                "These are in different accounts or currencies.",
            )),
        };
        let mut unticks = false;
        widgets::split_row(ui, &mut (), words, |ui, ()| {
            let label = if net.is_none_or(|net| net.is_zero()) {
                "Match these"
            } else {
                "Match with this difference"
            };
            if widgets::primary(
                ui,
                label,
                items.len() > 1 && net.is_some() && !shown.is_stale,
            )
            .clicked()
            {
                decided
                    .insert(shown.decisions.clone())
                    .match_rows(names.clone());
            }
            unticks = ui
                .add_enabled(!items.is_empty(), Button::new("Untick"))
                .clicked();
            if names.iter().any(|name| shown.decisions.is_apart(name))
                && ui
                    .button("Release")
                    .on_hover_text("You kept these apart. Let the passes match them again.")
                    .clicked()
            {
                decided.insert(shown.decisions.clone()).release(&names);
            }
        });
        ui.add_enabled_ui(!items.is_empty(), |ui| {
            ui.horizontal(|ui| {
                let first = items
                    .first()
                    .map(|item| shown.note(item))
                    .unwrap_or_default();
                let category =
                    widgets::committed_field(ui, "Category", &first.category, "Category");
                let note = widgets::committed_field(ui, "Note", &first.note, "Note");
                for (item, name) in items
                    .iter()
                    .zip(&names)
                    .filter(|_| category.is_some() || note.is_some())
                {
                    let own = shown.note(item);
                    let new = Note {
                        category: category.clone().unwrap_or(own.category),
                        note: note.clone().unwrap_or(own.note),
                    };
                    decided
                        .get_or_insert_with(|| shown.decisions.clone())
                        .set_note(name.clone(), new);
                }
            })
        });
        if unticks {
            self.ticked.clear();
            self.refresh();
        }
        decided
    }
}

impl Shown<'_> {
    /// The user's own, or else the one that it was carried with.
    fn note(&self, item: &Item) -> Note {
        let name = item.name();
        self.decisions
            .note(&name)
            .or_else(|| self.matching.decisions.note(&name))
            .cloned()
            .unwrap_or_default()
    }
}
