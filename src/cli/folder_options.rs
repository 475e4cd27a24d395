//! Options for sources that are folders of statements.

use jiff::civil::Date;

use super::options::assignments;
use crate::error::{Error, Result};
use crate::reading::{FolderReading, Source};

#[derive(clap::Args)]
#[command(next_help_heading = "Folders of statements")]
pub struct FolderOptions {
    /// The first day to take, such as 2026-01-01
    #[arg(long, value_name = "DATE")]
    from: Option<Date>,
    /// The last day to take
    #[arg(long, value_name = "DATE")]
    to: Option<Date>,
    /// The column with each row's date
    #[arg(long, value_name = "COL")]
    date_column: Option<String>,
    /// The column that tells accounts apart, or none
    #[arg(long, value_name = "COL")]
    account_column: Option<String>,
    /// Take only this account
    #[arg(long, value_name = "NAME")]
    only_account: Option<String>,
    /// Say that one file is a newer version of another
    #[arg(long, value_name = "NEW=OLD")]
    replaces: Vec<String>,
    /// Say which account a file is of
    #[arg(long, value_name = "FILE=NAME")]
    account: Vec<String>,
    /// Say which days a file covers; either end may be left out
    #[arg(long, value_name = "FILE=FROM..TO")]
    period: Vec<String>,
}

impl FolderOptions {
    pub fn apply(&self, sources: &mut [Source]) -> Result<()> {
        let mut reading = FolderReading {
            from: self.from,
            to: self.to,
            date_column: self.date_column.clone(),
            account_column: self.account_column.clone(),
            only_account: self.only_account.clone(),
            ..FolderReading::default()
        };
        for (file, older) in assignments("--replaces", &self.replaces)? {
            reading.files.entry(file).or_default().replaces.push(older);
        }
        for (file, account) in assignments("--account", &self.account)? {
            reading.files.entry(file).or_default().account = Some(account);
        }
        for (file, period) in assignments("--period", &self.period)? {
            let date = |text: &str| {
                if text.is_empty() {
                    Some(None)
                } else {
                    text.parse().ok().map(Some)
                }
            };
            let ends = period
                .split_once("..")
                .and_then(|(from, to)| date(from).zip(date(to)));
            let correction = reading.files.entry(file).or_default();
            (correction.from, correction.to) = ends.ok_or_else(|| {
                Error::Setting(format!(
                    "\"{period}\" is not a period such as 2026-01-01..2026-01-31"
                ))
            })?;
        }
        let folders = sources
            .iter()
            .filter(|source| source.is_statements())
            .count();
        if folders == 0 && reading != FolderReading::default() {
            return Err(Error::Setting(
                "--from, --to and the corrections are for a folder of statements, and no source is one".into(),
            ));
        }
        for source in sources.iter_mut().filter(|source| source.is_statements()) {
            source.reading.folder = reading.clone();
            source
                .reading
                .folder
                .files
                .retain(|name, _| folders == 1 || source.path.join(name).exists());
        }
        Ok(())
    }
}
