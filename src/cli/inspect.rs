//! `tieout inspect`

use std::io::Write;
use std::path::PathBuf;

use super::filter_flags::Filters;
use super::flags::Flags;
use super::{Exit, console};
use crate::budget::Budget;
use crate::control::Control;
use crate::error::Result;
use crate::job::{inspect, inspect_rows};
use crate::reading::Reading;
use crate::table::{ColumnReport, Inspection};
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
    filters: Flags<Filters>,
    #[command(flatten)]
    budget: Flags<Budget>,
}

impl Arguments {
    pub fn run(&self) -> Result<Exit> {
        let mut sources = self.reading.sources(std::slice::from_ref(&self.file))?;
        self.filters.read(&mut sources[0])?;
        let source = &sources[0];
        let budget = self.budget.budget()?;
        if self.rows {
            console::print(|out| {
                inspect_rows(source, &budget, &Control::default(), |cells| {
                    writeln!(out, "{}", serde_json::json!(cells)).map_err(console::failure)
                })
            })?;
            return Ok(Exit::Done);
        }
        let inspection = console::with_progress(|control| inspect(source, &budget, control))?;
        if self.json {
            console::print_json(&inspection)?;
        } else {
            console::print_lines(describe(&inspection))?;
        }
        Ok(Exit::Done)
    }
}

/// Returns the lines to print, with a blank one between their paragraphs.
fn describe(inspection: &Inspection) -> Vec<String> {
    let rows = counted(inspection.rows, "row");
    let mut lines = vec![format!("{rows}; {}", inspection.layout_sentence())];
    lines.push(String::new());
    lines.extend(column_lines(&inspection.columns));
    if let Some([first, second]) = &inspection.signed_amount {
        lines.push(String::new());
        lines.push(format!("{first} and {second} give one signed amount."));
    }
    if let Some(balances) = inspection.balances_sentence() {
        lines.push(String::new());
        lines.push(format!("{balances}."));
    }
    if let Some(dropped) = inspection.prepared.dropped_clause() {
        lines.push(String::new());
        lines.push(format!("{dropped}."));
    }
    if inspection.skipped_lines > 0 {
        lines.push(String::new());
        lines.extend(skipped_lines(inspection));
    }
    if !inspection.concerns.is_empty() || !inspection.accepted_concerns.is_empty() {
        lines.push(String::new());
    }
    for concern in &inspection.accepted_concerns {
        lines.push(format!("Accepted: {}", concern.message));
    }
    for concern in &inspection.concerns {
        lines.push(format!("Concern: {}", concern.message));
    }
    lines
}

fn column_lines(columns: &[ColumnReport]) -> Vec<String> {
    let widths = columns.iter().map(|column| column.name.chars().count());
    let width = widths.max().unwrap_or(0);
    let mut lines = Vec::new();
    for (number, column) in (1..).zip(columns) {
        let facts = column_facts(column).join("; ");
        lines.push(format!("{number:3}  {:width$}  {facts}", column.name));
    }
    lines
}

fn column_facts(column: &ColumnReport) -> Vec<String> {
    let mut facts = vec![column.kind_sentence()];
    if let Some(first) = column.first {
        facts.push(format!("first {first}"));
    }
    if let Some(sum) = column.sum
        && column.sums.is_empty()
    {
        facts.push(format!("sum {}", sum.grouped()));
    }
    for (currency, sum) in &column.sums {
        facts.push(format!("sum {} {currency}", sum.grouped()));
    }
    if column.unreadable > 0 {
        facts.push(format!(
            "{} of another kind",
            counted(column.unreadable, "cell")
        ));
    }
    if let Some(cell) = &column.doubt {
        facts.push(format!("\"{cell}\" can be read in two ways"));
    }
    facts
}

fn skipped_lines(inspection: &Inspection) -> Vec<String> {
    let mut lines = Vec::new();
    for skipped in &inspection.skipped {
        let reason: &str = skipped.reason.into();
        lines.push(format!("Skipped line {}: {reason}", skipped.line));
    }
    let unlisted = inspection.skipped_lines - inspection.skipped.len() as u64;
    if unlisted > 0 {
        lines.push(format!("Skipped {} more lines", grouped(unlisted)));
    }
    lines
}
