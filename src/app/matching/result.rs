//! A finished match, and the decisions that are made on it. Each decision runs the match again.

use std::sync::Arc;

use egui::{Button, Key, Modifiers, Ui};

use super::matches::Matches;
use super::open_items::OpenItems;
use super::{colour_of, proof};
use crate::app::Shared;
use crate::app::parts::autosave::Autosave;
use crate::app::parts::export::{self, ExportDialog};
use crate::app::parts::pending::Pending;
use crate::app::parts::widgets;
use crate::app::theme::palette;
use crate::app::workspace::{TaskView, Wording, Workspace};
use crate::error::Error;
use crate::job::{Audience, Extras, Job, Outcome, Task};
use crate::task::matching::{Decisions, MatchStatus, Matching, Query};

fn statuses() -> [MatchStatus; 6] {
    let mut all = MatchStatus::ALL;
    all.sort_by_key(|status| status.urgency());
    all
}

/// What the two kinds of list are given.
pub struct Shown<'a> {
    pub outcome: &'a Outcome,
    pub matching: &'a Arc<Matching>,
    pub query: &'a Query,
    pub decisions: &'a Decisions,
    /// The result is being found again, so that what is in sight may be out of date.
    pub is_stale: bool,
}

pub struct MatchView {
    outcome: Arc<Outcome>,
    matching: Arc<Matching>,
    query: Query,
    decisions: Autosave<Decisions>,
    /// The decisions as they were before each change.
    undo: Vec<Decisions>,
    /// Those that the newest run was given.
    followed: Decisions,
    rerun: Pending<Outcome>,
    error: Option<Error>,
    open: OpenItems,
    matches: Matches,
    export: ExportDialog,
    exports_open: bool,
}

impl TaskView for MatchView {
    const WORDING: &Wording = &super::WORDING;
    type Settings = super::settings::Settings;

    fn task() -> Task {
        Task::Match(Box::default())
    }

    fn settings_ui(settings: &mut Self::Settings, ui: &mut Ui, workspace: &mut Workspace) {
        settings.ui(ui, workspace);
    }

    fn new(
        outcome: Arc<Outcome>,
        before: Option<Self>,
        _: &egui::Context,
        shared: &Shared,
    ) -> Option<Self> {
        // The last view writes out its decisions before this one reads them.
        drop(before);
        let matching = outcome.findings::<Matching>()?;
        let status = statuses()
            .into_iter()
            .find(|status| matching.summary.rows[status] > 0)
            .unwrap_or(MatchStatus::Open);
        let query = Query {
            status,
            side: None,
            age: None,
            search: String::new(),
        };
        Some(MatchView {
            matching: matching.clone(),
            decisions: Autosave::load(Workspace::companion(
                &outcome.job,
                "decisions",
                &shared.home,
            )),
            undo: Vec::new(),
            followed: matching.decisions.clone(),
            rerun: Pending::default(),
            error: None,
            open: OpenItems::default(),
            matches: Matches::default(),
            export: ExportDialog::default(),
            exports_open: false,
            query,
            outcome,
        })
    }

    fn ui(&mut self, ui: &mut Ui, workspace: &mut Workspace, shared: &mut Shared) {
        self.decisions
            .move_to(ui.ctx(), workspace.job.companion("decisions"));
        self.follow_decisions(ui);
        let is_stale =
            self.rerun.is_running() || !self.matching.decisions.matches_like(self.decisions.get());
        workspace.bar_ui(ui, shared, |ui, workspace| {
            if widgets::primary(ui, "Export…", !is_stale).clicked() {
                self.export.open(workspace.output_or("reconciliation.xlsx"));
            }
            let by_key = !ui.ctx().text_edit_focused()
                && ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::Z));
            if (ui
                .add_enabled(!self.undo.is_empty(), Button::new("Undo"))
                .clicked()
                || by_key)
                && let Some(before) = self.undo.pop()
            {
                self.decisions.set(ui.ctx(), before);
                self.open.refresh();
            }
        });
        self.notices_ui(ui, workspace);
        self.export_ui(ui, workspace);
        widgets::headline(ui, &self.outcome.summary());
        widgets::split_row(ui, self, Self::statuses_ui, |ui, this| {
            widgets::search_field(ui, &mut this.query.search)
        });
        if let Some(age) = widgets::side_card(ui, "proof", |ui| {
            proof::ui(ui, &self.matching.summary, self.query.age)
        }) {
            widgets::toggle(&mut self.query.age, age);
            self.query.status = MatchStatus::Open;
        }

        let (outcome, matching, query) = (&*self.outcome, &self.matching, &self.query);
        let shown = Shown {
            outcome,
            matching,
            query,
            decisions: self.decisions.get(),
            is_stale,
        };
        let list = |ui: &mut Ui| {
            if query.status == MatchStatus::Open {
                self.open.ui(ui, &shown)
            } else {
                self.matches.ui(ui, &shown)
            }
        };
        if let Some(decided) = egui::CentralPanel::no_frame().show(ui, list).inner {
            self.undo.push(self.decisions.get().clone());
            self.decisions.set(ui.ctx(), decided);
            self.open.refresh();
        }
    }

    fn is_busy(&self) -> bool {
        let is_working =
            self.rerun.is_running() || self.export.is_busy() || self.decisions.is_busy();
        is_working
            || if self.query.status == MatchStatus::Open {
                self.open.is_busy()
            } else {
                self.matches.is_busy()
            }
    }
}

impl MatchView {
    fn follow_decisions(&mut self, ui: &Ui) {
        if !self.followed.matches_like(self.decisions.get()) {
            self.followed = self.decisions.get().clone();
            let job = Job {
                decisions: Some(self.followed.clone()),
                ..self.outcome.job.clone()
            };
            self.rerun.start(ui.ctx(), move |control| {
                job.compute(Audience::Window { keep_equal: false }, control)
            });
        }
        match self.rerun.take() {
            Some(Ok(mut outcome)) => {
                let Some(matching) = outcome.findings::<Matching>() else {
                    return;
                };
                (self.matching, self.error) = (matching.clone(), None);
                outcome.home = self.outcome.home.clone();
                self.outcome = outcome.into();
                self.open.start_again();
                self.matches.start_again();
            }
            Some(Err(error)) => self.error = Some(error),
            None => {}
        }
    }

    fn notices_ui(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        self.decisions.ui(ui);
        self.error
            .as_ref()
            .inspect(|error| widgets::error(ui, error));
        if self.rerun.elapsed().as_millis() > 300 {
            ui.allocate_ui(egui::vec2(ui.available_width(), 28.0), |ui| {
                self.rerun.progress(ui)
            });
        }
        let was_cancelled = !self.rerun.is_running()
            && self.error.is_none()
            && !self.matching.decisions.matches_like(self.decisions.get());
        if was_cancelled
            && widgets::stopped_notice(
                ui,
                "Matching was stopped, so your last decision does not show yet.",
            )
        {
            self.followed = self.matching.decisions.clone();
        }
        let (summary, colour) = (&self.matching.summary, palette(ui).changed);
        let flipped = "The files agree far better with one side's signs flipped.";
        if summary.agrees_better_flipped
            && widgets::notice(ui, colour, flipped, |ui| {
                ui.button("Flip the ledger's signs").clicked()
            })
        {
            workspace.job.sources[1].reading.flip_sign ^= true;
            workspace.run();
        }
        summary
            .lost_rows()
            .inspect(|warning| widgets::notice(ui, colour, warning, |_| ()));
    }

    fn statuses_ui(ui: &mut Ui, this: &mut MatchView) {
        widgets::weak(ui, "Rows");
        for status in statuses() {
            let (rows, is_shown) = (
                this.matching.summary.rows[&status],
                this.query.status == status,
            );
            if (rows > 0 || is_shown || status == MatchStatus::Open)
                && widgets::filter_figure(
                    ui,
                    rows,
                    status.label(),
                    colour_of(status)(palette(ui)),
                    is_shown,
                )
                .clicked()
            {
                (this.query.status, this.query.age) = (status, None);
            }
        }
    }

    fn export_ui(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let written = self
            .export
            .ui(ui, &[export::XLSX, export::HTML, export::CSV], |ui, _| {
                ui.radio_value(&mut self.exports_open, false, "The whole result");
                ui.radio_value(
                    &mut self.exports_open,
                    true,
                    "Only the open items and suggestions",
                );
                widgets::weak(
                    ui,
                    "Either one, as a workbook or CSV, can be carried into next month.",
                );
                let part = self.exports_open.then(|| {
                    (
                        self.matching.view(MatchStatus::UNSETTLED),
                        "the open items".to_owned(),
                    )
                });
                let (outcome, extras) = (
                    self.outcome.clone(),
                    Extras {
                        part,
                        decisions: self.decisions.get().clone(),
                        ..Extras::default()
                    },
                );
                Some(Box::new(move |path, control| {
                    outcome.export_with(&extras, path, control).map(|_| None)
                }))
            });
        workspace.keep_output(written.filter(|_| !self.exports_open));
    }
}
