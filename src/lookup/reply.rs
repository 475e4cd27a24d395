//! One reply for each ID of a ticket, from all the sets that are open.

use jiff::Timestamp;

use super::answer::{CsvRow, SetColumns, sentence};
use super::cleaning::cleaned;
use super::likeness::Likeness;
use super::ticket::{Known, KnownSet, Mention, SetAside, Ticket};
use super::{Answer, Catalog, Gist};
use crate::value::words::listed;

/// What all the open sets together say about one ID.
pub struct Reply {
    pub id: String,
    /// The only entity type that was asked, if the ticket or the user named one.
    pub entity: Option<String>,
    /// This is `None` if the ID is in no set that could be read, and some set could not be read.
    pub answer: Option<Answer>,
    /// The sets that the reply rests on, with their dates.
    pub sets: String,
    /// The time up to which all of those sets are complete.
    pub as_of: Timestamp,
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
        match (&self.answer, &self.entity) {
            (Some(answer), Some(entity)) if !answer.deleted => {
                format!("{} ({entity})", answer.verdict())
            }
            (Some(answer), _) => answer.verdict(),
            (None, _) => "Cannot tell: a set could not be read".into(),
        }
    }

    /// Returns one line for a colleague, which names the set.
    pub fn sentence(&self) -> String {
        sentence(&self.id, &self.verdict(), &self.sets)
    }

    pub fn csv_row(&self) -> CsvRow<'_> {
        let mut row = match &self.answer {
            Some(answer) => answer.csv_row(&self.set_columns),
            None => CsvRow::new(&self.id, Gist::Unknown, &self.set_columns),
        };
        if self.entity.is_some() {
            row.entities = self.entity.as_slice();
        }
        row
    }
}

/// The replies to a text.
#[derive(Default)]
pub struct Replies {
    pub all: Vec<Reply>,
    /// The parts of the text that were not taken for IDs.
    pub set_aside: Vec<SetAside>,
}

/// The sets of which a text is asked.
pub struct Inquiry<'a> {
    pub catalogs: Vec<&'a Catalog>,
    /// The names of the sets that should be open and are not.
    pub unreadable: Vec<String>,
    /// The only entity type to ask, if the user has chosen one.
    pub entity: Option<&'a str>,
}

impl<'a> Inquiry<'a> {
    /// Looks up the IDs that a text mentions, and then `more_ids`, whatever they look like.
    pub fn replies(&self, text: &str, more_ids: &[String]) -> Replies {
        let Ticket {
            mut mentions,
            set_aside,
        } = Ticket::read(text, &self.known());
        mentions.extend(more_ids.iter().map(Mention::of_any_entity));
        Replies {
            all: mentions.iter().map(|mention| self.reply(mention)).collect(),
            set_aside,
        }
    }

    fn known(&self) -> Known<'a> {
        let mut known = Known {
            sets: Vec::new(),
            entities: Vec::new(),
        };
        for &catalog in &self.catalogs {
            for index in catalog.sets_of(self.entity) {
                let set = &catalog.sets[index];
                known.sets.push(KnownSet {
                    entity: set.entity_type(),
                    likeness: Likeness::of_set(set),
                    holds: Box::new(|id| set.contains(id)),
                });
            }
            let entities = catalog.entity_types.iter();
            known.entities.extend(entities.map(String::as_str));
        }
        known.entities.sort();
        known.entities.dedup();
        known
    }

    /// Replies from the first of the catalogs that know most about an ID.
    fn reply(&self, mention: &Mention) -> Reply {
        let entity = mention.entity.as_deref().or(self.entity);
        let mut asked = Vec::new();
        for &catalog in &self.catalogs {
            if catalog.sets_of(entity).next().is_some() {
                let answer = catalog.look_up_one(&mention.id, entity);
                asked.push(Asked { catalog, answer });
            }
        }
        let best = asked.iter().min_by_key(|asked| asked.answer.gist());
        // A set that could not be read may hold the ID.
        let Some(best) = best.filter(|best| best.answer.deleted || self.unreadable.is_empty())
        else {
            return self.cannot_tell(&mention.id, entity);
        };
        // A find rests on the one set that has it, but a miss rests on all of them.
        let grounds = match best.answer.gist() {
            Gist::Deleted => std::slice::from_ref(best),
            _ => &asked,
        };
        let mut titles = Vec::new();
        let mut times = Vec::new();
        for Asked { catalog, .. } in grounds {
            titles.push(catalog.title_of(entity));
            for age in catalog.ages(entity) {
                if !best.answer.deleted || best.answer.entities.contains(&age.entity) {
                    times.push(age.as_of());
                }
            }
        }
        Reply {
            id: best.answer.id.clone(),
            entity: entity.map(str::to_owned),
            answer: Some(best.answer.clone()),
            sets: listed(&titles),
            as_of: times.into_iter().min().unwrap_or_default(),
            set_columns: SetColumns::of(best.catalog),
        }
    }

    fn cannot_tell(&self, id: &str, entity: Option<&str>) -> Reply {
        Reply {
            id: cleaned(id).into_owned(),
            entity: entity.map(str::to_owned),
            answer: None,
            sets: listed(&self.unreadable),
            as_of: Timestamp::default(),
            set_columns: SetColumns {
                name: listed(&self.unreadable),
                date: String::new(),
            },
        }
    }
}

/// What one catalog says about an ID.
struct Asked<'a> {
    catalog: &'a Catalog,
    answer: Answer,
}
