//! Makes damaged copies of samples, for tests. `TIEOUT_FUZZ_SECONDS` makes each test go on for
//! that long, and a failure names its seed.

use std::panic::{self, AssertUnwindSafe};
use std::time::Instant;

use fastrand::Rng;

/// Text that means something to one of the readers, and so is likely to mislead it.
const TOKENS: [&str; 44] = [
    "\"",
    "\"\"",
    ",",
    ";",
    "\t",
    "\r",
    "\n",
    "\r\n",
    "\0",
    "\u{feff}",
    "\u{a0}",
    "−",
    "€",
    "(",
    ")",
    "-",
    ".",
    "/",
    ":",
    " ",
    "0",
    "99999999999999999999",
    "E+308",
    "CR",
    "Total",
    "sep=;\n",
    "Mär",
    "T24:00",
    "+14:00",
    "年",
    "<",
    ">",
    "</",
    "&",
    "&#x0;",
    "<![CDATA[",
    "{",
    "}",
    "[",
    "]",
    "\\",
    "null",
    "?20",
    "88,",
];

/// Checks at least `rounds` damaged copies of the samples.
pub fn fuzz(samples: &[&[u8]], rounds: u64, check: impl Fn(&[u8])) {
    let seconds = match std::env::var("TIEOUT_FUZZ_SECONDS") {
        Ok(seconds) => seconds.parse().unwrap(),
        Err(_) => 0,
    };
    let started = Instant::now();
    let mut seed = 0;
    while seed < rounds || started.elapsed().as_secs() < seconds {
        let mut random = Rng::with_seed(seed);
        let mut bytes = random.choice(samples).unwrap().to_vec();
        for _ in 0..random.usize(1..8) {
            damage(&mut bytes, &mut random);
        }
        let checked = panic::catch_unwind(AssertUnwindSafe(|| check(&bytes)));
        assert!(checked.is_ok(), "seed {seed}: {}", bytes.escape_ascii());
        seed += 1;
    }
}

/// Drops, repeats or replaces a stretch of bytes. Most stretches are short.
fn damage(bytes: &mut Vec<u8>, random: &mut Rng) {
    let start = random.usize(..=bytes.len());
    let length = random.usize(..12).pow(random.u32(..3));
    let span = start..bytes.len().min(start + length);
    let replacement = match random.u8(..7) {
        0 => Vec::new(),
        1 => bytes[span.clone()].repeat(random.usize(2..5)),
        2 => span.clone().map(|_| random.u8(..)).collect(),
        // A piece from elsewhere brings the format's own tags to places where they do not belong.
        3 | 4 => {
            let from = random.usize(..=bytes.len());
            bytes[from..bytes.len().min(from + random.usize(..200))].to_vec()
        }
        _ => random.choice(TOKENS).unwrap().into(),
    };
    bytes.splice(span, replacement);
}
