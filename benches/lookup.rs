//! Packs random UUIDs, and times lookups on one thread beside `fst::Set` and `HashSet`.
//!
//! `cargo bench --no-default-features --bench lookup [-- COUNT]`

use std::collections::HashSet;
use std::hint::black_box;
use std::path::Path;
use std::time::Instant;

use tieout::{Control, Job, PackedDeletionSet, Task};

type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

/// How many IDs are looked up in one round.
const ASKED: usize = 1_000_000;
const ROUNDS: usize = 5;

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

fn main() -> Fallible<()> {
    let count = std::env::args()
        .find_map(|argument| argument.parse().ok())
        .unwrap_or(10_000_000);
    let mut random = fastrand::Rng::with_seed(1);
    let mut ids: Vec<_> = (0..count).map(|_| uuid(&mut random)).collect();
    let hits: Vec<_> = (0..ASKED)
        .map(|_| ids[random.usize(..count)].clone())
        .collect();
    let misses: Vec<_> = (0..ASKED).map(|_| uuid(&mut random)).collect();

    let folder = tempfile::tempdir()?;
    let packed = pack(&ids, folder.path())?;
    let hashed = ids.iter().cloned().collect();
    ids.sort_unstable();
    let automaton = fst::Set::from_iter(&ids)?;
    let sets = Sets {
        packed,
        automaton,
        hashed,
    };
    sets.time_lookups("hit", &hits, ASKED);
    sets.time_lookups("miss", &misses, 0);
    Ok(())
}

/// Packs the IDs and opens their set, and prints how long each takes.
fn pack(ids: &[String], folder: &Path) -> Fallible<PackedDeletionSet> {
    let list = folder.join("ids.txt");
    let path = folder.join("ids.dat");
    std::fs::write(&list, ids.join("\n"))?;
    let mut job = Job::new(Task::Pack, [list]);
    job.outputs = vec![path.clone()];
    job.publish.entity = Some("user".into());

    let started = Instant::now();
    let outcome = job.run(&Control::default())?;
    let building = started.elapsed().as_secs_f64();
    drop(outcome);

    let started = Instant::now();
    let set = PackedDeletionSet::open(&path, "user")?;
    let opening = started.elapsed().as_millis();
    println!(
        "{} IDs: built in {building:.2} s, opened in {opening} ms",
        ids.len()
    );
    Ok(set)
}

/// The same IDs in each kind of set.
struct Sets {
    packed: PackedDeletionSet,
    automaton: fst::Set<Vec<u8>>,
    hashed: HashSet<String>,
}

impl Sets {
    fn time_lookups(&self, kind: &str, ids: &[String], expected_hits: usize) {
        let single = || ids.iter().filter(|id| self.packed.contains(id)).count();
        let batch = || {
            self.packed
                .contains_each(ids)
                .iter()
                .filter(|hit| **hit)
                .count()
        };
        let fst = || ids.iter().filter(|id| self.automaton.contains(id)).count();
        let hash = || ids.iter().filter(|id| self.hashed.contains(*id)).count();
        let [single, batch, fst, hash] =
            median_nanoseconds([&single, &batch, &fst, &hash], expected_hits);
        println!(
            "{kind:4}  one by one {single:4.0} ns, fst {fst:4.0} ns: {:.1}x | \
             batch {batch:4.0} ns, HashSet {hash:4.0} ns: {:.1}x",
            fst / single,
            hash / batch
        );
    }
}

/// Returns each contender's median time for one lookup. They take turns, so that a slow spell of
/// the machine falls on all of them.
fn median_nanoseconds<const N: usize>(
    contenders: [&dyn Fn() -> usize; N],
    expected_hits: usize,
) -> [f64; N] {
    let mut times = [const { Vec::new() }; N];
    for _ in 0..ROUNDS {
        for (count_hits, times) in contenders.iter().zip(&mut times) {
            let started = Instant::now();
            let hits = black_box(count_hits());
            times.push(started.elapsed().as_nanos() as f64 / ASKED as f64);
            assert_eq!(hits, expected_hits);
        }
    }
    times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[ROUNDS / 2]
    })
}
