//! Finds the signs of a table with several amounts in a row, as a trial balance has.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::column::{Column, Kind};
use super::notation::DirectionMarks;
use super::signed::{
    ValueCells, counts_things, may_name_directions, movement_columns, movement_qualifier,
};
use crate::value::vocabulary::{BALANCE, CREDIT, DEBIT, Direction, Words, words_of};

/// A debit column with its credit column.
pub struct NamedNet {
    /// The words that both names share, such as `opening`. It may be empty.
    pub qualifier: String,
    pub cells: ValueCells,
}

/// Finds every debit column that has a credit column of the same name.
pub fn find_nets(columns: &[Column]) -> Vec<NamedNet> {
    let mut credits = HashMap::<_, VecDeque<usize>>::default();
    for credit in movement_columns(columns, CREDIT, DEBIT) {
        credits
            .entry(movement_qualifier(&columns[credit]))
            .or_default()
            .push_back(credit);
    }
    let mut nets = Vec::new();
    for debit in movement_columns(columns, DEBIT, CREDIT) {
        let qualifier = movement_qualifier(&columns[debit]);
        if let Some(credit) = credits.get_mut(&qualifier).and_then(VecDeque::pop_front) {
            nets.push(NamedNet {
                qualifier: qualifier.join(" "),
                cells: ValueCells::net(columns, debit, credit),
            });
        }
    }
    nets
}

/// Finds the column of marks such as `Dr` and `Cr` that belongs to the column `amount`.
pub fn find_own_direction(columns: &[Column], amount: usize) -> Option<usize> {
    let seen = &columns[amount].evidence;
    let is_signed = |marks: usize| seen.negative * 2 >= columns[marks].evidence.debit_marks.max(1);
    let found = if has_split_marks(columns, amount + 1) {
        Some(amount + 1)
    } else {
        direction_by_name(columns, amount, |word| !BALANCE.has(word))
            .or_else(|| direction_beside(columns, amount))
            .or_else(|| direction_by_name(columns, amount, |word| BALANCE.has(word)))
    };
    found.filter(|marks| !is_signed(*marks))
}

/// Finds the column that says whether the units in column `count` were bought or sold.
pub fn find_trade_side(columns: &[Column], count: usize) -> Option<(usize, DirectionMarks)> {
    const BOUGHT: Words = Words::new("buy bought purchase kauf achat compra koop");
    const SOLD: Words = Words::new("sell sold sale verkauf vente venta verkoop");
    if !counts_things(&columns[count].name) || columns[count].evidence.negative > 0 {
        return None;
    }
    columns.iter().enumerate().find_map(|(position, column)| {
        let marks_of = |words: Words| {
            let mut marks = column.evidence.possible_marks().to_vec();
            marks.retain(|mark| words.is(&String::from_utf8_lossy(mark)));
            marks
        };
        let (out, into) = (marks_of(SOLD), marks_of(BOUGHT));
        (!out.is_empty() || !into.is_empty()).then_some((position, DirectionMarks { out, into }))
    })
}

/// Returns whether this column has only the debit marks, and the next one the credit marks.
pub fn has_split_marks(columns: &[Column], position: usize) -> bool {
    let Some([debits, credits]) = columns.get(position..position + 2) else {
        return false;
    };
    let is_called = |column: &Column, direction: Direction| {
        Direction::of_cell(words_of(&column.name).concat().as_bytes()) == Some(direction)
    };
    is_called(debits, Direction::Debit)
        && is_called(credits, Direction::Credit)
        && debits.evidence.filled <= debits.evidence.debit_marks
        && credits.evidence.filled <= credits.evidence.credit_marks
        && debits.evidence.filled + credits.evidence.filled > 0
}

/// Finds marks whose name shares a telling word with the amount's, as `Closing Dr/Cr` does with
/// `Closing balance`.
fn direction_by_name(
    columns: &[Column],
    amount: usize,
    is_telling: fn(&str) -> bool,
) -> Option<usize> {
    let own_words = words_of(&columns[amount].name);
    columns.iter().position(|column| {
        let (shared, others): (Vec<_>, Vec<_>) = words_of(&column.name)
            .into_iter()
            .partition(|word| own_words.contains(word));
        let rest = Column {
            name: others.join(" "),
            ..column.clone()
        };
        shared.iter().any(|word| is_telling(word)) && holds_directions(&rest)
    })
}

/// Marks stand after their amounts, unless some column of them has no amounts before it.
fn direction_beside(columns: &[Column], amount: usize) -> Option<usize> {
    let directions =
        Vec::from_iter((0..columns.len()).filter(|at| holds_directions(&columns[*at])));
    let follows_amounts = |at: &usize| *at > 1 && columns[at - 1].kind() == Kind::Amount;
    let beside = if directions.iter().all(follows_amounts) {
        amount + 1
    } else {
        amount.checked_sub(1)?
    };
    directions.contains(&beside).then_some(beside)
}

fn holds_directions(column: &Column) -> bool {
    let seen = &column.evidence;
    seen.filled > 0
        && seen.debit_marks + seen.credit_marks >= seen.filled
        && (seen.direction_words > 0 || may_name_directions(column))
}
