//! The watches that are held or have failed, as the start screen and the rail show them.

use std::time::{Duration, Instant};

use egui::{Button, Color32, Context, RichText, Ui, vec2};

use super::parts::pending::Pending;
use super::parts::widgets;
use super::theme::palette;
use super::theme::sizes::rail;
use super::{Request, Tab};
use crate::home::Home;
use crate::job::{Ending, Run};
use crate::value::words::local_time;
use crate::watch;

/// A scheduler may run a watch at any time, so the journal is read again this often.
const POLL_INTERVAL: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct StoppedWatches {
    /// The run at which each of the watches stopped.
    runs: Vec<Run>,
    /// What the user is still to read about a damaged history or journal.
    pub damage_notices: Vec<String>,
    polling: Pending<(Vec<Run>, Vec<String>)>,
    last_polled: Option<Instant>,
}

impl StoppedWatches {
    pub fn keep_up_to_date(&mut self, context: &Context, home: &Home) {
        let is_due = self
            .last_polled
            .is_none_or(|time| time.elapsed() >= POLL_INTERVAL);
        if is_due && !self.polling.is_running() {
            self.last_polled = Some(Instant::now());
            let home = home.clone();
            self.polling.start(context, move |_| {
                Ok((
                    watch::stopped_watches(&home)?,
                    watch::take_damage_notices(&home),
                ))
            });
        }
        context.request_repaint_after(POLL_INTERVAL);
        // If the journal cannot be read just now, what it last said still holds.
        if let Some(Ok((runs, notices))) = self.polling.take() {
            self.runs = runs;
            self.damage_notices.extend(notices);
        }
    }

    pub fn all(&self) -> &[Run] {
        &self.runs
    }

    /// Draws a button for the held watches and one for the failed, if there are any.
    pub fn rail_ui(&self, ui: &mut Ui, has_names: bool) -> Option<Request> {
        let mut request = None;
        for ending in [Ending::Held, Ending::Failed] {
            let runs = self.runs.iter().filter(|run| run.outcome == ending);
            let runs: Vec<&Run> = runs.collect();
            if runs.is_empty() || !rail_button(ui, &runs, has_names) {
                continue;
            }
            request = Some(match runs.as_slice() {
                [only] => open_job(only),
                _ => Request::Show(Tab::Start),
            });
        }
        request
    }

    /// Draws a notice for each watch, with a button that leads to its job.
    pub fn notices_ui(&self, ui: &mut Ui) -> Option<Request> {
        let mut request = None;
        for run in &self.runs {
            let label = match run.outcome {
                Ending::Held => "Review",
                _ => "Open the job",
            };
            let is_clicked = widgets::notice(ui, colour_of(run, ui), &sentence(run), |ui| {
                let name = format!("{label} {}", run.job);
                ui.button(label).accessible_name(name).clicked()
            });
            if is_clicked {
                request = Some(open_job(run));
            }
        }
        request
    }
}

/// Draws the rail's button for watches that ended alike, and returns whether it was clicked.
fn rail_button(ui: &mut Ui, runs: &[&Run], has_name: bool) -> bool {
    let word = match runs[0].outcome {
        Ending::Held => "held",
        _ => "failed",
    };
    let label = match runs.len() {
        _ if !has_name => "!".to_owned(),
        1 => format!("Watch {word}"),
        count => format!("{count} {word}"),
    };
    let colour = colour_of(runs[0], ui);
    let button = Button::new(RichText::new(label).color(colour))
        .fill(palette(ui).tint(colour))
        .min_size(vec2(ui.available_width(), rail::ENTRY_HEIGHT));
    let sentences: Vec<String> = runs.iter().map(|run| sentence(run)).collect();
    ui.add(button).on_hover_text(sentences.join("\n")).clicked()
}

fn open_job(run: &Run) -> Request {
    Request::Reopen(Box::new(run.clone()))
}

fn sentence(run: &Run) -> String {
    let verb = match run.outcome {
        Ending::Held => "was held",
        _ => "failed",
    };
    let time = local_time(run.at);
    format!(
        "The watch of {} {verb} on {time}: {}.",
        run.job, run.message
    )
}

fn colour_of(run: &Run, ui: &Ui) -> Color32 {
    match run.outcome {
        Ending::Held => palette(ui).changed,
        _ => palette(ui).loss,
    }
}
