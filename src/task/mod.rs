//! What a job can do with its sources.
//!
//! Each task is a folder that implements three traits: [`Definition`] for its options,
//! [`Findings`] for its result and [`Figures`] for its summary. This file is the only one that
//! lists the tasks.

mod column_map;
pub(crate) mod compare;
mod definition;
mod figures;
mod findings;
pub(crate) mod matching;
pub(crate) mod pack;
#[cfg(feature = "gui")]
mod search;
mod shared_options;
pub(crate) mod statements;
pub(crate) mod subtract;

use serde::{Deserialize, Serialize, Serializer};

pub(crate) use column_map::ColumnMap;
pub(crate) use definition::{Audience, Context, Definition, OtherPaths, SourceForm};
pub(crate) use figures::{Fact, Figures, fact, step_facts};
pub(crate) use findings::{Deletions, Export, Extras, Findings};
pub(crate) use shared_options::SharedOptions;

use crate::table::Concern;
use compare::{Compare, CompareSummary};
use matching::{Match, MatchSummary};
use pack::{Pack, PackSummary};
use statements::{Statements, StatementsSummary};
use subtract::{Subtract, SubtractSummary};

/// What a job does with its sources.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Task {
    /// Shows what differs between two or more sources.
    Compare(Compare),
    /// Gives what the first source has and the second lacks. A third lists what must never be
    /// deleted.
    Subtract(Subtract),
    /// Reads one list, to write it as a packed set.
    Pack,
    /// Merges one folder of overlapping statements.
    Statements(Statements),
    /// Matches a bank statement to a ledger.
    Match(Box<Match>),
}

impl Task {
    pub(crate) fn definition(&self) -> &dyn Definition {
        match self {
            Task::Compare(options) => options,
            Task::Subtract(options) => options,
            Task::Pack => &Pack,
            Task::Statements(options) => options,
            Task::Match(options) => options.as_ref(),
        }
    }

    pub(crate) fn definition_mut(&mut self) -> &mut dyn Definition {
        match self {
            Task::Compare(options) => options,
            Task::Subtract(options) => options,
            // `Pack` has no size, so nothing is allocated and nothing leaks.
            Task::Pack => Box::leak(Box::new(Pack)),
            Task::Statements(options) => options,
            Task::Match(options) => options.as_mut(),
        }
    }

    /// Returns the same task, with every option at its default.
    #[cfg(feature = "gui")]
    pub(crate) fn with_defaults(&self) -> Task {
        self.definition().default_task()
    }

    /// Returns the task's name, which is also its command.
    pub(crate) fn verb(&self) -> &'static str {
        self.definition().verb()
    }

    pub(crate) fn least_sources(&self) -> usize {
        *self.definition().source_counts().start()
    }

    #[cfg(feature = "gui")]
    pub(crate) fn most_sources(&self) -> usize {
        *self.definition().source_counts().end()
    }
}

/// A job's figures. They serialise as the commands' `--json` prints them.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Summary<'a> {
    /// Of [`Task::Compare`].
    Compare(&'a CompareSummary),
    /// Of [`Task::Subtract`].
    Subtract(&'a SubtractSummary),
    /// Of [`Task::Pack`].
    Pack(&'a PackSummary),
    /// Of [`Task::Statements`].
    Statements(&'a StatementsSummary),
    /// Of [`Task::Match`].
    Match(&'a MatchSummary),
}

impl<'a> Summary<'a> {
    pub(crate) fn figures(&self) -> &'a dyn Figures {
        match *self {
            Summary::Compare(summary) => summary,
            Summary::Subtract(summary) => summary,
            Summary::Pack(summary) => summary,
            Summary::Statements(summary) => summary,
            Summary::Match(summary) => summary,
        }
    }
}

impl Serialize for Summary<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        /// A task's own fields, and then those that every task has.
        #[derive(Serialize)]
        struct Fields<'a> {
            #[serde(flatten)]
            own: OwnFields<'a>,
            concerns: Vec<&'a Concern>,
            #[serde(skip_serializing_if = "Vec::is_empty")]
            accepted_concerns: Vec<&'a Concern>,
        }

        let fields = Fields {
            own: OwnFields(*self),
            concerns: self.concerns(),
            accepted_concerns: self.accepted_concerns(),
        };
        fields.serialize(serializer)
    }
}

/// Serialises the fields that are particular to a summary's task.
struct OwnFields<'a>(Summary<'a>);

impl Serialize for OwnFields<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Summary::Compare(own) => own.serialize(serializer),
            Summary::Subtract(own) => own.serialize(serializer),
            Summary::Pack(own) => own.serialize(serializer),
            Summary::Statements(own) => own.serialize(serializer),
            Summary::Match(own) => own.serialize(serializer),
        }
    }
}
