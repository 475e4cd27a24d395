//! The window's colours, named by purpose, in a light and a dark version.

use egui::{Color32, Ui};

pub struct Palette {
    /// The background of a screen.
    pub page: Color32,
    pub rail: Color32,
    /// The background of cards, grids and popups.
    pub card: Color32,
    /// The background of every second row of a grid.
    pub stripe: Color32,
    /// Borders and dividers.
    pub line: Color32,
    pub text: Color32,
    /// Text that explains, and need not be read first.
    pub weak: Color32,
    pub accent: Color32,
    /// Text on a background of `accent`.
    pub on_accent: Color32,
    /// The background of what is selected.
    pub selected: Color32,
    /// What is equal, matched or done.
    pub good: Color32,
    /// What has changed, and warnings.
    pub changed: Color32,
    /// The background of a cell that has changed.
    pub changed_cell: Color32,
    /// What is only in the first source, is deleted or has failed.
    pub loss: Color32,
    /// What is only in a later source.
    pub gain: Color32,
    /// What differs by no more than a tolerance.
    pub tolerated: Color32,
}

/// Returns the palette of the theme in force.
pub fn palette(ui: &Ui) -> &'static Palette {
    if ui.visuals().dark_mode {
        &DARK
    } else {
        &LIGHT
    }
}

impl Palette {
    /// Returns a card's colour with a hint of another, for backgrounds.
    pub fn tint(&self, colour: Color32) -> Color32 {
        self.card.lerp_to_gamma(colour, 0.14)
    }

    /// Returns the border of a button or a field, which is darker than a card's.
    pub fn control_border(&self) -> Color32 {
        self.line.lerp_to_gamma(self.weak, 0.25)
    }

    /// Returns the background of the characters that differ within a changed cell.
    pub fn changed_characters(&self) -> Color32 {
        self.changed.gamma_multiply(0.4)
    }

    /// Returns the veil over the part of a chart that has the pointer or the focus.
    pub fn chart_highlight(&self) -> Color32 {
        self.weak.gamma_multiply(0.12)
    }

    pub fn scroll_thumb(&self) -> Color32 {
        self.weak.gamma_multiply(0.45)
    }

    pub fn scroll_thumb_in_use(&self) -> Color32 {
        self.weak.gamma_multiply(0.8)
    }
}

/// Returns the border of a notice of this colour.
pub fn notice_border(colour: Color32) -> Color32 {
    colour.gamma_multiply(0.5)
}

/// Returns the fill of a chart's bar of this colour.
pub fn bar_fill(colour: Color32) -> Color32 {
    colour.gamma_multiply(0.85)
}

/// Returns the fill of a bar that a filter leaves out.
pub fn faded_bar_fill(colour: Color32) -> Color32 {
    colour.gamma_multiply(0.3)
}

pub(super) const LIGHT: Palette = Palette {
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

pub(super) const DARK: Palette = Palette {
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

const fn rgb(hex: u32) -> Color32 {
    let [_, red, green, blue] = hex.to_be_bytes();
    Color32::from_rgb(red, green, blue)
}
