//! Settings that every kind of job has, as rows of a form.

use std::collections::BTreeSet;

use egui::Ui;

use crate::app::parts::widgets::{drop_down, form_row};
use crate::budget::{Budget, ByteSize};
use crate::value::TextRules;

/// The budgets to choose from.
const MEMORY_SIZES_MIB: [u64; 6] = [16, 64, 256, 1024, 4096, 16_384];

/// Draws the differences in text that may be ignored.
pub fn rule_rows(ui: &mut Ui, rules: &mut TextRules) {
    form_row(ui, "Take as the same", |ui| {
        ui.vertical(|ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            ui.checkbox(&mut rules.ignore_case, "Upper and lower case");
            ui.checkbox(&mut rules.ignore_zeros, "With and without leading zeros");
            ui.checkbox(&mut rules.uri, "Equivalent spellings of a URI");
        })
    });
}

/// Draws the memory and the threads that a job may use.
pub fn budget_rows(ui: &mut Ui, budget: &mut Budget) {
    form_row(ui, "Memory", |ui| {
        let options = memory_options(budget.memory);
        drop_down(ui, "Memory", &mut budget.memory, options)
    });
    form_row(ui, "Threads", |ui| {
        let options = thread_options(budget.threads);
        drop_down(ui, "Threads", &mut budget.threads, options)
    });
}

/// Returns the usual sizes, and the job's own if that is none of them.
fn memory_options(chosen: Option<ByteSize>) -> Vec<(Option<ByteSize>, String)> {
    let mut sizes = BTreeSet::from(MEMORY_SIZES_MIB.map(|mebibytes| mebibytes << 20));
    if let Some(ByteSize(bytes)) = chosen {
        sizes.insert(bytes);
    }
    let default = bytesize::ByteSize(Budget::default().memory_bytes() as u64);
    let mut options = vec![(None, format!("Automatic ({default})"))];
    for bytes in sizes {
        options.push((Some(ByteSize(bytes)), bytesize::ByteSize(bytes).to_string()));
    }
    options
}

/// Returns the counts up to this machine's, or up to the job's own if that is higher.
fn thread_options(chosen: Option<usize>) -> Vec<(Option<usize>, String)> {
    let default = Budget::default().thread_count();
    let mut options = vec![(None, format!("Automatic ({default})"))];
    for count in 1..=default.max(chosen.unwrap_or(0)) {
        options.push((Some(count), count.to_string()));
    }
    options
}
