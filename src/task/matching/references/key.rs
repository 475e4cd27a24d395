//! One thing in a row's texts that might be a reference.

use crate::engine::encoding::Reader;

pub const OWN_FLAG: u8 = 1;
pub const WHOLE_FLAG: u8 = 2;
pub const LISTED_FLAG: u8 = 4;
pub const CHEQUE_FLAG: u8 = 8;
pub const INVOICE_FLAG: u8 = 16;

#[derive(Debug, Clone, Copy)]
pub struct ReferenceKey {
    pub hash: u64,
    /// Stands for where and how it is written: see [`super::Forms`].
    pub form: u16,
    /// How many digits it has without leading zeros, or 0 if it is no plain number.
    pub(super) digits: u8,
    pub(super) flags: u8,
    /// The position of its text among the row's.
    pub(super) text: u8,
    /// Stands for the letters of a cell that is just an ID, as `GL00027` is, or else is 0.
    pub(super) prefix: u8,
}

impl ReferenceKey {
    pub const BYTES: usize = 14;

    /// Returns whether it is the whole of the row's reference cell.
    pub fn is_own_reference(self) -> bool {
        self.flags & (OWN_FLAG | WHOLE_FLAG) == OWN_FLAG | WHOLE_FLAG
    }

    /// Returns whether it is said to be the number of a cheque or an invoice, which never recurs.
    pub fn is_of_document(self) -> bool {
        self.flags & (CHEQUE_FLAG | INVOICE_FLAG) != 0
    }

    pub fn is_in_reference_cell(self) -> bool {
        self.flags & OWN_FLAG != 0
    }

    /// Returns whether it is a word such as `A7`, which counts only if it is some row's reference.
    pub fn is_mere_word(self) -> bool {
        self.flags & (OWN_FLAG | WHOLE_FLAG) == WHOLE_FLAG
    }

    /// Returns whether its text has other numbers too, as a payment of several invoices does.
    pub fn is_listed(self) -> bool {
        self.flags & LISTED_FLAG != 0
    }

    /// Returns whether both are numbers of cheques, or of invoices, of one length. A reference cell
    /// that is a bare number may be either.
    pub fn is_of_one_series_with(self, other: ReferenceKey) -> bool {
        let [own, others] = [self, other].map(|key| key.flags & (CHEQUE_FLAG | INVOICE_FLAG));
        let is_one_document = match (own, others) {
            (0, 0) => false,
            (0, _) => self.is_own_reference(),
            (_, 0) => other.is_own_reference(),
            _ => own == others,
        };
        is_one_document && self.digits > 0 && self.digits == other.digits
    }

    /// Returns whether both look like the IDs that two systems give their own rows.
    pub fn is_of_another_counter_than(self, other: ReferenceKey) -> bool {
        self.prefix != 0
            && other.prefix != 0
            && self.prefix != other.prefix
            && !(self.is_of_document() && other.is_of_document())
    }

    pub fn to_bytes(self) -> [u8; ReferenceKey::BYTES] {
        let mut bytes = [self.flags; ReferenceKey::BYTES];
        bytes[..8].copy_from_slice(&self.hash.to_be_bytes());
        bytes[8..10].copy_from_slice(&self.form.to_be_bytes());
        bytes[10..13].copy_from_slice(&[self.digits, self.text, self.prefix]);
        bytes
    }

    pub fn read(bytes: &[u8]) -> ReferenceKey {
        let mut reader = Reader(bytes);
        ReferenceKey {
            hash: u64::from_be_bytes(reader.array()),
            form: u16::from_be_bytes(reader.array()),
            digits: reader.byte(),
            text: reader.byte(),
            prefix: reader.byte(),
            flags: reader.byte(),
        }
    }
}

pub fn read_keys(bytes: &[u8]) -> impl Iterator<Item = ReferenceKey> {
    bytes
        .chunks_exact(ReferenceKey::BYTES)
        .map(ReferenceKey::read)
}
