//! Random choices, with the uneven spread that real books have.

use fastrand::Rng;

pub fn chance(rng: &mut Rng, probability: f64) -> bool {
    rng.f64() < probability
}

pub fn pick<'a, T>(rng: &mut Rng, items: &'a [T]) -> &'a T {
    &items[rng.usize(..items.len())]
}

/// Picks an item, and the early ones far more often than the late ones.
pub fn pick_favouring_first<'a, T>(rng: &mut Rng, items: &'a [T]) -> &'a T {
    let position = rng.f64() * rng.f64() * items.len() as f64;
    &items[position as usize]
}

/// Returns an amount between two others, and a small one more often than a large one.
pub fn cents_between(rng: &mut Rng, least: i64, most: i64) -> i64 {
    least + (rng.f64() * rng.f64() * (most - least) as f64) as i64
}

/// Returns a number of exactly this many digits.
pub fn digits(rng: &mut Rng, count: u32) -> i64 {
    rng.i64(10_i64.pow(count - 1)..10_i64.pow(count))
}
