//! The similarity of two blocks in word vectors, which sees related words even if no term is repeated.

use dsgseg_kernels::{add_scaled, dot, vectorised};

use crate::inputs::{DocumentWords, Lexicon};

/// A vector for each sentence of a document: the sum of its words' vectors, scaled to length 1, minus
/// the mean of those vectors in the document.
pub(super) struct SentenceVectors {
    values: Vec<f32>,
    /// Stands for a sentence before the first or after the last.
    zeros: Vec<f32>,
    count: usize,
}

impl SentenceVectors {
    pub(super) fn new(text: &DocumentWords, lexicon: &Lexicon) -> Self {
        let (count, width) = (text.words.sentences().len(), lexicon.width());
        let (mut values, mut mean) = (vec![0.0; count * width], vec![0.0; width]);
        vectorised(
            #[inline(always)]
            || {
                for (vector, words) in values.chunks_mut(width).zip(text.words.sentences()) {
                    for entry in text.entries_of(words) {
                        add_scaled(vector, 1.0, lexicon.vector(entry));
                    }
                    let scale = dot(vector, vector).sqrt().max(1e-6).recip();
                    for value in vector.iter_mut() {
                        *value *= scale;
                    }
                    add_scaled(&mut mean, (count as f32).recip(), vector);
                }
                for vector in values.chunks_mut(width) {
                    add_scaled(vector, -1.0, &mean);
                }
            },
        );
        Self { values, zeros: vec![0.0; width], count }
    }

    #[inline(always)]
    fn vector(&self, sentence: usize) -> &[f32] {
        let width = self.zeros.len();
        if sentence < self.count { &self.values[sentence * width..][..width] } else { &self.zeros }
    }

    /// For the gap after each sentence: the cosine between the sums of `size` vectors on each side.
    pub(super) fn block_similarity(&self, size: usize) -> Vec<f32> {
        let (mut left, mut right) = (self.zeros.clone(), self.zeros.clone());
        let mut cosines = Vec::with_capacity(self.count);
        vectorised(
            #[inline(always)]
            || {
                for sentence in 0..size {
                    add_scaled(&mut right, 1.0, self.vector(sentence));
                }
                for sentence in 0..self.count {
                    // The gap moves on by one sentence, which passes from the right block to the left.
                    let changes = (self.vector(sentence).iter())
                        .zip(self.vector(sentence.wrapping_sub(size)))
                        .zip(self.vector(sentence + size));
                    for ((left, right), ((passing, leaving), entering)) in
                        left.iter_mut().zip(&mut right).zip(changes)
                    {
                        *left = *left + passing - leaving;
                        *right = *right - passing + entering;
                    }
                    // An empty block holds only rounding errors. The lower limit makes its cosine zero.
                    let lengths = (dot(&left, &left) * dot(&right, &right)).sqrt().max(1e-2);
                    cosines.push(dot(&left, &right) / lengths);
                }
            },
        );
        cosines
    }
}

#[cfg(test)]
mod tests {
    use dsgseg_corpus::text::Sentence;

    use super::*;

    #[test]
    fn blocks_are_alike_within_a_topic_and_opposed_between_two() {
        let sentences = ["x x", "x", "y", "y y y"].map(Sentence::new);
        let mut lexicon = Lexicon::new(2);
        let sources =
            lexicon.add(&[&sentences], |_| Ok::<_, ()>(vec![2.0, 0.0, 0.0, 5.0])).unwrap();
        let single = SentenceVectors::new(&sources[0].text, &lexicon).block_similarity(1);
        for (found, expected) in single.into_iter().zip([1.0, -1.0, 1.0, 0.0]) {
            assert!((found - expected).abs() < 1e-4);
        }
    }
}
