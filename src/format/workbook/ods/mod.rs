//! Reads `.ods` workbooks, row by row.
//!
//! calamine gives no number formats for these, and expands repeated rows in memory before anything
//! can count them.

mod styles;
mod table;
mod xml;

use std::collections::HashMap;

use zip::ZipArchive;

use super::number_format::NumberFormat;
use super::{Book, FileReader, SheetEntry, SheetReader};
use crate::error::{Error, FileFault, Result};
use styles::Styles;
use table::TableReader;
use xml::Xml;

/// The list of parts, which only an `.ods` has.
pub const MANIFEST: &str = "META-INF/manifest.xml";
const SHARED_STYLES: &str = "styles.xml";
const CONTENT: &str = "content.xml";

/// The depth of a whole XML file.
const DOCUMENT: usize = 0;

pub struct OdsBook {
    archive: ZipArchive<FileReader>,
    sheets: Vec<SheetEntry>,
    format_of_style: HashMap<String, NumberFormat>,
    budget_bytes: usize,
}

impl OdsBook {
    pub fn open(
        mut archive: ZipArchive<FileReader>,
        name: &str,
        budget_bytes: usize,
    ) -> Result<OdsBook> {
        if is_encrypted(Xml::open(&mut archive, MANIFEST, name)?)? {
            return Err(Error::file_fault(name, FileFault::Encrypted));
        }
        let mut styles = Styles::default();
        if archive.index_for_name(SHARED_STYLES).is_some() {
            read_outline(Xml::open(&mut archive, SHARED_STYLES, name)?, &mut styles)?;
        }
        let sheets = read_outline(Xml::open(&mut archive, CONTENT, name)?, &mut styles)?;
        if sheets.is_empty() {
            return Err(super::unreadable(name, "it has no sheets"));
        }
        Ok(OdsBook {
            archive,
            sheets,
            format_of_style: styles.formats(),
            budget_bytes,
        })
    }
}

impl Book for OdsBook {
    fn sheets(&self) -> Vec<SheetEntry> {
        self.sheets.clone()
    }

    fn read(&mut self, out: &mut SheetReader) -> Result<()> {
        let mut xml = Xml::open(&mut self.archive, CONTENT, out.file_name)?;
        while let Some(element) = xml.next_element_within(DOCUMENT)? {
            if let Some(name) = sheet_name(&element) {
                if out.begin_sheet(&name) {
                    TableReader::new(&self.format_of_style, self.budget_bytes)
                        .read(&mut xml, out)?;
                } else {
                    xml.skip()?;
                }
            }
        }
        Ok(())
    }
}

fn is_encrypted(mut manifest: Xml) -> Result<bool> {
    while let Some(element) = manifest.next_element_within(DOCUMENT)? {
        if element.name() == "manifest:encryption-data" {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Adds a part's styles to `styles`, and returns its sheets.
fn read_outline(mut xml: Xml, styles: &mut Styles) -> Result<Vec<SheetEntry>> {
    let mut sheets = Vec::new();
    while let Some(element) = xml.next_element_within(DOCUMENT)? {
        if let Some(name) = sheet_name(&element) {
            let is_visible = !styles.hides(&element);
            sheets.push(SheetEntry { name, is_visible });
            xml.skip()?;
        } else {
            styles.add(&element, &mut xml)?;
        }
    }
    Ok(sheets)
}

fn sheet_name(element: &xml::Element) -> Option<String> {
    if element.name() != "table:table" {
        return None;
    }
    element.attribute("table:name")
}
