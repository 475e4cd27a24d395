//! Asks about columns that found no partner, where leaving them out could hide differences.

use super::pairing::Pair;
use crate::error::{Question, Result};
use crate::reading::Kind;
use crate::table::Table;
use crate::value::vocabulary::{
    ACCOUNT, AMOUNT, BALANCE, CURRENCY, DATE, DESCRIPTION, IDENTIFIER, REFERENCE, Words, words_of,
};

/// Every lone column is tried with every other, so pairs are suggested only for this many a side.
const MOST_SUGGESTED: usize = 100;
const MEANINGS: [Words; 8] = [
    DATE,
    AMOUNT,
    BALANCE,
    CURRENCY,
    REFERENCE,
    DESCRIPTION,
    ACCOUNT,
    IDENTIFIER,
];

/// A column that one source has and another lacks.
struct LoneColumn<'a> {
    name: &'a str,
    kind: Kind,
}

/// Fails with a question if two sources each have filled columns that the other lacks. Those are
/// likely to be the same columns under other names.
pub(super) fn ask_about_lone_columns(
    pairs: &[Pair],
    tables: &[Table],
    ignored: &[usize],
) -> Result<()> {
    for other in 1..tables.len() {
        let left = lone_columns(pairs, tables, ignored, 0, other);
        let right = lone_columns(pairs, tables, ignored, other, 0);
        if left.is_empty() || right.is_empty() {
            continue;
        }
        let names = |columns: &[LoneColumn]| {
            columns
                .iter()
                .map(|column| column.name.to_owned())
                .collect()
        };
        let question = Question::Unpaired {
            files: [tables[0].name.clone(), tables[other].name.clone()],
            left: names(&left),
            right: names(&right),
            suggested: likely_pairs(&left, &right),
        };
        return Err(question.into());
    }
    Ok(())
}

/// Returns the columns of `source` that `other` lacks, but for those known to be empty.
fn lone_columns<'a>(
    pairs: &'a [Pair],
    tables: &[Table],
    ignored: &[usize],
    source: usize,
    other: usize,
) -> Vec<LoneColumn<'a>> {
    let table = &tables[source];
    let mut lone = Vec::new();
    for (position, pair) in pairs.iter().enumerate() {
        if let (Some(cells), None) = (pair.cells[source], pair.cells[other])
            && !ignored.contains(&position)
            && let Some(column) = table.columns.get(cells.first())
            && !table.is_used_up(column)
            && (column.evidence.filled > 0 || !table.is_fully_examined)
        {
            lone.push(LoneColumn {
                name: &pair.name,
                kind: column.kind(),
            });
        }
    }
    lone
}

/// What speaks against two columns being one. The fields are compared in their order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Unlikeness {
    differ_in_kind: bool,
    differ_in_meaning: bool,
    share_no_word: bool,
    positions_apart: usize,
    left: usize,
    right: usize,
}

/// What a column's name says.
struct NameTraits {
    words: Vec<String>,
    /// For each of [`MEANINGS`], whether it has a word for that.
    meanings: [bool; MEANINGS.len()],
}

impl NameTraits {
    fn of_each(columns: &[LoneColumn]) -> Vec<NameTraits> {
        let traits = columns
            .iter()
            .take(MOST_SUGGESTED)
            .map(|column| NameTraits {
                words: words_of(column.name),
                meanings: MEANINGS.map(|words| words.in_name(column.name)),
            });
        traits.collect()
    }

    fn shares_meaning(&self, other: &NameTraits) -> bool {
        self.meanings
            .iter()
            .zip(other.meanings)
            .any(|(ours, theirs)| *ours && theirs)
    }
}

/// Pairs lone columns, best first. It gives at least one pair, and further ones only of one kind.
fn likely_pairs(left: &[LoneColumn], right: &[LoneColumn]) -> Vec<(String, String)> {
    let right_traits = NameTraits::of_each(right);
    let mut candidates = Vec::new();
    for (left_position, ours) in NameTraits::of_each(left).iter().enumerate() {
        for (right_position, theirs) in right_traits.iter().enumerate() {
            candidates.push(Unlikeness {
                differ_in_kind: left[left_position].kind != right[right_position].kind,
                differ_in_meaning: !ours.shares_meaning(theirs),
                share_no_word: !ours.words.iter().any(|word| theirs.words.contains(word)),
                positions_apart: left_position.abs_diff(right_position),
                left: left_position,
                right: right_position,
            });
        }
    }
    candidates.sort();

    let mut chosen: Vec<Unlikeness> = Vec::new();
    for candidate in candidates {
        let are_free = chosen
            .iter()
            .all(|taken| taken.left != candidate.left && taken.right != candidate.right);
        if are_free && (!candidate.differ_in_kind || chosen.is_empty()) {
            chosen.push(candidate);
        }
    }
    chosen
        .iter()
        .map(|pair| {
            (
                left[pair.left].name.to_owned(),
                right[pair.right].name.to_owned(),
            )
        })
        .collect()
}
