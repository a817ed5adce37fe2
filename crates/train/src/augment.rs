//! Made-up documents, which teach a model boundaries that Wikipedia's sections do not show it.

use std::ops::{Range, RangeInclusive};

use dsgseg_corpus::{Corpus, Document, Entry, Segmentation};
use dsgseg_inference::AugmentConfig;
use dsgseg_layers::Generator;
use dsgseg_text::Sentence;
use rand::{RngExt, seq::IndexedRandom};

use crate::seeds::{Purpose, stream};

const EXCERPTS: RangeInclusive<usize> = 4..=10;
/// A mixture takes all its excerpts' lengths from one of these.
const EXCERPT_LENGTHS: [RangeInclusive<usize>; 4] = [2..=5, 3..=11, 5..=9, 6..=16];
/// A document's paragraphs have from two sentences up to one of these.
const LONGEST_PARAGRAPHS: [usize; 3] = [3, 5, 7];
/// Mixtures and paragraph documents that join dev, so that the chosen epoch suits them too.
const DEV_COUNTS: [usize; 2] = [100, 200];

/// A made-up document, as places in a corpus. Its text is read only when it is needed.
pub(crate) enum MadeUp<'a> {
    /// Excerpts of unrelated sections.
    Mixture(Vec<Passage<'a>>),
    /// A document's segments, each as runs of sentences that are merged into lower-cased units.
    Paragraphs(&'a Entry, Vec<Vec<Range<usize>>>),
}

type Passage<'a> = (&'a Entry, Range<usize>);

impl MadeUp<'_> {
    pub(crate) fn reference(&self) -> Segmentation {
        let lengths = match self {
            Self::Mixture(excerpts) => excerpts.iter().map(|(_, range)| range.len()).collect(),
            Self::Paragraphs(_, segments) => segments.iter().map(Vec::len).collect(),
        };
        Segmentation::from_lengths(lengths).unwrap_or_default()
    }

    /// About how many words it has.
    pub(crate) fn words(&self) -> usize {
        let share =
            |(entry, range): &Passage| entry.words * range.len() / entry.reference.sentences();
        match self {
            Self::Mixture(excerpts) => excerpts.iter().map(share).sum(),
            Self::Paragraphs(entry, _) => entry.words,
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
                    let texts = source.sentences[run.clone()].iter().map(Sentence::text);
                    sentences.push(Sentence::new(&Vec::from_iter(texts).join(" ").to_lowercase()));
                }
            }
        }
        Ok(Document {
            id: String::new(),
            sentences,
            reference: self.reference(),
            subsections: None,
        })
    }
}

/// One epoch's further documents, made from the training documents alone.
pub(crate) fn for_epoch<'a>(
    train: &'a Corpus,
    augment: &AugmentConfig,
    seed: u64,
    epoch: usize,
) -> Vec<MadeUp<'a>> {
    let counts = [augment.mixtures, augment.paragraphs]
        .map(|share| (share * train.entries().len() as f64).ceil() as usize);
    make(train.entries(), counts, &mut stream(seed, Purpose::Augmentation, epoch))
}

/// Further dev documents, made from dev alone. They are the same for every seed.
pub(crate) fn for_dev<'a>(dev: &'a Corpus, augment: &AugmentConfig) -> Vec<MadeUp<'a>> {
    let dev = dev.entries();
    let count = |share: f64, most: usize| if share > 0.0 { most.min(dev.len()) } else { 0 };
    let counts = [count(augment.mixtures, DEV_COUNTS[0]), count(augment.paragraphs, DEV_COUNTS[1])];
    make(dev, counts, &mut stream(0, Purpose::Augmentation, 0))
}

fn make<'a>(
    sources: &'a [Entry],
    [mixtures, paragraphs]: [usize; 2],
    generator: &mut Generator,
) -> Vec<MadeUp<'a>> {
    let sections = (sources.iter().filter(|_| mixtures > 0))
        .flat_map(|source| source.reference.ranges().map(move |range| (source, range)));
    let mut sections = Vec::from_iter(sections);
    sections.sort_by_key(|(_, range)| range.len());
    let mut documents: Vec<_> = (0..mixtures).map(|_| mixture(&sections, generator)).collect();
    for _ in 0..paragraphs {
        documents.extend(sources.choose(generator).map(|source| in_paragraphs(source, generator)));
    }
    documents
}

/// The `sections` are sorted by length.
fn mixture<'a>(sections: &[Passage<'a>], generator: &mut Generator) -> MadeUp<'a> {
    let lengths = &EXCERPT_LENGTHS[generator.random_range(0..EXCERPT_LENGTHS.len())];
    let longest = sections.last().map_or(0, |(_, section)| section.len());
    let excerpts = (0..generator.random_range(EXCERPTS)).filter_map(|_| {
        let length = generator.random_range(lengths.clone()).min(longest);
        let long_enough = sections.partition_point(|(_, section)| section.len() < length);
        let (source, section) = sections[long_enough..].choose(generator)?;
        let start = section.start + generator.random_range(0..=section.len() - length);
        Some((*source, start..start + length))
    });
    MadeUp::Mixture(excerpts.collect())
}

/// It is cut at subsections too.
fn in_paragraphs<'a>(source: &'a Entry, generator: &mut Generator) -> MadeUp<'a> {
    let longest = LONGEST_PARAGRAPHS[generator.random_range(0..LONGEST_PARAGRAPHS.len())];
    let segments =
        source.subsections.as_ref().unwrap_or(&source.reference).ranges().map(|mut rest| {
            let mut runs = Vec::new();
            while let length @ 1.. = generator.random_range(2..=longest).min(rest.len()) {
                runs.push(rest.start..rest.start + length);
                rest.start += length;
            }
            runs
        });
    MadeUp::Paragraphs(source, segments.collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each sentence names its section and its place there.
    fn source() -> Document {
        let lengths = vec![20, 1, 7];
        let section = |(number, &length)| {
            (0..length).map(move |place| Sentence::new(&format!("S{number} P{place}")))
        };
        Document {
            id: String::new(),
            sentences: lengths.iter().enumerate().flat_map(section).collect(),
            reference: Segmentation::from_lengths(lengths).unwrap(),
            subsections: None,
        }
    }

    fn made_up(mixtures: f64, paragraphs: f64) -> Vec<Document> {
        let corpus = vec![source()].into();
        let made = for_epoch(&corpus, &AugmentConfig { mixtures, paragraphs }, 0, 1);
        made.iter().map(|document| document.load().unwrap()).collect()
    }

    #[test]
    fn a_mixture_is_cut_exactly_between_its_excerpts() {
        let made = made_up(30.0, 0.0);
        assert_eq!(made.len(), 30);
        for document in made {
            assert!(EXCERPTS.contains(&document.reference.segments()));
            for excerpt in document.reference.ranges().map(|range| &document.sentences[range]) {
                assert!(
                    excerpt.len() >= 2
                        && source().sentences.windows(excerpt.len()).any(|run| run == excerpt)
                );
                assert_eq!(excerpt[0].words().next(), excerpt[excerpt.len() - 1].words().next());
            }
        }
    }

    #[test]
    fn paragraphs_keep_every_word_and_every_boundary() {
        let text = |document: &Document| -> Vec<String> {
            let words = |range| {
                document.sentences[range as std::ops::Range<usize>]
                    .iter()
                    .flat_map(Sentence::words)
                    .collect::<String>()
            };
            document.reference.ranges().map(|range| words(range).to_lowercase()).collect()
        };
        for document in made_up(0.0, 9.0) {
            assert!(document.sentences.len() <= 15);
            assert_eq!(text(&document), text(&source()));
        }
    }
}
