//! Delimited text and plain lists.

pub mod blocks;
pub mod decode;
pub mod dialect;
pub mod marks;
pub mod quoting;
pub mod text;
#[cfg_attr(not(target_arch = "x86_64"), path = "no_vector.rs")]
mod vector;
