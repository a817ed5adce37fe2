//! A synthetic document, described by the parts of a corpus that it is made from. Its text is read
//! only when it is needed.

use std::ops::Range;

use dsgseg_corpus::text::Sentence;
use dsgseg_corpus::{DEFAULT_LEVEL, Document, Entry, Segmentation};
use dsgseg_models::layers::Generator;
use rand::{RngExt, SeedableRng};

pub(crate) enum Synthetic<'a> {
    /// Excerpts of unrelated sections, or whole documents that stand for the sections of a chapter.
    Mixture(Vec<Passage<'a>>),
    /// A document's segments, each as runs of sentences that are merged into lower-cased units.
    Paragraphs(&'a Entry, Vec<Vec<Range<usize>>>),
    /// A document as a transcript, with the seed that places the ends of its lines.
    Speech(&'a Entry, u64),
    /// A few sentences of a document, with any cuts among them.
    Passage(Passage<'a>),
}

/// A document, and a range of its sentences.
pub(crate) type Passage<'a> = (&'a Entry, Range<usize>);

impl Synthetic<'_> {
    pub(crate) fn reference(&self) -> Segmentation {
        let lengths = match self {
            Self::Mixture(excerpts) => excerpts.iter().map(|(_, range)| range.len()).collect(),
            Self::Paragraphs(_, segments) => segments.iter().map(Vec::len).collect(),
            Self::Speech(entry, _) => return entry.reference.clone(),
            Self::Passage((entry, range)) => {
                let inside = |all: Range<usize>| {
                    all.end.min(range.end).saturating_sub(all.start.max(range.start))
                };
                entry.reference.ranges().map(inside).filter(|&length| length > 0).collect()
            }
        };
        Segmentation::from_lengths(lengths).unwrap_or_default()
    }

    /// The deepest level of heading that [`Self::reference`] cuts at.
    pub(crate) fn level(&self) -> u32 {
        match self {
            Self::Mixture(_) => DEFAULT_LEVEL,
            Self::Paragraphs(entry, _) => entry.level.max(DEFAULT_LEVEL + 1),
            Self::Speech(entry, _) | Self::Passage((entry, _)) => entry.level,
        }
    }

    /// About how many words it has.
    pub(crate) fn words(&self) -> usize {
        let share =
            |(entry, range): &Passage| entry.words * range.len() / entry.reference.sentences();
        match self {
            Self::Mixture(excerpts) => excerpts.iter().map(share).sum(),
            Self::Passage(passage) => share(passage),
            Self::Paragraphs(entry, _) | Self::Speech(entry, _) => entry.words,
        }
    }

    pub(crate) fn load(&self) -> dsgseg_corpus::Result<Document> {
        let mut sentences = Vec::new();
        match self {
            Self::Mixture(excerpts) => {
                for (entry, range) in excerpts {
                    sentences.extend_from_slice(&entry.load()?.sentences[range.clone()]);
                }
            }
            Self::Paragraphs(entry, segments) => {
                let source = entry.load()?;
                for run in segments.iter().flatten() {
                    let texts: Vec<&str> =
                        source.sentences[run.clone()].iter().map(Sentence::text).collect();
                    sentences.push(Sentence::new(&texts.join(" ").to_lowercase()));
                }
            }
            Self::Speech(entry, seed) => sentences = as_speech(&entry.load()?.sentences, *seed),
            Self::Passage((entry, range)) => {
                sentences = entry.load()?.sentences[range.clone()].to_vec()
            }
        }
        Ok(Document::new(String::new(), sentences, self.reference()))
    }
}

/// Gives each sentence a line in lower case with no punctuation, and moves the line ends at random.
/// A line ends between the middle of its sentence and the middle of the next, so each boundary still
/// falls on the nearest line end.
fn as_speech(sentences: &[Sentence], seed: u64) -> Vec<Sentence> {
    let mut generator = Generator::seed_from_u64(seed);
    let words: Vec<&str> = sentences.iter().flat_map(Sentence::words).collect();
    let (mut edges, mut end) = (vec![0], 0);
    for pair in sentences.windows(2) {
        let [before, after] = [pair[0].word_count(), pair[1].word_count()];
        end += before;
        edges.push(generator.random_range(end - before / 2..=end + after.saturating_sub(1) / 2));
    }
    edges.push(words.len());
    edges
        .windows(2)
        .map(|line| Sentence::new(&words[line[0]..line[1]].join(" ").to_lowercase()))
        .collect()
}
