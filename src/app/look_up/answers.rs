//! The answers to the pasted IDs: a card for one ID, or figures and a grid for several.

use std::sync::Arc;

use egui::{Color32, RichText, Ui};
use jiff::tz::TimeZone;

use crate::app::parts::grid::{Cell, Column, Grid, GridContent, GridRow};
use crate::app::parts::widgets;
use crate::app::theme::sizes::look_up;
use crate::app::theme::{self, Palette, TITLE_SIZE, palette};
use crate::lookup::{Gist, Replies, Reply, customer_reply};
use crate::value::words::{counted, excerpt, grouped};

/// The figures above the grid, in their order.
const FIGURES: [Gist; 4] = [Gist::Deleted, Gist::Similar, Gist::Absent, Gist::Unknown];

/// The tooltip of a reply for a customer shows this many of its answers.
const PREVIEWED_REPLIES: usize = 5;

#[derive(Default)]
pub struct Answers {
    replies: Arc<Replies>,
    filter: Option<Gist>,
    /// The indexes of the replies that pass the filter, one for each row of the grid.
    shown: Vec<usize>,
    grid: Grid,
}

impl Answers {
    pub fn replies(&self) -> Arc<Replies> {
        self.replies.clone()
    }

    /// Shows new replies, with no filter.
    pub fn set_replies(&mut self, replies: Replies) {
        self.replies = Arc::new(replies);
        self.set_filter(None);
    }

    pub fn is_empty(&self) -> bool {
        self.shown.is_empty()
    }

    fn set_filter(&mut self, filter: Option<Gist>) {
        self.filter = filter;
        self.shown.clear();
        for (index, reply) in self.replies.all.iter().enumerate() {
            if filter.is_none_or(|gist| reply.gist() == gist) {
                self.shown.push(index);
            }
        }
        self.grid.restart();
    }

    /// Draws a button that copies the selected answers as sentences, or else all that are shown.
    pub fn copy_button(&self, ui: &mut Ui) {
        let copied = self.selected_or_shown();
        let label = if copied.len() > 1 {
            "Copy the answers"
        } else {
            "Copy the answer"
        };
        if ui.button(label).clicked() {
            let replies = copied.iter().map(|index| &self.replies.all[*index]);
            let sentences: Vec<_> = replies.map(Reply::sentence).collect();
            ui.ctx().copy_text(sentences.join("\n"));
        }
    }

    /// Draws a button that copies the same answers in words for a customer.
    pub fn reply_button(&self, ui: &mut Ui) {
        let button = ui.button("Copy a reply").on_hover_ui(|ui| {
            widgets::weak(ui, "In words for a customer:");
            let copied = self.selected_or_shown();
            let previewed = &copied[..copied.len().min(PREVIEWED_REPLIES)];
            ui.label(self.reply_text(previewed));
            if previewed.len() < copied.len() {
                ui.label("…");
            }
        });
        if button.clicked() {
            ui.ctx()
                .copy_text(self.reply_text(self.selected_or_shown()));
        }
    }

    fn reply_text(&self, indexes: &[usize]) -> String {
        let replies = indexes.iter().map(|index| &self.replies.all[*index]);
        customer_reply(replies, &TimeZone::system())
    }

    fn selected_or_shown(&self) -> &[usize] {
        match self.grid.selection() {
            Some(rows) => &self.shown[*rows.start() as usize..=*rows.end() as usize],
            None => &self.shown,
        }
    }

    pub fn ui(&mut self, ui: &mut Ui) {
        match self.replies.all.as_slice() {
            [] => self.grid_ui(ui),
            [reply] => single_answer_ui(ui, reply),
            _ => {
                ui.heading(self.headline());
                ui.horizontal(|ui| self.figures_ui(ui));
                self.grid_ui(ui);
            }
        }
    }

    fn count(&self, gist: Gist) -> u64 {
        let replies = self.replies.all.iter();
        replies.filter(|reply| reply.gist() == gist).count() as u64
    }

    fn headline(&self) -> String {
        let total = self.replies.all.len() as u64;
        let ids = counted(total, "ID");
        let deleted = grouped(self.count(Gist::Deleted));
        let unknown = self.count(Gist::Unknown);
        if unknown == 0 {
            format!("{deleted} of {ids} deleted")
        } else if unknown == total {
            format!("Cannot tell for any of {ids}")
        } else {
            let unknown = grouped(unknown);
            format!("{deleted} of {ids} deleted; cannot tell for the other {unknown}")
        }
    }

    fn figures_ui(&mut self, ui: &mut Ui) {
        let mut filter = self.filter;
        for gist in FIGURES {
            let count = self.count(gist);
            if count == 0 {
                continue;
            }
            let colour = colour_of(gist)(palette(ui));
            let is_selected = self.filter == Some(gist);
            if widgets::filter_figure(ui, count, label_of(gist), colour, is_selected).clicked() {
                widgets::toggle(&mut filter, gist);
            }
        }
        if filter != self.filter {
            self.set_filter(filter);
        }
    }

    fn grid_ui(&mut self, ui: &mut Ui) {
        let columns = ["ID", "Answer", "Set"].map(Column::text);
        let content = GridContent {
            name: "Answers to each ID",
            columns: &columns,
            pinned: 1,
            rows: self.shown.len() as u64,
            empty: if self.replies.set_aside.is_empty() {
                "Answers appear here as you type."
            } else {
                "No ID was found in this text."
            },
        };
        self.grid.show(ui, content, |wanted| {
            let indexes = &self.shown[wanted.start as usize..wanted.end as usize];
            let replies = indexes.iter().map(|index| &self.replies.all[*index]);
            Ok(replies.map(grid_row).collect())
        });
    }
}

fn single_answer_ui(ui: &mut Ui, reply: &Reply) {
    let colour = colour_of(reply.gist())(palette(ui));
    let card = widgets::card(ui)
        .fill(palette(ui).tint(colour))
        .inner_margin(look_up::ANSWER_MARGIN);
    card.show(ui, |ui| {
        ui.take_available_width();
        ui.label(excerpt(reply.id.as_bytes()));
        let verdict = RichText::new(reply.verdict()).font(theme::strong(TITLE_SIZE));
        ui.label(verdict.color(colour));
        widgets::weak(ui, format!("Set: {}", reply.sets));
    });
}

fn grid_row(reply: &Reply) -> GridRow {
    GridRow::from_iter([
        Cell::new(&reply.id),
        Cell::coloured(reply.verdict(), colour_of(reply.gist())),
        Cell::weak(&reply.sets),
    ])
}

fn label_of(gist: Gist) -> &'static str {
    match gist {
        Gist::Deleted => "Deleted",
        Gist::Similar => "Similar ID deleted",
        Gist::Absent => "Not in this set",
        Gist::Unknown => "Cannot tell",
    }
}

fn colour_of(gist: Gist) -> fn(&Palette) -> Color32 {
    match gist {
        Gist::Deleted => |palette| palette.loss,
        Gist::Absent => |palette| palette.weak,
        Gist::Similar | Gist::Unknown => |palette| palette.changed,
    }
}
