//! `match`, at its defaults, on made-up books whose true matches are known.
//!
//! Each kind of books is meant to be fair: the two files alone decide nearly every true match.

mod calendar;
mod draft;
mod generic;
mod names;
mod no_shared_words;
mod practice;
mod random;
mod score;
mod supplier_batches;
mod unrelated;

use crate::folder::Folder;
use draft::Books;

const SEED: u64 = 1;
const DAYS: i32 = 365;
/// Fewer suggestions than this say too little about their quality.
const FEWEST_SUGGESTIONS_JUDGED: usize = 20;

#[track_caller]
fn assert_matched_well(books: &Books) {
    let folder = Folder::with(&[("bank.csv", &books.bank), ("ledger.csv", &books.ledger)]);
    let run = folder.run("match bank.csv ledger.csv");
    assert!(run.code <= 1, "{}", run.err);
    let score = score::score(books, &run.out);
    assert!(score.firm_right.reaches(0.998), "{score}");
    assert!(score.found.reaches(0.97), "{score}");
    if score.suggestions_right.whole >= FEWEST_SUGGESTIONS_JUDGED {
        assert!(score.suggestions_right.reaches(0.8), "{score}");
    }
}

#[test]
fn a_ledger_is_found_among_unrelated_bank_lines() {
    assert_matched_well(&unrelated::books(SEED, DAYS));
}

#[test]
fn sides_that_share_no_words_are_matched() {
    assert_matched_well(&no_shared_words::books(SEED, DAYS));
}

#[test]
fn rows_with_generic_descriptions_are_matched() {
    assert_matched_well(&generic::books(SEED, DAYS));
}

#[test]
fn payments_find_their_batches_of_invoices() {
    assert_matched_well(&supplier_batches::books(SEED, DAYS));
}

#[test]
fn the_deposits_of_a_practice_are_matched() {
    assert_matched_well(&practice::books(SEED, DAYS));
}
