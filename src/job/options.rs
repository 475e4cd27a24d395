//! All of a job's options, and the rules that they make in a report.

use super::Job;
use crate::options::{Declaration, RuleLine};
use crate::reading::Source;
use crate::task::{ColumnMap, Fact, SharedOptions, fact};
use crate::value::words::listed;

impl Job {
    /// Declares the task's own options, and those of the job that the task follows.
    #[deny(unused_variables)]
    pub(crate) fn declare_task(&mut self) -> Vec<Declaration<'_>> {
        let Job {
            task,
            key,
            map,
            also_map,
            rules,
            sources,
            publish,
            // The budget declares itself, and is the same for every task.
            budget: _,
            // These are not options.
            outputs: _,
            location: _,
            decisions: _,
            spares: _,
        } = self;
        task.definition_mut().declare(SharedOptions {
            key,
            map: ColumnMap { map, also_map },
            rules,
            sources,
            publish,
        })
    }

    /// Declares how a packed set is written, if the task can write one.
    pub(crate) fn declare_packing(&mut self) -> Vec<Declaration<'_>> {
        let formats = self.task.definition().formats();
        if formats.iter().any(|format| format.is_packed()) {
            self.publish.declare(&mut self.sources)
        } else {
            Vec::new()
        }
    }

    /// Returns every option in force that can change a result, as a report lists them.
    pub(crate) fn rule_facts(&self) -> Vec<Fact> {
        // A declaration borrows its field to write to it, so a copy is declared.
        let mut job = self.clone();
        let mut facts = rule_facts(&job.declare_task());
        facts.extend(rule_facts(&job.declare_packing()));
        for (number, source) in (1..).zip(&mut job.sources) {
            for (label, value) in source_rule_facts(source) {
                facts.push(fact(format!("Source {number}, {label}"), value));
            }
        }
        facts.extend(rule_facts(&job.budget.declare()));
        facts
    }
}

fn source_rule_facts(source: &mut Source) -> Vec<Fact> {
    let mut facts = rule_facts(&source.reading.declare());
    let folder = &mut source.reading.folder;
    facts.extend(folder.from.map(|day| fact("first day", day)));
    facts.extend(folder.to.map(|day| fact("last day", day)));
    facts.extend(rule_facts(&folder.declare()));
    for (file, correction) in &mut folder.files {
        for (label, value) in rule_facts(&correction.declare()) {
            facts.push(fact(format!("{file} {label}"), value));
        }
    }
    facts
}

/// Returns one fact for each label, in the order in which the labels are declared.
fn rule_facts(declarations: &[Declaration]) -> Vec<Fact> {
    let mut lines: Vec<RuleLine> = Vec::new();
    for line in declarations.iter().filter_map(Declaration::rule_line) {
        match lines.iter_mut().find(|known| known.label == line.label) {
            Some(known) => known.items.extend(line.items),
            None => lines.push(line),
        }
    }
    let lines = lines.iter();
    lines
        .map(|line| fact(line.label, listed(&line.items)))
        .collect()
}
