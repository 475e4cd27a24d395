use fastrand::Rng;

use super::nearest::{Dated, nearest_first};
use super::{read_keys, write_keys};

/// 17 March 2026.
const DAY: i32 = 20_529;

fn share_a_key(description: &str, reference: &str) -> bool {
    let keys_of = |texts: [&str; 2]| {
        let mut bytes = Vec::new();
        write_keys(texts.into_iter().map(str::as_bytes), 0, DAY, &mut bytes);
        read_keys(&bytes).map(|key| key.hash).collect::<Vec<u64>>()
    };
    let of_reference = keys_of(["", reference]);
    keys_of([description, ""])
        .iter()
        .any(|key| of_reference.contains(key))
}

#[test]
fn a_reference_is_found_by_its_core() {
    for (description, reference) in [
        ("paid inv0042, thanks", "INV-0042"),
        ("/ROC/ 88123/URI", "SI88123"),
        ("TRN*1*0077120*", "77120"),
        ("void of 4527V", "CHK-4527"),
        ("Rechnung Nr.4524", "RE 4524"),
        ("RE20260042", "RE-2026-0042"),
        ("301,302,303", "SI-302"),
        ("№8812", "8812"),
        ("for (A7)", "a7"),
        ("CHEQUE 2026", "2026"),
        ("ch_3Nx8Yz2eZv9", "3nx8yz2ezv9"),
    ] {
        assert!(share_a_key(description, reference), "{description}");
    }
}

#[test]
fn days_years_dates_and_amounts_are_no_references() {
    for (description, reference) in [
        ("CARD 17 MAR", "17"),
        ("Rent for 2026", "2026"),
        ("ON 2026-03-15", "INV-2026"),
        ("POS 150326", "150326"),
        ("20260316", "20260316"),
        ("Salary 202603", "202603"),
        ("USD 1,234.50 at 0.91", "234"),
        ("EUR125,00", "125"),
        ("INV-1041", "INV-104"),
    ] {
        assert!(!share_a_key(description, reference), "{description}");
    }
}

#[test]
fn pairs_are_as_near_as_those_of_taking_the_nearest_again_and_again() {
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        // Ties go to the earlier row, here as there.
        let days = (0..14).map(|power| 1 << power);
        let mut days: Vec<i32> = days
            .map(|day| if rng.bool() { day } else { -3 * day })
            .collect();
        days.sort_unstable();
        let dated = |day| Dated {
            day,
            is_in_first_half: rng.bool(),
        };
        let rows: Vec<Dated> = days.into_iter().map(dated).collect();

        let mut all_pairs = Vec::new();
        for later in 0..rows.len() {
            for earlier in 0..later {
                if rows[earlier].is_in_first_half != rows[later].is_in_first_half {
                    all_pairs.push((rows[later].day - rows[earlier].day, [earlier, later]));
                }
            }
        }
        all_pairs.sort_unstable();
        let mut expected: Vec<[usize; 2]> = Vec::new();
        for (_, pair) in all_pairs {
            if !expected.as_flattened().iter().any(|row| pair.contains(row)) {
                expected.push(pair);
            }
        }
        assert_eq!(nearest_first(&rows), expected, "seed {seed}");
    }
}
