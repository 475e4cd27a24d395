//! OFX and QFX, as SGML or as XML.
//!
//! A header does not tell which of the two follows, so one scanner reads both: a value is the text
//! after a start tag, and only the ends of aggregates matter.

use jiff::civil::Date;

use super::balance_entries::{BalanceEntries, has_balance_label};
use super::entry::{Entry, append};
use super::writer::{Balance, StatementWriter};
use super::{leading_date, plain_amount};
use crate::error::Result;
use crate::format::text_reader::TextReader;
use crate::format::{Choices, ConcernKind, Contents, Text, TextFormat, TextToRecognise};
use crate::value::words::counted;
use crate::value::{Amount, Currency};
use crate::workers::WorkerPool;

const NAME: &str = "OFX";

/// So many entries that are named as balances are remembered.
const MOST_BALANCE_ENTRIES: usize = 50_000;

pub const FORMAT: TextFormat = TextFormat {
    name: NAME,
    recognises,
    open,
};

fn recognises(text: &TextToRecognise) -> bool {
    let start = text.start.trim_start();
    let has_root = || start.to_ascii_uppercase().contains("<OFX>") || start.contains("<OFX ");
    start.starts_with("OFXHEADER") || (start.starts_with('<') && has_root())
}

fn open(text: &Text, choices: &Choices, pool: &WorkerPool) -> Result<Contents> {
    let text = text.with_known_encoding(choices)?;
    let mut parser = Parser {
        reader: TextReader::new(&text, choices.name, NAME, pool)?,
        out: StatementWriter::new(choices.name, pool)?,
        is_whole: false,
        statement: None,
        transaction: None,
        aggregate: Aggregate::Other,
        trades: 0,
    };
    let mut tag = String::new();
    let mut value = String::new();
    // The header stands before the first tag.
    parser.reader.read_piece([b'<'; 2], &mut value)?;
    loop {
        parser.reader.start_record();
        let line = parser.reader.line();
        if !read_tag(&mut parser.reader, &mut tag, &mut value)? {
            break;
        }
        match tag.strip_prefix('/') {
            Some(name) => parser.end(name)?,
            None => parser.start(&tag, value.trim(), line)?,
        }
    }
    if !parser.is_whole {
        return Err(parser.reader.cut_short("its last tag, </OFX>"));
    }
    if parser.trades > 0 {
        let trades = counted(parser.trades, "transaction");
        let message =
            format!("Only its cash entries are read, and not its {trades} in securities.");
        parser.out.raise(ConcernKind::NotRead, message);
    }
    parser.out.finish(&text.input().path, NAME)
}

/// Reads a tag's name in upper case and the text after it, and returns whether there was one. The
/// reader stands after a `<`, and is left after the next.
fn read_tag(reader: &mut TextReader, name: &mut String, value: &mut String) -> Result<bool> {
    value.clear();
    let mut piece = String::new();
    if reader.read_piece([b'>'; 2], &mut piece)?.is_none() {
        return Ok(false);
    }
    if piece.starts_with("!--") {
        read_on_until("--", reader, &mut piece)?;
    }
    *name = piece
        .split_whitespace()
        .next()
        .unwrap_or("")
        .to_ascii_uppercase();
    loop {
        let has_more = reader.read_piece([b'<'; 2], &mut piece)?.is_some();
        value.push_str(&decode_entities(&piece));
        if !has_more {
            return Ok(true);
        }
        match reader.peek()? {
            Some(b'!') => {
                reader.read_piece([b'>'; 2], &mut piece)?;
                if piece.starts_with("![CDATA[") {
                    read_on_until("]]", reader, &mut piece)?;
                    value.push_str(piece["![CDATA[".len()..].trim_end_matches("]]"));
                } else if piece.starts_with("!--") {
                    read_on_until("--", reader, &mut piece)?;
                }
            }
            Some(b'/' | b'?' | b'A'..=b'Z' | b'a'..=b'z') | None => return Ok(true),
            // SGML writers leave a `<` in a memo as it is.
            Some(_) => value.push('<'),
        }
    }
}

/// Extends `text`, which a `>` has ended, up to a `>` that follows `ending`.
fn read_on_until(ending: &str, reader: &mut TextReader, text: &mut String) -> Result<()> {
    let mut piece = String::new();
    while !text.ends_with(ending) && reader.read_piece([b'>'; 2], &mut piece)?.is_some() {
        text.push('>');
        text.push_str(&piece);
    }
    Ok(())
}

fn decode_entities(text: &str) -> String {
    html_escape::decode_html_entities(text).into_owned()
}

/// What the values that are coming belong to, where that changes their meaning.
#[derive(Clone, Copy, PartialEq)]
enum Aggregate {
    LedgerBalance,
    /// The currency that an amount is in, unlike the one that it was converted from.
    Currency,
    Other,
}

#[derive(Default)]
struct OpenStatement {
    balance: Option<Balance>,
    balance_day: Option<Date>,
    last_entry_day: Option<Date>,
    balance_entries: BalanceEntries,
}

#[derive(Default)]
struct Transaction {
    entry: Entry,
    amount: Option<Amount>,
    is_pending: bool,
}

struct Parser<'a> {
    reader: TextReader<'a>,
    out: StatementWriter<'a>,
    is_whole: bool,
    statement: Option<OpenStatement>,
    transaction: Option<Transaction>,
    aggregate: Aggregate,
    trades: u64,
}

fn is_statement(name: &str) -> bool {
    matches!(name, "STMTRS" | "CCSTMTRS" | "INVSTMTRS")
}

impl Parser<'_> {
    fn start(&mut self, name: &str, value: &str, line: u64) -> Result<()> {
        match name {
            "OFX" => self.is_whole = false,
            _ if is_statement(name) => {
                self.end_statement()?;
                self.statement = Some(OpenStatement::default());
            }
            "STMTTRN" | "STMTTRNP" => {
                self.end_transaction()?;
                self.statement.get_or_insert_default();
                let transaction = self.transaction.insert(Transaction::default());
                transaction.entry.line = line;
                transaction.is_pending = name == "STMTTRNP";
            }
            "LEDGERBAL" => {
                self.end_transaction()?;
                self.aggregate = Aggregate::LedgerBalance;
            }
            "CURRENCY" => self.aggregate = Aggregate::Currency,
            "AVAILBAL" | "BALLIST" | "ORIGCURRENCY" => self.aggregate = Aggregate::Other,
            "INVTRAN" | "LOANSTMTTRN" => self.trades += 1,
            "SEVERITY" if value == "ERROR" => {
                let message = format!("Line {line} says that the bank could not give a statement.");
                self.out.raise(ConcernKind::Incomplete, message);
            }
            _ if value.is_empty() => {}
            _ if self.transaction.is_some() => self.take_for_transaction(name, value, line)?,
            _ => self.take_for_statement(name, value, line),
        }
        Ok(())
    }

    fn end(&mut self, name: &str) -> Result<()> {
        match name {
            "STMTTRN" | "STMTTRNP" | "BANKTRANLIST" | "BANKTRANLISTP" => self.end_transaction()?,
            "LEDGERBAL" | "CURRENCY" => self.aggregate = Aggregate::Other,
            "OFX" => {
                self.end_statement()?;
                self.is_whole = true;
            }
            _ if is_statement(name) => self.end_statement()?,
            _ => {}
        }
        Ok(())
    }

    fn take_for_statement(&mut self, name: &str, value: &str, line: u64) {
        let Some(open) = &mut self.statement else {
            return;
        };
        let statement = &mut self.out.statement;
        match (name, self.aggregate) {
            ("CURDEF", _) => statement.currency = Currency::of_cell(value.as_bytes()),
            ("ACCTID", _) if statement.account.is_empty() => statement.account = value.to_owned(),
            ("DTSTART", _) => statement.first_day = leading_date(value, 4),
            ("DTEND", _) => statement.last_day = leading_date(value, 4),
            ("BALAMT", Aggregate::LedgerBalance) => {
                let currency = statement.currency;
                open.balance = plain_amount(value).map(|amount| Balance {
                    amount,
                    currency,
                    line,
                });
            }
            ("DTASOF", Aggregate::LedgerBalance) => open.balance_day = leading_date(value, 4),
            _ => {}
        }
    }

    fn take_for_transaction(&mut self, name: &str, value: &str, line: u64) -> Result<()> {
        let Some(transaction) = &mut self.transaction else {
            return Ok(());
        };
        let entry = &mut transaction.entry;
        match name {
            "TRNAMT" if transaction.amount.is_some() => {
                return Err(self
                    .reader
                    .malformed_on(line, "a transaction has two amounts"));
            }
            "TRNAMT" => transaction.amount = plain_amount(value),
            "DTPOSTED" => entry.date = leading_date(value, 4),
            "DTAVAIL" => entry.value_date = leading_date(value, 4),
            "DTUSER" | "DTTRAN" => entry.value_date = entry.value_date.or(leading_date(value, 4)),
            "TRNTYPE" => {
                transaction.is_pending |= value == "HOLD";
                entry.kind = value.to_owned();
            }
            "FITID" => entry.entry_id = value.to_owned(),
            "CHECKNUM" | "REFNUM" if !value.trim_matches('0').is_empty() => {
                entry.add_reference(value)
            }
            // The extended name is the same, without the limit of 32 characters.
            "NAME" | "EXTDNAME" => {
                entry.counterparty.clear();
                append(&mut entry.counterparty, value);
            }
            "MEMO" => append(&mut entry.description, value),
            "ACCTID" => entry.counterparty_account = value.to_owned(),
            "CURSYM" if self.aggregate == Aggregate::Currency => {
                entry.currency = Currency::of_cell(value.as_bytes());
            }
            "CORRECTFITID" => {
                let message =
                    format!("Line {line} corrects an earlier entry, which is not taken back.");
                self.out.raise(ConcernKind::Incomplete, message);
            }
            _ => {}
        }
        Ok(())
    }

    fn end_transaction(&mut self) -> Result<()> {
        let Some(Transaction {
            mut entry,
            amount,
            is_pending,
        }) = self.transaction.take()
        else {
            return Ok(());
        };
        let is_empty_balance = amount.is_some_and(Amount::is_zero) && has_balance_label(&entry);
        if is_empty_balance {
            // Such a line may have no real date, and is left out whichever it has.
            entry.date.get_or_insert(Date::ZERO);
        }
        let Some(amount) = amount.filter(|_| is_pending || entry.date.is_some()) else {
            return Err(self
                .reader
                .malformed_on(entry.line, "a transaction lacks its date or amount"));
        };
        entry.amount = amount;
        if is_pending {
            entry.value_date = entry.date.take().or(entry.value_date);
        }
        // Where the name is all that a bank says, it is as much a description as a party.
        if entry.description.is_empty() {
            entry.description.clone_from(&entry.counterparty);
        }
        if let Some(open) = self.statement.as_mut().filter(|_| !is_pending) {
            if !open.balance_entries.add(&entry, self.out.row_count())? {
                open.last_entry_day = open.last_entry_day.max(entry.date);
            }
            if open.balance_entries.count() + self.out.left_out_count() > MOST_BALANCE_ENTRIES {
                let reason = format!("over {MOST_BALANCE_ENTRIES} entries are named as balances");
                return Err(self.reader.malformed_on(entry.line, reason));
            }
        }
        self.out.add(entry)
    }

    fn leave_out_balances(
        &mut self,
        entries: BalanceEntries,
        closing: Option<Balance>,
    ) -> Result<()> {
        for (entry, is_proven) in entries.judged(closing.map(|closing| closing.amount))? {
            if is_proven || (entry.amount.is_zero() && !entry.is_unlikely) {
                self.out.leave_out_balance(entry.row, entry.amount)?;
                continue;
            }
            let message = format!(
                "Line {} is named as a balance, but the other entries do not lead to it, so its {} \
                 counts as an entry.",
                entry.line,
                entry.amount.grouped()
            );
            self.out.raise(ConcernKind::BalanceBreak, message);
        }
        Ok(())
    }

    fn end_statement(&mut self) -> Result<()> {
        self.end_transaction()?;
        let Some(open) = self.statement.take() else {
            return Ok(());
        };
        self.leave_out_balances(open.balance_entries, open.balance)?;
        // Many banks give the balance on the day of the download, whatever days were asked for.
        let statement = &mut self.out.statement;
        let day_after_end = statement.last_day.and_then(|day| day.tomorrow().ok());
        if open.balance_day.is_some()
            && open.last_entry_day <= open.balance_day
            && open.balance_day <= day_after_end.or(open.last_entry_day)
        {
            statement.closing = open.balance;
        }
        self.out.end_statement()
    }
}
