//! Whose account a statement is of, and as of when: what the job says, or else the files.

use jiff::civil::Date;

use super::joined;
use crate::error::Result;
use crate::table::Table;
use crate::task::matching::MatchSummary;
use crate::task::matching::side::ItemSide;
use crate::task::{Export, Task};
use crate::value::vocabulary::{names_own_account, names_own_entity};
use crate::workers::WorkerPool;

pub struct Heading {
    /// It is empty if nothing says.
    pub entity: String,
    pub account: String,
    /// The account to post to. It never has a file's name, which changes from month to month.
    pub journal_account: String,
    pub period_end: Option<Date>,
}

impl Heading {
    pub fn new(export: &Export, summary: &MatchSummary) -> Result<Heading> {
        let Export { tables, pool, .. } = *export;
        let Task::Match(options) = export.task else {
            unreachable!("only a match has a statement");
        };
        let [bank, ledger] = ItemSide::BOTH.map(|side| &tables[side.source()]);
        let mut entity = options.entity.clone();
        for table in [ledger, bank] {
            if entity.is_none() {
                entity = stated_in(table, names_own_entity, pool)?;
            }
        }
        let account = match &options.account {
            Some(account) => Some(account.clone()),
            None => stated_in(bank, names_own_account, pool)?,
        };
        Ok(Heading {
            entity: entity.unwrap_or_default(),
            journal_account: account.as_deref().unwrap_or("Bank").to_owned(),
            account: account.unwrap_or_else(|| format!("Bank ({})", bank.name)),
            period_end: summary.as_of,
        })
    }

    pub fn title(&self) -> String {
        let end = self.period_end.map(|date| date.to_string());
        let end = end.unwrap_or_default();
        joined(
            &["Bank reconciliation", &self.entity, &self.account, &end],
            ", ",
        )
    }
}

/// Returns what follows such a label above the header, or else the one value of such a column.
fn stated_in(
    table: &Table,
    is_label: fn(&str) -> bool,
    pool: &WorkerPool,
) -> Result<Option<String>> {
    for cells in table.lines_above() {
        let parts = cells.iter().flat_map(|cell| cell.splitn(2, ':'));
        let mut parts = parts.map(str::trim).filter(|part| !part.is_empty());
        if let (Some(label), Some(value)) = (parts.next(), parts.next())
            && is_label(label)
        {
            return Ok(Some(value.to_owned()));
        }
    }
    let Some(column) = table
        .columns
        .iter()
        .position(|column| is_label(&column.name))
    else {
        return Ok(None);
    };
    let mut first: Option<Vec<u8>> = None;
    let mut has_others = false;
    table.scan(pool)?.each_row(pool, |row| {
        let cell = row.cells.value(column);
        if !cell.is_empty() {
            has_others |= **first.get_or_insert_with(|| cell.to_vec()) != *cell;
        }
        Ok(())
    })?;
    let only = first.filter(|_| !has_others);
    Ok(only.map(|cell| String::from_utf8_lossy(&cell).into_owned()))
}
