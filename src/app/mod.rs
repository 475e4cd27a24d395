//! The window. It edits and runs a [`Job`], and holds no reconciliation logic itself.

mod compare;
mod delete;
mod history;
mod icons;
mod launch;
mod look_up;
mod matching;
mod parts;
mod rail;
mod recent_jobs;
mod releases;
mod samples;
mod settings;
mod start;
mod statements;
mod stopped_watches;
mod tab;
mod theme;
mod workspace;

use std::path::{Path, PathBuf};
use std::time::Duration;

use egui::{CentralPanel, Context, Frame, Key, Pos2, Ui};

pub use launch::open;
pub(crate) use launch::show_failure;
pub use parts::file_dialog::turn_off_file_dialogs;

use crate::error::{Error, Result};
use crate::home::Home;
use crate::job::{Job, Run};
use crate::lookup::Picked;
use crate::reading::Source;
use parts::autosave::Autosave;
use parts::widgets;
use settings::Settings;
use stopped_watches::StoppedWatches;
use tab::Tab;
use workspace::Workspace;

/// A stored zoom is held to these, so that a damaged setting cannot make the window unusable.
const LEAST_ZOOM: f32 = 0.5;
const MOST_ZOOM: f32 = 3.0;
/// How soon the window is drawn again while its screen waits for work.
const BUSY_REPAINT: Duration = Duration::from_millis(30);

/// What one tab shows. A screen keeps its state while another is in sight.
trait Screen {
    /// Draws one frame, and returns what the user asked for that only the window can do.
    fn ui(&mut self, ui: &mut Ui, shared: &mut Shared) -> Option<Request>;

    /// Returns the workspace in which it sets up a job, if it runs one.
    fn workspace(&mut self) -> Option<&mut Workspace> {
        None
    }

    /// Returns whether work is going on whose result it will show.
    fn is_busy(&self) -> bool {
        false
    }
}

/// The state that belongs to the window, and that every screen may read and change.
struct Shared {
    /// The user's folder, for history, samples and the notes of jobs that are not saved.
    home: Home,
    /// The user's settings. The window saves them after any frame that changed them.
    settings: Settings,
    /// The watches that are held or have failed, in this window or under a scheduler.
    stopped_watches: StoppedWatches,
}

/// Something that a screen asks the window to do, because it involves another screen.
enum Request {
    /// Go to this tab.
    Show(Tab),
    /// Open this tab's sample.
    Sample(Tab, AfterOpening),
    /// Go to Compare, and make its job a roll-forward.
    RollForward,
    /// Open the sample of a roll-forward.
    RollForwardSample(AfterOpening),
    /// Open a job, a set or a source on the screen where it belongs.
    Open(PathBuf),
    /// Open the job of a past run, and run it again.
    Reopen(Box<Run>),
    /// Set up a comparison of these sources, and run it if none is still to be chosen.
    Compare(Vec<Source>),
}

/// What happens once a sample is open.
#[derive(Clone, Copy, PartialEq)]
enum AfterOpening {
    /// Its job runs at once.
    Run,
    /// Its job waits for the user to run it.
    Wait,
}

/// The whole window.
pub struct App {
    shared: Shared,
    saved_settings: Autosave<Settings>,
    tab: Tab,
    /// Indexed by [`Tab`].
    screens: Vec<Box<dyn Screen>>,
    /// Why the last file or request could not be opened.
    error: Option<Error>,
}

impl App {
    /// Makes a window with these files open, which keeps its settings in `home`.
    pub fn new(context: &Context, home: Home, files: Vec<PathBuf>) -> App {
        theme::install(context);
        let saved_settings = Settings::load(&home);
        let settings = saved_settings.get().clone();
        context.set_zoom_factor(settings.zoom.clamp(LEAST_ZOOM, MOST_ZOOM));
        let mut screens = Vec::from(Tab::ALL.map(Tab::screen));
        for screen in &mut screens {
            if let Some(workspace) = screen.workspace() {
                workspace.job.budget = settings.budget.clone();
            }
        }
        let tab = if settings.starts_in_look_up && files.is_empty() {
            Tab::LookUp
        } else {
            Tab::Start
        };
        let mut app = App {
            shared: Shared {
                home,
                settings,
                stopped_watches: StoppedWatches::default(),
            },
            saved_settings,
            tab,
            screens,
            error: None,
        };
        app.error = app.open_files(&files, None).err();
        app
    }

    /// Returns whether the screen in sight is waiting for work to finish.
    pub fn is_busy(&self) -> bool {
        self.screens[self.tab as usize].is_busy()
    }

    /// Draws one frame.
    pub fn show(&mut self, ui: &mut Ui) {
        launch::fit_screen(ui.ctx());
        self.follow_input(ui);
        let shared = &mut self.shared;
        shared
            .stopped_watches
            .keep_up_to_date(ui.ctx(), &shared.home);
        if let Some(request) = rail::ui(ui, &mut self.tab, shared) {
            self.error = self.carry_out(request).err();
        }
        let page = Frame::new()
            .fill(theme::palette(ui).page)
            .inner_margin(theme::MARGIN);
        CentralPanel::default_margins().frame(page).show(ui, |ui| {
            self.notices_ui(ui);
            self.screen_ui(ui);
        });
        self.save_settings(ui.ctx());
        if self.is_busy() {
            ui.ctx().request_repaint_after(BUSY_REPAINT);
        }
    }

    fn notices_ui(&mut self, ui: &mut Ui) {
        let palette = theme::palette(ui);
        if let Some(error) = &self.error
            && widgets::dismissable_notice(ui, palette.loss, &error.sentence())
        {
            self.error = None;
        }
        let damage = &mut self.shared.stopped_watches.damage_notices;
        damage.retain(|notice| !widgets::dismissable_notice(ui, palette.changed, notice));
    }

    fn screen_ui(&mut self, ui: &mut Ui) {
        let screen = &mut self.screens[self.tab as usize];
        let drawn = ui.push_id(self.tab.name(), |ui| {
            widgets::with_least_room(ui, self.tab.least_room(), |ui| {
                screen.ui(ui, &mut self.shared)
            })
        });
        if let Some(request) = drawn.inner {
            self.error = self.carry_out(request).err();
            ui.ctx().request_repaint();
        }
    }

    /// Returns the workspace of the screen in sight, if that has one.
    fn workspace(&mut self) -> Option<&mut Workspace> {
        self.screens[self.tab as usize].workspace()
    }

    /// Opens dropped files, and runs the job on F5.
    fn follow_input(&mut self, ui: &Ui) {
        let dropped: Vec<PathBuf> = ui.input(|input| {
            let files = &input.raw.dropped_files;
            files.iter().map(|file| file.path().to_owned()).collect()
        });
        if !dropped.is_empty() {
            let pointer = ui.input(|input| input.pointer.latest_pos());
            self.error = self.open_files(&dropped, pointer).err();
        }
        if ui.input(|input| input.key_pressed(Key::F5))
            && let Some(workspace) = self.workspace()
            && !workspace.is_empty()
        {
            workspace.run();
        }
    }

    fn carry_out(&mut self, request: Request) -> Result<()> {
        match request {
            Request::Show(tab) => {
                self.tab = tab;
                if let Some(workspace) = self.workspace()
                    && workspace.is_empty()
                {
                    workspace.set_rolls_forward(false);
                }
            }
            Request::RollForward => {
                self.tab = Tab::Compare;
                if let Some(workspace) = self.workspace() {
                    workspace.set_rolls_forward(true);
                }
            }
            Request::RollForwardSample(after_opening) => {
                let files = samples::unpack(samples::ROLL_FORWARD, &self.shared.home)?;
                self.tab = Tab::Compare;
                if let Some(workspace) = self.workspace() {
                    workspace.open_roll_forward(files);
                }
                self.follow_opening(after_opening);
            }
            Request::Reopen(run) => self.open_job(run.reopen()?)?,
            Request::Open(path) => self.open_file(&path, None)?,
            Request::Compare(sources) => {
                self.tab = Tab::Compare;
                if let Some(workspace) = self.workspace() {
                    workspace.open_sources(sources);
                }
            }
            Request::Sample(tab, after_opening) => {
                self.open_sample(tab)?;
                self.follow_opening(after_opening);
            }
        }
        Ok(())
    }

    fn follow_opening(&mut self, after_opening: AfterOpening) {
        if after_opening == AfterOpening::Run
            && let Some(workspace) = self.workspace()
        {
            workspace.run();
        }
    }

    fn open_sample(&mut self, tab: Tab) -> Result<()> {
        let mut files = samples::unpack(tab.sample(), &self.shared.home)?;
        // The source of Statements is the folder that its sample files are in.
        if tab == Tab::Statements {
            files.truncate(1);
            files[0].pop();
        }
        self.tab = tab;
        match self.workspace() {
            Some(workspace) => workspace.open_files(files),
            None => self.open_file(&files[0], None)?,
        }
        Ok(())
    }

    fn open_files(&mut self, paths: &[PathBuf], pointer: Option<Pos2>) -> Result<()> {
        let is_table =
            |path: &PathBuf| path.is_file() && !has_ending(path, "toml") && !is_set(path);
        if paths.len() > 1 && paths.iter().all(is_table) && self.tab != Tab::LookUp {
            // The panels of a screen that was not shown are not what the pointer is over.
            let pointer = pointer.filter(|_| self.workspace().is_some());
            if self.workspace().is_none() {
                self.tab = Tab::Compare;
            }
            if let Some(workspace) = self.workspace() {
                workspace.add_files(paths.to_vec(), pointer);
            }
            return Ok(());
        }
        for path in paths {
            self.open_file(path, pointer.filter(|_| paths.len() == 1))?;
        }
        Ok(())
    }

    /// Takes a job, a set or a source to the screen where it belongs.
    fn open_file(&mut self, path: &Path, pointer: Option<Pos2>) -> Result<()> {
        if has_ending(path, "toml") && !is_set(path) {
            return self.open_job(Job::load(path)?);
        }
        // A set is a source only where it joins files that are already there.
        let joins_files = self
            .workspace()
            .is_some_and(|workspace| !workspace.is_empty());
        if self.tab == Tab::LookUp || (is_set(path) && !joins_files) {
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
            workspace.add_files(vec![path.to_owned()], pointer);
        }
        Ok(())
    }

    fn open_job(&mut self, job: Job) -> Result<()> {
        let Some(tab) = Tab::of(&job.task) else {
            return Err(Error::Setting(
                "this job only packs a list, which the window has no screen for. \
                 Run it as a command"
                    .into(),
            ));
        };
        self.tab = tab;
        job.check_source_count()?;
        if let Some(path) = &job.location {
            self.shared.settings.add_job(path);
        }
        if let Some(workspace) = self.workspace() {
            workspace.open_job(job);
        }
        Ok(())
    }

    /// Brings the settings up to date with the window, and saves them if that changed any.
    fn save_settings(&mut self, context: &Context) {
        // A saved job's budget is its own, and does not become the budget of new jobs.
        if let Some(workspace) = self.workspace()
            && workspace.job.location.is_none()
        {
            self.shared.settings.budget = workspace.job.budget.clone();
        }
        let settings = &mut self.shared.settings;
        settings.zoom = context.zoom_factor();
        let size = context.content_rect().size() * settings.zoom;
        settings.window = settings::WindowSize {
            width: size.x.round(),
            height: size.y.round(),
        };
        settings.starts_in_look_up = self.tab == Tab::LookUp;
        context.set_theme(settings.theme);
        if settings != self.saved_settings.get() {
            self.saved_settings.set(context, settings.clone());
        }
    }
}

fn has_ending(path: &Path, ending: &str) -> bool {
    path.extension()
        .is_some_and(|own| own.eq_ignore_ascii_case(ending))
}

/// Returns whether the path is that of a packed set, a dataset or a file of a dataset.
fn is_set(path: &Path) -> bool {
    has_ending(path, "dat") || Picked::new(path).is_dataset()
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }
}
