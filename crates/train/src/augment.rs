//! Drawing synthetic documents at random. They show a model kinds of text that its corpus lacks.

use std::ops::RangeInclusive;

use dsgseg_corpus::{Corpus, Entry};
use dsgseg_models::AugmentConfig;
use dsgseg_models::layers::Generator;
use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::seeds::{Purpose, stream};
use crate::synthetic::{Passage, Synthetic};

/// The number of excerpts in a mixture.
const EXCERPTS: RangeInclusive<usize> = 4..=10;
/// A mixture takes all its excerpts' lengths from one of these.
const EXCERPT_LENGTHS: [RangeInclusive<usize>; 4] = [2..=5, 3..=11, 5..=9, 6..=16];
/// A document's paragraphs have from two sentences up to one of these.
const LONGEST_PARAGRAPHS: [usize; 3] = [3, 5, 7];
/// How many mixtures and paragraph documents are added to the dev set, so that the chosen epoch is
/// good on those kinds too.
const DEV_MIXTURES: usize = 100;
const DEV_PARAGRAPHS: usize = 200;
/// The number of sentences in a passage.
const PASSAGE_LENGTHS: RangeInclusive<usize> = 3..=24;
/// The number of documents in a chapter, and the number of sentences that each may have.
const CHAPTER_SECTIONS: RangeInclusive<usize> = 3..=7;
const SECTION_LENGTHS: RangeInclusive<usize> = 15..=160;

/// One epoch's synthetic documents, made from the training documents alone.
pub(crate) fn for_epoch<'a>(
    train: &'a Corpus,
    augment: &AugmentConfig,
    seed: u64,
    epoch: usize,
) -> Vec<Synthetic<'a>> {
    let (sources, generator) = (train.entries(), &mut stream(seed, Purpose::Augmentation, epoch));
    let count = |share: f64| (share * sources.len() as f64).ceil() as usize;
    let mut documents = mixtures(sources, count(augment.mixtures), generator);
    for _ in 0..count(augment.paragraphs) {
        documents.push(in_paragraphs(any_of(sources, generator), generator));
    }
    for _ in 0..count(augment.speech) {
        documents.push(Synthetic::Speech(any_of(sources, generator), generator.random()));
    }
    for _ in 0..count(augment.passages) {
        documents.push(passage(any_of(sources, generator), generator));
    }
    documents.extend(chapters(sources, count(augment.chapters), generator));
    documents
}

/// Synthetic dev documents, made from dev alone. They are the same for every seed.
pub(crate) fn for_dev<'a>(dev: &'a Corpus, augment: &AugmentConfig) -> Vec<Synthetic<'a>> {
    let (sources, generator) = (dev.entries(), &mut stream(0, Purpose::Augmentation, 0));
    let count = |share: f64, most: usize| if share > 0.0 { most.min(sources.len()) } else { 0 };
    let mut documents = mixtures(sources, count(augment.mixtures, DEV_MIXTURES), generator);
    for _ in 0..count(augment.paragraphs, DEV_PARAGRAPHS) {
        documents.push(in_paragraphs(any_of(sources, generator), generator));
    }
    documents
}

fn any_of<'a>(sources: &'a [Entry], generator: &mut Generator) -> &'a Entry {
    sources.choose(generator).expect("nothing is drawn from an empty corpus")
}

fn mixtures<'a>(
    sources: &'a [Entry],
    count: usize,
    generator: &mut Generator,
) -> Vec<Synthetic<'a>> {
    let mut documents = Vec::new();
    // A mixture stays within one corpus, since a change of genre or language would give its cuts away.
    for corpus in sources.chunk_by(|a, b| a.part == b.part).filter(|_| count > 0) {
        let mut sections = Vec::new();
        for source in corpus {
            sections.extend(source.reference.ranges().map(|range| (source, range)));
        }
        sections.sort_by_key(|(_, range)| range.len());
        for _ in 0..(count * corpus.len()).div_ceil(sources.len()) {
            documents.push(mixture(&sections, generator));
        }
    }
    documents
}

/// Each corpus that is mostly of short documents gives as many chapters, however large it is. Long
/// documents are scarcest in the small ones.
fn chapters<'a>(
    sources: &'a [Entry],
    count: usize,
    generator: &mut Generator,
) -> Vec<Synthetic<'a>> {
    let mut corpora = Vec::new();
    for corpus in sources.chunk_by(|a, b| a.part == b.part) {
        let is_short = |entry: &&Entry| SECTION_LENGTHS.contains(&entry.reference.sentences());
        let short: Vec<&Entry> = corpus.iter().filter(is_short).collect();
        if 2 * short.len() > corpus.len() {
            corpora.push(short);
        }
    }
    let chapter = |short: &Vec<&'a Entry>| {
        let sections = generator.random_range(CHAPTER_SECTIONS);
        let whole = |&entry: &&'a Entry| (entry, 0..entry.reference.sentences());
        Synthetic::Mixture(short.sample(generator, sections).map(whole).collect())
    };
    corpora.iter().cycle().take(count).map(chapter).collect()
}

fn passage<'a>(source: &'a Entry, generator: &mut Generator) -> Synthetic<'a> {
    let sentences = source.reference.sentences();
    let length = generator.random_range(PASSAGE_LENGTHS).min(sentences);
    let start = generator.random_range(0..=sentences - length);
    Synthetic::Passage((source, start..start + length))
}

/// Joins excerpts from random `sections`, which must be sorted by length.
fn mixture<'a>(sections: &[Passage<'a>], generator: &mut Generator) -> Synthetic<'a> {
    let lengths = &EXCERPT_LENGTHS[generator.random_range(0..EXCERPT_LENGTHS.len())];
    let longest = sections.last().map_or(0, |(_, section)| section.len());
    let excerpts = (0..generator.random_range(EXCERPTS)).filter_map(|_| {
        let length = generator.random_range(lengths.clone()).min(longest);
        let long_enough = sections.partition_point(|(_, section)| section.len() < length);
        let (source, section) = sections[long_enough..].choose(generator)?;
        let start = section.start + generator.random_range(0..=section.len() - length);
        Some((*source, start..start + length))
    });
    Synthetic::Mixture(excerpts.collect())
}

/// Merges runs of sentences into paragraphs. The result has a boundary at each subsection too.
fn in_paragraphs<'a>(source: &'a Entry, generator: &mut Generator) -> Synthetic<'a> {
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
    Synthetic::Paragraphs(source, segments.collect())
}

#[cfg(test)]
mod tests {
    use dsgseg_corpus::text::Sentence;
    use dsgseg_corpus::{Document, Segmentation};

    use super::*;

    /// Each sentence names its section and its place there.
    fn source() -> Document {
        let lengths = vec![20, 1, 7];
        let section = |(number, &length)| {
            (0..length).map(move |place| Sentence::new(&format!("S{number} P{place}")))
        };
        Document::new(
            String::new(),
            lengths.iter().enumerate().flat_map(section).collect(),
            Segmentation::from_lengths(lengths).unwrap(),
        )
    }

    fn synthetic(config: AugmentConfig) -> Vec<Document> {
        let corpus = vec![source()].into();
        let made = for_epoch(&corpus, &config, 0, 1);
        made.iter().map(|document| document.load().unwrap()).collect()
    }

    #[test]
    fn a_mixture_is_cut_exactly_between_its_excerpts() {
        let made = synthetic(AugmentConfig::new().with_mixtures(30.0));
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
        for document in synthetic(AugmentConfig::new().with_paragraphs(9.0)) {
            assert!(document.sentences.len() <= 15);
            assert_eq!(text(&document), text(&source()));
        }
    }

    #[test]
    fn speech_keeps_the_words_and_the_cuts_but_not_the_sentences() {
        let texts = |document: &Document| -> Vec<String> {
            document.sentences.iter().map(|sentence| sentence.text().to_owned()).collect()
        };
        for document in synthetic(AugmentConfig::new().with_speech(5.0)) {
            assert_eq!(texts(&document).join(" "), texts(&source()).join(" ").to_lowercase());
            assert_eq!(document.reference, source().reference);
            assert!(document.sentences.iter().any(|sentence| sentence.word_count() != 2));
        }
    }

    #[test]
    fn a_passage_is_cut_only_where_its_source_is() {
        let made = synthetic(AugmentConfig::new().with_passages(40.0));
        for document in &made {
            let changes = document
                .sentences
                .windows(2)
                .map(|pair| pair[0].words().next() != pair[1].words().next());
            assert_eq!(document.reference, Segmentation::from_gaps(changes));
        }
        assert!(made.iter().any(|document| document.reference.segments() == 1));
    }

    #[test]
    fn a_chapter_is_cut_only_between_whole_documents() {
        let corpus = vec![source(); 9].into();
        let made = for_epoch(&corpus, &AugmentConfig::new().with_chapters(2.0), 0, 1);
        assert_eq!(made.len(), 18);
        for reference in made.iter().map(Synthetic::reference) {
            assert!(CHAPTER_SECTIONS.contains(&reference.segments()));
            assert!(reference.lengths().iter().all(|&length| length == source().sentences.len()));
        }
    }

    #[test]
    fn a_mixture_stays_within_one_corpus() {
        let corpus = Corpus::join(vec![(vec![source()].into(), 1.0); 2]);
        for made in for_epoch(&corpus, &AugmentConfig::new().with_mixtures(9.0), 0, 1) {
            let Synthetic::Mixture(excerpts) = made else { panic!("only mixtures were asked for") };
            assert!(excerpts.iter().all(|(entry, _)| entry.part == excerpts[0].0.part));
        }
    }
}
