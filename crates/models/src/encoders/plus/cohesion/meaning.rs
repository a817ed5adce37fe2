//! The similarity of two blocks in word vectors, which sees related words even if no term is repeated.

use dsgseg_kernels::{add_scaled, dot};

use crate::inputs::{DocumentWords, Lexicon};

/// For each block size and the gap after each sentence: the cosine between the summed sentence
/// vectors on the two sides. A sentence vector is the sum of its words' vectors, scaled to length 1,
/// minus the mean of those vectors in the document.
pub(super) fn block_similarity<const N: usize>(
    text: &DocumentWords,
    lexicon: &Lexicon,
    sizes: [usize; N],
) -> [Vec<f32>; N] {
    let (count, width) = (text.words.sentences().len(), lexicon.width());
    let (mut vectors, mut mean) = (vec![0.0; count * width], vec![0.0; width]);
    for (vector, words) in vectors.chunks_mut(width).zip(text.words.sentences()) {
        text.entries_of(words).for_each(|entry| add_scaled(vector, 1.0, lexicon.vector(entry)));
        let scale = dot(vector, vector).sqrt().max(1e-6).recip();
        vector.iter_mut().for_each(|value| *value *= scale);
        add_scaled(&mut mean, (count as f32).recip(), vector);
    }
    vectors.chunks_mut(width).for_each(|vector| add_scaled(vector, -1.0, &mean));
    let zeros = vec![0.0; width];
    let vector = |sentence: usize| vectors.chunks(width).nth(sentence).unwrap_or(&zeros);
    sizes.map(|size| {
        let (mut left, mut right) = (zeros.clone(), zeros.clone());
        (0..size).for_each(|sentence| add_scaled(&mut right, 1.0, vector(sentence)));
        let gaps = (0..count).map(|sentence| {
            // The gap moves on by one sentence, which passes from the right block to the left one.
            let (passing, leaving, entering) =
                (vector(sentence), vector(sentence.wrapping_sub(size)), vector(sentence + size));
            let changes = passing.iter().zip(leaving).zip(entering);
            for ((left, right), ((passing, leaving), entering)) in
                left.iter_mut().zip(&mut right).zip(changes)
            {
                *left = *left + passing - leaving;
                *right = *right - passing + entering;
            }
            // An empty block holds only rounding errors. The lower limit makes its cosine zero.
            dot(&left, &right) / (dot(&left, &left) * dot(&right, &right)).sqrt().max(1e-2)
        });
        gaps.collect()
    })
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
        let [single] = block_similarity(&sources[0].text, &lexicon, [1]);
        for (found, expected) in single.into_iter().zip([1.0, -1.0, 1.0, 0.0]) {
            assert!((found - expected).abs() < 1e-4);
        }
    }
}
