//! The commands, through the real program.

mod compare;
mod folder;
mod reading;
mod subtract;
mod values;
