//! Currency signs and codes.

use std::fmt;
use std::sync::LazyLock;

/// ISO 4217, with a few retired and informal codes that exports still carry.
const CODES: &str = "AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTC BTN BWP \
    BYN BZD CAD CDF CHF CLP CNH CNY COP CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB ETH EUR FJD FKP GBP GEL GHS GIP GMD \
    GNF GTQ GYD HKD HNL HRK HTG HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF KPW KRW KWD KYD KZT LAK LBP LKR \
    LRD LSL LYD MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR \
    PLN PYG QAR RON RSD RUB RWF SAR SBD SCR SDG SEK SGD SHP SLE SOS SRD SSP STN SYP SZL THB TJS TMT TND TOP TRY TTD TWD \
    TZS UAH UGX USD UYU UZS VES VND VUV WST XAF XCD XOF XPF YER ZAR ZMW ZWG";

/// Signs that mean one currency.
#[rustfmt::skip]
const SIGNS: &[(&str, &str)] = &[
    ("€", "EUR"), ("Euro", "EUR"), ("£", "GBP"), ("₹", "INR"), ("₽", "RUB"), ("руб", "RUB"), ("₩", "KRW"), ("원", "KRW"),
    ("₪", "ILS"), ("₺", "TRY"), ("TL", "TRY"), ("₴", "UAH"), ("грн", "UAH"), ("₫", "VND"), ("฿", "THB"), ("₱", "PHP"),
    ("₦", "NGN"), ("zł", "PLN"), ("Kč", "CZK"), ("Ft", "HUF"), ("lei", "RON"), ("лв", "BGN"), ("円", "JPY"), ("元", "CNY"),
    ("RMB", "CNY"), ("US$", "USD"), ("C$", "CAD"), ("CA$", "CAD"), ("A$", "AUD"), ("AU$", "AUD"), ("NZ$", "NZD"),
    ("HK$", "HKD"), ("S$", "SGD"), ("NT$", "TWD"), ("MX$", "MXN"), ("R$", "BRL"), ("SFr", "CHF"), ("Rp", "IDR"),
];

/// Signs that several currencies share.
const SHARED_SIGNS: &[(&str, &str)] = &[
    ("$", "USD CAD AUD NZD HKD SGD TWD MXN ARS CLP COP"),
    ("¥", "JPY CNY"),
    ("kr", "SEK NOK DKK ISK"),
    ("Fr", "CHF XOF XAF"),
    ("Rs", "INR PKR LKR NPR"),
];

/// A currency: its code, or a sign such as `$` that could be several. The default is "not stated".
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Currency([u8; Currency::BYTES]);

impl Currency {
    pub(crate) const BYTES: usize = 16;
    /// The currency of an amount that names none.
    pub const UNSTATED: Currency = Currency([0; Currency::BYTES]);

    /// A known sign or code, as it stands beside an amount.
    pub(crate) fn known(text: &str) -> Option<Currency> {
        let text = text.strip_suffix('.').unwrap_or(text);
        let is_code = text.len() == 3
            && text.bytes().all(|byte| byte.is_ascii_uppercase())
            && CODES.contains(text);
        let sign = || {
            SIGNS
                .iter()
                .find(|(sign, _)| sign.eq_ignore_ascii_case(text))
                .map(|(_, code)| *code)
        };
        let shared = || {
            SHARED_SIGNS
                .iter()
                .map(|(sign, _)| *sign)
                .find(|sign| sign.eq_ignore_ascii_case(text))
        };
        is_code
            .then_some(text)
            .or_else(shared)
            .or_else(sign)
            .map(Currency::named)
    }

    /// A quick test, which passes all text that starts with a known sign or code.
    #[inline]
    pub(crate) fn may_start(text: &[u8]) -> bool {
        fn first_letters(text: &[u8]) -> u64 {
            text.iter()
                .take_while(|byte| byte.is_ascii_alphabetic())
                .take(8)
                .fold(0, |word, byte| word << 8 | u64::from(byte | 0x20))
        }
        static STARTS: LazyLock<foldhash::HashSet<u64>> = LazyLock::new(|| {
            let signs = SIGNS.iter().chain(SHARED_SIGNS).map(|(sign, _)| *sign);
            CODES
                .split(' ')
                .chain(signs)
                .map(|known| first_letters(known.as_bytes()))
                .collect()
        });
        STARTS.contains(&first_letters(text))
    }

    /// Whatever a currency column holds, known or not.
    pub(crate) fn of_cell(cell: &[u8]) -> Currency {
        let text = String::from_utf8_lossy(cell);
        if cell.len() == 3 && cell.iter().all(u8::is_ascii_uppercase) && cell != b"RMB" {
            return Currency::named(&text);
        }
        Currency::known(&text).unwrap_or_else(|| Currency::named(&text.to_uppercase()))
    }

    /// The currency that a column's name states, as in `Betrag (EUR)`.
    pub(crate) fn in_name(name: &str) -> Option<Currency> {
        let mut words = name
            .split([' ', '(', ')', '[', ']', '_', '/', ','])
            .filter(|word| !word.is_empty());
        words
            .next_back()
            .filter(|word| !word.chars().any(char::is_lowercase))
            .and_then(Currency::known)
    }

    pub(crate) fn named(name: &str) -> Currency {
        let mut bytes = [0; Currency::BYTES];
        let name = &name[..name.floor_char_boundary(Currency::BYTES)];
        bytes[..name.len()].copy_from_slice(name.as_bytes());
        Currency(bytes)
    }

    /// Whether this is a shared sign that can stand for `code`.
    pub(crate) fn can_mean(self, code: Currency) -> bool {
        SHARED_SIGNS.iter().any(|(sign, codes)| {
            *sign == self.as_str() && codes.split(' ').any(|c| c == code.as_str())
        })
    }

    /// The code or sign; empty if not stated.
    pub fn as_str(&self) -> &str {
        str::from_utf8(self.as_bytes()).unwrap_or_default()
    }

    #[inline]
    pub(crate) fn as_bytes(&self) -> &[u8] {
        &self.0[..Currency::BYTES - u128::from_le_bytes(self.0).leading_zeros() as usize / 8]
    }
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
