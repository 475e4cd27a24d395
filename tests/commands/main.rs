//! The commands, through the real program.

mod compare;
mod faults;
mod folder;
mod jobs;
mod manual;
mod matching;
mod reading;
mod reports;
mod sets;
mod statements;
mod subtract;
mod values;
mod watch;
