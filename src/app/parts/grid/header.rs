//! A grid's columns, and the header that names them.

use egui::text::LayoutJob;
use egui::{
    Align, Color32, CornerRadius, CursorIcon, FontId, Painter, Popup, Pos2, Rangef, Rect, Response,
    Role, Sense, SetOpenCommand, Ui, WidgetInfo, vec2,
};

use super::widths::ColumnWidths;
use super::{Drawing, GridEvents, text};
use crate::app::theme::sizes::{BORDER_WIDTH, grid};
use crate::app::theme::{self, BODY_SIZE, Palette, RADIUS, palette};

#[derive(Debug, Clone, Default)]
pub struct Column {
    pub title: String,
    /// A second line below the title, which may be empty.
    pub subtitle: String,
    /// Whether it holds numbers, which are aligned to the right.
    pub numeric: bool,
    /// Whether its header is highlighted, as that of the key or of the sort order is.
    pub marked: bool,
    /// The tooltip that says what a click on the header does. Without one it takes no clicks.
    pub action: Option<String>,
    /// The name of the menu that a button at the header's end opens, if there is one.
    pub menu: Option<String>,
    pub fit: Fit,
    /// If the rows are sorted by it, whether that is from last to first.
    pub is_descending: Option<bool>,
}

/// How a column's width follows from its cells.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Fit {
    /// It widens for them up to a limit.
    #[default]
    Limited,
    /// It widens until none is cut, as far as the grid has room. Such columns share that fairly.
    Whole,
    /// It is like `Limited`, but leaves its room to the `Whole` ones and is scrolled to.
    Rest,
}

impl Column {
    pub fn text(title: impl Into<String>) -> Column {
        Column {
            title: title.into(),
            ..Column::default()
        }
    }

    pub fn number(title: impl Into<String>) -> Column {
        Column {
            numeric: true,
            ..Column::text(title)
        }
    }

    #[must_use]
    pub fn fit(self, fit: Fit) -> Column {
        Column { fit, ..self }
    }

    /// Returns the title and the subtitle on one line, which tells the column from the others.
    pub(super) fn full_title(&self) -> String {
        if self.subtitle.is_empty() {
            self.title.clone()
        } else {
            format!("{} ({})", self.title, self.subtitle)
        }
    }

    pub(super) fn alignment(&self) -> Align {
        if self.numeric {
            Align::RIGHT
        } else {
            Align::LEFT
        }
    }

    /// Returns the width that its header needs.
    pub(super) fn natural_width(&self, ui: &Ui) -> f32 {
        let title = text::padded_width(ui, &self.title, theme::strong(BODY_SIZE));
        let subtitle = text::padded_width(ui, &self.subtitle, theme::small());
        f32::max(
            title.min(grid::MOST_WIDTH_FOR_TITLE),
            subtitle.min(grid::MOST_WIDTH_FOR_SUBTITLE),
        ) + self.menu_width()
    }

    fn menu_width(&self) -> f32 {
        if self.menu.is_some() {
            grid::MENU_BUTTON_WIDTH
        } else {
            0.0
        }
    }

    /// Paints an arrowhead above the title of the column that the rows are sorted by.
    fn paint_order(&self, painter: &Painter, rect: Rect, palette: &Palette) {
        let Some(is_descending) = self.is_descending else {
            return;
        };
        let centre = rect.center_top() + vec2(0.0, grid::SORT_ARROW.y + BORDER_WIDTH);
        paint_arrowhead(painter, centre, is_descending, palette.accent);
    }

    fn paint_titles(&self, painter: &Painter, rect: Rect, palette: &Palette) {
        let paint_line = |words: &str, font: FontId, colour: Color32, below_top: f32| {
            let colour = if self.marked { palette.accent } else { colour };
            let job = LayoutJob::simple_singleline(text::as_drawn(words), font, colour);
            let line = Rect::from_x_y_ranges(rect.x_range(), Rangef::point(rect.top() + below_top));
            text::paint(painter, job, line, self.alignment());
        };
        let title_y = if rect.height() > grid::HEADER_HEIGHT {
            grid::TITLE_Y_WITH_SUBTITLES
        } else {
            grid::TITLE_Y
        };
        paint_line(&self.title, theme::strong(BODY_SIZE), palette.text, title_y);
        paint_line(
            &self.subtitle,
            theme::small(),
            palette.weak,
            grid::SUBTITLE_Y,
        );
    }
}

fn paint_arrowhead(painter: &Painter, centre: Pos2, points_down: bool, colour: Color32) {
    let rise = grid::SORT_ARROW.y / if points_down { -2.0 } else { 2.0 };
    let reach = grid::SORT_ARROW.x / 2.0;
    let points = [vec2(-reach, rise), vec2(0.0, -rise), vec2(reach, rise)];
    let points = points.map(|offset| centre + offset);
    painter.line(points.into(), theme::border(colour));
}

/// Returns the height of the header above these columns.
pub(super) fn height(columns: &[Column]) -> f32 {
    if columns.iter().all(|column| column.subtitle.is_empty()) {
        grid::HEADER_HEIGHT
    } else {
        grid::HEADER_HEIGHT_WITH_SUBTITLES
    }
}

/// Draws the header in `area`.
pub(super) fn ui(
    drawing: &Drawing,
    area: Rect,
    widths: &mut ColumnWidths,
    events: &mut GridEvents,
) {
    let palette = palette(drawing.ui);
    let painter = drawing.ui.painter_at(area);
    let top_corners = CornerRadius {
        nw: RADIUS,
        ne: RADIUS,
        ..CornerRadius::ZERO
    };
    painter.rect_filled(area, top_corners, palette.page);

    for (index, span) in drawing.spans.iter().enumerate() {
        if span.is_in_sight() {
            column_ui(drawing, &painter, area, index, events);
        }
    }
    // The dividers come last, so that each is on top of both its neighbours.
    for (index, span) in drawing.spans.iter().enumerate() {
        if span.is_in_sight() && span.whole.max <= span.visible.max {
            divider_ui(drawing, &painter, area, index, widths);
        }
    }
    let bottom = area.bottom() - BORDER_WIDTH / 2.0;
    painter.hline(area.x_range(), bottom, theme::border(palette.line));
}

fn column_ui(
    drawing: &Drawing,
    painter: &Painter,
    area: Rect,
    index: usize,
    events: &mut GridEvents,
) {
    let palette = palette(drawing.ui);
    let column = &drawing.content.columns[index];
    let span = drawing.spans[index];
    let whole = Rect::from_x_y_ranges(span.whole, area.y_range());
    let visible = Rect::from_x_y_ranges(span.visible, area.y_range());
    let painter = painter.with_clip_rect(visible);

    let button = column_button(drawing, visible, index);
    let is_pointed_at = |button: &Response| button.hovered() || button.has_focus();
    if column.marked {
        painter.rect_filled(whole, 0, palette.selected);
    } else if button.as_ref().is_some_and(is_pointed_at) {
        painter.rect_filled(whole, 0, palette.tint(palette.weak));
    }
    let (titles, end) = whole.split_left_right_at_x(whole.right() - column.menu_width());
    column.paint_titles(&painter, titles, palette);
    column.paint_order(&painter, titles, palette);
    if button.is_some_and(|button| button.clicked()) {
        events.header_clicked = Some(index);
    }
    if let Some(name) = &column.menu {
        let id = drawing.id.with(("menu", index));
        let menu = drawing
            .ui
            .interact(end.intersect(visible), id, Sense::click());
        menu.widget_info(|| WidgetInfo::labeled(Role::Button, true, name));
        if is_pointed_at(&menu) {
            painter.rect_filled(end, 0, palette.tint(palette.accent));
        }
        paint_arrowhead(&painter, end.center(), true, palette.weak);
        let is_right_clicked = drawing.ui.input(|input| input.pointer.secondary_clicked());
        let is_toggled =
            menu.clicked() || (is_right_clicked && drawing.ui.rect_contains_pointer(visible));
        events.header_menus.push(HeaderMenu {
            column: index,
            button: menu.on_hover_text(name),
            is_toggled,
        });
    }
}

/// The button at the end of a column's header, for the screen to hang its menu on.
pub struct HeaderMenu {
    pub column: usize,
    button: Response,
    is_toggled: bool,
}

impl HeaderMenu {
    /// Draws `content` while the menu is open.
    pub fn show(&self, content: impl FnOnce(&mut Ui)) {
        let command = self.is_toggled.then_some(SetOpenCommand::Toggle);
        Popup::menu(&self.button).open_memory(command).show(content);
    }
}

/// Makes a column's header a button, if the column has an action.
fn column_button(drawing: &Drawing, rect: Rect, index: usize) -> Option<Response> {
    let column = &drawing.content.columns[index];
    let action = column.action.as_ref()?;
    let id = drawing.id.with(("header", index));
    let button = drawing.ui.interact(rect, id, Sense::click());
    button.widget_info(|| {
        let name = format!("{} in {}", column.title, drawing.content.name);
        WidgetInfo::selected(Role::ColumnHeader, true, column.marked, name)
    });
    Some(
        button
            .on_hover_cursor(CursorIcon::PointingHand)
            .on_hover_text(action),
    )
}

/// Draws the line at a column's right edge, which is dragged to set the column's width.
fn divider_ui(
    drawing: &Drawing,
    painter: &Painter,
    area: Rect,
    index: usize,
    widths: &mut ColumnWidths,
) {
    let span = drawing.spans[index].whole;
    let stroke = theme::border(palette(drawing.ui).line);
    painter.vline(span.max, area.y_range().shrink(grid::DIVIDER_INSET), stroke);

    let reach = Rangef::point(span.max).expand(grid::DIVIDER_REACH);
    let handle = Rect::from_x_y_ranges(reach, area.y_range());
    let response = drawing
        .ui
        .interact(handle, drawing.id.with(("edge", index)), Sense::DRAG)
        .on_hover_and_drag_cursor(CursorIcon::ResizeColumn);
    if let Some(pointer) = response.interact_pointer_pos() {
        widths.set_by_hand(&drawing.content.columns[index], pointer.x - span.min);
    }
}
