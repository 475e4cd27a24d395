//! A result as plain lines for machines, exactly as the source spells them.

use super::ordered::{Destination, write_in_order};
use super::safe;
use crate::engine::{Group, View};
use crate::error::{Error, LineFault, Result};
use crate::format::Splitter;
use crate::schema::Schema;
use crate::workers::WorkerPool;

/// What a list holds of each group.
#[derive(Clone, Copy)]
pub enum Entries<'a> {
    /// Whole rows, below this header.
    Rows {
        header: Option<&'a [u8]>,
        format: crate::format::RowFormat,
    },
    /// The key of each row, or each spelling of it once. A tab joins the parts of a key.
    Keys { schema: &'a Schema, distinct: bool },
    /// The key as its first row spells it.
    OneKey(&'a Schema),
}

impl Entries<'_> {
    /// Visits a group's entries, each with its source and line. A blank key is no entry.
    pub fn each(
        &self,
        group: &Group,
        splitter: &mut Splitter,
        mut visit: impl FnMut(&[u8], usize, u64) -> Result<()>,
    ) -> Result<()> {
        let (schema, distinct, lines) = match *self {
            Entries::Rows { format, .. } => {
                return group.each_line(|line| {
                    line.rows().try_for_each(|(source, row)| {
                        visit(
                            &splitter.split(row.bytes, format).as_line(),
                            source,
                            row.line,
                        )
                    })
                });
            }
            Entries::Keys { schema, distinct } => {
                (schema, distinct && group.line_count > 1, u64::MAX)
            }
            Entries::OneKey(schema) => (schema, false, 1),
        };
        if schema.is_blank_key(group.key) {
            return Ok(());
        }
        let mut spellings = foldhash::HashSet::default();
        group.each_line_in(0..lines, |line| {
            let Some((source, row)) = line.rows().next() else {
                return Ok(());
            };
            let key = schema.written_key(source, row.bytes, splitter);
            if distinct && !spellings.insert(key.to_vec()) {
                Ok(())
            } else {
                visit(&key, source, row.line)
            }
        })
    }
}

/// For a terminal, control codes are made visible.
pub fn write_list(
    entries: Entries,
    view: &View,
    for_terminal: bool,
    destination: &mut Destination,
    pool: &WorkerPool,
) -> Result<()> {
    let write = |entry: &[u8], out: &mut Vec<u8>| {
        match for_terminal {
            true => {
                out.extend_from_slice(safe::visible(&String::from_utf8_lossy(entry)).as_bytes())
            }
            false => out.extend_from_slice(entry),
        }
        out.push(b'\n');
    };
    let schema = match entries {
        Entries::Keys { schema, .. } | Entries::OneKey(schema) => Some(schema),
        Entries::Rows { header, format } => {
            let mut start = Vec::new();
            header.inspect(|header| {
                write(
                    &Splitter::default().split(header, format).as_line(),
                    &mut start,
                )
            });
            destination.write(&start)?;
            None
        }
    };
    // Only a quoted cell can hold a line break. It is looked for first, so that nothing is written.
    if let Some(schema) = schema.filter(|schema| {
        schema
            .sides
            .iter()
            .any(|side| side.row_format != crate::format::RowFormat::LIST)
    }) {
        view.store
            .visit(view.classes, pool, Splitter::default, |splitter, group| {
                entries.each(
                    group,
                    splitter,
                    |entry, source, line| match memchr::memchr2(b'\n', b'\r', entry) {
                        Some(_) => Err(Error::line(
                            &schema.sides[source].name,
                            line,
                            LineFault::BreakInId,
                        )),
                        None => Ok(()),
                    },
                )
            })?;
    }
    write_in_order(view, destination, pool, |group, splitter, turn| {
        entries.each(group, splitter, |entry, _, _| {
            write(entry, &mut turn.bytes);
            turn.relieve()
        })
    })
}
