//! A job as the command that would run it.

use super::Job;
use crate::options::{Declaration, Form, path_argument};
use crate::platform;
use crate::reading::{FolderReading, Reading};

impl Job {
    /// Returns the command as one line, quoted for the platform's shell.
    pub(crate) fn command_line(&self) -> String {
        let mut quoted = Vec::new();
        for argument in self.arguments() {
            quoted.push(platform::quote_argument(&argument).to_string());
        }
        quoted.join(" ")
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
            let folder = source.reading.folder.clone();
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
