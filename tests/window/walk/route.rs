//! The way from a new window to a control: a screen, a stage of work on it, and then some steps.

use std::time::Duration;
use std::{env, fmt, thread};

use egui::{Event, Key, MissingGlyphPolicy, Modifiers};
use egui_kittest::Node;
use egui_kittest::kittest::Queryable;

use super::controls::{self, Control, RAIL_PREFIX};
use super::watchdog::Watchdog;
use crate::user::User;

/// What is typed into each field: a number, and words that are no number, date or existing file.
/// Neither may be an absolute path, since the walk confirms dialogs that write files.
const TYPED_TEXTS: [&str; 2] = ["2", "café au lait"];

/// IDs for a screen that waits for a question. The sample set holds the first of them.
const QUESTION: &str = "u-17\nu-404";

/// How far the work on a screen has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Empty,
    WithFiles,
    WithResult,
}

impl Stage {
    pub const ALL: [Stage; 3] = [Stage::Empty, Stage::WithFiles, Stage::WithResult];
}

#[derive(Clone)]
pub struct Route {
    pub screen: String,
    pub stage: Stage,
    steps: Vec<Step>,
}

impl Route {
    /// Returns the route that ends as soon as the screen is at this stage.
    pub fn to(screen: &str, stage: Stage) -> Route {
        Route {
            screen: screen.to_owned(),
            stage,
            steps: Vec::new(),
        }
    }

    pub fn followed_by(&self, step: Step) -> Route {
        let mut route = self.clone();
        route.steps.push(step);
        route
    }

    /// Opens a new window, and takes it to the end of the route.
    pub fn take(&self, watchdog: &Watchdog) -> User {
        watchdog.now_at(self);
        let mut user = User::new();
        // A wrong encoding gives any characters. The window draws a box for one that its fonts
        // lack, whereas the harness would panic.
        let context = &user.window.ctx;
        context.set_missing_glyph_policy(MissingGlyphPolicy::Tofu);
        // A file that one route writes under a relative path must not be there for the next.
        env::set_current_dir(user.folder.path()).unwrap();
        match self.stage {
            Stage::Empty => self.go_to_screen(&mut user),
            Stage::WithFiles => self.open_sample(&mut user),
            Stage::WithResult => self.get_result(&mut user),
        }
        for step in &self.steps {
            step.perform(&mut user);
        }
        user
    }

    fn go_to_screen(&self, user: &mut User) {
        click_named(user, &format!("{RAIL_PREFIX}{}", self.screen));
    }

    fn open_sample(&self, user: &mut User) {
        if self.has_sample(user) {
            self.go_to_screen(user);
            click_named(user, "Try a sample");
        } else {
            run_any_sample(user);
            self.go_to_screen(user);
        }
    }

    fn get_result(&self, user: &mut User) {
        if self.has_sample(user) {
            // The start screen runs a sample at once.
            click_named(user, &self.sample_button());
            user.type_text(QUESTION);
        } else {
            // A screen with no sample of its own shows what was done on others: jobs and runs.
            run_any_sample(user);
            user.press_with(Modifiers::COMMAND, Key::S);
            click_named(user, "Save");
            user.press(Key::F5);
            self.go_to_screen(user);
        }
    }

    /// Returns whether the start screen, which must be in sight, offers a sample of this screen.
    fn has_sample(&self, user: &User) -> bool {
        user.window.query_by_label(&self.sample_button()).is_some()
    }

    fn sample_button(&self) -> String {
        format!("Sample of {}", self.screen)
    }
}

impl fmt::Display for Route {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} ({:?})", self.screen, self.stage)?;
        for step in &self.steps {
            write!(formatter, " > {step}")?;
        }
        Ok(())
    }
}

fn run_any_sample(user: &mut User) {
    let first_sample = user.window.get_all_by_label_contains("Sample of").next();
    first_sample.unwrap().click_accesskit();
    user.wait();
}

fn click_named(user: &mut User, name: &str) {
    user.window.get_by_label(name).click_accesskit();
    user.wait();
}

/// One thing that the user does.
#[derive(Clone)]
pub enum Step {
    Click(Control),
    /// Focuses a field, replaces its text and presses Enter.
    Type(Control, &'static str),
    Press(Key),
}

impl Step {
    /// Returns the ways in which a control is operated.
    pub fn all_for(control: Control) -> Vec<Step> {
        if !control.is_text_field {
            return vec![Step::Click(control)];
        }
        let steps = TYPED_TEXTS.map(|text| Step::Type(control.clone(), text));
        steps.into()
    }

    pub fn perform(&self, user: &mut User) {
        match self {
            Step::Click(control) => {
                let widget = wait_for(user, control);
                // The pointer brings up the tooltip. The click is a screen reader's, which also
                // reaches a control that is scrolled out of sight.
                widget.hover();
                widget.click_accesskit();
                user.wait();
            }
            Step::Type(control, text) => {
                wait_for(user, control).focus();
                user.window.key_press_modifiers(Modifiers::COMMAND, Key::A);
                user.window.event(Event::Text(text.to_string()));
                user.press(Key::Enter);
            }
            Step::Press(key) => user.press(*key),
        }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Step::Click(control) => write!(formatter, "click {:?}", control.name),
            Step::Type(control, text) => write!(formatter, "type {text:?} in {:?}", control.name),
            Step::Press(key) => write!(formatter, "press {key:?}"),
        }
    }
}

/// Returns a control's widget. One that comes with a timer, as a notice of a changed file does,
/// may be later than when it was first seen. If it never comes, the watchdog ends the wait.
fn wait_for<'a>(user: &'a mut User, control: &Control) -> Node<'a> {
    while controls::find(user, control).is_none() {
        thread::sleep(Duration::from_millis(20));
        user.wait();
    }
    controls::find(user, control).unwrap()
}
