//! The charts beside a comparison. A click on a bar filters the keys.

use std::ops::RangeInclusive;

use egui::{Color32, Ui};

use super::{colour_of, key_label, shown_statuses};
use crate::app::parts::chart::{self, AxisEnds, Bar};
use crate::app::parts::widgets::toggle;
use crate::app::settings::ViewPreferences;
use crate::app::theme::palette;
use crate::task::compare::browse::{Insight, Query, days_in_words};
use crate::task::compare::{CompareSummary, Comparison};
use crate::value::date_of_day;
use crate::value::words::{counted, grouped, percent};

/// In less width than this the charts would crowd the keys, so they wait to be asked for.
const LEAST_WIDTH_FOR_CHARTS: f32 = 1000.0;
/// More bars would push the later charts out of sight. The toolbar lists every changed column.
const MOST_COLUMN_BARS: usize = 8;
/// More bars would be too thin to click.
const MOST_PERIOD_BARS: i32 = 24;

/// Returns whether the charts are shown: as the user has chosen, or else if there is room.
pub fn are_shown(ui: &Ui, preferences: &ViewPreferences) -> bool {
    let has_room = ui.available_width() > LEAST_WIDTH_FOR_CHARTS;
    preferences.charts.unwrap_or(has_room)
}

/// Draws every chart that has something to show.
pub fn ui(ui: &mut Ui, comparison: &Comparison, insight: &Insight, query: &mut Query) {
    let noun = comparison.summary.noun();
    statuses_ui(ui, &comparison.summary, query);
    changed_columns_ui(ui, comparison, query);
    sizes_ui(ui, insight, &noun, query);
    largest_ui(ui, insight, query);
    // A key goes by the date of its first row, which for balances is the same in all.
    if !comparison.options.rolls_forward() {
        periods_ui(ui, insight, &noun, query);
    }
}

fn statuses_ui(ui: &mut Ui, summary: &CompareSummary, query: &mut Query) {
    let statuses = shown_statuses(summary);
    let mut bars = Vec::new();
    for &status in &statuses {
        let keys = summary.keys.get(status);
        bars.push(Bar {
            label: summary.label(status),
            size: keys as f64,
            figure: percent(keys, summary.keys.total()),
            colour: colour_of(status)(palette(ui)),
            selected: query.status == Some(status),
        });
    }
    if let Some(clicked) = chart::horizontal_bars(ui, "By status", &bars, None) {
        toggle(&mut query.status, statuses[clicked]);
    }
}

fn changed_columns_ui(ui: &mut Ui, comparison: &Comparison, query: &mut Query) {
    let mut columns = comparison.changed_columns();
    columns.truncate(MOST_COLUMN_BARS);
    let mut bars = Vec::new();
    for column in &columns {
        bars.push(Bar {
            label: comparison.schema.column_name(column.position).into(),
            size: column.keys as f64,
            figure: grouped(column.keys),
            colour: palette(ui).changed,
            selected: query.column == Some(column.position),
        });
    }
    if let Some(clicked) = chart::horizontal_bars(ui, "Changes by column", &bars, None) {
        toggle(&mut query.column, columns[clicked].position);
    }
}

/// Draws the number of keys in each band of difference, with the empty bands in between.
fn sizes_ui(ui: &mut Ui, insight: &Insight, noun: &str, query: &mut Query) {
    let mut filled_bands = insight.keys_by_band.keys().copied();
    let Some(lowest) = filled_bands.next() else {
        return;
    };
    let highest = filled_bands.next_back().unwrap_or(lowest);
    let bands = lowest.up_to(highest);
    let mut bars = Vec::new();
    for &band in &bands {
        let keys = insight.keys_by_band.get(&band).copied().unwrap_or(0);
        bars.push(Bar {
            label: band.to_string(),
            size: keys as f64,
            figure: counted(keys, noun),
            colour: difference_colour(ui, band.is_negative()),
            selected: query.band == Some(band),
        });
    }
    let ends = AxisEnds {
        first: lowest.low().grouped(),
        last: highest.high().grouped(),
    };
    if let Some(clicked) = chart::vertical_bars(ui, "Size of the differences", &bars, ends) {
        toggle(&mut query.band, bands[clicked]);
    }
}

fn largest_ui(ui: &mut Ui, insight: &Insight, query: &mut Query) {
    let mut bars = Vec::new();
    for difference in &insight.largest {
        bars.push(Bar {
            label: key_label(&difference.key),
            size: difference.amount.to_f64(),
            figure: difference.amount.grouped(),
            colour: difference_colour(ui, difference.amount.is_negative()),
            selected: query.search == search_text(&difference.key),
        });
    }
    let Some(clicked) = chart::horizontal_bars(ui, "Largest differences", &bars, None) else {
        return;
    };
    if bars[clicked].selected {
        query.search.clear();
    } else {
        query.search = search_text(&insight.largest[clicked].key).to_owned();
    }
}

/// Returns what finds a key. A search goes by one cell, so of several parts it takes the longest.
fn search_text(key: &str) -> &str {
    key.split('\t')
        .max_by_key(|part| part.len())
        .unwrap_or_default()
}

/// Returns a difference's colour. A negative one means that the second file has more.
fn difference_colour(ui: &Ui, is_negative: bool) -> Color32 {
    if is_negative {
        palette(ui).gain
    } else {
        palette(ui).accent
    }
}

/// Draws the number of keys over time.
fn periods_ui(ui: &mut Ui, insight: &Insight, noun: &str, query: &mut Query) {
    let mut days = insight.keys_by_day.keys().copied();
    let Some(first_day) = days.next() else {
        return;
    };
    let last_day = days.next_back().unwrap_or(first_day);
    let periods = periods(first_day, last_day);
    let mut bars = Vec::new();
    for period in &periods {
        let days = insight.keys_by_day.range(period.clone());
        let keys: u64 = days.map(|(_, keys)| keys).sum();
        bars.push(Bar {
            label: days_in_words(period),
            size: keys as f64,
            figure: counted(keys, noun),
            colour: palette(ui).accent,
            selected: query.days.as_ref() == Some(period),
        });
    }
    let title = format!("Over time, by {}", insight.date_column);
    let ends = AxisEnds {
        first: date_of_day(first_day).to_string(),
        last: date_of_day(last_day).to_string(),
    };
    if let Some(clicked) = chart::vertical_bars(ui, &title, &bars, ends) {
        toggle(&mut query.days, periods[clicked].clone());
    }
}

/// Divides the days into periods of one length, of which only the last may be shorter.
fn periods(first_day: i32, last_day: i32) -> Vec<RangeInclusive<i32>> {
    let days_in_period = (last_day - first_day) / MOST_PERIOD_BARS + 1;
    let mut periods = Vec::new();
    for start in (first_day..=last_day).step_by(days_in_period as usize) {
        let end = (start + days_in_period - 1).min(last_day);
        periods.push(start..=end);
    }
    periods
}
