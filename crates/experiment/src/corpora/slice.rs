//! The part of a corpus that an experiment uses, described so that any process can read it again.

use dsgseg_corpus::datasets::Library;
use dsgseg_corpus::{Corpus, Stats};
use serde::{Deserialize, Serialize};

use super::split::{DataSplit, SAMPLE_SEED};
use crate::records::Column;
use crate::{Error, Result};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Slice {
    split: DataSplit,
    cap: Cap,
    pub(super) stats: Stats,
    /// The number of documents in the split, if these are a sample of them.
    pub(super) sampled_from: Option<usize>,
    pub(super) fingerprint: String,
    /// A fingerprint of the headings, which only a topic head reads.
    pub(super) headings: String,
    /// The same for the headings' places and levels.
    pub(super) outline: String,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) enum Cap {
    /// The first documents in order of name, so that the rest need not be read.
    First(Option<usize>),
    /// A seeded sample of whole documents within both limits, but never less than one document.
    Sample { documents: Option<usize>, sentences: Option<usize> },
}

impl Slice {
    pub(super) fn read(library: &Library, split: &DataSplit, cap: Cap) -> Result<(Self, Corpus)> {
        let (corpus, sampled_from) = match cap {
            Cap::First(limit) => (split.open(library, limit)?, None),
            Cap::Sample { documents, sentences } => {
                let all = split.open(library, None)?;
                let total = all.entries().len();
                let kept = sample(all, documents.unwrap_or(total), sentences.unwrap_or(usize::MAX));
                let sampled_from = (kept.entries().len() < total).then_some(total);
                (kept, sampled_from)
            }
        };
        let slice = Self {
            split: split.clone(),
            cap,
            stats: corpus.stats(),
            sampled_from,
            fingerprint: corpus.fingerprint()?.to_owned(),
            headings: corpus.headings_fingerprint(),
            outline: corpus.outline_fingerprint(),
        };
        Ok((slice, corpus))
    }

    /// What the records call it.
    pub(crate) fn name(&self) -> &str {
        &self.split.name
    }

    /// The `dataset`s under which another system may list its documents.
    pub(crate) fn datasets(&self) -> Vec<&str> {
        self.split.names().into_iter().map(Column::heading_of).collect()
    }

    /// The name or path that it is read from.
    pub(crate) fn corpus(&self) -> &std::path::Path {
        self.split.corpus.as_ref()
    }

    /// Reads the documents again. Fails if they have changed since the run's id was computed.
    pub(crate) fn open(&self, library: &Library) -> Result<Corpus> {
        let (again, corpus) = Self::read(library, &self.split, self.cap)?;
        if again.fingerprint != self.fingerprint || again.headings != self.headings {
            return Err(Error::changed(self.name()));
        }
        Ok(corpus)
    }
}

fn sample(mut corpus: Corpus, most: usize, most_sentences: usize) -> Corpus {
    let mut count = most.min(corpus.entries().len());
    loop {
        corpus = dsgseg_corpus::datasets::sample(&corpus, count, SAMPLE_SEED);
        let sentences = corpus.stats().sentences;
        if sentences <= most_sentences || count <= 1 {
            return corpus;
        }
        count = (count * most_sentences / sentences).max(1);
    }
}

#[cfg(test)]
mod tests {
    use dsgseg_corpus::text::Sentence;
    use dsgseg_corpus::{Document, Segmentation};

    use super::*;

    fn corpus(documents: usize, sentences: usize) -> Corpus {
        let document = |number: usize| {
            Document::new(
                number.to_string(),
                vec![Sentence::new("Two words."); sentences],
                Segmentation::from_lengths(vec![sentences]).unwrap(),
            )
        };
        (0..documents).map(document).collect::<Vec<_>>().into()
    }

    #[test]
    fn the_tighter_cap_decides_and_one_document_always_stays() {
        assert_eq!(sample(corpus(20, 10), 50, usize::MAX).entries().len(), 20);
        assert_eq!(sample(corpus(20, 10), 8, 1000).entries().len(), 8);
        assert_eq!(sample(corpus(20, 10), 8, 35).entries().len(), 3);
        assert_eq!(sample(corpus(20, 10), 8, 4).entries().len(), 1);
    }
}
