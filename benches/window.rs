//! Times the window's own work on ten million keys: the run beside the command's, each frame of
//! scrolling, and a search, a sort and a filter. Drawing the frame is the graphics card's work,
//! and is left out. Before that, it times decisions on a match of 100,000 rows a side.
//!
//! `cargo bench --bench window [-- KEYS]`, or `-- decisions [ROWS]` for those alone

mod common;

use std::fmt::Write;
use std::path::{Path, PathBuf};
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
const MATCH_ROWS: u64 = 100_000;
const DECISIONS: usize = 9;

fn is_busy(window: &Window) -> bool {
    window.state().as_ref().is_some_and(App::is_busy)
}

/// Runs frames until the window has no work left, and returns how long that took.
fn settle(window: &mut Window) -> Duration {
    let started = Instant::now();
    window.run_steps(3);
    while is_busy(window) {
        std::thread::sleep(FRAME);
        window.step();
    }
    let took = started.elapsed();
    window.run_steps(2);
    took
}

fn main() -> Fallible<()> {
    let size: Option<u64> = std::env::args().find_map(|argument| argument.parse().ok());
    let keys = size.unwrap_or(10_000_000);
    let folder = tempfile::tempdir()?;
    if std::env::args().any(|argument| argument == "decisions") {
        return decide(folder.path(), size.unwrap_or(MATCH_ROWS));
    }
    decide(folder.path(), MATCH_ROWS)?;
    for (name, one_in) in [("1%", 100), ("all", 1)] {
        let files = write_pair(folder.path(), keys, one_in)?;
        let command = best_of(|| {
            run_command(
                folder.path(),
                "compare a.csv b.csv --key reference --sum amount --json",
            )
        })?;
        let mut window = open(&files);
        window.key_press(Key::F5);
        settle(&mut window);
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
    // The files are surveyed again first, which shows no progress above a result.
    let shows_progress = |window: &Window| window.query_by_label("Cancel").is_some();
    while is_busy(window) && !shows_progress(window) {
        window.step();
    }
    while shows_progress(window) {
        std::thread::sleep(FRAME);
        window.step();
    }
    let took = started.elapsed();
    settle(window);
    took
}

fn open(files: &[PathBuf]) -> Window<'_> {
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

/// Writes a saved match in which 5% of the rows are suggested, and 20% stay open.
fn write_match(folder: &Path, rows: u64) -> Fallible<PathBuf> {
    let mut texts = [(); 2].map(|()| String::from("date,reference,description,amount\n"));
    let mut rng = fastrand::Rng::with_seed(1);
    for row in 0..rows {
        let cents = rng.u64(10_000..900_000_000);
        let month_and_day = format!("{:02}-{:02}", rng.u8(1..13), rng.u8(1..29));
        let party: String = (0..8).map(|_| rng.lowercase()).collect();
        for (side, text) in texts.iter_mut().enumerate() {
            let year = if row % 20 < 4 { 2026 - 2 * side } else { 2026 };
            let reference = match row % 20 {
                0..4 => String::new(),
                4 => format!("ASK-{row}"),
                _ => format!("INV-{row}"),
            };
            let amount = format!("{}.{:02}", cents / 100, cents % 100);
            writeln!(text, "{year}-{month_and_day},{reference},{party},{amount}")?;
        }
    }
    let files = ["bank.csv", "ledger.csv"].map(|name| folder.join(name));
    for (file, text) in files.iter().zip(texts) {
        std::fs::write(file, text)?;
    }
    let rule = "bank_contains = 'ASK'\nsuggest = true\n\
                columns = [{ bank = 'reference', ledger = 'reference' }]";
    let options = tieout::Match::default().with_rule(toml::from_str(rule)?);
    let path = folder.join("match.toml");
    tieout::Job::new(tieout::Task::Match(Box::new(options)), files).save(&path)?;
    Ok(path)
}

/// Returns the time from an action to the frame that no longer shows the headline from before it.
fn time_decision(window: &mut Window, act: impl FnOnce(&mut Window)) -> Duration {
    let headline = |window: &Window| window.get_by_label_contains(" are matched; ").value();
    let before = headline(window);
    act(window);
    let started = Instant::now();
    while headline(window) == before {
        assert!(started.elapsed().as_secs() < 60, "nothing was decided");
        window.step();
    }
    let took = started.elapsed();
    settle(window);
    took
}

/// Times each kind of decision, and the ranking of a ticked row's candidates.
fn decide(folder: &Path, rows: u64) -> Fallible<()> {
    let job = [write_match(folder, rows)?];
    let window = &mut open(&job);
    let report = |name: &str, mut times: Vec<Duration>| {
        times.sort();
        let (median, most) = (times[times.len() / 2], times[times.len() - 1]);
        println!("{rows} rows a side, {name}: median {median:.1?}, at most {most:.1?}");
    };

    let (mut rankings, mut matches) = (Vec::new(), Vec::new());
    for _ in 0..DECISIONS {
        window.get_by_label("Open at the bank, rows").focus();
        window.step();
        window.key_press(Key::Home);
        window.key_press(Key::Space);
        rankings.push(settle(window));
        matches.push(time_decision(window, |window| window.key_press(Key::Enter)));
    }
    report("rank a row's candidates", rankings);
    report("match by hand", matches);

    for (status, button, count) in [
        (" Matched", "Unmatch", DECISIONS),
        (" Suggested", "Reject", DECISIONS),
        (" Suggested", "Accept all", 1),
        (" Matched", "Unmatch", DECISIONS),
    ] {
        window.get_by_label_contains(status).click();
        settle(window);
        let click = |window: &mut Window| window.get_by_label_contains(button).click();
        let times = (0..count).map(|_| time_decision(window, click)).collect();
        report(button, times);
    }
    Ok(())
}
