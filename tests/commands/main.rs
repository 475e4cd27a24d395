//! The commands, through the real program.

mod compare;
mod faults;
mod folder;
mod jobs;
mod manual;
mod matching;
#[cfg(target_os = "linux")]
mod memory;
mod reading;
mod reports;
mod sets;
mod statements;
mod subtract;
mod subtract_workbooks;
mod values;
mod watch;
