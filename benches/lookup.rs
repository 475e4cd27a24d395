//! Packs random UUIDs, and times lookups on one thread beside `fst::Set` and `HashSet`.
//!
//! `cargo bench --no-default-features --bench lookup [-- COUNT]`

use std::collections::HashSet;
use std::hint::black_box;
use std::time::Instant;

use tieout::{Control, Job, PackedDeletionSet, Task};

const ASKED: usize = 1_000_000;

fn uuid(random: &mut fastrand::Rng) -> String {
    let hex = format!("{:032x}", random.u128(..));
    format!(
        "{}-{}-4{}-a{}-{}",
        &hex[..8],
        &hex[8..12],
        &hex[13..16],
        &hex[17..20],
        &hex[20..]
    )
}

fn seconds<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let started = Instant::now();
    let result = black_box(work());
    (started.elapsed().as_secs_f64(), result)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let count = std::env::args()
        .find_map(|argument| argument.parse().ok())
        .unwrap_or(10_000_000);
    let (random, folder) = (&mut fastrand::Rng::with_seed(1), tempfile::tempdir()?);
    let mut ids: Vec<_> = (0..count).map(|_| uuid(random)).collect();
    let hits: Vec<_> = (0..ASKED)
        .map(|_| ids[random.usize(..count)].clone())
        .collect();
    let misses: Vec<_> = (0..ASKED).map(|_| uuid(random)).collect();
    let (list, path) = (folder.path().join("ids.txt"), folder.path().join("ids.dat"));
    std::fs::write(&list, ids.join("\n"))?;

    let mut job = Job::new(Task::Pack, [list]);
    (job.outputs, job.publish.entity) = (vec![path.clone()], Some("user".into()));
    let (building, outcome) = seconds(|| job.run(&Control::default()));
    drop(outcome?);
    let (opening, set) = seconds(|| PackedDeletionSet::open(&path, "user"));
    let set = set?;
    println!(
        "{count} IDs: built in {building:.2} s, opened in {:.0} ms",
        opening * 1e3
    );

    let hashed: HashSet<_> = ids.iter().cloned().collect();
    ids.sort_unstable();
    let automaton = fst::Set::from_iter(&ids)?;
    type Contender<'a> = (&'a str, &'a dyn Fn(&[String]) -> usize);
    let contenders: [Contender; 4] = [
        ("tieout, one by one", &|ids| {
            ids.iter().filter(|id| set.contains(id)).count()
        }),
        ("tieout, batch", &|ids| {
            set.contains_each(ids)
                .into_iter()
                .filter(|hit| *hit)
                .count()
        }),
        ("fst::Set", &|ids| {
            ids.iter().filter(|id| automaton.contains(id)).count()
        }),
        ("HashSet", &|ids| {
            ids.iter().filter(|id| hashed.contains(*id)).count()
        }),
    ];
    for (kind, asked, want) in [("hit", &hits, ASKED), ("miss", &misses, 0)] {
        let mut rounds = [const { Vec::new() }; 4];
        for _ in 0..5 {
            for ((name, ask), times) in contenders.iter().zip(&mut rounds) {
                let (time, found) = seconds(|| ask(asked));
                assert_eq!(found, want, "{name}");
                times.push(time * 1e9 / ASKED as f64);
            }
        }
        let [single, batch, fst, hash] =
            rounds.map(|mut times| *times.select_nth_unstable_by(2, f64::total_cmp).1);
        println!(
            "{kind:4}  one by one {single:4.0} ns, fst {fst:4.0} ns: {:.1}x | batch {batch:4.0} ns, HashSet {hash:4.0} ns: {:.1}x",
            fst / single,
            hash / batch
        );
    }
    Ok(())
}
