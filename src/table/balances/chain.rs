//! Checks a running balance against the rows, in whatever order they stand.
//!
//! Each row leads from one balance to the next. In a whole statement every row starts where another
//! ends, but for the first. So only the ends that have found no partner are kept, and in a file
//! that runs by date, either way and however a day's rows are ordered, those stay few.

use foldhash::HashMap;

use jiff::civil::Date;

use crate::value::Amount;

/// Past this many loose ends the rows are in no order, or the column is no running balance.
const MOST_LOOSE_ENDS: usize = 50_000;

/// One row, or several of which only the last has a balance.
#[derive(Debug, Clone, Copy)]
pub(super) struct Step {
    /// A hash of the row's account and currency. Each of those has a balance of its own.
    pub account: u64,
    pub line: u64,
    /// `None` unless its date is beyond doubt.
    pub date: Option<Date>,
    pub before: Amount,
    pub after: Amount,
}

#[derive(Debug, Clone, Copy)]
struct LooseEnd {
    /// How many more steps end at this balance than start from it.
    surplus: i64,
    balance: Amount,
    line: u64,
    date: Option<Date>,
}

/// The steps so far.
#[derive(Default)]
pub(super) struct Chain {
    /// By account, and by the balance without its trailing zeros.
    loose_ends: HashMap<(u64, i128, u8), LooseEnd>,
    steps: u64,
    /// How many more steps follow on from a line above them than from one below.
    downward_links: i64,
    has_overflowed: bool,
    /// The topmost step and the lowest.
    outer_steps: Option<(Step, Step)>,
}

/// A place where a row starts from a balance that no other row ends at.
#[derive(Debug, Clone, Copy)]
pub(super) struct Break {
    pub line: u64,
    /// The balance that the row starts from, and the one that the rows before it lead to.
    pub found: Amount,
    pub expected: Amount,
}

/// What the steps come to.
#[derive(Debug, Clone, Default)]
pub(super) struct ChainResult {
    /// The number of steps that follow on from another.
    pub links: u64,
    /// In the order of their lines.
    pub breaks: Vec<Break>,
    /// The first and the last balance, if there is one account and no break.
    pub ends: Option<(Amount, Amount)>,
}

impl Chain {
    pub fn add(&mut self, step: Step) {
        // A row of nothing links to any reading, and so shows nothing.
        if self.has_overflowed || step.before == step.after {
            return;
        }
        self.steps += 1;
        self.outer_steps.get_or_insert((step, step)).1 = step;
        self.add_end(step, step.before, -1);
        self.add_end(step, step.after, 1);
        if self.loose_ends.len() > MOST_LOOSE_ENDS {
            self.has_overflowed = true;
            self.loose_ends = HashMap::default();
        }
    }

    pub fn is_empty(&self) -> bool {
        self.steps == 0
    }

    pub fn has_overflowed(&self) -> bool {
        self.has_overflowed
    }

    /// `surplus` is 1 for the balance that a step ends at, and -1 for the one that it starts from.
    fn add_end(&mut self, step: Step, balance: Amount, surplus: i64) {
        let shortest = balance.without_trailing_zeros();
        let key = (step.account, shortest.units(), shortest.scale());
        let end = self.loose_ends.entry(key).or_insert(LooseEnd {
            surplus: 0,
            balance,
            line: step.line,
            date: step.date,
        });
        if end.surplus * surplus < 0 {
            self.downward_links -= surplus;
        }
        end.surplus += surplus;
        if end.surplus == 0 {
            self.loose_ends.remove(&key);
        }
    }

    pub fn finish(self) -> ChainResult {
        let mut result = ChainResult::default();
        if self.has_overflowed {
            return result;
        }
        let mut by_account: HashMap<u64, Vec<LooseEnd>> = HashMap::default();
        for ((account, ..), end) in self.loose_ends {
            by_account.entry(account).or_default().push(end);
        }
        let accounts = by_account.len();
        // One step starts the chain, and one link may go against the others, which counts twice.
        let is_in_order = self.downward_links.unsigned_abs() + 3 >= self.steps;
        let outer = self.outer_steps.map(|(top, bottom)| {
            if self.downward_links < 0 {
                (bottom, top)
            } else {
                (top, bottom)
            }
        });
        let mut unlinked_steps = 0;
        for mut ends in by_account.into_values() {
            // Oldest first, so that each start comes after the end that it should have followed.
            ends.sort_by_key(|end| {
                (
                    end.line as i64 * if self.downward_links < 0 { -1 } else { 1 },
                    end.surplus,
                )
            });
            let (finishes, starts): (Vec<LooseEnd>, Vec<_>) =
                ends.iter().partition(|end| end.surplus > 0);
            unlinked_steps += finishes.iter().map(|end| end.surplus as u64).sum::<u64>();
            for (start, finish) in starts.iter().skip(1).zip(&finishes) {
                result.breaks.push(Break {
                    line: start.line,
                    found: start.balance,
                    expected: finish.balance,
                });
            }
            if let ([start], [finish], 1) = (&starts[..], &finishes[..], accounts) {
                // Where a statement closes at its opening balance, its two ends link up. A row
                // that is missing then leaves one chain, which starts later than it finishes.
                if is_in_order && finish.date.is_some() && start.date > finish.date {
                    result.breaks.push(Break {
                        line: start.line,
                        found: start.balance,
                        expected: finish.balance,
                    });
                } else if is_in_order
                    && let Some(found) =
                        outer.and_then(|outer| break_beside_loop(outer, start, finish))
                {
                    result.breaks.push(found);
                } else {
                    result.ends = Some((start.balance, finish.balance));
                }
            }
        }
        result.links = self.steps - unlinked_steps.max(1).min(self.steps);
        result.breaks.sort_by_key(|found| found.line);
        result
    }
}

/// Rows that come back to their own first balance leave no loose end, even if they are cut off from
/// all others. The one chain that is left then misses the oldest step or the newest.
fn break_beside_loop(
    (oldest, newest): (Step, Step),
    start: &LooseEnd,
    finish: &LooseEnd,
) -> Option<Break> {
    if start.balance != oldest.before && start.date? > oldest.date? {
        return Some(Break {
            line: start.line,
            found: start.balance,
            expected: oldest.before,
        });
    }
    let misses_newest = finish.balance != newest.after && finish.date? < newest.date?;
    misses_newest.then_some(Break {
        line: newest.line,
        found: newest.after,
        expected: finish.balance,
    })
}
