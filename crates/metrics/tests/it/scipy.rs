use dsgseg_corpus::Segmentation;
use dsgseg_metrics::{Comparison, Counts, Difference, Metric, Paired, Summary};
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
    p_tolerance: f64,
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

fn paired<'a>(first: &'a [Vec<Counts>], second: &'a [Vec<Counts>]) -> Paired<'a> {
    Paired {
        first: first.iter().map(Vec::as_slice).collect(),
        second: second.iter().map(Vec::as_slice).collect(),
    }
}

#[track_caller]
fn assert_matches(found: &Difference, expected: &Expected) {
    assert_close(found.estimate, expected.estimate, 1e-9);
    // The two sides draw different resamples. Each end's standard error is about 0.7% of the width.
    let noise = 0.03 * (expected.interval.1 - expected.interval.0);
    assert_close(found.interval.0, expected.interval.0, noise);
    assert_close(found.interval.1, expected.interval.1, noise);
    assert_close(found.p, expected.p, expected.p_tolerance);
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
        let comparison = Comparison::of(&corpora, Metric::Pk);
        assert_eq!(comparison.corpora.len(), case.differences.len());
        for (found, expected) in comparison.corpora.iter().zip(&case.differences) {
            assert_matches(found, expected);
        }
        assert_matches(&comparison.mean, &case.mean);
        assert_eq!(comparison, Comparison::of(&corpora, Metric::Pk));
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
    let none = Difference { estimate: 0.0, interval: (0.0, 0.0), p: 1.0 };
    assert_eq!(Comparison::of(&[paired(&seeds, &seeds)], Metric::Pk).corpora, [none]);
}

#[test]
fn a_ratio_is_tested_by_swapping_whole_documents() {
    // Precision is 1 of 1 and 1 of 3 against 0 of 1 and 1 of 1: 50 against 50, whereas swapping
    // either document alone gives 25 against 100. So every swap is at least as extreme.
    let count = |predicted: &[usize]| Counts::of(&lengths(&[3, 3]), &lengths(predicted)).unwrap();
    let first = [vec![count(&[3, 3]), count(&[1, 2, 1, 2])]];
    let second = [vec![count(&[2, 4]), count(&[3, 3])]];
    let compare = |metric| Comparison::of(&[paired(&first, &second)], metric).mean;
    assert_eq!((compare(Metric::Precision).estimate, compare(Metric::Precision).p), (0.0, 1.0));
    assert_eq!(compare(Metric::Recall).estimate, 50.0);
}
