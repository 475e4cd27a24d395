//! The rail on the left, which picks the task and the window's looks.

use egui::{
    Align, Button, Frame, Key, KeyboardShortcut, Layout, Modifiers, Panel, RichText, Ui, vec2,
};

use super::Tab;
use super::parts::widgets::{self, drop_down, form, form_row};
use super::settings::{Settings, ThemeChoice};
use super::theme::{self, GAP, palette};

const KEYS: [Key; 7] = [
    Key::O,
    Key::Num1,
    Key::Num2,
    Key::Num3,
    Key::Num4,
    Key::Num5,
    Key::Num6,
];

pub fn ui(ui: &mut Ui, current: &mut Tab, settings: &mut Settings) {
    let frame = Frame::new().fill(palette(ui).rail).inner_margin(10);
    Panel::left("rail")
        .resizable(false)
        .exact_size(124.0)
        .frame(frame)
        .show(ui, |ui| {
            ui.add_space(6.0);
            ui.horizontal(|ui| {
                ui.add_space(10.0);
                ui.label(
                    RichText::new("tieout")
                        .font(theme::strong(theme::TITLE_SIZE))
                        .color(palette(ui).accent),
                );
            });
            ui.add_space(GAP / 2.0);
            ui.spacing_mut().item_spacing.y = 2.0;
            for (tab, key) in Tab::ALL.into_iter().zip(KEYS) {
                let shortcut = KeyboardShortcut::new(Modifiers::COMMAND, key);
                let button = Button::selectable(*current == tab, (tab.name(), egui::Atom::grow()))
                    .min_size(vec2(ui.available_width(), 32.0));
                let button = ui
                    .add(button)
                    .accessible_name(format!("Go to {}", tab.name()));
                if button
                    .on_hover_text(ui.ctx().format_shortcut(&shortcut))
                    .clicked()
                    || ui.input_mut(|input| input.consume_shortcut(&shortcut))
                {
                    *current = tab;
                }
            }
            ui.with_layout(Layout::bottom_up(Align::Center), |ui| {
                widgets::popup(ui, "Appearance…", |ui| appearance_ui(ui, settings))
            });
        });
}

fn appearance_ui(ui: &mut Ui, settings: &mut Settings) {
    form(ui, "appearance", |ui| {
        let themes = [
            (ThemeChoice::System, "As the system"),
            (ThemeChoice::Light, "Light"),
            (ThemeChoice::Dark, "Dark"),
        ];
        form_row(ui, "Colours", |ui| {
            drop_down(
                ui,
                "Theme",
                &mut settings.theme,
                themes.map(|(theme, label)| (theme, label.to_owned())),
            )
        });
        let mut zoom = (ui.ctx().zoom_factor() * 100.0).round() as u32;
        let mut steps = vec![80, 90, 100, 110, 125, 150, 200, zoom];
        steps.sort();
        steps.dedup();
        if form_row(ui, "Size", |ui| {
            drop_down(
                ui,
                "Zoom",
                &mut zoom,
                steps.into_iter().map(|step| (step, format!("{step}%"))),
            )
        }) {
            ui.ctx().set_zoom_factor(zoom as f32 / 100.0);
        }
    });
}
