//! Random histories of packs, subtractions and undos, beside a model of what they must leave.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::{Change, Ids, Provenance, Publish, publish};
use crate::budget::{Budget, MIB};
use crate::packed::{Dataset, PackedDeletionSet, ReleaseKind};
use crate::workers::WorkerPool;

/// Each ID of the set, and whether it is protected.
type Model = BTreeMap<String, bool>;

struct Step {
    kind: ReleaseKind,
    replaces: bool,
    deleted: BTreeSet<String>,
    restored: BTreeSet<String>,
}

impl Step {
    fn random(random: &mut fastrand::Rng) -> Step {
        let kinds = [
            ReleaseKind::Pack,
            ReleaseKind::Subtract,
            ReleaseKind::Subtract,
        ];
        let kind = kinds[random.usize(..kinds.len())];
        let mut step = Step {
            kind,
            replaces: random.u8(..6) == 0,
            deleted: random_ids(random, 4),
            restored: BTreeSet::new(),
        };
        if kind == ReleaseKind::Subtract {
            step.restored = random_ids(random, 8);
        }
        step
    }

    fn applied_to(&self, before: &Model) -> Model {
        let is_pack = self.kind == ReleaseKind::Pack;
        let mut after = before.clone();
        after.retain(|id, is_protected| {
            let would_leave = self.replaces || self.restored.contains(id);
            !would_leave || (*is_protected && !is_pack)
        });
        for id in &self.deleted {
            *after.entry(id.clone()).or_default() |= is_pack;
        }
        after
    }

    /// Returns whether there was a release.
    fn publish(&self, folder: &Path, pool: &WorkerPool) -> bool {
        let change = Change {
            kind: self.kind,
            staleness: None,
            deleted: &gather(&self.deleted, pool),
            restored: &|_| Ok(Some(gather(&self.restored, pool))),
        };
        let provenance = Provenance {
            sources: Vec::new(),
            sha256: &|| Ok(Vec::new()),
            overridden: Vec::new(),
        };
        let mut options = Publish::default().with_entity("doc");
        options.replace = self.replaces;
        options.force = true;
        let published = publish(folder, &change, provenance, &options, pool).unwrap();
        published.release.is_some()
    }
}

fn random_ids(random: &mut fastrand::Rng, most: usize) -> BTreeSet<String> {
    let count = random.usize(..=most);
    (0..count).map(|_| random.u8(..12).to_string()).collect()
}

fn gather(ids: &BTreeSet<String>, pool: &WorkerPool) -> Ids {
    let gathered = Ids::gather(pool, |new_writer| {
        let mut writer = new_writer();
        for id in ids {
            writer.push(id.as_bytes())?;
        }
        Ok(vec![writer])
    });
    gathered.unwrap()
}

fn assert_holds(set: Option<&PackedDeletionSet>, model: &Model, seed: u64) {
    let ids: Vec<_> = super::draft::ids_of(set)
        .map(String::from_utf8_lossy)
        .collect();
    assert_eq!(
        ids,
        Vec::from_iter(model.keys().map(String::as_str)),
        "seed {seed}"
    );
}

#[test]
fn any_history_leaves_the_models_ids_and_a_sound_record() {
    let pool = WorkerPool::for_test(8 * MIB, 1);
    let budget = Budget::default();
    for seed in 0..12 {
        let mut random = fastrand::Rng::with_seed(seed);
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        // The set before any release, and then after each.
        let mut models = vec![Model::new()];
        for _ in 0..25 {
            if models.len() > 1 && random.u8(..4) == 0 {
                Dataset::undo(folder, None, &budget, &Default::default()).unwrap();
                models.push(models[models.len() - 2].clone());
            } else {
                let step = Step::random(&mut random);
                let before = models.last().unwrap();
                let after = step.applied_to(before);
                let is_release = after != *before || models.len() == 1;
                assert_eq!(step.publish(folder, &pool), is_release, "seed {seed}");
                if is_release {
                    models.push(after);
                }
            }
            let dataset = Dataset::open(folder, &[]).unwrap();
            assert_holds(dataset.set("doc"), models.last().unwrap(), seed);
        }
        assert_eq!(
            Dataset::verify_releases(folder, None).unwrap(),
            models.len() - 1
        );
        #[cfg(feature = "gui")]
        {
            let first = &Dataset::releases(folder).unwrap()[0];
            let added = super::changed_ids(folder, first, super::Direction::Added, &pool);
            assert_holds(added.unwrap().as_ref(), &models[1], seed);
        }
    }
}
