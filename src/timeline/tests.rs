//! Tests the timeline against a model that keeps a plain list, and asks about every instant.

use super::*;

#[derive(Debug, Clone, PartialEq)]
struct ModelEntry {
    interval: Range<u8>,
    version: u8,
}

#[derive(Clone)]
struct ModelChunk {
    entry: ModelEntry,
    slot: Slot,
    object: u32,
}

/// The chunks are sorted by version, start and slot.
#[derive(Default)]
struct Model {
    chunks: Vec<ModelChunk>,
}

impl Model {
    fn add(&mut self, new: ModelChunk) -> Result<(), AddError> {
        let interval = &new.entry.interval;
        let overlapping: Vec<_> = self
            .chunks
            .iter()
            .filter(|chunk| chunk.entry.version == new.entry.version)
            .filter(|chunk| chunk.entry.interval.start < interval.end)
            .filter(|chunk| interval.start < chunk.entry.interval.end)
            .collect();
        if interval.is_empty() {
            return Err(AddError::EmptyInterval);
        }
        if overlapping.iter().any(|chunk| chunk.entry != new.entry) {
            return Err(AddError::Overlap);
        }
        let has_other_count = |chunk: &&ModelChunk| chunk.slot.count != new.slot.count;
        if new.slot.index >= new.slot.count || overlapping.iter().any(has_other_count) {
            return Err(AddError::WrongSlot);
        }
        if overlapping.iter().any(|chunk| chunk.slot == new.slot) {
            return Err(AddError::Taken);
        }
        self.chunks.push(new);
        self.chunks.sort_by_key(|chunk| {
            let entry = &chunk.entry;
            (entry.version, entry.interval.start, chunk.slot.index)
        });
        Ok(())
    }

    fn remove(&mut self, entry: &ModelEntry, slot_index: u32) -> Option<u32> {
        let position = self
            .chunks
            .iter()
            .position(|chunk| chunk.entry == *entry && chunk.slot.index == slot_index)?;
        Some(self.chunks.remove(position).object)
    }

    fn chunks_of(&self, entry: &ModelEntry) -> impl Iterator<Item = &ModelChunk> {
        self.chunks
            .iter()
            .filter(move |chunk| chunk.entry == *entry)
    }

    fn entries(&self) -> Vec<&ModelEntry> {
        let mut entries: Vec<_> = self.chunks.iter().map(|chunk| &chunk.entry).collect();
        entries.dedup();
        entries
    }

    fn complete_entries(&self) -> Vec<&ModelEntry> {
        let mut entries = self.entries();
        entries.retain(|entry| {
            let chunks: Vec<_> = self.chunks_of(entry).collect();
            chunks.len() == chunks[0].slot.count as usize
        });
        entries
    }

    fn whole_piece<'a>(&'a self, entry: &'a ModelEntry) -> Piece<'a, u8, u8, u32> {
        Piece {
            interval: entry.interval.clone(),
            version: &entry.version,
            chunks: self.chunks_of(entry).map(|chunk| &chunk.object).collect(),
        }
    }

    fn lookup(&self, interval: Range<u8>) -> Vec<Piece<'_, u8, u8, u32>> {
        let entries = self.complete_entries();
        let mut pieces: Vec<Piece<u8, u8, u32>> = Vec::new();
        let mut previous_owner = None;
        for instant in interval {
            let owner = owner_among(&entries, instant);
            if let Some(entry) = owner {
                if owner != previous_owner {
                    let mut piece = self.whole_piece(entry);
                    piece.interval.start = instant;
                    pieces.push(piece);
                }
                pieces.last_mut().unwrap().interval.end = instant + 1;
            }
            previous_owner = owner;
        }
        pieces
    }

    fn find_overshadowed(&self) -> Vec<Piece<'_, u8, u8, u32>> {
        let all = self.entries();
        let complete = self.complete_entries();
        let mut pieces = Vec::new();
        for &entry in &all {
            let owns_an_instant = entry.interval.clone().any(|instant| {
                owner_among(&all, instant) == Some(entry)
                    || owner_among(&complete, instant) == Some(entry)
            });
            if !owns_an_instant {
                pieces.push(self.whole_piece(entry));
            }
        }
        pieces
    }

    fn find_entry(&self, interval: Range<u8>, version: u8) -> Option<Piece<'_, u8, u8, u32>> {
        let entry = self.entries().into_iter().find(|entry| {
            entry.version == version
                && entry.interval.contains(&interval.start)
                && entry.interval.end >= interval.end
        })?;
        Some(self.whole_piece(entry))
    }
}

/// Returns the entry of the highest version that covers `instant`.
fn owner_among<'a>(entries: &[&'a ModelEntry], instant: u8) -> Option<&'a ModelEntry> {
    let covering = entries
        .iter()
        .filter(|entry| entry.interval.contains(&instant));
    covering.max_by_key(|entry| entry.version).copied()
}

/// Returns a chunk that may or may not fit. Half of them belong to an entry that exists.
fn random_chunk(model: &Model, object: u32, random: &mut fastrand::Rng) -> ModelChunk {
    let index = random.u32(..2);
    if random.bool()
        && let Some(known) = random.choice(&model.chunks)
    {
        let count = known.slot.count;
        return ModelChunk {
            entry: known.entry.clone(),
            slot: Slot { index, count },
            object,
        };
    }
    let count = if random.u32(..4) == 0 { 2 } else { 1 };
    ModelChunk {
        entry: ModelEntry {
            interval: random.u8(..20)..random.u8(..24),
            version: random.u8(..9),
        },
        slot: Slot { index, count },
        object,
    }
}

#[test]
fn the_timeline_agrees_with_a_model_that_asks_every_instant() {
    for seed in 0..200 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut timeline = Timeline::new();
        let mut model = Model::default();
        for object in 0..60 {
            let chunk = random_chunk(&model, object, &mut random);
            let ModelEntry { interval, version } = chunk.entry.clone();
            if random.u8(..4) == 0 {
                let removed = timeline.remove(interval, &version, chunk.slot.index);
                let expected = model.remove(&chunk.entry, chunk.slot.index);
                assert_eq!(removed, expected, "seed {seed}");
            } else {
                let added = timeline.add(interval, version, chunk.slot, object);
                assert_eq!(added, model.add(chunk), "seed {seed}");
            }
            // A lookup makes the timeline keep its owners, so some changes must come without one.
            if random.bool() {
                continue;
            }

            let query = random.u8(..12)..random.u8(..26);
            let pieces = timeline.lookup(query.clone());
            assert_eq!(pieces, model.lookup(query.clone()), "seed {seed}");

            let overshadowed = timeline.find_overshadowed();
            assert_eq!(overshadowed, model.find_overshadowed(), "seed {seed}");

            let short_query = query.start..query.start + 2;
            let found = timeline.find_entry(short_query.clone(), &version);
            assert_eq!(found, model.find_entry(short_query, version), "seed {seed}");
        }
    }
}
