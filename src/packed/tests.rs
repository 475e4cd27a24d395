use std::collections::BTreeSet;
use std::io::{Cursor, Write};
use std::path::Path;

use super::layout::{CHECKSUM, V2_HEADER_BYTES};
use super::writer::{VisitBatch, VisitId};
use super::*;
use crate::budget::MIB;
use crate::error::{Error, Result, SetFault};

type Ids = BTreeSet<Vec<u8>>;

fn pack(ids: &Ids) -> Vec<u8> {
    pack_with_filter_memory(ids, MIB)
}

fn pack_with_filter_memory(ids: &Ids, memory_bytes: usize) -> Vec<u8> {
    let each_id = |visit: VisitId| {
        for id in ids {
            visit(id)?;
        }
        Ok(())
    };
    let each_batch = |visit: VisitBatch| {
        visit(&mut ids.iter().rev().map(Vec::as_slice));
        Ok(())
    };
    let mut out = Cursor::new(Vec::new());
    let path = Path::new("set");
    write_set(&mut out, path, "user", memory_bytes, each_id, each_batch).unwrap();
    out.into_inner()
}

fn open(bytes: &[u8]) -> Result<PackedDeletionSet> {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(bytes).unwrap();
    PackedDeletionSet::of(&file, Path::new("set"), Some("user"))
}

fn fault(bytes: &[u8]) -> Option<SetFault> {
    match open(bytes) {
        Ok(_) => None,
        Err(Error::Set { fault, .. }) => Some(fault),
        Err(error) => panic!("{error}"),
    }
}

fn repair_checksum(bytes: &mut [u8]) {
    if bytes.len() >= CHECKSUM.end {
        bytes[CHECKSUM].fill(0);
        let checksum = crc32c::crc32c(bytes);
        bytes[CHECKSUM].copy_from_slice(&checksum.to_le_bytes());
    }
}

fn contains_one_by_one(set: &PackedDeletionSet, ids: &[Vec<u8>]) -> Vec<bool> {
    ids.iter().map(|id| set.contains(id)).collect()
}

/// Returns enough IDs for two full buckets and a short one.
fn small_set() -> Ids {
    (0..260)
        .map(|number| format!("u{}", number * 7).into_bytes())
        .collect()
}

/// Returns an ID that often agrees with others in more than the eight bytes that the index keeps.
fn random_id(start: &str, random: &mut fastrand::Rng) -> Vec<u8> {
    let middle = "long-shared-part".repeat(random.usize(..2));
    format!("{start}{middle}{}", random.u32(..9000)).into_bytes()
}

#[test]
fn the_hash_of_nothing_is_the_formats() {
    assert_eq!(bloom::hash(b""), 0xefd0_1f60_ba99_2926);
}

#[test]
fn lookups_equal_a_plain_set() {
    const ID_COUNTS: [usize; 5] = [0, 1, 128, 129, 3000];
    for (seed, id_count) in (0..40).zip(ID_COUNTS.into_iter().cycle()) {
        let mut random = fastrand::Rng::with_seed(seed);
        let start = "https://x.example/".repeat(random.usize(..2));
        let ids: Ids = (0..id_count)
            .map(|_| random_id(&start, &mut random))
            .collect();

        // Some of the IDs asked for have only a part of the start that those in the set share.
        let mut asked = Vec::new();
        for number in 0..1000 {
            let length = start.len().min(number % 40);
            asked.push(random_id(&start[..length], &mut random));
        }
        asked.extend(ids.iter().cloned());
        asked.extend([vec![], vec![0xFF]]);
        let expected: Vec<_> = asked.iter().map(|id| ids.contains(id)).collect();

        let mut bytes = pack(&ids);
        let built_in_parts = pack_with_filter_memory(&ids, 100);
        assert_eq!(bytes, built_in_parts, "seed {seed}");
        if seed % 2 == 0 {
            // A filter with every bit set sends the misses through the search too.
            let filter = open(&bytes).unwrap().layout.filter.clone();
            bytes[filter].fill(0xFF);
            repair_checksum(&mut bytes);
        }

        let set = open(&bytes).unwrap();
        set.verify().unwrap();
        assert!(set.iter().eq(ids.iter().map(Vec::as_slice)));
        assert_eq!(contains_one_by_one(&set, &asked), expected, "seed {seed}");
        assert_eq!(set.contains_each(&asked), expected, "seed {seed}");
    }
}

#[test]
fn each_fault_has_its_own_error() {
    let good = pack(&small_set());
    let with_byte = |offset: usize, byte: u8| {
        let mut bytes = good.clone();
        bytes[offset] = byte;
        bytes
    };
    assert_eq!(fault(&with_byte(1, b'X')), Some(SetFault::WrongMagic));
    assert_eq!(fault(&with_byte(4, 3)), Some(SetFault::UnknownVersion(3)));

    let mut other_entity = with_byte(12, b'X');
    assert_eq!(fault(&other_entity), Some(SetFault::BadChecksum));
    repair_checksum(&mut other_entity);
    let expected = SetFault::WrongEntityType {
        expected: "user".into(),
        found: "Xser".into(),
    };
    assert_eq!(fault(&other_entity), Some(expected));

    let mut wrong_bucket_start = with_byte(V2_HEADER_BYTES + 4, 1);
    repair_checksum(&mut wrong_bucket_start);
    let actual = fault(&wrong_bucket_start);
    assert!(matches!(actual, Some(SetFault::Malformed(_))));
}

#[test]
fn a_set_cut_at_any_byte_is_truncated() {
    let good = pack(&small_set());
    for length in 0..good.len() {
        let mut bytes = good[..length].to_vec();
        assert_eq!(fault(&bytes), Some(SetFault::Truncated), "{length}");
        repair_checksum(&mut bytes);
        assert_eq!(fault(&bytes), Some(SetFault::Truncated), "{length}");
    }
}

#[test]
fn a_set_altered_at_any_byte_is_refused_or_reads_safely() {
    let ids = Vec::from_iter(small_set());
    let good = pack(&small_set());
    for offset in 0..good.len() {
        for flipped_bits in [0x01, 0x80, 0xFF] {
            let mut bytes = good.clone();
            bytes[offset] ^= flipped_bits;
            assert!(fault(&bytes).is_some(), "{offset}");
            repair_checksum(&mut bytes);
            let Ok(set) = open(&bytes) else { continue };

            // No search may panic. If the set also verifies, their answers must be right.
            let in_batch = set.contains_each(&ids);
            let one_by_one = contains_one_by_one(&set, &ids);
            let with_prefix = set.with_prefix(b"u1").len();
            if set.verify().is_ok() {
                assert_eq!(in_batch, one_by_one, "{offset}");
                assert!(set.iter().all(|id| set.contains(id)), "{offset}");
                let expected = set.iter().filter(|id| id.starts_with(b"u1")).count();
                assert_eq!(with_prefix, expected, "{offset}");
            }
        }
    }
}
