//! The proof of one currency, which the terminal, the window and the reports all show.
//!
//! Each side is adjusted for what only the other has, and the two must then agree. A figure keeps
//! the sign of its rows, money in being above zero, so that each half is a plain sum.

use super::MatchSide;
use super::closing::SideBalances;
use super::item::Item;
use super::side::{ItemSide, PerSide};
use crate::error::Result;
use crate::value::{Amount, Currency, Totals};

/// A kind of item that stands between the bank and the ledger.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Outstanding {
    DepositsInTransit,
    Payments,
    UnpostedReceipts,
    UnpostedPayments,
    Differences,
}

impl Outstanding {
    pub fn name(self) -> &'static str {
        match self {
            Outstanding::DepositsInTransit => "Deposits in transit",
            Outstanding::Payments => "Outstanding payments",
            Outstanding::UnpostedReceipts => "Receipts not yet posted",
            Outstanding::UnpostedPayments => "Payments not yet posted",
            Outstanding::Differences => "Differences within matches",
        }
    }

    pub(super) fn of_open(item: &Item) -> Outstanding {
        match (item.side, item.amount.is_negative()) {
            (ItemSide::Ledger, false) => Outstanding::DepositsInTransit,
            (ItemSide::Ledger, true) => Outstanding::Payments,
            (ItemSide::Bank, false) => Outstanding::UnpostedReceipts,
            (ItemSide::Bank, true) => Outstanding::UnpostedPayments,
        }
    }

    /// Returns the side that does not have such items yet.
    pub(super) fn adjusts(self) -> ItemSide {
        if Outstanding::adjusting(ItemSide::Bank).contains(&self) {
            ItemSide::Bank
        } else {
            ItemSide::Ledger
        }
    }

    /// Returns the kinds that a side is adjusted for.
    fn adjusting(side: ItemSide) -> &'static [Outstanding] {
        use Outstanding::*;
        match side {
            ItemSide::Bank => &[DepositsInTransit, Payments],
            ItemSide::Ledger => &[UnpostedReceipts, UnpostedPayments, Differences],
        }
    }
}

/// One line of a proof.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Figure {
    pub name: &'static str,
    pub amount: Amount,
}

/// One side, from where it ends to where it would end with all that the other side has.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Half {
    /// Its closing balance, or else the totals of its rows and of its carried items.
    pub start: Vec<Figure>,
    pub adjustments: Vec<(Outstanding, Amount)>,
    pub adjusted: Figure,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Proof {
    pub currency: Currency,
    /// Those that are known. Unless both are, the proof covers only the rows.
    pub closing: PerSide<Option<Amount>>,
    pub halves: PerSide<Half>,
    /// The adjusted bank less the adjusted ledger.
    pub remainder: Figure,
    /// What a reader must know about the balances, in sentences.
    pub remarks: Vec<String>,
}

/// Each front end adds its own way to give one.
pub(crate) const ROWS_ONLY_REMARK: &str =
    "Without both closing balances, the proof covers only the rows.";

impl Proof {
    /// `zero` has the decimals that every figure is to have at least.
    pub(super) fn new(
        (currency, zero): (Currency, Amount),
        sides: &PerSide<MatchSide>,
        within_matches: &Totals,
        balances: &PerSide<SideBalances>,
    ) -> Result<Proof> {
        let zero = currency.with_decimals(zero);
        let of = |totals: &Totals| zero.plus(totals.get(currency));
        let closing = PerSide::try_from_fn(|side| {
            let balance = balances[side].closing(currency);
            balance.map(|balance| zero.plus(balance)).transpose()
        })?;
        let is_of_balances = closing.bank.is_some() && closing.ledger.is_some();

        let halves = PerSide::try_from_fn(|side| -> Result<Half> {
            let names = Names::of(side);
            let figure = |name, amount| Figure { name, amount };
            let mut start = Vec::new();
            let mut adjusted = figure(names.adjusted_total, zero);
            if let Some(balance) = closing[side].filter(|_| is_of_balances) {
                start.push(figure(names.closing, balance));
                adjusted.name = names.adjusted_balance;
            } else {
                start.push(figure(names.rows, of(&sides[side].own_sum())?));
                if sides[side].carried_rows > 0 {
                    start.push(figure(names.carried, of(&sides[side].carried_sum)?));
                }
                if sides[side].reconciled_rows > 0 {
                    let taken_out = zero.minus(of(&sides[side].reconciled_sum)?)?;
                    start.push(figure("Already reconciled", taken_out));
                }
            }
            let mut adjustments = Vec::new();
            for &kind in Outstanding::adjusting(side) {
                let totals = match kind {
                    Outstanding::DepositsInTransit => &sides.ledger.open_in,
                    Outstanding::Payments => &sides.ledger.open_out,
                    Outstanding::UnpostedReceipts => &sides.bank.open_in,
                    Outstanding::UnpostedPayments => &sides.bank.open_out,
                    Outstanding::Differences => within_matches,
                };
                adjustments.push((kind, of(totals)?));
            }
            let mut half = Half {
                start,
                adjustments,
                adjusted,
            };
            for term in half.terms() {
                half.adjusted.amount = half.adjusted.amount.plus(term.amount)?;
            }
            Ok(half)
        })?;

        let PerSide { bank, ledger } = &halves;
        let remainder = Figure {
            name: if is_of_balances {
                "Unreconciled"
            } else {
                "Unexplained"
            },
            amount: bank.adjusted.amount.minus(ledger.adjusted.amount)?,
        };
        let mut proof = Proof {
            currency,
            closing,
            halves,
            remainder,
            remarks: Vec::new(),
        };
        proof.remarks = proof.remarks_on(balances)?;
        Ok(proof)
    }

    /// Returns the currency as a heading, for a match that has several.
    pub fn currency_name(&self) -> &str {
        match self.currency.as_str() {
            "" => "No currency",
            name => name,
        }
    }

    pub fn is_of_balances(&self) -> bool {
        self.closing.bank.is_some() && self.closing.ledger.is_some()
    }

    /// Returns what the bank's closing balance should exceed the ledger's by.
    fn outstanding(&self) -> Result<Amount> {
        let mut net = Amount::ZERO;
        for (_, amount) in &self.halves.ledger.adjustments {
            net = net.plus(*amount)?;
        }
        for (_, amount) in &self.halves.bank.adjustments {
            net = net.minus(*amount)?;
        }
        Ok(net)
    }

    fn remarks_on(&self, balances: &PerSide<SideBalances>) -> Result<Vec<String>> {
        let mut remarks = Vec::new();
        for side in ItemSide::BOTH {
            let name = side.name();
            if let Some(typed) = balances[side].closing_typed.stated(self.currency)
                && let Some(in_file) = balances[side].closing_in_file.stated(self.currency)
                && typed != in_file
            {
                let in_file = in_file.grouped();
                remarks.push(format!(
                    "The {name}'s closing balance was typed. Its file closes at {in_file}."
                ));
            }
            if let (Some(known), None) = (self.closing[side], self.closing[side.other()]) {
                let expected = match side {
                    ItemSide::Bank => known.minus(self.outstanding()?)?,
                    ItemSide::Ledger => known.plus(self.outstanding()?)?,
                };
                remarks.push(format!(
                    "The {name} closes at {}, so the {} should close at {}.",
                    known.grouped(),
                    side.other().name(),
                    expected.grouped()
                ));
            }
        }
        if !self.is_of_balances() {
            remarks.push(ROWS_ONLY_REMARK.to_owned());
        }
        Ok(remarks)
    }

    /// Says by how much the balances fail to reconcile, if they do, and why if that shows.
    pub(super) fn failure(&self, balances: &PerSide<SideBalances>) -> Result<Option<String>> {
        let left = self.remainder.amount;
        let (Some(bank), Some(ledger)) = (self.closing.bank, self.closing.ledger) else {
            return Ok(None);
        };
        if left.is_zero() {
            return Ok(None);
        }
        let amount = format!("{} {}", left.grouped(), self.currency);
        let mut message = format!("The closing balances leave {} unreconciled.", amount.trim());
        let opening = PerSide::from_fn(|side| balances[side].opening.stated(self.currency));
        if let (Some(bank), Some(ledger)) = (opening.bank, opening.ledger)
            && bank.minus(ledger)? == left
        {
            message += " The opening balances differ by just that, so items of an earlier \
                        period may be missing.";
        } else if bank.plus(ledger)?.abs() == self.outstanding()?.abs() {
            message += " They would agree if one of them had the other sign.";
        }
        Ok(Some(message))
    }

    /// Returns a sentence for each half, one for what is left, and the remarks.
    pub(super) fn sentences(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        for side in ItemSide::BOTH {
            let half = &self.halves[side];
            let mut terms = Vec::new();
            for term in half.terms() {
                if terms.is_empty() {
                    terms.push(format!("{} {}", term.name, term.amount.grouped()));
                } else if !term.amount.is_zero() {
                    terms.push(term.in_sentence());
                }
            }
            let adjusted = half.adjusted.in_sentence();
            sentences.push(format!("{}; {adjusted}.", terms.join(", ")));
        }
        let Figure { name, amount } = &self.remainder;
        sentences.push(format!("{name}: {}.", amount.grouped()));
        sentences.extend(self.remarks.iter().cloned());
        sentences
    }
}

impl Half {
    /// Returns the figures that add up to the adjusted one.
    pub fn terms(&self) -> Vec<Figure> {
        let mut terms = self.start.clone();
        for &(kind, amount) in &self.adjustments {
            let name = kind.name();
            terms.push(Figure { name, amount });
        }
        terms
    }
}

impl Figure {
    fn in_sentence(&self) -> String {
        format!("{} {}", self.name.to_lowercase(), self.amount.grouped())
    }
}

/// What one side's figures are called.
pub(crate) struct Names {
    pub closing: &'static str,
    rows: &'static str,
    carried: &'static str,
    adjusted_balance: &'static str,
    adjusted_total: &'static str,
}

impl Names {
    pub fn of(side: ItemSide) -> Names {
        match side {
            ItemSide::Bank => Names {
                closing: "Bank closing balance",
                rows: "Total of bank rows",
                carried: "Carried bank items",
                adjusted_balance: "Adjusted bank balance",
                adjusted_total: "Adjusted bank total",
            },
            ItemSide::Ledger => Names {
                closing: "Ledger closing balance",
                rows: "Total of ledger rows",
                carried: "Carried ledger items",
                adjusted_balance: "Adjusted ledger balance",
                adjusted_total: "Adjusted ledger total",
            },
        }
    }
}
