//! Adds to the core's messages the advice that names a flag.

use crate::error::{Error, Guard, Hold, Need};
use crate::job::Run;

const MOST_PAIRS_NAMED: usize = 12;

/// Returns an error's message, with the flag that settles it.
pub fn error(error: &Error) -> String {
    match error {
        Error::Held(holds) => held(holds),
        _ => with_advice(&error.to_string(), error.need().as_ref()),
    }
}

/// Returns the lines that give each hold with its examples, and then the ways to go on.
fn held(holds: &[Hold]) -> String {
    let mut lines = vec!["held, and nothing was released.".to_owned()];
    for hold in holds {
        lines.push(format!("  {}: {}.", hold.guard.title(), hold.cause));
        for example in &hold.examples {
            lines.push(format!("    {example}"));
        }
    }
    let has = |guard| holds.iter().any(|hold| hold.guard == guard);
    if has(Guard::NearMisses) {
        lines.push(
            "Say what becomes of them with --keep-near-misses or --delete-near-misses.".into(),
        );
    }
    if has(Guard::Share) {
        lines.push("If this job often deletes that much, set its limit with --max-delete.".into());
    }
    if holds.iter().any(|hold| hold.guard != Guard::NearMisses) {
        lines.push("If all this is right, run again with --force.".into());
    }
    lines.join("\n")
}

/// Returns a run's message, with the flag that settles it if it failed.
pub fn run_message(run: &Run) -> String {
    with_advice(&run.message, run.need.as_ref())
}

fn with_advice(message: &str, need: Option<&Need>) -> String {
    match need {
        Some(need) => format!("{message}{}", advice(need)),
        None => message.to_owned(),
    }
}

/// Returns the words that follow the message. They start a new sentence, unless the message ends
/// in advice of its own, to which they add another way.
fn advice(need: &Need) -> String {
    match need {
        Need::Force => ". If that is right, run again with --force".into(),
        Need::MoreMemory => ". Raise it with --memory".into(),
        Need::MemoryForRecord => ", or raise --memory".into(),
        Need::LessMemory => ". Lower --memory".into(),
        Need::WorkFolder => ". Choose another with --temp-dir".into(),
        Need::Encoding => ". If the file has another encoding, name it with --encoding".into(),
        Need::Utf16Encoding => ". If it is UTF-16, say --encoding utf-16le".into(),
        Need::HeaderOfTable => ", or pick one with --header".into(),
        Need::Sheet => ". Pick one with --sheet".into(),
        Need::Delimiter => ". To read its lines as they are, say --delimiter none".into(),
        Need::PartsOrNewest { source } => format!(
            ". Read them all with --parts {0}, or only the newest with --newest {0}",
            source + 1
        ),
        Need::PartsOrFile { source } => format!(
            ". Read them as one with --parts {0}, or pick one with --sheet {0}=NAME",
            source + 1
        ),
        Need::EntityToRead => ". Pick one with --entity".into(),
        Need::EntityToWrite => ". Give it with --entity".into(),
        Need::Key => ". Name one with --key".into(),
        Need::KeyOrWholeRows { likely, columns } => format!(
            ". Say --key \"{likely}\", or for whole rows --key \"{}\"",
            columns.join(",")
        ),
        Need::HeaderOrNone { line } => {
            format!(". Leave it out with --header {line}, or pack it with --header none")
        }
        Need::Reviewed => ", with --reviewed".into(),
        Need::SingleIds => ". Name their one column with --key, and leave out --each".into(),
        Need::DecimalMark => ". Settle it with --decimal point or --decimal comma".into(),
        Need::DateOrder { source } => format!(
            ". Settle it with --date-order dmy, mdy or ymd \
             (for this file alone, as in --date-order {}=dmy)",
            source + 1
        ),
        Need::Pairs { suggested } => {
            format!(
                ". Pair them with {}, or leave them out with --ignore",
                map_flags(suggested)
            )
        }
        Need::TextColumn { column } => {
            format!(". To add it up as written, say --text \"{column}\"")
        }
        Need::Sum => ". With --by-total, give --sum and leave out --group".into(),
        Need::MatchLimits => ". Change --days or --tolerance".into(),
        Need::MatchColumn { side, role } => format!(". Name it with --column {side}.{role}=NAME"),
        Need::DateColumn => ", or name the column with --date-column".into(),
        Need::NoAccountColumn => {
            ". If that column is the other party's, use --account-column none".into()
        }
        Need::Replacement { newer, older } => {
            format!(
                ". If they are of different accounts, keep all rows with \
                 --account \"{newer}=NAME\". Otherwise drop the rows of {older} for those days \
                 with --replaces \"{newer}={older}\", or the other way round"
            )
        }
        Need::ReplacementOrAccount { newer, older } => format!(
            ". Tell them apart with subfolders or --account \"{newer}=NAME\". \
             Only if {older} is wrong about those days, drop its rows for them with \
             --replaces \"{newer}={older}\""
        ),
        Need::ReplacementOrStart {
            newer,
            older,
            start,
        } => format!(
            ". Keep the rows of both with --period \"{newer}={start}..\". \
             Only if {older} is wrong about those days, drop its rows for them with \
             --replaces \"{newer}={older}\""
        ),

        Need::PackedOutput => ". Name it with -o".into(),
        Need::FilterOfOneSource => {
            ". To cut off only one source, give its number, as in --to 1:2026-03-31".into()
        }
        Need::Unknown => String::new(),
    }
}

fn map_flags(pairs: &[(String, String)]) -> String {
    if pairs.is_empty() {
        return "--map".to_owned();
    }
    let flags = pairs
        .iter()
        .take(MOST_PAIRS_NAMED)
        .map(|(left, right)| format!("--map \"{left}={right}\""));
    flags.collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::{Doubt, Question};
    use crate::job::{Job, Starter, Task};

    fn doubtful_date() -> Error {
        let doubt = Doubt {
            source: 1,
            file: "b.csv".into(),
            line: 2,
            column: "date".into(),
            cell: "01/02/2026".into(),
        };
        Question::DateOrder(doubt).into()
    }

    #[test]
    fn only_the_command_names_the_flag() {
        assert!(!doubtful_date().to_string().contains("--"));
        assert!(error(&doubtful_date()).contains("--date-order 2=dmy"));
    }

    #[test]
    fn a_failed_run_still_names_the_flag_after_it_was_stored() {
        let job = Job::new(Task::Compare(Default::default()), ["a.csv", "b.csv"]);
        let run = job.attempt(Starter::Watch, || Err(doubtful_date())).run;
        let stored = serde_json::to_string(&run).unwrap();
        assert!(!stored.contains("--date-order") && !stored.contains("01/02/2026"));

        let run: Run = serde_json::from_str(&stored).unwrap();
        assert!(run_message(&run).contains("--date-order 2=dmy"));

        // A newer program may record a need that this one does not know.
        let run: Run = serde_json::from_str(&stored.replace("date_order", "new")).unwrap();
        assert_eq!(run_message(&run), run.message);
    }
}
