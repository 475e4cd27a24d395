//! Times the window's own work on ten million keys: the run beside the command's, each frame of
//! scrolling, and a search, a sort and a filter. Drawing the frame is the graphics card's work,
//! and is left out.
//!
//! `cargo bench --bench window [-- KEYS]`

mod common;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use common::{Fallible, best_of, run_command, write_pair};
use egui::{Event, Key, Modifiers};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use tieout::Home;
use tieout::app::App;

type Window<'a> = Harness<'a, Option<App>>;

/// One frame at 60 frames a second.
const FRAME: Duration = Duration::from_millis(16);

const SCROLLED_FRAMES: usize = 600;

/// Runs frames until the window has no work left, and returns how long that took.
fn settle(window: &mut Window) -> Duration {
    let started = Instant::now();
    window.run_steps(3);
    while window.state().as_ref().is_some_and(App::is_busy) {
        std::thread::sleep(FRAME);
        window.step();
    }
    let took = started.elapsed();
    window.run_steps(2);
    took
}

fn main() -> Fallible<()> {
    let keys: u64 = std::env::args()
        .find_map(|argument| argument.parse().ok())
        .unwrap_or(10_000_000);
    let folder = tempfile::tempdir()?;
    for (name, one_in) in [("1%", 100), ("all", 1)] {
        let files = write_pair(folder.path(), keys, one_in)?;
        let command = best_of(|| {
            run_command(
                folder.path(),
                "compare a.csv b.csv --key reference --sum amount --json",
            )
        })?;
        let mut window = open(&files);
        let run = (0..3).map(|_| run(&mut window)).min().unwrap_or_default();
        println!(
            "{keys} keys, {name} changed: window {run:.2?}, {:.2} times the command",
            run.div_duration_f64(command)
        );
        if one_in == 1 {
            explore(&mut window, keys);
        }
    }
    Ok(())
}

/// Returns the time from the key press to the first frame with the new result.
fn run(window: &mut Window) -> Duration {
    window.key_press(Key::F5);
    let started = Instant::now();
    window.run_steps(2);
    while window.query_by_label("Cancel").is_some() {
        std::thread::sleep(FRAME);
        window.step();
    }
    let took = started.elapsed();
    settle(window);
    took
}

fn open(files: &[PathBuf; 2]) -> Window<'_> {
    let draw = |ui: &mut egui::Ui, app: &mut Option<App>| match app {
        Some(app) => app.show(ui),
        None => {
            *app = Some(App::new(
                ui.ctx(),
                Home::at(files[0].with_file_name("home")),
                files.to_vec(),
            ))
        }
    };
    let mut window = Harness::builder()
        .with_size([1920.0, 1080.0])
        .build_ui_state(draw, None);
    settle(&mut window);
    window
}

/// Returns the time to lay out one frame that scrolls up by a page.
fn page_up(window: &mut Window) -> Duration {
    let started = Instant::now();
    window.event(Event::Key {
        key: Key::PageUp,
        physical_key: None,
        pressed: true,
        repeat: true,
        modifiers: Modifiers::NONE,
    });
    window.step();
    window.ctx.tessellate(window.output().shapes.clone(), 1.0);
    started.elapsed()
}

/// Times scrolling, a search, a filter and a sort.
fn explore(window: &mut Window, keys: u64) {
    window.get_by_label("Keys").focus();
    window.key_press(Key::End);
    settle(window);
    window.get_by_label_contains(&format!("Changed, R{:09}", keys - 1));
    let mut frames: Vec<_> = (0..SCROLLED_FRAMES).map(|_| page_up(window)).collect();
    frames.sort();
    println!(
        "a new page in every frame: median {:.1?}, 99th percentile {:.1?}",
        frames[SCROLLED_FRAMES / 2],
        frames[SCROLLED_FRAMES * 99 / 100]
    );

    window.get_by_label("Search").focus();
    window.step();
    window.event(Event::Paste("holder 976".into()));
    println!("search {:.1?}", settle(window));
    for (name, label) in [
        ("filter by a chart's bar", "-10 to -1:"),
        ("sort by difference", "First less second in Keys"),
    ] {
        window.get_by_label("Clear filters").click();
        settle(window);
        window.get_by_label_contains(label).click();
        println!("{name} {:.1?}", settle(window));
    }
}
