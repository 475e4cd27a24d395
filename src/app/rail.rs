//! The rail on the left, which picks the task.

use egui::{Button, Frame, Key, Modifiers, Panel, RichText, Ui, vec2};

use super::Tab;
use super::theme::{self, GAP, palette};

pub fn ui(ui: &mut Ui, current: &mut Tab) {
    let frame = Frame::new().fill(palette(ui).rail).inner_margin(10);
    Panel::left("rail").resizable(false).exact_size(124.0).frame(frame).show(ui, |ui| {
        ui.add_space(4.0);
        ui.label(RichText::new("  tieout").font(theme::strong(theme::TITLE_SIZE)).color(palette(ui).accent));
        ui.add_space(GAP);
        ui.spacing_mut().item_spacing.y = 2.0;
        for (tab, key) in Tab::ALL.into_iter().zip([Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5, Key::Num6]) {
            let shortcut = egui::KeyboardShortcut::new(Modifiers::COMMAND, key);
            let button = Button::selectable(*current == tab, (tab.name(), egui::Atom::grow()))
                .min_size(vec2(ui.available_width(), 32.0));
            if ui.add(button).on_hover_text(ui.ctx().format_shortcut(&shortcut)).clicked()
                || ui.input_mut(|input| input.consume_shortcut(&shortcut))
            {
                *current = tab;
            }
        }
    });
}
