//! `tieout match`

use std::path::PathBuf;

use super::options::{JobOptions, OutputOptions, assignments};
use crate::error::{Error, Result};
use crate::job::{Job, Task};
use crate::task::matching::{Match, Pass, Role, SIDES};
use crate::value::Amount;

/// Match a bank statement to a ledger that shares no key with it
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  tieout match bank.csv ledger.csv --tolerance 5 --carry february.csv -o march.xlsx\n\n\
    Exit code: 0 if everything is matched, 1 for open items or amount breaks, 2 for an error."
)]
pub struct Arguments {
    bank: PathBuf,
    ledger: PathBuf,
    /// How many days apart rows may be that match on their amount alone
    #[arg(long, value_name = "N", default_value_t = Match::default().days)]
    days: u16,
    /// Tolerate a difference up to this between rows with one reference
    #[arg(long, value_name = "AMOUNT")]
    tolerance: Option<Amount>,
    /// Bring in the open items of an earlier match's report (.csv or .xlsx)
    #[arg(long, value_name = "FILE")]
    carry: Option<PathBuf>,
    /// Name the date, amount, reference, description or account column, as in amount=Net,
    /// ledger.reference=Cheque or bank.reference=none
    #[arg(long, value_name = "[SIDE.]ROLE=COL")]
    column: Vec<String>,
    /// Turn these passes off
    #[arg(long, value_name = "PASSES", value_delimiter = ',')]
    skip: Vec<Pass>,
    /// Take the references "007" and "7" as the same
    #[arg(long)]
    ignore_zeros: bool,
    /// References never differ by case, so this changes nothing
    #[arg(long, hide = true)]
    ignore_case: bool,
    #[command(flatten)]
    job: JobOptions,
}

impl Arguments {
    pub fn job(&self) -> Result<(Job, &OutputOptions)> {
        let (tolerance, skip) = (
            self.tolerance.unwrap_or_default(),
            self.skip.iter().copied().collect(),
        );
        let mut options = Match {
            days: self.days,
            tolerance,
            skip,
            carry: self.carry.clone(),
            ..Match::default()
        };
        for (target, column) in assignments("--column", &self.column)? {
            let (side, role) = target
                .split_once('.')
                .map_or((None, &target[..]), |(side, role)| (Some(side), role));
            let role = Role::ALL.into_iter().find(|known| known.name() == role);
            let Some(role) = role.filter(|_| side.is_none_or(|side| SIDES.contains(&side))) else {
                let roles = Role::ALL.map(Role::name).join(", ");
                return Err(Error::Setting(format!(
                    "--column cannot set \"{target}\". It sets one of {roles}, perhaps after bank. or ledger."
                )));
            };
            for (columns, _) in options
                .columns
                .iter_mut()
                .zip(SIDES)
                .filter(|(_, own)| side.is_none_or(|side| side == *own))
            {
                *columns.get_mut(role) = Some(column.clone());
            }
        }
        let mut job = self.job.job(
            Task::Match(options.into()),
            &[self.bank.clone(), self.ledger.clone()],
        )?;
        job.rules.ignore_zeros = self.ignore_zeros;
        Ok((job, &self.job.output))
    }
}
