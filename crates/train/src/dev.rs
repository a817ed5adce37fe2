//! Scoring the dev set after an epoch.

use dsgseg_corpus::{Corpus, Segmentation};
use dsgseg_metrics::{AveragePrecision, Counts, best_threshold, cut_above};
use dsgseg_models::{Decoder, Network, Pipeline, Select, score_batches};

use crate::augment;
use crate::error::Result;
use crate::loader::DataLoader;
use crate::synthetic::Synthetic;

/// The batch size for scoring, which does not change the scores.
const BATCH_SIZE: usize = 16;

pub(crate) struct DevSet<'a> {
    loader: DataLoader<'a>,
    synthetic: Vec<Synthetic<'a>>,
    /// The references of the real documents, and then those of the synthetic ones.
    references: Vec<Segmentation>,
    decoder: Decoder,
    select: Select,
}

pub(crate) struct DevScore {
    /// The best threshold on the real and synthetic documents together, if the decoder has one.
    pub(crate) threshold: Option<f32>,
    /// Pk on the real documents.
    pub(crate) pk: f64,
    /// Average precision on the real documents.
    pub(crate) ap: f64,
    /// Pk on the real and synthetic documents together, if there are synthetic ones.
    pub(crate) augmented_pk: Option<f64>,
    /// The score that `train.select` names, on all the documents, if that is not Pk.
    pub(crate) selected_score: Option<f64>,
}

impl<'a> DevSet<'a> {
    pub(crate) fn new(
        corpus: &'a Corpus,
        pipeline: &'a Pipeline,
        network: &Network,
        kept_words: usize,
    ) -> Result<Self> {
        let synthetic = augment::for_dev(corpus, &pipeline.settings.train.augment);
        let real = corpus.entries().iter().map(|entry| entry.reference.clone());
        Ok(Self {
            loader: DataLoader::new(corpus, pipeline, network, kept_words)?,
            references: real.chain(synthetic.iter().map(Synthetic::reference)).collect(),
            synthetic,
            decoder: pipeline.settings.model.decoder,
            select: pipeline.settings.train.select,
        })
    }

    /// `None` if a probability is not a number.
    pub(crate) fn score(&mut self, network: &Network) -> Result<Option<DevScore>> {
        let mut gaps = Vec::new();
        let chunks = self.loader.chunks(&self.synthetic);
        self.loader.for_each_batch(&chunks, BATCH_SIZE, network.clone(), |batch, lexicon| {
            let examples = Vec::from_iter(batch.iter().map(|(example, _)| *example));
            gaps.extend(score_batches(network, [examples], lexicon).probabilities);
            Ok(())
        })?;
        if gaps.iter().any(|probability| probability.is_nan()) {
            return Ok(None);
        }
        let (references, mut gaps) = (Vec::from_iter(&self.references), gaps.into_iter());
        let own =
            |it: &&Segmentation| gaps.by_ref().take(it.sentences().saturating_sub(1)).collect();
        let probabilities: Vec<Vec<f32>> = references.iter().map(own).collect();

        let threshold = (self.decoder == Decoder::Threshold)
            .then(|| best_threshold(&references, &probabilities, self.select.metric()).0);
        let count = |(reference, gaps): (&&Segmentation, &Vec<f32>)| match threshold {
            _ if gaps.is_empty() => Ok(Counts::default()),
            Some(threshold) => Counts::of(reference, &cut_above(gaps, threshold)),
            None => Counts::of(reference, &dsgseg_metrics::decode::least_expected_pk(gaps)),
        };
        let counts =
            references.iter().zip(&probabilities).map(count).collect::<Result<Vec<_>, _>>()?;
        let pk = |counts: &[Counts]| counts.iter().copied().sum::<Counts>().pk();
        let ap = |documents: usize| {
            AveragePrecision::of(&references[..documents], &probabilities[..documents]).value
        };
        let real = counts.len() - self.synthetic.len();
        Ok(Some(DevScore {
            threshold,
            pk: pk(&counts[..real]),
            ap: ap(real),
            augmented_pk: (!self.synthetic.is_empty()).then(|| pk(&counts)),
            selected_score: match self.select {
                Select::Pk => None,
                Select::WindowDiff | Select::F1 => self.select.metric().of(&counts),
                Select::Ap => Some(ap(counts.len())),
                Select::Loss => Some(cross_entropy(&references, &probabilities)),
            },
        }))
    }
}

/// The mean cross-entropy over all the gaps.
fn cross_entropy(references: &[&Segmentation], probabilities: &[Vec<f32>]) -> f64 {
    let (mut sum, mut gaps) = (0.0, 0.0);
    for (reference, probabilities) in references.iter().zip(probabilities) {
        for (is_boundary, &probability) in reference.gaps().into_iter().zip(probabilities) {
            let of_truth = if is_boundary { probability } else { 1.0 - probability };
            // A probability that was rounded to 0 or 1 must not make the loss infinite.
            sum -= f64::from(of_truth.max(f32::EPSILON)).ln();
            gaps += 1.0;
        }
    }
    sum / gaps
}
