//! Reviewing a comparison: marks for a whole selection, and how far the review has come.

use std::ops::Range;
use std::sync::Arc;

use egui::{Button, Context, Key, ProgressBar, Ui};

use crate::app::parts::autosave::Autosave;
use crate::app::parts::pending::Pending;
use crate::app::parts::widgets;
use crate::app::theme::sizes::progress::BAR_HEIGHT;
use crate::app::theme::{GAP, palette};
use crate::budget::Budget;
use crate::error::Error;
use crate::task::compare::browse::{KeyList, Marking, Marks};
use crate::task::compare::{Comparison, Notes, ReviewProgress};
use crate::value::words::{counted, grouped};
use crate::workers::WorkerPool;

/// Marks are kept in memory and saved whole, which more at a time would make too slow.
const MOST_KEYS_MARKED_AT_ONCE: u64 = 100_000;
const PROGRESS_BAR_WIDTH: f32 = 60.0;

/// The state of a review, beside the notes themselves.
#[derive(Default)]
pub struct Review {
    /// The note that is being typed for the selection.
    note: String,
    marking: Pending<Marks>,
    /// It is `None` until the first count has ended.
    progress: Option<ReviewProgress>,
    counting: Pending<ReviewProgress>,
    error: Option<Error>,
}

impl Review {
    /// Returns the review of a new result. Marks that are under way still arrive: each names the
    /// values that were on the screen, and holds only if the new result has them too.
    pub fn carried_over(self) -> Review {
        Review {
            marking: self.marking,
            ..Review::default()
        }
    }

    pub fn is_busy(&self) -> bool {
        self.marking.is_running() || self.counting.is_running()
    }

    /// Starts to count the keys whose marks hold.
    pub fn count(
        &mut self,
        context: &Context,
        comparison: &Arc<Comparison>,
        notes: &Notes,
        budget: &Budget,
    ) {
        let comparison = comparison.clone();
        let notes = notes.clone();
        let budget = budget.clone();
        self.counting.start(context, move |control| {
            notes.progress(&comparison, &WorkerPool::new(&budget, control)?)
        });
    }

    /// Takes in the work that has finished, and returns whether it has changed the marks.
    pub fn update(&mut self, context: &Context, notes: &mut Autosave<Notes>) -> bool {
        match self.counting.take() {
            Some(Ok(progress)) => self.progress = Some(progress),
            Some(Err(error)) => self.error = Some(error),
            None => {}
        }
        match self.marking.take() {
            Some(Ok(marks)) => {
                let mut changed = notes.get().clone();
                marks.apply_to(&mut changed);
                notes.set(context, changed);
                self.note.clear();
                self.error = None;
                return true;
            }
            Some(Err(error)) => self.error = Some(error),
            None => {}
        }
        false
    }

    pub fn error_ui(&self, ui: &mut Ui) {
        if let Some(error) = &self.error {
            widgets::error(ui, error);
        }
    }

    /// Draws how many of the differences are reviewed, in a layout from right to left.
    pub fn progress_ui(&self, ui: &mut Ui) {
        let Some(progress) = self.progress.filter(|progress| progress.keys > 0) else {
            return;
        };
        // An empty bar would still show a dot.
        let colour = if progress.reviewed == 0 {
            egui::Color32::TRANSPARENT
        } else {
            palette(ui).good
        };
        let bar = ProgressBar::new(progress.reviewed as f32 / progress.keys as f32)
            .desired_width(PROGRESS_BAR_WIDTH)
            .desired_height(BAR_HEIGHT)
            .fill(colour);
        ui.scope(|ui| {
            ui.visuals_mut().extreme_bg_color = palette(ui).line;
            ui.add(bar).accessible_name("Review progress");
        });
        let reviewed = grouped(progress.reviewed);
        ui.label(format!("{reviewed} of {} reviewed", grouped(progress.keys)));
    }

    /// Draws the line that acts on a selection of several keys.
    pub fn selection_ui(
        &mut self,
        ui: &mut Ui,
        list: &KeyList,
        selection: &[Range<u64>],
        notes: &Notes,
    ) {
        let count: u64 = selection.iter().map(|range| range.end - range.start).sum();
        let noun = list.comparison().summary.noun();
        let mut marking = None;
        ui.horizontal(|ui| {
            widgets::strong(ui, format!("{} selected", counted(count, &noun)));
            if self.marking.is_running() {
                self.marking.progress(ui);
            } else if count > MOST_KEYS_MARKED_AT_ONCE {
                let most = grouped(MOST_KEYS_MARKED_AT_ONCE);
                widgets::weak_line(ui, format!("Up to {most} can be marked at a time."));
            } else {
                marking = self.controls_ui(ui);
            }
        });
        if let Some(marking) = marking {
            let list = list.clone();
            let selection = selection.to_vec();
            let note = self.note.clone();
            let notes = notes.clone();
            self.marking.start(ui.ctx(), move |control| {
                list.marks(&selection, marking, &note, &notes, control)
            });
        }
    }

    /// Draws the buttons and the note's field, and returns what the user has asked for.
    fn controls_ui(&mut self, ui: &mut Ui) -> Option<Marking> {
        let mut marking = None;
        if ui.input(|input| input.key_pressed(Key::F4)) {
            marking = Some(Marking::Toggle);
        }
        let button = ui
            .add(Button::new("Mark as reviewed"))
            .on_hover_text("F4. A mark clears if its rows change.");
        if button.clicked() {
            marking = Some(Marking::Set);
        }
        if ui.button("Clear the marks").clicked() {
            marking = Some(Marking::Clear);
        }
        let width = ui.available_width() - 2.0 * GAP;
        let hint = "A note to add to each as it is marked";
        let field = widgets::text_field(ui, &mut self.note, "Note for each", hint, width);
        if widgets::was_entered(ui, &field) {
            marking = Some(Marking::Set);
        }
        marking
    }
}
