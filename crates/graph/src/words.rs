//! A document's words as numbers.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Sentences whose words are numbered in order of first use.
#[derive(Clone, Debug)]
pub struct Words {
    numbers: Vec<u32>,
    starts: Vec<u32>,
    distinct: usize,
}

impl Words {
    /// Numbers the items of the sentences, which may be words or anything else. Also returns the
    /// distinct items, in the order of their numbers.
    pub fn number<T, S>(sentences: impl ExactSizeIterator<Item = S>) -> (Self, Vec<T>)
    where
        T: Copy + Eq + Hash,
        S: IntoIterator<Item = T>,
    {
        // Prose brings about ten new words a sentence; reserving for them avoids rehashing.
        let expected = sentences.len().min(1000) * 12;
        let mut seen = FxHashMap::with_capacity_and_hasher(expected, Default::default());
        let mut distinct = Vec::with_capacity(expected);
        let (mut numbers, mut starts) = (Vec::with_capacity(2 * expected), vec![0]);
        for sentence in sentences {
            for word in sentence {
                numbers.push(*seen.entry(word).or_insert_with(|| {
                    distinct.push(word);
                    distinct.len() as u32 - 1
                }));
            }
            starts.push(numbers.len() as u32);
        }
        (Self { numbers, starts, distinct: distinct.len() }, distinct)
    }

    /// Each sentence's words, by number.
    pub fn sentences(&self) -> impl ExactSizeIterator<Item = &[u32]> + Clone {
        self.starts.windows(2).map(|ends| &self.numbers[ends[0] as usize..ends[1] as usize])
    }

    /// The number of distinct words.
    pub fn distinct(&self) -> usize {
        self.distinct
    }
}
