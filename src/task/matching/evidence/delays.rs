//! How many days after the ledger the bank has a payment.

/// Returns the share of payments with a delay, in books of which nothing is known.
pub fn usual_chance(days: i32) -> f64 {
    let far = f64::from(days.abs() - 7);
    match days {
        0 => 0.40,
        1 => 0.14,
        2 => 0.09,
        3 => 0.06,
        4..=7 => 0.018,
        8.. => 0.005 * (-far / 22.0).exp(),
        -1 => 0.045,
        -2 => 0.025,
        -3 => 0.018,
        -7..=-4 => 0.005,
        _ => 0.0012 * (-far / 12.0).exp(),
    }
}

/// The delays of some sure pairs.
#[derive(Default)]
pub struct Delays {
    sorted_days: Vec<i32>,
}

impl Delays {
    /// Adds a delay. [`Delays::sort`] must follow the last.
    pub fn push(&mut self, days: i32) {
        self.sorted_days.push(days);
    }

    pub fn sort(&mut self) {
        self.sorted_days.sort_unstable();
    }

    pub fn median(&self) -> Option<i32> {
        self.sorted_days.get(self.sorted_days.len() / 2).copied()
    }

    /// Returns how many delays are within `radius` of `days`, leaving out one of `left_out`.
    fn count_within(&self, days: i32, radius: i32, left_out: Option<i32>) -> usize {
        let start = self
            .sorted_days
            .partition_point(|&other| other < days - radius);
        let count = self.sorted_days[start..].partition_point(|&other| other <= days + radius);
        let is_left_out = left_out.is_some_and(|other| (other - days).abs() <= radius);
        count.saturating_sub(is_left_out.into())
    }

    pub fn count_near(&self, days: i32, left_out: Option<i32>) -> usize {
        self.count_within(days, radius_of(days), left_out)
    }

    /// Returns the share of payments with a delay. `expected` is what it would be without these
    /// delays, and counts for as much as `strength` of them.
    pub fn chance(&self, days: i32, left_out: Option<i32>, expected: f64, strength: f64) -> f64 {
        let count = self
            .sorted_days
            .len()
            .saturating_sub(left_out.is_some().into()) as f64;
        let radius = radius_of(days);
        let exactly = self.count_within(days, 0, left_out) as f64;
        let nearby = self.count_near(days, left_out) as f64 / f64::from(2 * radius + 1);
        // A few pairs say little about the very day. Many say which days never occur.
        let share_of_nearby = 0.02 + 8.0 * f64::from(radius) / (count + 16.0 * f64::from(radius));
        let seen = (1.0 - share_of_nearby) * exactly + share_of_nearby * nearby;
        (seen + strength * expected) / (count + strength)
    }
}

/// Long delays vary more than short ones.
pub fn radius_of(days: i32) -> i32 {
    1 + days.abs() / 4
}
