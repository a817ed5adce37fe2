//! From a text to its segments.

use std::collections::HashMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use dsgseg_corpus::text::Language;
use dsgseg_metrics::cut_above;
use dsgseg_models::{Backend, Context, GapScores};
use dsgseg_prose::{Fragment, Prose};

use crate::chunking::{Chunk, Chunker};
use crate::keywords::describe;
use crate::model::{self, LEXICAL, MULTILINGUAL};
use crate::scores::Scorer;
use crate::tokens::TokenCounter;
use crate::{Builder, Error, Gap, Note, Options, Segment, Segmented};

/// A loaded model. It is `Send` and `Sync`, so load it once and share it.
pub struct Segmenter {
    pub(crate) scorer: Scorer,
    name: String,
    /// Why this is not the model that was asked for.
    substitution: Option<Note>,
    /// Present if another model takes over for text that is not English. It is loaded on first need, and
    /// is then `None` if it cannot be had.
    multilingual: Option<OnceLock<Option<Scorer>>>,
    counters: Mutex<HashMap<String, Arc<TokenCounter>>>,
    cache: PathBuf,
}

impl Segmenter {
    /// The shipped models: `dsg-plus` for English, and `dsg-multi` for any other language. Each fetches
    /// its word-piece table from the model hub, the first here and the second when a text needs it.
    ///
    /// If a table cannot be had, `lexical` is used instead, and the result has a [`Note`] that says so.
    pub fn new() -> Result<Self, Error> {
        Self::builder().build()
    }

    /// The untrained segmenter that follows word repetition. It needs no download, and reads any
    /// language.
    ///
    /// ```
    /// use dsgseg::{Options, Segmenter};
    ///
    /// let bees = "Bees make honey. Bees guard their honey. ";
    /// let text = format!("{bees}Ships need sails. Ships lower their sails.");
    /// let result = Segmenter::lexical().segment(&text, &Options::new().segments(2))?;
    /// assert_eq!(result.segments()[0].text(), bees);
    /// # Ok::<(), dsgseg::Error>(())
    /// ```
    pub fn lexical() -> Self {
        Self::of(Scorer::Lexical, LEXICAL.to_owned(), dsgseg_io::cache_dir())
    }

    /// For another model, or other places to look for its files.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// Cuts `text` where its subject changes, in time that grows in proportion to its length.
    pub fn segment<'a>(&self, text: &'a str, options: &Options) -> Result<Segmented<'a>, Error> {
        options.check()?;
        let counter = self.counter(options)?;
        let prose = Prose::read_in(text, options.layout_of(text), options.named_language()?);
        let (scorer, model, note) = self.scorer_for(prose.language());
        let (model, mut notes) = (model.to_owned(), Vec::from_iter(note));
        if text.is_empty() {
            return Ok(Segmented { segments: Vec::new(), gaps: Vec::new(), model, notes });
        }
        notes.extend(prose.unclosed_fence().map(|line| Note::UnclosedFence { line }));
        notes
            .extend((options.min_seconds.is_some() && !prose.is_timed()).then_some(Note::NotTimed));

        let (reading, own_cuts) = scorer.score(&prose, options.detail.unwrap_or(1.0))?;
        let scores = &reading.probabilities;
        let wanted = options.threshold.map_or(own_cuts, |threshold| cut_above(scores, threshold));
        let chunker = Chunker::new(&prose, options, counter.as_deref())?;
        let chunks = chunker.chunks(scores, &wanted, &mut notes);

        let segments = assemble(text, &prose, &chunker.fragments, chunks, (scorer, &reading));
        let gap_before = |fragment: &Fragment| {
            Some(Gap { offset: fragment.bytes.start, score: scores[fragment.gap?] })
        };
        let gaps = chunker.fragments.iter().filter_map(gap_before).collect();
        Ok(Segmented { segments, gaps, model, notes })
    }

    pub(crate) fn of(scorer: Scorer, name: String, cache: PathBuf) -> Self {
        Self {
            scorer,
            name,
            substitution: None,
            multilingual: None,
            counters: Mutex::default(),
            cache,
        }
    }

    /// Keeps this scorer for English alone.
    pub(crate) fn by_language(self, substitution: Option<Note>) -> Self {
        Self { substitution, multilingual: Some(OnceLock::new()), ..self }
    }

    /// What counts tokens, if the options need that. Each tokenizer is loaded once.
    pub(crate) fn counter(&self, options: &Options) -> Result<Option<Arc<TokenCounter>>, Error> {
        let Some(name) = options.tokenizer_name() else { return Ok(None) };
        let mut counters = self.counters.lock().unwrap_or_else(PoisonError::into_inner);
        if !counters.contains_key(name) {
            counters.insert(name.to_owned(), TokenCounter::open(name, &self.cache)?.into());
        }
        Ok(counters.get(name).cloned())
    }

    fn scorer_for(&self, language: Language) -> (&Scorer, &str, Option<Note>) {
        let Some(multilingual) =
            self.multilingual.as_ref().filter(|_| language != Language::ENGLISH)
        else {
            return (&self.scorer, &self.name, self.substitution.clone());
        };
        match multilingual.get_or_init(|| self.load_multilingual()) {
            Some(scorer) => (scorer, MULTILINGUAL, None),
            None => (
                &Scorer::Lexical,
                LEXICAL,
                Some(self.substitution.clone().unwrap_or(Note::NotEnglish)),
            ),
        }
    }

    fn load_multilingual(&self) -> Option<Scorer> {
        let context = Context { backend: Backend::default(), cache: self.cache.clone() };
        // It loads on threads of its own. A thread of the caller's pool that waited for parallel work
        // would take up another text meanwhile, and then wait for itself.
        let pool = rayon::ThreadPoolBuilder::new().build().ok()?;
        let load = || pool.install(|| model::shipped(MULTILINGUAL, None, &context));
        let loaded = std::thread::scope(|scope| scope.spawn(load).join()).ok()?;
        loaded
            .inspect_err(|error| tracing::warn!("{MULTILINGUAL} cannot be used: {error}"))
            .ok()
            .map(Scorer::Trained)
    }
}

impl fmt::Debug for Segmenter {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Segmenter").field("model", &self.name).finish_non_exhaustive()
    }
}

fn assemble<'a>(
    text: &'a str,
    prose: &Prose,
    fragments: &[Fragment],
    chunks: Vec<Chunk>,
    (scorer, reading): (&Scorer, &GapScores),
) -> Vec<Segment<'a>> {
    let groups = Vec::from_iter(chunks.iter().map(|chunk| &fragments[chunk.fragments.clone()]));
    let bytes_of = |group: &&[Fragment]| group[0].bytes.start..group[group.len() - 1].bytes.end;
    let described =
        describe(prose, &groups).into_iter().zip(prose.places(groups.iter().map(bytes_of)));

    let (mut chars, mut sentences) = (0..0, 0..0);
    let segments =
        groups.iter().zip(chunks).zip(described).map(|((group, chunk), (words, place))| {
            let bytes = bytes_of(group);
            chars =
                chars.end..chars.end + group.iter().map(|fragment| fragment.chars).sum::<usize>();
            // The sentence after gap g is number g + 1.
            let first = group[0].gap.map_or(sentences.end.max(1) - 1, |gap| gap + 1);
            sentences =
                first..group.iter().rev().find_map(|it| it.gap).map_or(first, |gap| gap + 1) + 1;
            Segment {
                text: &text[bytes.clone()],
                score: if bytes.start == 0 {
                    1.0
                } else {
                    group[0].gap.map_or(0.0, |gap| reading.probabilities[gap])
                },
                bytes,
                chars: chars.clone(),
                keywords: words.keywords,
                content: chunk.content,
                tokens: chunk.tokens,
                title: place
                    .headings
                    .last()
                    .filter(|_| place.has_heading)
                    .cloned()
                    .unwrap_or(words.phrase),
                topic: scorer.topic(reading, sentences.clone()),
                place,
            }
        });
    segments.collect()
}
