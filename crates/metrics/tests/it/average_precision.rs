use dsgseg_corpus::Segmentation;
use dsgseg_metrics::{AveragePrecision, Difference, Paired, Summary};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::Deserialize;

use crate::{assert_close, lengths};

fn score(references: &[Segmentation], probabilities: &[Vec<f32>]) -> AveragePrecision {
    AveragePrecision::of(&references.iter().collect::<Vec<_>>(), probabilities)
}

#[test]
fn it_matches_scikit_learn_with_and_without_ties() {
    #[derive(Deserialize)]
    struct Case {
        references: Vec<Segmentation>,
        probabilities: Vec<Vec<f32>>,
        ap: f64,
    }
    let lines: Vec<&str> = include_str!("../fixtures/sklearn.jsonl").lines().collect();
    assert_eq!(lines.len(), 100);
    for line in lines {
        let case: Case = serde_json::from_str(line).unwrap();
        assert_close(score(&case.references, &case.probabilities).value, case.ap, 1e-9);
    }
}

#[test]
fn equal_probabilities_give_the_share_of_boundaries_and_no_boundary_gives_zero() {
    assert_close(score(&[lengths(&[2, 3])], &[vec![0.0; 4]]).value, 25.0, 1e-9);
    assert_eq!(score(&[lengths(&[5])], &[vec![0.5; 4]]).value, 0.0);
}

/// How far a system's skill strays, by seed and by document.
#[derive(Clone, Copy, Debug)]
struct Noise {
    seeds: f32,
    documents: f32,
}

struct Simulation(Xoshiro256PlusPlus);

impl Simulation {
    /// Roughly normal, with a deviation of 1.
    fn normal(&mut self) -> f32 {
        let (a, b, c): (f32, f32, f32) = self.0.random();
        2.0 * (a + b + c - 1.5)
    }

    /// Documents of unequal lengths.
    fn references(&mut self, documents: usize) -> Vec<Segmentation> {
        let mut references = Vec::new();
        for _ in 0..documents {
            let segments = self.0.random_range(1..=5);
            let sizes: Vec<usize> = (0..segments).map(|_| self.0.random_range(1..=7)).collect();
            references.push(lengths(&sizes));
        }
        references
    }

    /// One system's scores, as `[seed][document][gap]`. All systems are equally good on average.
    fn system(&mut self, references: &[Segmentation], noise: Noise) -> Vec<Vec<Vec<f32>>> {
        let mut shared = Vec::new();
        for reference in references {
            let skill = 1.2 + noise.documents * self.normal();
            let mut scores = Vec::new();
            for is_boundary in reference.gaps() {
                let lift = if is_boundary { skill } else { 0.0 };
                scores.push((is_boundary, lift + self.normal()));
            }
            shared.push(scores);
        }
        let mut seeds = Vec::new();
        for _ in 0..3 {
            let luck = noise.seeds * self.normal();
            let of_gap = |&(is_cut, score): &(bool, f32)| if is_cut { score + luck } else { score };
            seeds.push(shared.iter().map(|gaps| gaps.iter().map(of_gap).collect()).collect());
        }
        seeds
    }
}

#[test]
fn influence_gives_the_variance_of_really_leaving_each_document_out() {
    let mut simulation = Simulation(Xoshiro256PlusPlus::seed_from_u64(0));
    let references = simulation.references(60);
    let scores = simulation.system(&references, Noise { seeds: 0.0, documents: 0.5 }).remove(0);
    let whole = score(&references, &scores).estimate();
    let mut exact = Vec::new();
    for document in 0..references.len() {
        let (mut references, mut scores) = (references.clone(), scores.clone());
        references.remove(document);
        scores.remove(document);
        exact.push(59.0 * (whole.value - score(&references, &scores).value));
    }
    let deviation = |values: Vec<f64>| Summary::of(values).unwrap().deviation.unwrap();
    let errors = exact.iter().zip(&whole.influence).map(|(exact, ours)| exact - ours).collect();
    assert!(deviation(errors) < 0.1 * deviation(exact));
}

#[test]
fn the_interval_covers_whatever_the_noise_comes_from() {
    const EXPERIMENTS: usize = 600;
    let of_documents = Noise { seeds: 0.0, documents: 0.5 };
    let of_both = Noise { seeds: 0.2, documents: 0.5 };
    let of_seeds = Noise { seeds: 0.5, documents: 0.0 };
    for (documents, noise) in [(20, of_documents), (60, of_both), (60, of_seeds)] {
        let mut simulation = Simulation(Xoshiro256PlusPlus::seed_from_u64(1));
        let mut covered = 0;
        for _ in 0..EXPERIMENTS {
            let references = simulation.references(documents);
            let mut system = || {
                let seeds = simulation.system(&references, noise);
                seeds.iter().map(|scores| score(&references, scores).estimate()).collect()
            };
            let paired = Paired { first: system(), second: system() };
            let (low, high) = Difference::of(&[paired], [false; 2]).uncertainty.unwrap().interval;
            covered += usize::from(low <= 0.0 && 0.0 <= high);
        }
        let coverage = 100.0 * covered as f64 / EXPERIMENTS as f64;
        println!("{documents} documents, {noise:?}: {coverage:.1}%");
        assert!((92.0..=98.0).contains(&coverage), "{documents} documents, {noise:?}: {coverage}%");
    }
}
