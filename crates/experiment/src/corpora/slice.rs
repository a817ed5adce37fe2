//! The part of a corpus that an experiment uses, described so that any process can read it again.

use dsgseg_corpus::Document;
use dsgseg_datasets::Library;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// Fixed, so that every model and seed is scored on the same documents.
const SAMPLE_SEED: u64 = 0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Slice {
    corpus: String,
    part: Part,
    pub(crate) fingerprint: String,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) enum Part {
    /// The first documents by name, which spares reading the others.
    First(Option<usize>),
    /// A seeded sample of whole documents, within both caps as far as one document allows.
    Sample { documents: Option<usize>, sentences: Option<usize> },
}

/// A slice's documents, and the size of the corpus if they are a sample of it.
type Taken = (Vec<Document>, Option<usize>);

impl Slice {
    pub(super) fn take(library: &Library, corpus: &str, part: Part) -> Result<(Self, Taken)> {
        let (documents, sampled_from) = match part {
            Part::First(limit) => (library.load(corpus, limit)?, None),
            Part::Sample { documents, sentences } => {
                let all = library.load(corpus, None)?;
                let total = all.len();
                let kept = sample(all, documents.unwrap_or(total), sentences.unwrap_or(usize::MAX));
                let sampled_from = (kept.len() < total).then_some(total);
                (kept, sampled_from)
            }
        };
        let fingerprint = dsgseg_corpus::fingerprint(&documents);
        Ok((Self { corpus: corpus.to_owned(), part, fingerprint }, (documents, sampled_from)))
    }

    /// Reads the documents again, refusing any but those that the run was named after.
    pub(crate) fn load(&self, library: &Library) -> Result<Vec<Document>> {
        let (again, (documents, _)) = Self::take(library, &self.corpus, self.part)?;
        if again.fingerprint != self.fingerprint {
            let corpus = crate::portable(&self.corpus);
            return Err(Error::Data(format!("{corpus} has changed since the runs were planned")));
        }
        Ok(documents)
    }
}

fn sample(mut documents: Vec<Document>, most: usize, most_sentences: usize) -> Vec<Document> {
    let mut count = most.min(documents.len());
    loop {
        documents = dsgseg_datasets::sample(documents, count, SAMPLE_SEED);
        let sentences: usize = documents.iter().map(|document| document.sentences.len()).sum();
        if sentences <= most_sentences || count <= 1 {
            return documents;
        }
        count = (count * most_sentences / sentences).max(1);
    }
}

#[cfg(test)]
mod tests {
    use dsgseg_corpus::Segmentation;
    use dsgseg_text::Sentence;

    use super::*;

    fn corpus(documents: usize, sentences: usize) -> Vec<Document> {
        let document = |number: usize| Document {
            id: number.to_string(),
            sentences: vec![Sentence::new("Two words."); sentences],
            reference: Segmentation::from_lengths(vec![sentences]).unwrap(),
            subsections: None,
        };
        (0..documents).map(document).collect()
    }

    #[test]
    fn the_tighter_cap_decides_and_one_document_always_stays() {
        assert_eq!(sample(corpus(20, 10), 50, usize::MAX).len(), 20);
        assert_eq!(sample(corpus(20, 10), 8, 1000).len(), 8);
        assert_eq!(sample(corpus(20, 10), 8, 35).len(), 3);
        assert_eq!(sample(corpus(20, 10), 8, 4).len(), 1);
    }
}
