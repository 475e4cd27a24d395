//! BAI2, the cash management format of American banks.

use std::collections::VecDeque;
use std::sync::LazyLock;

use jiff::civil::Date;
use regex::Regex;

use super::entry::{Entry, append};
use super::leading_date;
use super::writer::{Balance, StatementWriter};
use crate::error::Result;
use crate::format::text_reader::TextReader;
use crate::format::{Choices, ConcernKind, Contents, Text, TextFormat, TextToRecognise};
use crate::value::{Amount, Currency};
use crate::workers::WorkerPool;

const NAME: &str = "BAI2";

pub const FORMAT: TextFormat = TextFormat {
    name: NAME,
    recognises,
    open,
};

/// A line this long may have been wrapped within a word.
const USUAL_LINE_WIDTH: usize = 80;

const OPENING_LEDGER: u16 = 10;
const CLOSING_LEDGER: u16 = 15;

fn recognises(text: &TextToRecognise) -> bool {
    static FILE_HEADER: LazyLock<Regex> = LazyLock::new(|| {
        let fields = r"^01,[^,\n]*,[^,\n]*,[0-9]{6,8},[0-9:]*,";
        let end = r"/ *([\r\n]|02,|88,|$)|,[0-9]*,[0-9]*,[23] *[\r\n]";
        Regex::new(&format!(r"{fields}[^\n]*?({end})")).expect("the pattern is valid")
    });
    let start = text.start.trim_start();
    let is_named = matches!(text.ending, "bai" | "bai2");
    start.starts_with("01,") && (is_named || FILE_HEADER.is_match(start))
}

/// Returns whether a text starts a record. An entry's text may hold slashes, commas and line
/// breaks, so it takes the shape of the first fields to tell.
fn starts_record(text: &str) -> bool {
    static START: LazyLock<Regex> = LazyLock::new(|| {
        let shapes = [
            "01,[^,]*,[^,]*,[0-9]{6,8},",
            "02,[^,]*,[^,]*,[1-4]?,",
            "03,[^,]*,([A-Za-z]{3})? *(,|$)",
            "16,[0-9]{3},",
            "(49|98|99),[-+]?[0-9]* *(,|$)",
            "88,",
        ];
        Regex::new(&format!("^({})", shapes.join("|"))).expect("the pattern is valid")
    });
    START.is_match(text)
}

fn open(text: &Text, choices: &Choices, pool: &WorkerPool) -> Result<Contents> {
    let text = text.with_known_encoding(choices)?;
    let mut parser = Parser {
        reader: TextReader::new(&text, choices.name, NAME, pool)?,
        out: StatementWriter::new(choices.name, pool)?,
        depth: 0,
        control_totals: [Amount::ZERO; 3],
        group: Group::default(),
    };
    let mut record: Option<Record> = None;
    let mut piece = String::new();
    let mut is_line_start = true;
    loop {
        let line = parser.reader.line();
        let end = parser.reader.read_piece([b'/', b'\n'], &mut piece)?;
        let text = piece.trim_matches(|character: char| character < ' ');
        let trimmed = text.trim_start();
        let is_continuation = trimmed.starts_with("88,");
        if starts_record(trimmed) && !is_continuation {
            if let Some(record) = record.replace(Record::new(trimmed, line)) {
                parser.take(record)?;
            }
            parser.reader.start_record();
        } else if let Some(record) = &mut record {
            if is_continuation {
                record.pieces.push_back(Piece::new(trimmed));
            } else if !trimmed.is_empty() || (!is_line_start && end == Some(b'/')) {
                record.extend(if is_line_start { ' ' } else { '/' }, text);
            }
        }
        if let Some(last) = record.as_mut().and_then(|record| record.pieces.back_mut()) {
            last.may_end_in_word &= end != Some(b'/');
        }
        is_line_start = end == Some(b'\n');
        if end.is_none() {
            break;
        }
    }
    let is_empty = record.is_none();
    if let Some(record) = record {
        parser.take(record)?;
    }
    if parser.depth > 0 || is_empty {
        return Err(parser.reader.cut_short("its last record, 99"));
    }
    parser.out.finish(&text.input().path, NAME)
}

/// What a record or one of its continuations holds after its code.
struct Piece {
    text: String,
    /// The offset of the next field, which is past the end once all are read.
    next: usize,
    may_end_in_word: bool,
}

impl Piece {
    fn new(record: &str) -> Piece {
        Piece {
            text: record["88,".len()..].to_owned(),
            next: 0,
            may_end_in_word: record.len() >= USUAL_LINE_WIDTH,
        }
    }
}

/// A record with its continuations, of which the fields are taken one by one.
struct Record {
    code: String,
    line: u64,
    pieces: VecDeque<Piece>,
}

impl Record {
    fn new(text: &str, line: u64) -> Record {
        Record {
            code: text[..2].to_owned(),
            line,
            pieces: VecDeque::from([Piece::new(text)]),
        }
    }

    /// Adds what turns out to be more of the last piece's text.
    fn extend(&mut self, separator: char, text: &str) {
        if let Some(last) = self.pieces.back_mut() {
            last.text.push(separator);
            last.text.push_str(text);
        }
    }

    /// Returns the next field. Those that a record leaves out are blank.
    fn field(&mut self) -> String {
        let Some(piece) = self.pieces.front_mut() else {
            return String::new();
        };
        let field = piece.text[piece.next..].split(',').next().unwrap_or("");
        piece.next += field.len() + 1;
        let field = field.trim().to_owned();
        if piece.next > piece.text.len() {
            self.pieces.pop_front();
        }
        field
    }

    fn skip_fields(&mut self, count: usize) {
        for _ in 0..count {
            if self.pieces.is_empty() {
                return;
            }
            self.field();
        }
    }

    /// Returns whether the next field is the first of a continuation.
    fn is_at_continuation(&self) -> bool {
        self.pieces.front().is_some_and(|piece| piece.next == 0)
    }

    /// Returns a field that counts cents or the like. A blank is zero.
    fn units(&mut self) -> Option<i128> {
        match &self.field()[..] {
            "" => Some(0),
            digits => digits.parse::<i64>().ok().map(i128::from),
        }
    }

    /// Passes over the fields that say when funds are available, and returns any value date.
    fn funds(&mut self) -> Option<Option<Date>> {
        match &self.field().to_ascii_uppercase()[..] {
            "" | "Z" | "0" | "1" | "2" => {}
            "S" => self.skip_fields(3),
            "V" => {
                let date = leading_date(&self.field(), 2);
                self.skip_fields(1);
                return Some(date);
            }
            "D" => {
                let distributions: u16 = self.field().parse().ok()?;
                self.skip_fields(2 * usize::from(distributions));
            }
            _ => return None,
        }
        Some(None)
    }

    /// Returns all that is left, which may hold commas.
    fn text(self) -> String {
        let mut text = String::new();
        for piece in self.pieces {
            text.push_str(&piece.text[piece.next..]);
            if !piece.may_end_in_word {
                text.push(' ');
            }
        }
        text
    }
}

#[derive(Default)]
struct Group {
    date: Option<Date>,
    currency: Currency,
    /// It was made before its day was over.
    is_interim: bool,
}

struct Parser<'a> {
    reader: TextReader<'a>,
    out: StatementWriter<'a>,
    /// How many of a file, a group and an account are open.
    depth: usize,
    /// For each of those, the sum of all amounts so far, whichever way they go.
    control_totals: [Amount; 3],
    group: Group,
}

impl Parser<'_> {
    fn take(&mut self, mut record: Record) -> Result<()> {
        let (depth_before, depth_after) = match &record.code[..] {
            "01" => (0, 1),
            "02" => (1, 2),
            "03" => (2, 3),
            "16" => (3, 3),
            "49" => (3, 2),
            "98" => (2, 1),
            _ => (1, 0),
        };
        let line = record.line;
        let code = record.code.clone();
        if self.depth != depth_before {
            let reason = format!("a record {code} is out of place, or one before it is missing");
            return Err(self.reader.malformed_on(line, reason));
        }
        self.depth = depth_after;
        let is_sound = match &code[..] {
            "01" => true,
            "02" => self.start_group(&mut record),
            "03" => self.start_account(&mut record)?,
            "16" => self.take_entry(record)?,
            _ => self.end_level(&mut record)?,
        };
        if !is_sound {
            let reason = format!("a record {code} has a code, a date or an amount that is none");
            return Err(self.reader.malformed_on(line, reason));
        }
        Ok(())
    }

    // Each of these returns whether the record's fields are sound.

    fn start_group(&mut self, record: &mut Record) -> bool {
        record.skip_fields(2);
        let purpose = match &record.field()[..] {
            "2" => Some("takes back what was sent before"),
            "4" => Some("is only a test"),
            _ => None,
        };
        if let Some(purpose) = purpose {
            let message = format!(
                "The group at line {} {purpose}, and is read as entries.",
                record.line
            );
            self.out.raise(ConcernKind::Incomplete, message);
        }
        let date = leading_date(&record.field(), 2);
        record.skip_fields(1);
        self.group = Group {
            date,
            currency: currency_or(&record.field(), Currency::named("USD")),
            is_interim: matches!(&record.field()[..], "1" | "3"),
        };
        date.is_some()
    }

    fn start_account(&mut self, record: &mut Record) -> Result<bool> {
        let statement = &mut self.out.statement;
        statement.account = record.field();
        statement.currency = currency_or(&record.field(), self.group.currency);
        statement.first_day = self.group.date;
        statement.last_day = self.group.date;
        statement.is_interim = self.group.is_interim;
        while !record.pieces.is_empty() {
            let code = record.field();
            if code.is_empty() {
                continue;
            }
            let amount = record.field();
            let (Ok(code), Ok(units)) = (code.parse::<u16>(), amount.parse::<i64>()) else {
                // A balance that the bank does not know has no amount.
                if amount.is_empty() {
                    record.skip_fields(2);
                    continue;
                }
                return Ok(false);
            };
            let balance = Some(Balance {
                amount: self.count(units.into())?,
                currency: self.out.statement.currency,
                line: record.line,
            });
            match code {
                OPENING_LEDGER => self.out.statement.opening = balance,
                CLOSING_LEDGER => self.out.statement.closing = balance,
                _ => {}
            }
            // A balance has no count and no funds, and some banks end a line without their commas.
            if code >= 100 || !record.is_at_continuation() {
                record.skip_fields(1);
                if record.funds().is_none() {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    fn take_entry(&mut self, mut record: Record) -> Result<bool> {
        let kind = record.field();
        let (Some(units), Some(value_date)) = (record.units(), record.funds()) else {
            return Ok(false);
        };
        let amount = self.count(units)?;
        let amount = match kind.parse::<u16>() {
            Ok(100..=399 | 720..=728 | 920..=959) => amount,
            Ok(400..=699 | 760 | 960..=999) => -amount,
            // It is a message, and moves no money.
            Ok(890) => return Ok(true),
            _ => {
                let reason = "an entry's type code is neither a credit's nor a debit's";
                return Err(self.reader.malformed_on(record.line, reason));
            }
        };
        let mut entry = Entry {
            line: record.line,
            date: self.group.date,
            value_date,
            amount,
            kind,
            entry_id: record.field(),
            ..Entry::default()
        };
        let reference = record.field();
        if !reference.trim_matches('0').is_empty() {
            entry.add_reference(&reference);
        }
        append(&mut entry.description, &record.text());
        self.out.add(entry)?;
        Ok(true)
    }

    /// Takes the trailer of an account, a group or a file.
    fn end_level(&mut self, record: &mut Record) -> Result<bool> {
        let found = std::mem::take(&mut self.control_totals[self.depth]);
        let Some(stated) = record.units() else {
            return Ok(false);
        };
        let stated = Amount::new(stated, 0);
        if stated != found {
            self.out
                .raise_mismatch(record.line, "the control total", stated, found);
        }
        // Going on with the stated total tells of each fault just once.
        if let Some(outer) = self.depth.checked_sub(1) {
            self.control_totals[outer] = self.control_totals[outer].plus(stated)?;
        }
        if record.code == "49" {
            self.out.end_statement()?;
        }
        Ok(true)
    }

    /// Adds units to the account's control total, and returns them as money.
    fn count(&mut self, units: i128) -> Result<Amount> {
        self.control_totals[2] = self.control_totals[2].plus(Amount::new(units, 0))?;
        let decimals = self
            .out
            .statement
            .currency
            .with_decimals(Amount::ZERO)
            .scale();
        Ok(Amount::new(units, decimals))
    }
}

fn currency_or(field: &str, otherwise: Currency) -> Currency {
    match field {
        "" => otherwise,
        code => Currency::of_cell(code.as_bytes()),
    }
}
