//! A job as the command that would run it.

use std::path::Path;

use clap::ValueEnum;

use super::{Job, Task};
use crate::reading::{FolderReading, Reading};
use crate::task::matching::{Match, Role, SIDES};

impl Job {
    /// Quoted for the platform's shell.
    pub(crate) fn command_line(&self) -> String {
        self.arguments()
            .iter()
            .map(|argument| crate::platform::quote_argument(argument))
            .collect::<Vec<_>>()
            .join(" ")
    }

    pub(crate) fn arguments(&self) -> Vec<String> {
        arguments(self)
    }
}

#[derive(Default)]
struct Arguments(Vec<String>);

impl Arguments {
    fn flag(&mut self, name: &str, is_on: bool) {
        self.0.extend(is_on.then(|| format!("--{name}")));
    }

    fn each(&mut self, name: &str, values: impl IntoIterator<Item = impl ToString>) {
        for value in values.into_iter().map(|value| value.to_string()) {
            // Standing alone, a value that starts with a dash would be taken for an option.
            self.0.extend(if value.starts_with('-') {
                vec![format!("--{name}={value}")]
            } else {
                vec![format!("--{name}"), value]
            });
        }
    }

    fn columns(&mut self, name: &str, columns: &[String]) {
        let quoted = |column: &String| {
            if column.contains([',', '"']) {
                format!("\"{}\"", column.replace('"', "\"\""))
            } else {
                column.clone()
            }
        };
        self.each(
            name,
            (!columns.is_empty()).then(|| columns.iter().map(quoted).collect::<Vec<_>>().join(",")),
        );
    }

    fn folder(&mut self, folder: &FolderReading) {
        self.each("from", folder.from);
        self.each("to", folder.to);
        self.each("date-column", &folder.date_column);
        self.each("account-column", &folder.account_column);
        self.each("only-account", &folder.only_account);
        for (file, correction) in &folder.files {
            let [from, to] = [correction.from, correction.to]
                .map(|day| day.map(|day| day.to_string()).unwrap_or_default());
            self.each(
                "period",
                correction
                    .from
                    .or(correction.to)
                    .map(|_| format!("{file}={from}..{to}")),
            );
            self.each(
                "account",
                correction
                    .account
                    .iter()
                    .map(|account| format!("{file}={account}")),
            );
            self.each(
                "replaces",
                correction
                    .replaces
                    .iter()
                    .map(|older| format!("{file}={older}")),
            );
        }
    }

    fn reading(&mut self, number: usize, reading: &Reading) {
        fn word(value: Option<impl ValueEnum>) -> Option<String> {
            Some(value?.to_possible_value()?.get_name().to_owned())
        }
        let header = reading.header.map(|header| u64::from(header).to_string());
        let values = [
            word(reading.delimiter),
            reading.encoding.clone(),
            header,
            word(reading.decimal),
            word(reading.date_order),
            reading.sheet.clone(),
        ];
        for (name, value) in [
            "delimiter",
            "encoding",
            "header",
            "decimal",
            "date-order",
            "sheet",
        ]
        .into_iter()
        .zip(values)
        {
            self.each(name, value.map(|value| format!("{number}={value}")));
        }
        self.each("previous", reading.previous.then_some(number));
        self.each("flip-sign", reading.flip_sign.then_some(number));
        self.0.extend(
            reading
                .keep_footer
                .then(|| format!("--keep-footer={number}")),
        );
    }
}

fn arguments(job: &Job) -> Vec<String> {
    let path = |path: &Path| {
        format!(
            "{}{}",
            if path.to_string_lossy().starts_with('-') && path != "-" {
                "./"
            } else {
                ""
            },
            path.display()
        )
    };
    let mut line = Arguments(vec!["tieout".into(), job.task.verb().into()]);
    let positional = if matches!(job.task, Task::Subtract(_)) {
        2
    } else {
        job.sources.len()
    };
    line.0.extend(
        job.sources
            .iter()
            .take(positional)
            .map(|source| path(&source.path)),
    );
    line.columns("key", &job.key);
    line.each(
        "map",
        job.map
            .iter()
            .map(|(first, other)| format!("{first}={other}")),
    );
    match &job.task {
        Task::Compare(options) => {
            line.each("sum", &options.sum);
            line.columns("ignore", &options.ignore);
            line.columns("text", &options.text);
            line.each(
                "tolerance",
                options
                    .tolerance
                    .iter()
                    .map(|(name, size)| format!("{name}={size}")),
            );
            [
                ("by-total", options.by_total),
                ("all", options.all),
                ("group", options.group),
            ]
            .into_iter()
            .for_each(|(name, is_on)| line.flag(name, is_on));
        }
        Task::Subtract(options) => {
            line.each(
                "never-delete",
                job.sources.get(2).map(|source| path(&source.path)),
            );
            line.each("spare", options.spared.keys());
            line.flag("each", options.each);
            line.flag("keep-near-misses", options.keep_near_misses);
        }
        Task::Match(options) => {
            let usual = Match::default();
            line.each(
                "days",
                Some(options.days).filter(|days| *days != usual.days),
            );
            line.each(
                "tolerance",
                Some(options.tolerance).filter(|size| *size != usual.tolerance),
            );
            line.each("carry", options.carry.as_deref().map(path));
            line.each(
                "skip",
                options
                    .skip
                    .iter()
                    .filter_map(|pass| Some(pass.to_possible_value()?.get_name().to_owned())),
            );
            for (side, columns) in SIDES.iter().zip(&options.columns) {
                line.each(
                    "column",
                    Role::ALL.iter().filter_map(|role| {
                        Some(format!("{side}.{}={}", role.name(), columns.get(*role)?))
                    }),
                );
            }
        }
        Task::Pack => {}
        Task::Statements(options) => {
            line.flag("restated", options.restated);
            line.flag("archive", options.archive);
        }
    }
    [
        ("ignore-case", job.rules.ignore_case),
        ("ignore-zeros", job.rules.ignore_zeros),
        ("uri", job.rules.uri),
    ]
    .into_iter()
    .for_each(|(name, is_on)| line.flag(name, is_on));
    (1..)
        .zip(&job.sources)
        .for_each(|(number, source)| line.reading(number, &source.reading));
    job.sources
        .iter()
        .map(|source| &source.reading.folder)
        .find(|folder| **folder != FolderReading::default())
        .inspect(|folder| line.folder(folder));
    line.each(
        "entity",
        job.publish.entity.as_ref().or_else(|| {
            job.sources
                .iter()
                .find_map(|source| source.reading.entity.as_ref())
        }),
    );
    line.flag("replace", job.publish.replace);
    line.each("memory", job.budget.memory);
    line.each("threads", job.budget.threads);
    line.each("temp-dir", job.budget.temp_dir.as_deref().map(path));
    line.each("output", job.outputs.iter().map(|output| path(output)));
    line.0
}
