//! A delete list, laid out for the reviewer who must sign it off.

use std::sync::Arc;

use egui::{Button, CentralPanel, Ui};

use super::entry_grid;
use super::publish::PublishDialog;
use crate::app::Shared;
use crate::app::parts::chart::{self, Bar};
use crate::app::parts::grid::Grid;
use crate::app::parts::narrowed::Narrowed;
use crate::app::parts::widgets;
use crate::app::theme::palette;
use crate::app::workspace::{TaskView, Wording, Workspace};
use crate::job::{Outcome, Task};
use crate::task::subtract::browse::{Entry, EntryList, Filter, Query, Status};
use crate::task::subtract::{Subtract, Subtraction};
use crate::value::words::{counted, grouped, percent};

/// A random sample has as many entries as a reviewer can check by hand.
const SAMPLE_ENTRIES: u64 = 50;
const MOST_AREAS_SHOWN: usize = 40;

const MOST_NOTE_WIDTH: f32 = 420.0;
/// The room that the note's field leaves for the button beside it.
const SPARE_BUTTON_WIDTH: f32 = 150.0;

/// The result on the Delete list screen.
pub struct Review {
    outcome: Arc<Outcome>,
    subtraction: Arc<Subtraction>,
    query: Query,
    narrowed: Narrowed<Query, EntryList>,
    /// A random sample of the narrowed entries, which is shown in their place.
    sample: Option<EntryList>,
    grid: Grid,
    /// The note that is being typed for the next entry to spare.
    note: String,
    publish: PublishDialog,
}

impl TaskView for Review {
    const WORDING: &Wording = &super::WORDING;
    type Settings = ();

    fn task() -> Task {
        Task::Subtract(Subtract::default())
    }

    fn settings_ui(_settings: &mut Self::Settings, ui: &mut Ui, workspace: &mut Workspace) {
        super::settings_ui(ui, workspace);
    }

    /// A new result of the same files keeps the query and the scroll position of the one before.
    fn new(
        outcome: Arc<Outcome>,
        before: Option<Self>,
        _: &egui::Context,
        _: &Shared,
    ) -> Option<Self> {
        let subtraction = outcome.findings::<Subtraction>()?;
        let to_delete = EntryList::new(subtraction.clone(), Filter::ToDelete);
        let mut review = Review {
            outcome,
            subtraction,
            query: Query::default(),
            narrowed: Narrowed::new(to_delete, Query::default()),
            sample: None,
            grid: Grid::default(),
            note: String::new(),
            publish: PublishDialog::default(),
        };
        if let Some(before) = before {
            review.narrowed.shown = before.query.clone();
            review.query = before.query;
            review.publish = before.publish;
            review.grid = before.grid;
            // Another entry may now stand in the selected row.
            review.grid.selected = None;
        }
        Some(review)
    }

    fn ui(&mut self, ui: &mut Ui, workspace: &mut Workspace, shared: &mut Shared) {
        self.follow_query(ui.ctx());
        self.heading_ui(ui, workspace, shared);

        let Task::Subtract(mut options) = workspace.job.task.clone() else {
            return;
        };
        self.near_misses_ui(ui, &mut options);
        ui.horizontal_wrapped(|ui| {
            self.filters_ui(ui);
            widgets::search_field(ui, &mut self.query.search);
            self.sample_button_ui(ui);
        });
        self.narrowed.ui(ui);
        widgets::side_card(ui, "areas", |ui| self.areas_ui(ui));
        widgets::bottom_panel("selected").show(ui, |ui| {
            ui.horizontal(|ui| self.selection_ui(ui, &mut options))
        });
        CentralPanel::no_frame().show(ui, |ui| self.grid_ui(ui));

        // Sparing an entry or keeping the near misses changes the job, which then runs again.
        let edited_task = Task::Subtract(options);
        if workspace.job.task != edited_task {
            workspace.job.task = edited_task;
            workspace.run();
        }
    }

    fn is_busy(&self) -> bool {
        self.publish.is_busy() || self.narrowed.is_busy()
    }
}

impl Review {
    /// Starts to find the entries of a new query, and takes them once they are found.
    fn follow_query(&mut self, context: &egui::Context) {
        let is_same_query = self.narrowed.shown == self.query;
        let subtraction = self.subtraction.clone();
        let budget = &self.outcome.job.budget;
        let has_ended = self
            .narrowed
            .update(context, &self.query, budget, move |query, pool| {
                EntryList::find(subtraction, query, pool)
            });
        if !has_ended {
            return;
        }
        self.sample = None;
        if is_same_query {
            self.grid.refresh();
        } else {
            self.grid.restart();
        }
    }

    /// Draws the bar with the export, the headline, and why the list is held if it is.
    fn heading_ui(&mut self, ui: &mut Ui, workspace: &mut Workspace, shared: &mut Shared) {
        // Until a changed job has run again, the list in sight is not the one that the user means.
        let is_current = workspace.job.task == self.outcome.job.task;
        workspace.bar_ui(ui, shared, |ui, workspace| {
            if widgets::primary(ui, "Export…", is_current).clicked() {
                self.publish.open(workspace);
            }
        });
        widgets::headline(ui, &self.outcome.summary());
        workspace.concerns_ui(ui, &self.outcome);
        let holds = self.subtraction.known_strict_holds();
        if !holds.is_empty() {
            let text = format!("Held for your confirmation: {}.", holds.join("; "));
            widgets::notice(ui, palette(ui).loss, &text, |_| ());
        }
        self.publish
            .ui(ui, &self.outcome, workspace, &mut shared.settings);
    }

    fn near_miss_count(&self) -> u64 {
        self.subtraction.summary.near_misses.unwrap_or(0)
    }

    fn near_misses_ui(&self, ui: &mut Ui, options: &mut Subtract) {
        if self.near_miss_count() == 0 {
            return;
        }
        let are_kept = self.subtraction.options.keep_near_misses;
        let (colour, fate, action) = if are_kept {
            (palette(ui).good, "kept", "Delete them after all")
        } else {
            (palette(ui).changed, "on the list", "Keep them")
        };
        let text = format!(
            "{} {fate}: still there in another spelling, such as with www or a trailing slash.",
            counted(self.near_miss_count(), "near miss")
        );
        if widgets::notice(ui, colour, &text, |ui| ui.button(action).clicked()) {
            options.keep_near_misses = !are_kept;
        }
    }

    fn filters_ui(&mut self, ui: &mut Ui) {
        let summary = &self.subtraction.summary;
        let palette = palette(ui);
        for filter in [Filter::ToDelete, Filter::NearMisses, Filter::Spared] {
            let (label, count, colour) = match filter {
                Filter::ToDelete => ("To delete", summary.deleted, palette.loss),
                Filter::NearMisses => ("Near misses", self.near_miss_count(), palette.changed),
                Filter::Spared => ("Spared", summary.spared, palette.good),
            };
            let is_chosen = self.query.filter == filter;
            if widgets::filter_figure(ui, count, label, colour, is_chosen).clicked() {
                self.query.filter = filter;
            }
        }
    }

    fn sample_button_ui(&mut self, ui: &mut Ui) {
        let button = Button::new("Random sample").selected(self.sample.is_some());
        if ui.add(button).clicked() {
            self.sample = match self.sample {
                Some(_) => None,
                None => Some(self.narrowed.view.random_sample(SAMPLE_ENTRIES)),
            };
            self.grid.restart();
        }
    }

    /// Draws a bar for each area. A click on one narrows the list to it, and a second undoes that.
    fn areas_ui(&mut self, ui: &mut Ui) {
        let areas = self.subtraction.worst_areas(MOST_AREAS_SHOWN);
        let mut bars = Vec::new();
        for area in &areas {
            let share = percent(area.lost_entries, area.entries);
            bars.push(Bar {
                label: area.name.clone(),
                size: area.lost_entries as f64 / area.entries as f64,
                figure: format!("{share} of {}", grouped(area.entries)),
                colour: palette(ui).loss,
                selected: self.query.area.as_ref() == Some(&area.id),
            });
        }
        if let Some(clicked) = chart::horizontal_bars(ui, "Share lost", &bars, Some(1.0)) {
            self.query.area = if bars[clicked].selected {
                None
            } else {
                Some(areas[clicked].id.clone())
            };
        }
    }

    fn shown_entries(&self) -> &EntryList {
        self.sample.as_ref().unwrap_or(&self.narrowed.view)
    }

    /// An entry that cannot be read counts as none. The grid shows the error.
    fn selected_entry(&self) -> Option<Entry> {
        let row = self.grid.selected?;
        self.shown_entries().rows(row..row + 1).ok()?.pop()
    }

    /// Draws what can be done with the selected entry.
    fn selection_ui(&mut self, ui: &mut Ui, options: &mut Subtract) {
        let Some(entry) = self.selected_entry() else {
            let shown = counted(self.shown_entries().count(), "entry");
            widgets::weak(ui, format!("{shown} shown. Select one to spare it."));
            return;
        };
        match entry.status {
            Status::Spared { .. } => self.stop_sparing_ui(ui, &entry, options),
            Status::ToDelete | Status::NearMiss { .. } => self.spare_ui(ui, entry, options),
        }
    }

    fn spare_ui(&mut self, ui: &mut Ui, entry: Entry, options: &mut Subtract) {
        let width = MOST_NOTE_WIDTH.min(ui.available_width() - SPARE_BUTTON_WIDTH);
        let field = widgets::text_field(ui, &mut self.note, "Note", "Why it should stay", width);
        if ui.button("Spare this entry").clicked() || widgets::was_entered(ui, &field) {
            let note = std::mem::take(&mut self.note);
            options.spared.insert(entry.text, note);
        }
    }

    fn stop_sparing_ui(&self, ui: &mut Ui, entry: &Entry, options: &mut Subtract) {
        let is_spared_by_hand = self.subtraction.is_spared_by_hand(entry, options);
        let button = ui
            .add_enabled(is_spared_by_hand, Button::new("Delete it after all"))
            .on_disabled_hover_text("It is on the never-delete list");
        if button.clicked() {
            self.subtraction.stop_sparing(entry, options);
        }
    }

    fn grid_ui(&mut self, ui: &mut Ui) {
        let is_narrowed = self.query != Query::default();
        let empty_text = if self.subtraction.summary.deleted == 0 && !is_narrowed {
            "Nothing to delete."
        } else {
            "Nothing to show."
        };
        let entries = self.sample.as_ref().unwrap_or(&self.narrowed.view);
        entry_grid::show(ui, &mut self.grid, entries, empty_text);
    }
}
