//! Pages of any length in a work file.

use std::sync::Arc;

use super::encoding::Reader;
use crate::budget::WorkFile;
use crate::control::Control;
use crate::error::Result;
use crate::workers::WorkerPool;

/// Where a page is in its [`SpillFile`].
#[derive(Debug, Clone, Copy, Default)]
pub struct PageAddress {
    offset: u64,
    pub length: u32,
}

impl PageAddress {
    pub const BYTES: usize = 12;

    pub fn to_bytes(self) -> [u8; PageAddress::BYTES] {
        let mut bytes = [0; PageAddress::BYTES];
        bytes[..8].copy_from_slice(&self.offset.to_le_bytes());
        bytes[8..].copy_from_slice(&self.length.to_le_bytes());
        bytes
    }

    pub fn read(reader: &mut Reader) -> PageAddress {
        PageAddress {
            offset: u64::from_le_bytes(reader.array()),
            length: u32::from_le_bytes(reader.array()),
        }
    }
}

/// Temporary storage for pages, which several workers may use at once.
pub struct SpillFile {
    file: Arc<WorkFile>,
    /// The run whose cancelling ends all reading. A loop over pages thus needs no check of its own.
    run: Option<Control>,
}

impl SpillFile {
    pub fn new(pool: &WorkerPool) -> SpillFile {
        SpillFile {
            file: pool.work_file(),
            run: Some(pool.control.clone()),
        }
    }

    /// Returns a file for a result, which is read long after its run has ended.
    pub(super) fn lasting(pool: &WorkerPool) -> SpillFile {
        SpillFile {
            file: pool.work_file(),
            run: None,
        }
    }

    /// Frees all pages, none of which may be read again.
    pub fn discard(&self) {
        self.file.discard();
    }

    /// Stores a page.
    pub fn put(&self, page: &[u8]) -> Result<PageAddress> {
        Ok(PageAddress {
            offset: self.file.append(page)?,
            length: page.len() as u32,
        })
    }

    /// Replaces the contents of `page` with a stored page.
    pub fn get(&self, address: PageAddress, page: &mut Vec<u8>) -> Result<()> {
        if let Some(run) = &self.run {
            run.check()?;
        }
        page.resize(address.length as usize, 0);
        self.read_start(address, page)
    }

    /// Fills `start` with the first bytes of a stored page.
    pub fn read_start(&self, address: PageAddress, start: &mut [u8]) -> Result<()> {
        self.file.read_exact_at(start, address.offset)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::budget::MIB;
    use crate::error::Error;

    #[test]
    fn cancelling_stops_the_reading_of_all_but_a_result() {
        let pool = WorkerPool::for_test(8 * MIB, 1);
        let files = [SpillFile::new(&pool), SpillFile::lasting(&pool)];
        let addresses = files.each_ref().map(|file| file.put(b"page").unwrap());
        pool.control.cancel();

        let mut page = Vec::new();
        let stopped = files[0].get(addresses[0], &mut page);
        assert!(matches!(stopped, Err(Error::Cancelled)));
        files[1].get(addresses[1], &mut page).unwrap();
        assert_eq!(page, b"page");
    }
}
