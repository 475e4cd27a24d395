//! How much each host, folder or ID prefix loses. A failed crawl shows as one that loses all.

use std::cmp::Ordering;

use foldhash::HashMap;

use crate::engine::wire::{self, Reader};
use crate::engine::{Sink, SortWriter, Sorter};
use crate::error::Result;
use crate::value::words::{counted, excerpt};

/// A loss of up to this many entries is never held for its share.
pub const MOST_UNGUARDED: u64 = 100;
const MOST_LISTED: usize = 200;

/// The areas that a key is in, and whether they are places (a host, a top folder) or mere prefixes.
#[inline]
pub fn areas_of(key: &[u8]) -> ([Option<&[u8]>; 2], bool) {
    let scheme = key
        .iter()
        .take_while(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte))
        .count();
    let end = |text: &[u8], from: usize| {
        memchr::memchr3(b'/', b'?', b'#', &text[from..]).map(|at| from + at)
    };
    if let Some(rest) = key[scheme..].strip_prefix(b"://") {
        let host = end(rest, 0).unwrap_or(rest.len());
        let folder = (rest.get(host) == Some(&b'/'))
            .then(|| end(rest, host + 1))
            .flatten()
            .filter(|at| rest[*at] == b'/');
        return (
            [
                Some(&rest[..host]).filter(|host| !host.is_empty()),
                folder.map(|at| &rest[..=at]),
            ],
            true,
        );
    }
    if let Some(at) = key
        .get(1..)
        .and_then(|rest| memchr::memchr2(b'/', b'\\', rest))
    {
        return ([Some(&key[..at + 2]), None], true);
    }
    let letters = key
        .iter()
        .take_while(|byte| byte.is_ascii_alphabetic())
        .count();
    let length = match key.get(letters) {
        Some(b'-' | b'_' | b':' | b'.' | b'|') if letters > 0 => letters + 1,
        // Hexadecimal IDs start with letters by chance.
        Some(b'0'..=b'9') if !key[..letters].iter().all(u8::is_ascii_hexdigit) => letters,
        _ => key
            .utf8_chunks()
            .next()
            .and_then(|chunk| chunk.valid().chars().next())
            .map_or(0, char::len_utf8),
    };
    ([Some(&key[..length]), None], false)
}

/// What becomes of a key of the index.
#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    Kept,
    Deleted,
}

/// One worker's counts. They go through a sorter, since there may be millions of areas.
pub struct AreaCounter<'s> {
    /// Entries, entries lost, and whether it is a place.
    counts: HashMap<Vec<u8>, [u64; 3]>,
    writer: SortWriter<'s>,
}

impl<'s> AreaCounter<'s> {
    pub fn new(sorter: &'s Sorter) -> AreaCounter<'s> {
        AreaCounter {
            counts: HashMap::default(),
            writer: sorter.writer(),
        }
    }

    pub fn count(&mut self, key: &[u8], fate: Fate) -> Result<()> {
        let is_lost = fate == Fate::Deleted;
        let (areas, is_place) = areas_of(&key[..key.len().min(300)]);
        for area in areas.into_iter().flatten() {
            match self.counts.get_mut(area) {
                Some([entries, lost, _]) => {
                    (*entries, *lost) = (*entries + 1, *lost + u64::from(is_lost))
                }
                None => self
                    .counts
                    .extend([(area.to_vec(), [1, is_lost.into(), is_place.into()])]),
            }
        }
        if self.counts.len() > 2000 {
            self.hand_over()
        } else {
            Ok(())
        }
    }

    fn hand_over(&mut self) -> Result<()> {
        self.counts.drain().try_for_each(|(area, counts)| {
            let mut value = Vec::new();
            counts
                .into_iter()
                .for_each(|count| wire::put_number(&mut value, count));
            self.writer.push(&area, &value)
        })
    }

    pub fn finish(mut self) -> Result<()> {
        self.hand_over().and_then(|()| self.writer.flush())
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Area {
    pub name: Vec<u8>,
    pub entries: u64,
    pub lost: u64,
    pub is_place: bool,
}

impl Area {
    /// By share lost, then by size. Areas too small for a share to mean much come last.
    fn by_loss(&self, other: &Area) -> Ordering {
        let share = |area: &Area, by: &Area| u128::from(area.lost) * u128::from(by.entries);
        (self.entries < 10)
            .cmp(&(other.entries < 10))
            .then(share(other, self).cmp(&share(self, other)))
            .then(other.entries.cmp(&self.entries))
    }
}

/// The areas that lose the largest share, worst first.
#[derive(Debug, Clone, Default)]
pub struct Breakdown {
    pub areas: Vec<Area>,
    /// The first few places that are large and lose everything.
    emptied: Vec<Area>,
}

impl Breakdown {
    pub fn of(counts: Sorter) -> Result<Breakdown> {
        let (mut breakdown, mut area) = (Breakdown::default(), Area::default());
        counts.finish()?.each(|name, value| {
            if name != area.name {
                breakdown.add(std::mem::replace(
                    &mut area,
                    Area {
                        name: name.to_vec(),
                        ..Area::default()
                    },
                ));
            }
            let mut reader = Reader(value);
            area.entries += reader.number();
            area.lost += reader.number();
            area.is_place |= reader.number() == 1;
            Ok(())
        })?;
        breakdown.add(area);
        Ok(breakdown)
    }

    fn add(&mut self, area: Area) {
        let is_inside_known = self.emptied.last().is_some_and(|host| {
            area.name
                .strip_prefix(&host.name[..])
                .is_some_and(|rest| rest.starts_with(b"/"))
        });
        if area.is_place
            && area.lost == area.entries
            && area.entries > MOST_UNGUARDED
            && self.emptied.len() < 3
            && !is_inside_known
        {
            self.emptied.push(area.clone());
        }
        if area.lost > 0 {
            self.areas.insert(
                self.areas
                    .partition_point(|listed| listed.by_loss(&area).is_le()),
                area,
            );
            self.areas.truncate(MOST_LISTED);
        }
    }

    pub fn holds(&self) -> Vec<String> {
        self.emptied
            .iter()
            .map(|area| {
                format!(
                    "it would delete all of {}, {}",
                    excerpt(&area.name),
                    counted(area.entries, "entry")
                )
            })
            .collect()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn keys_fall_into_hosts_folders_or_prefixes() {
        let areas = |key: &str| {
            super::areas_of(key.as_bytes())
                .0
                .map(|area| String::from_utf8_lossy(area.unwrap_or_default()).into_owned())
        };
        assert_eq!(
            areas("https://x.example/docs/a/b"),
            ["x.example", "x.example/docs/"]
        );
        assert_eq!(areas("https://x.example/page?to=/a"), ["x.example", ""]);
        assert_eq!(
            ["/srv/a/b", "user-17", "doc12", "af09", "é1"].map(|key| areas(key)[0].clone()),
            ["/srv/", "user-", "doc", "a", "é"]
        );
    }
}
