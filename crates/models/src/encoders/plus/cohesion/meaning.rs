//! The likeness of sentences in word vectors, which sees related words even if no term is repeated.

use dsgseg_kernels::{add_scaled, dot, vectorised};

use crate::inputs::{DocumentWords, Lexicon};

/// A sentence is compared with this many neighbours on each side.
const NEIGHBOURS: usize = 6;

/// A vector for each sentence of a document: the sum of its words' vectors, scaled to length 1, minus
/// the mean of those vectors in the document.
pub(super) struct SentenceVectors {
    values: Vec<f32>,
    /// Stands for a sentence before the first or after the last.
    zeros: Vec<f32>,
    count: usize,
}

impl SentenceVectors {
    /// Every word counts the same.
    pub(super) fn plain(text: &DocumentWords, lexicon: &Lexicon) -> Self {
        Self::weighted(text, lexicon, |_| 1.0)
    }

    /// `weight` takes a word's number in the document.
    pub(super) fn weighted(
        text: &DocumentWords,
        lexicon: &Lexicon,
        weight: impl Fn(u32) -> f32,
    ) -> Self {
        let (count, width) = (text.words.sentences().len(), lexicon.width());
        let (mut values, mut mean) = (vec![0.0; count * width], vec![0.0; width]);
        vectorised(
            #[inline(always)]
            || {
                for (vector, words) in values.chunks_mut(width).zip(text.words.sentences()) {
                    for &word in words {
                        add_scaled(
                            vector,
                            weight(word),
                            lexicon.vector(text.entries[word as usize]),
                        );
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
                    cosines
                        .push(cosine(dot(&left, &right), dot(&left, &left) * dot(&right, &right)));
                }
            },
        );
        cosines
    }

    /// Four columns: each sentence's highest cosine with one of the [`NEIGHBOURS`] sentences before
    /// it, and with one of those after it; then its mean cosine with each side.
    pub(super) fn likeness_to_neighbours(&self) -> [Vec<f32>; 4] {
        let mut columns = [(); 4].map(|()| vec![0.0; self.count]);
        let [most_before, most_after, mean_before, mean_after] = &mut columns;
        let mut squares = Vec::with_capacity(self.count);
        vectorised(
            #[inline(always)]
            || {
                for later in 0..self.count {
                    let vector = self.vector(later);
                    squares.push(dot(vector, vector));
                    for earlier in later.saturating_sub(NEIGHBOURS)..later {
                        let product = dot(self.vector(earlier), vector);
                        let likeness = cosine(product, squares[earlier] * squares[later]);
                        most_before[later] = likeness.max(most_before[later]);
                        most_after[earlier] = likeness.max(most_after[earlier]);
                        mean_before[later] += likeness / NEIGHBOURS as f32;
                        mean_after[earlier] += likeness / NEIGHBOURS as f32;
                    }
                }
            },
        );
        columns
    }
}

/// From two vectors' dot product, and the product of their squared lengths.
#[inline(always)]
fn cosine(product: f32, squares: f32) -> f32 {
    // An empty block holds only rounding errors. The lower limit makes its cosine zero.
    product / squares.sqrt().max(1e-2)
}

#[cfg(test)]
mod tests {
    use dsgseg_corpus::text::Sentence;

    use super::*;

    /// `x` and `y` have vectors at right angles, and any third word has that of `x`.
    fn vectors(sentences: [&str; 4], weight: fn(u32) -> f32) -> SentenceVectors {
        let (sentences, mut lexicon) = (sentences.map(Sentence::new), Lexicon::new(2));
        let embed = |words: &[&str]| {
            let vector = |word: &&str| if *word == "y" { [0.0, 5.0] } else { [2.0, 0.0] };
            Ok::<_, ()>(words.iter().flat_map(vector).collect())
        };
        let documents = lexicon.add(&[&sentences], embed).unwrap();
        SentenceVectors::weighted(&documents[0].text, &lexicon, weight)
    }

    fn assert_near(found: &[f32], expected: [f32; 4]) {
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4), "{found:?}");
    }

    #[test]
    fn blocks_are_alike_within_a_topic_and_opposed_between_two() {
        let found = vectors(["x x", "x", "y", "y y y"], |_| 1.0).block_similarity(1);
        assert_near(&found, [1.0, -1.0, 1.0, 0.0]);
    }

    #[test]
    fn a_word_of_no_weight_changes_nothing() {
        let found = vectors(["the x", "x", "the y the", "y"], |word| f32::from(word > 0));
        assert_near(&found.block_similarity(1), [1.0, -1.0, 1.0, 0.0]);
    }

    #[test]
    fn a_topics_first_sentence_is_like_what_follows_and_its_last_like_what_precedes() {
        let [most_before, most_after, mean_before, mean_after] =
            vectors(["x", "x", "y", "y"], |_| 1.0).likeness_to_neighbours();
        assert_near(&most_before, [0.0, 1.0, 0.0, 1.0]);
        assert_near(&most_after, [1.0, 0.0, 1.0, 0.0]);
        assert_near(&mean_before, [0.0, 1.0, -2.0, -1.0].map(|sum| sum / NEIGHBOURS as f32));
        assert_near(&mean_after, [-1.0, -2.0, 1.0, 0.0].map(|sum| sum / NEIGHBOURS as f32));
    }
}
