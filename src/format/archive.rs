//! The files in a zip archive that is no workbook.

use std::io::{BufReader, Read};
use std::path::Path;

use zip::ZipArchive;
use zip::result::ZipError;

use super::input::{Input, StoredBytes};
use super::{Choices, pipe, workbook};
use crate::budget::MIB;
use crate::error::{Error, FileFault, Result};
use crate::value::text::fold_name;
use crate::value::words::grouped;
use crate::workers::WorkerPool;

pub(super) const MAGIC: [u8; 4] = *b"PK\x03\x04";

/// Real exports shrink to a tenth or a fiftieth. Only one byte over and over reaches a thousandth.
const MOST_EXPANSION: u64 = 500;
/// Up to this size, any expansion is harmless.
const BYTES_ALWAYS_UNPACKED: u64 = 256 * MIB as u64;

/// An opened archive. A clone shares its list of files.
#[derive(Clone)]
pub struct Archive {
    name: String,
    input: Input,
    zip: ZipArchive<StoredBytes>,
}

/// A file in an archive.
#[derive(Debug, Clone, PartialEq)]
pub struct Member {
    /// Its path within the archive.
    pub name: String,
    /// Its size, unpacked.
    pub bytes: u64,
    index: usize,
}

impl Member {
    pub fn is_named(&self, name: &str) -> bool {
        fold_name(name) == fold_name(&self.name)
    }
}

impl Archive {
    /// Returns `None` for a file that is no zip, or is a workbook. `name` is for messages.
    pub fn of(input: &Input, name: &str) -> Result<Option<Archive>> {
        if input.magic != MAGIC {
            return Ok(None);
        }
        let zip = ZipArchive::new(input.stored(None)).map_err(|error| unreadable(name, error))?;
        let is_part = |part: &&str| zip.index_for_name(part).is_some();
        if workbook::TELLING_PARTS.iter().any(is_part) {
            return Ok(None);
        }
        Ok(Some(Archive {
            name: name.to_owned(),
            input: input.clone(),
            zip,
        }))
    }

    /// Does the same for a path, at which there may be anything or nothing.
    pub fn at(path: &Path, name: &str) -> Result<Option<Archive>> {
        match Input::peek(path) {
            Some(input) => Archive::of(&input, name),
            None => Ok(None),
        }
    }

    pub fn path(&self) -> &Path {
        &self.input.path
    }

    /// Lists its files in order of name, without the hidden ones that systems add.
    pub fn members(&self) -> Result<Vec<Member>> {
        let mut zip = self.zip.clone();
        let mut members = Vec::new();
        let mut all_bytes = 0u64;
        for index in 0..zip.len() {
            let file = zip.by_index_raw(index);
            let file = file.map_err(|error| unreadable(&self.name, error))?;
            let name = String::from_utf8_lossy(file.name_raw()).replace('\\', "/");
            if !name.ends_with('/') && !name.split('/').any(is_hidden) {
                all_bytes = all_bytes.saturating_add(file.size());
                let bytes = file.size();
                members.push(Member { name, bytes, index });
            }
        }
        check_expansion(&self.name, self.input.bytes, all_bytes)?;
        members.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(members)
    }

    /// Unpacks one file into the work folder. `name` is what messages call that file.
    pub fn unpack(
        &self,
        member: &Member,
        name: &str,
        is_encoding_named: bool,
        pool: &WorkerPool,
    ) -> Result<Input> {
        let mut zip = self.zip.clone();
        let file = zip.by_index(member.index);
        let file = file.map_err(|error| unreadable(&self.name, error))?;
        // The byte beyond the stated size lets the reader reach its end, where it tests the
        // checksum.
        let mut content = BufReader::new(file.take(member.bytes.saturating_add(1)));
        let path = self.input.path.join(&member.name);
        match pipe::copy(&mut content, &path, name, is_encoding_named, pool) {
            Ok(input) if input.bytes == member.bytes => Ok(input),
            Ok(_) => Err(unreadable(
                &self.name,
                "a file has another size than stated",
            )),
            Err(Error::Io { source, .. }) => Err(unreadable(&self.name, source)),
            Err(error) => Err(error),
        }
    }

    /// Returns the one file to read: the only table, or the one that the user has picked.
    pub(super) fn chosen(&self, choices: &Choices) -> Result<Member> {
        let mut members = self.tables()?;
        let is_picked = |member: &Member| choices.sheet.is_some_and(|name| member.is_named(name));
        if let Some(position) = members.iter().position(is_picked) {
            return Ok(members.swap_remove(position));
        }
        if members.len() > 1 {
            let files = members.into_iter().map(|member| member.name).collect();
            return Err(Error::file_fault(
                &self.name,
                FileFault::SeveralFiles { files },
            ));
        }
        members
            .pop()
            .ok_or_else(|| Error::file(&self.name, "holds no file with a table"))
    }

    /// Lists the files that may hold rows, which a notice, a picture or a checksum does not.
    pub fn tables(&self) -> Result<Vec<Member>> {
        let mut members = self.members()?;
        members.retain(|member| !is_enclosure(&member.name));
        Ok(members)
    }
}

fn is_hidden(name: &str) -> bool {
    (name.starts_with('.') && name != ".") || name.starts_with("~$") || name == "__MACOSX"
}

/// Returns whether a name is that of something which comes along with an export.
pub fn is_enclosure(path: &str) -> bool {
    const ENDINGS: [&str; 16] = [
        "pdf", "png", "jpg", "jpeg", "gif", "doc", "docx", "md", "md5", "sha256", "crc", "sig",
        "xsd", "xsl", "toml", "ini",
    ];
    let name = path.rsplit('/').next().unwrap_or(path).to_lowercase();
    let (stem, ending) = name.rsplit_once('.').unwrap_or((&name, ""));
    ENDINGS.contains(&ending) || matches!(stem, "readme" | "license" | "_success" | "thumbs")
}

/// Refuses a file that would unpack to far more than any real export of its size does.
pub(super) fn check_expansion(name: &str, stored_bytes: u64, unpacked_bytes: u64) -> Result<()> {
    if unpacked_bytes > BYTES_ALWAYS_UNPACKED.max(stored_bytes.saturating_mul(MOST_EXPANSION)) {
        let times = grouped(MOST_EXPANSION);
        let reason = format!("unpacks to over {times} times its size, which no real export does");
        return Err(Error::file(name, reason));
    }
    Ok(())
}

fn unreadable(name: &str, error: impl ToString) -> Error {
    let reason = error.to_string();
    if reason.contains(ZipError::PASSWORD_REQUIRED) {
        return Error::file(name, "is encrypted. Unpack it with its password first");
    }
    Error::file(
        name,
        format!("is cut short or damaged, and cannot be unpacked ({reason})"),
    )
}
