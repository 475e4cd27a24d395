//! Every colour and size of the window, named by purpose, and egui's style made from them.

mod colours;
pub mod sizes;

use std::sync::Arc;

use egui::style::{ScrollStyle, Spacing, WidgetVisuals};
use egui::{
    Color32, Context, FontData, FontDefinitions, FontFamily, FontId, Stroke, Style, TextStyle,
    Theme, Vec2, Visuals,
};

pub use colours::{Palette, bar_fill, faded_bar_fill, notice_border, palette};
pub use sizes::{BODY_SIZE, GAP, MARGIN, RADIUS, SMALL_SIZE, TITLE_SIZE};

use sizes::{BORDER_WIDTH, container, control};

const REGULAR_FACE: &[u8] = include_bytes!("../../../assets/fonts/Roboto-Regular.ttf");
const MEDIUM_FACE: &[u8] = include_bytes!("../../../assets/fonts/Roboto-Medium.ttf");

pub fn body() -> FontId {
    FontId::proportional(BODY_SIZE)
}

pub fn small() -> FontId {
    FontId::proportional(SMALL_SIZE)
}

/// Returns the heavier font, for titles and figures.
pub fn strong(size: f32) -> FontId {
    FontId::new(size, strong_family())
}

fn strong_family() -> FontFamily {
    FontFamily::Name("medium".into())
}

/// Returns the stroke of a border or a divider.
pub fn border(colour: Color32) -> Stroke {
    Stroke::new(BORDER_WIDTH, colour)
}

/// Sets the fonts and both themes. They take effect from the next frame on.
pub fn install(context: &Context) {
    context.set_fonts(fonts());
    context.options_mut(|options| options.fallback_theme = Theme::Light);
    context.style_mut_of(Theme::Light, |style| set_style(style, &colours::LIGHT));
    context.style_mut_of(Theme::Dark, |style| set_style(style, &colours::DARK));
}

fn fonts() -> FontDefinitions {
    let mut fonts = FontDefinitions::default();
    // egui's own fonts supply the symbols that Roboto lacks.
    let fallbacks = fonts.families[&FontFamily::Proportional].clone();
    for (name, face, family) in [
        ("Roboto", REGULAR_FACE, FontFamily::Proportional),
        ("Roboto Medium", MEDIUM_FACE, strong_family()),
    ] {
        let data = Arc::new(FontData::from_static(face));
        fonts.font_data.insert(name.to_owned(), data);
        let mut names = vec![name.to_owned()];
        names.extend_from_slice(&fallbacks);
        fonts.families.insert(family, names);
    }
    fonts
}

fn set_style(style: &mut Style, palette: &Palette) {
    style.text_styles.extend([
        (TextStyle::Body, body()),
        (TextStyle::Button, body()),
        (TextStyle::Heading, strong(TITLE_SIZE)),
        (TextStyle::Small, small()),
    ]);
    set_spacing(&mut style.spacing);
    set_colours(&mut style.visuals, palette);
}

fn set_spacing(spacing: &mut Spacing) {
    spacing.item_spacing = Vec2::splat(GAP);
    spacing.button_padding = control::BUTTON_PADDING;
    spacing.interact_size = control::LEAST_SIZE;
    spacing.icon_width = control::ICON_WIDTH;
    spacing.combo_height = control::DROP_DOWN_LIST_HEIGHT;
    spacing.window_margin = container::DIALOG_MARGIN.into();
    spacing.menu_margin = container::MENU_MARGIN.into();
    // Only a floating bar can be faint. It gets room of its own, so that it covers nothing.
    spacing.scroll = ScrollStyle {
        bar_width: 6.0,
        floating_width: 6.0,
        floating_allocated_width: 10.0,
        dormant_handle_opacity: 0.3,
        active_handle_opacity: 0.3,
        interact_handle_opacity: 0.6,
        ..ScrollStyle::floating()
    };
}

fn set_colours(visuals: &mut Visuals, palette: &Palette) {
    visuals.panel_fill = palette.page;
    visuals.window_fill = palette.card;
    visuals.window_stroke = border(palette.line);
    visuals.extreme_bg_color = palette.card;
    visuals.faint_bg_color = palette.stripe;
    visuals.hyperlink_color = palette.accent;
    visuals.error_fg_color = palette.loss;
    visuals.warn_fg_color = palette.changed;
    visuals.weak_text_color = Some(palette.weak);
    visuals.selection.bg_fill = palette.selected;
    visuals.selection.stroke = border(palette.accent);

    let look = |fill: Color32, edge: Color32| WidgetVisuals {
        bg_fill: fill,
        weak_bg_fill: fill,
        bg_stroke: border(edge),
        fg_stroke: Stroke::new(control::ICON_STROKE_WIDTH, palette.text),
        corner_radius: control::CORNER_RADIUS.into(),
        // Nothing moves under the pointer.
        expansion: 0.0,
    };
    let widgets = &mut visuals.widgets;
    widgets.noninteractive = look(palette.page, palette.line);
    widgets.inactive = look(palette.card, palette.control_border());
    widgets.hovered = look(palette.tint(palette.weak), palette.weak);
    widgets.active = look(palette.selected, palette.accent);
    widgets.open = look(palette.selected, palette.accent);
}
