//! The fast path for keys: nearly every key is simply a part of its row, and need not be built.

use super::Schema;
use super::canonical::{Content, bare_text};
use crate::format::Cells;
use crate::reading::{Kind, ValueCells};
use crate::value::near_spelling::{Spelling, is_lower_case_ascii};

/// Finds a key of one text cell where it stands.
#[derive(Clone, Copy)]
pub(super) struct PlainKey {
    column: usize,
    /// A row with more cells than this has an overflow, which takes more care.
    width: usize,
    content: Content,
    ignores_case: bool,
    is_loose: bool,
}

impl PlainKey {
    /// Returns `None` if every key of this source must be built. `is_ascii` is about its rows.
    pub fn new(schema: &Schema, source: usize, is_ascii: bool) -> Option<PlainKey> {
        let [position] = schema.key[..] else {
            return None;
        };
        let key = &schema.columns[position];
        let Some(ValueCells::Cell(column)) = key.value_cells(source) else {
            return None;
        };
        if key.kind != Kind::Text || key.rules.ignore_zeros || key.rules.uri {
            return None;
        }
        let content = if key.text_for_now {
            Content::Digits
        } else if is_ascii {
            Content::Any
        } else {
            Content::PlainScript
        };
        Some(PlainKey {
            column,
            width: schema.sides[source].width,
            content,
            ignores_case: key.rules.ignore_case,
            is_loose: schema.loose_keys,
        })
    }

    /// Returns the key that [`Schema::key`] would build, or `None` to leave it to that.
    #[inline(always)]
    pub fn find<'c>(self, cells: &Cells<'c>) -> Option<&'c [u8]> {
        if cells.count() > self.width {
            return None;
        }
        let key = bare_text(cells, self.column, self.content)?;
        if self.ignores_case || self.is_loose {
            self.if_folded(key)
        } else {
            Some(key)
        }
    }

    /// Where case does not count, a key is plain only if it is in lower case already.
    #[inline(never)]
    fn if_folded(self, key: &[u8]) -> Option<&[u8]> {
        if self.is_loose {
            return Spelling::of(key).loose_form_in_place();
        }
        is_lower_case_ascii(key).then_some(key)
    }
}
