//! A merged folder's summary in words: its headline, its remarks and its concerns.

use std::collections::BTreeSet;

use super::{AccountSummary, Period, StatementsSummary};
use crate::table::{Concern, ConcernKind};
use crate::value::words::{counted, first_few, grouped};

impl StatementsSummary {
    /// Returns the result in one line, as in `58 rows from 3 files; 1 restated`.
    pub fn headline(&self) -> String {
        let mut files = BTreeSet::new();
        for piece in self.accounts.iter().flat_map(|account| &account.pieces) {
            files.extend(&piece.files);
        }
        let rows = counted(self.rows, "row");
        let mut headline = format!("{rows} from {}", counted(files.len() as u64, "file"));
        if self.accounts.len() > 1 {
            headline += &format!(" of {}", counted(self.accounts.len() as u64, "account"));
        }
        if self.restated_rows > 0 {
            headline += &format!("; {} restated", grouped(self.restated_rows));
        }
        headline
    }

    /// Returns a sentence for each kind of thing that needs a look, the gravest first.
    pub fn remarks(&self) -> Vec<String> {
        let remarks = [
            self.balance_breaks_sentence(),
            self.incomplete_sentence(),
            self.gaps_sentence(),
            self.restated_sentence(),
        ];
        remarks.into_iter().flatten().chain(self.notes()).collect()
    }

    /// Returns the remarks about what has been left out.
    pub(super) fn notes(&self) -> Vec<String> {
        let remarks = [
            self.pending_sentence(),
            list_sentence(
                "Not needed, as newer files cover the same days",
                &self.overshadowed,
            ),
            not_read_sentence(&self.not_read),
        ];
        let mut remarks: Vec<_> = remarks.into_iter().flatten().collect();
        remarks.extend(
            self.prepared
                .dropped_clause()
                .map(|clause| format!("{clause}.")),
        );
        remarks.extend(self.prepared.remarks("The folder"));
        remarks
    }

    /// Returns one concern of each kind that the folder gives cause for, worded as its remark is.
    pub(super) fn find_concerns(
        &self,
        folder_name: &str,
        unread_statements: &[String],
    ) -> Vec<Concern> {
        let sentences = [
            (ConcernKind::BalanceBreak, self.balance_breaks_sentence()),
            (ConcernKind::Incomplete, self.incomplete_sentence()),
            (ConcernKind::Gap, self.gaps_sentence()),
            (ConcernKind::NotRead, not_read_sentence(unread_statements)),
        ];
        let mut concerns = Vec::new();
        for (kind, sentence) in sentences {
            if let Some(message) = sentence {
                concerns.push(Concern::new(kind, folder_name, message));
            }
        }
        concerns
    }

    pub(super) fn balance_breaks_sentence(&self) -> Option<String> {
        let mut breaks = Vec::new();
        for account in &self.accounts {
            for balance in &account.balance_breaks {
                breaks.push(format!(
                    "{} in {}, line {} ({}, but {} was expected)",
                    balance.date,
                    balance.file,
                    balance.line,
                    balance.found.grouped(),
                    balance.expected.grouped()
                ));
            }
        }
        list_sentence("The balance breaks", &breaks)
    }

    fn incomplete_sentence(&self) -> Option<String> {
        list_sentence("Not used, as other parts are missing", &self.incomplete)
    }

    pub(super) fn gaps_sentence(&self) -> Option<String> {
        let mut gaps = Vec::new();
        for account in &self.accounts {
            for gap in &account.gaps {
                gaps.push(self.gap_in_words(account, gap));
            }
        }
        list_sentence("No file covers", &gaps)
    }

    pub(super) fn gap_in_words(&self, account: &AccountSummary, gap: &Period) -> String {
        if self.accounts.len() > 1 {
            format!("{gap} ({})", account.name)
        } else {
            gap.to_string()
        }
    }

    fn pending_sentence(&self) -> Option<String> {
        let places = self
            .pending
            .iter()
            .map(|(file, line)| format!("{file}, line {line}"));
        list_sentence("Pending, and so left out", &places.collect::<Vec<_>>())
    }

    fn restated_sentence(&self) -> Option<String> {
        if self.restated_rows == 0 {
            return None;
        }
        let mut places = Vec::new();
        for (file, line) in &self.restated {
            places.push(format!("{file}, line {line}"));
        }
        let listed = first_few(&places, self.restated_rows);
        Some(format!("Restated: {listed}."))
    }
}

fn not_read_sentence(files: &[String]) -> Option<String> {
    list_sentence("Not read", files)
}

/// Returns a label with the first few items, unless there are none.
fn list_sentence(label: &str, items: &[String]) -> Option<String> {
    if items.is_empty() {
        return None;
    }
    let listed = first_few(items, items.len() as u64);
    Some(format!("{label}: {listed}."))
}
