use super::*;

/// Every chunk on its own: interval, version, slot and object.
#[derive(Default)]
struct Model(Vec<(Range<u8>, u8, Slot, u32)>);

type Key = (Range<u8>, u8);

impl Model {
    fn add(
        &mut self,
        interval: Range<u8>,
        version: u8,
        slot: Slot,
        object: u32,
    ) -> Result<(), AddError> {
        let rivals = || {
            self.0.iter().filter(|chunk| {
                chunk.1 == version && chunk.0.start < interval.end && interval.start < chunk.0.end
            })
        };
        match () {
            () if interval.is_empty() => return Err(AddError::EmptyInterval),
            () if rivals().any(|chunk| chunk.0 != interval) => return Err(AddError::Overlap),
            () if slot.index >= slot.count || rivals().any(|chunk| chunk.2.count != slot.count) => {
                return Err(AddError::WrongSlot);
            }
            () if rivals().any(|chunk| chunk.2 == slot) => return Err(AddError::Taken),
            () => self.0.push((interval, version, slot, object)),
        }
        self.0
            .sort_by_key(|chunk| (chunk.1, chunk.0.start, chunk.2.index));
        Ok(())
    }

    fn chunks(&self, (interval, version): &Key) -> Vec<u32> {
        self.0
            .iter()
            .filter(|chunk| chunk.0 == *interval && chunk.1 == *version)
            .map(|chunk| chunk.3)
            .collect()
    }

    fn owner(&self, instant: u8, complete_only: bool) -> Option<Key> {
        let counts = |chunk: &&(Range<u8>, u8, Slot, u32)| {
            !complete_only
                || self.chunks(&(chunk.0.clone(), chunk.1)).len() == chunk.2.count as usize
        };
        self.0
            .iter()
            .filter(|chunk| chunk.0.contains(&instant))
            .rfind(counts)
            .map(|chunk| (chunk.0.clone(), chunk.1))
    }
}

#[test]
fn the_timeline_agrees_with_a_model_that_asks_every_instant() {
    let plain = |piece: Piece<u8, u8, u32>| {
        (
            piece.interval,
            *piece.version,
            piece.chunks.into_iter().copied().collect::<Vec<_>>(),
        )
    };
    for seed in 0..200 {
        let (mut random, mut timeline, mut model) = (
            fastrand::Rng::with_seed(seed),
            Timeline::new(),
            Model::default(),
        );
        for object in 0..60 {
            let known = random.choice(&model.0).cloned().filter(|_| random.bool());
            let (interval, version, mut slot, _) = known.unwrap_or((
                random.u8(..20)..random.u8(..24),
                random.u8(..9),
                Slot {
                    index: 0,
                    count: 1 + random.u32(..4) / 3,
                },
                0,
            ));
            slot.index = random.u32(..2);
            if random.u8(..4) == 0 {
                let at = model.0.iter().position(|chunk| {
                    (&chunk.0, chunk.1, chunk.2.index) == (&interval, version, slot.index)
                });
                assert_eq!(
                    timeline.remove(interval, &version, slot.index),
                    at.map(|at| model.0.remove(at).3)
                );
            } else {
                assert_eq!(
                    timeline.add(interval.clone(), version, slot, object),
                    model.add(interval, version, slot, object)
                );
            }
            if random.bool() {
                continue;
            }
            let query = random.u8(..12)..random.u8(..26);
            let owners: Vec<_> = query
                .clone()
                .filter_map(|instant| Some((instant, model.owner(instant, true)?)))
                .collect();
            let runs = owners.chunk_by(|a, b| a.1 == b.1).map(|run| {
                (
                    run[0].0..run[run.len() - 1].0 + 1,
                    run[0].1.1,
                    model.chunks(&run[0].1),
                )
            });
            assert_eq!(
                timeline
                    .lookup(query.clone())
                    .into_iter()
                    .map(plain)
                    .collect::<Vec<_>>(),
                runs.collect::<Vec<_>>(),
                "seed {seed}"
            );

            let mut entries: Vec<Key> = model
                .0
                .iter()
                .map(|chunk| (chunk.0.clone(), chunk.1))
                .collect();
            entries.dedup();
            let whole = |key: &Key| (key.0.clone(), key.1, model.chunks(key));
            let owns = |key: &&Key| {
                key.0.clone().any(|instant| {
                    [true, false]
                        .iter()
                        .any(|complete| model.owner(instant, *complete).as_ref() == Some(key))
                })
            };
            assert!(
                timeline
                    .find_overshadowed()
                    .into_iter()
                    .map(plain)
                    .eq(entries.iter().filter(|key| !owns(key)).map(whole)),
                "seed {seed}"
            );
            let around = entries.iter().find(|key| {
                key.1 == version && key.0.contains(&query.start) && key.0.end >= query.start + 2
            });
            assert_eq!(
                timeline
                    .find_entry(query.start..query.start + 2, &version)
                    .map(plain),
                around.map(whole)
            );
        }
    }
}
