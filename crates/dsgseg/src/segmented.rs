//! What segmenting a text gives.

use std::fmt;
use std::ops::Range;

/// A text cut into segments.
#[derive(Clone, Debug, PartialEq)]
pub struct Segmented<'a> {
    pub(crate) segments: Vec<Segment<'a>>,
    pub(crate) gaps: Vec<Gap>,
    pub(crate) model: String,
    pub(crate) notes: Vec<Note>,
}

impl<'a> Segmented<'a> {
    /// The segments in order. Their texts, joined, are the input; an empty input has none.
    pub fn segments(&self) -> &[Segment<'a>] {
        &self.segments
    }

    /// Every gap between sentences, cut or not, in order.
    pub fn gaps(&self) -> &[Gap] {
        &self.gaps
    }

    /// The name or path of the model that scored this text.
    pub fn model(&self) -> &str {
        &self.model
    }

    /// Where the result differs from what was asked for. Usually empty.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }
}

/// A stretch of text on one subject.
#[derive(Clone, Debug, PartialEq)]
pub struct Segment<'a> {
    pub(crate) text: &'a str,
    pub(crate) bytes: Range<usize>,
    pub(crate) chars: Range<usize>,
    pub(crate) score: f32,
    pub(crate) keywords: Vec<String>,
}

impl<'a> Segment<'a> {
    /// The text, with the white space that follows its last sentence.
    pub fn text(&self) -> &'a str {
        self.text
    }

    /// Where it lies in the input, in UTF-8 bytes.
    pub fn byte_range(&self) -> Range<usize> {
        self.bytes.clone()
    }

    /// Where it lies in the input, in Unicode scalar values, which is how Python indexes strings.
    pub fn char_range(&self) -> Range<usize> {
        self.chars.clone()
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

/// A way in which a result differs from what was asked for. It displays as a message for a user.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Note {
    /// The shipped model's word-piece table could not be had, so `lexical` was used.
    #[non_exhaustive]
    NoVectors {
        /// What went wrong.
        cause: String,
    },
    /// The text does not look like English, so `lexical` was used.
    NotEnglish,
    /// The text or the other limits did not allow the number of segments that was asked for.
    #[non_exhaustive]
    SegmentCount {
        /// The number asked for.
        asked: usize,
        /// The nearest number possible.
        given: usize,
    },
    /// The text or the size limit left a segment with fewer sentences than the minimum.
    ShortSegment,
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NoVectors { cause } => write!(
                f,
                "using `lexical`, because the shipped model's word-piece table cannot be had: \
                 {cause}. DSGSEG_VECTORS can name a folder that holds it"
            ),
            Self::NotEnglish => {
                f.write_str("using `lexical`, because the text does not look like English, which is all that the shipped model reads")
            }
            Self::SegmentCount { asked, given } if given > asked => {
                write!(f, "the size limit needs {given} segments, not the {asked} asked for")
            }
            Self::SegmentCount { asked, given } => {
                write!(f, "there are only enough sentences for {given} of the {asked} segments asked for")
            }
            Self::ShortSegment => f.write_str(
                "a segment has fewer sentences than the minimum, because the text is too short or \
                 the size limit comes first",
            ),
        }
    }
}
