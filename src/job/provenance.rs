//! What a report says about where its figures come from.

use super::{Job, Outcome, Task};
use crate::error::Result;
use crate::report::{Cover, Section};
use crate::table::{SourceSummary, Table};
use crate::task::{Fact, fact};
use crate::value::words::{grouped, listed};
use crate::workers::WorkerPool;

impl Outcome {
    /// Returns a report's cover. `part` describes the filter, if only a part of the result is
    /// reported.
    pub(super) fn cover(&self, part: Option<&str>, pool: &WorkerPool) -> Result<Cover> {
        let figures = self.summary().figures();
        let mut result = figures.result_facts();
        if let Some(part) = part {
            let words = format!("Only a part of the result: {part}");
            result.push(fact("Rows in this report", words));
        }
        let made = vec![
            fact("Program", concat!("tieout ", env!("CARGO_PKG_VERSION"))),
            fact("Time of the run", format!("{:.0}", self.started_at)),
        ];

        let mut sections = vec![section("Result", result)];
        sections.extend(figures.result_sections());
        sections.extend(self.source_sections(pool)?);
        sections.push(section("Reading the rows", figures.legend()));
        sections.push(section("Rules", self.job.rule_facts()));
        sections.push(section("Made", made));
        sections.retain(|section| !section.facts.is_empty());
        Ok(Cover {
            headline: figures.headline(),
            sections,
        })
    }

    /// Returns a section for each source. It reads every file again, for its checksum.
    fn source_sections(&self, pool: &WorkerPool) -> Result<Vec<Section>> {
        let bytes = self.tables.iter().map(Table::stored_bytes).sum();
        pool.control
            .begin("Fingerprinting the files", bytes, 0.0..1.0);
        let checksums = pool.map(self.tables.iter(), |table| table.sha256(pool))?;
        let sources = self.summary().figures().sources();

        let mut sections = Vec::new();
        for (index, (table, read)) in self.tables.iter().zip(sources).enumerate() {
            let title = format!("Source {}: {}", index + 1, read.name);
            sections.push(section(
                &title,
                source_facts(table, read, &checksums[index]),
            ));
        }
        Ok(sections)
    }
}

fn section(title: &str, facts: Vec<Fact>) -> Section {
    Section {
        title: title.to_owned(),
        facts,
    }
}

fn source_facts(table: &Table, read: &SourceSummary, checksum: &str) -> Vec<Fact> {
    let mut facts = vec![
        fact("Size in bytes", grouped(table.stored_bytes())),
        fact("SHA-256", checksum),
        fact("Rows", grouped(read.rows)),
    ];
    if let Some(sum) = &read.sum {
        facts.push(fact("Control total", sum));
    }
    if let Some(skipped) = read.skipped_sentence() {
        facts.push(fact("Skipped", skipped));
    }
    facts.push(fact("Read as", table.reading_sentence()));
    facts
}

impl Job {
    fn rule_facts(&self) -> Vec<(String, String)> {
        let mut facts = vec![fact(
            "Key",
            if self.key.is_empty() {
                "The whole row".into()
            } else {
                listed(&self.key)
            },
        )];
        let mut list = |label, items: Vec<String>| {
            facts.extend((!items.is_empty()).then(|| fact(label, listed(&items))))
        };
        let those = |options: &[(bool, &str)]| {
            options
                .iter()
                .filter(|(is_on, _)| *is_on)
                .map(|(_, text)| text.to_string())
                .collect()
        };
        list(
            "Paired columns",
            self.map
                .iter()
                .map(|(first, other)| format!("{first} with {other}"))
                .collect(),
        );
        list(
            "Taken as the same",
            those(&[
                (self.rules.ignore_case, "upper and lower case"),
                (self.rules.ignore_zeros, "with and without leading zeros"),
                (self.rules.uri, "equivalent URIs"),
            ]),
        );
        match &self.task {
            Task::Compare(options) => {
                list("Added up", options.sum.iter().cloned().collect());
                list(
                    "Keys judged",
                    those(&[
                        (options.by_total, "by their totals alone"),
                        (options.group, "not at all: rows are only grouped"),
                    ]),
                );
                list("Ignored", options.ignore.clone());
                list("Compared as text", options.text.clone());
                list(
                    "Tolerance",
                    options
                        .tolerance
                        .iter()
                        .map(|(name, size)| format!("{size} in {name}"))
                        .collect(),
                );
            }
            Task::Subtract(options) => {
                list(
                    "Also",
                    those(&[
                        (options.each, "copies are counted"),
                        (options.keep_near_misses, "near misses are kept"),
                    ]),
                );
                list(
                    "Spared",
                    options
                        .spared
                        .iter()
                        .map(|(entry, note)| format!("{entry} ({note})"))
                        .collect(),
                );
            }
            Task::Match(options) => {
                list("Days apart", vec![format!("up to {}", options.days)]);
                list("Tolerance", vec![options.tolerance.grouped()]);
                list(
                    "Passes turned off",
                    options
                        .skip
                        .iter()
                        .map(|pass| pass.words().into())
                        .collect(),
                );
                list(
                    "Carried from",
                    options
                        .carry
                        .iter()
                        .map(|path| crate::Source::new(path).name())
                        .collect(),
                );
                facts.remove(0);
            }
            Task::Pack => {}
            Task::Statements(_) => facts.clear(),
        }
        facts
    }
}
