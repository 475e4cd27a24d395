//! Turns declared options into clap's arguments, and what clap parsed back into their fields.

use std::ffi::{OsStr, OsString};
use std::marker::PhantomData;
use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, value_parser};

use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::options::{Declaration, Expected, Form};

/// Some flags that are made from declarations.
pub trait FlagGroup {
    fn add_to(command: Command) -> Command;
}

/// What the user gave for a group of flags. A command takes it with `#[command(flatten)]`.
pub struct Flags<G> {
    pub matches: ArgMatches,
    group: PhantomData<G>,
}

impl<G: FlagGroup> Args for Flags<G> {
    fn augment_args(command: Command) -> Command {
        G::add_to(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        G::add_to(command)
    }
}

impl<G> FromArgMatches for Flags<G> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Flags {
            matches: matches.clone(),
            group: PhantomData,
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.matches = matches.clone();
        Ok(())
    }
}

/// Returns the argument for an option that a command has once.
pub fn argument(option: &Declaration) -> Arg {
    let named = Arg::new(option.flag).long(option.flag).help(option.help);
    let with_value = named
        .clone()
        .value_name(option.value_name)
        .value_parser(value_parser!(OsString));
    match option.field.form() {
        Form::Switch => named.action(ArgAction::SetTrue),
        Form::Single => with_value,
        // clap keeps only text that lasts as long as the program.
        Form::Path => with_value.value_parser(value_parser!(PathBuf)),
        Form::Repeated => with_value.action(ArgAction::Append),
        Form::Choices(choices) => with_value
            .action(ArgAction::Append)
            .value_delimiter(',')
            .value_parser(PossibleValuesParser::new(choices)),
    }
}

/// Adds an argument for each option, under this heading of the help.
pub fn add_options(
    command: Command,
    heading: Option<&'static str>,
    options: &[Declaration],
) -> Command {
    command
        .next_help_heading(heading)
        .args(options.iter().map(argument))
}

/// Sets the options' fields to what the user gave, and leaves the others as they are.
pub fn read_options(matches: &ArgMatches, options: Vec<Declaration>) -> Result<()> {
    for mut option in options {
        if let Form::Switch = option.field.form() {
            if matches.get_flag(option.flag) {
                switch_on(&mut option)?;
            }
            continue;
        }
        for value in given(matches, option.flag) {
            read_value(&mut option, value)?;
        }
    }
    Ok(())
}

/// Returns the values that a flag was given, in order.
pub fn given<'a>(matches: &'a ArgMatches, flag: &str) -> impl Iterator<Item = &'a OsStr> + use<'a> {
    matches.get_raw(flag).into_iter().flatten()
}

pub fn switch_on(option: &mut Declaration) -> Result<()> {
    read_value(option, OsStr::new(""))
}

pub fn read_value(option: &mut Declaration, value: &OsStr) -> Result<()> {
    option
        .field
        .read(value)
        .map_err(|expected| refusal(option.flag, value, expected))
}

/// Returns the error for a value that a flag cannot take.
pub fn refusal(flag: &str, value: &OsStr, Expected(expected): Expected) -> Error {
    let value = value.display();
    Error::Setting(format!(
        "--{flag} cannot be \"{value}\". It takes {expected}"
    ))
}

impl FlagGroup for Budget {
    fn add_to(command: Command) -> Command {
        add_options(command, Some("Budget"), &Budget::default().declare())
    }
}

impl Flags<Budget> {
    /// Returns the budget that the flags give, with the default for whatever they leave out.
    pub fn budget(&self) -> Result<Budget> {
        let mut budget = Budget::default();
        read_options(&self.matches, budget.declare())?;
        Ok(budget)
    }
}
