//! Finds what tells a folder's accounts apart: subfolders, lines above the headers, or a column.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use foldhash::HashMap;

use super::preview::FilePreview;
use crate::format::bank::AccountFacts;
use crate::reading::FolderReading;
use crate::value::text::fold_name;
use crate::value::vocabulary::{Words, names_own_account, words_of};
use crate::value::{Currency, month_number};

/// Given as the account column, this says that there is none.
const NO_COLUMN: &str = "none";

/// A subfolder whose name is a number in this range is taken for a year, not an account's number.
const YEARS: RangeInclusive<i32> = 1990..=2100;

/// Words that may stand beside a period's name or number, as `Q` does in `Q1`.
const PERIOD_UNITS: Words = Words::new("q h fy kw week month quarter year quartal monat jahr");
/// Words that do not make `Statements 2026` the name of an account.
const FILLERS: Words = Words::new("statement statements download downloads export exports to bis");

/// Joins a wider and a narrower name of an account, as in `Bank: 1234`. Either may be empty.
pub fn join_names(wider: &str, narrower: &str) -> String {
    if wider.is_empty() || narrower.is_empty() {
        format!("{wider}{narrower}")
    } else {
        format!("{wider}: {narrower}")
    }
}

/// Returns the account in a line such as `Account:;DE00 1234` or `Account no. 1234`.
pub fn account_in_line(cells: &[String]) -> Option<String> {
    let mut filled = cells.iter().filter(|cell| !cell.is_empty());
    let (label, rest) = split_off_label(filled.next()?);
    if !names_own_account(label) || words_of(label).is_empty() {
        return None;
    }
    match rest.trim() {
        "" => filled.next().cloned(),
        account => Some(account.to_owned()),
    }
}

/// Splits a cell at its colon, or else before its first word that has a digit.
fn split_off_label(cell: &str) -> (&str, &str) {
    if let Some(halves) = cell.split_once([':', '：']) {
        return halves;
    }
    let Some(digit) = cell.find(|character: char| character.is_ascii_digit()) else {
        return (cell, "");
    };
    let word_start = cell[..digit].rfind(' ').map_or(0, |space| space + 1);
    cell.split_at(word_start)
}

/// Returns the name of the column that holds each row's account, if there is one.
pub fn account_column(previews: &[FilePreview], options: &FolderReading) -> Option<String> {
    let name = match &options.account_column {
        Some(chosen) => chosen,
        None => guess_account_column(previews)?,
    };
    (name != NO_COLUMN).then(|| name.clone())
}

fn guess_account_column(previews: &[FilePreview]) -> Option<&String> {
    // Where the own account stands above the header, a column of accounts is the other party's.
    if previews.iter().any(|file| file.account_in_title.is_some()) {
        return None;
    }
    let is_candidate_in = |file: &FilePreview, name: &str| {
        let position = file.find(name);
        position.is_some_and(|position| file.account_columns.contains(&position))
    };
    let first = previews.first()?;
    let candidates = first.account_columns.iter();
    candidates
        .map(|position| &first.columns[*position].name)
        .find(|name| previews.iter().all(|file| is_candidate_in(file, name)))
}

/// Returns each file's account: the one that the user gave it, or else its subfolder joined with
/// the account in its title.
pub fn accounts_of_files(previews: &[FilePreview], options: &FolderReading) -> Vec<String> {
    let titles = Titles::of(previews);
    let mut accounts = Vec::new();
    for preview in previews {
        let correction = options.files.get(&preview.name);
        accounts.push(match correction.and_then(|known| known.account.clone()) {
            Some(corrected) => corrected,
            None => join_names(&subfolder(&preview.name), titles.account_of(preview)),
        });
    }
    accounts
}

/// An account that a file in a bank's format states.
#[derive(Clone)]
pub struct StatedAccount {
    /// What the folder calls it.
    pub name: String,
    pub facts: AccountFacts,
}

/// Names the accounts that each file states. `of_files` are the accounts of the whole files, and
/// `column` is the folder's account column.
///
/// A file has none if the user's choice of a column divides or joins its rows in another way.
pub fn stated_accounts(
    previews: &[FilePreview],
    of_files: &[String],
    column: Option<&str>,
    options: &FolderReading,
) -> Vec<Vec<StatedAccount>> {
    let known = KnownAccounts::of(previews, of_files);
    let are_all_stated = previews.iter().all(|file| {
        let mut accounts = stated_in(file).iter();
        file.statement.is_some() && accounts.all(|facts| !facts.account.is_empty())
    });
    let mut by_file = Vec::new();
    for (file, of_file) in previews.iter().zip(of_files) {
        let stated = stated_in(file);
        let correction = options.files.get(&file.name);
        let is_corrected = correction.is_some_and(|correction| correction.account.is_some());
        let is_turned_down = options.account_column.as_deref() == Some(NO_COLUMN);
        let has_other_column = column.is_some_and(|name| file.find(name) != file.find("account"));
        if has_other_column || (is_turned_down && stated.len() > 1) {
            by_file.push(Vec::new());
            continue;
        }
        // Files that name no account are of the one that those beside them state.
        let goes_unnamed = column.is_none() && known.has_one_beside(of_file);
        let name_of = |facts: &AccountFacts| {
            if is_turned_down || goes_unnamed || (is_corrected && stated.len() == 1) {
                of_file.clone()
            } else if is_corrected {
                join_names(of_file, &known.name_of(facts))
            } else if are_all_stated {
                // Subfolders may sort one account's files by their kind.
                known.name_of(facts)
            } else {
                join_names(&subfolder(&file.name), &known.name_of(facts))
            }
        };
        let named = stated.iter().map(|facts| StatedAccount {
            name: name_of(facts),
            facts: facts.clone(),
        });
        by_file.push(named.collect());
    }
    by_file
}

fn stated_in(file: &FilePreview) -> &[AccountFacts] {
    file.statement
        .as_ref()
        .map_or(&[], |statement| &statement.accounts)
}

/// The accounts that any file states, by their numbers without spaces.
#[derive(Default)]
struct KnownAccounts<'a> {
    spellings: HashMap<String, &'a str>,
    currencies: HashMap<String, BTreeSet<Currency>>,
    has_titles: bool,
    /// By the account of the whole file.
    beside: BTreeMap<&'a str, BTreeSet<(String, Currency)>>,
}

impl<'a> KnownAccounts<'a> {
    fn of(previews: &'a [FilePreview], of_files: &'a [String]) -> KnownAccounts<'a> {
        let mut known = KnownAccounts::default();
        for title in previews
            .iter()
            .filter_map(|file| file.account_in_title.as_ref())
        {
            known.spellings.entry(compact(title)).or_insert(title);
            known.has_titles = true;
        }
        for (file, of_file) in previews.iter().zip(of_files) {
            for facts in stated_in(file) {
                let number = compact(&facts.account);
                known
                    .spellings
                    .entry(number.clone())
                    .or_insert(&facts.account);
                // A statement without entries or balances may name no currency.
                if facts.currency != Currency::UNSTATED {
                    known
                        .currencies
                        .entry(number.clone())
                        .or_default()
                        .insert(facts.currency);
                }
                known
                    .beside
                    .entry(of_file)
                    .or_default()
                    .insert((number, facts.currency));
            }
        }
        known
    }

    fn has_one_beside(&self, of_file: &str) -> bool {
        // Where the titles name several accounts, the file's own number has to pick one.
        (!self.has_titles || !of_file.is_empty())
            && self
                .beside
                .get(of_file)
                .is_some_and(|accounts| accounts.len() == 1)
    }

    fn name_of(&self, facts: &AccountFacts) -> String {
        let number = compact(&facts.account);
        let spelling = self.spellings[&number];
        if self
            .currencies
            .get(&number)
            .is_some_and(|all| all.len() > 1)
        {
            format!("{spelling} {}", facts.currency).trim().to_owned()
        } else {
            spelling.to_owned()
        }
    }
}

fn compact(account: &str) -> String {
    account.replace(' ', "").to_uppercase()
}

/// The accounts that the files name above their headers.
#[derive(Default)]
struct Titles<'a> {
    /// The first spelling of each account, by its folded name.
    spellings: HashMap<String, &'a str>,
    accounts_by_subfolder: HashMap<String, BTreeSet<&'a str>>,
}

impl<'a> Titles<'a> {
    fn of(previews: &'a [FilePreview]) -> Titles<'a> {
        let mut titles = Titles::default();
        for preview in previews {
            let Some(account) = &preview.account_in_title else {
                continue;
            };
            let spelling = *titles
                .spellings
                .entry(fold_name(account))
                .or_insert(account);
            let beside = titles.accounts_by_subfolder.entry(subfolder(&preview.name));
            beside.or_default().insert(spelling);
        }
        titles
    }

    /// Returns a file's account, or an empty name. Where a subfolder's files name just one account,
    /// those that name none are of that one too.
    fn account_of(&self, preview: &FilePreview) -> &'a str {
        if let Some(account) = &preview.account_in_title {
            return self.spellings[&fold_name(account)];
        }
        match self.accounts_by_subfolder.get(&subfolder(&preview.name)) {
            Some(accounts) if accounts.len() == 1 => accounts.first().copied().unwrap_or_default(),
            _ => "",
        }
    }
}

/// Returns the subfolders in a file's path, without zips and those that only sort by time.
fn subfolder(file_name: &str) -> String {
    let Some((folders, _)) = file_name.rsplit_once('/') else {
        return String::new();
    };
    let is_zip = |name: &str| name.to_lowercase().ends_with(".zip");
    let names: Vec<_> = folders
        .split('/')
        .filter(|name| !is_period(name) && !is_zip(name))
        .collect();
    names.join("/")
}

/// Returns whether a name is only a time, as `2026`, `2026-03`, `03 March` and `Q1 2026` are.
fn is_period(name: &str) -> bool {
    let is_month = |word: &String| month_number(word).is_some();
    let words: Vec<String> = name
        .split(|character: char| !character.is_alphabetic())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect();
    let numbers: Vec<&str> = name
        .split(|character: char| !character.is_ascii_digit())
        .filter(|digits| !digits.is_empty())
        .collect();
    let is_period_word =
        |word: &String| is_month(word) || PERIOD_UNITS.has(word) || FILLERS.has(word);
    let is_short = |digits: &&str| digits.len() <= 2;
    let fits = words.iter().all(is_period_word)
        && numbers
            .iter()
            .all(|digits| is_short(digits) || starts_with_year(digits));
    // A bare `1` may as well number an account, but `01` and `11` stand among months.
    let is_month_number = |digits: &&str| digits.len() == 2 && ("01"..="12").contains(digits);
    let names_time = words.iter().any(is_month)
        || numbers
            .iter()
            .any(|digits| starts_with_year(digits) || is_month_number(digits))
        || (!numbers.is_empty() && words.iter().any(|word| PERIOD_UNITS.has(word)));
    fits && names_time
}

/// Returns whether digits are a year, or a year and a month as `202603` is, or a whole date.
fn starts_with_year(digits: &str) -> bool {
    let Some((year, rest)) = digits.split_at_checked(4) else {
        return false;
    };
    let is_rest_of_date = match rest.len() {
        0 => true,
        2 | 4 => ("01"..="12").contains(&&rest[..2]) && &rest[2..] <= "31",
        _ => false,
    };
    is_rest_of_date && year.parse().is_ok_and(|year| YEARS.contains(&year))
}
