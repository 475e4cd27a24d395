//! The parties of a window, and which of the bank's is which of the ledger's.

use std::cmp::Reverse;

use crate::error::Result;
use crate::task::matching::evidence::{Evidence, Profile, Tie};
use crate::task::matching::item::Item;
use crate::task::matching::names::{WordIndex, index_keys, spell_words};
use crate::task::matching::side::{ItemSide, PerSide};
use crate::workers::WorkerPool;

/// A word that more parties have does not lead to any of them.
const MOST_PARTIES_OF_WORD: usize = 30;
/// A party is compared with those that share the most with it: with up to this many, and with
/// fewer, down to the second figure, where that would take more comparisons than the third.
const MOST_COMPARED: usize = 24;
const LEAST_COMPARED: usize = 2;
const MOST_COMPARISONS: usize = 24_000;
/// Of a party's rows, this many on either side of a row are looked at.
const MOST_NEIGHBOURS: usize = 200;
/// Workers take this many rows or parties at a time.
const CHUNK: usize = 256;
/// Names relate two parties from this ratio on, unless another has this many times their ratio.
const LEAST_RATIO: f64 = 1.5;
const MOST_LEAD_OF_BEST: f64 = 12.0;
/// A name that fits more parties than this is no party's.
const MOST_RELATED: usize = 12;

/// A party of the other side that is probably the same.
#[derive(Clone, Copy)]
pub struct Relation {
    pub party: usize,
    tie: Tie,
    /// Words of the ledger's first row.
    shared_words: u32,
}

impl Relation {
    /// Returns whether their names agree, and have not just gone together.
    pub fn is_by_name(&self) -> bool {
        self.tie == Tie::Names
    }
}

pub struct Party<'w> {
    /// That of its first row.
    pub profile: Profile<'w>,
    /// In order of day.
    pub rows: Vec<usize>,
    pub related: Vec<Relation>,
}

pub struct Parties<'w> {
    pub all: Vec<Party<'w>>,
    /// The position of each row's party.
    pub of_row: Vec<usize>,
    /// The kind of each row.
    pub kinds: Vec<u32>,
    has_news: bool,
}

impl<'w> Parties<'w> {
    pub fn of(items: &[Item<'w>], evidence: &Evidence, pool: &WorkerPool) -> Result<Parties<'w>> {
        let mut parties = Parties {
            all: Vec::new(),
            of_row: Vec::new(),
            kinds: Vec::new(),
            has_news: false,
        };
        let mut positions = foldhash::HashMap::default();
        // Only the first profile of each party is kept, so few are made at a time.
        for some_items in items.chunks(8 * CHUNK) {
            let profiles = pool.map(some_items.chunks(CHUNK), |items| {
                Ok(items
                    .iter()
                    .map(|item| evidence.profile(*item))
                    .collect::<Vec<_>>())
            })?;
            for mut profile in profiles.into_iter().flatten() {
                profile.ignore_own_numbers(&evidence.background);
                let party = (profile.item.side.source(), profile.context.party);
                let position = *positions.entry(party).or_insert(parties.all.len());
                parties.add_row(position, profile);
            }
        }
        for side in ItemSide::BOTH {
            parties.relate_side(side, evidence, pool)?;
        }
        Ok(parties)
    }

    fn add_row(&mut self, party: usize, profile: Profile<'w>) {
        self.kinds.push(profile.context.kind);
        if party == self.all.len() {
            self.all.push(Party {
                profile,
                rows: Vec::new(),
                related: Vec::new(),
            });
        }
        self.all[party].rows.push(self.of_row.len());
        self.of_row.push(party);
    }

    fn relate_side(
        &mut self,
        side: ItemSide,
        evidence: &Evidence,
        pool: &WorkerPool,
    ) -> Result<()> {
        let is_own = |party: &Party| party.profile.item.side == side;
        let keys_of = |party: &Party| {
            if is_own(party) {
                Vec::new()
            } else {
                index_keys(&party.profile.name)
            }
        };
        let index = WordIndex::new(self.all.iter().map(keys_of));
        let own: Vec<usize> = (0..self.all.len())
            .filter(|&party| is_own(&self.all[party]))
            .collect();
        let related = pool.map(own.chunks(CHUNK), |parties| {
            Ok(parties
                .iter()
                .map(|&party| self.find_related(party, &index, evidence))
                .collect::<Vec<_>>())
        })?;
        for (party, related) in own.into_iter().zip(related.into_iter().flatten()) {
            self.all[party].related = related;
        }
        Ok(())
    }

    /// Returns the parties that share words with a row, those that share the most and rarest first.
    fn sharing_words(own: &Profile, index: &WordIndex, evidence: &Evidence) -> Vec<usize> {
        let mut keys = index_keys(&own.name);
        keys.extend(evidence.companions_of(own));
        let mut hits = Vec::new();
        for parties in keys.into_iter().map(|key| index.rows_with(key)) {
            if parties.len() <= MOST_PARTIES_OF_WORD {
                hits.extend(
                    parties
                        .iter()
                        .map(|posting| (posting.row, MOST_PARTIES_OF_WORD / parties.len())),
                );
            }
        }
        hits.sort_unstable();
        let mut scores: Vec<(Reverse<usize>, u32)> = hits
            .chunk_by(|a, b| a.0 == b.0)
            .map(|of_party| {
                (
                    Reverse(of_party.iter().map(|hit| hit.1).sum()),
                    of_party[0].0,
                )
            })
            .collect();
        scores.sort_unstable();
        scores
            .into_iter()
            .map(|(_, party)| party as usize)
            .collect()
    }

    fn find_related(&self, party: usize, index: &WordIndex, evidence: &Evidence) -> Vec<Relation> {
        let own = &self.all[party].profile;
        let most_compared =
            (MOST_COMPARISONS / self.all.len()).clamp(LEAST_COMPARED, MOST_COMPARED);
        let mut found = Vec::new();
        for other in Parties::sharing_words(own, index, evidence)
            .into_iter()
            .take(most_compared)
        {
            // Many rows of the other side may be the parts of one of this side.
            let names = evidence.weigh_names(self.profiles(party, other), Some(own.item.side));
            let ratio = match names.tie {
                Tie::Nothing => continue,
                Tie::Names => f64::from(names.likeness.rarity).exp(),
                _ if names.is_against() => continue,
                _ => names.ratio,
            };
            let relation = Relation {
                party: other,
                tie: names.tie,
                shared_words: names.likeness.shared_words,
            };
            found.push((ratio, relation));
        }
        let best = found.iter().map(|(ratio, _)| *ratio).fold(0.0, f64::max);
        found.retain(|(ratio, _)| *ratio >= LEAST_RATIO.max(best / MOST_LEAD_OF_BEST));
        if found.len() > MOST_RELATED {
            return Vec::new();
        }
        found.into_iter().map(|(_, relation)| relation).collect()
    }

    /// Returns the profiles of two parties of different sides.
    pub fn profiles(&self, a: usize, b: usize) -> PerSide<&Profile<'w>> {
        let [a, b] = [a, b].map(|party| &self.all[party].profile);
        PerSide::from_fn(|side| if a.item.side == side { a } else { b })
    }

    /// Returns how the party of `part` is related to that of `whole`, if it is.
    pub fn relation(&self, whole: usize, part: usize) -> Option<Relation> {
        let related = &self.all[self.of_row[whole]].related;
        related
            .iter()
            .find(|relation| relation.party == self.of_row[part])
            .copied()
    }

    /// Returns whether the other side has the party of a row, by name.
    pub fn is_named_across(&self, row: usize) -> bool {
        self.all[self.of_row[row]]
            .related
            .iter()
            .any(Relation::is_by_name)
    }

    /// Returns the rows of a party that are not too many places from `row`.
    pub fn neighbours(&self, party: usize, row: usize) -> impl Iterator<Item = usize> {
        let rows = &self.all[party].rows;
        let middle = rows.partition_point(|&other| other < row);
        rows[middle.saturating_sub(MOST_NEIGHBOURS)..rows.len().min(middle + MOST_NEIGHBOURS)]
            .iter()
            .copied()
    }

    /// Returns what ties the parties of two rows, in words.
    pub fn tie_in_words(&self, whole: usize, part: usize) -> String {
        match self.relation(whole, part) {
            Some(relation) if relation.is_by_name() => {
                let ledger = self.profiles(self.of_row[whole], relation.party).ledger;
                spell_words(ledger.item.texts(), relation.shared_words)
            }
            Some(relation) => relation.tie.in_words().to_owned(),
            None => String::new(),
        }
    }

    /// Notes that the parties of two rows have gone together.
    pub fn relate(&mut self, whole: usize, part: usize) {
        let is_new = self.relation(whole, part).is_none();
        let related = &mut self.all[self.of_row[whole]].related;
        if is_new && related.len() < MOST_RELATED {
            related.push(Relation {
                party: self.of_row[part],
                tie: Tie::Habit,
                shared_words: 0,
            });
            self.has_news = true;
        }
    }

    /// Returns whether any parties have been related since it was last asked.
    pub fn take_news(&mut self) -> bool {
        std::mem::take(&mut self.has_news)
    }
}
