//! The part of a match's result that the window shows.

use super::columns::Role;
use super::{Found, Item, MatchStatus, Matching};
use crate::engine::{Classes, View};
use crate::error::Result;
use crate::format::{Cells, RowFormat, Splitter};
use crate::task::search::TextSearch;
use crate::workers::WorkerPool;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Query {
    pub status: MatchStatus,
    pub side: Option<u8>,
    /// A position in the summary's ages.
    pub age: Option<usize>,
    pub search: String,
}

impl Matching {
    pub fn view(&self, classes: Classes) -> View {
        View::new(self.store.clone(), classes)
    }

    /// The groups in which some row fits the query.
    pub fn narrow(&self, query: &Query, pool: &WorkerPool) -> Result<View> {
        let (view, search) = (
            self.view(Classes::only(query.status as u8)),
            query.search.trim(),
        );
        if query.side.is_none() && query.age.is_none() && search.is_empty() {
            return Ok(view);
        }
        let last_day = self.summary.as_of.map(crate::value::day_of);
        view.select(
            pool,
            || TextSearch::new(search),
            |needle, group, _| {
                let (mut fits, has_text) = (false, search.is_empty() || needle.is_in(group)?);
                Found(group).each(|item| {
                    fits |= query.side.is_none_or(|side| side == item.side)
                        && query.age.is_none_or(|age| age == item.age_band(last_day))
                        && (has_text || item.amount.grouped().contains(search));
                    Ok(())
                })?;
                Ok(fits)
            },
        )
    }

    pub fn cells<'a>(&self, item: &Item<'a>, splitter: &'a mut Splitter) -> Cells<'a> {
        let own = self.schema.sides[usize::from(item.side)].row_format;
        splitter.split(
            item.row().0,
            if item.is_carried() {
                RowFormat::COMMAS
            } else {
                own
            },
        )
    }

    /// An item's reference as its source spells it.
    pub fn reference(&self, item: &Item) -> String {
        let place = self.places[usize::from(item.side)][Role::Reference as usize];
        place
            .map(|place| {
                self.cells(item, &mut Splitter::default())
                    .text(place.first())
            })
            .unwrap_or_default()
    }
}
