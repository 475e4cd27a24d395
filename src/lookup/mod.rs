//! Answers whether IDs are deleted, in words.

mod answer;
mod cleaning;
mod history;
#[cfg(feature = "gui")]
mod likeness;
#[cfg(feature = "gui")]
mod pasted;
#[cfg(feature = "gui")]
mod reply;
mod similar;

use std::path::{Path, PathBuf};

use jiff::Timestamp;

pub use answer::Answer;
#[cfg(feature = "gui")]
pub(crate) use answer::Gist;
pub(crate) use answer::{CsvRow, SetColumns};
use history::SetHistory;
#[cfg(feature = "gui")]
pub(crate) use reply::{Replies, Reply, replies};
use similar::{Cases, similar_ids};

use crate::error::{Error, Result};
use crate::packed::{Access, Dataset, MANIFEST, PackedDeletionSet, Releases};
use crate::paths::folder_of;
#[cfg(feature = "gui")]
use crate::platform::{self, Stamp};
use crate::reading::Source;
use crate::value::words::local_time;

/// A set or a dataset, opened for questions from people.
///
/// ```
/// let catalog = tieout::Catalog::open("fixtures/frozen/dataset", None)?;
/// let answers = catalog.look_up(&[" \"u-17\" ", "U-18"]);
/// assert!(answers[0].deleted && answers[0].since.is_some());
/// assert_eq!((answers[1].deleted, &answers[1].similar[0][..]), (false, "u-18"));
/// # Ok::<(), tieout::Error>(())
/// ```
pub struct Catalog {
    pub(crate) path: PathBuf,
    /// The dataset's version, or when the set's file was written.
    pub(crate) date: Timestamp,
    pub(crate) sets: Vec<PackedDeletionSet>,
    /// The history of each of the sets.
    histories: Vec<SetHistory>,
}

impl Catalog {
    /// Opens a `.dat` file or a dataset's folder. Without `entity_type`, all of them are asked.
    pub fn open(path: impl AsRef<Path>, entity_type: Option<&str>) -> Result<Catalog> {
        Catalog::open_with(path.as_ref(), entity_type, Access::Direct)
    }

    pub(crate) fn open_with(
        path: &Path,
        entity_type: Option<&str>,
        access: Access,
    ) -> Result<Catalog> {
        let path = Catalog::root(path);
        if path.is_dir() {
            let dataset = Dataset::open_with(&path, entity_type.as_slice(), &access)?;
            // Without the record of releases, an answer only lacks its date.
            let releases = Releases::read(&path, &dataset.manifest).unwrap_or_default();
            Catalog::new(path, dataset.version(), dataset.sets, &releases, &access)
        } else {
            let date = modified_time(&path).unwrap_or_default();
            let set = PackedDeletionSet::open_with(&path, entity_type, &access)?;
            Catalog::new(path, date, vec![set], &Releases::default(), &access)
        }
    }

    fn new(
        path: PathBuf,
        date: Timestamp,
        sets: Vec<PackedDeletionSet>,
        releases: &Releases,
        access: &Access,
    ) -> Result<Catalog> {
        if sets.is_empty() {
            return Err(Error::file(path.display(), "holds no sets"));
        }
        let histories = sets
            .iter()
            .map(|set| SetHistory::new(set, releases, &path, access))
            .collect();
        Ok(Catalog {
            path,
            date,
            sets,
            histories,
        })
    }

    /// Returns the path of the set or dataset that `path` means. A manifest stands for its folder.
    pub(crate) fn root(path: &Path) -> PathBuf {
        if path.ends_with(MANIFEST) {
            folder_of(path)
        } else {
            path.to_owned()
        }
    }

    /// Returns a value that changes whenever the path holds a new set or release.
    #[cfg(feature = "gui")]
    pub(crate) fn stamp(path: &Path) -> Option<Stamp> {
        let metadata = if path.is_dir() {
            path.join(MANIFEST).metadata()
        } else {
            path.metadata()
        };
        Some(platform::stamp(&metadata.ok()?))
    }

    /// Returns the set's or dataset's name, without its folder.
    pub fn name(&self) -> String {
        Source::new(&self.path).name()
    }

    /// Returns the name and the date, as in `deleted of 2 Mar 2026, 09:00`.
    pub fn title(&self) -> String {
        format!("{} of {}", self.name(), local_time(self.date))
    }

    /// Returns the sets that were opened.
    pub fn sets(&self) -> &[PackedDeletionSet] {
        &self.sets
    }

    /// Returns one answer for each ID, in order.
    ///
    /// An ID is tried as given, and then without the spaces, quotes and invisible characters that
    /// get copied along with it from a ticket.
    pub fn look_up(&self, ids: &[impl AsRef<str>]) -> Vec<Answer> {
        self.look_up_from(ids, 0).collect()
    }

    /// Looks up a part of a larger batch, in which the first of `ids` stands at `first_position`.
    pub(crate) fn look_up_from(
        &self,
        ids: &[impl AsRef<str>],
        first_position: u64,
    ) -> impl Iterator<Item = Answer> {
        let ids: Vec<&str> = ids.iter().map(AsRef::as_ref).collect();
        let found_by_set: Vec<_> = self
            .sets
            .iter()
            .map(|set| set.contains_each(&ids))
            .collect();
        ids.into_iter().enumerate().map(move |(index, id)| {
            let holders = self.sets_where(|set| found_by_set[set][index]);
            if holders.is_empty() {
                self.answer_miss(id, Cases::for_position(first_position + index as u64))
            } else {
                self.answer_deleted(id.to_owned(), &holders)
            }
        })
    }

    /// Answers for an ID that no set holds as it was given.
    fn answer_miss(&self, given: &str, cases: Cases) -> Answer {
        let id = cleaning::cleaned(given);
        if id != given {
            let holders = self.sets_where(|set| self.sets[set].contains(&id));
            if !holders.is_empty() {
                return self.answer_deleted(id, &holders);
            }
        }
        let similar = self
            .sets
            .iter()
            .flat_map(|set| similar_ids(set, &id, cases))
            .collect();
        Answer {
            id,
            deleted: false,
            entities: Vec::new(),
            since: None,
            similar,
        }
    }

    /// Answers for an ID that is in the sets whose indices are `holders`.
    fn answer_deleted(&self, id: String, holders: &[usize]) -> Answer {
        let entities = holders
            .iter()
            .map(|&set| self.sets[set].entity_type().to_owned())
            .collect();
        // `None` is the least, so the earliest date is given only if every set has one on record.
        let dates = holders.iter().map(|&set| self.histories[set].added_at(&id));
        let since = dates.min().flatten();
        Answer {
            id,
            deleted: true,
            entities,
            since,
            similar: Vec::new(),
        }
    }

    /// Returns the indices of the sets for which `is_wanted` is true.
    fn sets_where(&self, is_wanted: impl Fn(usize) -> bool) -> Vec<usize> {
        (0..self.sets.len()).filter(|&set| is_wanted(set)).collect()
    }
}

fn modified_time(path: &Path) -> Option<Timestamp> {
    let modified = path.metadata().ok()?.modified().ok()?;
    Timestamp::try_from(modified).ok()
}
