//! Splits a text into words, and spells each in one way.

use std::borrow::Cow;
use std::sync::LazyLock;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::value::vocabulary::{Words, fold_character};

/// Names stand at the start of a text. The rest of a long one is not read.
const MOST_TEXT_BYTES: usize = 240;
/// A word that changes between letters and digits more often than this is a code.
const MOST_CHANGES_IN_WORD: usize = 2;
const LEAST_DIGITS_OF_NUMBER: usize = 3;

/// Titles, legal forms and small words, which say nothing about who is meant.
const NOISE: Words = Words::new(
    "the and of to from for at on in by via ref no nr mr mrs ms miss dr herr frau mme ltd limited \
     llc llp inc plc corp co company gmbh ag kg sa sas sarl bv nv srl spa sl ab oy pty www com \
     und von an de la le et du der die das van",
);
/// Words for kinds of payment. Two rows that share one need not have the same party.
const GENERIC: Words = Words::new(
    "payment payments pmt paid card transfer tfr debit credit direct dd standing order deposit \
     purchase pos ach bacs sepa eft wire cheque check chq chk invoice inv bill receipt reference \
     zahlung lastschrift gutschrift überweisung dauerauftrag kartenzahlung rechnung virement \
     prélèvement paiement carte facture pago transferencia factura bonifico pagamento betaling \
     so sto bgc fpi fpo 振込 振替 入金 支払 转账 付款 이체 입금",
);

/// What a word can say about a row.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum WordClass {
    Name,
    /// One letter.
    Initial,
    Generic,
    /// A number of three digits or more, or a code.
    Number,
    /// A short number, a year or a month. It counts only beside a word that agrees.
    Minor,
    /// It is known to say nothing about its row, as a serial number does.
    Ignored,
}

/// One word of a text.
pub struct SplitWord<'w> {
    /// As it is written.
    pub spelled: &'w str,
    /// Without case, accents and leading zeros.
    pub letters: &'w [char],
    pub class: WordClass,
    /// No noise stands between it and the word before it.
    pub follows_directly: bool,
}

/// Visits the words of a text, but for the noise.
pub fn each_word(text: &[u8], letters: &mut Vec<char>, mut visit: impl FnMut(SplitWord)) {
    let mut text = String::from_utf8_lossy(&text[..text.len().min(MOST_TEXT_BYTES)]);
    if !text.is_ascii() {
        // Banks write Japanese in half-width letters.
        text = Cow::Owned(text.nfkc().collect());
    }
    let mut follows_directly = false;
    let mut take = |spelled: &str| {
        fold_word(spelled, letters);
        let class = class_of(spelled, letters);
        if let Some(class) = class {
            visit(SplitWord {
                spelled,
                letters,
                class,
                follows_directly,
            });
        }
        follows_directly = class.is_some();
    };
    for token in text
        .split(|character| !is_in_word(character))
        .filter(|token| !token.is_empty())
    {
        let is_plain = token.bytes().all(|byte| byte.is_ascii_alphabetic());
        if is_plain || (token.is_ascii() && runs(token).count() > MOST_CHANGES_IN_WORD + 1) {
            take(token);
        } else {
            for run in runs(token) {
                each_piece(run, &mut take);
            }
        }
    }
}

fn is_in_word(character: char) -> bool {
    if character.is_ascii() {
        return character.is_ascii_alphanumeric() || character == '\'';
    }
    character.is_alphanumeric() || character == '’' || is_combining_mark(character)
}

/// Chinese, Japanese and Korean names are short, and need no spaces around them.
fn is_unspaced(character: char) -> bool {
    character >= '\u{3000}'
}

/// Cuts a token where it changes between digits, letters and an unspaced script.
fn runs(mut token: &str) -> impl Iterator<Item = &str> {
    let script = |character: char| (character.is_ascii_digit(), is_unspaced(character));
    std::iter::from_fn(move || {
        let first = token.chars().next()?;
        let end = token.find(|character| script(character) != script(first));
        let (run, rest) = token.split_at(end.unwrap_or(token.len()));
        token = rest;
        Some(run)
    })
}

/// Visits a run as one word, or each two neighbouring characters of an unspaced script.
fn each_piece(run: &str, take: &mut impl FnMut(&str)) {
    if !run.starts_with(is_unspaced) || run.chars().count() <= 2 {
        return take(run);
    }
    for ((start, _), (second, character)) in run.char_indices().zip(run.char_indices().skip(1)) {
        take(&run[start..second + character.len_utf8()]);
    }
}

fn fold_word(spelled: &str, letters: &mut Vec<char>) {
    letters.clear();
    for character in spelled.chars() {
        match fold_character(character) {
            '\'' | '’' => {}
            '0' if letters.is_empty() => {}
            // Banks write `ü` as `UE`, and so on.
            'e' if matches!(letters.last(), Some('a' | 'o' | 'u')) => {}
            letter if letter.is_ascii() => letters.push(letter),
            // These have no accent that could be taken off.
            'ß' => letters.extend(['s', 's']),
            'æ' => letters.push('a'),
            'ø' | 'œ' => letters.push('o'),
            'ł' => letters.push('l'),
            'đ' | 'ð' => letters.push('d'),
            'ı' => letters.push('i'),
            'ς' => letters.push('σ'),
            letter if is_combining_mark(letter) => {}
            letter @ 'ぁ'..='ヶ' => letters.push(as_large_katakana(letter)),
            letter => letters.push(letter),
        }
    }
}

/// Japanese banks write names in katakana, and have no small letters.
fn as_large_katakana(kana: char) -> char {
    const HIRAGANA_TO_KATAKANA: u32 = 0x60;
    let shifted = |letter: char, by: u32| char::from_u32(letter as u32 + by).unwrap_or(letter);
    let katakana = if kana <= 'ゖ' {
        shifted(kana, HIRAGANA_TO_KATAKANA)
    } else {
        kana
    };
    if "ァィゥェォッャュョヮ".contains(katakana) {
        shifted(katakana, 1)
    } else {
        katakana
    }
}

/// Returns `None` for noise.
fn class_of(spelled: &str, letters: &[char]) -> Option<WordClass> {
    static LISTED: LazyLock<foldhash::HashMap<Vec<char>, Option<WordClass>>> =
        LazyLock::new(listed_words);
    if letters.is_empty() {
        return None;
    }
    if letters.iter().any(char::is_ascii_digit) {
        let is_year = spelled.len() == 4 && spelled.starts_with("20");
        let is_minor = is_year || spelled.len() < LEAST_DIGITS_OF_NUMBER;
        return Some(if is_minor {
            WordClass::Minor
        } else {
            WordClass::Number
        });
    }
    if letters.len() == 1 && !is_unspaced(letters[0]) {
        return Some(WordClass::Initial);
    }
    LISTED
        .get(letters)
        .copied()
        .unwrap_or(Some(WordClass::Name))
}

fn listed_words() -> foldhash::HashMap<Vec<char>, Option<WordClass>> {
    const MONTHS: Words = Words::new(
        "jan january feb february mar march apr april may jun june jul july aug august sep sept \
         september oct october nov november dec december januar februar märz mai juni juli okt \
         oktober dez dezember",
    );
    let mut classes = foldhash::HashMap::default();
    let lists = [
        (NOISE, None),
        (GENERIC, Some(WordClass::Generic)),
        (MONTHS, Some(WordClass::Minor)),
    ];
    for (words, class) in lists {
        for word in words.each() {
            let mut letters = Vec::new();
            fold_word(word, &mut letters);
            classes.insert(letters, class);
        }
    }
    classes
}
