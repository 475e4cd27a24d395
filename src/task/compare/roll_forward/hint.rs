//! Finds the one movement that would explain a key's difference, and says so.

use crate::engine::KeyRows;
use crate::engine::encoding::{self, Reader};
use crate::error::Result;
use crate::format::Splitter;
use crate::schema::Schema;
use crate::table::Money;
use crate::task::compare::{Comparison, Details};
use crate::value::words::grouped;
use crate::value::{Amount, Totals};

/// How a movement relates to a difference. The likeliest cause comes first.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
enum Relation {
    Equal,
    Half,
    Opposite,
}

impl Relation {
    /// In the order of their numbers.
    const ALL: [Relation; 3] = [Relation::Equal, Relation::Half, Relation::Opposite];

    fn between(movement: Amount, difference: Amount) -> Option<Relation> {
        if difference.is_zero() {
            None
        } else if movement == difference {
            Some(Relation::Equal)
        } else if movement
            .plus(movement)
            .is_ok_and(|twice| twice == difference)
        {
            Some(Relation::Half)
        } else if movement == -difference {
            Some(Relation::Opposite)
        } else {
            None
        }
    }

    fn in_words(self) -> &'static str {
        match self {
            Relation::Equal => "equals the difference, so the closing balance may lack it",
            Relation::Half => "is half the difference, so it may have the wrong sign",
            Relation::Opposite => "is minus the difference, so it may be booked twice",
        }
    }
}

/// A movement that would explain its key's difference.
#[derive(Debug, Clone)]
pub struct Suspect {
    relation: Relation,
    pub(super) money: Money,
    pub source: usize,
    /// Where it stands in its file.
    pub line_number: u64,
    /// Its position among the rows that its source has for the key.
    pub position: u64,
    /// How many more movements would explain the difference in the same way.
    others: u64,
}

impl Suspect {
    /// Looks through the movements among a key's ranked rows.
    pub(super) fn find(
        schema: &Schema,
        rows: &KeyRows,
        difference: &Totals,
    ) -> Result<Option<Suspect>> {
        let Some(sum) = schema.sum else {
            return Ok(None);
        };
        let mut splitter = Splitter::default();
        let mut best = None;
        for source in 1..rows.sources() - 1 {
            let mut position = 0;
            rows.cursor(source)?.each(|ranked| {
                let row = ranked.row;
                let cells = splitter.split(row.bytes, schema.sides[source].row_format);
                if let Some(money) = schema.columns[sum].amount(source, &cells, row.line)?
                    && let Some(relation) =
                        Relation::between(money.amount, difference.get(money.currency))
                {
                    let suspect = Suspect {
                        relation,
                        money,
                        source,
                        line_number: row.line,
                        position,
                        others: 0,
                    };
                    suspect.keep_if_likelier(&mut best);
                }
                position += 1;
                Ok(())
            })?;
        }
        Ok(best)
    }

    fn keep_if_likelier(self, best: &mut Option<Suspect>) {
        match best {
            Some(known) if known.relation < self.relation => {}
            Some(known) if known.relation == self.relation => {
                known.others += u64::from(known.money == self.money);
            }
            _ => *best = Some(self),
        }
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        out.extend([self.relation as u8, self.source as u8]);
        encoding::put_totals(out, &self.as_totals());
        for number in [self.line_number, self.position, self.others] {
            encoding::put_number(out, number);
        }
    }

    pub fn read(reader: &mut Reader) -> Suspect {
        let relation = Relation::ALL[usize::from(reader.byte())];
        let source = usize::from(reader.byte());
        let (currency, amount) = reader.totals().iter().next().unwrap_or_default();
        Suspect {
            relation,
            money: Money { amount, currency },
            source,
            line_number: reader.number(),
            position: reader.number(),
            others: reader.number(),
        }
    }

    fn as_totals(&self) -> Totals {
        Totals::from_iter([(self.money.currency, self.money.amount)])
    }

    fn sentence(&self, schema: &Schema) -> String {
        let mut sentence = format!(
            "A movement {}: {} on line {} of {}.",
            self.relation.in_words(),
            self.as_totals(),
            self.line_number,
            schema.sides[self.source].name
        );
        if self.others > 0 {
            let movements = grouped(self.others + 1);
            sentence += &format!(" In all, {movements} movements have this amount.");
        }
        sentence
    }
}

impl Comparison {
    /// Returns what may explain why a key does not roll forward. It may be empty.
    pub(crate) fn roll_forward_hint(&self, key: &[u8], details: &Details) -> String {
        let schema = &self.schema;
        let mut sentences = Vec::new();
        if schema.is_blank_key(key) {
            sentences.push(format!("These rows name no {}.", self.summary.noun()));
        } else {
            for source in [0, schema.sides.len() - 1] {
                if details.rows[source] == 0 {
                    let file = &schema.sides[source].name;
                    sentences.push(format!("Not in {file}, so taken as zero there."));
                }
            }
        }
        if let Some(suspect) = &details.suspect {
            sentences.push(suspect.sentence(schema));
        }
        sentences.join(" ")
    }
}
