//! A match's figures in words.

use super::Role;
use super::summary::{MatchStatus, MatchSummary};
use crate::value::Totals;
use crate::value::words::{counted, grouped, listed};

/// One part of the proof: its title, and each figure with its label.
pub(crate) type Part = (&'static str, Vec<(String, String)>);

impl MatchSummary {
    /// The result in one sentence.
    pub fn headline(&self) -> String {
        let (all, groups) = (self.rows.values().sum::<u64>(), |status: MatchStatus| {
            self.groups[status as usize]
        });
        if self.differences() == 0 {
            return format!("Everything is matched: {}", counted(all, "row"));
        }
        let left = [
            (self.rows[&MatchStatus::Open], "open item"),
            (groups(MatchStatus::Suggested), "suggestion"),
            (groups(MatchStatus::AmountBreak), "amount break"),
        ];
        let left: Vec<_> = left
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, noun)| counted(*count, noun))
            .collect();
        let settled = all - self.open_rows() - self.rows[&MatchStatus::AmountBreak];
        format!(
            "{} of {} are matched; {} left",
            grouped(settled),
            counted(all, "row"),
            listed(&left)
        )
    }

    /// The proof in one line.
    pub fn proof(&self) -> String {
        let [bank, ledger] = [0, 1].map(|side| self.sources[side].open_sum.brief());
        let [difference, within, unexplained] =
            [&self.difference, &self.within_matches, &self.unexplained].map(Totals::brief);
        format!(
            "Difference {difference} = open at the bank {bank}, less open in the ledger {ledger}, plus {within} within matches; unexplained: {unexplained}."
        )
    }

    /// Which columns were taken for what.
    pub(crate) fn column_sentences(&self) -> impl Iterator<Item = String> {
        self.sources.iter().map(|side| {
            let named = Role::ALL.iter().filter_map(|role| {
                Some(format!(
                    "{} from {}",
                    role.name(),
                    side.columns.get(role.name())?
                ))
            });
            format!(
                "{} gave the {}.",
                side.read.name,
                named.collect::<Vec<_>>().join(", the ")
            )
        })
    }

    /// What needs a look.
    pub(crate) fn warnings(&self) -> Vec<String> {
        let flipped = "The files agree far better with one side's signs flipped (--flip-sign 2).";
        self.agrees_better_flipped
            .then(|| flipped.to_owned())
            .into_iter()
            .chain(self.lost_rows())
            .collect()
    }

    pub(crate) fn lost_rows(&self) -> Option<String> {
        let count = Some(self.broken_decisions).filter(|count| *count > 0)?;
        Some(format!(
            "Matches by hand that have lost a row, and were not made: {}.",
            grouped(count)
        ))
    }

    /// The proof in full.
    pub(crate) fn parts(&self) -> Vec<Part> {
        let line = |label: &str, totals: &Totals| (label.to_owned(), totals.brief());
        let side = |(title, side): (_, &super::MatchSide)| {
            let (sum, mut lines) = (side.read.sum.clone().unwrap_or_default(), Vec::new());
            lines.extend(
                side.opening_balance
                    .map(|balance| ("Opening balance".to_owned(), balance.grouped())),
            );
            lines.push(line(
                &counted(side.read.rows - side.carried_rows, "row"),
                &sum.minus(&side.carried_sum).unwrap_or_default(),
            ));
            lines.extend(
                side.closing_balance
                    .map(|balance| ("Closing balance".to_owned(), balance.grouped())),
            );
            lines.extend((side.carried_rows > 0).then(|| {
                line(
                    &format!("{} carried", counted(side.carried_rows, "item")),
                    &side.carried_sum,
                )
            }));
            lines.extend([
                line("Open, money in", &side.open_in),
                line("Open, money out", &side.open_out),
            ]);
            (title, lines)
        };
        let proof = vec![
            line("Bank less ledger", &self.difference),
            line("Open at the bank", &self.sources[0].open_sum),
            line(
                "Less open in the ledger",
                &Totals::default()
                    .minus(&self.sources[1].open_sum)
                    .unwrap_or_default(),
            ),
            line("Within matches", &self.within_matches),
            line("Unexplained", &self.unexplained),
        ];
        [("Proof", proof)]
            .into_iter()
            .chain(["Bank", "Ledger"].into_iter().zip(&self.sources).map(side))
            .collect()
    }
}
