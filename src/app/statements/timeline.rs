//! One account's downloads as bars on a date axis.
//!
//! In the plot, x is the day's number. Lanes go down from y = 0, and each is 1 high.

use std::ops::Range;

use egui::{Align2, Color32, Pos2, Response, RichText, Sense, Stroke, Ui, Vec2};
use egui_plot::{
    Bar, BarChart, GridMark, PlotBounds, PlotPoint, PlotTransform, PlotUi, Span, Text,
};

use crate::app::parts::chart::fixed_plot;
use crate::app::theme::{Palette, SMALL_SIZE, palette};
use crate::task::statements::{AccountSummary, Period, StatementFile};
use crate::value::words::listed;
use crate::value::{date_of_day, day_of};

// Sizes in points.
const LANE_HEIGHT: f32 = 24.0;
/// Beyond this the lanes get thinner, to leave room for the rows.
const MOST_LANES_HEIGHT: f32 = 170.0;
const AXIS_HEIGHT: f32 = 22.0;
/// An outline would hide a narrower bar.
const LEAST_OUTLINED_WIDTH: f32 = 6.0;
const LABEL_INDENT: f32 = 6.0;
/// A rough width, to tell whether a label fits its bar.
const CHARACTER_WIDTH: f32 = 6.0;

/// With more lanes, they are thinner than a line of text.
const MOST_LABELLED_LANES: usize = 9;
const BAR_SHARE_OF_LANE: f64 = 0.82;
/// The room on either side of the bars, as a share of all days.
const MARGIN_SHARE: f64 = 0.055;

// How strongly each thing is coloured, from 0 to 1.
const COVERED_STRENGTH: f32 = 0.2;
const OWNED_STRENGTH: f32 = 0.62;
const GAP_STRENGTH: f32 = 0.16;
const SELECTION_STRENGTH: f32 = 0.18;

const NO_FILE: &str = "no file";

/// Draws the timeline. Dragging across it sets `selected`, and a click clears that.
pub fn ui(ui: &mut Ui, account: &AccountSummary, selected: &mut Option<Period>) {
    let timeline = Timeline::new(ui, account);
    let lanes_height = (LANE_HEIGHT * timeline.lane_count as f32).min(MOST_LANES_HEIGHT);
    let shown = fixed_plot("timeline", lanes_height + AXIS_HEIGHT)
        .min_size(Vec2::ZERO)
        .show_axes([true, false])
        .show_grid([true, false])
        .sense(Sense::click_and_drag())
        .x_grid_spacer(|_| axis_marks(&timeline.all_days))
        .x_axis_formatter(|mark, _| {
            let date = date_of_day(mark.value as i32);
            date.strftime("%-d %b %Y").to_string()
        })
        .show(ui, |plot| timeline.draw(plot, *selected));

    let response = shown.response.accessible_name("Timeline of the files");
    if let Some(period) = timeline.dragged_period(ui, &response, &shown.transform) {
        *selected = Some(period);
    } else if response.clicked() {
        *selected = None;
    }
    if let Some(pointer) = response.hover_pos() {
        let day = timeline.day_at(pointer, &shown.transform);
        let files = match account.piece_on(day) {
            Some(piece) => listed(&piece.files),
            None => NO_FILE.to_owned(),
        };
        response.on_hover_text_at_pointer(format!("{}: {files}", date_of_day(day)));
    }
}

/// An account's timeline, laid out for one frame.
struct Timeline<'a> {
    account: &'a AccountSummary,
    palette: &'static Palette,
    /// From the first day of any download to the last.
    all_days: Range<i32>,
    /// Each download's lane.
    lanes: Vec<usize>,
    lane_count: usize,
    /// In points.
    day_width: f32,
}

impl<'a> Timeline<'a> {
    fn new(ui: &Ui, account: &'a AccountSummary) -> Timeline<'a> {
        let mut covered = Vec::new();
        for download in &account.exports {
            covered.push(download.covers.period.days());
        }
        let start = covered.iter().map(|days| days.start).min().unwrap_or(0);
        let end = covered.iter().map(|days| days.end).max().unwrap_or(1);
        let all_days = start..end;
        let lanes = assign_lanes(&covered);
        Timeline {
            account,
            palette: palette(ui),
            day_width: ui.available_width() / all_days.len() as f32,
            all_days,
            lane_count: lanes.iter().max().map_or(1, |last| last + 1),
            lanes,
        }
    }

    fn draw(&self, plot: &mut PlotUi, selected: Option<Period>) {
        let margin = self.all_days.len() as f64 * MARGIN_SHARE;
        let left = f64::from(self.all_days.start) - margin;
        let right = f64::from(self.all_days.end) + margin;
        let bottom = -(self.lane_count as f64);
        plot.set_plot_bounds(PlotBounds::from_min_max([left, bottom], [right, 0.0]));

        for gap in &self.account.gaps {
            plot.span(shade(*gap, self.palette.loss.gamma_multiply(GAP_STRENGTH)));
        }
        let mut bars = Vec::new();
        for (download, lane) in self.account.exports.iter().zip(&self.lanes) {
            self.add_bars(download, *lane, &mut bars);
        }
        plot.bar_chart(BarChart::new("Files", bars).horizontal().allow_hover(false));
        if self.lane_count <= MOST_LABELLED_LANES {
            self.draw_labels(plot);
        }
        if let Some(period) = selected {
            let colour = self.palette.text.gamma_multiply(SELECTION_STRENGTH);
            plot.span(shade(period, colour));
        }
    }

    /// Adds a pale bar for the days that a download covers, and strong ones for those it owns.
    fn add_bars(&self, download: &StatementFile, lane: usize, bars: &mut Vec<Bar>) {
        let colour = if download.complete {
            self.palette.accent
        } else {
            self.palette.changed
        };
        let pale = self.palette.card.lerp_to_gamma(colour, COVERED_STRENGTH);
        let strong = self.palette.card.lerp_to_gamma(colour, OWNED_STRENGTH);
        bars.push(self.bar(download.covers.period, lane, pale));
        for piece in &self.account.pieces {
            if piece.files == download.covers.files {
                bars.push(self.bar(piece.period, lane, strong));
            }
        }
    }

    fn bar(&self, period: Period, lane: usize, fill: Color32) -> Bar {
        let days = period.days();
        let has_outline = self.width_of(period) > LEAST_OUTLINED_WIDTH;
        let outline_width = if has_outline { 1.0 } else { 0.0 };
        Bar::new(middle_of_lane(lane), days.len() as f64)
            .base_offset(days.start.into())
            .width(BAR_SHARE_OF_LANE)
            .fill(fill)
            .stroke(Stroke::new(outline_width, self.palette.card))
    }

    fn draw_labels(&self, plot: &mut PlotUi) {
        for (download, lane) in self.account.exports.iter().zip(&self.lanes) {
            let mut label = listed(&download.covers.files);
            if !download.complete {
                label.push_str(", incomplete");
            }
            self.draw_label_if_it_fits(plot, &label, download.covers.period, *lane);
        }
        for gap in &self.account.gaps {
            self.draw_label_if_it_fits(plot, NO_FILE, *gap, 0);
        }
    }

    fn draw_label_if_it_fits(&self, plot: &mut PlotUi, label: &str, period: Period, lane: usize) {
        if self.width_of(period) <= CHARACTER_WIDTH * label.len() as f32 {
            return;
        }
        let left = f64::from(period.days().start) + f64::from(LABEL_INDENT / self.day_width);
        let position = PlotPoint::new(left, middle_of_lane(lane));
        let text = RichText::new(label)
            .size(SMALL_SIZE)
            .color(self.palette.text);
        plot.text(Text::new("", position, text).anchor(Align2::LEFT_CENTER));
    }

    fn width_of(&self, period: Period) -> f32 {
        period.days().len() as f32 * self.day_width
    }

    /// Returns the day under a position on the screen, or the nearest one that the timeline has.
    fn day_at(&self, position: Pos2, transform: &PlotTransform) -> i32 {
        let day = transform.value_from_position(position).x.floor() as i32;
        day.clamp(self.all_days.start, self.all_days.end - 1)
    }

    /// Returns the days between the start of a drag and the pointer, while the drag lasts.
    fn dragged_period(
        &self,
        ui: &Ui,
        response: &Response,
        transform: &PlotTransform,
    ) -> Option<Period> {
        if !response.dragged() {
            return None;
        }
        let from = self.day_at(ui.input(|input| input.pointer.press_origin())?, transform);
        let to = self.day_at(response.interact_pointer_pos()?, transform);
        Some(Period::of(&(from.min(to)..from.max(to) + 1)))
    }
}

fn middle_of_lane(lane: usize) -> f64 {
    -(lane as f64) - 0.5
}

/// Returns a band of colour across all lanes.
fn shade(period: Period, colour: Color32) -> Span {
    let days = period.days();
    Span::new("", f64::from(days.start)..=f64::from(days.end))
        .fill(colour)
        .border_width(0.0)
}

/// Returns a lane for each range of days: the first that is free by the time it starts.
fn assign_lanes(ranges: &[Range<i32>]) -> Vec<usize> {
    let mut by_start: Vec<_> = ranges.iter().enumerate().collect();
    by_start.sort_by_key(|(_, days)| days.start);
    let mut lanes = vec![0; ranges.len()];
    let mut lane_ends: Vec<i32> = Vec::new();
    for (position, days) in by_start {
        match lane_ends.iter().position(|end| *end <= days.start) {
            Some(free) => {
                lanes[position] = free;
                lane_ends[free] = days.end;
            }
            None => {
                lanes[position] = lane_ends.len();
                lane_ends.push(days.end);
            }
        }
    }
    lanes
}

/// Returns marks for the date axis: on the firsts of months, or on any days if there are few.
fn axis_marks(days: &Range<i32>) -> Vec<GridMark> {
    const WANTED_MARKS: i32 = 6;
    const DAYS_PER_MONTH: i32 = 30;
    /// Fewer days than this may have only one first of a month among them.
    const LEAST_DAYS_FOR_MONTHS: i32 = 50;
    /// The plot fades out marks whose step is short, so each claims a good share of the axis.
    const STEP_SHARE: f64 = 0.25;

    let day_count = days.len() as i32;
    let days_per_mark = day_count / WANTED_MARKS + 1;
    let months_per_mark = day_count / DAYS_PER_MONTH / WANTED_MARKS + 1;
    let mut marks = Vec::new();
    for day in day_of(date_of_day(days.start).first_of_month())..=days.end {
        let is_marked = if day_count < LEAST_DAYS_FOR_MONTHS {
            (day - days.start) % days_per_mark == 0
        } else {
            let date = date_of_day(day);
            let month_number = i32::from(date.year()) * 12 + i32::from(date.month()) - 1;
            date.day() == 1 && month_number % months_per_mark == 0
        };
        if is_marked {
            marks.push(GridMark {
                value: day.into(),
                step_size: f64::from(day_count) * STEP_SHARE,
            });
        }
    }
    marks
}
