//! The controls that correct how a source is read.

use egui::Ui;

use crate::app::parts::widgets::{drop_down, form, form_row};
use crate::format::Delimiter;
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
pub const DECIMALS: [(Decimal, &str); 2] = [
    (Decimal::Point, "Point: 1,234.50"),
    (Decimal::Comma, "Comma: 1.234,50"),
];
pub const DATE_ORDERS: [(DateOrder, &str); 3] = [
    (DateOrder::Dmy, "Day first"),
    (DateOrder::Mdy, "Month first"),
    (DateOrder::Ymd, "Year first"),
];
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

/// `found` is how the source reads now, unless it does not read at all.
pub fn ui(ui: &mut Ui, reading: &mut Reading, found: Option<&Inspection>) {
    form(ui, "reading", |ui| {
        if let Some(found) = found.filter(|found| found.sheet.is_some()) {
            guess(
                ui,
                "Sheet",
                &mut reading.sheet,
                found.sheet.clone(),
                found.sheets.iter().map(|name| (name.clone(), name.clone())),
            );
        } else {
            let delimiter = found.map(|found| {
                Delimiter::MARKS
                    .into_iter()
                    .find(|mark| found.delimiter == Some(mark.byte().into()))
                    .unwrap_or(Delimiter::None)
            });
            guess(
                ui,
                "Delimiter",
                &mut reading.delimiter,
                delimiter,
                DELIMITERS,
            );
            let encodings =
                ENCODINGS.map(|(label, script)| (label.to_owned(), format!("{label}, {script}")));
            guess(
                ui,
                "Encoding",
                &mut reading.encoding,
                found.map(|found| found.encoding.clone()),
                encodings,
            );
        }
        let lines = (1..=60).map(|line| (Header::Line(line), format!("Line {line}")));
        let header = found.map(|found| found.header_line.map_or(Header::None, Header::Line));
        guess(
            ui,
            "Header",
            &mut reading.header,
            header,
            [(Header::None, "None".to_owned())].into_iter().chain(lines),
        );
        let columns = || found.iter().flat_map(|found| &found.columns);
        guess(
            ui,
            "Decimal mark",
            &mut reading.decimal,
            columns()
                .filter_map(|column| column.decimal)
                .max_by_key(|mark| *mark as u8),
            DECIMALS,
        );
        guess(
            ui,
            "Dates",
            &mut reading.date_order,
            columns().find_map(|column| column.date_order),
            DATE_ORDERS,
        );
    });
    ui.checkbox(
        &mut reading.previous,
        "For a name with *: the file before the newest",
    );
    ui.checkbox(&mut reading.flip_sign, "Flip the sign of the amounts");
    ui.checkbox(
        &mut reading.keep_footer,
        "Read totals and notes at the end as rows",
    );
}

/// A drop-down whose first entry leaves the setting to the file, and says what that gave.
fn guess<T: PartialEq + Clone>(
    ui: &mut Ui,
    name: &str,
    value: &mut Option<T>,
    found: Option<T>,
    options: impl IntoIterator<Item = (T, impl Into<String>)>,
) {
    let options: Vec<_> = options
        .into_iter()
        .map(|(option, label)| (Some(option), label.into()))
        .collect();
    let outcome = options
        .iter()
        .find(|(option, _)| *option == found && value.is_none());
    let automatic = outcome.map_or("Automatic".to_owned(), |(_, label)| {
        format!("Automatic ({label})")
    });
    form_row(ui, name, |ui| {
        drop_down(
            ui,
            name,
            value,
            [(None, automatic)].into_iter().chain(options),
        )
    });
}
