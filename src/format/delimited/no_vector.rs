//! Stands in for `vector.rs` on processors for which the splitter has no vector code.

use super::dialect::Dialect;
use super::marks::{Marks, Pieces, Positions};

/// This type has no values, so the methods that take one can never be called.
#[derive(Debug, Clone, Copy)]
pub enum Vectors {}

impl Vectors {
    pub fn available() -> Vec<Vectors> {
        Vec::new()
    }

    pub fn fastest() -> Option<Vectors> {
        Vectors::available().pop()
    }

    pub fn scan(self, _marks: &mut Marks, _bytes: &[u8], _dialect: Dialect) -> bool {
        match self {}
    }

    pub fn list(self, _marks: &Marks, _pieces: Pieces, _length: usize, _out: &mut Positions) {
        match self {}
    }

    pub fn shorten_ascii_runs<'a>(self, _text: &'a [u8], _scratch: &'a mut Vec<u8>) -> &'a [u8] {
        match self {}
    }
}
