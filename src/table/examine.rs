//! Works out a table's reading from its rows: first from those at its start, and on demand from
//! all.
//!
//! It takes up to three steps. The plain rows give the columns their kinds and notations. The odd
//! lines are then judged against the rows above them. Last, the file's balances test the result.

use encoding_rs::Encoding;

use super::balances::{Balances, Fit};
use super::lines::{LineJudge, OddLines, Refuted};
use super::proof::Signs;
use super::scan::Stage;
use super::{Batch, Concern, Origin, Scan, Table, with_rereading};
use crate::error::Result;
use crate::format::{Block, Records, Row, SAMPLE_BYTES};
use crate::platform::Stamp;
use crate::reading::{Evidence, Kind, label_of, settle_notations};
use crate::value::vocabulary::CURRENCY;
use crate::value::{Decimal, Label};
use crate::workers::WorkerPool;

/// What all rows of a file have shown, kept so that it need not be examined when it is opened
/// again.
pub struct WholeFileEvidence {
    stamp: Stamp,
    encoding: Option<&'static Encoding>,
    findings: Findings,
    odd_lines: OddLines,
    decimal: Option<Decimal>,
    signs: Option<Signs>,
    balances: Balances,
    concerns: Vec<Concern>,
}

/// How much of a table is examined, and by whom.
#[derive(Clone, Copy, PartialEq)]
enum Extent {
    FirstBlock,
    AllOnThisThread,
    AllOnAllWorkers,
}

/// What some of a table's rows have shown.
#[derive(Clone)]
struct Findings {
    columns: Vec<Evidence>,
    names_currency: Vec<bool>,
    rows: u64,
    /// The number of odd lines, which are left out until they have been judged.
    odd_lines: u64,
    has_last_block: bool,
}

/// Which lines count as plain rows.
#[derive(Clone, Copy, PartialEq)]
enum Plain {
    NotOdd,
    /// Also those that only start like a total, as `Total Energies` does.
    AlsoPossibleTotals,
}

impl Plain {
    fn takes(self, row: &Row, batch: &Batch) -> bool {
        !batch.is_odd(row)
            || (self == Plain::AlsoPossibleTotals
                && matches!(label_of(&row.cells), Some((Label::PossibleTotal, _))))
    }
}

impl Findings {
    fn new(table: &Table) -> Findings {
        Findings {
            columns: vec![Evidence::default(); table.columns.len()],
            names_currency: table
                .columns
                .iter()
                .map(|column| CURRENCY.in_name(&column.name))
                .collect(),
            rows: 0,
            odd_lines: 0,
            has_last_block: false,
        }
    }

    /// Takes blocks from a scan, which other workers may share.
    fn of_plain_rows(
        scan: &Scan,
        plain: Plain,
        extent: Extent,
        pool: &WorkerPool,
    ) -> Result<Findings> {
        let mut findings = Findings::new(scan.table());
        let mut block = Block::default();
        while let Some(batch) = scan.next_batch(&mut block)? {
            pool.check()?;
            findings.has_last_block |= batch.block().is_last;
            for row in batch.rows() {
                if plain.takes(&row, &batch) {
                    findings.observe(&row);
                } else {
                    findings.odd_lines += 1;
                }
            }
            if extent == Extent::FirstBlock {
                break;
            }
        }
        Ok(findings)
    }

    fn observe(&mut self, row: &Row) {
        self.rows += 1;
        let cells = &row.cells;
        for (column, evidence) in self.columns.iter_mut().enumerate().take(cells.count()) {
            evidence.observe(
                &cells.value(column),
                cells.cell_type(column),
                row.line,
                self.names_currency[column],
            );
        }
    }

    fn merge(&mut self, other: Findings) {
        self.rows += other.rows;
        self.odd_lines += other.odd_lines;
        self.has_last_block |= other.has_last_block;
        for (ours, theirs) in self.columns.iter_mut().zip(other.columns) {
            ours.merge(theirs);
        }
    }
}

impl Table {
    /// Judges the table by its first block, which in a small file is all of it.
    pub(super) fn with_start_examined(mut self, pool: &WorkerPool) -> Result<Table> {
        self.examine(Extent::FirstBlock, pool)?;
        Ok(self)
    }

    /// Reads the whole file on all workers, so that nothing about it rests on its start any more.
    pub fn examine_all_rows(&mut self, pool: &WorkerPool) -> Result<()> {
        if self.is_fully_examined {
            return Ok(());
        }
        pool.control
            .begin("Checking every row", self.bytes(), 0.0..1.0);
        self.examine(Extent::AllOnAllWorkers, pool)
    }

    /// Does the same on this thread, for a worker that has a file to itself.
    pub fn examine_all_rows_alone(&mut self, pool: &WorkerPool) -> Result<()> {
        if self.is_fully_examined {
            Ok(())
        } else {
            self.examine(Extent::AllOnThisThread, pool)
        }
    }

    /// Returns whether its start has shown that no run can go by the start alone.
    pub(super) fn needs_examining(&self) -> bool {
        !self.is_fully_examined
            && self.prepared.is_none()
            && (self.has_odd_lines || self.has_balances())
    }

    /// Reads the whole file only to find its faults, and returns the number of rows.
    pub fn check_all(&mut self, pool: &WorkerPool) -> Result<u64> {
        with_rereading(std::slice::from_mut(self), pool, |tables| {
            let scan = tables[0].scan(pool)?;
            pool.each(|_| scan.each_batch(pool, |_| Ok(())))?;
            Ok(scan.summary().rows)
        })
    }

    /// Returns what a fully examined table has shown.
    pub fn whole_file_evidence(&self) -> WholeFileEvidence {
        let mut findings = Findings::new(self);
        findings.columns = self
            .columns
            .iter()
            .map(|column| column.evidence.clone())
            .collect();
        findings.rows = self.rows_examined;
        WholeFileEvidence {
            stamp: self.stored().stamp,
            encoding: match &self.records {
                Records::Text(text) => text.known_encoding(),
                Records::Typed(_) => None,
            },
            findings,
            odd_lines: self.odd_lines.clone(),
            decimal: self.proven_decimal,
            signs: self.proven_signs.clone(),
            balances: self.balances,
            concerns: self.row_concerns.clone(),
        }
    }

    /// Takes what the same file has shown before. It does nothing if the file has changed since, or
    /// if a doubt is left that the user's or the folder's notation may now settle.
    pub fn recall(&mut self, evidence: &WholeFileEvidence) {
        let may_read_otherwise = evidence
            .findings
            .columns
            .iter()
            .any(|seen| seen.either_mark.is_some());
        if evidence.stamp != self.stored().stamp || self.is_fully_examined || may_read_otherwise {
            return;
        }
        if let (Records::Text(text), Some(encoding)) = (&mut self.records, evidence.encoding) {
            text.set_encoding(encoding);
        }
        self.proven_decimal = evidence.decimal;
        self.accept(&evidence.findings);
        if let Some(signs) = &evidence.signs {
            self.take_signs(signs.clone());
        }
        self.odd_lines = evidence.odd_lines.clone();
        self.balances = evidence.balances;
        self.row_concerns.clone_from(&evidence.concerns);
        self.is_fully_examined = true;
    }

    fn examine(&mut self, extent: Extent, pool: &WorkerPool) -> Result<()> {
        self.proven_decimal = None;
        let plain = loop {
            match self.plain_rows(Plain::NotOdd, extent, pool) {
                Err(_) if self.learn_encoding()? => {}
                result => break result?,
            }
        };
        self.has_odd_lines = plain.odd_lines > 0;
        self.is_fully_examined = plain.has_last_block;
        if self.prepared.is_some() {
            // Its totals and balances were tested before any row was dropped or changed.
            self.accept(&plain);
            if self.settle_by_dropped_rows(pool)? {
                self.accept(&plain);
            }
            self.inherit_signs();
            return Ok(());
        }
        let mut fit = self.judge(&plain, extent, pool)?;

        // Totals and balances settle a doubtful decimal mark if they hold with only one of the two.
        let doubtful = self.columns.iter().find(|column| {
            column.kind() == Kind::Amount && column.doubtful_cell(Kind::Amount).is_some()
        });
        if let Some(column) = doubtful
            .filter(|_| self.is_fully_examined && (self.has_odd_lines || self.has_balances()))
        {
            let guess = column.notation.decimal;
            let holds_with_guess = self.holds(&fit);
            self.proven_decimal = Some(guess.other());
            let other_fit = self.judge(&plain, extent, pool)?;
            self.proven_decimal = match (holds_with_guess, self.holds(&other_fit)) {
                (true, false) => Some(guess),
                (false, true) => Some(guess.other()),
                _ => None,
            };
            fit = self.judge(&plain, extent, pool)?;
        }

        let mismatches = self.odd_lines.mismatches.iter();
        self.row_concerns = mismatches
            .map(|mismatch| mismatch.concern(&self.name))
            .collect();
        self.row_concerns.extend(fit.concerns(&self.name));
        if let Some(signs) = self.parts().and_then(|parts| parts.signs.clone()) {
            self.take_signs(signs);
        }
        // A folder's balances come from its files, and a bank's format states its own.
        if matches!(self.origin, Origin::File(_)) && !self.layout.is_declared {
            self.balances = fit.balances;
        }
        Ok(())
    }

    /// Returns whether some total or balance bears the rows out, and none fails.
    fn holds(&self, fit: &Fit) -> bool {
        let has_proof = self.odd_lines.proven_totals > 0 || fit.proven_rows > 0;
        has_proof && self.odd_lines.mismatches.is_empty() && fit.failures == 0
    }

    fn plain_rows(&self, plain: Plain, extent: Extent, pool: &WorkerPool) -> Result<Findings> {
        let scan = self.scan_to_examine(extent, pool)?;
        if extent != Extent::AllOnAllWorkers {
            return Findings::of_plain_rows(&scan, plain, extent, pool);
        }
        let mut all = Findings::new(self);
        for findings in pool.each(|_| Findings::of_plain_rows(&scan, plain, extent, pool))? {
            all.merge(findings);
        }
        Ok(all)
    }

    /// Starts from what the plain rows have shown, judges the odd lines, and tests the balances.
    fn judge(&mut self, plain: &Findings, extent: Extent, pool: &WorkerPool) -> Result<Fit> {
        self.accept(plain);
        self.odd_lines = OddLines::default();
        if plain.odd_lines > 0 {
            if plain.rows == 0 {
                // The odd lines can only be judged against some idea of a row.
                let likely_rows = self.plain_rows(Plain::AlsoPossibleTotals, extent, pool)?;
                self.accept(&likely_rows);
            }
            let mut all = plain.clone();
            let (mut decided, refuted) =
                self.judge_odd_lines(extent, &Refuted::default(), &mut all, pool)?;
            if !refuted.is_empty() {
                all = plain.clone();
                (decided, _) = self.judge_odd_lines(extent, &refuted, &mut all, pool)?;
            }
            self.odd_lines = decided;
            self.accept(&all);
        }
        if self.is_fully_examined {
            self.prove_signs(pool)
        } else {
            Ok(Fit::default())
        }
    }

    /// Goes through the lines in order, and adds the odd ones that are rows to `findings`.
    fn judge_odd_lines(
        &self,
        extent: Extent,
        refuted: &Refuted,
        findings: &mut Findings,
        pool: &WorkerPool,
    ) -> Result<(OddLines, Refuted)> {
        let scan = self.scan_to_examine(extent, pool)?;
        let mut judge = LineJudge::new(self, refuted);
        let mut block = Block::default();
        while let Some(batch) = scan.next_batch(&mut block)? {
            pool.check()?;
            for row in batch.rows() {
                if !batch.is_odd(&row) {
                    judge.take_plain_line(&row)?;
                } else if judge.take_odd_line(&row)? {
                    findings.observe(&row);
                }
            }
            if extent == Extent::FirstBlock {
                break;
            }
        }
        judge.finish(self.is_fully_examined)
    }

    fn scan_to_examine(&self, extent: Extent, pool: &WorkerPool) -> Result<Scan<'_>> {
        let block_bytes = if extent == Extent::FirstBlock {
            SAMPLE_BYTES
        } else {
            pool.block_bytes()
        };
        let progress = (extent == Extent::AllOnAllWorkers).then(|| pool.control.clone());
        self.scan_at(Stage::Examining, block_bytes, progress, pool)
    }

    fn accept(&mut self, findings: &Findings) {
        for (column, evidence) in self.columns.iter_mut().zip(&findings.columns) {
            column.evidence.clone_from(evidence);
        }
        self.rows_examined = findings.rows;
        let mut reading = self.reading.clone();
        reading.decimal = reading.decimal.or(self.proven_decimal);
        settle_notations(&mut self.columns, &reading, self.layout.usual_decimal);
        self.proven_signs = None;
        self.signed_amount.take();
    }
}
