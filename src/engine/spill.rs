//! Pages of any length in a work file.

use std::sync::Arc;

use super::encoding::Reader;
use crate::budget::WorkFile;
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
pub struct SpillFile(Arc<WorkFile>);

impl SpillFile {
    pub fn new(pool: &WorkerPool) -> SpillFile {
        SpillFile(pool.work_file())
    }

    /// Frees all pages, none of which may be read again.
    pub fn discard(&self) {
        self.0.discard();
    }

    /// Stores a page.
    pub fn put(&self, page: &[u8]) -> Result<PageAddress> {
        Ok(PageAddress {
            offset: self.0.append(page)?,
            length: page.len() as u32,
        })
    }

    /// Replaces the contents of `page` with a stored page.
    pub fn get(&self, address: PageAddress, page: &mut Vec<u8>) -> Result<()> {
        page.resize(address.length as usize, 0);
        self.read_start(address, page)
    }

    /// Fills `start` with the first bytes of a stored page.
    pub fn read_start(&self, address: PageAddress, start: &mut [u8]) -> Result<()> {
        self.0.read_exact_at(start, address.offset)
    }
}
