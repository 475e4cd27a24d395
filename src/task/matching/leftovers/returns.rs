//! Suggests that a payment which has come back cancels the one that it names.

use super::window::{RowsByAmount, Window};
use crate::task::matching::Pass;
use crate::task::matching::names::{Agreement, Likeness, Name, spell_words};
use crate::task::matching::reason::Reason;
use crate::task::matching::same_amount::Verdict;
use crate::task::matching::side::ItemSide;
use crate::value::vocabulary::Words;

/// A refund is not among these: it is a payment of its own, which both sides should have.
const RETURNED: Words = Words::new(
    "unpaid returned bounced reversal reversed void voided cancelled canceled nsf dishonoured \
     dishonored storno rucklastschrift ruckbuchung impaye rejet annulation devolucion",
);
const MOST_DAYS_TO_RETURN: i32 = 31;
const CHANCE: f64 = 0.9;

impl Window<'_, '_> {
    pub fn returned_payments(&self) -> Vec<Verdict> {
        let by_amount = RowsByAmount::of(self);
        let mut verdicts = Vec::new();
        for later in ItemSide::BOTH
            .into_iter()
            .flat_map(|side| self.open_rows(side))
        {
            let own = self.rows[later];
            let opposite = by_amount.between(
                self,
                own.side,
                -own.units,
                own.day - MOST_DAYS_TO_RETURN..=own.day,
            );
            let item = self.items[later];
            let says_returned = |text: &[u8]| RETURNED.in_name(&String::from_utf8_lossy(text));
            if opposite.is_empty() || !item.texts().any(says_returned) {
                continue;
            }
            let name = Name::of(item.texts());
            for &earlier in opposite.iter().rev() {
                let rarity = self.evidence.background.rarity;
                let likeness =
                    Likeness::of(&Name::of(self.items[earlier].texts()), &name, rarity, None);
                if likeness.agreement == Some(Agreement::Full) {
                    let party = spell_words(item.texts(), likeness.shared_words);
                    verdicts.push(Verdict {
                        rows: vec![earlier, later],
                        pass: Pass::Reversal,
                        reason: Reason::new("opposite amount")
                            .and(&party)
                            .and_delay(own.day - self.rows[earlier].day),
                        chance: CHANCE,
                    });
                    break;
                }
            }
        }
        verdicts
    }
}
