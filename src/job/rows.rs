//! A result's rows as an iterator.
//!
//! A report pushes a group's rows to a writer, and one group may be larger than memory. So the
//! rows are made on a thread of their own, which hands them over in small batches and waits while
//! the caller has not asked for the next.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::{mem, thread, vec};

use super::{Extras, Outcome, ResultCell};
use crate::budget::KIB;
use crate::error::{Error, Result};
use crate::format::Splitter;
use crate::report::{Format, Holds, RowWriter};
use crate::task::Findings;
use crate::workers::without_panic;

/// Two batches exist at a time, which is little beside even the smallest budget.
const BATCH_BYTES: usize = 64 * KIB;

/// The rows are those of a report in this format.
const FORMAT: Format = Format::Csv;

/// Some rows in order, or the error that ends them.
type Batch = Result<Vec<Vec<ResultCell>>>;

impl Outcome {
    /// Returns the names of the cells in [`Outcome::rows`]. There are none for a list without a
    /// header. It fails if the notes beside a saved job cannot be read.
    pub fn columns(&self) -> Result<Vec<String>> {
        let extras = self.saved_extras()?;
        let Some(view) = self.whole() else {
            return Ok(Vec::new());
        };
        match self.findings.report(&view, FORMAT, &extras) {
            Some(report) => Ok(report.header()),
            None => Ok(Vec::new()),
        }
    }

    /// Returns the rows that a CSV report would have, in its order. They are read as they are
    /// asked for, so a result of any size takes little memory. [`Task::Pack`](crate::Task::Pack)
    /// has no rows.
    ///
    /// ```
    /// use tieout::{Compare, Control, Job, Task};
    ///
    /// let files = ["fixtures/accounts-march.csv", "fixtures/accounts-april.csv"];
    /// let mut job = Job::new(Task::Compare(Compare::default()), files);
    /// job.key = vec!["account".into()];
    /// let outcome = job.run(&Control::default())?;
    ///
    /// let columns = outcome.columns()?;
    /// let balance = columns.iter().position(|name| name == "balance").unwrap();
    /// for row in outcome.rows() {
    ///     let row = row?;
    ///     println!("{}: {:?}", row[0].text(), row[balance].amount());
    /// }
    /// # Ok::<(), tieout::Error>(())
    /// ```
    pub fn rows(&self) -> ResultRows {
        let (sender, batches) = mpsc::sync_channel(0);
        let findings = Arc::clone(&self.findings);
        let extras = self.saved_extras();
        thread::spawn(move || {
            let sent = without_panic(|| send_rows(&*findings, &extras?, &sender));
            if let Err(error) = sent {
                // If the iterator has been dropped, nobody is left to tell.
                let _ = sender.send(Err(error));
            }
        });
        ResultRows {
            batches,
            current: vec::IntoIter::default(),
        }
    }
}

/// The rows of a result, from [`Outcome::rows`]. An error is the last item. It keeps the result
/// alive, so it may outlive the [`Outcome`].
#[derive(Debug)]
pub struct ResultRows {
    batches: Receiver<Batch>,
    current: vec::IntoIter<Vec<ResultCell>>,
}

impl Iterator for ResultRows {
    type Item = Result<Vec<ResultCell>>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some(row) = self.current.next() {
                return Some(Ok(row));
            }
            // The channel closes once the thread has sent its last batch.
            match self.batches.recv().ok()? {
                Ok(rows) => self.current = rows.into_iter(),
                Err(error) => return Some(Err(error)),
            }
        }
    }
}

fn send_rows(findings: &dyn Findings, extras: &Extras, sender: &SyncSender<Batch>) -> Result<()> {
    let Some(view) = findings.whole() else {
        return Ok(());
    };
    let Some(report) = findings.report(&view, FORMAT, extras) else {
        return Ok(());
    };
    let mut writer = BatchWriter {
        sender,
        row: Vec::new(),
        rows: Vec::new(),
        bytes: 0,
    };
    let mut splitter = Splitter::default();
    let mut buffer = Vec::new();
    for page in 0..view.store.page_count() {
        view.store
            .each_on_page(page, view.classes, &mut buffer, |group| {
                report.rows(group, &mut splitter, &mut writer)
            })?;
    }
    writer.send()
}

/// Gathers cells into rows, and rows into batches.
struct BatchWriter<'a> {
    sender: &'a SyncSender<Batch>,
    row: Vec<ResultCell>,
    rows: Vec<Vec<ResultCell>>,
    /// The memory that the batch's cells take.
    bytes: usize,
}

impl BatchWriter<'_> {
    /// Waits until the iterator takes the batch. Fails if the iterator has been dropped.
    fn send(&mut self) -> Result<()> {
        self.bytes = 0;
        let rows = mem::take(&mut self.rows);
        self.sender.send(Ok(rows)).map_err(|_| Error::Cancelled)
    }
}

impl RowWriter for BatchWriter<'_> {
    fn cell(&mut self, text: &[u8], holds: Holds, changed: bool) {
        self.bytes += size_of::<ResultCell>() + text.len();
        self.row.push(ResultCell::new(text, holds, changed));
    }

    fn end_row(&mut self) -> Result<()> {
        let next_row = Vec::with_capacity(self.row.len());
        self.rows.push(mem::replace(&mut self.row, next_row));
        if self.bytes >= BATCH_BYTES {
            self.send()?;
        }
        Ok(())
    }
}
