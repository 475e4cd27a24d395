//! Writes a report as one web page that needs no other file, runs no script, and prints well.

mod papers;

use super::{Cover, Destination, Holds, Report, RowWriter, safe, wide_print};
use crate::budget::MIB;
use crate::engine::View;
use crate::error::Result;
use crate::format::Splitter;
use crate::value::words::counted;
use crate::workers::WorkerPool;
pub use papers::write_papers_html;

// The table stops at the first of these limits. A browser copes with that, and nobody prints more.
const MAX_ROWS: u64 = 10_000;
const MAX_TABLE_BYTES: usize = 8 * MIB;

/// The policy forbids the page to load or run anything, should some text ever escape its escaping.
const HEAD: &str = "\
    <!DOCTYPE html>\n\
    <html lang=\"en\"><head><meta charset=\"utf-8\">\
    <meta name=\"viewport\" content=\"width=device-width\">\n\
    <meta http-equiv=\"Content-Security-Policy\" \
    content=\"default-src 'none'; style-src 'unsafe-inline'\">\n";

/// Each cell repeats its classes, so they are short: `n` is a number, `d` a date, and `c` a change.
const STYLE: &str = "\
    body{font:14px/1.45 system-ui,sans-serif;color:#1b2330;margin:2em}\
    h1{font-size:1.5em}\
    h2{font-size:1.05em;margin:0 0 .3em}\
    .cover{display:grid;grid-template-columns:repeat(auto-fill,minmax(26em,1fr));\
        gap:1.2em 2.5em;margin-bottom:1.5em}\
    section{break-inside:avoid}\
    dl{display:grid;grid-template-columns:minmax(8em,max-content) 1fr;gap:.1em 1em;margin:0}\
    dt{color:#5f6b7c}\
    dd{margin:0;overflow-wrap:anywhere}\
    table{border-collapse:collapse;font-variant-numeric:tabular-nums}\
    th,td{padding:.2em .6em;border-bottom:1px solid #d6dae1;\
        text-align:left;vertical-align:top;white-space:pre-wrap}\
    th{background:#e8ebf0;position:sticky;top:0}\
    .n{text-align:right;white-space:nowrap}\
    .d{white-space:nowrap}\
    .c{background:#ffe7b3;font-weight:600}\
    .cut{padding:.6em;background:#ffe7b3}\
    @page{size:A4 landscape;margin:12mm;\
        @bottom-right{content:'Page ' counter(page) ' of ' counter(pages);font:8pt sans-serif}}\
    @media print{\
        body{margin:0;font-size:8.5pt;print-color-adjust:exact}\
        th{position:static}\
        .rows{font-size:7pt}\
        .rows th{overflow-wrap:anywhere;min-width:5.6em}\
        th,td{padding:.2em .35em}\
        tr{break-inside:avoid}\
    }";

/// Writes the cover, and below it a table of as many rows as a page can take.
pub fn write_html(
    report: &dyn Report,
    view: &View,
    cover: &Cover,
    destination: &mut Destination,
    pool: &WorkerPool,
) -> Result<()> {
    // The rows are formatted first, because a notice above them says whether they are all there.
    let body = format_rows(report, view, pool)?;
    let mut start = format_cover(cover);
    if body.is_cut_short {
        start += &cut_notice(body.row_count);
    }
    start += &wide_print::style_for(&report.header());
    start += "<table class=\"rows\"><thead><tr>";
    for name in report.header() {
        start += &format!("<th>{}</th>", escape(&name));
    }
    start += "</tr></thead><tbody>\n";
    destination.write(start.as_bytes())?;
    destination.write(body.html.as_bytes())?;
    destination.write(b"</tbody></table>\n</body></html>\n")
}

fn cut_notice(row_count: u64) -> String {
    format!(
        "<p class=\"cut\">This page shows only the first {}. \
         An export to .xlsx or .csv has them all.</p>\n",
        counted(row_count, "row")
    )
}

/// Returns the page from its start to the end of the cover.
fn format_cover(cover: &Cover) -> String {
    let headline = escape(&cover.headline);
    format!(
        "{HEAD}<title>{headline}</title><style>{STYLE}</style></head><body>\n\
         <h1>{headline}</h1>\n{}",
        format_sections(cover)
    )
}

fn format_sections(cover: &Cover) -> String {
    let mut html = String::from("<div class=\"cover\">\n");
    for section in &cover.sections {
        html += &format!("<section><h2>{}</h2><dl>", escape(&section.title));
        for (label, value) in &section.facts {
            html += &format!("<dt>{}</dt><dd>{}</dd>", escape(label), escape(value));
        }
        html += "</dl></section>\n";
    }
    html += "</div>\n";
    html
}

fn format_rows(report: &dyn Report, view: &View, pool: &WorkerPool) -> Result<TableBody> {
    let mut body = TableBody::default();
    let mut splitter = Splitter::default();
    let mut page_buffer = Vec::new();
    for page in 0..view.store.page_count() {
        pool.check()?;
        view.store
            .each_on_page(page, view.classes, &mut page_buffer, |group| {
                if body.is_cut_short {
                    return Ok(());
                }
                report.rows(group, &mut splitter, &mut body)
            })?;
        if body.is_cut_short {
            break;
        }
    }
    Ok(body)
}

fn escape(text: &str) -> String {
    html_escape::encode_quoted_attribute(&safe::visible(text)).into_owned()
}

/// The rows of the table, as HTML.
#[derive(Default)]
struct TableBody {
    html: String,
    /// The cells of the row that has not ended yet.
    open_row: String,
    row_count: u64,
    /// A limit was reached, and at least one row is left out.
    is_cut_short: bool,
}

impl RowWriter for TableBody {
    fn cell(&mut self, text: &[u8], holds: Holds, changed: bool) {
        if self.is_cut_short {
            return;
        }
        let mut classes = Vec::new();
        match holds {
            Holds::Text => {}
            Holds::Date(_) => classes.push("d"),
            Holds::Count | Holds::Amount(_) => classes.push("n"),
        }
        if changed {
            classes.push("c");
        }
        let text = escape(&String::from_utf8_lossy(text));
        if classes.is_empty() {
            self.open_row += &format!("<td>{text}</td>");
        } else {
            self.open_row += &format!("<td class=\"{}\">{text}</td>", classes.join(" "));
        }
    }

    fn end_row(&mut self) -> Result<()> {
        if self.row_count == MAX_ROWS || self.html.len() > MAX_TABLE_BYTES {
            self.is_cut_short = true;
            return Ok(());
        }
        self.html += &format!("<tr>{}</tr>\n", self.open_row);
        self.open_row.clear();
        self.row_count += 1;
        Ok(())
    }
}
