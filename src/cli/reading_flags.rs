//! The flags that say how sources are read. Each applies to all sources, or to one by its number.

use std::ffi::OsStr;
use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};

use super::flags::{self, FlagGroup, Flags};
use crate::error::{Error, Result};
use crate::options::{Declaration, Form};
use crate::reading::{Reading, Source};

const HEADING: &str = "Reading (each applies to all sources, or with a prefix such as 2= to one)";

/// What a switch gets for its source when it stands alone. Real sources are counted from 1.
const ALL_SOURCES: usize = 0;

impl FlagGroup for Reading {
    fn add_to(command: Command) -> Command {
        let mut defaults = Reading::default();
        command
            .next_help_heading(HEADING)
            .args(defaults.declare().iter().map(argument))
    }
}

impl Flags<Reading> {
    /// Returns these files as sources, each with its reading.
    pub fn sources(&self, files: &[PathBuf]) -> Result<Vec<Source>> {
        let mut sources: Vec<Source> = files.iter().map(Source::new).collect();
        read(&self.matches, &mut sources)?;
        Ok(sources)
    }
}

fn argument(option: &Declaration) -> Arg {
    let repeated = Arg::new(option.flag)
        .long(option.flag)
        .help(option.help)
        .action(ArgAction::Append);
    match option.field.form() {
        Form::Switch if option.value_name.is_empty() => repeated
            .value_name("SOURCE")
            .value_parser(value_parser!(usize))
            .num_args(0..=1)
            .require_equals(true)
            .default_missing_value("0"),
        Form::Switch => repeated
            .value_name(option.value_name)
            .value_parser(value_parser!(usize)),
        _ => repeated.value_name(option.value_name),
    }
}

/// Gives each source the reading that the flags ask for.
pub fn read(matches: &ArgMatches, sources: &mut [Source]) -> Result<()> {
    check_source_numbers(matches, sources.len())?;
    for (number, source) in (1..).zip(sources.iter_mut()) {
        for mut option in source.reading.declare() {
            if let Form::Switch = option.field.form() {
                let named = switched_sources(matches, option.flag);
                if named.contains(&number) || named.contains(&ALL_SOURCES) {
                    flags::switch_on(&mut option)?;
                }
            } else if let Form::Repeated = option.field.form() {
                for value in values(matches, option.flag) {
                    if value.source.is_none_or(|source| source == number) {
                        flags::read_value(&mut option, OsStr::new(value.text))?;
                    }
                }
            } else if let Some(value) = value_for(matches, option.flag, number) {
                flags::read_value(&mut option, OsStr::new(value))?;
            }
        }
    }
    if !sources.iter().any(|source| source.reading.previous) {
        take_previous_of_repeated_pattern(sources);
    }
    Ok(())
}

/// Adds the values of one repeated flag to the readings that a saved job has.
pub fn add_values(flag: &str, values: &[String], sources: &mut [Source]) -> Result<()> {
    for value in values.iter().map(|text| SourceValue::split(text)) {
        let chosen = match value.source {
            Some(number) => {
                check_source_number(number, sources.len())?;
                &mut sources[number - 1..number]
            }
            None => &mut *sources,
        };
        for source in chosen {
            let mut options = source.reading.declare();
            if let Some(option) = options.iter_mut().find(|option| option.flag == flag) {
                flags::read_value(option, OsStr::new(value.text))?;
            }
        }
    }
    Ok(())
}

/// The same pattern twice compares the file before the newest with the newest.
fn take_previous_of_repeated_pattern(sources: &mut [Source]) {
    for position in 0..sources.len() {
        let source = &sources[position];
        let is_repeated = sources[position + 1..]
            .iter()
            .any(|later| later.path == source.path);
        if is_repeated && source.is_pattern() {
            sources[position].reading.previous = true;
        }
    }
}

fn check_source_numbers(matches: &ArgMatches, source_count: usize) -> Result<()> {
    let mut numbers = Vec::new();
    for option in Reading::default().declare() {
        match option.field.form() {
            Form::Switch if option.value_name.is_empty() => {}
            Form::Switch => numbers.extend(switched_sources(matches, option.flag)),
            _ => numbers.extend(values(matches, option.flag).filter_map(|value| value.source)),
        }
    }
    for number in numbers {
        check_source_number(number, source_count)?;
    }
    Ok(())
}

pub fn check_source_number(number: usize, source_count: usize) -> Result<()> {
    if !(1..=source_count).contains(&number) {
        return Err(Error::Setting(format!(
            "there is no source {number}: they are numbered 1 to {source_count}"
        )));
    }
    Ok(())
}

fn switched_sources(matches: &ArgMatches, flag: &str) -> Vec<usize> {
    matches
        .get_many(flag)
        .unwrap_or_default()
        .copied()
        .collect()
}

/// A value such as `comma` or `2=comma`.
struct SourceValue<'a> {
    /// The source's number, or `None` for all sources.
    source: Option<usize>,
    text: &'a str,
}

impl SourceValue<'_> {
    fn split(text: &str) -> SourceValue<'_> {
        if let Some((prefix, rest)) = text.split_once('=')
            && let Ok(number) = prefix.parse()
        {
            return SourceValue {
                source: Some(number),
                text: rest,
            };
        }
        SourceValue { source: None, text }
    }
}

fn values<'a>(matches: &'a ArgMatches, flag: &str) -> impl Iterator<Item = SourceValue<'a>> {
    let given = matches.get_many::<String>(flag).unwrap_or_default();
    given.map(|text| SourceValue::split(text))
}

/// Returns the last value that names this source, or else the last one for all sources.
fn value_for<'a>(matches: &'a ArgMatches, flag: &str, number: usize) -> Option<&'a str> {
    let mut own = None;
    let mut for_all = None;
    for value in values(matches, flag) {
        match value.source {
            None => for_all = Some(value.text),
            Some(source) if source == number => own = Some(value.text),
            Some(_) => {}
        }
    }
    own.or(for_all)
}
