//! The History screen: past runs, and the jobs that are being watched.

mod run_card;
mod watches;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use egui::{Button, CentralPanel, Context, Ui};

use super::parts::ending::RunState;
use super::parts::grid::{Cell, Column, Grid, GridContent, GridRow};
use super::parts::pending::Pending;
use super::parts::widgets;
use super::theme::palette;
use super::{Request, Screen, Shared, Tab};
use crate::error::{Error, Result};
use crate::home::Home;
use crate::job::{History, Run, Starter};
use crate::value::words::local_time;
use crate::watch::clear_history;
use run_card::RunAction;
use watches::Watches;

/// Commands and watches add runs too, so the history is read again this often.
const POLL_INTERVAL: Duration = Duration::from_millis(700);
const MOST_RUNS_LISTED: usize = 20_000;

#[derive(Default)]
pub struct HistoryScreen {
    /// The runs, newest first.
    runs: Vec<Run>,
    /// The history's mark when `runs` were read. It changes whenever the history does.
    mark: Option<u64>,
    polling: Pending<Poll>,
    last_polled: Option<Instant>,
    watches: Watches,
    grid: Grid,
    is_asking_to_clear: bool,
    error: Option<Error>,
}

/// What one look at the history and the watches found.
struct Poll {
    mark: u64,
    /// The runs, oldest first, if they have changed.
    changed_runs: Option<Vec<Run>>,
    /// The names of the files that wait for a run, by watched job.
    waiting_files: BTreeMap<PathBuf, Vec<String>>,
}

/// What a poll does to the history before it reads it.
#[derive(PartialEq)]
enum BeforeReading {
    Nothing,
    Clear,
}

impl Screen for HistoryScreen {
    fn ui(&mut self, ui: &mut Ui, shared: &mut Shared) -> Option<Request> {
        widgets::split_row(
            ui,
            self,
            |ui, _| Tab::History.title_ui(ui),
            |ui, screen| screen.clear_button(ui),
        );
        if self.is_asking_to_clear {
            self.clear_question_ui(ui, &shared.home);
        }
        self.keep_up_to_date(ui.ctx(), &shared.home);
        if let Some(error) = &self.error {
            widgets::error(ui, error);
        }
        widgets::bottom_panel("watches").show(ui, |ui| {
            widgets::card(ui).show(ui, |ui| self.watches.ui(ui, shared));
        });
        let request = self.selected_run_ui(ui, shared);
        CentralPanel::no_frame().show(ui, |ui| self.grid_ui(ui));
        request
    }

    fn is_busy(&self) -> bool {
        self.mark.is_none() && self.error.is_none()
    }
}

impl HistoryScreen {
    fn clear_button(&mut self, ui: &mut Ui) {
        if ui
            .add_enabled(!self.runs.is_empty(), Button::new("Clear…"))
            .clicked()
        {
            self.is_asking_to_clear = true;
        }
    }

    fn clear_question_ui(&mut self, ui: &mut Ui, home: &Home) {
        let question = "Forget all runs? Jobs and outputs stay as they are.";
        widgets::floating_notice(ui, palette(ui).changed, question, |ui| {
            if ui.button("Forget them").clicked() {
                self.is_asking_to_clear = false;
                self.mark = None;
                self.start_poll(ui.ctx(), home, BeforeReading::Clear);
            }
            if ui.button("Keep them").clicked() {
                self.is_asking_to_clear = false;
            }
        });
    }

    fn keep_up_to_date(&mut self, context: &Context, home: &Home) {
        let is_due = self
            .last_polled
            .is_none_or(|time| time.elapsed() > POLL_INTERVAL);
        if is_due && !self.polling.is_running() {
            self.start_poll(context, home, BeforeReading::Nothing);
        }
        context.request_repaint_after(POLL_INTERVAL);
        match self.polling.take() {
            Some(Ok(poll)) => self.accept(poll),
            Some(Err(error)) => self.error = Some(error),
            None => {}
        }
    }

    fn start_poll(&mut self, context: &Context, home: &Home, before_reading: BeforeReading) {
        self.last_polled = Some(Instant::now());
        let home = home.clone();
        let known_mark = self.mark;
        let watches = self.watches.running();
        self.polling.start(context, move |_| {
            if before_reading == BeforeReading::Clear {
                clear_history(&home)?;
            }
            let history = History::open(&home)?;
            let mut poll = Poll::of_history(&history, known_mark)?;
            for (job, watch) in watches {
                poll.waiting_files
                    .insert(job, watch.waiting().unwrap_or_default());
            }
            Ok(poll)
        });
    }

    fn accept(&mut self, poll: Poll) {
        self.mark = Some(poll.mark);
        self.watches.waiting_files = poll.waiting_files;
        self.error = None;
        let Some(mut runs) = poll.changed_runs else {
            return;
        };
        // The selection stays on its run as newer ones come in above it. If it was on the newest
        // run, it moves on to the one that is newest now.
        let added = runs.len().saturating_sub(self.runs.len()) as u64;
        self.grid.selected = match self.grid.selected {
            None | Some(0) => Some(0),
            Some(row) => Some(row + added),
        };
        runs.reverse();
        self.runs = runs;
        self.grid.refresh();
    }

    fn selected_run_ui(&mut self, ui: &mut Ui, shared: &mut Shared) -> Option<Request> {
        let selected = self.grid.selected? as usize;
        let run = self.runs.get(selected)?;
        let action = widgets::side_card(ui, "run", |ui| {
            run_card::ui(ui, &self.runs, selected, &shared.settings.watches)
        });
        match action? {
            RunAction::Reopen => return Some(Request::Reopen(Box::new(run.clone()))),
            RunAction::Watch(job) => self.watches.start(&job, ui.ctx(), shared),
            RunAction::Select(index) => self.grid.select(index as u64),
        }
        None
    }

    fn grid_ui(&mut self, ui: &mut Ui) {
        let columns = [
            Column::text("When"),
            Column::text("Outcome"),
            Column::text("Result"),
            Column::text("Job"),
            Column::number("Seconds"),
            Column::text("Started by"),
        ];
        let content = GridContent {
            name: "Runs",
            columns: &columns,
            pinned: 2,
            rows: self.runs.len() as u64,
            empty: "Nothing has run yet.",
        };
        self.grid.show(ui, content, |wanted| {
            let runs = &self.runs[wanted.start as usize..wanted.end as usize];
            Ok(runs.iter().map(grid_row).collect())
        });
    }
}

impl Poll {
    fn of_history(history: &History, known_mark: Option<u64>) -> Result<Poll> {
        let mark = history.mark()?;
        let mut changed_runs = None;
        if known_mark != Some(mark) {
            changed_runs = Some(history.runs(MOST_RUNS_LISTED)?);
        }
        Ok(Poll {
            mark,
            changed_runs,
            waiting_files: BTreeMap::new(),
        })
    }
}

fn grid_row(run: &Run) -> GridRow {
    let state = RunState::of(run);
    let seconds = run.milliseconds as f64 / 1000.0;
    GridRow::from_iter([
        Cell::new(local_time(run.at)),
        Cell::coloured(state.word(), state.colour()),
        Cell::new(&run.message),
        Cell::new(run_card::job_label(run)),
        Cell::weak(format!("{seconds:.2}")),
        Cell::weak(starter_word(run.by)),
    ])
}

fn starter_word(starter: Starter) -> &'static str {
    match starter {
        Starter::Command => "Command",
        Starter::Window => "Window",
        Starter::Watch => "Watch",
    }
}
