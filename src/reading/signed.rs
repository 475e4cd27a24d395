//! Finds the one signed amount of a table, and the currency that goes with an amount.

use crate::reading::vocabulary::{AMOUNT, BALANCE, CREDIT, CURRENCY, DEBIT, Words, words_of};
use crate::reading::{Column, Kind};
use crate::value::Currency;

/// Where a value stands in a row.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ValueCells {
    Cell(usize),
    /// Credit less debit. Some exports write their debits with a minus already.
    Net {
        debit: usize,
        credit: usize,
        debits_negative: bool,
    },
    /// An amount without a sign, and a column that says which way it went.
    Directed {
        amount: usize,
        direction: usize,
    },
}

impl ValueCells {
    /// The columns that it reads; twice the same if it reads one.
    pub fn columns(self) -> [usize; 2] {
        match self {
            ValueCells::Cell(column) => [column; 2],
            ValueCells::Net { debit, credit, .. } => [debit, credit],
            ValueCells::Directed { amount, direction } => [amount, direction],
        }
    }
}

fn holds_money(column: &Column) -> bool {
    column.kind() == Kind::Amount || column.evidence.filled == 0
}

/// A debit column and a credit column whose names differ in nothing else, or else the first of each.
pub fn find_net(columns: &[Column]) -> Option<ValueCells> {
    let named = |words: Words, opposite: Words| {
        let fits = move |column: &Column| {
            // In `Addebito in CHF`, "in" is only a preposition.
            let name = Currency::in_name(&column.name)
                .map_or(column.name.clone(), |_| column.name.replace(" in ", " "));
            let is_other_thing = [
                "limit", "score", "card", "id", "no", "number", "count", "stock", "time",
            ]
            .iter()
            .any(|word| words_of(&name).contains(&word.to_string()));
            words.in_name(&name)
                && !opposite.in_name(&name)
                && !is_other_thing
                && holds_money(column)
        };
        (0..columns.len()).filter(move |at| fits(&columns[*at]))
    };
    let rest = |at: usize| CREDIT.others_in(&DEBIT.others_in(&columns[at].name).join(" "));
    let pairs = || {
        named(DEBIT, CREDIT)
            .flat_map(|debit| named(CREDIT, DEBIT).map(move |credit| (debit, credit)))
    };
    let (debit, credit) = pairs()
        .find(|(debit, credit)| rest(*debit) == rest(*credit))
        .or_else(|| pairs().next())?;
    let seen = &columns[debit].evidence;
    Some(ValueCells::Net {
        debit,
        credit,
        debits_negative: seen.negative > seen.positive,
    })
}

/// The column that is most likely the amount of each row.
pub fn find_amount(columns: &[Column]) -> Option<usize> {
    let rank = |column: &Column| {
        let seen = &column.evidence;
        let name = &column.name;
        (
            AMOUNT.is(name),
            AMOUNT.in_name(name),
            !BALANCE.in_name(name) && seen.whole < seen.amounts,
            seen.whole < seen.amounts,
            seen.negative > 0,
        )
    };
    let usable = |at: &usize| {
        columns[*at].kind() == Kind::Amount
            || (columns[*at].evidence.filled == 0 && AMOUNT.in_name(&columns[*at].name))
    };
    (0..columns.len())
        .rev()
        .filter(usable)
        .max_by_key(|at| rank(&columns[*at]))
}

/// The amount with its direction column, if the amounts carry no sign of their own.
pub fn find_directed(columns: &[Column]) -> Option<ValueCells> {
    let amount = find_amount(columns).filter(|at| columns[*at].evidence.negative == 0)?;
    let seen = &columns[amount].evidence;
    let is_money = AMOUNT.in_name(&columns[amount].name) || seen.whole < seen.amounts;
    let is_direction = |column: &Column| {
        let [debits, credits] = column.evidence.directions;
        // Letters such as C and D are also grades and classes, so they count only under a fitting name.
        let named = [
            "dc",
            "cd",
            "sh",
            "drcr",
            "crdr",
            "typ",
            "dir",
            "sign",
            "ind",
            "flag",
            "kennzeichen",
            "sens",
            "segno",
        ]
        .iter()
        .any(|word| words_of(&column.name).concat().contains(word));
        let named =
            named || DEBIT.in_name(&column.name) || CREDIT.in_name(&column.name) || !column.named;
        let covers_rows = debits + credits >= column.evidence.filled
            && column.evidence.filled > 0
            && (debits + credits) * 10 >= seen.amounts * 9;
        covers_rows && (named || column.evidence.direction_words > 0)
    };
    columns
        .iter()
        .position(is_direction)
        .filter(|_| is_money)
        .map(|direction| ValueCells::Directed { amount, direction })
}

/// The column that gives the currency of the amounts in column `amount`.
pub fn find_currency(columns: &[Column], amount: usize) -> Option<usize> {
    let holds_currencies = |at: &usize| {
        let seen = &columns[*at].evidence;
        seen.codes > 0 && seen.codes * 10 >= seen.filled * 9
    };
    let qualifier = AMOUNT.others_in(&columns[amount].name);
    let rank = |at: &usize| {
        let own = AMOUNT.others_in(&CURRENCY.others_in(&columns[*at].name).join(" "));
        (
            own != qualifier,
            !own.is_empty(),
            at.abs_diff(amount),
            *at < amount,
        )
    };
    (0..columns.len())
        .filter(holds_currencies)
        .min_by_key(rank)
        .filter(|_| Currency::in_name(&columns[amount].name).is_none())
}
