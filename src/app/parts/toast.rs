//! A notice that floats over the screen for a while, so that nothing moves when it comes or goes.

use std::time::{Duration, Instant};

use egui::{Align, Align2, Area, Color32, Frame, Id, Label, Layout, Order, Ui};

use crate::app::theme::sizes::container;
use crate::app::theme::{self, palette};
use crate::report::safe::visible;

/// How long it stays once the pointer has left it, unless it is dismissed.
const SHOWN_FOR: Duration = Duration::from_secs(15);

pub struct Toast {
    text: String,
    made_at: Instant,
    last_hovered_at: Instant,
}

impl Toast {
    pub fn new(text: String) -> Toast {
        let now = Instant::now();
        Toast {
            text,
            made_at: now,
            last_hovered_at: now,
        }
    }

    /// Draws it with the buttons that `actions` adds, and returns whether it is to stay.
    pub fn ui(&mut self, ui: &Ui, colour: Color32, actions: impl FnOnce(&mut Ui)) -> bool {
        let Some(time_left) = SHOWN_FOR.checked_sub(self.last_hovered_at.elapsed()) else {
            return false;
        };
        // There is one place for them, which the newest takes.
        let id = Id::unique("toast");
        let newest = ui.data(|data| data.get_temp::<Instant>(id));
        if newest.is_some_and(|newest| newest > self.made_at) {
            return false;
        }
        ui.data_mut(|data| data.insert_temp(id, self.made_at));
        ui.ctx().request_repaint_after(time_left);

        let frame = Frame::popup(ui.style())
            .fill(palette(ui).tint(colour))
            .stroke(theme::border(theme::notice_border(colour)))
            .inner_margin(container::NOTICE_MARGIN);
        let area = Area::new(id.with(self.made_at))
            .order(Order::Middle)
            .anchor(Align2::RIGHT_TOP, container::TOAST_OFFSET);
        let shown = area.show(ui.ctx(), |ui| {
            frame.show(ui, |ui| self.content_ui(ui, actions)).inner
        });
        if shown.response.contains_pointer() {
            self.last_hovered_at = Instant::now();
        }
        !shown.inner
    }

    /// Returns whether it was dismissed.
    fn content_ui(&self, ui: &mut Ui, actions: impl FnOnce(&mut Ui)) -> bool {
        ui.set_width(container::TOAST_WIDTH);
        // On one line, it leaves the filters and the search field below it in sight.
        let row = ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
            let is_dismissed = ui.button("Dismiss").clicked();
            actions(ui);
            ui.vertical(|ui| {
                ui.add_space(container::TOAST_TEXT_INSET);
                ui.add(Label::new(visible(self.text.trim_end())).wrap());
            });
            is_dismissed
        });
        row.inner
    }
}
