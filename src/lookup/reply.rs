//! One reply for each pasted ID, from all the sets that are open.

use super::pasted::{cleaned, split_pasted};
use super::{Answer, Catalog};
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

impl Reply {
    pub fn verdict(&self) -> String {
        self.answer.as_ref().map_or("Cannot tell: a set could not be read".into(), Answer::verdict)
    }

    pub fn sentence(&self) -> String {
        super::answer::sentence(&self.id, &self.verdict(), &self.sets)
    }
}

/// `unreadable` names the sets that should be open and are not.
pub fn replies(pasted: &str, catalogs: &[&Catalog], unreadable: &[String]) -> Vec<Reply> {
    let ids = split_pasted(pasted, |id| catalogs.iter().flat_map(|catalog| catalog.sets()).any(|set| set.contains(id)));
    let answers: Vec<_> = catalogs.iter().map(|catalog| catalog.look_up(&ids)).collect();
    let titles: Vec<_> = catalogs.iter().map(|catalog| catalog.title()).collect();
    let reply = |(at, id): (usize, &&str)| {
        let best = (0..catalogs.len())
            .rev()
            .max_by_key(|catalog| (answers[*catalog][at].deleted, !answers[*catalog][at].similar.is_empty()));
        let Some(best) = best.filter(|best| answers[*best][at].deleted || unreadable.is_empty()) else {
            let mut cells: [String; 7] = Default::default();
            (cells[0], cells[1], cells[5]) = (cleaned(id), "cannot_tell".into(), listed(unreadable));
            return Reply { id: cleaned(id), answer: None, sets: listed(unreadable), cells };
        };
        let answer = answers[best][at].clone();
        let sets = if answer.deleted || !answer.similar.is_empty() { titles[best].clone() } else { listed(&titles) };
        Reply {
            id: answer.id.clone(),
            cells: answer.cells(&catalogs[best].cells()).map(Into::into),
            answer: Some(answer),
            sets,
        }
    };
    ids.iter().enumerate().map(reply).collect()
}
