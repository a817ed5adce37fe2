//! Turning a corpus into batches. A small one is prepared once and kept. A large one is read and
//! prepared again in each epoch, a window ahead of the steps. Both give exactly the same batches.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::mpsc;

use dsgseg_corpus::{Corpus, Document};
use dsgseg_models::{Example, Labels, Lexicon, Network, Pipeline, chunks};
use rayon::prelude::*;

use crate::Result;
use crate::learner::Labelled;
use crate::made_up::MadeUp;

/// A streamed window ends at about this many words. Two are in memory at once.
const WINDOW_WORDS: usize = 300_000;
/// Documents of a kept corpus whose text is in memory at once.
const AT_ONCE: usize = 2048;

pub(crate) struct Feed<'a> {
    corpus: &'a Corpus,
    pipeline: &'a Pipeline,
    /// Every chunk of the corpus, in order, unless it is streamed.
    kept: Option<Window>,
}

/// What becomes one example: a document, or a part of a long one.
#[derive(Clone)]
pub(crate) struct Chunk<'a> {
    source: Source<'a>,
    sentences: Range<usize>,
    /// About how many it has.
    words: usize,
}

#[derive(Clone, Copy)]
enum Source<'a> {
    /// A document's place in the corpus, and the chunk's place among all the corpus's chunks.
    Real {
        document: usize,
        chunk: usize,
    },
    MadeUp(&'a MadeUp<'a>),
}

struct Window {
    examples: Vec<(Example, Labels)>,
    lexicon: Lexicon,
}

impl<'a> Feed<'a> {
    /// Prepares the corpus now if it has at most `kept_words` words.
    pub(crate) fn new(
        corpus: &'a Corpus,
        pipeline: &'a Pipeline,
        network: &Network,
        kept_words: usize,
    ) -> Result<Self> {
        let mut feed = Self { corpus, pipeline, kept: None };
        if corpus.stats().words <= kept_words {
            let mut kept = Window { examples: Vec::new(), lexicon: pipeline.lexicon() };
            for chunks in feed.chunks(&[]).chunks(AT_ONCE) {
                kept.examples.extend(feed.prepare(chunks, network, &mut kept.lexicon)?);
            }
            feed.kept = Some(kept);
        }
        Ok(feed)
    }

    pub(crate) fn is_streamed(&self) -> bool {
        self.kept.is_none()
    }

    /// The chunks of the corpus, and then of the made-up documents.
    pub(crate) fn chunks<'m>(&self, made_up: &'m [MadeUp<'m>]) -> Vec<Chunk<'m>> {
        let limit = self.pipeline.settings.architecture.head.max_sentences;
        let mut all = Vec::new();
        let mut add = |length: usize, words: usize, source: &dyn Fn(usize) -> Source<'m>| {
            for sentences in chunks(length, limit) {
                let words = words * sentences.len() / length;
                all.push(Chunk { source: source(all.len()), sentences, words });
            }
        };
        for (document, entry) in self.corpus.entries().iter().enumerate() {
            let source = |chunk| Source::Real { document, chunk };
            add(entry.reference.sentences(), entry.words, &source);
        }
        for made_up in made_up {
            add(made_up.reference().sentences(), made_up.words(), &|_| Source::MadeUp(made_up));
        }
        all
    }

    /// How many times an epoch a chunk is trained on, on average.
    pub(crate) fn weight(&self, chunk: &Chunk) -> f64 {
        match chunk.source {
            Source::Real { document, .. } => self.corpus.entries()[document].weight,
            Source::MadeUp(_) => 1.0,
        }
    }

    /// Visits the chunks in batches of `size`. `network` only prepares them, so its weights may be old.
    pub(crate) fn for_each_batch(
        &mut self,
        chunks: &[Chunk],
        size: usize,
        network: Network,
        mut visit: impl FnMut(&[Labelled], &Lexicon) -> Result<()>,
    ) -> Result<()> {
        let Some(mut kept) = self.kept.take() else {
            return self.stream(chunks, size, &network, visit);
        };
        let is_made_up = |chunk: &&Chunk| matches!(chunk.source, Source::MadeUp(_));
        let made_up = Vec::from_iter(chunks.iter().filter(is_made_up).cloned());
        let made_up = self.prepare(&made_up, &network, &mut kept.lexicon)?;
        // A second owner of the weights would make the first step copy them.
        drop(network);
        let (kept, mut made_up) = (&*self.kept.insert(kept), made_up.iter());
        let examples = chunks.iter().filter_map(|chunk| match chunk.source {
            Source::Real { chunk, .. } => kept.examples.get(chunk),
            Source::MadeUp(_) => made_up.next(),
        });
        borrowed(examples).chunks(size).try_for_each(|batch| visit(batch, &kept.lexicon))
    }

    fn stream(
        &self,
        chunks: &[Chunk],
        size: usize,
        network: &Network,
        mut visit: impl FnMut(&[Labelled], &Lexicon) -> Result<()>,
    ) -> Result<()> {
        let (mut count, mut words) = (0, 0);
        let windows = chunks.split_inclusive(move |chunk| {
            (count, words) = (count + 1, words + chunk.words);
            let is_full = words >= WINDOW_WORDS && count % size == 0;
            words *= usize::from(!is_full);
            is_full
        });
        // In the steps' own pool, a short kernel would wait behind a long stretch of preparing.
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build()?;
        let prepare = |chunks| -> Result<Window> {
            let mut lexicon = self.pipeline.lexicon();
            let examples = pool.install(|| self.prepare(chunks, network, &mut lexicon))?;
            Ok(Window { examples, lexicon })
        };
        std::thread::scope(|scope| {
            let (sender, ready) = mpsc::sync_channel(0);
            // Sending fails once the steps have stopped, which ends this thread too.
            scope.spawn(move || windows.map(prepare).all(|window| sender.send(window).is_ok()));
            ready.into_iter().try_for_each(|window| {
                let Window { examples, lexicon } = window?;
                borrowed(examples.iter()).chunks(size).try_for_each(|batch| visit(batch, &lexicon))
            })
        })
    }

    fn prepare(
        &self,
        chunks: &[Chunk],
        network: &Network,
        lexicon: &mut Lexicon,
    ) -> Result<Vec<(Example, Labels)>> {
        let load = |chunk: &Chunk| match chunk.source {
            Source::Real { document, .. } => self.corpus.entries()[document].load(),
            Source::MadeUp(made_up) => made_up.load().map(Cow::<Document>::Owned),
        };
        let documents = chunks.par_iter().map(load).collect::<Result<Vec<_>, _>>()?;
        let (sentences, labels): (Vec<_>, Vec<_>) = (chunks.iter().zip(&documents))
            .map(|(Chunk { sentences, .. }, document)| {
                let gaps = document.reference.gaps();
                let boundaries = gaps[sentences.start..sentences.end - 1].to_vec();
                let topics = self.pipeline.resources.statistics.topic_labels(document);
                let topics = topics.get(sentences.clone()).unwrap_or_default().to_vec();
                (&document.sentences[sentences.clone()], Labels { boundaries, topics })
            })
            .unzip();
        let prepared = self.pipeline.prepare(network, &sentences, lexicon)?;
        Ok(prepared.examples.into_iter().zip(labels).collect())
    }
}

fn borrowed<'e>(examples: impl Iterator<Item = &'e (Example, Labels)>) -> Vec<Labelled<'e>> {
    examples.map(|(example, labels)| (example, labels.clone())).collect()
}
