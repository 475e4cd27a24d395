//! What a report says about where its figures come from.

use super::{Extras, Outcome};
use crate::error::Result;
use crate::reading::Source;
use crate::report::{Cover, EXAMPLE_LABEL, Section, Signature};
use crate::table::{SourceSummary, Table};
use crate::task::{Fact, fact, step_facts};
use crate::value::words::grouped;
use crate::workers::WorkerPool;

impl Outcome {
    /// Returns a report's cover.
    pub(super) fn cover(&self, extras: &Extras, pool: &WorkerPool) -> Result<Cover> {
        let figures = self.summary().figures();
        let mut result = figures.result_facts();
        for concern in self.summary().accepted_concerns() {
            result.push(fact("Accepted", concern.sentence()));
        }
        if let Some((_, part)) = &extras.part {
            let words = format!("Only a part of the result: {part}");
            result.push(fact("Rows in this report", words));
        }
        // The window chooses how to publish only as it exports.
        let mut job = self.job.clone();
        job.publish = extras.publish.clone();
        let made = vec![
            fact("Program", concat!("tieout ", env!("CARGO_PKG_VERSION"))),
            fact("Time of the run", format!("{:.0}", self.started_at)),
        ];

        let mut concerns = Vec::new();
        for concern in self.summary().concerns() {
            concerns.push(fact(&concern.source, &concern.message));
        }
        let signatures = self.check_signatures(&self.work_digest(extras), pool)?;
        let mut sections = vec![
            self.holds_section(extras),
            section(Cover::SIGN_OFF, signature_facts(&signatures)),
            section("Concerns", concerns),
            section("Result", result),
        ];
        sections.extend(figures.result_sections());
        sections.push(section("Review", self.findings.review_facts(extras, pool)?));
        sections.extend(self.source_sections(pool)?);
        sections.push(section("Reading the rows", self.findings.legend()));
        sections.push(section("Rules", job.rule_facts()));
        sections.push(self.log_section()?);
        sections.push(section("Made", made));
        sections.retain(|section| !section.facts.is_empty());
        Ok(Cover {
            headline: figures.headline(),
            sections,
            signatures,
        })
    }

    /// Returns what a reviewer must know before letting a held list go.
    fn holds_section(&self, extras: &Extras) -> Section {
        let mut facts = Vec::new();
        for hold in self.holds() {
            facts.push(fact(hold.guard.title(), hold.sentence()));
            for example in &hold.examples {
                facts.push(fact(EXAMPLE_LABEL, example));
            }
        }
        let title = if extras.publish.force {
            "Guards that were overridden"
        } else {
            "Held, and not released"
        };
        section(title, facts)
    }

    /// Returns a section for each input. It reads every file again, for its checksum.
    fn source_sections(&self, pool: &WorkerPool) -> Result<Vec<Section>> {
        let checksums = self.input_checksums(pool)?;
        let sources = self.summary().figures().sources();

        let mut sections = Vec::new();
        for (index, (table, read)) in self.tables.iter().zip(sources).enumerate() {
            let title = format!("Source {}: {}", index + 1, read.name);
            sections.push(section(
                &title,
                source_facts(table, read, &checksums[index]),
            ));
        }
        for (path, checksum) in self
            .job
            .other_inputs()
            .into_iter()
            .zip(&checksums[self.tables.len()..])
        {
            let title = format!("Also read: {}", Source::new(path).name());
            sections.push(section(&title, vec![fact("SHA-256", checksum)]));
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

fn signature_facts(signatures: &[Signature]) -> Vec<Fact> {
    let mut facts = Vec::new();
    for signature in signatures {
        facts.push(fact(signature.role.label(), signature.in_words()));
    }
    // Signatures that hold are for the same thing.
    if let Some(signature) = signatures.iter().find(|signature| signature.holds) {
        for concern in &signature.concerns {
            facts.push(fact("Signed despite", concern));
        }
        facts.push(fact("Digest of what was signed", &signature.digest));
    }
    facts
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
    if let Some(balance) = read.opening_balance {
        facts.push(fact("Opening balance", balance.grouped()));
    }
    if let Some(balance) = read.closing_balance {
        facts.push(fact("Closing balance", balance.grouped()));
    }
    if let Some(skipped) = read.skipped_sentence() {
        facts.push(fact("Skipped", skipped));
    }
    facts.push(fact("Read as", table.reading_sentence()));
    facts.extend(step_facts(&read.prepared));
    facts
}
