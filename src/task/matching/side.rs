//! The two sides of a match.

use std::ops::{Index, IndexMut};

/// The side that a row comes from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ItemSide {
    #[default]
    Bank,
    Ledger,
}

impl ItemSide {
    /// In the order of a job's sources.
    pub const BOTH: [ItemSide; 2] = [ItemSide::Bank, ItemSide::Ledger];

    /// Returns its position among a job's sources.
    #[inline]
    pub fn source(self) -> usize {
        self as usize
    }

    pub fn other(self) -> ItemSide {
        match self {
            ItemSide::Bank => ItemSide::Ledger,
            ItemSide::Ledger => ItemSide::Bank,
        }
    }

    /// Returns its name in options and in saved decisions, which must never change.
    pub fn name(self) -> &'static str {
        match self {
            ItemSide::Bank => "bank",
            ItemSide::Ledger => "ledger",
        }
    }

    /// Returns its name as a heading.
    #[cfg(feature = "gui")]
    pub fn title(self) -> &'static str {
        match self {
            ItemSide::Bank => "Bank",
            ItemSide::Ledger => "Ledger",
        }
    }
}

/// One value for each side.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct PerSide<T> {
    pub bank: T,
    pub ledger: T,
}

impl<T> PerSide<T> {
    /// Makes the bank's value, and then the ledger's.
    pub fn from_fn(mut make: impl FnMut(ItemSide) -> T) -> PerSide<T> {
        PerSide {
            bank: make(ItemSide::Bank),
            ledger: make(ItemSide::Ledger),
        }
    }

    /// Does the same as [`PerSide::from_fn`], but stops at the first failure.
    pub fn try_from_fn<E>(mut make: impl FnMut(ItemSide) -> Result<T, E>) -> Result<PerSide<T>, E> {
        Ok(PerSide {
            bank: make(ItemSide::Bank)?,
            ledger: make(ItemSide::Ledger)?,
        })
    }
}

impl<T> Index<ItemSide> for PerSide<T> {
    type Output = T;

    #[inline]
    fn index(&self, side: ItemSide) -> &T {
        match side {
            ItemSide::Bank => &self.bank,
            ItemSide::Ledger => &self.ledger,
        }
    }
}

impl<T> IndexMut<ItemSide> for PerSide<T> {
    #[inline]
    fn index_mut(&mut self, side: ItemSide) -> &mut T {
        match side {
            ItemSide::Bank => &mut self.bank,
            ItemSide::Ledger => &mut self.ledger,
        }
    }
}
