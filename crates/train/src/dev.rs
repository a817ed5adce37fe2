//! Scoring the dev set after an epoch.

use dsgseg_corpus::{Corpus, Segmentation};
use dsgseg_metrics::decode::least_expected_pk;
use dsgseg_metrics::{AveragePrecision, Counts, best_threshold, cut_above};
use dsgseg_models::layers::SeededDropout;
use dsgseg_models::{Decoder, GapLogits, Network, Pipeline, Select};

use crate::augment;
use crate::error::{Error, Result};
use crate::loader::DataLoader;
use crate::synthetic::Synthetic;
use crate::training::Epoch;

/// The batch size for scoring, which does not change the scores.
const BATCH_SIZE: usize = 16;

pub(crate) struct DevSet<'a> {
    loader: DataLoader<'a>,
    synthetic: Vec<Synthetic<'a>>,
    /// The references of the real documents, and then those of the synthetic ones.
    references: Vec<Segmentation>,
    /// The level that each of those cuts down to.
    levels: Vec<u32>,
    decoder: Decoder,
    select: Select,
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
        let levels = corpus.entries().iter().map(|entry| entry.level);
        Ok(Self {
            loader: DataLoader::new(corpus, pipeline, network, kept_words)?,
            references: real.chain(synthetic.iter().map(Synthetic::reference)).collect(),
            levels: levels.chain(synthetic.iter().map(Synthetic::level)).collect(),
            synthetic,
            decoder: pipeline.settings.model.decoder,
            select: pipeline.settings.train.select,
        })
    }

    /// `epoch` with the dev scores of its network.
    pub(crate) fn score(&mut self, network: &Network, mut epoch: Epoch) -> Result<Epoch> {
        let probabilities = self.probabilities(network)?;
        if probabilities.iter().flatten().any(|probability| probability.is_nan()) {
            return Err(Error::Diverged(epoch.epoch));
        }
        let references: Vec<&Segmentation> = self.references.iter().collect();
        if self.decoder == Decoder::Threshold {
            epoch.threshold =
                Some(best_threshold(&references, &probabilities, self.select.metric()).0);
        }
        let mut counts = Vec::new();
        for (reference, gaps) in references.iter().zip(&probabilities) {
            counts.push(match epoch.threshold {
                _ if gaps.is_empty() => Counts::default(),
                Some(threshold) => Counts::of(reference, &cut_above(gaps, threshold))?,
                None => Counts::of(reference, &least_expected_pk(gaps))?,
            });
        }

        let (all, real) = (counts.len(), counts.len() - self.synthetic.len());
        let pk = |documents: usize| counts[..documents].iter().copied().sum::<Counts>().pk();
        let ap = |documents: usize| {
            AveragePrecision::of(&references[..documents], &probabilities[..documents]).value
        };
        epoch.dev_pk = Some(pk(real));
        epoch.dev_ap = Some(ap(real));
        epoch.augmented_dev_pk = (all > real).then(|| pk(all));
        epoch.selected_score = match self.select {
            Select::Pk => None,
            Select::WindowDiff | Select::F1 => self.select.metric().of(&counts),
            Select::Ap => Some(ap(all)),
            Select::Loss => Some(cross_entropy(&references, &probabilities)),
        };
        Ok(epoch)
    }

    /// Each document's probabilities, in the order of the references.
    fn probabilities(&mut self, network: &Network) -> Result<Vec<Vec<f32>>> {
        let mut logits = GapLogits::default();
        let chunks = self.loader.chunks(&self.synthetic);
        self.loader.for_each_batch(&chunks, BATCH_SIZE, network, |batch| {
            let states = network.forward(batch.inputs, &mut SeededDropout::off());
            logits.push(network, &states);
            Ok(())
        })?;
        let scores = logits.download();
        let (mut documents, mut first) = (Vec::new(), 0);
        for (reference, &level) in self.references.iter().zip(&self.levels) {
            let gaps = reference.sentences().saturating_sub(1);
            documents.push(scores.at_level(level)[first..first + gaps].to_vec());
            first += gaps;
        }
        Ok(documents)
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
