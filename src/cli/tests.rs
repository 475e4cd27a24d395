//! A job, the command that it spells and the rules that it reports must all agree.

use std::collections::BTreeMap;
use std::fs;

use clap::{Arg, CommandFactory, Parser};

use super::Arguments;
use crate::job::Job;
use crate::options::{Declaration, Rule};
use crate::packed::MANIFEST;

/// Every flag is tried with each of these. A flag that takes none of them needs one more here.
const SAMPLE_VALUES: [&str; 23] = [
    "1",
    "2",
    "x y",
    "\"a, b\",c",
    "0.50",
    "64MiB",
    "none",
    "comma",
    "1=comma",
    "2=-870.50",
    "dmy",
    "balance_break",
    "sum,near",
    "2026-01-31",
    "a=b",
    "a b=0.50",
    "a=b,c=d",
    "amount=Net",
    "bank.reference=none",
    r#"name="it's \"x\"", columns=[{bank="a", ledger="b"}], group="ledger", percent="1.5""#,
    r#"contains="a, b", money="out", category="Fee""#,
    "a=..2026-02-01",
    "a=2026-01-01..2026-02-01",
];

/// Flags that say what to do with a job, and are no part of it.
const NOT_OF_THE_JOB: [&str; 3] = ["help", "json", "save"];

fn job_of(arguments: &[String]) -> Option<Job> {
    let command = Arguments::try_parse_from(arguments).ok()?.command?;
    Some(command.invocation()?.ok()?.job)
}

fn job_on(verb: &str, sources: &[String], flags: &[String]) -> Option<Job> {
    let mut arguments = vec!["tieout".to_owned(), verb.to_owned()];
    arguments.extend_from_slice(sources);
    arguments.extend_from_slice(flags);
    job_of(&arguments)
}

/// Returns each way to give this flag.
fn ways_to_give(argument: &Arg, flag: &str) -> Vec<String> {
    if !argument.get_action().takes_values() {
        return vec![format!("--{flag}")];
    }
    SAMPLE_VALUES
        .map(|value| format!("--{flag}={value}"))
        .to_vec()
}

/// Returns the rule of each flag that the job declares.
fn declared_rules(job: &Job) -> BTreeMap<&'static str, Rule> {
    let mut job = job.clone();
    let mut rules = BTreeMap::new();
    let mut add = |options: Vec<Declaration>| {
        rules.extend(options.iter().map(|option| (option.flag, option.rule)));
    };
    add(job.declare_task());
    add(job.declare_packing());
    add(job.budget.declare());
    add(crate::Reading::default().declare());
    add(crate::FolderReading::default().declare());
    add(crate::Correction::default().declare());
    rules
}

/// Checks one flag with every sample value that it takes.
fn check_flag(verb: &str, sources: &[String], argument: &Arg, flag: &str) {
    let mut changed_the_job = false;
    // One flag is taken only together with `--sum`.
    for before in [vec![], vec!["--sum=total".to_owned()]] {
        let Some(plain) = job_on(verb, sources, &before) else {
            continue;
        };
        for given in ways_to_give(argument, flag) {
            let flags = [before.as_slice(), &[given]].concat();
            let Some(job) = job_on(verb, sources, &flags) else {
                continue;
            };
            assert_eq!(
                job_of(&job.arguments()).as_ref(),
                Some(&job),
                "{verb} {flags:?}"
            );
            if job == plain {
                continue;
            }
            changed_the_job = true;
            let rule = declared_rules(&job).get(flag).copied();
            if rule.is_some_and(|rule| rule != Rule::Unlisted) {
                assert_ne!(job.rule_facts(), plain.rule_facts(), "{verb} {flags:?}");
            }
        }
    }
    let has_no_effect = verb == "match" && flag == "ignore-case";
    assert!(
        changed_the_job || has_no_effect,
        "no sample value suits {verb} --{flag}"
    );
}

#[test]
fn every_flag_of_every_task_survives_the_round_trip_and_is_reported() {
    // A folder of statements and a dataset, so that the flags for each have a source to apply to.
    let statements = tempfile::tempdir().unwrap();
    let dataset = tempfile::tempdir().unwrap();
    fs::write(dataset.path().join(MANIFEST), "").unwrap();
    let both = [&statements, &dataset].map(|folder| folder.path().display().to_string());

    let mut verbs = Vec::new();
    for command in Arguments::command().get_subcommands() {
        let verb = command.get_name();
        let mut source_lists = [&both[..], &both[..1]].into_iter();
        let Some(sources) = source_lists.find(|sources| job_on(verb, sources, &[]).is_some())
        else {
            continue;
        };
        verbs.push(verb.to_owned());
        for argument in command.get_arguments() {
            if let Some(flag) = argument.get_long()
                && !NOT_OF_THE_JOB.contains(&flag)
            {
                check_flag(verb, sources, argument, flag);
            }
        }
    }
    assert!(verbs.len() >= 5, "{verbs:?}");
}

#[test]
fn a_jobs_command_parses_to_the_same_job() {
    let commands = [
        r#"tieout compare "it's a.csv" ./-b.csv --key '"a, b",c' --sum=-x --by-total --ignore m,n
           --text t --tolerance 'a b=0.50' --map 'x=$y' --ignore-case --decimal 2=comma
           --header none --sheet 1=2=x --flip-sign 2 --keep-footer=1 --memory 5MB --threads 3
           -o r.xlsx"#,
        "tieout subtract a b --never-delete c --spare=-1 --spare 'x y' --keep-near-misses --uri
         --entity doc --replace -o set/ --delimiter 3=tab",
        "tieout match a b --days 5 --tolerance 1.50 --carry c.csv --skip sum,near
         --column amount=net --column bank.reference=none",
        "tieout compare a src --where 'a b=x' --where 2:c!= --where 'a b=y=z' --to 2026-03-31
         --from 1:2026-03-01 --map 'a b=d'",
        "tieout statements src --from 2026-01-01 --period a=..2026-02-01 --account a=x
         --replaces a=b --account-column none --restated",
    ];
    for command in commands {
        let job = job_of(&shlex::split(command).unwrap()).unwrap();
        assert_eq!(job_of(&job.arguments()), Some(job));
    }
}

fn rules_of(command: &str) -> Vec<String> {
    let job = job_of(&shlex::split(command).unwrap()).unwrap();
    let facts = job.rule_facts().into_iter();
    facts
        .map(|(label, value)| format!("{label}: {value}"))
        .collect()
}

#[test]
fn a_report_lists_the_rules_that_its_task_follows() {
    assert_eq!(
        rules_of("tieout match a b --column bank.amount=Net --flip-sign 2"),
        [
            "Days apart: as learned from the files",
            "Tolerance: 0",
            "Named columns: bank.amount=Net",
            "Taken as the same: upper and lower case",
            "Source 2, sign: reversed",
        ]
    );
    assert_eq!(
        rules_of("tieout statements src --restated --from 2026-01-01 --replaces a=b"),
        [
            "Rows: only those that a newer file restated",
            "Source 1, first day: 2026-01-01",
            "Source 1, a replaces: b",
        ]
    );
}
