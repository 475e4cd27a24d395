//! Tells a number from the noise that a spreadsheet's binary arithmetic leaves in it.

use crate::value::KEPT_DIGITS;

/// Noise fills all of a number's digits, so a number that ends within this many has none.
const MOST_DIGITS_WITHOUT_NOISE: usize = 12;

/// Cents are never noise, even under a format that hides them.
const LEAST_DECIMALS: usize = 2;

/// How many real decimals a noisy number may have beyond those that are shown.
const MOST_HIDDEN_DECIMALS: usize = 3;

/// Noise is below this part of the last real decimal. Subtracting amounts in the hundreds of
/// millions leaves less in the cents.
const NOISE_PER_LAST_DECIMAL: f64 = 1e-5;

/// Returns the number that was meant: 0.3 for 0.1 + 0.2, but 1.125 for 1.125 however it is shown.
pub fn without_noise(number: f64, shown_decimals: usize) -> f64 {
    let least_decimals = shown_decimals.max(LEAST_DECIMALS);
    if round_to_decimals(number, LEAST_DECIMALS) == number {
        return number;
    }
    let kept = to_kept_digits(number);
    if round_to_digits(kept, MOST_DIGITS_WITHOUT_NOISE) == kept {
        return kept;
    }
    for decimals in least_decimals..=least_decimals + MOST_HIDDEN_DECIMALS {
        let rounded = round_to_decimals(kept, decimals);
        let most_noise = NOISE_PER_LAST_DECIMAL / 10f64.powi(decimals as i32);
        if (kept - rounded).abs() < most_noise {
            return rounded;
        }
    }
    kept
}

/// Rounds a number to the digits that a spreadsheet keeps.
pub fn to_kept_digits(number: f64) -> f64 {
    round_to_digits(number, KEPT_DIGITS)
}

// Rounding goes through text, since multiplying by a power of ten would add noise of its own.
fn round_to_decimals(number: f64, decimals: usize) -> f64 {
    if number.fract() == 0.0 {
        return number;
    }
    format!("{number:.decimals$}").parse().unwrap_or(number)
}

fn round_to_digits(number: f64, digits: usize) -> f64 {
    let decimals = digits - 1;
    format!("{number:.decimals$e}").parse().unwrap_or(number)
}
