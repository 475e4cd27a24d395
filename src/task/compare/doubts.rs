//! Finds out whether a guessed notation decides the result, by running with the other one.
//!
//! Where two sources write a column in the same form, reading both alike is sound unless reading
//! them differently makes more rows agree. Money that is added up or measured gets no such credit.

use super::Comparison;
use crate::error::{Doubt, Result};
use crate::reading::Kind;
use crate::schema::Schema;
use crate::value::DateOrder;

struct Open<'a> {
    doubt: &'a Doubt,
    kind: Kind,
    /// The sources to read the other way.
    sources: Vec<usize>,
    /// Any change in the result counts, and not only better agreement.
    strict: bool,
}

fn open(comparison: &Comparison) -> Vec<Open<'_>> {
    let (schema, counts) = (&comparison.schema, &comparison.counts);
    let mut open: Vec<Open> = Vec::new();
    for at in schema.key.iter().chain(&schema.compared).chain(&schema.sum) {
        let column = &schema.columns[*at];
        let doubts: Vec<_> = column
            .fields
            .iter()
            .flatten()
            .filter_map(|field| Some((field.doubt.as_ref()?, field.has_twin)))
            .collect();
        let is_measured = schema.sum == Some(*at) || column.tolerance.is_some();
        let disagrees = counts.changed[*at] > 0
            || (schema.key.contains(at) && counts.unmatched.iter().all(|(rows, _)| *rows > 0));
        if comparison.options.group && !is_measured && !schema.key.contains(at) {
            continue;
        }
        for (doubt, has_twin) in &doubts {
            let mut trials = Vec::new();
            if !has_twin || disagrees {
                trials.push((vec![doubt.source], !has_twin));
            }
            // Year first is only ever a suspicion.
            let is_suspicion = column.fields[doubt.source].as_ref().is_some_and(|field| {
                *has_twin && field.notation.other_order == Some(DateOrder::Ymd)
            });
            if is_measured && !is_suspicion {
                trials.push((doubts.iter().map(|(doubt, _)| doubt.source).collect(), true));
            }
            for (sources, strict) in trials {
                if !open.iter().any(|known| {
                    known.kind == column.kind && known.sources == sources && known.strict >= strict
                }) {
                    open.push(Open {
                        doubt,
                        kind: column.kind,
                        sources,
                        strict,
                    });
                }
            }
        }
    }
    open
}

pub fn any_matter(comparison: &Comparison) -> bool {
    !open(comparison).is_empty()
}

/// Fails with a question if another reading gives another result.
pub fn test(comparison: &mut Comparison, run: impl Fn(Schema) -> Result<Comparison>) -> Result<()> {
    let outcome = |comparison: &Comparison| {
        (
            comparison.summary.keys,
            comparison.summary.sources.clone(),
            comparison.counts.changed.clone(),
        )
    };
    let disagreement = |comparison: &Comparison| {
        comparison
            .counts
            .unmatched
            .iter()
            .map(|(rows, _)| rows)
            .chain(&comparison.counts.changed)
            .sum::<u64>()
    };
    for Open {
        doubt,
        kind,
        sources,
        strict,
    } in open(comparison)
    {
        let other = run(comparison.schema.read_the_other_way(&sources, kind))?;
        let is_better = other.summary.keys.equal > comparison.summary.keys.equal
            || disagreement(&other) < disagreement(comparison);
        if is_better || (strict && outcome(&other) != outcome(comparison)) {
            return Err(kind.question(doubt.clone()));
        }
    }
    Ok(())
}
