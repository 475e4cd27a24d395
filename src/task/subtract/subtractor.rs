//! Subtraction over the caller's own iterators.

use std::path::PathBuf;

use super::survivor::Survivor;
use crate::budget::{Budget, ByteSize};
use crate::control::Control;
use crate::engine::{Classes, Grouping, GroupingWriter, SourceRow, Store};
use crate::error::{Error, Result};
use crate::workers::WorkerPool;

/// An iterator does not tell its size, so the grouping plans for this much. More only takes longer.
const EXPECTED_BYTES: u64 = 256 << 20;

/// Finds the byte strings that one iterator has and another lacks, within a memory budget.
///
/// The inputs may be of any size and in any order, and are compared byte for byte.
///
/// ```
/// let index = ["b", "c", "a", "c"].map(Ok::<_, std::io::Error>);
/// let still_exists = ["b"].map(Ok::<_, std::io::Error>);
///
/// let subtractor = tieout::Subtractor::new(std::env::temp_dir(), 64 << 20);
/// let gone: Vec<Vec<u8>> = subtractor.subtract(index, still_exists)?.collect::<Result<_, _>>()?;
/// assert_eq!(gone, [b"a", b"c"]);
/// # Ok::<(), tieout::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Subtractor {
    budget: Budget,
}

impl Subtractor {
    /// Makes a subtractor that keeps within `memory_bytes`.
    ///
    /// Items that do not fit go to unnamed files in `work_folder`.
    pub fn new(work_folder: impl Into<PathBuf>, memory_bytes: u64) -> Subtractor {
        Subtractor {
            budget: Budget {
                memory: Some(ByteSize(memory_bytes)),
                temp_dir: Some(work_folder.into()),
                ..Budget::default()
            },
        }
    }

    /// Returns the items of `have` that `take` lacks.
    ///
    /// Both inputs are read to their ends on this thread, so an error in either gives no result.
    pub fn subtract<A, B, E, F>(
        &self,
        have: impl IntoIterator<Item = Result<A, E>>,
        take: impl IntoIterator<Item = Result<B, F>>,
    ) -> Result<Difference>
    where
        A: AsRef<[u8]>,
        B: AsRef<[u8]>,
        E: Into<Box<dyn std::error::Error + Send + Sync>>,
        F: Into<Box<dyn std::error::Error + Send + Sync>>,
    {
        let pool = &WorkerPool::new(&self.budget, &Control::default())?;
        let grouping = Grouping::new(2, EXPECTED_BYTES.min(pool.memory as u64), pool)?;
        let mut writer = grouping.writer()?;
        push_items(have, 0, &mut writer, pool)?;
        push_items(take, 1, &mut writer, pool)?;
        writer.finish()?;
        let judged = grouping.judge(|| Survivor { if_shared: false })?;
        let store = judged.kept.into_store()?;
        Ok(Difference {
            unread_pages: 0..store.page_count(),
            store,
            items: Vec::new().into_iter(),
        })
    }
}

/// Adds each item as a row that is its own key.
fn push_items<T, E>(
    items: impl IntoIterator<Item = Result<T, E>>,
    source: usize,
    writer: &mut GroupingWriter,
    pool: &WorkerPool,
) -> Result<()>
where
    T: AsRef<[u8]>,
    E: Into<Box<dyn std::error::Error + Send + Sync>>,
{
    let most_bytes = pool.record_limit();
    for item in items {
        let item = item.map_err(|error| Error::Iterator(error.into()))?;
        let bytes = item.as_ref();
        if bytes.len() > most_bytes {
            let what = format!("an item of {} bytes", bytes.len());
            return Err(Error::OverBudget(what));
        }
        writer.push(
            bytes,
            SourceRow {
                source,
                line: 0,
                bytes,
            },
        )?;
    }
    Ok(())
}

/// The distinct byte strings that a [`Subtractor`] found, in byte order.
pub struct Difference {
    store: Store,
    unread_pages: std::ops::Range<usize>,
    /// What is left of the page that was read last.
    items: std::vec::IntoIter<Vec<u8>>,
}

impl Difference {
    fn read_page(&self, page: usize) -> Result<Vec<Vec<u8>>> {
        let mut items = Vec::new();
        self.store
            .each_on_page(page, Classes::ALL, &mut Vec::new(), |group| {
                items.push(group.key.to_vec());
                Ok(())
            })?;
        Ok(items)
    }
}

impl Iterator for Difference {
    type Item = Result<Vec<u8>>;

    fn next(&mut self) -> Option<Result<Vec<u8>>> {
        loop {
            if let Some(item) = self.items.next() {
                return Some(Ok(item));
            }
            let page = self.unread_pages.next()?;
            match self.read_page(page) {
                Ok(items) => self.items = items.into_iter(),
                Err(error) => {
                    // Going on would give a list with a hole in it.
                    self.unread_pages = 0..0;
                    return Some(Err(error));
                }
            }
        }
    }
}
