//! Tree-SR's encoder: a binary Tree-LSTM over a sentence's words, with attention over its nodes.

use burn::config::Config;
use burn::module::{Module, Param};
use burn::tensor::Tensor;
use dsgseg_graph::Csr;
use dsgseg_kernels::{
    Activation, EncoderOutput, Forest, Matrix, Sparse, group_max, linear, scale_rows,
    sparse_product, tree_lstm, upload,
};
use garde::Validate;
use serde::{Deserialize, Serialize};

use super::sentence_encoder::SentenceEncoder;
use crate::error::Result;
use crate::inputs::{Batch, Resources, WordVectors};
use crate::layers::{Init, Linear, LinearConfig, SeededDropout, fan_in_bound};

/// The `tree.*` settings.
#[derive(Config, Debug, PartialEq, Validate)]
#[garde(allow_unvalidated)]
pub struct TreeConfig {
    /// How words are merged.
    #[config(default = "TreeShape::Left")]
    pub shape: TreeShape,
    /// The width of a node's state.
    #[config(default = 300)]
    #[garde(range(min = 1, max = 4096))]
    pub width: usize,
    /// The width of the attention layer.
    #[config(default = 128)]
    #[garde(range(min = 1, max = 4096))]
    pub attention: usize,
    /// A sentence is cut after this many words.
    #[config(default = 40)]
    #[garde(range(min = 1, max = 4096))]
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

#[derive(Module, Debug)]
pub(crate) struct TreeLstm {
    leaf: Linear,
    merge: Linear,
    attention: Param<Tensor<2>>,
    query: Param<Tensor<2>>,
    #[module(skip)]
    config: TreeConfig,
}

/// A tree for each sentence of a batch.
pub(crate) struct Trees {
    /// The leaves' word vectors.
    vectors: Tensor<2>,
    forest: Forest,
    /// Its rows list each tree's nodes.
    trees: Sparse,
    tree_of_node: Sparse,
}

impl SentenceEncoder for TreeLstm {
    type Config = TreeConfig;
    type Input = ();
    type Collated = Trees;

    fn new(config: &TreeConfig, resources: &Resources, init: &Init) -> Result<Self> {
        let (width, attention) = (config.width, config.attention);
        Ok(Self {
            leaf: LinearConfig::new(resources.vector_width, 2 * width).init(init),
            merge: LinearConfig::new(2 * width, 5 * width).init(init),
            attention: init.uniform([width, attention], fan_in_bound(width)),
            query: init.uniform([attention, 1], fan_in_bound(attention)),
            config: config.clone(),
        })
    }

    fn width(&self) -> usize {
        self.config.width
    }

    fn collate(&self, batch: &Batch<'_>, _: &[&()]) -> Trees {
        let WordVectors { vectors, lengths } = batch.word_vectors(self.config.max_words);
        let (forest, nodes) = build_trees(self.config.shape, &lengths);
        let tree_of_node = batch.sparse(nodes.transposed());
        Trees { vectors, forest, trees: batch.sparse(nodes), tree_of_node }
    }

    /// The sentence is Σ softmax(v·tanh(W h)) h over all 2m − 1 nodes of its tree.
    fn forward(&self, batch: Trees, _: &mut SeededDropout) -> EncoderOutput {
        let Trees { vectors, forest, trees, tree_of_node } = batch;
        let leaves = self.leaf.forward(vectors, Activation::None);
        let precision = self.merge.precision;
        let states =
            tree_lstm(forest, leaves, self.merge.weight.val(), self.merge.bias.val(), precision);

        let no_bias = |width| upload(Matrix::zeros(1, width), &states.device());
        let keys = linear(
            states.clone(),
            self.attention.val(),
            no_bias(self.config.attention),
            Activation::Tanh,
            precision,
        );
        let scores = linear(keys, self.query.val(), no_bias(1), Activation::None, precision);
        // A softmax within each tree. Subtracting the tree's highest score keeps `exp` finite.
        let highest = group_max(trees.clone(), scores.clone().detach());
        let weights = (scores - sparse_product(tree_of_node, highest)).exp();
        let sums = sparse_product(trees.clone(), scale_rows(states, weights.clone()));
        EncoderOutput::Dense(scale_rows(sums, sparse_product(trees, weights).recip()))
    }
}

/// A tree for each sentence, and a matrix whose rows list each tree's nodes.
fn build_trees(shape: TreeShape, lengths: &[usize]) -> (Forest, Csr) {
    // For each sentence, the nodes that have no parent yet. At first these are its words.
    let mut roots: Vec<Vec<usize>> = Vec::new();
    let mut count = 0;
    for length in lengths {
        roots.push((count..count + length).collect());
        count += length;
    }
    let (mut forest, mut nodes) = (Forest { leaves: count, levels: Vec::new() }, roots.clone());
    while roots.iter().any(|roots| roots.len() > 1) {
        let mut level = Vec::new();
        for (roots, nodes) in roots.iter_mut().zip(&mut nodes).filter(|(roots, _)| roots.len() > 1)
        {
            // A merge replaces two roots by one, so the next pair starts just one place further on.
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
        let levels = |shape| build_trees(shape, &[3, 1]).0.levels;
        assert_eq!(levels(TreeShape::Left), [[[0, 1]], [[4, 2]]]);
        assert_eq!(levels(TreeShape::Right), [[[1, 2]], [[0, 4]]]);
        let (forest, trees) = build_trees(TreeShape::Balanced, &[5]);
        assert_eq!(forest.levels, [vec![[0, 1], [2, 3]], vec![[5, 6]], vec![[7, 4]]]);
        assert_eq!(trees.row(0).len(), 9);
    }
}
