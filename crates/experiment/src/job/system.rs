//! What makes a run's predictions: a model, or another system's file of cuts or probabilities.

use dsgseg_corpus::datasets::Library;
use dsgseg_corpus::{Document, Segmentation};
use dsgseg_metrics::cuts::{Cuts, Probabilities};
use dsgseg_metrics::decode::least_expected_pk;
use dsgseg_metrics::{Metric, best_threshold, cut_above};
use dsgseg_models::Model;

use crate::config::Invalid;
use crate::corpora::{Slice, Sum};
use crate::input_file::InputFile;
use crate::records::Column;
use crate::{Error, Result};

pub(super) enum System {
    Model(Model),
    Cuts {
        cuts: Cuts,
        invalid: Invalid,
    },
    /// With no threshold, the cuts are those with the least expected Pk.
    Probabilities {
        file: Probabilities,
        fold: Option<usize>,
        threshold: Option<f32>,
    },
}

/// A system's answer for each document of a test set.
#[derive(Default)]
pub(super) struct Answers {
    pub(super) probabilities: Vec<Vec<f32>>,
    pub(super) predicted: Vec<Segmentation>,
    /// If invalid answers are forgiven, their number.
    pub(super) invalid: Option<usize>,
}

impl System {
    pub(super) fn of_cuts(file: &InputFile, invalid: Invalid) -> Result<Self> {
        let cuts = match invalid {
            Invalid::NeverCut => Some(Cuts::read_valid(&file.path)?),
            Invalid::Error => Cuts::read(&file.path, None)?,
        };
        file.unchanged()?;
        let cuts = cuts.ok_or_else(|| {
            let name = &file.name;
            Error::Data(format!(
                "the cuts in {name} are neither JSON nor the CSV of `--predictions`"
            ))
        })?;
        Ok(Self::Cuts { cuts, invalid })
    }

    /// With `dev`, it searches for the threshold that is best there by `metric`, as training does.
    pub(super) fn of_probabilities(
        file: &InputFile,
        fold: Option<usize>,
        dev: Option<&Sum>,
        metric: Metric,
        library: &Library,
    ) -> Result<Self> {
        let mut file = file.open_probabilities()?;
        let Some(dev) = dev else { return Ok(Self::Probabilities { file, fold, threshold: None }) };
        let advice = |error| {
            Error::Data(format!(
                "{error}; the threshold is chosen on dev, whose documents `export --dev` and \
                 `predictions --dev` print, and `decoder = \"expected-pk\"` needs none"
            ))
        };
        let (mut references, mut probabilities) = (Vec::new(), Vec::new());
        for slice in dev.slices() {
            for document in slice.open(library)?.load()? {
                probabilities.push(file.take(&slice.datasets(), fold, &document).map_err(advice)?);
                references.push(document.reference);
            }
        }
        let references: Vec<&Segmentation> = references.iter().collect();
        let (threshold, _) = best_threshold(&references, &probabilities, metric);
        tracing::info!("the best threshold on dev is {threshold}");
        Ok(Self::Probabilities { file, fold, threshold: Some(threshold) })
    }

    /// The answers for `documents`, which are those of `slice`.
    pub(super) fn predict(&mut self, slice: &Slice, documents: &[Document]) -> Result<Answers> {
        let mut answers = Answers::default();
        match self {
            Self::Model(model) => {
                for prediction in model.predict(documents)? {
                    answers.probabilities.push(prediction.probabilities);
                    answers.predicted.push(prediction.segmentation);
                }
            }
            Self::Cuts { cuts, invalid } => {
                answers.invalid = (*invalid == Invalid::NeverCut).then_some(0);
                for document in documents {
                    let taken = cuts.take(Column::heading_of(slice.name()), document);
                    let predicted = match (taken, &mut answers.invalid) {
                        (Ok(predicted), _) => predicted,
                        (Err(_), Some(forgiven)) => {
                            *forgiven += 1;
                            Segmentation::from_gaps(document.reference.gaps().iter().map(|_| false))
                        }
                        (Err(error), None) => {
                            return Err(Error::Data(format!(
                                "{error}; to score such a document as uncut, give the row \
                                 `invalid = \"never-cut\"`"
                            )));
                        }
                    };
                    answers
                        .probabilities
                        .push(predicted.gaps().into_iter().map(f32::from).collect());
                    answers.predicted.push(predicted);
                }
            }
            Self::Probabilities { file, fold, threshold } => {
                for document in documents {
                    let probabilities = file.take(&slice.datasets(), *fold, document)?;
                    answers.predicted.push(match threshold {
                        Some(threshold) => cut_above(&probabilities, *threshold),
                        None => least_expected_pk(&probabilities),
                    });
                    answers.probabilities.push(probabilities);
                }
            }
        }
        Ok(answers)
    }
}
