//! Checks that an account's balance carries over from each file to the next.
//!
//! A break within a file is found by that file's own table, and is not looked for here.

use std::collections::{BTreeMap, BTreeSet};

use super::BalanceBreak;
use super::account::{Account, Piece};
use super::folder::Folder;
use super::record::{RowDetails, RowPlace};
use super::stated::{EdgeDay, Stated};
use super::stretch::{End, Ends, Stretch};
use crate::error::Result;
use crate::table::Balances;
use crate::value::{Amount, date_of_day};

/// What an account's balances show.
#[derive(Default)]
pub struct BalanceCheck {
    pub breaks: Vec<BalanceBreak>,
    /// Whether the balance carries over into a piece, by its position. It may not be known.
    pub carries_into: BTreeMap<usize, bool>,
    pub balances: Balances,
}

/// Follows one account's merged rows, day by day.
pub struct RunningBalance<'a> {
    account: &'a Account,
    pieces: Vec<Piece>,
    stretches: Vec<Stretch>,
    /// The position of each stretch, by its piece and its file.
    positions: BTreeMap<(usize, usize), usize>,
    /// The position of the last row's stretch.
    current: usize,
}

impl<'a> RunningBalance<'a> {
    pub fn new(account: &'a Account) -> RunningBalance<'a> {
        RunningBalance {
            account,
            pieces: account.pieces(),
            stretches: Vec::new(),
            positions: BTreeMap::new(),
            current: 0,
        }
    }

    #[inline]
    pub fn follow(&mut self, day: i32, row: &RowDetails) -> Result<()> {
        let goes_on = self.stretches.get(self.current).is_some_and(|stretch| {
            stretch.last_day == day && stretch.first_place.file == row.place.file
        });
        if !goes_on {
            self.turn_to(day, row.place);
        }
        self.stretches[self.current].add(day, row)
    }

    fn turn_to(&mut self, day: i32, place: RowPlace) {
        if let Some(stretch) = self.stretches.get_mut(self.current) {
            stretch.end_day();
        }
        let piece = self.piece_for(day, place.file);
        let next = self.stretches.len();
        self.current = *self.positions.entry((piece, place.file)).or_insert(next);
        if self.current == next {
            self.stretches.push(Stretch::new(piece, place, day));
        }
    }

    /// Returns the piece that a row was booked in. A late charge is dated before its own.
    fn piece_for(&self, day: i32, file: usize) -> usize {
        let download = self.account.part(file).download;
        let by_date = self.pieces.partition_point(|piece| piece.days.end <= day);
        let (earlier, later) = self.pieces.split_at(by_date);
        let is_own = |piece: &Piece| piece.owner == download;
        match later.iter().position(is_own) {
            Some(offset) => by_date + offset,
            None => earlier.iter().rposition(is_own).unwrap_or(by_date),
        }
    }

    pub fn finish(mut self, folder: &Folder) -> Result<BalanceCheck> {
        self.add_quiet_statements(folder);
        self.sort_in_order_of_booking();
        let account = self.account;
        let mut check = BalanceCheck::default();
        let mut closings: Vec<End> = Vec::new();
        // The sum of the files since then that give no balance, and the pieces that they are in.
        let mut since = Amount::ZERO;
        let mut pieces_since = Vec::new();
        for (position, stretch) in self.stretches.iter().enumerate() {
            let ends = self.ends_of(stretch, folder)?;
            let stated = account.stated_by(stretch.first_place.file);
            check.balances.has_known_direction |= stated.is_some();
            if position == 0 && !stated.is_some_and(|stated| stated.facts.is_opening_derived) {
                check.balances.opening = ends.openings.first().map(|end| end.balance);
            }
            check.balances.closing = ends.closings.first().map(|end| end.balance);
            pieces_since.push(stretch.piece);
            if ends.openings.is_empty() && ends.closings.is_empty() {
                since = since.plus(stretch.sum)?;
                continue;
            }
            if let (Some(closing), Some(opening)) = (closings.first(), ends.openings.first()) {
                // A card's balance rises with what is spent, but not in a bank's own formats.
                let carries_over = any_leads_to(&closings, since, &ends.openings)?
                    || (stated.is_none() && any_leads_to(&closings, -since, &ends.openings)?);
                for piece in &pieces_since {
                    check.carries_into.entry(*piece).or_insert(carries_over);
                }
                if !carries_over {
                    let due = closing.balance.plus(since)?;
                    check.breaks.push(break_at(opening, due, folder)?);
                }
            }
            closings = ends.closings;
            since = Amount::ZERO;
            pieces_since.clear();
        }
        Ok(check)
    }

    fn sort_in_order_of_booking(&mut self) {
        let account = self.account;
        self.stretches.sort_by_key(|stretch| {
            let file = stretch.first_place.file;
            let link = account.stated_by(file).map(|_| account.part(file).position);
            (stretch.piece, link)
        });
    }

    /// Gives each statement without entries a stretch, so that its balance is followed too.
    fn add_quiet_statements(&mut self, folder: &Folder) {
        let wanted = folder.wanted_days();
        let mut seen = BTreeSet::new();
        for (position, piece) in self.pieces.iter().enumerate() {
            let download = &self.account.downloads[piece.owner];
            let is_wanted = piece.days.start < wanted.end && wanted.start < piece.days.end;
            if download.is_quiet() && seen.insert(piece.owner) && is_wanted {
                let place = RowPlace {
                    file: download.first_file(),
                    line: 1,
                };
                self.stretches
                    .push(Stretch::new(position, place, piece.days.start));
            }
        }
    }

    /// Adds the file's own opening and closing balance, where the stretch reaches that far.
    fn ends_of(&self, stretch: &Stretch, folder: &Folder) -> Result<Ends> {
        let place = stretch.first_place;
        if let Some(stated) = self.account.stated_by(place.file) {
            // The rows of interim files are united, so the balances of one say nothing about them.
            if stated.facts.is_interim && self.account.downloads.len() > 1 {
                return Ok(Ends::default());
            }
            return stated_ends(stretch, stated);
        }
        let mut ends = stretch.ends()?;
        let file = &folder.files[place.file];
        let download = &self.account.downloads[self.account.part(place.file).download];
        let end_at = |balance, day| End {
            balance,
            place,
            day,
            stated: balance,
        };
        if let Some(opening) = file.balances.opening
            && download.days_with_rows.first() == Some(&stretch.first_day)
        {
            ends.openings.push(end_at(opening, stretch.first_day));
        }
        if let Some(closing) = file.balances.closing
            && download.days_with_rows.last() == Some(&stretch.last_day)
        {
            ends.closings.push(end_at(closing, stretch.last_day));
        }
        Ok(ends)
    }
}

/// Returns the ends of a stretch from a file in a bank's format. One that reaches only one end of
/// its file has its other balance worked out from there.
fn stated_ends(stretch: &Stretch, stated: &Stated) -> Result<Ends> {
    let reaches = |edge: &Option<EdgeDay>, day, sum| {
        edge.as_ref()
            .is_none_or(|edge| edge.day == day && edge.sum == sum)
    };
    let opening = stated.facts.opening;
    let opening = opening.filter(|_| {
        reaches(
            &stated.first_wanted,
            stretch.first_day,
            stretch.first_day_sum,
        )
    });
    let opening = opening
        .map(|opening| opening.plus(stated.sum_before_wanted))
        .transpose()?;
    let closing = stated
        .facts
        .closing
        .filter(|_| reaches(&stated.last, stretch.last_day, stretch.last_day_sum));
    let (opening, closing) = match (opening, closing) {
        (Some(opening), Some(closing)) => (opening, closing),
        (Some(opening), None) => (opening, opening.plus(stretch.sum)?),
        (None, Some(closing)) => (closing.minus(stretch.sum)?, closing),
        (None, None) => return Ok(Ends::default()),
    };
    let end_at = |balance, day| End {
        balance,
        place: stretch.first_place,
        day,
        stated: balance,
    };
    Ok(Ends {
        openings: vec![end_at(opening, stretch.first_day)],
        closings: vec![end_at(closing, stretch.last_day)],
    })
}

fn any_leads_to(closings: &[End], since: Amount, openings: &[End]) -> Result<bool> {
    for closing in closings {
        let due = closing.balance.plus(since)?;
        if openings.iter().any(|end| end.balance == due) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Describes a break by the first balance after it. `due` is what the file should have opened with.
fn break_at(opening: &End, due: Amount, folder: &Folder) -> Result<BalanceBreak> {
    Ok(BalanceBreak {
        date: date_of_day(opening.day),
        file: folder.file_name(opening.place.file).to_owned(),
        line: opening.place.line,
        expected: due.plus(opening.stated.minus(opening.balance)?)?,
        found: opening.stated,
    })
}
