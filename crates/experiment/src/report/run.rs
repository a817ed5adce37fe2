//! One seed of a row, with its folds joined and its documents counted.

use std::borrow::Cow;

use dsgseg_corpus::Segmentation;
use dsgseg_metrics::{Counts, Estimate, Metric, Summary};

use crate::records::{Column, Evaluation, Id, Record, TestSet};

/// A finished seed.
pub(crate) struct Run<'a> {
    pub(crate) seed: Option<u64>,
    /// One for each fold, or a single one.
    pub(crate) parts: Vec<Part<'a>>,
    /// As `[dataset][document]`. On a test set that every fold's model scored whole, a document's
    /// counts are summed over those models, so that the scores are their mean.
    pub(crate) counts: Vec<Vec<Counts>>,
    /// One for each dataset. If every fold's model scored the whole test set, the predictions are
    /// the first fold's.
    pub(crate) evaluations: Vec<Cow<'a, Evaluation>>,
    /// Average precision on each dataset, where the records hold it.
    pub(crate) ap: Vec<Option<Estimate>>,
}

/// One stored run.
pub(crate) struct Part<'a> {
    pub(crate) id: Id,
    pub(crate) record: &'a Record,
    pub(crate) fold: Option<usize>,
}

impl<'a> Run<'a> {
    pub(crate) fn of<'c>(
        seed: Option<u64>,
        parts: Vec<Part<'a>>,
        columns: impl Iterator<Item = (&'c Column, &'c TestSet)>,
    ) -> Self {
        let (mut counts, mut evaluations, mut ap) = (Vec::new(), Vec::new(), Vec::new());
        for (column, test_set) in columns {
            let of_part = |part: &Part<'a>| {
                &part.record.evaluations[column.test_set_for(part.fold).unwrap_or(&test_set.id)]
            };
            let folds: Vec<&Evaluation> = parts.iter().map(of_part).collect();
            let mut joined = Cow::Borrowed(folds[0]);
            if folds.len() > 1 {
                joined.to_mut().threshold_curve = mean_curve(&folds);
            }
            if folds.len() > 1 && !column.folds.is_empty() {
                joined.to_mut().predicted =
                    folds.iter().flat_map(|fold| fold.predicted.clone()).collect();
            }
            let mut own = count(test_set, &joined.predicted);
            for other in folds.iter().skip(1).filter(|_| column.folds.is_empty()) {
                for (sum, more) in own.iter_mut().zip(count(test_set, &other.predicted)) {
                    *sum = *sum + more;
                }
            }
            ap.push(mean_ap(&folds, column));
            counts.push(own);
            evaluations.push(joined);
        }
        Self { seed, parts, counts, evaluations, ap }
    }

    /// Its score on one dataset, if its records allow that metric.
    pub(crate) fn estimate(&self, metric: Metric, dataset: usize) -> Option<Estimate> {
        match metric {
            Metric::AveragePrecision => self.ap[dataset].clone(),
            _ => metric.estimate(&self.counts[dataset]),
        }
    }

    /// The mean over its folds of Pk on the dev set.
    pub(crate) fn dev_pk(&self) -> Option<f64> {
        Some(Summary::of(self.parts.iter().filter_map(|part| part.record.dev_pk()))?.mean)
    }

    /// The seed as text, empty for a model that has none.
    pub(crate) fn seed(&self) -> String {
        self.seed.map_or_else(String::new, |seed| seed.to_string())
    }
}

impl Part<'_> {
    /// The seed of a trained run as text, followed by any fold.
    pub(crate) fn seed(&self) -> String {
        let mut text = self.record.key.seed.map_or_else(String::new, |seed| seed.to_string());
        text.extend(self.fold.map(|fold| format!(" fold {}", fold + 1)));
        text
    }
}

pub(crate) fn count(test_set: &TestSet, predicted: &[Segmentation]) -> Vec<Counts> {
    let pairs = test_set.references.iter().zip(predicted);
    let counts = pairs.map(|(reference, predicted)| Counts::of(reference, predicted));
    counts.collect::<Result<_, _>>().expect("an Output's predictions fit their test sets")
}

/// The mean of the folds' average precisions, weighted by their documents. Their gaps are not ranked
/// together, because one model's probabilities do not compare with another's.
fn mean_ap(folds: &[&Evaluation], column: &Column) -> Option<Estimate> {
    let mut estimates = Vec::new();
    for fold in folds {
        estimates.push(fold.ap.as_ref()?.estimate());
    }
    let documents: usize = estimates.iter().map(|fold| fold.influence.len()).sum();
    let mut mean = Estimate { value: 0.0, influence: Vec::new() };
    for fold in estimates {
        let share = fold.influence.len() as f64 / documents.max(1) as f64;
        mean.value += share * fold.value;
        if column.folds.is_empty() {
            // Every fold's model scored the same documents.
            mean.influence.resize(fold.influence.len(), 0.0);
            for (sum, influence) in mean.influence.iter_mut().zip(fold.influence) {
                *sum += share * influence;
            }
        } else {
            mean.influence.extend(fold.influence);
        }
    }
    Some(mean)
}

/// The mean Pk at each threshold, over one or more folds or seeds.
pub(crate) fn mean_curve(evaluations: &[&Evaluation]) -> Vec<(f32, f64)> {
    let mut curve = evaluations[0].threshold_curve.clone();
    for (step, (_, pk)) in curve.iter_mut().enumerate() {
        let each = evaluations.iter().filter_map(|other| Some(other.threshold_curve.get(step)?.1));
        *pk = Summary::of(each).map_or(*pk, |summary| summary.mean);
    }
    curve
}
