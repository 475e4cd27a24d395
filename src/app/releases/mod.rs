//! A dataset's releases, with the IDs that each changed, and undoing the last one.

mod changes;

use std::path::{Path, PathBuf};

use egui::{Button, CentralPanel, Context, Ui, vec2};

use super::parts::grid::{Cell, Column, Grid, GridContent, GridRow};
use super::parts::pending::Pending;
use super::parts::widgets;
use super::theme::palette;
use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::packed::{Dataset, Release};
use crate::reading::Source;
use crate::report::safe::visible;
use crate::value::words::{counted, grouped, local_time};
use changes::Changes;

/// The dialog takes this share of the window's width and height.
const WINDOW_SHARE: f32 = 0.86;
/// The list of releases takes this share of the dialog's height.
const LIST_SHARE: f32 = 0.34;

/// The dialog with a dataset's releases. It draws nothing until it is opened.
#[derive(Default)]
pub struct ReleasesDialog {
    view: Option<ReleasesView>,
}

impl ReleasesDialog {
    pub fn open(&mut self, context: &Context, folder: &Path, budget: &Budget) {
        let mut view = ReleasesView {
            folder: folder.to_owned(),
            budget: budget.clone(),
            ..ReleasesView::default()
        };
        view.start_loading(context);
        self.view = Some(view);
    }

    pub fn is_busy(&self) -> bool {
        self.view.as_ref().is_some_and(ReleasesView::is_busy)
    }

    pub fn ui(&mut self, ui: &mut Ui) {
        let Some(view) = &mut self.view else {
            return;
        };
        view.take_finished_work(ui.ctx());
        let shown = widgets::modal(ui, "Releases").show(ui.ctx(), |ui| view.ui(ui));
        if shown.should_close() && !view.undoing.is_running() {
            self.view = None;
        }
    }
}

#[derive(Default)]
struct ReleasesView {
    folder: PathBuf,
    budget: Budget,
    loading: Pending<Vec<Release>>,
    /// The newest comes first.
    releases: Vec<Release>,
    grid: Grid,
    changes: Changes,
    /// The release whose undo waits for a confirmation.
    to_undo: Option<Release>,
    undoing: Pending<Release>,
    /// What came of the last undo.
    undone: Option<Result<Release>>,
    load_error: Option<Error>,
}

impl ReleasesView {
    fn is_busy(&self) -> bool {
        self.loading.is_running() || self.undoing.is_running() || self.changes.is_busy()
    }

    fn start_loading(&mut self, context: &Context) {
        let folder = self.folder.clone();
        self.loading
            .start(context, move |_| Dataset::releases(folder));
    }

    fn take_finished_work(&mut self, context: &Context) {
        if let Some(undone) = self.undoing.take() {
            self.undone = Some(undone);
            self.start_loading(context);
        }
        match self.loading.take() {
            Some(Ok(releases)) => {
                self.releases = releases.into_iter().rev().collect();
                self.grid.restart();
                self.grid.select(0);
            }
            Some(Err(error)) => self.load_error = Some(error),
            None => {}
        }
    }

    fn selected(&self) -> Option<&Release> {
        self.releases.get(self.grid.selected? as usize)
    }

    fn ui(&mut self, ui: &mut Ui) {
        let size = ui.ctx().content_rect().size() * WINDOW_SHARE;
        ui.set_width(size.x);
        ui.set_height(size.y);
        ui.heading(format!("Releases of {}", Source::new(&self.folder).name()));
        widgets::bottom_panel("undo").show(ui, |ui| self.actions_ui(ui));
        CentralPanel::no_frame().show(ui, |ui| {
            if let Some(error) = &self.load_error {
                widgets::error(ui, error);
                return;
            }
            ui.allocate_ui(vec2(size.x, size.y * LIST_SHARE), |ui| self.list_ui(ui));
            if let Some(release) = self.selected().cloned() {
                self.changes.ui(ui, &self.folder, &release, &self.budget);
            }
        });
    }

    fn list_ui(&mut self, ui: &mut Ui) {
        let columns = [
            Column::text("When"),
            Column::text("Who"),
            Column::text("Type"),
            Column::number("Added"),
            Column::number("Taken back"),
            Column::number("In all"),
            Column::text("Made by"),
            Column::text("Holds"),
        ];
        let content = GridContent {
            name: "Releases",
            columns: &columns,
            pinned: 1,
            rows: self.releases.len() as u64,
            empty: if self.loading.is_running() {
                ""
            } else {
                "No release is on record."
            },
        };
        self.grid.show(ui, content, |wanted| {
            let wanted = &self.releases[wanted.start as usize..wanted.end as usize];
            Ok(wanted.iter().map(grid_row).collect())
        });
    }

    fn actions_ui(&mut self, ui: &mut Ui) {
        // A confirmation is for the release in sight.
        if self.to_undo.as_ref() != self.selected() {
            self.to_undo = None;
        }
        if self.undoing.is_running() {
            self.undoing.progress(ui);
        } else if let Some(release) = self.to_undo.clone() {
            self.confirmation_ui(ui, release);
        } else {
            ui.horizontal(|ui| self.buttons_ui(ui));
        }
    }

    fn buttons_ui(&mut self, ui: &mut Ui) {
        let undoable = self.selected().filter(|selected| self.is_latest(selected));
        let button = ui
            .add_enabled(undoable.is_some(), Button::new("Undo this release…"))
            .on_disabled_hover_text("Only the last release of an entity type can be undone");
        if button.clicked() {
            self.to_undo = undoable.cloned();
        }
        if ui.button("Close").clicked() {
            ui.close();
        }
        let (colour, text) = match &self.undone {
            Some(Ok(release)) => (palette(ui).good, format!("{}.", release.sentence())),
            Some(Err(error)) => (palette(ui).loss, widgets::sentence(error)),
            None => return,
        };
        ui.horizontal_wrapped(|ui| ui.colored_label(colour, visible(&text)));
    }

    fn is_latest(&self, release: &Release) -> bool {
        let mut newest_first = self.releases.iter();
        newest_first.find(|other| other.entity == release.entity) == Some(release)
    }

    fn confirmation_ui(&mut self, ui: &mut Ui, release: Release) {
        let question = format!(
            "Undoing takes back {} of type {}, and deletes {} again.",
            counted(release.added, "ID"),
            release.entity,
            grouped(release.removed),
        );
        // The safe answer takes the place of the button that asked, in case of a double click.
        ui.horizontal_wrapped(|ui| {
            if ui.button("Keep this release").clicked() {
                self.to_undo = None;
            }
            ui.label(visible(&question));
            if widgets::primary(ui, "Undo it", true).clicked() {
                self.start_undoing(ui.ctx(), release);
            }
        });
    }

    fn start_undoing(&mut self, context: &Context, release: Release) {
        self.to_undo = None;
        let folder = self.folder.clone();
        let budget = self.budget.clone();
        self.undoing.start(context, move |control| {
            Dataset::undo_release(folder, &release, &budget, control)
        });
    }
}

fn grid_row(release: &Release) -> GridRow {
    let holds = match release.overridden.len() {
        0 => String::new(),
        count => format!("{count} overridden"),
    };
    GridRow::from_iter([
        Cell::new(local_time(release.at)),
        Cell::new(release.account()),
        Cell::new(&release.entity),
        Cell::new(grouped(release.added)),
        Cell::new(grouped(release.removed)),
        Cell::new(grouped(release.count)),
        Cell::new(release.origin_in_words()),
        Cell::coloured(holds, |palette| palette.loss),
    ])
}
