//! The rail on the left, which picks the screen and sets the window's appearance.

use egui::{
    Align, Align2, Atom, AtomExt, Button, Frame, Key, KeyboardShortcut, Layout, Modifiers, Panel,
    RichText, TextWrapMode, Ui, Vec2, vec2,
};

use super::parts::widgets::{self, drop_down, form, form_row};
use super::settings::{Settings, ThemeChoice};
use super::theme::sizes::{control, rail};
use super::theme::{self, GAP, TITLE_SIZE, palette};
use super::{Request, Shared, Tab, icons};

/// With Ctrl, these go to the screens in the rail's order. The start screen has O, for "open".
const SHORTCUT_KEYS: [Key; Tab::ALL.len()] = [
    Key::O,
    Key::Num1,
    Key::Num2,
    Key::Num3,
    Key::Num4,
    Key::Num5,
    Key::Num6,
];

const ZOOM_PERCENTS: [u32; 7] = [80, 90, 100, 110, 125, 150, 200];

/// Draws the rail, and returns a request if the user wants to see a watch that has stopped.
pub(super) fn ui(ui: &mut Ui, current: &mut Tab, shared: &mut Shared) -> Option<Request> {
    let has_names = ui.available_width() >= rail::LEAST_WINDOW_FOR_NAMES;
    let panel = Panel::left("rail")
        .resizable(false)
        .exact_size(if has_names {
            rail::WIDTH
        } else {
            rail::NARROW_WIDTH
        })
        .frame(
            Frame::new()
                .fill(palette(ui).rail)
                .inner_margin(rail::MARGIN),
        );
    let shown = panel.show(ui, |ui| {
        if has_names {
            program_name_ui(ui);
        }
        ui.spacing_mut().item_spacing.y = rail::ENTRY_GAP;
        for (tab, key) in Tab::ALL.into_iter().zip(SHORTCUT_KEYS) {
            entry_ui(ui, tab, key, current, has_names);
        }
        ui.add_space(GAP);
        let request = shared.stopped_watches.rail_ui(ui, has_names);
        ui.with_layout(Layout::bottom_up(Align::Center), |ui| {
            ui.style_mut().wrap_mode = Some(TextWrapMode::Extend);
            let label = if has_names { "Appearance…" } else { "Aa" };
            widgets::popup(ui, label, |ui| appearance_ui(ui, &mut shared.settings))
                .accessible_name("Appearance…");
        });
        request
    });
    shown.inner
}

fn program_name_ui(ui: &mut Ui) {
    ui.add_space(rail::SPACE_ABOVE_NAME);
    ui.horizontal(|ui| {
        // This lines the name up with the text of the entries.
        ui.add_space(control::BUTTON_PADDING.x);
        let name = RichText::new("tieout").font(theme::strong(TITLE_SIZE));
        ui.label(name.color(palette(ui).accent));
    });
    ui.add_space(GAP / 2.0);
}

fn entry_ui(ui: &mut Ui, tab: Tab, key: Key, current: &mut Tab, has_name: bool) {
    let shortcut = KeyboardShortcut::new(Modifiers::COMMAND, key);
    let icon_size = Vec2::splat(rail::ICON_SIZE);
    let button = if has_name {
        let icon_room = Atom::default().atom_size(icon_size + vec2(GAP / 2.0, 0.0));
        Button::selectable(*current == tab, (icon_room, tab.name(), Atom::grow()))
    } else {
        Button::selectable(*current == tab, "")
    };
    let hint = format!("{} ({})", tab.name(), ui.ctx().format_shortcut(&shortcut));
    let button = button.min_size(vec2(ui.available_width(), rail::ENTRY_HEIGHT));
    let response = ui
        .add(button)
        .accessible_name(format!("Go to {}", tab.name()))
        .on_hover_text(hint);
    let icon_start = response.rect.left_center() + vec2(control::BUTTON_PADDING.x, 0.0);
    let colour = if *current == tab {
        palette(ui).accent
    } else {
        palette(ui).weak
    };
    icons::paint(
        ui.painter(),
        tab,
        Align2::LEFT_CENTER.anchor_size(icon_start, icon_size),
        colour,
    );
    if response.clicked() || ui.input_mut(|input| input.consume_shortcut(&shortcut)) {
        *current = tab;
    }
}

fn appearance_ui(ui: &mut Ui, settings: &mut Settings) {
    form(ui, "appearance", |ui| {
        form_row(ui, "Colours", |ui| theme_ui(ui, &mut settings.theme));
        form_row(ui, "Size", zoom_ui);
    });
}

fn theme_ui(ui: &mut Ui, theme: &mut ThemeChoice) {
    let options = [
        (ThemeChoice::System, "As the system".to_owned()),
        (ThemeChoice::Light, "Light".to_owned()),
        (ThemeChoice::Dark, "Dark".to_owned()),
    ];
    drop_down(ui, "Theme", theme, options);
}

fn zoom_ui(ui: &mut Ui) {
    let mut percent = (ui.ctx().zoom_factor() * 100.0).round() as u32;
    // Ctrl with plus or minus reaches sizes between the usual ones.
    let mut offered = ZOOM_PERCENTS.to_vec();
    offered.push(percent);
    offered.sort();
    offered.dedup();
    let options = offered.into_iter().map(|step| (step, format!("{step}%")));
    if drop_down(ui, "Zoom", &mut percent, options) {
        ui.ctx().set_zoom_factor(percent as f32 / 100.0);
    }
}
