//! Every colour and size of the window, named by purpose.

use std::sync::Arc;

use egui::{
    Color32, Context, CornerRadius, FontData, FontDefinitions, FontFamily, FontId, Stroke,
    TextStyle, Theme, Ui, vec2,
};

pub const GAP: f32 = 8.0;
pub const MARGIN: i8 = 14;
pub const RADIUS: u8 = 6;
pub const ROW_HEIGHT: f32 = 24.0;
pub const BODY_SIZE: f32 = 13.5;
pub const SMALL_SIZE: f32 = 11.5;
pub const TITLE_SIZE: f32 = 19.0;

pub struct Palette {
    pub page: Color32,
    pub rail: Color32,
    pub card: Color32,
    pub stripe: Color32,
    pub line: Color32,
    pub text: Color32,
    pub weak: Color32,
    pub accent: Color32,
    pub on_accent: Color32,
    pub selected: Color32,
    pub good: Color32,
    pub changed: Color32,
    pub changed_cell: Color32,
    /// Only in the first source, deleted, or failed.
    pub loss: Color32,
    /// Only in a later source.
    pub gain: Color32,
    pub tolerated: Color32,
}

const fn rgb(hex: u32) -> Color32 {
    Color32::from_rgb((hex >> 16) as u8, (hex >> 8) as u8, hex as u8)
}

const LIGHT: Palette = Palette {
    page: rgb(0xF5F6F8),
    rail: rgb(0xEBEDF1),
    card: rgb(0xFFFFFF),
    stripe: rgb(0xF8F9FB),
    line: rgb(0xD6DAE1),
    text: rgb(0x1B2330),
    weak: rgb(0x5F6B7C),
    accent: rgb(0x1F63C6),
    on_accent: rgb(0xFFFFFF),
    selected: rgb(0xDCE9FB),
    good: rgb(0x1E7B45),
    changed: rgb(0xA86200),
    changed_cell: rgb(0xFFEFCB),
    loss: rgb(0xC0332B),
    gain: rgb(0x7443C4),
    tolerated: rgb(0x0E7480),
};

const DARK: Palette = Palette {
    page: rgb(0x171A20),
    rail: rgb(0x111318),
    card: rgb(0x20242C),
    stripe: rgb(0x242932),
    line: rgb(0x39404C),
    text: rgb(0xE4E8EF),
    weak: rgb(0x9AA5B5),
    accent: rgb(0x6AA6F8),
    on_accent: rgb(0x0C1626),
    selected: rgb(0x253C5E),
    good: rgb(0x5CC689),
    changed: rgb(0xF0B04A),
    changed_cell: rgb(0x4A3B1C),
    loss: rgb(0xF5847B),
    gain: rgb(0xBB9AF5),
    tolerated: rgb(0x54C3CF),
};

pub fn palette(ui: &Ui) -> &'static Palette {
    if ui.visuals().dark_mode {
        &DARK
    } else {
        &LIGHT
    }
}

impl Palette {
    /// A card's colour with a hint of another, for backgrounds.
    pub fn tint(&self, colour: Color32) -> Color32 {
        self.card.lerp_to_gamma(colour, 0.14)
    }
}

pub fn body() -> FontId {
    FontId::proportional(BODY_SIZE)
}

pub fn strong(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name("medium".into()))
}

/// Takes effect from the next frame on.
pub fn install(context: &Context) {
    let mut fonts = FontDefinitions::default();
    let fallbacks = fonts.families[&FontFamily::Proportional].clone();
    let faces: [(&str, &'static [u8], _); 2] = [
        (
            "Roboto",
            include_bytes!("../../assets/fonts/Roboto-Regular.ttf"),
            FontFamily::Proportional,
        ),
        (
            "Roboto Medium",
            include_bytes!("../../assets/fonts/Roboto-Medium.ttf"),
            strong(0.0).family,
        ),
    ];
    for (name, bytes, family) in faces {
        fonts
            .font_data
            .insert(name.into(), Arc::new(FontData::from_static(bytes)));
        fonts
            .families
            .insert(family, [vec![name.into()], fallbacks.clone()].concat());
    }
    context.set_fonts(fonts);
    context.options_mut(|options| options.fallback_theme = Theme::Light);
    for (theme, palette) in [(Theme::Light, &LIGHT), (Theme::Dark, &DARK)] {
        context.style_mut_of(theme, |style| apply(style, palette));
    }
}

fn apply(style: &mut egui::Style, palette: &Palette) {
    let fonts = [
        (TextStyle::Body, body()),
        (TextStyle::Button, body()),
        (TextStyle::Heading, strong(TITLE_SIZE)),
        (TextStyle::Small, FontId::proportional(SMALL_SIZE)),
    ];
    style.text_styles.extend(fonts);
    let spacing = &mut style.spacing;
    (
        spacing.item_spacing,
        spacing.button_padding,
        spacing.interact_size,
    ) = (vec2(GAP, GAP), vec2(10.0, 4.0), vec2(28.0, 26.0));
    (
        spacing.window_margin,
        spacing.menu_margin,
        spacing.icon_width,
        spacing.combo_height,
    ) = (18.into(), 8.into(), 16.0, 320.0);
    spacing.scroll = egui::style::ScrollStyle::thin();

    let visuals = &mut style.visuals;
    (
        visuals.panel_fill,
        visuals.window_fill,
        visuals.extreme_bg_color,
        visuals.faint_bg_color,
    ) = (palette.page, palette.card, palette.card, palette.stripe);
    (
        visuals.hyperlink_color,
        visuals.error_fg_color,
        visuals.warn_fg_color,
    ) = (palette.accent, palette.loss, palette.changed);
    (visuals.weak_text_color, visuals.window_stroke) =
        (Some(palette.weak), Stroke::new(1.0, palette.line));
    (visuals.selection.bg_fill, visuals.selection.stroke) =
        (palette.selected, Stroke::new(1.0, palette.accent));
    let widgets = &mut visuals.widgets;
    let states = [
        (&mut widgets.noninteractive, palette.page, palette.line),
        (
            &mut widgets.inactive,
            palette.card,
            palette.line.lerp_to_gamma(palette.weak, 0.25),
        ),
        (
            &mut widgets.hovered,
            palette.tint(palette.weak),
            palette.weak,
        ),
        (&mut widgets.active, palette.selected, palette.accent),
        (&mut widgets.open, palette.selected, palette.accent),
    ];
    for (state, fill, edge) in states {
        (state.bg_fill, state.weak_bg_fill, state.bg_stroke) = (fill, fill, Stroke::new(1.0, edge));
        (state.fg_stroke, state.corner_radius, state.expansion) = (
            Stroke::new(1.2, palette.text),
            CornerRadius::same(RADIUS - 1),
            0.0,
        );
    }
}
