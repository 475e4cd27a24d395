//! The charts beside a comparison. A click on a bar filters the keys.

use egui::Ui;

use super::colour_of;
use crate::app::parts::chart::{self, Bar};
use crate::app::parts::widgets;
use crate::app::theme::palette;
use crate::compare::{CompareSummary, Comparison, Status};
use crate::value::words::percent;

/// The statuses that a result can have, in the order in which they are shown.
pub fn statuses(summary: &CompareSummary) -> Vec<Status> {
    let applies = |status: &Status| match status {
        Status::Tolerated => summary.keys.tolerated > 0,
        Status::Equal => summary.keys.shared.is_none(),
        _ => true,
    };
    [Status::Changed, Status::OnlyLeft, Status::OnlyRight, Status::Tolerated, Status::Equal]
        .into_iter()
        .filter(applies)
        .collect()
}

pub fn ui(ui: &mut Ui, comparison: &Comparison, filter: Option<Status>) -> Option<Status> {
    let (summary, palette) = (&comparison.summary, palette(ui));
    let statuses = statuses(summary);
    let bar = |status: &Status| {
        let count = summary.keys.get(*status);
        Bar {
            label: summary.label(*status),
            size: count as f64,
            figure: percent(count, summary.keys.total()),
            colour: colour_of(*status)(palette),
            selected: filter == Some(*status),
        }
    };
    let bars: Vec<_> = statuses.iter().map(bar).collect();
    let content = |ui: &mut Ui| {
        ui.take_available_space();
        chart::rows(ui, "By status", &bars).map(|at| statuses[at])
    };
    widgets::card(ui).show(ui, content).inner
}
