//! The bar that spares the selected entries, or all that are shown.

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use egui::{Button, Ui};

use crate::app::parts::pending::Pending;
use crate::app::parts::widgets;
use crate::app::workspace::Workspace;
use crate::error::Error;
use crate::home::Home;
use crate::job::Task;
use crate::task::subtract::Subtraction;
use crate::task::subtract::browse::{EntryList, Filter, Query};
use crate::value::words::{counted, grouped};

const MOST_NOTE_WIDTH: f32 = 420.0;
/// The room that the note's field leaves for the button beside it.
const BUTTON_WIDTH: f32 = 200.0;

/// The entries in the grid.
pub struct Shown<'a> {
    pub subtraction: &'a Arc<Subtraction>,
    pub entries: &'a EntryList,
    /// The query that they answer.
    pub query: &'a Query,
    pub selection: Option<RangeInclusive<u64>>,
    /// No search is about to replace them.
    pub is_current: bool,
}

/// The entries that a click would act on.
struct Target {
    rows: Range<u64>,
    /// Such as `this entry`.
    words: String,
}

impl Shown<'_> {
    /// Returns the selection, or else all of a search or a folder.
    fn target(&self) -> Option<Target> {
        let count = self.entries.count();
        if let Some(selection) = &self.selection {
            let rows = *selection.start()..count.min(selection.end() + 1);
            let words = match rows.end.saturating_sub(rows.start) {
                0 => return None,
                1 => "this entry".to_owned(),
                selected => format!("these {}", grouped(selected)),
            };
            return Some(Target { rows, words });
        }
        let is_narrowed = !self.query.search.trim().is_empty() || self.query.area.is_some();
        (is_narrowed && count > 0).then(|| Target {
            rows: 0..count,
            words: format!("all {} shown", grouped(count)),
        })
    }
}

/// Spares entries and takes spares back. Each change is stored first, and then the job runs again.
#[derive(Default)]
pub struct SpareBar {
    /// The note that is being typed for the next entries to spare.
    note: String,
    /// Its result is the entries that the job's own options are to spare no longer.
    storing: Pending<Vec<String>>,
    error: Option<Error>,
}

impl SpareBar {
    pub fn is_busy(&self) -> bool {
        self.storing.is_running()
    }

    /// Runs the job again once a change is stored, or says why it could not be.
    pub fn follow(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        match self.storing.take() {
            Some(Ok(unspared)) => {
                if let Task::Subtract(options) = &mut workspace.job.task {
                    for entry in &unspared {
                        options.spared.remove(entry);
                    }
                }
                self.note.clear();
                self.error = None;
                workspace.run();
            }
            Some(Err(error)) => self.error = Some(error),
            None => {}
        }
        if let Some(error) = &self.error {
            widgets::error(ui, error);
        }
    }

    pub fn ui(&mut self, ui: &mut Ui, shown: &Shown, workspace: &Workspace, home: &Home) {
        let count = counted(shown.entries.count(), "entry");
        if shown.query.filter == Filter::Unindexed {
            widgets::weak_line(ui, format!("{count} shown. The index lacks these."));
            return;
        }
        let Some(target) = shown.target() else {
            let hint = match shown.query.filter {
                Filter::Spared => "Select any that should be deleted after all.",
                _ => "To spare some, select them, search, or pick a folder.",
            };
            widgets::weak_line(ui, format!("{count} shown. {hint}"));
            return;
        };
        let is_ready = shown.is_current && workspace.is_result_current() && !self.is_busy();
        if shown.query.filter == Filter::Spared {
            if stop_sparing_ui(ui, shown, &target, is_ready) {
                self.start_unsparing(ui, shown, target.rows, workspace, home);
            }
            return;
        }
        let width = MOST_NOTE_WIDTH.min(ui.available_width() - BUTTON_WIDTH);
        let field = widgets::text_field(ui, &mut self.note, "Note", "Why it should stay", width);
        let button = ui.add_enabled(is_ready, Button::new(format!("Spare {}", target.words)));
        if button.clicked() || (is_ready && widgets::was_entered(ui, &field)) {
            let entries = shown.entries.clone();
            let note = self.note.clone();
            let job = workspace.job.clone();
            let home = home.clone();
            self.storing.start(ui.ctx(), move |control| {
                job.spare(entries.with_note(target.rows, &note, control)?, &home)?;
                Ok(Vec::new())
            });
        }
    }

    fn start_unsparing(
        &mut self,
        ui: &Ui,
        shown: &Shown,
        rows: Range<u64>,
        workspace: &Workspace,
        home: &Home,
    ) {
        let subtraction = shown.subtraction.clone();
        let entries = shown.entries.clone();
        let job = workspace.job.clone();
        let home = home.clone();
        self.storing.start(ui.ctx(), move |control| {
            let is_meant = subtraction.spellings_of(&entries.with_note(rows, "", control)?);
            job.stop_sparing(&is_meant, &home)?;
            let own_spares = subtraction.options.spared.keys();
            Ok(own_spares
                .filter(|entry| is_meant(entry))
                .cloned()
                .collect())
        });
    }
}

/// Draws the button that takes spares back, and returns whether it was clicked.
fn stop_sparing_ui(ui: &mut Ui, shown: &Shown, target: &Target, is_ready: bool) -> bool {
    // Of several entries, those that a file keeps simply stay.
    let is_kept_by_file = target.rows.end - target.rows.start == 1
        && shown
            .entries
            .rows(target.rows.clone())
            .is_ok_and(|entries| {
                !entries
                    .iter()
                    .any(|entry| shown.subtraction.can_stop_sparing(entry))
            });
    let button = Button::new(format!("Stop sparing {}", target.words));
    let was_clicked = ui
        .add_enabled(is_ready && !is_kept_by_file, button)
        .clicked();
    if is_kept_by_file {
        widgets::weak_line(ui, "One of the job's files keeps it, as its remark says.");
    }
    was_clicked
}
