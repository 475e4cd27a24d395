//! What needs a look in a merged folder, point by point, with the rows that each is about.

use jiff::ToSpan;
use jiff::civil::Date;

use super::browse::Query;
use super::{Fate, Period, StatementsSummary};
use crate::table::{Concern, ConcernKind};
use crate::value::words::counted;

/// The rows around a break or a gap are shown for this many days on either side.
const DAYS_AROUND: i32 = 7;

/// One thing that needs a look.
pub struct Point {
    pub text: String,
    /// The concern that it is, or is a part of. Without one it is only a note.
    pub concern: Option<Concern>,
    /// The rows that show it, if any do.
    pub rows: Option<Query>,
    /// The file and line of the one row that it is about.
    pub place: Option<(String, u64)>,
}

impl Point {
    fn note(text: String) -> Point {
        Point {
            text,
            concern: None,
            rows: None,
            place: None,
        }
    }
}

impl StatementsSummary {
    /// Returns the points, the gravest first.
    pub(crate) fn points(&self) -> Vec<Point> {
        let mut points = Vec::new();
        for concern in &self.concerns {
            let is_worded_as =
                |sentence: Option<String>| sentence.as_ref() == Some(&concern.message);
            let mut parts = match concern.kind {
                ConcernKind::BalanceBreak if is_worded_as(self.balance_breaks_sentence()) => {
                    self.break_points()
                }
                ConcernKind::Gap if is_worded_as(self.gaps_sentence()) => self.gap_points(),
                _ => vec![Point::note(concern.message.clone())],
            };
            for point in &mut parts {
                point.concern = Some(concern.clone());
            }
            points.append(&mut parts);
        }
        if self.restated_rows > 0 {
            let rows = counted(self.restated_rows, "row");
            points.push(Point {
                rows: Some(Query {
                    fate: Fate::Restated,
                    ..Query::default()
                }),
                ..Point::note(format!(
                    "The bank has changed or withdrawn {rows} since an older download."
                ))
            });
        }
        for note in self.notes() {
            if points.iter().all(|point| point.text != note) {
                points.push(Point::note(note));
            }
        }
        points
    }

    fn break_points(&self) -> Vec<Point> {
        let mut points = Vec::new();
        for (position, account) in self.accounts.iter().enumerate() {
            for found in &account.balance_breaks {
                let text = format!(
                    "The balance breaks on {}: {}, line {}, shows {}, but {} was expected.",
                    found.date,
                    found.file,
                    found.line,
                    found.found.grouped(),
                    found.expected.grouped(),
                );
                // The last row before the break is on the far side of any gap.
                let near_date = found.date.saturating_sub(DAYS_AROUND.days())..found.date;
                let gap = account.gaps.iter().find(|gap| near_date.contains(&gap.to));
                let from = gap.map_or(found.date, |gap| gap.from);
                points.push(Point {
                    rows: Some(rows_around(position, from, found.date)),
                    place: Some((found.file.clone(), found.line)),
                    ..Point::note(text)
                });
            }
        }
        points
    }

    fn gap_points(&self) -> Vec<Point> {
        let mut points = Vec::new();
        for (position, account) in self.accounts.iter().enumerate() {
            for gap in &account.gaps {
                points.push(Point {
                    rows: Some(rows_around(position, gap.from, gap.to)),
                    ..Point::note(format!(
                        "No file covers {}.",
                        self.gap_in_words(account, gap)
                    ))
                });
            }
        }
        points
    }
}

fn rows_around(account: usize, from: Date, to: Date) -> Query {
    let period = Period {
        from: from.saturating_sub(DAYS_AROUND.days()),
        to: to.saturating_add(DAYS_AROUND.days()),
    };
    Query {
        account,
        period: Some(period),
        ..Query::default()
    }
}
