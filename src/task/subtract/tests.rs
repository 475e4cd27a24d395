//! The quick pass against the exact one, and the near misses against a plain model.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::{Depth, Settings, Spares, Subtract, Subtraction, Verdict, subtract};
use crate::budget::MIB;
use crate::engine::Classes;
use crate::error::Guard;
use crate::schema::{Purpose, Request};
use crate::table::Table;
use crate::value::near_spelling::{differ_only_in_case_or_zeros, loose_form};
use crate::workers::WorkerPool;

fn run(lists: &[Vec<String>], depth: Depth, pool: &WorkerPool) -> Subtraction {
    let mut tables = Vec::new();
    for list in lists {
        tables.push(Table::of_ids("ids", list.iter().map(String::as_bytes), pool).unwrap());
    }
    let settings = Settings {
        request: &Request {
            purpose: Purpose::Ids,
            ..Request::default()
        },
        options: &Subtract::default(),
        spares: &Spares::default(),
        earlier_lists: None,
        depth,
    };
    subtract(&tables, settings, pool).unwrap()
}

fn keys(subtraction: &Subtraction, classes: Classes, pool: &WorkerPool) -> BTreeSet<String> {
    let mut keys = BTreeSet::new();
    let gathered = subtraction.store.each(classes, pool, |group| {
        keys.insert(String::from_utf8(group.key.to_vec()).unwrap());
        Ok(())
    });
    gathered.unwrap();
    keys
}

const SPELLINGS: [fn(u32) -> String; 11] = [
    |page| format!("{page}a"),
    |page| format!("{page}a.html"),
    |page| format!("https://www.{page}a"),
    |page| format!("https://{page}a?utm_source=a-long-campaign"),
    |page| format!("{page}A"),
    |page| format!("00{page}a"),
    |page| format!("{page}a/"),
    |page| format!("{page}%61"),
    |page| format!("{page}A/index.html"),
    |page| format!("https://{page}a"),
    |page| format!("HTTPS://{page}a#top"),
];

/// Returns an index, what still exists and a never-delete list. Most trials have few spellings, so
/// that the quick pass often has the last word.
fn lists_with_spellings(random: &mut Rng) -> Vec<Vec<String>> {
    let mut spellings = SPELLINGS.to_vec();
    random.shuffle(&mut spellings);
    spellings.truncate(random.usize(1..=4));
    let pages = random.u32(100..112);
    let mut lists = vec![Vec::new(); random.usize(2..=3)];
    for page in 100..=pages {
        for spelling in &spellings {
            let is_indexed = random.u8(..4) > 0;
            let chances = [
                if is_indexed { 100 } else { 0 },
                if is_indexed { 70 } else { 8 },
                4,
            ];
            for (list, chance) in lists.iter_mut().zip(chances) {
                if random.u8(..100) < chance {
                    list.push(spelling(page));
                }
            }
        }
    }
    lists
}

fn has_near_spelling(entry: &str, list: &[String], index: &[String]) -> bool {
    let loose = |text: &str| loose_form(text.as_bytes(), &mut Vec::new()).to_vec();
    list.iter().any(|other| {
        let is_told_apart = index.contains(other)
            && differ_only_in_case_or_zeros(entry.as_bytes(), other.as_bytes());
        loose(other) == loose(entry) && !is_told_apart
    })
}

#[test]
fn near_misses_and_protected_spellings_equal_the_model_at_every_depth() {
    let pool = WorkerPool::for_test(4 * MIB, 2);
    for seed in 0..400 {
        let lists = lists_with_spellings(&mut Rng::with_seed(seed));
        let (index, existing) = (&lists[0], &lists[1]);
        let never_delete = lists.get(2).cloned().unwrap_or_default();
        let mut spared = BTreeSet::new();
        let mut near_misses = BTreeSet::new();
        let mut deleted = BTreeSet::new();
        for entry in index.iter().filter(|entry| !existing.contains(entry)) {
            if never_delete.contains(entry) || has_near_spelling(entry, &never_delete, index) {
                spared.insert(entry.clone());
            } else if has_near_spelling(entry, existing, index) {
                near_misses.insert(entry.clone());
            } else {
                deleted.insert(entry.clone());
            }
        }
        for depth in [Depth::Quick, Depth::Exact, Depth::Review] {
            let got = run(&lists, depth, &pool);
            let with = |verdict: Verdict| keys(&got, verdict.classes(), &pool);
            assert_eq!(with(Verdict::Spared), spared, "seed {seed}");
            assert_eq!(with(Verdict::NearMiss), near_misses, "seed {seed}");
            assert_eq!(with(Verdict::Delete), deleted, "seed {seed}");
        }
    }
}

/// Returns an index of a few folders, and an export that lacks much of one folder or of the end.
fn lists_with_losses(random: &mut Rng) -> Vec<Vec<String>> {
    let mut index = Vec::new();
    let mut existing = Vec::new();
    for folder in 0..4 {
        let lost_percent = [0, 2, 30, 88, 92, 100][random.usize(..6)] * u8::from(folder == 1);
        for page in 0..random.u32(95..400) {
            let entry = format!("https://x.example/f{folder}/{page:04}");
            if random.u8(..100) >= lost_percent {
                existing.push(entry.clone());
            }
            index.push(entry);
        }
    }
    existing.truncate(existing.len() - [0, 0, 95, 105][random.usize(..4)]);
    if random.bool() {
        random.shuffle(&mut index);
    }
    vec![index, existing]
}

#[test]
fn the_quick_pass_holds_exactly_what_the_exact_one_does() {
    let pool = WorkerPool::for_test(4 * MIB, 2);
    let mut guards_seen = Vec::new();
    for seed in 0..80 {
        let lists = lists_with_losses(&mut Rng::with_seed(seed));
        let quick = run(&lists, Depth::Quick, &pool);
        let exact = run(&lists, Depth::Exact, &pool);
        assert_eq!(quick.holds, exact.holds, "seed {seed}");
        assert_eq!(quick.summary, exact.summary, "seed {seed}");
        guards_seen.extend(exact.holds.iter().map(|hold| hold.guard));
    }
    assert!(guards_seen.contains(&Guard::Section) && guards_seen.contains(&Guard::Tail));
}

#[test]
fn a_near_miss_is_found_among_more_missing_keys_than_the_quick_pass_has_room_for() {
    let pool = WorkerPool::for_test(4 * MIB, 1);
    let index: Vec<String> = (0..30_000).map(|page| format!("p{page:05}")).collect();
    let got = run(&[index, vec!["P29999".into()]], Depth::Quick, &pool);
    assert_eq!(got.summary.near_misses, Some(1));
}
