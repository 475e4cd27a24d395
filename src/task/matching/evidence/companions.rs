//! Which words of one side go with which of the other, as `HARBOUR` does with `Petrol`.

use super::examples::Example;
use crate::task::matching::side::ItemSide;

/// A word keeps this many of the words that go with it.
const MOST_COMPANIONS: usize = 4;
/// A companion comes with its word at least this many times as often as without.
const LEAST_LIFT: f64 = 1.3;
/// Missing companions make a pair no more than this much less likely.
const LEAST_DOUBT: f64 = 0.003;

struct Companion {
    word: u32,
    /// The pairs that have both words.
    pairs: u32,
    /// The pairs that have the companion.
    all_pairs: u32,
}

struct WordHistory {
    pairs: u32,
    /// Those of them that have any of the companions.
    pairs_with_companion: u32,
    companions: Vec<Companion>,
}

/// What the words of two rows have done in other pairs.
#[derive(Clone, Copy)]
pub struct Habit {
    /// How much likelier the words that go together make the pair. It is 1 or more.
    pub support: f64,
    /// How much less likely it is for the words that are missing. It is 1 or less.
    pub doubt: f64,
}

impl Habit {
    pub const NONE: Habit = Habit {
        support: 1.0,
        doubt: 1.0,
    };

    pub fn is_clear(self) -> bool {
        self.support >= 2.0 && self.doubt >= 0.25
    }
}

/// The companions of one side's words.
#[derive(Default)]
pub struct Companions {
    pairs: usize,
    by_word: foldhash::HashMap<u32, WordHistory>,
}

impl Companions {
    pub fn of(examples: &[Example], side: ItemSide) -> Companions {
        let words_across = |example: u32| &examples[example as usize].rows[side.other()].link_words;
        let mut uses = Vec::new();
        let mut all_pairs = foldhash::HashMap::<u32, u32>::default();
        for (position, example) in (0..).zip(examples) {
            uses.extend(
                example.rows[side]
                    .link_words
                    .iter()
                    .map(|word| (*word, position)),
            );
            for word in words_across(position) {
                *all_pairs.entry(*word).or_default() += 1;
            }
        }
        uses.sort_unstable();

        let mut by_word = foldhash::HashMap::default();
        let mut across = Vec::new();
        for of_word in uses.chunk_by(|a, b| a.0 == b.0) {
            across.clear();
            across.extend(
                of_word
                    .iter()
                    .flat_map(|(_, example)| words_across(*example)),
            );
            across.sort_unstable();
            let candidates = across.chunk_by(|a, b| a == b).map(|equal| Companion {
                word: equal[0],
                pairs: equal.len() as u32,
                all_pairs: all_pairs[&equal[0]],
            });
            let companions = most_telling(candidates.collect(), of_word.len(), examples.len());
            let with_companion = of_word.iter().filter(|(_, example)| {
                companions
                    .iter()
                    .any(|one| words_across(*example).contains(&one.word))
            });
            let history = WordHistory {
                pairs: of_word.len() as u32,
                pairs_with_companion: with_companion.count() as u32,
                companions,
            };
            by_word.insert(of_word[0].0, history);
        }
        Companions {
            pairs: examples.len(),
            by_word,
        }
    }

    pub fn of_word(&self, word: u32) -> impl Iterator<Item = u32> {
        let companions = self
            .by_word
            .get(&word)
            .into_iter()
            .flat_map(|seen| &seen.companions);
        companions.map(|companion| companion.word)
    }

    /// Adds what `words` say about a row with the words `across`.
    ///
    /// If the row of `words` is itself in an example, `own_partner` has the words of its partner
    /// there. That example is left out, since a pair is no evidence for itself.
    pub fn weigh(
        &self,
        words: &[u32],
        across: &[u32],
        own_partner: Option<&[u32]>,
        habit: &mut Habit,
    ) {
        let is_own = |word: u32| own_partner.is_some_and(|partner| partner.contains(&word));
        for seen in words.iter().filter_map(|word| self.by_word.get(word)) {
            let pairs = f64::from(seen.pairs) - f64::from(own_partner.is_some());
            if pairs < 1.0 {
                continue;
            }
            let mut has_any = false;
            let mut share_of_any = 0.0;
            for companion in &seen.companions {
                let own = f64::from(is_own(companion.word));
                let together = f64::from(companion.pairs) - own;
                let share =
                    (f64::from(companion.all_pairs) - own + 0.5) / (self.pairs as f64 + 5.0);
                share_of_any += share;
                if !across.contains(&companion.word) {
                    habit.doubt = habit.doubt.min(ratio_if_missing(together, pairs, share));
                    continue;
                }
                has_any = true;
                // Among many words, some meet once by chance.
                if together >= pairs.min(2.0) {
                    habit.support = habit.support.max((together / share + 1.0) / (pairs + 1.0));
                }
            }
            if !has_any {
                let own = seen
                    .companions
                    .iter()
                    .any(|companion| is_own(companion.word));
                let together = f64::from(seen.pairs_with_companion) - f64::from(own);
                habit.doubt = habit
                    .doubt
                    .min(ratio_if_missing(together, pairs, share_of_any));
            }
        }
    }
}

/// Returns what it counts for that a word is missing, which `share` of all pairs have and
/// `together` of these `pairs`.
fn ratio_if_missing(together: f64, pairs: f64, share: f64) -> f64 {
    let missing_anywhere = (1.0 - share).max(0.05);
    let missing_here = (pairs - together + missing_anywhere) / (pairs + 1.0);
    (missing_here / missing_anywhere).max(LEAST_DOUBT)
}

/// Returns the words that say the most about a word which stands in `pairs` of `all_pairs`.
fn most_telling(mut words: Vec<Companion>, pairs: usize, all_pairs: usize) -> Vec<Companion> {
    let lift = |word: &Companion| {
        let share_anywhere = f64::from(word.all_pairs) / (all_pairs as f64 + 5.0);
        f64::from(word.pairs) / pairs as f64 / share_anywhere
    };
    let worth = |word: &Companion| (f64::from(word.pairs) - 0.5) * lift(word).ln();
    words.retain(|word| lift(word) >= LEAST_LIFT);
    words.sort_by(|a, b| worth(b).total_cmp(&worth(a)));
    words.truncate(MOST_COMPANIONS);
    words.shrink_to_fit();
    words
}
