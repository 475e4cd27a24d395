//! What one source has and another lacks: the delete list.
//!
//! The first source is the index, the second what still exists, and an optional third what must
//! never be deleted.

mod areas;
mod judge;
mod restore;
mod subtractor;
mod summary;
mod survivor;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use areas::{Breakdown, areas_of};
pub use subtractor::{Difference, Subtractor};
pub use summary::SubtractSummary;

use crate::engine::{self, Classes, Sorter, SpillFile, Store, View};
use crate::error::{Error, Result};
use crate::format::Delimiter;
use crate::schema::{self, Request, Schema};
use crate::table::Table;
use crate::task::search::TextSearch;
use crate::workers::WorkerPool;
use judge::{Counts, Remover};

/// How the second source is taken from the first.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Subtract {
    /// Counts copies: `a a b` minus `a` is `a b`.
    pub each: bool,
    /// Keeps an entry that differs from one that still exists only in case, a trailing slash,
    /// `http` or `https`, `www.`, a `#section`, `?utm_` tracking or a needless `%` escape.
    pub keep_near_misses: bool,
    /// Entries that are not to be deleted, each with a note.
    pub spared: BTreeMap<String, String>,
}

/// What becomes of a key that only the index has. It is the class of its group.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verdict {
    Delete,
    /// The group's details hold the entry that it nearly is.
    NearMiss,
    /// The details hold the note.
    Spared,
}

impl Verdict {
    pub const ALL: [Verdict; 3] = [Verdict::Delete, Verdict::NearMiss, Verdict::Spared];
}

/// How much more than the list is worked out.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Depth {
    List,
    /// The share that each host or folder loses.
    Areas,
    /// That, and the near misses.
    Review,
}

/// A finished subtraction. Each group is a key, with one line for each entry to write.
pub(crate) struct Subtraction {
    pub schema: Schema,
    pub store: Arc<Store>,
    pub summary: SubtractSummary,
    pub breakdown: Option<Breakdown>,
    /// The first source's header as it stands in the file, unless that source is a list.
    pub header: Option<Vec<u8>>,
    pub is_list: bool,
    pub options: Subtract,
    tables: Vec<Table>,
    request: Request,
}

pub(crate) fn subtract(
    tables: &[Table],
    request: &Request,
    options: &Subtract,
    depth: Depth,
    pool: &WorkerPool,
) -> Result<Subtraction> {
    let (index, schema) = (&tables[0], Schema::new(tables, request)?);
    let row_format = index.row_format();
    let is_list = !row_format.quotes
        || (index.columns.len() == 1
            && !index.has_header()
            && (row_format.sheet || row_format.delimiter == Delimiter::None));
    let spared = &spared_entries(tables, options);
    // Near misses are found by grouping on the loose key, and telling exact keys apart within each group.
    let grouping = Schema {
        loose_keys: depth == Depth::Review || options.keep_near_misses,
        ..schema.clone()
    };
    let (areas, spare) = (Sorter::within(pool, 3), SpillFile::on_disk(pool));
    let judge = || {
        Remover::new(
            &grouping,
            options,
            spared,
            is_list,
            (depth >= Depth::Areas).then_some(&areas),
            &spare,
            pool,
        )
    };
    let done = engine::correlate(
        || schema::feeds(tables, &grouping, pool).inspect(|_| areas.clear()),
        judge,
        pool,
    )?;
    let counts = done
        .judges
        .into_iter()
        .try_fold(Counts::default(), |all, judge| {
            judge.finish().map(|counts| all.merged(counts))
        })?;
    let store = if grouping.loose_keys {
        done.store.in_key_order(pool)?
    } else {
        done.store
    };
    let mut unused: BTreeMap<_, _> = options
        .spared
        .keys()
        .map(|entry| (schema.key_of_entry(entry), entry.clone()))
        .collect();
    store.each(Classes::only(Verdict::Spared as u8), pool, |group| {
        unused.remove(group.key);
        Ok(())
    })?;
    Ok(Subtraction {
        summary: SubtractSummary::new(
            &schema,
            done.feeds.into_iter().map(|feed| feed.finish().0),
            counts,
            grouping.loose_keys,
            unused.into_values().collect(),
        ),
        breakdown: (depth >= Depth::Areas)
            .then(|| Breakdown::of(areas))
            .transpose()?,
        header: (index.has_header() && !is_list).then(|| index.header().to_vec()),
        store: Arc::new(store),
        is_list,
        options: options.clone(),
        tables: tables.to_vec(),
        request: request.clone(),
        schema,
    })
}

/// The user's spared entries, and every cell above the header of a keep list: a line that was
/// taken for a title there must not cost a live document.
fn spared_entries(tables: &[Table], options: &Subtract) -> Vec<(String, String)> {
    let above = tables[1..].iter().flat_map(|table| {
        table.lines_above().flatten().map(move |cell| {
            (
                cell.clone(),
                format!("Named above the header of {}", table.name),
            )
        })
    });
    above
        .filter(|(cell, _)| !cell.is_empty() && !cell.contains(['\r', '\n']))
        .chain(options.spared.clone())
        .collect()
}

impl Subtraction {
    /// The groups that are to be deleted.
    pub fn deleted(&self) -> View {
        let near_misses = if self.options.keep_near_misses {
            0
        } else {
            Classes::only(Verdict::NearMiss as u8).0
        };
        View::new(
            self.store.clone(),
            Classes(Classes::only(Verdict::Delete as u8).0 | near_misses),
        )
    }

    /// Why the list must not be written unasked. `strict` adds the guards on share and on whole areas.
    pub fn holds(&self, strict: bool, pool: &WorkerPool) -> Result<Vec<String>> {
        if strict && self.breakdown.is_none() && self.summary.deleted > areas::MOST_UNGUARDED {
            return Ok(subtract(
                &self.tables,
                &self.request,
                &self.options,
                Depth::Areas,
                pool,
            )?
            .known_holds(strict));
        }
        Ok(self.known_holds(strict))
    }

    /// The holds that are known without another pass, which is all of them from [`Depth::Areas`] on.
    pub fn known_holds(&self, strict: bool) -> Vec<String> {
        let emptied = self
            .breakdown
            .iter()
            .filter(|_| strict && self.summary.kept > self.summary.spared)
            .flat_map(Breakdown::holds);
        self.summary
            .holds(strict, self.options.each)
            .into_iter()
            .chain(emptied)
            .collect()
    }

    /// The groups of `view` that hold some text, and lie in some area.
    pub fn narrow(
        view: &View,
        search: &str,
        area: Option<&[u8]>,
        pool: &WorkerPool,
    ) -> Result<View> {
        view.select(
            pool,
            || TextSearch::new(search),
            |needle, group, _| {
                Ok(
                    area.is_none_or(|area| areas_of(group.key).0.contains(&Some(area)))
                        && needle.is_in(group)?,
                )
            },
        )
    }

    /// A packed set says only whether an ID is gone.
    pub fn check_packable(&self) -> Result<()> {
        if self.options.each || self.schema.key.len() > 1 {
            return Err(Error::Setting(
                "a packed set holds single IDs. Name their one column with --key, and leave out --each".into(),
            ));
        }
        Ok(())
    }
}
