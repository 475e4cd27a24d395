use super::{Agreement, Likeness, Name, Rarity, WordCounts, spell_words};
use crate::task::matching::side::PerSide;

fn likeness(bank: &str, ledger: &str) -> Likeness {
    let texts = PerSide { bank, ledger };
    let names = PerSide::from_fn(|side| Name::of([texts[side].as_bytes()].into_iter()));
    let rarity = Rarity(PerSide::from_fn(|side| {
        let mut counts = WordCounts::new(0);
        counts.count_name(&names[side]);
        counts
    }));
    Likeness::of(&names.bank, &names.ledger, &rarity, None)
}

fn assert_agreement(expected: Option<Agreement>, cases: &[(&str, &str)]) {
    for (bank, ledger) in cases {
        assert_eq!(
            likeness(bank, ledger).agreement,
            expected,
            "{bank} and {ledger}"
        );
    }
}

#[test]
fn case_accents_order_initials_and_endings_do_not_matter() {
    let cases = [
        ("STANDING ORDER FROM GARCIA M", "María García"),
        ("MR J SMITH", "John Smith"),
        ("MUELLER GROSSHANDEL GMBH", "Müller Großhandel"),
        ("NORTHGATE OPT 4412", "Northgate Optics Ltd"),
        ("HARBOURFUEL", "Harbour Fuel"),
        ("TAYLOR STEL", "Taylor Steel"),
        ("YRDLY SRVCS LTD", "Yardley Services"),
        ("OBRIEN T", "Tom O’Brien"),
        ("LUKASZ SOERENSEN", "Sørensen, Łukasz"),
        ("ИВАНОВ П", "Пётр Иванов"),
        ("ΠΑΠΑΔΟΠΟΥΛΟΣ Ν", "Νίκος Παπαδόπουλος"),
        ("转账王小明", "王小明"),
        ("振込 ｻﾄｳｼﾖｳｼﾞ", "サトウショウジ"),
        ("Card Paper Supplies", "Paper for the office"),
    ];
    assert_agreement(Some(Agreement::Full), &cases);
}

#[test]
fn one_shared_word_beside_another_that_differs_is_half_a_name() {
    let cases = [
        ("ALDER FOODS", "Alder Print"),
        ("K SMITH", "John Smith"),
        ("JANE SMITH", "Jade Smith"),
        ("RENT FLAT 12", "Rent flat 14"),
    ];
    assert_agreement(Some(Agreement::Partial), &cases);
}

#[test]
fn legal_forms_and_kinds_of_payment_are_no_names() {
    let strangers = [
        ("CARD PAYMENT TO ACME LTD", "Card payment to Zenith Ltd"),
        ("RENT", "Parents"),
    ];
    assert_agreement(Some(Agreement::Strangers), &strangers);
    assert_agreement(None, &[("CHEQUE 1041", "Bob Ray"), ("", "Bob Ray")]);
}

#[test]
fn shared_words_are_quoted_as_the_ledger_writes_them() {
    for (bank, ledger, expected) in [
        ("SO GARCIA M", "Membership, María García", "García"),
        ("RENT FLAT 12", "Rent flat 12", "Rent flat 12"),
        ("振込 ｽｽﾞｷ ﾊﾅｺ", "スズキ ハナコ", "スズキ ハナコ"),
    ] {
        let shared = likeness(bank, ledger).shared_words;
        assert_eq!(
            spell_words([ledger.as_bytes()].into_iter(), shared),
            expected
        );
    }
}
