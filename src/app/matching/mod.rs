//! The Match screen.

mod matches;
mod open_items;
mod proof;
mod result;
mod settings;

use egui::{Color32, Ui};

use super::parts::grid::Cell;
use super::theme::Palette;
use super::workspace::{Wording, Workspace};
use super::{Request, Screen, Shared, Tab};
use crate::job::Task;
use crate::matching::{Item, MatchStatus, Matching};
use result::MatchView;

const WORDING: Wording = Wording {
    title: "Match",
    purpose: "Tie a bank statement to the books, and see what is left open.",
    roles: &["Bank", "Ledger"],
    add: "",
    run: "Match",
};

pub struct MatchScreen {
    workspace: Workspace,
    settings: settings::Settings,
    result: Option<MatchView>,
}

impl Default for MatchScreen {
    fn default() -> MatchScreen {
        let workspace = Workspace::new(Task::Match(Box::default()), &WORDING);
        MatchScreen { workspace, settings: Default::default(), result: None }
    }
}

impl Screen for MatchScreen {
    fn ui(&mut self, ui: &mut Ui, shared: &mut Shared) -> Option<Request> {
        if let Some(outcome) = self.workspace.update(ui.ctx(), &shared.home) {
            // The last view writes out its decisions before the next one reads them.
            self.result = None;
            self.result = MatchView::new(outcome, &shared.home);
        }
        self.result.take_if(|_| self.workspace.outcome.is_none());
        if let Some(result) = self.result.as_mut().filter(|_| !self.workspace.editing) {
            result.ui(ui, &mut self.workspace, shared);
            return None;
        }
        let wants_sample = self.workspace.setup_ui(ui, shared, |ui, workspace| self.settings.ui(ui, workspace));
        wants_sample.then_some(Request::Sample(Tab::Match, false))
    }

    fn workspace(&mut self) -> Option<&mut Workspace> {
        Some(&mut self.workspace)
    }

    fn is_busy(&self) -> bool {
        self.workspace.is_busy() || self.result.as_ref().is_some_and(MatchView::is_busy)
    }
}

fn colour_of(status: MatchStatus) -> fn(&Palette) -> Color32 {
    match status {
        MatchStatus::Matched | MatchStatus::Reversed => |palette| palette.good,
        MatchStatus::Tolerated => |palette| palette.tolerated,
        MatchStatus::AmountBreak => |palette| palette.changed,
        MatchStatus::Suggested => |palette| palette.accent,
        MatchStatus::Open => |palette| palette.loss,
    }
}

/// An item's date, amount, description and reference.
fn cells_of(item: &Item, matching: &Matching) -> [Cell; 4] {
    let currency = if matching.summary.difference.single().is_some() { Default::default() } else { item.currency() };
    [
        item.date().map(|date| date.to_string()).unwrap_or_default(),
        format!("{} {currency}", item.amount.grouped()).trim_end().to_owned(),
        String::from_utf8_lossy(item.description()).into_owned(),
        matching.reference(item),
    ]
    .map(Cell::new)
}
