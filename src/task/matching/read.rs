//! Reads both sources into items, and takes their control totals on the way.

use std::collections::HashMap;
use std::hash::BuildHasher;
use std::sync::atomic::{AtomicUsize, Ordering};

use foldhash::fast::FixedState;

use super::columns::Layout;
use super::item::{Fields, Item, NO_DAY};
use super::stages::{Stage, Waiting};
use super::summary::MatchSide;
use crate::engine::{RecordList, Sink, Sorter, SpillFile};
use crate::error::Result;
use crate::reading::Kind;

use crate::table::{Field, Scan, SourceSummary, Table};
use crate::value::{Amount, Totals};
use crate::workers::WorkerPool;

/// The memory for the references of one side, which its readers share.
pub(super) struct Room {
    most: usize,
    claimed: AtomicUsize,
}

impl Room {
    const STEP: usize = 1024;

    pub fn new(pool: &WorkerPool) -> Room {
        Room {
            most: (pool.memory / 5 + (8 << 20)) / size_of::<u64>(),
            claimed: 0.into(),
        }
    }

    /// Whether another step's worth has fitted.
    fn claim(&self) -> bool {
        self.claimed.fetch_add(Room::STEP, Ordering::Relaxed) + Room::STEP <= self.most
    }
}

/// Takes some or all items of one side.
pub(super) struct Intake<'a> {
    waiting: Waiting<'a>,
    /// They may yet find a reference in their description.
    unreferenced: RecordList<'a>,
    /// The hashes of its references, unless they have outgrown their room.
    references: Option<Vec<u64>>,
    room: &'a Room,
    /// The rows that decisions name, and how many more of each are wanted.
    pub decided: Vec<Vec<u8>>,
    wanted: HashMap<&'a str, usize>,
    /// For a sample of the amounts' sizes, the rows of each sign.
    signs: foldhash::HashMap<u64, [u64; 2]>,
    one_in: u64,
    /// The first and the last row, if there is a running balance.
    ends: Option<[End; 2]>,
    pub side: MatchSide,
    pub last_day: Option<i32>,
    pub overflow: usize,
    item: Vec<u8>,
}

/// A row's line, and the balance after it with its amount.
type End = (u64, Option<(Amount, Amount)>);

fn hash(value: impl std::hash::Hash) -> u64 {
    FixedState::default().hash_one(value)
}

impl<'a> Intake<'a> {
    /// `bytes` is the size of both sources.
    pub fn new(
        sorter: &'a Sorter,
        spill: &'a SpillFile,
        wanted: HashMap<&'a str, usize>,
        bytes: u64,
        room: &'a Room,
        pool: &WorkerPool,
    ) -> Self {
        Intake {
            waiting: Waiting::new(Stage::Reference, sorter),
            unreferenced: RecordList::new(spill, pool.page_bytes()),
            references: Some(Vec::new()),
            room,
            decided: Vec::new(),
            wanted,
            signs: Default::default(),
            ends: None,
            one_in: 1 + (bytes >> 20),
            side: MatchSide::default(),
            last_day: None,
            overflow: 0,
            item: Vec::new(),
        }
    }

    /// Reads blocks of `scan` until it ends.
    pub fn read(
        &mut self,
        side: usize,
        table: &Table,
        scan: &Scan,
        layout: &Layout,
        pool: &WorkerPool,
    ) -> Result<()> {
        let balance = table
            .balance()
            .map(|place| Field::new(table, place, Kind::Amount));
        let (mut fields, mut above) = (
            Fields {
                side,
                ..Fields::default()
            },
            None,
        );
        scan.each_row(pool, |row| {
            fields.day = match &layout.date().fields[side] {
                Some(date) => date.booking_day(&row.cells, row.line, &mut above)?,
                None => None,
            }
            .unwrap_or(NO_DAY);
            let money = layout
                .amount()
                .amount(side, &row.cells, row.line)?
                .unwrap_or_default();
            fields.amount = money.amount;
            fields.currency = layout.amount().meaning_of(money.currency);
            layout.read_texts(side, &row.cells, &mut fields);
            if row.cells.count() > table.columns.len() {
                self.overflow = self.overflow.max(
                    row.cells
                        .used()
                        .saturating_sub(layout.schema.sides[side].width),
                );
            }
            if let Some(balance) = &balance {
                let this = balance
                    .amount(&row.cells, row.line)
                    .ok()
                    .flatten()
                    .map(|after| (after.amount, fields.amount));
                self.ends.get_or_insert([(row.line, this); 2])[1] = (row.line, this);
            }
            self.take(&fields, row.line, row.bytes)
        })
    }

    /// Takes over what the side's other readers have counted, once all have ended.
    pub fn gather(&mut self, others: &mut [Intake], read: SourceSummary) -> Result<()> {
        let mut sum = self.side.read.sum.take().unwrap_or_default();
        for other in others {
            sum.add_all(&other.side.read.sum.take().unwrap_or_default())?;
            (self.last_day, self.overflow) = (
                self.last_day.max(other.last_day),
                self.overflow.max(other.overflow),
            );
            let ends = || self.ends.into_iter().chain(other.ends).flatten();
            self.ends = ends().min().zip(ends().max()).map(Into::into);
            for (size, [above, below]) in other.signs.drain() {
                let signs = self.signs.entry(size).or_default();
                *signs = [signs[0] + above, signs[1] + below];
            }
            self.references =
                self.references
                    .take()
                    .zip(other.references.take())
                    .map(|(mut ours, theirs)| {
                        ours.extend(theirs);
                        ours
                    });
        }
        if let (Some([(_, Some(first)), (_, Some(last))]), Some(total)) = (self.ends, sum.single())
        {
            // The file may run either way. A balance counts only if the rows lead from one to the other.
            let ends = [(first, last.0), (last, first.0)]
                .map(|((after, amount), closing)| (after.minus(amount), closing));
            let leads =
                |opening: &Amount, closing| opening.plus(total).is_ok_and(|end| end == closing);
            let known = ends.into_iter().find_map(|(opening, closing)| {
                Some((opening.ok().filter(|at| leads(at, closing))?, closing))
            });
            (self.side.opening_balance, self.side.closing_balance) = known.unzip();
        }
        self.side.read = SourceSummary {
            sum: Some(sum),
            ..read
        };
        Ok(())
    }

    pub fn take(&mut self, fields: &Fields, line: u64, row: &[u8]) -> Result<()> {
        self.side
            .read
            .sum
            .get_or_insert_with(Totals::default)
            .add(fields.currency, fields.amount)?;
        if fields.is_carried {
            self.side.read.rows += 1;
            self.side.carried_rows += 1;
            self.side.carried_sum.add(fields.currency, fields.amount)?;
        }
        self.last_day = self
            .last_day
            .max(Some(fields.day).filter(|day| *day != NO_DAY));
        let size = hash(fields.amount.abs().to_f64().to_bits());
        if size.is_multiple_of(self.one_in) {
            self.signs.entry(size).or_default()[usize::from(fields.amount.is_negative())] += 1;
        }
        if let Some(hashes) = self
            .references
            .as_mut()
            .filter(|_| !fields.reference.is_empty())
        {
            hashes.push(hash(&fields.reference[..]));
            self.references
                .take_if(|hashes| hashes.len().is_multiple_of(Room::STEP) && !self.room.claim());
        }

        let mut bytes = std::mem::take(&mut self.item);
        fields.write(line, row, &mut bytes);
        let item = Item::read(&bytes);
        let name = if self.wanted.is_empty() {
            String::new()
        } else {
            item.name()
        };
        match self.wanted.get_mut(&name[..]).filter(|count| **count > 0) {
            Some(count) => {
                *count -= 1;
                self.decided.push(bytes.clone());
            }
            None => self.pass_on(item)?,
        }
        self.item = bytes;
        Ok(())
    }

    pub fn pass_on(&mut self, item: Item) -> Result<()> {
        if item.reference().is_empty() {
            self.unreferenced.push(&[], item.bytes)
        } else {
            self.waiting.push(item)
        }
    }

    /// Its references, for the other side to look for. `None` if they did not fit.
    pub fn take_references(&mut self) -> Option<Vec<u64>> {
        self.references
            .take()
            .filter(|hashes| hashes.len() <= self.room.most)
    }

    pub fn has_unreferenced(&self) -> bool {
        self.unreferenced.count() > 0
    }

    /// Gives each row without a reference the longest word of its description that is one of
    /// `theirs`, which are sorted, and leaves the others to the passes that go by amount.
    pub fn finish(&mut self, theirs: &[u64], layout: &Layout, rest: &Sorter) -> Result<()> {
        let (mut rest, mut plain) = (Waiting::new(Stage::Amount, rest), Vec::new());
        self.unreferenced.cursor()?.each(|_, bytes| {
            let item = Item::read(bytes);
            let description = if theirs.is_empty() {
                &[]
            } else {
                item.description()
            };
            let words = description.split(|byte| b" ,;:()#\"".contains(byte));
            let is_theirs = |word: &&[u8]| {
                layout.plain_reference(word, &mut plain);
                !plain.is_empty() && theirs.binary_search(&hash(&plain[..])).is_ok()
            };
            let Some(word) = words
                .map(|word| word.strip_suffix(b".").unwrap_or(word))
                .filter(is_theirs)
                .max_by_key(|word| word.len())
            else {
                return rest.push(item);
            };
            layout.plain_reference(word, &mut plain);
            item.write_borrowing(&plain, &mut self.item);
            self.waiting.push(Item::read(&self.item))
        })?;
        rest.flush().and_then(|()| self.waiting.flush())
    }

    /// Whether far more amounts have their equal on the other side once a sign is flipped.
    pub fn agrees_better_flipped(&self, other: &Intake) -> bool {
        let both = self
            .signs
            .iter()
            .filter_map(|(size, ours)| Some((ours, other.signs.get(size)?)));
        let (same, flipped) = both.fold((0, 0), |(same, flipped), (ours, theirs)| {
            (
                same + ours[0].min(theirs[0]) + ours[1].min(theirs[1]),
                flipped + ours[0].min(theirs[1]) + ours[1].min(theirs[0]),
            )
        });
        flipped > 2 * same && flipped * 5 > self.signs.len().min(other.signs.len()) as u64
    }
}
