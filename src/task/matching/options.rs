//! The options of a match.

use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::ValueEnum;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::fields::{
    AlwaysOn, ClosingBalances, Days, NamedColumns, RuleList, SkippedPasses, Tolerance,
};
use super::{CategoryRule, MatchColumns, MatchRule, TypedBalances};
use crate::options::{Declaration, FilePath, Rule};
use crate::task::SharedOptions;
use crate::value::{Amount, TextRules};

/// Beyond a year, a date says nothing about which rows belong together.
pub(crate) const MOST_DAYS: u16 = 366;

/// One way for rows to match.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Pass {
    /// The same reference and amount, at any distance
    Reference,
    /// The same reference, and equal totals
    Total,
    /// The same amount and date
    Date,
    /// The same amount, within some days
    Near,
    /// An entry and its reversal on one side
    Reversal,
    /// The same reference, and another amount
    Break,
    /// A batch, or a few rows of one party, that add up to one row
    Sum,
    /// Nearly the same amount, as after a fee or a slip
    Close,
}

impl Pass {
    pub(crate) const ALL: [Pass; 8] = [
        Pass::Reference,
        Pass::Total,
        Pass::Date,
        Pass::Near,
        Pass::Reversal,
        Pass::Break,
        Pass::Sum,
        Pass::Close,
    ];

    /// Returns what the pass matches on, for use in a sentence.
    pub(crate) fn words(self) -> &'static str {
        match self {
            Pass::Reference => "reference and amount",
            Pass::Total => "reference and total",
            Pass::Date => "amount and date",
            Pass::Near => "amount and nearby date",
            Pass::Reversal => "reversal",
            Pass::Break => "reference alone",
            Pass::Sum => "rows that add up",
            Pass::Close => "nearly the amount",
        }
    }
}

/// How a bank statement (the first source) is matched to a ledger (the second).
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Match {
    /// How far apart the dates of rows may be that share no reference. `None` learns the usual
    /// delays from the files.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub days: Option<u16>,
    /// Rows of one reference or party whose amounts differ by no more than this are tolerated.
    pub tolerance: Amount,
    /// The passes that are turned off.
    pub skip: BTreeSet<Pass>,
    /// The report of an earlier match, whose outstanding items join this one.
    pub carry: Option<PathBuf>,
    /// Closing balances, in place of any that the files give.
    #[serde(skip_serializing_if = "TypedBalances::is_empty")]
    pub closing: TypedBalances,
    /// Whose books these are. `None` takes the one entity or company that the ledger names.
    pub entity: Option<String>,
    /// The account, for the statement's heading. `None` takes it from the bank's file.
    pub account: Option<String>,
    /// The day from which ages are counted. `None` takes the last date in the files.
    pub period_end: Option<Date>,
    /// A CSV file that takes the entries to post.
    pub journal: Option<PathBuf>,
    /// The columns of the bank's source, and those of the ledger's.
    pub columns: [MatchColumns; 2],
    /// The job's own ways to match. They are followed in order, before any pass.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<MatchRule>,
    /// An open line gets the category of the first of these that it fits.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub categories: Vec<CategoryRule>,
}

impl Match {
    /// Sets how many days apart rows may be that match on their amount alone.
    #[must_use]
    pub fn with_days(mut self, days: u16) -> Match {
        self.days = Some(days);
        self
    }

    /// Sets the largest difference to tolerate between rows of one reference or party.
    #[must_use]
    pub fn with_tolerance(mut self, tolerance: Amount) -> Match {
        self.tolerance = tolerance;
        self
    }

    /// Sets the report of an earlier match, whose outstanding items join this one.
    #[must_use]
    pub fn with_carry(mut self, report: impl Into<PathBuf>) -> Match {
        self.carry = Some(report.into());
        self
    }

    /// Adds a rule, after those that it has.
    #[must_use]
    pub fn with_rule(mut self, rule: MatchRule) -> Match {
        self.rules.push(rule);
        self
    }

    /// Adds a category rule, after those that it has.
    #[must_use]
    pub fn with_category(mut self, rule: CategoryRule) -> Match {
        self.categories.push(rule);
        self
    }

    /// Drops what holds for one period only: the typed balances, the period's end, and the file
    /// for its entries to post, which the next period's would replace.
    pub fn forget_period(&mut self) {
        self.closing = TypedBalances::default();
        self.period_end = None;
        self.journal = None;
    }

    #[deny(unused_variables)]
    pub(super) fn declare_options<'a>(
        &'a mut self,
        shared: SharedOptions<'a>,
    ) -> Vec<Declaration<'a>> {
        let Match {
            days,
            tolerance,
            skip,
            carry,
            closing,
            entity,
            account,
            period_end,
            journal,
            columns,
            rules,
            categories,
        } = self;
        // References are compared without case, whatever the job says.
        let TextRules {
            ignore_case: _,
            ignore_zeros,
            uri,
        } = shared.rules;
        vec![
            Declaration {
                flag: "days",
                value_name: "N",
                help: "How many days apart rows may be that share no reference [default: learned]",
                rule: Rule::Values("Days apart"),
                field: Box::new(Days(days)),
            },
            Declaration {
                flag: "tolerance",
                value_name: "AMOUNT",
                help: "Tolerate a difference up to this between rows of one reference or party",
                rule: Rule::Values("Tolerance"),
                field: Box::new(Tolerance(tolerance)),
            },
            Declaration {
                flag: "carry",
                value_name: "FILE",
                help: "Bring in what is outstanding in an earlier match's report (.csv or .xlsx)",
                rule: Rule::Values("Carried from"),
                field: Box::new(FilePath(carry)),
            },
            Declaration {
                flag: "closing",
                value_name: "N=AMOUNT",
                help: "The closing balance of the bank (1) or the ledger (2), as in 1=900.00 or \
                       '2=-12.50 EUR' [default: the file's own]",
                rule: Rule::Values("Typed closing balances"),
                field: Box::new(ClosingBalances(closing)),
            },
            Declaration {
                flag: "entity",
                value_name: "NAME",
                help: "Whose books these are, for the statement [default: from the ledger]",
                rule: Rule::Values("Entity"),
                field: Box::new(entity),
            },
            Declaration {
                flag: "account-name",
                value_name: "NAME",
                help: "The account, for the statement [default: from the bank's file]",
                rule: Rule::Values("Account"),
                field: Box::new(account),
            },
            Declaration {
                flag: "period-end",
                value_name: "DATE",
                help: "The day of the statement, from which ages count [default: the last date]",
                rule: Rule::Values("Period end"),
                field: Box::new(period_end),
            },
            Declaration {
                flag: "journal",
                value_name: "FILE.csv",
                help: "Write the entries to post here, with a debit and a credit for each",
                rule: Rule::Unlisted,
                field: Box::new(FilePath(journal)),
            },
            Declaration {
                flag: "column",
                value_name: "[SIDE.]ROLE=COL",
                help: "Name the date, amount, reference, description or account column, as in \
                       amount=Net, ledger.reference=Cheque or bank.reference=none",
                rule: Rule::Values("Named columns"),
                field: Box::new(NamedColumns(columns)),
            },
            Declaration {
                flag: "rule",
                value_name: "SETTINGS",
                help: "Match by this rule first. It has a job's keys, as in \
                       'columns=[{bank=\"Batch\", ledger=\"Batch\"}], group=\"ledger\", days=5'",
                rule: Rule::Values("Matching rules"),
                field: Box::new(RuleList(rules)),
            },
            Declaration {
                flag: "category",
                value_name: "SETTINGS",
                help: "Give open lines a category, as in \
                       'contains=\"account charge\", category=\"Bank fee\"'",
                rule: Rule::Values("Categories"),
                field: Box::new(RuleList(categories)),
            },
            Declaration {
                flag: "skip",
                value_name: "PASSES",
                help: "Turn these passes off",
                rule: Rule::Values("Passes turned off"),
                field: Box::new(SkippedPasses(skip)),
            },
            Declaration {
                flag: "ignore-case",
                value_name: "",
                help: "References never differ by case, so this changes nothing",
                rule: Rule::IfSet {
                    label: "Taken as the same",
                    words: "upper and lower case",
                },
                field: Box::new(AlwaysOn),
            },
            Declaration {
                flag: "ignore-zeros",
                value_name: "",
                help: "Take the references \"007\" and \"7\" as the same",
                rule: Rule::IfSet {
                    label: "Taken as the same",
                    words: "with and without leading zeros",
                },
                field: Box::new(ignore_zeros),
            },
            Declaration {
                flag: "uri",
                value_name: "",
                help: "Take references as the same where RFC 3986 does",
                rule: Rule::IfSet {
                    label: "Taken as the same",
                    words: "equivalent URIs",
                },
                field: Box::new(uri),
            },
        ]
    }
}
