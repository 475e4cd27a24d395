//! Turns a file's statements into rows, and tests each against its own balances and totals.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use jiff::civil::Date;

use super::chain::{Run, gap_message};
use super::entry::{COLUMNS, Entry, LeftOut};
use super::{AccountFacts, MOST_ACCOUNTS, PageBreak, StatementFacts, repeats};
use crate::error::{Error, FileFault, Result};
use crate::format::{
    ConcernKind, Contents, DeclaredLayout, Records, TypedRow, TypedRows, TypedRowsWriter,
};
use crate::value::{Amount, Currency, Totals};
use crate::workers::WorkerPool;

/// Further concerns of one kind are only counted.
const MOST_CONCERNS_NAMED: u64 = 5;
/// More interim reports than this are not searched for repeats.
const MOST_REPORTS: usize = 100_000;

/// What one statement says beside its entries.
#[derive(Debug, Default)]
pub struct Statement {
    pub account: String,
    pub currency: Currency,
    pub first_day: Option<Date>,
    pub last_day: Option<Date>,
    pub opening: Option<Balance>,
    pub closing: Option<Balance>,
    pub is_interim: bool,
    /// It is a report or a notification, whose entries others may have too.
    pub is_report: bool,
    /// The balance at the time of a report, which closes nothing.
    pub interim_balance: Option<Balance>,
    /// It is a page, and not the first, or not the last.
    pub break_before: Option<PageBreak>,
    pub break_after: Option<PageBreak>,
    pub booked: Turnover,
    /// The booked and the pending entries together.
    pub all: Turnover,
    sum: Totals,
}

#[derive(Debug, Clone, Copy)]
pub struct Balance {
    pub amount: Amount,
    pub currency: Currency,
    pub line: u64,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Turnover {
    pub credits: Amount,
    /// It is positive too.
    pub debits: Amount,
    pub entries: u64,
}

impl Turnover {
    fn add(&mut self, amount: Amount) -> Result<()> {
        self.entries += 1;
        if amount.is_negative() {
            self.debits = self.debits.minus(amount)?;
        } else {
            self.credits = self.credits.plus(amount)?;
        }
        Ok(())
    }
}

impl Statement {
    /// Returns what is wrong, if it has both balances and its entries do not lead from one to the
    /// other.
    fn balance_break(&self) -> Result<Option<String>> {
        let closing = self.closing.or(self.interim_balance);
        let (Some(opening), Some(closing)) = (self.opening, closing) else {
            return Ok(None);
        };
        let currencies = self.sum.iter().map(|(currency, _)| currency);
        let mut currencies = currencies.chain([opening.currency]);
        if let Some(other) = currencies.find(|currency| *currency != closing.currency) {
            return Ok(Some(format!(
                "Line {} gives a closing balance in {}, but its statement has amounts in {other}.",
                closing.line, closing.currency
            )));
        }
        let expected = opening.amount.plus(self.sum.get(closing.currency))?;
        Ok((expected != closing.amount).then(|| {
            format!(
                "Line {} gives a closing balance of {}, but the opening balance and the entries \
                 lead to {}.",
                closing.line,
                closing.currency.with_decimals(closing.amount).grouped(),
                closing.currency.with_decimals(expected).grouped()
            )
        }))
    }
}

/// What the statements of one account have shown so far.
#[derive(Default)]
struct Account {
    facts: AccountFacts,
    interim_balance: Option<Balance>,
    /// Pages that do not add up by themselves, and may with the next.
    open_pages: Option<Statement>,
}

pub struct StatementWriter<'p> {
    /// The one whose entries are coming.
    pub statement: Statement,
    file_name: &'p str,
    rows: TypedRowsWriter<'p>,
    row: TypedRow,
    accounts: BTreeMap<(String, Currency), Account>,
    last_goes_on: bool,
    last_account: String,
    row_count: u64,
    /// The numbers of the rows of each interim report.
    reports: Vec<Range<u64>>,
    /// The rows that have turned out to be none, by their numbers.
    left_out: BTreeMap<u64, LeftOut>,
    pool: &'p WorkerPool,
    concerns: Vec<(ConcernKind, String)>,
    concern_counts: BTreeMap<ConcernKind, u64>,
}

impl<'p> StatementWriter<'p> {
    pub fn new(file_name: &'p str, pool: &'p WorkerPool) -> Result<StatementWriter<'p>> {
        Ok(StatementWriter {
            statement: Statement::default(),
            file_name,
            rows: TypedRowsWriter::new(pool),
            row: TypedRow::default(),
            accounts: BTreeMap::new(),
            last_goes_on: false,
            last_account: String::new(),
            row_count: 0,
            reports: Vec::new(),
            left_out: BTreeMap::new(),
            pool,
            concerns: Vec::new(),
            concern_counts: BTreeMap::new(),
        })
    }

    pub fn add(&mut self, mut entry: Entry) -> Result<()> {
        let statement = &mut self.statement;
        if entry.currency == Currency::UNSTATED {
            entry.currency = statement.currency;
        }
        statement.all.add(entry.amount)?;
        if entry.date.is_some() {
            statement.booked.add(entry.amount)?;
            statement.sum.add(entry.currency, entry.amount)?;
        }
        entry.write(&statement.account, &mut self.row);
        self.row_count += 1;
        self.rows.push_on_line(self.row.bytes(), entry.line)
    }

    /// Returns the number of the next row.
    pub fn row_count(&self) -> u64 {
        self.row_count
    }

    pub fn left_out_count(&self) -> usize {
        self.left_out.len()
    }

    /// Takes back an entry of the present statement, which has turned out to be a balance.
    pub fn leave_out_balance(&mut self, row: u64, amount: Amount) -> Result<()> {
        self.left_out.insert(row, LeftOut::Balance);
        let statement = &mut self.statement;
        statement.booked.entries -= 1;
        statement.sum.add(statement.currency, -amount)
    }

    pub fn raise(&mut self, kind: ConcernKind, message: String) {
        let count = self.concern_counts.entry(kind).or_default();
        *count += 1;
        if *count <= MOST_CONCERNS_NAMED {
            self.concerns.push((kind, message));
        }
    }

    /// Tests a figure that the present statement gives on a line. `figure_of` works it out, and
    /// banks differ in whether pending entries count.
    pub fn check_turnover(
        &mut self,
        line: u64,
        what: &str,
        stated: Amount,
        figure_of: fn(&Turnover) -> Amount,
    ) {
        let found =
            [self.statement.booked, self.statement.all].map(|turnover| figure_of(&turnover));
        if !found.contains(&stated.abs()) {
            self.raise_mismatch(line, what, stated.abs(), found[0]);
        }
    }

    pub fn raise_mismatch(&mut self, line: u64, what: &str, stated: Amount, found: Amount) {
        let (stated, found) = (stated.grouped(), found.grouped());
        let message = format!("Line {line} gives {stated} as {what}, but the file has {found}.");
        self.raise(ConcernKind::TotalMismatch, message);
    }

    pub fn end_statement(&mut self) -> Result<()> {
        let mut statement = std::mem::take(&mut self.statement);
        let key = (statement.account.clone(), statement.currency);
        if self.accounts.len() == MOST_ACCOUNTS && !self.accounts.contains_key(&key) {
            let fault = FileFault::TooManyAccounts {
                limit: MOST_ACCOUNTS,
            };
            return Err(Error::file_fault(self.file_name, fault));
        }
        let mut account = self.accounts.remove(&key).unwrap_or_default();
        self.place_among_pages(&statement, &mut account.facts);
        if let Some(pages) = account.open_pages.take() {
            // Some banks repeat the whole statement's balances on each page.
            let amount_of = |balance: Option<Balance>| balance.map(|balance| balance.amount);
            if [None, amount_of(pages.opening)].contains(&amount_of(statement.opening)) {
                statement.opening = pages.opening;
                statement.sum.add_all(&pages.sum)?;
                statement.is_interim &= statement.closing.is_none();
            } else {
                self.prove(pages, &mut account)?;
            }
        }
        let adds_up = statement.closing.is_some() && statement.balance_break()?.is_none();
        if statement.break_after.is_some() && !adds_up {
            account.open_pages = Some(statement);
        } else {
            self.prove(statement, &mut account)?;
        }
        self.accounts.insert(key, account);
        Ok(())
    }

    /// Notes which pages and reports the rows that have just been written belong to.
    fn place_among_pages(&mut self, statement: &Statement, facts: &mut AccountFacts) {
        let has_page_before = self.last_goes_on || facts.break_after.is_some();
        if !has_page_before {
            facts.break_before = facts.break_before.or(statement.break_before);
        }
        facts.break_after = statement.break_after;
        let rows = self.row_count - statement.all.entries..self.row_count;
        if statement.is_report && !rows.is_empty() && self.reports.len() <= MOST_REPORTS {
            match self.reports.last_mut() {
                Some(report) if self.last_goes_on && report.end == rows.start => {
                    report.end = rows.end
                }
                _ => self.reports.push(rows),
            }
        }
        self.last_goes_on = statement.break_after.is_some();
        self.last_account.clone_from(&statement.account);
    }

    fn prove(&mut self, mut statement: Statement, account: &mut Account) -> Result<()> {
        let last_report =
            std::mem::replace(&mut account.interim_balance, statement.interim_balance);
        if let Some(message) = statement.balance_break()? {
            // A report may have only the entries since the report before it.
            let may_go_on = statement.interim_balance.is_some() && last_report.is_some();
            if may_go_on {
                statement.opening = last_report;
            }
            if !may_go_on || statement.balance_break()?.is_some() {
                self.raise(ConcernKind::BalanceBreak, message);
            }
        }
        let facts = &mut account.facts;
        facts.is_interim |= statement.is_interim;
        if let Some((first, last)) = statement.first_day.zip(statement.last_day)
            && first <= last
        {
            let (earliest, latest) = facts.period.unwrap_or((first, last));
            facts.period = Some((earliest.min(first), latest.max(last)));
        }
        let Some(closing) = statement.closing else {
            facts.chain.loose_entries += statement.booked.entries;
            return Ok(());
        };
        facts.is_opening_derived |= statement.opening.is_none();
        let run = match statement.opening {
            Some(opening) => Run {
                opening: opening.amount,
                closing: closing.amount,
                part: 0,
                line: opening.line,
            },
            None => Run {
                opening: closing.amount.minus(statement.sum.get(closing.currency))?,
                closing: closing.amount,
                part: 0,
                line: closing.line,
            },
        };
        facts.chain.add(run);
        Ok(())
    }

    /// `path` is the file that was read, and `format` what it is called.
    pub fn finish(mut self, path: &Path, format: &'static str) -> Result<Contents> {
        if self.accounts.is_empty() {
            return Err(Error::file(
                self.file_name,
                format!("is {format}, but holds no statement"),
            ));
        }
        let written = std::mem::replace(&mut self.rows, TypedRowsWriter::new(self.pool));
        let mut rows = written.finish(path)?;
        self.find_repeats(&rows)?;
        if !self.left_out.is_empty() {
            self.copy_with_marks(&rows)?;
        }
        let mut facts = StatementFacts {
            last_account: std::mem::take(&mut self.last_account),
            ..StatementFacts::default()
        };
        for ((name, currency), mut account) in std::mem::take(&mut self.accounts) {
            if let Some(pages) = account.open_pages.take() {
                self.prove(pages, &mut account)?;
            }
            for (before, after) in account.facts.chain.gaps() {
                self.raise(ConcernKind::Gap, gap_message(before, after, currency));
            }
            account.facts.account = name;
            account.facts.currency = currency;
            account.facts.take_balances_from_chain();
            facts.accounts.push(account.facts);
        }
        if self.last_goes_on {
            facts.open_end = Some("Its last statement goes on in another file.".into());
        }
        for (kind, count) in self.concern_counts {
            if count > MOST_CONCERNS_NAMED {
                let more = count - MOST_CONCERNS_NAMED;
                self.concerns
                    .push((kind, format!("There are {more} more like these.")));
            }
        }
        if !self.left_out.is_empty() {
            rows = self.rows.finish(path)?;
        }
        let columns = DeclaredLayout::Fields(COLUMNS.map(str::to_owned).into());
        let mut contents = Contents::new(Records::Typed(rows), columns);
        contents.facts.format = Some(format);
        contents.facts.concerns = self.concerns;
        contents.facts.statement = Some(facts);
        Ok(contents)
    }

    fn find_repeats(&mut self, rows: &TypedRows) -> Result<()> {
        let is_alone = matches!(&self.reports[..], [only] if *only == (0..self.row_count));
        if self.reports.is_empty() || is_alone {
            return Ok(());
        }
        let repeats = repeats::find(rows, &self.reports, self.pool)?;
        if repeats.is_over_budget || self.reports.len() > MOST_REPORTS {
            let message = "Its interim reports are too many or too long to be searched for repeats \
                           within --memory, so an entry may count twice.";
            self.raise(ConcernKind::Incomplete, message.into());
            return Ok(());
        }
        for line in repeats.doubtful_lines {
            let message = format!(
                "Line {line} is in an interim report, and another report or statement may have the \
                 same entry. No bank reference shows it, so it may count twice."
            );
            self.raise(ConcernKind::Incomplete, message);
        }
        for (key, count) in repeats.counts_by_account {
            if let Some(account) = self.accounts.get_mut(&key) {
                let chain = &mut account.facts.chain;
                chain.loose_entries = chain.loose_entries.saturating_sub(count);
            }
        }
        self.left_out
            .extend(repeats.rows.into_iter().map(|row| (row, LeftOut::Repeated)));
        Ok(())
    }

    /// Writes all rows again, and marks those that are left out.
    fn copy_with_marks(&mut self, rows: &TypedRows) -> Result<()> {
        let mut number = 0;
        rows.each_row(self.pool, |row| {
            let reason = self.left_out.get(&number);
            number += 1;
            let Some(reason) = reason else {
                return self.rows.push_on_line(row.bytes, row.line);
            };
            reason.mark(&row.cells, &mut self.row);
            self.rows.push_on_line(self.row.bytes(), row.line)
        })
    }
}
