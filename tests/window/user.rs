//! A window in a scratch folder, and the things that a user does with it.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{Event, Key, Modifiers, OutputCommand, Pos2};
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};
use tempfile::TempDir;
use tieout::Home;
use tieout::app::{App, turn_off_file_dialogs};

/// How long to wait for the window. It is generous, since tests share the machine.
const PATIENCE: Duration = Duration::from_secs(120);

pub const COPY_COMMAND: &str = if cfg!(windows) {
    "Copy as PowerShell command"
} else {
    "Copy as command"
};

/// A user at a window whose files and settings are all in `folder`.
pub struct User {
    /// The app is made in the first frame, since it needs egui's context.
    pub window: Harness<'static, Option<App>>,
    pub folder: TempDir,
}

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        fs::read(&self.0).map_err(|error| error.to_string())
    }
}

impl User {
    /// Opens an empty window.
    pub fn new() -> User {
        User::with_files(&[])
    }

    /// Writes files, each given as its name and its text, and opens the window on them.
    pub fn with_files(files: &[(&str, &str)]) -> User {
        let folder = tempfile::tempdir().unwrap();
        let mut names = Vec::new();
        for (name, text) in files {
            fs::write(folder.path().join(name), text).unwrap();
            names.push(*name);
        }
        User::in_folder(folder, &names)
    }

    /// Opens the window on the named files, which are in `folder` already.
    pub fn in_folder(folder: TempDir, names: &[&str]) -> User {
        let home = Home::at(folder.path().join("home"));
        let files: Vec<_> = names.iter().map(|name| folder.path().join(name)).collect();
        let draw = move |ui: &mut egui::Ui, app: &mut Option<App>| match app {
            Some(app) => app.show(ui),
            None => *app = Some(App::new(ui.ctx(), home.clone(), files.clone())),
        };
        let window = Harness::builder()
            .with_size([1400.0, 900.0])
            .with_context_setup(turn_off_file_dialogs)
            .build_ui_state(draw, None);
        let mut user = User { window, folder };
        user.wait();
        user
    }

    pub fn resize(&mut self, width: f32, height: f32) {
        self.window.set_size(egui::vec2(width, height));
        self.wait();
    }

    /// Closes the window and opens it again, with no files but the same settings.
    pub fn restart(self) -> User {
        User::in_folder(self.close(), &[])
    }

    /// Closes the window, and returns its folder.
    pub fn close(self) -> TempDir {
        drop(self.window);
        self.folder
    }

    /// Returns the path of a file in the folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    /// Draws frames until no work is pending.
    pub fn wait(&mut self) {
        let started = Instant::now();
        // A click may take a frame to be seen, one to change the screen and one to start work.
        self.window.run_steps(3);
        while self.window.state().as_ref().is_some_and(App::is_busy) {
            assert!(started.elapsed() < PATIENCE, "the window stayed busy");
            std::thread::sleep(Duration::from_millis(2));
            self.window.run_steps(2);
        }
        // What the work brought is measured in one frame and put in its place in the next.
        self.window.run_steps(2);
    }

    /// Waits for a text that appears by itself, as when the window notices a changed file.
    #[track_caller]
    pub fn waits_for(&mut self, text: &str) {
        let started = Instant::now();
        while !self.is_shown(text) && started.elapsed() < PATIENCE {
            std::thread::sleep(Duration::from_millis(20));
            self.wait();
        }
        self.sees(text);
    }

    /// Clicks the widget whose name is this text, or else one whose name holds it.
    /// Of several it takes the last, which is the one on top.
    #[track_caller]
    pub fn click(&mut self, text: &str) {
        self.sees(text);
        let widget = match self.window.query_all_by_label(text).last() {
            Some(exact) => exact,
            None => self.window.get_all_by_label_contains(text).last().unwrap(),
        };
        widget.click();
        self.wait();
    }

    /// Clicks the tick box at the start of the grid row whose name holds this text.
    #[track_caller]
    pub fn tick(&mut self, text: &str) {
        self.sees(text);
        let row = self.window.get_all_by_label_contains(text).last().unwrap();
        let tick_box = row.rect().left_center() + egui::vec2(10.0, 0.0);
        self.window.hover_at(tick_box);
        self.window.drag_at(tick_box);
        self.window.drop_at(tick_box);
        self.wait();
    }

    /// Drops files of the folder on the first widget whose name holds this text.
    #[track_caller]
    pub fn drop_on(&mut self, text: &str, names: &[&str]) {
        self.sees(text);
        let widget = self.window.get_all_by_label_contains(text).next().unwrap();
        self.window.hover_at(widget.rect().center());
        self.window.step();
        for name in names {
            let file = Arc::new(Dropped(self.path(name)));
            self.window.input_mut().dropped_files.push(file);
        }
        self.wait();
    }

    /// Drags with the pointer.
    pub fn drag(&mut self, from: Pos2, to: Pos2) {
        self.window.hover_at(from);
        self.window.drag_at(from);
        self.wait();
        self.window.hover_at(to);
        self.wait();
        self.window.drop_at(to);
        self.wait();
    }

    pub fn focus(&mut self, name: &str) {
        self.window.get_by_label(name).focus();
        self.wait();
    }

    pub fn press(&mut self, key: Key) {
        self.press_with(Modifiers::NONE, key);
    }

    pub fn press_with(&mut self, modifiers: Modifiers, key: Key) {
        self.window.key_press_modifiers(modifiers, key);
        self.wait();
    }

    /// Types into whatever has the focus.
    pub fn type_text(&mut self, text: &str) {
        self.window.event(Event::Paste(text.into()));
        self.wait();
    }

    /// Replaces a field's text.
    #[track_caller]
    pub fn fill(&mut self, field: &str, text: &str) {
        self.click(field);
        self.press_with(Modifiers::COMMAND, Key::A);
        self.type_text(text);
    }

    /// Types the path of a file in the folder, and presses Enter.
    #[track_caller]
    pub fn enter_path(&mut self, field: &str, name: &str) {
        self.fill(field, &self.path(name).display().to_string());
        self.press(Key::Enter);
    }

    /// Exports the result to a file of this name, and returns the file's text.
    #[track_caller]
    pub fn export(&mut self, name: &str) -> String {
        self.click("Export…");
        self.enter_path("Export to", name);
        String::from_utf8_lossy(&fs::read(self.path(name)).unwrap()).into_owned()
    }

    /// Copies a grid's selection, and returns what went to the clipboard.
    #[track_caller]
    pub fn copy_from(&mut self, grid: &str) -> String {
        self.focus(grid);
        self.window.event(Event::Copy);
        self.copied_text(grid)
    }

    /// Presses a button, and returns what went to the clipboard.
    #[track_caller]
    pub fn copy_with(&mut self, button: &str) -> String {
        self.window.get_by_label(button).click_accesskit();
        self.copied_text(button)
    }

    #[track_caller]
    fn copied_text(&mut self, widget: &str) -> String {
        self.window.step();
        for command in &self.window.output().platform_output.commands {
            if let OutputCommand::CopyText(text) = command {
                return text.clone();
            }
        }
        panic!("nothing was copied from {widget}");
    }

    #[track_caller]
    pub fn sees(&self, text: &str) {
        let texts = self.texts();
        assert!(self.is_shown(text), "\"{text}\" is not in {texts:#?}");
    }

    #[track_caller]
    pub fn sees_no(&self, text: &str) {
        let texts = self.texts();
        assert!(!self.is_shown(text), "\"{text}\" is in {texts:#?}");
    }

    fn is_shown(&self, text: &str) -> bool {
        self.texts().iter().any(|shown| shown.contains(text))
    }

    /// Returns all that a screen reader would read out.
    fn texts(&self) -> Vec<String> {
        let widgets = self.window.root().children_recursive();
        widgets
            .map(|widget| widget.accesskit_node())
            .filter_map(|node| node.label().or(node.value()))
            .collect()
    }
}
