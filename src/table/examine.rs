//! Gathers what a table's rows show about its columns: first those at its start, and on demand all.

use std::slice;

use encoding_rs::Encoding;

use super::{Batch, Scan, Table, with_rereading};
use crate::error::Result;
use crate::format::{Block, Records, SAMPLE_BYTES};
use crate::platform::Stamp;
use crate::reading::vocabulary::CURRENCY;
use crate::reading::{Evidence, settle_notations};
use crate::workers::WorkerPool;

/// What all rows of a file have shown, kept so that it need not be examined when it is opened again.
pub struct WholeFileEvidence {
    stamp: Stamp,
    encoding: Option<&'static Encoding>,
    findings: Findings,
}

/// What some of a table's rows have shown.
#[derive(Clone)]
struct Findings {
    columns: Vec<Evidence>,
    rows: u64,
}

impl Findings {
    fn new(table: &Table) -> Findings {
        Findings {
            columns: vec![Evidence::default(); table.columns.len()],
            rows: 0,
        }
    }

    /// Takes blocks from a scan, which other workers may share, until it ends.
    fn of_scan(scan: &Scan, pool: &WorkerPool) -> Result<Findings> {
        let mut findings = Findings::new(scan.table());
        let names_currency = columns_named_currency(scan.table());
        scan.each_batch(pool, |batch| {
            findings.observe(batch, &names_currency);
            Ok(())
        })?;
        Ok(findings)
    }

    fn observe(&mut self, batch: &Batch, names_currency: &[bool]) {
        for row in batch.rows() {
            self.rows += 1;
            let cells = row.cells;
            for (column, evidence) in self.columns.iter_mut().enumerate().take(cells.count()) {
                let cell_type = cells.cell_type(column);
                evidence.observe(
                    &cells.value(column),
                    cell_type,
                    row.line,
                    names_currency[column],
                );
            }
        }
    }

    fn merge(&mut self, other: Findings) {
        self.rows += other.rows;
        for (ours, theirs) in self.columns.iter_mut().zip(other.columns) {
            ours.merge(theirs);
        }
    }
}

fn columns_named_currency(table: &Table) -> Vec<bool> {
    table
        .columns
        .iter()
        .map(|column| CURRENCY.in_name(&column.name))
        .collect()
}

impl Table {
    /// Judges the columns by the first block, which in a small file is all of it.
    pub(super) fn with_start_examined(mut self, pool: &WorkerPool) -> Result<Table> {
        let mut block = Block::default();
        let findings = self.reread_alone(pool, |table| {
            let scan = table.scan_in_blocks_of(SAMPLE_BYTES, None, pool)?;
            let mut findings = Findings::new(table);
            if let Some(batch) = scan.next_batch(&mut block)? {
                findings.observe(&batch, &columns_named_currency(table));
            }
            Ok(findings)
        })?;
        self.accept(findings);
        self.is_fully_examined = block.is_last;
        Ok(self)
    }

    /// Reads the whole file on all workers, so that nothing about it rests on its start any more.
    pub fn examine_all_rows(&mut self, pool: &WorkerPool) -> Result<()> {
        if self.is_fully_examined {
            return Ok(());
        }
        pool.control
            .begin("Checking every row", self.bytes(), 0.0..1.0);
        let findings = self.reread_alone(pool, |table| {
            let scan = table.scan(pool)?;
            let mut all = Findings::new(table);
            for findings in pool.each(|_| Findings::of_scan(&scan, pool))? {
                all.merge(findings);
            }
            Ok(all)
        })?;
        self.accept(findings);
        self.is_fully_examined = true;
        Ok(())
    }

    /// Does the same on this thread, for a worker that has a file to itself.
    pub fn examine_all_rows_alone(&mut self, pool: &WorkerPool) -> Result<()> {
        if self.is_fully_examined {
            return Ok(());
        }
        let findings = self.reread_alone(pool, |table| {
            Findings::of_scan(
                &table.scan_in_blocks_of(pool.block_bytes(), None, pool)?,
                pool,
            )
        })?;
        self.accept(findings);
        self.is_fully_examined = true;
        Ok(())
    }

    /// Reads the whole file only to find its faults, and returns the number of rows.
    pub fn check_all(&mut self, pool: &WorkerPool) -> Result<u64> {
        self.reread_alone(pool, |table| {
            let scan = table.scan(pool)?;
            pool.each(|_| scan.each_batch(pool, |_| Ok(())))?;
            Ok(scan.summary().rows)
        })
    }

    /// Returns what a fully examined table has shown.
    pub fn whole_file_evidence(&self) -> WholeFileEvidence {
        let columns = self
            .columns
            .iter()
            .map(|column| column.evidence.clone())
            .collect();
        WholeFileEvidence {
            stamp: self.stored().stamp,
            encoding: match &self.records {
                Records::Text(text) => text.known_encoding(),
                Records::Typed(_) => None,
            },
            findings: Findings {
                columns,
                rows: self.rows_examined,
            },
        }
    }

    /// Takes what the same file has shown before. It does nothing if the file has changed since.
    pub fn recall(&mut self, evidence: &WholeFileEvidence) {
        if evidence.stamp != self.stored().stamp {
            return;
        }
        if let (Records::Text(text), Some(encoding)) = (&mut self.records, evidence.encoding) {
            text.set_encoding(encoding);
        }
        self.accept(evidence.findings.clone());
        self.is_fully_examined = true;
    }

    /// Runs `work` on this one table, and again if its encoding is a surprise.
    fn reread_alone<T>(
        &mut self,
        pool: &WorkerPool,
        mut work: impl FnMut(&Table) -> Result<T>,
    ) -> Result<T> {
        with_rereading(slice::from_mut(self), pool, |tables| work(&tables[0]))
    }

    fn accept(&mut self, findings: Findings) {
        for (column, evidence) in self.columns.iter_mut().zip(findings.columns) {
            column.evidence = evidence;
        }
        self.rows_examined = findings.rows;
        settle_notations(&mut self.columns, &self.reading, self.layout.row_format);
        self.signed_amount.take();
    }
}
