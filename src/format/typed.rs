//! Rows whose cells a format has already told apart, each with its declared type.
//!
//! A cell is a tag byte and then its text, and a row ends in [`ROW_END`]. These are bytes that
//! UTF-8 never holds, so nothing is quoted or escaped, and no cell can be mistaken for two. A
//! [`ROW_END`] by itself is a *gap*: a line that holds no record, which keeps the rows below it on
//! the lines that they have in their file. The encoding lives only as long as a run, and so has no
//! version.

use std::io::Read;
use std::ops::Range;

use wide::u8x16;

use super::block::{Block, BlockFault, BlockSizes, Row, TAIL_BYTES};
use super::cells::{CellType, Cells, RowFormat};
use super::input::{Input, Stream, fill};
use super::{LEAST_SAMPLE_LINES, SAMPLE_BYTES};
use crate::budget::MIB;
use crate::control::Control;
use crate::error::{Error, LineFault, Result};
use crate::value::{DateOrder, Decimal};
use crate::workers::WorkerPool;

const FIRST_TAG: u8 = 0xF8;
pub(super) const ROW_END: u8 = 0xFF;

/// A type's tag is [`FIRST_TAG`] plus its position here.
const TYPES: [CellType; 7] = [
    CellType::Undeclared,
    CellType::Text,
    CellType::Amount(Decimal::Point),
    CellType::Amount(Decimal::Comma),
    CellType::Date(DateOrder::Dmy),
    CellType::Date(DateOrder::Mdy),
    CellType::Date(DateOrder::Ymd),
];

#[inline]
pub(super) fn type_of_tag(tag: u8) -> CellType {
    TYPES[usize::from(tag - FIRST_TAG)]
}

#[inline]
pub(super) fn tag_of_type(cell_type: CellType) -> u8 {
    let position = TYPES.iter().position(|known| *known == cell_type);
    FIRST_TAG + position.expect("every type has a tag") as u8
}

/// Returns whether a byte is a tag or a row's end, and so no part of any cell.
#[inline]
pub(super) fn is_structure(byte: u8) -> bool {
    byte >= FIRST_TAG
}

/// Builds one row in [`RowFormat::Typed`].
#[derive(Debug, Default)]
pub struct TypedRow {
    bytes: Vec<u8>,
}

impl TypedRow {
    pub fn clear(&mut self) {
        self.bytes.clear();
    }

    /// Appends a cell, whose text must be UTF-8.
    #[inline]
    pub fn push(&mut self, cell_type: CellType, text: &[u8]) {
        debug_assert!(str::from_utf8(text).is_ok());
        self.start_cell(cell_type).extend_from_slice(text);
    }

    /// Starts a cell, and returns the buffer to which its text is to be appended.
    #[inline]
    pub fn start_cell(&mut self, cell_type: CellType) -> &mut Vec<u8> {
        self.bytes.push(tag_of_type(cell_type));
        &mut self.bytes
    }

    /// Appends the cells of another typed row.
    pub fn push_all(&mut self, row: &[u8]) {
        self.bytes.extend_from_slice(row);
    }

    /// Returns the row. As in a text file, an empty row has one blank cell.
    pub fn bytes(&self) -> &[u8] {
        if self.bytes.is_empty() {
            &[FIRST_TAG]
        } else {
            &self.bytes
        }
    }
}

/// Builds whole lines of typed rows.
#[derive(Debug, Default)]
pub struct TypedLines {
    bytes: Vec<u8>,
}

impl TypedLines {
    pub fn clear(&mut self) {
        self.bytes.clear();
    }

    /// Adds the bytes of a [`TypedRow`] as the next line.
    #[inline]
    pub fn push_row(&mut self, row: &[u8]) {
        self.bytes.extend_from_slice(row);
        self.bytes.push(ROW_END);
    }

    /// Adds a cell to the line that [`TypedLines::end_row`] ends.
    #[inline]
    pub fn push_cell(&mut self, cell_type: CellType, text: &[u8]) {
        self.bytes.push(tag_of_type(cell_type));
        self.bytes.extend_from_slice(text);
    }

    /// Adds some cells of another row, of which there must be at least one.
    #[inline]
    pub fn push_cells(&mut self, cells: &Cells, columns: Range<usize>) {
        cells.write_typed(columns, &mut self.bytes);
    }

    #[inline]
    pub fn end_row(&mut self) {
        self.bytes.push(ROW_END);
    }

    /// Adds a line that holds no record.
    #[inline]
    pub fn push_gap(&mut self) {
        self.bytes.push(ROW_END);
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

/// Where the cells and the records of typed rows end.
#[derive(Debug, Default)]
pub(super) struct Ends {
    pub cells: Vec<u32>,
    /// For each record, the number of cells up to its end.
    pub records: Vec<u32>,
    /// The number of lines without a record.
    pub gaps: u64,
    /// No cell has a byte beyond ASCII.
    pub is_ascii: bool,
}

impl Ends {
    /// Returns the cell ends of one row, which lacks its [`ROW_END`].
    pub fn of_row(&mut self, row: &[u8]) -> &[u32] {
        self.cells.clear();
        // Each cell but the last ends at the tag of the next.
        each_structure_byte(row, |offset| {
            if offset > 0 {
                self.cells.push(offset as u32);
            }
        });
        self.cells.push(row.len() as u32);
        &self.cells
    }

    pub fn find_in_block(&mut self, block: &[u8]) {
        self.cells.clear();
        self.records.clear();
        self.gaps = 0;
        // With no early exit, the compiler can turn this loop into vector instructions.
        let is_beyond_ascii = |byte: &u8| (0x80..FIRST_TAG).contains(byte);
        self.is_ascii = !block
            .iter()
            .fold(false, |found, byte| found | is_beyond_ascii(byte));
        let mut line_start = 0;
        each_structure_byte(block, |offset| {
            let ends_cell = offset != line_start;
            if ends_cell {
                self.cells.push(offset as u32);
            }
            if block[offset] == ROW_END {
                line_start = offset + 1;
                if ends_cell {
                    self.records.push(self.cells.len() as u32);
                } else {
                    self.gaps += 1;
                }
            }
        });
    }

    pub fn bytes(&self) -> usize {
        size_of::<u32>() * (self.cells.capacity() + self.records.capacity())
    }
}

/// Visits the offset of each tag and each row's end.
#[inline(always)]
fn each_structure_byte(bytes: &[u8], mut visit: impl FnMut(usize)) {
    let (stretches, rest) = bytes.as_chunks::<64>();
    let mut last = [0; 64];
    last[..rest.len()].copy_from_slice(rest);
    for (number, stretch) in stretches.iter().chain([&last]).enumerate() {
        let mut found = 0;
        for (position, part) in stretch.as_chunks::<16>().0.iter().enumerate() {
            let part = u8x16::from_array(*part);
            let is_structure = part.max(u8x16::splat(FIRST_TAG)).simd_eq(part);
            found |= u64::from(is_structure.to_bitmask()) << (16 * position);
        }
        while found != 0 {
            visit(64 * number + found.trailing_zeros() as usize);
            found &= found - 1;
        }
    }
}

/// Typed rows in a work file.
#[derive(Debug, Clone)]
pub struct TypedRows {
    input: Input,
}

impl TypedRows {
    pub(super) fn new(input: Input) -> TypedRows {
        TypedRows { input }
    }

    pub fn input(&self) -> &Input {
        &self.input
    }

    /// Returns the first rows, from which the layout is judged.
    pub fn start(&self, pool: &WorkerPool) -> Result<Block> {
        let mut sizes = BlockSizes {
            block_bytes: SAMPLE_BYTES,
            most_record_bytes: usize::MAX,
        };
        let mut block = Block::default();
        loop {
            let mut blocks = self.blocks(0, 1, sizes, None)?;
            if let Err(BlockFault::Io(error)) = blocks.next(&mut block) {
                return Err(self.input.read_error(error));
            }
            block.find_cells();
            let has_enough_rows = block.rows().count() >= LEAST_SAMPLE_LINES;
            if block.is_last || has_enough_rows || sizes.block_bytes > 2 * pool.record_limit() {
                return Ok(block);
            }
            sizes.block_bytes *= 2;
        }
    }

    /// Visits every row, empty ones too.
    pub fn each_row(
        &self,
        pool: &WorkerPool,
        mut visit: impl FnMut(Row) -> Result<()>,
    ) -> Result<()> {
        let sizes = BlockSizes {
            block_bytes: pool.block_bytes(),
            most_record_bytes: pool.record_limit(),
        };
        let to_error = |fault| match fault {
            BlockFault::Io(error) => self.input.read_error(error),
            BlockFault::Line(line, fault) => {
                Error::line(&self.input.path.display().to_string(), line, fault)
            }
        };
        let mut blocks = self.blocks(0, 1, sizes, None)?;
        let mut block = Block::default();
        while blocks.next(&mut block).map_err(to_error)? {
            block.find_cells();
            for row in block.rows() {
                visit(row)?;
            }
        }
        Ok(())
    }

    /// Starts a pass at the row that has this byte offset, and counts that row as `first_line`.
    pub fn blocks(
        &self,
        offset: usize,
        first_line: u64,
        sizes: BlockSizes,
        progress: Option<Control>,
    ) -> Result<TypedBlocks> {
        let mut stream = self.input.stream(progress)?;
        let mut above = stream.by_ref().take(offset as u64);
        std::io::copy(&mut above, &mut std::io::sink())
            .map_err(|error| self.input.read_error(error))?;
        Ok(TypedBlocks {
            stream: Some(stream),
            sizes,
            rest: Vec::new(),
            next_line: first_line,
            next_sequence: 0,
        })
    }
}

/// One pass over typed rows, block by block.
pub struct TypedBlocks {
    /// `None` once the last block has been given.
    stream: Option<Stream>,
    sizes: BlockSizes,
    /// What was read beyond the end of the previous block.
    rest: Vec<u8>,
    next_line: u64,
    next_sequence: u64,
}

impl TypedBlocks {
    /// Fills `block` and returns true, unless the last one has been given.
    pub fn next(&mut self, block: &mut Block) -> Result<bool, BlockFault> {
        let Some(mut stream) = self.stream.take() else {
            return Ok(false);
        };
        block.start(RowFormat::Typed, &self.rest, self.sizes);
        let mut filled = self.rest.len();
        block.length = loop {
            filled += fill(&mut stream, &mut block.buffer[filled..]).map_err(BlockFault::Io)?;
            block.is_last = filled < block.buffer.len();
            let bytes = &block.buffer[..filled];
            let limit = self.sizes.most_record_bytes;
            if memchr::memchr(ROW_END, bytes).unwrap_or(filled) > limit {
                return Err(BlockFault::Line(
                    self.next_line,
                    LineFault::TooLong(limit / MIB),
                ));
            }
            if block.is_last {
                break filled;
            }
            let before_tail = block.tail_end(filled).saturating_sub(TAIL_BYTES);
            if let Some(end) = memchr::memrchr(ROW_END, &bytes[..before_tail]) {
                self.stream = Some(stream);
                break end + 1;
            }
            block.grow();
        };
        self.rest.clear();
        self.rest
            .extend_from_slice(&block.buffer[block.length..filled]);
        block.first_line = self.next_line;
        block.sequence = self.next_sequence;
        self.next_line += memchr::memchr_iter(ROW_END, block.bytes()).count() as u64;
        self.next_sequence += 1;
        Ok(true)
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::format::{Splitter, TypedRowsWriter};

    type ModelRow = Vec<(CellType, String)>;

    fn cells_of(cells: &Cells) -> ModelRow {
        (0..cells.count())
            .map(|column| (cells.cell_type(column), cells.text(column)))
            .collect()
    }

    #[test]
    fn any_cells_come_back_with_their_types_and_lines() {
        let pieces = [
            "", "a", ",", "\"", "\"b\"", "=\"1\"", "\r\n", " ", "é😀", "\0", "1.125",
        ];
        let pool = WorkerPool::for_test(MIB, 1);
        for seed in 0..40 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut writer = TypedRowsWriter::new(&pool);
            let mut expected = Vec::new();
            let mut line = 0;
            for _ in 1..random.u64(1..3000) {
                line += 1 + seed % 2 * random.u64(..3).pow(9);
                let mut row = TypedRow::default();
                let mut cells = ModelRow::new();
                for _ in 0..random.usize(1..6) {
                    let text = random.choice(pieces).unwrap().repeat(random.usize(..3));
                    let cell_type = random.choice(TYPES).unwrap();
                    row.push(cell_type, text.as_bytes());
                    cells.push((cell_type, text));
                }
                writer.push_on_line(row.bytes(), line).unwrap();
                expected.push((line, cells));
            }

            let sizes = BlockSizes {
                block_bytes: random.usize(64..9000),
                most_record_bytes: MIB,
            };
            let rows = writer.finish(Path::new("rows")).unwrap();
            let mut blocks = rows.blocks(0, 1, sizes, None).unwrap();
            let mut block = Block::default();
            let mut splitter = Splitter::default();
            let mut found = Vec::new();
            while blocks.next(&mut block).unwrap() {
                block.find_cells();
                for row in block.rows() {
                    let alone = splitter.split(row.bytes, RowFormat::Typed);
                    assert_eq!(cells_of(&alone), cells_of(&row.cells));
                    found.push((row.line, cells_of(&row.cells)));
                }
            }
            assert!(found == expected, "seed {seed}");
        }
    }
}
