//! What makes a run's predictions: a model, or another system's file of cuts.

use dsgseg_corpus::{Document, Segmentation};
use dsgseg_metrics::cuts::Cuts;
use dsgseg_models::{Model, Prediction};

use crate::input_file::InputFile;
use crate::{Error, Result};

pub(super) enum System {
    Model(Model),
    Cuts { cuts: Cuts, forgives_invalid: bool },
}

impl System {
    pub(super) fn of_cuts(file: &InputFile, forgives_invalid: bool) -> Result<Self> {
        let cuts = match forgives_invalid {
            true => Some(Cuts::read_valid(&file.path)?),
            false => Cuts::read(&file.path, None)?,
        };
        file.unchanged()?;
        let cuts = cuts.ok_or_else(|| {
            let name = &file.name;
            Error::Data(format!(
                "the cuts in {name} are neither JSON nor the CSV of `--predictions`"
            ))
        })?;
        Ok(Self::Cuts { cuts, forgives_invalid })
    }

    /// A prediction for each document. If invalid answers are forgiven, also their number.
    pub(super) fn predict(
        &mut self,
        dataset: &str,
        documents: &[Document],
    ) -> Result<(Vec<Prediction>, Option<usize>)> {
        let (cuts, forgives_invalid) = match self {
            Self::Model(model) => return Ok((model.predict(documents)?, None)),
            Self::Cuts { cuts, forgives_invalid } => (cuts, *forgives_invalid),
        };
        let (mut predictions, mut invalid) = (Vec::new(), 0);
        for document in documents {
            let segmentation = match cuts.take(dataset, document) {
                Ok(segmentation) => segmentation,
                Err(_) if forgives_invalid => {
                    invalid += 1;
                    Segmentation::from_gaps(document.reference.gaps().iter().map(|_| false))
                }
                Err(error) => {
                    let advice =
                        "to score such a document as uncut, give the row `invalid = \"never-cut\"`";
                    return Err(Error::Data(format!("{error}; {advice}")));
                }
            };
            let probabilities = segmentation.gaps().into_iter().map(f32::from).collect();
            predictions.push(Prediction { probabilities, segmentation, topics: Vec::new() });
        }
        Ok((predictions, forgives_invalid.then_some(invalid)))
    }
}
