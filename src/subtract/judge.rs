//! Settles one key of a subtraction.

use crate::engine::{GroupWriter, Judge, Row, Sink, StoredRow, Tape};
use crate::error::Result;

#[derive(Debug, Clone, Copy, Default)]
pub struct Counts {
    /// Lines of the result.
    pub result: u64,
    /// Keys of the first source that are in the result, and that are not.
    pub deleted: u64,
    pub kept: u64,
    /// Keys that only the second source has.
    pub only_in_source: u64,
}

impl Counts {
    pub fn merged(self, other: Counts) -> Counts {
        Counts {
            result: self.result + other.result,
            deleted: self.deleted + other.deleted,
            kept: self.kept + other.kept,
            only_in_source: self.only_in_source + other.only_in_source,
        }
    }
}

pub struct Remover {
    pub counts: Counts,
    each: bool,
    /// A list gives each spelling once, and a table every row.
    distinct: bool,
    previous: Vec<u8>,
}

impl Remover {
    pub fn new(each: bool, is_list: bool) -> Remover {
        Remover { counts: Counts::default(), each, distinct: is_list && !each, previous: Vec::new() }
    }

    /// Counts a key of which nothing is left, if it is one.
    #[inline(always)]
    fn is_settled(&mut self, ours: u64, theirs: u64) -> bool {
        let settled = if self.each { ours <= theirs } else { theirs > 0 };
        *if ours == 0 { &mut self.counts.only_in_source } else { &mut self.counts.kept } += u64::from(settled);
        settled
    }
}

impl Judge for Remover {
    #[inline(always)]
    fn dismiss(&mut self, _: &[u8], rows: &[Row]) -> Result<bool> {
        let ours = rows.iter().take_while(|row| row.source == 0).count();
        Ok(self.is_settled(ours as u64, (rows.len() - ours) as u64))
    }

    fn rank(&mut self, _: Row, _: &mut Vec<u8>) -> Result<()> {
        Ok(())
    }

    fn settle(&mut self, key: &[u8], sides: &[Tape], out: &mut GroupWriter, sink: &mut dyn Sink) -> Result<()> {
        let (ours, theirs) = (&sides[0], &sides[1]);
        if self.is_settled(ours.count(), theirs.count()) {
            return Ok(());
        }
        // Each copy of theirs takes an identical row if there is one, and else the first other.
        let mut others = theirs.count();
        each_without_twin(ours, theirs, |_| Ok(()), || others -= 1)?;
        let mut lines = 0;
        let write = |row: StoredRow| {
            if others > 0 {
                others -= 1;
            } else if !(self.distinct && lines > 0 && self.previous == row.bytes) {
                row.bytes.clone_into(&mut self.previous);
                lines += 1;
                out.line(0, &[], [(0, row)])?;
            }
            Ok(())
        };
        each_without_twin(ours, theirs, write, || ())?;
        self.counts.result += lines;
        self.counts.deleted += 1;
        out.finish(key, 0, &[], sink)
    }
}

/// Visits our rows, but for one for each identical row of theirs.
fn each_without_twin(
    ours: &Tape,
    theirs: &Tape,
    mut visit: impl FnMut(StoredRow) -> Result<()>,
    mut twin: impl FnMut(),
) -> Result<()> {
    let mut theirs = theirs.cursor()?;
    ours.cursor()?.each(|_, row| {
        let row = StoredRow::read(row);
        while let Some(order) =
            theirs.current().map(|(_, other)| StoredRow::read(other).bytes.cmp(row.bytes)).filter(|order| order.is_le())
        {
            theirs.advance()?;
            if order.is_eq() {
                twin();
                return Ok(());
            }
        }
        visit(row)
    })
}
