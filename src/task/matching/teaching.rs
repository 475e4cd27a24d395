//! Turns decisions into lessons. Only the window makes decisions, and so only it teaches.

use std::collections::{BTreeSet, HashMap};

use super::browse::{ItemRow, difference_if_matched};
use super::lessons::{Lesson, Lessons};
use super::side::ItemSide;

/// Beyond this many, the lessons that were confirmed longest ago are forgotten.
const MOST_LESSONS: usize = 1000;
/// Delays that differ by no more than this are the same habit, as a weekend moves a payment.
const DAYS_OF_SAME_DELAY: u32 = 3;

impl Lesson {
    /// Returns what a decision on these rows teaches, if both sides have a name.
    pub fn of(rows: &[ItemRow], is_match: bool) -> Option<Lesson> {
        let of_side = |side: ItemSide| rows.iter().filter(move |row| row.side == side);
        let name = |side| shared_words(of_side(side).map(|row| row.party()));
        let last_date = |side| of_side(side).map(|row| row.date).max().flatten();
        let dates = last_date(ItemSide::Bank).zip(last_date(ItemSide::Ledger));
        let mut lesson = Lesson {
            bank: name(ItemSide::Bank)?,
            ledger: name(ItemSide::Ledger)?,
            days: dates.map(|(bank, ledger)| (bank - ledger).get_days()),
            is_match,
        };
        // Rows of different amounts are rejected for that, and not for their delay or a name
        // that they share.
        if !is_match && !difference_if_matched(rows)?.is_zero() {
            lesson.days = None;
        }
        let says_nothing = !is_match && lesson.days.is_none() && lesson.has_like_names();
        (!says_nothing).then_some(lesson)
    }

    /// Returns whether all words of one name are in the other. Rejecting such is about the delay.
    pub fn has_like_names(&self) -> bool {
        has_words_of(&self.bank, &self.ledger) || has_words_of(&self.ledger, &self.bank)
    }

    /// Returns whether it repeats or contradicts an older one on the same names.
    ///
    /// Names that match after two days, and not after thirty, are no contradiction.
    fn replaces(&self, older: &Lesson) -> bool {
        let delays = self.days.zip(older.days);
        let has_same_delay =
            delays.is_none_or(|(new, old)| new.abs_diff(old) <= DAYS_OF_SAME_DELAY);
        self.is_match == older.is_match || has_same_delay
    }
}

impl Lessons {
    pub fn learn(&mut self, lessons: impl IntoIterator<Item = Lesson>) {
        // Thousands may come at once, so each is compared only with those on the same names.
        let mut by_names = HashMap::<_, Vec<(usize, Lesson)>>::new();
        for (age, lesson) in self.0.drain(..).chain(lessons).enumerate() {
            let names = ItemSide::BOTH.map(|side| word_set(lesson.name(side)));
            let known = by_names.entry(names).or_default();
            known.retain(|(_, older)| !lesson.replaces(older));
            known.push((age, lesson));
        }
        let mut kept: Vec<_> = by_names.into_values().flatten().collect();
        kept.sort_by_key(|(age, _)| *age);
        let excess = kept.len().saturating_sub(MOST_LESSONS);
        self.0
            .extend(kept.drain(excess..).map(|(_, lesson)| lesson));
    }

    pub fn forget(&mut self, lesson: &Lesson) {
        self.0.retain(|known| known != lesson);
    }

    /// Forgets the rejections that would keep rows from matching as they did.
    pub fn forget_rejections_of<'r>(&mut self, rows: impl Iterator<Item = &'r ItemRow>) {
        let parties: BTreeSet<_> = rows.map(|row| (row.side, row.party())).collect();
        for (side, party) in parties {
            self.0
                .retain(|lesson| lesson.is_match || !has_words_of(&party, lesson.name(side)));
        }
    }
}

fn word_set(name: &str) -> Vec<String> {
    let mut words: Vec<String> = name.split_whitespace().map(str::to_lowercase).collect();
    words.sort();
    words
}

fn has_words_of(name: &str, other: &str) -> bool {
    let words = word_set(name);
    word_set(other).iter().all(|word| words.contains(word))
}

/// Returns the words that all names have. A batch of many parties has none.
fn shared_words(mut names: impl Iterator<Item = String>) -> Option<String> {
    let first = names.next()?;
    let mut shared: Vec<&str> = first.split_whitespace().collect();
    for name in names {
        let words = word_set(&name);
        shared.retain(|word| words.contains(&word.to_lowercase()));
    }
    (!shared.is_empty()).then(|| shared.join(" "))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lesson(bank: &str, days: i32, is_match: bool) -> Lesson {
        Lesson {
            bank: bank.into(),
            ledger: "Petrol".into(),
            days: Some(days),
            is_match,
        }
    }

    fn after(taught: impl IntoIterator<Item = Lesson>) -> Vec<Lesson> {
        let mut lessons = Lessons::default();
        lessons.learn(taught);
        lessons.0
    }

    #[test]
    fn a_lesson_replaces_the_one_that_it_repeats_or_contradicts() {
        let first = lesson("HARBOUR FUEL", 2, true);
        for later in [
            lesson("Fuel Harbour", 20, true),
            lesson("harbour fuel", 3, false),
        ] {
            assert_eq!(after([first.clone(), later.clone()]), [later]);
        }
        assert_eq!(after([first, lesson("HARBOUR FUEL", 31, false)]).len(), 2);
    }

    #[test]
    fn the_oldest_lessons_make_room() {
        let named = |number: usize| lesson(&format!("name{number}"), 0, true);
        let kept = after((0..=MOST_LESSONS).map(named));
        assert_eq!((kept.len(), &kept[0]), (MOST_LESSONS, &named(1)));
    }

    #[test]
    fn a_batch_is_known_by_the_words_of_all_its_rows() {
        let shared = |names: [&str; 2]| shared_words(names.into_iter().map(String::from));
        assert_eq!(shared(["sales Monday", "SALES Friday"]).unwrap(), "sales");
        assert_eq!(shared(["Garcia", "Okafor"]), None);
        assert_eq!(shared(["Garcia", ""]), None);
    }
}
