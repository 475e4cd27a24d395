//! The start screen's list of saved jobs, each with how its last run ended.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use egui::Ui;

use super::Shared;
use super::parts::ending::RunState;
use super::parts::path_field::{Holding, PathField};
use super::parts::pending::Pending;
use super::parts::widgets;
use super::theme::palette;
use crate::error::Result;
use crate::home::Home;
use crate::job::{History, Run};
use crate::report::safe::visible;
use crate::value::words::local_time;

/// Commands and watches run jobs too, so the history is read again this often.
const POLL_INTERVAL: Duration = Duration::from_secs(2);

/// A job's last run is looked for among this many of the newest.
const MOST_RUNS_SEARCHED: usize = 2000;

enum JobState {
    Missing,
    NotRun,
    Ran(Box<Run>),
}

#[derive(Default)]
pub struct RecentJobs {
    states: BTreeMap<PathBuf, JobState>,
    polling: Pending<BTreeMap<PathBuf, JobState>>,
    last_polled: Option<Instant>,
    job_field: PathField,
}

impl RecentJobs {
    /// Lists the jobs above a field for any other, and returns the one that was chosen.
    pub fn ui(&mut self, ui: &mut Ui, shared: &Shared) -> Option<PathBuf> {
        let paths = &shared.settings.recent_jobs;
        self.keep_up_to_date(ui, paths, &shared.home);
        widgets::strong(ui, "Saved jobs");
        let shown = widgets::card(ui).show(ui, |ui| {
            ui.take_available_width();
            let mut chosen = None;
            for path in paths {
                if ui
                    .horizontal(|ui| job_ui(ui, path, self.states.get(path)))
                    .inner
                {
                    chosen = Some(path.clone());
                }
            }
            if paths.is_empty() {
                let text = "None yet. Save one from a task's Job menu, \
                            and it runs again next month with one click.";
                widgets::weak(ui, text);
            }
            let typed = ui.horizontal(|ui| {
                widgets::weak(ui, "Open");
                self.job_field.ask_for_file(ui, "Job to open", Holding::Job)
            });
            chosen.or(typed.inner)
        });
        shown.inner
    }

    fn keep_up_to_date(&mut self, ui: &Ui, paths: &[PathBuf], home: &Home) {
        let is_due = self
            .last_polled
            .is_none_or(|time| time.elapsed() >= POLL_INTERVAL);
        if is_due && !paths.is_empty() && !self.polling.is_running() {
            self.last_polled = Some(Instant::now());
            let (paths, home) = (paths.to_vec(), home.clone());
            self.polling
                .start(ui.ctx(), move |_| states_of(paths, &home));
        }
        // The History screen says why, if the history cannot be read.
        if let Some(Ok(states)) = self.polling.take() {
            self.states = states;
        }
    }
}

fn states_of(paths: Vec<PathBuf>, home: &Home) -> Result<BTreeMap<PathBuf, JobState>> {
    let runs = History::open(home)?.runs(MOST_RUNS_SEARCHED)?;
    let mut states = BTreeMap::new();
    for path in paths {
        let state = match runs
            .iter()
            .rfind(|run| run.job_path.as_ref() == Some(&path))
        {
            _ if !path.is_file() => JobState::Missing,
            Some(run) => JobState::Ran(Box::new(run.clone())),
            None => JobState::NotRun,
        };
        states.insert(path, state);
    }
    Ok(states)
}

/// Draws a job's name and state, and returns whether the name was clicked.
fn job_ui(ui: &mut Ui, path: &Path, state: Option<&JobState>) -> bool {
    let link = ui.link(path.file_stem().unwrap_or_default().to_string_lossy());
    match state {
        Some(JobState::Ran(run)) => {
            let state = RunState::of(run);
            ui.colored_label(state.colour()(palette(ui)), state.word());
            widgets::weak_line(
                ui,
                format!("{}: {}", local_time(run.at), visible(&run.message)),
            );
        }
        Some(JobState::NotRun) => {
            widgets::weak(ui, "No recent run");
        }
        Some(JobState::Missing) => {
            ui.colored_label(palette(ui).loss, "The file is missing");
        }
        None => {}
    }
    link.on_hover_text(path.display().to_string()).clicked()
}
