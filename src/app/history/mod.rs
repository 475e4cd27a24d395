//! The History screen.

mod watches;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use egui::{CentralPanel, Color32, Ui};

use super::parts::chart::{self, AxisEnds, Bar};
use super::parts::grid::{Cell, Column, Grid, GridContent, GridRow};
use super::parts::pending::Pending;
use super::parts::widgets;
use super::theme::{Palette, palette};
use super::{Request, Screen, Shared, Tab};
use crate::error::Error;
use crate::job::{Ending, History, Run};
use crate::reading::Source;
use crate::value::words::{counted, grouped, listed, local_time};
use watches::Watches;

const POLL: Duration = Duration::from_millis(700);
const MOST_RUNS: usize = 20_000;
const MOST_CHARTED: usize = 40;

struct Poll {
    /// The history's mark, and its runs if that has changed.
    runs: (u64, Option<Vec<Run>>),
    waiting: BTreeMap<PathBuf, Vec<String>>,
}

#[derive(Default)]
pub struct HistoryScreen {
    /// Newest first.
    runs: Vec<Run>,
    mark: Option<u64>,
    polling: Pending<Poll>,
    polled: Option<Instant>,
    watches: Watches,
    grid: Grid,
    asks_to_clear: bool,
    error: Option<Error>,
}

impl Screen for HistoryScreen {
    fn ui(&mut self, ui: &mut Ui, shared: &mut Shared) -> Option<Request> {
        let mut clears = false;
        widgets::split_row(
            ui,
            self,
            |ui, _| Tab::History.title_ui(ui),
            |ui, this| {
                this.asks_to_clear |= ui
                    .add_enabled(!this.runs.is_empty(), egui::Button::new("Clear…"))
                    .clicked();
            },
        );
        if self.asks_to_clear {
            let keeps;
            (clears, keeps) = widgets::notice(
                ui,
                palette(ui).changed,
                "Forget all runs? Jobs and outputs stay as they are.",
                |ui| {
                    (
                        ui.button("Forget them").clicked(),
                        ui.button("Keep them").clicked(),
                    )
                },
            );
            self.asks_to_clear = !clears && !keeps;
        }
        self.poll(ui, shared, clears);
        self.error
            .as_ref()
            .inspect(|error| widgets::error(ui, error));
        widgets::bottom_panel("watches").show(ui, |ui| {
            widgets::card(ui).show(ui, |ui| self.watches.ui(ui, shared))
        });
        let selected = self
            .grid
            .selected
            .and_then(|at| self.runs.get(at as usize))
            .cloned();
        let request = selected
            .and_then(|run| widgets::side_card(ui, "run", |ui| self.run_ui(ui, &run, shared)));
        CentralPanel::no_frame().show(ui, |ui| {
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
                Ok(self.runs[wanted.start as usize..wanted.end as usize]
                    .iter()
                    .map(row)
                    .collect())
            });
        });
        request
    }

    fn is_busy(&self) -> bool {
        self.mark.is_none() && self.error.is_none()
    }
}

fn colour_of(ending: Ending) -> fn(&Palette) -> Color32 {
    match ending {
        Ending::Done => |palette| palette.text,
        Ending::Held => |palette| palette.changed,
        Ending::Failed => |palette| palette.loss,
    }
}

fn row(run: &Run) -> GridRow {
    let (outcome, seconds) = (
        Cell::coloured(format!("{:?}", run.outcome), colour_of(run.outcome)),
        format!("{:.2}", run.milliseconds as f64 / 1000.0),
    );
    [
        Cell::new(local_time(run.at)),
        outcome,
        Cell::new(&run.message),
        Cell::new(&run.job),
        Cell::weak(seconds),
        Cell::weak(format!("{:?}", run.by)),
    ]
    .into_iter()
    .collect()
}

impl HistoryScreen {
    fn poll(&mut self, ui: &Ui, shared: &Shared, clears: bool) {
        if clears
            || (!self.polling.is_running()
                && self.polled.is_none_or(|polled| polled.elapsed() > POLL))
        {
            let (home, known, watches) = (
                shared.home.clone(),
                self.mark.take_if(|_| clears).or(self.mark),
                self.watches.all(),
            );
            self.polled = Some(Instant::now());
            self.polling.start(ui.ctx(), move |_| {
                let history = History::open(&home)?;
                clears.then(|| history.clear()).transpose()?;
                let (mark, waiting) = (
                    history.mark()?,
                    watches
                        .into_iter()
                        .map(|(path, watch)| (path, watch.waiting().unwrap_or_default()))
                        .collect(),
                );
                Ok(Poll {
                    runs: (
                        mark,
                        (Some(mark) != known)
                            .then(|| history.runs(MOST_RUNS))
                            .transpose()?,
                    ),
                    waiting,
                })
            });
        }
        ui.ctx().request_repaint_after(POLL);
        match self.polling.take() {
            Some(Ok(Poll {
                runs: (mark, runs),
                waiting,
            })) => {
                (self.mark, self.watches.waiting, self.error) = (Some(mark), waiting, None);
                if let Some(runs) = runs {
                    // The selection stays on its run as newer ones come in above it.
                    let added = runs.len().saturating_sub(self.runs.len()) as u64;
                    self.grid.selected = Some(
                        self.grid
                            .selected
                            .filter(|at| *at > 0)
                            .map_or(0, |at| at + added),
                    );
                    self.runs = runs.into_iter().rev().collect();
                    self.grid.refresh();
                }
            }
            Some(Err(error)) => self.error = Some(error),
            None => {}
        }
    }

    fn run_ui(&mut self, ui: &mut Ui, run: &Run, shared: &mut Shared) -> Option<Request> {
        widgets::strong(ui, &run.job);
        ui.colored_label(
            colour_of(run.outcome)(palette(ui)),
            crate::report::safe::visible(&run.message),
        );
        let names = |paths: &[PathBuf]| {
            listed(
                &paths
                    .iter()
                    .map(|path| Source::new(path).name())
                    .collect::<Vec<_>>(),
            )
        };
        let rows = run
            .counts
            .get("rows")
            .map_or(String::new(), |rows| format!(": {}", counted(*rows, "row")));
        widgets::weak(
            ui,
            format!(
                "Read {}{rows}.{}",
                names(&run.inputs),
                if run.outputs.is_empty() {
                    String::new()
                } else {
                    format!(" Wrote {}.", names(&run.outputs))
                }
            ),
        );
        let buttons = |ui: &mut Ui| {
            let opens = widgets::primary(
                ui,
                if run.outcome == Ending::Held {
                    "Review"
                } else {
                    "Open the job"
                },
                true,
            )
            .clicked();
            if let Some(path) = run
                .job_path
                .as_ref()
                .filter(|path| !shared.settings.watches.contains(path))
                && ui.button("Watch it").clicked()
            {
                self.watches.start(path, ui.ctx(), shared);
            }
            opens
        };
        let opens = ui.horizontal(buttons).inner;

        let same_job = self
            .runs
            .iter()
            .enumerate()
            .filter(|(_, other)| (&other.job, &other.job_path) == (&run.job, &run.job_path));
        let mut charted: Vec<_> = same_job.take(MOST_CHARTED).collect();
        charted.reverse();
        let bars = charted.iter().map(|(at, other)| {
            let differences = other.counts.get("differences").copied();
            let figure = differences.map_or_else(|| format!("{:?}", other.outcome), grouped);
            Bar {
                label: local_time(other.at),
                size: differences.unwrap_or(0) as f64,
                figure,
                colour: palette(ui).accent,
                selected: self.grid.selected == Some(*at as u64),
            }
        });
        let bars: Vec<_> = bars.collect();
        let [first, last] = [bars.first(), bars.last()].map(|bar| {
            bar.and_then(|bar| bar.label.split(',').next())
                .unwrap_or_default()
                .to_owned()
        });
        if bars.len() > 1
            && let Some(bar) =
                chart::vertical_bars(ui, "Differences over time", &bars, AxisEnds { first, last })
        {
            self.grid.select(charted[bar].0 as u64);
        }
        opens.then(|| Request::Reopen(Box::new(run.clone())))
    }
}
