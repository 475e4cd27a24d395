//! Reads every file's rows into one sorter, by account, day and content.

use super::files::{File, Folder};
use crate::engine::wire::{self, Reader};
use crate::engine::{Sink, SortWriter, Sorted, Sorter};
use crate::error::{Error, LineFault, Result};
use crate::format::{Row, write_cells};
use crate::reading::{Kind, ValueCells};
use crate::schema::{PairedColumn, Scratch};
use crate::table::{Field, Table};
use crate::value::text::fold_name;
use crate::value::{Amount, read_amount};
use crate::workers::WorkerPool;

const MOST_ACCOUNTS: usize = 10_000;

/// What one file has of one account.
#[derive(Debug, Clone)]
pub struct Span {
    pub file: usize,
    pub account: String,
    pub first: i32,
    pub last: i32,
    pub rows: u64,
    /// Above zero if its rows run from old to new: by their dates, and else by their balances.
    pub direction: [i64; 2],
    /// The day, amount and balance of the row before.
    previous: (i32, Option<Amount>, Option<Amount>),
}

/// A row in the sorter.
pub struct Record<'a> {
    pub file: usize,
    pub line: u64,
    pub amount: Option<Amount>,
    pub balance: Option<Amount>,
    /// As CSV under the folder's columns.
    pub cells: &'a [u8],
}

impl<'a> Record<'a> {
    fn write(&self, out: &mut Vec<u8>) {
        out.clear();
        out.extend(((self.file as u64) << 40 | self.line).to_be_bytes());
        for amount in [self.amount, self.balance] {
            out.push(amount.is_some().into());
            amount.inspect(|amount| wire::put_amount(out, *amount));
        }
        out.extend_from_slice(self.cells);
    }

    pub fn file_of(bytes: &[u8]) -> usize {
        (wire::word(bytes).swap_bytes() >> 40) as usize
    }

    #[inline]
    pub fn read(bytes: &'a [u8]) -> Record<'a> {
        let (place, mut reader) = (wire::word(bytes).swap_bytes(), Reader(&bytes[8..]));
        let [amount, balance] = [(); 2].map(|()| (reader.byte() == 1).then(|| reader.amount()));
        Record {
            file: Record::file_of(bytes),
            line: place & ((1 << 40) - 1),
            amount,
            balance,
            cells: reader.0,
        }
    }
}

/// Starts a key that orders by account and then by day.
pub fn start_key(account: &str, day: i32, key: &mut Vec<u8>) {
    key.clear();
    key.extend_from_slice(account.as_bytes());
    key.push(0);
    key.extend(wire::day_bytes(day));
}

/// The account and the day that start a key, or as much of them as it has.
pub fn day_part(key: &[u8]) -> &[u8] {
    memchr::memchr(0, key)
        .and_then(|end| key.get(..end + 5))
        .unwrap_or(key)
}

pub fn split_key(key: &[u8]) -> (&str, i32) {
    let end = memchr::memchr(0, key).unwrap_or(0);
    (
        str::from_utf8(&key[..end]).unwrap_or_default(),
        Reader(&key[end + 1..]).day(),
    )
}

pub fn sort<'c>(folder: &Folder, pool: &'c WorkerPool) -> Result<(Sorted<'c>, Vec<Span>)> {
    pool.control.begin(
        "Reading the statements",
        folder.files.iter().map(|file| file.listed.bytes).sum(),
        0.3..0.7,
    );
    let sorter = Sorter::new(pool);
    let workers = pool.deal(
        folder.files.iter().enumerate(),
        |_| (sorter.writer(), Vec::new()),
        |(writer, spans), (at, file)| {
            let table = folder.table(file, pool)?;
            spans.extend(FileReader::new(folder, at, file, &table, writer)?.read(pool)?);
            Ok(())
        },
    )?;
    let spans = pool.map(workers.into_iter(), |(mut writer, spans)| {
        writer.flush().map(|()| spans)
    })?;
    Ok((sorter.finish()?, spans.concat()))
}

struct FileReader<'a, 'w> {
    at: usize,
    file: &'a File,
    table: &'a Table,
    date: Field,
    amount: Option<Field>,
    balance: Option<Field>,
    account: Option<usize>,
    identity: Vec<PairedColumn>,
    /// For each of the folder's columns, this file's own, and whether it must be respelled.
    cells: Vec<Option<(usize, Option<Field>)>>,
    spans: Vec<Span>,
    /// The position of the span for each value of the account column.
    span_of: foldhash::HashMap<Vec<u8>, usize>,
    writer: &'a mut SortWriter<'w>,
}

impl<'a, 'w> FileReader<'a, 'w> {
    fn new(
        folder: &Folder,
        at: usize,
        file: &'a File,
        table: &'a Table,
        writer: &'a mut SortWriter<'w>,
    ) -> Result<Self> {
        let column = |at: usize| Field::new(table, ValueCells::Cell(at), table.columns[at].kind());
        let money = |place: ValueCells| Field::new(table, place, Kind::Amount);
        let named = |name: &String| table.find(name).ok_or_else(|| table.unknown_column(name));
        let no_date = || {
            Error::file(
                &table.name,
                "has no column of dates, so it is no statement. Move it out of the folder, or name the column with --date-column",
            )
        };
        let date = folder
            .options()
            .date_column
            .as_ref()
            .map_or_else(|| table.date_column().ok_or_else(no_date), named)?;
        let positions: foldhash::HashMap<_, _> = table
            .columns
            .iter()
            .enumerate()
            .map(|(at, column)| (fold_name(&column.name), at))
            .collect();
        let (signed, merged) = (table.signed_amount(), folder.merged_reading());
        let respelled = |at: usize| {
            let own = &table.columns[at];
            let differs = match own.kind() {
                Kind::Amount => {
                    Some(own.notation.decimal) != merged.decimal
                        && own.evidence.either_mark.is_some()
                }
                Kind::Date => {
                    Some(own.notation.order) != merged.date_order
                        && own.evidence.either_order.is_some()
                }
                Kind::Text => false,
            };
            differs.then(|| column(at))
        };
        let is_apart = |(at, _): &(usize, Kind)| {
            *at != date && signed.is_none_or(|signed| !signed.contains(*at))
        };
        let named_alike = folder
            .identity
            .iter()
            .map(|(name, kind)| (positions[name], *kind))
            .filter(is_apart);
        // The date and the amount count under whatever name they have.
        let cells = [(date, Kind::Date)]
            .into_iter()
            .chain(named_alike)
            .map(|(at, kind)| (ValueCells::Cell(at), kind));
        let identity = signed
            .map(|place| (place, Kind::Amount))
            .into_iter()
            .chain(cells);
        // A row must have one form in every file, whatever the file's other rows are like.
        let as_in_folder =
            |(place, kind)| PairedColumn::alone(table, place, kind, &folder.currencies);
        Ok(FileReader {
            at,
            file,
            table,
            date: Field::new(table, ValueCells::Cell(date), Kind::Date),
            amount: signed.map(money),
            balance: table.balance().map(money),
            account: folder.account_column.as_ref().map(named).transpose()?,
            identity: identity.map(as_in_folder).collect(),
            cells: folder
                .columns
                .iter()
                .map(|(name, _)| {
                    positions
                        .get(&fold_name(name))
                        .map(|at| (*at, respelled(*at)))
                })
                .collect(),
            spans: Vec::new(),
            span_of: Default::default(),
            writer,
        })
    }

    fn read(mut self, pool: &WorkerPool) -> Result<Vec<Span>> {
        let (table, mut above, mut undated) = (self.table, None, Vec::new());
        let mut buffers = <(Vec<u8>, Vec<u8>, Vec<u8>, Scratch)>::default();
        table.scan(pool)?.each_row(pool, |row| {
            match self.date.booking_day(&row.cells, row.line, &mut above)? {
                Some(day) => self.push(row, day, &mut buffers),
                None if undated.len() < 10_000 => {
                    undated.push((row.line, row.bytes.to_vec()));
                    Ok(())
                }
                None => Err(Error::file(
                    &table.name,
                    "has over 10,000 rows without a date",
                )),
            }
        })?;
        // What is still pending belongs to the file's last day, where a newer file will restate it.
        let (last, mut splitter) = (
            self.spans
                .iter()
                .map(|span| span.last)
                .max()
                .unwrap_or_default(),
            crate::format::Splitter::default(),
        );
        for (line, bytes) in undated {
            self.push(
                Row {
                    bytes: &bytes,
                    start: 0,
                    line,
                    cells: splitter.split(&bytes, table.row_format()),
                },
                last,
                &mut buffers,
            )?;
        }
        Ok(self.spans)
    }

    fn span_of(&mut self, row: &Row, day: i32) -> Result<usize> {
        let mut own = match self.account {
            None if !self.spans.is_empty() => return Ok(0),
            column => column
                .map(|column| row.cells.value(column))
                .unwrap_or_default(),
        };
        if own.contains(&0) {
            own.to_mut().retain(|byte| *byte != 0);
        }
        if let Some(span) = self.span_of.get(&own[..]) {
            return Ok(*span);
        }
        if self.spans.len() == MOST_ACCOUNTS {
            let reason = format!(
                "has over {MOST_ACCOUNTS} accounts. If that column is the other party's, use --account-column none"
            );
            return Err(Error::file(&self.table.name, reason));
        }
        let parts = [&self.file.account[..], &String::from_utf8_lossy(&own)];
        let account = parts
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join(": ");
        self.span_of.insert(own.to_vec(), self.spans.len());
        let previous = (day, None, None);
        self.spans.push(Span {
            file: self.at,
            account,
            first: day,
            last: day,
            rows: 0,
            direction: [0; 2],
            previous,
        });
        Ok(self.spans.len() - 1)
    }

    fn push(
        &mut self,
        row: Row,
        day: i32,
        (key, value, cells, scratch): &mut (Vec<u8>, Vec<u8>, Vec<u8>, Scratch),
    ) -> Result<()> {
        let span = self.span_of(&row, day)?;
        // A cell that is no amount only leaves the balance unchecked.
        let [amount, balance] = [&self.amount, &self.balance]
            .map(|column| Some(column.as_ref()?.amount(&row.cells, row.line).ok()??.amount));
        start_key(&self.spans[span].account, day, key);
        for column in &self.identity {
            column.write(0, &row.cells, key, scratch)?;
            key.push(0xFF);
        }
        let cell = |own: &Option<(usize, Option<Field>)>| match own {
            Some((at, Some(column))) => respell(
                column,
                self.table.columns[*at].kind(),
                &row.cells.value(*at),
            )
            .into(),
            Some((at, None)) => row.cells.get(*at),
            None => Default::default(),
        };
        cells.clear();
        write_cells(self.cells.iter().map(cell), cells);
        if row.cells.count() > self.table.columns.len()
            && row.cells.used() > self.table.columns.len()
        {
            return Err(Error::line(
                &self.table.name,
                row.line,
                LineFault::TooManyCells,
            ));
        }
        Record {
            file: self.at,
            line: row.line,
            amount,
            balance,
            cells,
        }
        .write(value);
        self.writer.push(key, value)?;

        let span = &mut self.spans[span];
        let (before, amount_before, balance_before) =
            std::mem::replace(&mut span.previous, (day, amount, balance));
        let leads = |from: Option<Amount>, by: Option<Amount>, to: Option<Amount>| {
            i64::from(to.is_some() && from.zip(by).and_then(|(from, by)| from.plus(by).ok()) == to)
        };
        (span.first, span.last, span.rows) =
            (span.first.min(day), span.last.max(day), span.rows + 1);
        span.direction[0] += i64::from((day - before).signum());
        span.direction[1] +=
            leads(balance_before, amount, balance) - leads(balance, amount_before, balance_before);
        Ok(())
    }
}

/// A cell in a spelling that can be read in only one way.
fn respell(field: &Field, kind: Kind, cell: &[u8]) -> Vec<u8> {
    let mut out = Vec::new();
    match (
        kind,
        read_amount(cell, field.notation.decimal),
        crate::value::read_date(cell),
    ) {
        (Kind::Date, _, Some(written)) => written
            .moment(field.notation.order)
            .write_canonical(&mut out),
        (Kind::Amount, Some(written), _) if written.mark == crate::value::Mark::Either => {
            let fourth = if written.amount.parts().1 == 3 {
                "0"
            } else {
                ""
            };
            out = format!("{}{fourth} {}", written.amount, written.currency)
                .trim_end()
                .into();
        }
        _ => out.extend_from_slice(cell),
    }
    out
}
