//! A sitemap, or a sitemap index with its parts beside it, as a list of addresses.
//!
//! It usually says what must not be deleted, so whatever could make the list shorter is an error.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use percent_encoding::percent_decode_str;

use super::input::{Input, InputWriter};
use super::text_reader::TextReader;
use super::xml::{self, Tag, Xml};
use super::{Choices, Contents, DeclaredLayout, Records, Text, TextFormat, TextToRecognise};
use crate::budget::Budget;
use crate::control::Control;
use crate::error::{Error, LineFault, Result};
use crate::paths::folder_of;
use crate::workers::WorkerPool;

const NAME: &str = "sitemap";

pub(super) const FORMAT: TextFormat = TextFormat {
    name: NAME,
    recognises,
    open,
};

/// The protocol allows no index in an index, but sites have them.
const MOST_NESTED_INDEXES: usize = 4;

fn recognises(text: &TextToRecognise) -> bool {
    xml::has_root(text.start, &["urlset", "sitemapindex"])
}

fn open(text: &Text, choices: &Choices, pool: &WorkerPool) -> Result<Contents> {
    let mut out = InputWriter::new(pool);
    let mut add = |address: &str| {
        out.write(address.as_bytes())?;
        out.write(b"\n")
    };
    let mut walk = Walk::new(Some(&mut add), pool);
    walk.read_sitemap(text, choices.name)?;
    let mut parts: Vec<PathBuf> = walk.addresses_of_parts.into_keys().collect();
    parts.sort();

    let list = Text::of_utf8(out.finish(&text.input().path)?);
    let name = Some("loc".to_owned());
    let mut contents = Contents::new(Records::Text(list), DeclaredLayout::List { name });
    contents.facts.other_files = parts;
    Ok(contents)
}

/// Lists the files that a sitemap index names, as far as they are there. Any other file has none.
pub fn parts_of_index(path: &Path) -> Vec<PathBuf> {
    let list = || {
        let text = Text::peek(&Input::peek(path)?)?;
        if !is_index(&text) {
            return None;
        }
        let budget = Budget {
            threads: Some(1),
            ..Budget::default()
        };
        let pool = WorkerPool::new(&budget, &Control::default()).ok()?;
        let mut walk = Walk::new(None, &pool);
        // It is for a run to say what is wrong.
        let _ = walk.read_sitemap(&text, "");
        Some(Vec::from_iter(walk.addresses_of_parts.into_keys()))
    };
    let mut parts = list().unwrap_or_default();
    parts.sort();
    parts
}

fn is_index(text: &Text) -> bool {
    let start = text.first_characters();
    start.is_ok_and(|start| xml::has_root(&start, &["sitemapindex"]))
}

type AddAddress<'a> = &'a mut dyn FnMut(&str) -> Result<()>;

/// Goes through a sitemap and the parts that it names.
struct Walk<'a> {
    /// Without it, only the parts are looked for.
    add: Option<AddAddress<'a>>,
    addresses_of_parts: HashMap<PathBuf, String>,
    open_indexes: usize,
    pool: &'a WorkerPool,
}

impl<'a> Walk<'a> {
    fn new(add: Option<AddAddress<'a>>, pool: &'a WorkerPool) -> Walk<'a> {
        Walk {
            add,
            addresses_of_parts: HashMap::new(),
            open_indexes: 0,
            pool,
        }
    }

    fn read_sitemap(&mut self, text: &Text, name: &str) -> Result<()> {
        let mut xml = Xml::new(TextReader::new(text, name, NAME, self.pool)?);
        let mut address = String::new();
        while let Some(tag) = xml.next_tag()? {
            if tag == Tag::Start {
                continue;
            }
            match xml.path() {
                "/urlset/url/loc" | "/sitemapindex/sitemap/loc" if address.is_empty() => {
                    address.push_str(xml.text().trim());
                }
                "/urlset/url/loc" | "/sitemapindex/sitemap/loc" => {
                    return Err(xml.malformed("an entry has two addresses"));
                }
                "/urlset/loc" | "/urlset/sitemap" | "/sitemapindex/loc" | "/sitemapindex/url" => {
                    return Err(xml.malformed(format!("<{}> is out of place", xml.name())));
                }
                "/urlset/url" | "/sitemapindex/sitemap" => {
                    if address.is_empty() || address.contains(['\n', '\r']) {
                        return Err(xml.malformed("an entry lacks an address on one line"));
                    }
                    if xml.name() == "sitemap" {
                        self.follow(&address, &text.input().path, name, xml.line())?;
                    } else if let Some(add) = &mut self.add {
                        add(&address)?;
                    }
                    address.clear();
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Reads the part that an index names on this line.
    fn follow(&mut self, address: &str, index: &Path, index_name: &str, line: u64) -> Result<()> {
        let missing = || {
            let file = address.rsplit('/').next().unwrap_or(address).into();
            Error::line(index_name, line, LineFault::MissingPart { file })
        };
        let path = find_part(address, index).ok_or_else(missing)?;
        match self.addresses_of_parts.get(&path) {
            Some(earlier) if earlier == address => return Ok(()),
            // `en/sitemap.xml` and `de/sitemap.xml` cannot both be the one file.
            Some(_) => return Err(missing()),
            None => self
                .addresses_of_parts
                .insert(path.clone(), address.to_owned()),
        };
        if self.open_indexes == MOST_NESTED_INDEXES {
            let fault = LineFault::TooDeep(MOST_NESTED_INDEXES);
            return Err(Error::line(index_name, line, fault));
        }
        self.open_indexes += 1;
        self.read_part(&path)?;
        self.open_indexes -= 1;
        Ok(())
    }

    fn read_part(&mut self, path: &Path) -> Result<()> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let choices = Choices {
            name: &name,
            ..Choices::default()
        };
        let text = Text::open(&Input::open(path, self.pool)?, &choices, self.pool)?;
        if self.add.is_none() && !is_index(&text) {
            return Ok(());
        }
        if xml::has_root(&text.first_characters()?, &["urlset", "sitemapindex"]) {
            return self.read_sitemap(&text, &name);
        }
        // The protocol also allows a plain list. A failed download leaves a web page, or nothing.
        let mut reader = TextReader::new(&text, &name, NAME, self.pool)?;
        let mut line = String::new();
        let mut is_empty = true;
        while let Some(number) = reader.read_line(&mut line)? {
            reader.start_record();
            let address = line.trim();
            if !address.starts_with("http") && !address.is_empty() {
                return Err(
                    reader.malformed_on(number, "it is neither XML nor a list of addresses")
                );
            }
            if let Some(add) = &mut self.add {
                add(address)?;
            }
            is_empty &= address.is_empty();
        }
        if is_empty {
            return Err(reader.cut_short("its first address"));
        }
        Ok(())
    }
}

/// Finds the file that an address was downloaded to: below the index's folder, with as much of the
/// address's path as there is.
fn find_part(address: &str, index: &Path) -> Option<PathBuf> {
    let after_scheme = address.split_once("://").map_or(address, |(_, rest)| rest);
    let (path, query) = after_scheme.split_at(after_scheme.find('?').unwrap_or(after_scheme.len()));
    let mut segments: Vec<&str> = path.split('/').collect();
    segments.retain(|segment| !segment.is_empty());
    for first in 0..segments.len() {
        let written = segments[first..].join("/");
        let decoded = percent_decode_str(&written)
            .decode_utf8_lossy()
            .into_owned();
        let unpacked = decoded.trim_end_matches(".gz").to_owned();
        let packed = format!("{decoded}.gz");
        for name in [
            format!("{decoded}{query}"),
            decoded,
            written,
            packed,
            unpacked,
        ] {
            let mut parts = Path::new(&name).components();
            let stays_below = parts.all(|part| matches!(part, Component::Normal(_)));
            let candidate = folder_of(index).join(&name);
            let is_index = || same_file::is_same_file(&candidate, index).unwrap_or(false);
            if stays_below && candidate.is_file() && !is_index() {
                return Some(candidate);
            }
        }
    }
    None
}
