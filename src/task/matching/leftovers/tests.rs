use fastrand::Rng;

use super::sum_search::{MOST_PARTS, subsets_with_sum};
use crate::task::matching::reason::with_swapped_digits;

#[test]
fn the_search_for_sums_finds_what_trying_every_subset_does() {
    for seed in 0..500 {
        let mut rng = Rng::with_seed(seed);
        let sizes: Vec<i128> = (0..rng.usize(0..11)).map(|_| rng.i128(-50..300)).collect();
        let sum = rng.i128(0..700);
        let mut expected = Vec::new();
        for set in 0..1u32 << sizes.len() {
            let parts: Vec<usize> = (0..sizes.len()).filter(|at| set >> at & 1 == 1).collect();
            let total: i128 = parts.iter().map(|&part| sizes[part]).sum();
            if total == sum && (2..=MOST_PARTS).contains(&parts.len()) {
                expected.push(parts);
            }
        }
        let found = subsets_with_sum(&sizes, sum);
        assert_eq!(found.len(), expected.len().min(4), "seed {seed}");
        assert!(
            found.iter().all(|parts| expected.contains(parts)),
            "seed {seed}"
        );
    }
}

#[test]
fn digits_are_swapped_as_they_would_be_in_writing() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..500 {
        let units = rng.i128(-2_000_000..2_000_000);
        let digits = units.abs().to_string().into_bytes();
        let mut expected = Vec::new();
        for position in (1..digits.len()).rev() {
            let mut swapped = digits.clone();
            swapped.swap(position - 1, position);
            if swapped != digits && swapped[0] != b'0' {
                let size: i128 = String::from_utf8(swapped).unwrap().parse().unwrap();
                expected.push(size * units.signum());
            }
        }
        assert_eq!(with_swapped_digits(units).collect::<Vec<_>>(), expected);
    }
}
