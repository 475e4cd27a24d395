//! Asks about columns that found no partner, where leaving them out could hide differences.

use std::cmp::Reverse;

use super::likeness::{Likeness, Profile};
use super::pairing::Pair;
use crate::error::{Question, Result};
use crate::reading::ValueCells;
use crate::table::{RowSample, Table};
use crate::value::vocabulary::{MEANINGS, words_of};

/// Every lone column is tried with every other, so pairs are suggested only for this many a side.
const MOST_SUGGESTED: usize = 100;
/// A shorter word starts too many others to be taken for short for one.
const SHORTEST_ABBREVIATION: usize = 3;

/// A column that one source has and another lacks.
struct LoneColumn<'a> {
    name: &'a str,
    cells: ValueCells,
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
            suggested: likely_pairs(
                &Traits::of_each(&left, &tables[0]),
                &Traits::of_each(&right, &tables[other]),
            ),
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
                cells,
            });
        }
    }
    lone
}

/// The columns of the first source and of one other, by their positions in each.
#[cfg(feature = "gui")]
pub struct ColumnsOfTwo {
    /// It is empty unless both have all of the key.
    pub key: Vec<[usize; 2]>,
    pub shared: Vec<[usize; 2]>,
    pub lone: [Vec<usize>; 2],
}

#[cfg(feature = "gui")]
impl ColumnsOfTwo {
    pub fn new(tables: &[Table], request: &super::Request, other: usize) -> Result<ColumnsOfTwo> {
        let pairing = super::pairing::Pairing::new(tables, request)?;
        let ignored = pairing.find_all(&request.ignore)?;
        let positions = |pair: &Pair| {
            let position = |source: usize| {
                let column = pair.cells[source]?.first();
                (column < tables[source].columns.len()).then_some(column)
            };
            Some([position(0)?, position(other)?])
        };
        let lone = |source, other| {
            let columns = lone_columns(&pairing.pairs, tables, &ignored, source, other);
            let plain = columns.iter().filter(|column| column.cells.is_one_cell());
            plain.map(|column| column.cells.first()).collect()
        };
        let key = pairing.find_all(&request.key)?;
        let key: Option<_> = key
            .iter()
            .map(|pair| positions(&pairing.pairs[*pair]))
            .collect();
        Ok(ColumnsOfTwo {
            key: key.unwrap_or_default(),
            shared: pairing.pairs.iter().filter_map(positions).collect(),
            lone: [lone(0, other), lone(other, 0)],
        })
    }
}

/// What speaks against two columns being one. The fields are compared in their order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Unlikeness {
    of_values: Reverse<Likeness>,
    differ_in_meaning: bool,
    share_no_word: bool,
    positions_apart: usize,
    left: usize,
    right: usize,
}

/// What a column's name and its first values say.
struct Traits<'a> {
    name: &'a str,
    words: Vec<String>,
    /// For each of [`MEANINGS`], whether it has a word for that.
    meanings: [bool; MEANINGS.len()],
    profile: Profile,
}

impl<'a> Traits<'a> {
    fn of_each(columns: &[LoneColumn<'a>], table: &Table) -> Vec<Traits<'a>> {
        let values = columns
            .iter()
            .take(MOST_SUGGESTED)
            .map(|column| column.cells);
        let sample = RowSample::of_start(table, values);
        let traits = columns
            .iter()
            .zip(&sample.columns)
            .map(|(column, values)| Traits {
                name: column.name,
                words: words_of(column.name),
                meanings: MEANINGS.map(|words| words.in_name(column.name)),
                profile: Profile::of(values, sample.is_whole),
            });
        traits.collect()
    }

    fn shares_meaning(&self, other: &Traits) -> bool {
        self.meanings
            .iter()
            .zip(other.meanings)
            .any(|(ours, theirs)| *ours && theirs)
    }

    fn shares_word(&self, other: &Traits) -> bool {
        let stands_for = |short: &String, long: &String| {
            short == long || (short.len() >= SHORTEST_ABBREVIATION && long.starts_with(short))
        };
        self.words.iter().any(|ours| {
            let mut words = other.words.iter();
            words.any(|theirs| stands_for(ours, theirs) || stands_for(theirs, ours))
        })
    }
}

/// Pairs lone columns, best first: by their values, and among equals by their names.
fn likely_pairs(left: &[Traits], right: &[Traits]) -> Vec<(String, String)> {
    let mut candidates = Vec::new();
    for (left_position, ours) in left.iter().enumerate() {
        for (right_position, theirs) in right.iter().enumerate() {
            let Some(likeness) = ours.profile.likeness(&theirs.profile) else {
                continue;
            };
            let differ_in_meaning = !ours.shares_meaning(theirs);
            let share_no_word = !ours.shares_word(theirs);
            if likeness == Likeness::Possible && differ_in_meaning && share_no_word {
                continue;
            }
            candidates.push(Unlikeness {
                of_values: Reverse(likeness),
                differ_in_meaning,
                share_no_word,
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
        if are_free {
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
