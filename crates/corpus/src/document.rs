//! A document, and the hashes that identify it.

use dsgseg_io::Fingerprint;

use crate::Segmentation;
use crate::text::{Language, Sentence};

/// The deepest heading that starts a segment in the paper. Level 2 is an article's top-level section.
pub const DEFAULT_LEVEL: u32 = 2;

/// A text with its true segments.
#[derive(Clone, Debug, PartialEq)]
pub struct Document {
    /// The file's path below the corpus root, with `/`. In a file of many documents, the id that
    /// the file gives, after `FILE#` if the corpus has several such files.
    pub id: String,
    /// The sentences, in order.
    pub sentences: Vec<Sentence>,
    /// The true segments, which cover `sentences`.
    pub reference: Segmentation,
    /// The deepest level of heading that `reference` cuts at: 2 for top-level sections.
    pub level: u32,
    /// In the wiki format only: the headings of every level, in order. Otherwise it is empty.
    pub headings: Vec<Heading>,
    /// In the wiki format only: each segment's heading, in lower case. Otherwise it is empty.
    pub titles: Vec<String>,
}

/// A heading, whether or not it starts a segment.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Heading {
    /// The sentence that it stands above, counting from 0.
    pub sentence: usize,
    /// 2 for a top-level section, 3 for a subsection, and so on.
    pub level: u32,
    /// As the file has it, without the final full stop.
    pub title: String,
}

impl Document {
    /// A document with one level of segments, and no headings.
    pub fn new(id: String, sentences: Vec<Sentence>, reference: Segmentation) -> Self {
        let level = DEFAULT_LEVEL;
        Self { id, sentences, reference, level, headings: Vec::new(), titles: Vec::new() }
    }

    /// The outermost heading at each gap. Of several at one level it is the last, since the others
    /// have no text.
    pub fn gap_headings(&self) -> Vec<Option<&Heading>> {
        let mut gaps: Vec<Option<&Heading>> =
            vec![None; self.reference.sentences().saturating_sub(1)];
        for heading in self.headings.iter().filter(|heading| heading.sentence > 0) {
            let gap = &mut gaps[heading.sentence - 1];
            if gap.is_none_or(|earlier| heading.level <= earlier.level) {
                *gap = Some(heading);
            }
        }
        gaps
    }

    /// In the wiki format only: the segments when level-3 headings cut too.
    pub fn subsections(&self) -> Option<Segmentation> {
        (!self.headings.is_empty()).then(|| self.cut_down_to(3))
    }

    /// The segments when headings down to this level cut too.
    pub(crate) fn cut_down_to(&self, level: u32) -> Segmentation {
        let mut gaps = self.reference.gaps();
        for (is_cut, heading) in gaps.iter_mut().zip(self.gap_headings()) {
            *is_cut |= heading.is_some_and(|heading| heading.level <= level);
        }
        Segmentation::from_gaps(gaps)
    }

    /// The language that it is mostly in.
    pub fn language(&self) -> Language {
        Language::detect(self.sentences.iter().map(Sentence::text))
    }

    /// A hash of each longer sentence that ignores case, spaces and punctuation.
    pub(crate) fn sentence_hashes(&self) -> Box<[u32]> {
        /// Shorter sentences, such as "Thank you very much", recur by chance.
        const MIN_WORDS: usize = 5;
        let (mut hashes, mut letters) = (Vec::new(), Vec::new());
        for sentence in self.sentences.iter().filter(|sentence| sentence.word_count() >= MIN_WORDS)
        {
            letters.clear();
            sentence.words().for_each(|word| letters.extend_from_slice(word.as_bytes()));
            letters.make_ascii_lowercase();
            hashes.push(crc32fast::hash(&letters));
        }
        hashes.into()
    }

    pub(crate) fn add_to(&self, hash: &mut Fingerprint) {
        hash.add(&self.id);
        for segmentation in [Some(&self.reference), self.subsections().as_ref()] {
            let lengths = segmentation.map_or(&[][..], Segmentation::lengths).iter();
            hash.add(lengths.flat_map(|&n| (n as u64).to_le_bytes()).collect::<Vec<_>>());
        }
        for sentence in &self.sentences {
            hash.add(sentence.text());
        }
    }
}

/// A hash of the documents' ids, text and references, the same on every machine.
pub fn fingerprint(documents: &[Document]) -> String {
    let mut hash = Fingerprint::new();
    documents.iter().for_each(|document| document.add_to(&mut hash));
    hash.hex()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fingerprint_follows_id_text_and_cuts() {
        let hash = |id: &str, last, cut| {
            fingerprint(&[Document::new(
                id.into(),
                vec![Sentence::new("a b"), Sentence::new(last)],
                Segmentation::from_gaps([cut]),
            )])
        };
        let original = hash("x", "c d", true);
        assert_eq!(hash("x", " c d\r", true), original);
        assert_ne!(hash("y", "c d", true), original);
        assert_ne!(hash("x", "c e", true), original);
        assert_ne!(hash("x", "c d", false), original);
    }
}
