//! What a table's rows show about its columns: first those at its start, and on demand all of them.

use encoding_rs::{Encoding, UTF_8};

use crate::control::Control;
use crate::error::{Error, Restart, Result};
use crate::format::delimited::blocks::{Block, Row};
use crate::format::delimited::decode;
use crate::platform::Stamp;
use crate::reading::column::settle_notations;
use crate::reading::evidence::Evidence;
use crate::reading::vocabulary::CURRENCY;
use crate::table::Table;
use crate::table::open::SAMPLE_BYTES;
use crate::workers::WorkerPool;

/// What all rows of a file have shown, for when it is opened again.
pub struct WholeFileEvidence {
    stamp: Stamp,
    encoding: Option<&'static Encoding>,
    evidence: Vec<Evidence>,
    rows: u64,
}

impl Table {
    pub(crate) fn learn_start(&mut self, pool: &WorkerPool) -> Result<()> {
        let (scan, mut block) = (self.scan_in(SAMPLE_BYTES, None, pool)?, Block::default());
        let mut witness = Witness::new(self);
        scan.read(&mut block)?;
        scan.rows(&block, |row| witness.observe(&row))?;
        let rows = scan.line_counts().rows;
        self.accept(witness.evidence, rows, block.last);
        Ok(())
    }

    /// Settles the encoding of a file that starts as plain ASCII.
    pub(crate) fn learn_encoding(&mut self) -> Result<()> {
        if self.encoding.is_none() {
            self.encoding = Some(
                decode::detect(self.text.stream(None)?)
                    .map_err(self.text.failure())?
                    .unwrap_or(UTF_8),
            );
        }
        Ok(())
    }

    /// Runs `work`, which reads no values, and once more if an encoding has surprised it.
    pub fn with_encodings<T>(
        tables: &mut [Table],
        work: impl Fn(&[Table]) -> Result<T>,
    ) -> Result<T> {
        match work(tables) {
            Err(Error::Restart(Restart::Surprise)) => tables
                .iter_mut()
                .try_for_each(Table::learn_encoding)
                .and_then(|()| work(tables)),
            result => result,
        }
    }

    /// Reads the whole file only to find its faults, and returns the number of rows.
    pub fn check_all(&mut self, pool: &WorkerPool) -> Result<u64> {
        Table::with_encodings(std::slice::from_mut(self), |tables| {
            let scan = tables[0].scan(pool)?;
            pool.each(|_| scan.each_row(pool, |_| Ok(())))
                .map(|_| scan.line_counts().rows)
        })
    }

    /// Reads the whole file, so that nothing about it rests on its start any more.
    pub fn examine_all_rows(&mut self, pool: &WorkerPool) -> Result<()> {
        if !self.complete {
            pool.control
                .begin("Checking every row", self.text.bytes, 0.0..1.0);
        }
        self.learn_with(Some(pool.control.clone()), pool, |work| {
            pool.each(|_| work())
        })
    }

    /// The same on one thread, for a worker that has a file to itself.
    pub fn examine_all_rows_alone(&mut self, pool: &WorkerPool) -> Result<()> {
        self.learn_with(None, pool, |work| Ok(vec![work()?]))
    }

    fn learn_with(
        &mut self,
        progress: Option<Control>,
        pool: &WorkerPool,
        run: impl Fn(&(dyn Fn() -> Result<Vec<Evidence>> + Sync)) -> Result<Vec<Vec<Evidence>>>,
    ) -> Result<()> {
        if self.complete {
            return Ok(());
        }
        let (witnesses, rows) = Table::with_encodings(std::slice::from_mut(self), |tables| {
            let scan = tables[0].scan_in(pool.block_bytes(), progress.clone(), pool)?;
            run(&|| {
                let mut witness = Witness::new(&tables[0]);
                scan.each_row(pool, |row| witness.observe(&row))
                    .map(|()| witness.evidence)
            })
            .map(|witnesses| (witnesses, scan.line_counts().rows))
        })?;
        let mut all = vec![Evidence::default(); self.columns.len()];
        witnesses.into_iter().for_each(|seen| {
            all.iter_mut()
                .zip(seen)
                .for_each(|(all, seen)| all.merge(seen))
        });
        self.accept(all, rows, true);
        Ok(())
    }

    fn accept(&mut self, evidence: Vec<Evidence>, rows: u64, complete: bool) {
        self.columns
            .iter_mut()
            .zip(evidence)
            .for_each(|(column, evidence)| column.evidence = evidence);
        settle_notations(&mut self.columns, &self.reading, self.layout.row_format);
        self.signed.take();
        (self.rows_seen, self.complete) = (rows, complete);
    }

    /// For a table that is complete.
    pub fn learnt(&self) -> WholeFileEvidence {
        let evidence = self
            .columns
            .iter()
            .map(|column| column.evidence.clone())
            .collect();
        WholeFileEvidence {
            stamp: self.stored.stamp,
            encoding: self.encoding,
            evidence,
            rows: self.rows_seen,
        }
    }

    /// Does nothing if the file has changed since.
    pub fn recall(&mut self, learnt: &WholeFileEvidence) {
        if learnt.stamp == self.stored.stamp {
            self.encoding = learnt.encoding;
            self.accept(learnt.evidence.clone(), learnt.rows, true);
        }
    }
}

/// Gathers evidence from rows.
struct Witness {
    evidence: Vec<Evidence>,
    names_currency: Vec<bool>,
}

impl Witness {
    fn new(table: &Table) -> Witness {
        let names_currency = table
            .columns
            .iter()
            .map(|column| CURRENCY.in_name(&column.name))
            .collect();
        Witness {
            evidence: vec![Evidence::default(); table.columns.len()],
            names_currency,
        }
    }

    fn observe(&mut self, row: &Row) -> Result<()> {
        for (column, evidence) in self.evidence.iter_mut().enumerate().take(row.cells.count()) {
            evidence.observe(
                &row.cells.value(column),
                row.line,
                self.names_currency[column],
            );
        }
        Ok(())
    }
}
