//! The window. It edits and runs a [`Job`](crate::Job), and holds no reconciliation logic itself.

mod compare;
mod delete;
mod launch;
mod parts;
mod rail;
mod samples;
mod theme;
mod workspace;

use std::path::PathBuf;

use egui::{CentralPanel, Context, Frame, Key, Ui};

pub use launch::open;

use crate::error::Error;
use crate::home::Home;
use parts::widgets;
use workspace::Workspace;

/// One task's part of the window.
trait Screen {
    fn ui(&mut self, ui: &mut Ui) -> Option<Request>;

    /// The job that it sets up, if it runs one.
    fn workspace(&mut self) -> Option<&mut Workspace>;

    /// Whether work is going on whose result it will show.
    fn is_busy(&self) -> bool;
}

/// What a screen asks of the window.
enum Request {
    /// Open its sample.
    Sample,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Tab {
    Compare,
    Delete,
}

impl Tab {
    const ALL: [Tab; 2] = [Tab::Compare, Tab::Delete];

    fn name(self) -> &'static str {
        ["Compare", "Delete list"][self as usize]
    }
}

/// The whole window.
pub struct App {
    home: Home,
    tab: Tab,
    /// Indexed by [`Tab`].
    screens: Vec<Box<dyn Screen>>,
    error: Option<Error>,
}

impl App {
    /// A window with these files open, which keeps its settings in `home`.
    pub fn new(context: &Context, home: Home, files: Vec<PathBuf>) -> App {
        theme::install(context);
        let screens: Vec<Box<dyn Screen>> =
            vec![Box::<compare::CompareScreen>::default(), Box::<delete::DeleteScreen>::default()];
        let mut app = App { home, tab: Tab::Compare, screens, error: None };
        files.into_iter().for_each(|file| app.take_file(file, None));
        app
    }

    /// Whether the screen in sight is waiting for work to finish.
    pub fn is_busy(&self) -> bool {
        self.screens[self.tab as usize].is_busy()
    }

    fn screen(&mut self) -> &mut dyn Screen {
        &mut *self.screens[self.tab as usize]
    }

    fn take_file(&mut self, path: PathBuf, pointer: Option<egui::Pos2>) {
        if let Some(workspace) = self.screen().workspace() {
            workspace.add_file(path, pointer);
        }
    }

    fn open_sample(&mut self) -> crate::Result<()> {
        let files = samples::unpack([samples::ACCOUNTS, samples::DELETE_LIST][self.tab as usize], &self.home)?;
        if let Some(workspace) = self.screen().workspace() {
            workspace.open_files(files);
        }
        Ok(())
    }

    fn follow_input(&mut self, ui: &Ui) {
        let (dropped, pointer) = ui.input(|input| (input.raw.dropped_files.clone(), input.pointer.latest_pos()));
        dropped.iter().for_each(|file| self.take_file(file.path().to_owned(), pointer.filter(|_| dropped.len() == 1)));
        if ui.input(|input| input.key_pressed(Key::F5))
            && let Some(workspace) = self.screen().workspace()
        {
            workspace.run();
        }
    }
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.follow_input(ui);
        rail::ui(ui, &mut self.tab);
        CentralPanel::default_margins()
            .frame(Frame::new().fill(theme::palette(ui).page).inner_margin(theme::MARGIN))
            .show(ui, |ui| {
                if let Some(error) = &self.error
                    && widgets::notice(ui, theme::palette(ui).loss, &widgets::sentence(error), |ui| {
                        ui.button("Dismiss").clicked()
                    })
                {
                    self.error = None;
                }
                let request = ui.push_id(self.tab.name(), |ui| self.screen().ui(ui)).inner;
                if let Some(Request::Sample) = request {
                    self.error = self.open_sample().err();
                }
            });
        if self.is_busy() {
            ui.ctx().request_repaint_after(std::time::Duration::from_millis(30));
        }
    }
}
