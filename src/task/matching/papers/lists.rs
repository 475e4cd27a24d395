//! The lists that follow the statement: all that is outstanding, and the matches side by side.

use std::ops::Range;

use super::{Noted, joined};
use crate::engine::{Classes, Group};
use crate::error::Result;
use crate::format::Splitter;
use crate::report::{Entry, Line, LineStyle, LineWriter, ListColumn, Listing, Value};
use crate::task::matching::MatchStatus;
use crate::task::matching::columns::ColumnRole;
use crate::task::matching::item::Item;
use crate::task::matching::results::ResultGroup;
use crate::task::matching::side::{ItemSide, PerSide};
use crate::value::{Amount, Currency};
use crate::workers::WorkerPool;

/// A match may have any number of rows, so this many of each side are held at a time.
const ROWS_AT_A_TIME: u64 = 64;

pub struct OpenList<'a>(pub Noted<'a>);

impl Listing for OpenList<'_> {
    fn name(&self) -> &'static str {
        "Open items"
    }

    fn columns(&self) -> Vec<ListColumn> {
        let mut columns = vec![
            ListColumn::text("Heading", 23),
            ListColumn::text("Date", 11),
            ListColumn::number("Days", 6),
            ListColumn::text("Reference", 13),
            ListColumn::text("Details", 34),
            ListColumn::number("Amount", 13),
            ListColumn::text("Category", 14),
            ListColumn::text("Note", 28),
            ListColumn::text("From", 14),
        ];
        if self.0.has_several_currencies() {
            columns.insert(6, ListColumn::text("Currency", 9));
        }
        columns
    }

    fn write(&self, out: &mut dyn LineWriter, pool: &WorkerPool) -> Result<()> {
        self.0.each_outstanding(pool, |item| {
            let mut values = vec![
                Value::text(item.kind.name()),
                item.date.map_or(Value::Blank, Value::Date),
                item.age_days
                    .map_or(Value::Blank, |days| Value::Number(days.into())),
                Value::Text(item.reference),
                Value::Text(item.details),
                Value::Amount(item.amount),
            ];
            if self.0.has_several_currencies() {
                values.push(Value::text(item.currency.as_str()));
            }
            values.extend([
                Value::Text(item.note.category),
                Value::Text(joined(&[&item.note.note, &item.remark], "; ")),
                Value::Text(item.place),
            ]);
            out.line(&line_of(LineStyle::Item, values))
        })
    }
}

fn line_of(style: LineStyle, values: Vec<Value>) -> Line {
    let entries = values.into_iter().map(Entry::from).collect();
    Line { style, entries }
}

/// A match with several rows on a side goes on over further lines, which repeat its number.
pub struct MatchList<'a> {
    pub noted: Noted<'a>,
    pub classes: Classes,
}

/// One side of one line: its line in its file, its date, its texts and its amount.
type SideValues = [Value; 4];

impl Listing for MatchList<'_> {
    fn name(&self) -> &'static str {
        "Matches"
    }

    fn columns(&self) -> Vec<ListColumn> {
        let mut columns = vec![
            ListColumn::number("Match", 7),
            ListColumn::text("Status", 12),
            ListColumn::number("Line", 7),
            ListColumn::text("Bank date", 11),
            ListColumn::text("At the bank", 28),
            ListColumn::number("Bank", 12),
            ListColumn::number("Line", 7),
            ListColumn::text("Ledger date", 11),
            ListColumn::text("In the ledger", 28),
            ListColumn::number("Ledger", 12),
            ListColumn::number("Difference", 11),
            ListColumn::text("Why", 26),
        ];
        if self.noted.has_several_currencies() {
            columns.insert(2, ListColumn::text("Currency", 9));
        }
        columns
    }

    fn write(&self, out: &mut dyn LineWriter, pool: &WorkerPool) -> Result<()> {
        let mut splitter = Splitter::default();
        let store = &self.noted.matching.store;
        store.each(self.classes, pool, |group| {
            if ResultGroup::new(group).status() != MatchStatus::Open && out.wants_more() {
                self.write_match(group, &mut splitter, out)?;
            }
            Ok(())
        })
    }
}

/// What the rows of a match add up to.
#[derive(Default)]
struct MatchTotals {
    rows: PerSide<u64>,
    sums: PerSide<Amount>,
    currency: Currency,
}

impl MatchList<'_> {
    fn write_match(
        &self,
        group: &Group,
        splitter: &mut Splitter,
        out: &mut dyn LineWriter,
    ) -> Result<()> {
        let group = ResultGroup::new(group);
        let mut totals = MatchTotals::default();
        group.each_item(|item| {
            totals.rows[item.side] += 1;
            totals.sums[item.side] = totals.sums[item.side].plus(item.amount)?;
            totals.currency = item.currency();
            Ok(())
        })?;
        let line_count = totals.rows.bank.max(totals.rows.ledger);
        for start in (0..line_count).step_by(ROWS_AT_A_TIME as usize) {
            let end = line_count.min(start + ROWS_AT_A_TIME);
            let mut sides = PerSide::try_from_fn(|side| {
                let first = match side {
                    ItemSide::Bank => 0,
                    ItemSide::Ledger => totals.rows.bank,
                };
                let positions = first + start..first + end.min(totals.rows[side]);
                let values = self.side_values(group, positions, splitter);
                values.map(Vec::into_iter)
            })?;
            for position in start..end {
                let sides = [sides.bank.next(), sides.ledger.next()];
                out.line(&self.line(group, &totals, position == 0, sides)?)?;
            }
        }
        Ok(())
    }

    fn line(
        &self,
        group: ResultGroup,
        totals: &MatchTotals,
        is_first: bool,
        sides: [Option<SideValues>; 2],
    ) -> Result<Line> {
        let mut values = vec![
            Value::count(group.numbering().matches),
            Value::text(group.status().label()),
        ];
        if self.noted.has_several_currencies() {
            values.push(Value::text(totals.currency.as_str()));
        }
        for side in sides {
            values.extend(side.unwrap_or([const { Value::Blank }; 4]));
        }
        if !is_first {
            values.extend([Value::Blank, Value::Blank]);
            return Ok(line_of(LineStyle::ItemContinued, values));
        }
        let difference = totals.sums.bank.minus(totals.sums.ledger)?;
        // A row that was reconciled already has no partner, and differs from none.
        values.push(
            if difference.is_zero() || group.status() == MatchStatus::Matched {
                Value::Blank
            } else {
                Value::Amount(self.noted.padded(difference, totals.currency)?)
            },
        );
        values.push(match group.why_and_rivals() {
            [why, ""] => Value::text(why),
            [why, rivals] => Value::Text(format!("{why}. Or: {rivals}")),
        });
        Ok(line_of(LineStyle::Item, values))
    }

    fn side_values(
        &self,
        group: ResultGroup,
        positions: Range<u64>,
        splitter: &mut Splitter,
    ) -> Result<Vec<SideValues>> {
        let mut rows = Vec::new();
        if !positions.is_empty() {
            group.each_item_in(positions, |item| {
                rows.push(self.values_of(&item, splitter)?);
                Ok(())
            })?;
        }
        Ok(rows)
    }

    fn values_of(&self, item: &Item, splitter: &mut Splitter) -> Result<SideValues> {
        let plan = &self.noted.matching.plan;
        let reference = plan.text_as_written(item, ColumnRole::Reference, splitter);
        let details = self.noted.details_of(item);
        Ok([
            if item.is_carried() {
                Value::NumberHeading("carried".to_owned())
            } else {
                Value::count(item.row().line)
            },
            item.date().map_or(Value::Blank, Value::Date),
            Value::Text(joined(&[&reference, &details], ", ")),
            Value::Amount(self.noted.padded(item.amount, item.currency())?),
        ])
    }
}
