//! How often the 95% interval holds the true difference, in simulated experiments.

use dsgseg_corpus::Segmentation;
use dsgseg_metrics::{Counts, Difference};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::lengths;
use crate::scipy::paired;

const EXPERIMENTS: usize = 2000;
const DOCUMENTS: usize = 100;
/// A document has this many sentences and two segments.
const SENTENCES: usize = 200;
/// Each system is expected to misplace the boundary by this many sentences, so they truly tie.
const USUAL_MISS: f64 = 25.0;

/// The standard deviations of a miss, in sentences.
#[derive(Clone, Copy, Debug)]
struct Noise {
    seeds: f64,
    documents: f64,
    interaction: f64,
}

/// The percentage of experiments whose interval holds zero.
fn coverage(seeds: usize, noise: Noise) -> f64 {
    let half = SENTENCES / 2;
    let cut_at = |at: usize| -> Segmentation { lengths(&[at, SENTENCES - at]) };
    // Pk grows in step with the miss, up to the window's width.
    let by_miss: Vec<_> = (0..=half / 2)
        .map(|miss| Counts::of(&cut_at(half), &cut_at(half + miss)).unwrap())
        .collect();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seeds as u64);
    // Box and Muller's transform.
    let mut normal = |deviation: f64| {
        let (radius, turn): (f64, f64) = random.random();
        deviation * (-2.0 * (1.0 - radius).ln()).sqrt() * (std::f64::consts::TAU * turn).cos()
    };
    let mut system = || -> Vec<Vec<Counts>> {
        let documents: Vec<_> = (0..DOCUMENTS).map(|_| normal(noise.documents)).collect();
        let mut results = Vec::new();
        for _ in 0..seeds {
            let seed = normal(noise.seeds);
            let counts = documents.iter().map(|document| {
                let miss = USUAL_MISS + seed + document + normal(noise.interaction);
                by_miss[(miss.round() as usize).min(by_miss.len() - 1)]
            });
            results.push(counts.collect());
        }
        results
    };
    let mut covered = 0;
    for _ in 0..EXPERIMENTS {
        let (first, second) = (system(), system());
        let found = Difference::of(&[paired(&first, &second)], [false; 2]);
        let uncertainty = found.uncertainty.unwrap();
        let holds_zero = (uncertainty.interval.0..=uncertainty.interval.1).contains(&0.0);
        assert_eq!(holds_zero, uncertainty.p >= 0.05, "{found:?}");
        covered += usize::from(holds_zero);
    }
    100.0 * covered as f64 / EXPERIMENTS as f64
}

#[test]
fn the_interval_covers_whatever_the_noise_comes_from() {
    // In the last, seeds and documents move the mean of three seeds about equally.
    for noise in [
        Noise { seeds: 4.0, documents: 0.0, interaction: 0.0 },
        Noise { seeds: 0.0, documents: 6.0, interaction: 0.0 },
        Noise { seeds: 1.0, documents: 6.0, interaction: 3.0 },
    ] {
        for seeds in [3, 5] {
            let found = coverage(seeds, noise);
            println!("{seeds} seeds, {noise:?}: {found:.1}%");
            assert!((92.0..=98.0).contains(&found), "{seeds} seeds, {noise:?}: {found}%");
        }
    }
}
