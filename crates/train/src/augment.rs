//! Made-up documents, which teach a model boundaries that Wikipedia's sections do not show it.

use std::ops::RangeInclusive;

use dsgseg_corpus::{Document, Segmentation};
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

/// One epoch's further documents, made from the training documents alone.
pub(crate) fn for_epoch(
    train: &[Document],
    augment: &AugmentConfig,
    seed: u64,
    epoch: usize,
) -> Vec<Document> {
    let counts = [augment.mixtures, augment.paragraphs]
        .map(|share| (share * train.len() as f64).ceil() as usize);
    make(train, counts, &mut stream(seed, Purpose::Augmentation, epoch))
}

/// Further dev documents, made from dev alone. They are the same for every seed.
pub(crate) fn for_dev(dev: &[Document], augment: &AugmentConfig) -> Vec<Document> {
    let count = |share: f64, most: usize| if share > 0.0 { most.min(dev.len()) } else { 0 };
    let counts = [count(augment.mixtures, DEV_COUNTS[0]), count(augment.paragraphs, DEV_COUNTS[1])];
    make(dev, counts, &mut stream(0, Purpose::Augmentation, 0))
}

fn make(
    sources: &[Document],
    [mixtures, paragraphs]: [usize; 2],
    generator: &mut Generator,
) -> Vec<Document> {
    let sections = sources
        .iter()
        .flat_map(|source| source.reference.ranges().map(|range| &source.sentences[range]));
    let mut sections: Vec<&[Sentence]> = sections.collect();
    sections.sort_by_key(|section| section.len());
    let mut documents: Vec<_> = (0..mixtures).map(|_| mixture(&sections, generator)).collect();
    for _ in 0..paragraphs {
        documents.extend(sources.choose(generator).map(|source| in_paragraphs(source, generator)));
    }
    documents
}

/// Excerpts of unrelated sections, which are sorted by length.
fn mixture(sections: &[&[Sentence]], generator: &mut Generator) -> Document {
    let lengths = &EXCERPT_LENGTHS[generator.random_range(0..EXCERPT_LENGTHS.len())];
    let longest = sections.last().map_or(0, |section| section.len());
    let excerpts = (0..generator.random_range(EXCERPTS)).filter_map(|_| {
        let length = generator.random_range(lengths.clone()).min(longest);
        let section = sections[sections.partition_point(|section| section.len() < length)..]
            .choose(generator)?;
        let start = generator.random_range(0..=section.len() - length);
        Some(section[start..start + length].to_vec())
    });
    from_segments(excerpts.collect())
}

/// The document with runs of sentences merged into lower-cased units, cut at subsections too.
fn in_paragraphs(source: &Document, generator: &mut Generator) -> Document {
    let longest = LONGEST_PARAGRAPHS[generator.random_range(0..LONGEST_PARAGRAPHS.len())];
    let segments = source.subsections.as_ref().unwrap_or(&source.reference).ranges().map(|range| {
        let (mut rest, mut units) = (&source.sentences[range], Vec::new());
        while let Some(run) = rest
            .split_off(..generator.random_range(2..=longest).min(rest.len()))
            .filter(|run| !run.is_empty())
        {
            let texts: Vec<&str> = run.iter().map(Sentence::text).collect();
            units.push(Sentence::new(&texts.join(" ").to_lowercase()));
        }
        units
    });
    from_segments(segments.collect())
}

fn from_segments(segments: Vec<Vec<Sentence>>) -> Document {
    let reference =
        Segmentation::from_lengths(segments.iter().map(Vec::len).collect()).unwrap_or_default();
    let sentences = segments.into_iter().flatten().collect();
    Document { id: String::new(), sentences, reference, subsections: None }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each sentence names its section and its place there.
    fn source() -> Document {
        let section = |(number, length)| {
            (0..length).map(|place| Sentence::new(&format!("S{number} P{place}"))).collect()
        };
        from_segments([20, 1, 7].into_iter().enumerate().map(section).collect())
    }

    #[test]
    fn a_mixture_is_cut_exactly_between_its_excerpts() {
        let made = for_epoch(&[source()], &AugmentConfig { mixtures: 30.0, paragraphs: 0.0 }, 0, 1);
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
        for document in
            for_epoch(&[source()], &AugmentConfig { mixtures: 0.0, paragraphs: 9.0 }, 0, 1)
        {
            assert!(document.sentences.len() <= 15);
            assert_eq!(text(&document), text(&source()));
        }
    }
}
