//! How to read a text, and the limits on its segments.

use dsgseg_decode::Limits;
use dsgseg_prose::Markup;
use dsgseg_text::Language;

use crate::Error;

/// How to read a text, and the limits on its segments.
///
/// Limits are met by choosing the best cuts that keep them. When they conflict,
/// [`max_chars`](Self::max_chars) wins, then [`min_sentences`](Self::min_sentences), and a
/// [`Note`](crate::Note) says what gave way.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    layout: Layout,
    pub(crate) threshold: Option<f32>,
    segments: Option<usize>,
    min_sentences: Option<usize>,
    max_chars: Option<usize>,
    language: Option<String>,
}

/// How a text is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layout {
    /// Markdown if a line is a `#` heading or a code fence, else plain text.
    #[default]
    Auto,
    /// Running or hard-wrapped text. Paragraph breaks are preferred.
    Text,
    /// Markdown. No cut falls in a code block or a table, or between a heading and its text.
    Markdown,
    /// One sentence or utterance a line.
    Lines,
    /// HTML. Scripts, menus and footers are not read, and no cut falls in a table.
    Html,
    /// reStructuredText.
    Rst,
    /// LaTeX. Macros are not expanded.
    Latex,
    /// MediaWiki's markup. Templates are not expanded.
    Wikitext,
}

impl Options {
    /// No limits: the model decides how many segments there are.
    pub fn new() -> Self {
        Self::default()
    }

    /// Says how the text is written.
    pub fn layout(self, layout: Layout) -> Self {
        Self { layout, ..self }
    }

    /// Splits sentences by the rules of this language, such as `de`, in place of the detected one.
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

    /// Keeps every segment within this many characters (Unicode scalar values), white space
    /// included. This always holds, even if a sentence or a code block must be divided.
    pub fn max_chars(self, count: usize) -> Self {
        Self { max_chars: Some(count), ..self }
    }

    pub(crate) fn limits(&self) -> Result<Limits, Error> {
        let counts = [
            ("the number of segments", self.segments),
            ("the fewest sentences in a segment", self.min_sentences),
            ("the most characters in a segment", self.max_chars),
        ];
        if let Some((name, _)) = counts.iter().find(|(_, count)| *count == Some(0)) {
            return Err(Error::InvalidOption(format!("{name} must be at least 1")));
        }
        if let Some(score) = self.threshold.filter(|score| !(0.0..=1.0).contains(score)) {
            return Err(Error::InvalidOption(format!(
                "the threshold must be from 0 to 1, not {score}"
            )));
        }
        let min_sentences = self.min_sentences.unwrap_or(1);
        Ok(Limits { max_size: self.max_chars, min_sentences, segments: self.segments })
    }

    pub(crate) fn named_language(&self) -> Result<Option<Language>, Error> {
        self.language.as_deref().map(str::parse).transpose().map_err(Error::InvalidOption)
    }

    pub(crate) fn layout_of(&self, text: &str) -> Markup {
        let named = MARKUPS.iter().find(|(layout, _)| *layout == self.layout);
        named.map_or_else(|| Markup::detect(text), |(_, markup)| *markup)
    }
}

/// The reader of each layout but `Auto`.
const MARKUPS: [(Layout, Markup); 7] = [
    (Layout::Text, Markup::Plain),
    (Layout::Markdown, Markup::Markdown),
    (Layout::Lines, Markup::Lines),
    (Layout::Html, Markup::Html),
    (Layout::Rst, Markup::Rst),
    (Layout::Latex, Markup::Latex),
    (Layout::Wikitext, Markup::Wikitext),
];
