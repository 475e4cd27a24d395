//! What a table's rows show about its columns: first those at its start, and on demand all of them.

use encoding_rs::{Encoding, UTF_8};

use super::blocks::{Block, Row};
use super::column::settle_notations;
use super::evidence::Evidence;
use super::table::SAMPLE_BYTES;
use super::vocabulary::CURRENCY;
use super::{Table, decode};
use crate::control::{Control, Crew};
use crate::error::{Error, Restart, Result};
use crate::platform::Stamp;

/// What all rows of a file have shown, for when it is opened again.
pub struct Learnt {
    stamp: Stamp,
    encoding: Option<&'static Encoding>,
    evidence: Vec<Evidence>,
    rows: u64,
}

impl Table {
    pub(super) fn learn_start(&mut self, crew: &Crew) -> Result<()> {
        let (scan, mut block) = (self.scan_in(SAMPLE_BYTES, None, crew)?, Block::default());
        let mut witness = Witness::new(self);
        scan.read(&mut block)?;
        scan.rows(&block, |row| witness.observe(&row))?;
        let rows = scan.tally().rows;
        self.accept(witness.evidence, rows, block.last);
        Ok(())
    }

    /// Settles the encoding of a file that starts as plain ASCII.
    pub(super) fn learn_encoding(&mut self) -> Result<()> {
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
    pub fn check_all(&mut self, crew: &Crew) -> Result<u64> {
        Table::with_encodings(std::slice::from_mut(self), |tables| {
            let scan = tables[0].scan(crew)?;
            crew.each(|_| scan.each_row(crew, |_| Ok(())))
                .map(|_| scan.tally().rows)
        })
    }

    /// Reads the whole file, so that nothing about it rests on its start any more.
    pub fn learn_all(&mut self, crew: &Crew) -> Result<()> {
        if !self.complete {
            crew.control
                .begin("Checking every row", self.text.bytes, 0.0..1.0);
        }
        self.learn_with(Some(crew.control.clone()), crew, |work| {
            crew.each(|_| work())
        })
    }

    /// The same on one thread, for a worker that has a file to itself.
    pub fn learn_all_alone(&mut self, crew: &Crew) -> Result<()> {
        self.learn_with(None, crew, |work| Ok(vec![work()?]))
    }

    fn learn_with(
        &mut self,
        progress: Option<Control>,
        crew: &Crew,
        run: impl Fn(&(dyn Fn() -> Result<Vec<Evidence>> + Sync)) -> Result<Vec<Vec<Evidence>>>,
    ) -> Result<()> {
        if self.complete {
            return Ok(());
        }
        let (witnesses, rows) = Table::with_encodings(std::slice::from_mut(self), |tables| {
            let scan = tables[0].scan_in(crew.block_bytes(), progress.clone(), crew)?;
            run(&|| {
                let mut witness = Witness::new(&tables[0]);
                scan.each_row(crew, |row| witness.observe(&row))
                    .map(|()| witness.evidence)
            })
            .map(|witnesses| (witnesses, scan.tally().rows))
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
        settle_notations(&mut self.columns, &self.reading, self.layout.dialect);
        self.signed.take();
        (self.rows_seen, self.complete) = (rows, complete);
    }

    /// For a table that is complete.
    pub fn learnt(&self) -> Learnt {
        let evidence = self
            .columns
            .iter()
            .map(|column| column.evidence.clone())
            .collect();
        Learnt {
            stamp: self.stored.stamp,
            encoding: self.encoding,
            evidence,
            rows: self.rows_seen,
        }
    }

    /// Does nothing if the file has changed since.
    pub fn recall(&mut self, learnt: &Learnt) {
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
