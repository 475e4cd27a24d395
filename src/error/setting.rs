//! What can be wrong with a job's settings.

use super::RuleFault;
use crate::value::words::grouped;

/// A setting that is missing, out of range, or at odds with another.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SettingFault {
    /// The task takes more sources, or fewer.
    #[error("this job takes {least} to {most} sources, not {given}")]
    SourceCount {
        /// The fewest that it takes.
        least: usize,
        /// The most that it takes.
        most: usize,
        /// How many the job has.
        given: usize,
    },
    /// The memory budget is below what any job needs.
    #[error("the memory budget must be at least {}MiB", least_bytes >> 20)]
    BudgetTooSmall {
        /// The smallest budget allowed, a whole number of MiB.
        least_bytes: usize,
    },
    /// The system refused memory that the budget allows.
    #[error("the system cannot give as much memory as the budget allows")]
    BudgetTooLarge,
    /// There is no key, and every column is ignored or added up, so the whole row is no key either.
    #[error("no column is left to tell the rows apart")]
    NoKeyLeft,
    /// A column is ignored, and is also in the key or added up.
    #[error("column {column} is ignored, so it cannot be the key or be added up")]
    IgnoredColumnInUse {
        /// The column's name.
        column: String,
    },
    /// A comparison's tolerance is negative, or is on a column that cannot have one.
    #[error(
        "a tolerance needs a column of amounts or dates outside the key, \
         and a size of 0 or more: {column}={tolerance}"
    )]
    BadTolerance {
        /// The column, as the setting names it.
        column: String,
        /// The size, as written.
        tolerance: String,
    },
    /// Totals are to be compared, but no column is added up, or the rows are only to be grouped.
    #[error("comparing by total needs a column to add up, and cannot go with grouping")]
    ByTotalNeedsSum,
    /// A roll-forward is also to add up one column, to judge by totals or only to group.
    #[error("a roll-forward has its own amount columns, and cannot go with a sum or with grouping")]
    RollForwardWithOtherMode,
    /// A roll-forward names more amount columns than it has sources, or fewer.
    #[error(
        "a roll-forward needs one amount column for each of its {sources} files, not {columns}"
    )]
    RollForwardColumnCount {
        /// How many it names.
        columns: usize,
        /// How many sources it has.
        sources: usize,
    },
    /// A roll-forward has no key.
    #[error("a roll-forward needs a key: the column that names the account")]
    RollForwardNeedsKey,
    /// A roll-forward's amount column for one source is blank.
    #[error("a roll-forward needs an amount column in {file}")]
    RollForwardNeedsAmount {
        /// The source's name.
        file: String,
    },
    /// A roll-forward's tolerance is negative, or is on none of its amount columns.
    #[error(
        "a roll-forward's tolerance needs one of its amount columns, \
         and a size of 0 or more: {column}"
    )]
    RollForwardTolerance {
        /// The column, as the setting names it.
        column: String,
    },
    /// A match allows too many days between two rows, or has a negative tolerance.
    #[error("the days between matched rows can be 0 to {most_days}, and the tolerance 0 or more")]
    MatchLimits {
        /// The most days allowed.
        most_days: u16,
    },
    /// A typed closing balance could be in any of several currencies, or is given twice.
    #[error("the {side} needs one closing balance for each currency, as in 900.00 EUR")]
    BalanceNeedsCurrency {
        /// `bank` or `ledger`.
        side: &'static str,
    },
    /// The typed closing balances of a match in one currency name two.
    #[error("the closing balances are in different currencies. Give both in that of the rows")]
    BalancesInTwoCurrencies,
    /// One of a match's own rules cannot be followed.
    #[error("{rule} {fault}")]
    BadRule {
        /// Its number and name, as in `rule 2 (Card payouts)`.
        rule: String,
        /// What is wrong with it.
        fault: RuleFault,
    },
    /// Corrections to a folder of statements say that files replace each other in a circle.
    #[error("the corrections say that some files replace each other")]
    FilesReplaceEachOther,
    /// A delete list is to be packed, but its key has several columns, or it counts each copy.
    #[error("a packed set holds single IDs, from one column and without repeats")]
    PackedSetNeedsSingleIds,
    /// More entries are to be spared at once than a job keeps one by one.
    #[error("at most {} entries can be spared at once. Put them in a never-delete list", grouped(*most))]
    TooManySpares {
        /// The limit.
        most: u64,
    },
    /// A delete list is told both to keep its near misses and to delete them.
    #[error("near misses cannot be both kept and deleted")]
    NearMissesKeptAndDeleted,
    /// A delete list is to count copies, and also to list another column than its key.
    #[error("copies cannot be counted while another column than the key is listed")]
    CopiesOfListedColumn,
    /// A packed set's entity type is missing, too long, or has a character that is not allowed.
    #[error(
        "a packed set needs an entity type of 1 to {most_characters} ASCII characters, \
         without quotes or backslashes"
    )]
    BadEntityType {
        /// The longest allowed.
        most_characters: usize,
    },
    /// A job that only packs a list has no packed output.
    #[error("pack needs an output that is a .dat file, or a dataset's folder such as deleted/")]
    PackNeedsOutput,
}
