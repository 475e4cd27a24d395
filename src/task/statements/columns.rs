//! Merges the files' columns by their meaning: date with date, and amount with amount.

use foldhash::{HashMap, HashSet};

use super::layout::{AmountReading, Role};
use super::preview::FilePreview;
use crate::reading::{Kind, ValueCells};
use crate::value::text::fold_name;
use crate::value::vocabulary::{AMOUNT, BALANCE, DESCRIPTION};

/// A column that some of the folder's files have.
#[derive(Debug, Clone)]
pub struct FolderColumn {
    pub name: String,
    /// Numbers that may be codes are text here, so that they stay as written.
    pub kind: Kind,
}

/// The columns of the merged rows.
pub struct FolderColumns {
    /// In the order in which they are first met.
    pub all: Vec<FolderColumn>,
    /// For each file and each of these columns, the file's own column, if it has one.
    pub own_positions: Vec<Vec<Option<usize>>>,
    /// The columns that tell rows apart, beside their amounts.
    pub identity: Vec<usize>,
    /// The files give their signs in different ways, or in one that only their balances show. Their
    /// amounts are then worked out, and take the place of the cells that they come from.
    pub works_out_amounts: bool,
    /// Some amounts' currencies stand only in a heading that the merged rows do not have.
    pub adds_currencies: bool,
}

impl FolderColumns {
    /// Also renames each preview's columns to those of the folder.
    pub fn of(previews: &mut [FilePreview]) -> FolderColumns {
        share_proven_signs(previews);
        let adds_currencies = currencies_need_cells(previews);
        let works_out_amounts = adds_currencies || !amounts_are_alike(previews);
        let mut unsure_names = HashSet::default();
        for role in Role::ALL {
            let name = match role {
                Role::Amount if works_out_amounts => Some(name_for_amounts(previews)),
                // Each of the two cells keeps its name.
                Role::Amount if !previews.iter().all(has_one_amount_cell) => None,
                _ => first_name_of(role, previews),
            };
            let Some(name) = name else {
                continue;
            };
            let has_renamed = rename(role, &name, previews);
            if has_renamed
                && role == Role::Description
                && previews.iter().any(has_several_descriptions)
            {
                unsure_names.insert(fold_name(&name));
            }
        }

        let mut columns = FolderColumns {
            all: Vec::new(),
            own_positions: Vec::new(),
            identity: Vec::new(),
            works_out_amounts,
            adds_currencies,
        };
        columns.unite(previews);
        for position in 0..columns.all.len() {
            let name = fold_name(&columns.all[position].name);
            let is_in_amount = previews
                .iter()
                .zip(&columns.own_positions)
                .any(|(preview, own)| {
                    own[position].is_some_and(|own| preview.layout.is_in_amount(own))
                });
            if columns.tells_rows_apart(position) && !is_in_amount && !unsure_names.contains(&name)
            {
                columns.identity.push(position);
            }
        }
        columns
    }

    /// Returns the position of the column with this name, whatever its case or spacing.
    pub fn find(&self, name: &str) -> Option<usize> {
        let folded = fold_name(name);
        let mut all = self.all.iter();
        all.position(|column| fold_name(&column.name) == folded)
    }

    /// Makes one column of those whose names fold alike.
    fn unite(&mut self, previews: &[FilePreview]) {
        let mut positions = HashMap::default();
        for preview in previews {
            let mut own_positions = vec![None; self.all.len()];
            for (own, column) in preview.columns.iter().enumerate() {
                if self.works_out_amounts && gives_only_sign(preview, own) {
                    continue;
                }
                let next = self.all.len();
                let position = *positions.entry(fold_name(&column.name)).or_insert(next);
                if position == next {
                    self.all.push(column.clone());
                    own_positions.push(None);
                }
                own_positions[position] = Some(own);
                // A column of amounts or dates looks like text in a file that leaves it blank.
                if column.kind != Kind::Text {
                    self.all[position].kind = column.kind;
                }
            }
            self.own_positions.push(own_positions);
        }
        for own_positions in &mut self.own_positions {
            own_positions.resize(self.all.len(), None);
        }
    }

    /// Returns whether all files have a column, and one row has the same value there in each.
    fn tells_rows_apart(&self, position: usize) -> bool {
        let column = &self.all[position];
        // One correction changes the running balance of every later row.
        let is_balance = column.kind == Kind::Amount && BALANCE.in_name(&column.name);
        // A row's number depends on where its download starts.
        let is_row_number = fold_name(&column.name) == "#";
        let is_in_all_files = self.own_positions.iter().all(|own| own[position].is_some());
        is_in_all_files && !is_balance && !is_row_number
    }
}

/// Lets a file that is too short to prove its signs take those of one with the same header.
fn share_proven_signs(previews: &mut [FilePreview]) {
    let mut proven: HashMap<Vec<String>, AmountReading> = HashMap::default();
    for preview in previews.iter() {
        if let Some(amount) = &preview.layout.amount
            && amount.is_proven
            && !amount.is_usual
        {
            proven.insert(preview.header(), amount.clone());
        }
    }
    for preview in previews {
        let amount = preview.layout.amount.as_ref();
        if !amount.is_some_and(|amount| amount.is_proven)
            && let Some(shared) = proven.get(&preview.header())
        {
            preview.layout.amount = Some(shared.clone());
        }
    }
}

fn has_one_amount_cell(preview: &FilePreview) -> bool {
    let amount = preview.layout.amount.as_ref();
    amount.is_none_or(|amount| amount.cells.is_one_cell())
}

/// Returns whether the merged rows, with their cells as written, read as each file does.
fn amounts_are_alike(previews: &[FilePreview]) -> bool {
    let mut names = HashSet::default();
    let mut debit_signs = HashSet::default();
    let mut headers = HashSet::default();
    for preview in previews {
        let Some(amount) = &preview.layout.amount else {
            continue;
        };
        if !amount.is_usual {
            return false;
        }
        let cell_names = amount.cells.columns();
        let cell_names = cell_names.map(|position| fold_name(&preview.columns[position].name));
        names.insert(cell_names.collect::<Vec<_>>());
        headers.insert(preview.header());
        if let ValueCells::Net {
            debits_negative, ..
        } = amount.cells
            && preview.has_debits
        {
            debit_signs.insert(debits_negative);
        }
    }
    // Under other headings, another file's column might be taken for the amount.
    let is_plain = |names: &Vec<String>| names.len() > 1 || AMOUNT.in_name(&names[0]);
    names.len() <= 1 && debit_signs.len() <= 1 && (headers.len() <= 1 || names.iter().all(is_plain))
}

/// Returns whether headings name currencies that one merged heading cannot stand for.
fn currencies_need_cells(previews: &[FilePreview]) -> bool {
    let in_name = |preview: &FilePreview| preview.layout.amount.as_ref()?.currency_in_name;
    let Some(first) = previews.iter().find_map(in_name) else {
        return false;
    };
    let names_another = |preview: &FilePreview| match in_name(preview) {
        Some(currency) => currency != first,
        None => preview.layout.currency.is_some() || !preview.currencies.is_empty(),
    };
    let all_name_one = previews.iter().all(|preview| in_name(preview).is_some());
    previews.iter().any(names_another) || (all_name_one && !amounts_are_alike(previews))
}

/// Returns a name under which any task takes a column for the signed amount.
fn name_for_amounts(previews: &[FilePreview]) -> String {
    let name = first_name_of(Role::Amount, previews);
    name.filter(|name| AMOUNT.is(name))
        .unwrap_or_else(|| "amount".to_owned())
}

fn first_name_of(role: Role, previews: &[FilePreview]) -> Option<String> {
    previews.iter().find_map(|preview| {
        let position = preview.layout.column(role)?;
        Some(preview.columns[position].name.clone())
    })
}

/// Gives each file's column with a role this name, and returns whether any had another.
fn rename(role: Role, name: &str, previews: &mut [FilePreview]) -> bool {
    // Columns that stand side by side in some file are two things, and are not merged.
    let mut names_beside = HashSet::default();
    for preview in previews.iter() {
        if !role.is_essential() && preview.find(name).is_some() {
            names_beside.extend(preview.header());
        }
    }
    let mut has_renamed = false;
    for preview in previews {
        let Some(position) = preview.layout.column(role) else {
            continue;
        };
        let namesake = preview.find(name);
        let own_name = fold_name(&preview.columns[position].name);
        if namesake == Some(position) || names_beside.contains(&own_name) {
            continue;
        }
        if let Some(namesake) = namesake {
            let layout = &mut preview.layout;
            let is_date = preview.columns[namesake].kind == Kind::Date;
            if role == Role::Date && is_date && !layout.has_chosen_date {
                // The file has the same dates in another order.
                layout.date = Some(namesake);
                if layout.posting_date == Some(namesake) {
                    layout.posting_date = None;
                }
                continue;
            }
            preview.columns[namesake].name.push_str(" (source)");
        }
        preview.columns[position].name = name.to_owned();
        has_renamed = true;
    }
    has_renamed
}

/// Returns whether it is a guess which of a file's columns is another file's description.
fn has_several_descriptions(preview: &FilePreview) -> bool {
    let columns = preview.columns.iter();
    columns
        .filter(|column| DESCRIPTION.in_name(&column.name))
        .count()
        > 1
}

/// Returns whether a column is the credit or the direction of a file's amount.
fn gives_only_sign(preview: &FilePreview, position: usize) -> bool {
    match preview.layout.amount.as_ref().map(|amount| amount.cells) {
        Some(ValueCells::Net { credit, .. }) => credit == position,
        Some(ValueCells::Directed { direction, .. }) => direction == position,
        _ => false,
    }
}
