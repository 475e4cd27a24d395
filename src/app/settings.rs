//! What the window remembers from one start to the next.

use std::path::{Path, PathBuf};

use egui::ThemePreference;
use serde::{Deserialize, Serialize};

use super::parts::autosave::Autosave;
use super::theme::sizes::window;
use crate::budget::Budget;
use crate::home::Home;
use crate::lookup::Picked;
use crate::paths::absolute;
use crate::whole_file::Document;

const MOST_RECENT_JOBS: usize = 8;

/// The contents of `settings.toml` in the user's folder.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub theme: ThemeChoice,
    pub zoom: f32,
    pub window: WindowSize,
    /// Whether the window was closed on the Look up screen, the only one that support staff use.
    pub starts_in_look_up: bool,
    /// The saved jobs that the start screen lists, newest first.
    pub recent_jobs: Vec<PathBuf>,
    /// The sets and datasets in which Look up searches.
    pub sets: Vec<PathBuf>,
    /// The saved jobs that History offers to watch.
    pub watches: Vec<PathBuf>,
    pub view: ViewPreferences,
    /// The budget that a new job starts with.
    pub budget: Budget,
}

impl Document for Settings {
    const VERSION: u32 = 1;
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            theme: ThemeChoice::default(),
            zoom: 1.0,
            window: WindowSize {
                width: window::FIRST_SIZE.x,
                height: window::FIRST_SIZE.y,
            },
            starts_in_look_up: false,
            recent_jobs: Vec::new(),
            sets: Vec::new(),
            watches: Vec::new(),
            view: ViewPreferences::default(),
            budget: Budget::default(),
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

/// How the result of a comparison is shown.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ViewPreferences {
    /// Whether columns without a change are hidden.
    pub hide_unchanged: bool,
    /// Whether the charts show. With `None` they do if the window is wide enough.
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
        match choice {
            ThemeChoice::System => ThemePreference::System,
            ThemeChoice::Light => ThemePreference::Light,
            ThemeChoice::Dark => ThemePreference::Dark,
        }
    }
}

impl Settings {
    /// Reads the settings. They are a convenience, so the window works on if that fails.
    pub fn load(home: &Home) -> Autosave<Settings> {
        Autosave::load(home.file("settings.toml")).private()
    }

    /// Adds a set to Look up, in place of any path that means the same set or dataset.
    pub fn add_set(&mut self, path: &Path) {
        let path = absolute(path);
        let meant = Picked::new(&path).path;
        self.sets.retain(|known| Picked::new(known).path != meant);
        self.sets.push(path);
    }

    /// Puts a job at the top of the recent ones.
    pub fn add_job(&mut self, path: &Path) {
        let path = absolute(path);
        self.recent_jobs.retain(|known| *known != path);
        self.recent_jobs.insert(0, path);
        self.recent_jobs.truncate(MOST_RECENT_JOBS);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_settings_file_opens_whole() {
        let frozen = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/frozen/settings-v1.toml");
        let expected = Settings {
            theme: ThemeChoice::Dark,
            zoom: 1.25,
            window: [1400.0, 900.0].into(),
            starts_in_look_up: true,
            recent_jobs: vec!["/jobs/month-end.toml".into()],
            sets: vec!["/sets/deleted".into()],
            watches: vec!["/jobs/prune.toml".into()],
            view: ViewPreferences {
                hide_unchanged: true,
                charts: Some(false),
            },
            budget: Budget {
                memory: Some("256MiB".parse().unwrap()),
                threads: Some(3),
                temp_dir: Some("/scratch".into()),
                ..Budget::default()
            },
        };
        let settings: Settings = crate::whole_file::load(&frozen).unwrap();
        assert_eq!(settings, expected);
    }
}
