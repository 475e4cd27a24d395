//! The card beside the list of runs, which describes the selected one.

use std::path::PathBuf;

use egui::Ui;

use crate::app::Tab;
use crate::app::parts::chart::{self, AxisEnds, Bar};
use crate::app::parts::ending::{RunState, is_preview};
use crate::app::parts::widgets;
use crate::app::theme::palette;
use crate::job::{Ending, Run};
use crate::reading::Source;
use crate::report::safe::visible;
use crate::value::words::{counted, grouped, listed, local_time};

/// More bars than this would be too thin to click.
const MOST_RUNS_CHARTED: usize = 40;

/// What the user asked for on the card.
pub enum RunAction {
    /// Open the run's job on its own screen.
    Reopen,
    /// Start to watch the job that is saved at this path.
    Watch(PathBuf),
    /// Select the run at this index.
    Select(usize),
}

/// Draws the card for one of `runs`, which are newest first.
pub fn ui(ui: &mut Ui, runs: &[Run], selected: usize, watched: &[PathBuf]) -> Option<RunAction> {
    let run = &runs[selected];
    widgets::strong(ui, job_label(run));
    let pick_colour = RunState::of(run).colour();
    let message = match run.outcome {
        Ending::Held => format!("It was held because {}.", run.message),
        _ => run.message.clone(),
    };
    ui.colored_label(pick_colour(palette(ui)), visible(&message));
    if let Some(concerns) = run.concerns_clause() {
        ui.colored_label(
            palette(ui).changed,
            visible(&format!("Concern: {concerns}.")),
        );
    }
    widgets::weak(ui, files_sentence(run));
    let from_buttons = ui.horizontal(|ui| buttons_ui(ui, run, watched)).inner;
    let from_chart = chart_ui(ui, runs, selected).map(RunAction::Select);
    from_buttons.or(from_chart)
}

/// Names a run's job: by its file, or else by its task, as the window calls it, and its sources.
pub fn job_label(run: &Run) -> String {
    let unsaved = run.job.split_once(' ').filter(|_| run.job_path.is_none());
    let Some((verb, sources)) = unsaved else {
        return run.job.clone();
    };
    let tab = match verb {
        "compare" => Tab::Compare,
        "match" => Tab::Match,
        "subtract" => Tab::Delete,
        "statements" => Tab::Statements,
        _ => return run.job.clone(),
    };
    format!("{}: {sources}", tab.name())
}

/// Says which files the run read and wrote.
fn files_sentence(run: &Run) -> String {
    let mut text = format!("Read {}", file_names(&run.inputs));
    if let Some(rows) = run.counts.get("rows") {
        text += &format!(": {}", counted(*rows, "row"));
    }
    text += ".";
    if !run.outputs.is_empty() {
        text += &format!(" Wrote {}.", file_names(&run.outputs));
    }
    text
}

fn file_names(paths: &[PathBuf]) -> String {
    let names: Vec<_> = paths.iter().map(|path| Source::new(path).name()).collect();
    listed(&names)
}

fn buttons_ui(ui: &mut Ui, run: &Run, watched: &[PathBuf]) -> Option<RunAction> {
    let mut action = None;
    let label = if run.outcome == Ending::Held {
        "Review"
    } else {
        "Open the job"
    };
    if widgets::primary(ui, label, true).clicked() {
        action = Some(RunAction::Reopen);
    }
    if let Some(job) = &run.job_path
        && !watched.contains(job)
        && ui.button("Watch it").clicked()
    {
        action = Some(RunAction::Watch(job.clone()));
    }
    action
}

/// Charts the latest runs of the selected run's job, and returns the index of a clicked one.
fn chart_ui(ui: &mut Ui, runs: &[Run], selected: usize) -> Option<usize> {
    let mut charted: Vec<usize> = (0..runs.len())
        .filter(|index| is_same_job(&runs[*index], &runs[selected]))
        .take(MOST_RUNS_CHARTED)
        .collect();
    // Time runs from left to right.
    charted.reverse();
    let [oldest, .., newest] = charted[..] else {
        return None;
    };
    let ends = AxisEnds {
        first: day_of(&runs[oldest]),
        last: day_of(&runs[newest]),
    };

    let mut bars = Vec::new();
    for &index in &charted {
        let run = &runs[index];
        let differences = run.counts.get("differences").copied();
        bars.push(Bar {
            label: format!(
                "{}, {}",
                local_time(run.at),
                RunState::of(run).word().to_lowercase()
            ),
            size: differences.unwrap_or(0) as f64,
            figure: match differences {
                Some(count) => grouped(count),
                None => RunState::of(run).word().to_owned(),
            },
            colour: if is_preview(run) {
                palette(ui).weak
            } else {
                palette(ui).accent
            },
            selected: index == selected,
        });
    }
    let clicked = chart::vertical_bars(ui, "Differences over time", &bars, ends);
    if charted.iter().any(|index| is_preview(&runs[*index])) {
        widgets::weak(ui, "Grey bars are previews, which wrote nothing.");
    }
    Some(charted[clicked?])
}

fn is_same_job(run: &Run, other: &Run) -> bool {
    run.job == other.job && run.job_path == other.job_path
}

/// Returns the day of a run, which is the part of its time before the comma.
fn day_of(run: &Run) -> String {
    let time = local_time(run.at);
    time.split(',').next().unwrap_or_default().to_owned()
}
