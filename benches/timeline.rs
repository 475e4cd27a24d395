//! Times the timeline, and the merging of ten years of daily statements.
//!
//! `cargo bench --no-default-features --bench timeline`

use std::fmt::Write;
use std::hint::black_box;
use std::time::Instant;

use fastrand::Rng;
use tieout::timeline::{Slot, Timeline};
use tieout::{Control, Job, Task};

type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

const ENTRIES: u32 = 100_000;
const LOOKUPS: u32 = 100_000;

/// Entries and lookups start anywhere below this.
const EXTENT: u32 = 1_000_000;

const DAYS: usize = 3650;
const ROWS_PER_DAY: usize = 20;

fn main() -> Fallible<()> {
    let mut random = Rng::with_seed(1);
    let mut versions: Vec<u32> = (0..ENTRIES).collect();
    random.shuffle(&mut versions);
    time_timeline("short", 100, &versions, &mut random)?;
    time_timeline("long", EXTENT, &versions, &mut random)?;
    time_statements(&mut random)
}

fn time_timeline(shape: &str, longest: u32, versions: &[u32], random: &mut Rng) -> Fallible<()> {
    let started = Instant::now();
    let mut timeline = Timeline::new();
    for version in versions {
        let start = random.u32(..EXTENT);
        let end = start + random.u32(1..longest);
        timeline.add(start..end, *version, Slot::WHOLE, ())?;
    }
    // The first lookup works out who owns what, so it counts as adding.
    black_box(timeline.lookup(0..1));
    let adding = started.elapsed();

    let started = Instant::now();
    for _ in 0..LOOKUPS {
        let start = random.u32(..EXTENT);
        black_box(timeline.lookup(start..start + 50));
    }
    let lookup = started.elapsed() / LOOKUPS;
    println!("100,000 {shape} entries: added in {adding:.0?}, {lookup:.1?} a lookup");
    Ok(())
}

fn time_statements(random: &mut Rng) -> Fallible<()> {
    let folder = tempfile::tempdir()?;
    let days = jiff::civil::date(2016, 1, 1).series(jiff::Span::new().days(1));
    for day in days.take(DAYS) {
        let mut text = String::from("date,payee,amount\n");
        for _ in 0..ROWS_PER_DAY {
            let shop = random.u8(..);
            let euros = random.u8(..);
            let cents = random.u8(..100);
            writeln!(text, "{day},Shop {shop},-{euros}.{cents:02}")?;
        }
        std::fs::write(folder.path().join(format!("{day}.csv")), text)?;
    }
    let started = Instant::now();
    let job = Job::new(Task::Statements(Default::default()), [folder.path()]);
    let headline = job.run(&Control::default())?.summary().headline();
    println!("{headline} in {:.0?}", started.elapsed());
    Ok(())
}
