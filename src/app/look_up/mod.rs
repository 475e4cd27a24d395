//! The Look up screen.

mod sets;

use std::ops::Range;
use std::sync::Arc;

use egui::{CentralPanel, Color32, TextEdit, Ui};

use super::parts::export::{self, ExportDialog};
use super::parts::grid::{Cell, Column, Grid, GridContent, GridRow};
use super::parts::pending::Pending;
use super::parts::widgets;
use super::theme::{self, Palette, palette};
use super::{Request, Screen, Shared, Tab};
use crate::lookup::{self, Gist, Replies, Reply};
use crate::reading::Source;
use crate::value::words::{counted, first_few, grouped};
use sets::Sets;

#[derive(Default)]
pub struct LookUpScreen {
    sets: Sets,
    text: String,
    /// The text is the start of IDs to list, and not IDs to look up.
    browsing: bool,
    replies: Arc<Replies>,
    filter: Option<Gist>,
    /// The positions of the replies that pass the filter.
    shown: Vec<usize>,
    answering: Pending<Replies>,
    grid: Grid,
    export: ExportDialog,
    /// The frame in which it was last drawn, to notice when it is opened.
    last_frame: Option<u64>,
}

impl Screen for LookUpScreen {
    fn ui(&mut self, ui: &mut Ui, Shared { settings, .. }: &mut Shared) -> Option<Request> {
        let mut is_stale = self.sets.update(ui.ctx(), &settings.sets);
        let mut request = None;
        let title = |ui: &mut Ui, _: &mut _| Tab::LookUp.title_ui(ui);
        widgets::split_row(ui, self, title, |ui, _| {
            if settings.sets.is_empty() {
                request = ui
                    .button("Try a sample")
                    .clicked()
                    .then_some(Request::Sample(Tab::LookUp, false));
            }
        });
        widgets::bottom_panel("sets").show(ui, |ui| {
            widgets::card(ui).show(ui, |ui| self.sets.ui(ui, settings))
        });
        CentralPanel::no_frame().show(ui, |ui| {
            if settings.sets.is_empty() {
                let text = "Drop a .dat file or a dataset's folder here, or give its path below. The Delete list screen makes them.";
                return widgets::empty_state(ui, "No set is loaded", text, |_| ());
            }
            is_stale |= self.question_ui(ui);
            if self.browsing { self.browse_ui(ui) } else { self.replies_ui(ui) }
        });
        if is_stale {
            self.grid.restart();
            let (text, sets) = (self.text.clone(), self.sets.loaded.clone());
            self.answering.start(ui.ctx(), move |_| {
                let catalogs: Vec<_> = sets
                    .iter()
                    .filter_map(|set| set.catalog.as_ref().ok())
                    .collect();
                let unreadable: Vec<_> = sets
                    .iter()
                    .filter(|set| set.catalog.is_err())
                    .map(|set| Source::new(&set.path).name())
                    .collect();
                Ok(lookup::replies(
                    if sets.is_empty() { "" } else { &text },
                    &catalogs,
                    &unreadable,
                ))
            });
        }
        if let Some(replies) = self.answering.take() {
            self.replies = Arc::new(replies.unwrap_or_default());
            self.show_only(None);
            ui.ctx().request_repaint();
        }
        request
    }

    fn is_busy(&self) -> bool {
        self.sets.is_busy() || self.answering.is_running() || self.export.is_busy()
    }
}

fn colour_of(gist: Gist) -> fn(&Palette) -> Color32 {
    match gist {
        Gist::Deleted => |palette| palette.loss,
        Gist::Absent => |palette| palette.weak,
        Gist::Similar | Gist::Unknown => |palette| palette.changed,
    }
}

impl LookUpScreen {
    /// Returns whether the question has changed.
    fn question_ui(&mut self, ui: &mut Ui) -> bool {
        let sets = || {
            self.sets
                .loaded
                .iter()
                .filter_map(|set| set.catalog.as_ref().ok())
                .flat_map(|catalog| catalog.sets())
        };
        let example = sets()
            .find_map(|set| set.iter().next())
            .map_or(String::new(), |id| {
                format!(", such as {}", crate::value::words::excerpt(id))
            });
        let hint = if self.browsing {
            "The start of an ID".to_owned()
        } else {
            format!("One ID or thousands{example}")
        };
        let field = TextEdit::multiline(&mut self.text)
            .hint_text(hint)
            .desired_rows(3)
            .desired_width(f32::INFINITY)
            .margin(8)
            .font(egui::FontId::proportional(15.0));
        let field = egui::ScrollArea::vertical()
            .max_height(92.0)
            .show(ui, |ui| ui.add(field).accessible_name("IDs"))
            .inner;
        let frame = ui.ctx().cumulative_frame_nr();
        if self
            .last_frame
            .replace(frame)
            .is_none_or(|last| last + 1 < frame)
        {
            field.request_focus();
        }
        let mut changed = field.changed();
        let modes = |ui: &mut Ui, this: &mut Self| {
            changed |= ui
                .selectable_value(&mut this.browsing, false, "Answers")
                .changed()
                | ui.selectable_value(&mut this.browsing, true, "Browse by prefix")
                    .changed();
        };
        widgets::split_row(ui, self, modes, |ui, this| {
            ui.add_enabled_ui(!this.browsing && !this.shown.is_empty(), |ui| {
                if ui.button("Export…").clicked() {
                    this.export
                        .open(std::env::home_dir().unwrap_or_default().join("answers.csv"));
                }
                let chosen = this.grid.selection().unwrap_or(0..=u64::MAX);
                let copied = || {
                    (0..)
                        .zip(&this.shown)
                        .filter(|(at, _)| chosen.contains(at))
                        .map(|(_, at)| this.replies.all[*at].sentence())
                };
                if ui
                    .button(if this.shown.len() > 1 && chosen.start() != chosen.end() {
                        "Copy the answers"
                    } else {
                        "Copy the answer"
                    })
                    .clicked()
                {
                    ui.ctx().copy_text(copied().collect::<Vec<_>>().join("\n"));
                }
            });
        });
        let replies = self.replies.clone();
        let inputs: Vec<_> = self
            .sets
            .loaded
            .iter()
            .map(|set| Source::new(&set.path))
            .collect();
        self.export.ui(ui, &[export::CSV], |_, _| {
            Some(Box::new(move |path, _| {
                crate::report::check_output(path, &inputs)?;
                crate::report::write_whole(path, |destination| {
                    crate::report::write_replies(&replies.all, destination)
                })
                .map(|()| None)
            }))
        });
        changed
    }

    fn replies_ui(&mut self, ui: &mut Ui) {
        let prose = &self.replies.prose;
        if !prose.is_empty() {
            widgets::weak_line(
                ui,
                format!(
                    "Not taken for IDs: {}.",
                    first_few(prose, prose.len() as u64)
                ),
            );
        }
        if let [reply] = &self.replies.all[..] {
            let colour = colour_of(reply.gist())(palette(ui));
            widgets::card(ui)
                .fill(palette(ui).tint(colour))
                .inner_margin(18)
                .show(ui, |ui| {
                    ui.take_available_width();
                    ui.label(crate::value::words::excerpt(reply.id.as_bytes()));
                    ui.label(
                        egui::RichText::new(reply.verdict())
                            .font(theme::strong(theme::TITLE_SIZE))
                            .color(colour),
                    );
                    widgets::weak(ui, format!("Set: {}", reply.sets));
                });
            return;
        }
        if !self.replies.all.is_empty() {
            self.figures_ui(ui);
        }
        let columns = ["ID", "Answer", "Set"].map(Column::text);
        let content = GridContent {
            name: "Answers to each ID",
            columns: &columns,
            pinned: 1,
            rows: self.shown.len() as u64,
            empty: "Answers appear here as you type.",
        };
        let row = |reply: &Reply| {
            [
                Cell::new(&reply.id),
                Cell::coloured(reply.verdict(), colour_of(reply.gist())),
                Cell::weak(&reply.sets),
            ]
            .into_iter()
            .collect()
        };
        self.grid.show(ui, content, |wanted| {
            Ok(self.shown[wanted.start as usize..wanted.end as usize]
                .iter()
                .map(|at| row(&self.replies.all[*at]))
                .collect())
        });
    }

    fn show_only(&mut self, filter: Option<Gist>) {
        let passes = |at: &usize| filter.is_none_or(|gist| self.replies.all[*at].gist() == gist);
        (self.shown, self.filter) = ((0..self.replies.all.len()).filter(passes).collect(), filter);
        self.grid.restart();
    }

    fn figures_ui(&mut self, ui: &mut Ui) {
        let (replies, mut filter) = (&self.replies.all, self.filter);
        let count = |gist| replies.iter().filter(|reply| reply.gist() == gist).count() as u64;
        let (deleted, ids) = (
            grouped(count(Gist::Deleted)),
            counted(replies.len() as u64, "ID"),
        );
        ui.heading(match count(Gist::Unknown) {
            0 => format!("{deleted} of {ids} deleted"),
            unknown if unknown == replies.len() as u64 => format!("Cannot tell for any of {ids}"),
            unknown => format!(
                "{deleted} of {ids} deleted; cannot tell for the other {}",
                grouped(unknown)
            ),
        });
        let figures = [
            (Gist::Deleted, "Deleted"),
            (Gist::Similar, "Only a similar ID is"),
            (Gist::Absent, "Not in this set"),
            (Gist::Unknown, "Cannot tell"),
        ];
        ui.horizontal(|ui| {
            for (gist, label) in figures.into_iter().filter(|(gist, _)| count(*gist) > 0) {
                if widgets::filter_figure(
                    ui,
                    count(gist),
                    label,
                    colour_of(gist)(palette(ui)),
                    filter == Some(gist),
                )
                .clicked()
                {
                    widgets::toggle(&mut filter, gist);
                }
            }
        });
        if filter != self.filter {
            self.show_only(filter);
        }
    }

    fn browse_ui(&mut self, ui: &mut Ui) {
        let catalogs = self
            .sets
            .loaded
            .iter()
            .filter_map(|set| set.catalog.as_ref().ok());
        let prefix = self
            .text
            .lines()
            .next()
            .unwrap_or_default()
            .trim()
            .as_bytes();
        let found: Vec<_> = catalogs
            .flat_map(|catalog| {
                catalog
                    .sets()
                    .iter()
                    .map(move |set| (catalog, set, set.with_prefix(prefix)))
            })
            .collect();
        let rows = found
            .iter()
            .map(|(.., positions)| positions.len() as u64)
            .sum();
        ui.heading(counted(rows, "deleted ID"));
        let columns = ["ID", "Type", "Set"].map(Column::text);
        let fetch = |wanted: Range<u64>| {
            let (mut before, mut rows) = (0, Vec::<GridRow>::new());
            for (catalog, set, positions) in &found {
                let here = positions
                    .clone()
                    .skip((wanted.start as usize).saturating_sub(before))
                    .take((wanted.end - wanted.start) as usize - rows.len());
                rows.extend(here.map(|at| {
                    [
                        Cell::new(String::from_utf8_lossy(set.id(at))),
                        Cell::new(set.entity_type()),
                        Cell::weak(catalog.title()),
                    ]
                    .into_iter()
                    .collect()
                }));
                before += positions.len();
            }
            Ok(rows)
        };
        self.grid.show(
            ui,
            GridContent {
                name: "Deleted IDs",
                columns: &columns,
                pinned: 1,
                rows,
                empty: "No ID starts like that.",
            },
            fetch,
        );
    }
}
