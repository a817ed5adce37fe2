//! The sentence encoders, one a file.

mod bert;
mod cohesion;
pub(crate) mod counts;
mod cue_words;
pub(crate) mod example;
pub(crate) mod graph;
pub(crate) mod lstm;
mod pooled_words;
mod sentence_graphs;
pub(crate) mod tree;

use burn::module::Module;

use self::bert::BertSentences;
use self::cohesion::Cohesion;
use self::counts::{Latent, WordCounts};
use self::cue_words::CueWords;
use self::example::MeanOfWords;
use self::graph::DocumentGraph;
use self::lstm::WordLstm;
use self::pooled_words::PooledWords;
use self::sentence_graphs::SentenceGraphs;
use self::tree::TreeLstm;
use crate::encoder::{AnyEncoder, Encoder};
use crate::layers::Init;
use crate::{Architecture, EncoderKind, Error, Resources};

/// The encoder that the `encoder` setting names, and any of dsg-plus's three.
#[derive(Module, Debug, Default)]
pub(crate) struct Encoders {
    graph: Option<DocumentGraph>,
    sentence_graphs: Option<SentenceGraphs>,
    counts: Option<WordCounts>,
    latent: Option<Latent>,
    lstm: Option<WordLstm>,
    tree: Option<TreeLstm>,
    bert: Option<BertSentences>,
    example: Option<MeanOfWords>,
    cohesion: Option<Cohesion>,
    cue_words: Option<CueWords>,
    pooled_words: Option<PooledWords>,
}

impl Encoders {
    pub(crate) fn new(
        config: &Architecture,
        resources: &Resources,
        init: &Init,
    ) -> Result<Self, Error> {
        let (inputs, statistics) = (resources.vector_width, &*resources.statistics);
        let mut all = Self::default();
        match config.encoder {
            EncoderKind::Graph => all.graph = Some(DocumentGraph::new(&config.graph, inputs, init)),
            EncoderKind::SentenceGraphs => {
                all.sentence_graphs = Some(SentenceGraphs::new(&config.graph, inputs, init));
            }
            EncoderKind::Counts => all.counts = Some(WordCounts::new(&config.counts, statistics)),
            EncoderKind::Latent => all.latent = Some(Latent::new(&config.counts, statistics)),
            EncoderKind::Lstm => all.lstm = Some(config.lstm.init(inputs, init)),
            EncoderKind::Tree => all.tree = Some(config.tree.init(inputs, init)),
            EncoderKind::Bert => {
                all.bert = Some(BertSentences::new(&config.bert, resources, init)?)
            }
            EncoderKind::Example => all.example = Some(config.example.init(inputs, init.device())),
            EncoderKind::Plus if config.plus.is_on() => {}
            EncoderKind::Plus => return Err(Error::NoEncoder),
            kind => return Err(Error::Baseline(kind)),
        }
        let if_on = |width: usize| Some(width).filter(|&width| width > 0 && config.uses("plus"));
        all.cohesion =
            if_on(config.plus.cohesion).map(|width| Cohesion::new(width, statistics, init));
        all.cue_words =
            if_on(config.plus.cue_words).map(|width| CueWords::new(inputs, width, init));
        all.pooled_words =
            if_on(config.plus.pooled_words).map(|width| PooledWords::new(inputs, width, init));
        Ok(all)
    }

    /// Those that are present, in the order of their columns.
    pub(crate) fn each(&self) -> impl Iterator<Item = &dyn AnyEncoder> {
        fn any(encoder: &Option<impl Encoder>) -> Option<&dyn AnyEncoder> {
            encoder.as_ref().map(|encoder| encoder as _)
        }
        // Naming every field makes the compiler point out one that is left off the list.
        let Self {
            graph,
            sentence_graphs,
            counts,
            latent,
            lstm,
            tree,
            bert,
            example,
            cohesion,
            cue_words,
            pooled_words,
        } = self;
        let main = [
            any(graph),
            any(sentence_graphs),
            any(counts),
            any(latent),
            any(lstm),
            any(tree),
            any(bert),
            any(example),
        ];
        main.into_iter().chain([any(cohesion), any(cue_words), any(pooled_words)]).flatten()
    }
}

impl Architecture {
    /// The revision of each encoder in use, after the setting that turns it on.
    pub fn revisions(&self) -> Vec<(&'static str, u32)> {
        let main = match self.encoder {
            EncoderKind::Graph => DocumentGraph::REVISION,
            EncoderKind::SentenceGraphs => SentenceGraphs::REVISION,
            EncoderKind::Counts => WordCounts::REVISION,
            EncoderKind::Latent => Latent::REVISION,
            EncoderKind::Lstm => WordLstm::REVISION,
            EncoderKind::Tree => TreeLstm::REVISION,
            EncoderKind::Bert => BertSentences::REVISION,
            EncoderKind::Example => MeanOfWords::REVISION,
            // Its encoders have revisions of their own.
            EncoderKind::Plus => 1,
            EncoderKind::Random
            | EncoderKind::NeverCut
            | EncoderKind::Every
            | EncoderKind::Lexical => crate::Baseline::REVISION,
        };
        let plus = [
            (self.plus.cohesion, ("plus.cohesion", Cohesion::REVISION)),
            (self.plus.cue_words, ("plus.cue_words", CueWords::REVISION)),
            (self.plus.pooled_words, ("plus.pooled_words", PooledWords::REVISION)),
        ];
        let plus = plus.into_iter().filter(|&(width, _)| width > 0 && self.uses("plus"));
        [("encoder", main)].into_iter().chain(plus.map(|(_, revision)| revision)).collect()
    }
}
