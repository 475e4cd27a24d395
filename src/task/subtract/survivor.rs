//! A judge that goes by presence alone.

use crate::engine::{GroupWriter, Judge, RecordList, Sink, SourceRow, StoredRow};
use crate::error::Result;

/// Keeps the first source's rows of each key that another source has, or of each that none has.
pub struct Survivor {
    pub if_shared: bool,
}

impl Judge for Survivor {
    #[inline(always)]
    fn dismiss(&mut self, _: &[u8], rows: &[SourceRow]) -> Result<bool> {
        Ok(rows[0].source != 0 || (rows[rows.len() - 1].source != 0) != self.if_shared)
    }

    fn rank(&mut self, _: SourceRow, _: &mut Vec<u8>) -> Result<()> {
        Ok(())
    }

    fn settle(
        &mut self,
        key: &[u8],
        sides: &[RecordList],
        out: &mut GroupWriter,
        sink: &mut dyn Sink,
    ) -> Result<()> {
        if sides[0].count() == 0 || sides[1..].iter().any(|side| side.count() > 0) != self.if_shared
        {
            return Ok(());
        }
        sides[0]
            .cursor()?
            .each(|_, row| out.line(0, &[], [(0, StoredRow::read(row))]))?;
        out.finish(key, 0, &[], sink)
    }
}
