//! ISO 20022 camt.052, camt.053 and camt.054, in any version.
//!
//! The versions differ in their namespace and in a few wrappers, so elements go by name alone.

use jiff::civil::Date;

use super::camt_entry::{money, read_entry};
use super::writer::{Balance, StatementWriter, Turnover};
use super::{PageBreak, leading_date, plain_amount};
use crate::error::Result;
use crate::format::text_reader::TextReader;
use crate::format::xml::{self, Tag, Xml};
use crate::format::{Choices, Contents, Text, TextFormat, TextToRecognise};
use crate::value::{Amount, Currency};
use crate::workers::WorkerPool;

const NAME: &str = "camt";

pub const FORMAT: TextFormat = TextFormat {
    name: NAME,
    recognises,
    open,
};

#[derive(Clone, Copy, PartialEq)]
enum Message {
    Report,
    Statement,
    Notification,
}

impl Message {
    fn named(element: &str) -> Option<Message> {
        match element {
            "BkToCstmrAcctRpt" => Some(Message::Report),
            "BkToCstmrStmt" => Some(Message::Statement),
            "BkToCstmrDbtCdtNtfctn" => Some(Message::Notification),
            _ => None,
        }
    }

    /// Returns the element that holds one account's entries.
    fn container(self) -> &'static str {
        match self {
            Message::Report => "Rpt",
            Message::Statement => "Stmt",
            Message::Notification => "Ntfctn",
        }
    }

    fn format(self) -> &'static str {
        match self {
            Message::Report => "camt.052",
            Message::Statement => "camt.053",
            Message::Notification => "camt.054",
        }
    }
}

/// The first version has its number in the name of the message.
fn message_of(element: &str) -> Option<Message> {
    Message::named(element.trim_end_matches("V01"))
}

fn recognises(text: &TextToRecognise) -> bool {
    let elements = xml::first_elements(text.start);
    elements.iter().any(|name| message_of(name).is_some())
}

fn open(text: &Text, choices: &Choices, pool: &WorkerPool) -> Result<Contents> {
    let text = text.with_known_encoding(choices)?;
    let mut xml = Xml::new(TextReader::new(&text, choices.name, NAME, pool)?);
    let mut out = StatementWriter::new(choices.name, pool)?;
    let mut message = Message::Statement;
    let mut page = Page::default();
    while let Some(tag) = xml.next_tag()? {
        match tag {
            Tag::Start if xml.name() == message.container() => {
                read_statement(&mut xml, message, page, &mut out)?;
                page.has_statement_above = true;
            }
            Tag::Start if xml.name() == "Ntry" => {
                return Err(xml.malformed("an entry stands outside any statement"));
            }
            Tag::Start => {
                if let Some(next) = message_of(xml.name()) {
                    message = next;
                    page = Page::default();
                }
            }
            Tag::End => page.take(&xml),
        }
    }
    out.finish(&text.input().path, message.format())
}

/// Where a message or a statement stands among its pages.
#[derive(Clone, Copy, Default)]
struct Page {
    pages_before: u32,
    goes_on: bool,
    /// Only the first statement on a message's page goes on from the page before.
    has_statement_above: bool,
}

impl Page {
    fn follows(self) -> bool {
        self.pages_before > 0
    }

    /// Takes the element that has just ended, if that is about pages.
    fn take(&mut self, xml: &Xml) {
        let text = xml.text().trim();
        match xml.name() {
            "PgNb" => {
                self.pages_before = text.parse::<u32>().unwrap_or(1).saturating_sub(1);
                self.has_statement_above = false;
            }
            "LastPgInd" => self.goes_on = matches!(text, "false" | "0"),
            _ => {}
        }
    }
}

/// A figure of a statement's summary: its line, its name, its value, and how it is worked out.
type Figure = (u64, &'static str, Amount, fn(&Turnover) -> Amount);

/// Reads up to the end of the statement that has just started.
fn read_statement(
    xml: &mut Xml,
    message: Message,
    mut page: Page,
    out: &mut StatementWriter,
) -> Result<()> {
    let start = xml.path().len();
    let mut balances = Balances::default();
    let mut figures: [Option<Figure>; 3] = [None; 3];
    let mut created = None;
    while let Some(tag) = xml.next_tag()? {
        let line = xml.line();
        let statement = &mut out.statement;
        let text = xml.text().trim();
        let figure = |what, figure_of| Some((line, what, plain_amount(text)?, figure_of));
        match (tag, &xml.path()[start..]) {
            (Tag::End, "") => break,
            (Tag::Start, "/Ntry") => {
                let likely_day = balances.closing_day().or(statement.last_day).or(created);
                let entry = read_entry(xml, &statement.account, likely_day)?;
                if statement.currency == Currency::UNSTATED {
                    statement.currency = entry.currency;
                }
                out.add(entry)?;
            }
            (Tag::Start, "/Bal") => {
                let balance = read_balance(xml, statement.currency)?;
                if statement.currency == Currency::UNSTATED {
                    statement.currency = balance.balance.currency;
                }
                balances.add(balance);
            }
            (Tag::Start, _) if xml.name() == "Ntry" => {
                return Err(xml.malformed("an entry is out of place"));
            }
            (Tag::Start, _) => {}
            (
                _,
                "/Acct/Id/IBAN" | "/Acct/Id/Othr/Id" | "/Acct/Id/BBAN" | "/Acct/Id/PrtryAcct/Id",
            ) => {
                statement.account = text.to_owned();
            }
            (_, "/Acct/Ccy") => statement.currency = Currency::of_cell(text.as_bytes()),
            (_, "/CreDtTm") => created = leading_date(text, 4),
            (_, "/FrToDt/FrDtTm") => statement.first_day = leading_date(text, 4),
            (_, "/FrToDt/ToDtTm") => statement.last_day = leading_date(text, 4),
            (_, "/TxsSummry/TtlNtries/NbOfNtries") => {
                figures[0] = figure("the number of entries", number_of_entries as fn(&_) -> _);
            }
            (_, "/TxsSummry/TtlCdtNtries/Sum") => {
                figures[1] = figure("the sum of credits", |turnover| turnover.credits);
            }
            (_, "/TxsSummry/TtlDbtNtries/Sum") => {
                figures[2] = figure("the sum of debits", |turnover| turnover.debits);
            }
            (Tag::End, _) => page.take(xml),
        }
    }

    let is_one_of_pages = page.follows() || page.goes_on;
    // A page may give the figures of all pages.
    for (line, what, stated, figure_of) in figures.into_iter().flatten() {
        if !is_one_of_pages {
            out.check_turnover(line, what, stated, figure_of);
        }
    }
    let statement = &mut out.statement;
    if message == Message::Report && !is_one_of_pages {
        statement.interim_balance = balances.latest_interim();
    }
    let (opening, closing) = balances.ends(page);
    statement.opening = opening.as_ref().map(|dated| dated.balance);
    statement.closing = closing.as_ref().map(|dated| dated.balance);
    statement.first_day = statement.first_day.or(opening.and_then(|dated| dated.date));
    statement.last_day = statement.last_day.or(closing.and_then(|dated| dated.date));
    if page.follows() && !page.has_statement_above {
        statement.break_before = Some(PageBreak::AfterPage(page.pages_before));
    }
    if page.goes_on {
        statement.break_after = Some(PageBreak::AfterPage(page.pages_before + 1));
    }
    let has_both_balances = statement.opening.is_some() && statement.closing.is_some();
    statement.is_interim = !has_both_balances && (message != Message::Statement || is_one_of_pages);
    statement.is_report = !has_both_balances && message != Message::Statement;
    out.end_statement()
}

fn number_of_entries(turnover: &Turnover) -> Amount {
    Amount::new(turnover.entries.into(), 0)
}

#[derive(Clone)]
struct DatedBalance {
    code: String,
    date: Option<Date>,
    balance: Balance,
}

/// A statement's booked balances. One of several days may have them for each day.
#[derive(Default)]
struct Balances {
    opening: Option<DatedBalance>,
    previous_closing: Option<DatedBalance>,
    closing: Option<DatedBalance>,
    first_interim: Option<DatedBalance>,
    last_interim: Option<DatedBalance>,
}

impl Balances {
    fn add(&mut self, new: DatedBalance) {
        let (place, is_earliest_wanted) = match &new.code[..] {
            "OPBD" => (&mut self.opening, true),
            "PRCD" => (&mut self.previous_closing, true),
            "CLBD" => (&mut self.closing, false),
            "ITBD" if self.first_interim.is_none() => (&mut self.first_interim, true),
            "ITBD" => (&mut self.last_interim, false),
            _ => return,
        };
        if place
            .as_ref()
            .is_none_or(|known| (new.date < known.date) == is_earliest_wanted)
        {
            *place = Some(new);
        }
    }

    fn latest_interim(&self) -> Option<Balance> {
        let both = self.first_interim.iter().chain(&self.last_interim);
        Some(both.max_by_key(|dated| dated.date)?.balance)
    }

    fn closing_day(&self) -> Option<Date> {
        self.closing.as_ref()?.date
    }

    /// Returns the opening and the closing balance. Interim ones stand where two pages meet.
    fn ends(mut self, page: Page) -> (Option<DatedBalance>, Option<DatedBalance>) {
        let mut opening = self.opening.or(self.previous_closing);
        if page.follows() && opening.is_none() {
            opening = self.first_interim.take();
        }
        let interim = self.last_interim.or(self.first_interim);
        (opening, self.closing.or(interim.filter(|_| page.goes_on)))
    }
}

fn read_balance(xml: &mut Xml, usual_currency: Currency) -> Result<DatedBalance> {
    let start = xml.path().len();
    let line = xml.line();
    let mut code = String::new();
    let mut date = None;
    let mut found = None;
    let mut is_debit = false;
    while let Some(tag) = xml.next_tag()? {
        let text = xml.text().trim();
        match (tag, &xml.path()[start..]) {
            (Tag::End, "") => break,
            (Tag::End, "/Tp/CdOrPrtry/Cd" | "/Tp/CdOrPrtry/Prtry" | "/Tp/Cd") => {
                code = text.to_owned()
            }
            (Tag::End, "/Amt") => found = money(xml),
            (Tag::End, "/CdtDbtInd") => is_debit = text == "DBIT",
            (Tag::End, "/Dt/Dt" | "/Dt/DtTm") => date = leading_date(text, 4),
            _ => {}
        }
    }
    let Some((amount, currency)) = found else {
        return Err(xml.malformed_on(line, "a balance has no amount"));
    };
    let balance = Balance {
        amount: if is_debit { -amount.abs() } else { amount },
        currency: if currency == Currency::UNSTATED {
            usual_currency
        } else {
            currency
        },
        line,
    };
    Ok(DatedBalance {
        code,
        date,
        balance,
    })
}
