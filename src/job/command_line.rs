//! A job as the command that would run it.

use std::path::Path;

use super::{Job, Task};
use crate::options::{Declaration, Form, path_argument};
use crate::platform;
use crate::reading::{FolderReading, Reading, ShortForm};
use crate::task::subtract::Subtract;

impl Job {
    /// Returns whether it has steps that no flag can give, so that only its file can run it.
    pub(crate) fn needs_job_file(&self) -> bool {
        (0..self.sources.len()).any(|position| self.filters_of(position).is_none())
    }

    /// Returns the command as one line, quoted for the platform's shell.
    pub(crate) fn command_line(&self) -> String {
        let arguments = match &self.location {
            Some(location) if self.needs_job_file() => self.arguments_to_run(location),
            _ => self.arguments(),
        };
        let mut quoted = Vec::new();
        for argument in arguments {
            quoted.push(platform::quote_argument(&argument).to_string());
        }
        quoted.join(" ")
    }

    fn arguments_to_run(&self, location: &Path) -> Vec<String> {
        let mut line = Arguments(vec!["tieout".into(), "run".into(), path_argument(location)]);
        if let Task::Subtract(Subtract {
            reviewed: Some(workbook),
            ..
        }) = &self.task
        {
            line.push_value("reviewed", path_argument(workbook));
        }
        line.0
    }

    /// Returns a source's filters as a command gives them, if it can.
    fn filters_of(&self, position: usize) -> Option<ShortForm> {
        let source = &self.sources[position];
        let mut short = ShortForm::of(&source.prepare)?;
        if self.merges(position) {
            if short.from.or(short.to).is_some() {
                return None;
            }
            short.from = source.reading.folder.from;
            short.to = source.reading.folder.to;
        }
        Some(short)
    }

    /// Returns the command's words, starting with the program's name.
    pub(crate) fn arguments(&self) -> Vec<String> {
        // A declaration borrows its field to write to it, so a copy is declared.
        let mut job = self.clone();
        let mut line = Arguments(vec!["tieout".into(), job.task.verb().into()]);
        let positional = job.task.definition().most_positional_sources();
        for source in job.sources.iter().take(positional) {
            line.0.push(path_argument(&source.path));
        }
        line.push_options(&job.declare_task());
        for (number, source) in (1..).zip(&mut job.sources) {
            line.push_reading(number, &mut source.reading);
        }
        for position in 0..self.sources.len() {
            let prefix = if self.sources.len() == 1 {
                String::new()
            } else {
                format!("{}:", position + 1)
            };
            line.push_filters(&prefix, self.filters_of(position).unwrap_or_default());
        }
        line.push_folder(&mut self.joint_folder_reading());
        line.push_options(&job.declare_packing());
        line.push_options(&job.budget.declare());
        for output in &job.outputs {
            line.push_value("output", path_argument(output));
        }
        line.0
    }

    /// Returns the first folder's options with the corrections of every folder. A command has one
    /// set of these, and gives each folder the corrections for the files that it holds.
    fn joint_folder_reading(&self) -> FolderReading {
        let mut joint = FolderReading::default();
        for source in &self.sources {
            let folder = FolderReading {
                from: None,
                to: None,
                ..source.reading.folder.clone()
            };
            if joint == FolderReading::default() {
                joint = folder;
            } else {
                joint.files.extend(folder.files);
            }
        }
        joint
    }
}

struct Arguments(Vec<String>);

impl Arguments {
    fn push_value(&mut self, flag: &str, value: String) {
        // Standing alone, a value that starts with a dash would be taken for a flag.
        if value.starts_with('-') {
            self.0.push(format!("--{flag}={value}"));
        } else {
            self.0.push(format!("--{flag}"));
            self.0.push(value);
        }
    }

    fn push_options(&mut self, declarations: &[Declaration]) {
        for option in declarations {
            for value in option.field.values() {
                match option.field.form() {
                    Form::Switch => self.0.push(format!("--{}", option.flag)),
                    _ => self.push_value(option.flag, value),
                }
            }
        }
    }

    /// Adds one source's options, each with the source's number.
    fn push_reading(&mut self, number: usize, reading: &mut Reading) {
        for option in reading.declare() {
            for value in option.field.values() {
                match option.field.form() {
                    // This switch may stand alone, so its source must be joined to it.
                    Form::Switch if option.value_name.is_empty() => {
                        self.0.push(format!("--{}={number}", option.flag));
                    }
                    Form::Switch => self.push_value(option.flag, number.to_string()),
                    _ => self.push_value(option.flag, format!("{number}={value}")),
                }
            }
        }
    }

    fn push_filters(&mut self, prefix: &str, filters: ShortForm) {
        for condition in filters.conditions {
            self.push_value("where", format!("{prefix}{condition}"));
        }
        for (flag, day) in [("from", filters.from), ("to", filters.to)] {
            if let Some(day) = day {
                self.push_value(flag, format!("{prefix}{day}"));
            }
        }
    }

    fn push_folder(&mut self, folder: &mut FolderReading) {
        self.push_options(&folder.declare());
        for (file, correction) in &mut folder.files {
            for option in correction.declare() {
                for value in option.field.values() {
                    self.push_value(option.flag, format!("{file}={value}"));
                }
            }
        }
    }
}
