//! Takes the counterparty and the references out of an MT940 entry's `:86:`.
//!
//! SWIFT leaves that field free. Banks fill it with numbered subfields as in `?20`, with codes
//! between slashes as in `/NAME/`, or with prose that may have labels.

use super::entry::{Entry, append, unwrap_pieces};

/// The width of a line, and that of a numbered subfield.
const LINE_WIDTH: usize = 65;
const SUBFIELD_WIDTH: usize = 27;
/// SEPA allows no longer reference.
const MOST_REFERENCE_BYTES: usize = 35;

/// What the text after a mark is.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Description,
    Reference,
    /// The reference that the payee has asked for, which goes before any other.
    CreditorReference,
    Name,
    Account,
    /// An account, a bank, a name and a town, with slashes between them.
    Party,
    Kind,
    Remark,
    Nothing,
}

const SEPA_MARKS: [(&str, Part); 13] = [
    ("SVWZ+", Part::Description),
    ("EREF+", Part::Reference),
    ("KREF+", Part::Reference),
    ("IBAN+", Part::Account),
    ("MREF+", Part::Remark),
    ("CRED+", Part::Remark),
    ("DEBT+", Part::Remark),
    ("ABWA+", Part::Remark),
    ("ABWE+", Part::Remark),
    ("PURP+", Part::Nothing),
    ("COAM+", Part::Nothing),
    ("OAMT+", Part::Nothing),
    ("BIC+", Part::Nothing),
];

const SLASH_MARKS: [(&str, Part); 24] = [
    ("/REMI/", Part::Description),
    ("/EREF/", Part::Reference),
    ("/PREF/", Part::Reference),
    ("/KREF/", Part::Reference),
    ("/CDTRREF/", Part::CreditorReference),
    ("/NAME/", Part::Name),
    ("/ORDP/", Part::Name),
    ("/BENM/", Part::Name),
    ("/CNTP/", Part::Party),
    ("/IBAN/", Part::Account),
    ("/ACCW/", Part::Account),
    ("/TRTP/", Part::Kind),
    ("/MARF/", Part::Remark),
    ("/CSID/", Part::Remark),
    ("/RTRN/", Part::Remark),
    ("/ULTC/", Part::Remark),
    ("/ULTD/", Part::Remark),
    ("/CDTRREFTP/", Part::Nothing),
    ("/ADDR/", Part::Nothing),
    ("/ISDT/", Part::Nothing),
    ("/PURP/", Part::Nothing),
    ("/TRCD/", Part::Nothing),
    ("/BIC/", Part::Nothing),
    ("/ID/", Part::Nothing),
];

/// Labels in prose. Such a text is also the description as a whole.
const LABELS: [(&str, Part); 20] = [
    ("Naam:", Part::Name),
    ("NAAM:", Part::Name),
    ("; OD:", Part::Name),
    ("; DLA:", Part::Name),
    ("REK:", Part::Account),
    ("; Z RACH.:", Part::Account),
    ("; NA RACH.:", Part::Account),
    ("; TYT.:", Part::Nothing),
    ("Datum/Tijd:", Part::Nothing),
    ("Name:", Part::Name),
    ("AUFTRAGGEBER:", Part::Name),
    ("IBAN:", Part::Account),
    ("Kenmerk:", Part::Reference),
    ("Reference:", Part::Reference),
    ("Omschrijving:", Part::Nothing),
    ("Description:", Part::Nothing),
    ("MITTEILUNGEN:", Part::Nothing),
    ("Machtiging:", Part::Nothing),
    ("Incassant:", Part::Nothing),
    ("BIC:", Part::Nothing),
];

/// Fills in an entry from the lines of its `:86:`.
pub fn read(lines: &[String], own_account: &str, entry: &mut Entry) {
    // Lines wrap anywhere, even within a mark.
    let joined = lines.concat();
    if let Some(subfields) = subfields(&joined) {
        read_subfields(&subfields, own_account, entry);
    } else if SLASH_MARKS
        .iter()
        .any(|(mark, _)| joined.trim_start().starts_with(mark))
    {
        take_parts(&joined, &SLASH_MARKS, entry);
    } else {
        // On the first line, the tag may count towards the width.
        let width = LINE_WIDTH - ":86:".len();
        let prose = unwrap_pieces(lines.iter().map(String::as_str), width, ' ');
        if SLASH_MARKS[..9]
            .iter()
            .any(|(mark, _)| prose.contains(mark))
        {
            take_parts(&joined, &SLASH_MARKS, entry);
        } else {
            take_parts(&prose, &SEPA_MARKS, entry);
            for (part, text) in split_at_marks(&prose, &LABELS).into_iter().skip(1) {
                take(part, text, entry);
            }
        }
    }
}

/// Splits a text such as `166?00Credit?20Rent` into its numbered subfields, if it has them.
fn subfields(text: &str) -> Option<Vec<(u8, &str)>> {
    let text =
        text.trim_start_matches(|character: char| character.is_ascii_digit() || character == ' ');
    let mark = *text
        .as_bytes()
        .first()
        .filter(|mark| b"?><~^".contains(mark))?;
    let mut starts = Vec::new();
    for (offset, window) in text.as_bytes().windows(3).enumerate() {
        if let [first, tens @ b'0'..=b'9', ones @ b'0'..=b'9'] = window
            && *first == mark
        {
            starts.push((offset, (tens - b'0') * 10 + (ones - b'0')));
        }
    }
    starts.first().filter(|(offset, _)| *offset == 0)?;
    let ends = starts
        .iter()
        .skip(1)
        .map(|(offset, _)| *offset)
        .chain([text.len()]);
    let fields = starts.iter().zip(ends);
    Some(
        fields
            .map(|((start, number), end)| (*number, &text[start + 3..end]))
            .collect(),
    )
}

fn read_subfields(subfields: &[(u8, &str)], own_account: &str, entry: &mut Entry) {
    let joined = |is_wanted: fn(u8) -> bool| {
        let wanted = subfields.iter().filter(|(number, _)| is_wanted(*number));
        unwrap_pieces(wanted.map(|(_, text)| *text), SUBFIELD_WIDTH, '\n')
    };
    take(
        Part::Name,
        &joined(|number| matches!(number, 32 | 33)),
        entry,
    );
    take_parts(
        &joined(|number| matches!(number, 20..=29 | 60..=65)),
        &SEPA_MARKS,
        entry,
    );
    for (number, text) in subfields {
        let is_own = own_account.ends_with(text.trim());
        match number {
            0 => take(Part::Kind, text, entry),
            31 | 38 if !is_own => entry.counterparty_account = text.trim().to_owned(),
            _ => {}
        }
    }
    if entry.description.is_empty() {
        append(&mut entry.description, &joined(|number| number == 0));
    }
}

fn take_parts(text: &str, marks: &[(&str, Part)], entry: &mut Entry) {
    for (part, text) in split_at_marks(text, marks) {
        take(part, text, entry);
    }
}

/// Returns the text before the first mark as a description, and then the text after each mark.
fn split_at_marks<'a>(text: &'a str, marks: &[(&str, Part)]) -> Vec<(Part, &'a str)> {
    let mut found = Vec::new();
    for (mark, part) in marks {
        found.extend(
            text.match_indices(mark)
                .map(|(offset, _)| (offset, mark.len(), *part)),
        );
    }
    found.sort_by_key(|(offset, ..)| *offset);
    let mut parts = Vec::new();
    let mut part = Part::Description;
    let mut start = 0;
    for (offset, length, next_part) in found {
        // Two marks may share a slash.
        parts.push((part, &text[start..offset.max(start)]));
        part = next_part;
        start = offset + length;
    }
    parts.push((part, &text[start..]));
    parts
}

fn take(part: Part, text: &str, entry: &mut Entry) {
    let trimmed = text.trim().trim_matches('/');
    match part {
        Part::Description => match trimmed.strip_prefix("STRD/") {
            Some(structured) => entry.add_reference(structured.rsplit('/').next().unwrap_or("")),
            None => append(&mut entry.description, trimmed.trim_start_matches("USTD//")),
        },
        Part::Reference => {
            let (reference, rest) = trimmed.split_at(end_of_reference(trimmed));
            entry.add_reference(reference);
            append(&mut entry.description, rest);
        }
        Part::CreditorReference => {
            let other = std::mem::take(&mut entry.reference);
            take(Part::Reference, text, entry);
            entry.add_reference(&other);
        }
        Part::Name if entry.counterparty.is_empty() => append(&mut entry.counterparty, trimmed),
        Part::Account => entry.counterparty_account = trimmed.to_owned(),
        Part::Party => {
            for (part, text) in [Part::Account, Part::Nothing, Part::Name]
                .into_iter()
                .zip(text.split('/'))
            {
                take(part, text, entry);
            }
        }
        Part::Kind if !trimmed.is_empty() => entry.kind = trimmed.to_owned(),
        Part::Name | Part::Remark => append(&mut entry.remarks, trimmed),
        Part::Kind | Part::Nothing => {}
    }
}

/// What follows a reference may have no mark. A subfield that is not full ends it, and so does its
/// first space if it would be too long.
fn end_of_reference(text: &str) -> usize {
    let end = text.find('\n').unwrap_or(text.len());
    let space = text[..end].find(' ').filter(|_| end > MOST_REFERENCE_BYTES);
    space.unwrap_or(end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_style_gives_the_party_the_reference_and_the_purpose() {
        for (lines, expected) in [
            (
                "166?00GUTSCHRIFT?20EREF+INV-2041?21SVWZ+Rent for the worksho\np ?22in March?3\n2Orchard Books?31DE02",
                "Orchard Books|INV-2041|Rent for the workshop in March|DE02",
            ),
            (
                "105?00LASTSCHRIFT?20EREF+NOTPROVIDED?21SVWZ+Strom und Gas, Abschla?22g April?32Stadtwerke",
                "Stadtwerke||Strom und Gas, Abschlag April|",
            ),
            ("805?00ENTGELT?109999", "||ENTGELT|"),
            (
                "/EREF/A-77/BENM//NAME/Harbour F\nuel/REMI/Diesel 03/2026/ISDT/2026-03-02",
                "Harbour Fuel|A-77|Diesel 03/2026|",
            ),
            (
                "/CNTP/NL02BANK0123/BANKNL2A/Harbour Fuel///REMI/STRD/CUR/9001/",
                "Harbour Fuel|9001||NL02BANK0123",
            ),
            (
                "SEPA IBAN: NL02BANK0123\nNaam: Harbour Fuel\nOmschrijving: Diesel",
                "Harbour Fuel||SEPA IBAN: NL02BANK0123 Naam: Harbour Fuel Omschrijving: Diesel|NL02BANK0123",
            ),
            (
                "Diesel\nREK: NL02BANK0123/NAAM: Harbour Fuel",
                "Harbour Fuel||Diesel REK: NL02BANK0123/NAAM: Harbour Fuel|NL02BANK0123",
            ),
            (
                "105?20EREF+2026-03-INV-2041-00000?210017 Rent for March",
                "|2026-03-INV-2041-000000017|Rent for March|",
            ),
            (
                "/EREF/A-77/REMI//CDTRREFTP//CD/SCOR/ISSR/CUR/CDTRREF/9001/ISDT/2026-03-02",
                "|9001||",
            ),
            ("Card 4411\nHarbour Fuel", "||Card 4411 Harbour Fuel|"),
        ] {
            let mut entry = Entry::default();
            read(
                &Vec::from_iter(lines.lines().map(str::to_owned)),
                "12345678",
                &mut entry,
            );
            let found = [
                entry.counterparty,
                entry.reference,
                entry.description,
                entry.counterparty_account,
            ];
            assert_eq!(found.join("|"), expected);
        }
    }
}
