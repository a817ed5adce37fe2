//! Comparing the blocks of sentence vectors on the two sides of each gap.

use dsgseg_kernels::{add_scaled, dot, vectorised};

/// A document's sentence vectors, each scaled to length 1, minus the mean of those vectors.
pub(super) struct CentredVectors {
    values: Vec<f32>,
    /// Stands for a sentence before the first or after the last.
    zeros: Vec<f32>,
    count: usize,
}

/// How the two blocks compare at the gap after each sentence.
pub(super) struct Comparison {
    /// The cosine between the sums of their vectors.
    pub(super) cosines: Vec<f32>,
    /// The distance between their means, weighted by their sizes as in a t-test. Unlike the cosine, it
    /// still varies when the two blocks fill the document.
    pub(super) contrasts: Vec<f32>,
}

impl CentredVectors {
    /// `values` has `width` numbers for each sentence.
    pub(super) fn new(mut values: Vec<f32>, width: usize) -> Self {
        let (count, mut mean) = (values.len() / width, vec![0.0; width]);
        vectorised(
            #[inline(always)]
            || {
                for vector in values.chunks_mut(width) {
                    scale_to(vector, 1.0);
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

    /// Compares this many sentences `before` each gap with this many `after` it.
    pub(super) fn compare(&self, before: usize, after: usize) -> Comparison {
        let (mut left, mut right) = (self.zeros.clone(), self.zeros.clone());
        let mut cosines = Vec::with_capacity(self.count);
        let mut contrasts = Vec::with_capacity(self.count);
        vectorised(
            #[inline(always)]
            || {
                for sentence in 0..after {
                    add_scaled(&mut right, 1.0, self.vector(sentence));
                }
                for sentence in 0..self.count {
                    // The gap moves on by one sentence, which passes from the right block to the left.
                    let changes = (self.vector(sentence).iter())
                        .zip(self.vector(sentence.wrapping_sub(before)))
                        .zip(self.vector(sentence + after));
                    for ((left, right), ((passing, leaving), entering)) in
                        left.iter_mut().zip(&mut right).zip(changes)
                    {
                        *left = *left + passing - leaving;
                        *right = *right - passing + entering;
                    }
                    let (left_square, right_square) = (dot(&left, &left), dot(&right, &right));
                    let product = dot(&left, &right);
                    // An empty block holds only rounding errors. The lower limit makes its cosine zero.
                    cosines.push(product / (left_square * right_square).sqrt().max(1e-2));

                    let m = before.min(sentence + 1) as f32;
                    let n = after.min(self.count - 1 - sentence) as f32;
                    // |left / m − right / n|² × m n / (m + n)
                    let square =
                        left_square * n / m + right_square * m / n.max(1.0) - 2.0 * product;
                    contrasts.push((square / (m + n)).max(0.0).sqrt());
                }
            },
        );
        Comparison { cosines, contrasts }
    }
}

/// Gives the vector this length. A vector of zeros stays as it is.
#[inline(always)]
pub(super) fn scale_to(vector: &mut [f32], length: f32) {
    let scale = length * dot(vector, vector).sqrt().max(1e-6).recip();
    for value in vector {
        *value *= scale;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_near(found: &[f32], expected: [f32; 4]) {
        let is_near = found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-3);
        assert!(is_near, "{found:?}");
    }

    #[test]
    fn blocks_are_alike_within_a_topic_and_opposed_between_two() {
        let vectors = CentredVectors::new(vec![4.0, 0.0, 2.0, 0.0, 0.0, 5.0, 0.0, 15.0], 2);
        let single = vectors.compare(1, 1);
        assert_near(&single.cosines, [1.0, -1.0, 1.0, 0.0]);
        assert_near(&single.contrasts, [0.0, 1.0, 0.0, 0.0]);

        let whole = vectors.compare(40, 40);
        assert_near(&whole.cosines, [-1.0, -1.0, -1.0, 0.0]);
        let aside = (2.0_f32 / 3.0).sqrt();
        assert_near(&whole.contrasts, [aside, 2.0_f32.sqrt(), aside, 0.0]);
        assert_near(&vectors.compare(2, 1).cosines, [1.0, -1.0, 0.0, 0.0]);
    }
}
