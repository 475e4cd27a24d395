//! Reads every file's rows into one grouping, whose keys are the days of the accounts.

use std::borrow::Cow;

use foldhash::HashMap;
use parking_lot::Mutex;

use super::account_names::{StatedAccount, join_names};
use super::coverage::Coverage;
use super::folder::Folder;
use super::pending::{Lookout, Payment, PendingPayment};
use super::plan::FilePlan;
use super::record::{DayKey, Record, RowAmounts, RowDetails, RowPlace, Status};
use super::stated::Stated;
use crate::engine::{Grouping, GroupingWriter, SourceRow};
use crate::error::{Error, FileFault, LineFault, Result};
use crate::format::bank::MOST_ACCOUNTS;
use crate::format::{Cells, Row, Splitter, TypedRow};
use crate::reading::{SkipReason, Skipped};
use crate::schema::Scratch;
use crate::table::{Batch, Field, Money, Table};
use crate::value::day_of;
use crate::value::text::is_nothing;
use crate::value::vocabulary::PENDING;
use crate::value::words::grouped;
use crate::workers::WorkerPool;

/// Pending rows wait in memory for the end of their file. No real statement has this many.
const MOST_PENDING_ROWS: usize = 10_000;

/// No more of a file's pending rows than this are paired with booked ones, which takes a search.
const MOST_PENDING_PAYMENTS: usize = 500;

/// A status column has a few values. No more than this many are remembered.
const MOST_STATUSES: usize = 8;

/// A record has its row's cells, most of them again as its identity, and its details.
const RECORD_BYTES_PER_FILE_BYTE: u64 = 3;

/// All files are one source to the engine, since there may be thousands. A record names its file.
pub const ONLY_SOURCE: usize = 0;

/// The rows of all files, and what reading them has shown.
pub struct FolderRows<'p> {
    pub grouping: Grouping<'p>,
    pub coverages: Vec<Coverage>,
    /// For each file, the folder's columns in which a report must respell its cells.
    pub respelled_columns: Vec<Vec<usize>>,
    /// For each file in a bank's format, the entries that are not booked yet.
    pub unbooked: Vec<Vec<Skipped>>,
}

/// What reading one file has shown.
struct ReadFile {
    position: usize,
    coverages: Vec<Coverage>,
    respelled_columns: Vec<usize>,
    unbooked: Vec<Skipped>,
}

/// Reads the files, and reads them again for the booked copies of any pending rows.
pub fn read_rows_and_copies<'p>(folder: &Folder, pool: &'p WorkerPool) -> Result<FolderRows<'p>> {
    let rows = read_rows(folder, &Lookout::default(), pool)?;
    let lookout = Lookout::for_pending_rows(&rows.coverages);
    if lookout.is_empty() {
        return Ok(rows);
    }
    drop(rows);
    read_rows(folder, &lookout, pool)
}

pub fn read_rows<'p>(
    folder: &Folder,
    lookout: &Lookout,
    pool: &'p WorkerPool,
) -> Result<FolderRows<'p>> {
    let file_bytes = folder
        .files
        .iter()
        .map(|file| file.entry.listed.bytes)
        .sum();
    pool.control
        .begin("Reading the statements", file_bytes, 0.3..0.7);
    let expected_bytes = file_bytes * RECORD_BYTES_PER_FILE_BYTE;
    let grouping = Grouping::new(1, expected_bytes, pool)?;

    let unread = Mutex::new(0..folder.files.len());
    let next_file = || unread.lock().next();
    let by_worker = pool.each(|_| {
        let mut writer = grouping.writer()?;
        let mut files = Vec::new();
        while let Some(file) = next_file() {
            pool.check()?;
            files.push(read_file(folder, file, lookout, &mut writer, pool)?);
        }
        writer.finish()?;
        Ok(files)
    })?;

    let mut rows = FolderRows {
        grouping,
        coverages: Vec::new(),
        respelled_columns: vec![Vec::new(); folder.files.len()],
        unbooked: vec![Vec::new(); folder.files.len()],
    };
    for file in by_worker.into_iter().flatten() {
        rows.coverages.extend(file.coverages);
        rows.respelled_columns[file.position] = file.respelled_columns;
        rows.unbooked[file.position] = file.unbooked;
    }
    Ok(rows)
}

fn read_file(
    folder: &Folder,
    file: usize,
    lookout: &Lookout,
    writer: &mut GroupingWriter,
    pool: &WorkerPool,
) -> Result<ReadFile> {
    let table = folder.table(file, pool)?;
    let plan = FilePlan::new(folder, file, &table)?;
    let mut reader = FileReader {
        file,
        file_account: &folder.files[file].account,
        stated: &folder.files[file].stated,
        wanted_start: folder.wanted_days().start,
        table: &table,
        plan: &plan,
        lookout,
        writer,
        day_above: None,
        posting_day_above: None,
        pending: Vec::new(),
        booked_statuses: Vec::new(),
        coverages: Vec::new(),
        coverage_by_account_cell: HashMap::default(),
        buffers: Buffers::default(),
    };
    let scan = table.scan(pool)?;
    scan.each_batch(pool, |batch| reader.read_batch(batch))?;
    reader.push_pending_rows()?;
    reader.cover_quiet_accounts();
    let mut unbooked = scan.summary().skipped;
    unbooked.retain(|skipped| skipped.reason == SkipReason::Pending);
    Ok(ReadFile {
        position: file,
        unbooked,
        coverages: reader.coverages,
        respelled_columns: plan.respelled_columns,
    })
}

/// A row that is not booked yet, and so has no day of its own.
struct PendingRow {
    line: u64,
    bytes: Vec<u8>,
    amounts: RowAmounts,
}

/// What each row is encoded in. The next row uses them again.
#[derive(Default)]
struct Buffers {
    key: Vec<u8>,
    identity: Vec<u8>,
    cells: TypedRow,
    record: Vec<u8>,
    scratch: Scratch,
}

struct FileReader<'a, 'g> {
    file: usize,
    file_account: &'a str,
    stated: &'a [StatedAccount],
    /// The first day that was asked for.
    wanted_start: i32,
    table: &'a Table,
    plan: &'a FilePlan,
    lookout: &'a Lookout,
    writer: &'a mut GroupingWriter<'g>,
    /// The last date so far, which stands for the rows below it that have none.
    day_above: Option<i32>,
    posting_day_above: Option<i32>,
    pending: Vec<PendingRow>,
    /// Some cells of the status column that are known not to mean pending.
    booked_statuses: Vec<Vec<u8>>,
    /// One for each account so far.
    coverages: Vec<Coverage>,
    /// The position in `coverages` for each value of the account column.
    coverage_by_account_cell: HashMap<Vec<u8>, usize>,
    buffers: Buffers,
}

impl FileReader<'_, '_> {
    fn read_batch(&mut self, batch: &Batch) -> Result<()> {
        let days = batch.booking_days(&self.plan.date, &mut self.day_above)?;
        let amounts = readable_amounts(batch, self.plan.amount.as_ref(), days.len())?;
        let balances = readable_amounts(batch, self.plan.balance.as_ref(), days.len())?;
        for (position, row) in batch.rows().enumerate() {
            let amounts = RowAmounts {
                amount: amounts[position].map(|money| money.amount),
                balance: balances[position].map(|money| money.amount),
            };
            match days[position] {
                Some(day) => self.push_dated(&row, day, amounts)?,
                None => self.hold_back(PendingRow {
                    line: row.line,
                    bytes: row.bytes.to_vec(),
                    amounts,
                })?,
            }
        }
        Ok(())
    }

    fn push_dated(&mut self, row: &Row, dated: i32, amounts: RowAmounts) -> Result<()> {
        let mut day = dated;
        let mut status = self.stated_status(&row.cells);
        if let Some(posting_date) = &self.plan.posting_date {
            // Where a file dates only the first row of each day, a blank means nothing.
            let has_own_date = !is_nothing(&row.cells.value(self.plan.date.value_cells.first()));
            let mut day_above = if has_own_date {
                None
            } else {
                self.posting_day_above
            };
            match posting_date.booking_day(&row.cells, row.line, &mut day_above)? {
                Some(posted) => day = posted,
                None => status = Status::Pending,
            }
            self.posting_day_above = day_above;
        }
        self.push(&row.cells, row.line, day, Some(dated), status, amounts)
    }

    fn stated_status(&mut self, cells: &Cells) -> Status {
        let Some(column) = self.plan.status_column else {
            return Status::Booked;
        };
        let cell = cells.value(column);
        if self
            .booked_statuses
            .iter()
            .any(|known| known[..] == cell[..])
        {
            return Status::Booked;
        }
        if PENDING.in_name(&String::from_utf8_lossy(&cell)) {
            return Status::Pending;
        }
        if self.booked_statuses.len() < MOST_STATUSES {
            self.booked_statuses.push(cell.into_owned());
        }
        Status::Booked
    }

    fn hold_back(&mut self, row: PendingRow) -> Result<()> {
        if self.pending.len() == MOST_PENDING_ROWS {
            let reason = format!(
                "has over {} rows without a date",
                grouped(MOST_PENDING_ROWS as u64)
            );
            return Err(Error::file(&self.table.name, reason));
        }
        self.pending.push(row);
        Ok(())
    }

    /// Gives the pending rows that have no date the file's last day.
    fn push_pending_rows(&mut self) -> Result<()> {
        let last_days = self
            .coverages
            .iter()
            .filter_map(|coverage| coverage.days_with_rows.last().copied());
        let last_day = last_days.max().unwrap_or_default();
        let mut splitter = Splitter::default();
        for row in std::mem::take(&mut self.pending) {
            let cells = splitter.split(&row.bytes, self.table.row_format());
            self.push(
                &cells,
                row.line,
                last_day,
                None,
                Status::Pending,
                row.amounts,
            )?;
        }
        Ok(())
    }

    fn push(
        &mut self,
        cells: &Cells,
        line: u64,
        day: i32,
        dated: Option<i32>,
        status: Status,
        mut amounts: RowAmounts,
    ) -> Result<()> {
        let width = self.table.columns.len();
        if cells.count() > width && cells.used() > width {
            return Err(Error::line(&self.table.name, line, LineFault::TooManyCells));
        }
        let position = self.find_coverage(cells, day)?;
        let coverage = &mut self.coverages[position];
        let place = RowPlace {
            file: self.file,
            line,
        };
        let amount = amounts.amount;
        let payment = || Payment {
            day,
            dated,
            amount,
            description: description(cells, self.plan),
        };
        match status {
            Status::Booked => {
                coverage.add_row(day, amounts);
                if self.lookout.has_day(day)
                    && coverage.booked_like_pending.len() < MOST_PENDING_ROWS
                {
                    let payment = payment();
                    if self.lookout.wants(&payment) {
                        coverage.booked_like_pending.push(payment);
                    }
                }
            }
            Status::Pending => {
                coverage.add_pending_row();
                if coverage.pending.len() < MOST_PENDING_PAYMENTS {
                    coverage.pending.push(PendingPayment {
                        place,
                        payment: payment(),
                    });
                }
                // It is not in the balance yet.
                amounts = RowAmounts::default();
            }
        }

        let buffers = &mut self.buffers;
        buffers.key.clear();
        let account = &coverage.account;
        DayKey { account, day }.write(&mut buffers.key);
        buffers.identity.clear();
        self.plan
            .write_identity(cells, status, &mut buffers.identity, &mut buffers.scratch)?;
        if let Some(stated) = &mut coverage.stated {
            stated.add_row(day, amount.unwrap_or_default(), &buffers.identity)?;
        }
        buffers.cells.clear();
        self.plan.write_cells(cells, line, &mut buffers.cells)?;

        let details = RowDetails { place, amounts };
        let record = &mut buffers.record;
        record.clear();
        Record::write(&buffers.identity, &details, buffers.cells.bytes(), record);
        let row = SourceRow {
            source: ONLY_SOURCE,
            line,
            bytes: record,
        };
        self.writer.push(&buffers.key, row)
    }

    /// Returns the position of the coverage of a row's account, which it starts if need be.
    fn find_coverage(&mut self, cells: &Cells, day: i32) -> Result<usize> {
        if let Some((account, currency)) = self.plan.stated_columns {
            return Ok(self.find_stated_coverage(
                &cells.value(account),
                &cells.value(currency),
                day,
            ));
        }
        let mut account_cell = match self.plan.account_column {
            Some(column) => cells.value(column),
            None if self.coverages.is_empty() => Cow::default(),
            None => return Ok(0),
        };
        // A zero byte ends the account's name in a key.
        if account_cell.contains(&0) {
            account_cell.to_mut().retain(|byte| *byte != 0);
        }
        if let Some(position) = self.coverage_by_account_cell.get(&account_cell[..]) {
            return Ok(*position);
        }

        let position = self.coverages.len();
        if position == MOST_ACCOUNTS {
            let limit = MOST_ACCOUNTS;
            let fault = FileFault::TooManyAccounts { limit };
            return Err(Error::file_fault(&self.table.name, fault));
        }
        let account = join_names(self.file_account, &String::from_utf8_lossy(&account_cell));
        self.coverages.push(Coverage::new(self.file, account, day));
        self.coverage_by_account_cell
            .insert(account_cell.into_owned(), position);
        Ok(position)
    }

    fn find_stated_coverage(&mut self, account: &[u8], currency: &[u8], day: i32) -> usize {
        let key = [account, currency].join(&0);
        if let Some(position) = self.coverage_by_account_cell.get(&key) {
            return *position;
        }
        // An entry may be in another currency than its statement.
        let account = String::from_utf8_lossy(account);
        let likeness = |stated: &&StatedAccount| {
            let facts = &stated.facts;
            let has_number = facts
                .account
                .split_whitespace()
                .eq(account.split_whitespace());
            (has_number, facts.currency.as_bytes() == currency)
        };
        let stated = self
            .stated
            .iter()
            .max_by_key(likeness)
            .expect("the file states an account");
        let known = self
            .coverages
            .iter()
            .position(|coverage| coverage.account == stated.name);
        let position = known.unwrap_or_else(|| self.start_stated_coverage(stated, day));
        self.coverage_by_account_cell.insert(key, position);
        position
    }

    fn start_stated_coverage(&mut self, stated: &StatedAccount, day: i32) -> usize {
        let mut coverage = Coverage::new(self.file, stated.name.replace('\0', ""), day);
        coverage.stated = Some(Stated::new(stated.facts.clone(), self.wanted_start));
        self.coverages.push(coverage);
        self.coverages.len() - 1
    }

    /// Adds the accounts of which the file states that nothing has happened in its period.
    fn cover_quiet_accounts(&mut self) {
        for stated in self.stated {
            if let Some((first_day, _)) = stated.facts.period
                && !stated.facts.is_interim
                && self
                    .coverages
                    .iter()
                    .all(|coverage| coverage.account != stated.name)
            {
                self.start_stated_coverage(stated, day_of(first_day));
            }
        }
    }
}

/// Returns a row's description in lower case, which is empty if the file has none.
fn description(cells: &Cells, plan: &FilePlan) -> String {
    match plan.description_column {
        Some(column) => String::from_utf8_lossy(&cells.value(column))
            .trim()
            .to_lowercase(),
        None => String::new(),
    }
}

/// Returns a column of amounts, which is blank if the file lacks it. A cell that is no amount is
/// no error here: it only leaves the balance unchecked.
fn readable_amounts(
    batch: &Batch,
    field: Option<&Field>,
    rows: usize,
) -> Result<Vec<Option<Money>>> {
    match field {
        Some(field) => batch.readable_amounts(field),
        None => Ok(vec![None; rows]),
    }
}
