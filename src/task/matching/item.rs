//! A row on its way through the passes, with its values already parsed.
//!
//! An item is stored as these bytes, and so sorts by day, then side, then content:
//!
//! ```text
//! day (4), side (1), flags (1), other day (4), reference, description, other texts,
//! currency, account, amount, reference keys, row, line
//! ```

use jiff::civil::Date;

use super::references::{self, ReferenceKey};
use super::side::ItemSide;
use super::trail::Trail;
use crate::engine::StoredRow;
use crate::engine::encoding::{self, Reader};
use crate::error::Result;
use crate::value::{Amount, Currency, date_of_day};

/// The day of a row without a date, which sorts last. It matches by its reference or not at all.
pub const NO_DAY: i32 = i32::MAX;

const SIDE_OFFSET: usize = 4;
const FLAGS_OFFSET: usize = 5;
const OTHER_DAY_OFFSET: usize = 6;
const PARTS_OFFSET: usize = 10;

const CARRIED_FLAG: u8 = 1;
const DIFFERENCE_FLAG: u8 = 2;

/// The positions of the description and of the reference among [`Item::texts`].
pub const DESCRIPTION_TEXT: usize = 0;
pub const REFERENCE_TEXT: usize = 1;
/// The position of the first of the other texts.
pub const FIRST_OTHER_TEXT: usize = 2;

/// The parts of varying length, in their stored order. All before the amount are texts.
#[derive(Clone, Copy)]
enum Part {
    Reference,
    Description,
    OtherTexts,
    Currency,
    Account,
    Amount,
}

/// The values that an item is made from. The next row uses the buffers again.
#[derive(Default)]
pub struct ItemValues {
    pub side: ItemSide,
    pub day: i32,
    /// Its value date or due date, or `None` if it has just one date.
    pub other_day: Option<i32>,
    pub amount: Amount,
    pub currency: Currency,
    pub account: Vec<u8>,
    pub reference: Vec<u8>,
    pub description: Vec<u8>,
    /// The cells of the other columns of text, each after its length.
    pub other_texts: Vec<u8>,
    /// What [`references::write_keys`] has found in the texts.
    pub reference_keys: Vec<u8>,
    pub is_carried: bool,
    /// See [`Item::is_difference`].
    pub is_difference: bool,
}

impl ItemValues {
    /// Returns the same as [`Item::texts`].
    pub fn texts(&self) -> impl Iterator<Item = &[u8]> {
        all_texts(&self.description, &self.reference, &self.other_texts)
    }

    /// Makes the item of `row` in `buffer`.
    pub fn to_item<'b>(&self, row: StoredRow, buffer: &'b mut Vec<u8>) -> Item<'b> {
        buffer.clear();
        buffer.extend(encoding::day_bytes(self.day));
        buffer.push(self.side as u8);
        let carried = if self.is_carried { CARRIED_FLAG } else { 0 };
        let difference = if self.is_difference {
            DIFFERENCE_FLAG
        } else {
            0
        };
        buffer.push(carried | difference);
        buffer.extend(encoding::day_bytes(self.other_day.unwrap_or(self.day)));
        encoding::put_bytes(buffer, &self.reference);
        encoding::put_bytes(buffer, &self.description);
        encoding::put_bytes(buffer, &self.other_texts);
        encoding::put_bytes(buffer, self.currency.as_bytes());
        encoding::put_bytes(buffer, &self.account);
        encoding::put_amount(buffer, self.amount);
        encoding::put_bytes(buffer, &self.reference_keys);
        encoding::put_bytes(buffer, row.bytes);
        encoding::put_number(buffer, row.line);
        Item {
            bytes: buffer,
            amount: self.amount,
            day: self.day,
            side: self.side,
            trail: Trail::default(),
        }
    }
}

/// A stored item, with the values that every pass needs at hand.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    pub bytes: &'a [u8],
    pub amount: Amount,
    pub day: i32,
    pub side: ItemSide,
    /// What earlier stages have found out about it. This is no part of its bytes.
    pub trail: Trail,
}

impl<'a> Item<'a> {
    #[inline]
    pub fn read(bytes: &'a [u8]) -> Item<'a> {
        Item {
            bytes,
            amount: reader_at(bytes, Part::Amount).amount(),
            day: Reader(bytes).day(),
            side: ItemSide::BOTH[usize::from(bytes[SIDE_OFFSET])],
            trail: Trail::default(),
        }
    }

    /// Returns the reference as it is compared. It is empty if the row has none.
    pub fn reference(&self) -> &'a [u8] {
        self.text(Part::Reference)
    }

    pub fn description(&self) -> &'a [u8] {
        self.text(Part::Description)
    }

    /// Returns its description, its reference, and the cells of its other columns of text.
    pub fn texts(&self) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        all_texts(
            self.description(),
            self.reference(),
            self.text(Part::OtherTexts),
        )
    }

    /// Returns the cells of its other columns of text.
    pub fn other_texts(&self) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        self.texts().skip(FIRST_OTHER_TEXT)
    }

    /// Returns its side, day, amount and texts as they were read.
    pub fn to_values(self) -> ItemValues {
        ItemValues {
            side: self.side,
            day: self.day,
            amount: self.amount,
            reference: self.reference().to_vec(),
            description: self.description().to_vec(),
            other_texts: self.text(Part::OtherTexts).to_vec(),
            ..ItemValues::default()
        }
    }

    /// Returns its value date or due date, or else its own day.
    pub fn other_day(&self) -> i32 {
        Reader(&self.bytes[OTHER_DAY_OFFSET..]).day()
    }

    /// Returns what might be a reference in any of its texts.
    #[inline]
    pub fn reference_keys(&self) -> impl Iterator<Item = ReferenceKey> + use<'a> {
        let mut reader = reader_at(self.bytes, Part::Amount);
        reader.amount();
        references::read_keys(reader.bytes())
    }

    pub fn currency(&self) -> Currency {
        Currency::named(str::from_utf8(self.text(Part::Currency)).unwrap_or_default())
    }

    pub fn account(&self) -> &'a [u8] {
        self.text(Part::Account)
    }

    /// Returns its currency and account, as bytes that are equal for the items of one book.
    #[inline]
    pub fn book(&self) -> &'a [u8] {
        &self.bytes[self.offset_of(Part::Currency)..self.offset_of(Part::Amount)]
    }

    /// Returns the row as written. It is a typed row if the item is carried.
    #[inline]
    pub fn row(&self) -> StoredRow<'a> {
        let mut reader = reader_at(self.bytes, Part::Amount);
        reader.amount();
        let _reference_keys = reader.bytes();
        let bytes = reader.bytes();
        let line = reader.number();
        StoredRow { line, bytes }
    }

    /// Returns whether it comes from the report of an earlier match.
    pub fn is_carried(&self) -> bool {
        self.bytes[FLAGS_OFFSET] & CARRIED_FLAG != 0
    }

    /// Returns whether it is no row, but what the sides of an earlier month's match differ by.
    pub fn is_difference(&self) -> bool {
        self.bytes[FLAGS_OFFSET] & DIFFERENCE_FLAG != 0
    }

    pub fn date(&self) -> Option<Date> {
        (self.day != NO_DAY).then(|| date_of_day(self.day))
    }

    /// Returns bytes that order items by day, side and texts, wherever their rows stand in a file.
    #[inline]
    pub fn sort_key(&self) -> &'a [u8] {
        &self.bytes[..self.offset_of(Part::Amount)]
    }

    /// Makes a copy in `buffer` that lacks the row as written, and its line.
    pub fn without_row<'b>(&self, buffer: &'b mut Vec<u8>) -> Item<'b> {
        let mut reader = reader_at(self.bytes, Part::Amount);
        reader.amount();
        let _reference_keys = reader.bytes();
        buffer.clear();
        buffer.extend_from_slice(&self.bytes[..self.bytes.len() - reader.0.len()]);
        encoding::put_bytes(buffer, &[]);
        encoding::put_number(buffer, 0);
        Item {
            bytes: buffer,
            ..*self
        }
    }

    /// Returns what a decision calls it. Saved decisions hold these: never change the spelling.
    pub fn name(&self) -> String {
        let date = self.date().map(|date| date.to_string()).unwrap_or_default();
        let mut amount = Vec::new();
        self.amount.write_canonical(&mut amount);
        let currency = self.currency();

        let parts = [
            self.side.name().as_bytes(),
            date.as_bytes(),
            &amount,
            currency.as_bytes(),
            self.account(),
            self.reference(),
            self.description(),
        ];
        String::from_utf8_lossy(&parts.join(&b'|')).to_lowercase()
    }

    #[inline]
    fn text(&self, part: Part) -> &'a [u8] {
        reader_at(self.bytes, part).bytes()
    }

    #[inline]
    fn offset_of(&self, part: Part) -> usize {
        let Reader(rest) = reader_at(self.bytes, part);
        self.bytes.len() - rest.len()
    }
}

fn all_texts<'t>(
    description: &'t [u8],
    reference: &'t [u8],
    other_texts: &'t [u8],
) -> impl Iterator<Item = &'t [u8]> {
    let mut reader = Reader(other_texts);
    let others = std::iter::from_fn(move || (!reader.0.is_empty()).then(|| reader.bytes()));
    [description, reference].into_iter().chain(others)
}

/// Returns a reader that stands at the start of a part.
#[inline(always)]
fn reader_at(bytes: &[u8], part: Part) -> Reader<'_> {
    let mut reader = Reader(&bytes[PARTS_OFFSET..]);
    for _earlier_text in 0..part as usize {
        reader.bytes();
    }
    reader
}

/// Returns the total of the bank's items less that of the ledger's.
pub fn bank_less_ledger(items: &[Item]) -> Result<Amount> {
    let mut net = Amount::ZERO;
    for item in items {
        net = match item.side {
            ItemSide::Bank => net.plus(item.amount)?,
            ItemSide::Ledger => net.plus(-item.amount)?,
        };
    }
    Ok(net)
}

pub fn has_both_sides(items: &[Item]) -> bool {
    items.iter().any(|item| item.side != items[0].side)
}
