//! Counts of a corpus's documents, segments, sentences and words.

use serde::{Deserialize, Serialize};

use crate::text::Sentence;
use crate::{Document, Segmentation};

/// The size and shape of a corpus. Deviations are those of the population.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stats {
    /// The number of documents.
    pub documents: usize,
    /// The number of sentences.
    pub sentences: usize,
    /// The number of reference segments.
    pub segments: usize,
    /// The number of words.
    pub words: usize,
    /// The mean number of sentences in a segment.
    pub segment_length_mean: f64,
    /// The standard deviation of the number of sentences in a segment.
    pub segment_length_std: f64,
    /// The mean number of segments in a document.
    pub segments_per_document_mean: f64,
    /// The standard deviation of the number of segments in a document.
    pub segments_per_document_std: f64,
}

impl Stats {
    /// Counts the documents. With none, every figure is 0.
    pub fn of(documents: &[Document]) -> Self {
        let sentences = documents.iter().flat_map(|document| &document.sentences);
        let words = sentences.map(Sentence::word_count).sum();
        Self::count(documents.iter().map(|document| &document.reference), words)
    }

    pub(crate) fn count<'a>(
        references: impl Iterator<Item = &'a Segmentation> + Clone,
        words: usize,
    ) -> Self {
        let lengths: Vec<_> = references.clone().flat_map(|cuts| cuts.lengths()).copied().collect();
        let counts: Vec<_> = references.map(|cuts| cuts.segments()).collect();
        let (segment_length_mean, segment_length_std) = mean_and_deviation(&lengths);
        let (segments_per_document_mean, segments_per_document_std) = mean_and_deviation(&counts);
        Self {
            documents: counts.len(),
            sentences: lengths.iter().sum(),
            segments: lengths.len(),
            words,
            segment_length_mean,
            segment_length_std,
            segments_per_document_mean,
            segments_per_document_std,
        }
    }
}

fn mean_and_deviation(values: &[usize]) -> (f64, f64) {
    let count = values.len().max(1) as f64;
    let mean = values.iter().sum::<usize>() as f64 / count;
    let squares = values.iter().fold(0.0, |sum, &value| sum + (value as f64 - mean).powi(2));
    (mean, (squares / count).sqrt())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_means_and_deviations() {
        let documents = [vec![1, 1, 5], vec![5]].map(|lengths| {
            Document::new(
                String::new(),
                vec![Sentence::new("two words"); lengths.iter().sum()],
                Segmentation::from_lengths(lengths).unwrap(),
            )
        });
        let expected = Stats {
            documents: 2,
            sentences: 12,
            segments: 4,
            words: 24,
            segment_length_mean: 3.0,
            segment_length_std: 2.0,
            segments_per_document_mean: 2.0,
            segments_per_document_std: 1.0,
        };
        assert_eq!(Stats::of(&documents), expected);
        assert_eq!(Stats::of(&[]), Stats::default());
    }
}
