//! The window. It edits and runs a [`Job`], and holds no reconciliation logic itself.

mod compare;
mod delete;
mod history;
mod launch;
mod look_up;
mod matching;
mod parts;
mod rail;
mod samples;
mod settings;
mod start;
mod statements;
mod theme;
mod workspace;

use std::path::{Path, PathBuf};

use egui::{CentralPanel, Context, Frame, Key, Ui};

pub use launch::open;
pub use parts::file_dialog::turn_off_file_dialogs;

use crate::error::{Error, Result};
use crate::home::Home;
use crate::job::{Job, Run, Task};
use crate::packed::MANIFEST;
use crate::reading::Source;
use parts::autosave::Autosave;
use parts::widgets;
use settings::Settings;
use workspace::{TaskScreen, Workspace};

/// One task's part of the window.
trait Screen {
    fn ui(&mut self, ui: &mut Ui, shared: &mut Shared) -> Option<Request>;

    /// The job that it sets up, if it runs one.
    fn workspace(&mut self) -> Option<&mut Workspace> {
        None
    }

    /// Whether work is going on whose result it will show.
    fn is_busy(&self) -> bool {
        false
    }
}

/// What every screen may use.
struct Shared {
    home: Home,
    settings: Settings,
}

/// What a screen asks of the window.
enum Request {
    Show(Tab),
    /// Open a task's sample, and perhaps run it at once.
    Sample(Tab, bool),
    Open(PathBuf),
    Reopen(Box<Run>),
    /// Set up a comparison of these, and run it if none is still to be chosen.
    Compare(Vec<Source>),
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Tab {
    Start,
    Compare,
    Match,
    Delete,
    LookUp,
    Statements,
    History,
}

impl Tab {
    const ALL: [Tab; 7] = [
        Tab::Start,
        Tab::Compare,
        Tab::Match,
        Tab::Delete,
        Tab::LookUp,
        Tab::Statements,
        Tab::History,
    ];

    fn name(self) -> &'static str {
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

    fn purpose(self) -> &'static str {
        match self {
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

    fn title_ui(self, ui: &mut Ui) {
        ui.heading(if self == Tab::Start {
            "What do you need to do?"
        } else {
            self.name()
        });
        widgets::weak_line(ui, self.purpose());
    }

    fn screen(self) -> Box<dyn Screen> {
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

    fn sample(self) -> samples::Sample {
        match self {
            Tab::Compare => samples::ACCOUNTS,
            Tab::Match => samples::MONTH_END,
            Tab::Delete => samples::DELETE_LIST,
            Tab::LookUp => samples::SET,
            Tab::Statements => samples::STATEMENTS,
            _ => &[],
        }
    }

    /// The screen that sets up this task.
    fn of(task: &Task) -> Option<Tab> {
        match task {
            Task::Compare(_) => Some(Tab::Compare),
            Task::Subtract(_) => Some(Tab::Delete),
            Task::Statements(_) => Some(Tab::Statements),
            Task::Match(_) => Some(Tab::Match),
            Task::Pack => None,
        }
    }
}

/// The whole window.
pub struct App {
    shared: Shared,
    saved: Autosave<Settings>,
    tab: Tab,
    /// Indexed by [`Tab`].
    screens: Vec<Box<dyn Screen>>,
    error: Option<Error>,
}

impl App {
    /// A window with these files open, which keeps its settings in `home`.
    pub fn new(context: &Context, home: Home, files: Vec<PathBuf>) -> App {
        theme::install(context);
        let saved = Settings::load(&home);
        let settings = saved.get().clone();
        context.set_zoom_factor(settings.zoom.clamp(0.5, 3.0));
        let tab = if settings.starts_in_look_up && files.is_empty() {
            Tab::LookUp
        } else {
            Tab::Start
        };
        let mut app = App {
            shared: Shared { home, settings },
            saved,
            tab,
            screens: Tab::ALL.map(Tab::screen).into(),
            error: None,
        };
        for workspace in app
            .screens
            .iter_mut()
            .filter_map(|screen| screen.workspace())
        {
            workspace.job.budget = app.shared.settings.budget.clone();
        }
        app.error = files
            .iter()
            .try_for_each(|file| app.open_file(file, None))
            .err();
        app
    }

    /// Whether the screen in sight is waiting for work to finish.
    pub fn is_busy(&self) -> bool {
        self.screens[self.tab as usize].is_busy()
    }

    fn workspace(&mut self) -> Option<&mut Workspace> {
        self.screens[self.tab as usize].workspace()
    }

    /// Takes a job, a set or a source to the screen where it belongs.
    fn open_file(&mut self, path: &Path, pointer: Option<egui::Pos2>) -> Result<()> {
        let ends_in = |ending: &str| {
            path.extension()
                .is_some_and(|own| own.eq_ignore_ascii_case(ending))
        };
        if ends_in("toml") {
            return self.open_job(Job::load(path)?);
        }
        // A set is a source only where it joins files that are already there.
        let is_set = ends_in("dat") || path.ends_with(MANIFEST) || path.join(MANIFEST).exists();
        if self.tab == Tab::LookUp
            || (is_set
                && self
                    .workspace()
                    .is_none_or(|workspace| workspace.is_empty()))
        {
            self.shared.settings.add_set(path);
            self.tab = Tab::LookUp;
            return Ok(());
        }
        if self.workspace().is_none() {
            self.tab = if path.is_dir() {
                Tab::Statements
            } else {
                Tab::Compare
            };
        }
        if let Some(workspace) = self.workspace() {
            workspace.add_file(path.to_owned(), pointer);
        }
        Ok(())
    }

    fn open_job(&mut self, job: Job) -> Result<()> {
        self.tab = Tab::of(&job.task).ok_or_else(|| {
            Error::Setting("this job only packs a list, which the window has no screen for. Run it as a command".into())
        })?;
        job.check_source_count()?;
        job.location
            .as_ref()
            .inspect(|path| self.shared.settings.add_job(path));
        if let Some(workspace) = self.workspace() {
            workspace.open_job(job);
        }
        Ok(())
    }

    fn grant(&mut self, request: Request) -> Result<()> {
        match request {
            Request::Show(tab) => self.tab = tab,
            Request::Reopen(run) => self.open_job(run.reopen()?)?,
            Request::Open(path) => self.open_file(&path, None)?,
            Request::Compare(sources) => {
                self.tab = Tab::Compare;
                if let Some(workspace) = self.workspace() {
                    workspace.open_sources(sources);
                }
            }
            Request::Sample(tab, runs) => {
                let files = samples::unpack(tab.sample(), &self.shared.home)?;
                let files = if tab == Tab::Statements {
                    vec![files[0].with_file_name("").components().collect()]
                } else {
                    files
                };
                self.tab = tab;
                match self.workspace() {
                    Some(workspace) => {
                        workspace.open_files(files);
                        runs.then(|| workspace.run());
                    }
                    None => self.open_file(&files[0], None)?,
                }
            }
        }
        Ok(())
    }

    fn follow_input(&mut self, ui: &Ui) {
        let (dropped, pointer) =
            ui.input(|input| (input.raw.dropped_files.clone(), input.pointer.latest_pos()));
        if !dropped.is_empty() {
            self.error = dropped
                .iter()
                .try_for_each(|file| {
                    self.open_file(file.path(), pointer.filter(|_| dropped.len() == 1))
                })
                .err();
        }
        if ui.input(|input| input.key_pressed(Key::F5))
            && let Some(workspace) = self.workspace().filter(|workspace| !workspace.is_empty())
        {
            workspace.run();
        }
    }

    fn remember(&mut self, ui: &Ui) {
        let budget = self
            .workspace()
            .filter(|workspace| workspace.job.location.is_none())
            .map(|workspace| workspace.job.budget.clone());
        let (settings, zoom) = (&mut self.shared.settings, ui.ctx().zoom_factor());
        let size = ui.ctx().content_rect().size() * zoom;
        (settings.zoom, settings.window, settings.starts_in_look_up) = (
            zoom,
            settings::WindowSize {
                width: size.x.round(),
                height: size.y.round(),
            },
            self.tab == Tab::LookUp,
        );
        settings.budget = budget.unwrap_or_else(|| settings.budget.clone());
        ui.ctx().set_theme(settings.theme);
        if settings != self.saved.get() {
            self.saved.set(ui.ctx(), settings.clone());
        }
    }

    /// Draws one frame.
    pub fn show(&mut self, ui: &mut Ui) {
        self.follow_input(ui);
        rail::ui(ui, &mut self.tab, &mut self.shared.settings);
        CentralPanel::default_margins()
            .frame(
                Frame::new()
                    .fill(theme::palette(ui).page)
                    .inner_margin(theme::MARGIN),
            )
            .show(ui, |ui| {
                if let Some(error) = &self.error
                    && widgets::notice(
                        ui,
                        theme::palette(ui).loss,
                        &widgets::sentence(error),
                        |ui| ui.button("Dismiss").clicked(),
                    )
                {
                    self.error = None;
                }
                if let Some(request) = ui
                    .push_id(self.tab.name(), |ui| {
                        self.screens[self.tab as usize].ui(ui, &mut self.shared)
                    })
                    .inner
                {
                    self.error = self.grant(request).err();
                    ui.ctx().request_repaint();
                }
            });
        self.remember(ui);
        if self.is_busy() {
            ui.ctx()
                .request_repaint_after(std::time::Duration::from_millis(30));
        }
    }
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }
}
