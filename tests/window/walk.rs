//! Operates every control on every screen, and fails if the window hangs or anything panics.
//!
//! The walk has no list of screens or controls. It takes the screens from the rail, and the
//! controls from the accessibility tree. A control that appears only after another was operated
//! is queued with the route that led to it. Every route starts from a new window, so that the
//! route named in a failure is all that it takes to repeat it.
//!
//! `cargo test --test window walk -- --nocapture` shows how many controls were reached.

mod controls;
mod process;
mod route;
mod watchdog;

use std::collections::{BTreeMap, HashSet, VecDeque};

use egui::Key;

use crate::user::User;
use controls::{Control, ControlId};
use route::{Route, Stage, Step};
use watchdog::Watchdog;

/// The fewest controls that the walk must reach on a screen, and in all. They are well below what
/// it does reach, and are there to catch a walk that has gone blind.
const FEWEST_ON_A_SCREEN: usize = 15;
const FEWEST_IN_ALL: usize = 600;

#[test]
fn every_control_on_every_screen_can_be_operated() {
    process::run_in_scratch_folder(|| {
        let mut walk = Walk::new();
        let screens = controls::screens(&User::new());
        for screen in &screens {
            walk.cover_screen(screen);
        }
        walk.check_reach(&screens);
    });
}

/// Extends a route by a click in each grid. Some controls need that, as a match by hand does.
fn with_a_row_of_each_grid(mut route: Route, user: &User) -> Route {
    for control in controls::in_window(user) {
        if control.is_first_row_of_a_grid() {
            route = route.followed_by(Step::Click(control));
        }
    }
    route
}

struct Walk {
    watchdog: Watchdog,
    /// The routes still to take, shortest first.
    queue: VecDeque<Route>,
    /// The controls of the present screen that have been queued.
    queued: HashSet<ControlId>,
    /// How many controls were operated, by screen and stage.
    reached: BTreeMap<String, BTreeMap<Stage, usize>>,
}

impl Walk {
    fn new() -> Walk {
        Walk {
            watchdog: Watchdog::start(),
            queue: VecDeque::new(),
            queued: HashSet::new(),
            reached: BTreeMap::new(),
        }
    }

    fn cover_screen(&mut self, screen: &str) {
        self.queued.clear();
        for stage in Stage::ALL {
            let route = Route::to(screen, stage);
            let user = route.take(&self.watchdog);
            assert_eq!(controls::current_screen(&user), screen);
            // The rail is the same everywhere, so it is operated only once.
            let includes_rail = self.reached.is_empty();
            // What a stage shows at first is operated there, even if an earlier stage has it too.
            for control in controls::in_window(&user) {
                if includes_rail || !control.is_in_rail {
                    self.enqueue(&route, control);
                }
            }
            self.queue.push_back(with_a_row_of_each_grid(route, &user));
        }
        while let Some(route) = self.queue.pop_front() {
            self.explore(&route);
        }
    }

    /// Takes a route, and queues the controls that come into sight at its end.
    fn explore(&mut self, route: &Route) {
        let mut user = route.take(&self.watchdog);
        self.enqueue_new_controls(route, &user);

        // A setting reaches the workers only when the job runs, and may bring up a question there.
        if route.stage == Stage::WithFiles {
            let run = Step::Press(Key::F5);
            let route = route.followed_by(run.clone());
            self.watchdog.now_at(&route);
            run.perform(&mut user);
            self.enqueue_new_controls(&route, &user);
        }
    }

    fn enqueue_new_controls(&mut self, route: &Route, user: &User) {
        // A control may lead to another screen, which has its own turn.
        if controls::current_screen(user) != route.screen {
            return;
        }
        for control in controls::in_window(user) {
            if !control.is_in_rail && !self.queued.contains(&control.id) {
                self.enqueue(route, control);
            }
        }
    }

    fn enqueue(&mut self, route: &Route, control: Control) {
        self.queued.insert(control.id.clone());
        let stages = self.reached.entry(route.screen.clone()).or_default();
        *stages.entry(route.stage).or_default() += 1;
        for step in Step::all_for(control) {
            self.queue.push_back(route.followed_by(step));
        }
    }

    fn check_reach(&self, screens: &[String]) {
        let mut total = 0;
        for screen in screens {
            let stages = &self.reached[screen];
            let count: usize = stages.values().sum();
            println!("{screen}: {count} controls, {stages:?}");
            assert_eq!(stages.len(), Stage::ALL.len(), "{screen} has a bare stage");
            assert!(count >= FEWEST_ON_A_SCREEN, "too few controls on {screen}");
            total += count;
        }
        assert!(total >= FEWEST_IN_ALL, "only {total} controls in all");
    }
}
