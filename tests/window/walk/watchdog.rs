//! Ends the process when the window hangs or any thread panics, and names the route that did it.

use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{panic, process, thread};

use parking_lot::Mutex;

use super::route::Route;

/// A route takes well under a second, so this allows for a very busy machine.
const LONGEST_ROUTE: Duration = Duration::from_secs(45);

pub struct Watchdog {
    position: Arc<Mutex<Position>>,
}

/// The route that the walk is on, and since when.
struct Position {
    route: String,
    since: Instant,
}

impl Watchdog {
    /// Starts to watch. This replaces the panic hook, so the test needs a process of its own.
    pub fn start() -> Watchdog {
        let position = Arc::new(Mutex::new(Position {
            route: "the first window".to_owned(),
            since: Instant::now(),
        }));
        watch_for_panics(position.clone());
        watch_for_hangs(position.clone());
        Watchdog { position }
    }

    pub fn now_at(&self, route: &Route) {
        *self.position.lock() = Position {
            route: route.to_string(),
            since: Instant::now(),
        };
    }
}

/// The hook also sees a worker's panic, which the window would catch and show as a failed job.
fn watch_for_panics(position: Arc<Mutex<Position>>) {
    let print_panic = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        print_panic(panic);
        fail("A thread panicked", &position.lock());
    }));
}

fn watch_for_hangs(position: Arc<Mutex<Position>>) {
    thread::spawn(move || {
        loop {
            thread::sleep(Duration::from_secs(1));
            let position = position.lock();
            if position.since.elapsed() > LONGEST_ROUTE {
                fail("The window hung, or a control never came,", &position);
            }
        }
    });
}

fn fail(what: &str, position: &Position) -> ! {
    eprintln!("{what} on this route: {}", position.route);
    process::exit(1);
}
