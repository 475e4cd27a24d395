//! The start screen: the tasks, their samples, and recent jobs.

use std::path::{Path, PathBuf};

use egui::{Layout, RichText, ScrollArea, Ui, vec2};

use super::parts::path_field::PathField;
use super::parts::widgets;
use super::theme::sizes::{CARD_TITLE_SIZE, start};
use super::theme::{self, GAP, palette};
use super::workspace::roll_forward;
use super::{AfterOpening, Request, Screen, Shared, Tab};

const CARDS_PER_ROW: usize = 3;

#[derive(Default)]
pub struct StartScreen {
    job_field: PathField,
}

impl Screen for StartScreen {
    fn ui(&mut self, ui: &mut Ui, shared: &mut Shared) -> Option<Request> {
        let shown = ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.set_max_width(ui.available_width().min(start::MOST_WIDTH));
            ui.horizontal(|ui| Tab::Start.title_ui(ui));
            let from_watches = shared.stopped_watches.notices_ui(ui);
            let from_tasks = task_cards_ui(ui);
            ui.add_space(GAP);
            widgets::strong(ui, "Saved jobs");
            let recent_jobs = &shared.settings.recent_jobs;
            let job = widgets::card(ui).show(ui, |ui| self.saved_jobs_ui(ui, recent_jobs));
            from_watches.or(from_tasks).or(job.inner.map(Request::Open))
        });
        shown.inner
    }
}

impl StartScreen {
    /// Lists the recent jobs above a field for any other, and returns the one that was chosen.
    fn saved_jobs_ui(&mut self, ui: &mut Ui, recent_jobs: &[PathBuf]) -> Option<PathBuf> {
        ui.take_available_width();
        let mut chosen = None;
        for path in recent_jobs {
            if ui.horizontal(|ui| job_link_ui(ui, path)).inner {
                chosen = Some(path.clone());
            }
        }
        if recent_jobs.is_empty() {
            let text = "None yet. Save one from a task's Job menu, \
                        and it runs again next month with one click.";
            widgets::weak(ui, text);
        }
        let typed = ui.horizontal(|ui| {
            widgets::weak(ui, "Open");
            self.job_field.ask_for_file(ui, "Job to open")
        });
        chosen.or(typed.inner)
    }
}

/// Draws a job's name and folder, and returns whether the name was clicked.
fn job_link_ui(ui: &mut Ui, path: &Path) -> bool {
    let link = ui.link(path.file_stem().unwrap_or_default().to_string_lossy());
    let folder = path.parent().unwrap_or(path);
    widgets::weak_line(ui, folder.display().to_string());
    link.clicked()
}

/// What one card offers: a tab's task, or the mode of Compare that has no tab of its own.
#[derive(Clone, Copy)]
enum Card {
    Task(Tab),
    RollForward,
}

impl Card {
    fn all() -> Vec<Card> {
        let mut cards = Vec::new();
        for tab in Tab::ALL {
            match tab {
                Tab::Start => {}
                Tab::Compare => cards.extend([Card::Task(tab), Card::RollForward]),
                _ => cards.push(Card::Task(tab)),
            }
        }
        cards
    }

    fn name(self) -> &'static str {
        match self {
            Card::Task(tab) => tab.name(),
            Card::RollForward => roll_forward::NAME,
        }
    }

    fn purpose(self) -> &'static str {
        match self {
            Card::Task(tab) => tab.purpose(),
            Card::RollForward => roll_forward::PURPOSE,
        }
    }

    fn start(self) -> Request {
        match self {
            Card::Task(tab) => Request::Show(tab),
            Card::RollForward => Request::RollForward,
        }
    }

    fn sample(self) -> Option<Request> {
        match self {
            Card::Task(tab) if tab.sample().is_empty() => None,
            Card::Task(tab) => Some(Request::Sample(tab, AfterOpening::Run)),
            Card::RollForward => Some(Request::RollForwardSample(AfterOpening::Run)),
        }
    }
}

fn task_cards_ui(ui: &mut Ui) -> Option<Request> {
    let mut request = None;
    for row in Card::all().chunks(CARDS_PER_ROW) {
        ui.columns(CARDS_PER_ROW, |columns| {
            for (ui, card) in columns.iter_mut().zip(row) {
                let frame = widgets::card(ui).inner_margin(start::CARD_MARGIN);
                if let Some(asked) = frame.show(ui, |ui| task_ui(ui, *card)).inner {
                    request = Some(asked);
                }
            }
        });
    }
    request
}

fn task_ui(ui: &mut Ui, card: Card) -> Option<Request> {
    // Columns justify their text, which the default layout does not.
    let shown = ui.with_layout(Layout::default(), |ui| {
        ui.take_available_width();
        let title = RichText::new(card.name()).font(theme::strong(CARD_TITLE_SIZE));
        ui.label(title.color(palette(ui).accent));
        ui.allocate_ui(vec2(ui.available_width(), start::PURPOSE_HEIGHT), |ui| {
            ui.set_min_height(start::PURPOSE_HEIGHT);
            widgets::weak(ui, card.purpose());
        });
        ui.horizontal(|ui| task_buttons_ui(ui, card)).inner
    });
    shown.inner
}

fn task_buttons_ui(ui: &mut Ui, card: Card) -> Option<Request> {
    let mut request = None;
    let name = card.name();
    if ui
        .button("Start")
        .accessible_name(format!("Start {name}"))
        .clicked()
    {
        request = Some(card.start());
    }
    if let Some(sample) = card.sample() {
        let button = ui.button("Try a sample");
        if button
            .accessible_name(format!("Sample of {name}"))
            .clicked()
        {
            request = Some(sample);
        }
    }
    request
}
