//! From sentences to a network's input, with the word vectors or the BERT that the settings name.

use std::path::PathBuf;
use std::sync::Arc;

use burn::tensor::Device;
use dsgseg_corpus::Document;
use dsgseg_corpus::text::Sentence;
use dsgseg_embeddings::{PieceRule, Vectors};
use dsgseg_kernels::Backend;
use rayon::prelude::*;

use crate::bert::Bert;
use crate::encoders::measure_bert_states;
use crate::error::Result;
use crate::inputs::{Excerpt, Lexicon, Resources, Statistics, chunks};
use crate::layers::{Generator, Init};
use crate::network::{Example, Network};
use crate::settings::Settings;

/// Where a model runs. Neither part is a setting, since neither is meant to change a result.
#[derive(Clone, Debug)]
pub struct Context {
    /// The backend that computes.
    pub backend: Backend,
    /// The folder for downloads and for what is derived from them.
    pub cache: PathBuf,
}

/// All of a model except its trained weights.
pub struct Pipeline {
    /// The model's settings.
    pub settings: Settings,
    /// What its encoders are made from.
    pub resources: Resources,
    /// Where its tensors live.
    pub device: Device,
    pub(crate) vectors: Option<Vectors>,
}

/// What a pipeline is opened for.
pub(crate) enum Purpose {
    Training,
    Saved {
        /// The rule that its word-piece vectors had in training.
        piece_rule: Option<PieceRule>,
        /// The `config.json` of its BERT, if that need not be read.
        checkpoint_config: Option<&'static str>,
    },
}

/// Documents that are ready for the network, cut into chunks where the settings say so.
pub struct Prepared {
    /// One for each document or chunk. Taken in order, their gaps are the documents' gaps.
    pub examples: Vec<Example>,
    /// Each document's number of gaps.
    pub(crate) gaps: Vec<usize>,
}

impl Pipeline {
    /// The pipeline of a model that is about to be trained. It downloads what it lacks.
    pub fn new(settings: &Settings, statistics: Statistics, context: &Context) -> Result<Self> {
        Self::open(settings, statistics, Purpose::Training, context)
    }

    pub(crate) fn open(
        settings: &Settings,
        statistics: Statistics,
        purpose: Purpose,
        context: &Context,
    ) -> Result<Self> {
        let (device, cache) = (context.backend.device()?, &*context.cache);
        let (is_saved, piece_rule, checkpoint_config) = match purpose {
            Purpose::Training => (false, None, None),
            Purpose::Saved { piece_rule, checkpoint_config } => {
                (true, piece_rule, checkpoint_config)
            }
        };
        let model = &settings.model;
        let vectors = match settings.vector_source() {
            Some(_) => Some(Vectors::open(&model.vectors, piece_rule, cache)?),
            None => None,
        };
        let bert = match model.bert() {
            Some(config) => Some(Bert::open(
                &config,
                is_saved,
                checkpoint_config,
                context.backend,
                model.precision,
                cache,
            )?),
            None => None,
        };
        let resources = Resources {
            vector_width: vectors.as_ref().map_or(0, Vectors::width),
            statistics: Arc::new(statistics),
            bert: bert.map(Arc::new),
        };
        Ok(Self { settings: settings.clone(), resources, device, vectors })
    }

    /// From now on, frozen BERT writes the states that it computes to the cache, for later epochs and
    /// seeds. Without this it only reads them.
    pub fn keep_bert_states(&self) {
        if let Some(bert) = &self.resources.bert {
            bert.keep_states();
        }
    }

    /// Measures frozen BERT's states in these training documents, for `bert.standardise`. Networks
    /// that are made afterwards standardise their states by the result.
    pub fn measure_bert_states(&mut self, documents: &[Document]) -> Result<()> {
        let by_own_rule = |it| Sentence::all_by_rule(it, self.settings.model.words);
        let documents =
            Vec::from_iter(documents.iter().map(|it| &it.sentences[..]).map(by_own_rule));
        let documents = Vec::from_iter(documents.iter().map(|all| &all[..]));
        let max_words = self.settings.model.encoders.bert.max_words;
        let moments = measure_bert_states(self.resources.expect_bert(), &documents, max_words)?;
        Arc::make_mut(&mut self.resources.statistics).bert_states = Some(moments);
        Ok(())
    }

    /// A network for these settings, whose first weights will come from `generator`.
    pub fn network(&self, generator: Generator) -> Result<Network> {
        let init = Init::new(&self.device, generator).with_precision(self.settings.model.precision);
        Network::new(&self.settings.model, &self.resources, &init)
    }

    /// An empty lexicon for this model's vectors.
    pub fn lexicon(&self) -> Lexicon {
        Lexicon::new(self.resources.vector_width)
    }

    /// Makes the network's input, and adds the documents' words to `lexicon`.
    pub fn prepare(
        &self,
        network: &Network,
        documents: &[Excerpt<'_>],
        lexicon: &mut Lexicon,
    ) -> Result<Prepared> {
        self.prepare_with(network, documents, lexicon, |words| self.embed(words))
    }

    /// As [`Self::prepare`], with `embed` in place of [`Self::embed`].
    pub fn prepare_with(
        &self,
        network: &Network,
        documents: &[Excerpt<'_>],
        lexicon: &mut Lexicon,
        embed: impl FnMut(&[&str]) -> Result<Vec<f32>>,
    ) -> Result<Prepared> {
        let limit = self.settings.model.head.max_sentences;
        // The caller may have split the sentences into words by another rule than the model's.
        let by_own_rule: Vec<_> = documents
            .par_iter()
            .map(|document| Sentence::all_by_rule(document.sentences, self.settings.model.words))
            .collect();
        let (mut parts, mut gaps) = (Vec::new(), Vec::new());
        for (document, sentences) in documents.iter().zip(&by_own_rule) {
            let document = Excerpt { sentences, ..*document };
            parts.extend(chunks(sentences.len(), limit).map(|chunk| document.part(chunk)));
            gaps.push(sentences.len().saturating_sub(1));
        }
        let numbered = lexicon.add(&parts, embed)?;
        Ok(Prepared { examples: network.prepare(numbered, lexicon)?, gaps })
    }

    /// The words' vectors, one after another; nothing, for a model that uses none.
    pub fn embed(&self, words: &[&str]) -> Result<Vec<f32>> {
        Ok(self.vectors.as_ref().map_or(Ok(Vec::new()), |vectors| vectors.embed(words))?)
    }
}

#[cfg(test)]
mod tests {
    use burn::module::Module;
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn bert_base_cased_gives_the_papers_parameter_counts() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("config.json"), r#"{"vocab_size": 28996}"#).unwrap();
        std::fs::write(folder.path().join("vocab.txt"), "[UNK]\n[CLS]\n[SEP]").unwrap();
        let mut settings = Settings::preset("bert-tuned").unwrap();
        settings.model.encoders.bert.model = folder.path().to_str().unwrap().into();
        let context = Context { backend: Backend::Ndarray, cache: folder.path().into() };
        let mut pipeline = Pipeline::open(
            &settings,
            Statistics::default(),
            Purpose::Saved { piece_rule: None, checkpoint_config: None },
            &context,
        )
        .unwrap();
        for (frozen, count) in [(false, 111_989_519), (true, 3_679_247)] {
            pipeline.settings.model.encoders.bert.frozen = frozen;
            assert_eq!(pipeline.network(Generator::seed_from_u64(0)).unwrap().num_params(), count);
        }
    }
}
