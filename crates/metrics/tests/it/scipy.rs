use dsgseg_corpus::Segmentation;
use dsgseg_metrics::{Counts, Difference, Metric, Paired, Summary, Uncertainty};
use serde::Deserialize;

use crate::{assert_close, lengths};

#[derive(Deserialize)]
struct Case {
    corpora: Vec<Corpus>,
    differences: Vec<Expected>,
    mean: Expected,
}

#[derive(Deserialize)]
struct Corpus {
    references: Vec<Segmentation>,
    first: Vec<Vec<Segmentation>>,
    second: Vec<Vec<Segmentation>>,
    first_mean: f64,
    first_deviation: f64,
    first_median: f64,
}

#[derive(Deserialize)]
struct Expected {
    estimate: f64,
    interval: (f64, f64),
    p: f64,
}

impl Corpus {
    fn count(&self, seeds: &[Vec<Segmentation>]) -> Vec<Vec<Counts>> {
        let count = |(reference, predicted)| Counts::of(reference, predicted).unwrap();
        (seeds.iter()).map(|seed| self.references.iter().zip(seed).map(count).collect()).collect()
    }
}

fn cases() -> Vec<Case> {
    (include_str!("../fixtures/scipy.jsonl").lines())
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// Two systems' Pk, from their counts as `[seed][document]`.
pub(crate) fn paired(first: &[Vec<Counts>], second: &[Vec<Counts>]) -> Paired {
    let estimates = |seeds: &[Vec<Counts>]| {
        seeds.iter().map(|counts| Metric::Pk.estimate(counts).unwrap()).collect()
    };
    Paired { first: estimates(first), second: estimates(second) }
}

#[track_caller]
fn assert_matches(found: &Difference, expected: &Expected) {
    assert_close(found.estimate, expected.estimate, 1e-9);
    let Uncertainty { interval, p } = found.uncertainty.unwrap();
    assert_close(interval.0, expected.interval.0, 1e-6);
    assert_close(interval.1, expected.interval.1, 1e-6);
    assert_close(p, expected.p, 1e-9);
}

#[test]
fn intervals_and_p_values_match() {
    let cases = cases();
    assert_eq!(cases.len(), 4);
    for case in cases {
        let counts: Vec<_> = (case.corpora.iter())
            .map(|corpus| (corpus.count(&corpus.first), corpus.count(&corpus.second)))
            .collect();
        let corpora: Vec<_> = counts.iter().map(|(a, b)| paired(a, b)).collect();
        let compare = |corpora| Difference::of(corpora, [false; 2]);
        assert_eq!(corpora.len(), case.differences.len());
        for (corpus, expected) in corpora.chunks(1).zip(&case.differences) {
            assert_matches(&compare(corpus), expected);
        }
        assert_matches(&compare(&corpora), &case.mean);
    }
}

#[test]
fn summaries_match() {
    for corpus in cases().iter().flat_map(|case| &case.corpora) {
        let seeds = corpus.count(&corpus.first).into_iter();
        let summary = Summary::of(seeds.map(|seed| seed.into_iter().sum::<Counts>().pk())).unwrap();
        assert_close(summary.mean, corpus.first_mean, 1e-9);
        assert_close(summary.deviation.unwrap(), corpus.first_deviation, 1e-9);
        assert_close(summary.median, corpus.first_median, 1e-9);
    }
    assert_eq!(Summary::of([]), None);
    assert_eq!(Summary::of([3.0]).unwrap().deviation, None);
}

#[test]
fn a_model_does_not_differ_from_itself() {
    let counts = Counts::of(&lengths(&[6, 3, 4]), &lengths(&[4, 4, 5])).unwrap();
    let seeds = [vec![counts; 30]];
    let compare = |are_deterministic| Difference::of(&[paired(&seeds, &seeds)], are_deterministic);
    assert_eq!(compare([true; 2]).uncertainty, Some(Uncertainty { interval: (0.0, 0.0), p: 1.0 }));
    // One seed says nothing of how much the next would differ.
    assert_eq!(compare([true, false]), Difference { estimate: 0.0, uncertainty: None });
}
