//! Prints a web page's table when it has too many columns for the paper.

/// About this many columns can be read across a sheet of A4 in landscape.
const MOST_PRINTED_COLUMNS: usize = 18;

/// Each row becomes a paragraph of its cells that are not blank.
const ROWS_AS_PARAGRAPHS: &str = "\
    .rows,.rows tbody,.rows tr{display:block}\
    .rows thead,.rows td:empty:not(.c){display:none}\
    .rows tr{border-bottom:1px solid #d6dae1;padding:.3em 0}\
    .rows td{display:inline-block;border:0}\
    .rows td::before{color:#5f6b7c;font-weight:400}";

/// Returns a style sheet that prints each cell after its heading, so that a browser need not cut
/// the table off at the margin. It is empty for a table that fits.
pub fn style_for(header: &[String]) -> String {
    if header.len() <= MOST_PRINTED_COLUMNS {
        return String::new();
    }
    let mut style = format!("<style>@media print{{{ROWS_AS_PARAGRAPHS}");
    for (number, name) in (1..).zip(header) {
        let name = escape(name);
        style += &format!(".rows td:nth-child({number})::before{{content:\"{name}: \"}}");
    }
    style + "}</style>\n"
}

/// Spells a heading so that it can end neither its string nor the style sheet.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if character.is_alphanumeric() || character == ' ' {
            escaped.push(character);
        } else {
            escaped += &format!("\\{:x} ", u32::from(character));
        }
    }
    escaped
}
