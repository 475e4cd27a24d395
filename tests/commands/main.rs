//! The commands, through the real program.

mod compare;
mod folder;
mod jobs;
mod matching;
mod reading;
mod reports;
mod sets;
mod statements;
mod subtract;
mod values;
mod watch;
