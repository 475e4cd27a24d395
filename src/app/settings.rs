//! What the window remembers from one start to the next.

use std::path::{Path, PathBuf};

use egui::ThemePreference;
use serde::{Deserialize, Serialize};

use super::parts::autosave::Autosave;
use crate::budget::Budget;
use crate::home::Home;
use crate::lookup::Catalog;
use crate::paths::absolute;

const MOST_RECENT_JOBS: usize = 8;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub theme: ThemeChoice,
    pub zoom: f32,
    pub window: WindowSize,
    /// It was closed there, as support staff always close it.
    pub starts_in_look_up: bool,
    /// Newest first.
    pub recent_jobs: Vec<PathBuf>,
    /// The sets and datasets that Look up asks.
    pub sets: Vec<PathBuf>,
    /// The saved jobs that History offers to watch.
    pub watches: Vec<PathBuf>,
    pub view: ViewPreferences,
    /// For new jobs.
    pub budget: Budget,
}

impl Default for Settings {
    fn default() -> Settings {
        let (theme, recent_jobs, sets, watches, view, budget) = Default::default();
        Settings {
            theme,
            zoom: 1.0,
            window: WindowSize {
                width: 1200.0,
                height: 760.0,
            },
            starts_in_look_up: false,
            recent_jobs,
            sets,
            watches,
            view,
            budget,
        }
    }
}

/// The window's size in points. The settings file holds it as `[width, height]`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(from = "[f32; 2]", into = "[f32; 2]")]
pub struct WindowSize {
    pub width: f32,
    pub height: f32,
}

impl From<[f32; 2]> for WindowSize {
    fn from([width, height]: [f32; 2]) -> WindowSize {
        WindowSize { width, height }
    }
}

impl From<WindowSize> for [f32; 2] {
    fn from(size: WindowSize) -> [f32; 2] {
        [size.width, size.height]
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ViewPreferences {
    pub hide_unchanged: bool,
    /// `None` shows the charts if the window is wide enough.
    pub charts: Option<bool>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ThemeChoice {
    #[default]
    System,
    Light,
    Dark,
}

impl From<ThemeChoice> for ThemePreference {
    fn from(choice: ThemeChoice) -> ThemePreference {
        [
            ThemePreference::System,
            ThemePreference::Light,
            ThemePreference::Dark,
        ][choice as usize]
    }
}

impl Settings {
    /// Settings are a convenience, so the window works on if they cannot be read or written.
    pub fn load(home: &Home) -> Autosave<Settings> {
        Autosave::load(home.file("settings.toml")).private()
    }

    pub fn add_set(&mut self, path: &Path) {
        let path = absolute(&Catalog::root(path));
        if !self.sets.contains(&path) {
            self.sets.push(path);
        }
    }

    pub fn add_job(&mut self, path: &Path) {
        let path = absolute(path);
        self.recent_jobs.retain(|known| *known != path);
        self.recent_jobs.insert(0, path);
        self.recent_jobs.truncate(MOST_RECENT_JOBS);
    }
}
