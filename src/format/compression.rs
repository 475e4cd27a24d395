//! Undoes gzip and zstd.

use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::GzDecoder;

use crate::budget::KIB;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Compression {
    None,
    Gzip,
    Zstd,
}

impl Compression {
    pub fn of(magic: [u8; 4]) -> Compression {
        match magic {
            [0x1F, 0x8B, ..] => Compression::Gzip,
            [0x28, 0xB5, 0x2F, 0xFD] => Compression::Zstd,
            // A skippable frame, with which parallel compressors start.
            [0x50..=0x5F, 0x2A, 0x4D, 0x18] => Compression::Zstd,
            _ => Compression::None,
        }
    }

    /// `zstd_window_log` is the base 2 logarithm of the largest window that the budget allows.
    pub fn unpack<'a>(
        self,
        stored: impl Read + Send + 'a,
        zstd_window_log: u32,
    ) -> io::Result<Box<dyn Read + Send + 'a>> {
        match self {
            Compression::None => Ok(Box::new(stored)),
            Compression::Gzip => {
                let member = GzDecoder::new(BufReader::with_capacity(32 * KIB, stored));
                Ok(Box::new(GzipMembers(Some(member))))
            }
            Compression::Zstd => {
                let mut decoder = zstd::Decoder::new(stored)?;
                decoder.window_log_max(zstd_window_log)?;
                Ok(Box::new(decoder))
            }
        }
    }
}

/// The members of a gzip file, one after the other. Unlike flate2's own reader of several members,
/// it passes over the zeros with which tapes and block transfers pad a file.
struct GzipMembers<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Read for GzipMembers<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let read = member.read(out)?;
            if read > 0 || out.is_empty() {
                return Ok(read);
            }
            let has_more = skip_zeros(member.get_mut())?;
            let rest = self.0.take().filter(|_| has_more);
            self.0 = rest.map(|member| GzDecoder::new(member.into_inner()));
        }
        Ok(0)
    }
}

/// Returns whether anything follows the zeros.
fn skip_zeros(stored: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let bytes = stored.fill_buf()?;
        let zeros = bytes.iter().take_while(|byte| **byte == 0).count();
        if zeros == 0 {
            return Ok(!bytes.is_empty());
        }
        stored.consume(zeros);
    }
}
