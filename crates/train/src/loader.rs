//! Turning a corpus into batches.
//!
//! A small corpus is prepared once and kept in memory. A large one is *streamed*: in each epoch it is
//! read again, and another thread prepares the next *window* of documents while we train on this one.
//! Both ways give exactly the same batches.

use std::borrow::Cow;
use std::ops::Range;

use dsgseg_corpus::{Corpus, Document};
use dsgseg_models::{Example, Excerpt, Labels, Lexicon, Network, Pipeline, chunks};
use rayon::prelude::*;

use crate::batches::{Labelled, LabelledBatch, prefetch, visit_batches};
use crate::error::Result;
use crate::levels::Levels;
use crate::synthetic::Synthetic;

/// A streamed window ends at about this many words. Two are in memory at once.
const WINDOW_WORDS: usize = 300_000;
/// A corpus that is kept is prepared this many chunks at a time, so its whole text is never in memory.
const AT_ONCE: usize = 2048;

pub(crate) struct DataLoader<'a> {
    corpus: &'a Corpus,
    pipeline: &'a Pipeline,
    /// Present if the network has a head for subsections.
    levels: Option<Levels>,
    /// Every chunk of the corpus, in order, unless it is streamed.
    kept: Option<Window>,
}

/// What becomes one example: a document, or a part of a long one.
#[derive(Clone)]
pub(crate) struct Chunk<'a> {
    source: Source<'a>,
    sentences: Range<usize>,
    /// About how many words it has.
    words: usize,
}

#[derive(Clone, Copy)]
enum Source<'a> {
    /// A document's place in the corpus, and the chunk's place among all the corpus's chunks.
    Real {
        document: usize,
        chunk: usize,
    },
    Synthetic(&'a Synthetic<'a>),
}

/// Prepared chunks, and the vectors of their words.
struct Window {
    examples: Vec<(Example, Labels)>,
    lexicon: Lexicon,
}

impl<'a> DataLoader<'a> {
    /// Prepares the corpus now if it has at most `kept_words` words.
    pub(crate) fn new(
        corpus: &'a Corpus,
        pipeline: &'a Pipeline,
        network: &Network,
        kept_words: usize,
    ) -> Result<Self> {
        let levels = pipeline.settings.reads_outline().then(|| Levels::of(corpus));
        let mut loader = Self { corpus, pipeline, levels, kept: None };
        if corpus.stats().words <= kept_words {
            let mut kept = Window { examples: Vec::new(), lexicon: pipeline.lexicon() };
            for chunks in loader.chunks(&[]).chunks(AT_ONCE) {
                kept.examples.extend(loader.prepare(chunks, network, &mut kept.lexicon)?);
            }
            loader.kept = Some(kept);
        }
        Ok(loader)
    }

    pub(crate) fn is_streamed(&self) -> bool {
        self.kept.is_none()
    }

    /// The chunks of the corpus, and then of the synthetic documents.
    pub(crate) fn chunks<'m>(&self, synthetic: &'m [Synthetic<'m>]) -> Vec<Chunk<'m>> {
        let limit = self.pipeline.settings.model.head.max_sentences;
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
        for synthetic in synthetic {
            add(synthetic.reference().sentences(), synthetic.words(), &|_| {
                Source::Synthetic(synthetic)
            });
        }
        all
    }

    /// How many times an epoch a chunk is trained on, on average.
    pub(crate) fn weight(&self, chunk: &Chunk) -> f64 {
        match chunk.source {
            Source::Real { document, .. } => self.corpus.entries()[document].weight,
            Source::Synthetic(_) => 1.0,
        }
    }

    /// Visits the chunks in batches of `size`. `network` only prepares and collates them, so its weights
    /// may be old.
    pub(crate) fn for_each_batch(
        &mut self,
        chunks: &[Chunk],
        size: usize,
        network: &Network,
        visit: impl FnMut(LabelledBatch) -> Result<()>,
    ) -> Result<()> {
        let Some(mut kept) = self.kept.take() else {
            return self.stream(chunks, size, network, visit);
        };
        let is_synthetic = |chunk: &&Chunk| matches!(chunk.source, Source::Synthetic(_));
        let synthetic: Vec<Chunk> = chunks.iter().filter(is_synthetic).cloned().collect();
        let synthetic = self.prepare(&synthetic, network, &mut kept.lexicon)?;
        let (kept, mut synthetic) = (&*self.kept.insert(kept), synthetic.iter());
        let examples = chunks.iter().filter_map(|chunk| match chunk.source {
            Source::Real { chunk, .. } => kept.examples.get(chunk),
            Source::Synthetic(_) => synthetic.next(),
        });
        visit_batches(&borrowed(examples), size, network, &kept.lexicon, visit)
    }

    fn stream(
        &self,
        chunks: &[Chunk],
        size: usize,
        network: &Network,
        mut visit: impl FnMut(LabelledBatch) -> Result<()>,
    ) -> Result<()> {
        let windows = windows(chunks, size).into_iter();
        // Preparing has its own thread pool. In a shared one, a training step's short tasks would wait
        // behind long tasks of preparing.
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build()?;
        let prepare = |chunks| -> Result<Window> {
            let mut lexicon = self.pipeline.lexicon();
            let examples = pool.install(|| self.prepare(chunks, network, &mut lexicon))?;
            Ok(Window { examples, lexicon })
        };
        prefetch(windows.map(prepare), |window| {
            let Window { examples, lexicon } = window?;
            visit_batches(&borrowed(examples.iter()), size, network, &lexicon, &mut visit)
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
            Source::Synthetic(synthetic) => synthetic.load().map(Cow::<Document>::Owned),
        };
        let documents = chunks.par_iter().map(load).collect::<Result<Vec<_>, _>>()?;
        let (mut sentences, mut labels) = (Vec::new(), Vec::new());
        for (chunk, document) in chunks.iter().zip(&documents) {
            let range = &chunk.sentences;
            let whole = match (&self.levels, chunk.source) {
                (Some(levels), Source::Real { document, .. }) => {
                    levels.labels(&self.corpus.entries()[document])
                }
                (Some(levels), Source::Synthetic(synthetic)) => levels.synthetic_labels(synthetic),
                (None, _) => Labels { boundaries: document.reference.gaps(), ..Labels::default() },
            };
            let topics = self.pipeline.resources.statistics.topic_labels(document);
            let own =
                |cuts: &[bool]| cuts.get(range.start..range.end - 1).unwrap_or_default().to_vec();
            labels.push(Labels {
                boundaries: own(&whole.boundaries),
                subsections: own(&whole.subsections),
                topics: topics.get(range.clone()).unwrap_or_default().to_vec(),
            });
            sentences.push(Excerpt::from(document.sentences.as_slice()).part(range.clone()));
        }
        let prepared = self.pipeline.prepare(network, &sentences, lexicon)?;
        Ok(prepared.examples.into_iter().zip(labels).collect())
    }
}

/// Divides the chunks into windows of about [`WINDOW_WORDS`]. A window holds whole batches, so the
/// batches are the same as when nothing is streamed.
fn windows<'c, 'a>(chunks: &'c [Chunk<'a>], batch_size: usize) -> Vec<&'c [Chunk<'a>]> {
    let mut windows = Vec::new();
    let (mut start, mut end, mut words) = (0, 0, 0);
    for batch in chunks.chunks(batch_size) {
        end += batch.len();
        words += batch.iter().map(|chunk| chunk.words).sum::<usize>();
        if words >= WINDOW_WORDS || end == chunks.len() {
            windows.push(&chunks[start..end]);
            (start, words) = (end, 0);
        }
    }
    windows
}

fn borrowed<'e>(examples: impl Iterator<Item = &'e (Example, Labels)>) -> Vec<Labelled<'e>> {
    examples.map(|(example, labels)| (example, labels.clone())).collect()
}
