//! Finds the one signed amount of a table, and the currency that goes with an amount.

use foldhash::HashMap;

use super::column::{Column, Kind};
use crate::value::Currency;
use crate::value::vocabulary::{
    AMOUNT, BALANCE, CREDIT, CURRENCY, DEBIT, FEE, NET, Words, words_of,
};

/// Beside a word for debit or credit, these make a name mean something else, as in `Credit limit`.
const NOT_A_MOVEMENT: [&str; 9] = [
    "limit", "score", "card", "id", "no", "number", "count", "stock", "time",
];
/// Further names for money out and money in. `Payments` is either, by what stands beside it.
const LOOSER_MOVEMENTS: [(Words, Words); 2] = [
    (
        Words::new("payment payments paid expenses disbursements ut"),
        Words::new("receipt receipts received deposit deposits income inn"),
    ),
    (
        Words::new("charge charges purchases"),
        Words::new("payment payments credits"),
    ),
];
/// What the name of a direction column is made of, as `D/C` and `Soll/Haben-Kennzeichen` are.
const DIRECTION_WORDS: Words = Words::new(
    "d c s h k dk dc cd sh drcr crdr cdt dbt db deb cred debitcredit creditdebit sollhaben or \
     type typ tipo art direction dir sign indicator ind flag mark code kz kennzeichen sens segno \
     transaction trans txn tran tx entry movement booking posting amount umsatzart buchungsart",
);

/// The cells of a row that make up one value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ValueCells {
    /// The cell in this column.
    Cell(usize),
    /// Credit less debit. Some exports write their debits with a minus already.
    Net {
        debit: usize,
        credit: usize,
        debits_negative: bool,
        /// Others write every credit with a minus.
        credits_negative: bool,
        /// It is the other way round, as in a cash book, where a debit is money coming in.
        is_reversed: bool,
    },
    /// An amount without a sign, and a cell that says which way it went.
    Directed { amount: usize, direction: usize },
    /// An amount, and a fee that was taken on top of it. Some exports write fees with a minus.
    LessFee {
        amount: usize,
        fee: usize,
        fees_negative: bool,
    },
}

impl ValueCells {
    /// Returns the net of two columns, with the signs that their cells show.
    pub fn net(columns: &[Column], debit: usize, credit: usize) -> ValueCells {
        let debits = &columns[debit].evidence;
        let credits = &columns[credit].evidence;
        ValueCells::Net {
            debit,
            credit,
            debits_negative: debits.negative > debits.positive,
            credits_negative: credits.negative > 0
                && credits.positive == 0
                && debits.negative < debits.positive,
            is_reversed: false,
        }
    }

    /// Returns the column that stands for the value: the only one, the debit or the amount.
    #[inline]
    pub fn first(self) -> usize {
        match self {
            ValueCells::Cell(column) => column,
            ValueCells::Net { debit, .. } => debit,
            ValueCells::Directed { amount, .. } | ValueCells::LessFee { amount, .. } => amount,
        }
    }

    /// Returns the column of the credit, the direction or the fee.
    #[inline]
    pub fn second(self) -> Option<usize> {
        match self {
            ValueCells::Cell(_) => None,
            ValueCells::Net { credit, .. } => Some(credit),
            ValueCells::Directed { direction, .. } => Some(direction),
            ValueCells::LessFee { fee, .. } => Some(fee),
        }
    }

    pub fn columns(self) -> impl Iterator<Item = usize> + Clone {
        std::iter::once(self.first()).chain(self.second())
    }

    /// Lists the columns that hold amounts, which a direction does not.
    pub fn amount_columns(self) -> impl Iterator<Item = usize> + Clone {
        let count = if matches!(self, ValueCells::Directed { .. }) {
            1
        } else {
            2
        };
        self.columns().take(count)
    }

    /// Returns the same value with its amounts in other columns.
    pub fn with_amounts_in(mut self, moved: impl Fn(usize) -> usize) -> ValueCells {
        match &mut self {
            ValueCells::Cell(amount) | ValueCells::Directed { amount, .. } => {
                *amount = moved(*amount)
            }
            ValueCells::Net {
                debit: first,
                credit: second,
                ..
            }
            | ValueCells::LessFee {
                amount: first,
                fee: second,
                ..
            } => {
                (*first, *second) = (moved(*first), moved(*second));
            }
        }
        self
    }

    pub fn contains(self, column: usize) -> bool {
        self.first() == column || self.second() == Some(column)
    }

    pub fn is_one_cell(self) -> bool {
        matches!(self, ValueCells::Cell(_))
    }

    pub fn is_net(self) -> bool {
        matches!(self, ValueCells::Net { .. })
    }
}

/// Finds where each row has its one signed amount.
pub fn find_signed_amount(columns: &[Column]) -> Option<ValueCells> {
    let amount = find_amount(columns);
    if let Some(net) = find_net(columns) {
        // A column that is called just `Amount` already is the net of the two.
        let has_own_net =
            amount.is_some_and(|amount| !net.contains(amount) && AMOUNT.is(&columns[amount].name));
        if !has_own_net {
            return Some(net);
        }
    }
    let amount = amount?;
    match find_direction(columns, &columns[amount]) {
        Some(direction) => Some(ValueCells::Directed { amount, direction }),
        None => Some(ValueCells::Cell(amount)),
    }
}

/// Finds a debit and a credit column whose names differ in nothing else, or else the first of each.
pub fn find_net(columns: &[Column]) -> Option<ValueCells> {
    if let Some((debit, credit)) = find_movements(columns, DEBIT, CREDIT) {
        return Some(ValueCells::net(columns, debit, credit));
    }
    // These words name other things too, so no row may have an amount under both.
    let rows = columns.iter().map(|column| column.evidence.filled).max()?;
    let moved =
        |column: usize| columns[column].evidence.positive + columns[column].evidence.negative;
    for (out, into) in LOOSER_MOVEMENTS {
        if let Some((debit, credit)) = find_movements(columns, out, into)
            && moved(debit) + moved(credit) <= rows
        {
            return Some(ValueCells::net(columns, debit, credit));
        }
    }
    None
}

/// Returns the positions of a column of money out and of one of money in.
fn find_movements(columns: &[Column], out: Words, into: Words) -> Option<(usize, usize)> {
    let debits = movement_columns(columns, out, into);
    let credits = movement_columns(columns, into, out);
    let first_pair = (*debits.first()?, *credits.first()?);
    let mut first_credits = HashMap::default();
    for credit in credits {
        first_credits
            .entry(movement_qualifier(&columns[credit]))
            .or_insert(credit);
    }
    for debit in debits {
        if let Some(credit) = first_credits.get(&movement_qualifier(&columns[debit])) {
            return Some((debit, *credit));
        }
    }
    Some(first_pair)
}

/// Returns the columns of money that are named with one of `words`, and with none of `opposite`.
pub(super) fn movement_columns(columns: &[Column], words: Words, opposite: Words) -> Vec<usize> {
    let mut found = Vec::new();
    for (position, column) in columns.iter().enumerate() {
        let mut name = column.name.clone();
        // In `Addebito in CHF`, "in" is only a preposition.
        if Currency::in_name(&name).is_some() {
            name = name.replace(" in ", " ");
        }
        let is_other_thing = words_of(&name)
            .iter()
            .any(|word| NOT_A_MOVEMENT.contains(&&word[..]));
        let holds_money = column.kind() == Kind::Amount || column.evidence.filled == 0;
        if holds_money && words.in_name(&name) && !opposite.in_name(&name) && !is_other_thing {
            found.push(position);
        }
    }
    found
}

/// Returns what a name says beyond debit or credit, such as the `foreign` of `Foreign debit`.
pub(super) fn movement_qualifier(column: &Column) -> Vec<String> {
    CREDIT.others_in(&DEBIT.others_in(&column.name).join(" "))
}

/// What speaks for a column as each row's amount. The fields are compared in their order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct AmountRank {
    is_called_amount: bool,
    is_no_fee: bool,
    /// Of gross, fee and net, the net is what reached the account.
    is_net: bool,
    has_amount_in_name: bool,
    is_money_but_no_balance: bool,
    is_money: bool,
    has_negatives: bool,
}

/// Finds the column that is most likely each row's amount. Of equals it takes the first.
fn find_amount(columns: &[Column]) -> Option<usize> {
    let is_usable = |column: &Column| {
        column.kind() == Kind::Amount
            || (column.evidence.filled == 0 && AMOUNT.in_name(&column.name))
    };
    let has_fees = columns.iter().any(|column| FEE.in_name(&column.name));
    let rank = |column: &Column| {
        let is_money = column.evidence.has_more_than_whole_numbers();
        AmountRank {
            is_called_amount: AMOUNT.is(&column.name),
            is_no_fee: !FEE.in_name(&column.name),
            is_net: NET.in_name(&column.name) && has_fees,
            has_amount_in_name: AMOUNT.in_name(&column.name),
            is_money_but_no_balance: is_money && !BALANCE.in_name(&column.name),
            is_money,
            has_negatives: column.evidence.negative > 0,
        }
    };
    (0..columns.len())
        .filter(|position| is_usable(&columns[*position]))
        .min_by_key(|position| std::cmp::Reverse(rank(&columns[*position])))
}

/// Finds the column that gives `amount` its sign, if that is money with no sign of its own.
fn find_direction(columns: &[Column], amount: &Column) -> Option<usize> {
    let is_money = AMOUNT.in_name(&amount.name) || amount.evidence.has_more_than_whole_numbers();
    if !is_money {
        return None;
    }
    columns.iter().position(|column| {
        let seen = &column.evidence;
        let marks = seen.debit_marks + seen.credit_marks;
        let holds_only_marks = seen.filled > 0 && marks >= seen.filled;
        let covers_most_amounts = marks * 10 >= amount.evidence.amounts * 9;

        // A few minuses are reversals. If most debits have one, the amounts are signed already.
        let is_unsigned =
            amount.evidence.negative == 0 || amount.evidence.negative * 2 < seen.debit_marks;
        holds_only_marks
            && covers_most_amounts
            && is_unsigned
            && (seen.direction_words > 0 || may_name_directions(column))
    })
}

/// Cells such as `C` or `Credit` are also grades and kinds of card, so they need a fitting name.
pub(super) fn may_name_directions(column: &Column) -> bool {
    let words = words_of(&column.name);
    let is_fitting =
        |word: &String| DIRECTION_WORDS.has(word) || DEBIT.has(word) || CREDIT.has(word);
    !column.is_named || words.iter().all(is_fitting)
}

/// What speaks against a column as an amount's currency. The fields are compared in their order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct CurrencyRank {
    /// As `Currency` has for `Original amount`, where there may be an `Original currency`.
    has_other_qualifier: bool,
    has_any_qualifier: bool,
    columns_away: usize,
    stands_before: bool,
}

/// Finds the column that gives the currency of the amounts in column `amount`.
pub fn find_currency(columns: &[Column], amount: usize) -> Option<usize> {
    let amount_name = &columns[amount].name;
    if Currency::in_name(amount_name).is_some() || counts_things(amount_name) {
        return None;
    }
    let holds_currencies = |column: &Column| {
        let seen = &column.evidence;
        seen.currency_codes > 0 && seen.currency_codes * 10 >= seen.filled * 9
    };
    let amount_qualifier = AMOUNT.others_in(amount_name);
    let rank = |position: usize| {
        let qualifier = AMOUNT.others_in(&CURRENCY.others_in(&columns[position].name).join(" "));
        CurrencyRank {
            has_other_qualifier: qualifier != amount_qualifier,
            has_any_qualifier: !qualifier.is_empty(),
            columns_away: position.abs_diff(amount),
            stands_before: position < amount,
        }
    };
    (0..columns.len())
        .filter(|position| holds_currencies(&columns[*position]))
        .min_by_key(|position| rank(*position))
        .filter(|position| !is_converted(columns, amount, &columns[*position]))
}

/// Returns whether a column's name says that it holds no money, whatever currency its row has.
pub fn counts_things(name: &str) -> bool {
    const COUNTS: Words =
        Words::new("quantity quantities qty units shares stuck stueck stuckzahl menge anzahl");
    COUNTS.is(name)
}

/// Returns whether an amount is in the books' own currency, as `Local balance` is beside `Balance`,
/// so that `currency` is the other amount's.
fn is_converted(columns: &[Column], amount: usize, currency: &Column) -> bool {
    const OWN_CURRENCY: Words = Words::new("local lc home functional reporting hauswahrung");
    let says_so = |name: &str| {
        let mut words = words_of(name);
        words.retain(|word| {
            ![AMOUNT, BALANCE, CURRENCY, DEBIT, CREDIT]
                .iter()
                .any(|usual| usual.has(word))
        });
        // A `Base amount` is also what a tax is charged on.
        let may_be_base = BALANCE.in_name(name) || CURRENCY.in_name(name);
        matches!(&words[..], [word] if OWN_CURRENCY.has(word) || (word == "base" && may_be_base))
    };
    let is_original = |column: &Column| {
        column.kind() == Kind::Amount
            && column.evidence.has_more_than_whole_numbers()
            && !says_so(&column.name)
    };
    says_so(&columns[amount].name) && !says_so(&currency.name) && columns.iter().any(is_original)
}
