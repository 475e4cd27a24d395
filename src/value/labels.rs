//! Reads the label of a line that sums up other lines, such as `Total` or `Closing balance`.

use std::sync::LazyLock;

use foldhash::HashSet;

use super::Currency;
use super::vocabulary::{
    AMOUNT, BALANCE, CREDIT, DEBIT, Words, fold_character, has_digit, is_letter, is_unspaced,
    spaced_words,
};
use super::word_starts::WordStarts;

/// A longer cell is a description, whatever words it has.
const MOST_LABEL_BYTES: usize = 80;

const TOTAL: Words = Words::new(
    "total totals subtotal subtotals sum summe zwischensumme gesamt gesamtsumme gesamtbetrag \
     gesamtergebnis totaal subtotaal eindtotaal totale subtotale totalt totaux totales somme suma \
     summa celkem razem osszesen yhteensa toplam итого всего 合计 合計 总计 總計 小计 小計 합계 \
     総計 insgesamt endsumme jumlah ukupno spolu kokku skupaj συνολο ialt",
);
/// A label of just these and the usual words beside them may be a total, or else a row's name.
const MAYBE_TOTAL: Words = Words::new("all net result overall movement change due tot ttl alle");
/// A spreadsheet's pivot table ends the names of its subtotals with these.
const SUBTOTAL_ENDINGS: [&str; 2] = ["total", "ergebnis"];
const TURNOVER: Words =
    Words::new("turnover turnovers umsatze obroty apyvarta apgrozijums kaive оборот обороты");
/// These name an opening or a closing balance by themselves.
const OPENING_BALANCE: Words = Words::new(
    "anfangssaldo anfangsbestand eroffnungssaldo saldovortrag beginsaldo startsaldo algsaldo 期初 \
     前月繰越",
);
const CLOSING_BALANCE: Words =
    Words::new("endsaldo schlusssaldo endbestand abschlusssaldo eindsaldo loppsaldo 期末 次月繰越");
/// These do so beside a word for balance.
const OPENING: Words = Words::new(
    "opening beginning starting start initial previous prior brought alter anterior inicial \
     iniziale precedente precedent ancien ingaende входящии poczatkowe awal",
);
const CLOSING: Words = Words::new(
    "closing ending end final finale carried neuer nouveau utgaende исходящии koncowe akhir",
);
/// What else may stand in a label.
const BESIDE_LABEL: Words = Words::new(
    "grand sub net new current available ledger account statement forward fwd of for the all \
     period month day rows row records count transactions items payments paid money general sous \
     per as at on am vom zum au al de du do dia bal b c d f",
);

/// What a label says that its line is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Label {
    /// It is nothing but words for a total, as `Grand total` is.
    Total,
    /// It starts or ends with one, as both `Marketing Total` and `Total Energies` do.
    PossibleTotal,
    /// It gives the sum of a statement's debits or credits, or else names a business's sales.
    Turnover,
    OpeningBalance,
    ClosingBalance,
    /// It does not say which balance it is. `New Balance` is a shop too.
    PossibleBalance,
}

impl Label {
    /// Reads a trimmed cell.
    #[inline]
    pub fn of(cell: &[u8]) -> Option<Label> {
        if cell.len() > MOST_LABEL_BYTES || !Label::may_be(cell) {
            return None;
        }
        Label::of_words(cell)
    }

    /// Rules out nearly every cell by its first word and its end, since whole files come through
    /// here.
    #[inline]
    pub fn may_be(cell: &[u8]) -> bool {
        static ASCII_STARTS: LazyLock<WordStarts> = LazyLock::new(|| WordStarts::of(first_words()));
        let Some(first) = cell.first() else {
            return false;
        };
        let ends_in_total = SUBTOTAL_ENDINGS.iter().any(|ending| {
            let start = cell.len().saturating_sub(ending.len());
            cell[start..].eq_ignore_ascii_case(ending.as_bytes())
        });
        if *first < b'A' {
            return ends_in_total && first.is_ascii_digit();
        }
        if ends_in_total || is_abbreviation(cell) {
            return true;
        }
        let is_ascii = cell[..cell.len().min(3)].is_ascii();
        (!is_ascii || ASCII_STARTS.may_start(cell)) && starts_as_label(cell)
    }

    fn of_words(cell: &[u8]) -> Option<Label> {
        let cell = str::from_utf8(cell).ok()?;
        // As in `SUM-17`.
        if has_digit(cell) && !cell.contains(' ') {
            return None;
        }
        // As in `1001 Total`.
        if cell.starts_with(|first: char| first.is_ascii_digit()) {
            return Some(Label::PossibleTotal);
        }
        let spaced = spaced_words(cell);
        let words = || spaced.split_ascii_whitespace();
        if !words().all(is_label_word) {
            let is_total = |word: Option<&str>| word.is_some_and(is_total_word);
            let last = words().next_back();
            if is_total(words().next())
                || is_total(last)
                || last.is_some_and(|last| SUBTOTAL_ENDINGS.contains(&last))
            {
                return Some(Label::PossibleTotal);
            }
            return match &spaced[..] {
                "i alt" => Some(Label::Total),
                // A page's sum is called that, and so is a transfer.
                "ubertrag" if !cell.is_ascii() => Some(Label::PossibleBalance),
                _ => None,
            };
        }
        match &cell.to_lowercase()[..] {
            "b/f" | "b/d" | "b/fwd" => return Some(Label::OpeningBalance),
            "c/f" | "c/d" | "c/fwd" => return Some(Label::ClosingBalance),
            // An invoice's last instalment is called that too.
            "final balance" => return Some(Label::PossibleBalance),
            _ => {}
        }

        let has = |known: Words| words().any(|word| known.has(word));
        // `Balance b/f` is brought forward, and `Balance c/d` carried down.
        let has_word = |wanted: &str| words().any(|word| word == wanted);
        let is_forward = has_word("forward");
        let is_balance = has(BALANCE) || has_word("bal") || is_forward;
        if has(CLOSING_BALANCE) || (is_balance && (has(CLOSING) || has_word("c"))) {
            Some(Label::ClosingBalance)
        } else if has(OPENING_BALANCE)
            || (is_balance && (has(OPENING) || has_word("b")))
            || (has(BALANCE) && is_forward)
        {
            Some(Label::OpeningBalance)
        } else if has(TURNOVER) {
            Some(Label::Turnover)
        } else if has(TOTAL) {
            Some(Label::Total)
        } else if has(MAYBE_TOTAL)
            && !has_digit(cell)
            && !is_forward
            && (!has(BALANCE) || has_word("due"))
        {
            Some(Label::PossibleTotal)
        } else {
            has(BALANCE).then_some(Label::PossibleBalance)
        }
    }

    /// Returns which balance a column's name speaks of, if it says opening or closing.
    pub fn of_balance_column(name: &str) -> Option<Label> {
        // As in `EB-Wert`, for Eröffnungsbilanz.
        const OPENING_SHEET: Words = Words::new("eb");
        let has = |lists: &[Words]| lists.iter().any(|words| words.in_name(name));
        if has(&[OPENING, OPENING_BALANCE, OPENING_SHEET]) {
            Some(Label::OpeningBalance)
        } else {
            has(&[CLOSING, CLOSING_BALANCE]).then_some(Label::ClosingBalance)
        }
    }
}

const TELLING_WORDS: [Words; 8] = [
    TOTAL,
    MAYBE_TOTAL,
    TURNOVER,
    BALANCE,
    OPENING_BALANCE,
    CLOSING_BALANCE,
    OPENING,
    CLOSING,
];

const FILLING_WORDS: [Words; 4] = [BESIDE_LABEL, AMOUNT, DEBIT, CREDIT];

fn is_total_word(word: &str) -> bool {
    static STARTS: LazyLock<WordStarts> = LazyLock::new(|| WordStarts::of(TOTAL.each()));
    (!word.is_ascii() || STARTS.may_start(word.as_bytes())) && TOTAL.has(word)
}

fn is_label_word(word: &str) -> bool {
    static KNOWN: LazyLock<HashSet<&str>> = LazyLock::new(|| {
        let lists = TELLING_WORDS.into_iter().chain(FILLING_WORDS);
        lists.flat_map(Words::each).collect()
    });
    if KNOWN.contains(word) {
        return true;
    }
    let may_be_currency = !word.is_ascii() || Currency::may_start(word.as_bytes());
    let mut lists = TELLING_WORDS.iter().chain(&FILLING_WORDS);
    (may_be_currency && Currency::known(&word.to_uppercase()).is_some())
        || (word.contains(is_unspaced) && lists.any(|words| words.has(word)))
}

/// Returns the words with which a label may start, but for single letters.
fn first_words() -> impl Iterator<Item = &'static str> {
    const LEADING: Words = Words::new(
        "grand sub sous new current available ledger account statement debit credit amount ubertrag",
    );
    TELLING_WORDS
        .into_iter()
        .chain([LEADING])
        .flat_map(Words::each)
}

/// Returns whether a cell starts as `B/F`, `c/d` and the Danish `i alt` do.
#[inline]
fn is_abbreviation(cell: &[u8]) -> bool {
    let Some(start) = cell.first_chunk() else {
        return false;
    };
    matches!(
        start.map(|byte| byte.to_ascii_lowercase()),
        [b'b' | b'c', b' '..=b'/', b'f' | b'd' | b' '] | [b'i', b' ', b'a']
    )
}

fn starts_as_label(cell: &[u8]) -> bool {
    static STARTS: LazyLock<HashSet<WordStart>> =
        LazyLock::new(|| first_words().map(word_start).collect());
    simdutf8::basic::from_utf8(cell).is_ok_and(|cell| STARTS.contains(&word_start(cell)))
}

/// The first letters of a word, folded, and padded with zeros.
type WordStart = [char; 5];

fn word_start(text: &str) -> WordStart {
    let mut start = ['\0'; 5];
    let letters = text.chars().take_while(|character| is_letter(*character));
    for (position, letter) in letters.take(start.len()).enumerate() {
        // Chinese, Japanese and Korean words have two characters, and no space after them.
        if position == 2 && is_unspaced(start[0]) {
            break;
        }
        start[position] = fold_character(letter);
    }
    start
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_are_told_from_names() {
        let cases = [
            ("Total", Some(Label::Total)),
            ("GRAND TOTAL (EUR):", Some(Label::Total)),
            ("Total debits", Some(Label::Total)),
            ("Összesen", Some(Label::Total)),
            ("ИТОГО", Some(Label::Total)),
            ("合计金额", Some(Label::Total)),
            ("Total Energies", Some(Label::PossibleTotal)),
            ("Marketing Total", Some(Label::PossibleTotal)),
            ("1001 Total", Some(Label::PossibleTotal)),
            ("1001 Cash", None),
            ("Turnover", Some(Label::Turnover)),
            ("Balance b/f", Some(Label::OpeningBalance)),
            ("BROUGHT FORWARD", Some(Label::OpeningBalance)),
            ("Balance forward", Some(Label::OpeningBalance)),
            ("Alter Saldo", Some(Label::OpeningBalance)),
            ("Balance carried forward", Some(Label::ClosingBalance)),
            (
                "Closing balance as at 31.03.2026",
                Some(Label::ClosingBalance),
            ),
            ("New Balance", Some(Label::PossibleBalance)),
            ("Balance transfer", None),
            ("Opening party", None),
            ("Final", None),
            ("SUM-17", None),
            ("Summer fair", None),
        ];
        for (cell, expected) in cases {
            assert_eq!(Label::of(cell.as_bytes()), expected, "{cell}");
        }
    }
}
