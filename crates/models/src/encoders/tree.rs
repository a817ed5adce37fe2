//! Tree-SR's encoder: a binary Tree-LSTM over a sentence's words, with attention over its nodes.

use dsgseg_graph::Csr;
use dsgseg_kernels::{
    Activation, Forest, LstmInput, Matrix, group_max, linear, scale_rows, sparse_product, tree_lstm,
};
use serde::{Deserialize, Serialize};

use crate::{
    Error, Init, Lexicon, Pass, Source,
    encoder::Encoder,
    layers::Linear,
    layout::{Layout, Slot},
    lexicon::Text,
};

/// The `tree.*` settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TreeConfig {
    /// How words are merged.
    pub shape: TreeShape,
    /// The width of a node's state.
    pub width: usize,
    /// The width of the attention layer.
    pub attention: usize,
    /// Longer sentences are cut.
    pub max_words: usize,
}

/// The order in which a sentence's words are merged.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TreeShape {
    /// ((a b) c) d
    Left,
    /// a (b (c d))
    Right,
    /// (a b) (c d), pairing neighbours from the left on each level.
    Balanced,
}

impl Default for TreeConfig {
    fn default() -> Self {
        Self { shape: TreeShape::Left, width: 300, attention: 128, max_words: 40 }
    }
}

pub(crate) struct Tree {
    config: TreeConfig,
    leaf: Linear,
    merge: Linear,
    attention: Slot,
    query: Slot,
}

impl Tree {
    pub(crate) fn new(config: &TreeConfig, inputs: usize, layout: &mut Layout) -> Self {
        let (width, attention) = (config.width, config.attention);
        Self {
            config: config.clone(),
            leaf: Linear::new(layout, "tree.leaf", [inputs, 2 * width]),
            merge: Linear::new(layout, "tree.merge", [2 * width, 5 * width]),
            attention: layout.declare(
                "tree.attention".into(),
                [width, attention],
                Init::fan_in(width),
            ),
            query: layout.declare("tree.query".into(), [attention, 1], Init::fan_in(attention)),
        }
    }
}

impl Encoder for Tree {
    type Input = ();

    fn width(&self) -> usize {
        self.config.width
    }

    fn prepare(&self, documents: &[Source<'_>], _: &Lexicon) -> Result<Vec<()>, Error> {
        Ok(vec![(); documents.len()])
    }

    /// The sentence is Σ softmax(v·tanh(W h)) h over all 2m − 1 nodes of its tree.
    fn forward(&self, batch: &[(&Text, &())], pass: &mut Pass<'_>) -> LstmInput {
        let (entries, lengths) =
            Text::running_words(batch.iter().map(|&(text, ())| text), self.config.max_words);
        let (forest, trees) = grow(self.config.shape, &lengths);
        let leaves = self.leaf.forward(pass.vectors(entries.into_iter()), Activation::None, pass);
        let states =
            tree_lstm(forest, leaves, pass.weight(self.merge.weight), pass.weight(self.merge.bias));

        let no_bias = |width| pass.constant(Matrix::zeros(1, width));
        let keys = linear(
            states.clone(),
            pass.weight(self.attention),
            no_bias(self.config.attention),
            Activation::Tanh,
        );
        let scores = linear(keys, pass.weight(self.query), no_bias(1), Activation::None);
        let highest = group_max(trees.clone(), scores.clone().detach());
        let weights = (scores - sparse_product(trees.transposed(), highest)).exp();
        let sums = sparse_product(trees.clone(), scale_rows(states, weights.clone()));
        LstmInput::Dense(scale_rows(sums, sparse_product(trees, weights).recip()))
    }
}

/// A tree for each sentence, and a matrix whose rows list each tree's nodes.
fn grow(shape: TreeShape, lengths: &[usize]) -> (Forest, Csr) {
    let mut count = 0;
    let leaves = lengths.iter().map(|length| {
        count += length;
        (count - length..count).collect()
    });
    let mut roots: Vec<Vec<usize>> = leaves.collect();
    let (mut forest, mut nodes) = (Forest { leaves: count, levels: Vec::new() }, roots.clone());
    while roots.iter().any(|roots| roots.len() > 1) {
        let mut level = Vec::new();
        for (roots, nodes) in roots.iter_mut().zip(&mut nodes).filter(|(roots, _)| roots.len() > 1)
        {
            // After each merge the roots close up, so the next pair starts one place further on.
            let places = match shape {
                TreeShape::Left => 0..1,
                TreeShape::Right => roots.len() - 2..roots.len() - 1,
                TreeShape::Balanced => 0..roots.len() / 2,
            };
            for place in places {
                level.push([roots.remove(place), roots[place]]);
                roots[place] = count;
                nodes.push(count);
                count += 1;
            }
        }
        forest.levels.push(level);
    }
    (forest, Csr::groups(count, nodes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_shape_merges_in_its_own_order() {
        let levels = |shape| grow(shape, &[3, 1]).0.levels;
        assert_eq!(levels(TreeShape::Left), [[[0, 1]], [[4, 2]]]);
        assert_eq!(levels(TreeShape::Right), [[[1, 2]], [[0, 4]]]);
        let (forest, trees) = grow(TreeShape::Balanced, &[5]);
        assert_eq!(forest.levels, [vec![[0, 1], [2, 3]], vec![[5, 6]], vec![[7, 4]]]);
        assert_eq!(trees.row(0).len(), 9);
    }
}
