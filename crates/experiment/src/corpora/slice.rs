//! The part of a corpus that an experiment uses, described so that any process can read it again.

use dsgseg_corpus::Corpus;
use dsgseg_corpus::datasets::{Library, hold_out};
use serde::{Deserialize, Serialize};

use crate::{Error, Result, portable};

/// Fixed, so that every model and seed is scored on the same documents.
const SAMPLE_SEED: u64 = 0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Slice {
    place: Place,
    part: Part,
    pub(crate) fingerprint: String,
}

/// A corpus, or one of its splits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Place {
    /// What to read.
    pub(super) corpus: String,
    /// What the records call it.
    pub(super) name: String,
    held_out: Option<HeldOut>,
}

/// How a split that a corpus lacks is made from its training documents.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct HeldOut {
    /// How many tenths are taken out.
    tenths: usize,
    /// Which of them this is; `None` for what is left.
    tenth: Option<usize>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) enum Part {
    /// The first documents by name, which spares reading the others.
    First(Option<usize>),
    /// A seeded sample of whole documents, within both caps as far as one document allows.
    Sample { documents: Option<usize>, sentences: Option<usize> },
}

/// A slice's documents, and the size of the corpus if they are a sample of it.
type Taken = (Corpus, Option<usize>);

impl Place {
    pub(super) fn whole(corpus: &str) -> Self {
        Self { corpus: corpus.to_owned(), name: portable(corpus), held_out: None }
    }

    /// A corpus's train, dev and test splits. Any that it lacks is a seeded tenth of the first.
    pub(super) fn splits(
        library: &Library,
        corpus: &str,
    ) -> dsgseg_corpus::datasets::Result<[Self; 3]> {
        let splits = library.splits(corpus)?;
        let tenths = usize::from(splits.dev.is_none()) + usize::from(splits.test.is_none());
        let place = |split, own: Option<&String>, tenth| match own {
            Some(own) => Self::whole(own),
            None => Self {
                corpus: splits.train.clone(),
                name: format!("{}/{split}", portable(corpus.trim_end_matches('/'))),
                held_out: Some(HeldOut { tenths, tenth }),
            },
        };
        Ok([
            place("train", Some(&splits.train).filter(|_| tenths == 0), None),
            place("dev", splits.dev.as_ref(), Some(0)),
            place("test", splits.test.as_ref(), tenths.checked_sub(1)),
        ])
    }

    pub(super) fn is_held_out(&self) -> bool {
        self.held_out.is_some_and(|held_out| held_out.tenth.is_some())
    }

    fn open(&self, library: &Library, limit: Option<usize>) -> Result<Corpus> {
        let Some(HeldOut { tenths, tenth }) = self.held_out else {
            return Ok(library.open(&self.corpus, limit)?);
        };
        let too_few =
            || Error::Data(format!("{} has too few documents to split", portable(&self.corpus)));
        let (rest, held) = hold_out(&library.open(&self.corpus, None)?, tenths, SAMPLE_SEED)
            .ok_or_else(too_few)?;
        let entries = tenth.map_or(&rest, |tenth| &held[tenth]).entries();
        Ok(entries.iter().take(limit.unwrap_or(usize::MAX)).cloned().collect())
    }
}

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
        Ok((Self { place: place.clone(), part, fingerprint }, (corpus, sampled_from)))
    }

    /// What the records call it.
    pub(crate) fn name(&self) -> &str {
        &self.place.name
    }

    /// Finds the documents again, refusing any but those that the run was named after.
    pub(crate) fn open(&self, library: &Library) -> Result<Corpus> {
        let (again, (corpus, _)) = Self::take(library, &self.place, self.part)?;
        if again.fingerprint != self.fingerprint {
            return Err(Error::Data(format!(
                "{} has changed since the runs were planned",
                self.name()
            )));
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
            subsections: None,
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
