//! The delete guards, which hold a list that looks like the result of a broken source.

use std::collections::BTreeSet;
use std::time::Duration;

use super::areas::{Area, areas_of};
use super::evidence::Evidence;
use super::examples::{Place, earliest_row, shortened};
use super::near_misses::NearEntry;
use super::tail::Tail;
use super::{INDEX, STILL_EXISTS, Subtraction, Verdict};
use crate::engine::View;
use crate::error::{Example, Guard, Hold, Result};
use crate::options::name_of;
use crate::value::words::{counted, excerpt, grouped, percent};
use crate::workers::WorkerPool;

/// Most guards let this many entries go, since so few say little about a source.
pub const MOST_UNGUARDED: u64 = 100;
/// Beyond that number, this share of the index may go.
const MOST_PERCENT: u64 = 10;
/// In a small index, more than half may go only up to this many entries.
const MOST_UNGUARDED_OF_HALF: u64 = 10;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// What the guards go by, besides the summary.
pub struct Measures {
    pub evidence: Evidence,
    /// The end of the index that is missing, if it is most of a long list.
    pub tail: Option<Tail>,
    pub usual_number: Option<UnusualNumber>,
}

/// The figures of a saved job's list that has many times its usual number of new entries.
#[derive(Clone, Copy)]
pub struct UnusualNumber {
    pub new_entries: u64,
    pub usual: u64,
}

/// Returns the tail of the index, if it is most of a list that is long enough to be guarded, or
/// most of that many `new_entries` on it.
pub fn long_tail(
    evidence: &Evidence,
    new_entries: u64,
    list: &View,
    pool: &WorkerPool,
) -> Result<Option<Tail>> {
    let counts = &evidence.counts;
    // If nothing still exists, the whole index is a tail, and another guard says so.
    if counts.deleted <= MOST_UNGUARDED || counts.existing == 0 {
        return Ok(None);
    }
    let tail = evidence.last_existing.longest_tail(list, pool)?;
    let judged_entries = if new_entries > MOST_UNGUARDED {
        new_entries
    } else {
        counts.deleted
    };
    Ok((tail.entries * 2 > judged_entries).then_some(tail))
}

impl Subtraction {
    /// Returns every reason to hold the list that its reviewer, if it had one, has not seen.
    pub(super) fn find_holds(&self, measures: &Measures, pool: &WorkerPool) -> Result<Vec<Hold>> {
        if self.summary.deleted == 0 {
            return Ok(Vec::new());
        }
        let evidence = &measures.evidence;
        let mut holds = self.holds_on_concerns();
        holds.extend(self.hold_on_missed_cells(pool)?);
        holds.extend(
            self.hold_on_everything(evidence)
                .or_else(|| self.hold_on_share()),
        );
        if self.summary.deleted > MOST_UNGUARDED {
            holds.extend(self.hold_on_age());
            holds.extend(self.hold_on_foreign_entries(evidence));
            holds.extend(
                measures
                    .usual_number
                    .map(|usual| self.hold_on_number(usual)),
            );
        }
        // If nothing still exists, every area is emptied, and one hold has said so already.
        let emptied = if evidence.counts.existing > 0 {
            &self.breakdown.emptied[..]
        } else {
            &[]
        };

        if !holds.is_empty() || !emptied.is_empty() || measures.tail.is_some() {
            let ends = self.existing_ends(measures.tail.is_some(), pool)?;
            // An entry that the index lacks says most about why the two do not agree.
            let existing = evidence.first_unindexed.clone().or(ends.first);
            let deleted = earliest_row(&self.deleted(), |_| true, pool)?;
            for hold in &mut holds {
                hold.examples = self.examples(&deleted, &existing);
            }
            for area in emptied {
                holds.push(self.hold_on_area(area, &existing, pool)?);
            }
            if let Some(tail) = &measures.tail {
                holds.push(self.hold_on_tail(tail, &ends.last));
            }
        }
        if let Some(reviewed) = &self.decided.reviewed {
            holds.retain(|hold| !reviewed.showed(hold.guard));
        }
        // The near misses that a reviewer has seen have had their verdict, so these are new.
        holds.extend(self.hold_on_near_misses(pool)?);
        Ok(holds)
    }

    fn name(&self, source: usize) -> &str {
        &self.summary.sources[source].name
    }

    /// Whatever is missing from a source that says what to keep ends up on the list. What is
    /// missing from the index only makes the list shorter.
    fn holds_on_concerns(&self) -> Vec<Hold> {
        let mut holds = Vec::new();
        for source in &self.summary.sources[STILL_EXISTS..] {
            for concern in source
                .concerns
                .iter()
                .filter(|concern| !concern.is_accepted)
            {
                // The history keeps the cause, and a concern's own message may quote a cell.
                let cause = format!(
                    "it may delete entries that still exist, since {} has {} (concern: {})",
                    source.name,
                    concern.kind.in_words(),
                    name_of(&concern.kind).unwrap_or_default(),
                );
                let hold = Hold::new(Guard::Concern, cause);
                if !holds.contains(&hold) {
                    holds.push(hold);
                }
            }
        }
        holds
    }

    /// A cell that a step has missed in a source that says what to keep may be an entry on the list.
    /// That is ruled out only if the missed cells are few, and none of them holds such an entry.
    fn hold_on_missed_cells(&self, pool: &WorkerPool) -> Result<Option<Hold>> {
        for source in &self.summary.sources[STILL_EXISTS..] {
            for (number, step) in (1..).zip(&source.prepared.steps) {
                if step.missed_cells == 0
                    || step.are_examples_all() && !self.lists_part_of(&step.examples, pool)?
                {
                    continue;
                }
                let cause = format!(
                    "it may delete entries that still exist, since step {number} of {} finds no match for {}",
                    source.name,
                    counted(step.missed_cells, "cell")
                );
                return Ok(Some(Hold::new(Guard::Concern, cause)));
            }
        }
        Ok(None)
    }

    fn lists_part_of(&self, cells: &BTreeSet<String>, pool: &WorkerPool) -> Result<bool> {
        let text = Vec::from_iter(cells.iter().map(|cell| cell.to_lowercase())).join("\n");
        let mut is_listed = false;
        self.store
            .each(self.options.deleted_classes(), pool, |group| {
                is_listed |= text.contains(&String::from_utf8_lossy(group.key).to_lowercase());
                Ok(())
            })?;
        Ok(is_listed)
    }

    /// Spared entries do not count as kept, since they say nothing about whether a source is sound.
    fn hold_on_everything(&self, evidence: &Evidence) -> Option<Hold> {
        let counts = &evidence.counts;
        let keeps_near_misses = self.options.keep_near_misses && counts.near_misses > 0;
        let is_allowed = self
            .options
            .max_delete
            .is_some_and(|limit| limit.allows_everything());
        if counts.existing > 0 || keeps_near_misses || is_allowed {
            return None;
        }
        let exception = match (counts.unreviewed, counts.spared) {
            (0, 0) => "",
            (0, _) => " that is not spared",
            _ => " that was reviewed",
        };
        let cause = format!(
            "it would delete everything in {}{exception}, and {}",
            self.name(INDEX),
            self.size_of_what_exists()
        );
        Some(Hold::new(Guard::Share, cause))
    }

    fn hold_on_share(&self) -> Option<Hold> {
        let deleted = self.summary.deleted;
        let in_index = self.summary.keys_in_index();
        let is_allowed = match self.options.max_delete {
            Some(limit) => limit.allows(deleted, in_index),
            None if deleted > MOST_UNGUARDED => deleted * 100 <= in_index * MOST_PERCENT,
            None => deleted <= MOST_UNGUARDED_OF_HALF || deleted * 2 <= in_index,
        };
        if is_allowed {
            return None;
        }
        let limit = match self.options.max_delete {
            Some(limit) => format!(", where the limit is {limit}"),
            None => String::new(),
        };
        let cause = format!(
            "it would delete {} of {}, {} of {}{limit}, and {}",
            percent(deleted, in_index),
            self.name(INDEX),
            grouped(deleted),
            counted(in_index, "entry"),
            self.size_of_what_exists()
        );
        Some(Hold::new(Guard::Share, cause))
    }

    /// Returns a clause such as `source.txt has 12 entries`, which gives away a short source.
    fn size_of_what_exists(&self) -> String {
        let source = &self.summary.sources[STILL_EXISTS];
        let size = format!("{} has {}", source.name, counted(source.rows, "entry"));
        match source.prepared.dropped_rows {
            Some(dropped @ 1..) => {
                format!("{size} after a filter has dropped {}", grouped(dropped))
            }
            _ => size,
        }
    }

    /// Returns a clause that says how much older than the index its export is, if over a day.
    pub(super) fn age_of_what_exists(&self) -> Option<String> {
        let index_time = self.tables[INDEX].times_written().max()?;
        let age = index_time
            .duration_since(self.tables[STILL_EXISTS].times_written().min()?)
            .ok()?;
        if age <= DAY {
            return None;
        }
        // The two files were hardly written at the same time of day, so this is rounded.
        let days = (age + DAY / 2).as_secs() / DAY.as_secs();
        Some(format!(
            "{} is {} older than {}",
            self.name(STILL_EXISTS),
            counted(days, "day"),
            self.name(INDEX)
        ))
    }

    fn hold_on_age(&self) -> Option<Hold> {
        let age = self.age_of_what_exists()?;
        let entries = counted(self.summary.deleted, "entry");
        let cause = format!("{age}, so the {entries} that it lacks may simply be newer");
        Some(Hold::new(Guard::Stale, cause))
    }

    fn hold_on_foreign_entries(&self, evidence: &Evidence) -> Option<Hold> {
        let counts = &evidence.counts;
        // The index does know an entry of which it has a near miss.
        let unknown = counts.only_in_source.saturating_sub(counts.near_misses);
        let entries = counts.only_in_source + counts.existing;
        if unknown * 2 <= entries {
            return None;
        }
        let cause = format!(
            "{} lacks {} of the entries in {}, which may be of another system or column",
            self.name(INDEX),
            percent(unknown, entries),
            self.name(STILL_EXISTS)
        );
        Some(Hold::new(Guard::Foreign, cause))
    }

    fn hold_on_number(&self, number: UnusualNumber) -> Hold {
        let beyond = if number.new_entries < self.summary.deleted {
            " beyond its last list"
        } else {
            ""
        };
        let cause = format!(
            "it would delete {}{beyond}, and this job usually deletes {}",
            counted(number.new_entries, "entry"),
            grouped(number.usual)
        );
        Hold::new(Guard::Unusual, cause)
    }

    fn hold_on_area(
        &self,
        area: &Area,
        existing: &Option<Place>,
        pool: &WorkerPool,
    ) -> Result<Hold> {
        let name = excerpt(&area.name);
        let entries = counted(area.entries, "entry");
        let cause = if area.lost == area.entries {
            format!("it would delete all of {name}, {entries}")
        } else {
            format!(
                "it would delete nearly all of {name}, {} of {entries}",
                grouped(area.lost)
            )
        };
        let deleted = earliest_row(
            &self.deleted(),
            |group| areas_of(group.key).contains(&area.name),
            pool,
        )?;
        Ok(Hold {
            examples: self.examples(&deleted, existing),
            ..Hold::new(Guard::Section, cause)
        })
    }

    fn hold_on_tail(&self, tail: &Tail, last_existing: &Option<Place>) -> Hold {
        let cause = format!(
            "it would delete the last {} of {} without a break, so {} may be cut short or out of \
             date",
            counted(tail.entries, "entry"),
            self.name(INDEX),
            self.name(STILL_EXISTS)
        );
        Hold {
            examples: self.examples(&tail.first, last_existing),
            ..Hold::new(Guard::Tail, cause)
        }
    }

    fn hold_on_near_misses(&self, pool: &WorkerPool) -> Result<Option<Hold>> {
        let near_misses = self.summary.near_misses.unwrap_or(0);
        if near_misses == 0 || self.options.keep_near_misses || self.options.delete_near_misses {
            return Ok(None);
        }
        let cause = format!(
            "it would delete {} that {} has in another spelling",
            counted(near_misses, "entry"),
            self.name(STILL_EXISTS)
        );
        let mut hold = Hold::new(Guard::NearMisses, cause);
        self.store
            .each(Verdict::NearMiss.classes(), pool, |group| {
                if !hold.examples.is_empty() {
                    return Ok(());
                }
                let indexed =
                    group.with_first_row(|source, row| Ok(Some(Place::of(source, row))))?;
                let existing = NearEntry::of_details(group.details);
                hold.examples = self.examples(&indexed, &None);
                hold.examples.push(Example {
                    place: format!(
                        "{}, line {}",
                        self.name(STILL_EXISTS),
                        grouped(existing.line)
                    ),
                    entry: shortened(&existing.text),
                });
                Ok(())
            })?;
        Ok(Some(hold))
    }
}
