//! Small bar charts whose bars can be clicked.
//!
//! In a plot's own coordinates each bar has a slot 1 wide, and the longest bar is 1 long.

use egui::{
    Align2, Color32, CursorIcon, Pos2, Rangef, Rect, Role, Sense, Stroke, Ui, Vec2, WidgetInfo,
    vec2,
};
use egui_plot::{BarChart, GridInput, GridMark, Plot, PlotBounds, PlotPoint};

use super::direction::in_drawing_order;
use super::widgets;
use crate::app::theme::sizes::{SMALL_RADIUS, chart};
use crate::app::theme::{self, palette};

/// A horizontal bar's slot holds its label above the bar. This is measured from the slot's top.
const HORIZONTAL_BAR_MIDDLE: f64 = 0.7;
const HORIZONTAL_BAR_THICKNESS: f64 = 0.24;
const VERTICAL_BAR_THICKNESS: f64 = 0.8;
/// A bar that is not zero is at least this long, which is about two points, so that it is seen.
const LEAST_HORIZONTAL_LENGTH: f64 = 0.008;
const LEAST_VERTICAL_LENGTH: f64 = 0.025;
/// The plot reaches this far below the baseline, which would otherwise be cut in half.
const BASELINE_MARGIN: f64 = 0.01;
/// The room above the highest upright bar, for its figure.
const FIGURE_HEADROOM: f64 = 0.25;

pub struct Bar {
    pub label: String,
    pub size: f64,
    /// The size as the user reads it.
    pub figure: String,
    pub colour: Color32,
    /// Whether the rows are filtered by this bar.
    pub selected: bool,
}

/// The labels below the first and the last of a row of vertical bars.
pub struct AxisEnds {
    pub first: String,
    pub last: String,
}

/// Returns a bare plot that cannot be moved or zoomed.
pub fn fixed_plot<'a>(name: &str, height: f32) -> Plot<'a> {
    Plot::new(name)
        .height(height)
        .allow_zoom(false)
        .allow_drag(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false)
        .allow_double_click_reset(false)
        .show_background(false)
        .show_grid(false)
        .show_x(false)
        .show_y(false)
}

/// Draws bars that run to the right, each below its label and figure, and returns the index of
/// the one that was clicked. The full width stands for `scale`, or else for the largest bar.
pub fn horizontal_bars(
    ui: &mut Ui,
    title: &str,
    bars: &[Bar],
    scale: Option<f64>,
) -> Option<usize> {
    if bars.is_empty() {
        return None;
    }
    widgets::strong(ui, title);
    let full_size = largest_size(bars).max(scale.unwrap_or(0.0));

    let plot = fixed_plot(title, chart::LABELLED_BAR_HEIGHT * bars.len() as f32)
        .min_size(Vec2::ZERO)
        .show_axes(false);
    let shown = plot.show(ui, |plot| {
        // The y axis points up, so the slots run down from 0.
        let bottom = -(bars.len() as f64);
        plot.set_plot_bounds(PlotBounds::from_min_max([0.0, bottom], [1.0, 0.0]));
        let mut shapes = Vec::new();
        for (index, bar) in bars.iter().enumerate() {
            let top = -(index as f64);
            let length = bar.length(full_size, LEAST_HORIZONTAL_LENGTH);
            let shape = egui_plot::Bar::new(top - HORIZONTAL_BAR_MIDDLE, length);
            shapes.push(coloured(shape.width(HORIZONTAL_BAR_THICKNESS), bar, bars));
        }
        plot.bar_chart(BarChart::new(title, shapes).horizontal().allow_hover(false));
    });

    let area = shown.response.rect;
    let slot_of = |index| {
        Rect::from_x_y_ranges(
            area.x_range(),
            slot_range(area.top(), chart::LABELLED_BAR_HEIGHT, index),
        )
    };
    for (index, bar) in bars.iter().enumerate() {
        if is_whole_in_sight(ui, slot_of(index)) {
            bar.paint_label(ui, slot_of(index));
        }
    }
    clicked_bar(ui, title, bars, slot_of)
}

/// Draws upright bars along an axis, and returns the index of the one that was clicked.
pub fn vertical_bars(ui: &mut Ui, title: &str, bars: &[Bar], ends: AxisEnds) -> Option<usize> {
    if bars.is_empty() {
        return None;
    }
    widgets::strong(ui, title);
    let full_size = largest_size(bars);

    let plot = fixed_plot(title, chart::VERTICAL_BARS_HEIGHT)
        .show_axes(false)
        .show_grid([false, true])
        .y_grid_spacer(baseline_only);
    let shown = plot.show(ui, |plot| {
        let right = bars.len() as f64;
        plot.set_plot_bounds(PlotBounds::from_min_max(
            [0.0, -BASELINE_MARGIN],
            [right, 1.0 + FIGURE_HEADROOM],
        ));
        let mut shapes = Vec::new();
        for (index, bar) in bars.iter().enumerate() {
            let middle = index as f64 + 0.5;
            let shape = egui_plot::Bar::new(middle, bar.length(full_size, LEAST_VERTICAL_LENGTH));
            shapes.push(coloured(shape.width(VERTICAL_BAR_THICKNESS), bar, bars));
        }
        plot.bar_chart(BarChart::new(title, shapes).allow_hover(false));
    });

    let area = shown.response.rect;
    axis_ends_ui(ui, area.width(), ends);
    let slot_width = area.width() / bars.len() as f32;
    paint_figures(ui, bars, area, |index| {
        let top = bars[index].length(full_size, LEAST_VERTICAL_LENGTH);
        shown
            .transform
            .position_from_point(&PlotPoint::new(index as f64 + 0.5, top))
    });
    clicked_bar(ui, title, bars, |index| {
        Rect::from_x_y_ranges(slot_range(area.left(), slot_width, index), area.y_range())
    })
}

impl Bar {
    fn length(&self, full_size: f64, least_length: f64) -> f64 {
        if self.size == 0.0 {
            return 0.0;
        }
        (self.size.abs() / full_size).max(least_length)
    }

    /// Paints the label and the figure along the top of a slot. A label that is too long keeps its
    /// end, since that is where paths and web addresses differ.
    fn paint_label(&self, ui: &Ui, slot: Rect) {
        let painter = ui.painter();
        let palette = palette(ui);
        let figure = painter.text(
            slot.right_top(),
            Align2::RIGHT_TOP,
            &self.figure,
            theme::small(),
            palette.weak,
        );
        let room = figure.left() - slot.left() - chart::LABEL_GAP;
        let lay_out = |start: usize| {
            let mark = if start > 0 { "…" } else { "" };
            let text = format!("{mark}{}", in_drawing_order(&self.label[start..]));
            painter.layout_no_wrap(text, theme::small(), palette.text)
        };
        let starts: Vec<_> = self.label.char_indices().map(|(start, _)| start).collect();
        let first_fitting = starts.partition_point(|start| lay_out(*start).size().x > room);
        let start = starts
            .get(first_fitting)
            .copied()
            .unwrap_or(self.label.len());
        painter.galley(slot.left_top(), lay_out(start), palette.text);
    }
}

/// Paints figures above upright bars, as many as have room: the selected bar's first, then the
/// largest.
fn paint_figures(ui: &Ui, bars: &[Bar], area: Rect, top_of: impl Fn(usize) -> Pos2) {
    let mut order: Vec<usize> = (0..bars.len()).collect();
    order.sort_by(|a, b| {
        let (a, b) = (&bars[*a], &bars[*b]);
        b.selected
            .cmp(&a.selected)
            .then(b.size.abs().total_cmp(&a.size.abs()))
    });
    let colour = palette(ui).text;
    let mut taken: Vec<Rect> = Vec::new();
    for index in order {
        if bars[index].size == 0.0 && !bars[index].selected {
            continue;
        }
        let galley =
            ui.painter()
                .layout_no_wrap(bars[index].figure.clone(), theme::small(), colour);
        let mut rect = Align2::CENTER_BOTTOM.anchor_size(top_of(index), galley.size());
        rect = rect.translate(vec2(
            (area.left() - rect.left()).max(0.0) + (area.right() - rect.right()).min(0.0),
            0.0,
        ));
        let is_in_the_way = |other: usize| {
            let top = top_of(other);
            other != index && rect.x_range().contains(top.x) && top.y < rect.bottom()
        };
        let has_room = is_whole_in_sight(ui, rect)
            && !taken.iter().any(|other| other.intersects(rect))
            && !(0..bars.len()).any(is_in_the_way);
        if has_room {
            ui.painter().galley(rect.min, galley, colour);
            taken.push(rect.expand(chart::LABEL_GAP / 2.0));
        }
    }
}

/// Returns whether a text in this place would not be cut by the edge of what scrolls.
fn is_whole_in_sight(ui: &Ui, place: Rect) -> bool {
    let in_sight = ui.clip_rect().y_range();
    in_sight.contains(place.top()) && in_sight.contains(place.bottom())
}

fn largest_size(bars: &[Bar]) -> f64 {
    bars.iter().map(|bar| bar.size.abs()).fold(0.0, f64::max)
}

/// Gives a shape its bar's colour, which fades while another of `bars` is selected.
fn coloured(shape: egui_plot::Bar, bar: &Bar, bars: &[Bar]) -> egui_plot::Bar {
    let is_left_out = !bar.selected && bars.iter().any(|other| other.selected);
    let fill = if is_left_out {
        theme::faded_bar_fill(bar.colour)
    } else {
        theme::bar_fill(bar.colour)
    };
    shape.fill(fill).stroke(Stroke::NONE)
}

/// Returns a single grid line, at zero. A plot draws a line the stronger, the larger its step.
fn baseline_only(_: GridInput) -> Vec<GridMark> {
    vec![GridMark {
        value: 0.0,
        step_size: f64::MAX,
    }]
}

fn axis_ends_ui(ui: &mut Ui, width: f32, ends: AxisEnds) {
    let (rect, _) = ui.allocate_exact_size(vec2(width, chart::AXIS_LABEL_HEIGHT), Sense::hover());
    if !is_whole_in_sight(ui, rect) {
        return;
    }
    let colour = palette(ui).weak;
    for (label, corner) in [
        (ends.first, Align2::LEFT_BOTTOM),
        (ends.last, Align2::RIGHT_BOTTOM),
    ] {
        let position = corner.pos_in_rect(&rect);
        ui.painter()
            .text(position, corner, label, theme::small(), colour);
    }
}

/// Returns the extent on the screen of one of the equal slots that begin at `start`.
fn slot_range(start: f32, slot_size: f32, index: usize) -> Rangef {
    let slot_start = start + slot_size * index as f32;
    Rangef::new(slot_start, slot_start + slot_size)
}

/// Makes each bar's slot a button, for the pointer, the keyboard and screen readers, and returns
/// the index of the one that was clicked.
fn clicked_bar(
    ui: &Ui,
    title: &str,
    bars: &[Bar],
    slot_of: impl Fn(usize) -> Rect,
) -> Option<usize> {
    let mut clicked = None;
    for (index, bar) in bars.iter().enumerate() {
        let name = format!("{}: {}", bar.label, bar.figure);
        let id = ui.scope_id().with((title, index));
        let response = ui
            .interact(slot_of(index), id, Sense::click())
            .on_hover_cursor(CursorIcon::PointingHand);
        response.widget_info(|| WidgetInfo::selected(Role::Button, true, bar.selected, &name));
        if response.hovered() || response.has_focus() {
            let highlight = palette(ui).chart_highlight();
            ui.painter()
                .rect_filled(response.rect, SMALL_RADIUS, highlight);
        }
        if response.on_hover_text(name).clicked() {
            clicked = Some(index);
        }
    }
    clicked
}
