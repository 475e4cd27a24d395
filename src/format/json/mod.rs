//! JSON and JSON Lines. Each document is a row, and each of its fields a column.
//!
//! Values are taken as the text that they have in the file, so no number passes through a float.

mod fields;
mod lines;
mod paging;
mod row;
mod scanner;
mod value;
mod whole;

use serde::de::IgnoredAny;

pub use paging::Paging;

use super::{Choices, Contents, Text, TextFormat, TextToRecognise};
use crate::error::{LineFault, Result};
use crate::workers::WorkerPool;

const NAME: &str = "JSON";

pub(super) const FORMAT: TextFormat = TextFormat {
    name: NAME,
    recognises,
    open,
};

/// A list's entries may start with a bracket too, as `{3F25-04E0}` and `[draft] plan` do.
fn recognises(text: &TextToRecognise) -> bool {
    let start = text.start.trim_start();
    let starts_value = |line: &str| line.trim_start().starts_with(['{', '[']);
    if text.ending == "json" || is_ending_of_lines(text.ending) {
        // A comment or a log's line above the documents must be an error, and not make them a list.
        return start.lines().any(starts_value);
    }
    if !starts_value(start) {
        return false;
    }
    let mut values = serde_json::Deserializer::from_str(start).into_iter::<IgnoredAny>();
    let first = values.next();
    let rest = start[values.byte_offset()..].trim_start();
    match first {
        Some(Ok(_)) => {
            rest.is_empty()
                || starts_with_field(start)
                || (rest.starts_with('{') && start.starts_with('{'))
        }
        // A damaged document must end in an error, and not be taken for a list.
        Some(Err(error)) => error.is_eof() || starts_with_field(start),
        None => false,
    }
}

fn starts_with_field(text: &str) -> bool {
    let object = text
        .trim_start_matches(['[', ' ', '\t', '\r', '\n'])
        .strip_prefix('{');
    let name = object.and_then(|object| object.trim_start().strip_prefix('"'));
    let after_name = name.and_then(|name| name.split_once('"'));
    after_name.is_some_and(|(_, rest)| rest.trim_start().starts_with(':'))
}

fn is_ending_of_lines(ending: &str) -> bool {
    matches!(ending, "jsonl" | "ndjson")
}

fn open(text: &Text, choices: &Choices, pool: &WorkerPool) -> Result<Contents> {
    if has_document_on_each_line(text, pool)? && !whole::has_picked_array(text, choices, pool) {
        let mut contents = lines::read(text, choices, pool)?;
        contents.facts.format = Some("JSON Lines");
        return Ok(contents);
    }
    whole::read(text, choices, pool)
}

fn has_document_on_each_line(text: &Text, pool: &WorkerPool) -> Result<bool> {
    let start = text.start(pool)?;
    let bytes = start.bytes.trim_ascii();
    let first_line_end = memchr::memchr2(b'\n', b'\r', bytes);
    let first_line = &bytes[..first_line_end.unwrap_or(bytes.len())];
    // One object by itself may as well hold the array of rows.
    let is_one_of_many =
        first_line_end.is_some() || is_ending_of_lines(&super::ending_of(&text.input().path));
    let without_nan = str::from_utf8(first_line).ok().and_then(value::without_nan);
    let first_line = without_nan.as_ref().map_or(first_line, String::as_bytes);
    Ok(is_one_of_many
        && first_line.starts_with(b"{")
        && serde_json::from_slice::<IgnoredAny>(first_line).is_ok())
}

/// Returns serde's complaint without its place, which is not always the place in the file.
fn fault_of(error: &serde_json::Error) -> LineFault {
    if error.is_eof() {
        return LineFault::malformed(NAME, "a document breaks off before its end");
    }
    let message = error.to_string();
    LineFault::malformed(NAME, message.split(" at line ").next().unwrap_or(&message))
}

#[cfg(test)]
mod tests;
