//! A row on its way through the passes. Its bytes sort by day, side and content, in that order.

use crate::engine::wire::{self, Reader};
use crate::value::{Amount, Currency};

/// The day of a row without a date. It matches by its reference or not at all.
pub const NO_DAY: i32 = i32::MAX;

const CARRIED: u8 = 1;
const BORROWED: u8 = 2;

/// What an item is made from.
#[derive(Default)]
pub struct Fields {
    pub side: usize,
    pub day: i32,
    pub amount: Amount,
    pub currency: Currency,
    pub account: Vec<u8>,
    pub reference: Vec<u8>,
    pub description: Vec<u8>,
    pub is_carried: bool,
}

impl Fields {
    pub fn write(&self, line: u64, row: &[u8], out: &mut Vec<u8>) {
        out.clear();
        out.extend(wire::day_bytes(self.day));
        out.extend([self.side as u8, if self.is_carried { CARRIED } else { 0 }]);
        for text in [
            &self.reference,
            &self.description,
            self.currency.as_bytes(),
            &self.account,
        ] {
            wire::put_bytes(out, text);
        }
        wire::put_amount(out, self.amount);
        wire::put_bytes(out, row);
        wire::put_number(out, line);
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Item<'a> {
    pub bytes: &'a [u8],
    pub amount: Amount,
    pub day: i32,
    /// 0 for the bank, and 1 for the ledger.
    pub side: u8,
    /// It has lost a tie, so that whatever it matches next is only a suggestion.
    pub is_doubtful: bool,
}

impl<'a> Item<'a> {
    #[inline(always)]
    pub fn read(bytes: &'a [u8]) -> Item<'a> {
        let day = Reader(bytes).day();
        Item {
            bytes,
            amount: after_texts(bytes, 4).amount(),
            day,
            side: bytes[4],
            is_doubtful: false,
        }
    }

    /// Without case. It is empty if the row has none.
    pub fn reference(&self) -> &'a [u8] {
        after_texts(self.bytes, 0).bytes()
    }

    pub fn description(&self) -> &'a [u8] {
        after_texts(self.bytes, 1).bytes()
    }

    pub fn currency(&self) -> Currency {
        Currency::named(str::from_utf8(after_texts(self.bytes, 2).bytes()).unwrap_or_default())
    }

    /// Its currency and account. Only rows of one book match.
    pub fn book(&self) -> &'a [u8] {
        let (from, to) = (after_texts(self.bytes, 2).0, after_texts(self.bytes, 4).0);
        &from[..from.len() - to.len()]
    }

    /// The row as written, and its line.
    #[inline]
    pub fn row(&self) -> (&'a [u8], u64) {
        let mut reader = after_texts(self.bytes, 4);
        reader.amount();
        (reader.bytes(), reader.number())
    }

    /// A carried row is CSV with commas, whatever its source is.
    pub fn is_carried(&self) -> bool {
        self.bytes[5] & CARRIED != 0
    }

    /// Its reference is a word of its description.
    pub(super) fn borrows(&self) -> bool {
        self.bytes[5] & BORROWED != 0
    }

    pub fn date(&self) -> Option<jiff::civil::Date> {
        (self.day != NO_DAY).then(|| crate::value::date_of_day(self.day))
    }

    /// Orders items whatever their lines.
    pub(super) fn content(&self) -> &'a [u8] {
        &self.bytes[..self.bytes.len() - after_texts(self.bytes, 4).0.len()]
    }

    /// This item, with a word of its description for a reference.
    pub(super) fn write_borrowing(&self, reference: &[u8], out: &mut Vec<u8>) {
        out.clear();
        out.extend_from_slice(&self.bytes[..5]);
        out.push(self.bytes[5] | BORROWED);
        wire::put_bytes(out, reference);
        out.extend_from_slice(after_texts(self.bytes, 1).0);
    }

    /// What a decision calls it. Saved decisions hold these, so the spelling must never change.
    pub fn name(&self) -> String {
        let mut amount = Vec::new();
        self.amount.write_canonical(&mut amount);
        let reference = if self.borrows() {
            b""
        } else {
            self.reference()
        };
        let (date, currency) = (
            self.date().map(|date| date.to_string()).unwrap_or_default(),
            self.currency(),
        );
        let (side, account) = (
            super::SIDES[usize::from(self.side)],
            after_texts(self.bytes, 3).bytes(),
        );
        let parts = [
            side.as_bytes(),
            date.as_bytes(),
            &amount,
            currency.as_bytes(),
            account,
            reference,
            self.description(),
        ];
        String::from_utf8_lossy(&parts.join(&b'|')).to_lowercase()
    }
}

#[inline]
fn after_texts(bytes: &[u8], count: usize) -> Reader<'_> {
    let mut reader = Reader(&bytes[6..]);
    for _ in 0..count {
        reader.bytes();
    }
    reader
}
