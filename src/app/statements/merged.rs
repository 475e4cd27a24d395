//! A merged folder: its timeline, and its rows.

use std::ops::RangeInclusive;
use std::sync::Arc;

use egui::Ui;

use super::timeline;
use crate::app::Request;
use crate::app::parts::export::{self, ExportDialog};
use crate::app::parts::grid::{Cell, Column, Grid, GridContent};
use crate::app::parts::narrowed::Narrowed;
use crate::app::parts::pending::Pending;
use crate::app::parts::widgets::{self, drop_down};
use crate::app::theme::palette;
use crate::app::workspace::Workspace;
use crate::error::Error;
use crate::format::{RowFormat, Splitter};
use crate::job::{Extras, Outcome};
use crate::reading::{FolderReading, Kind, Reading, Source};
use crate::task::statements::{self, Fate, Merged, Period, StatementsSummary};
use crate::value::words::counted;

#[derive(Debug, Clone, PartialEq)]
struct Query {
    fate: Fate,
    account: usize,
    days: Option<RangeInclusive<i32>>,
    search: String,
}

pub struct MergedView {
    outcome: Arc<Outcome>,
    merged: Arc<Merged>,
    query: Query,
    narrowed: Narrowed<Query>,
    grid: Grid,
    export: ExportDialog,
    exports_shown: bool,
    archiving: Pending<()>,
    error: Option<Error>,
}

impl MergedView {
    pub fn new(outcome: Arc<Outcome>) -> Option<MergedView> {
        let merged = outcome.findings::<Merged>()?;
        let (query, (grid, export, archiving)) = (
            Query {
                fate: Fate::Kept,
                account: 0,
                days: None,
                search: String::new(),
            },
            Default::default(),
        );
        Some(MergedView {
            merged: merged.clone(),
            narrowed: Narrowed::new(merged.view(Fate::Kept), query.clone()),
            query,
            grid,
            export,
            exports_shown: false,
            archiving,
            error: None,
            outcome,
        })
    }

    pub fn summary(&self) -> &StatementsSummary {
        &self.merged.summary
    }

    pub fn is_busy(&self) -> bool {
        self.narrowed.is_busy() || self.export.is_busy() || self.archiving.is_running()
    }

    fn period(&self) -> Option<Period> {
        self.query
            .days
            .as_ref()
            .map(|days| Period::of(&(*days.start()..days.end() + 1)))
    }

    pub fn ui(&mut self, ui: &mut Ui, workspace: &mut Workspace) -> Option<Request> {
        let merged = self.merged.clone();
        if self.narrowed.update(
            ui.ctx(),
            &self.query,
            &self.outcome.job.budget,
            move |query, pool| {
                merged.narrow(
                    query.fate,
                    query.account,
                    query.days.clone(),
                    &query.search,
                    pool,
                )
            },
        ) {
            self.grid.restart();
        }
        if let Some(archived) = self.archiving.take() {
            self.error = archived.err();
            workspace.run();
        }
        self.error
            .as_ref()
            .inspect(|error| widgets::error(ui, error));
        widgets::headline(ui, &self.outcome.summary());
        let merged = self.merged.clone();
        widgets::card(ui).show(ui, |ui| {
            timeline::ui(
                ui,
                &merged.summary.accounts[self.query.account],
                &mut self.query.days,
            )
        });
        let mut request = None;
        widgets::split_row(ui, self, Self::filters_ui, |ui, this| {
            request = this.actions_ui(ui, workspace)
        });
        self.export_ui(ui, workspace);
        self.narrowed.ui(ui);

        let columns: Vec<_> = merged
            .columns
            .iter()
            .map(|(name, kind)| Column {
                numeric: *kind == Kind::Amount,
                ..Column::text(name)
            })
            .collect();
        let (view, empty) = (
            &self.narrowed.view,
            if self.query.fate == Fate::Kept || self.merged.summary.restated_rows > 0 {
                "Nothing to show."
            } else {
                "Every superseded row has its equal in the newer file."
            },
        );
        let row = |group: &crate::engine::Group| {
            Ok(Splitter::default()
                .split(&group.first_row()?, RowFormat::COMMAS)
                .texts()
                .into_iter()
                .map(Cell::new)
                .collect())
        };
        self.grid.show(
            ui,
            GridContent {
                name: "Merged rows",
                columns: &columns,
                pinned: 1,
                rows: view.count(),
                empty,
            },
            |wanted| view.map(wanted, row),
        );
        request
    }

    fn filters_ui(ui: &mut Ui, this: &mut MergedView) {
        let summary = &this.merged.summary;
        for (fate, count, label, colour) in [
            (Fate::Kept, summary.rows, "Rows", palette(ui).accent),
            (
                Fate::Restated,
                summary.restated_rows,
                "Restated",
                palette(ui).changed,
            ),
        ] {
            if widgets::filter_figure(ui, count, label, colour, this.query.fate == fate).clicked() {
                this.query.fate = fate;
            }
        }
        if summary.accounts.len() > 1 {
            drop_down(
                ui,
                "Account",
                &mut this.query.account,
                summary
                    .accounts
                    .iter()
                    .map(|account| {
                        if account.name.is_empty() {
                            "Unnamed account".to_owned()
                        } else {
                            account.name.clone()
                        }
                    })
                    .enumerate(),
            );
        }
        widgets::search_field(ui, &mut this.query.search);
        widgets::weak_line(
            ui,
            this.period()
                .map_or("Drag on the bars to pick days.".into(), |period| {
                    format!("{period}: {}", counted(this.narrowed.view.count(), "row"))
                }),
        );
    }

    fn actions_ui(&mut self, ui: &mut Ui, workspace: &Workspace) -> Option<Request> {
        let (folder, summary) = (&self.outcome.job.sources[0], &self.merged.summary);
        if widgets::primary(ui, "Export…", true).clicked() {
            self.export
                .open(workspace.output_or(&format!("{}-merged.csv", folder.name())));
        }
        if self.query.fate == Fate::Restated {
            let at = self.grid.selected.unwrap_or(0);
            let files = self
                .narrowed
                .view
                .map(at..at + 1, |group| Ok(self.merged.rivals(group)))
                .ok()
                .and_then(|mut found| found.pop()?);
            let source = |name| Source {
                path: folder.path.join(name),
                reading: Reading {
                    folder: FolderReading::default(),
                    ..folder.reading.clone()
                },
            };
            return ui
                .add_enabled(files.is_some(), egui::Button::new("Compare the two files"))
                .clicked()
                .then(|| Request::Compare(files.into_iter().flatten().map(source).collect()));
        }
        let compares = ui.button("Compare with…").clicked();
        let archive = format!(
            "Archive {}",
            counted(summary.overshadowed.len() as u64, "file")
        );
        if !summary.overshadowed.is_empty()
            && ui
                .button(archive)
                .on_hover_text("Moves the overshadowed files to the subfolder \"archive\". Nothing is deleted.")
                .clicked()
        {
            let (path, names) = (folder.path.clone(), summary.overshadowed.clone());
            self.archiving.start(ui.ctx(), move |_| statements::archive(&path, &names));
        }
        compares.then(|| {
            let mut source = folder.clone();
            let reading = &mut source.reading.folder;
            (reading.from, reading.to) =
                self.period().map_or((reading.from, reading.to), |period| {
                    (Some(period.from), Some(period.to))
                });
            reading.only_account = (summary.accounts.len() > 1)
                .then(|| summary.accounts[self.query.account].name.clone());
            Request::Compare(vec![source, Source::default()])
        })
    }

    fn export_ui(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let account = Some(
            self.merged.summary.accounts[self.query.account]
                .name
                .clone(),
        )
        .filter(|_| self.merged.summary.accounts.len() > 1);
        let words: Vec<_> = [
            (self.query.fate == Fate::Restated).then(|| "restated rows".to_owned()),
            account,
            Some(self.query.search.trim())
                .filter(|text| !text.is_empty())
                .map(|text| format!("holding \"{text}\"")),
            self.period().map(|period| period.to_string()),
        ]
        .into_iter()
        .flatten()
        .collect();
        self.exports_shown &= !words.is_empty();
        let written = self
            .export
            .ui(ui, &[export::CSV, export::XLSX, export::HTML], |ui, _| {
                if !words.is_empty() {
                    ui.radio_value(&mut self.exports_shown, false, "The whole result");
                    ui.radio_value(
                        &mut self.exports_shown,
                        true,
                        format!("Only what is shown: {}", words.join(", ")),
                    );
                }
                let (outcome, part) = (
                    self.outcome.clone(),
                    self.exports_shown
                        .then(|| (self.narrowed.view.clone(), words.join(", "))),
                );
                Some(Box::new(move |path, control| {
                    outcome
                        .export_with(
                            &Extras {
                                part,
                                ..Extras::default()
                            },
                            path,
                            control,
                        )
                        .map(|_| None)
                }))
            });
        workspace.keep_output(written.filter(|_| !self.exports_shown));
    }
}
