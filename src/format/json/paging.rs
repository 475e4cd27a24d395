//! What the answer of a search engine or a web service says about results that it does not hold.
//!
//! Each service has names of its own for this, but they are made of the same few words.

use crate::value::vocabulary::{Words, words_of};
use crate::value::words::grouped;

/// What is counted or paged through.
const RESULTS: Words = Words::new(
    "result results hit hits item items record records row rows element elements entry entries \
     doc docs documents objects matches data",
);
const COUNT: Words = Words::new("total count found nb");
const BESIDE_COUNT: Words = Words::new("num number of estimated approximate size matched matching");
const NEXT: Words = Words::new("next continuation continue resumption evaluated");
const BESIDE_NEXT: Words = Words::new(
    "page paging link url uri href path token cursor mark marker offset key last start after batch number",
);
const MORE: Words = Words::new("more next truncated");
const LAST: Words = Words::new("last");
const PARTIAL: Words = Words::new("partial incomplete timed terminated");
const BESIDE_FLAG: Words = Words::new("has is page pages available out early search");
/// These name an object that is about the answer, or else a figure that only a page has.
const PAGING: Words =
    Words::new("meta metadata pagination paging page pages hits limit offset skip start");
/// No invoice calls its lines this.
const SEARCH_RESULTS: Words = Words::new("results hits records docs data");
/// Below these, an answer only repeats the question.
const REQUEST: Words = Words::new("params parameters request");

/// What one or more pages say about the whole answer.
#[derive(Debug, Clone, Copy, Default)]
pub struct Paging {
    rows: u64,
    /// The largest total that a page states and does not hold by itself.
    total: Option<u64>,
    /// The last page says that more follow, and some page does.
    has_more: bool,
    has_links: bool,
}

impl Paging {
    /// Adds the pages that come next.
    pub fn add(&mut self, next: Paging) {
        self.rows += next.rows;
        self.total = self.total.max(next.total);
        self.has_more = next.has_more;
        self.has_links |= next.has_links;
    }

    /// Says so if the pages are not the whole answer.
    pub fn shortfall(self) -> Option<String> {
        let rows = grouped(self.rows);
        match self.total {
            Some(total) if total == self.rows => None,
            Some(total) if total > self.rows => Some(format!(
                "It has {rows} of the {} results that it says there are.",
                grouped(total)
            )),
            _ if self.has_more => Some("It says that more results follow.".into()),
            Some(total) if !self.has_links => Some(format!(
                "It has {rows} results but says that there are {}, so its pages overlap or are of \
                 several answers.",
                grouped(total)
            )),
            _ => None,
        }
    }
}

/// A value outside the arrays.
#[derive(Clone, Copy)]
pub enum Scalar<'a> {
    Number(u64),
    Truth(bool),
    Text(&'a str),
}

/// What one page has said so far.
#[derive(Default)]
pub struct Signs {
    total: Option<u64>,
    /// A mere `count` may be that of this page alone.
    count: Option<u64>,
    /// A mere `total` may be money, unless there are other signs of a page.
    bare_total: Option<u64>,
    has_page_figure: bool,
    has_next_token: bool,
    says_more: Option<bool>,
    pub is_partial: bool,
}

impl Signs {
    /// Takes the value at `path`, in an answer that has its rows at `rows_path`.
    pub fn take(&mut self, path: &str, value: Scalar, rows_path: &str) {
        // A total may be an object, with the number as its value.
        let path = path.strip_suffix(".value").unwrap_or(path);
        let (parents, name) = path.rsplit_once('.').unwrap_or(("", path));
        if parents.split('.').any(|parent| REQUEST.in_name(parent)) {
            return;
        }
        match value {
            Scalar::Truth(truth) => self.take_flag(name, truth),
            Scalar::Number(number) => self.take_number(parents, name, number, rows_path),
            Scalar::Text(text) => match text.parse() {
                Ok(number) => self.take_number(parents, name, number, rows_path),
                Err(_) => self.take_text(path, name, text),
            },
        }
    }

    fn take_flag(&mut self, name: &str, truth: bool) {
        let beside = [BESIDE_FLAG, RESULTS];
        if is_made_of(name, MORE, &beside) {
            self.says_more = self.says_more.max(Some(truth));
        } else if is_made_of(name, LAST, &beside) {
            self.says_more = self.says_more.max(Some(!truth));
        } else if is_made_of(name, PARTIAL, &beside) {
            self.is_partial |= truth;
        }
    }

    fn take_text(&mut self, path: &str, name: &str, text: &str) {
        if text.trim().is_empty() {
            return;
        }
        // An offset may also be a time zone's.
        let is_token = name == "cursor" || (name == "offset" && !text.starts_with(['+', '-']));
        self.has_next_token |= is_token || path.split('.').any(names_next_page);
        self.is_partial |= name == "relation" && text == "gte";
    }

    fn take_number(&mut self, parents: &str, name: &str, number: u64, rows_path: &str) {
        let is_next = names_next_page(name) || parents.split('.').any(names_next_page);
        self.has_next_token |= number > 0 && is_next;
        if words_of(parents).iter().any(|word| word == "shards") {
            self.is_partial |= name == "failed" && number > 0;
            return;
        }
        let is_about_answer = |parent: &str| {
            parent.is_empty()
                || PAGING.in_name(parent)
                || rows_path.split('.').any(|own| own == parent)
        };
        let is_beside_rows = parents.split('.').all(is_about_answer);
        // Deeper down, such a figure counts something else.
        if !is_beside_rows && parents.contains('.') {
            return;
        }
        self.has_page_figure |= is_beside_rows && PAGING.in_name(name);

        let rows_name = rows_path.rsplit('.').next().unwrap_or_default();
        let rows_words = words_of(rows_name);
        let mut words = words_of(name);
        let is_bare = words.len() == 1;
        words.retain(|word| COUNT.has(word) || !rows_words.contains(word));
        if !is_made_of(&words.join(" "), COUNT, &[BESIDE_COUNT, RESULTS]) {
            return;
        }
        let place = match &words[..] {
            [word] if word == "total" && is_bare && !is_beside_rows => return,
            [word] if word == "total" && is_bare => {
                self.has_page_figure |= PAGING.in_name(parents) || SEARCH_RESULTS.is(rows_name);
                &mut self.bare_total
            }
            _ if words.iter().any(|word| word != "count" && COUNT.has(word)) => &mut self.total,
            _ => &mut self.count,
        };
        *place = (*place).max(Some(number));
    }

    /// Returns what the page has said, now that it has ended with so many rows.
    pub fn into_paging(self, rows: u64) -> Paging {
        let is_page = self.has_page_figure || self.has_next_token || self.says_more.is_some();
        let total = self.total.max(self.bare_total.filter(|_| is_page));
        // Some services give a cursor even on the last page.
        let has_more = self
            .says_more
            .unwrap_or(self.has_next_token && self.total != Some(rows));
        Paging {
            rows,
            total: total.max(self.count).filter(|total| *total > rows),
            has_more,
            has_links: has_more,
        }
    }
}

fn names_next_page(name: &str) -> bool {
    is_made_of(name, NEXT, &[BESIDE_NEXT, RESULTS])
}

/// Returns whether a name has a telling word, and otherwise only words that may stand beside it.
fn is_made_of(name: &str, telling: Words, beside: &[Words]) -> bool {
    let is_known = |word: &String| telling.has(word) || beside.iter().any(|known| known.has(word));
    telling.in_name(name) && words_of(name).iter().all(is_known)
}
