//! The words that exports use for things, in the common languages of banking.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Words without case or accents, between spaces.
#[derive(Clone, Copy)]
pub struct Words(&'static str);

pub const DATE: Words = Words(
    "date datum data fecha dato day posted booked buchungstag buchungsdatum buchung boekdatum wertstellung created time \
     timestamp дата 日期 时间 日付 取引日 交易日 일자",
);
pub const AMOUNT: Words = Words(
    "amount amt betrag umsatz montant importo importe bedrag valor belopp belob belop kwota castka osszeg tutar summa \
     сумма 金额 金額 금액",
);
pub const BALANCE: Words =
    Words("balance saldo solde kontostand egyenleg zustatek остаток 余额 残高 잔액");
pub const DEBIT: Words = Words(
    "debit debits debite debet debito dr withdrawal withdrawals out outflow soll belastung lastschrift ausgang ausgaben \
     addebito addebiti dare uscite cargo cargos debe af uttag дебет расход 支出 借方 出金 출금",
);
pub const CREDIT: Words = Words(
    "credit credits credite kredit credito cr deposit deposits in inflow haben gutschrift eingang einnahmen accredito \
     accrediti avere entrate abono abonos haber bij insattning кредит приход 收入 贷方 貸方 入金 입금",
);
const DEBIT_MARK: Words = Words("d s db dbit");
const CREDIT_MARK: Words = Words("c h crdt");
pub const CURRENCY: Words = Words(
    "currency ccy cur curr wahrung waehrung devise divisa moneda moeda munt waluta mena валюта 币种 通貨",
);
pub const REFERENCE: Words = Words(
    "reference ref referenz referencia riferimento referentie kenmerk cheque check chq invoice beleg belegnummer voucher \
     document doc",
);
pub const DESCRIPTION: Words = Words(
    "description details memo narrative narration payee particulars text name verwendungszweck buchungstext beschreibung \
     libelle descrizione descripcion concepto omschrijving merchant counterparty описание 摘要",
);
pub const ACCOUNT: Words = Words(
    "account acct iban konto kontonummer girokonto compte conto cuenta rekening rekeningnummer счет 账户 账号 卡号 口座",
);
/// What may stand beside a word for account in the name of the statement's own account.
const OWN_ACCOUNT: Words = Words("number no nr num name id details for de du of my own bank card");
/// Names of columns that identify a row.
pub const IDENTIFIER: Words = Words(
    "id ids key keys uri uris url urls uuid guid identifier identifiers sku isin email number nr no code link loc path",
);
/// What stands for the date of a row that is not booked yet.
pub const PENDING: Words =
    Words("pending processing authorised authorized offen vorgemerkt pendiente");
const VALUE_DATE: Words = Words("value valuta valeur valor wertstellung settlement due maturity");
const OTHER_NAMES: Words = Words(
    "type status category value qty quantity price note notes item user customer title address city country",
);
const TOTAL: Words = Words(
    "total totals subtotal sum summe gesamt gesamtsumme gesamtbetrag totaal totale totalt totaux somme suma summa celkem \
     razem osszesen итого всего 合计 合計 总计 합계 endsaldo anfangssaldo schlusssaldo eindsaldo",
);
/// What may stand beside a word for total or balance in a label.
const TOTAL_COMPANY: Words = Words(
    "grand net closing opening ending beginning final available of for the all period rows row records count transactions \
     general neuer alter finale iniziale initial nouveau ancien per as at on am vom au al",
);

/// Lower case, and without accents.
fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.to_lowercase()
        .nfd()
        .filter(|character| !is_combining_mark(*character))
        .nfc()
        .collect()
}

/// The words of a name, split at anything but letters and at `camelCase`.
pub fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for character in name.chars().take(200) {
        if character.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(character);
    }
    fold(&spaced)
        .split(|character: char| !character.is_alphabetic())
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

impl Words {
    /// Scripts without spaces have their words inside longer ones.
    fn has(self, word: &str) -> bool {
        self.0
            .split(' ')
            .any(|known| known == word || (known.as_bytes()[0] >= 0xE3 && word.contains(known)))
    }

    /// Whether some word of `name` is one of these.
    pub fn in_name(self, name: &str) -> bool {
        words_of(name).iter().any(|word| self.has(word))
    }

    /// The position of the first of these that is in `name`.
    pub fn rank_in(self, name: &str) -> Option<usize> {
        let words = words_of(name);
        self.0
            .split(' ')
            .position(|known| words.iter().any(|word| Words(known).has(word)))
    }

    /// Whether `name` is one of these and no more.
    pub fn is(self, name: &str) -> bool {
        matches!(&words_of(name)[..], [word] if self.has(word))
    }

    /// The words of `name` that are not among these.
    pub fn others_in(self, name: &str) -> Vec<String> {
        words_of(name)
            .into_iter()
            .map(|word| {
                self.0
                    .split(' ')
                    .filter(|known| known.as_bytes()[0] >= 0xE3)
                    .fold(word, |word, known| word.replace(known, ""))
            })
            .filter(|word| !word.is_empty() && !self.has(word))
            .collect()
    }
}

/// Whether a cell reads like a column's name.
pub fn is_column_name(cell: &str) -> bool {
    let known = [
        DATE,
        AMOUNT,
        BALANCE,
        CURRENCY,
        REFERENCE,
        DESCRIPTION,
        ACCOUNT,
        IDENTIFIER,
        OTHER_NAMES,
    ];
    let is_plain = cell.len() <= 60
        && !cell.contains(|character: char| character.is_ascii_digit() || "@:".contains(character));
    is_plain
        && words_of(cell)
            .iter()
            .any(|word| known.iter().any(|words| words.has(word)))
}

/// Whether a column's numbers name things, and so are no quantities.
pub fn is_identifier(name: &str) -> bool {
    [IDENTIFIER, ACCOUNT, REFERENCE]
        .iter()
        .any(|words| words.in_name(name))
        && !AMOUNT.in_name(name)
        && !BALANCE.in_name(name)
}

/// Whether a label names the account that a statement is of.
pub fn names_own_account(label: &str) -> bool {
    ACCOUNT.in_name(label)
        && ACCOUNT
            .others_in(label)
            .iter()
            .all(|word| OWN_ACCOUNT.is(word))
}

/// Whether a date column holds another day than the one on which a row was booked.
pub fn is_value_date(name: &str) -> bool {
    VALUE_DATE.in_name(name)
}

/// Whether a cell is a label such as `Total` or `Closing balance`, and not a name such as `Total Energies`.
pub fn is_total_label(cell: &str) -> bool {
    let words = words_of(cell);
    let names_total = |word: &String| TOTAL.has(word) || BALANCE.has(word);
    let is_code =
        cell.contains(|character: char| character.is_ascii_digit()) && !cell.contains(' ');
    let fits = |word: &String| {
        names_total(word)
            || [TOTAL_COMPANY, AMOUNT, DEBIT, CREDIT]
                .iter()
                .any(|words| words.has(word))
    };
    !is_code
        && words.iter().any(names_total)
        && words
            .iter()
            .all(|word| fits(word) || crate::value::Currency::known(&word.to_uppercase()).is_some())
}

/// Whether a direction cell says that money left: `Some(true)` for `DR`, `Some(false)` for `CR`.
pub fn is_debit(cell: &[u8]) -> Option<bool> {
    match cell {
        b"D" | b"DR" | b"-" => return Some(true),
        b"C" | b"CR" | b"+" => return Some(false),
        _ if cell.len() > 12 => return None,
        _ => {}
    }
    let word = fold(str::from_utf8(cell).ok()?);
    let among = |lists: [Words; 2]| {
        lists.iter().any(|words| {
            words
                .0
                .split(' ')
                .any(|known| known == word.trim_end_matches('.'))
        })
    };
    among([DEBIT, DEBIT_MARK])
        .then_some(true)
        .or_else(|| among([CREDIT, CREDIT_MARK]).then_some(false))
}
