//! The commands, through the real program.

mod books;
mod compare;
mod compare_workbook;
mod concerns;
mod equal_by_value;
mod faults;
mod folder;
mod forms;
mod guards;
mod id_lists;
mod jobs;
mod lines;
mod lookup;
mod manual;
mod match_closing;
mod match_evidence;
mod match_papers;
mod match_rules;
mod matching;
#[cfg(target_os = "linux")]
mod memory;
mod printed;
mod reading;
mod releases;
mod reports;
mod review;
mod sets;
mod signs;
mod statement_days;
mod statement_layouts;
mod statements;
mod subtract;
mod subtract_workbooks;
mod values;
mod watch;
mod workbooks;
