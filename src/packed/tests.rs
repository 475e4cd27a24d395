use std::collections::BTreeSet;
use std::io::{Cursor, Write};
use std::path::Path;

use super::layout::CHECKSUM;
use super::*;
use crate::error::{Error, Result, SetFault};

fn packed(ids: &BTreeSet<Vec<u8>>, filter_bytes: usize) -> Vec<u8> {
    let mut out = Cursor::new(Vec::new());
    let each_batch = |visit: super::writer::VisitBatch| {
        visit(&mut ids.iter().rev().map(Vec::as_slice));
        Ok(())
    };
    write_set(
        &mut out,
        Path::new("set"),
        "user",
        filter_bytes,
        |visit| ids.iter().try_for_each(|id| visit(id)),
        each_batch,
    )
    .unwrap();
    out.into_inner()
}

fn open(bytes: &[u8]) -> Result<PackedDeletionSet> {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(bytes).unwrap();
    PackedDeletionSet::of(&file, Path::new("set"), Some("user"))
}

fn fault(bytes: &[u8]) -> Option<SetFault> {
    open(bytes).err().map(|error| {
        if let Error::Set { fault, .. } = error {
            fault
        } else {
            panic!("{error}")
        }
    })
}

fn repair_checksum(bytes: &mut [u8]) {
    if bytes.len() >= CHECKSUM.end {
        bytes[CHECKSUM].fill(0);
        let checksum = crc32c::crc32c(bytes);
        bytes[CHECKSUM].copy_from_slice(&checksum.to_le_bytes());
    }
}

fn small_set() -> BTreeSet<Vec<u8>> {
    (0..260)
        .map(|number| format!("u{}", number * 7).into_bytes())
        .collect()
}

#[test]
fn the_hash_of_nothing_is_the_formats() {
    assert_eq!(bloom::hash(b""), 0xefd0_1f60_ba99_2926);
}

#[test]
fn lookups_equal_a_plain_set() {
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let stem = "https://x.example/".repeat(random.usize(..2));
        let mut id = |stem: &str| {
            format!(
                "{stem}{}{}",
                "long-shared-part".repeat(random.usize(..2)),
                random.u32(..9000)
            )
            .into_bytes()
        };
        let ids: BTreeSet<_> = (0..[0, 1, 128, 129, 3000][seed as usize % 5])
            .map(|_| id(&stem))
            .collect();
        let asked: Vec<_> = (0..1000)
            .map(|at| id(&stem[..stem.len().min(at % 40)]))
            .chain(ids.iter().cloned())
            .chain([vec![], vec![0xFF]])
            .collect();
        let mut bytes = packed(&ids, 1 << 20);
        assert_eq!(
            bytes,
            packed(&ids, 100),
            "the filter is the same when built in parts"
        );
        // A filter with every bit set sends the misses through the search too.
        let filter = open(&bytes).unwrap().layout.bloom.clone();
        bytes[filter]
            .iter_mut()
            .for_each(|byte| *byte |= if seed % 2 == 0 { 0xFF } else { 0 });
        repair_checksum(&mut bytes);
        let (set, want) = (
            open(&bytes).unwrap(),
            asked.iter().map(|id| ids.contains(id)).collect::<Vec<_>>(),
        );
        set.verify().unwrap();
        assert!(set.iter().eq(ids.iter().map(Vec::as_slice)));
        assert!(
            asked.iter().map(|id| set.contains(id)).eq(want.clone())
                && set.contains_each(&asked) == want,
            "seed {seed}"
        );
    }
}

#[test]
fn each_fault_has_its_own_error() {
    let good = packed(&small_set(), 1 << 20);
    let altered = |at: usize, byte: u8, repaired: bool| {
        let mut bytes = good.clone();
        bytes[at] = byte;
        if repaired {
            repair_checksum(&mut bytes);
        }
        fault(&bytes).unwrap()
    };
    assert_eq!(altered(1, b'X', false), SetFault::WrongMagic);
    assert_eq!(altered(4, 3, false), SetFault::UnknownVersion(3));
    assert_eq!(altered(12, b'X', false), SetFault::BadChecksum);
    assert_eq!(
        altered(12, b'X', true),
        SetFault::WrongEntityType {
            expected: "user".into(),
            found: "Xser".into()
        }
    );
    assert!(matches!(altered(100, 1, true), SetFault::Malformed(_)));
}

#[test]
fn a_set_cut_at_any_byte_is_truncated() {
    let good = packed(&small_set(), 1 << 20);
    for length in 0..good.len() {
        let mut bytes = good[..length].to_vec();
        assert_eq!(fault(&bytes), Some(SetFault::Truncated), "{length}");
        repair_checksum(&mut bytes);
        assert_eq!(fault(&bytes), Some(SetFault::Truncated), "{length}");
    }
}

#[test]
fn a_set_altered_at_any_byte_is_refused_or_reads_safely() {
    let (ids, good) = (Vec::from_iter(small_set()), packed(&small_set(), 1 << 20));
    for (at, flip) in (0..good.len()).flat_map(|at| [0x01, 0x80, 0xFF].map(|flip| (at, flip))) {
        let mut bytes = good.clone();
        bytes[at] ^= flip;
        assert!(fault(&bytes).is_some(), "{at}");
        repair_checksum(&mut bytes);
        let Ok(set) = open(&bytes) else { continue };
        let (batch, single) = (
            set.contains_each(&ids),
            ids.iter().map(|id| set.contains(id)).collect::<Vec<_>>(),
        );
        let prefixed = set.with_prefix(b"u1").len();
        if set.verify().is_ok() {
            assert!(
                batch == single && set.iter().all(|id| set.contains(id)),
                "{at}"
            );
            assert_eq!(
                prefixed,
                set.iter().filter(|id| id.starts_with(b"u1")).count()
            );
        }
    }
}
