//! One reply for each pasted ID, from all the sets that are open.

use super::answer::{CsvRow, SetColumns, sentence};
use super::cleaning::cleaned;
use super::likeness::Likeness;
use super::pasted::split_pasted;
use super::{Answer, Catalog, Gist};
use crate::value::words::listed;

/// What all the open sets together say about one ID.
pub struct Reply {
    pub id: String,
    /// This is `None` if the ID is in no set that could be read, and some set could not be read.
    pub answer: Option<Answer>,
    /// The sets that the reply rests on, with their dates.
    pub sets: String,
    /// What a CSV export says about the set.
    set_columns: SetColumns,
}

impl Reply {
    pub fn gist(&self) -> Gist {
        match &self.answer {
            Some(answer) => answer.gist(),
            None => Gist::Unknown,
        }
    }

    /// Returns the answer in words, as [`Answer::verdict`] does.
    pub fn verdict(&self) -> String {
        match &self.answer {
            Some(answer) => answer.verdict(),
            None => "Cannot tell: a set could not be read".into(),
        }
    }

    /// Returns one line to paste into a ticket.
    pub fn sentence(&self) -> String {
        sentence(&self.id, &self.verdict(), &self.sets)
    }

    pub fn csv_row(&self) -> CsvRow<'_> {
        match &self.answer {
            Some(answer) => answer.csv_row(&self.set_columns),
            None => CsvRow::new(&self.id, Gist::Unknown, &self.set_columns),
        }
    }

    fn cannot_tell(id: &str, unreadable: &[String]) -> Reply {
        Reply {
            id: cleaned(id),
            answer: None,
            sets: listed(unreadable),
            set_columns: SetColumns {
                name: listed(unreadable),
                date: String::new(),
            },
        }
    }
}

/// The replies to a pasted text.
#[derive(Default)]
pub struct Replies {
    pub all: Vec<Reply>,
    /// The pasted words that were not taken for IDs.
    pub prose: Vec<String>,
}

/// Looks up the IDs of a pasted text in all `catalogs`.
///
/// `unreadable` names the sets that should be open and are not.
pub fn replies(text: &str, catalogs: &[&Catalog], unreadable: &[String]) -> Replies {
    let sets: Vec<_> = catalogs.iter().flat_map(|catalog| catalog.sets()).collect();
    let likenesses: Vec<_> = sets.iter().map(|set| Likeness::of_set(set)).collect();
    let is_in_a_set = |id: &str| sets.iter().any(|set| set.contains(id));
    let pasted = split_pasted(text, is_in_a_set, &likenesses);

    let asked: Vec<_> = catalogs
        .iter()
        .map(|catalog| AskedCatalog::new(catalog, &pasted.ids))
        .collect();
    let mut all = Vec::new();
    for (index, id) in pasted.ids.iter().enumerate() {
        let reply = best_reply(&asked, index, unreadable);
        all.push(reply.unwrap_or_else(|| Reply::cannot_tell(id, unreadable)));
    }
    Replies {
        all,
        prose: pasted.prose.into_iter().map(str::to_owned).collect(),
    }
}

/// One catalog's answers for all the pasted IDs.
struct AskedCatalog {
    title: String,
    set_columns: SetColumns,
    answers: Vec<Answer>,
}

impl AskedCatalog {
    fn new(catalog: &Catalog, ids: &[&str]) -> AskedCatalog {
        AskedCatalog {
            title: catalog.title(),
            set_columns: SetColumns::of(catalog),
            answers: catalog.look_up(ids),
        }
    }
}

/// Replies about the ID at `index` from the first of the catalogs that know most about it. Returns
/// `None` if no reply can be trusted.
fn best_reply(catalogs: &[AskedCatalog], index: usize, unreadable: &[String]) -> Option<Reply> {
    let best = catalogs
        .iter()
        .min_by_key(|catalog| catalog.answers[index].gist())?;
    let answer = &best.answers[index];
    // A set that could not be read may hold the ID.
    if !answer.deleted && !unreadable.is_empty() {
        return None;
    }
    // A find rests on the one set that has it, but a miss rests on all of them.
    let sets = if answer.gist() == Gist::Absent {
        let titles: Vec<_> = catalogs.iter().map(|catalog| &catalog.title).collect();
        listed(&titles)
    } else {
        best.title.clone()
    };
    Some(Reply {
        id: answer.id.clone(),
        answer: Some(answer.clone()),
        sets,
        set_columns: best.set_columns.clone(),
    })
}
