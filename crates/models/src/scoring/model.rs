//! A model that is ready to score documents.

use dsgseg_corpus::text::{Language, Sentence};
use dsgseg_corpus::{Document, Segmentation};
use dsgseg_metrics::decode::{expected_cuts, least_expected_pk};

use super::baselines::Baseline;
use super::scores::{GapScores, score_documents};
use crate::error::{Error, Result};
use crate::heads::TopicPrediction;
use crate::inputs::Excerpt;
use crate::network::Network;
use crate::pipeline::Pipeline;
use crate::settings::Settings;

/// The mean segment length of `random`, when there are no references to take one from.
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

/// A model's scores and cuts for one document.
#[derive(Clone, Debug, PartialEq)]
pub struct Prediction {
    /// The probability of a boundary at each of the n − 1 gaps.
    pub probabilities: Vec<f32>,
    /// The cuts that the model's decoder makes of them.
    pub segmentation: Segmentation,
    /// The topic of the sentence before each gap. It is empty for a model with no topic head.
    pub topics: Vec<TopicPrediction>,
}

impl Model {
    /// The model, if these settings need no training.
    pub fn baseline(settings: &Settings, seed: u64) -> Option<Self> {
        Some(Self { kind: Kind::Baseline(Baseline::of(settings, seed)?), threshold: Some(0.5) })
    }

    pub(crate) fn trained(pipeline: Pipeline, network: Network, threshold: Option<f32>) -> Self {
        Self {
            kind: Kind::Trained { pipeline: pipeline.into(), network: network.into() },
            threshold,
        }
    }

    /// Scores and cuts a corpus, at each document's level. Only `random` looks at the references, for
    /// their mean segment length.
    pub fn predict(&self, documents: &[Document]) -> Result<Vec<Prediction>> {
        let total = |count: fn(&Segmentation) -> usize| {
            documents.iter().map(|d| count(&d.reference)).sum::<usize>() as f64
        };
        let segment_length = total(Segmentation::sentences) / total(Segmentation::segments);
        let scored =
            self.score_with(&sentences_of(documents), segment_length)?.into_iter().zip(documents);
        let predictions = scored.map(|(scores, document)| {
            let probabilities = scores.at_level(document.level).to_vec();
            let segmentation = match document.sentences.is_empty() {
                true => Segmentation::default(),
                false => self.decode(&probabilities),
            };
            Prediction { probabilities, segmentation, topics: scores.topics }
        });
        Ok(predictions.collect())
    }

    /// The probability of a boundary at each of the n − 1 gaps of each document. A document's
    /// scores do not depend on the others. A baseline gives 0 or 1.
    pub fn probabilities(&self, documents: &[&[Sentence]]) -> Result<Vec<Vec<f32>>> {
        let documents: Vec<Excerpt> = documents.iter().copied().map(Excerpt::from).collect();
        Ok(self.score(&documents)?.into_iter().map(|scores| scores.probabilities).collect())
    }

    /// As [`Self::probabilities`], with the other heads' scores.
    pub fn score(&self, documents: &[Excerpt<'_>]) -> Result<Vec<GapScores>> {
        self.score_with(documents, USUAL_SEGMENT_LENGTH)
    }

    /// The cuts to show a reader. They differ from [`Self::decode`]'s for a model that has no
    /// threshold, because the cuts with the least expected Pk are too few to read by.
    pub fn decode_for_reader(&self, probabilities: &[f32]) -> Segmentation {
        match self.settings().filter(|_| self.threshold.is_none()) {
            Some(settings) => expected_cuts(probabilities, settings.segment.cut_rule()),
            None => self.decode(probabilities),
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
    pub fn topic_of(&self, sentences: &[TopicPrediction]) -> Option<(&str, f32)> {
        let mut votes = std::collections::BTreeMap::<u16, f32>::new();
        for sentence in sentences {
            *votes.entry(sentence.label).or_default() += sentence.probability;
        }
        let (label, sum) = votes.into_iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
        Some((self.topics().get(usize::from(label))?, sum / sentences.len() as f32))
    }

    /// Turns one document's probabilities into cuts.
    pub fn decode(&self, probabilities: &[f32]) -> Segmentation {
        match self.threshold {
            Some(threshold) => dsgseg_metrics::cut_above(probabilities, threshold),
            None => least_expected_pk(probabilities),
        }
    }

    /// The settings that it was trained with; a baseline has none.
    pub fn settings(&self) -> Option<&Settings> {
        match &self.kind {
            Kind::Baseline(_) => None,
            Kind::Trained { pipeline, .. } => Some(&pipeline.settings),
        }
    }

    /// See [`Pipeline::keep_bert_states`].
    pub fn keep_bert_states(&self) {
        if let Kind::Trained { pipeline, .. } = &self.kind {
            pipeline.keep_bert_states();
        }
    }

    /// The languages that it was trained on; none for a baseline, or if they were not recorded.
    pub fn languages(&self) -> Vec<Language> {
        match &self.kind {
            Kind::Baseline(_) => Vec::new(),
            Kind::Trained { pipeline, .. } => pipeline.resources.statistics.languages(),
        }
    }

    fn score_with(&self, documents: &[Excerpt<'_>], segment_length: f64) -> Result<Vec<GapScores>> {
        match &self.kind {
            Kind::Baseline(baseline) => {
                let documents: Vec<_> = documents.iter().map(|excerpt| excerpt.sentences).collect();
                let cuts = baseline.cuts(&documents, segment_length).into_iter();
                Ok(cuts
                    .map(|gaps| GapScores::plain(gaps.into_iter().map(f32::from).collect()))
                    .collect())
            }
            Kind::Trained { pipeline, network } => {
                let mut scores = Vec::new();
                for documents in documents.chunks(DOCUMENTS_AT_ONCE) {
                    let mut lexicon = pipeline.lexicon();
                    let prepared = pipeline.prepare(network, documents, &mut lexicon)?;
                    scores.extend(score_documents(network, &prepared, &lexicon));
                }
                let has_nan = |scores: &GapScores| scores.probabilities.iter().any(|p| p.is_nan());
                if scores.iter().any(has_nan) { Err(Error::NotANumber) } else { Ok(scores) }
            }
        }
    }
}

/// Each document without its reference.
pub fn sentences_of(documents: &[Document]) -> Vec<Excerpt<'_>> {
    documents.iter().map(|document| document.sentences.as_slice().into()).collect()
}
