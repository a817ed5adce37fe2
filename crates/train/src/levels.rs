//! Which boundaries each of a network's two boundary heads learns from.
//!
//! Some corpora mark only sections, and some mark subsections as if they were sections. A head does not
//! learn from a corpus that lacks its label, unless every corpus lacks it.

use std::collections::BTreeSet;

use dsgseg_corpus::{Corpus, DEFAULT_LEVEL, Entry};
use dsgseg_models::Labels;

use crate::synthetic::Synthetic;

pub(crate) struct Levels {
    has_sections: bool,
    /// The parts of the corpus that mark subsections. There, a document that has none is a right answer.
    with_subsections: BTreeSet<usize>,
}

impl Levels {
    pub(crate) fn of(corpus: &Corpus) -> Self {
        let entries = || corpus.entries().iter();
        let is_nested =
            |entry: &&Entry| entry.level > DEFAULT_LEVEL || entry.finest != entry.reference;
        Self {
            has_sections: entries().any(|entry| entry.level <= DEFAULT_LEVEL),
            with_subsections: entries().filter(is_nested).map(|entry| entry.part).collect(),
        }
    }

    /// The labels of a whole document, with no topics.
    pub(crate) fn labels(&self, entry: &Entry) -> Labels {
        let mut labels = Labels::default();
        if entry.level <= DEFAULT_LEVEL || !self.has_sections {
            labels.boundaries = entry.reference.gaps();
        }
        if self.with_subsections.contains(&entry.part) || self.with_subsections.is_empty() {
            labels.subsections = entry.finest.gaps();
        }
        labels
    }

    /// The same for a synthetic document.
    pub(crate) fn synthetic_labels(&self, synthetic: &Synthetic) -> Labels {
        // The document that it is made from, and the gap there of each of its own.
        let (entry, gaps): (&Entry, Vec<usize>) = match synthetic {
            Synthetic::Mixture(excerpts) => {
                let mut subsections = Vec::new();
                for (entry, range) in excerpts {
                    subsections.extend(&entry.finest.gaps()[range.start..range.end - 1]);
                    subsections.push(true);
                }
                subsections.pop();
                let boundaries = synthetic.reference().gaps();
                return Labels { boundaries, subsections, topics: Vec::new() };
            }
            Synthetic::Paragraphs(entry, segments) => {
                (entry, segments.iter().flatten().skip(1).map(|run| run.start - 1).collect())
            }
            Synthetic::Speech(entry, _) => (entry, (0..entry.reference.sentences() - 1).collect()),
            Synthetic::Passage((entry, range)) => (entry, (range.start..range.end - 1).collect()),
        };
        let source = self.labels(entry);
        let kept = |all: &[bool]| gaps.iter().filter_map(|&gap| all.get(gap).copied()).collect();
        Labels {
            boundaries: kept(&source.boundaries),
            subsections: kept(&source.subsections),
            topics: Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use dsgseg_corpus::Reader;

    use super::*;

    /// Four sentences, with a section before the second and a heading of this level before the fourth.
    fn corpus(level: u32, read_to: u32) -> (Corpus, f64) {
        let text =
            format!("========,2,A.\nA b.\n========,2,B.\nC d.\nE f.\n========,{level},C.\nG h.\n");
        let reader = Reader { level: read_to, ..Reader::default() };
        (reader.parse(&text, "a").unwrap().into(), 1.0)
    }

    fn labels_of(parts: Vec<(Corpus, f64)>) -> Vec<String> {
        let corpus = Corpus::join(parts);
        let levels = Levels::of(&corpus);
        corpus.entries().iter().map(|entry| shown(&levels.labels(entry))).collect()
    }

    fn shown(labels: &Labels) -> String {
        let digits = |cuts: &[bool]| -> String {
            cuts.iter().map(|&cut| if cut { '1' } else { '0' }).collect()
        };
        format!("{}/{}", digits(&labels.boundaries), digits(&labels.subsections))
    }

    #[test]
    fn a_label_that_one_corpus_lacks_is_masked_there() {
        let (nested, flat, flattened) = (corpus(4, 2), corpus(2, 2), corpus(2, 3));
        assert_eq!(labels_of(vec![nested, flat, flattened]), ["100/101", "101/", "/101"]);
    }

    #[test]
    fn no_head_is_left_untrained() {
        assert_eq!(labels_of(vec![corpus(2, 2)]), ["101/101"]);
        assert_eq!(labels_of(vec![corpus(3, 3)]), ["101/101"]);
    }

    #[test]
    fn a_synthetic_document_keeps_the_levels_of_its_source() {
        let (corpus, _) = corpus(3, 2);
        let (levels, entry) = (Levels::of(&corpus), &corpus.entries()[0]);
        let labels = |synthetic| shown(&levels.synthetic_labels(&synthetic));
        let paragraphs = [0..1, 1..3, 3..4].map(|run| vec![run]).into();
        assert_eq!(labels(Synthetic::Paragraphs(entry, paragraphs)), "10/11");
        assert_eq!(labels(Synthetic::Passage((entry, 1..4))), "00/01");
        assert_eq!(labels(Synthetic::Speech(entry, 0)), "100/101");
        assert_eq!(labels(Synthetic::Mixture(vec![(entry, 0..1), (entry, 1..4)])), "100/101");
    }
}
