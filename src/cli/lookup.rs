//! `tieout lookup`

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use jiff::tz::TimeZone;

use super::flags::Flags;
use super::{Exit, console};
use crate::budget::{Budget, MIB};
use crate::control::Control;
use crate::error::{Error, Result};
use crate::format::delimited::decode;
use crate::lookup::{self, Catalog, Gist, Inquiry, Picked, Reason, Reply, SetAside};
use crate::reading::{Expectation, Reading, Source};
use crate::report::{self, AnswerCounts, AnswerForm, AnswerWriter, Destination, Format};
use crate::table::Table;
use crate::value::words::{counted, first_few, grouped};
use crate::workers::WorkerPool;

/// A ticket is read whole, so a larger text is refused. No one writes a ticket of this size.
const MOST_TICKET_BYTES: usize = 4 * MIB;

/// A long log may have thousands of figures. JSON lists them all.
const MOST_FIGURES_SHOWN: usize = 20;

const AFTER_HELP: &str = "\
Examples:
  tieout lookup deleted/ u-17 u-18
  tieout lookup deleted/ --ticket ticket.txt --reply

Exit code: 0 if every ID is in the set, 1 if some is not or a ticket has
none, 2 if it cannot tell.";

/// Say whether IDs are in a packed set or dataset
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Arguments {
    /// A .dat file, or a dataset's folder
    set: PathBuf,
    #[arg(value_name = "ID", required_unless_present_any = ["from", "ticket"])]
    ids: Vec<String>,
    /// Read more IDs from this file, one a line; - is standard input
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// The column of that file which holds the IDs
    #[arg(long, value_name = "COL", requires = "from")]
    key: Option<String>,
    /// Find the IDs in this free text, such as a ticket or a log; - is standard input
    #[arg(long, value_name = "FILE", conflicts_with = "from")]
    ticket: Option<PathBuf>,
    /// Print the answers as a reply to a customer
    #[arg(long, conflicts_with = "from")]
    reply: bool,
    /// Ask only this entity type [default: all]
    #[arg(long, value_name = "NAME")]
    entity: Option<String>,
    /// Write the answers to this .csv file
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Print the answers as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: Flags<Reading>,
    #[command(flatten)]
    budget: Flags<Budget>,
}

impl Arguments {
    pub fn run(&self) -> Result<Exit> {
        let picked = Picked::new(&self.set);
        let id_file = self.reading.sources(self.from.as_slice())?.pop();
        if let Some(path) = &self.output {
            self.check_output(path, id_file.as_ref())?;
        }
        let catalog = Catalog::open(&picked.path, self.entity.as_deref())?;
        let counts = if self.ticket.is_some() || self.reply {
            self.answer_ticket(&catalog)?
        } else {
            self.answer_batch(&catalog, id_file)?
        };
        say_summary(&counts, &catalog, &picked);
        if counts.asked_ids > 0 && counts.deleted_ids == counts.asked_ids {
            Ok(Exit::Done)
        } else {
            Ok(Exit::Differences)
        }
    }

    /// Answers for the IDs in the ticket, if there is one, and for those given as arguments.
    fn answer_ticket(&self, catalog: &Catalog) -> Result<AnswerCounts> {
        let text = match &self.ticket {
            Some(path) => read_ticket(path)?,
            None => String::new(),
        };
        let inquiry = Inquiry {
            catalogs: vec![catalog],
            unreadable: Vec::new(),
            entity: self.entity.as_deref(),
        };
        let mut replies = inquiry.replies(&text, &self.ids);
        replies
            .set_aside
            .retain(|part| !self.ids.contains(&part.text));
        if let Some(path) = &self.output {
            report::write_whole(path, |file| report::write_replies(&replies.all, file))?;
        }
        if self.json {
            console::print_json(&report::replies_json(&replies, catalog))?;
        } else if self.reply {
            let reply = lookup::customer_reply(&replies.all, &TimeZone::system());
            console::print_lines(reply.lines().map(str::to_owned))?;
        } else if self.output.is_none() {
            console::print_lines(replies.all.iter().map(Reply::sentence))?;
        }
        say_set_aside(&replies.set_aside);
        let deleted = replies
            .all
            .iter()
            .filter(|reply| reply.gist() == Gist::Deleted);
        Ok(AnswerCounts {
            asked_ids: replies.all.len() as u64,
            deleted_ids: deleted.count() as u64,
        })
    }

    /// Answers for the IDs given as arguments, and for those in a file of any size.
    fn answer_batch(&self, catalog: &Catalog, id_file: Option<Source>) -> Result<AnswerCounts> {
        let pool = WorkerPool::new(&self.budget.budget()?, &Control::default())?;
        let table = match &id_file {
            Some(source) => Some(self.open_id_file(source, &pool)?),
            None => None,
        };

        let answer = |printed: &mut (dyn Write + Send), file: Option<&mut Destination>| {
            let mut outputs = Vec::new();
            let printed = Destination {
                out: printed,
                path: Path::new("standard output"),
            };
            if self.json {
                outputs.push((AnswerForm::Json, printed));
            } else if file.is_none() {
                outputs.push((AnswerForm::Sentences, printed));
            }
            if let Some(file) = file {
                let file = Destination {
                    out: &mut *file.out,
                    path: file.path,
                };
                outputs.push((AnswerForm::Csv, file));
            }
            let mut writer = AnswerWriter::new(catalog, outputs)?;
            writer.answer(&self.ids)?;
            if let Some(table) = &table {
                writer.answer_table(table, table.id_column(self.key.as_slice())?, &pool)?;
            }
            writer.finish()
        };
        console::print(|out| match &self.output {
            Some(path) => report::write_whole(path, |file| answer(out, Some(file))),
            None => answer(out, None),
        })
    }

    fn check_output(&self, path: &Path, id_file: Option<&Source>) -> Result<()> {
        let mut inputs = Vec::new();
        inputs.extend(id_file.cloned());
        inputs.extend(self.ticket.iter().map(Source::new));
        inputs.push(Source::new(&self.set));
        report::check_output(path, &inputs)?;
        match Format::of(path)? {
            Format::Csv | Format::Stream => Ok(()),
            _ => Err(Error::file(path.display(), "must end in .csv")),
        }
    }

    /// Opens the file of IDs and reads it through, so that a fault comes before the first answer.
    fn open_id_file(&self, source: &Source, pool: &WorkerPool) -> Result<Table> {
        let key = self.key.as_slice();
        let expect = Expectation {
            names: key.to_vec(),
            list: true,
            keep_list: true,
            only_columns: key.to_vec(),
        };
        let mut table = Table::open(source, &expect, pool)?;
        table.id_column(key)?;
        let rows = table.check_all(pool)?;
        if rows == 0 && self.ids.is_empty() {
            return Err(Error::Setting("there are no IDs to look up".into()));
        }
        Ok(table)
    }
}

/// Reads a ticket from a file or from standard input, in the encoding that it seems to have.
fn read_ticket(path: &Path) -> Result<String> {
    let input: Box<dyn Read> = if Source::new(path).is_standard_input() {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(path).map_err(Error::io("open", path))?)
    };
    let mut bytes = Vec::new();
    let mut limited = input.take(MOST_TICKET_BYTES as u64 + 1);
    limited
        .read_to_end(&mut bytes)
        .map_err(Error::io("read", path))?;
    if bytes.len() > MOST_TICKET_BYTES {
        let reason = "is too large for a ticket. Give a list of IDs with --from";
        return Err(Error::file(path.display(), reason));
    }
    let encoding = if str::from_utf8(&bytes).is_ok() {
        encoding_rs::UTF_8
    } else {
        let detected = decode::detect(&bytes[..]).map_err(Error::io("read", path))?;
        detected.unwrap_or(encoding_rs::UTF_8)
    };
    // A byte order mark overrules the encoding.
    let (text, _, _) = encoding.decode(&bytes);
    Ok(text.into_owned())
}

fn say_set_aside(set_aside: &[SetAside]) {
    if set_aside.is_empty() {
        return;
    }
    let figure_count = set_aside
        .iter()
        .take_while(|part| part.reason != Reason::Word)
        .count();
    let mut descriptions: Vec<_> = set_aside.iter().map(SetAside::description).collect();
    let rest = descriptions.split_off(figure_count.min(MOST_FIGURES_SHOWN));
    if !rest.is_empty() {
        descriptions.push(first_few(&rest, rest.len() as u64));
    }
    console::say(&format!("Not taken for IDs: {}.", descriptions.join(", ")));
    console::say("  To look one up after all, add it as an argument.");
}

fn say_summary(counts: &AnswerCounts, catalog: &Catalog, picked: &Picked) {
    if let Some(note) = picked.note() {
        console::say(&note);
    }
    if counts.asked_ids == 0 {
        console::say("No ID was found in the ticket.");
    } else {
        console::say(&format!(
            "{} of {} in {}.",
            grouped(counts.deleted_ids),
            counted(counts.asked_ids, "ID"),
            catalog.title()
        ));
    }
    for age in catalog.ages(None) {
        console::say(&format!("  {}: {}", age.entity, age.description()));
    }
    for warning in catalog.ages(None).filter_map(|age| age.warning()) {
        console::say(&format!("Warning: {warning}"));
    }
}
