//! What one stage of a match tells the later ones about an item.

use crate::engine::encoding::Reader;

/// What a reference says about an item that it has not matched outright.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Claim {
    #[default]
    Nothing,
    /// A row of its own side with the same reference cancels it.
    Reversal,
    /// A row of the other side has the same reference, and a quite different amount.
    Break,
    /// A row of the other side has the same reference, and the same amount or nearly.
    Partner,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Trail {
    /// A number that it shares with the items that references link it to, or 0 if there are none.
    pub link: u32,
    pub claim: Claim,
    /// A row that reads the same has been matched.
    pub is_duplicate: bool,
    /// A rule gives it a category, so that it is expected to stay open.
    pub has_category: bool,
    /// How many rows of both sides have its amount, including those that are matched by now.
    pub equal_amounts: u16,
    /// How many others of those are of its own side and party.
    pub lookalikes: u16,
}

impl Trail {
    pub const BYTES: usize = 11;

    pub fn write(self, out: &mut Vec<u8>) {
        out.extend(self.link.to_le_bytes());
        out.extend([self.claim as u8, self.is_duplicate.into()]);
        out.push(self.has_category.into());
        out.extend(self.equal_amounts.to_le_bytes());
        out.extend(self.lookalikes.to_le_bytes());
    }

    pub fn read(bytes: &[u8]) -> Trail {
        let mut reader = Reader(bytes);
        Trail {
            link: u32::from_le_bytes(reader.array()),
            claim: match reader.byte() {
                0 => Claim::Nothing,
                1 => Claim::Reversal,
                2 => Claim::Break,
                _ => Claim::Partner,
            },
            is_duplicate: reader.byte() != 0,
            has_category: reader.byte() != 0,
            equal_amounts: u16::from_le_bytes(reader.array()),
            lookalikes: u16::from_le_bytes(reader.array()),
        }
    }
}
