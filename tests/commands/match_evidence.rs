//! What references, names and delays make of small books.

use crate::folder::{Folder, fixture};
use crate::matching::{books, matches};

/// Three pairs whose names agree, to stand before a case's own rows.
const NAMED: [&str; 2] = [
    "2,,ELM BAKERY,-11.25;3,,OAK GARAGE,-62.35;4,,ASH BOOKS,-17.55",
    "2,,Elm Bakery,-11.25;3,,Oak Garage,-62.35;4,,Ash Books,-17.55",
];

fn assert_cases(cases: &[(&str, &str, &str)]) {
    for (bank, ledger, expected) in cases {
        assert_eq!(
            matches(&books(bank, ledger), ""),
            *expected,
            "{bank} and {ledger}"
        );
    }
}

/// Returns the reason and the rivals of the first match, or else of the first open row.
fn reason(folder: &Folder) -> [String; 2] {
    let out = folder.run("match bank.csv ledger.csv").out;
    let rows: Vec<_> = csv::Reader::from_reader(out.as_bytes())
        .into_records()
        .flatten()
        .collect();
    let row = rows
        .iter()
        .find(|row| !row[row.len() - 2].is_empty())
        .expect("no row has a reason");
    [2, 1].map(|from_end| row[row.len() - from_end].to_owned())
}

#[test]
fn references_are_found_in_any_text_and_several_at_once() {
    assert_cases(&[
        (
            "20,,paid 0000731,50",
            "1,SI-730,x,50;1,SI-731,x,50",
            "matched b1 l2, open l1",
        ),
        (
            "20,,for 301 and 303,100",
            "1,A301,x,50;1,A302,x,50;1,A303,x,50",
            "matched b1 l1 l3, open l2",
        ),
        (
            "9,,INV-500 part,60;20,,INV-500 rest,40",
            "1,INV-500,x,100",
            "matched b1 b2 l1",
        ),
        ("2,R77,x,5", "28,R77,y,5", "matched b1 l1"),
        // The descriptions count rows, and so chain each pair to the next.
        (
            "1,R500,Entry 101,900;1,R501,Entry 102,70;1,R502,Entry 103,4000",
            "1,R500,Entry 102,901;1,R501,Entry 103,71;1,R502,Entry 104,4001",
            "amount_break b1 l1, amount_break b2 l2, amount_break b3 l3",
        ),
        (
            "",
            "1,CHK-4527,x,-80;3,CHK-4527-V,void,80",
            "reversed l1 l2",
        ),
    ]);
}

#[test]
fn a_number_that_is_no_reference_ties_nothing() {
    assert_cases(&[
        // The bank's serial numbers happen to be the ledger's.
        (
            "1,B101,x,11.15;2,B102,x,22.25;3,B103,x,33.35;4,B104,x,44.45",
            "1,J104,y,11.15;2,J103,y,22.25;3,J102,y,33.35;4,J101,y,44.45",
            "matched b1 l1, matched b2 l2, matched b3 l3, matched b4 l4",
        ),
        // Each system counts its own rows, and the amounts of two with one number are near.
        (
            "20,TXN0027,JUNIPER,-4470.72",
            "3,GL0027,Juniper,-4272.70;4,GL0028,Juniper,-4255.71;5,GL0029,Juniper,-215.01",
            "matched b1 l2 l3, open l1",
        ),
        // A shop's number is a cheque's.
        (
            "9,,POS TARGET #2607,-26.80",
            "8,,Target,-26.80;7,2607,Pedro Turner,-100",
            "matched b1 l1, open l2",
        ),
        // A card's number is on every row.
        (
            "3,,CARD 4821 TESCO,-20;9,,CARD 4821 SHELL,-41.17",
            "8,,Shell card 4821,-41.17;20,,Shell card 4821,-20",
            "matched b2 l1, suggested b1 l2",
        ),
        // A policy's number is on next month's row too.
        (
            "2,,DD AVIVA 88231904,-90",
            "31,,Aviva policy 88231904,-90",
            "suggested b1 l1",
        ),
        (
            "4,,CHECK 1041,-500",
            "3,1057,Bob Ray,-500",
            "open b1, open l1",
        ),
    ]);
}

#[test]
fn a_match_is_firm_only_with_a_margin() {
    assert_cases(&[
        (
            "5,,SO J SMITH,45;5,,SO K SMITH,45",
            "5,,Kate Smith,45;5,,John Smith,45",
            "matched b1 l2, matched b2 l1",
        ),
        (
            "5,,RENT FLAT 12,700",
            "5,,Rent flat 14,700",
            "suggested b1 l1",
        ),
        (
            "27,,Insurance refund,210",
            "19,,Claim settled,210",
            "suggested b1 l1",
        ),
        (
            "5,T101,Deposit,45;5,T102,Deposit,45",
            "5,,Ann Lee,45;5,,Bob Ray,45",
            "matched b1 b2 l1 l2",
        ),
        (
            "3,,COSTA,-3.2;4,,COSTA,-3.2",
            "2,,Costa,-3.2;3,,Costa,-3.2",
            "matched b1 l1, matched b2 l2",
        ),
    ]);
    let folder = books("5,,SO J SMITH,45", "5,,Jane Smith,45;5,,John Smith,45");
    assert!(!matches(&folder, "").contains("matched"));
    assert!(reason(&folder)[1].starts_with("ledger line "));
}

#[test]
fn strangers_are_only_suggested_where_names_agree() {
    let [bank, ledger] = NAMED;
    let folder = books(
        &format!("{bank};9,,CITY PARKING,-25"),
        &format!("{ledger};9,,Florist,-25"),
    );
    assert!(matches(&folder, "").ends_with("suggested b4 l4"));
    assert_eq!(
        reason(&folder)[0],
        "same amount, same day, but the names differ"
    );
}

#[test]
fn a_column_that_always_says_the_same_changes_nothing() {
    let text = |name: &str| fixture(&format!("month-end/{name}"));
    let bank = text("bank-march.csv");
    let folder = Folder::with(&[
        ("bank.csv", &bank),
        ("ledger.csv", &text("ledger-march.csv")),
    ]);
    let plain = matches(&folder, "");
    folder.write(
        "bank.csv",
        bank.replace('\n', ",Cleared\n")
            .replacen("Cleared", "Status", 1),
    );
    assert_eq!(matches(&folder, ""), plain);
}

#[test]
fn names_that_share_no_word_are_learned_from_the_sure_pairs() {
    let bank = "2,,HARBOUR FUEL,-51.17;3,,CRUMBS,-7.35;9,,HARBOUR FUEL,-48.63;10,,CRUMBS,-8.15;\
                12,,HARBOUR FUEL,-39.41;13,,CRUMBS,-6.85;20,,HARBOUR FUEL,-20;20,,CRUMBS,-20";
    let ledger = "2,,Petrol,-51.17;3,,Lunch,-7.35;9,,Petrol,-48.63;10,,Lunch,-8.15;\
                  12,,Petrol,-39.41;13,,Lunch,-6.85;20,,Lunch,-20;20,,Petrol,-20";
    assert!(matches(&books(bank, ledger), "").ends_with("matched b7 l8, matched b8 l7"));
}

#[test]
fn the_usual_delay_is_learned_and_days_overrides_it() {
    let bank = "10,,x,11.17;11,,x,22.27;12,,x,33.37;13,,x,44.47;14,,x,55.57;15,,x,66.67;25,,x,50";
    let ledger =
        "1,,y,11.17;2,,y,22.27;3,,y,33.37;4,,y,44.47;5,,y,55.57;6,,y,66.67;16,,y,50;22,,y,50";
    let folder = books(bank, ledger);
    assert!(matches(&folder, "").ends_with("matched b7 l7, open l8"));
    assert!(matches(&folder, "--days 3").starts_with("matched b7 l8, open b1"));
}

#[test]
fn sums_are_firm_within_one_party_when_just_one_adds_up() {
    assert_cases(&[
        (
            "20,,ALDER TIMBER,-700.35",
            "2,,Alder,-200.10;5,,Alder,-91.17;9,,Alder,-500.25;9,,Birch Print,-200.10",
            "matched b1 l1 l3, open l2, open l4",
        ),
        (
            "17,,TILL PAYOUT,61.42",
            "16,,Sale,12.50;16,,Sale,48.07;16,,Sale,7.95;16,,Sale,-7.10;18,,Sale,9.99",
            "matched b1 l3 l2 l1 l4, open l5",
        ),
    ]);
    let mixed = "13,,Humana,563.47;13,,Medicare,450.10;22,,Humana,450.10";
    assert_cases(&[("23,,HUMANA,1013.57", mixed, "matched b1 l1 l3, open l2")]);
    let twins = books(
        "29,,CIGNA,1067.35",
        "20,,Cigna,95;26,,Cigna,972.35;27,,Cigna,95",
    );
    assert!(!matches(&twins, "").contains("matched"));
    let two_ways = "2,,Alder,-200.10;5,,Alder,-300.10;9,,Alder,-500.25;10,,Alder,-400.25";
    let folder = books("20,,ALDER,-700.35", two_ways);
    assert!(!matches(&folder, "").contains("matched"));
    assert!(reason(&folder)[1].starts_with("ledger lines "));
}

#[test]
fn a_split_payment_goes_to_its_own_month() {
    let ledger =
        "date,description,amount\n2026-02-01,Rent Ann Lee,851.17\n2026-03-01,Rent Ann Lee,851.17\n";
    let folder = books("2,,FPS ANN LEE,500;12,,FPS ANN LEE,351.17", "");
    folder.write("ledger.csv", ledger);
    assert_eq!(matches(&folder, ""), "matched b1 b2 l2, open l1");
}

#[test]
fn a_near_amount_names_its_likely_cause() {
    for (bank, ledger, why) in [
        (
            "20,,ALDER,1185.35",
            "18,,Alder,1200.35",
            "perhaps a fee of 15.00 (1.25%), Alder, 2 days later",
        ),
        (
            "5,,ALDER,-1523.97",
            "5,,Alder,-1253.97",
            "two digits swapped (270.00 apart), Alder, same day",
        ),
        (
            "5,,ALDER,-154.27",
            "5,,Alder,154.27",
            "the sign is reversed, Alder, same day",
        ),
        (
            "2,,DD SOFIA CHEN,60;5,,UNPAID DD SOFIA CHEN,-60",
            "",
            "opposite amount, SOFIA CHEN, 3 days later",
        ),
    ] {
        let folder = books(bank, ledger);
        assert!(matches(&folder, "").starts_with("suggested b1 "), "{bank}");
        assert_eq!(reason(&folder)[0], why);
    }
    let fee = books("20,,ALDER,1185.35", "18,,Alder,1200.35");
    assert_eq!(matches(&fee, "--tolerance 15"), "tolerated b1 l1");
    assert_eq!(matches(&fee, "--skip close"), "open b1, open l1");
    assert_cases(&[("20,,ALDER,1185.35", "18,,Birch,1200.35", "open b1, open l1")]);
}

#[test]
fn a_row_that_was_entered_twice_is_flagged() {
    let folder = books("3,,STAPLES,-154", "2,,Staples,-154;2,,Staples,-154");
    assert_eq!(reason(&folder)[0], "probably entered twice");
}

#[test]
fn names_come_from_every_column_and_the_books_may_go_by_the_value_date() {
    let bank = "Booked,Value date,Details,Amount\n2026-03-09,2026-03-02,GARCIA M,45\n\
                2026-03-09,2026-03-05,GARCIA M,45\n2026-03-12,2026-03-05,SMITH J,45\n";
    let ledger = "Date,Description,Contact,Amount\n2026-03-05,Dues,John Smith,45\n\
                  2026-03-05,Dues,Maria Garcia,45\n2026-03-02,Dues,Maria Garcia,45\n";
    let folder = Folder::with(&[("bank.csv", bank), ("ledger.csv", ledger)]);
    assert_eq!(
        matches(&folder, ""),
        "matched b1 l3, matched b2 l2, matched b3 l1"
    );
    assert_eq!(reason(&folder)[0], "same amount, Garcia, same day");
}
