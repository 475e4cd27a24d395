//! A report as one page that needs nothing else, runs nothing, and prints well.

use std::fmt::Write;

use super::report::{Cover, Holds, Report, RowWriter};
use super::{Destination, safe};
use crate::budget::MIB;
use crate::engine::View;
use crate::error::Result;
use crate::format::Splitter;
use crate::value::words::counted;
use crate::workers::WorkerPool;

/// A browser copes with this much, and nobody prints more.
const MOST_ROWS: u64 = 10_000;
const MOST_BYTES: usize = 8 * MIB;

const STYLE: &str = "\
body{font:14px/1.45 system-ui,sans-serif;color:#1b2330;margin:2em}h1{font-size:1.5em}h2{font-size:1.05em;margin:0 0 .3em}\
.cover{display:grid;grid-template-columns:repeat(auto-fill,minmax(26em,1fr));gap:1.2em 2.5em;margin-bottom:1.5em}section{break-inside:avoid}\
dl{display:grid;grid-template-columns:minmax(8em,max-content) 1fr;gap:.1em 1em;margin:0}dt{color:#5f6b7c}dd{margin:0;overflow-wrap:anywhere}\
table{border-collapse:collapse;font-variant-numeric:tabular-nums}th,td{padding:.2em .6em;border-bottom:1px solid #d6dae1;text-align:left;vertical-align:top;white-space:pre-wrap}\
th{background:#e8ebf0;position:sticky;top:0}.n{text-align:right;white-space:nowrap}.d{white-space:nowrap}.c{background:#ffe7b3;font-weight:600}.cut{padding:.6em;background:#ffe7b3}\
@page{size:landscape;margin:12mm}@media print{body{margin:0;font-size:8.5pt;print-color-adjust:exact}th{position:static}tr{break-inside:avoid}}";

fn escaped(text: &str) -> String {
    html_escape::encode_quoted_attribute(&safe::visible(text)).into_owned()
}

pub fn write_html(
    report: &dyn Report,
    view: &View,
    cover: &Cover,
    destination: &mut Destination,
    pool: &WorkerPool,
) -> Result<()> {
    let (mut table, mut splitter, mut buffer) = (Rows::default(), Splitter::default(), Vec::new());
    for page in 0..view.store.page_count() {
        pool.check()?;
        view.store
            .each_on_page(page, view.classes, &mut buffer, |group| {
                if table.is_cut {
                    Ok(())
                } else {
                    report.rows(group, &mut splitter, &mut table)
                }
            })?;
        if table.is_cut {
            break;
        }
    }
    let headline = escaped(&cover.headline);
    let mut page = format!(
        "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\"><meta name=\"viewport\" content=\"width=device-width\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <title>{headline}</title><style>{STYLE}</style></head><body>\n<h1>{headline}</h1>\n<div class=\"cover\">\n"
    );
    for section in &cover.sections {
        let facts: String = section
            .facts
            .iter()
            .map(|(label, value)| format!("<dt>{}</dt><dd>{}</dd>", escaped(label), escaped(value)))
            .collect();
        let _ = writeln!(
            page,
            "<section><h2>{}</h2><dl>{facts}</dl></section>",
            escaped(&section.title)
        );
    }
    page += "</div>\n";
    if table.is_cut {
        let _ = writeln!(
            page,
            "<p class=\"cut\">This page shows only the first {}. An export to .xlsx or .csv has them all.</p>",
            counted(table.rows, "row")
        );
    }
    let header: String = report
        .header()
        .iter()
        .map(|name| format!("<th>{}</th>", escaped(name)))
        .collect();
    let _ = writeln!(page, "<table><thead><tr>{header}</tr></thead><tbody>");
    [&page, &table.text, "</tbody></table>\n</body></html>\n"]
        .into_iter()
        .try_for_each(|part| destination.write(part.as_bytes()))
}

#[derive(Default)]
struct Rows {
    text: String,
    row: String,
    rows: u64,
    is_cut: bool,
}

impl RowWriter for Rows {
    fn cell(&mut self, text: &[u8], holds: Holds, changed: bool) {
        let kind = match holds {
            _ if self.is_cut => return,
            Holds::Text => "",
            Holds::Date(_) => "d",
            Holds::Count | Holds::Amount(_) => "n",
        };
        let classes = format!("{kind}{}", if changed { " c" } else { "" });
        let attribute = if classes.is_empty() {
            String::new()
        } else {
            format!(" class=\"{}\"", classes.trim())
        };
        let _ = write!(
            self.row,
            "<td{attribute}>{}</td>",
            escaped(&String::from_utf8_lossy(text))
        );
    }

    fn end_row(&mut self) -> Result<()> {
        self.is_cut |= self.rows == MOST_ROWS || self.text.len() > MOST_BYTES;
        if !self.is_cut {
            let _ = writeln!(self.text, "<tr>{}</tr>", std::mem::take(&mut self.row));
            self.rows += 1;
        }
        Ok(())
    }
}
