//! What a report says about where its figures come from.

use super::{Job, Outcome, Summary, Task};
use crate::error::Result;
use crate::report::{Cover, Section};
use crate::task::compare::{CompareSummary, Status};
use crate::value::words::{counted, grouped, listed};
use crate::workers::WorkerPool;

impl Outcome {
    /// `part` describes the filter, if only a part of the result is reported.
    pub(super) fn cover(&self, part: Option<&str>, pool: &WorkerPool) -> Result<Cover> {
        let summary = self.summary();
        pool.control.begin(
            "Fingerprinting the files",
            self.inputs.iter().map(|input| input.stored_bytes()).sum(),
            0.0..1.0,
        );
        let digests = pool.map(self.inputs.iter(), |input| input.sha256(pool))?;
        let mut sections = vec![Section {
            title: "Result".into(),
            facts: figures(&summary, part),
        }];
        if let Summary::Match(summary) = summary {
            let parts = summary.parts().into_iter().map(|(title, facts)| Section {
                title: title.into(),
                facts,
            });
            let ages = summary.ages.iter().map(|band| {
                fact(
                    band.age,
                    format!(
                        "{}, {} gross",
                        counted(band.rows, "item"),
                        band.gross.brief()
                    ),
                )
            });
            sections.extend(parts.chain([Section {
                title: "Open items by age".into(),
                facts: ages.collect(),
            }]));
        }
        for (number, ((input, read), digest)) in
            (1..).zip(self.inputs.iter().zip(summary.sources()).zip(digests))
        {
            let mut facts = vec![
                fact("Size in bytes", grouped(input.stored_bytes())),
                fact("SHA-256", digest),
                fact("Rows", grouped(read.rows)),
            ];
            facts.extend(read.sum.as_ref().map(|sum| fact("Control total", sum)));
            facts.extend(
                read.skipped_sentence()
                    .map(|skipped| fact("Skipped", skipped)),
            );
            facts.push(fact("Read as", input.reading_sentence()));
            sections.push(Section {
                title: format!("Source {number}: {}", read.name),
                facts,
            });
        }
        if let Summary::Compare(summary) = summary {
            sections.push(Section {
                title: "Reading the rows".into(),
                facts: legend(summary),
            });
        }
        sections.push(Section {
            title: "Rules".into(),
            facts: self.job.rule_facts(),
        });
        let made = vec![
            fact("Program", concat!("tieout ", env!("CARGO_PKG_VERSION"))),
            fact("Time of the run", format!("{:.0}", self.at)),
        ];
        sections.push(Section {
            title: "Made".into(),
            facts: made,
        });
        sections.retain(|section| !section.facts.is_empty());
        Ok(Cover {
            headline: summary.headline(),
            sections,
        })
    }
}

fn fact(label: impl ToString, value: impl ToString) -> (String, String) {
    (label.to_string(), value.to_string())
}

fn legend(summary: &CompareSummary) -> Vec<(String, String)> {
    let names: Vec<_> = (1..)
        .zip(&summary.sources)
        .map(|(number, read)| format!("{number} is {}", read.name))
        .collect();
    let mut facts = vec![fact(
        "source, line",
        format!("Where the row stands: {}", listed(&names)),
    )];
    for status in [Status::OnlyLeft, Status::OnlyRight]
        .into_iter()
        .filter(|_| summary.keys.shared.is_none())
    {
        facts.push(fact(
            status.as_str(),
            format!(
                "{}: the row has no partner, though its key may",
                summary.label(status)
            ),
        ));
    }
    facts.extend(summary.difference.is_some().then(|| {
        fact(
            "key_difference",
            "The key's total in source 1 less that in source 2",
        )
    }));
    facts
}

fn figures(summary: &Summary, part: Option<&str>) -> Vec<(String, String)> {
    let mut facts = Vec::new();
    if let Summary::Compare(summary) = summary {
        facts.extend(
            Status::ALL
                .into_iter()
                .map(|status| fact(summary.label(status), grouped(summary.keys.get(status)))),
        );
        facts.extend(summary.proof().map(|proof| fact("Proof", proof)));
        facts.extend(summary.notes.iter().map(|note| fact("Note", note)));
    }
    if let Summary::Statements(summary) = summary {
        let pieces = summary
            .accounts
            .iter()
            .flat_map(|account| account.pieces.iter().map(move |piece| (account, piece)))
            .take(500);
        facts.extend(pieces.map(|(account, piece)| {
            fact(
                format!("{} {}", account.name, piece.period).trim(),
                listed(&piece.files),
            )
        }));
        facts.extend(
            summary
                .remarks()
                .into_iter()
                .map(|remark| fact("Note", remark)),
        );
    }
    if let Summary::Match(summary) = summary {
        facts.extend(
            summary
                .rows
                .iter()
                .map(|(status, rows)| fact(status.label(), counted(*rows, "row"))),
        );
        facts.extend(
            summary
                .warnings()
                .into_iter()
                .chain(summary.column_sentences())
                .map(|note| fact("Note", note)),
        );
    }
    facts.extend(part.map(|part| {
        fact(
            "Rows in this report",
            format!("Only a part of the result: {part}"),
        )
    }));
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
