//! How a statement's rows and their keys are encoded while the engine holds them.

use crate::engine::wire::{self, Reader};
use crate::value::Amount;

/// One day of one account. Encoded, it sorts by the account's name and then by the day.
#[derive(Debug, Clone, Copy)]
pub struct DayKey<'a> {
    /// The account's name, which holds no zero byte.
    pub account: &'a str,
    pub day: i32,
}

impl<'a> DayKey<'a> {
    #[inline]
    pub fn write(self, out: &mut Vec<u8>) {
        out.extend_from_slice(self.account.as_bytes());
        out.push(0);
        out.extend_from_slice(&wire::day_bytes(self.day));
    }

    /// Reads the account and the day that start a key.
    #[inline]
    pub fn read(key: &'a [u8]) -> DayKey<'a> {
        let name_end = memchr::memchr(0, key).expect("a zero byte ends the account's name");
        DayKey {
            account: str::from_utf8(&key[..name_end]).expect("the name was a string"),
            day: Reader(&key[name_end + 1..]).day(),
        }
    }
}

/// Ends each cell of an identity. No UTF-8 text has this byte.
pub const IDENTITY_CELL_END: u8 = 0xFF;

/// Whether the bank has booked a row.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Status {
    Booked,
    Pending,
}

/// A row's identity, taken apart. Encoded, it starts with a byte for its [`Status`].
pub struct Identity<'a> {
    /// The amount, with the time of day if all files give one.
    pub amount: &'a [u8],
    pub other_cells: &'a [u8],
}

impl<'a> Identity<'a> {
    #[inline]
    pub fn read(bytes: &'a [u8]) -> Identity<'a> {
        let amount_end = memchr::memchr(IDENTITY_CELL_END, bytes).expect("the amount has an end");
        Identity {
            amount: &bytes[1..amount_end],
            other_cells: &bytes[amount_end + 1..],
        }
    }
}

/// Where a row stands. Encoded, it sorts by file and then by line.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct RowPlace {
    /// The file's position among the folder's statements.
    pub file: usize,
    pub line: u64,
}

impl RowPlace {
    #[inline]
    fn write(self, out: &mut Vec<u8>) {
        out.extend_from_slice(&(self.file as u32).to_be_bytes());
        out.extend_from_slice(&self.line.to_be_bytes());
    }

    #[inline]
    fn read(reader: &mut Reader) -> RowPlace {
        RowPlace {
            file: u32::from_be_bytes(reader.array()) as usize,
            line: u64::from_be_bytes(reader.array()),
        }
    }

    /// Reads just the place from encoded [`RowDetails`].
    #[inline]
    pub fn of_details(details: &[u8]) -> RowPlace {
        RowPlace::read(&mut Reader(details))
    }
}

/// A row's amount and running balance, where it has them and they can be read.
#[derive(Debug, Clone, Copy, Default)]
pub struct RowAmounts {
    pub amount: Option<Amount>,
    pub balance: Option<Amount>,
}

/// What is known of a row beside its cells. A merged row has this as its group's details.
#[derive(Debug, Clone, Copy)]
pub struct RowDetails {
    pub place: RowPlace,
    pub amounts: RowAmounts,
}

impl RowDetails {
    #[inline]
    fn write(&self, out: &mut Vec<u8>) {
        self.place.write(out);
        write_optional_amount(self.amounts.amount, out);
        write_optional_amount(self.amounts.balance, out);
    }

    #[inline]
    pub fn read(reader: &mut Reader) -> RowDetails {
        RowDetails {
            place: RowPlace::read(reader),
            amounts: RowAmounts {
                amount: read_optional_amount(reader),
                balance: read_optional_amount(reader),
            },
        }
    }
}

#[inline]
fn write_optional_amount(amount: Option<Amount>, out: &mut Vec<u8>) {
    out.push(u8::from(amount.is_some()));
    if let Some(amount) = amount {
        wire::put_amount(out, amount);
    }
}

#[inline]
fn read_optional_amount(reader: &mut Reader) -> Option<Amount> {
    if reader.byte() == 0 {
        None
    } else {
        Some(reader.amount())
    }
}

/// A row in the grouping: its identity, its [`RowDetails`], and its cells as a typed row.
///
/// The engine orders rows of one rank by their bytes. The place comes straight after the identity,
/// so equal rows come file by file and line by line.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub identity: &'a [u8],
    details_and_cells: &'a [u8],
}

/// A [`Record`]'s bytes after its identity.
pub struct RecordBody<'a> {
    pub details: &'a [u8],
    /// One for each of the folder's columns.
    pub cells: &'a [u8],
}

impl<'a> Record<'a> {
    #[inline]
    pub fn write(identity: &[u8], details: &RowDetails, cells: &[u8], out: &mut Vec<u8>) {
        wire::put_bytes(out, identity);
        details.write(out);
        out.extend_from_slice(cells);
    }

    #[inline]
    pub fn read(bytes: &'a [u8]) -> Record<'a> {
        let mut reader = Reader(bytes);
        Record {
            identity: reader.bytes(),
            details_and_cells: reader.0,
        }
    }

    #[inline]
    pub fn place(self) -> RowPlace {
        RowPlace::of_details(self.details_and_cells)
    }

    #[inline]
    pub fn body(self) -> RecordBody<'a> {
        // The details do not state their length, so it takes reading them to find their end.
        let mut reader = Reader(self.details_and_cells);
        RowDetails::read(&mut reader);
        let details_bytes = self.details_and_cells.len() - reader.0.len();
        let (details, cells) = self.details_and_cells.split_at(details_bytes);
        RecordBody { details, cells }
    }
}
