//! SWIFT MT940 statements and MT942 interim reports.
//!
//! Whatever stands around the fields, such as SWIFT's blocks or a bank's own header, is passed
//! over.

use std::sync::LazyLock;

use jiff::civil::Date;
use regex::Regex;

use super::entry::{Entry, append};
use super::writer::{Balance, StatementWriter};
use super::{PageBreak, leading_date, narrative, plain_amount};
use crate::error::Result;
use crate::format::text_reader::TextReader;
use crate::format::{Choices, Contents, Text, TextFormat, TextToRecognise};
use crate::value::Currency;
use crate::workers::WorkerPool;

const NAME: &str = "MT940";

pub const FORMAT: TextFormat = TextFormat {
    name: NAME,
    recognises,
    open,
};

const TAGS: [&str; 22] = [
    "20", "21", "25", "25P", "28", "28C", "13", "13D", "34F", "60", "60F", "60M", "61", "62",
    "62F", "62M", "64", "65", "86", "90C", "90D", "NS",
];

/// The width of an entry's reference.
const REFERENCE_WIDTH: usize = 16;

/// Some German banks part their lines with this.
const OLD_LINE_BREAK: &str = "@@";

fn recognises(text: &TextToRecognise) -> bool {
    let lines = text
        .start
        .split(['\n', '\r'])
        .flat_map(|line| line.split(OLD_LINE_BREAK));
    let tags: Vec<&str> = lines.filter_map(|line| Some(split_tag(line)?.0)).collect();
    let has = |prefixes: &[&str]| {
        tags.iter()
            .any(|tag| prefixes.iter().any(|prefix| tag.starts_with(prefix)))
    };
    if text.start.trim_start().starts_with(":20:") {
        return has(&["25"]) || matches!(text.ending, "sta" | "mt940" | "mt942" | "940" | "942");
    }
    has(&["25"]) && has(&["60", "61", "34F"])
}

/// Returns the tag with which a line starts a field, and the rest of the line.
fn split_tag(line: &str) -> Option<(&str, &str)> {
    let line = line.rsplit_once("{4:").map_or(line, |(_, fields)| fields);
    let line =
        line.trim_start_matches(|character: char| character <= ' ' || character == '\u{feff}');
    let (tag, rest) = line.strip_prefix(':')?.split_once(':')?;
    TAGS.contains(&tag).then_some((tag, rest))
}

/// Returns whether a line is the dash that ends a message.
fn is_end_of_message(line: &str) -> bool {
    let rest = line.strip_prefix('-');
    rest.is_some_and(|rest| rest.starts_with('}') || rest.chars().all(|character| character <= ' '))
}

fn open(text: &Text, choices: &Choices, pool: &WorkerPool) -> Result<Contents> {
    let text = text.with_known_encoding(choices)?;
    let has_old_breaks = text.first_characters()?.contains("@@:25:");
    let mut parser = Parser {
        reader: TextReader::new(&text, choices.name, NAME, pool)?,
        out: StatementWriter::new(choices.name, pool)?,
        field: None,
        entry: None,
        state: State::Outside,
        has_statement: false,
    };
    let mut line = String::new();
    while let Some(number) = parser.reader.read_line(&mut line)? {
        if has_old_breaks {
            line.split(OLD_LINE_BREAK)
                .try_for_each(|line| parser.take_line(line, number))?;
        } else {
            parser.take_line(&line, number)?;
        }
    }
    parser.end_field()?;
    if !parser.end_statement()? {
        return Err(parser
            .reader
            .cut_short("the closing balance of its last statement"));
    }
    let format = if parser.has_statement { NAME } else { "MT942" };
    parser.out.finish(&text.input().path, format)
}

struct Field {
    tag: String,
    line: u64,
    lines: Vec<String>,
}

/// A `:61:`, and what has been found about it since.
struct OpenEntry {
    entry: Entry,
    /// It counts only after the references in the narrative, since banks cut it to 16 characters.
    reference: String,
    narrative: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Outside,
    /// A statement has started, and has not shown its end yet.
    Open,
    Complete,
}

struct Parser<'a> {
    reader: TextReader<'a>,
    out: StatementWriter<'a>,
    field: Option<Field>,
    entry: Option<OpenEntry>,
    state: State,
    /// Some message is an MT940.
    has_statement: bool,
}

impl Parser<'_> {
    fn take_line(&mut self, line: &str, number: u64) -> Result<()> {
        if let Some((tag, rest)) = split_tag(line).filter(|_| !self.is_rest_of_time(line)) {
            self.end_field()?;
            // A narrative may come in any number of fields, which all wait for the entry's end.
            if tag != "86" {
                self.reader.start_record();
            }
            self.field = Some(Field {
                tag: tag.to_owned(),
                line: number,
                lines: vec![rest.to_owned()],
            });
        } else if is_end_of_message(line) {
            self.end_field()?;
            // An interim report need not have totals, so its dash is all that shows it to be whole.
            if self.state == State::Open && self.out.statement.opening.is_none() {
                self.state = State::Complete;
            }
        } else if let Some(field) = &mut self.field {
            field.lines.push(line.to_owned());
        }
        Ok(())
    }

    /// A narrative that wraps within `10:20:30` has a line that starts like a field.
    fn is_rest_of_time(&self, line: &str) -> bool {
        let narrative = self.field.as_ref().filter(|field| field.tag == "86");
        let above = narrative.and_then(|field| field.lines.last());
        let is_seconds = matches!(
            line.as_bytes(),
            [b':', ..=b'5', _, b':', b'0'..=b'5', b'0'..=b'9', ..]
        );
        let is_statement_open = self.state == State::Open && self.out.statement.opening.is_some();
        is_seconds
            && is_statement_open
            && above.is_some_and(|above| above.ends_with(|last: char| last.is_ascii_digit()))
    }

    fn end_field(&mut self) -> Result<()> {
        let Some(mut field) = self.field.take() else {
            return Ok(());
        };
        if let ("86" | "NS", Some(open)) = (&field.tag[..], &mut self.entry) {
            if field.tag == "86" {
                open.narrative.append(&mut field.lines);
            } else {
                append(&mut open.entry.remarks, &field.lines.join(" "));
            }
            return Ok(());
        }
        self.end_entry()?;
        let text = field.lines[0].trim();
        match &field.tag[..] {
            "20" => self.start_statement(field.line)?,
            "25" | "25P" => {
                if self.state != State::Open {
                    self.start_statement(field.line)?;
                }
                self.out.statement.account = text.to_owned();
            }
            "34F" => self.out.statement.currency = currency_at_start(text),
            "60" | "60F" | "60M" => self.take_opening(&field)?,
            "61" => self.take_entry(&field)?,
            "62" | "62F" | "62M" => {
                let (balance, date) = self.balance(&field)?;
                let statement = &mut self.out.statement;
                statement.closing = Some(balance);
                statement.last_day = date;
                statement.break_after =
                    (field.tag == "62M").then_some(PageBreak::AtBalance(balance.amount));
                self.state = State::Complete;
            }
            "90C" | "90D" => self.take_total(&field)?,
            _ => {}
        }
        Ok(())
    }

    fn start_statement(&mut self, line: u64) -> Result<()> {
        let was_statement = self.out.statement.opening.is_some();
        if self.state == State::Open && !was_statement {
            self.state = State::Complete;
        }
        if !self.end_statement()? {
            return Err(self
                .reader
                .malformed_on(line, "the statement above has no closing balance"));
        }
        self.state = State::Open;
        Ok(())
    }

    /// Returns false if the statement lacks its end.
    fn end_statement(&mut self) -> Result<bool> {
        if self.state != State::Complete {
            return Ok(self.state == State::Outside);
        }
        self.end_entry()?;
        let statement = &mut self.out.statement;
        statement.is_interim = statement.closing.is_none();
        statement.is_report = statement.is_interim;
        self.has_statement |= !statement.is_interim;
        self.state = State::Outside;
        self.out.end_statement()?;
        Ok(true)
    }

    fn take_opening(&mut self, field: &Field) -> Result<()> {
        // A further page need not repeat the account.
        if self.out.statement.opening.is_some() {
            let account = self.out.statement.account.clone();
            self.start_statement(field.line)?;
            self.out.statement.account = account;
        }
        let (balance, date) = self.balance(field)?;
        let statement = &mut self.out.statement;
        statement.opening = Some(balance);
        statement.currency = balance.currency;
        statement.first_day = date;
        statement.break_before =
            (field.tag == "60M").then_some(PageBreak::AtBalance(balance.amount));
        self.state = State::Open;
        Ok(())
    }

    /// Reads a field such as `C260331EUR1234,5`. Some banks leave the currency out.
    fn balance(&mut self, field: &Field) -> Result<(Balance, Option<Date>)> {
        let read = || {
            let (mark, rest) = field.lines[0].trim().split_at_checked(1)?;
            let (date, rest) = rest.split_at_checked(6)?;
            let currency = match currency_at_start(rest) {
                Currency::UNSTATED => self.out.statement.currency,
                stated => stated,
            };
            let amount = plain_amount(number_at_start(
                rest.trim_start_matches(char::is_alphabetic),
            ))?;
            let amount = match mark {
                "C" => amount,
                "D" => -amount,
                _ => return None,
            };
            let line = field.line;
            Some((
                Balance {
                    amount,
                    currency,
                    line,
                },
                leading_date(date, 2),
            ))
        };
        read().ok_or_else(|| {
            self.reader
                .malformed_on(field.line, "a balance lacks its mark, date or amount")
        })
    }

    fn take_entry(&mut self, field: &Field) -> Result<()> {
        if self.state == State::Outside || self.out.statement.closing.is_some() {
            return Err(self
                .reader
                .malformed_on(field.line, "an entry stands outside any statement"));
        }
        self.state = State::Open;
        let Some(entry) = read_entry(field) else {
            return Err(self
                .reader
                .malformed_on(field.line, "an entry lacks its date, mark or amount"));
        };
        self.entry = Some(entry);
        Ok(())
    }

    fn end_entry(&mut self) -> Result<()> {
        let Some(OpenEntry {
            mut entry,
            reference,
            narrative,
        }) = self.entry.take()
        else {
            return Ok(());
        };
        let details = entry.remarks.clone();
        // Some banks give the other party's account and name in place of the reference and its
        // details, and start the narrative with both.
        let party = format!("{reference} {details}");
        let is_party =
            !details.is_empty() && narrative.first().is_some_and(|first| first.trim() == party);
        if is_party {
            entry.counterparty = std::mem::take(&mut entry.remarks);
            entry.counterparty_account.clone_from(&reference);
        } else if is_shaped_as_iban(&details) {
            entry.counterparty_account = std::mem::take(&mut entry.remarks);
        }
        let narrative = &narrative[usize::from(is_party)..];
        narrative::read(narrative, &self.out.statement.account, &mut entry);
        // These only say that the narrative has the reference.
        let is_pointer = matches!(
            reference.trim_end_matches('+'),
            "EREF" | "KREF" | "MARF" | "PREF"
        );
        if !is_pointer && !is_party && !entry.reference.starts_with(&reference) {
            entry.add_reference(&reference);
        }
        if entry.description.is_empty() && entry.counterparty.is_empty() {
            entry.description = std::mem::take(&mut entry.remarks);
        }
        self.out.add(entry)
    }

    /// Takes a field such as `3EUR120,5`: a number of entries and their sum.
    fn take_total(&mut self, field: &Field) -> Result<()> {
        let after_count = field.lines[0].trim_start_matches(|digit: char| digit.is_ascii_digit());
        let sum = number_at_start(after_count.trim_start_matches(char::is_alphabetic));
        let Some(sum) = plain_amount(sum) else {
            return Err(self
                .reader
                .malformed_on(field.line, "a total has no amount"));
        };
        if field.tag == "90C" {
            self.out
                .check_turnover(field.line, "the sum of credits", sum, |turnover| {
                    turnover.credits
                });
        } else {
            self.out
                .check_turnover(field.line, "the sum of debits", sum, |turnover| {
                    turnover.debits
                });
        }
        if self.out.statement.opening.is_none() {
            self.state = State::Complete;
        }
        Ok(())
    }
}

fn is_shaped_as_iban(text: &str) -> bool {
    static SHAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new("^[A-Z]{2}[0-9]{2}[A-Z0-9]{4}[0-9]{7}[A-Z0-9]{0,19}$")
            .expect("the pattern is valid")
    });
    SHAPE.is_match(text)
}

fn currency_at_start(text: &str) -> Currency {
    let code = text
        .get(..3)
        .filter(|code| code.bytes().all(|byte| byte.is_ascii_alphabetic()));
    code.map_or(Currency::UNSTATED, |code| {
        Currency::of_cell(code.as_bytes())
    })
}

/// The end of the message may follow on the same line.
fn number_at_start(text: &str) -> &str {
    let text = text.trim_start();
    let end = text.find(|character| !matches!(character, '0'..='9' | ',' | '.'));
    &text[..end.unwrap_or(text.len())]
}

fn read_entry(field: &Field) -> Option<OpenEntry> {
    static LAYOUT: LazyLock<Regex> = LazyLock::new(|| {
        let dates = r"(?<value>[0-9]{6})(?<booked>[0-9]{4})? *";
        let amount = r"(?<mark>[RE]?[CD])[A-Z]? *(?<amount>[0-9,.]+)";
        Regex::new(&format!("^ *{dates}{amount}(?<kind>.{{0,4}})(?<rest>.*)"))
            .expect("the pattern is valid")
    });
    let found = LAYOUT.captures(&field.lines[0])?;
    let value_date = leading_date(&found["value"], 2)?;
    let booked = found
        .name("booked")
        .map(|day| day.as_str())
        .filter(|day| *day != "0000");
    let date = match booked {
        Some(month_and_day) => nearest_date(month_and_day, value_date)?,
        None => value_date,
    };
    let amount = plain_amount(&found["amount"])?;
    // `RC` takes a credit back, and `EC` is one that is only expected.
    let mark = &found["mark"];
    let (reference, entry_id) = found["rest"]
        .split_once("//")
        .unwrap_or((&found["rest"], ""));
    let mut entry = Entry {
        line: field.line,
        date: (!mark.starts_with('E')).then_some(date),
        value_date: Some(value_date),
        amount: if matches!(mark, "D" | "ED" | "RC") {
            -amount
        } else {
            amount
        },
        kind: found["kind"].trim().to_owned(),
        entry_id: entry_id.trim().to_owned(),
        ..Entry::default()
    };
    append(&mut entry.remarks, &field.lines[1..].join(" "));
    // Some banks pad the reference to its width, and go on with a name.
    let padded = reference.split_at_checked(REFERENCE_WIDTH);
    let (reference, name) = padded
        .filter(|(reference, _)| reference.ends_with("  "))
        .unwrap_or((reference, ""));
    append(&mut entry.counterparty, name);
    Some(OpenEntry {
        entry,
        reference: reference.trim().to_owned(),
        narrative: Vec::new(),
    })
}

/// The booking date has no year, and may lie on either side of the value date.
fn nearest_date(month_and_day: &str, value_date: Date) -> Option<Date> {
    let years = [0, -1, 1].map(|offset| value_date.year() + offset);
    let dates = years
        .iter()
        .filter_map(|year| leading_date(&format!("{year}{month_and_day}"), 4));
    dates.min_by_key(|date| date.duration_since(value_date).abs())
}
