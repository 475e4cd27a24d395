//! Runs a subtraction, in as few passes as its guards allow.

use std::collections::BTreeMap;
use std::mem::take;
use std::sync::Arc;

use super::decided::Decided;
use super::guards::{self, Measures, UnusualNumber};
use super::pass::{Pass, judge_keys};
use super::summary::{ListedSummary, ReviewedSummary};
use super::{
    Depth, EarlierLists, INDEX, NEVER_DELETE, Spares, Subtract, SubtractSummary, Subtraction,
    Verdict,
};
use crate::engine::{Store, View};
use crate::error::{Result, SettingFault};
use crate::schema::{Request, Schema};
use crate::table::Table;
use crate::workers::WorkerPool;

/// What a subtraction goes by, besides its tables.
#[derive(Clone, Copy)]
pub(crate) struct Settings<'a> {
    pub request: &'a Request,
    pub options: &'a Subtract,
    pub spares: &'a Spares,
    /// Only a saved job has these.
    pub earlier_lists: Option<&'a EarlierLists>,
    /// The least that is to be worked out.
    pub depth: Depth,
}

/// Finds the entries of the index that no longer exist, and tests them against the guards.
pub(crate) fn subtract(
    tables: &[Table],
    settings: Settings,
    pool: &WorkerPool,
) -> Result<Subtraction> {
    let options = settings.options;
    options.check()?;
    let schema = Schema::new(tables, settings.request)?;
    let _room = pool.large_share_if(options.reviewed.is_some() || options.list.is_some())?;
    let mut decided = Decided::gather(tables, &schema, options, settings.spares, pool)?;
    let mut depth = first_depth(settings, tables, &decided);
    loop {
        let mut pass = judge_keys(tables, &schema, options, &decided, depth, pool)?;
        if learn_from(&mut pass, &mut decided, options, pool)? {
            continue;
        }
        let summary = summarise(&pass, &schema, options, &decided, depth, pool)?;
        let store = pass.store;
        let list = View::new(store.clone(), options.deleted_classes());
        let earlier = settings.earlier_lists;
        let compared = earlier
            .map(|earlier| earlier.compare(&list, pool))
            .transpose()?;
        let new_entries = compared
            .as_ref()
            .map_or(summary.deleted, |list| list.new_entries);
        let tail = match depth {
            Depth::List => None,
            _ => guards::long_tail(&pass.evidence, new_entries, &list, pool)?,
        };
        let is_in_doubt =
            pass.may_have_near_misses || pass.breakdown.may_be_emptied || tail.is_some();
        if depth == Depth::Quick && is_in_doubt {
            depth = Depth::Exact;
            continue;
        }

        let index = &tables[INDEX];
        let has_header = index.has_header() && !index.is_list();
        let mut subtraction = Subtraction {
            spelling: schema.with_keys_as_read(INDEX, index),
            schema,
            store,
            summary,
            breakdown: pass.breakdown,
            header: has_header.then(|| index.header().to_vec()),
            is_list: index.is_list(),
            options: options.clone(),
            holds: Vec::new(),
            later_lists: None,
            listed_ids: pass.listed.map(|listed| Arc::new(listed.store)),
            decided,
            tables: tables.to_vec(),
            request: settings.request.clone(),
        };
        let mut measures = Measures {
            evidence: pass.evidence,
            tail,
            usual_number: None,
        };
        if let (Some(earlier), Some(compared)) = (earlier, compared) {
            let usual = earlier.exceeded_by(&compared);
            measures.usual_number = usual.map(|usual| UnusualNumber { new_entries, usual });
            subtraction.later_lists = Some(earlier.followed_by(compared));
        }
        subtraction.holds = subtraction.find_holds(&measures, pool)?;
        subtraction.summary.samples = subtraction.samples()?;
        return Ok(subtraction);
    }
}

/// Adds to `decided` what only a whole pass can show. Returns whether that changes the result, so
/// that another pass is needed.
fn learn_from(
    pass: &mut Pass,
    decided: &mut Decided,
    options: &Subtract,
    pool: &WorkerPool,
) -> Result<bool> {
    let mut has_learnt = false;
    let list = View::new(pass.store.clone(), options.deleted_classes());
    for (key, line) in take(&mut pass.evidence.annotated).naming_any_of(&list, pool)? {
        has_learnt |= decided.annotated.insert(key, line).is_none();
    }
    // The rows of a disputed ID stay, which may in turn dispute the other IDs of their entries.
    if let Some(listed) = &mut pass.listed {
        has_learnt |= !listed.disputed.is_empty();
        decided.disputed_ids.extend(take(&mut listed.disputed));
    }
    Ok(has_learnt)
}

fn first_depth(settings: Settings, tables: &[Table], decided: &Decided) -> Depth {
    // A job that keeps near misses expects some, and a quick pass would be wasted on it.
    let least = if settings.options.keep_near_misses || decided.listed_column.is_some() {
        Depth::Exact
    } else if tables.len() > NEVER_DELETE {
        Depth::Quick
    } else {
        Depth::List
    };
    settings.depth.max(least)
}

impl Subtract {
    fn check(&self) -> Result<()> {
        if self.keep_near_misses && self.delete_near_misses {
            return Err(SettingFault::NearMissesKeptAndDeleted.into());
        }
        if self.each && self.list.is_some() {
            return Err(SettingFault::CopiesOfListedColumn.into());
        }
        Ok(())
    }
}

fn summarise(
    pass: &Pass,
    schema: &Schema,
    options: &Subtract,
    decided: &Decided,
    depth: Depth,
    pool: &WorkerPool,
) -> Result<SubtractSummary> {
    let counts = pass.evidence.counts;
    let listed = pass.listed.as_ref().map(|listed| ListedSummary {
        column: options.list.clone().unwrap_or_default(),
        ids: listed.deleted,
        rows_without_id: pass.rows_without_id,
        entries_sharing_an_id: pass.store.count_of(Verdict::SharesId.classes()),
    });
    let reviewed = decided.reviewed.as_ref().map(|reviewed| ReviewedSummary {
        name: reviewed.name.clone(),
        approved: reviewed.listed_count(),
        kept: reviewed.kept.len() as u64,
        unreviewed: counts.unreviewed,
        removed: reviewed.removed_count(),
        noted: reviewed.loose_notes,
        noted_examples: reviewed.loose_note_examples.clone(),
    });
    Ok(SubtractSummary {
        result: listed.as_ref().map_or(counts.result, |listed| listed.ids),
        deleted: counts.deleted,
        kept: counts.kept,
        only_in_source: counts.only_in_source,
        near_misses: (depth > Depth::List || counts.near_misses > 0).then_some(counts.near_misses),
        spared: counts.spared,
        needlessly_spared: needlessly_spared(&pass.store, schema, options, pool)?,
        protected: (pass.sources.len() > NEVER_DELETE).then_some(counts.protected),
        listed,
        reviewed,
        sources: pass.sources.clone(),
        keeps_near_misses: options.keep_near_misses,
        samples: Default::default(),
    })
}

/// Returns the entries that the job's options spare, but that would not have been deleted anyway.
fn needlessly_spared(
    store: &Store,
    schema: &Schema,
    options: &Subtract,
    pool: &WorkerPool,
) -> Result<Vec<String>> {
    // An entry may be spared by its ID in the listed column, which no key shows.
    if options.list.is_some() {
        return Ok(Vec::new());
    }
    let mut entries_by_key = BTreeMap::new();
    for entry in options.spared.keys() {
        entries_by_key.insert(schema.key_of_entry(entry), entry.clone());
    }
    store.each(Verdict::Spared.classes(), pool, |group| {
        entries_by_key.remove(group.key);
        Ok(())
    })?;
    Ok(entries_by_key.into_values().collect())
}
