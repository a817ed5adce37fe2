//! A binary Tree-LSTM over many trees at once.

use std::collections::BTreeSet;
use std::ops::Range;

use burn::tensor::{Tensor, activation};
use dsgseg_graph::Csr;
use rayon::prelude::*;

use super::sparse::sparse_product;
use crate::cpu::{
    Matrix, Packed, View, ViewMut, add_scaled, column_sums, sigmoid, tanh, transposed_product,
    vectorised,
};
use crate::op::{Backward, Op};
use crate::precision::Precision;

/// Computes every node's state h, `[nodes, d]`. `leaves` holds each leaf's h and c side by side,
/// `[leaves, 2d]`. A parent is computed from its children 1 and 2:
///
/// ```text
/// [i, f₁, f₂, g, o] = [h₁, h₂] × weight + bias
/// c = σ(i) ⊙ tanh(g) + σ(f₁ + 1) ⊙ c₁ + σ(f₂ + 1) ⊙ c₂          h = σ(o) ⊙ tanh(c)
/// ```
pub fn tree_lstm(
    forest: Forest,
    leaves: Tensor<2>,
    weight: Tensor<2>,
    bias: Tensor<2>,
    precision: Precision,
) -> Tensor<2> {
    TreeLstm { forest, precision }.apply([leaves, weight, bias])
}

/// Binary trees whose nodes are numbered by height: all the leaves, then each level of parents.
#[derive(Clone, Debug)]
pub struct Forest {
    /// The number of leaves.
    pub leaves: usize,
    /// Each parent's two children. They lie on lower levels, and no node has two parents.
    pub levels: Vec<Vec<[usize; 2]>>,
}

impl Forest {
    /// For each level: its parents' numbers, counted without the leaves, and their children.
    fn numbered_levels(&self) -> Vec<(Range<usize>, &[[usize; 2]])> {
        let mut end = 0;
        let levels = self.levels.iter().map(|level| {
            end += level.len();
            (end - level.len()..end, level.as_slice())
        });
        levels.collect()
    }
}

#[inline(always)]
fn fifths(gates: &mut [f32], d: usize) -> [&mut [f32]; 5] {
    let (i, rest) = gates.split_at_mut(d);
    let (f1, rest) = rest.split_at_mut(d);
    let (f2, rest) = rest.split_at_mut(d);
    let (g, o) = rest.split_at_mut(d);
    [i, f1, f2, g, &mut o[..d]]
}

/// Applies the gates' activations in place, and writes the parent's h and c.
fn merge(gates: &mut [f32], children: [&[f32]; 2], parent: &mut [f32]) {
    vectorised(
        #[inline(always)]
        || {
            let d = parent.len() / 2;
            let ([i, f1, f2, g, o], (h, c)) = (fifths(gates, d), parent.split_at_mut(d));
            let (c, c1, c2) = (&mut c[..d], &children[0][d..][..d], &children[1][d..][..d]);
            for k in 0..d {
                (i[k], g[k], o[k]) = (sigmoid(i[k]), tanh(g[k]), sigmoid(o[k]));
                (f1[k], f2[k]) = (sigmoid(f1[k] + 1.0), sigmoid(f2[k] + 1.0));
                c[k] = i[k] * g[k] + f1[k] * c1[k] + f2[k] * c2[k];
                h[k] = o[k] * tanh(c[k]);
            }
        },
    );
}

/// The backward pass of [`merge`]. It overwrites the gates with the gradients of their
/// pre-activations, and writes the gradients of c₁ and c₂. `nodes` is the parent and its children.
fn merge_backward(gates: &mut [f32], nodes: [&[f32]; 3], d_parent: &[f32], d_cells: &mut [f32]) {
    vectorised(
        #[inline(always)]
        || {
            let d = d_parent.len() / 2;
            let ([i, f1, f2, g, o], (d_c1, d_c2)) = (fifths(gates, d), d_cells.split_at_mut(d));
            let (c, c1, c2) = (&nodes[0][d..][..d], &nodes[1][d..][..d], &nodes[2][d..][..d]);
            let (d_h, from_above, d_c2) = (&d_parent[..d], &d_parent[d..][..d], &mut d_c2[..d]);
            for k in 0..d {
                let squashed = tanh(c[k]);
                let d_c = from_above[k] + d_h[k] * o[k] * (1.0 - squashed * squashed);
                (d_c1[k], d_c2[k]) = (d_c * f1[k], d_c * f2[k]);
                (i[k], g[k]) = (d_c * g[k] * i[k] * (1.0 - i[k]), d_c * i[k] * (1.0 - g[k] * g[k]));
                f1[k] *= d_c * c1[k] * (1.0 - f1[k]);
                f2[k] *= d_c * c2[k] * (1.0 - f2[k]);
                o[k] *= d_h[k] * squashed * (1.0 - o[k]);
            }
        },
    );
}

/// `[h₁, h₂]` for each parent.
fn child_states(children: &[[usize; 2]], nodes: View<'_>) -> Matrix {
    let d = nodes.width() / 2;
    Matrix::from_rows(children.len(), 2 * d, |parent, line| {
        for (half, child) in line.chunks_mut(d).zip(children[parent]) {
            half.copy_from_slice(&nodes.row(child)[..d]);
        }
    })
}

struct TreeLstm {
    forest: Forest,
    precision: Precision,
}

impl Op<3> for TreeLstm {
    /// Every node's h and c, and every parent's gates.
    type Saved = [Matrix; 2];

    fn forward(&self, [leaves, weight, bias]: [View<'_>; 3], _: bool) -> (Matrix, Self::Saved) {
        let (d, packed) = (leaves.width() / 2, Packed::new(weight, self.precision));
        let parents: usize = self.forest.levels.iter().map(Vec::len).sum();
        let mut nodes = Matrix::from_rows(self.forest.leaves + parents, 2 * d, |node, line| {
            if node < self.forest.leaves {
                line.copy_from_slice(leaves.row(node));
            }
        });
        let mut gates = Matrix::scratch(parents, 5 * d);
        for (level, children) in self.forest.numbered_levels() {
            let first = self.forest.leaves + level.start;
            let (below, above) = nodes.values_mut().split_at_mut(first * 2 * d);
            let below = View::new(below, first, 2 * d);
            let (inputs, above) =
                (child_states(children, below), ViewMut::new(above, level.len(), 2 * d));
            let blocks = gates.view_mut().rows(level).blocks().zip(above.blocks());
            blocks.for_each(|((rows, mut gates), (_, mut parents))| {
                gates.fill_rows(bias.row(0));
                packed.multiply_add(inputs.view().rows(rows.clone()), gates.reborrow());
                for (place, pair) in children[rows].iter().enumerate() {
                    merge(
                        gates.row_mut(place),
                        pair.map(|child| below.row(child)),
                        parents.row_mut(place),
                    );
                }
            });
        }
        let states = Matrix::from_rows(self.forest.leaves + parents, d, |node, line| {
            line.copy_from_slice(&nodes.row(node)[..d]);
        });
        (states, [nodes, gates])
    }

    fn backward(
        &self,
        pass: Backward<'_, 3>,
        [nodes, mut gates]: Self::Saved,
    ) -> [Option<Matrix>; 3] {
        let (d, packed) = (pass.output.width(), Packed::transposed(pass.inputs[1], self.precision));
        let mut d_nodes = Matrix::from_rows(pass.output.height(), 2 * d, |node, line| {
            line[..d].copy_from_slice(pass.gradient.row(node));
            line[d..].fill(0.0);
        });
        for (level, children) in self.forest.numbered_levels().into_iter().rev() {
            let first = self.forest.leaves + level.start;
            // The gradients of h₁, h₂, c₁ and c₂.
            let mut d_children = Matrix::scratch(level.len(), 4 * d);
            let blocks = gates.view_mut().rows(level).blocks().zip(d_children.view_mut().blocks());
            blocks.for_each(|((rows, mut gates), (_, mut d_children))| {
                for (place, parent) in rows.enumerate() {
                    let family = [first + parent, children[parent][0], children[parent][1]];
                    let d_cells = &mut d_children.row_mut(place)[2 * d..];
                    let family = family.map(|node| nodes.row(node));
                    merge_backward(
                        gates.row_mut(place),
                        family,
                        d_nodes.row(first + parent),
                        d_cells,
                    );
                }
                packed.multiply(gates.view(), d_children.columns(0..2 * d));
            });
            for (parent, pair) in children.iter().enumerate() {
                for (part, values) in d_children.row(parent).chunks(d).enumerate() {
                    add_scaled(&mut d_nodes.row_mut(pair[part % 2])[part / 2 * d..], 1.0, values);
                }
            }
        }
        let inputs = child_states(&self.forest.levels.concat(), nodes.view());
        let mut d_weight = Matrix::scratch(2 * d, 5 * d);
        transposed_product(
            inputs.view(),
            &Packed::new(gates.view(), self.precision),
            d_weight.view_mut(),
        );
        let d_leaves = Matrix::from_rows(self.forest.leaves, 2 * d, |leaf, line| {
            line.copy_from_slice(d_nodes.row(leaf));
        });
        [d_leaves, d_weight, column_sums(gates.view())].map(Some)
    }

    fn plain(&self, [leaves, weight, bias]: [Tensor<2>; 3]) -> Tensor<2> {
        let d = leaves.dims()[1] / 2;
        let part = |whole: &Tensor<2>, k: usize| whole.clone().narrow(1, k * d, d);
        let mut states = vec![part(&leaves, 0)];
        // To save memory, only the roots so far are carried from level to level: the parents that
        // have no parent yet. They start as one unused row, because a tensor cannot be empty.
        let (mut roots, mut root_rows) = (vec![0], leaves.clone().narrow(0, 0, 1));
        for (numbers, level) in self.forest.numbered_levels() {
            let place = |node: usize| {
                roots.binary_search(&node).ok().filter(|_| node >= self.forest.leaves)
            };
            let [left, right] = [0, 1].map(|side| {
                let children = || level.iter().map(|pair| pair[side]);
                let of_leaves =
                    children().map(|child| (child < self.forest.leaves).then_some(child));
                sparse_product(Csr::groups(self.forest.leaves, of_leaves), leaves.clone())
                    + sparse_product(
                        Csr::groups(roots.len(), children().map(place)),
                        root_rows.clone(),
                    )
            });
            let inputs = Tensor::cat(vec![part(&left, 0), part(&right, 0)], 1);
            let sums = self.precision.matmul(inputs, weight.clone()) + bias.clone();
            let gate = |k: usize, shift: f32| activation::sigmoid(part(&sums, k) + shift);
            let c = gate(0, 0.0) * part(&sums, 3).tanh()
                + gate(1, 1.0) * part(&left, 1)
                + gate(2, 1.0) * part(&right, 1);
            let h = gate(4, 0.0) * c.clone().tanh();
            states.push(h.clone());

            let merged: BTreeSet<usize> =
                level.iter().flatten().copied().filter_map(place).collect();
            let kept = (0..roots.len()).filter(|row| !merged.contains(row));
            let kept_rows = sparse_product(Csr::selection(roots.len(), kept.clone()), root_rows);
            root_rows = Tensor::cat(vec![kept_rows, Tensor::cat(vec![h, c], 1)], 0);
            roots = kept
                .map(|row| roots[row])
                .chain(numbers.map(|parent| self.forest.leaves + parent))
                .collect();
        }
        Tensor::cat(states, 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_the_plain_version() {
        // A balanced tree of four leaves, a left-branching one of three, and a lone leaf.
        let levels = vec![vec![[0, 1], [2, 3], [4, 5]], vec![[8, 9], [10, 6]]];
        let forest = Forest { leaves: 8, levels };
        let tree_lstm = |precision| TreeLstm { forest: forest.clone(), precision };
        crate::oracle::check_products(tree_lstm, [[8, 18], [18, 45], [1, 45]]);
    }
}
