//! The entries that would bring the ledger to its adjusted balance.
//!
//! Each item gets an entry of its own with its date, reference and text, so that next month's
//! ledger rows find the items that are carried.

use super::Noted;
use super::outstanding::OutstandingItem;
use crate::error::Result;
use crate::report::Destination;
use crate::report::csv::{BYTE_ORDER_MARK, write_row};
use crate::task::matching::MatchStatus;
use crate::task::matching::side::ItemSide;
use crate::workers::WorkerPool;

const HEADER: [&str; 9] = [
    "entry",
    "date",
    "account",
    "debit",
    "credit",
    "currency",
    "reference",
    "description",
    "note",
];

pub fn write(
    noted: &Noted,
    bank_account: &str,
    destination: &mut Destination,
    pool: &WorkerPool,
) -> Result<()> {
    let mut bytes = BYTE_ORDER_MARK.to_vec();
    write_row(&HEADER, &mut bytes);
    let mut entries = 0;
    noted.each_outstanding(pool, |item| {
        if is_to_post(&item) {
            entries += 1;
            write_entry(entries, &item, bank_account, &mut bytes);
        }
        if bytes.len() >= pool.page_bytes() {
            destination.write(&bytes)?;
            bytes.clear();
        }
        Ok(())
    })?;
    destination.write(&bytes)
}

/// A suggested row is likely in the ledger already, and posting it would enter it twice.
fn is_to_post(item: &OutstandingItem) -> bool {
    item.kind.adjusts() == ItemSide::Ledger
        && item.status != MatchStatus::Suggested
        && !item.amount.is_zero()
}

/// Writes the debit and then the credit.
fn write_entry(number: u64, item: &OutstandingItem, bank_account: &str, out: &mut Vec<u8>) {
    let bank = match item.account.as_str() {
        "" => bank_account,
        own => own,
    };
    let (debited, credited) = if item.amount.is_negative() {
        (item.category(), bank)
    } else {
        (bank, item.category())
    };
    let number = number.to_string();
    let date = item.date.map(|date| date.to_string()).unwrap_or_default();
    let amount = item.amount.abs().to_string();
    let description = if item.status.counts_as_open() {
        item.details.clone()
    } else {
        format!("Difference: {}", item.details)
    };
    for (account, debit, credit) in [(debited, &*amount, ""), (credited, "", &*amount)] {
        let cells = [
            &number,
            &date,
            account,
            debit,
            credit,
            item.currency.as_str(),
            &item.reference,
            &description,
            &item.note.note,
        ];
        write_row(&cells, out);
    }
}
