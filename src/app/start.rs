//! The start screen: the tasks, their samples, and recent jobs.

use egui::{Layout, RichText, ScrollArea, Ui, vec2};

use super::parts::widgets;
use super::recent_jobs::RecentJobs;
use super::theme::sizes::{CARD_TITLE_SIZE, start};
use super::theme::{self, GAP, palette};
use super::workspace::roll_forward;
use super::{AfterOpening, Request, Screen, Shared, Tab};

const CARDS_PER_ROW: usize = 3;

#[derive(Default)]
pub struct StartScreen {
    recent_jobs: RecentJobs,
}

impl Screen for StartScreen {
    fn ui(&mut self, ui: &mut Ui, shared: &mut Shared) -> Option<Request> {
        let shown = ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.set_max_width(ui.available_width().min(start::MOST_WIDTH));
            ui.horizontal(|ui| Tab::Start.title_ui(ui));
            let from_watches = shared.stopped_watches.notices_ui(ui);
            // Whoever has saved jobs mostly comes back for one of them.
            let are_jobs_first = !shared.settings.recent_jobs.is_empty();
            let mut job = None;
            if are_jobs_first {
                job = self.recent_jobs.ui(ui, shared);
                ui.add_space(GAP);
            }
            let from_tasks = task_cards_ui(ui);
            if !are_jobs_first {
                ui.add_space(GAP);
                job = self.recent_jobs.ui(ui, shared);
            }
            from_watches.or(from_tasks).or(job.map(Request::Open))
        });
        shown.inner
    }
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
