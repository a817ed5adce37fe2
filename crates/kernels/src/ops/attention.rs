//! Multi-head attention within each of many sentences.

mod head;

use std::ops::Range;

use burn::tensor::Tensor;
use rayon::prelude::*;

use self::head::AttentionHead;
use super::blocks::{Blocks, MASKED};
use super::dropout::{Dropout, dropout};
use crate::cpu::{Matrix, View, ViewMut};
use crate::op::{Backward, Op};
use crate::precision::Precision;
use crate::sequences::Sequences;

/// `softmax(query × keyᵀ / √head width) × value` for each head and sentence, with the weights
/// dropped out at `dropout`'s rate and seed.
///
/// `key` and `value` have a row for each token of the `sentences`. `query` has the same rows, or just one for each sentence; the result has `query`'s shape.
pub fn attention(
    [query, key, value]: [Tensor<2>; 3],
    sentences: &Sequences,
    heads: usize,
    dropout: Option<(f32, u64)>,
    precision: Precision,
) -> Tensor<2> {
    Attention::new(query.dims()[0], sentences, heads, dropout, precision).apply([query, key, value])
}

struct Attention {
    #[cfg(feature = "tch")]
    sentences: Sequences,
    /// Each sentence's rows of the queries.
    queries: Vec<Range<usize>>,
    /// Each sentence's rows of the keys and values.
    keys: Vec<Range<usize>>,
    heads: usize,
    /// The tokens in the longest sentence.
    longest: usize,
    dropout: Option<(f32, u64)>,
    precision: Precision,
}

impl Attention {
    fn new(
        query_rows: usize,
        sentences: &Sequences,
        heads: usize,
        dropout: Option<(f32, u64)>,
        precision: Precision,
    ) -> Self {
        let keys = sentences.rows();
        let queries = if query_rows == keys.len() {
            (0..query_rows).map(|row| row..row + 1).collect()
        } else {
            keys.clone()
        };
        Self {
            #[cfg(feature = "tch")]
            sentences: sentences.clone(),
            longest: longest(&keys),
            queries,
            keys,
            heads,
            dropout,
            precision,
        }
    }

    /// A sentence's heads, each with its columns.
    fn heads_of<'a>(
        &'a self,
        sentence: usize,
        [query, key, value]: [View<'a>; 3],
    ) -> impl Iterator<Item = (Range<usize>, AttentionHead<'a>)> {
        let (queries, keys) = (&self.queries[sentence], &self.keys[sentence]);
        let width = key.width() / self.heads;
        (0..self.heads).map(move |head| {
            let columns = head * width..(head + 1) * width;
            let part =
                |all: View<'a>, rows: &Range<_>| all.rows(rows.clone()).columns(columns.clone());
            let head = AttentionHead {
                query: part(query, queries),
                key: part(key, keys),
                value: part(value, keys),
                dropout: self.dropout.map(|(rate, seed)| Dropout { rate, seed }),
                mask_corner: [queries.start, head * self.longest],
                precision: self.precision,
            };
            (columns, head)
        })
    }

    /// A block for each sentence.
    fn blocks(&self) -> Blocks {
        let slots = |sentences: &[Range<usize>]| {
            let (mut slots, size) = (Vec::new(), longest(sentences));
            for rows in sentences {
                slots.extend(rows.clone().cycle().take(size).map(|row| row as i64));
            }
            slots
        };
        let (mut results, size) = (Vec::new(), longest(&self.queries));
        for (sentence, rows) in self.queries.iter().enumerate() {
            results.extend((0..rows.len()).map(|place| (sentence * size + place) as i64));
        }
        let count = self.keys.len();
        let mask = Matrix::from_rows(count, self.longest, |sentence, line| {
            line.fill(MASKED);
            line[..self.keys[sentence].len()].fill(0.0);
        });
        Blocks { count, queries: slots(&self.queries), keys: slots(&self.keys), results, mask }
    }
}

impl Op<3> for Attention {
    type Saved = ();

    fn forward(&self, inputs: [View<'_>; 3], _: bool) -> (Matrix, ()) {
        let mut output = Matrix::scratch(inputs[0].height(), inputs[0].width());
        split(&mut output, &self.queries).enumerate().for_each(|(sentence, mut output)| {
            for (columns, head) in self.heads_of(sentence, inputs) {
                head.forward(output.reborrow().columns(columns));
            }
        });
        (output, ())
    }

    fn backward(&self, pass: Backward<'_, 3>, (): ()) -> [Option<Matrix>; 3] {
        let mut pulled = pass.inputs.map(|input| Matrix::scratch(input.height(), input.width()));
        let [query, key, value] = &mut pulled;
        let parts = (split(query, &self.queries), split(key, &self.keys), split(value, &self.keys));
        parts.into_par_iter().enumerate().for_each(|(sentence, parts)| {
            let mut parts = <[_; 3]>::from(parts);
            let gradient = pass.gradient.rows(self.queries[sentence].clone());
            for (columns, head) in self.heads_of(sentence, pass.inputs) {
                let parts = parts.each_mut().map(|part| part.reborrow().columns(columns.clone()));
                head.backward(gradient.columns(columns), parts);
            }
        });
        pulled.map(Some)
    }

    fn plain(&self, inputs: [Tensor<2>; 3]) -> Tensor<2> {
        let keep = self.dropout.map(|(rate, seed)| {
            let shape = [inputs[0].dims()[0], self.heads * self.longest];
            dropout(Tensor::ones(shape, &inputs[0].device()), rate, seed)
        });
        self.blocks().attend(inputs, self.heads, keep)
    }

    #[cfg(feature = "tch")]
    fn on_torch(&self, inputs: [Tensor<2>; 3]) -> Tensor<2> {
        let name = format!("attention of {} queries", inputs[0].dims()[0]);
        let padding = self.sentences.derive(name, || self.blocks().upload(&inputs[0].device()));
        let rate = self.dropout.map_or(0.0, |(rate, _)| rate.into());
        let format = inputs[0].dtype();
        let rounded = inputs.map(|input| self.precision.narrow(input));
        padding.attend(rounded, self.heads, rate).cast(format)
    }

    #[cfg(test)]
    fn has_dropout(&self) -> bool {
        self.dropout.is_some()
    }
}

fn longest(sentences: &[Range<usize>]) -> usize {
    sentences.iter().map(Range::len).max().unwrap_or(0)
}

/// Splits a matrix into each sentence's rows, so that the sentences can be computed in parallel.
fn split<'a>(
    matrix: &'a mut Matrix,
    sentences: &[Range<usize>],
) -> rayon::vec::IntoIter<ViewMut<'a>> {
    let [_, width] = matrix.shape();
    let mut rest = matrix.values_mut();
    let parts = sentences.iter().map(|rows| {
        let values = rest.split_off_mut(..rows.len() * width).expect("a row for each token");
        ViewMut::new(values, rows.len(), width)
    });
    parts.collect::<Vec<_>>().into_par_iter()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::oracle::check_products;

    #[test]
    fn matches_the_plain_version_for_every_token_or_one_a_sentence() {
        let lengths = [7, 1, 35, 2, 15];
        for rows in [60, lengths.len()] {
            for dropout in [None, Some((0.3, 5))] {
                let shapes = [[rows, 21], [60, 21], [60, 21]];
                check_products(
                    |precision| {
                        Attention::new(rows, &Sequences::new(&lengths), 3, dropout, precision)
                    },
                    shapes,
                );
            }
        }
    }
}
