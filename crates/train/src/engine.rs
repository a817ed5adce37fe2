//! A network with all that it needs to read documents, whatever its weights.

use std::sync::Arc;

use burn::tensor::{Device, Tensor};
use dsgseg_corpus::Sentence;
use dsgseg_kernels::{Matrix, download};
use dsgseg_models::{Example, Lexicon, Network, Parameter, Pass, Resources, Statistics};
use dsgseg_vectors::{Projection, Vectors};

use crate::{
    Context, Result, Settings,
    bert::Bert,
    pieces::pieces,
    seeds::{Purpose, stream},
};

/// A batch for scoring ends at about this many words, which bounds its memory.
const SCORED_WORDS: usize = 24_000;

pub(crate) struct Engine {
    pub(crate) settings: Settings,
    pub(crate) network: Network,
    pub(crate) vectors: Option<Vectors>,
    pub(crate) bert: Option<Arc<Bert>>,
    pub(crate) statistics: Arc<Statistics>,
    pub(crate) device: Device,
}

/// Documents that are ready for the network, cut into pieces where the settings say so.
pub(crate) struct Prepared {
    pub(crate) examples: Vec<Example>,
    /// Each document's number of gaps. The examples' gaps, in order, are the documents' gaps.
    gaps: Vec<usize>,
}

impl Engine {
    /// A saved model passes the `projection` that its word-piece vectors had in training.
    pub(crate) fn open(
        settings: &Settings,
        statistics: Statistics,
        projection: Option<Projection>,
        context: &Context,
    ) -> Result<Self> {
        let device = context.backend.device()?;
        let open = |_| Vectors::open(&settings.vectors, projection, &context.cache);
        let vectors = settings.vector_source().map(open).transpose()?;
        let open = |_| Bert::open(&settings.architecture.bert, context).map(Arc::new);
        let bert = settings.bert_model().map(open).transpose()?;
        let resources = Resources {
            vector_width: vectors.as_ref().map_or(0, Vectors::width),
            statistics: Arc::new(statistics),
            bert: bert.clone().map(|bert| bert as _),
        };
        let network = Network::new(&settings.architecture, &resources)?;
        Ok(Self {
            settings: settings.clone(),
            network,
            vectors,
            bert,
            statistics: resources.statistics,
            device,
        })
    }

    pub(crate) fn initial_weights(&self, seed: u64) -> Result<Vec<Matrix>> {
        let mut generator = stream(seed, Purpose::Initialisation, 0);
        let initial = |parameter: &Parameter| match parameter.draw(&mut generator) {
            Some(drawn) => Ok(drawn),
            None => Ok(self.bert.as_ref().expect("only BERT is pretrained").initial(parameter)?),
        };
        self.network.parameters().iter().map(initial).collect()
    }

    pub(crate) fn lexicon(&self) -> Lexicon {
        Lexicon::new(self.vectors.as_ref().map_or(0, Vectors::width))
    }

    pub(crate) fn prepare(
        &self,
        documents: &[&[Sentence]],
        lexicon: &mut Lexicon,
    ) -> Result<Prepared> {
        self.prepare_with(documents, lexicon, |words| self.embed(words))
    }

    pub(crate) fn prepare_with(
        &self,
        documents: &[&[Sentence]],
        lexicon: &mut Lexicon,
        embed: impl FnMut(&[&str]) -> Result<Vec<f32>>,
    ) -> Result<Prepared> {
        let limit = self.settings.architecture.head.max_sentences;
        let parts =
            documents.iter().flat_map(|&all| pieces(all.len(), limit).map(|piece| &all[piece]));
        let sources = lexicon.add(&parts.collect::<Vec<_>>(), embed)?;
        let gaps = documents.iter().map(|sentences| sentences.len().saturating_sub(1)).collect();
        Ok(Prepared { examples: self.network.prepare(sources, lexicon)?, gaps })
    }

    pub(crate) fn embed(&self, words: &[&str]) -> Result<Vec<f32>> {
        Ok(self.vectors.as_ref().map_or(Ok(Vec::new()), |vectors| vectors.embed(words))?)
    }

    /// The probability of a boundary at each gap of each document.
    pub(crate) fn score(
        &self,
        prepared: &Prepared,
        lexicon: &Lexicon,
        weights: &[Tensor<2>],
    ) -> Vec<Vec<f32>> {
        let mut words = 0;
        let batches = prepared.examples.split_inclusive(|example| {
            words += example.words();
            let is_full = words >= SCORED_WORDS;
            words *= usize::from(!is_full);
            is_full
        });
        let mut gaps = self.score_batches(batches, lexicon, weights).into_iter();
        prepared.gaps.iter().map(|&count| gaps.by_ref().take(count).collect()).collect()
    }

    pub(crate) fn score_batches<'a>(
        &self,
        batches: impl Iterator<Item = &'a [Example]>,
        lexicon: &Lexicon,
        weights: &[Tensor<2>],
    ) -> Vec<f32> {
        let logits = batches.map(|batch| {
            let batch: Vec<&Example> = batch.iter().collect();
            self.network.logits(&batch, &mut Pass::new(weights, lexicon, None))
        });
        // Nothing is read until all are queued, so each batch is built while a GPU does the last.
        let logits: Vec<Matrix> = logits.collect::<Vec<_>>().into_iter().map(download).collect();
        let pairs = logits.iter().flat_map(|logits| logits.values().chunks(2));
        pairs.map(|pair| 1.0 / (1.0 + (pair[0] - pair[1]).exp())).collect()
    }
}
