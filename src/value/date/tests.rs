use super::*;

fn canonical(cell: &str, order: DateOrder) -> String {
    let written = read_date(cell.as_bytes()).expect(cell);
    let mut out = Vec::new();
    written.moment(order).write_canonical(&mut out);
    String::from_utf8(out).unwrap()
}

#[test]
fn every_spelling_gives_its_day() {
    let cells = [
        "2026-03-31",
        "2026/3/31",
        "31/03/2026",
        "3/31/2026",
        "31.03.2026",
        "31.03.26",
        "20260331",
        "31032026",
        "2026.03.31.",
        "31 Mar 2026",
        "31-MAR-26",
        "31MAR2026",
        "March 31st, 2026",
        "Mar 31, 2026",
        "31. März 2026",
        "31 de marzo de 2026",
        "Tue, 31 Mar 2026",
        "2026年3月31日",
        "2026-03-31 00:00:00",
        "2026-03-31T00:00:00.000Z",
        "3/31/2026 12:00 AM",
        "20260331000000[0:GMT]",
        "31. 3. 2026",
    ];
    for cell in cells {
        assert_eq!(canonical(cell, DateOrder::Dmy), "2026-03-31", "{cell}");
    }
}

#[test]
fn times_compare_as_instants() {
    let cells = [
        "2026-03-31 13:05:00",
        "31/03/2026 1:05 pm",
        "2026-03-31T15:05+02:00",
        "20260331080500[-5:EST]",
    ];
    for cell in cells {
        let actual = canonical(cell, DateOrder::Dmy);
        assert_eq!(actual, "2026-03-31T13:05:00", "{cell}");
    }
}

#[test]
fn a_time_is_never_read_without_a_part_of_it() {
    assert!(read_date(b"2026-03-31 13:05:7").is_none());
    assert!(read_date(b"2026-03-31 13:05:").is_none());
}

#[test]
fn the_order_decides_a_doubtful_date() {
    assert_eq!(canonical("01/02/03", DateOrder::Dmy), "2003-02-01");
    assert_eq!(canonical("01/02/03", DateOrder::Mdy), "2003-01-02");
    assert_eq!(canonical("01/02/03", DateOrder::Ymd), "2001-02-03");
}

#[test]
fn other_text_is_no_date() {
    let cells = [
        "2026-02-30",
        "31/31/2026",
        "12345678",
        "1.2.10",
        "10.0.0.1",
        "12/29",
        "1,234.50",
        "2026-03-31 rent",
        "1 12 2026",
    ];
    for cell in cells {
        assert!(read_date(cell.as_bytes()).is_none(), "{cell}");
    }
}

#[test]
fn the_quick_reader_agrees_with_the_full_one() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..20_000 {
        let first = random.u8(..34);
        let second = random.u8(..34);
        let year = random.u16(..3000);
        let separator = random.choice(['.', '/', '-']).unwrap();
        let cell = if random.bool() {
            format!("{year:04}-{first:02}-{second:02}")
        } else {
            format!("{first:02}{separator}{second:02}{separator}{year:04}")
        };
        let by_quick = quick::read(cell.as_bytes());
        let by_full = full::read(cell.as_bytes());
        assert_eq!(format!("{by_quick:?}"), format!("{by_full:?}"), "{cell}");
    }
}
