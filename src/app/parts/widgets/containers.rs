//! Cards, panels, popups and forms: the widgets that hold others.

use egui::{
    Align, Frame, Id, Layout, Margin, Modal, Panel, Popup, PopupCloseBehavior, Rect, Response,
    ScrollArea, Ui, UiBuilder, Vec2, vec2,
};

use crate::app::theme::sizes::container;
use crate::app::theme::{self, GAP, RADIUS, palette};

/// Returns the frame that sets a group of widgets off from the page.
pub fn card(ui: &Ui) -> Frame {
    Frame::new()
        .fill(palette(ui).card)
        .stroke(theme::border(palette(ui).line))
        .corner_radius(RADIUS)
        .inner_margin(container::CARD_MARGIN)
}

/// Draws a row with `left` at its start and `right` at its end. Both may change `state`.
///
/// `right` is laid out first, from right to left, so that `left` can fill the room that remains.
pub fn split_row<S>(
    ui: &mut Ui,
    state: &mut S,
    left: impl FnOnce(&mut Ui, &mut S),
    right: impl FnOnce(&mut Ui, &mut S),
) {
    let size = vec2(ui.available_width(), container::TOOLBAR_HEIGHT);
    ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
        right(ui, state);
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| left(ui, state));
    });
}

/// Draws a button that opens a panel of controls, which stays open while they are used.
pub fn popup(ui: &mut Ui, label: &str, content: impl FnOnce(&mut Ui)) -> Response {
    let button = ui.button(label);
    // egui keeps track of one open popup. This one has its own state, so it can hold drop-downs.
    let id = button.id.with("open");
    let mut is_open = ui.data(|data| data.get_temp(id).unwrap_or(false));
    if button.clicked() {
        is_open = !is_open;
    }
    // A click in a drop-down's list, or on the button, is outside the panel but must not close it.
    let close_behavior = if Popup::is_any_open(ui.ctx()) || button.clicked() {
        PopupCloseBehavior::IgnoreClicks
    } else {
        PopupCloseBehavior::CloseOnClickOutside
    };
    Popup::from_response(&button)
        .open_bool(&mut is_open)
        .close_behavior(close_behavior)
        .gap(container::POPUP_GAP)
        .frame(Frame::popup(ui.style()).inner_margin(container::POPUP_MARGIN))
        .show(content);
    ui.data_mut(|data| data.insert_temp(id, is_open));
    button
}

/// Returns a dialog that blocks the rest of the window.
pub fn modal(ui: &Ui, name: &str) -> Modal {
    let frame = Frame::popup(ui.style()).inner_margin(container::DIALOG_MARGIN);
    Modal::new(Id::unique(name)).frame(frame)
}

/// Draws labelled controls in two columns. `content` adds each with [`form_row`].
pub fn form(ui: &mut Ui, name: &str, content: impl FnOnce(&mut Ui)) {
    egui::Grid::new(name)
        .num_columns(2)
        .spacing(container::FORM_SPACING)
        .show(ui, content);
}

/// Draws a label and its control in a [`form`], and returns what `control` returns.
pub fn form_row<T>(ui: &mut Ui, label: &str, control: impl FnOnce(&mut Ui) -> T) -> T {
    ui.label(label);
    let value = control(ui);
    ui.end_row();
    value
}

/// Returns a panel below the rest of the screen, with a gap above it.
pub fn bottom_panel(name: &str) -> Panel {
    let gap = Margin {
        top: GAP as i8,
        ..Margin::ZERO
    };
    Panel::bottom(name)
        .resizable(false)
        .show_separator_line(false)
        .frame(Frame::new().inner_margin(gap))
}

/// Draws a scrolling card to the right of the rest of the screen.
pub fn side_card<T>(ui: &mut Ui, name: &str, content: impl FnOnce(&mut Ui) -> T) -> T {
    let width = (ui.available_width() * container::SIDE_CARD_SHARE).clamp(
        container::SIDE_CARD_LEAST_WIDTH,
        container::SIDE_CARD_MOST_WIDTH,
    );
    let gap = Margin {
        left: GAP as i8,
        ..Margin::ZERO
    };
    let panel = Panel::right(name)
        .resizable(false)
        .exact_size(width)
        .show_separator_line(false)
        .frame(Frame::new().inner_margin(gap));
    panel.show(ui, |ui| scrolling_card(ui, content)).inner
}

/// Gives `content` at least this room, and scrolls it if the window has less.
pub fn with_least_room<T>(ui: &mut Ui, least: Vec2, content: impl FnOnce(&mut Ui) -> T) -> T {
    let room = ui.available_size();
    let area = ScrollArea::new([room.x < least.x, room.y < least.y]).auto_shrink(false);
    let shown = area.show(ui, |ui| {
        let page = Rect::from_min_size(ui.cursor().min, ui.available_size().max(least));
        ui.scope_builder(UiBuilder::new().max_rect(page), |ui| {
            ui.set_min_size(page.size());
            content(ui)
        })
    });
    shown.inner.inner
}

fn scrolling_card<T>(ui: &mut Ui, content: impl FnOnce(&mut Ui) -> T) -> T {
    let area = ScrollArea::vertical().auto_shrink(false);
    card(ui).show(ui, |ui| area.show(ui, content).inner).inner
}
