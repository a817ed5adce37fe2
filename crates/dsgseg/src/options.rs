//! How to read a text, and the limits on its segments.

use std::path::PathBuf;

use dsgseg_corpus::text::Language;

use crate::{Error, Layout};

/// How to read a text, and the limits on its segments.
///
/// Limits are met together, by choosing the best cuts that keep them. [`max_chars`](Self::max_chars),
/// [`max_tokens`](Self::max_tokens) and [`at_headings`](Self::at_headings) always hold. The minimums
/// come next, and then the number of segments. A [`Note`](crate::Note) says what gave way.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    pub(crate) layout: Layout,
    pub(crate) path: Option<PathBuf>,
    pub(crate) lines: bool,
    pub(crate) language: Option<String>,
    pub(crate) threshold: Option<f32>,
    pub(crate) detail: Option<f32>,
    pub(crate) segments: Option<usize>,
    /// The command's chapters need this many segments, where the other options allow it.
    pub(crate) fewest_segments: usize,
    pub(crate) min_sentences: Option<usize>,
    pub(crate) min_chars: Option<usize>,
    pub(crate) min_seconds: Option<f64>,
    pub(crate) max_seconds: Option<f64>,
    /// Whether those two follow from the recording's length, as the command's chapters do by default.
    pub(crate) has_chapter_lengths: bool,
    pub(crate) max_chars: Option<usize>,
    pub(crate) max_tokens: Option<usize>,
    pub(crate) tokenizer: Option<String>,
    pub(crate) overlap: usize,
    pub(crate) context: bool,
    pub(crate) at_headings: Option<usize>,
    pub(crate) depth: Option<usize>,
}

/// Counts tokens when a limit is set and no tokenizer is named. The shipped model has fetched it already.
pub(crate) const DEFAULT_TOKENIZER: &str = "sentence-transformers/all-MiniLM-L6-v2";
/// Every segment holds a copy of its overlap, so this bounds the size of the result.
const MAX_OVERLAP: usize = 100;

impl Options {
    /// No limits: the model decides how many segments there are.
    pub fn new() -> Self {
        Self::default()
    }

    /// Says how the text is written.
    pub fn layout(self, layout: Layout) -> Self {
        Self { layout, ..self }
    }

    /// Names the file that the text is from, so that LaTeX's `\input` can read files in or below its folder.
    /// Their words are in the segments' content, and in no segment's text.
    pub fn path(self, path: impl Into<PathBuf>) -> Self {
        Self { path: Some(path.into()), ..self }
    }

    /// Takes each line as one sentence or utterance, unless the text is timed: there, most lines are
    /// cue numbers and times. [`Layout::Lines`] makes no such exception.
    pub fn lines(self, lines: bool) -> Self {
        Self { lines, ..self }
    }

    /// Names the language, such as `de`, in place of the detected one. It decides the rules that split
    /// sentences, and which shipped model is used.
    pub fn language(self, code: impl Into<String>) -> Self {
        Self { language: Some(code.into()), ..self }
    }

    /// Asks for exactly this many segments, or at most this many if there is also a threshold.
    pub fn segments(self, count: usize) -> Self {
        Self { segments: Some(count), ..self }
    }

    /// Cuts at the gaps that score above `score`, from 0 to 1, in place of the model's own rule.
    pub fn threshold(self, score: f32) -> Self {
        Self { threshold: Some(score), ..self }
    }

    /// Keeps every segment at least this many sentences long.
    pub fn min_sentences(self, count: usize) -> Self {
        Self { min_sentences: Some(count), ..self }
    }

    /// Keeps every segment's text and its content within this many characters (Unicode scalar values),
    /// white space included. This always holds, even if a sentence or a code block must be divided.
    pub fn max_chars(self, count: usize) -> Self {
        Self { max_chars: Some(count), ..self }
    }

    /// Keeps every segment's [content](crate::Segment::content) within this many tokens, with its
    /// overlap and the tokenizer's special tokens. This always holds.
    pub fn max_tokens(self, count: usize) -> Self {
        Self { max_tokens: Some(count), ..self }
    }

    /// Says what counts tokens: a model on the Hugging Face hub, its folder or its `tokenizer.json`, or
    /// a tiktoken encoding such as `cl100k_base`. The default is `sentence-transformers/all-MiniLM-L6-v2`,
    /// and a text in a script that it cannot read is then an [`Error::Tokenizer`].
    pub fn tokenizer(self, name_or_path: impl Into<String>) -> Self {
        Self { tokenizer: Some(name_or_path.into()), ..self }
    }

    /// Keeps every segment at least this many characters long.
    pub fn min_chars(self, count: usize) -> Self {
        Self { min_chars: Some(count), ..self }
    }

    /// Keeps every segment of a timed text at least this long.
    pub fn min_seconds(self, seconds: f64) -> Self {
        Self { min_seconds: Some(seconds), ..self }
    }

    /// Keeps every segment of a timed text at most this long, even if a sentence must be divided. Only a
    /// few words that take longer by themselves exceed it, with a note.
    pub fn max_seconds(self, seconds: f64) -> Self {
        Self { max_seconds: Some(seconds), ..self }
    }

    /// Starts each segment's [content](crate::Segment::content) with this many of the sentences before
    /// it. They count towards the size limits, and are fewer only after a heading, which they never
    /// cross, or where no sentence would fit after them.
    pub fn overlap(self, sentences: usize) -> Self {
        Self { overlap: sentences, ..self }
    }

    /// Starts each segment's [content](crate::Segment::content) with the page's title and the
    /// [headings](crate::Segment::headings) above it, as `Guide > Compost`. They count towards the size
    /// limits, and the longest are left out where they would take over half of one.
    pub fn context(self, context: bool) -> Self {
        Self { context, ..self }
    }

    /// Always cuts before a heading of this level or a higher one, where 1 is the highest.
    pub fn at_headings(self, level: usize) -> Self {
        Self { at_headings: Some(level), ..self }
    }

    /// Multiplies the odds of a cut at every gap: 2 gives more segments, and 0.5 fewer.
    pub fn detail(self, factor: f32) -> Self {
        Self { detail: Some(factor), ..self }
    }

    /// With 2, each segment gets its [children](crate::Segment::children); 1 is the default. The text's own
    /// headings decide both levels where it has them.
    ///
    /// The maximums, the overlap and [`at_headings`](Self::at_headings) then apply to the children, the
    /// number of [`segments`](Self::segments) to their parents, and the minimums to both.
    pub fn depth(self, levels: usize) -> Self {
        Self { depth: Some(levels), ..self }
    }

    pub(crate) fn is_nested(&self) -> bool {
        self.depth == Some(2)
    }

    /// Whether a maximum may force cuts that the model would not make.
    pub(crate) fn has_maximum(&self) -> bool {
        self.max_chars.or(self.max_tokens).is_some() || self.max_seconds.is_some()
    }

    /// The options for the parents of nested segments, and those for the children.
    pub(crate) fn by_level(&self) -> (Self, Self) {
        let parents = Self {
            fewest_segments: 0,
            max_seconds: None,
            max_chars: None,
            max_tokens: None,
            overlap: 0,
            at_headings: None,
            ..self.clone()
        };
        (parents, Self { segments: None, ..self.clone() })
    }

    /// Refuses what is out of range.
    pub(crate) fn check(&self) -> Result<(), Error> {
        let refuse = |cause| Err(Error::InvalidOption(cause));
        let counts = [
            ("the number of segments", self.segments),
            ("the fewest sentences in a segment", self.min_sentences),
            ("the most characters in a segment", self.max_chars),
            ("the most tokens in a segment", self.max_tokens),
            ("the level of the headings to cut at", self.at_headings),
        ];
        if let Some((name, _)) = counts.iter().find(|(_, count)| *count == Some(0)) {
            return refuse(format!("{name} must be at least 1"));
        }
        if let Some(score) = self.threshold.filter(|score| !(0.0..=1.0).contains(score)) {
            return refuse(format!("the threshold must be from 0 to 1, not {score}"));
        }
        if let Some(factor) = self.detail.filter(|factor| !(1e-6..=1e6).contains(factor)) {
            return refuse(format!("the detail must be from 0.000001 to 1000000, not {factor}"));
        }
        if let Some(seconds) =
            self.min_seconds.filter(|seconds| !(0.0..f64::INFINITY).contains(seconds))
        {
            return refuse(format!(
                "the fewest seconds in a segment must be 0 or more, not {seconds}"
            ));
        }
        if let Some(most) = self.max_seconds {
            if most.is_nan() || most <= 0.0 {
                return refuse(format!("the most seconds in a segment must be over 0, not {most}"));
            }
            if let Some(least) = self.min_seconds.filter(|&least| least > most) {
                return refuse(format!(
                    "a segment cannot last at least {least} seconds and at most {most}"
                ));
            }
        }
        if let Some(depth) = self.depth.filter(|depth| !(1..=2).contains(depth)) {
            return refuse(format!("the depth must be 1 or 2, not {depth}"));
        }
        if self.overlap > MAX_OVERLAP {
            return refuse(format!(
                "the overlap may be at most {MAX_OVERLAP} sentences, not {}",
                self.overlap
            ));
        }
        self.named_language().map(drop)
    }

    /// What counts tokens, if they are counted.
    pub(crate) fn tokenizer_name(&self) -> Option<&str> {
        self.tokenizer.as_deref().or(self.max_tokens.map(|_| DEFAULT_TOKENIZER))
    }

    pub(crate) fn named_language(&self) -> Result<Option<Language>, Error> {
        self.language.as_deref().map(str::parse).transpose().map_err(Error::InvalidOption)
    }

    /// The layout that `text` is read in, which is never `Auto`.
    pub(crate) fn layout_of(&self, text: &str) -> Layout {
        let layout = if self.layout == Layout::Auto { Layout::detect(text) } else { self.layout };
        if self.lines && layout != Layout::Timed { Layout::Lines } else { layout }
    }
}
