//! The entries of the rail, each of which shows one screen.

use egui::{Ui, Vec2};

use super::launch::takes_dropped_files;
use super::parts::widgets;
use super::theme::sizes::window;
use super::workspace::TaskScreen;
use super::{Screen, compare, delete, history, look_up, matching, samples, start, statements};
use crate::job::Task;

/// One entry of the rail.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Tab {
    Start,
    Compare,
    Match,
    Delete,
    LookUp,
    Statements,
    History,
}

impl Tab {
    /// In the order of the rail, which is also that of the variants.
    pub const ALL: [Tab; 7] = [
        Tab::Start,
        Tab::Compare,
        Tab::Match,
        Tab::Delete,
        Tab::LookUp,
        Tab::Statements,
        Tab::History,
    ];

    /// Returns its name on the rail.
    pub fn name(self) -> &'static str {
        match self {
            Tab::Start => "Start",
            Tab::Compare => "Compare",
            Tab::Match => "Match",
            Tab::Delete => "Delete list",
            Tab::LookUp => "Look up",
            Tab::History => "History",
            Tab::Statements => "Statements",
        }
    }

    /// Returns what it is for, in a sentence.
    pub fn purpose(self) -> &'static str {
        match self {
            Tab::Start if !takes_dropped_files() => "Pick a task. Nothing leaves this computer.",
            Tab::Start => {
                "Pick a task, or drop files on this window. Nothing leaves this computer."
            }
            Tab::Compare => "See what differs between two files, row by row and to the cent.",
            Tab::Match => "Tie a bank statement to the books, and see what is left open.",
            Tab::Delete => {
                "Find what is in an index but no longer exists, check it and publish it."
            }
            Tab::LookUp => "Paste IDs from a ticket, and see whether they are deleted.",
            Tab::Statements => "Turn a folder of overlapping downloads into one correct list.",
            Tab::History => "See past runs, and keep a saved job up to date as new files arrive.",
        }
    }

    /// Draws the heading of its screen.
    pub fn title_ui(self, ui: &mut Ui) {
        ui.heading(if self == Tab::Start {
            "What do you need to do?"
        } else {
            self.name()
        });
        widgets::weak_line(ui, self.purpose());
    }

    /// Makes its screen, empty.
    pub(super) fn screen(self) -> Box<dyn Screen> {
        match self {
            Tab::Start => Box::<start::StartScreen>::default(),
            Tab::Compare => Box::<TaskScreen<compare::ResultView>>::default(),
            Tab::Match => Box::<TaskScreen<matching::MatchView>>::default(),
            Tab::Delete => Box::<TaskScreen<delete::Review>>::default(),
            Tab::LookUp => Box::<look_up::LookUpScreen>::default(),
            Tab::History => Box::<history::HistoryScreen>::default(),
            Tab::Statements => Box::<statements::StatementsScreen>::default(),
        }
    }

    /// Returns the files that "Try a sample" opens.
    pub fn sample(self) -> samples::Sample {
        match self {
            Tab::Compare => samples::ACCOUNTS,
            Tab::Match => samples::MONTH_END,
            Tab::Delete => samples::DELETE_LIST,
            Tab::LookUp => samples::SET,
            Tab::Statements => samples::STATEMENTS,
            Tab::Start | Tab::History => &[],
        }
    }

    /// Returns the room below which the screen scrolls as a whole.
    pub fn least_room(self) -> Vec2 {
        match self {
            Tab::Compare | Tab::Match | Tab::Delete | Tab::Statements => window::LEAST_RESULT_SIZE,
            Tab::Start | Tab::LookUp | Tab::History => Vec2::ZERO,
        }
    }

    /// Returns the tab that sets up this task, if the window has one for it.
    pub fn of(task: &Task) -> Option<Tab> {
        match task {
            Task::Compare(_) => Some(Tab::Compare),
            Task::Subtract(_) => Some(Tab::Delete),
            Task::Statements(_) => Some(Tab::Statements),
            Task::Match(_) => Some(Tab::Match),
            Task::Pack => None,
        }
    }
}
