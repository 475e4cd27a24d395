use super::pairing::pair_up;
use super::phrase::{FoldedTexts, Phrase};
use super::{MatchRule, RuleGrouping};
use crate::engine::StoredRow;
use crate::task::matching::item::{Item, ItemValues};
use crate::task::matching::side::{ItemSide, PerSide};
use crate::value::Amount;

#[test]
fn each_word_of_a_phrase_starts_a_word_of_the_row() {
    let cases = [
        ("fee", "Monthly FEES", true),
        ("fee", "Coffee", false),
        ("account fee", "FEE 03/2026 ACCOUNT 4471", true),
        ("account fee", "FEE 03/2026", false),
        ("gebuhr", "0412GEBÜHR", true),
        ("a/c", "FEE A/C 12", true),
        ("a/c", "A FEE CHARGED", false),
        ("手数料", "振込手数料0412", true),
        ("テスウリヨウ", "ﾌﾘｺﾐﾃｽｳﾘﾖｳ", true),
    ];
    for (phrase, row, is_in) in cases {
        let mut texts = FoldedTexts::default();
        texts.fill([row.as_bytes()].into_iter());
        assert_eq!(Phrase::new(phrase).is_in(&texts), is_in, "{phrase}: {row}");
    }
}

/// Returns the stored items of a few rows, in order of day.
fn random_rows(side: ItemSide, random: &mut fastrand::Rng) -> Vec<Vec<u8>> {
    let mut rows = Vec::new();
    for line in 0..random.u64(1..8) {
        let values = ItemValues {
            side,
            day: random.i32(0..12),
            amount: Amount::new(random.i128(-15..40), 0),
            ..ItemValues::default()
        };
        let mut bytes = Vec::new();
        values.to_item(StoredRow { line, bytes: b"" }, &mut bytes);
        rows.push(bytes);
    }
    rows.sort();
    rows
}

fn fits(rule: &MatchRule, bank: &Item, ledger: &Item) -> bool {
    let days_apart = bank.day.abs_diff(ledger.day);
    let [bank, ledger] = [bank, ledger].map(|item| item.amount.units());
    let difference = (bank - ledger).abs();
    rule.days.is_none_or(|days| days_apart <= days.into())
        && bank * ledger >= 0
        && (difference <= rule.tolerance.units()
            || 100 * difference <= ledger.abs() * rule.percent.units())
}

#[test]
fn the_pairs_are_those_that_trying_every_two_rows_finds() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let rule = MatchRule {
            group: RuleGrouping::None,
            days: random.bool().then(|| random.u16(0..5)),
            tolerance: Amount::new(random.i128(0..4), 0),
            percent: Amount::new(random.i128(0..4) * 33, 0),
            ..MatchRule::default()
        };
        let stored = PerSide::from_fn(|side| random_rows(side, &mut random));
        let [bank, ledger] = ItemSide::BOTH
            .map(|side| Vec::from_iter(stored[side].iter().map(|bytes| Item::read(bytes))));

        let mut fitting = Vec::new();
        for (bank_row, bank_item) in bank.iter().enumerate() {
            for (ledger_row, ledger_item) in ledger.iter().enumerate() {
                if fits(&rule, bank_item, ledger_item) {
                    fitting.push((bank_row, ledger_row));
                }
            }
        }
        let mut expected = fitting.clone();
        expected.retain(|pair| {
            let shares_a_row = |other: &&(usize, usize)| other.0 == pair.0 || other.1 == pair.1;
            fitting.iter().filter(shares_a_row).count() == 1
        });

        let rows = PerSide {
            bank: &bank[..],
            ledger: &ledger[..],
        };
        let pairs = pair_up(&rule, rows).into_iter();
        let mut found = Vec::from_iter(pairs.map(|pair| (pair.bank.start, pair.ledger.start)));
        found.sort_unstable();
        assert_eq!(found, expected, "{rule:?}");
    }
}
