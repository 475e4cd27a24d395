//! How much each area loses: a host, a folder or an ID prefix. A failed crawl loses all of one.

use std::cmp::Ordering;

use foldhash::HashMap;

use super::guards::MOST_UNGUARDED;
use crate::engine::encoding::{self, Reader};
use crate::engine::{Sink, SortWriter, Sorter};
use crate::error::Result;
use crate::value::bytes::has_any_of;

/// A host or folder counts as emptied once it loses this many tenths of its entries.
const EMPTIED_TENTHS: u64 = 9;
const MOST_LISTED_AREAS: usize = 200;
/// A hold names this many emptied locations, which is enough to show what went wrong.
const MOST_EMPTIED_NAMED: usize = 3;
/// In a smaller area, the share that is lost means little.
const LEAST_ENTRIES_FOR_A_SHARE: u64 = 10;
/// These two bound the memory of a worker's counts: how much of a key can name an area, and how
/// many areas it counts before it passes them to the sorter.
const MOST_AREA_BYTES: usize = 300;
const MOST_AREAS_IN_MEMORY: usize = 2000;

/// The areas that a key is in.
pub struct KeyAreas<'k> {
    /// The key's host, its top folder or its prefix.
    outer: Option<&'k [u8]>,
    /// The top folder on a host, with the host.
    inner: Option<&'k [u8]>,
    /// They are hosts or folders, and not a mere prefix.
    are_locations: bool,
}

impl KeyAreas<'_> {
    pub fn contains(&self, area: &[u8]) -> bool {
        self.outer == Some(area) || self.inner == Some(area)
    }
}

#[inline]
pub fn areas_of(key: &[u8]) -> KeyAreas<'_> {
    if let Some(address) = without_scheme(key) {
        return areas_of_address(address);
    }
    let folder = top_folder(key);
    KeyAreas {
        outer: Some(folder.unwrap_or_else(|| id_prefix(key))),
        inner: None,
        are_locations: folder.is_some(),
    }
}

/// Returns what follows `https://` or the like, if the key starts that way.
#[inline]
fn without_scheme(key: &[u8]) -> Option<&[u8]> {
    if !has_any_of(key, b":") {
        return None;
    }
    let is_in_scheme = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
    let scheme_length = key.iter().take_while(is_in_scheme).count();
    key[scheme_length..].strip_prefix(b"://")
}

#[inline]
fn areas_of_address(address: &[u8]) -> KeyAreas<'_> {
    let end_of_segment = |start: usize| match memchr::memchr3(b'/', b'?', b'#', &address[start..]) {
        Some(length) => start + length,
        None => address.len(),
    };
    let host_end = end_of_segment(0);
    let mut folder = None;
    if address.get(host_end) == Some(&b'/') {
        let folder_end = end_of_segment(host_end + 1);
        if address.get(folder_end) == Some(&b'/') {
            folder = Some(&address[..=folder_end]);
        }
    }
    KeyAreas {
        outer: (host_end > 0).then_some(&address[..host_end]),
        inner: folder,
        are_locations: true,
    }
}

/// Returns a path up to and with the slash after its first folder. `/`, `./` and `C:\` are none.
fn top_folder(key: &[u8]) -> Option<&[u8]> {
    if !has_any_of(key, b"/\\") {
        return None;
    }
    let name_start = match key {
        [b'.', b'/' | b'\\', ..] => 2,
        [_, b':', b'/' | b'\\', ..] => 3,
        _ => 1,
    };
    let slash = name_start + memchr::memchr2(b'/', b'\\', key.get(name_start..)?)?;
    Some(&key[..=slash])
}

/// Returns the `user-` of `user-17`, the `doc` of `doc12`, or else the first character.
fn id_prefix(key: &[u8]) -> &[u8] {
    let is_letter = |byte: &&u8| byte.is_ascii_alphabetic();
    let letters = key.iter().take_while(is_letter).count();
    let length = match key.get(letters) {
        Some(b'-' | b'_' | b':' | b'.' | b'|') if letters > 0 => letters + 1,
        // Hexadecimal IDs start with letters by chance.
        Some(b'0'..=b'9') if !key[..letters].iter().all(u8::is_ascii_hexdigit) => letters,
        _ => first_character(key).map_or(0, char::len_utf8),
    };
    &key[..length]
}

fn first_character(key: &[u8]) -> Option<char> {
    key[..key.len().min(4)]
        .utf8_chunks()
        .next()?
        .valid()
        .chars()
        .next()
}

/// What becomes of a key of the index.
#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    Kept,
    Deleted,
}

/// What one worker has lately counted for an area.
struct AreaCounts {
    entries: u64,
    lost: u64,
    is_location: bool,
}

impl AreaCounts {
    fn write(&self, out: &mut Vec<u8>) {
        encoding::put_number(out, self.entries);
        encoding::put_number(out, self.lost);
        out.push(u8::from(self.is_location));
    }

    fn read(bytes: &[u8]) -> AreaCounts {
        let mut reader = Reader(bytes);
        AreaCounts {
            entries: reader.number(),
            lost: reader.number(),
            is_location: reader.byte() == 1,
        }
    }
}

/// One worker's counts. They go through a sorter, since there may be millions of areas.
pub struct AreaCounter<'s> {
    counts: HashMap<Vec<u8>, AreaCounts>,
    writer: SortWriter<'s>,
}

impl<'s> AreaCounter<'s> {
    pub fn new(sorter: &'s Sorter) -> AreaCounter<'s> {
        AreaCounter {
            counts: HashMap::default(),
            writer: sorter.writer(),
        }
    }

    /// Counts a key of the index in each of its areas.
    pub fn count(&mut self, key: &[u8], fate: Fate) -> Result<()> {
        let areas = areas_of(&key[..key.len().min(MOST_AREA_BYTES)]);
        let lost = u64::from(fate == Fate::Deleted);
        for area in [areas.outer, areas.inner].into_iter().flatten() {
            if let Some(counts) = self.counts.get_mut(area) {
                counts.entries += 1;
                counts.lost += lost;
            } else {
                let counts = AreaCounts {
                    entries: 1,
                    lost,
                    is_location: areas.are_locations,
                };
                self.counts.insert(area.to_vec(), counts);
            }
        }
        if self.counts.len() > MOST_AREAS_IN_MEMORY {
            self.pass_to_sorter()?;
        }
        Ok(())
    }

    fn pass_to_sorter(&mut self) -> Result<()> {
        let mut value = Vec::new();
        for (area, counts) in self.counts.drain() {
            value.clear();
            counts.write(&mut value);
            self.writer.push(&area, &value)?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<()> {
        self.pass_to_sorter()?;
        self.writer.flush()
    }
}

/// A host, folder or prefix, with how many keys of the index it has and how many it loses.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Area {
    pub name: Vec<u8>,
    pub entries: u64,
    pub lost: u64,
    /// It is a host or a folder, and not a mere prefix.
    pub is_location: bool,
}

impl Area {
    /// Orders the worst first: by the share lost, then by size. Very small areas come last.
    fn cmp_by_loss(&self, other: &Area) -> Ordering {
        let is_small = |area: &Area| area.entries < LEAST_ENTRIES_FOR_A_SHARE;
        // Cross-multiplying compares the two fractions exactly.
        let own_share = u128::from(self.lost) * u128::from(other.entries);
        let other_share = u128::from(other.lost) * u128::from(self.entries);
        is_small(self)
            .cmp(&is_small(other))
            .then(other_share.cmp(&own_share))
            .then(other.entries.cmp(&self.entries))
    }

    /// It stays true if fewer of the entries that stay are counted than there are.
    fn may_be_emptied(&self) -> bool {
        let least_entries = self.entries.max(MOST_UNGUARDED + 1);
        self.is_location && self.lost * 10 >= least_entries * EMPTIED_TENTHS
    }

    fn is_large_and_emptied(&self) -> bool {
        self.may_be_emptied() && self.entries > MOST_UNGUARDED
    }

    fn is_folder_on(&self, host: &Area) -> bool {
        let rest = self.name.strip_prefix(&host.name[..]);
        rest.is_some_and(|rest| rest.starts_with(b"/"))
    }
}

/// The areas that lose the largest share.
#[derive(Debug, Clone, Default)]
pub struct Breakdown {
    /// Worst first.
    pub areas: Vec<Area>,
    /// The first few hosts or folders that are large and lose nearly everything.
    pub emptied: Vec<Area>,
    /// There may be such a host or folder, even if only some of the kept keys were counted.
    pub may_be_emptied: bool,
    keys_in_index: u64,
}

impl Breakdown {
    /// Adds up what the workers' [`AreaCounter`]s gave to a sorter.
    pub fn of(sorter: Sorter, keys_in_index: u64) -> Result<Breakdown> {
        let mut breakdown = Breakdown {
            keys_in_index,
            ..Breakdown::default()
        };
        let mut area = Area::default();
        sorter.finish()?.each(|name, value| {
            if name != area.name {
                breakdown.add(std::mem::take(&mut area));
                area.name = name.to_vec();
            }
            let counts = AreaCounts::read(value);
            area.entries += counts.entries;
            area.lost += counts.lost;
            area.is_location |= counts.is_location;
            Ok(())
        })?;
        breakdown.add(area);
        Ok(breakdown)
    }

    /// Areas come in the order of their names, so a host comes before its folders.
    fn add(&mut self, area: Area) {
        if area.lost == 0 {
            return;
        }
        let is_on_emptied_host = self
            .emptied
            .last()
            .is_some_and(|host| area.is_folder_on(host));
        self.may_be_emptied |= area.may_be_emptied();
        // The limit on the share speaks for an area that is the whole index.
        if area.is_large_and_emptied()
            && area.entries < self.keys_in_index
            && !is_on_emptied_host
            && self.emptied.len() < MOST_EMPTIED_NAMED
        {
            self.emptied.push(area.clone());
        }
        let comes_first = |listed: &Area| listed.cmp_by_loss(&area).is_le();
        let position = self.areas.partition_point(comes_first);
        self.areas.insert(position, area);
        self.areas.truncate(MOST_LISTED_AREAS);
    }
}

#[cfg(test)]
mod tests {
    fn areas(key: &str) -> Vec<&str> {
        let areas = super::areas_of(key.as_bytes());
        let names = [areas.outer, areas.inner].into_iter().flatten();
        names.map(|name| str::from_utf8(name).unwrap()).collect()
    }

    #[test]
    fn keys_fall_into_hosts_folders_or_prefixes() {
        assert_eq!(
            areas("https://x.example/docs/a/b"),
            ["x.example", "x.example/docs/"]
        );
        assert_eq!(areas("https://x.example/page?to=/a"), ["x.example"]);
        assert_eq!(areas("/srv/a/b"), ["/srv/"]);
        assert_eq!(areas("./help/a/b"), ["./help/"]);
        assert_eq!(areas(r"C:\help\a"), [r"C:\help\"]);
        assert_eq!(areas("user-17"), ["user-"]);
        assert_eq!(areas("doc12"), ["doc"]);
        assert_eq!(areas("af09"), ["a"]);
        assert_eq!(areas("é1"), ["é"]);
    }
}
