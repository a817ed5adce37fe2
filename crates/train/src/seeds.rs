//! Independent random streams from one seed.

use dsgseg_models::layers::Generator;
use rand::SeedableRng;

/// What a stream is for. Changing how much one of them is used leaves the others as they were.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Initialisation,
    Shuffling,
    Dropout,
    Augmentation,
    StockLayers,
    Subset,
    Weighting,
}

/// Each epoch has streams of its own, so no epoch depends on how much an earlier one drew.
pub(crate) fn stream(seed: u64, purpose: Purpose, epoch: usize) -> Generator {
    let label = (epoch as u64) << 8 | purpose as u64;
    let mut key = [0; 32];
    for (half, number) in key.chunks_mut(16).zip([seed, !label]) {
        rand::Rng::fill_bytes(&mut Generator::seed_from_u64(number), half);
    }
    // The first outputs depend on only part of the state, so the halves are mixed before use.
    let mut generator = Generator::from_seed(key);
    generator.jump();
    generator
}

/// Seeds burn's own generator, which stock layers draw from, before a step. Step 0 is initialisation.
pub(crate) fn backend_seed(seed: u64, step: usize) -> u64 {
    rand::Rng::next_u64(&mut stream(seed, Purpose::StockLayers, step))
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use rand::RngExt;

    use super::*;

    #[test]
    fn seeds_purposes_and_epochs_all_give_different_streams() {
        let mut firsts = HashSet::new();
        for purpose in [Purpose::Initialisation, Purpose::Shuffling, Purpose::Dropout] {
            for (seed, epoch) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
                firsts.insert(stream(seed, purpose, epoch).random::<u64>());
            }
        }
        assert_eq!(firsts.len(), 12);
    }
}
