//! One reply for each pasted ID, from all the sets that are open.

use super::pasted::{Likeness, Pasted, cleaned, split_pasted};
use super::{Answer, Catalog};
use crate::packed::PackedDeletionSet;
use crate::value::words::listed;

pub struct Reply {
    pub id: String,
    /// `None` if it is in no set that could be read, and some set could not.
    pub answer: Option<Answer>,
    /// The sets that the reply rests on, with their dates.
    pub sets: String,
    /// Under [`Answer::COLUMNS`].
    pub cells: [String; 7],
}

/// What a reply comes to.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Gist {
    Deleted,
    Similar,
    Absent,
    Unknown,
}

impl Reply {
    pub fn gist(&self) -> Gist {
        match &self.answer {
            Some(answer) if answer.deleted => Gist::Deleted,
            Some(answer) if answer.similar.is_empty() => Gist::Absent,
            Some(_) => Gist::Similar,
            None => Gist::Unknown,
        }
    }

    pub fn verdict(&self) -> String {
        self.answer.as_ref().map_or(
            "Cannot tell: a set could not be read".into(),
            Answer::verdict,
        )
    }

    pub fn sentence(&self) -> String {
        super::answer::sentence(&self.id, &self.verdict(), &self.sets)
    }
}

#[derive(Default)]
pub struct Replies {
    pub all: Vec<Reply>,
    /// The pasted words that were not taken for IDs.
    pub prose: Vec<String>,
}

/// `unreadable` names the sets that should be open and are not.
pub fn replies(pasted: &str, catalogs: &[&Catalog], unreadable: &[String]) -> Replies {
    let sets = || catalogs.iter().flat_map(|catalog| catalog.sets());
    let likeness = |set: &PackedDeletionSet| {
        let positions = (0..set.identifier_count()).step_by(set.identifier_count() / 100 + 1);
        Likeness::of(
            &positions
                .map(|at| String::from_utf8_lossy(set.id(at)))
                .collect::<Vec<_>>(),
        )
    };
    let likenesses: Vec<_> = sets().map(likeness).collect();
    let Pasted { ids, prose } =
        split_pasted(pasted, |id| sets().any(|set| set.contains(id)), &likenesses);
    let answers: Vec<_> = catalogs
        .iter()
        .map(|catalog| catalog.look_up(&ids))
        .collect();
    let titles: Vec<_> = catalogs.iter().map(|catalog| catalog.title()).collect();
    let reply = |(at, id): (usize, &&str)| {
        let best = (0..catalogs.len()).rev().max_by_key(|catalog| {
            (
                answers[*catalog][at].deleted,
                !answers[*catalog][at].similar.is_empty(),
            )
        });
        let Some(best) = best.filter(|best| answers[*best][at].deleted || unreadable.is_empty())
        else {
            let mut cells: [String; 7] = Default::default();
            (cells[0], cells[1], cells[5]) =
                (cleaned(id), "cannot_tell".into(), listed(unreadable));
            return Reply {
                id: cleaned(id),
                answer: None,
                sets: listed(unreadable),
                cells,
            };
        };
        let answer = answers[best][at].clone();
        let sets = if answer.deleted || !answer.similar.is_empty() {
            titles[best].clone()
        } else {
            listed(&titles)
        };
        Reply {
            id: answer.id.clone(),
            cells: answer.cells(&catalogs[best].cells()).map(Into::into),
            answer: Some(answer),
            sets,
        }
    };
    Replies {
        all: ids.iter().enumerate().map(reply).collect(),
        prose: prose.into_iter().map(str::to_owned).collect(),
    }
}
