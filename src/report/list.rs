//! A result as plain lines for machines, exactly as the source spells them.

use foldhash::HashSet;

use super::ordered::{Destination, write_in_order};
use super::safe;
use crate::engine::{Group, View};
use crate::error::{Error, LineFault, Result};
use crate::format::{RowFormat, Splitter};
use crate::schema::Schema;
use crate::workers::WorkerPool;

/// Some groups, and what to write of each.
pub struct List<'a> {
    pub view: View,
    pub entries: Entries<'a>,
}

/// What a list holds of each group. A tab joins the parts of a key.
#[derive(Clone, Copy)]
pub enum Entries<'a> {
    /// Whole rows, below this header.
    Rows {
        header: Option<&'a [u8]>,
        format: RowFormat,
    },
    /// The key of each row, repeats included.
    EveryKey(&'a Schema),
    /// Each spelling of the key, once.
    DistinctKeys(&'a Schema),
    /// The key as its first row spells it.
    OneKey(&'a Schema),
    /// The group's own key, which is an ID as written and has no line break.
    GroupKeys,
}

/// One line of a list, and the row that it comes from.
pub struct Entry<'a> {
    pub text: &'a [u8],
    source: usize,
    line: u64,
}

impl<'a> Entries<'a> {
    /// Visits a group's entries. A blank key is no entry.
    pub fn each(
        &self,
        group: &Group,
        splitter: &mut Splitter,
        mut visit: impl FnMut(Entry) -> Result<()>,
    ) -> Result<()> {
        match *self {
            Entries::Rows { format, .. } => each_row(group, format, splitter, visit),
            Entries::GroupKeys => visit(Entry {
                text: group.key,
                source: 0,
                line: 0,
            }),
            Entries::OneKey(schema) => each_key(group, 1, schema, splitter, visit),
            // Most groups have one line, and are spared the set of spellings.
            Entries::DistinctKeys(schema) if group.line_count > 1 => {
                let mut spellings = HashSet::default();
                each_key(group, group.line_count, schema, splitter, |entry| {
                    if spellings.insert(entry.text.to_vec()) {
                        visit(entry)?;
                    }
                    Ok(())
                })
            }
            Entries::DistinctKeys(schema) | Entries::EveryKey(schema) => {
                each_key(group, group.line_count, schema, splitter, visit)
            }
        }
    }

    /// Returns the schema that spells the keys, unless the entries are whole rows.
    fn key_schema(&self) -> Option<&'a Schema> {
        match *self {
            Entries::Rows { .. } | Entries::GroupKeys => None,
            Entries::EveryKey(schema) | Entries::DistinctKeys(schema) | Entries::OneKey(schema) => {
                Some(schema)
            }
        }
    }
}

fn each_row(
    group: &Group,
    format: RowFormat,
    splitter: &mut Splitter,
    mut visit: impl FnMut(Entry) -> Result<()>,
) -> Result<()> {
    group.each_line(|line| {
        for (source, row) in line.rows() {
            visit(Entry {
                text: &splitter.split(row.bytes, format).as_line(),
                source,
                line: row.line,
            })?;
        }
        Ok(())
    })
}

/// Visits the key as it is spelt on each of a group's first `line_count` lines.
fn each_key(
    group: &Group,
    line_count: u64,
    schema: &Schema,
    splitter: &mut Splitter,
    mut visit: impl FnMut(Entry) -> Result<()>,
) -> Result<()> {
    if schema.is_blank_key(group.key) {
        return Ok(());
    }
    group.each_line_in(0..line_count, |line| {
        let Some((source, row)) = line.rows().next() else {
            return Ok(());
        };
        visit(Entry {
            text: &schema.written_key(source, row.bytes, splitter),
            source,
            line: row.line,
        })
    })
}

/// Writes one entry a line. For a terminal, control codes are made visible.
pub fn write_list(
    entries: Entries,
    view: &View,
    for_terminal: bool,
    destination: &mut Destination,
    pool: &WorkerPool,
) -> Result<()> {
    let append_line = |text: &[u8], out: &mut Vec<u8>| {
        if for_terminal {
            out.extend_from_slice(safe::visible(&String::from_utf8_lossy(text)).as_bytes());
        } else {
            out.extend_from_slice(text);
        }
        out.push(b'\n');
    };
    check_for_line_breaks(entries, view, pool)?;
    if let Entries::Rows {
        header: Some(header),
        format,
    } = entries
    {
        let mut splitter = Splitter::default();
        let mut header_line = Vec::new();
        append_line(&splitter.split(header, format).as_line(), &mut header_line);
        destination.write(&header_line)?;
    }
    write_in_order(view, destination, pool, |group, splitter, part| {
        entries.each(group, splitter, |entry| {
            append_line(entry.text, &mut part.bytes);
            part.flush_if_full()
        })
    })
}

/// Fails if a key holds a line break, since a reader of the list would take it for two other IDs.
///
/// This is a pass of its own, because what has gone to a stream cannot be taken back.
fn check_for_line_breaks(entries: Entries, view: &View, pool: &WorkerPool) -> Result<()> {
    // A whole row keeps its quotes, and a plain list has no way to hold a break.
    let Some(schema) = entries.key_schema() else {
        return Ok(());
    };
    let sides = &schema.sides;
    if sides.iter().all(|side| side.row_format == RowFormat::LIST) {
        return Ok(());
    }
    let check_entry = |entry: Entry| {
        if memchr::memchr2(b'\n', b'\r', entry.text).is_some() {
            let file_name = &sides[entry.source].name;
            return Err(Error::line(file_name, entry.line, LineFault::BreakInId));
        }
        Ok(())
    };
    view.store
        .visit(view.classes, pool, Splitter::default, |splitter, group| {
            entries.each(group, splitter, check_entry)
        })?;
    Ok(())
}
