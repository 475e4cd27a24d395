//! Subtraction over the caller's own iterators.

use std::path::PathBuf;

use super::survivor::Survivor;
use crate::budget::{Budget, ByteSize};
use crate::control::Control;
use crate::engine::{self, Classes, Scatter, SourceRow, Store};
use crate::error::{Error, Result};
use crate::workers::WorkerPool;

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
    /// It keeps within `memory_bytes`. Beyond a few megabytes, the items go to unnamed files in `work_folder`.
    pub fn new(work_folder: impl Into<PathBuf>, memory_bytes: u64) -> Subtractor {
        Subtractor {
            budget: Budget {
                memory: Some(ByteSize(memory_bytes)),
                threads: None,
                temp_dir: Some(work_folder.into()),
            },
        }
    }

    /// Reads both inputs to their ends on this thread, so an error in either gives no result at all.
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
        let mut scatter = Scatter::alone(pool)?;
        let mut push = |source, bytes: &[u8]| match bytes.len() > pool.record_limit() {
            true => Err(Error::OverBudget(format!(
                "an item of {} bytes",
                bytes.len()
            ))),
            false => scatter.push(
                bytes,
                SourceRow {
                    source,
                    line: 0,
                    bytes,
                },
            ),
        };
        have.into_iter().try_for_each(|item| {
            push(
                0,
                item.map_err(|error| Error::Iterator(error.into()))?
                    .as_ref(),
            )
        })?;
        take.into_iter().try_for_each(|item| {
            push(
                1,
                item.map_err(|error| Error::Iterator(error.into()))?
                    .as_ref(),
            )
        })?;
        let (store, _) = engine::settle_scattered(
            vec![scatter.finish()?],
            2,
            &|| Survivor { if_shared: false },
            pool,
        )?;
        Ok(Difference {
            pages: 0..store.page_count(),
            store,
            page: Vec::new().into_iter(),
        })
    }
}

/// The distinct byte strings that a [`Subtractor`] found, in byte order.
pub struct Difference {
    store: Store,
    pages: std::ops::Range<usize>,
    page: std::vec::IntoIter<Vec<u8>>,
}

impl Iterator for Difference {
    type Item = Result<Vec<u8>>;

    fn next(&mut self) -> Option<Result<Vec<u8>>> {
        if self.page.len() == 0 {
            let mut keys = Vec::new();
            if let Err(error) = self.store.each_on_page(
                self.pages.next()?,
                Classes::ALL,
                &mut Vec::new(),
                |group| {
                    keys.push(group.key.to_vec());
                    Ok(())
                },
            ) {
                self.pages = 0..0;
                return Some(Err(error));
            }
            self.page = keys.into_iter();
        }
        self.page.next().map(Ok)
    }
}
