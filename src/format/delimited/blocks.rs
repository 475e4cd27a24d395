//! Cuts a stream of text into blocks of whole records.

use super::dialect::Dialect;
use crate::budget::MIB;
use crate::error::LineFault;
use crate::format::RowFormat;
use crate::format::block::{Block, BlockFault, BlockSizes, TAIL_BYTES, after_line_break};
use crate::format::input::{Stream, fill};

/// One pass over a text, block by block.
pub struct TextBlocks {
    /// `None` once the last block has been given.
    stream: Option<Stream>,
    dialect: Dialect,
    sizes: BlockSizes,
    /// What was read beyond the end of the previous block.
    rest: Vec<u8>,
    next_line: u64,
    next_sequence: u64,
}

impl TextBlocks {
    /// `stream` must stand at the start of a record, which is on `first_line`.
    pub fn new(stream: Stream, dialect: Dialect, first_line: u64, sizes: BlockSizes) -> TextBlocks {
        TextBlocks {
            stream: Some(stream),
            dialect,
            sizes,
            rest: Vec::new(),
            next_line: first_line,
            next_sequence: 0,
        }
    }

    /// Fills `block` and returns true, unless the last one has been given.
    pub fn next(&mut self, block: &mut Block) -> Result<bool, BlockFault> {
        let Some(mut stream) = self.stream.take() else {
            return Ok(false);
        };
        block.start(RowFormat::Delimited(self.dialect), &self.rest, self.sizes);
        let mut filled = self.rest.len();
        block.length = loop {
            filled += fill(&mut stream, &mut block.buffer[filled..]).map_err(BlockFault::Io)?;
            block.is_last = filled < block.buffer.len();
            block.marks.scan(&block.buffer[..filled], self.dialect);
            self.check_records(block, filled)?;
            if block.is_last {
                break filled;
            }
            if let Some(end) = end_before_tail(block, filled) {
                self.stream = Some(stream);
                break end;
            }
            block.grow();
        };
        self.rest.clear();
        self.rest
            .extend_from_slice(&block.buffer[block.length..filled]);
        block.first_line = self.next_line;
        block.sequence = self.next_sequence;
        self.next_line += block.marks.breaks - block.marks.lines(block.length, filled);
        self.next_sequence += 1;
        Ok(true)
    }

    /// Refuses a first record that is too long, and a last one whose quote is never closed.
    fn check_records(&self, block: &Block, filled: usize) -> Result<(), BlockFault> {
        let limit = self.sizes.most_record_bytes;
        if block.marks.first_end().unwrap_or(filled) > limit {
            return Err(BlockFault::Line(
                self.next_line,
                LineFault::TooLong(limit / MIB),
            ));
        }
        if block.is_last && block.marks.open_quote {
            let start = block.marks.last_end(filled).map_or(0, |end| end + 1);
            let line = self.next_line + block.marks.lines(0, start);
            return Err(BlockFault::Line(line, LineFault::UnclosedQuote));
        }
        Ok(())
    }
}

/// Returns where to end a block so that what may be the file's tail is left for the next.
fn end_before_tail(block: &Block, filled: usize) -> Option<usize> {
    // Two bytes more leave room for the rest of a line break.
    let limit = block.tail_end(filled).saturating_sub(TAIL_BYTES + 2);
    let end = block.marks.last_end(limit)?;
    Some(after_line_break(&block.buffer[..filled], end))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::budget::KIB;
    use crate::format::{Delimiter, RowFormat, Splitter};
    use std::io;

    const DIALECT: Dialect = Dialect::table(Delimiter::Comma);

    /// Returns each record's line and cells, which must be the same in its block and alone.
    fn split(text: &[u8], block_bytes: usize) -> Result<Vec<(u64, Vec<String>)>, BlockFault> {
        let mut blocks = TextBlocks::new(
            Box::new(io::Cursor::new(text.to_vec())),
            DIALECT,
            1,
            BlockSizes {
                block_bytes,
                most_record_bytes: MIB,
            },
        );
        let (mut block, mut records) = (Block::default(), Vec::new());
        while blocks.next(&mut block)? {
            block.find_cells();
            for row in block.rows().filter(|row| !row.bytes.is_empty()) {
                assert_eq!(
                    row.cells.texts(),
                    Splitter::default()
                        .split(row.bytes, RowFormat::COMMAS)
                        .texts()
                );
                records.push((row.line, row.cells.texts()));
            }
        }
        Ok(records)
    }

    fn split_with_csv(text: &[u8]) -> Vec<(u64, Vec<String>)> {
        let mut reader = csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .from_reader(text);
        let (mut counted, mut line) = (0, 1);
        let record = |record: csv::Result<csv::StringRecord>| {
            let record = record.unwrap();
            let from = record.position().unwrap().byte() as usize;
            let start = from
                + text[from..]
                    .iter()
                    .take_while(|byte| b"\r\n".contains(byte))
                    .count();
            line += (counted..start)
                .filter(|at| text[*at] == b'\n' || (text[*at] == b'\r' && text[at + 1] != b'\n'))
                .count() as u64;
            counted = start;
            (line, record.iter().map(str::to_owned).collect())
        };
        reader.records().map(record).collect()
    }

    #[test]
    fn the_splitter_equals_csv_across_block_edges() {
        let pieces = [
            ",",
            ",",
            "\n",
            "\r\n",
            "\r",
            "abc",
            "é",
            " ",
            ",\"a,b\"",
            ",\"x\"\"\r\n\"",
            "\n\"\"",
            "5\" pipe",
            "\"",
        ];
        for seed in 0..150 {
            let mut random = fastrand::Rng::with_seed(seed);
            // Two thirds of the files have no stray quote, and so stay on the fast path.
            let kinds = pieces.len() - if seed % 3 == 0 { 0 } else { 2 };
            let text: String = (0..random.usize(..12_000))
                .map(|_| pieces[random.usize(..kinds)])
                .collect();
            let want = split_with_csv(text.as_bytes());
            match split(text.as_bytes(), random.usize(64..9000)) {
                Ok(got) => assert_eq!(got, want, "seed {seed}"),
                Err(BlockFault::Line(line, LineFault::UnclosedQuote)) => {
                    let swallowed = split_with_csv(format!("{text}\nz").as_bytes());
                    assert_eq!(
                        (swallowed.len(), want.last().unwrap().0),
                        (want.len(), line),
                        "seed {seed}"
                    );
                }
                Err(other) => panic!("{other:?}"),
            }
        }
    }

    #[test]
    fn a_record_over_the_limit_is_refused_with_its_line() {
        let text = format!("a\nb\n\"{}", "x\n".repeat(MIB));
        assert!(matches!(
            split(text.as_bytes(), 32 * KIB),
            Err(BlockFault::Line(3, LineFault::TooLong(1)))
        ));
    }
}
