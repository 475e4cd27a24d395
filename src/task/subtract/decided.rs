//! What people have decided about single entries, before any source is compared.

use foldhash::{HashMap, HashSet};

use super::annotated::{AnnotatedLine, without_remark};
use super::reviewed::{BYTES_PER_ENTRY, Reviewed, ReviewedIndex};
use super::{INDEX, NEVER_DELETE, STILL_EXISTS, Spares, Subtract};
use crate::error::{Error, Result};
use crate::schema::Schema;
use crate::table::Table;
use crate::value::near_spelling::loose_form;
use crate::workers::WorkerPool;

/// The decisions that one subtraction follows.
pub struct Decided {
    /// Each spared entry as it was given, and its note, by key.
    spared: HashMap<Vec<u8>, Spare>,
    pub reviewed: Option<Reviewed>,
    /// The position of the index's column that is listed in place of the key.
    pub listed_column: Option<usize>,
    /// The IDs in that column that a row which stays has too.
    pub disputed_ids: HashSet<Vec<u8>>,
    /// The loose forms of the never-delete list's entries, which may be IDs in that column.
    protected_ids: HashSet<Vec<u8>>,
    /// The lines that name a missing key before a remark, by that key.
    pub annotated: HashMap<Vec<u8>, AnnotatedLine>,
}

struct Spare {
    entry: String,
    note: String,
    /// A person gave it to the job, and no file that the job reads.
    is_by_hand: bool,
}

impl Decided {
    pub fn gather(
        tables: &[Table],
        schema: &Schema,
        options: &Subtract,
        stored: &Spares,
        pool: &WorkerPool,
    ) -> Result<Decided> {
        let mut decided = Decided {
            spared: HashMap::default(),
            reviewed: None,
            listed_column: listed_column(&tables[INDEX], schema, options)?,
            disputed_ids: HashSet::default(),
            protected_ids: HashSet::default(),
            annotated: HashMap::default(),
        };
        // A line that was taken for a title in a source that says what to keep must not cost a
        // live document.
        for table in &tables[STILL_EXISTS..] {
            let note = format!("Named above the header of {}", table.name);
            for cell in table.lines_above().flatten() {
                if !cell.is_empty() && !cell.contains(['\r', '\n']) {
                    decided.spare(cell, &note, schema);
                }
            }
        }
        for (entry, note) in options.spared.iter().chain(&stored.spared) {
            decided.spare(entry, note, schema).is_by_hand = true;
        }
        if let (Some(column), Some(list)) = (decided.listed_column, tables.get(NEVER_DELETE)) {
            decided.protected_ids = ids_in(list, &tables[INDEX].columns[column].name, pool)?;
        }
        if let Some(path) = &options.reviewed {
            let reviewed = Reviewed::read(path, &decided.index(tables, schema), pool)?;
            for (entry, note) in &reviewed.kept {
                decided.spare(entry, note, schema);
            }
            decided.reviewed = Some(reviewed);
        }
        Ok(decided)
    }

    pub fn index<'a>(&self, tables: &'a [Table], schema: &'a Schema) -> ReviewedIndex<'a> {
        ReviewedIndex {
            table: &tables[INDEX],
            schema,
            listed_column: self.listed_column,
        }
    }

    fn spare(&mut self, entry: &str, note: &str, schema: &Schema) -> &mut Spare {
        let spare = Spare {
            entry: entry.to_owned(),
            note: note.to_owned(),
            is_by_hand: false,
        };
        let slot = self.spared.entry(schema.key_of_entry(entry));
        slot.insert_entry(spare).into_mut()
    }

    /// Returns whether the never-delete list has an ID of the listed column, in any spelling.
    pub fn protects_id(&self, id: &[u8]) -> bool {
        !self.protected_ids.is_empty()
            && self.protected_ids.contains(loose_form(id, &mut Vec::new()))
    }

    /// Returns the note of a key that is spared.
    #[inline]
    pub fn note_of(&self, key: &[u8]) -> Option<&str> {
        Some(&self.spared.get(key)?.note)
    }

    #[cfg(feature = "gui")]
    pub fn is_spared_by_hand(&self, key: &[u8]) -> bool {
        self.spared.get(key).is_some_and(|spare| spare.is_by_hand)
    }

    pub fn spared_entries(&self) -> impl Iterator<Item = &str> {
        self.spared.values().map(|spare| spare.entry.as_str())
    }
}

/// Returns the loose forms of a list's entries, or of a table's cells in the column of this name.
/// One that has a remark counts without it too.
fn ids_in(list: &Table, column_name: &str, pool: &WorkerPool) -> Result<HashSet<Vec<u8>>> {
    let mut ids = HashSet::default();
    let column = match list.columns.len() {
        1 => Some(0),
        _ => list.find(column_name),
    };
    let Some(column) = column else {
        return Ok(ids);
    };
    let mut bytes = 0;
    list.scan(pool)?.each_row(pool, |row| {
        let entry = row.cells.value(column);
        for id in [&entry[..]]
            .into_iter()
            .chain(without_remark(&entry, NEVER_DELETE))
        {
            let id = loose_form(id, &mut Vec::new()).to_vec();
            bytes += id.len() + BYTES_PER_ENTRY;
            if !id.is_empty() {
                ids.insert(id);
            }
        }
        if bytes > pool.shares().reviewed_entries() {
            return Err(Error::OverBudget(format!("the list in {}", list.name)));
        }

        Ok(())
    })?;
    Ok(ids)
}

/// Returns the column that the job lists, unless that is simply its key.
fn listed_column(index: &Table, schema: &Schema, options: &Subtract) -> Result<Option<usize>> {
    let Some(name) = &options.list else {
        return Ok(None);
    };
    let column = index.require(name)?;
    let is_key = schema.key_cells(INDEX).eq([column]);
    Ok((!is_key).then_some(column))
}
