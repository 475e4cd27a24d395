use super::*;

#[test]
fn every_notation_gives_its_value() {
    let cases = [
        ("1,234.50", "1234.50"),
        ("1.234,50", "1234.50"),
        ("1 234,50", "1234.50"),
        ("1\u{202f}234,5", "1234.5"),
        ("1'234.50", "1234.50"),
        ("1’234", "1234"),
        ("1,23,456.00", "123456.00"),
        ("(12.00)", "-12.00"),
        ("12.00-", "-12.00"),
        ("12.00 DR", "-12.00"),
        ("12.00Cr", "12.00"),
        ("−12", "-12"),
        ("+ £1,100.00", "1100.00 GBP"),
        ("($1,234.50)", "-1234.50 $"),
        ("$(5)", "-5 $"),
        ("-2.500,00 €", "-2500.00 EUR"),
        ("CNY 1.99", "1.99 CNY"),
        ("40,00- CHF", "-40.00 CHF"),
        ("US$ -3", "-3 USD"),
        ("$5 CAD", "5 CAD"),
        (".5", "0.5"),
        ("Fr.50", "50 Fr"),
        ("12.-", "12"),
        ("0,125", "0.125"),
        ("1234,567", "1234.567"),
        ("1.234.567", "1234567"),
        ("-1.2345E+03", "-1234.5"),
        ("1e-05", "0.00001"),
        ("１２．５", "12.5"),
        ("1 234.567", "1234.567"),
        ("$ -", "0 $"),
        ("12,00 S", "-12.00"),
        ("1,234円", "1234 JPY"),
    ];
    for (cell, expected) in cases {
        for decimal in [Decimal::Point, Decimal::Comma] {
            let written = read_amount(cell.as_bytes(), decimal).expect(cell);
            let actual = format!("{} {}", written.amount, written.currency);
            assert_eq!(actual.trim_end(), expected, "{cell}");
        }
    }
}

#[test]
fn other_text_is_no_amount() {
    let cells = [
        "",
        "-",
        "12e3",
        "1,2,3",
        "12.03.2026",
        "10.0.0.1",
        "--5",
        "(5",
        "5)",
        "(-5)",
        "5 apples",
        "INV-77",
        "R1",
        "1-2",
        "12:30",
        "5%",
        "1.234,567.8",
        "#REF!",
        "€5 USD",
        "1 2",
        "0171 123",
        "DR5",
    ];
    for cell in cells {
        let written = read_amount(cell.as_bytes(), Decimal::Point);
        assert!(written.is_none(), "{cell}");
    }
}

#[test]
fn three_digits_after_one_mark_go_by_the_column() {
    let read = |decimal| read_amount(b"-4.000", decimal).unwrap();
    assert_eq!(read(Decimal::Point).mark, Mark::Either);
    assert_eq!(read(Decimal::Point).amount.to_string(), "-4.000");
    assert_eq!(read(Decimal::Comma).amount.to_string(), "-4000");
}

#[test]
fn the_quick_reader_agrees_with_the_full_one() {
    const ALPHABET: &[u8] = b"0011234599.,- (e";
    let mut random = fastrand::Rng::with_seed(1);
    let mut cells_compared = 0;
    for _ in 0..100_000 {
        let cell: Vec<u8> = (0..random.usize(..9))
            .map(|_| ALPHABET[random.usize(..ALPHABET.len())])
            .collect();
        let by_full = full::read(&cell, Decimal::Point);
        let by_quick = quick::read(&cell);
        if by_quick.is_some() {
            cells_compared += 1;
            // The debug form also shows the scale, which equality of amounts ignores.
            let cell = cell.escape_ascii();
            assert_eq!(format!("{by_quick:?}"), format!("{by_full:?}"), "{cell}");
        }
    }
    assert!(cells_compared > 10_000);
}

#[test]
fn the_reader_of_cents_agrees_with_the_full_one() {
    /// The window reaches back into these bytes, which must not count.
    const BEFORE_CELL: &str = "999999999999999-";
    const WRONG_BYTES: &[u8] = b"0-.,:/ \xff";
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..100_000 {
        let cents = random.i64(..) >> random.u32(8..64);
        let mut line = format!("{BEFORE_CELL}{}", Amount::new(cents.into(), 2)).into_bytes();
        let is_damaged = random.bool();
        if is_damaged {
            let position = random.usize(BEFORE_CELL.len()..line.len());
            line[position] = WRONG_BYTES[random.usize(..WRONG_BYTES.len())];
        }
        let cell = &line[BEFORE_CELL.len()..];
        let shown = cell.escape_ascii();

        let Some(actual) = read_cents(cell, line.last_chunk().unwrap(), Decimal::Point) else {
            let is_too_long = cents.abs() >= 10i64.pow(15);
            assert!(is_damaged || is_too_long, "{shown}");
            continue;
        };
        let expected = full::read(cell, Decimal::Point).unwrap();
        assert!(!expected.leading_zero, "{shown}");
        assert_eq!(expected.amount.units_at(2), Some(actual.into()), "{shown}");
    }
}
