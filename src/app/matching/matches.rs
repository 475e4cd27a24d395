//! The matches of one status, with the rows of the selected one below.

use egui::{Button, Ui};

use super::cells_of;
use super::result::Shown;
use crate::app::parts::grid::{Cell, Column, Grid, GridContent, GridRow};
use crate::app::parts::narrowed::Narrowed;
use crate::app::parts::widgets;
use crate::engine::{Classes, Group, View};
use crate::error::Result;
use crate::task::matching::{Decisions, Found, MatchStatus, Matching, Query};
use crate::value::Amount;
use crate::value::words::grouped;

#[derive(Default)]
pub struct Matches {
    list: Option<Narrowed<Query>>,
    grid: Grid,
    rows: Grid,
    /// The match whose rows are shown.
    detailed: Option<u64>,
}

impl Matches {
    pub fn is_busy(&self) -> bool {
        self.list.as_ref().is_none_or(Narrowed::is_busy)
    }

    /// There is a new result. The selection stays where it is, and so falls on the next match.
    pub fn start_again(&mut self) {
        self.list.iter_mut().for_each(Narrowed::ask_again);
    }

    /// Returns the decisions, if the user has changed them.
    pub fn ui(&mut self, ui: &mut Ui, shown: &Shown) -> Option<Decisions> {
        let matching = shown.matching.clone();
        let list = self
            .list
            .get_or_insert_with(|| Narrowed::new(matching.view(Classes(0)), shown.query.clone()));
        let is_new_query = list.shown != *shown.query;
        if list.update(
            ui.ctx(),
            shown.query,
            &shown.outcome.job.budget,
            move |query, pool| matching.narrow(query, pool),
        ) {
            if is_new_query {
                self.grid.restart()
            } else {
                self.grid.refresh()
            }
            self.detailed = None;
        }
        list.ui(ui);
        let (view, is_busy) = (list.view.clone(), list.is_busy());
        let selected = view
            .count()
            .checked_sub(1)
            .map(|last| self.grid.selected.unwrap_or(0).min(last));
        self.grid.selected = selected;
        if std::mem::replace(&mut self.detailed, selected) != selected {
            self.rows.restart();
        }
        let detail =
            |ui: &mut Ui| self.detail_ui(ui, &view, selected?, shown, !is_busy && !shown.is_stale);
        let decided = widgets::bottom_panel("match")
            .exact_size(190.0)
            .show(ui, detail)
            .inner;

        let columns = [
            "Match",
            "Date",
            "Bank",
            "Ledger",
            "Difference",
            "Matched on",
            "Description",
        ];
        let columns: Vec<_> = columns
            .iter()
            .enumerate()
            .map(|(at, title)| Column {
                numeric: [0, 2, 3, 4].contains(&at),
                ..Column::text(*title)
            })
            .collect();
        let content = GridContent {
            name: "Matches",
            columns: &columns,
            pinned: 1,
            rows: view.count(),
            empty: if is_busy { "" } else { "Nothing to show." },
        };
        egui::CentralPanel::no_frame().show(ui, |ui| {
            self.grid.show(ui, content, |wanted| {
                view.map(wanted, |group| match_row(group, shown.matching))
            })
        });
        decided
    }

    fn detail_ui(
        &mut self,
        ui: &mut Ui,
        view: &View,
        at: u64,
        shown: &Shown,
        can_decide: bool,
    ) -> Option<Decisions> {
        let (number, count) = view
            .map(at..at + 1, |group| {
                Ok((Found(group).number(), group.line_count))
            })
            .ok()?
            .pop()?;
        let (is_suggested, mut accepts) = (shown.query.status == MatchStatus::Suggested, None);
        let title = |ui: &mut Ui, _: &mut ()| {
            drop(widgets::strong(
                ui,
                format!("Rows of match {}", grouped(number.unwrap_or(0))),
            ))
        };
        widgets::split_row(ui, &mut (), title, |ui, ()| {
            if is_suggested && widgets::primary(ui, "Accept", can_decide).clicked() {
                accepts = Some(true);
            }
            if ui
                .add_enabled(
                    can_decide,
                    Button::new(if is_suggested { "Reject" } else { "Unmatch" }),
                )
                .clicked()
            {
                accepts = Some(false);
            }
        });

        let columns =
            ["Side", "Line", "Date", "Amount", "Description", "Reference"].map(|title| Column {
                numeric: ["Line", "Amount"].contains(&title),
                ..Column::text(title)
            });
        let content = GridContent {
            name: "Rows of the match",
            columns: &columns,
            pinned: 1,
            rows: count,
            empty: "",
        };
        self.rows.show(ui, content, |wanted| {
            let mut rows = Vec::new();
            view.map(at..at + 1, |group| {
                Found(group).each_in(wanted.clone(), |item| {
                    let place = [
                        Cell::new(["Bank", "Ledger"][usize::from(item.side)]),
                        Cell::weak(grouped(item.row().1)),
                    ];
                    rows.push(
                        place
                            .into_iter()
                            .chain(cells_of(&item, shown.matching))
                            .collect(),
                    );
                    Ok(())
                })
            })?;
            Ok(rows)
        });

        let (accepts, mut names, mut decided) = (accepts?, Vec::new(), shown.decisions.clone());
        let name = |group: &Group| {
            Found(group).each(|item| {
                names.push(item.name());
                Ok(())
            })
        };
        view.map(at..at + 1, name).ok()?;
        if accepts {
            decided.match_rows(names)
        } else {
            decided.keep_apart(names)
        }
        Some(decided)
    }
}

fn match_row(group: &Group, matching: &Matching) -> Result<GridRow> {
    let (found, mut sums, mut first) = (Found(group), [Amount::ZERO; 2], None);
    found.each(|item| {
        first.get_or_insert_with(|| cells_of(&item, matching));
        let sum = &mut sums[usize::from(item.side)];
        sum.plus(item.amount).map(|total| *sum = total)
    })?;
    let ([date, _, description, _], net) = (first.unwrap_or_default(), sums[0].minus(sums[1])?);
    let [bank, ledger] = sums.map(|sum| Cell::new(sum.grouped()));
    let difference = Cell::coloured(
        if net.is_zero() {
            String::new()
        } else {
            net.grouped()
        },
        super::colour_of(found.status()),
    );
    let number = Cell::weak(grouped(found.number().unwrap_or(0)));
    Ok([
        number,
        date,
        bank,
        ledger,
        difference,
        Cell::weak(found.way()),
        description,
    ]
    .into_iter()
    .collect())
}
