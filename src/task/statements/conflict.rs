//! Whether it is safe for one export to supersede another.

use super::days::Day;
use super::entries::Account;
use super::files::Folder;
use crate::error::{Overlap, Question, Result};
use crate::value::date_of_day;

/// What the days that one entry takes from another show about the two.
#[derive(Default)]
pub struct Conflict {
    /// The rows of the owner, of the other, and those that both have.
    rows: [u64; 3],
    /// The days on which only the other has rows.
    emptied: u64,
    /// The first day after the last of those on which the owner has rows.
    resumes: Option<i32>,
    disagree: bool,
}

impl Conflict {
    pub fn on(day: &Day, owner: usize, other: usize) -> Conflict {
        let (own_rows, (rows, shared)) = (day.of(owner).0, day.of(other));
        Conflict {
            rows: [own_rows, rows, shared],
            emptied: u64::from(own_rows == 0 && rows > 0),
            resumes: (own_rows > 0).then_some(day.day),
            disagree: shared < rows
                || (shared < own_rows && !day.account.entries[other].is_edge(day.day)),
        }
    }

    pub fn add(&mut self, later: Conflict) {
        self.rows
            .iter_mut()
            .zip(later.rows)
            .for_each(|(rows, more)| *rows += more);
        self.resumes = self
            .resumes
            .filter(|_| later.emptied == 0)
            .or(later.resumes);
        self.emptied += later.emptied;
        self.disagree |= later.disagree;
    }
}

/// Fails if it is not safe for `owner` to supersede `other`, unless the user has said that it does.
pub fn question(
    folder: &Folder,
    account: &Account,
    owner: usize,
    other: usize,
    conflict: &Conflict,
) -> Result<()> {
    let (owner, other) = (&account.entries[owner], &account.entries[other]);
    let [newer, older] =
        [owner, other].map(|entry| folder.files[entry.spans[0].file].listed.name.clone());
    let reason = match conflict.rows {
        _ if folder
            .options()
            .files
            .get(&newer)
            .is_some_and(|correction| correction.replaces.contains(&older)) =>
        {
            return Ok(());
        }
        [own, others, 0] if own + others > 0 && !(conflict.emptied > 1 && own == 1) => {
            Overlap::NothingShared
        }
        _ if conflict.emptied > 1 => {
            let resumes = conflict.resumes.unwrap_or(other.days.end);
            Overlap::TakesDays {
                days: conflict.emptied,
                resumes: (resumes < owner.days.end).then(|| date_of_day(resumes)),
            }
        }
        _ if conflict.disagree && owner.is_as_old_as(other) => Overlap::SameTime,
        _ => return Ok(()),
    };
    Err(Question::Overlap {
        folder: 0,
        newer,
        older,
        reason,
    }
    .into())
}
