//! Times the timeline, and the merging of ten years of daily statements.
//!
//! `cargo bench --no-default-features --bench timeline`

use std::hint::black_box;
use std::time::Instant;

use tieout::timeline::{Slot, Timeline};
use tieout::{Control, Job, Task};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut versions: Vec<u32> = (0..100_000).collect();
    random.shuffle(&mut versions);
    for (shape, longest) in [("short", 100), ("long", 1_000_000)] {
        let (started, mut timeline) = (Instant::now(), Timeline::new());
        for version in &versions {
            let start = random.u32(..1_000_000);
            timeline.add(
                start..start + random.u32(1..longest),
                *version,
                Slot::WHOLE,
                (),
            )?;
        }
        // The first lookup works out who owns what, so it counts as adding.
        black_box(timeline.lookup(0..1));
        let (adding, started) = (started.elapsed(), Instant::now());
        (0..100_000)
            .map(|_| random.u32(..1_000_000))
            .for_each(|start| drop(black_box(timeline.lookup(start..start + 50))));
        println!(
            "100,000 {shape} entries: added in {adding:.0?}, {:.1?} a lookup",
            started.elapsed() / 100_000
        );
    }

    let folder = tempfile::tempdir()?;
    for day in jiff::civil::date(2016, 1, 1)
        .series(jiff::Span::new().days(1))
        .take(3650)
    {
        let rows: String = (0..20)
            .map(|_| {
                format!(
                    "{day},Shop {},-{}.{:02}\n",
                    random.u8(..),
                    random.u8(..),
                    random.u8(..100)
                )
            })
            .collect();
        std::fs::write(
            folder.path().join(format!("{day}.csv")),
            format!("date,payee,amount\n{rows}"),
        )?;
    }
    let started = Instant::now();
    let outcome =
        Job::new(Task::Statements(Default::default()), [folder.path()]).run(&Control::default())?;
    println!(
        "{} in {:.0?}",
        outcome.summary().headline(),
        started.elapsed()
    );
    Ok(())
}
