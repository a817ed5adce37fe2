//! From a text to its segments.

use std::collections::HashMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use dsgseg_corpus::text::Language;
use dsgseg_metrics::cut_above;
use dsgseg_models::GapScores;
use dsgseg_prose::{Fragment, Markup, Prose};

use crate::chunking::{Chunk, Chunker};
use crate::keywords::describe;
use crate::model::LEXICAL;
use crate::options::DEFAULT_TOKENIZER;
use crate::scorers::Scorers;
use crate::scores::Scorer;
use crate::tokens::TokenCounter;
use crate::{Builder, Error, Gap, Note, Options, Segment, Segmented};

/// A loaded model. It is `Send` and `Sync`, so load it once and share it.
pub struct Segmenter {
    pub(crate) scorers: Scorers,
    counters: Mutex<HashMap<String, Arc<TokenCounter>>>,
    cache: PathBuf,
}

impl Segmenter {
    /// The shipped models: `dsg-plus` for English, and `dsg-multi` for any other language. Each fetches
    /// its word-piece table from the model hub, the first here and the second when a text needs it.
    ///
    /// A table that cannot be had is an [`Error::Vectors`]. [`Self::lexical`] needs none.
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
        Self::of(Scorers::One(Scorer::Lexical, LEXICAL.to_owned()), dsgseg_io::cache_dir())
    }

    /// For another model, or other places to look for its files.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// Cuts `text` where its subject changes, in time that grows in proportion to its length.
    pub fn segment<'a>(&self, text: &'a str, options: &Options) -> Result<Segmented<'a>, Error> {
        options.check()?;
        let counter = self.counter(options)?;
        let markup = options.layout_of(text);
        let prose = Prose::read_in(text, markup, options.named_language()?);
        let (model, mut notes) = (self.scorers.name(prose.language()).to_owned(), Vec::new());
        if text.is_empty() {
            return Ok(Segmented { segments: Vec::new(), gaps: Vec::new(), model, notes });
        }
        let scorer = self.scorers.for_language(prose.language(), &self.cache)?;
        notes.extend((markup == Markup::Timed && !prose.is_timed()).then_some(Note::NoTimes));
        notes.extend(prose.unclosed_fence().map(|line| Note::UnclosedFence { line }));
        notes
            .extend((options.min_seconds.is_some() && !prose.is_timed()).then_some(Note::NotTimed));

        let (reading, own_cuts) = scorer.score(&prose, options.detail.unwrap_or(1.0))?;
        let scores = &reading.probabilities;
        let wanted = options.threshold.map_or(own_cuts, |threshold| cut_above(scores, threshold));
        let chunker = Chunker::new(&prose, options, counter.as_deref())?;
        let chunks = chunker.chunks(scores, &wanted, &mut notes);
        let is_unknown = |chunk: &Chunk| {
            counter
                .as_ref()
                .zip(chunk.tokens)
                .is_some_and(|(it, tokens)| it.cannot_read(&chunk.content, tokens))
        };
        notes.extend(chunks.iter().any(is_unknown).then_some(Note::UnknownScript));

        let segments = assemble(text, &prose, &chunker.fragments, chunks, (scorer, &reading));
        let gap_before = |fragment: &Fragment| {
            Some(Gap { offset: fragment.bytes.start, score: scores[fragment.gap?] })
        };
        let gaps = chunker.fragments.iter().filter_map(gap_before).collect();
        Ok(Segmented { segments, gaps, model, notes })
    }

    /// The length of `text` as [`Options::max_tokens`] counts it, with the special tokens. `tokenizer`
    /// is as for [`Options::tokenizer`].
    pub fn count_tokens(&self, text: &str, tokenizer: Option<&str>) -> Result<usize, Error> {
        let counter = self.counter_named(tokenizer.unwrap_or(DEFAULT_TOKENIZER))?;
        Ok(counter.added() + counter.count(text))
    }

    pub(crate) fn of(scorers: Scorers, cache: PathBuf) -> Self {
        Self { scorers, counters: Mutex::default(), cache }
    }

    /// What counts tokens, if the options need that.
    pub(crate) fn counter(&self, options: &Options) -> Result<Option<Arc<TokenCounter>>, Error> {
        options.tokenizer_name().map(|name| self.counter_named(name)).transpose()
    }

    /// Each tokenizer is loaded once.
    fn counter_named(&self, name: &str) -> Result<Arc<TokenCounter>, Error> {
        let mut counters = self.counters.lock().unwrap_or_else(PoisonError::into_inner);
        if !counters.contains_key(name) {
            counters.insert(name.to_owned(), TokenCounter::open(name, &self.cache)?.into());
        }
        Ok(counters[name].clone())
    }
}

impl fmt::Debug for Segmenter {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let model = self.scorers.name(Language::ENGLISH);
        f.debug_struct("Segmenter").field("model", &model).finish_non_exhaustive()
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
    let places = || Vec::from_iter(prose.places(groups.iter().map(bytes_of)));
    let (descriptions, places) = rayon::join(|| describe(prose, &groups), places);
    let described = descriptions.into_iter().zip(places);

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
