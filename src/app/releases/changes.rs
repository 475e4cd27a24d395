//! One release in detail: its sources, its overridden holds and the IDs that it changed.

use std::path::Path;

use egui::{Context, Ui};
use jiff::Timestamp;

use crate::app::parts::grid::{Cell, Column, Grid, GridContent, GridRow};
use crate::app::parts::pending::Pending;
use crate::app::parts::widgets;
use crate::app::theme::palette;
use crate::budget::Budget;
use crate::error::Result;
use crate::packed::{PackedDeletionSet, Release};
use crate::publish::{Direction, changed_ids};
use crate::report::safe::visible;
use crate::workers::WorkerPool;

/// The IDs that the selected release added or took back.
#[derive(Default)]
pub struct Changes {
    /// The version of the release whose IDs are shown or being found.
    version: Option<Timestamp>,
    direction: Direction,
    finding: Pending<Option<PackedDeletionSet>>,
    ids: Option<Result<Option<PackedDeletionSet>>>,
    search: String,
    grid: Grid,
}

impl Changes {
    pub fn is_busy(&self) -> bool {
        self.finding.is_running()
    }

    pub fn ui(&mut self, ui: &mut Ui, folder: &Path, release: &Release, budget: &Budget) {
        if self.version != Some(release.dataset_version) {
            self.version = Some(release.dataset_version);
            self.direction = if release.removed > release.added {
                Direction::TakenBack
            } else {
                Direction::Added
            };
            self.start_finding(ui.ctx(), folder, release, budget);
        }
        if let Some(ids) = self.finding.take() {
            self.ids = Some(ids);
            self.grid.restart();
        }
        let direction_before = self.direction;
        ui.horizontal(|ui| self.filters_ui(ui, release));
        if self.direction != direction_before {
            self.start_finding(ui.ctx(), folder, release, budget);
        }
        widgets::side_card(ui, "provenance", |ui| provenance_ui(ui, release));
        egui::CentralPanel::no_frame().show(ui, |ui| self.ids_ui(ui));
    }

    fn start_finding(
        &mut self,
        context: &Context,
        folder: &Path,
        release: &Release,
        budget: &Budget,
    ) {
        self.ids = None;
        let folder = folder.to_owned();
        let release = release.clone();
        let budget = budget.clone();
        let direction = self.direction;
        self.finding.start(context, move |control| {
            changed_ids(
                &folder,
                &release,
                direction,
                &WorkerPool::new(&budget, control)?,
            )
        });
    }

    fn filters_ui(&mut self, ui: &mut Ui, release: &Release) {
        for direction in [Direction::Added, Direction::TakenBack] {
            let (label, count, colour) = match direction {
                Direction::Added => ("Added", release.added, palette(ui).loss),
                Direction::TakenBack => ("Taken back", release.removed, palette(ui).good),
            };
            let is_chosen = self.direction == direction;
            if widgets::filter_figure(ui, count, label, colour, is_chosen).clicked() {
                self.direction = direction;
            }
        }
        if widgets::prefix_field(ui, &mut self.search).changed() {
            self.grid.restart();
        }
    }

    fn ids_ui(&mut self, ui: &mut Ui) {
        let set = match &self.ids {
            Some(Ok(Some(set))) => set,
            Some(Ok(None)) => {
                widgets::weak(ui, "There are none.");
                return;
            }
            Some(Err(error)) => return widgets::error(ui, error),
            None => return self.finding.progress(ui),
        };
        let positions = set.with_prefix(self.search.trim().as_bytes());
        let content = GridContent {
            name: "Changed IDs",
            columns: &[Column::text("ID")],
            pinned: 0,
            rows: positions.len() as u64,
            empty: "No ID starts like that.",
        };
        self.grid.show(ui, content, |wanted| {
            let mut rows = Vec::new();
            for row in wanted {
                let id = String::from_utf8_lossy(set.id(positions.start + row as usize));
                rows.push(GridRow::from_iter([Cell::new(id)]));
            }
            Ok(rows)
        });
    }
}

fn provenance_ui(ui: &mut Ui, release: &Release) {
    for cause in &release.overridden {
        ui.colored_label(palette(ui).loss, visible(&format!("Overridden: {cause}.")));
    }
    if release.sources.is_empty() {
        widgets::weak(ui, "It reversed the release of this type before it.");
    }
    for (index, source) in release.sources.iter().enumerate() {
        widgets::strong(ui, visible(source));
        if let Some(sha256) = release.sha256.get(index) {
            widgets::weak_line(ui, format!("SHA-256 {sha256}"));
        }
    }
}
