//! Currency signs and codes.

use std::fmt;
use std::sync::LazyLock;

use super::Amount;
use super::word_starts::WordStarts;

/// The codes of ISO 4217, with a few retired and informal codes that exports still carry.
const CODES: &str = "\
    AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTC BTN \
    BWP BYN BZD CAD CDF CHF CLP CNH CNY COP CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB ETH EUR \
    FJD FKP GBP GEL GHS GIP GMD GNF GTQ GYD HKD HNL HRK HTG HUF IDR ILS INR IQD IRR ISK JMD JOD \
    JPY KES KGS KHR KMF KPW KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK MNT MOP \
    MRU MUR MVR MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RON \
    RSD RUB RWF SAR SBD SCR SDG SEK SGD SHP SLE SOS SRD SSP STN SYP SZL THB TJS TMT TND TOP TRY \
    TTD TWD TZS UAH UGX USD UYU UZS VES VND VUV WST XAF XCD XOF XPF YER ZAR ZMW ZWG";

/// The signs that mean one currency, each with its code.
const SIGNS: &[(&str, &str)] = &[
    ("€", "EUR"),
    ("Euro", "EUR"),
    ("£", "GBP"),
    ("₹", "INR"),
    ("₽", "RUB"),
    ("руб", "RUB"),
    ("₩", "KRW"),
    ("원", "KRW"),
    ("₪", "ILS"),
    ("₺", "TRY"),
    ("TL", "TRY"),
    ("₴", "UAH"),
    ("грн", "UAH"),
    ("₫", "VND"),
    ("฿", "THB"),
    ("₱", "PHP"),
    ("₦", "NGN"),
    ("zł", "PLN"),
    ("Kč", "CZK"),
    ("Ft", "HUF"),
    ("lei", "RON"),
    ("лв", "BGN"),
    ("円", "JPY"),
    ("元", "CNY"),
    ("RMB", "CNY"),
    ("US$", "USD"),
    ("C$", "CAD"),
    ("CA$", "CAD"),
    ("A$", "AUD"),
    ("AU$", "AUD"),
    ("NZ$", "NZD"),
    ("HK$", "HKD"),
    ("S$", "SGD"),
    ("NT$", "TWD"),
    ("MX$", "MXN"),
    ("R$", "BRL"),
    ("SFr", "CHF"),
    ("Rp", "IDR"),
];

/// The signs that several currencies share, each with the codes that it can mean.
const SHARED_SIGNS: &[(&str, &str)] = &[
    ("$", "USD CAD AUD NZD HKD SGD TWD MXN ARS CLP COP"),
    ("¥", "JPY CNY"),
    ("kr", "SEK NOK DKK ISK"),
    ("Fr", "CHF XOF XAF"),
    ("Rs", "INR PKR LKR NPR"),
];

/// The [`letters_key`] of every known code and sign.
static KNOWN_LETTERS: LazyLock<foldhash::HashSet<u64>> = LazyLock::new(|| {
    known_names()
        .map(|name| letters_key(name.as_bytes()))
        .collect()
});

static KNOWN_STARTS: LazyLock<WordStarts> = LazyLock::new(|| WordStarts::of(known_names()));

fn known_names() -> impl Iterator<Item = &'static str> {
    let signs = SIGNS.iter().chain(SHARED_SIGNS).map(|(sign, _)| *sign);
    CODES.split(' ').chain(signs)
}

/// A currency: its code, or a sign such as `$` that could be several. The default is "not stated".
// The name is kept in place, padded with zeros, so that a currency can be copied with each amount.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Currency([u8; Currency::BYTES]);

impl Currency {
    /// The length to which a longer name is cut.
    pub(crate) const BYTES: usize = 16;

    /// The currency of an amount that names none.
    pub const UNSTATED: Currency = Currency([0; Currency::BYTES]);

    /// Returns the currency with exactly this name, known or not.
    pub(crate) fn named(name: &str) -> Currency {
        let name = &name[..name.floor_char_boundary(Currency::BYTES)];
        let mut bytes = [0; Currency::BYTES];
        bytes[..name.len()].copy_from_slice(name.as_bytes());
        Currency(bytes)
    }

    /// Returns the currency of a known sign or code, as it stands beside an amount.
    pub(crate) fn known(text: &str) -> Option<Currency> {
        // Abbreviations such as `Fr.` and `kr.` may end with a point.
        let text = text.strip_suffix('.').unwrap_or(text);
        // Codes count only in capitals, since `all`, `top` and `try` are also words.
        if looks_like_code(text.as_bytes()) && CODES.contains(text) {
            return Some(Currency::named(text));
        }
        for (sign, _) in SHARED_SIGNS {
            if sign.eq_ignore_ascii_case(text) {
                return Some(Currency::named(sign));
            }
        }
        for (sign, code) in SIGNS {
            if sign.eq_ignore_ascii_case(text) {
                return Some(Currency::named(code));
            }
        }
        None
    }

    /// Returns whether the text could start with a known sign or code. This is a quick test, and
    /// some other text passes it too.
    #[inline]
    pub(crate) fn may_start(text: &[u8]) -> bool {
        KNOWN_STARTS.may_start(text) && KNOWN_LETTERS.contains(&letters_key(text))
    }

    /// Returns the currency that a cell of a currency column names, known or not.
    pub(crate) fn of_cell(cell: &[u8]) -> Currency {
        let text = String::from_utf8_lossy(cell);
        // A code stands for itself and needs no search. `RMB` looks like one, but means `CNY`.
        if looks_like_code(cell) && cell != b"RMB" {
            return Currency::named(&text);
        }
        Currency::known(&text).unwrap_or_else(|| Currency::named(&text.to_uppercase()))
    }

    /// Returns the currency with which a column's name ends, as in `Betrag (EUR)`.
    pub(crate) fn in_name(name: &str) -> Option<Currency> {
        let last_word = name
            .split([' ', '(', ')', '[', ']', '_', '/', ','])
            .rfind(|word| !word.is_empty())?;
        // In a name, a word such as `ft` or `fr` more likely means something else.
        if last_word.chars().any(char::is_lowercase) {
            return None;
        }
        Currency::known(last_word)
    }

    /// Returns whether this is a shared sign that can stand for `code`, as `$` can for `CAD`.
    pub(crate) fn can_mean(self, code: Currency) -> bool {
        for (sign, codes) in SHARED_SIGNS {
            if *sign == self.as_str() {
                return codes.split(' ').any(|meaning| meaning == code.as_str());
            }
        }
        false
    }

    /// Returns an amount with at least the decimals that this currency is written with.
    pub(crate) fn with_decimals(self, amount: Amount) -> Amount {
        let decimals = match self.as_str() {
            "BIF" | "CLP" | "DJF" | "GNF" | "ISK" | "JPY" | "KMF" | "KRW" | "PYG" | "RWF"
            | "UGX" | "VND" | "VUV" | "XAF" | "XOF" | "XPF" | "¥" => 0,
            "BHD" | "IQD" | "JOD" | "KWD" | "LYD" | "OMR" | "TND" => 3,
            _ => 2,
        };
        match amount.units_at(decimals) {
            Some(units) => Amount::new(units, decimals),
            None => amount,
        }
    }

    /// Returns the code or sign, which is empty if the currency is not stated.
    pub fn as_str(&self) -> &str {
        str::from_utf8(self.as_bytes()).unwrap_or_default()
    }

    #[inline]
    pub(crate) fn as_bytes(&self) -> &[u8] {
        // Read as a little-endian number, the padding at the end becomes leading zeros.
        let padding_bytes = u128::from_le_bytes(self.0).leading_zeros() as usize / 8;
        &self.0[..Currency::BYTES - padding_bytes]
    }
}

fn looks_like_code(text: &[u8]) -> bool {
    text.len() == 3 && text.iter().all(u8::is_ascii_uppercase)
}

/// Packs up to eight of the letters that start a text into one number, in lower case.
fn letters_key(text: &[u8]) -> u64 {
    let letters = text.iter().take_while(|byte| byte.is_ascii_alphabetic());
    let mut key = 0;
    for letter in letters.take(8) {
        key = (key << 8) | u64::from(letter.to_ascii_lowercase());
    }
    key
}

impl fmt::Display for Currency {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Debug for Currency {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}
