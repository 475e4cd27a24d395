//! A delete list, laid out for the reviewer who must sign it off.

use std::sync::Arc;

use egui::{CentralPanel, Ui};

use super::publish::PublishDialog;
use crate::app::Shared;
use crate::app::parts::chart::{self, Bar};
use crate::app::parts::grid::{Cell, Column, Grid, GridContent, GridRow};
use crate::app::parts::narrowed::Narrowed;
use crate::app::parts::widgets;
use crate::app::theme::palette;
use crate::app::workspace::{TaskView, Wording, Workspace};
use crate::engine::{Classes, Group, View};
use crate::error::Result;
use crate::job::{Outcome, Task};
use crate::task::subtract::{Subtract, Subtraction, Verdict};
use crate::value::words::{counted, grouped, percent};

const SAMPLE_SIZE: usize = 50;

#[derive(Debug, Clone, Default, PartialEq)]
struct Query {
    /// `None` is everything that is to be deleted.
    verdict: Option<Verdict>,
    search: String,
    area: Option<Vec<u8>>,
}

pub struct Review {
    outcome: Arc<Outcome>,
    subtraction: Arc<Subtraction>,
    query: Query,
    narrowed: Narrowed<Query>,
    /// Positions in the view, if only a random sample of it is shown.
    sample: Option<Vec<u64>>,
    grid: Grid,
    note: String,
    publish: PublishDialog,
}

impl TaskView for Review {
    const WORDING: &Wording = &super::WORDING;
    type Settings = ();

    fn task() -> Task {
        Task::Subtract(Default::default())
    }

    fn settings_ui((): &mut Self::Settings, ui: &mut Ui, workspace: &mut Workspace) {
        super::settings_ui(ui, workspace);
    }

    /// A result of the same files keeps the place of the one before.
    fn new(
        outcome: Arc<Outcome>,
        before: Option<Self>,
        _: &egui::Context,
        _: &Shared,
    ) -> Option<Self> {
        let subtraction = outcome.findings::<Subtraction>()?;
        let (query, mut grid, publish) = before
            .map(|before| (before.query, before.grid, before.publish))
            .unwrap_or_default();
        grid.selected = None;
        let narrowed = Narrowed::new(subtraction.deleted(), query.clone());
        Some(Review {
            subtraction: subtraction.clone(),
            query,
            narrowed,
            sample: None,
            grid,
            note: String::new(),
            publish,
            outcome,
        })
    }

    fn ui(&mut self, ui: &mut Ui, workspace: &mut Workspace, shared: &mut Shared) {
        let (subtraction, before) = (self.subtraction.clone(), self.narrowed.shown.clone());
        let find = move |query: &Query, pool: &_| {
            let view = query.verdict.map_or_else(
                || subtraction.deleted(),
                |verdict| View::new(subtraction.store.clone(), Classes::only(verdict as u8)),
            );
            if query.search.is_empty() && query.area.is_none() {
                Ok(view)
            } else {
                Subtraction::narrow(&view, &query.search, query.area.as_deref(), pool)
            }
        };
        if self
            .narrowed
            .update(ui.ctx(), &self.query, &self.outcome.job.budget, find)
        {
            self.sample = None;
            if before == self.query {
                self.grid.refresh()
            } else {
                self.grid.restart()
            }
        }
        // Until a changed job has run again, the list in sight is not the one that the user means.
        let is_current = workspace.job.task == self.outcome.job.task;
        workspace.bar_ui(ui, shared, |ui, workspace| {
            if widgets::primary(ui, "Export…", is_current).clicked() {
                self.publish.open(workspace);
            }
        });
        widgets::headline(ui, &self.outcome.summary());
        let holds = self.subtraction.known_holds(true);
        if !holds.is_empty() {
            widgets::notice(
                ui,
                palette(ui).loss,
                &format!("Held for your confirmation: {}.", holds.join("; ")),
                |_| (),
            );
        }
        self.publish
            .ui(ui, &self.outcome, &holds, workspace, &mut shared.settings);

        let Task::Subtract(mut options) = workspace.job.task.clone() else {
            return;
        };
        self.near_misses_ui(ui, &mut options);
        ui.horizontal_wrapped(|ui| self.filters_ui(ui));
        self.narrowed.ui(ui);
        widgets::side_card(ui, "areas", |ui| self.areas_ui(ui));
        widgets::bottom_panel("selected").show(ui, |ui| {
            ui.horizontal(|ui| self.selected_ui(ui, &mut options))
        });
        CentralPanel::no_frame().show(ui, |ui| self.grid_ui(ui));
        if workspace.job.task != Task::Subtract(options.clone()) {
            workspace.job.task = Task::Subtract(options);
            workspace.run();
        }
    }

    fn is_busy(&self) -> bool {
        self.publish.is_busy() || self.narrowed.is_busy()
    }
}

impl Review {
    fn near_misses_ui(&self, ui: &mut Ui, options: &mut Subtract) {
        let Some(count) = self
            .subtraction
            .summary
            .near_misses
            .filter(|count| *count > 0)
        else {
            return;
        };
        let (colour, fate, action) = match self.subtraction.options.keep_near_misses {
            true => (palette(ui).good, "kept", "Delete them after all"),
            false => (palette(ui).changed, "on the list", "Keep them"),
        };
        let text = format!(
            "{} {fate}: still there in another spelling, such as with www or a trailing slash.",
            counted(count, "near miss")
        );
        if widgets::notice(ui, colour, &text, |ui| ui.button(action).clicked()) {
            options.keep_near_misses = !self.subtraction.options.keep_near_misses;
        }
    }

    fn filters_ui(&mut self, ui: &mut Ui) {
        let (summary, palette) = (&self.subtraction.summary, palette(ui));
        let figures = [
            (None, summary.deleted, "To delete", palette.loss),
            (
                Some(Verdict::NearMiss),
                summary.near_misses.unwrap_or(0),
                "Near misses",
                palette.changed,
            ),
            (
                Some(Verdict::Spared),
                summary.spared,
                "Spared",
                palette.good,
            ),
        ];
        for (verdict, count, label, colour) in figures {
            if widgets::filter_figure(ui, count, label, colour, self.query.verdict == verdict)
                .clicked()
            {
                self.query.verdict = verdict;
            }
        }
        widgets::search_field(ui, &mut self.query.search);
        if ui
            .add(egui::Button::new("Random sample").selected(self.sample.is_some()))
            .clicked()
        {
            let count = self.narrowed.view.count();
            let draw = || {
                let mut drawn = std::collections::BTreeSet::new();
                while drawn.len() < SAMPLE_SIZE.min(count as usize) {
                    drawn.insert(fastrand::u64(..count));
                }
                drawn.into_iter().collect()
            };
            self.sample = self.sample.is_none().then(draw);
            self.grid.restart();
        }
    }

    fn areas_ui(&mut self, ui: &mut Ui) {
        let areas = self
            .subtraction
            .breakdown
            .as_ref()
            .map_or(&[][..], |breakdown| {
                &breakdown.areas[..breakdown.areas.len().min(40)]
            });
        let bars = areas.iter().map(|area| Bar {
            label: String::from_utf8_lossy(&area.name).into_owned(),
            size: area.lost as f64 / area.entries as f64,
            figure: format!(
                "{} of {}",
                percent(area.lost, area.entries),
                grouped(area.entries)
            ),
            colour: palette(ui).loss,
            selected: self.query.area.as_ref() == Some(&area.name),
        });
        let bars: Vec<_> = bars.collect();
        if let Some(at) = chart::horizontal_bars(ui, "Share lost", &bars, Some(1.0)) {
            self.query.area = (!bars[at].selected).then(|| areas[at].name.clone());
        }
    }

    fn position(&self, row: u64) -> u64 {
        self.sample
            .as_ref()
            .map_or(row, |sample| sample[row as usize])
    }

    fn selected_ui(&mut self, ui: &mut Ui, options: &mut Subtract) {
        let selected = self.grid.selected.map(|row| self.position(row));
        let entry = |group: &Group| {
            Ok((
                self.subtraction.schema.first_key(group)?.1,
                Verdict::ALL[usize::from(group.class)],
                group.key.to_vec(),
            ))
        };
        match selected.and_then(|at| self.narrowed.view.map(at..at + 1, entry).ok()?.pop()) {
            None => drop(widgets::weak(
                ui,
                format!(
                    "{} shown. Select one to spare it.",
                    counted(self.rows(), "entry")
                ),
            )),
            Some((_, Verdict::Spared, key)) => {
                let is_this = |entry: &String| self.subtraction.schema.key_of_entry(entry) == key;
                let button = ui.add_enabled(
                    options.spared.keys().any(is_this),
                    egui::Button::new("Delete it after all"),
                );
                if button
                    .on_disabled_hover_text("It is on the never-delete list")
                    .clicked()
                {
                    options.spared.retain(|entry, _| !is_this(entry));
                }
            }
            Some((entry, ..)) => {
                let field = widgets::text_field(
                    ui,
                    &mut self.note,
                    "Note",
                    "Why it should stay",
                    (ui.available_width() - 150.0).min(420.0),
                );
                if ui.button("Spare this entry").clicked() || widgets::was_entered(ui, &field) {
                    options.spared.insert(entry, std::mem::take(&mut self.note));
                }
            }
        }
    }

    fn rows(&self) -> u64 {
        self.sample
            .as_ref()
            .map_or(self.narrowed.view.count(), |sample| sample.len() as u64)
    }

    fn grid_ui(&mut self, ui: &mut Ui) {
        let row = |group: &Group| -> Result<GridRow> {
            let ((line, entry), details) = (
                self.subtraction.schema.first_key(group)?,
                String::from_utf8_lossy(group.details),
            );
            let (entry, remark) = match Verdict::ALL[usize::from(group.class)] {
                Verdict::Delete => (Cell::new(entry), Cell::default()),
                Verdict::NearMiss => (
                    Cell::changed_from(&entry, &details),
                    Cell::coloured(
                        format!("Still exists as {}", from_difference(&details, &entry)),
                        |palette| palette.changed,
                    ),
                ),
                Verdict::Spared => (
                    Cell::new(entry),
                    Cell::coloured(format!("Spared. {details}"), |palette| palette.good),
                ),
            };
            Ok([Cell::weak(grouped(line)), entry, remark]
                .into_iter()
                .collect())
        };
        let columns = [
            Column::number("Line"),
            Column::text("Entry"),
            Column::text("Remark"),
        ];
        let empty = if self.subtraction.summary.deleted == 0 && self.query == Query::default() {
            "Nothing to delete."
        } else {
            "Nothing to show."
        };
        let content = GridContent {
            name: "Entries",
            columns: &columns,
            pinned: 0,
            rows: self.rows(),
            empty,
        };
        let view = &self.narrowed.view;
        self.grid.show(ui, content, |wanted| match &self.sample {
            Some(sample) => Ok(wanted
                .map(|at| view.map(sample[at as usize]..sample[at as usize] + 1, row))
                .collect::<Result<Vec<_>>>()?
                .concat()),
            None => view.map(wanted, row),
        });
    }
}

/// `text` without most of a long start that it shares with `other`, so that the difference is in sight.
fn from_difference(text: &str, other: &str) -> String {
    match text
        .bytes()
        .zip(other.bytes())
        .take_while(|(a, b)| a == b)
        .count()
    {
        ..24 => text.to_owned(),
        shared => format!("…{}", &text[text.floor_char_boundary(shared - 12)..]),
    }
}
