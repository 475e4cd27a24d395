//! The flags that keep only some rows: `--where`, `--from` and `--to`.

use std::ffi::OsStr;

use clap::{Arg, ArgAction, ArgMatches, Command};
use jiff::civil::Date;

use super::flags::{self, FlagGroup, Flags};
use super::reading_flags::check_source_number;
use crate::error::Result;
use crate::job::{Job, Task};
use crate::options::Expected;
use crate::reading::{Condition, Source, Step};

const HEADING: &str = "Filters (each applies to all sources, or with a prefix such as 2: to one)";

pub struct Filters;

impl FlagGroup for Filters {
    fn add_to(command: Command) -> Command {
        let flag = |name: &'static str, value_name: &'static str, help: &'static str| {
            Arg::new(name)
                .long(name)
                .value_name(value_name)
                .help(help)
                .action(ArgAction::Append)
        };
        command.next_help_heading(HEADING).args([
            flag(
                "where",
                "COL=VALUE",
                "Keep the rows that have this value, or with != drop them",
            ),
            flag("from", "DATE", "The first day to take, such as 2026-01-01"),
            flag("to", "DATE", "The last day to take"),
        ])
    }
}

impl Flags<Filters> {
    /// Gives a source that belongs to no job its filters.
    pub fn read(&self, source: &mut Source) -> Result<()> {
        let given = Given::read(&self.matches, 1)?;
        for condition in given.conditions_of(0, true) {
            condition.add_to(&mut source.prepare);
        }
        given
            .period_of(0, true)
            .cut_off(source.is_statements(), source);
        Ok(())
    }
}

/// Gives each of a job's sources its filters.
pub fn read(matches: &ArgMatches, job: &mut Job) -> Result<()> {
    let given = Given::read(matches, job.sources.len())?;
    for position in 0..job.sources.len() {
        // On a never-delete list, a filter could only take protection away.
        let is_never_delete =
            matches!(job.task, Task::Subtract(_)) && position >= job.task.least_sources();
        for condition in given.conditions_of(position, !is_never_delete) {
            let column = job.name_in_source(condition.column, position).to_owned();
            Condition {
                column: &column,
                ..condition
            }
            .add_to(&mut job.sources[position].prepare);
        }
        // The period of a roll-forward is that of its movements. The balances stand outside it.
        let period = given.period_of(position, !is_never_delete && !job.has_balances_in(position));
        period.cut_off(job.merges(position), &mut job.sources[position]);
    }
    Ok(())
}

/// A flag's value, and the position of the one source that it is for.
type ForSource<T> = (Option<usize>, T);

struct Given<'a> {
    conditions: Vec<ForSource<Condition<'a>>>,
    from: Vec<ForSource<Date>>,
    to: Vec<ForSource<Date>>,
}

impl<'a> Given<'a> {
    fn read(matches: &'a ArgMatches, source_count: usize) -> Result<Given<'a>> {
        let days = |flag| {
            values(
                matches,
                flag,
                source_count,
                "a date such as 2026-01-31",
                |text| text.parse().ok(),
            )
        };
        Ok(Given {
            conditions: values(
                matches,
                "where",
                source_count,
                "COL=VALUE or COL!=VALUE",
                Condition::parse,
            )?,
            from: days("from")?,
            to: days("to")?,
        })
    }

    fn conditions_of(
        &self,
        position: usize,
        takes_unnumbered: bool,
    ) -> impl Iterator<Item = Condition<'a>> {
        let conditions = self.conditions.iter();
        conditions
            .filter(move |(source, _)| source.map_or(takes_unnumbered, |own| own == position))
            .map(|(_, condition)| *condition)
    }

    fn period_of(&self, position: usize, takes_unnumbered: bool) -> Period {
        let day_in = |days: &[ForSource<Date>]| {
            let last_for = |wanted| days.iter().rfind(|(source, _)| *source == wanted);
            let unnumbered = last_for(None).filter(|_| takes_unnumbered);
            last_for(Some(position)).or(unnumbered).map(|(_, day)| *day)
        };
        Period {
            from: day_in(&self.from),
            to: day_in(&self.to),
        }
    }
}

/// The first and the last day to take from one source.
struct Period {
    from: Option<Date>,
    to: Option<Date>,
}

impl Period {
    /// A folder of statements takes the days itself, to look for gaps only within them.
    fn cut_off(self, is_merged: bool, source: &mut Source) {
        if is_merged {
            source.reading.folder.from = self.from;
            source.reading.folder.to = self.to;
        } else {
            source.prepare.extend(Step::of_period(self.from, self.to));
        }
    }
}

fn values<'a, T>(
    matches: &'a ArgMatches,
    flag: &str,
    source_count: usize,
    expected: &'static str,
    parse: impl Fn(&'a str) -> Option<T>,
) -> Result<Vec<ForSource<T>>> {
    let mut values = Vec::new();
    for text in matches.get_many::<String>(flag).unwrap_or_default() {
        // The flags for reading put `=` after a source's number, so a day takes that too.
        let marks: &[char] = if flag == "where" { &[':'] } else { &[':', '='] };
        let prefixed = text
            .split_once(marks)
            .and_then(|(number, rest)| Some((number.parse::<usize>().ok()?, rest)));
        if let Some((number, _)) = prefixed {
            check_source_number(number, source_count)?;
        }
        let Some(value) = parse(prefixed.map_or(text, |(_, rest)| rest)) else {
            return Err(flags::refusal(
                flag,
                OsStr::new(text),
                Expected(expected.into()),
            ));
        };
        values.push((prefixed.map(|(number, _)| number - 1), value));
    }
    Ok(values)
}
