//! Answers whether IDs are deleted, in words.

mod answer;
mod pasted;
mod reply;
mod similar;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use jiff::Timestamp;

pub use answer::Answer;
pub(crate) use reply::{Gist, Replies, Reply, replies};

use crate::error::{Error, Result};
use crate::packed::{
    Access, Dataset, MANIFEST, PackedDeletionSet, Release, Releases, checksum_text,
};
use crate::platform::{self, Stamp};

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
    /// For each set, the releases that led to it, newest first, each with the IDs that it added.
    history: Vec<Vec<(Release, OnceLock<Option<PackedDeletionSet>>)>>,
    access: Access,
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
        let (sets, date, releases) = if path.is_dir() {
            let dataset = Dataset::open_with(&path, entity_type.as_slice(), &access)?;
            // Without the record, an answer only lacks its date.
            let releases = Releases::read(&path, &dataset.manifest).unwrap_or_default();
            (dataset.sets, dataset.manifest.version(), releases)
        } else {
            let written = path
                .metadata()
                .ok()
                .and_then(|metadata| metadata.modified().ok()?.try_into().ok())
                .unwrap_or_default();
            (
                vec![PackedDeletionSet::open_with(&path, entity_type, &access)?],
                written,
                Releases::default(),
            )
        };
        if sets.is_empty() {
            return Err(Error::file(path.display(), "holds no sets"));
        }
        let history = |set: &PackedDeletionSet| {
            releases
                .leading_to(set.entity_type(), &checksum_text(set.checksum()))
                .into_iter()
                .map(|release| (release, OnceLock::new()))
                .collect()
        };
        Ok(Catalog {
            history: sets.iter().map(history).collect(),
            path,
            date,
            sets,
            access,
        })
    }

    /// A manifest stands for its folder.
    pub(crate) fn root(path: &Path) -> PathBuf {
        if path.ends_with(MANIFEST) {
            crate::paths::folder_of(path)
        } else {
            path.to_owned()
        }
    }

    /// Changes whenever the path holds something new.
    pub(crate) fn stamp(path: &Path) -> Option<Stamp> {
        Some(platform::stamp(
            &if path.is_dir() {
                path.join(MANIFEST)
            } else {
                path.to_owned()
            }
            .metadata()
            .ok()?,
        ))
    }

    /// The set's or dataset's name, without its folder.
    pub fn name(&self) -> String {
        crate::reading::Source::new(&self.path).name()
    }

    /// The sets that were opened.
    pub fn sets(&self) -> &[PackedDeletionSet] {
        &self.sets
    }

    /// One answer for each ID, in order. An ID is tried as given, and then without the spaces,
    /// quotes and invisible characters that cling to it in a ticket.
    pub fn look_up(&self, ids: &[impl AsRef<str>]) -> Vec<Answer> {
        self.look_up_from(ids, 0).collect()
    }

    /// `asked` IDs came before these in the same batch.
    pub(crate) fn look_up_from(
        &self,
        ids: &[impl AsRef<str>],
        asked: u64,
    ) -> impl Iterator<Item = Answer> {
        let given: Vec<_> = ids.iter().map(AsRef::as_ref).collect();
        let hits: Vec<_> = self
            .sets
            .iter()
            .map(|set| set.contains_each(&given))
            .collect();
        let answer = move |(at, given): (usize, &str)| {
            let mut holders: Vec<_> = (0..self.sets.len()).filter(|set| hits[*set][at]).collect();
            let id = if holders.is_empty() {
                pasted::cleaned(given)
            } else {
                given.to_owned()
            };
            if id != given {
                holders.extend((0..self.sets.len()).filter(|set| self.sets[*set].contains(&id)));
            }
            let is_thorough = asked + (at as u64) < similar::MOST_SEARCHED_THOROUGHLY;
            let similar = if holders.is_empty() {
                self.sets
                    .iter()
                    .flat_map(|set| similar::similar(set, &id, is_thorough))
                    .collect()
            } else {
                Vec::new()
            };
            let since = holders
                .iter()
                .map(|set| self.since(*set, &id))
                .min()
                .flatten();
            Answer {
                deleted: !holders.is_empty(),
                entities: holders
                    .iter()
                    .map(|set| self.sets[*set].entity_type().to_owned())
                    .collect(),
                since,
                similar,
                id,
            }
        };
        given.into_iter().enumerate().map(answer)
    }

    /// When an ID of a set was last added to it, if that is on record.
    fn since(&self, set: usize, id: &str) -> Option<Timestamp> {
        for (release, added) in &self.history[set] {
            let open = |name: &String| {
                PackedDeletionSet::open_with(
                    &self.path.join(Path::new(name).file_name()?),
                    None,
                    &self.access,
                )
                .ok()
            };
            let was_added = match &release.added_file {
                Some(name) => added.get_or_init(|| open(name)).as_ref()?.contains(id),
                None => release.previous_checksum.is_none(),
            };
            if was_added {
                return Some(release.at);
            }
        }
        None
    }
}
