//! Reads the label of a line that sums up other lines, such as `Total` or `Closing balance`.

use std::sync::LazyLock;

use foldhash::HashSet;

use super::Currency;
use super::vocabulary::{
    AMOUNT, BALANCE, CREDIT, DEBIT, Words, fold_character, has_digit, words_of,
};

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
    pub fn of(cell: &[u8]) -> Option<Label> {
        if !may_be_label(cell) {
            return None;
        }
        let cell = str::from_utf8(cell).ok()?;
        // As in `SUM-17`.
        if has_digit(cell) && !cell.contains(' ') {
            return None;
        }
        // As in `1001 Total`.
        if cell.starts_with(|first: char| first.is_ascii_digit()) {
            return Some(Label::PossibleTotal);
        }
        match &cell.to_lowercase()[..] {
            "i alt" => return Some(Label::Total),
            // A page's sum is called that, and so is a transfer.
            "übertrag" => return Some(Label::PossibleBalance),
            "b/f" | "b/d" | "b/fwd" => return Some(Label::OpeningBalance),
            "c/f" | "c/d" | "c/fwd" => return Some(Label::ClosingBalance),
            // An invoice's last instalment is called that too.
            "final balance" => return Some(Label::PossibleBalance),
            _ => {}
        }
        let words = words_of(cell);
        if !words.iter().all(|word| is_label_word(word)) {
            let is_total = |word: Option<&String>| word.is_some_and(|word| TOTAL.has(word));
            let has_total = is_total(words.first())
                || is_total(words.last())
                || words
                    .last()
                    .is_some_and(|last| SUBTOTAL_ENDINGS.contains(&&last[..]));
            return has_total.then_some(Label::PossibleTotal);
        }

        let has = |known: Words| words.iter().any(|word| known.has(word));
        // `Balance b/f` is brought forward, and `Balance c/d` carried down.
        let has_word = |wanted: &str| words.iter().any(|word| word == wanted);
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

fn is_label_word(word: &str) -> bool {
    let mut known = TELLING_WORDS
        .iter()
        .chain(&[BESIDE_LABEL, AMOUNT, DEBIT, CREDIT]);
    known.any(|words| words.has(word)) || Currency::known(&word.to_uppercase()).is_some()
}

/// Rules out nearly every cell by its first word and its end, since whole files come through here.
fn may_be_label(cell: &[u8]) -> bool {
    /// A label may also start with one of these.
    const LEADING: Words = Words::new(
        "grand sub sous new current available ledger account statement debit credit amount b c i \
 ubertrag",
    );
    static STARTS: LazyLock<HashSet<WordStart>> = LazyLock::new(|| {
        let words = TELLING_WORDS
            .into_iter()
            .chain([LEADING])
            .flat_map(Words::each);
        words.map(word_start).collect()
    });

    /// For two ASCII letters, whether some word starts with them. No letter counts as 0.
    static PAIRS: LazyLock<[[bool; 32]; 32]> = LazyLock::new(|| {
        let mut pairs = [[false; 32]; 32];
        for [first, second, ..] in STARTS.iter() {
            if first.is_ascii() && second.is_ascii() {
                pairs[letter_number(*first as u8)][letter_number(*second as u8)] = true;
            }
        }
        pairs
    });

    if cell.len() > MOST_LABEL_BYTES || cell.is_empty() {
        return false;
    }
    let ends_in_total = SUBTOTAL_ENDINGS.iter().any(|ending| {
        let start = cell.len().saturating_sub(ending.len());
        cell[start..].eq_ignore_ascii_case(ending.as_bytes())
    });
    if cell[0] < b'A' {
        return ends_in_total && cell[0].is_ascii_digit();
    }
    if ends_in_total {
        return true;
    }
    if let [first, second, ..] = cell
        && first.is_ascii()
        && second.is_ascii()
        && !PAIRS[letter_number(*first)][letter_number(*second)]
    {
        return false;
    }
    str::from_utf8(cell).is_ok_and(|cell| STARTS.contains(&word_start(cell)))
}

/// Returns 1 for `a` or `A`, and so on, and 0 for any other byte.
fn letter_number(byte: u8) -> usize {
    if byte.is_ascii_alphabetic() {
        usize::from(byte & 31)
    } else {
        0
    }
}

/// The first letters of a word, folded, and padded with zeros.
type WordStart = [char; 5];

fn word_start(text: &str) -> WordStart {
    let mut start = ['\0'; 5];
    let letters = text
        .chars()
        .take_while(|character| character.is_alphabetic());
    for (position, letter) in letters.take(start.len()).enumerate() {
        // Chinese, Japanese and Korean words have two characters, and no space after them.
        if position == 2 && start[0] >= '\u{3000}' {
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
