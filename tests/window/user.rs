//! A window in a scratch folder, and the things that a user does with it.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use egui::{Key, Modifiers};
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};
use tieout::Home;
use tieout::app::App;

pub struct User {
    pub window: Harness<'static, Option<App>>,
    pub folder: tempfile::TempDir,
}

impl User {
    /// Writes these files, and opens the window on them.
    pub fn with(files: &[(&str, &str)]) -> User {
        let folder = tempfile::tempdir().unwrap();
        files
            .iter()
            .for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
        User::opening(
            folder,
            &files.iter().map(|(name, _)| *name).collect::<Vec<_>>(),
        )
    }

    pub fn opening(folder: tempfile::TempDir, files: &[&str]) -> User {
        let (home, files): (_, Vec<_>) = (
            Home::at(folder.path().join("home")),
            files.iter().map(|name| folder.path().join(name)).collect(),
        );
        let draw = move |ui: &mut egui::Ui, app: &mut Option<App>| match app {
            Some(app) => app.show(ui),
            None => *app = Some(App::new(ui.ctx(), home.clone(), files.clone())),
        };
        let window = Harness::builder()
            .with_size([1400.0, 900.0])
            .build_ui_state(draw, None);
        let mut user = User { window, folder };
        user.wait();
        user
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Draws frames until no work is pending.
    pub fn wait(&mut self) {
        let started = Instant::now();
        self.window.run_steps(3);
        while self.window.state().as_ref().is_some_and(App::is_busy) {
            assert!(
                started.elapsed() < Duration::from_secs(120),
                "the window stayed busy"
            );
            std::thread::sleep(Duration::from_millis(2));
            self.window.run_steps(2);
        }
        self.window.run_steps(2);
    }

    /// Clicks the last widget whose name is, or else holds, this text. The last is the one on top.
    #[track_caller]
    pub fn click(&mut self, text: &str) {
        self.sees(text);
        let exact = self.window.query_all_by_label(text).last();
        exact
            .or_else(|| self.window.query_all_by_label_contains(text).last())
            .unwrap()
            .click();
        self.wait();
    }

    pub fn press(&mut self, key: Key) {
        self.press_with(Modifiers::NONE, key);
    }

    pub fn press_with(&mut self, modifiers: Modifiers, key: Key) {
        self.window.key_press_modifiers(modifiers, key);
        self.wait();
    }

    /// Replaces a field's text.
    #[track_caller]
    pub fn fill(&mut self, field: &str, text: &str) {
        self.click(field);
        self.press_with(Modifiers::COMMAND, Key::A);
        self.type_text(text);
    }

    /// Types into whatever has the focus.
    pub fn type_text(&mut self, text: &str) {
        self.window.event(egui::Event::Paste(text.into()));
        self.wait();
    }

    pub fn focus(&mut self, name: &str) {
        self.window.get_by_label(name).focus();
        self.wait();
    }

    /// Gives a grid the focus, and copies its selection.
    pub fn copied_from(&mut self, grid: &str) -> String {
        self.focus(grid);
        self.window.event(egui::Event::Copy);
        self.window.step();
        let copied = |command: &egui::OutputCommand| {
            if let egui::OutputCommand::CopyText(text) = command {
                Some(text.clone())
            } else {
                None
            }
        };
        self.window
            .output()
            .platform_output
            .commands
            .iter()
            .find_map(copied)
            .unwrap()
    }

    /// Closes the window, and keeps its folder.
    pub fn close(self) -> tempfile::TempDir {
        self.folder
    }

    /// For what comes about by itself.
    #[track_caller]
    pub fn waits_for(&mut self, text: &str) {
        let started = Instant::now();
        while started.elapsed() < Duration::from_secs(60)
            && !self.texts().iter().any(|shown| shown.contains(text))
        {
            std::thread::sleep(Duration::from_millis(20));
            self.wait();
        }
        self.sees(text);
    }

    /// Types the path of a file in the folder, and presses Enter.
    #[track_caller]
    pub fn enter_path(&mut self, field: &str, name: &str) {
        self.fill(field, &self.path(name).display().to_string());
        self.press(Key::Enter);
    }

    #[track_caller]
    pub fn export(&mut self, name: &str) -> String {
        self.click("Export…");
        self.enter_path("Export to", name);
        String::from_utf8_lossy(&fs::read(self.path(name)).unwrap()).into_owned()
    }

    fn texts(&self) -> Vec<String> {
        let nodes = self.window.root().children_recursive();
        nodes
            .filter_map(|node| {
                node.accesskit_node()
                    .label()
                    .or(node.accesskit_node().value())
            })
            .collect()
    }

    #[track_caller]
    pub fn sees(&self, text: &str) {
        assert!(
            self.texts().iter().any(|shown| shown.contains(text)),
            "\"{text}\" is not in {:#?}",
            self.texts()
        );
    }

    #[track_caller]
    pub fn sees_no(&self, text: &str) {
        assert!(
            !self.texts().iter().any(|shown| shown.contains(text)),
            "\"{text}\" is in {:#?}",
            self.texts()
        );
    }
}
