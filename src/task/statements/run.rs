//! Merges a folder of statements.

use std::sync::Arc;

use super::files::Folder;
use super::{Merged, Statements, StatementsSummary, entries, rows};
use crate::error::Result;
use crate::reading::{Kind, Source};
use crate::workers::WorkerPool;

pub(crate) fn merge(source: &Source, pool: &WorkerPool) -> Result<Merged> {
    let folder = Folder::open(source, pool)?;
    let (sorted, spans) = rows::sort(&folder, pool)?;
    let mut accounts = entries::accounts(&folder, spans)?;
    let shows_account = accounts.len() > 1 && folder.account_column.is_none();
    let (store, counts) =
        super::merge::merge(&folder, &mut accounts, &sorted, shows_account, pool)?;
    let summary = StatementsSummary::new(&folder, &accounts, &store, counts, pool)?;

    let added: Vec<_> = ["account", "file", "line"]
        .into_iter()
        .skip(usize::from(!shows_account))
        .collect();
    let clashes = |name: &str| added.contains(&crate::value::text::fold_name(name).as_str());
    let own = folder.columns.iter().map(|(name, kind)| {
        (
            if clashes(name) {
                format!("{name} (source)")
            } else {
                name.clone()
            },
            *kind,
        )
    });
    let columns = own
        .chain(added.iter().map(|name| (name.to_string(), Kind::Text)))
        .collect();
    Ok(Merged {
        store: Arc::new(store),
        columns,
        summary,
        reading: folder.merged_reading(),
        options: Statements::default(),
        added: added.len(),
        listing: folder.listing,
    })
}
