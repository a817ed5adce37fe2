//! What segmenting a text gives.

use std::fmt::Display;
use std::ops::{Range, RangeInclusive};

use serde::Serialize;

use crate::{Error, Layout, Note};

/// A text cut into segments.
#[derive(Clone, Debug, PartialEq)]
pub struct Segmented<'a> {
    pub(crate) segments: Vec<Segment<'a>>,
    pub(crate) gaps: Vec<Gap>,
    pub(crate) layout: Layout,
    pub(crate) model: String,
    pub(crate) notes: Vec<Note>,
}

impl<'a> Segmented<'a> {
    /// The segments in order. Their texts, joined, are the input; an empty input has none.
    pub fn segments(&self) -> &[Segment<'a>] {
        &self.segments
    }

    /// The segments' [children](Segment::children) in order, or the segments themselves if they have none.
    /// The size limits hold for these.
    pub fn leaves(&self) -> impl Iterator<Item = &Segment<'a>> {
        self.segments.iter().flat_map(|segment| match segment.children() {
            [] => std::slice::from_ref(segment),
            children => children,
        })
    }

    /// Every gap between sentences, cut or not, in order.
    pub fn gaps(&self) -> &[Gap] {
        &self.gaps
    }

    /// The layout that the text was read in, which is never `Auto`.
    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// The name or path of the model that scored this text.
    pub fn model(&self) -> &str {
        &self.model
    }

    /// Where the result differs from what was asked for. Usually empty.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// Gives each segment's and child's content to `write`, which may ask a language model, and takes the first line
    /// of the answer that is not blank as its title. A segment with no content keeps its title.
    ///
    /// ```
    /// use dsgseg::{Options, Segmenter};
    ///
    /// let result = Segmenter::lexical().segment("Bees make honey.", &Options::new())?;
    /// let result = result.titles_with(|content| std::io::Result::Ok(content.to_uppercase()))?;
    /// assert_eq!(result.segments()[0].title(), "BEES MAKE HONEY.");
    /// # Ok::<(), dsgseg::Error>(())
    /// ```
    pub fn titles_with<E: Display>(
        mut self,
        mut write: impl FnMut(&str) -> Result<String, E>,
    ) -> Result<Self, Error> {
        for (number, segment) in (1..).zip(&mut self.segments) {
            segment.retitle(number, &mut write)?;
            if let [only] = &mut segment.children[..] {
                only.title.clone_from(&segment.title);
                continue;
            }
            for (part, child) in (1..).zip(&mut segment.children) {
                child.retitle(format!("{number}.{part}"), &mut write)?;
            }
        }
        Ok(self)
    }
}

/// A stretch of text on one subject. It serializes to the fields of the command's JSON.
// Scripts depend on these fields' names.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Segment<'a> {
    pub(crate) start: usize,
    pub(crate) end: usize,
    pub(crate) char_start: usize,
    pub(crate) char_end: usize,
    pub(crate) score: f32,
    pub(crate) keywords: Vec<String>,
    pub(crate) title: String,
    pub(crate) topic: Option<String>,
    pub(crate) headings: Vec<String>,
    pub(crate) line_start: usize,
    pub(crate) line_end: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) page: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) time_start: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) time_end: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) tokens: Option<usize>,
    pub(crate) text: &'a str,
    pub(crate) content: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) children: Vec<Segment<'a>>,
    /// Whether it starts with a heading of its own.
    #[serde(skip)]
    pub(crate) has_heading: bool,
    /// Whether its content has words from another file, which its text lacks.
    #[serde(skip)]
    pub(crate) has_included_text: bool,
}

impl<'a> Segment<'a> {
    /// The text, with the white space that follows its last sentence.
    pub fn text(&self) -> &'a str {
        self.text
    }

    /// Where it lies in the input, in UTF-8 bytes.
    pub fn byte_range(&self) -> Range<usize> {
        self.start..self.end
    }

    /// Where it lies in the input, in Unicode scalar values, which is how Python indexes strings.
    pub fn char_range(&self) -> Range<usize> {
        self.char_start..self.char_end
    }

    /// The score of the boundary that opens it, from 0 to 1. The first segment has 1, and one
    /// that a size limit made start inside a sentence has 0.
    pub fn score(&self) -> f32 {
        self.score
    }

    /// Up to five words that are frequent here and rare in the other segments, best first.
    pub fn keywords(&self) -> &[String] {
        &self.keywords
    }

    /// What a reader or an embedding model should see: the text without markup, cue timings or page
    /// furniture. Any [context](crate::Options::context), a divided table's header and any
    /// [overlap](crate::Options::overlap) come first.
    pub fn content(&self) -> &str {
        &self.content
    }

    /// The length of its content in tokens, special ones included, if the options name a tokenizer or
    /// a limit on tokens.
    pub fn tokens(&self) -> Option<usize> {
        self.tokens
    }

    /// Its own heading, or else one phrase from it, with no filler or speaker's name. It is empty only if
    /// the segment has no other word.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// The heading that the model would give it, such as `history`, where the model is sure.
    pub fn topic(&self) -> Option<&str> {
        self.topic.as_deref()
    }

    /// The titles of the sections that enclose its start, outermost first.
    pub fn headings(&self) -> &[String] {
        &self.headings
    }

    /// Its first and last lines that are not blank, counting from 1.
    pub fn lines(&self) -> RangeInclusive<usize> {
        self.line_start..=self.line_end
    }

    /// The page on which it starts, counting from 1, if the text has form feeds or marks of pages.
    pub fn page(&self) -> Option<usize> {
        self.page
    }

    /// When it is spoken, in seconds, if the text is timed.
    pub fn seconds(&self) -> Option<Range<f64>> {
        Some(self.time_start?..self.time_end?)
    }

    /// Its parts, whose texts join to its own. There is at least one with a [depth](crate::Options::depth)
    /// of 2, and otherwise none.
    pub fn children(&self) -> &[Segment<'a>] {
        &self.children
    }

    /// `number` names it in an error.
    fn retitle<E: Display>(
        &mut self,
        number: impl Display,
        write: &mut impl FnMut(&str) -> Result<String, E>,
    ) -> Result<(), Error> {
        if self.content.is_empty() {
            return Ok(());
        }
        let line = self.line_start;
        let failure = |cause: &dyn Display| {
            Error::Title(format!("segment {number}, on line {line}, got no title: {cause}"))
        };
        let answer = write(&self.content).map_err(|cause| failure(&cause))?;
        let title = answer.trim_start().split(['\n', '\r']).next().unwrap_or_default().trim_end();
        if title.is_empty() {
            return Err(failure(&"the answer was blank"));
        }
        self.title = title.to_owned();
        Ok(())
    }
}

/// A place between two sentences where a cut may fall.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gap {
    pub(crate) offset: usize,
    pub(crate) score: f32,
}

impl Gap {
    /// Where it lies in the input, in UTF-8 bytes.
    pub fn offset(&self) -> usize {
        self.offset
    }

    /// How likely the subject is to change here, from 0 to 1.
    pub fn score(&self) -> f32 {
        self.score
    }
}
