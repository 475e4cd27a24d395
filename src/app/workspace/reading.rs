//! The controls that correct how a source is read.

use egui::Ui;

use crate::app::parts::widgets::{drop_down, form, form_row};
use crate::format::{Delimiter, is_bank_format_name};
use crate::reading::{Header, Reading};
use crate::table::Inspection;
use crate::value::{DateOrder, Decimal};

const DELIMITERS: [(Delimiter, &str); 5] = [
    (Delimiter::Comma, "Comma"),
    (Delimiter::Semicolon, "Semicolon"),
    (Delimiter::Tab, "Tab"),
    (Delimiter::Bar, "Bar"),
    (Delimiter::None, "None: a list"),
];
/// Each encoding's label, and the script that it is for.
const ENCODINGS: [(&str, &str); 14] = [
    ("utf-8", "Unicode"),
    ("utf-16le", "Unicode"),
    ("windows-1252", "Western European"),
    ("windows-1250", "Central European"),
    ("windows-1251", "Cyrillic"),
    ("windows-1253", "Greek"),
    ("windows-1254", "Turkish"),
    ("windows-1255", "Hebrew"),
    ("windows-1256", "Arabic"),
    ("windows-1257", "Baltic"),
    ("gb18030", "Simplified Chinese"),
    ("big5", "Traditional Chinese"),
    ("shift_jis", "Japanese"),
    ("euc-kr", "Korean"),
];

/// The last line that is offered as the header. The command takes any.
const LAST_HEADER_LINE: u64 = 60;

pub(super) fn decimal_label(decimal: Decimal) -> &'static str {
    match decimal {
        Decimal::Point => "Point: 1,234.50",
        Decimal::Comma => "Comma: 1.234,50",
    }
}

pub(super) fn date_order_label(order: DateOrder) -> &'static str {
    match order {
        DateOrder::Dmy => "Day first",
        DateOrder::Mdy => "Month first",
        DateOrder::Ymd => "Year first",
    }
}

/// Draws the controls. `found` is how the source reads now, unless it does not read at all.
pub fn ui(ui: &mut Ui, reading: &mut Reading, found: Option<&Inspection>) {
    // A format that declares its columns leaves no header or totals to look for.
    let is_declared = found.is_some_and(|found| found.is_declared);
    form(ui, "reading", |ui| {
        match found {
            Some(workbook) if workbook.sheet.is_some() => sheet_row(ui, reading, workbook),
            _ if is_declared => {}
            _ => delimiter_row(ui, reading, found),
        }
        if found.is_none_or(|found| found.sheet.is_none() && found.format != Some("Parquet")) {
            encoding_row(ui, reading, found);
        }
        if !is_declared {
            header_row(ui, reading, found);
        }
        if !found.is_some_and(|found| found.format.is_some_and(is_bank_format_name)) {
            notation_rows(ui, reading, found);
        }
    });
    ui.checkbox(
        &mut reading.previous,
        "For a name with *: the file before the newest",
    );
    let label = "For a name with *, a folder or a zip: all files as one";
    if ui.checkbox(&mut reading.parts, label).changed() {
        reading.newest = false;
    }
    ui.checkbox(&mut reading.flip_sign, "Flip the sign of the amounts");
    if !is_declared {
        ui.checkbox(
            &mut reading.keep_footer,
            "Read totals and notes at the end as rows",
        );
    }
}

fn sheet_row(ui: &mut Ui, reading: &mut Reading, found: &Inspection) {
    let sheets = found.sheets.iter().map(|name| (name.clone(), name.clone()));
    setting_row(ui, "Sheet", &mut reading.sheet, found.sheet.clone(), sheets);
}

fn delimiter_row(ui: &mut Ui, reading: &mut Reading, found: Option<&Inspection>) {
    let delimiter = found.map(delimiter_of);
    setting_row(
        ui,
        "Delimiter",
        &mut reading.delimiter,
        delimiter,
        DELIMITERS,
    );
}

fn encoding_row(ui: &mut Ui, reading: &mut Reading, found: Option<&Inspection>) {
    let encoding = found.map(|found| found.encoding.clone());
    let encodings =
        ENCODINGS.map(|(label, script)| (label.to_owned(), format!("{label}, {script}")));
    setting_row(ui, "Encoding", &mut reading.encoding, encoding, encodings);
}

fn delimiter_of(found: &Inspection) -> Delimiter {
    Delimiter::MARKS
        .into_iter()
        .find(|mark| found.delimiter == Some(mark.byte().into()))
        .unwrap_or(Delimiter::None)
}

fn header_row(ui: &mut Ui, reading: &mut Reading, found: Option<&Inspection>) {
    let header = found.map(|found| found.header_line.map_or(Header::None, Header::Line));
    let mut options = vec![(Header::None, "None".to_owned())];
    for line in 1..=LAST_HEADER_LINE {
        options.push((Header::Line(line), format!("Line {line}")));
    }
    setting_row(ui, "Header", &mut reading.header, header, options);
}

fn notation_rows(ui: &mut Ui, reading: &mut Reading, found: Option<&Inspection>) {
    let columns = found.map(|found| &found.columns[..]).unwrap_or_default();

    // The point is what a column gets without evidence, so any column with a comma says more.
    let decimal = [Decimal::Comma, Decimal::Point]
        .into_iter()
        .find(|mark| columns.iter().any(|column| column.decimal == Some(*mark)));
    let marks = [Decimal::Point, Decimal::Comma].map(|mark| (mark, decimal_label(mark)));
    setting_row(ui, "Decimal mark", &mut reading.decimal, decimal, marks);

    let date_order = columns.iter().find_map(|column| column.date_order);
    let orders = DateOrder::ALL.map(|order| (order, date_order_label(order)));
    setting_row(ui, "Dates", &mut reading.date_order, date_order, orders);
}

/// Draws a drop-down whose first entry leaves the setting to the file, and says what that gave.
fn setting_row<T: PartialEq + Clone>(
    ui: &mut Ui,
    name: &str,
    value: &mut Option<T>,
    found: Option<T>,
    options: impl IntoIterator<Item = (T, impl Into<String>)>,
) {
    let mut entries = vec![(None, "Automatic".to_owned())];
    for (option, label) in options {
        let label: String = label.into();
        if value.is_none() && found.as_ref() == Some(&option) {
            entries[0] = (None, format!("Automatic ({label})"));
        }
        entries.push((Some(option), label));
    }
    form_row(ui, name, |ui| drop_down(ui, name, value, entries));
}
