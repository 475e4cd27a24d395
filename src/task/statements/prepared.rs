//! Takes merged rows through the folder's steps.
//!
//! The steps come after the merge, since a file from which rows were dropped would seem to cover
//! fewer days, and would let older rows show through.

use std::collections::VecDeque;
use std::sync::Arc;

use super::columns::FolderColumn;
use super::{Fate, Merged};
use crate::engine::{GroupWriter, Sorter, Store, StoredRow};
use crate::error::Result;
use crate::format::Block;
use crate::prepare::{self, Manner};
use crate::reading::Source;
use crate::table::Table;
use crate::workers::WorkerPool;

impl Merged {
    /// Replaces its rows, the restated ones too, by what the source's steps make of them.
    pub(super) fn prepare(&mut self, source: &Source, pool: &WorkerPool) -> Result<()> {
        if source.prepare.is_empty() {
            return Ok(());
        }
        let prepared = |fate| {
            prepare::apply(
                self.table_of(fate, source, pool)?,
                &source.prepare,
                Manner::WHOLE,
                pool,
            )
        };
        let mut kept = prepared(Fate::Kept)?;
        kept.examine_all_rows(pool)?;

        let spill = Store::new_spill_file(pool);
        let sorter = Sorter::new(pool);
        let mut groups = GroupWriter::new(&spill, pool.page_bytes());
        let rows = self.copy_groups(Fate::Kept, &kept, &mut groups, &sorter, pool)?;
        if self.summary.restated_rows > 0 {
            let restated = prepared(Fate::Restated)?;
            self.copy_groups(Fate::Restated, &restated, &mut groups, &sorter, pool)?;
        }
        self.store = Arc::new(Store::from_sorter(sorter, Arc::clone(&spill), pool)?);

        self.summary.rows = rows;
        let traces = kept.traces().cloned().unwrap_or_default();
        self.summary.prepared = traces.figures;
        if let Some(cells) = kept.signed_amount() {
            self.summary.prepared.dropped_sum =
                kept.dropped_total(&kept.settled_amounts(cells), pool)?;
        }
        for (position, column) in kept.columns.iter().enumerate() {
            if !traces.origins.contains_key(&column.name) {
                continue;
            }
            let written = FolderColumn {
                name: column.name.clone(),
                kind: kept.treated_kind(position),
            };
            match self.columns.get_mut(position) {
                Some(known) if known.name == column.name => *known = written,
                _ => self.columns.insert(position, written),
            }
            for respelled in &mut self.respelled_columns {
                respelled.push(position);
            }
        }
        Ok(())
    }

    /// Gives `sorter` the groups whose rows are still in a table, and returns how many there are.
    /// The table's lines count the groups of this fate.
    fn copy_groups(
        &self,
        fate: Fate,
        table: &Table,
        groups: &mut GroupWriter,
        sorter: &Sorter,
        pool: &WorkerPool,
    ) -> Result<u64> {
        let scan = table.scan_quietly(pool)?;
        let mut block = Block::default();
        let mut waiting = VecDeque::new();
        let mut sink = sorter.writer();
        let mut line = table.first_line();
        self.store.each(fate.classes(), pool, |group| {
            while waiting.is_empty()
                && let Some(batch) = scan.next_batch(&mut block)?
            {
                waiting.extend(batch.rows().map(|row| (row.line, row.bytes.to_vec())));
            }
            if let Some((_, bytes)) = waiting.pop_front_if(|(own_line, _)| *own_line == line) {
                let line = group.with_first_row(|_, row| Ok(row.line))?;
                groups.line(
                    fate.class(),
                    &[],
                    [(
                        0,
                        StoredRow {
                            line,
                            bytes: &bytes,
                        },
                    )],
                )?;
                groups.finish(group.key, fate.class(), group.details, &mut sink)?;
            }
            line += 1;
            Ok(())
        })?;
        sink.flush()?;
        Ok(scan.summary().rows)
    }
}
