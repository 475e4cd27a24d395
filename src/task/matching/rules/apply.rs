//! Follows one matching rule: sorts its rows by its key, and pairs those of each key.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::pairing::pair_up;
use super::phrase::{FoldedTexts, Phrase};
use super::{MatchRule, RuleGrouping};
use crate::engine::{RecordList, Sink, Sorted, Sorter, SpillFile, encoding};
use crate::error::{Error, Result, RuleFault, SettingFault};
use crate::format::Splitter;
use crate::task::matching::MatchStatus;
use crate::task::matching::groups::{ItemWriter, each_group};
use crate::task::matching::item::{Item, NO_DAY, has_both_sides};
use crate::task::matching::reason::{Gap, Reason};
use crate::task::matching::results::{MatchedBy, ResultWriter, Results};
use crate::task::matching::side::{ItemSide, PerSide};
use crate::task::matching::stages::Stages;
use crate::value::words::counted;

/// A rule whose columns have been found in this run's sources.
pub struct RuleRun<'a> {
    rule: &'a MatchRule,
    title: String,
    /// The positions of the columns that make the key.
    columns: PerSide<Vec<usize>>,
    phrases: PerSide<Phrase>,
    stages: &'a Stages<'a>,
}

/// What a rule has done.
pub struct RuleResult<'s> {
    /// How many matches or suggestions it has made.
    pub matches: u64,
    /// The items that are in none of them.
    pub left: Vec<RecordList<'s>>,
}

/// What one worker uses again for each row.
#[derive(Default)]
struct Buffers {
    splitter: Splitter,
    texts: FoldedTexts,
    cell: String,
    key: Vec<u8>,
}

impl<'a> RuleRun<'a> {
    /// Checks all rules of the job, so that a fault in the last is found before any work is done.
    pub fn of_all_rules(stages: &'a Stages<'a>) -> Result<Vec<RuleRun<'a>>> {
        let mut runs = Vec::new();
        for (number, rule) in (1..).zip(&stages.options.rules) {
            let title = rule.title(number);
            let columns = rule
                .check()
                .and_then(|()| PerSide::try_from_fn(|side| find_columns(rule, side, stages)))
                .map_err(|fault| SettingFault::BadRule {
                    rule: title.clone(),
                    fault,
                })?;
            runs.push(RuleRun {
                phrases: PerSide::from_fn(|side| Phrase::new(rule.contains(side))),
                rule,
                title,
                columns,
                stages,
            });
        }
        Ok(runs)
    }

    /// Adds the rule's matches to `results`.
    pub fn follow<'s>(
        &self,
        lists: Vec<RecordList<'s>>,
        results: &Results,
        spill: &'s SpillFile,
        progress: Range<f32>,
    ) -> Result<RuleResult<'s>> {
        let pool = self.stages.pool;
        let by_key = Sorter::with_buffer(pool.shares().match_buffers(), pool);
        let others = self.hand_out(lists, &by_key, spill)?;
        let by_key = by_key.finish()?;
        pool.control
            .begin("Following the rules", by_key.bytes(), progress);
        let result = self.match_each_key(&by_key, results, spill);
        let mut result = result.map_err(|error| match error {
            Error::OverBudget(_) => {
                let what = format!("the set of rows that {} compares at once", self.title);
                Error::OverBudget(what)
            }
            other => other,
        })?;
        result.left.extend(others);
        result.left.retain(|list| list.count() > 0);
        Ok(result)
    }

    /// Gives the items that the rule is for to `by_key`, and returns the others.
    fn hand_out<'s>(
        &self,
        lists: Vec<RecordList<'s>>,
        by_key: &Sorter,
        spill: &'s SpillFile,
    ) -> Result<Vec<RecordList<'s>>> {
        let pool = self.stages.pool;
        pool.deal(
            lists.into_iter(),
            |_| RecordList::new(spill, pool.page_bytes()),
            |others, list| {
                let mut by_key = ItemWriter::new(by_key);
                let mut buffers = Buffers::default();
                list.cursor()?.each(|_, bytes| {
                    pool.check()?;
                    let item = Item::read(bytes);
                    match self.key_of(&item, &mut buffers) {
                        Some(key) => by_key.push_under(item, |out| out.extend_from_slice(key)),
                        None => others.push(&[], bytes),
                    }
                })?;
                by_key.finish()
            },
        )
    }

    /// Returns what an item must share with its partners, or `None` if the rule is not for it.
    fn key_of<'b>(&self, item: &Item, buffers: &'b mut Buffers) -> Option<&'b [u8]> {
        let rule = self.rule;
        if item.day == NO_DAY && (rule.days.is_some() || rule.per_day) {
            return None;
        }
        let phrase = &self.phrases[item.side];
        if !phrase.is_empty() {
            buffers.texts.fill(item.texts());
            if !phrase.is_in(&buffers.texts) {
                return None;
            }
        }
        let key = &mut buffers.key;
        key.clear();
        key.extend_from_slice(item.book());
        if !rule.columns.is_empty() {
            let cells = self.stages.plan.cells_of(item, &mut buffers.splitter);
            for &column in &self.columns[item.side] {
                fold_cell(&cells.value(column), &mut buffers.cell);
                if buffers.cell.is_empty() {
                    return None;
                }
                encoding::put_bytes(key, buffers.cell.as_bytes());
            }
        }
        // This changes no result, and keeps the groups small even if the rule has no columns.
        if rule.group == RuleGrouping::None && !rule.allows_difference() {
            item.amount.write_canonical(key);
        }
        Some(key)
    }

    fn match_each_key<'s>(
        &self,
        by_key: &Sorted,
        results: &Results,
        spill: &'s SpillFile,
    ) -> Result<RuleResult<'s>> {
        let pool = self.stages.pool;
        let matches = AtomicU64::new(0);
        let workers = each_group(
            by_key,
            pool,
            || (results.writer(), RecordList::new(spill, pool.page_bytes())),
            |(results, unmatched), items| {
                for item in self.take_matches(items, results, &matches)? {
                    unmatched.push(&[], item.bytes)?;
                }
                Ok(())
            },
        )?;
        let left = pool.map(workers.into_iter(), |(results, unmatched)| {
            results.finish().map(|()| unmatched)
        })?;
        Ok(RuleResult {
            matches: matches.into_inner(),
            left,
        })
    }

    /// Matches the items of one key, and returns the others.
    fn take_matches<'i>(
        &self,
        mut items: Vec<Item<'i>>,
        results: &mut ResultWriter,
        matches: &AtomicU64,
    ) -> Result<Vec<Item<'i>>> {
        if !has_both_sides(&items) {
            return Ok(items);
        }
        items.sort_unstable_by_key(|item| (item.side, item.bytes));
        let bank_rows = items.partition_point(|item| item.side == ItemSide::Bank);
        let (bank, ledger) = items.split_at(bank_rows);
        let mut is_taken = vec![false; items.len()];
        for pair in pair_up(self.rule, PerSide { bank, ledger }) {
            is_taken[..bank_rows][pair.bank.clone()].fill(true);
            is_taken[bank_rows..][pair.ledger.clone()].fill(true);
            let matched = PerSide {
                bank: &bank[pair.bank],
                ledger: &ledger[pair.ledger],
            };
            self.add_match(matched, results)?;
            matches.fetch_add(1, Relaxed);
        }
        let mut is_taken = is_taken.into_iter();
        items.retain(|_| is_taken.next() == Some(false));
        Ok(items)
    }

    fn add_match(&self, rows: PerSide<&[Item]>, results: &mut ResultWriter) -> Result<()> {
        let items = [rows.bank, rows.ledger].concat();
        let mut reason = Reason::new(&self.title);
        for side in ItemSide::BOTH {
            if rows[side].len() > 1 {
                let noun = format!("{} row", side.name());
                reason = reason.and(&counted(rows[side].len() as u64, &noun));
            }
        }
        let gap = Gap::of(&items)?.size();
        if !gap.is_zero() {
            reason = reason.and(&format!("{} apart", gap.grouped()));
        }
        let status = if self.rule.suggest {
            MatchStatus::Suggested
        } else if gap.is_zero() {
            MatchStatus::Matched
        } else {
            MatchStatus::Tolerated
        };
        let reason = reason.and_delay_of(&items);
        results.add(status, MatchedBy::Rule, &reason, &items)
    }
}

fn find_columns(
    rule: &MatchRule,
    side: ItemSide,
    stages: &Stages,
) -> Result<Vec<usize>, RuleFault> {
    let table = stages.table(side);
    let mut positions = Vec::new();
    for name in rule.columns.iter().map(|pair| pair.of(side)) {
        positions.push(table.find(name).ok_or_else(|| RuleFault::UnknownColumn {
            file: table.name.clone(),
            column: name.to_owned(),
        })?);
    }
    Ok(positions)
}

/// Puts a cell in `out` without its case and spacing.
fn fold_cell(cell: &[u8], out: &mut String) {
    out.clear();
    for character in String::from_utf8_lossy(cell).chars() {
        if !character.is_whitespace() {
            out.extend(character.to_lowercase());
        }
    }
}
