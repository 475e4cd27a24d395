use super::*;

/// Every quote in these opens or closes a cell, so counting quotes must give the right answer.
const PIECES: [&[u8]; 9] = [
    b"\n",
    b",",
    b",\"x,\"\"\n\"",
    b"a",
    b"\r",
    b"\r\n",
    b"\xc3\xa9",
    b"bcdefgh",
    // These differ from a zero, a quote, a comma and a line feed only in their high bit.
    b"\x80\xa2\xac\x8a",
];

/// Returns some of the pieces in random order, cut at a random byte.
fn random_text(random: &mut fastrand::Rng) -> Vec<u8> {
    let kinds = random.usize(2..=PIECES.len());
    let mut text = Vec::new();
    for _ in 0..random.usize(..200) {
        text.extend_from_slice(PIECES[random.usize(..kinds)]);
    }
    text.truncate(random.usize(..=text.len()));
    text
}

/// Returns all that a scan and a listing found, without the leftovers in the lists.
fn describe(marks: &Marks, positions: &Positions) -> String {
    let (cell_ends, record_ends) = positions.ends();
    let cell_count = *record_ends.last().unwrap() as usize;
    format!("{marks:?} {:?} {record_ends:?}", &cell_ends[..cell_count])
}

fn split_portably(text: &[u8]) -> String {
    let mut marks = Marks::default();
    let mut positions = Positions::default();
    assert!(marks.scan_portably(text, Dialect::table(crate::format::Delimiter::Comma)));
    marks.list_portably(Pieces::Cells, text.len(), &mut positions);
    describe(&marks, &positions)
}

fn split_with_csv(text: &[u8]) -> String {
    let mut marks = Marks::default();
    let mut positions = Positions::default();
    assert!(marks.scan_portably(text, Dialect::table(crate::format::Delimiter::Comma)));
    marks.rescan_with_csv(text, Dialect::table(crate::format::Delimiter::Comma));
    marks.list_portably(Pieces::Cells, text.len(), &mut positions);
    describe(&marks, &positions)
}

fn split_with_vectors(text: &[u8], vectors: Vectors) -> String {
    let mut marks = Marks::default();
    let mut positions = Positions::default();
    assert!(vectors.scan(
        &mut marks,
        text,
        Dialect::table(crate::format::Delimiter::Comma)
    ));
    vectors.list(&marks, Pieces::Cells, text.len(), &mut positions);
    describe(&marks, &positions)
}

#[test]
fn the_portable_scan_agrees_with_each_vector_scan_and_with_csv() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..2000 {
        let text = random_text(&mut random);
        let shown = text.escape_ascii();
        let expected = split_portably(&text);
        assert_eq!(split_with_csv(&text), expected, "{shown}");
        for vectors in Vectors::available() {
            let actual = split_with_vectors(&text, vectors);
            assert_eq!(actual, expected, "{vectors:?}: {shown}");
        }
    }
}

#[test]
fn a_listing_of_lines_counts_the_breaks_up_to_each_record_end() {
    let mut random = fastrand::Rng::with_seed(4);
    let mut marks = Marks::default();
    let (mut cells, mut lines) = (Positions::default(), Positions::default());
    for _ in 0..2000 {
        let text = random_text(&mut random);
        marks.scan(&text, Dialect::table(crate::format::Delimiter::Comma));
        marks.list(Pieces::Cells, text.len(), &mut cells);
        marks.list(Pieces::Lines, text.len(), &mut lines);
        let (cell_ends, record_ends) = cells.ends();
        let ends = record_ends
            .iter()
            .map(|cells| cell_ends[*cells as usize - 1]);
        let expected: Vec<_> = ends
            .map(|end| marks.lines(0, end as usize) as u32 + 1)
            .collect();
        assert_eq!(lines.ends().1, expected, "{}", text.escape_ascii());
    }
}

#[test]
fn a_quote_is_loose_unless_it_starts_or_ends_a_cell_or_is_doubled() {
    for padding in 0..2 * CHUNK_BYTES {
        let has_loose_quotes = |text: &str| {
            let mut marks = Marks::default();
            let text = format!("{},{text}\n", "x".repeat(padding));
            marks.scan(
                text.as_bytes(),
                Dialect::table(crate::format::Delimiter::Comma),
            );
            marks.has_loose_quotes
        };
        assert!(!has_loose_quotes("\"a\"\"\nb\",\"\"\r\n\"c\""));
        assert!(has_loose_quotes("\"open,1\n5\" pipe,2"));
        assert!(has_loose_quotes("\"open,1\n\"name\",2"));
    }
}
