//! Applies what a person has taught the job by accepting and rejecting matches.

use super::Profile;
use super::delays::radius_of;
use crate::task::matching::lessons::Lesson;
use crate::task::matching::names::{Name, Rarity, WordClass};
use crate::task::matching::side::{ItemSide, PerSide};

/// A delay that a person has accepted is taken to be this usual for those names.
pub const CHANCE_OF_TAUGHT_DELAY: f64 = 0.2;

/// The lessons whose names stand in this run's files.
#[derive(Default)]
pub struct Taught {
    lessons: Vec<TaughtPair>,
    /// The positions of the lessons, by the first of each side's words.
    by_word: PerSide<foldhash::HashMap<u32, Vec<usize>>>,
}

struct TaughtPair {
    words: PerSide<Vec<u32>>,
    days: Option<i32>,
    is_match: bool,
}

/// What the lessons say about two rows.
#[derive(Clone, Copy, Default)]
pub struct Teaching {
    pub is_accepted: bool,
    pub has_accepted_delay: bool,
    pub is_rejected: bool,
    pub has_rejected_delay: bool,
}

impl Taught {
    pub fn new(lessons: &[Lesson], rarity: &Rarity) -> Taught {
        let mut taught = Taught::default();
        for lesson in lessons {
            let words = PerSide::from_fn(|side| words_in_use(lesson.name(side), side, rarity));
            if words.bank.is_empty() || words.ledger.is_empty() {
                continue;
            }
            for side in ItemSide::BOTH {
                let lessons = taught.by_word[side].entry(words[side][0]).or_default();
                lessons.push(taught.lessons.len());
            }
            taught.lessons.push(TaughtPair {
                words,
                days: lesson.days,
                is_match: lesson.is_match,
            });
        }
        taught
    }

    fn lessons_on(&self, row: &Profile) -> impl Iterator<Item = &TaughtPair> {
        let side = row.item.side;
        let words = row.name.words.iter();
        let positions = words
            .filter_map(move |word| self.by_word[side].get(&word.hash))
            .flatten();
        positions
            .map(|position| &self.lessons[*position])
            .filter(|lesson| lesson.is_on(row))
    }

    pub(super) fn companions_of(&self, row: &Profile) -> impl Iterator<Item = u32> {
        let accepted = self.lessons_on(row).filter(|lesson| lesson.is_match);
        accepted.flat_map(|lesson| lesson.words[row.item.side.other()].iter().copied())
    }

    /// `days` is the delay of the two rows, if that matters.
    pub(super) fn about(&self, rows: PerSide<&Profile>, days: Option<i32>) -> Teaching {
        let mut teaching = Teaching::default();
        if self.lessons.is_empty() {
            return teaching;
        }
        for lesson in self
            .lessons_on(rows.bank)
            .filter(|lesson| lesson.is_on(rows.ledger))
        {
            let has_delay = lesson
                .days
                .zip(days)
                .is_some_and(|(taught, days)| (days - taught).abs() <= radius_of(taught));
            if lesson.is_match {
                teaching.is_accepted = true;
                teaching.has_accepted_delay |= has_delay;
            } else {
                teaching.is_rejected = true;
                teaching.has_rejected_delay |= has_delay && lesson.days == days;
            }
        }
        // Where a person has matched these names too, the rejection was about the dates.
        teaching.is_rejected &= !teaching.is_accepted;
        teaching.has_rejected_delay &= !teaching.has_accepted_delay;
        teaching
    }
}

impl TaughtPair {
    fn is_on(&self, row: &Profile) -> bool {
        self.words[row.item.side]
            .iter()
            .all(|word| row.name.has(*word))
    }
}

/// Returns the words of a lesson's name that a side has in this run, or none unless most are.
///
/// The others were particular to the row that was decided on, such as a town.
fn words_in_use(name: &str, side: ItemSide, rarity: &Rarity) -> Vec<u32> {
    let mut words = Name::of([name.as_bytes()].into_iter()).words;
    words.retain(|word| matches!(word.class, WordClass::Name | WordClass::Generic));
    let count = words.len();
    words.retain(|word| rarity.is_used_by(word, side));
    if 2 * words.len() <= count {
        return Vec::new();
    }
    words.iter().map(|word| word.hash).collect()
}
