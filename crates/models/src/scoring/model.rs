//! A model that is ready to score documents.

use dsgseg_corpus::text::{Language, Sentence};
use dsgseg_corpus::{Document, Segmentation};

use crate::reading::read;
use crate::{Baseline, Error, Network, Pipeline, Reading, Result, Settings, TopicGuess};

/// What `random` aims for when there are no references to take a mean from.
const USUAL_SEGMENT_LENGTH: f64 = 10.0;

/// Documents that are prepared together, which bounds the memory that a large corpus takes.
const DOCUMENTS_AT_ONCE: usize = 1024;

/// A trained network or a baseline. Threads can share one.
pub struct Model {
    kind: Kind,
    threshold: Option<f32>,
}

enum Kind {
    Baseline(Baseline),
    Trained { pipeline: Box<Pipeline>, network: Box<Network> },
}

/// A model's view of one document.
#[derive(Clone, Debug, PartialEq)]
pub struct Prediction {
    /// Of a boundary, at each of the n − 1 gaps.
    pub probabilities: Vec<f32>,
    /// The cuts that the model's decoder makes of them.
    pub segmentation: Segmentation,
    /// As [`Reading::topics`].
    pub topics: Vec<TopicGuess>,
}

impl Model {
    /// The model, if these settings need no training.
    pub fn baseline(settings: &Settings, seed: u64) -> Option<Self> {
        Some(Self { kind: Kind::Baseline(settings.baseline(seed)?), threshold: Some(0.5) })
    }

    pub(crate) fn trained(pipeline: Pipeline, network: Network, threshold: Option<f32>) -> Self {
        Self {
            kind: Kind::Trained { pipeline: pipeline.into(), network: network.into() },
            threshold,
        }
    }

    /// Scores and cuts a corpus. Of the references, `random` uses the mean segment length and the
    /// other models use nothing.
    pub fn predict(&self, documents: &[Document]) -> Result<Vec<Prediction>> {
        let total = |count: fn(&Segmentation) -> usize| {
            documents.iter().map(|d| count(&d.reference)).sum::<usize>() as f64
        };
        let segment_length = total(Segmentation::sentences) / total(Segmentation::segments);
        let scored =
            self.score(&sentences_of(documents), segment_length)?.into_iter().zip(documents);
        let predictions = scored.map(|(Reading { probabilities, topics }, document)| {
            let segmentation = match document.sentences.is_empty() {
                true => Segmentation::default(),
                false => self.decode(&probabilities),
            };
            Prediction { probabilities, segmentation, topics }
        });
        Ok(predictions.collect())
    }

    /// The probability of a boundary at each of the n − 1 gaps of each document. A document's
    /// scores do not depend on the others. A baseline gives 0 or 1.
    pub fn probabilities(&self, documents: &[&[Sentence]]) -> Result<Vec<Vec<f32>>> {
        Ok(self.read(documents)?.into_iter().map(|reading| reading.probabilities).collect())
    }

    /// As [`Self::probabilities`], with the topics.
    pub fn read(&self, documents: &[&[Sentence]]) -> Result<Vec<Reading>> {
        self.score(documents, USUAL_SEGMENT_LENGTH)
    }

    /// The cuts to show a reader. They differ from [`Self::decode`]'s for a model that has no
    /// threshold, since least-Pk decoding hedges by not cutting.
    pub fn decode_for_reader(&self, probabilities: &[f32]) -> Segmentation {
        match self.threshold {
            Some(_) => self.decode(probabilities),
            None => dsgseg_metrics::decode::expected_cuts(probabilities),
        }
    }

    /// The topic labels, commonest first; none for a model with no topic head.
    pub fn topics(&self) -> &[String] {
        match &self.kind {
            Kind::Baseline(_) => &[],
            Kind::Trained { pipeline, .. } => pipeline.resources.statistics.topics(),
        }
    }

    /// The label that a segment's sentences favour, and their mean probability for it.
    pub fn topic_of(&self, guesses: &[TopicGuess]) -> Option<(&str, f32)> {
        let mut votes = std::collections::BTreeMap::<u16, f32>::new();
        guesses
            .iter()
            .for_each(|guess| *votes.entry(guess.label).or_default() += guess.probability);
        let (label, sum) = votes.into_iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
        Some((self.topics().get(usize::from(label))?, sum / guesses.len() as f32))
    }

    /// Turns one document's probabilities into cuts.
    pub fn decode(&self, probabilities: &[f32]) -> Segmentation {
        match self.threshold {
            Some(threshold) => dsgseg_metrics::cut_above(probabilities, threshold),
            None => dsgseg_metrics::decode::least_expected_pk(probabilities),
        }
    }

    /// The settings that it was trained with; a baseline has none.
    pub fn settings(&self) -> Option<&Settings> {
        match &self.kind {
            Kind::Baseline(_) => None,
            Kind::Trained { pipeline, .. } => Some(&pipeline.settings),
        }
    }

    /// The languages that it was trained on; none for a baseline, or if they were not recorded.
    pub fn languages(&self) -> Vec<Language> {
        match &self.kind {
            Kind::Baseline(_) => Vec::new(),
            Kind::Trained { pipeline, .. } => pipeline.resources.statistics.languages(),
        }
    }

    fn score(&self, documents: &[&[Sentence]], segment_length: f64) -> Result<Vec<Reading>> {
        match &self.kind {
            Kind::Baseline(baseline) => {
                let cuts = baseline.cuts(documents, segment_length).into_iter();
                let scores = cuts.map(|gaps| gaps.into_iter().map(f32::from).collect());
                Ok(scores
                    .map(|probabilities| Reading { probabilities, topics: Vec::new() })
                    .collect())
            }
            Kind::Trained { pipeline, network } => {
                let mut scores = Vec::new();
                for documents in documents.chunks(DOCUMENTS_AT_ONCE) {
                    let mut lexicon = pipeline.lexicon();
                    let prepared = pipeline.prepare(network, documents, &mut lexicon)?;
                    scores.extend(read(network, &prepared, &lexicon));
                }
                match scores
                    .iter()
                    .flat_map(|reading| &reading.probabilities)
                    .any(|score| score.is_nan())
                {
                    true => Err(Error::NotANumber),
                    false => Ok(scores),
                }
            }
        }
    }
}

/// Each document without its reference.
pub fn sentences_of(documents: &[Document]) -> Vec<&[Sentence]> {
    documents.iter().map(|document| document.sentences.as_slice()).collect()
}
