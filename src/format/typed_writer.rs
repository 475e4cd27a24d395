//! Collects typed rows in a work file.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;

use super::input::{Input, InputWriter};
use super::typed::{ROW_END, TypedLines, TypedRows};
use crate::budget::WorkFile;
use crate::error::Result;
use crate::workers::WorkerPool;

/// Takes rows one at a time.
pub struct TypedRowsWriter<'p> {
    out: InputWriter<'p>,
    lines: u64,
}

impl<'p> TypedRowsWriter<'p> {
    pub fn new(pool: &'p WorkerPool) -> TypedRowsWriter<'p> {
        TypedRowsWriter {
            out: InputWriter::new(pool),
            lines: 0,
        }
    }

    /// Adds the bytes of a [`super::TypedRow`] as the next line.
    pub fn push(&mut self, row: &[u8]) -> Result<()> {
        self.lines += 1;
        self.out.write(row)?;
        self.out.write(&[ROW_END])
    }

    /// Adds a row on this line, counted from 1, or on the next free one if that is taken.
    pub fn push_on_line(&mut self, row: &[u8], line: u64) -> Result<()> {
        const GAPS: [u8; 256] = [ROW_END; 256];
        while self.lines + 1 < line {
            let count = (line - self.lines - 1).min(GAPS.len() as u64);
            self.out.write(&GAPS[..count as usize])?;
            self.lines += count;
        }
        self.push(row)
    }

    /// `path` is the source that the rows were made from.
    pub fn finish(self, path: &Path) -> Result<TypedRows> {
        Ok(TypedRows::new(self.out.finish(path)?))
    }
}

/// Takes runs of lines from any number of workers, in any order.
pub struct PieceWriter<'p> {
    file: Arc<WorkFile>,
    /// Each piece's place in the order, and in the file.
    pieces: Mutex<Vec<(PieceOrder, Range<u64>)>>,
    pool: &'p WorkerPool,
}

/// The number of a part of the source, and of a piece within that part.
type PieceOrder = (usize, u64);

impl<'p> PieceWriter<'p> {
    pub fn new(pool: &'p WorkerPool) -> PieceWriter<'p> {
        PieceWriter {
            file: pool.work_file(),
            pieces: Mutex::default(),
            pool,
        }
    }

    /// Writes the lines and clears them. Pieces with one place in the order stay as they came.
    pub fn write(&self, order: PieceOrder, lines: &mut TypedLines) -> Result<()> {
        self.pool.check()?;
        let bytes = lines.bytes();
        let start = self.file.append(bytes)?;
        self.pieces
            .lock()
            .push((order, start..start + bytes.len() as u64));
        lines.clear();
        Ok(())
    }

    /// `path` is the source that the rows were made from.
    pub fn finish(self, path: &Path) -> Result<TypedRows> {
        let mut pieces = self.pieces.into_inner();
        pieces.sort_by_key(|(order, _)| *order);
        let places = pieces.into_iter().map(|(_, place)| place);
        Ok(TypedRows::new(Input::of_pieces(
            self.file,
            places.collect(),
            path,
        )?))
    }
}
