//! How likely two strangers are to have the same amount.

use crate::value::Amount;

/// The steps to which people round, in hundredths, and the share of amounts that each has.
const STEPS: [(u64, f64); 7] = [
    (1, 0.68),
    (10, 0.03),
    (100, 0.12),
    (500, 0.05),
    (2_500, 0.04),
    (10_000, 0.05),
    (100_000, 0.03),
];
/// The share of prices that end in .99 or .95.
const SHARE_OF_SHOP_PRICES: f64 = 0.03;
/// The sizes of amounts spread over about this many factors of e.
pub const SPREAD_OF_SIZES: f64 = 3.0;
/// Smaller amounts, in hundredths, are no commoner than this one.
const LEAST_SIZE: f64 = 500.0;

/// How common an amount is in these books.
#[derive(Debug, Clone, Copy)]
pub struct Commonness {
    /// How many other pairs would have it.
    pub expected_pairs: f64,
    /// It is round or small, or other rows have it.
    pub is_common: bool,
}

/// Returns the share of all amounts that are just this one, going by its size and roundness.
pub fn chance_of_amount(amount: Amount) -> f64 {
    let hundredths = (amount.abs().to_f64() * 100.0).round() as u64;
    let size = (hundredths as f64).max(LEAST_SIZE);
    let mut width = 0.0;
    for (step, share) in STEPS {
        if hundredths.is_multiple_of(step) {
            width += share * (step as f64).min(size);
        }
    }
    if matches!(hundredths % 100, 95 | 99) {
        width += SHARE_OF_SHOP_PRICES * 100.0;
    }
    width / (size * SPREAD_OF_SIZES)
}
