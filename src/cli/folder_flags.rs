//! The flags for sources that are folders of statements.

use std::ffi::OsStr;

use clap::{ArgAction, ArgMatches, Command};

use super::flags;
use crate::error::{Error, Result};
use crate::options;
use crate::reading::{Correction, FolderReading, Source, has_file};

pub fn add_to(command: Command) -> Command {
    let heading = Some("Folders of statements");
    let mut command = flags::add_options(command, heading, &FolderReading::default().declare());
    for option in Correction::default().declare() {
        command = command.arg(flags::argument(&option).action(ArgAction::Append));
    }
    command
}

/// Gives each folder among the sources the options that the flags ask for.
pub fn read(matches: &ArgMatches, sources: &mut [Source]) -> Result<()> {
    let reading = folder_reading(matches)?;
    // A single bank file takes the options only where no folder does.
    let has_folder = sources.iter().any(Source::is_statements);
    let takes_options = |source: &Source| {
        if has_folder {
            source.is_statements()
        } else {
            source.can_be_merged()
        }
    };
    let folder_count = sources
        .iter()
        .filter(|source| takes_options(source))
        .count();
    if folder_count == 0 && reading != FolderReading::default() {
        return Err(Error::Setting(
            "the options and corrections for a folder of statements are given, and no source is one"
                .into(),
        ));
    }
    for source in sources.iter_mut().filter(|source| takes_options(source)) {
        let mut own = reading.clone();
        // A single folder keeps every correction, so that a mistyped name is reported.
        if folder_count > 1 {
            own.files.retain(|name, _| has_file(&source.path, name));
        }
        source.reading.folder = own;
    }
    Ok(())
}

fn folder_reading(matches: &ArgMatches) -> Result<FolderReading> {
    let mut reading = FolderReading::default();
    flags::read_options(matches, reading.declare())?;
    for (position, option) in Correction::default().declare().iter().enumerate() {
        for given in flags::given(matches, option.flag) {
            let assignments = options::text_of(given)
                .and_then(options::assignments)
                .map_err(|expected| flags::refusal(option.flag, given, expected))?;
            for (file, value) in assignments {
                let correction = reading.files.entry(file.to_owned()).or_default();
                flags::read_value(&mut correction.declare()[position], OsStr::new(value))?;
            }
        }
    }
    Ok(reading)
}
