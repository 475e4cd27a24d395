//! Looks at every file of a folder, and settles what they must agree on before rows are read.

use std::collections::BTreeSet;

use crate::error::{Error, Result};
use crate::reading::vocabulary::{BALANCE, names_own_account, words_of};
use crate::reading::{Expectation, FolderReading, Kind, Listed, Reading, Source, agreed};
use crate::table::Currencies;
use crate::table::{Table, WholeFileEvidence};
use crate::value::text::fold_name;
use crate::value::{Currency, DateOrder, Decimal, day_of};
use crate::workers::WorkerPool;

pub struct File {
    pub listed: Listed,
    /// Its subfolder, and the account named above its header or by the user.
    pub account: String,
    learnt: WholeFileEvidence,
}

pub struct Folder {
    pub source: Source,
    pub listing: Vec<Listed>,
    /// The statements that have rows.
    pub files: Vec<File>,
    /// Every file's columns, by name.
    pub columns: Vec<(String, Kind)>,
    /// The folded names and kinds of the columns that tell rows apart: those that all files have, but for a
    /// running balance, which one correction changes in every later row.
    pub identity: Vec<(String, Kind)>,
    /// Those that stand beside any amount.
    pub currencies: Currencies,
    pub account_column: Option<String>,
    /// The notations that the files show. `None` if they show several.
    pub decimal: Option<Decimal>,
    pub order: Option<DateOrder>,
}

/// What is kept of a file between its two readings. Thousands cannot all stay open.
struct FilePreview {
    listed: Listed,
    columns: Vec<(String, Kind)>,
    account_line: Option<String>,
    account_columns: Vec<String>,
    decimals: Vec<Decimal>,
    orders: Vec<DateOrder>,
    currencies: Vec<Currency>,
    learnt: WholeFileEvidence,
}

impl Folder {
    pub fn open(source: &Source, pool: &WorkerPool) -> Result<Folder> {
        let (listing, options) = (crate::reading::list(&source.path)?, &source.reading.folder);
        if let Some(name) = options.files.keys().find(|name| {
            !source.path.join(name).exists()
                && !source
                    .path
                    .join(crate::reading::ARCHIVE)
                    .join(name)
                    .exists()
        }) {
            return Err(Error::file(
                source.name(),
                format!("has no file {name} to correct"),
            ));
        }
        let statements = || listing.iter().filter(|listed| listed.is_statement());
        pool.control.begin(
            "Opening the statements",
            statements().count() as u64,
            0.0..0.3,
        );
        let previews: Vec<_> = pool
            .map(statements(), |listed| {
                FilePreview::of(listed, &source.reading, pool)
            })?
            .into_iter()
            .flatten()
            .collect();
        if previews.is_empty() {
            return Err(Error::file(
                source.path.display(),
                "holds no statements: no CSV file or workbook with any rows",
            ));
        }

        let mut columns: Vec<(String, Kind)> = Vec::new();
        let mut counts = foldhash::HashMap::<String, (usize, usize)>::default();
        for (name, kind) in previews.iter().flat_map(|preview| &preview.columns) {
            let (at, files) = counts.entry(fold_name(name)).or_insert((columns.len(), 0));
            *files += 1;
            columns.extend((*at == columns.len()).then(|| (name.clone(), *kind)));
            columns[*at].1 = if *kind == Kind::Text {
                columns[*at].1
            } else {
                *kind
            };
        }
        let tells_apart = |(name, kind): &&(String, Kind)| {
            counts[&fold_name(name)].1 == previews.len()
                && !(*kind == Kind::Amount && BALANCE.in_name(name))
        };
        let mut identity: Vec<_> = columns
            .iter()
            .filter(tells_apart)
            .map(|(name, kind)| (fold_name(name), *kind))
            .collect();
        // A row's number depends on where its download starts.
        identity.retain(|(name, _)| name != "#");

        let has_account_lines = previews
            .iter()
            .any(|preview| preview.account_line.is_some());
        let guessed = previews[0].account_columns.iter().find(|name| {
            !has_account_lines
                && previews
                    .iter()
                    .all(|preview| preview.account_columns.contains(name))
        });
        let account_column = options
            .account_column
            .as_ref()
            .or(guessed)
            .filter(|name| *name != "none")
            .cloned();
        let (decimal, order) = (
            agreed(previews.iter().flat_map(|preview| &preview.decimals)).copied(),
            agreed(previews.iter().flat_map(|preview| &preview.orders)).copied(),
        );
        let currencies = Currencies::of(
            previews
                .iter()
                .flat_map(|preview| preview.currencies.iter().copied())
                .collect(),
        );
        let files = accounts_of(&previews, options)
            .into_iter()
            .zip(previews)
            .map(|(account, FilePreview { listed, learnt, .. })| File {
                listed,
                account,
                learnt,
            })
            .collect();
        Ok(Folder {
            source: source.clone(),
            listing,
            files,
            columns,
            identity,
            currencies,
            account_column,
            decimal,
            order,
        })
    }

    pub fn options(&self) -> &FolderReading {
        &self.source.reading.folder
    }

    /// The days that were asked for.
    pub fn days(&self) -> std::ops::Range<i32> {
        self.options().from.map_or(i32::MIN, day_of)
            ..self.options().to.map_or(i32::MAX, |to| day_of(to) + 1)
    }

    /// Opens a file with what the other files have shown, and asks if that leaves a doubt.
    pub fn table(&self, file: &File, pool: &WorkerPool) -> Result<Table> {
        let own = &self.source.reading;
        let table = open(
            &file.listed,
            &Reading {
                decimal: own.decimal.or(self.decimal),
                date_order: own.date_order.or(self.order),
                ..own.clone()
            },
            Some(&file.learnt),
            pool,
        )?;
        crate::schema::doubt::refuse_guesses(&table)?;
        Ok(table)
    }

    /// The notation of the merged rows. A file that has another is respelled.
    pub fn merged_reading(&self) -> Reading {
        let own = &self.source.reading;
        Reading {
            decimal: self.decimal.or(own.decimal).or(Some(Decimal::Point)),
            date_order: self.order.or(own.date_order).or(Some(DateOrder::Dmy)),
            flip_sign: own.flip_sign,
            ..Reading::default()
        }
    }
}

fn open(
    listed: &Listed,
    reading: &Reading,
    learnt: Option<&WholeFileEvidence>,
    pool: &WorkerPool,
) -> Result<Table> {
    let source = Source {
        path: listed.path.clone(),
        reading: Reading {
            folder: FolderReading::default(),
            ..reading.clone()
        },
    };
    let mut table = Table::open_as(&listed.name, &source, &Expectation::default(), pool)?;
    learnt.inspect(|learnt| table.recall(learnt));
    table.examine_all_rows_alone(pool).map(|()| table)
}

impl FilePreview {
    fn of(listed: &Listed, reading: &Reading, pool: &WorkerPool) -> Result<Option<FilePreview>> {
        let table = open(listed, reading, None, pool)?;
        pool.control.advance(1);
        let of_kind = |kind| {
            table
                .columns
                .iter()
                .filter(move |column| column.kind() == kind)
        };
        let rows = table
            .columns
            .iter()
            .map(|column| column.evidence.filled)
            .max()
            .unwrap_or(0);
        let dated = of_kind(Kind::Date)
            .map(|column| column.evidence.dates)
            .max()
            .unwrap_or(0);
        // The other party's account is blank for fees and card payments, and the own account never is.
        let own_accounts = table
            .columns
            .iter()
            .filter(|column| names_own_account(&column.name) && column.evidence.filled >= dated);
        Ok((rows > 0).then(|| FilePreview {
            listed: listed.clone(),
            learnt: table.whole_file_evidence(),
            currencies: of_kind(Kind::Amount)
                .flat_map(|column| column.evidence.currencies.clone())
                .collect(),
            columns: table
                .columns
                .iter()
                .map(|column| (column.name.clone(), column.kind()))
                .collect(),
            account_line: table.lines_above().find_map(account_in),
            account_columns: own_accounts.map(|column| fold_name(&column.name)).collect(),
            decimals: of_kind(Kind::Amount)
                .filter(|column| {
                    column.evidence.shows_decimal_mark() && !column.notation.decimal_is_open
                })
                .map(|column| column.notation.decimal)
                .collect(),
            orders: of_kind(Kind::Date)
                .filter(|column| {
                    column.evidence.has_dates_without_order()
                        && column.notation.other_order.is_none()
                })
                .map(|column| column.notation.order)
                .collect(),
        }))
    }
}

/// The account in a line such as `Account:;DE00 1234` or `Account no. 1234`.
fn account_in(cells: &[String]) -> Option<String> {
    let mut filled = cells.iter().filter(|cell| !cell.is_empty());
    let first = filled.next()?;
    let number_starts = || {
        first
            .split(' ')
            .find(|word| word.contains(|character: char| character.is_ascii_digit()))
            .and_then(|word| first.find(word))
    };
    let (label, rest) = first
        .split_once([':', '：'])
        .or_else(|| Some(first.split_at(number_starts()?)))
        .unwrap_or((first, ""));
    let account = Some(rest.trim())
        .filter(|rest| !rest.is_empty())
        .or_else(|| filled.next().map(String::as_str))?;
    (names_own_account(label) && !words_of(label).is_empty()).then(|| account.to_owned())
}

/// Subfolders named for a year or a month are not accounts. Where a subfolder's files name just
/// one account, those that name none are of that one too.
fn accounts_of(previews: &[FilePreview], options: &FolderReading) -> Vec<String> {
    let is_period = |part: &&str| {
        part.split(['-', '_', ' ']).enumerate().all(|(at, number)| {
            matches!(
                (at, number.trim_start_matches('Q').parse()),
                (0, Ok(1990..=2100)) | (1, Ok(1..=12))
            )
        })
    };
    let subfolder = |preview: &FilePreview| {
        preview
            .listed
            .name
            .rsplit_once('/')
            .map_or(String::new(), |(folders, _)| {
                folders
                    .split('/')
                    .filter(|part| !is_period(part))
                    .collect::<Vec<_>>()
                    .join("/")
            })
    };
    let (mut spellings, mut named) = (
        foldhash::HashMap::default(),
        foldhash::HashMap::<String, BTreeSet<String>>::default(),
    );
    for (preview, account) in previews
        .iter()
        .filter_map(|preview| Some((preview, preview.account_line.as_ref()?)))
    {
        named.entry(subfolder(preview)).or_default().insert(
            spellings
                .entry(fold_name(account))
                .or_insert(account)
                .to_string(),
        );
    }
    let account = |preview: &FilePreview| {
        let only = || {
            named
                .get(&subfolder(preview))
                .filter(|accounts| accounts.len() == 1)?
                .first()
        };
        let own = preview
            .account_line
            .as_ref()
            .map(|account| spellings[&fold_name(account)])
            .or_else(only);
        let found = || {
            [Some(&subfolder(preview)), own]
                .into_iter()
                .flatten()
                .filter(|part| !part.is_empty())
                .cloned()
                .collect::<Vec<_>>()
                .join(": ")
        };
        options
            .files
            .get(&preview.listed.name)
            .and_then(|correction| correction.account.clone())
            .unwrap_or_else(found)
    };
    previews.iter().map(account).collect()
}
