//! Names of people and firms, and what banks do to them.

use fastrand::Rng;

/// Returns every pair of a word from each list, in a random order. Spaces separate the words.
///
/// Names made of such pairs are all different, but each shares either word with several others.
pub fn shuffled_pairs(
    rng: &mut Rng,
    firsts: &'static str,
    seconds: &'static str,
) -> Vec<(&'static str, &'static str)> {
    let mut pairs = Vec::new();
    for first in firsts.split(' ') {
        for second in seconds.split(' ') {
            pairs.push((first, second));
        }
    }
    rng.shuffle(&mut pairs);
    pairs
}

/// Returns a name as a bank's field holds it: upper case, with no accents, stops or apostrophes.
pub fn bank_spelling(name: &str, width: usize) -> String {
    let mut spelled = String::new();
    for character in name.to_uppercase().chars() {
        match character {
            '.' | '\'' => {}
            'Á' | 'Ä' | 'Å' => spelled.push('A'),
            'Ç' | 'Č' => spelled.push('C'),
            'É' | 'È' => spelled.push('E'),
            'Í' => spelled.push('I'),
            'Ñ' => spelled.push('N'),
            'Ó' | 'Ô' | 'Ö' | 'Ø' => spelled.push('O'),
            'Ř' => spelled.push('R'),
            'Ú' | 'Ü' => spelled.push('U'),
            _ => spelled.push(character),
        }
    }
    let cut: String = spelled.chars().take(width).collect();
    cut.trim_end().to_owned()
}
