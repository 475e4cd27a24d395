//! One account's files as bars on a date axis.

use std::ops::{Range, RangeInclusive};

use egui::{Align2, Color32, RichText, Stroke, Ui};
use egui_plot::{BarChart, GridMark, PlotBounds, PlotPoint, Span, Text};

use crate::app::parts::chart::fixed_plot;
use crate::app::theme::{SMALL_SIZE, palette};
use crate::task::statements::AccountSummary;
use crate::value::words::listed;
use crate::value::{date_of_day, day_of};

const LANE_HEIGHT: f32 = 24.0;

/// Dragging sets `selected`, and a click clears it.
pub fn ui(ui: &mut Ui, account: &AccountSummary, selected: &mut Option<RangeInclusive<i32>>) {
    let palette = palette(ui);
    let spans: Vec<_> = account
        .exports
        .iter()
        .map(|export| export.covers.period.days())
        .collect();
    let all = spans.iter().map(|days| days.start).min().unwrap_or(0)
        ..spans.iter().map(|days| days.end).max().unwrap_or(1);
    let lanes = lanes(&spans);
    let lane_count = lanes.iter().max().map_or(1, |last| last + 1);
    let day_width = ui.available_width() / all.len() as f32;
    let bar = |days: &Range<i32>, lane: usize, fill: Color32| {
        egui_plot::Bar::new(-(lane as f64) - 0.5, days.len() as f64)
            .base_offset(days.start.into())
            .width(0.82)
            .fill(fill)
            .stroke(Stroke::new(
                f32::from(days.len() as f32 * day_width > 6.0),
                palette.card,
            ))
    };
    let owned = |files: &Vec<String>| {
        account
            .pieces
            .iter()
            .filter(|piece| piece.files == *files)
            .map(|piece| piece.period.days())
            .collect::<Vec<_>>()
    };
    let plot = fixed_plot(
        "timeline",
        (LANE_HEIGHT * lane_count as f32).min(170.0) + 22.0,
    )
    .min_size(egui::Vec2::ZERO)
    .show_axes([true, false])
    .show_grid([true, false])
    .sense(egui::Sense::click_and_drag());
    let shown =
        plot.x_grid_spacer(|_| ticks(&all))
            .x_axis_formatter(|mark, _| {
                date_of_day(mark.value as i32)
                    .strftime("%-d %b %Y")
                    .to_string()
            })
            .show(ui, |plot| {
                let margin = all.len() as f64 * 0.04;
                plot.set_plot_bounds(PlotBounds::from_min_max(
                    [f64::from(all.start) - margin, -(lane_count as f64)],
                    [f64::from(all.end) + margin, 0.0],
                ));
                let shade = |days: Range<i32>, colour: Color32| {
                    Span::new("", f64::from(days.start)..=days.end.into())
                        .fill(colour)
                        .border_width(0.0)
                };
                account.gaps.iter().for_each(|gap| {
                    plot.span(shade(gap.days(), palette.loss.gamma_multiply(0.16)))
                });
                let (mut bars, mut labels) = (Vec::new(), Vec::new());
                for ((export, days), lane) in account.exports.iter().zip(&spans).zip(&lanes) {
                    let (colour, remark) = if export.complete {
                        (palette.accent, "")
                    } else {
                        (palette.changed, ", incomplete")
                    };
                    bars.push(bar(days, *lane, palette.card.lerp_to_gamma(colour, 0.2)));
                    bars.extend(
                        owned(&export.covers.files)
                            .iter()
                            .map(|days| bar(days, *lane, palette.card.lerp_to_gamma(colour, 0.62))),
                    );
                    labels.push((
                        format!("{}{remark}", listed(&export.covers.files)),
                        days.clone(),
                        *lane,
                    ));
                }
                plot.bar_chart(BarChart::new("Files", bars).horizontal().allow_hover(false));
                labels.extend(
                    account
                        .gaps
                        .iter()
                        .map(|gap| ("no file".to_owned(), gap.days(), 0)),
                );
                for (label, days, lane) in labels.into_iter().filter(|(label, days, _)| {
                    days.len() as f32 * day_width > 6.0 * label.len() as f32 && lane_count < 10
                }) {
                    let place = PlotPoint::new(
                        f64::from(days.start) + 6.0 / f64::from(day_width),
                        -(lane as f64) - 0.5,
                    );
                    plot.text(
                        Text::new(
                            "",
                            place,
                            RichText::new(label).size(SMALL_SIZE).color(palette.text),
                        )
                        .anchor(Align2::LEFT_CENTER),
                    );
                }
                selected.as_ref().inspect(|days| {
                    plot.span(shade(
                        *days.start()..days.end() + 1,
                        palette.text.gamma_multiply(0.18),
                    ))
                });
            });

    let (response, day_at) = (
        shown.response.accessible_name("Timeline of the files"),
        |position| {
            (shown.transform.value_from_position(position).x.floor() as i32)
                .clamp(all.start, all.end - 1)
        },
    );
    let dragged = ui
        .input(|input| input.pointer.press_origin())
        .zip(response.interact_pointer_pos())
        .filter(|_| response.dragged());
    if dragged.is_some() || response.clicked() {
        *selected =
            dragged.map(|(from, to)| day_at(from).min(day_at(to))..=day_at(from).max(day_at(to)));
    }
    if let Some(day) = response.hover_pos().map(day_at) {
        let owner = account
            .pieces
            .iter()
            .find(|piece| piece.period.days().contains(&day));
        response.on_hover_text_at_pointer(format!(
            "{}: {}",
            date_of_day(day),
            owner.map_or("no file".into(), |piece| listed(&piece.files))
        ));
    }
}

/// Puts each span in the first lane that is free by its start.
fn lanes(spans: &[Range<i32>]) -> Vec<usize> {
    let (mut order, mut ends, mut lanes) = (
        (0..spans.len()).collect::<Vec<_>>(),
        Vec::new(),
        vec![0; spans.len()],
    );
    order.sort_by_key(|at| spans[*at].start);
    for at in order {
        lanes[at] = ends
            .iter()
            .position(|end| *end <= spans[at].start)
            .unwrap_or(ends.len());
        ends.resize(ends.len().max(lanes[at] + 1), 0);
        ends[lanes[at]] = spans[at].end;
    }
    lanes
}

/// About six marks: on the firsts of months, or on days if there are few.
fn ticks(days: &Range<i32>) -> Vec<GridMark> {
    let months = days.len() as i32 / 30 / 6 + 1;
    let is_mark = |day: &i32| {
        let date = date_of_day(*day);
        if days.len() < 50 {
            (day - days.start) % (days.len() as i32 / 6 + 1) == 0
        } else {
            date.day() == 1
                && (i32::from(date.year()) * 12 + i32::from(date.month()) - 1) % months == 0
        }
    };
    let first = day_of(date_of_day(days.start).first_of_month());
    (first..=days.end)
        .filter(is_mark)
        .map(|day| GridMark {
            value: day.into(),
            step_size: days.len() as f64 / 4.0,
        })
        .collect()
}
