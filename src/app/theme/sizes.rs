//! The window's sizes in points, named by purpose. Margins and radii have egui's narrow types.

use egui::{Margin, Vec2, vec2};

/// The space between neighbouring widgets.
pub const GAP: f32 = 8.0;
/// The space around a screen.
pub const MARGIN: i8 = 14;
/// The corners of cards and grids.
pub const RADIUS: u8 = 6;
/// The corners of marks within a grid or a chart.
pub const SMALL_RADIUS: u8 = 3;
pub const BORDER_WIDTH: f32 = 1.0;

pub const SMALL_SIZE: f32 = 11.5;
pub const BODY_SIZE: f32 = 13.5;
/// Text that stands out within a screen: a figure, or the IDs to look up.
pub const LARGE_SIZE: f32 = 15.0;
pub const CARD_TITLE_SIZE: f32 = 16.0;
pub const TITLE_SIZE: f32 = 19.0;

pub mod window {
    use super::{Vec2, vec2};

    pub const FIRST_SIZE: Vec2 = vec2(1200.0, 760.0);
    /// This fits a screen of 1366 by 768 pixels at 150%.
    pub const LEAST_SIZE: Vec2 = vec2(860.0, 420.0);
    /// A screen with a result scrolls as a whole in less room than this, which would hide its rows.
    pub const LEAST_RESULT_SIZE: Vec2 = vec2(770.0, 600.0);
    /// What a title bar and a task bar take of a screen.
    pub const SCREEN_MARGIN: Vec2 = vec2(32.0, 88.0);
}

/// Buttons, fields and drop-downs.
pub mod control {
    use super::{Margin, RADIUS, Vec2, vec2};

    pub const LEAST_SIZE: Vec2 = vec2(28.0, 26.0);
    pub const CORNER_RADIUS: u8 = RADIUS - 1;
    pub const BUTTON_PADDING: Vec2 = vec2(10.0, 4.0);
    pub const PRIMARY_BUTTON_SIZE: Vec2 = vec2(88.0, 28.0);
    pub const BROWSE_BUTTON_WIDTH: f32 = 92.0;
    pub const FIGURE_HEIGHT: f32 = 30.0;
    /// The space between a figure and its label, besides a blank.
    pub const FIGURE_GAP: f32 = 2.0;
    /// The box of a checkbox or a radio button.
    pub const ICON_WIDTH: f32 = 16.0;
    pub const ICON_STROKE_WIDTH: f32 = 1.2;
    pub const FOCUS_RING_WIDTH: f32 = 2.0;
    pub const FOCUS_RING_GAP: f32 = 1.0;
    pub const FIELD_MARGIN: Margin = Margin::symmetric(7, 5);
    pub const FIELD_WIDTH: f32 = 150.0;
    /// Room for a number of days, or a small amount.
    pub const SHORT_FIELD_WIDTH: f32 = 64.0;
    /// Room for a date, or a short word.
    pub const WORD_FIELD_WIDTH: f32 = 104.0;
    pub const SEARCH_FIELD_WIDTH: f32 = 170.0;
    pub const DROP_DOWN_LEAST_WIDTH: f32 = 60.0;
    pub const DROP_DOWN_LIST_HEIGHT: f32 = 320.0;
    pub const DROP_DOWN_OPTION_GAP: f32 = 1.0;
}

/// Cards, panels, popups and dialogs.
pub mod container {
    use super::{GAP, Margin, Vec2, vec2};

    pub const CARD_MARGIN: i8 = 10;
    pub const NOTICE_MARGIN: Margin = Margin::symmetric(10, 6);
    pub const MENU_MARGIN: i8 = 8;
    pub const POPUP_MARGIN: i8 = 12;
    /// The space between a popup and its button.
    pub const POPUP_GAP: f32 = 4.0;
    pub const DIALOG_MARGIN: i8 = 18;
    pub const DIALOG_WIDTH: f32 = 540.0;
    pub const WIDE_DIALOG_WIDTH: f32 = 760.0;
    pub const TOAST_WIDTH: f32 = 520.0;
    /// Where the lowest floating notice stands, from the middle of the bottom edge.
    pub const FLOATING_NOTICE_OFFSET: Vec2 = vec2(0.0, -72.0);
    /// Puts the first line level with the text of the buttons.
    pub const TOAST_TEXT_INSET: f32 = 5.0;
    /// From the window's top right corner to just below the buttons there.
    pub const TOAST_OFFSET: Vec2 = vec2(-16.0, 50.0);
    pub const DIALOG_OPTION_HEIGHT: f32 = 20.0;
    pub const TOOLBAR_HEIGHT: f32 = 28.0;
    /// Room for four steps. Half of a fifth shows that their list scrolls.
    pub const STEP_LIST_HEIGHT: f32 = 4.5 * TOOLBAR_HEIGHT;
    pub const FORM_SPACING: Vec2 = vec2(2.0 * GAP, 6.0);
    pub const HEADLINE_LINE_GAP: f32 = 3.0;
    /// A side card takes this share of the screen's width, within the two limits below.
    pub const SIDE_CARD_SHARE: f32 = 0.24;
    pub const SIDE_CARD_LEAST_WIDTH: f32 = 264.0;
    pub const SIDE_CARD_MOST_WIDTH: f32 = 360.0;
    pub const EMPTY_STATE_SIZE: Vec2 = vec2(460.0, 140.0);
}

pub mod progress {
    pub const MOST_WIDTH: f32 = 520.0;
    /// The part of the width that is kept for the step and the time left.
    pub const TEXT_WIDTH: f32 = 230.0;
    pub const BAR_HEIGHT: f32 = 8.0;
}

pub mod grid {
    use super::{Vec2, vec2};

    pub const MENU_BUTTON_WIDTH: f32 = 22.0;
    pub const SORT_ARROW: Vec2 = vec2(8.0, 3.0);
    pub const LEAST_WIDTH: f32 = 60.0;
    pub const ROW_HEIGHT: f32 = 24.0;
    pub const HEADER_HEIGHT: f32 = 27.0;
    pub const HEADER_HEIGHT_WITH_SUBTITLES: f32 = 38.0;
    /// The middle of a header's line of text, measured from the header's top.
    pub const TITLE_Y: f32 = 13.0;
    pub const TITLE_Y_WITH_SUBTITLES: f32 = 12.0;
    pub const SUBTITLE_Y: f32 = 27.0;
    /// The middle of the message that an empty grid shows, measured from the header's bottom.
    pub const MESSAGE_Y: f32 = 26.0;
    /// The space above and below the line between two headers.
    pub const DIVIDER_INSET: f32 = 5.0;
    /// How far from that line the pointer can take hold of it.
    pub const DIVIDER_REACH: f32 = 3.0;

    pub const CELL_PADDING: f32 = 8.0;
    pub const TICK_BOX_WIDTH: f32 = 14.0;
    pub const TICK_STROKE_WIDTH: f32 = 1.8;
    pub const TOOLTIP_WIDTH: f32 = 520.0;
    pub const AVERAGE_CHARACTER_WIDTH: f32 = 7.5;

    /// The narrowest that a column can be dragged.
    pub const LEAST_COLUMN_WIDTH: f32 = 30.0;
    pub const UNMEASURED_COLUMN_WIDTH: f32 = 110.0;
    /// The widest that a column grows by itself, for each thing that can widen it.
    pub const MOST_WIDTH_FOR_TITLE: f32 = 240.0;
    pub const MOST_WIDTH_FOR_SUBTITLE: f32 = 150.0;
    pub const MOST_WIDTH_FOR_CELLS: f32 = 280.0;
    pub const MOST_WIDTH_FOR_CELLS_OF_FEW_COLUMNS: f32 = 620.0;
}

pub mod scroll_bar {
    pub const THICKNESS: f32 = 11.0;
    pub const LEAST_THUMB_LENGTH: f32 = 28.0;
    pub const THUMB_INSET: f32 = 2.0;
    pub const THUMB_RADIUS: u8 = 4;
}

pub mod chart {
    /// The height of a horizontal bar together with its label.
    pub const LABELLED_BAR_HEIGHT: f32 = 30.0;
    pub const VERTICAL_BARS_HEIGHT: f32 = 90.0;
    pub const AXIS_LABEL_HEIGHT: f32 = 8.0;
    /// The least room between two labels.
    pub const LABEL_GAP: f32 = 8.0;
}

pub mod rail {
    pub const WIDTH: f32 = 144.0;
    /// Its width with icons alone, in a window that is narrower than `LEAST_WINDOW_FOR_NAMES`.
    pub const NARROW_WIDTH: f32 = 56.0;
    pub const LEAST_WINDOW_FOR_NAMES: f32 = 1000.0;
    pub const ICON_SIZE: f32 = 15.0;
    pub const ICON_STROKE_WIDTH: f32 = 1.4;
    pub const MARGIN: i8 = 10;
    pub const SPACE_ABOVE_NAME: f32 = 6.0;
    pub const ENTRY_HEIGHT: f32 = 32.0;
    pub const ENTRY_GAP: f32 = 2.0;
}

pub mod start {
    pub const MOST_WIDTH: f32 = 1000.0;
    pub const CARD_MARGIN: i8 = 14;
    /// Room for two lines, so that the buttons of all cards are level.
    pub const PURPOSE_HEIGHT: f32 = 36.0;
}

pub mod look_up {
    pub const QUESTION_MARGIN: i8 = 8;
    pub const QUESTION_MOST_HEIGHT: f32 = 92.0;
    pub const ANSWER_MARGIN: i8 = 18;
    pub const DETAIL_GAP: f32 = 2.0;
    /// Room for the ages of three entity types. More of them scroll.
    pub const DETAILS_MOST_HEIGHT: f32 = 56.0;
    pub const SET_ASIDE_MOST_HEIGHT: f32 = 240.0;
}

/// The list of a job's log.
pub mod log {
    pub const HEIGHT: f32 = 200.0;
    pub const ROW_HEIGHT: f32 = 20.0;
    pub const TIME_WIDTH: f32 = 130.0;
    pub const NAME_WIDTH: f32 = 80.0;
}
