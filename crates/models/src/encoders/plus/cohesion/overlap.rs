//! Features from the terms that sentences share. They take time in proportion to the document's length.

/// A document as the distinct terms of each sentence.
pub(super) struct Terms {
    sentences: Vec<Vec<u32>>,
    idf: Vec<f32>,
    /// The square of a term's weight: its IDF × log((n + 1) / the sentences that hold it).
    squared_weights: Vec<f64>,
}

impl Terms {
    /// `sentences` has the terms of each sentence, as indices into `idf`.
    pub(super) fn new(mut sentences: Vec<Vec<u32>>, idf: Vec<f32>) -> Self {
        for terms in &mut sentences {
            terms.sort_unstable();
            terms.dedup();
        }
        let mut sentence_counts = vec![0.0; idf.len()];
        sentences.iter().flatten().for_each(|&term| sentence_counts[term as usize] += 1.0);
        let smoothed = (sentences.len() + 1) as f64;
        let weight = |(&idf, sentence_counts): (&f32, f64)| {
            (f64::from(idf) * (smoothed / sentence_counts).ln()).powi(2)
        };
        let squared_weights = idf.iter().zip(sentence_counts).map(weight).collect();
        Self { sentences, idf, squared_weights }
    }

    /// For the gap after each sentence: the square root of the cosine between the `size` sentences
    /// on each side, where a term's value is its weight × √(the block's sentences that hold it).
    pub(super) fn block_similarity(&self, size: usize) -> Vec<f32> {
        const LEFT: usize = 0;
        const RIGHT: usize = 1;
        let roots: Vec<f64> = (0..=size + 1).map(|count| (count as f64).sqrt()).collect();
        let root = |count: u16| roots[usize::from(count)];
        // For each term, the number of sentences that hold it in each block.
        let mut counts = vec![[0u16; 2]; self.idf.len()];
        let (mut product, mut norms) = (0.0, [0.0; 2]);
        // The blocks slide, so only the terms that enter or leave one change the sums.
        let mut shift = |sentence: usize, side: usize, change: i16| {
            for &term in self.sentences.get(sentence).into_iter().flatten() {
                let (count, weight) =
                    (&mut counts[term as usize], self.squared_weights[term as usize]);
                let after = count[side].wrapping_add_signed(change);
                product += weight * (root(after) - root(count[side])) * root(count[1 - side]);
                norms[side] += weight * f64::from(change);
                count[side] = after;
            }
            (product, norms)
        };
        for sentence in 0..size {
            shift(sentence, RIGHT, 1);
        }
        let gaps = (0..self.sentences.len()).map(|sentence| {
            shift(sentence, RIGHT, -1);
            shift(sentence + size, RIGHT, 1);
            shift(sentence.wrapping_sub(size), LEFT, -1);
            let (product, [left, right]) = shift(sentence, LEFT, 1);
            // After many additions and subtractions, a product that should be zero is only nearly zero.
            if product > 1e-7 {
                (product / (left * right).sqrt()).sqrt().min(1.0) as f32
            } else {
                0.0
            }
        });
        gaps.collect()
    }

    /// The IDF-weighted share of each sentence's terms that also occur within `reach` sentences
    /// before it, then the same after it.
    pub(super) fn recurring_shares(&self, reach: usize) -> [Vec<f32>; 2] {
        let scan = |sentences: &mut dyn Iterator<Item = &Vec<u32>>| -> Vec<f32> {
            let mut last_seen = vec![None; self.idf.len()];
            let shares = sentences.enumerate().map(|(place, terms)| {
                let (mut found, mut all) = (0.0, 0.0);
                for &term in terms {
                    let seen = last_seen[term as usize].replace(place);
                    all += self.idf[term as usize];
                    if seen.is_some_and(|seen| place - seen <= reach) {
                        found += self.idf[term as usize];
                    }
                }
                if all > 0.0 { found / all } else { 0.0 }
            });
            shares.collect()
        };
        let mut forwards = scan(&mut self.sentences.iter().rev());
        forwards.reverse();
        [scan(&mut self.sentences.iter()), forwards]
    }
}

#[cfg(test)]
mod tests {
    use dsgseg_graph::Words;

    use super::*;

    fn terms(text: &[&str]) -> Terms {
        let (words, distinct) = Words::number(text.iter().map(|sentence| sentence.split(' ')));
        let sentences = words.sentences().map(<[u32]>::to_vec).collect();
        Terms::new(sentences, (1..=distinct.len()).map(|idf| idf as f32).collect())
    }

    #[test]
    fn sliding_blocks_match_the_definition() {
        let terms = terms(&["a b a", "b c", "a c d", "e f", "f e g", "a g", "h i"]);
        let block = |start: usize, end: usize| -> Vec<f64> {
            let holding = |term| {
                terms.sentences[start..end.min(7)].iter().filter(|s| s.contains(&term)).count()
            };
            (0..9)
                .map(|term| (terms.squared_weights[term as usize] * holding(term) as f64).sqrt())
                .collect()
        };
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        for size in [1, 2, 3, 16] {
            let found = terms.block_similarity(size);
            for after in 1..7usize {
                let (left, right) =
                    (block(after.saturating_sub(size), after), block(after, after + size));
                let cosine = dot(&left, &right) / (dot(&left, &left) * dot(&right, &right)).sqrt();
                assert!((f64::from(found[after - 1]) - cosine.sqrt()).abs() < 1e-6);
            }
            assert_eq!(found[6], 0.0);
        }
    }

    #[test]
    fn shares_look_only_as_far_as_their_reach() {
        let terms = terms(&["a b", "b c", "a c"]);
        assert_eq!(terms.recurring_shares(1), [[0.0, 0.4, 0.75], [2.0 / 3.0, 0.6, 0.0]]);
        assert_eq!(terms.recurring_shares(usize::MAX)[0][2], 1.0);
    }
}
