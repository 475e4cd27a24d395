//! One `Ntry` of a camt statement, with the payments that it is made of.

use jiff::civil::Date;

use super::entry::{Entry, append, is_placeholder};
use super::{leading_date, plain_amount};
use crate::error::Result;
use crate::format::xml::{Tag, Xml};
use crate::value::{Amount, Currency};

/// Reads the amount that has just ended, with its currency.
pub fn money(xml: &Xml) -> Option<(Amount, Currency)> {
    let currency = xml.attribute("Ccy").unwrap_or_default();
    Some((
        plain_amount(xml.text())?,
        Currency::of_cell(currency.as_bytes()),
    ))
}

/// Which way an entry goes.
#[derive(Clone, Copy, Default)]
struct Direction {
    /// This alone gives the sign, also for a reversal.
    is_debit: Option<bool>,
    is_reversal: bool,
}

/// Reads up to the end of the entry that has just started. A booked one that gives no day at all
/// gets `likely_day`.
pub fn read_entry(xml: &mut Xml, own_account: &str, likely_day: Option<Date>) -> Result<Entry> {
    let start = xml.path().len();
    let mut entry = Entry {
        line: xml.line(),
        ..Entry::default()
    };
    let mut amount = None;
    let mut direction = Direction::default();
    let mut is_pending = false;
    let mut information = String::new();
    let mut batch_reference = String::new();
    let mut payments = 0;
    let mut first_payment = Entry::default();
    while let Some(tag) = xml.next_tag()? {
        let text = xml.text().trim();
        match (tag, &xml.path()[start..]) {
            (Tag::End, "") => break,
            (Tag::Start, "/NtryDtls/TxDtls" | "/TxDtls") => {
                let payment = read_payment(xml, entry.currency)?;
                let signed = payment.signed_amount(direction, entry.currency);
                let payment = payment.into_entry(direction, own_account);
                entry.add_to_batch(signed, &payment);
                payments += 1;
                if payments == 1 {
                    first_payment = payment;
                } else if payment.counterparty != first_payment.counterparty {
                    first_payment.counterparty.clear();
                }
            }
            (Tag::Start, _) => {}
            (_, "/Amt") => {
                let found = money(xml).ok_or_else(|| xml.malformed("an amount is no number"))?;
                (amount, entry.currency) = (Some(found.0), found.1);
            }
            (_, "/CdtDbtInd") => direction.is_debit = is_debit(text),
            (_, "/RvslInd") => direction.is_reversal = matches!(text, "true" | "1"),
            (_, "/Sts" | "/Sts/Cd" | "/Sts/Prtry") => {
                is_pending |= matches!(text, "PDNG" | "INFO" | "FUTR");
            }
            (_, "/BookgDt/Dt" | "/BookgDt/DtTm") if !text.is_empty() => {
                let date = leading_date(text, 4);
                entry.date = Some(date.ok_or_else(|| xml.malformed("a booking date is no date"))?);
            }
            (_, "/ValDt/Dt" | "/ValDt/DtTm") => entry.value_date = leading_date(text, 4),
            (_, "/AcctSvcrRef") if !is_placeholder(text) => entry.entry_id = text.to_owned(),
            (_, "/NtryRef") => append(&mut entry.remarks, text),
            (_, "/BkTxCd/Domn/Cd" | "/BkTxCd/Domn/Fmly/Cd" | "/BkTxCd/Domn/Fmly/SubFmlyCd") => {
                append(&mut entry.kind, text);
            }
            (_, "/BkTxCd/Prtry/Cd") if entry.kind.is_empty() => append(&mut entry.kind, text),
            (_, "/NtryDtls/Btch/PmtInfId") => batch_reference = text.to_owned(),
            (_, "/AddtlNtryInf") => append(&mut information, text),
            _ => {}
        }
    }

    entry.amount = match (amount, direction.is_debit) {
        (Some(amount), Some(true)) => -amount.abs(),
        (Some(amount), Some(false)) => amount,
        _ => return Err(xml.malformed_on(entry.line, "an entry lacks its amount, or CRDT or DBIT")),
    };
    if is_pending {
        entry.value_date = entry.value_date.or(entry.date);
        entry.date = None;
    } else {
        let date = entry.date.or(entry.value_date).or(likely_day);
        entry.date =
            Some(date.ok_or_else(|| xml.malformed_on(entry.line, "an entry has no date"))?);
    }
    entry.counterparty = std::mem::take(&mut first_payment.counterparty);
    if payments == 1 {
        take_only_payment(&mut entry, first_payment);
    }
    entry.add_reference(&batch_reference);
    add_information(&mut entry, &information);
    Ok(entry)
}

fn is_debit(indicator: &str) -> Option<bool> {
    match indicator {
        "DBIT" => Some(true),
        "CRDT" => Some(false),
        _ => None,
    }
}

fn take_only_payment(entry: &mut Entry, payment: Entry) {
    entry.batch.clear();
    entry.reference = payment.reference;
    entry.description = payment.description;
    entry.counterparty_account = payment.counterparty_account;
    append(&mut entry.remarks, &payment.remarks);
    if entry.entry_id.is_empty() {
        entry.entry_id = payment.entry_id;
    }
}

/// The bank's own words are the description only where the payer has given none.
fn add_information(entry: &mut Entry, information: &str) {
    if entry.description.is_empty() {
        append(&mut entry.description, information);
    } else if entry.description != information && !entry.remarks.contains(information) {
        append(&mut entry.remarks, information);
    }
}

#[derive(Default)]
struct Party {
    name: String,
    ultimate_name: String,
    account: String,
}

/// One `TxDtls`.
#[derive(Default)]
struct Payment {
    money: Option<(Amount, Currency)>,
    is_debit: Option<bool>,
    debtor: Party,
    creditor: Party,
    /// Its references and its description.
    texts: Entry,
    end_to_end_id: String,
    information: String,
}

fn read_payment(xml: &mut Xml, entry_currency: Currency) -> Result<Payment> {
    let start = xml.path().len();
    let mut payment = Payment::default();
    while let Some(tag) = xml.next_tag()? {
        if tag == Tag::Start {
            continue;
        }
        let text = xml.text().trim();
        match &xml.path()[start..] {
            "" => break,
            "/Amt" | "/AmtDtls/TxAmt/Amt" | "/AmtDtls/InstdAmt/Amt" | "/AmtDtls/CntrValAmt/Amt" => {
                let is_settled = payment
                    .money
                    .is_some_and(|(_, currency)| currency == entry_currency);
                // What was instructed comes first, and lacks any charge.
                let is_what_moved = xml.path().ends_with("/TxAmt/Amt");
                let found = money(xml).filter(|(_, currency)| *currency == entry_currency);
                if found.is_some() && (!is_settled || is_what_moved) {
                    payment.money = found;
                }
            }
            "/CdtDbtInd" => payment.is_debit = is_debit(text),
            "/Refs/AcctSvcrRef" => payment.texts.entry_id = text.to_owned(),
            "/Refs/EndToEndId" => payment.end_to_end_id = text.to_owned(),
            "/Refs/ChqNb" | "/RmtInf/Strd/CdtrRefInf/Ref" | "/RmtInf/Strd/RfrdDocInf/Nb" => {
                payment.texts.add_reference(text);
            }
            "/Refs/MndtId" => append(&mut payment.texts.remarks, text),
            "/RmtInf/Ustrd" | "/RmtInf/Strd/AddtlRmtInf" => {
                append(&mut payment.texts.description, text)
            }
            "/AddtlTxInf" => append(&mut payment.information, text),
            path => {
                if let Some(field) = payment.party_field(path) {
                    append(field, text);
                }
            }
        }
    }
    Ok(payment)
}

impl Payment {
    /// Finds where the text at a path belongs. From version 8 on, a name stands within `Pty`.
    fn party_field(&mut self, path: &str) -> Option<&mut String> {
        let (role, rest) = path.strip_prefix("/RltdPties/")?.split_once('/')?;
        let is_name = matches!(rest, "Nm" | "Pty/Nm" | "Agt/FinInstnId/Nm");
        let is_account = matches!(rest, "Id/IBAN" | "Id/Othr/Id");
        match role {
            "Dbtr" if is_name => Some(&mut self.debtor.name),
            "Cdtr" if is_name => Some(&mut self.creditor.name),
            "UltmtDbtr" if is_name => Some(&mut self.debtor.ultimate_name),
            "UltmtCdtr" if is_name => Some(&mut self.creditor.ultimate_name),
            "DbtrAcct" if is_account => Some(&mut self.debtor.account),
            "CdtrAcct" if is_account => Some(&mut self.creditor.account),
            _ => None,
        }
    }

    fn signed_amount(&self, direction: Direction, currency: Currency) -> Option<Amount> {
        let amount = currency.with_decimals(self.money?.0);
        Some(if self.is_debit.or(direction.is_debit)? {
            -amount
        } else {
            amount
        })
    }

    fn into_entry(self, direction: Direction, own_account: &str) -> Entry {
        let is_debit = self.is_debit.or(direction.is_debit) == Some(true);
        let is_own = |party: &Party| !own_account.is_empty() && party.account == own_account;
        // A payment that comes back keeps the roles that its parties had.
        let is_creditor_the_other = match (is_own(&self.debtor), is_own(&self.creditor)) {
            (true, false) => true,
            (false, true) => false,
            _ => is_debit != direction.is_reversal,
        };
        let other = if is_creditor_the_other {
            self.creditor
        } else {
            self.debtor
        };

        let mut entry = self.texts;
        entry.add_reference(&self.end_to_end_id);
        add_information(&mut entry, &self.information);
        entry.counterparty_account = other.account;
        if is_placeholder(&other.name) {
            entry.counterparty = other.ultimate_name;
        } else {
            if other.ultimate_name != other.name {
                append(&mut entry.remarks, &other.ultimate_name);
            }
            entry.counterparty = other.name;
        }
        entry
    }
}
