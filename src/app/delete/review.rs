//! A delete list, laid out for the reviewer who must sign it off.

use std::sync::Arc;

use egui::{Button, CentralPanel, ScrollArea, Ui};

use super::publish::PublishDialog;
use super::reviewers_marks::MarksDialog;
use super::sparing::{Shown, SpareBar};
use super::{NearMisses, entry_grid};
use crate::app::Shared;
use crate::app::parts::chart::{self, Bar};
use crate::app::parts::grid::Grid;
use crate::app::parts::narrowed::Narrowed;
use crate::app::parts::widgets;
use crate::app::theme::palette;
use crate::app::workspace::{TaskView, Wording, Workspace};
use crate::error::Guard;
use crate::job::{Outcome, Task};
use crate::task::subtract::browse::{EntryList, Filter, Query};
use crate::task::subtract::{Subtract, Subtraction};
use crate::value::words::{grouped, percent};

/// A random sample has as many entries as a reviewer can check by hand.
const SAMPLE_ENTRIES: u64 = 50;
const MOST_AREAS_SHOWN: usize = 40;

/// Several holds scroll within this share of the height, so that the entries stay in sight.
const MOST_HOLDS_SHARE: f32 = 0.3;

/// The result on the Delete list screen.
pub struct Review {
    outcome: Arc<Outcome>,
    subtraction: Arc<Subtraction>,
    query: Query,
    narrowed: Narrowed<Query, EntryList>,
    /// A random sample of the narrowed entries, which is shown in their place.
    sample: Option<EntryList>,
    grid: Grid,
    spare_bar: SpareBar,
    marks: MarksDialog,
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
            spare_bar: SpareBar::default(),
            marks: MarksDialog::default(),
            publish: PublishDialog::default(),
        };
        if let Some(before) = before {
            review.narrowed.shown = before.query.clone();
            review.query = before.query;
            // An area that loses nothing now has no bar, by which it could be unpicked.
            let areas = review.subtraction.worst_areas(MOST_AREAS_SHOWN);
            review
                .query
                .area
                .take_if(|picked| !areas.iter().any(|area| area.id == *picked));
            review.publish = before.publish;
            review.spare_bar = before.spare_bar;
            review.grid = before.grid;
            // Another entry may now stand in the selected row.
            review.grid.selected = None;
        }
        Some(review)
    }

    fn outcome(&self) -> &Arc<Outcome> {
        &self.outcome
    }

    fn ui(&mut self, ui: &mut Ui, workspace: &mut Workspace, shared: &mut Shared) {
        self.follow_query(ui.ctx());
        self.heading_ui(ui, workspace, shared);
        self.spare_bar.follow(ui, workspace);
        self.holds_ui(ui);
        self.near_misses_ui(ui, workspace);
        ui.horizontal_wrapped(|ui| {
            self.filters_ui(ui);
            widgets::search_field(ui, &mut self.query.search);
            self.sample_button_ui(ui);
        });
        self.narrowed.ui(ui);
        widgets::side_card(ui, "areas", |ui| self.areas_ui(ui));
        let shown = Shown {
            subtraction: &self.subtraction,
            entries: self.sample.as_ref().unwrap_or(&self.narrowed.view),
            query: &self.narrowed.shown,
            selection: self.grid.selection(),
            is_current: self.narrowed.shown == self.query && !self.narrowed.is_busy(),
        };
        widgets::bottom_panel("selected").show(ui, |ui| {
            ui.horizontal(|ui| self.spare_bar.ui(ui, &shown, workspace, &shared.home))
        });
        CentralPanel::no_frame().show(ui, |ui| self.grid_ui(ui));
    }

    fn is_busy(&self) -> bool {
        self.publish.is_busy() || self.narrowed.is_busy() || self.spare_bar.is_busy()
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

    /// Draws the bar with the export, and the headline.
    fn heading_ui(&mut self, ui: &mut Ui, workspace: &mut Workspace, shared: &mut Shared) {
        // Until a changed job has run again, the list in sight is not the one that the user means.
        let is_current = workspace.is_result_current() && !self.spare_bar.is_busy();
        workspace.bar_ui(ui, shared, |ui, workspace| {
            if widgets::primary(ui, "Export…", is_current).clicked() {
                self.publish.open(workspace);
            }
            self.marks.button_ui(ui, workspace);
        });
        widgets::headline(ui, &self.outcome.summary());
        workspace.concerns_ui(ui, &self.outcome);
        self.marks.ui(ui, workspace);
        self.publish
            .ui(ui, &self.outcome, workspace, &mut shared.settings);
    }

    /// The concerns and the near misses have notices of their own, with the buttons that settle
    /// them.
    fn holds_ui(&self, ui: &mut Ui) {
        let mut holds = self.outcome.holds().to_vec();
        holds.retain(|hold| !matches!(hold.guard, Guard::NearMisses | Guard::Concern));
        if holds.is_empty() {
            return;
        }
        let area = ScrollArea::vertical().id_salt("holds");
        area.max_height(ui.available_height() * MOST_HOLDS_SHARE)
            .show(ui, |ui| {
                for hold in &holds {
                    widgets::hold_notice(ui, hold);
                }
            });
    }

    fn near_miss_count(&self) -> u64 {
        self.subtraction.summary.near_misses.unwrap_or(0)
    }

    fn near_misses_ui(&self, ui: &mut Ui, workspace: &mut Workspace) {
        if self.near_miss_count() == 0 {
            return;
        }
        let decided = NearMisses::of(&self.subtraction.options);
        let (colour, fate) = match decided {
            NearMisses::Hold => (palette(ui).loss, "The list is held until you decide"),
            NearMisses::Keep => (palette(ui).good, "They are kept"),
            NearMisses::Delete => (palette(ui).changed, "They will be deleted"),
        };
        let text = format!("Some entries still exist in another spelling. {fate}.");
        let choice = widgets::notice(ui, colour, &text, |ui| {
            let mut choice = None;
            for (other, label) in [
                (NearMisses::Keep, "Keep them"),
                (NearMisses::Delete, "Delete them"),
            ] {
                if other != decided && ui.button(label).clicked() {
                    choice = Some(other);
                }
            }
            choice
        });
        if let (Some(choice), Task::Subtract(options)) = (choice, &mut workspace.job.task) {
            choice.apply_to(options);
            workspace.run();
        }
    }

    fn filters_ui(&mut self, ui: &mut Ui) {
        let summary = &self.subtraction.summary;
        let palette = palette(ui);
        let unreviewed = summary
            .reviewed
            .as_ref()
            .map_or(0, |reviewed| reviewed.unreviewed);
        for (filter, label, count, colour) in [
            (Filter::ToDelete, "To delete", summary.deleted, palette.loss),
            (
                Filter::NearMisses,
                "Near misses",
                self.near_miss_count(),
                palette.changed,
            ),
            (Filter::Spared, "Spared", summary.spared, palette.good),
            (
                Filter::Unreviewed,
                "Not reviewed",
                unreviewed,
                palette.changed,
            ),
            (
                Filter::Unindexed,
                "Not in the index",
                summary.only_in_source,
                palette.accent,
            ),
        ] {
            if filter == Filter::Unreviewed && summary.reviewed.is_none() {
                continue;
            }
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
