//! `tieout inspect`

use std::io::Write;
use std::path::PathBuf;

use super::flags::Flags;
use super::{Exit, console};
use crate::budget::Budget;
use crate::control::Control;
use crate::error::Result;
use crate::reading::Reading;
use crate::table::Inspection;
use crate::value::words::{counted, grouped};

/// Show how a file is read
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tieout inspect statement.csv")]
pub struct Arguments {
    file: PathBuf,
    /// Print each row as a JSON array of its cells
    #[arg(long, conflicts_with = "json")]
    rows: bool,
    /// Print the reading as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: Flags<Reading>,
    #[command(flatten)]
    budget: Flags<Budget>,
}

impl Arguments {
    pub fn run(&self) -> Result<Exit> {
        let (source, budget) = (
            &self.reading.sources(std::slice::from_ref(&self.file))?[0],
            &self.budget.budget()?,
        );
        if self.rows {
            console::print(|out| {
                crate::job::inspect_rows(source, budget, &Control::default(), |cells| {
                    writeln!(out, "{}", serde_json::json!(cells)).map_err(console::failure)
                })
            })?;
        } else {
            let inspection =
                console::with_progress(|control| crate::job::inspect(source, budget, control))?;
            if self.json {
                console::print_json(&inspection)?
            } else {
                console::print_lines(describe(&inspection))?
            }
        }
        Ok(Exit::Done)
    }
}

fn describe(inspection: &Inspection) -> Vec<String> {
    let mut lines = vec![
        format!(
            "{}; {}",
            counted(inspection.rows, "row"),
            inspection.layout_sentence()
        ),
        String::new(),
    ];
    let width = inspection
        .columns
        .iter()
        .map(|column| column.name.chars().count())
        .max()
        .unwrap_or(0);
    for (number, column) in (1..).zip(&inspection.columns) {
        let mut facts = vec![column.kind_sentence()];
        facts.extend(column.first.map(|first| format!("first {first}")));
        facts.extend(
            column
                .sum
                .filter(|_| column.sums.is_empty())
                .map(|sum| format!("sum {}", sum.grouped())),
        );
        facts.extend(
            column
                .sums
                .iter()
                .map(|(currency, sum)| format!("sum {} {currency}", sum.grouped())),
        );
        facts.extend(
            (column.unreadable > 0)
                .then(|| format!("{} of another kind", counted(column.unreadable, "cell"))),
        );
        facts.extend(
            column
                .doubt
                .as_ref()
                .map(|cell| format!("\"{cell}\" can be read in two ways")),
        );
        lines.push(format!(
            "{number:3}  {:width$}  {}",
            column.name,
            facts.join("; ")
        ));
    }
    if let Some([first, second]) = &inspection.signed_amount {
        lines.extend([
            String::new(),
            format!("{first} and {second} give one signed amount."),
        ]);
    }
    lines.extend((inspection.skipped_lines > 0).then(String::new));
    lines.extend(inspection.skipped.iter().map(|skipped| {
        format!(
            "Skipped line {}: {}",
            skipped.line,
            <&str>::from(skipped.reason)
        )
    }));
    let unlisted = inspection.skipped_lines - inspection.skipped.len() as u64;
    lines.extend((unlisted > 0).then(|| format!("Skipped {} more lines", grouped(unlisted))));
    lines
}
