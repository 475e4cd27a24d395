//! Reads the names in a row's texts, and says how alike those of two rows are.

mod index;
mod likeness;
mod name;
mod rarity;
#[cfg(test)]
mod tests;
mod words;

pub use index::{Posting, WordIndex, index_keys};
pub use likeness::{Agreement, Likeness};
pub use name::{Name, spell_words};
pub use rarity::{Rarity, WordCounts};
pub use words::WordClass;
