//! Stands in for the vector steps on processors for which there are none.

use crate::format::delimited::marks::{Dialect, Marks, Positions};

#[derive(Debug, Clone, Copy)]
pub enum Vectors {}

impl Vectors {
    pub fn present() -> impl Iterator<Item = Vectors> {
        std::iter::empty()
    }

    pub fn fastest() -> Option<Vectors> {
        Vectors::present().last()
    }

    pub fn scan(self, _: &mut Marks, _: &[u8], _: Dialect) -> bool {
        match self {}
    }

    pub fn squeeze<'a>(self, _: &'a [u8], _: &'a mut Vec<u8>) -> &'a [u8] {
        match self {}
    }

    pub fn list(self, _: &Marks, _: usize, _: &mut Positions) {
        match self {}
    }
}
