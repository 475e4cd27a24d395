//! Turns the masks of a block into lists of where its cells and records end.

use super::{CHUNK_BYTES, ChunkMarks, Marks, Pieces, bit_of, bits_before};

/// A chunk seldom holds the ends of more records than this.
const USUAL_RECORDS_PER_CHUNK: usize = 2;

/// A chunk of a table seldom holds the ends of more cells than this.
const USUAL_CELLS_PER_CHUNK: usize = 8;

/// Where cells and records end. The lists are reused, and hold leftovers past their valid entries.
///
/// In a listing of [`Pieces::Lines`], each line counts as a cell.
#[derive(Debug, Default)]
pub struct Positions {
    /// For each cell, the position of the delimiter or line break after it.
    cell_ends: Vec<u32>,
    /// For each record, the number of cells up to its end.
    record_ends: Vec<u32>,
    record_count: usize,
}

impl Positions {
    /// Returns the ends of all cells, and for each record the number of cells up to its end. The
    /// last of those numbers says how many of the cell ends are valid.
    #[inline]
    pub fn ends(&self) -> (&[u32], &[u32]) {
        (&self.cell_ends, &self.record_ends[..self.record_count])
    }

    /// Returns the memory that the lists take.
    pub fn bytes(&self) -> usize {
        size_of::<u32>() * (self.cell_ends.len() + self.record_ends.len())
    }
}

/// The part of a list that takes the entries of one chunk.
///
/// There is room for one entry for each byte, so a writer may fill more slots than it has entries.
/// The next chunk overwrites the excess.
pub struct Slots<'a> {
    pub entries: &'a mut [u32; CHUNK_BYTES],
    /// What must be added to an offset within the chunk to give its entry.
    pub base: u32,
}

impl Slots<'_> {
    /// Returns the slots of `list` from index `start` on, and grows the list if it has too few.
    #[inline]
    fn new(list: &mut Vec<u32>, start: usize, base: usize) -> Slots<'_> {
        let end = start + CHUNK_BYTES;
        if list.len() < end {
            grow(list, start);
        }
        Slots {
            entries: list[start..end].first_chunk_mut().expect("it is that long"),
            base: base as u32,
        }
    }

    /// Writes an entry for each set bit of `mask`. `lowest_offset` gives that of the lowest one.
    ///
    /// The entries are written `STEP` at a time, needed or not. The loop then nearly always ends
    /// after its first step, which the processor predicts.
    // Always inlined, so that `lowest_offset` is compiled inside a `#[target_feature]` function.
    #[inline(always)]
    fn fill<const STEP: usize>(self, mut mask: u64, lowest_offset: impl Fn(u64) -> u32) {
        let (steps, _) = self.entries.as_chunks_mut::<STEP>();
        for step in steps {
            for entry in step {
                *entry = self.base.wrapping_add(lowest_offset(mask));
                // This clears the lowest set bit.
                mask &= mask.wrapping_sub(1);
            }
            if mask == 0 {
                break;
            }
        }
    }
}

/// Makes a list a quarter longer than the entries in use, and adds the slots for one chunk.
#[cold]
fn grow(list: &mut Vec<u32>, used: usize) {
    list.resize(used + used / 4 + CHUNK_BYTES, 0);
}

impl Marks {
    /// Does the work of [`Marks::list`] with ordinary instructions.
    // Always inlined, as is the closure, so that a `#[target_feature]` function that calls this
    // gets a copy that counts bits with single instructions.
    #[inline(always)]
    pub fn list_portably(&self, pieces: Pieces, length: usize, out: &mut Positions) {
        self.list_with(
            pieces,
            length,
            out,
            #[inline(always)]
            |cell_ends, record_ends, cell_slots, record_slots| {
                // A record's offset is the index of its last cell among the cells of this chunk.
                record_slots.fill::<USUAL_RECORDS_PER_CHUNK>(record_ends, |record_ends| {
                    let through_lowest = record_ends ^ record_ends.wrapping_sub(1);
                    (cell_ends & through_lowest).count_ones().wrapping_sub(1)
                });
                // In a plain list each record is one cell.
                if cell_ends == record_ends {
                    cell_slots.fill::<USUAL_RECORDS_PER_CHUNK>(cell_ends, u64::trailing_zeros);
                } else {
                    cell_slots.fill::<USUAL_CELLS_PER_CHUNK>(cell_ends, u64::trailing_zeros);
                }
            },
        );
    }

    /// Does the work of [`Marks::list`], and leaves it to `list_chunk` to write the entries.
    ///
    /// `list_chunk` gets the masks of a chunk's cell ends and of the record ends among them, and
    /// then the slots for each of the two.
    // Always inlined, so that the loop and the closure are compiled inside the caller's
    // `#[target_feature]` function.
    #[inline(always)]
    pub fn list_with(
        &self,
        pieces: Pieces,
        length: usize,
        out: &mut Positions,
        list_chunk: impl Fn(u64, u64, Slots, Slots),
    ) {
        let full_chunks = &self.chunks[..length / CHUNK_BYTES];
        let last_chunk = self.chunks[length / CHUNK_BYTES].ended_at(length);
        let mut cell_count = 0;
        let mut record_count = 0;
        // One loop takes the last chunk too, so that `list_chunk` is inlined only once.
        for index in 0..full_chunks.len() + 1 {
            let chunk = full_chunks.get(index).unwrap_or(&last_chunk);
            let cell_ends = chunk.record_ends
                | match pieces {
                    Pieces::Cells => chunk.delimiters,
                    Pieces::Lines => chunk.line_breaks,
                };
            let cell_slots = Slots::new(&mut out.cell_ends, cell_count, index * CHUNK_BYTES);
            let record_slots = Slots::new(&mut out.record_ends, record_count, cell_count + 1);
            list_chunk(cell_ends, chunk.record_ends, cell_slots, record_slots);
            cell_count += cell_ends.count_ones() as usize;
            record_count += chunk.record_ends.count_ones() as usize;
        }
        out.record_count = record_count;
    }
}

impl ChunkMarks {
    /// Returns the marks before a position in this chunk, and a record end at that position.
    #[inline]
    fn ended_at(self, position: usize) -> ChunkMarks {
        let kept = bits_before(position);
        ChunkMarks {
            record_ends: (self.record_ends & kept) | bit_of(position),
            delimiters: self.delimiters & kept,
            line_breaks: self.line_breaks & kept,
        }
    }
}
