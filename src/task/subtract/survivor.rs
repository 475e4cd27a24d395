//! A judge that goes by presence alone.

use crate::engine::{Judge, KeyRows, Output};
use crate::error::Result;

/// Keeps the first source's rows of some keys.
pub struct Survivor {
    /// True keeps the keys that another source has too, and false those that no other has.
    pub if_shared: bool,
}

impl Judge for Survivor {
    #[inline]
    fn judge(&mut self, key: &[u8], rows: &mut KeyRows, out: &mut Output) -> Result<()> {
        if rows.count(0) == 0 {
            return Ok(());
        }
        let is_shared = rows.sources_with_rows() > 1;
        if is_shared != self.if_shared {
            return Ok(());
        }
        rows.rank(self)?;
        rows.cursor(0)?
            .each(|ranked| out.line(0, &[], [(0, ranked.row)]))?;
        out.finish(key, 0, &[])
    }
}
