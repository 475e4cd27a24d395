//! Lets a delete list be written as the index spells it, whatever steps have made of its key.
//!
//! The index keeps its own cells, and has what the steps made of them in further columns. Those are
//! matched, and the column that they were made of is listed.

use super::{INDEX, STILL_EXISTS, Subtract};
use crate::prepare::prepared_name;
use crate::schema::Request;
use crate::table::Table;

/// Points the key at the prepared columns of the index, and lists the column that it is made of.
pub fn follow_steps(tables: &[Table], request: &mut Request, options: &mut Subtract) {
    let index = &tables[INDEX];
    if index.traces().is_none() {
        return;
    }
    let prepared = |column: usize| index.find(&prepared_name(&index.columns[column].name));
    if request.key.is_empty() && index.columns.len() == 2 && prepared(0) == Some(1) {
        request.key.push(index.columns[0].name.clone());
    }
    for name in &mut request.key {
        let Some(column) = index.find(name).and_then(prepared) else {
            continue;
        };
        let mut partner = name.clone();
        request.map.retain(|first, other| {
            if index.find(first) == index.find(name) {
                partner = other.clone();
            } else if index.find(other) == index.find(name) && index.find(first).is_none() {
                partner = first.clone();
            } else {
                return true;
            }
            false
        });
        if let Some(further) = request.also_map.remove(name) {
            let prepared_name = index.columns[column].name.clone();
            request.also_map.insert(prepared_name, further);
        }
        name.clone_from(&index.columns[column].name);
        // A plain list goes with the key by itself.
        if tables[STILL_EXISTS..]
            .iter()
            .any(|table| table.find(&partner).is_some())
        {
            request.map.insert(name.clone(), partner);
        }
    }
    if let ([name], None, false) = (&request.key[..], &options.list, options.each)
        && let Some(key) = index.find(name)
        && let Some(origin) = index.origin_of(key).filter(|origin| *origin != key)
    {
        options.list = Some(index.columns[origin].name.clone());
    }
}
