//! How a run ended, as a word and a colour.

use egui::Color32;

use crate::app::theme::Palette;
use crate::job::{Ending, Run, Starter};
use crate::report::Format;

/// What a run came to, as the window tells runs apart.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum RunState {
    /// It was only looked at in the window.
    Preview,
    Done,
    /// It wrote a packed set or a release.
    Published,
    Concern,
    Held,
    Failed,
}

impl RunState {
    pub fn of(run: &Run) -> RunState {
        let is_packed = |path: &std::path::PathBuf| Format::of(path).is_ok_and(Format::is_packed);
        match run.outcome {
            Ending::Held => RunState::Held,
            Ending::Failed => RunState::Failed,
            Ending::Done if run.outputs.iter().any(is_packed) => RunState::Published,
            Ending::Done if !run.concerns.is_empty() => RunState::Concern,
            Ending::Done if is_preview(run) => RunState::Preview,
            Ending::Done => RunState::Done,
        }
    }

    pub fn word(self) -> &'static str {
        match self {
            RunState::Preview => "Preview",
            RunState::Done => "Done",
            RunState::Published => "Published",
            RunState::Concern => "Concern",
            RunState::Held => "Held",
            RunState::Failed => "Failed",
        }
    }

    pub fn colour(self) -> fn(&Palette) -> Color32 {
        match self {
            RunState::Preview => |palette| palette.weak,
            RunState::Done => |palette| palette.text,
            RunState::Published => |palette| palette.accent,
            RunState::Concern | RunState::Held => |palette| palette.changed,
            RunState::Failed => |palette| palette.loss,
        }
    }
}

/// Returns whether a run was in the window, and wrote nothing.
pub fn is_preview(run: &Run) -> bool {
    run.by == Starter::Window && run.outputs.is_empty()
}
