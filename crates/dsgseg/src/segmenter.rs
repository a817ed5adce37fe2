//! From a text to its segments.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use dsgseg_corpus::text::Language;
use dsgseg_models::{Backend, Context};
use dsgseg_prose::Prose;
use rustc_hash::FxHashSet;

use crate::chunking::chapter_lengths;
use crate::cutter::Cutter;
use crate::included::Expanded;
use crate::model::LEXICAL;
use crate::options::DEFAULT_TOKENIZER;
use crate::outline::Outline;
use crate::scorers::Scorers;
use crate::scores::Scorer;
use crate::tokens::TokenCounter;
use crate::{Builder, Error, Layout, Note, Options, Segmented};

/// A loaded model. It is `Send` and `Sync`, so load it once and share it.
pub struct Segmenter {
    scorers: Scorers,
    counters: Mutex<HashMap<String, Arc<TokenCounter>>>,
    context: Context,
}

impl Segmenter {
    /// The shipped models: `dsg-deep` for English, and `dsg-multi` for any other language. Each fetches
    /// its word-piece table from the model hub, the first here and the second when a text needs it.
    ///
    /// A table that cannot be had is an [`Error::Vectors`], and is tried again for the next text that
    /// needs it. [`Self::lexical`] needs none.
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
        let context = Context { backend: Backend::default(), cache: dsgseg_io::cache_dir() };
        Self::of(Scorers::One(Scorer::Lexical, LEXICAL.to_owned()), context)
    }

    /// For another model, or other places to look for its files.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// Cuts `text` where its subject changes, in time that grows in proportion to its length.
    pub fn segment<'a>(&self, text: &'a str, options: &Options) -> Result<Segmented<'a>, Error> {
        options.check()?;
        let layout = options.layout_of(text);
        if layout == Layout::Latex
            && let Some(expanded) = Expanded::of(text, options.path.as_deref())
        {
            let result = self.segment_as(&expanded.text, layout, options)?;
            return Ok(expanded.restore(text, result));
        }
        self.segment_as(text, layout, options)
    }

    fn segment_as<'a>(
        &self,
        text: &'a str,
        layout: Layout,
        options: &Options,
    ) -> Result<Segmented<'a>, Error> {
        let counter = self.counter(options)?;
        let prose = Prose::read_in(text, layout, options.named_language()?);
        let model = self.scorers.name(prose.language()).to_owned();
        let mut notes = Vec::new();
        if text.is_empty() {
            return Ok(Segmented { segments: Vec::new(), gaps: Vec::new(), layout, model, notes });
        }
        let scorer = self.scorers.for_language(prose.language(), &self.context)?;
        if layout == Layout::Timed && !prose.is_timed() {
            notes.push(Note::NoTimes);
        }
        if let Some(line) = prose.unclosed_fence() {
            notes.push(Note::UnclosedFence { line });
        }
        if options.min_seconds.or(options.max_seconds).is_some() && !prose.is_timed() {
            notes.push(Note::NotTimed);
        }

        let mut options = options.clone();
        if let Some(seconds) = prose.seconds(0..text.len()).filter(|_| options.has_chapter_lengths)
        {
            let (least, most) = chapter_lengths(seconds.end - seconds.start);
            (options.min_seconds, options.max_seconds) = (Some(least), Some(most));
        }

        let (outline, detail) = (&Outline::of(&prose), options.detail.unwrap_or(1.0));
        let cutter = Cutter {
            text,
            prose: &prose,
            outline,
            scorer,
            scores: &scorer.score(&prose, outline, detail, options.is_nested())?,
            counter: counter.as_deref(),
            notes: &mut notes,
            titles: FxHashSet::default(),
        };
        let (segments, gaps) = cutter.cut(&options)?;
        let mut result = Segmented { segments, gaps, layout, model, notes };
        if let Some(counter) = &counter
            && result.leaves().any(|leaf| counter.cannot_read(&leaf.content, leaf.tokens))
        {
            // The limit would not hold for any model that can embed this text.
            if options.tokenizer.is_none() {
                return Err(Error::Tokenizer(Note::UnknownScript.to_string()));
            }
            result.notes.push(Note::UnknownScript);
        }
        Ok(result)
    }

    /// The length of `text` as [`Options::max_tokens`] counts it, with the special tokens. `tokenizer`
    /// is as for [`Options::tokenizer`].
    pub fn count_tokens(&self, text: &str, tokenizer: Option<&str>) -> Result<usize, Error> {
        let counter = self.counter_named(tokenizer.unwrap_or(DEFAULT_TOKENIZER))?;
        Ok(counter.added() + counter.count(text))
    }

    pub(crate) fn of(scorers: Scorers, context: Context) -> Self {
        Self { scorers, counters: Mutex::default(), context }
    }

    /// What counts tokens, if the options need that.
    pub(crate) fn counter(&self, options: &Options) -> Result<Option<Arc<TokenCounter>>, Error> {
        options.tokenizer_name().map(|name| self.counter_named(name)).transpose()
    }

    /// Each tokenizer is loaded once.
    fn counter_named(&self, name: &str) -> Result<Arc<TokenCounter>, Error> {
        let mut counters = self.counters.lock().unwrap_or_else(PoisonError::into_inner);
        if !counters.contains_key(name) {
            counters.insert(name.to_owned(), TokenCounter::open(name, &self.context.cache)?.into());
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
