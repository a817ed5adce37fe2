//! The part of a corpus that an experiment uses, described so that any process can read it again.

use dsgseg_corpus::Corpus;
use dsgseg_corpus::datasets::Library;
use serde::{Deserialize, Serialize};

use super::place::{Place, SAMPLE_SEED};
use crate::{Error, Result};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Slice {
    place: Place,
    part: Part,
    pub(crate) fingerprint: String,
    /// A fingerprint of the headings, which only a topic head reads.
    pub(crate) headings: String,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) enum Part {
    /// The first documents in order of name, so that the rest need not be read.
    First(Option<usize>),
    /// A seeded sample of whole documents within both limits, but never less than one document.
    Sample { documents: Option<usize>, sentences: Option<usize> },
}

/// A slice's documents, and the size of the corpus if they are a sample of it.
type Taken = (Corpus, Option<usize>);

impl Slice {
    pub(super) fn take(library: &Library, place: &Place, part: Part) -> Result<(Self, Taken)> {
        let (corpus, sampled_from) = match part {
            Part::First(limit) => (place.open(library, limit)?, None),
            Part::Sample { documents, sentences } => {
                let all = place.open(library, None)?;
                let total = all.entries().len();
                let kept = sample(all, documents.unwrap_or(total), sentences.unwrap_or(usize::MAX));
                let sampled_from = (kept.entries().len() < total).then_some(total);
                (kept, sampled_from)
            }
        };
        let fingerprint = corpus.fingerprint()?.to_owned();
        let headings = corpus.headings_fingerprint();
        Ok((Self { place: place.clone(), part, fingerprint, headings }, (corpus, sampled_from)))
    }

    /// What the records call it.
    pub(crate) fn name(&self) -> &str {
        &self.place.name
    }

    /// The name or path that it is read from.
    pub(crate) fn corpus(&self) -> &std::path::Path {
        self.place.corpus.as_ref()
    }

    /// Reads the documents again. Fails if they have changed since the run's id was computed.
    pub(crate) fn open(&self, library: &Library) -> Result<Corpus> {
        let (again, (corpus, _)) = Self::take(library, &self.place, self.part)?;
        if (&again.fingerprint, &again.headings) != (&self.fingerprint, &self.headings) {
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
        let document = |number: usize| Document {
            id: number.to_string(),
            sentences: vec![Sentence::new("Two words."); sentences],
            reference: Segmentation::from_lengths(vec![sentences]).unwrap(),
            headings: Vec::new(),
            titles: Vec::new(),
        };
        Vec::from_iter((0..documents).map(document)).into()
    }

    #[test]
    fn the_tighter_cap_decides_and_one_document_always_stays() {
        assert_eq!(sample(corpus(20, 10), 50, usize::MAX).entries().len(), 20);
        assert_eq!(sample(corpus(20, 10), 8, 1000).entries().len(), 8);
        assert_eq!(sample(corpus(20, 10), 8, 35).entries().len(), 3);
        assert_eq!(sample(corpus(20, 10), 8, 4).entries().len(), 1);
    }
}
