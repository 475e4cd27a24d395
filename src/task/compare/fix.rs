//! The changes of setting that a comparison's hints can propose.

use crate::value::Amount;

/// One change of setting that would explain many of a comparison's differences.
#[derive(Debug, Clone, PartialEq)]
pub enum Fix {
    /// Leaves this column out.
    Ignore(String),
    IgnoreZeros,
    IgnoreCase,
    /// Reverses the sign of the second source's amounts.
    FlipSign,
    /// Lets this column differ by up to this amount.
    Tolerate(String, Amount),
}
