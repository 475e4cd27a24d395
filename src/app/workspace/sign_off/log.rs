//! The job's log as a list, with the newest entry first.

use egui::{Align, Context, Label, Layout, RichText, ScrollArea, Ui, vec2};

use crate::app::parts::pending::Pending;
use crate::app::parts::widgets;
use crate::app::theme::palette;
use crate::app::theme::sizes::log;
use crate::error::Result;
use crate::home::Home;
use crate::job::Job;
use crate::report::safe::visible;
use crate::value::words::local_time;
use crate::work_log::{Entry, Recent};

const MOST_ENTRIES: usize = 10_000;

#[derive(Default)]
pub struct LogList {
    reading: Pending<Recent>,
    read: Option<Result<Recent>>,
}

impl LogList {
    pub fn is_busy(&self) -> bool {
        self.reading.is_running()
    }

    pub fn read(&mut self, context: &Context, job: &Job, home: &Home) {
        let (job, home) = (job.clone(), home.clone());
        self.reading.start(context, move |_| match job.log(&home)? {
            Some(log) => log.recent(MOST_ENTRIES),
            None => Ok(Recent::default()),
        });
    }

    pub fn update(&mut self) {
        if let Some(read) = self.reading.take() {
            self.read = Some(read);
        }
    }

    /// Draws the list, at one height however many entries it has.
    pub fn ui(&self, ui: &mut Ui) {
        widgets::strong(ui, "Log");
        ui.allocate_ui(vec2(ui.available_width(), log::HEIGHT), |ui| {
            ui.set_height(log::HEIGHT);
            match &self.read {
                Some(Ok(recent)) => entries_ui(ui, recent),
                Some(Err(error)) => widgets::error(ui, error),
                None => {}
            }
        });
    }
}

fn entries_ui(ui: &mut Ui, recent: &Recent) {
    for sentence in recent.omissions() {
        widgets::weak_line(ui, sentence);
    }
    let count = recent.entries.len();
    if count == 0 {
        widgets::weak(ui, "Notes, decisions and signatures will be listed here.");
        return;
    }
    ui.spacing_mut().item_spacing.y = 0.0;
    ui.spacing_mut().interact_size.y = log::ROW_HEIGHT;
    let area = ScrollArea::vertical().auto_shrink(false);
    area.show_rows(ui, log::ROW_HEIGHT, count, |ui, rows| {
        for row in rows {
            ui.horizontal(|ui| entry_ui(ui, &recent.entries[count - 1 - row]));
        }
    });
}

fn entry_ui(ui: &mut Ui, entry: &Entry) {
    let time = RichText::new(local_time(entry.at)).color(palette(ui).weak);
    cell_ui(ui, log::TIME_WIDTH, time);
    cell_ui(ui, log::NAME_WIDTH, RichText::new(visible(&entry.by)));
    let words = entry.in_words().replace('\n', " ");
    cell_ui(ui, ui.available_width(), RichText::new(visible(&words)));
}

fn cell_ui(ui: &mut Ui, width: f32, text: RichText) {
    let layout = Layout::left_to_right(Align::Center);
    ui.allocate_ui_with_layout(vec2(width, log::ROW_HEIGHT), layout, |ui| {
        ui.set_width(width);
        ui.add(Label::new(text).truncate());
    });
}
