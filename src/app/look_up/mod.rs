//! The Look up screen, which says whether pasted IDs are in the loaded sets of deleted IDs.

mod answers;
mod browse;
mod set_aside;
mod sets;

use std::sync::Arc;

use egui::{CentralPanel, Context, FontId, ScrollArea, TextEdit, Ui};

use super::parts::export::{self, ExportDialog, Writer};
use super::parts::grid::Grid;
use super::parts::pending::Pending;
use super::parts::widgets;
use super::theme::palette;
use super::theme::sizes::{LARGE_SIZE, look_up};
use super::{AfterOpening, Request, Screen, Shared, Tab};
use crate::lookup::{Inquiry, Replies};
use crate::reading::Source;
use crate::report;
use crate::value::words::excerpt;
use answers::Answers;
use sets::{LoadedSet, Sets};

const QUESTION_LINES: usize = 3;

#[derive(Default)]
pub struct LookUpScreen {
    sets: Sets,
    /// What the user has typed or pasted.
    question: String,
    /// The only entity type to ask, if the user has chosen one.
    entity: Option<String>,
    /// The parts of the question that were set aside, and that the user wants looked up anyway.
    also_asked: Vec<String>,
    mode: Mode,
    answering: Pending<Replies>,
    answers: Answers,
    /// The grid of IDs in [`Mode::Browse`].
    browse_grid: Grid,
    export: ExportDialog,
    /// The frame in which the question was last drawn, to notice when it comes into sight.
    last_frame: Option<u64>,
}

/// What the question is taken for.
#[derive(Clone, Copy, Default, PartialEq)]
enum Mode {
    /// It holds IDs, each of which gets an answer.
    #[default]
    Answer,
    /// It is the start of the IDs to list.
    Browse,
}

impl Screen for LookUpScreen {
    fn ui(&mut self, ui: &mut Ui, shared: &mut Shared) -> Option<Request> {
        let settings = &mut shared.settings;
        if self.sets.update(ui.ctx(), settings) {
            let entity_types = self.sets.entity_types();
            self.entity
                .take_if(|entity| !entity_types.contains(entity.as_str()));
            self.start_answering(ui.ctx());
        }
        if let Some(replies) = self.answering.take() {
            self.answers.set_replies(replies.unwrap_or_default());
        }

        let mut request = None;
        widgets::split_row(
            ui,
            &mut request,
            |ui, _| Tab::LookUp.title_ui(ui),
            |ui, request| {
                if settings.sets.is_empty() && ui.button("Try a sample").clicked() {
                    *request = Some(Request::Sample(Tab::LookUp, AfterOpening::Wait));
                }
            },
        );
        widgets::bottom_panel("sets").show(ui, |ui| {
            widgets::card(ui).show(ui, |ui| self.sets.ui(ui, settings));
        });
        CentralPanel::no_frame().show(ui, |ui| {
            if settings.sets.is_empty() {
                no_set_ui(ui);
            } else {
                self.search_ui(ui);
            }
        });
        request
    }

    fn is_busy(&self) -> bool {
        self.sets.is_busy() || self.answering.is_running() || self.export.is_busy()
    }
}

impl LookUpScreen {
    fn start_answering(&mut self, context: &Context) {
        self.browse_grid.restart();
        let question = self.question.clone();
        let sets = self.sets.loaded().to_vec();
        let entity = self.entity.clone();
        let also_asked = self.also_asked.clone();
        self.answering.start(context, move |_| {
            if sets.is_empty() {
                return Ok(Replies::default());
            }
            Ok(inquiry(&sets, entity.as_deref()).replies(&question, &also_asked))
        });
    }

    fn search_ui(&mut self, ui: &mut Ui) {
        self.question_ui(ui);
        widgets::split_row(
            ui,
            self,
            |ui, screen| screen.modes_ui(ui),
            |ui, screen| screen.buttons_ui(ui),
        );
        self.export_ui(ui);
        self.age_warning_ui(ui);
        match self.mode {
            Mode::Answer => {
                let replies = self.answers.replies();
                if set_aside::ui(ui, &replies.set_aside, &mut self.also_asked) {
                    self.start_answering(ui.ctx());
                }
                self.answers.ui(ui);
            }
            Mode::Browse => {
                let prefix = self.question.lines().next().unwrap_or_default().trim();
                browse::ui(
                    ui,
                    &mut self.browse_grid,
                    &self.sets,
                    self.entity.as_deref(),
                    prefix,
                );
            }
        }
    }

    fn age_warning_ui(&self, ui: &mut Ui) {
        let mut warnings = Vec::new();
        for catalog in self.sets.catalogs() {
            let ages = catalog.ages(self.entity.as_deref());
            warnings.extend(ages.filter_map(|age| age.warning()));
        }
        if !warnings.is_empty() {
            widgets::notice(ui, palette(ui).changed, &warnings.join(" "), |_| ());
        }
    }

    fn question_ui(&mut self, ui: &mut Ui) {
        let hint = self.hint();
        let field = TextEdit::multiline(&mut self.question)
            .hint_text(hint)
            .desired_rows(QUESTION_LINES)
            .desired_width(f32::INFINITY)
            .margin(look_up::QUESTION_MARGIN)
            .font(FontId::proportional(LARGE_SIZE));
        let field = ScrollArea::vertical()
            .max_height(look_up::QUESTION_MOST_HEIGHT)
            .show(ui, |ui| ui.add(field).accessible_name("IDs"))
            .inner;

        // The field takes the focus as it comes into sight, so that the user can paste at once.
        let frame = ui.ctx().cumulative_frame_nr();
        if self.last_frame.is_none_or(|last| last + 1 < frame) {
            field.request_focus();
        }
        self.last_frame = Some(frame);

        if field.changed() {
            // What was an ID in one ticket need not be one in the next.
            self.also_asked.clear();
            self.start_answering(ui.ctx());
        }
    }

    fn hint(&self) -> String {
        if self.mode == Mode::Browse {
            return "The start of an ID".to_owned();
        }
        let mut packed_sets = self.sets.catalogs().flat_map(|catalog| catalog.sets());
        match packed_sets.find_map(|set| set.iter().next()) {
            Some(id) => format!("A ticket, or one ID or thousands, such as {}", excerpt(id)),
            None => "A ticket, or one ID or thousands".to_owned(),
        }
    }

    fn modes_ui(&mut self, ui: &mut Ui) {
        let before = self.mode;
        ui.selectable_value(&mut self.mode, Mode::Answer, "Answers");
        ui.selectable_value(&mut self.mode, Mode::Browse, "Browse by prefix");
        let is_other_entity = self.entity_filter_ui(ui);
        if self.mode != before || is_other_entity {
            self.start_answering(ui.ctx());
        }
    }

    /// Draws the choice of an entity type, if there are several, and returns whether it changed.
    fn entity_filter_ui(&mut self, ui: &mut Ui) -> bool {
        let entity_types = self.sets.entity_types();
        if entity_types.len() < 2 && self.entity.is_none() {
            return false;
        }
        let mut options = vec![(None, "All types".to_owned())];
        for entity in entity_types {
            options.push((Some(entity.to_owned()), format!("Only {entity}")));
        }
        widgets::drop_down(ui, "Entity type to ask", &mut self.entity, options)
    }

    fn buttons_ui(&mut self, ui: &mut Ui) {
        let shows_answers = self.mode == Mode::Answer && !self.answers.is_empty();
        ui.add_enabled_ui(shows_answers, |ui| {
            if ui.button("Export…").clicked() {
                let folder = std::env::home_dir().unwrap_or_default();
                self.export.open(folder.join("answers.csv"));
            }
            self.answers.copy_button(ui);
            self.answers.reply_button(ui);
        });
    }

    fn export_ui(&mut self, ui: &mut Ui) {
        self.export.ui(ui, &[export::CSV], |_, _| {
            Some(csv_writer(self.answers.replies(), self.sets.loaded()))
        });
    }
}

fn no_set_ui(ui: &mut Ui) {
    let text = "Drop a .dat file or a dataset's folder here, or give its path below. \
                The Delete list screen makes them.";
    widgets::empty_state(ui, "No set is loaded", text, |_| ());
}

/// Returns the sets to ask, with the names of those that could not be read.
fn inquiry<'a>(sets: &'a [Arc<LoadedSet>], entity: Option<&'a str>) -> Inquiry<'a> {
    let mut catalogs = Vec::new();
    let mut unreadable = Vec::new();
    for set in sets {
        match &set.catalog {
            Ok(catalog) => catalogs.push(catalog),
            Err(_) => unreadable.push(Source::new(&set.path).name()),
        }
    }
    Inquiry {
        catalogs,
        unreadable,
        entity,
    }
}

/// Returns a writer of the replies, which refuses to replace one of the sets.
fn csv_writer(replies: Arc<Replies>, sets: &[Arc<LoadedSet>]) -> Writer {
    let inputs: Vec<_> = sets.iter().map(|set| Source::new(&set.path)).collect();
    Box::new(move |path, _| {
        report::check_output(path, &inputs)?;
        report::write_whole(path, |file| report::write_replies(&replies.all, file))?;
        Ok(None)
    })
}
