//! The parts that the screens share.

pub mod autosave;
pub mod chart;
pub mod direction;
pub mod ending;
pub mod export;
pub mod file_dialog;
pub mod grid;
pub mod narrowed;
pub mod path_field;
pub mod pending;
mod scroll_bar;
pub mod toast;
pub mod widgets;
