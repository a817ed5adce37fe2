//! Numbers that depend on a word's spelling alone, and are the same on every machine.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use sha2::{Digest, Sha256};

/// Names the rule of [`fill_at_random`]. Saved models depend on that rule, so it cannot change.
pub(crate) const IDENTITY: &str = "hashed-1";

/// Fills `row` with numbers drawn evenly from [-1, 1), seeded by the word.
pub(crate) fn fill_at_random(word: &str, row: &mut [f32]) {
    let mut random = Xoshiro256PlusPlus::from_seed(digest(word));
    for value in row {
        // From raw bits, because `rand` may change how it makes floats.
        *value = (random.next_u64() >> 40) as f32 / (1 << 23) as f32 - 1.0;
    }
}

/// A 96-bit hash of a word. Even among 10⁸ words, the odds of a collision are under 10⁻¹³.
pub(crate) fn key(word: &str) -> u128 {
    let mut key = [0; 16];
    key[4..].copy_from_slice(&digest(word)[..12]);
    u128::from_be_bytes(key)
}

fn digest(word: &str) -> [u8; 32] {
    Sha256::digest(word).into()
}
