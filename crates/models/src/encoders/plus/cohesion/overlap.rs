//! Features from the terms that sentences share. They take time in proportion to the document's length.

/// A document as the distinct terms of each sentence.
pub(super) struct Terms {
    sentences: Vec<Vec<u32>>,
    /// For each sentence, its terms that are in another sentence too. Each comes after the distance
    /// to the nearest such sentence, and the nearest come first.
    repeated: Vec<Vec<(u16, u32)>>,
    idf: Vec<f32>,
    /// A term's IDF × log((n + 1) / the sentences that hold it).
    weights: Vec<f64>,
    /// Entry i is the sum of the squared weights of the terms of the sentences before sentence i.
    summed_squares: Vec<f64>,
}

impl Terms {
    /// `sentences` has the terms of each sentence, as indices into `idf`.
    pub(super) fn new(
        sentences: impl Iterator<Item = impl Iterator<Item = u32>>,
        idf: Vec<f32>,
    ) -> Self {
        let distinct = |terms| {
            let mut terms = Vec::from_iter(terms);
            terms.sort_unstable();
            terms.dedup();
            terms
        };
        let sentences: Vec<Vec<u32>> = sentences.map(distinct).collect();
        let mut holders = vec![0; idf.len()];
        sentences.iter().flatten().for_each(|&term| holders[term as usize] += 1);
        let smoothed = (sentences.len() + 1) as f64;
        let logs = Vec::from_iter((0..=sentences.len()).map(|it| (smoothed / it as f64).ln()));
        let weight = |(&idf, holders): (&f32, usize)| f64::from(idf) * logs[holders];
        let weights: Vec<f64> = idf.iter().zip(holders).map(weight).collect();

        let mut summed_squares = vec![0.0];
        for (sentence, terms) in sentences.iter().enumerate() {
            let own: f64 = terms.iter().map(|&term| weights[term as usize].powi(2)).sum();
            summed_squares.push(summed_squares[sentence] + own);
        }
        Self { repeated: repeated(&sentences, idf.len()), sentences, idf, weights, summed_squares }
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
        // The blocks slide, so only the terms that enter or leave one change the dot product. This
        // gives the change. A term that is not repeated nearby is never in both blocks, and adds nothing.
        let mut shift = |sentence: usize, side: usize, step: i16| {
            let terms = self.repeated.get(sentence).into_iter().flatten();
            let mut change = 0.0;
            for &(_, term) in terms.take_while(|&&(distance, _)| usize::from(distance) < 2 * size) {
                let (count, weight) = (&mut counts[term as usize], self.weights[term as usize]);
                let after = count[side].wrapping_add_signed(step);
                change +=
                    weight * weight * (root(after) - root(count[side])) * root(count[1 - side]);
                count[side] = after;
            }
            change
        };
        let mut product: f64 = (0..size).map(|sentence| shift(sentence, RIGHT, 1)).sum();
        let sum_before = |sentence: usize| self.summed_squares[sentence.min(self.sentences.len())];
        let gaps = (0..self.sentences.len()).map(|sentence| {
            product += shift(sentence, RIGHT, -1);
            product += shift(sentence + size, RIGHT, 1);
            product += shift(sentence.wrapping_sub(size), LEFT, -1);
            product += shift(sentence, LEFT, 1);
            let after = sentence + 1;
            let left = sum_before(after) - sum_before(after.saturating_sub(size));
            let right = sum_before(after + size) - sum_before(after);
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
        let mut forwards = self.shares_seen(self.sentences.iter().rev(), reach);
        forwards.reverse();
        [self.shares_seen(self.sentences.iter(), reach), forwards]
    }

    /// The share of each sentence's terms that one of the last `reach` sentences had too.
    fn shares_seen<'a>(&self, order: impl Iterator<Item = &'a Vec<u32>>, reach: usize) -> Vec<f32> {
        // Sentences count from 1, so that 0 can mean never.
        let mut last_seen = vec![0; self.idf.len()];
        let shares = (1..).zip(order).map(|(place, terms): (usize, _)| {
            let (mut found, mut all) = (0.0, 0.0);
            let earliest = place.saturating_sub(reach).max(1);
            for &term in terms {
                let seen = std::mem::replace(&mut last_seen[term as usize], place);
                all += self.idf[term as usize];
                // A product is faster here than a branch, which could not be predicted.
                found += self.idf[term as usize] * f32::from(seen >= earliest);
            }
            if all > 0.0 { found / all } else { 0.0 }
        });
        shares.collect()
    }
}

/// Makes [`Terms::repeated`], for a document with this many distinct `terms`.
fn repeated(sentences: &[Vec<u32>], terms: usize) -> Vec<Vec<(u16, u32)>> {
    const FAR: u16 = u16::MAX;
    let mut all: Vec<Vec<(u16, u32)>> = Vec::with_capacity(sentences.len());
    // The sentence in which each term last occurred, and its place in that sentence's list.
    let mut last_seen: Vec<Option<(usize, usize)>> = vec![None; terms];
    for (sentence, terms) in sentences.iter().enumerate() {
        let mut own = Vec::with_capacity(terms.len());
        for (place, &term) in terms.iter().enumerate() {
            let mut distance = FAR;
            if let Some((earlier, place)) = last_seen[term as usize].replace((sentence, place)) {
                distance = u16::try_from(sentence - earlier).unwrap_or(FAR);
                all[earlier][place].0 = all[earlier][place].0.min(distance);
            }
            own.push((distance, term));
        }
        all.push(own);
    }
    for terms in &mut all {
        terms.retain(|&(distance, _)| distance < FAR);
        terms.sort_unstable_by_key(|&(distance, _)| distance);
    }
    all
}

#[cfg(test)]
mod tests {
    use dsgseg_graph::Words;

    use super::*;

    fn terms(text: &[&str]) -> Terms {
        let (words, distinct) = Words::number(text.iter().map(|sentence| sentence.split(' ')));
        let sentences = words.sentences().map(|words| words.iter().copied());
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
                .map(|term| terms.weights[term as usize] * (holding(term) as f64).sqrt())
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
