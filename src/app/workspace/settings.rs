//! Settings that every kind of job has, as rows of a form.

use egui::Ui;

use crate::app::parts::widgets::{drop_down, form_row};
use crate::budget::{Budget, ByteSize};
use crate::value::TextRules;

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

pub fn budget_rows(ui: &mut Ui, budget: &mut Budget) {
    let mut sizes: Vec<_> = [16, 64, 256, 1024, 4096, 16_384]
        .into_iter()
        .map(|mebibytes| mebibytes << 20)
        .chain(budget.memory.map(|size| size.0))
        .collect();
    sizes.sort();
    sizes.dedup();
    let automatic = format!(
        "Automatic ({})",
        bytesize::ByteSize(Budget::default().memory_bytes() as u64)
    );
    let sizes = sizes
        .into_iter()
        .map(|size| (Some(ByteSize(size)), bytesize::ByteSize(size).to_string()));
    form_row(ui, "Memory", |ui| {
        drop_down(
            ui,
            "Memory",
            &mut budget.memory,
            [(None, automatic)].into_iter().chain(sizes),
        )
    });

    let cores = Budget::default().thread_count();
    let counts =
        (1..=cores.max(budget.threads.unwrap_or(0))).map(|count| (Some(count), count.to_string()));
    form_row(ui, "Threads", |ui| {
        drop_down(
            ui,
            "Threads",
            &mut budget.threads,
            [(None, format!("Automatic ({cores})"))]
                .into_iter()
                .chain(counts),
        )
    });
}
