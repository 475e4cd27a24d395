//! Answers whether IDs are deleted, in words.

mod age;
mod answer;
mod any_case;
mod cleaning;
mod customer;
mod history;
mod likeness;
mod outline;
mod picked;
mod reply;
mod similar;
mod ticket;

use std::path::{Path, PathBuf};

use jiff::Timestamp;

pub(crate) use age::SetAge;
pub use answer::Answer;
pub(crate) use answer::{CsvRow, Gist, SetColumns};
use any_case::AnyCaseSearch;
pub(crate) use customer::customer_reply;
use history::SetHistory;
pub(crate) use picked::Picked;
pub(crate) use reply::{Inquiry, Replies, Reply};
use similar::similar_ids;
pub(crate) use ticket::{Reason, SetAside};

use crate::error::{Error, Result};
use crate::packed::{
    Access, Checks, Dataset, MANIFEST, Manifest, PackedDeletionSet, Releases, checksum_text,
};
use crate::paths::{absolute, folder_of};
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
    /// The dataset's version. For one entity type or a lone set, it is when that was released.
    pub(crate) date: Timestamp,
    pub(crate) sets: Vec<PackedDeletionSet>,
    /// What else is known of each of the sets.
    details: Vec<SetDetails>,
    /// All entity types of the dataset, including those that were not opened.
    entity_types: Vec<String>,
}

struct SetDetails {
    history: SetHistory,
    age: SetAge,
    any_case: AnyCaseSearch,
}

impl SetDetails {
    fn new(
        set: &PackedDeletionSet,
        history: SetHistory,
        released_at: Timestamp,
        checks: &Checks,
    ) -> SetDetails {
        SetDetails {
            history,
            age: SetAge {
                entity: set.entity_type().to_owned(),
                released_at,
                checked_at: checks.time_of(set).filter(|time| *time > released_at),
            },
            any_case: AnyCaseSearch::default(),
        }
    }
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
            Catalog::of_dataset(path, entity_type, &access)
        } else {
            Catalog::of_set(path, entity_type, &access)
        }
    }

    fn of_set(path: PathBuf, entity_type: Option<&str>, access: &Access) -> Result<Catalog> {
        let date = modified_time(&path).unwrap_or_default();
        let set = PackedDeletionSet::open_with(&path, entity_type, access)?;
        let history = SetHistory::new(&set, &Releases::default(), &path, access);
        Ok(Catalog {
            path,
            date,
            details: vec![SetDetails::new(&set, history, date, &Checks::default())],
            entity_types: vec![set.entity_type().to_owned()],
            sets: vec![set],
        })
    }

    fn of_dataset(path: PathBuf, entity_type: Option<&str>, access: &Access) -> Result<Catalog> {
        let Dataset { manifest, sets } = Dataset::open_with(&path, entity_type.as_slice(), access)?;
        if sets.is_empty() {
            return Err(Error::file(path.display(), "holds no sets"));
        }
        // Without the record of releases, an answer only lacks its date.
        let releases = Releases::read(&path, &manifest).unwrap_or_default();
        let checks = Checks::read(&path);
        let mut details = Vec::new();
        for set in &sets {
            let released_at = release_time(set, &releases, &manifest, &path);
            let history = SetHistory::new(set, &releases, &path, access);
            details.push(SetDetails::new(set, history, released_at, &checks));
        }
        Ok(Catalog {
            path,
            date: match entity_type {
                Some(_) => details[0].age.released_at,
                None => manifest.version(),
            },
            sets,
            details,
            entity_types: manifest.entity_type_names().map(str::to_owned).collect(),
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

    /// Returns a value that changes whenever the path holds a new set, release or check.
    #[cfg(feature = "gui")]
    pub(crate) fn stamps(path: &Path) -> Vec<Stamp> {
        let files = if path.is_dir() {
            vec![path.join(MANIFEST), Checks::path_in(path)]
        } else {
            vec![path.to_owned()]
        };
        let found = files.iter().filter_map(|file| file.metadata().ok());
        found.map(|metadata| platform::stamp(&metadata)).collect()
    }

    /// Returns the set's or dataset's name, without its folder.
    pub fn name(&self) -> String {
        Source::new(absolute(&self.path)).name()
    }

    /// Returns the name and the date, as in `deleted of 2 Mar 2026, 09:00`.
    pub fn title(&self) -> String {
        self.title_of(None)
    }

    /// Returns the title, with the date of this entity type's own release if one is named.
    fn title_of(&self, entity: Option<&str>) -> String {
        let date = match self.ages(entity).next() {
            Some(age) if entity.is_some() => age.released_at,
            _ => self.date,
        };
        format!("{} of {}", self.name(), local_time(date))
    }

    /// Returns the age of one entity type's set, or with `None` that of each set.
    pub(crate) fn ages(&self, entity: Option<&str>) -> impl Iterator<Item = &SetAge> {
        self.sets_of(entity).map(|set| &self.details[set].age)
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
        let mut answers = Vec::with_capacity(ids.len());
        self.each_answer(ids, |answer| answers.push(answer.clone()));
        answers
    }

    /// Visits the answers that [`Catalog::look_up`] returns.
    pub(crate) fn each_answer(&self, ids: &[impl AsRef<str>], mut visit: impl FnMut(&Answer)) {
        let ids: Vec<&str> = ids.iter().map(AsRef::as_ref).collect();
        let found_by_set: Vec<_> = self
            .sets
            .iter()
            .map(|set| set.contains_each(&ids))
            .collect();
        // Each of the two keeps its buffers for the next ID of its kind.
        let mut hit = Answer::blank();
        let mut miss = Answer::blank();
        let mut holders = Vec::new();
        for (index, id) in ids.into_iter().enumerate() {
            holders.clear();
            holders.extend((0..self.sets.len()).filter(|&set| found_by_set[set][index]));
            if holders.is_empty() {
                self.answer_miss(id, None, &mut miss);
                visit(&miss);
            } else {
                self.answer_deleted(id, &holders, &mut hit);
                visit(&hit);
            }
        }
    }

    /// Answers for one ID, from the set of one entity type or with `None` from all.
    fn look_up_one(&self, id: &str, entity: Option<&str>) -> Answer {
        let mut answer = Answer::blank();
        let holders = self.holders_of(id, entity);
        if holders.is_empty() {
            self.answer_miss(id, entity, &mut answer);
        } else {
            self.answer_deleted(id, &holders, &mut answer);
        }
        answer
    }

    /// Fills in the answer for an ID that none of the asked sets holds as it was given.
    fn answer_miss(&self, given: &str, entity: Option<&str>, answer: &mut Answer) {
        let id = cleaning::cleaned(given);
        if id != given {
            let holders = self.holders_of(&id, entity);
            if !holders.is_empty() {
                return self.answer_deleted(&id, &holders, answer);
            }
        }
        id[..].clone_into(&mut answer.id);
        answer.deleted = false;
        answer.entities.clear();
        answer.since = None;
        answer.similar.clear();
        for set in self.sets_of(entity) {
            answer.similar.extend(similar_ids(
                &self.sets[set],
                &self.details[set].any_case,
                &id,
            ));
        }
    }

    /// Fills in the answer for an ID that is in the sets whose indices are `holders`.
    fn answer_deleted(&self, id: &str, holders: &[usize], answer: &mut Answer) {
        id.clone_into(&mut answer.id);
        answer.deleted = true;
        answer.entities.resize(holders.len(), String::new());
        for (entity, set) in answer.entities.iter_mut().zip(holders) {
            self.sets[*set].entity_type().clone_into(entity);
        }
        // `None` is the least, so the earliest date is given only if every set has one on record.
        let dates = holders
            .iter()
            .map(|&set| self.details[set].history.added_at(id));
        answer.since = dates.min().flatten();
        answer.similar.clear();
    }

    /// Returns the index of one entity type's set, or with `None` those of all sets.
    fn sets_of(&self, entity: Option<&str>) -> impl Iterator<Item = usize> {
        let is_asked =
            move |set: &usize| entity.is_none_or(|name| self.sets[*set].entity_type() == name);
        (0..self.sets.len()).filter(is_asked)
    }

    /// Returns the indices of the asked sets that hold exactly this ID.
    fn holders_of(&self, id: &str, entity: Option<&str>) -> Vec<usize> {
        let asked = self.sets_of(entity);
        asked.filter(|&set| self.sets[set].contains(id)).collect()
    }
}

/// Returns when a dataset's set was released, or if that is not on record, the time of its file.
fn release_time(
    set: &PackedDeletionSet,
    releases: &Releases,
    manifest: &Manifest,
    folder: &Path,
) -> Timestamp {
    let chain = releases.leading_to(set.entity_type(), &checksum_text(set.checksum()));
    if let Some(newest) = chain.first() {
        return newest.at;
    }
    let entry = manifest.entry(set.entity_type());
    match entry.and_then(|entry| modified_time(&folder.join(&entry.file_name))) {
        // Copying a file may renew its time, but no set is newer than its manifest.
        Some(modified) => modified.min(manifest.version()),
        None => manifest.version(),
    }
}

fn modified_time(path: &Path) -> Option<Timestamp> {
    let modified = path.metadata().ok()?.modified().ok()?;
    Timestamp::try_from(modified).ok()
}
