//! Turns a file's statements into rows, and tests each against its own balances and totals.

use std::collections::BTreeMap;
use std::path::Path;

use jiff::civil::Date;

use super::entry::{COLUMNS, Entry};
use super::{AccountFacts, MOST_ACCOUNTS, StatementFacts};
use crate::error::{Error, FileFault, Result};
use crate::format::{ConcernKind, Contents, DeclaredLayout, Records, TypedRow, TypedRowsWriter};
use crate::value::{Amount, Currency, Totals};
use crate::workers::WorkerPool;

/// Further concerns of one kind are only counted.
const MOST_CONCERNS_NAMED: u64 = 5;
/// An account with more runs than this has a concern whatever the others are.
const MOST_RUNS: usize = 64;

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
    /// It is a page, and not the last.
    pub goes_on: bool,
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
        let (Some(opening), Some(closing)) = (self.opening, self.closing) else {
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

/// Statements of which each opens with the balance that the one before has closed with.
struct Run {
    opening: Amount,
    closing: Amount,
    line: u64,
}

/// What the statements of one account have shown so far.
#[derive(Default)]
struct Account {
    facts: AccountFacts,
    runs: Vec<Run>,
    /// Some statement has no closing balance, so the runs do not cover all rows.
    has_loose_entries: bool,
    /// Pages that do not add up by themselves, and may with the next.
    open_pages: Option<Statement>,
}

impl Account {
    /// Files have their statements oldest first or newest first, so a run grows at both ends.
    fn add_run(&mut self, mut run: Run) {
        if let Some(position) = self
            .runs
            .iter()
            .rposition(|before| before.closing == run.opening)
        {
            let before = self.runs.remove(position);
            run.opening = before.opening;
            run.line = before.line;
        }
        if let Some(position) = self
            .runs
            .iter()
            .rposition(|after| after.opening == run.closing)
        {
            run.closing = self.runs.remove(position).closing;
        }
        self.runs.truncate(MOST_RUNS - 1);
        self.runs.push(run);
    }
}

pub struct StatementWriter<'p> {
    /// The one whose entries are coming.
    pub statement: Statement,
    file_name: &'p str,
    rows: TypedRowsWriter<'p>,
    row: TypedRow,
    accounts: BTreeMap<(String, Currency), Account>,
    last_goes_on: bool,
    concerns: Vec<(ConcernKind, String)>,
    concern_counts: BTreeMap<ConcernKind, u64>,
}

impl<'p> StatementWriter<'p> {
    pub fn new(file_name: &'p str, pool: &'p WorkerPool) -> Result<StatementWriter<'p>> {
        Ok(StatementWriter {
            statement: Statement::default(),
            file_name,
            rows: TypedRowsWriter::new(pool)?,
            row: TypedRow::default(),
            accounts: BTreeMap::new(),
            last_goes_on: false,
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
        self.rows.push_on_line(self.row.bytes(), entry.line)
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
        self.last_goes_on = statement.goes_on;
        let key = (statement.account.clone(), statement.currency);
        if self.accounts.len() == MOST_ACCOUNTS && !self.accounts.contains_key(&key) {
            let fault = FileFault::TooManyAccounts {
                limit: MOST_ACCOUNTS,
            };
            return Err(Error::file_fault(self.file_name, fault));
        }
        let mut account = self.accounts.remove(&key).unwrap_or_default();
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
        if statement.goes_on && !adds_up {
            account.open_pages = Some(statement);
        } else {
            self.prove(statement, &mut account)?;
        }
        self.accounts.insert(key, account);
        Ok(())
    }

    fn prove(&mut self, statement: Statement, account: &mut Account) -> Result<()> {
        if let Some(message) = statement.balance_break()? {
            self.raise(ConcernKind::BalanceBreak, message);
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
            account.has_loose_entries |= statement.booked.entries > 0;
            return Ok(());
        };
        facts.is_opening_derived |= statement.opening.is_none();
        let run = match statement.opening {
            Some(opening) => Run {
                opening: opening.amount,
                closing: closing.amount,
                line: opening.line,
            },
            None => Run {
                opening: closing.amount.minus(statement.sum.get(closing.currency))?,
                closing: closing.amount,
                line: closing.line,
            },
        };
        account.add_run(run);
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
        let mut facts = StatementFacts::default();
        for ((name, currency), mut account) in std::mem::take(&mut self.accounts) {
            if let Some(pages) = account.open_pages.take() {
                self.prove(pages, &mut account)?;
            }
            self.close(&mut account, currency);
            facts.accounts.push(AccountFacts {
                account: name,
                currency,
                ..account.facts
            });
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
        let columns = DeclaredLayout::Fields(COLUMNS.map(str::to_owned).into());
        let mut contents = Contents::new(Records::Typed(self.rows.finish(path)?), columns);
        contents.facts.format = Some(format);
        contents.facts.concerns = self.concerns;
        contents.facts.statement = Some(facts);
        Ok(contents)
    }

    /// Gives an account its balances, if its statements make one run.
    fn close(&mut self, account: &mut Account, currency: Currency) {
        account.runs.sort_by_key(|run| run.line);
        if let ([only], false) = (&account.runs[..], account.has_loose_entries) {
            account.facts.opening = Some(currency.with_decimals(only.opening));
            account.facts.closing = Some(currency.with_decimals(only.closing));
        }
        for pair in account.runs.windows(2) {
            let message = format!(
                "The statement at line {} starts from {}, but the one before it ends with {}. \
                 A statement is missing, or is there twice.",
                pair[1].line,
                currency.with_decimals(pair[1].opening).grouped(),
                currency.with_decimals(pair[0].closing).grouped()
            );
            self.raise(ConcernKind::Gap, message);
        }
    }
}
