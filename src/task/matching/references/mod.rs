//! Matches rows by the references that they share, wherever in their texts those stand.
//!
//! Each row has *keys*: the numbers and codes in its texts that might be a reference. Rows that
//! share a key are *linked*, and the passes see all rows that are linked, however indirectly,
//! together.

mod breaks;
mod forms;
mod key;
mod key_finder;
mod linked;
mod links;
mod nearest;
mod passes;
#[cfg(test)]
mod tests;
mod totals;

pub use forms::Forms;
pub use key::{ReferenceKey, read_keys};
pub use key_finder::write_keys;
pub use links::Links;
pub use passes::ReferencePasses;
