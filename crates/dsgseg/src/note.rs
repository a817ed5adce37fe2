//! Where a result differs from what was asked for.

use std::fmt;

/// A way in which a result differs from what was asked for. It displays as a message for a user.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Note {
    /// The text or the other limits did not allow the number of segments that was asked for.
    #[non_exhaustive]
    SegmentCount {
        /// The number asked for.
        asked: usize,
        /// The nearest number possible.
        given: usize,
    },
    /// The text or the other limits left a segment shorter than a minimum.
    ShortSegment,
    /// A few words take longer than the most seconds in a segment.
    LongSegment,
    /// A limit in seconds was asked for, and the text has no times.
    NotTimed,
    /// The text was said to be timed, and no time could be read in it.
    NoTimes,
    /// The tokenizer that was named does not know the text's script, so it counts too few tokens.
    UnknownScript,
    /// One character stands for more content than the limit on characters allows, as a macro may, so
    /// only the end of that is in the content.
    ContentClipped,
    /// A file that LaTeX includes was not read, so its words are missing.
    #[non_exhaustive]
    NotIncluded {
        /// Its name, as it is written.
        name: String,
        /// Why it was not read.
        cause: String,
    },
    /// A code fence is never closed, so all that follows it is one block of code.
    #[non_exhaustive]
    UnclosedFence {
        /// Its line, from 1.
        line: usize,
    },
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::SegmentCount { asked, given } if given > asked => {
                write!(f, "the size limit or the headings need {given} segments, not the {asked} asked for")
            }
            Self::SegmentCount { asked, given } => {
                write!(f, "there are only enough sentences for {given} of the {asked} segments asked for")
            }
            Self::ShortSegment => f.write_str(
                "a segment is shorter than the minimum, because the text is too short, or a size limit \
                 or a heading comes first",
            ),
            Self::LongSegment => f.write_str("a segment lasts longer than the maximum, because a few of its words alone do"),
            Self::NotIncluded { name, cause } => write!(f, "the file `{name}` that it includes was not read: {cause}"),
            Self::NotTimed => f.write_str("the text has no times, so a limit in seconds has no effect"),
            Self::NoTimes => f.write_str("no time could be read, so it is read as plain text"),
            Self::UnknownScript => f.write_str(
                "the tokenizer cannot read some of this text, and counts a whole run of it as one unknown \
                 token; name the tokenizer of your embedding model, or a multilingual one such as \
                 sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
            ),
            Self::ContentClipped => f.write_str(
                "a macro, a repeated cell or another mark stands for more characters than the limit, so only \
                 the end of its text is in the content",
            ),
            Self::UnclosedFence { line } => {
                write!(f, "the code fence on line {line} is never closed, so all that follows it is read as code")
            }
        }
    }
}
