//! The charts beside a comparison. A click on a bar filters the keys.

use std::ops::RangeInclusive;

use egui::Ui;

use super::colour_of;
use crate::app::parts::chart::{self, AxisEnds, Bar};
use crate::app::parts::widgets::toggle;
use crate::app::theme::palette;
use crate::task::compare::{CompareSummary, Comparison, Insight, Query, Status};
use crate::value::words::{counted, grouped, percent};
use crate::value::{Amount, date_of_day};

const MOST_COLUMNS: usize = 8;
const MOST_PERIODS: i32 = 24;

/// The statuses that a result can have, in the order in which they are shown.
pub fn statuses(summary: &CompareSummary) -> Vec<Status> {
    let applies = |status: &Status| match status {
        Status::Tolerated => summary.keys.tolerated > 0,
        Status::Equal => summary.keys.shared.is_none(),
        _ => true,
    };
    [
        Status::Changed,
        Status::OnlyLeft,
        Status::OnlyRight,
        Status::Tolerated,
        Status::Equal,
    ]
    .into_iter()
    .filter(applies)
    .collect()
}

pub fn band_label(band: i32) -> String {
    let bound = |band: i32| match band {
        0 => Amount::ZERO,
        1 => Amount::new(1, 1),
        _ => Amount::new(10i128.saturating_pow(band as u32 - 2), 0),
    };
    let (low, high) = (bound(band.abs().max(1) - 1), bound(band.abs()));
    if band < 0 {
        format!("{} to {}", (-high).grouped(), (-low).grouped())
    } else {
        format!("{} to {}", low.grouped(), high.grouped())
    }
}

pub fn days_label(days: &RangeInclusive<i32>) -> String {
    crate::task::statements::Period::of(&(*days.start()..days.end() + 1)).to_string()
}

pub fn ui(ui: &mut Ui, comparison: &Comparison, insight: &Insight, query: &mut Query) {
    let (summary, palette, noun) = (&comparison.summary, palette(ui), comparison.summary.noun());
    let statuses = statuses(summary);
    let bars = statuses.iter().map(|status| {
        let count = summary.keys.get(*status);
        Bar {
            label: summary.label(*status),
            size: count as f64,
            figure: percent(count, summary.keys.total()),
            colour: colour_of(*status)(palette),
            selected: query.status == Some(*status),
        }
    });
    if let Some(at) = chart::horizontal_bars(ui, "By status", &bars.collect::<Vec<_>>(), None) {
        toggle(&mut query.status, statuses[at]);
    }

    let columns: Vec<_> = comparison
        .changed_columns()
        .into_iter()
        .take(MOST_COLUMNS)
        .collect();
    let bars = columns.iter().map(|(at, keys)| Bar {
        label: comparison.schema.column_name(*at).into(),
        size: *keys as f64,
        figure: grouped(*keys),
        colour: palette.changed,
        selected: query.column == Some(*at),
    });
    if let Some(at) =
        chart::horizontal_bars(ui, "Changes by column", &bars.collect::<Vec<_>>(), None)
    {
        toggle(&mut query.column, columns[at].0);
    }

    let (least, most) = (
        insight.bands.keys().next().copied().unwrap_or(1),
        insight.bands.keys().next_back().copied().unwrap_or(0),
    );
    let bands: Vec<_> = (least..=most).filter(|band| *band != 0).collect();
    let bars = bands.iter().map(|band| {
        let keys = insight.bands.get(band).copied().unwrap_or(0);
        Bar {
            label: band_label(*band),
            size: keys as f64,
            figure: counted(keys, &noun),
            colour: if *band < 0 {
                palette.gain
            } else {
                palette.accent
            },
            selected: query.band == Some(*band),
        }
    });
    let ends = AxisEnds {
        first: band_label(least)
            .split(' ')
            .next()
            .unwrap_or_default()
            .to_owned(),
        last: band_label(most)
            .rsplit(' ')
            .next()
            .unwrap_or_default()
            .to_owned(),
    };
    if let Some(at) = chart::vertical_bars(
        ui,
        "Size of the differences",
        &bars.collect::<Vec<_>>(),
        ends,
    ) {
        toggle(&mut query.band, bands[at]);
    }

    // A search goes by one cell, so a key of several is found by its longest.
    let needle = |key: &str| {
        key.split('\t')
            .max_by_key(|part| part.len())
            .unwrap_or_default()
            .to_owned()
    };
    let bars = insight.largest.iter().map(|(gap, key)| Bar {
        label: key.replace('\t', ", "),
        size: gap.to_f64(),
        figure: gap.grouped(),
        colour: if gap.is_negative() {
            palette.gain
        } else {
            palette.accent
        },
        selected: query.search == needle(key),
    });
    let bars: Vec<_> = bars.collect();
    if let Some(at) = chart::horizontal_bars(ui, "Largest differences", &bars, None) {
        query.search = if bars[at].selected {
            String::new()
        } else {
            needle(&insight.largest[at].1)
        };
    }

    let Some((first, last)) = insight
        .days
        .keys()
        .next()
        .zip(insight.days.keys().next_back())
    else {
        return;
    };
    let length = (last - first) / MOST_PERIODS + 1;
    let periods: Vec<_> = (*first..=*last)
        .step_by(length as usize)
        .map(|start| start..=(start + length - 1).min(*last))
        .collect();
    let bars = periods.iter().map(|days| {
        let keys: u64 = insight.days.range(days.clone()).map(|(_, keys)| keys).sum();
        Bar {
            label: days_label(days),
            size: keys as f64,
            figure: counted(keys, &noun),
            colour: palette.accent,
            selected: query.days.as_ref() == Some(days),
        }
    });
    let title = format!("Over time, by {}", insight.date_column);
    if let Some(at) = chart::vertical_bars(
        ui,
        &title,
        &bars.collect::<Vec<_>>(),
        AxisEnds {
            first: date_of_day(*first).to_string(),
            last: date_of_day(*last).to_string(),
        },
    ) {
        toggle(&mut query.days, periods[at].clone());
    }
}
