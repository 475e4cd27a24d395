//! How a sheet prints: on A4, with its name and the page number at the foot.

use rust_xlsxwriter::{Worksheet, XlsxError};

/// Excel's number for A4.
const A4: u8 = 9;

// Margins, in inches.
const SIDE_MARGIN: f64 = 0.4;
const TOP_MARGIN: f64 = 0.5;
const BOTTOM_MARGIN: f64 = 0.7;
const FOOTER_MARGIN: f64 = 0.3;

/// The sheet's name on the left, and `Page 1 of 3` on the right.
const FOOTER: &str = "&L&A&RPage &P of &N";

/// The width of the columns that fill a landscape page at full size, in characters.
const LANDSCAPE_WIDTH: usize = 140;

/// Print is shrunk no further than this, which makes letters of nearly 7 points.
const LEAST_SCALE_PERCENT: u16 = 60;

/// Makes a sheet print upright, one page wide and as many pages long as it needs.
pub fn print_upright(sheet: &mut Worksheet) {
    set_paper(sheet);
    sheet.set_portrait().set_print_fit_to_pages(1, 0);
}

/// Makes a table print in landscape, given the width of all its columns in characters.
///
/// A table that would be too small to read on one page's width goes on over further pages, each of
/// which repeats the first `pinned_columns`.
pub fn print_table(
    sheet: &mut Worksheet,
    width: usize,
    pinned_columns: u16,
) -> Result<(), XlsxError> {
    set_paper(sheet);
    sheet.set_landscape().set_print_gridlines(true);
    if width * usize::from(LEAST_SCALE_PERCENT) <= LANDSCAPE_WIDTH * 100 {
        sheet.set_print_fit_to_pages(1, 0);
        return Ok(());
    }
    sheet.set_print_scale(LEAST_SCALE_PERCENT);
    // Across and then down, so that the pages of one row follow each other.
    sheet.set_page_order(false);
    if pinned_columns > 0 {
        sheet.set_repeat_columns(0, pinned_columns - 1)?;
    }
    Ok(())
}

/// Puts a title at the foot in place of the sheet's name, so that a signed page says what it is of.
pub fn name_each_page(sheet: &mut Worksheet, title: &str) {
    const MOST_CHARACTERS: usize = 90;
    let shown = title.chars().filter(|character| !character.is_control());
    let title: String = shown.take(MOST_CHARACTERS).collect();
    // `&` starts a code there, and `&9` sets the size of the type.
    let title = title.replace('&', "&&");
    sheet.set_footer(format!("&L&9 {title}&R&9Page &P of &N"));
}

fn set_paper(sheet: &mut Worksheet) {
    sheet.set_paper_size(A4).set_footer(FOOTER).set_margins(
        SIDE_MARGIN,
        SIDE_MARGIN,
        TOP_MARGIN,
        BOTTOM_MARGIN,
        FOOTER_MARGIN,
        FOOTER_MARGIN,
    );
}
