use dsgseg_corpus::Segmentation;
use dsgseg_metrics::{Counts, Error, Metric};

use crate::{assert_close, lengths};

/// Reference, hypothesis, windows, Pk errors, WindowDiff errors and Boundary Similarity.
type Case = (Segmentation, Segmentation, u32, u32, u32, f64);

fn count(reference: &[usize], predicted: &[usize]) -> Counts {
    Counts::of(&lengths(reference), &lengths(predicted)).unwrap()
}

#[test]
fn a_thousand_random_cases_match_alone_and_as_a_corpus() {
    let cases: Vec<Case> = (include_str!("../fixtures/segeval.jsonl").lines())
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!(cases.len(), 1000);
    let percent = |errors: u32, windows: u32| 100.0 * f64::from(errors) / f64::from(windows);
    let mut corpus = Counts::default();
    for (reference, predicted, windows, pk, windowdiff, similarity) in &cases {
        let counts = Counts::of(reference, predicted).unwrap();
        assert_close(counts.pk(), percent(*pk, *windows), 1e-9);
        assert_close(counts.windowdiff(), percent(*windowdiff, *windows), 1e-9);
        assert_close(counts.boundary_similarity(), 100.0 * similarity, 1e-9);
        corpus = corpus + counts;
    }
    let windows = cases.iter().map(|case| case.2).sum();
    let errors = cases.iter().map(|case| case.3).sum();
    assert_close(corpus.pk(), percent(errors, windows), 1e-9);
    assert_eq!(corpus.scores().documents, 1000);
}

#[test]
fn boundaries_match_only_exactly() {
    // True cuts after sentences 2, 5 and 9; predicted after 2 and 6.
    let counts = count(&[2, 3, 4, 2], &[2, 4, 5]);
    assert_close(counts.precision(), 50.0, 1e-9);
    assert_close(counts.recall(), 100.0 / 3.0, 1e-9);
    assert_close(counts.f1(), 40.0, 1e-9);
    assert_eq!(counts.cuts(), [1, 1, 1, 0]);
    assert_close(counts.cut_rate(), 20.0, 1e-9);
    assert_close(counts.true_cut_rate(), 30.0, 1e-9);
}

#[test]
fn nothing_to_count_scores_zero() {
    for counts in [Counts::default(), count(&[1], &[1]), count(&[2], &[1, 1])] {
        let scores = counts.scores();
        assert_eq!([scores.pk, scores.windowdiff, scores.f1], [0.0; 3]);
        assert_eq!([scores.precision, scores.recall], [0.0; 2]);
    }
}

#[test]
fn the_mean_over_documents_skips_those_without_windows() {
    let documents = [count(&[6, 3, 4], &[4, 4, 5]), count(&[3, 3], &[3, 3]), count(&[1, 1], &[2])];
    assert_close(Metric::DocumentPk.of(&documents).unwrap(), 300.0 / 11.0, 1e-9);
    assert_close(documents.into_iter().sum::<Counts>().pk(), 40.0, 1e-9);
}

#[test]
fn unequal_lengths_are_refused() {
    let expected = Error::Lengths { reference: 5, predicted: 4 };
    assert_eq!(Counts::of(&lengths(&[2, 3]), &lengths(&[4])), Err(expected));
}
