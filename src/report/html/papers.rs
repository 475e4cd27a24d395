//! Writes a statement, its evidence and its lists as one page. Only the lists print in landscape.

use super::{HEAD, MAX_ROWS, MAX_TABLE_BYTES, STYLE, cut_notice, escape, format_sections};
use crate::error::Result;
use crate::report::papers::{Line, LineStyle, LineWriter, ListColumn, Listing, Papers, Value};
use crate::report::{Cover, Destination};
use crate::workers::WorkerPool;

const PAPERS_STYLE: &str = "\
    table{table-layout:fixed;width:100%}\
    td{border:0;overflow-wrap:anywhere}\
    .statement,.evidence{max-width:62em}\
    .evidence h1,.list h1{font-size:1.2em;margin-top:2em}\
    .evidence .cover{grid-template-columns:1fr}\
    .evidence dl{grid-template-columns:15em 1fr}\
    .title td{font-size:1.6em;font-weight:700}\
    .section td{font-size:1.15em;font-weight:700;border-bottom:1px solid}\
    .headings td{background:#e8ebf0;font-weight:600}\
    .headings,.item,.more,.remark,.sign{font-size:.92em}\
    .item td{border-top:1px solid #d6dae1}\
    .total td{font-weight:700;border-top:1px solid}\
    .remark{color:#4a5565}\
    .alert{color:#b3261e;font-weight:700}\
    .sign td{height:3.5em;vertical-align:bottom;border-bottom:1px solid}\
    .gap td{height:.8em}\
    .list thead{position:sticky;top:0}\
    td.n,td.d{overflow-wrap:normal}\
    .list td.n{padding-right:.8em}\
    @page{size:A4 portrait;margin:12mm;\
        @bottom-right{content:'Page ' counter(page) ' of ' counter(pages);font:8pt sans-serif}}\
    @page list{size:A4 landscape}\
    @media print{\
        body{font-size:9pt;line-height:1.3}\
        table{font-size:inherit}\
        td{padding:.15em .35em}\
        .statement,.evidence{max-width:none}\
        .evidence,.list{break-before:page}\
        .evidence h1,.list h1{margin-top:0}\
        .list{page:list;font-size:8pt}\
        .list thead{position:static}\
        .section,.headings{break-after:avoid}\
        .total,.sign{break-before:avoid}\
    }";

pub fn write_papers_html(
    papers: &Papers,
    cover: &Cover,
    destination: &mut Destination,
    pool: &WorkerPool,
) -> Result<()> {
    let title = escape(&papers.title);
    let footer = footer_style(&papers.title);
    let mut html = format!(
        "{HEAD}<title>{title}</title><style>{STYLE}{PAPERS_STYLE}{footer}</style></head><body>\n\
         <div class=\"statement\">"
    );
    let widths = papers.statement.column_widths;
    html += &start_table(widths);
    for line in &papers.statement.lines {
        format_line(line, &mut html);
    }
    html += "</table></div>\n";
    destination.write(html.as_bytes())?;
    for list in &papers.lists {
        write_list(&**list, destination, pool)?;
    }
    let evidence = format!(
        "<div class=\"evidence\"><h1>Evidence</h1>\n{}</div>\n</body></html>\n",
        format_sections(cover)
    );
    destination.write(evidence.as_bytes())
}

/// Returns a rule that prints the title on each page. Every character is escaped, so that none can
/// end the rule.
fn footer_style(title: &str) -> String {
    let mut text = String::new();
    for character in title.chars() {
        text += &format!("\\{:06x}", u32::from(character));
    }
    format!("@page{{@bottom-left{{content:'{text}';font:8pt sans-serif}}}}")
}

fn write_list(list: &dyn Listing, destination: &mut Destination, pool: &WorkerPool) -> Result<()> {
    let mut body = ListBody::default();
    list.write(&mut body, pool)?;
    if body.line_count == 0 {
        return Ok(());
    }
    let mut html = format!("<div class=\"list\"><h1>{}</h1>\n", list.name());
    if body.is_cut_short {
        html += &cut_notice(body.line_count);
    }
    let columns = list.columns();
    let widths: Vec<u8> = columns.iter().map(|column| column.width).collect();
    html += &start_table(&widths);
    html += "<thead>";
    let headings = Line {
        style: LineStyle::Headings,
        entries: columns.iter().map(ListColumn::heading).collect(),
    };
    format_line(&headings, &mut html);
    html += "</thead><tbody>\n";
    destination.write(html.as_bytes())?;
    destination.write(body.html.as_bytes())?;
    destination.write(b"</tbody></table></div>\n")
}

fn start_table(widths: &[u8]) -> String {
    let whole_width: f32 = widths.iter().map(|width| f32::from(*width)).sum();
    let mut html = String::from("<table><colgroup>");
    for &width in widths {
        let percent = 100.0 * f32::from(width) / whole_width;
        html += &format!("<col style=\"width:{percent:.1}%\">");
    }
    html + "</colgroup>\n"
}

fn format_line(line: &Line, html: &mut String) {
    if line.entries.is_empty() {
        *html += "<tr class=\"gap\"><td></td></tr>\n";
        return;
    }
    *html += &format!("<tr class=\"{}\">", class_of(line.style));
    for entry in &line.entries {
        *html += "<td";
        if entry.span > 1 {
            *html += &format!(" colspan=\"{}\"", entry.span);
        }
        if entry.value.stands_right() {
            *html += " class=\"n\"";
        } else if matches!(entry.value, Value::Date(_)) {
            *html += " class=\"d\"";
        }
        *html += &format!(">{}</td>", escape(&entry.value.to_text()));
    }
    *html += "</tr>\n";
}

fn class_of(style: LineStyle) -> &'static str {
    match style {
        LineStyle::Plain => "plain",
        LineStyle::Title => "title",
        LineStyle::Section => "section",
        LineStyle::Headings => "headings",
        LineStyle::Item => "item",
        LineStyle::ItemContinued => "more",
        LineStyle::Total => "total",
        LineStyle::Remark => "remark",
        LineStyle::Alert => "alert",
        LineStyle::ToSign => "sign",
    }
}

#[derive(Default)]
struct ListBody {
    html: String,
    line_count: u64,
    /// A limit was reached, and at least one line is left out.
    is_cut_short: bool,
}

impl LineWriter for ListBody {
    fn line(&mut self, line: &Line) -> Result<()> {
        if self.line_count == MAX_ROWS || self.html.len() > MAX_TABLE_BYTES {
            self.is_cut_short = true;
        } else {
            format_line(line, &mut self.html);
            self.line_count += 1;
        }
        Ok(())
    }

    fn wants_more(&self) -> bool {
        !self.is_cut_short
    }
}
