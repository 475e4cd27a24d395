//! Small bar charts whose bars can be clicked.

use egui::{Align2, Color32, RichText, Ui};
use egui_plot::{BarChart, GridMark, Plot, PlotPoint, Text};

use super::widgets;
use crate::app::theme::{SMALL_SIZE, palette};

pub struct Bar {
    pub label: String,
    pub size: f64,
    /// The size in words.
    pub figure: String,
    pub colour: Color32,
    /// It is the filter in force.
    pub selected: bool,
}

/// The labels below the first and the last of a row of vertical bars.
pub struct AxisEnds {
    pub first: String,
    pub last: String,
}

/// A plot that stays put.
pub fn fixed_plot<'a>(name: &str, height: f32) -> Plot<'a> {
    let plot = Plot::new(name)
        .height(height)
        .allow_zoom(false)
        .allow_drag(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false);
    plot.allow_axis_zoom_drag(false)
        .allow_double_click_reset(false)
        .show_background(false)
        .show_grid(false)
        .show_x(false)
        .show_y(false)
}

fn fill(bars: &[Bar], bar: &Bar) -> Color32 {
    bar.colour
        .gamma_multiply(if bar.selected || !bars.iter().any(|bar| bar.selected) {
            0.85
        } else {
            0.3
        })
}

/// Gives each bar a target of its own, for the pointer, the keyboard and screen readers.
fn clicked(
    ui: &Ui,
    title: &str,
    bars: &[Bar],
    area: impl Fn(usize) -> egui::Rect,
) -> Option<usize> {
    let mut clicked = None;
    for (at, bar) in bars.iter().enumerate() {
        let name = format!("{}: {}", bar.label, bar.figure);
        let response = ui.interact(
            area(at),
            ui.scope_id().with((title, at)),
            egui::Sense::click(),
        );
        response.widget_info(|| {
            egui::WidgetInfo::selected(egui::Role::Button, true, bar.selected, &name)
        });
        if response.hovered() || response.has_focus() {
            ui.painter()
                .rect_filled(response.rect, 3, palette(ui).weak.gamma_multiply(0.12));
        }
        clicked = clicked.or(response
            .on_hover_cursor(egui::CursorIcon::PointingHand)
            .on_hover_text(name)
            .clicked()
            .then_some(at));
    }
    clicked
}

/// Bars that run to the right, each under its label and figure. It returns the one that was clicked.
/// The full width stands for `scale`, or else for the longest bar.
pub fn horizontal_bars(
    ui: &mut Ui,
    title: &str,
    bars: &[Bar],
    scale: Option<f64>,
) -> Option<usize> {
    const BAR_HEIGHT: f32 = 30.0;
    bars.first()?;
    widgets::strong(ui, title);
    let (most, palette) = (
        bars.iter()
            .map(|bar| bar.size.abs())
            .fold(scale.unwrap_or(f64::MIN_POSITIVE), f64::max),
        palette(ui),
    );
    let characters = (ui.available_width() / 5.6) as usize;
    let shown = fixed_plot(title, BAR_HEIGHT * bars.len() as f32)
        .min_size(egui::Vec2::ZERO)
        .show_axes(false)
        .show(ui, |plot| {
            plot.set_plot_bounds(egui_plot::PlotBounds::from_min_max(
                [0.0, -(bars.len() as f64)],
                [1.0, 0.0],
            ));
            let mut drawn = Vec::new();
            for (at, bar) in bars.iter().enumerate() {
                let top = -(at as f64);
                let length = if bar.size == 0.0 {
                    0.0
                } else {
                    (bar.size.abs() / most).max(0.008)
                };
                drawn.push(
                    egui_plot::Bar::new(top - 0.7, length)
                        .width(0.24)
                        .fill(fill(bars, bar))
                        .stroke(egui::Stroke::NONE),
                );
                let room = characters.saturating_sub(bar.figure.len() + 1).max(8);
                let label = match bar.label.chars().count().checked_sub(room) {
                    Some(over @ 1..) => {
                        format!("…{}", bar.label.chars().skip(over + 1).collect::<String>())
                    }
                    _ => bar.label.clone(),
                };
                for (text, x, anchor, colour) in [
                    (&label, 0.0, Align2::LEFT_TOP, palette.text),
                    (&bar.figure, 1.0, Align2::RIGHT_TOP, palette.weak),
                ] {
                    plot.text(
                        Text::new(
                            "",
                            PlotPoint::new(x, top - 0.04),
                            RichText::new(text).size(SMALL_SIZE).color(colour),
                        )
                        .anchor(anchor),
                    );
                }
            }
            plot.bar_chart(BarChart::new(title, drawn).horizontal().allow_hover(false));
        });
    let area = shown.response.rect;
    clicked(ui, title, bars, |at| {
        egui::Rect::from_x_y_ranges(
            area.x_range(),
            area.top() + BAR_HEIGHT * at as f32..=area.top() + BAR_HEIGHT * (at + 1) as f32,
        )
    })
}

/// Upright bars along an axis, with its `ends` named below. It returns the one that was clicked.
pub fn vertical_bars(ui: &mut Ui, title: &str, bars: &[Bar], ends: AxisEnds) -> Option<usize> {
    bars.first()?;
    widgets::strong(ui, title);
    let most = bars
        .iter()
        .map(|bar| bar.size)
        .fold(f64::MIN_POSITIVE, f64::max);
    let baseline = |_| {
        vec![GridMark {
            value: 0.0,
            step_size: f64::MAX,
        }]
    };
    let shown = fixed_plot(title, 76.0)
        .show_axes(false)
        .show_grid([false, true])
        .y_grid_spacer(baseline)
        .show(ui, |plot| {
            plot.set_plot_bounds(egui_plot::PlotBounds::from_min_max(
                [0.0, -0.01],
                [bars.len() as f64, 1.0],
            ));
            let height = |bar: &Bar| {
                if bar.size == 0.0 {
                    0.0
                } else {
                    (bar.size / most).max(0.025)
                }
            };
            let drawn = bars.iter().enumerate().map(|(at, bar)| {
                egui_plot::Bar::new(at as f64 + 0.5, height(bar))
                    .width(0.8)
                    .fill(fill(bars, bar))
                    .stroke(egui::Stroke::NONE)
            });
            plot.bar_chart(BarChart::new(title, drawn.collect()).allow_hover(false));
        });
    let area = shown.response.rect;
    let (below, _) = ui.allocate_exact_size(egui::vec2(area.width(), 8.0), egui::Sense::hover());
    for (label, anchor) in [ends.first, ends.last]
        .into_iter()
        .zip([Align2::LEFT_BOTTOM, Align2::RIGHT_BOTTOM])
    {
        ui.painter().text(
            anchor.pos_in_rect(&below),
            anchor,
            label,
            egui::FontId::proportional(SMALL_SIZE),
            palette(ui).weak,
        );
    }
    let width = area.width() / bars.len() as f32;
    clicked(ui, title, bars, |at| {
        egui::Rect::from_x_y_ranges(
            area.left() + width * at as f32..=area.left() + width * (at + 1) as f32,
            area.y_range(),
        )
    })
}
