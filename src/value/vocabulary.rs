//! The words that exports use for things, in the common languages of banking.

use std::sync::LazyLock;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Words of one meaning, in lower case and without accents, with spaces between them.
#[derive(Clone, Copy)]
pub struct Words(&'static str);

pub const DATE: Words = Words(
    "date datum data fecha dato day posted booked buchungstag buchungsdatum buchung boekdatum \
     wertstellung created time timestamp дата 日期 时间 日付 取引日 交易日 일자",
);
pub const AMOUNT: Words = Words(
    "amount amt betrag umsatz montant importo importe bedrag valor belopp belob belop kwota \
     castka osszeg tutar summa сумма 金额 金額 금액",
);
pub const BALANCE: Words =
    Words("balance saldo solde kontostand egyenleg zustatek остаток 余额 残高 잔액");
pub const DEBIT: Words = Words(
    "debit debits debite debet debito dr withdrawal withdrawals out outflow soll belastung \
     lastschrift ausgang ausgaben addebito addebiti dare uscite cargo cargos debe af uttag \
     expense spent \
     дебет расход 支出 借方 出金 출금",
);
pub const CREDIT: Words = Words(
    "credit credits credite kredit credito cr deposit deposits in inflow haben gutschrift \
     eingang einnahmen accredito accrediti avere entrate abono abonos haber bij insattning \
     income received \
     кредит приход 收入 贷方 貸方 入金 입금",
);
/// Abbreviations that stand in a direction cell, but are too short to go by in a name.
const DEBIT_MARK: Words = Words("d s db dbit");
const CREDIT_MARK: Words = Words("c h k crdt");
pub const CURRENCY: Words = Words(
    "currency ccy cur curr wahrung waehrung devise divisa moneda moeda munt waluta mena \
     валюта 币种 通貨",
);
pub const REFERENCE: Words = Words(
    "reference ref referenz referencia riferimento referentie kenmerk cheque check chq \
     invoice beleg belegnummer voucher document doc",
);
/// The earlier a word stands in this list, the surer a sign of a description it is.
pub const DESCRIPTION: Words = Words(
    "description details memo narrative narration payee particulars text name \
     verwendungszweck buchungstext beschreibung libelle descrizione descripcion concepto \
     omschrijving merchant counterparty описание 摘要",
);
/// Names of columns that hold the other party. The earlier a word stands, the surer it is.
pub const PARTY: Words = Words(
    "counterparty payee contact supplier vendor customer client payer beneficiary merchant \
     patient member tenant party name empfanger zahlungsempfanger auftraggeber beguenstigter \
     begunstigter lieferant kunde tiers fournisseur beneficiaire beneficiario proveedor cliente \
     fornitore naam контрагент 对方户名 取引先",
);
pub const ACCOUNT: Words = Words(
    "account acct iban konto kontonummer girokonto compte conto cuenta rekening \
     rekeningnummer счет 账户 账号 卡号 口座",
);
/// What may stand beside a word for account in the name of the statement's own account.
const BESIDE_OWN_ACCOUNT: Words =
    Words("number no nr num name id details for de du of my own bank card");
/// Names of columns that identify a row.
pub const IDENTIFIER: Words = Words(
    "id ids key keys uri uris url urls uuid guid identifier identifiers sku isin email number \
     nr no code link loc path",
);
/// What stands for the date of a row that is not booked yet.
pub const PENDING: Words =
    Words("pending processing authorised authorized offen vorgemerkt pendiente");
/// Words in the name of the day on which a row was booked.
pub const POSTING: Words = Words(
    "post posted posting booked booking buchungstag buchungsdatum buchung boekdatum contabile",
);
const VALUE_DATE: Words = Words("value valuta valeur valor wertstellung settlement due maturity");
/// Further usual names, which only serve to recognise a header.
const OTHER_NAMES: Words = Words(
    "type status category value qty quantity price note notes item user customer title \
     address city country",
);
pub const FEE: Words = Words(
    "fee fees charge charges commission gebuhr gebuhren entgelt frais commissione commissioni \
     comision kosten avgift комиссия 手续费 手数料",
);
pub const NET: Words = Words("net netto neto");
/// Names of columns that count or measure something.
const QUANTITY: Words = Words(
    "price prices cost costs total totals subtotal sum value values qty quantity quantities count \
     units shares rate percent pct tax vat gross salary wage wages pay paid payment due revenue \
     sales income expense expenses profit loss margin discount interest principal premium budget \
     actual limit weight kg hours volume size length width height score stock bal cash money usd \
     eur gbp chf preis menge wert brutto steuer mwst gewicht stunden prix quantite tva precio \
     cantidad prezzo quantita prijs aantal цена количество 价格 数量 単価 价",
);
/// Names of columns whose numbers are codes, beyond those of IDs, accounts and references.
const CODE: Words = Words(
    "version release build phone telephone tel telefon mobile fax zip postcode postal plz gl \
     center centre kostenstelle section chapter clause article artikel item part ean upc gtin \
     barcode serial order note list element grade line form schedule class group level band type \
     category period",
);

/// Only this many characters of a name are looked at, since a cell of any length may be tried as
/// one.
const MOST_NAME_CHARACTERS: usize = 200;

/// Returns the text in lower case and without accents.
fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let decomposed = text.to_lowercase();
    decomposed
        .nfd()
        .filter(|character| !is_combining_mark(*character))
        .nfc()
        .collect()
}

/// Answers as [`char::is_alphabetic`] does, but at once for the commonest letters of other scripts.
#[inline]
pub fn is_letter(character: char) -> bool {
    matches!(character, 'à'..='ö' | 'ø'..='ž' | 'А'..='я' | 'ぁ'..='ゖ' | 'ァ'..='ヺ' | '一'..='龥' | '가'..='힣')
        || character.is_alphabetic()
}

/// Folds one character as [`fold`] does.
#[inline]
pub fn fold_character(character: char) -> char {
    /// The Latin, Greek and Cyrillic letters come before Armenian, which starts here.
    const TABLE_END: char = '\u{530}';
    static TABLE: LazyLock<Vec<char>> = LazyLock::new(|| ('\0'..TABLE_END).map(look_up).collect());
    fn look_up(character: char) -> char {
        let lower = character.to_lowercase().next().unwrap_or(character);
        lower.nfd().next().unwrap_or(lower)
    }

    if character.is_ascii() {
        character.to_ascii_lowercase()
    } else if character < TABLE_END {
        TABLE[character as usize]
    } else if is_unspaced(character) {
        character
    } else {
        look_up(character)
    }
}

/// Returns the folded words of a name, split at anything but letters and within `camelCase`.
pub fn words_of(name: &str) -> Vec<String> {
    spaced_words(name)
        .split(' ')
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

/// Returns the same words in one text, with at least one space between them.
pub fn spaced_words(name: &str) -> String {
    let mut spaced = String::with_capacity(name.len().min(MOST_NAME_CHARACTERS) + 8);
    let mut is_after_lower_case = false;
    for character in name.chars().take(MOST_NAME_CHARACTERS) {
        if is_after_lower_case && character.is_uppercase() {
            spaced.push(' ');
        }
        is_after_lower_case = character.is_lowercase();
        let is_gap = character.is_ascii() && !character.is_ascii_alphabetic();
        spaced.push(if is_gap {
            ' '
        } else {
            character.to_ascii_lowercase()
        });
    }
    if name.is_ascii() {
        return spaced;
    }
    fold(&spaced).replace(|character| !is_letter(character), " ")
}

/// Returns whether a character is Chinese, Japanese or Korean. Those are written without spaces.
pub fn is_unspaced(character: char) -> bool {
    character >= '\u{3000}'
}

fn is_unspaced_script(word: &str) -> bool {
    word.starts_with(is_unspaced)
}

fn is_or_holds(word: &str, known: &str) -> bool {
    word == known || (is_unspaced_script(known) && word.contains(known))
}

impl Words {
    pub const fn new(words: &'static str) -> Words {
        Words(words)
    }

    pub fn each(self) -> impl Iterator<Item = &'static str> {
        self.0.split(' ')
    }

    /// Returns whether a folded word is one of these.
    pub fn has(self, word: &str) -> bool {
        if word.is_empty() || word.contains(is_unspaced) || word.contains(' ') {
            return self.each().any(|known| is_or_holds(word, known));
        }
        // One search of the whole list is far quicker than a look at each of its words.
        memchr::memmem::find_iter(self.0.as_bytes(), word).any(|start| {
            let is_edge = |byte: Option<&u8>| byte.is_none_or(|byte| *byte == b' ');
            let (before, rest) = self.0.as_bytes().split_at(start);
            is_edge(before.last()) && is_edge(rest.get(word.len()))
        })
    }

    /// Returns whether some word of `name` is one of these.
    pub fn in_name(self, name: &str) -> bool {
        spaced_words(name)
            .split_ascii_whitespace()
            .any(|word| self.has(word))
    }

    /// Returns the position in this list of the first word that `name` has.
    pub fn rank_in(self, name: &str) -> Option<usize> {
        let words = words_of(name);
        self.each()
            .position(|known| words.iter().any(|word| is_or_holds(word, known)))
    }

    /// Returns whether `name` is one of these words and no more.
    pub fn is(self, name: &str) -> bool {
        matches!(&words_of(name)[..], [word] if self.has(word))
    }

    /// Returns the words of `name` that are not among these.
    pub fn others_in(self, name: &str) -> Vec<String> {
        let mut others = Vec::new();
        for mut word in words_of(name) {
            if word.contains(is_unspaced) {
                for known in self.each().filter(|known| is_unspaced_script(known)) {
                    word = word.replace(known, "");
                }
            }
            if !word.is_empty() && !self.has(&word) {
                others.push(word);
            }
        }
        others
    }
}

/// What the commonest columns hold.
pub const MEANINGS: [Words; 8] = [
    DATE,
    AMOUNT,
    BALANCE,
    CURRENCY,
    REFERENCE,
    DESCRIPTION,
    ACCOUNT,
    IDENTIFIER,
];

/// Returns whether a cell reads like a usual column's name.
pub fn is_column_name(cell: &str) -> bool {
    const MOST_BYTES: usize = 60;

    // These mark a code, an address or a label with its value.
    if cell.len() > MOST_BYTES || has_digit(cell) || cell.contains(['@', ':']) {
        return false;
    }
    words_of(cell)
        .iter()
        .any(|word| OTHER_NAMES.has(word) || MEANINGS.iter().any(|words| words.has(word)))
}

/// Returns whether a column's numbers name things, and so are no quantities.
pub fn is_identifier(name: &str) -> bool {
    [IDENTIFIER, ACCOUNT, REFERENCE]
        .iter()
        .any(|words| words.in_name(name))
        && !AMOUNT.in_name(name)
        && !BALANCE.in_name(name)
}

/// Returns whether a label names the account that a statement is of, and not the other party's.
pub fn names_own_account(label: &str) -> bool {
    ACCOUNT.in_name(label)
        && ACCOUNT
            .others_in(label)
            .iter()
            .all(|word| BESIDE_OWN_ACCOUNT.is(word))
}

/// Returns whether a label is that of the company whose books or account these are.
pub fn names_own_entity(label: &str) -> bool {
    let labels = [
        "entity",
        "legal entity",
        "company",
        "company name",
        "organisation",
        "organization",
        "subsidiary",
        "account holder",
        "kontoinhaber",
        "titulaire",
    ];
    labels.contains(&words_of(label).join(" ").as_str())
}

/// Returns whether a date column holds another day than the one on which a row was booked.
pub fn is_value_date(name: &str) -> bool {
    VALUE_DATE.in_name(name)
}

/// What a column's name says about its numbers.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum NumberMeaning {
    /// They are money, or count or measure something.
    Quantity,
    /// They name things.
    Code,
    Unknown,
}

impl NumberMeaning {
    /// The last telling word decides, so that `Account balance` is a quantity and `Cost centre` is
    /// not.
    pub fn of_name(name: &str) -> NumberMeaning {
        if AMOUNT.in_name(name) {
            return NumberMeaning::Quantity;
        }
        let mut words = words_of(name);
        // `Sales per order` is about sales.
        if let Some(position) = words.iter().position(|word| word == "per") {
            words.truncate(position);
        }
        for word in words.iter().rev() {
            if [IDENTIFIER, ACCOUNT, REFERENCE, CODE]
                .iter()
                .any(|words| words.has(word))
            {
                return NumberMeaning::Code;
            }
            if [BALANCE, DEBIT, CREDIT, FEE, NET, QUANTITY]
                .iter()
                .any(|words| words.has(word))
            {
                return NumberMeaning::Quantity;
            }
        }
        NumberMeaning::Unknown
    }
}

/// Returns whether a name or a cell has the bookkeeper's word for a debit. Unlike `Paid out`, that
/// means money coming in where the books are one's own.
pub fn is_bookkeeping_debit(name: &str) -> bool {
    Words("d s db dr dbit debit debits debite debet debito debe soll dare дебет 借方").in_name(name)
}

/// Returns whether a direction cell could as well be a grade, a kind of card or a way through a
/// door.
pub fn is_ambiguous_direction(cell: &[u8]) -> bool {
    const WORDS: [&[u8]; 4] = [b"debit", b"credit", b"in", b"out"];
    cell.len() == 1 || WORDS.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// Which way money went.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    /// It left the account.
    Debit,
    /// It came in.
    Credit,
}

impl Direction {
    /// Reads a cell such as `DR`, `Haben` or `+`.
    pub fn of_cell(cell: &[u8]) -> Option<Direction> {
        const MOST_BYTES: usize = 12;
        // The usual marks come first, since this reads every row of a file that has them.
        match cell {
            b"D" | b"DR" | b"-" => return Some(Direction::Debit),
            b"C" | b"CR" | b"+" => return Some(Direction::Credit),
            _ if cell.len() > MOST_BYTES => return None,
            _ => {}
        }
        let folded = fold(str::from_utf8(cell).ok()?);
        let word = folded.trim_end_matches('.');
        if DEBIT
            .each()
            .chain(DEBIT_MARK.each())
            .any(|known| known == word)
        {
            Some(Direction::Debit)
        } else if CREDIT
            .each()
            .chain(CREDIT_MARK.each())
            .any(|known| known == word)
        {
            Some(Direction::Credit)
        } else {
            None
        }
    }
}

pub fn has_digit(cell: &str) -> bool {
    super::bytes::has_digit(cell.as_bytes())
}
