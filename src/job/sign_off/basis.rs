//! The settings and the work that a signature covers, and what has changed since it was given.
//!
//! Both are taken from their stored forms, so a new option or a new sort of decision is covered
//! without being named here. Whatever is at its default is left out, so that a version which adds
//! one voids nothing. `fixtures/frozen/signed-v1.log.jsonl` holds this spelling in place.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::job::{Job, Task};
use crate::value::Amount;
use crate::value::words::{grouped, hex};
use crate::work_log::{Basis, InputFile, Work};

/// A longer setting is kept as its digest, and is not quoted when it changes.
const MOST_SETTING_BYTES: usize = 60;
const DIGEST_PREFIX: &str = "sha256:";
const ANY_PATH: &str = "<any path>";
/// A folder of statements may have changed in thousands of files.
const MOST_CHANGES_NAMED: usize = 8;

/// Values as JSON text, by keys such as `task.match.tolerance`.
type Leaves = BTreeMap<String, String>;

/// Returns the digest of a whole basis, by which people can tell two signatures' apart.
pub(super) fn digest(basis: &Basis) -> String {
    digest_of(basis)
}

pub(in crate::job) fn work_digest<T: Work>(work: &T) -> String {
    let mut leaves = beyond_default(work, &T::default());
    leaves.retain(|key, _| !T::BOOKKEEPING.contains(&key.split('.').next().unwrap_or(key)));
    digest_of(&leaves)
}

/// Returns the digest for a task that takes no decisions, notes or spares.
pub(super) fn no_work_digest() -> String {
    digest_of(&Leaves::new())
}

fn digest_of(value: &impl Serialize) -> String {
    let json = serde_json::to_vec(value).expect("texts and numbers are valid JSON");
    hex(&Sha256::digest(json))
}

/// Returns the settings that bear on a job's result.
pub(super) fn settings_of(job: &Job) -> Leaves {
    let mut job = job.clone();
    job.outputs.clear();
    if let Task::Match(options) = &mut job.task {
        options.journal = None;
    }
    for amount in amounts_in(&mut job.task) {
        *amount = amount.without_trailing_zeros();
    }
    job.budget = Default::default();
    // The files count by their names and contents, wherever they are.
    for path in job.paths() {
        *path = ANY_PATH.into();
    }
    let default_task = job.task.definition().default_task();
    let default = Job::new(default_task, job.sources.iter().map(|_| ANY_PATH));

    let mut settings = beyond_default(&job, &default);
    // A carried report is an input, and not a setting as well.
    settings.retain(|_, value| value.trim_matches('"') != ANY_PATH);
    for value in settings.values_mut() {
        if value.len() > MOST_SETTING_BYTES {
            *value = format!("{DIGEST_PREFIX}{}", digest_of(value));
        }
    }
    settings.insert("task".to_owned(), job.task.verb().to_owned());
    settings
}

/// Returns the settings that are amounts. They count by their value, however they are spelled.
fn amounts_in(task: &mut Task) -> Vec<&mut Amount> {
    match task {
        Task::Compare(options) => options.tolerance.values_mut().collect(),
        Task::Match(options) => {
            let mut amounts = vec![&mut options.tolerance];
            for balances in [&mut options.closing.bank, &mut options.closing.ledger] {
                amounts.extend(balances.iter_mut().map(|balance| &mut balance.amount));
            }
            for rule in &mut options.rules {
                amounts.extend([&mut rule.tolerance, &mut rule.percent]);
            }
            amounts
        }
        Task::Subtract(_) | Task::Pack | Task::Statements(_) => Vec::new(),
    }
}

fn beyond_default<T: Serialize>(value: &T, default: &T) -> Leaves {
    let as_json = |value| serde_json::to_value(value).expect("what TOML holds, JSON does");
    let mut leaves = Leaves::new();
    add_leaves("", &as_json(value), &as_json(default), &mut leaves);
    leaves
}

fn add_leaves(key: &str, value: &Value, default: &Value, leaves: &mut Leaves) {
    if value == default {
        return;
    }
    let key_of = |part: &str| {
        // A dot in a column's name must not pass for one between two parts.
        let part = part.replace('\\', "\\\\").replace('.', "\\.");
        if key.is_empty() {
            part
        } else {
            format!("{key}.{part}")
        }
    };
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            for (name, field) in fields {
                add_leaves(&key_of(name), field, &default[name], leaves);
            }
        }
        Value::Array(items) if items.iter().any(Value::is_object) => {
            for (index, item) in items.iter().enumerate() {
                let number = (index + 1).to_string();
                add_leaves(&key_of(&number), item, &default[index], leaves);
            }
        }
        _ => {
            leaves.insert(key.to_owned(), value.to_string());
        }
    }
}

/// Returns a clause for each thing that differs.
pub(super) fn changes(signed: &Basis, now: &Basis, task: &Task) -> Vec<String> {
    let mut changes = Vec::new();
    if signed.work != now.work {
        let work = match task {
            Task::Compare(_) => "notes or review marks",
            Task::Subtract(_) => "spared entries",
            _ => "decisions or notes",
        };
        changes.push(format!("the {work} have changed"));
    }
    changes.extend(input_changes(&signed.inputs, &now.inputs));
    changes.extend(setting_changes(&signed.settings, &now.settings));
    if changes.len() > MOST_CHANGES_NAMED {
        let others = changes.split_off(MOST_CHANGES_NAMED - 1).len();
        changes.push(format!("{} more have changed", grouped(others as u64)));
    }
    changes
}

fn input_changes(signed: &[InputFile], now: &[InputFile]) -> Vec<String> {
    fn by_place(files: &[InputFile]) -> BTreeMap<(usize, &str), &str> {
        let mut checksums = BTreeMap::new();
        for file in files {
            checksums.insert((file.source, file.name.as_str()), file.sha256.as_str());
        }
        checksums
    }
    let (signed, now) = (by_place(signed), by_place(now));
    let mut changes = Vec::new();
    for (place @ (source, name), checksum) in &signed {
        match now.get(place) {
            Some(checksum_now) if checksum_now == checksum => {}
            Some(_) => changes.push(format!("{name} has changed")),
            None => changes.push(format!("{name} is no longer read as source {source}")),
        }
    }
    for (source, name) in now.keys().filter(|place| !signed.contains_key(*place)) {
        changes.push(format!("{name} is new as source {source}"));
    }
    changes
}

fn setting_changes(signed: &Leaves, now: &Leaves) -> Vec<String> {
    let mut changes = Vec::new();
    let keys: BTreeSet<_> = signed.keys().chain(now.keys()).collect();
    for key in keys {
        let values = [signed.get(key), now.get(key)];
        if values[0] == values[1] {
            continue;
        }
        let (name, is_whole) = setting_name(key);
        let [before, after] = values.map(|value| value.map_or("its default", String::as_str));
        let is_short = !before.starts_with(DIGEST_PREFIX) && !after.starts_with(DIGEST_PREFIX);
        let change = if is_whole && is_short {
            format!("the setting {name} has changed from {before} to {after}")
        } else {
            format!("the setting {name} has changed")
        };
        if !changes.contains(&change) {
            changes.push(change);
        }
    }
    changes
}

/// Returns the name of the setting that a key belongs to, and whether the key is the whole of it.
fn setting_name(key: &str) -> (String, bool) {
    let parts: Vec<_> = key.split('.').collect();
    match parts.as_slice() {
        ["sources", number, "reading", name, rest @ ..] => {
            (format!("{name} of source {number}"), rest.is_empty())
        }
        ["task", _, name, rest @ ..] | ["rules" | "publish", name, rest @ ..] => {
            (name.to_string(), rest.is_empty())
        }
        _ => (parts[0].to_owned(), parts.len() == 1),
    }
}
