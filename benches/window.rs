//! Times the window's own work on a result of ten million keys: each frame of scrolling, and a
//! search, a sort and a filter. Drawing the frame is the graphics card's work, and is left out.
//!
//! `cargo bench --bench window [-- KEYS]`

use std::io::Write;
use std::time::{Duration, Instant};

use egui::{Event, Key, Modifiers};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use tieout::Home;
use tieout::app::App;

fn settle(window: &mut Harness<Option<App>>) -> Duration {
    let started = Instant::now();
    window.run_steps(3);
    while window.state().as_ref().is_some_and(App::is_busy) {
        std::thread::sleep(Duration::from_millis(16));
        window.step();
    }
    let took = started.elapsed();
    window.run_steps(2);
    took
}

fn main() -> std::io::Result<()> {
    let keys: u64 = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(10_000_000);
    let folder = tempfile::tempdir()?;
    let files = ["a.csv", "b.csv"].map(|name| folder.path().join(name));
    for (shift, path) in (0..).zip(&files) {
        let mut out = std::io::BufWriter::new(std::fs::File::create(path)?);
        writeln!(out, "account,holder,opened,balance")?;
        (0..keys).try_for_each(|n| {
            writeln!(
                out,
                "A{n:09},Holder {},2026-03-{:02},{}.{:02}",
                n % 977,
                1 + n % 28,
                n % 9973 + shift * (1 + n % 89),
                n % 100
            )
        })?;
        out.flush()?;
    }
    let home = Home::at(folder.path().join("home"));
    let draw = |ui: &mut egui::Ui, app: &mut Option<App>| match app {
        Some(app) => app.show(ui),
        None => *app = Some(App::new(ui.ctx(), home.clone(), files.to_vec())),
    };
    let mut window = Harness::builder().with_size([1920.0, 1080.0]).build_ui_state(draw, None);
    settle(&mut window);
    window.key_press(Key::F5);
    println!("{keys} keys, all changed: compared and charted in {:.1?}", settle(&mut window));

    window.get_by_label("Keys").focus();
    window.key_press(Key::End);
    settle(&mut window);
    window.get_by_label_contains(&format!("Changed, A{:09}", keys - 1));
    let mut frames: Vec<_> = (0..600)
        .map(|_| {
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
        })
        .collect();
    frames.sort();
    println!("a new page in every frame: median {:.1?}, 99th percentile {:.1?}", frames[300], frames[594]);

    window.get_by_label("Search").focus();
    window.step();
    window.event(Event::Paste("holder 976".into()));
    println!("search {:.1?}", settle(&mut window));
    for (name, label) in [("filter by a chart's bar", "-10 to -1:"), ("sort by difference", "Difference in Keys")] {
        window.get_by_label("Clear filters").click();
        settle(&mut window);
        window.get_by_label_contains(label).click();
        println!("{name} {:.1?}", settle(&mut window));
    }
    Ok(())
}
