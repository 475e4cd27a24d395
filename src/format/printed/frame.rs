//! Recognises a printed result by its first lines, and splits its rows into cells.

use super::lines::{JOINTS, STROKES, is_chatter, is_prompt, is_rule, stated_rows};
use crate::error::LineFault;

const BARS: [char; 2] = ['|', '│'];
/// How many lines are looked at, which leaves room for a query above its result.
const LINES_JUDGED: usize = 60;

/// Which prints are recognised.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Strictness {
    /// Only those with borders or bars.
    Drawn,
    /// Also those that only pad their cells. A bank's report may look the same, so this is for IDs.
    AlsoPadded,
}

/// How the lines of a print are laid out.
#[derive(Debug, Default)]
pub struct Frame {
    /// The header's cells. There are none if only rows were printed.
    pub names: Vec<String>,
    /// The number of lines above the first row.
    pub head_lines: u64,
    /// Each row starts and ends with a bar.
    pub is_boxed: bool,
    pub has_top_border: bool,
    /// It is duckdb's, which cuts a long cell short and ends it in `…`.
    pub cuts_cells: bool,
    /// Each row starts with a space, as psql prints it.
    is_indented: bool,
    /// The rule below the header.
    rule: String,
    /// Where each column but the last ends, in characters from the start of the line.
    edges: Vec<usize>,
}

impl Frame {
    /// Returns the frame of a text that starts like a printed result.
    pub fn find(text: &str, strictness: Strictness) -> Option<Frame> {
        let lines: Vec<&str> = text.lines().take(LINES_JUDGED).collect();
        let top = lines_above_result(&lines);
        let result = &lines[top..];
        let mut frame = Frame::of_box(result)
            .or_else(|| Frame::of_psql(result))
            .or_else(|| Frame::of_empty_set(result));
        if frame.is_none() && strictness == Strictness::AlsoPadded {
            frame = Frame::of_columns(result).or_else(|| Frame::of_bare_rows(&lines));
        }
        let mut frame = frame?;
        if frame.head_lines > 0 {
            frame.head_lines += top as u64;
        }
        Some(frame)
    }

    /// Recognises mysql's and sqlite's `+----+`, duckdb's `┌────┐`, and Markdown.
    fn of_box(lines: &[&str]) -> Option<Frame> {
        let has_top_border = is_box_rule(lines.first()?);
        let head = &lines[usize::from(has_top_border)..];
        // duckdb has a line of types below the names.
        let rule_position = head.iter().take(3).position(|line| is_box_rule(line))?;
        if rule_position == 0 || !head[0].starts_with(BARS) {
            return None;
        }
        let rule = head[rule_position].trim_end();
        let joints = positions_of(rule, &JOINTS);
        let frame = Frame {
            head_lines: (usize::from(has_top_border) + rule_position + 1) as u64,
            is_boxed: true,
            has_top_border,
            cuts_cells: rule_position > 1,
            rule: rule.to_owned(),
            edges: joints[1..joints.len() - 1].to_vec(),
            ..Frame::default()
        };
        frame.with_names(head[0])
    }

    /// Recognises an indented header above `----+----`.
    fn of_psql(lines: &[&str]) -> Option<Frame> {
        let [header, rule, below @ ..] = lines else {
            return None;
        };
        let rule = rule.trim_end();
        let is_row_or_count = |line: &&str| line.starts_with(' ') || stated_rows(line).is_some();
        // The first line loses its indent when it is copied, and then the row count tells.
        let is_indented = header.starts_with(' ')
            || (below.first().is_some_and(|row| row.starts_with(' '))
                && rule.chars().count() > header.trim().chars().count());
        let is_psql = is_rule(rule)
            && rule.starts_with(STROKES)
            && !rule.contains(' ')
            && is_indented
            && below.first().is_none_or(is_row_or_count);
        if !is_psql {
            return None;
        }
        let frame = Frame {
            head_lines: 2,
            is_indented: true,
            rule: rule.to_owned(),
            edges: positions_of(rule, &JOINTS),
            ..Frame::default()
        };
        frame.with_names(header)
    }

    /// Recognises what mysql prints in place of a table without rows.
    fn of_empty_set(lines: &[&str]) -> Option<Frame> {
        let (first, below) = lines.split_first()?;
        let is_alone = below.iter().all(|line| line.is_empty() || is_chatter(line));
        let is_empty_set = first.starts_with("Empty set") && stated_rows(first.trim()).is_some();
        (is_empty_set && is_alone).then(|| Frame {
            head_lines: 1,
            ..Frame::default()
        })
    }

    /// Recognises sqlite's column mode, in which each name stands above its own run of dashes.
    fn of_columns(lines: &[&str]) -> Option<Frame> {
        let [header, rule, rows @ ..] = lines else {
            return None;
        };
        let rule = rule.trim_end();
        if !is_rule(rule) || !rule.starts_with('-') || rule.contains(JOINTS) {
            return None;
        }
        let edges: Vec<usize> = rule.match_indices(" -").map(|(edge, _)| edge).collect();
        // A list may have an ID of dashes, but its lines are not all as wide as that.
        let is_as_wide = |line: &&str| line.chars().count() == rule.chars().count();
        let mut table_rows = rows.iter().take_while(|row| !row.is_empty());
        let is_padded = header.ends_with(' ') || header.eq_ignore_ascii_case("id");
        if edges.is_empty() && !(is_padded && is_as_wide(header) && table_rows.all(is_as_wide)) {
            return None;
        }
        let frame = Frame {
            head_lines: 2,
            rule: rule.to_owned(),
            edges,
            ..Frame::default()
        };
        let frame = frame.with_names(header)?;
        let has_all_names = frame.names.iter().all(|name| !name.is_empty());
        has_all_names.then_some(frame)
    }

    /// Recognises the indented rows that `psql -t` prints, with no header.
    fn of_bare_rows(lines: &[&str]) -> Option<Frame> {
        let mut rows = lines.iter().filter(|line| !line.is_empty());
        let first = rows.clone().next()?;
        let bars = first.matches(" | ").count();
        // Indented lines with other delimiters are left to be read as delimited text.
        let is_row = |row: &&str| {
            row.starts_with(' ')
                && row.matches(" |").count() == bars
                && (bars > 0 || !row.contains([',', ';', '\t', '"']))
        };
        rows.all(is_row).then(|| Frame {
            is_indented: true,
            edges: if bars > 0 {
                positions_of(first, &BARS)
            } else {
                Vec::new()
            },
            ..Frame::default()
        })
    }

    fn with_names(mut self, header: &str) -> Option<Frame> {
        let names = self.split(header).ok()?;
        self.names = names.into_iter().map(str::to_owned).collect();
        Some(self)
    }

    pub fn column_count(&self) -> usize {
        self.edges.len() + 1
    }

    /// Returns whether its rows start with a mark that tells them from other lines.
    pub fn has_margin(&self) -> bool {
        self.is_boxed || self.is_indented
    }

    /// Returns whether a line starts as the table's rows do.
    pub fn is_inside(&self, line: &str) -> bool {
        if self.is_boxed {
            line.starts_with(BARS)
        } else {
            !self.is_indented || line.starts_with(' ')
        }
    }

    /// Returns whether a line is one of the table's rules, and not a row whose ID is dashes.
    pub fn is_own_rule(&self, line: &str) -> bool {
        if self.is_boxed {
            is_box_rule(line)
        } else if self.is_indented {
            !self.rule.is_empty() && line.starts_with(STROKES) && is_rule(line)
        } else {
            line.trim_end() == self.rule
        }
    }

    /// Returns whether psql has marked a cell of this line as going on in the next. The mark is a
    /// plus in place of the cell's last space.
    pub fn goes_on_below(&self, line: &str) -> bool {
        let ends_in_mark = line.ends_with('+') && line.chars().count() == self.rule.chars().count();
        self.is_indented && (ends_in_mark || (!self.edges.is_empty() && line.contains("+|")))
    }

    /// Returns a row's cells without their padding. A line outside the table is one cell.
    pub fn cells<'l>(&self, line: &'l str) -> Result<Vec<&'l str>, LineFault> {
        if self.is_inside(line) {
            self.split(line)
        } else if self.edges.is_empty() {
            Ok(vec![line.trim()])
        } else {
            Err(LineFault::OutsidePrintedTable)
        }
    }

    fn split<'l>(&self, line: &'l str) -> Result<Vec<&'l str>, LineFault> {
        let mut inner = line.trim_end();
        if self.is_boxed {
            inner = inner.strip_prefix(BARS).unwrap_or(inner);
            inner = inner.strip_suffix(BARS).unwrap_or(inner);
        }
        if self.edges.is_empty() {
            return Ok(vec![inner.trim()]);
        }
        // Wide characters move a row's bars, so their positions count only if a cell holds one too.
        if self.has_margin() && inner.matches(BARS).count() <= self.edges.len() {
            return Ok(inner.split(BARS).map(str::trim).collect());
        }
        self.split_at_edges(inner)
    }

    fn split_at_edges<'l>(&self, inner: &'l str) -> Result<Vec<&'l str>, LineFault> {
        let mut cells = Vec::new();
        let mut cell_start = 0;
        for (position, (offset, mark)) in (usize::from(self.is_boxed)..).zip(inner.char_indices()) {
            if self.edges.binary_search(&position).is_err() {
                continue;
            }
            let is_edge = if self.has_margin() {
                BARS.contains(&mark)
            } else {
                mark == ' '
            };
            if !is_edge {
                return Err(LineFault::OutsidePrintedTable);
            }
            cells.push(inner[cell_start..offset].trim());
            cell_start = offset + mark.len_utf8();
        }
        cells.push(inner[cell_start..].trim());
        Ok(cells)
    }
}

/// Counts the blank lines, prompts and lines of a query that stand above a result.
fn lines_above_result(lines: &[&str]) -> usize {
    let mut is_in_query = false;
    for (position, line) in lines.iter().enumerate() {
        let line = line.trim();
        let next_is_rule = lines.get(position + 1).is_some_and(|next| is_rule(next));
        let goes_on = is_in_query && !is_rule(line) && (line.ends_with(';') || !next_is_rule);
        if !line.is_empty() && !is_chatter(line) && !goes_on {
            return position;
        }
        is_in_query = (is_in_query || is_prompt(line)) && !line.ends_with(';');
    }
    lines.len()
}

/// Returns whether a line is a rule with a joint at each end. A row's bars are followed by spaces.
fn is_box_rule(line: &str) -> bool {
    let line = line.trim_end();
    line.starts_with(JOINTS) && line.ends_with(JOINTS) && !line.contains(' ') && is_rule(line)
}

/// Returns where a line has any of these marks, in characters.
fn positions_of(line: &str, marks: &[char]) -> Vec<usize> {
    let marked = line.chars().enumerate();
    let marked = marked.filter(|(_, mark)| marks.contains(mark));
    marked.map(|(position, _)| position).collect()
}
