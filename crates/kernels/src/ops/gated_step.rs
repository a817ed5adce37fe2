//! One whole step of the gated graph network.

use std::ops::Range;

use burn::tensor::{Tensor, activation};
use rayon::prelude::*;

use super::sparse::{Sparse, add_row_product, sparse_product};
use crate::cpu::{
    Matrix, Packed, View, ViewMut, column_sums, sigmoid, tanh, transposed_product, vectorised,
};
use crate::op::{Backward, Op};
use crate::precision::Precision;

/// Computes the next state of the first nodes, one for each row of `adjacency`:
///
/// ```text
/// a = adjacency × h          z = σ(a W_z + h U_z + b_z)         r = σ(a W_r + h U_r + b_r)
/// c = tanh(a W_c + (r ⊙ h) U_c + b_c)                           h ← c ⊙ z + h ⊙ (1 − z)
/// ```
///
/// `state` is `[nodes, d]`, `w` and `u` are `[d, 3d]` and `bias` is `[1, 3d]`, in the order z, r, c.
pub fn gated_step(
    adjacency: Sparse,
    state: Tensor<2>,
    w: Tensor<2>,
    u: Tensor<2>,
    bias: Tensor<2>,
    precision: Precision,
) -> Tensor<2> {
    GatedStep { adjacency, precision }.apply([state, w, u, bias])
}

struct GatedStep {
    adjacency: Sparse,
    precision: Precision,
}

/// Packs W, U's columns for z and r, and U's columns for c. U is split because c's product cannot
/// start until r is known.
fn pack(w: View<'_>, u: View<'_>, pack: impl Fn(View<'_>) -> Packed) -> [Packed; 3] {
    let d = w.height();
    [w, u.columns(0..2 * d), u.columns(2 * d..3 * d)].map(pack)
}

// The forward pass saves two matrices. These are their columns, in multiples of d.
/// In the first: z, r and c. The backward pass overwrites them with their gradients.
const GATES: Range<usize> = 0..3;
/// In the second: the message a.
const MESSAGE: Range<usize> = 0..1;
/// In the second: r ⊙ h.
const RESET_STATE: Range<usize> = 1..2;

fn part(part: Range<usize>, d: usize) -> Range<usize> {
    part.start * d..part.end * d
}

#[inline(always)]
fn thirds(gates: &mut [f32], d: usize) -> [&mut [f32]; 3] {
    let (z, rest) = gates.split_at_mut(d);
    let (r, c) = rest.split_at_mut(d);
    [z, r, &mut c[..d]]
}

impl GatedStep {
    /// Does the whole step for one block of rows, while they are in the cache.
    fn update_block(
        &self,
        rows: Range<usize>,
        (state, bias): (View<'_>, &[f32]),
        [w, u_gates, u_candidate]: &[Packed; 3],
        [mut gates, mut factors, mut output]: [ViewMut<'_>; 3],
    ) {
        let (d, own) = (state.width(), state.rows(rows.clone()));
        for (place, row) in rows.enumerate() {
            let message = &mut factors.row_mut(place)[part(MESSAGE, d)];
            message.fill(0.0);
            add_row_product(&self.adjacency.matrix, row, state, message);
        }
        gates.fill_rows(bias);
        w.multiply_add(factors.view().columns(part(MESSAGE, d)), gates.reborrow());
        u_gates.multiply_add(own, gates.reborrow().columns(0..2 * d));
        for row in 0..own.height() {
            let reset_state = &mut factors.row_mut(row)[part(RESET_STATE, d)];
            let ([_, r, _], h) = (thirds(gates.row_mut(row), d), own.row(row));
            vectorised(
                #[inline(always)]
                || {
                    for ((r, reset_state), h) in r.iter_mut().zip(reset_state).zip(h) {
                        *r = sigmoid(*r);
                        *reset_state = *r * h;
                    }
                },
            );
        }
        let reset_state = factors.view().columns(part(RESET_STATE, d));
        u_candidate.multiply_add(reset_state, gates.reborrow().columns(2 * d..3 * d));
        for row in 0..own.height() {
            let ([z, _, c], h) = (thirds(gates.row_mut(row), d), own.row(row));
            let out = output.row_mut(row);
            vectorised(
                #[inline(always)]
                || {
                    for ((z, c), (out, h)) in z.iter_mut().zip(c).zip(out.iter_mut().zip(h)) {
                        (*z, *c) = (sigmoid(*z), tanh(*c));
                        *out = h + *z * (*c - h);
                    }
                },
            );
        }
    }
}

/// The backward pass for one block of rows. It overwrites the gates with the gradients of their
/// pre-activations, and writes the gradients of the block's messages and of its own states.
fn backward_block(
    [own, gradient]: [View<'_>; 2],
    [w, u_gates, u_candidate]: &[Packed; 3],
    [mut gates, mut d_message, mut d_own]: [ViewMut<'_>; 3],
) {
    let d = own.width();
    for row in 0..own.height() {
        let ([z, _, c], d_h) = (thirds(gates.row_mut(row), d), d_own.row_mut(row));
        let given = own.row(row).iter().zip(gradient.row(row));
        vectorised(
            #[inline(always)]
            || {
                for (((z, c), d_h), (h, g)) in z.iter_mut().zip(c).zip(d_h).zip(given) {
                    *d_h = g * (1.0 - *z);
                    (*z, *c) = (*d_h * *z * (*c - h), g * *z * (1.0 - *c * *c));
                }
            },
        );
    }
    // `d_message` is not needed until the last line, so until then it holds the gradient of r ⊙ h.
    u_candidate.multiply(gates.view().columns(2 * d..3 * d), d_message.reborrow());
    for row in 0..own.height() {
        let ([_, r, _], d_h) = (thirds(gates.row_mut(row), d), d_own.row_mut(row));
        let given = own.row(row).iter().zip(d_message.view().row(row));
        vectorised(
            #[inline(always)]
            || {
                for ((r, d_h), (h, d_reset_state)) in r.iter_mut().zip(d_h).zip(given) {
                    *d_h += d_reset_state * *r;
                    *r *= d_reset_state * h * (1.0 - *r);
                }
            },
        );
    }
    u_gates.multiply_add(gates.view().columns(0..2 * d), d_own);
    w.multiply(gates.view(), d_message);
}

impl Op<4> for GatedStep {
    /// The gates, and the left factors of the products, which are a and r ⊙ h.
    type Saved = [Matrix; 2];

    fn forward(&self, [state, w, u, bias]: [View<'_>; 4], training: bool) -> (Matrix, Self::Saved) {
        let (count, d) = (self.adjacency.matrix.rows(), state.width());
        let (packed, given) =
            (pack(w, u, |part| Packed::new(part, self.precision)), (state, bias.row(0)));
        let buffers = |rows| [GATES.end, RESET_STATE.end].map(|k| Matrix::scratch(rows, k * d));
        let mut output = Matrix::scratch(count, d);
        let mut saved = buffers(if training { count } else { 0 });
        if training {
            let [gates, factors] = saved.each_mut().map(|matrix| matrix.view_mut().blocks());
            (gates, factors, output.view_mut().blocks()).into_par_iter().for_each(
                |((rows, gates), (_, factors), (_, output))| {
                    self.update_block(rows, given, &packed, [gates, factors, output]);
                },
            );
        } else {
            output.view_mut().blocks().for_each(|(rows, output)| {
                let [mut gates, mut factors] = buffers(rows.len());
                let block = [gates.view_mut(), factors.view_mut(), output];
                self.update_block(rows, given, &packed, block);
            });
        }
        (output, saved)
    }

    fn backward(&self, pass: Backward<'_, 4>, saved: Self::Saved) -> [Option<Matrix>; 4] {
        let ([state, w, u, _], [mut gates, factors]) = (pass.inputs, saved);
        let (count, d) = (self.adjacency.matrix.rows(), state.width());
        let packed = pack(w, u, |part| Packed::transposed(part, self.precision));
        let mut d_message = Matrix::scratch(count, d);
        let mut d_state = Matrix::scratch(state.height(), d);
        let blocks = [gates.view_mut(), d_message.view_mut(), d_state.view_mut().rows(0..count)];
        let [gate_blocks, message_blocks, state_blocks] = blocks.map(ViewMut::blocks);
        (gate_blocks, message_blocks, state_blocks).into_par_iter().for_each(
            |((rows, gates), (_, d_message), (_, d_own))| {
                let given = [state.rows(rows.clone()), pass.gradient.rows(rows)];
                backward_block(given, &packed, [gates, d_message, d_own]);
            },
        );
        let senders = self.adjacency.matrix.transposed();
        d_state.view_mut().blocks().for_each(|(rows, mut block)| {
            for (place, node) in rows.enumerate() {
                if node >= count {
                    block.row_mut(place).fill(0.0);
                }
                add_row_product(&senders, node, d_message.view(), block.row_mut(place));
            }
        });

        let [mut d_w, mut d_u] = [(); 2].map(|()| Matrix::scratch(d, 3 * d));
        let [message, reset_state] =
            [MESSAGE, RESET_STATE].map(|p| factors.view().columns(part(p, d)));
        for (gate, own) in [(0..2, state.rows(0..count)), (2..3, reset_state)] {
            let columns = part(gate, d);
            let d_gate = Packed::new(gates.view().columns(columns.clone()), self.precision);
            transposed_product(message, &d_gate, d_w.view_mut().columns(columns.clone()));
            transposed_product(own, &d_gate, d_u.view_mut().columns(columns));
        }
        [d_state, d_w, d_u, column_sums(gates.view())].map(Some)
    }

    fn plain(&self, [state, w, u, bias]: [Tensor<2>; 4]) -> Tensor<2> {
        let d = state.dims()[1];
        let message = sparse_product(self.adjacency.clone(), state.clone());
        let from_message = message.matmul(w) + bias;
        let own = state.narrow(0, 0, self.adjacency.matrix.rows());
        let from_own = own.clone().matmul(u.clone().narrow(1, 0, 2 * d));
        let gates = activation::sigmoid(from_message.clone().narrow(1, 0, 2 * d) + from_own);
        let (z, r) = (gates.clone().narrow(1, 0, d), gates.narrow(1, d, d));
        let from_reset = (r * own.clone()).matmul(u.narrow(1, 2 * d, d));
        let candidate = (from_message.narrow(1, 2 * d, d) + from_reset).tanh();
        own.clone() + z * (candidate - own)
    }

    #[cfg(feature = "tch")]
    fn on_torch(&self, inputs: [Tensor<2>; 4]) -> Tensor<2> {
        let adjacency = self.adjacency.bags(&inputs[0].device());
        crate::torch::gated_step(&adjacency, inputs, self.precision)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::oracle::{check_products, sparse};

    #[test]
    fn matches_the_plain_version_on_all_nodes_and_on_the_first_few() {
        for rows in [170, 9] {
            let step = |precision| GatedStep { adjacency: sparse(rows, 170).into(), precision };
            check_products(step, [[170, 11], [11, 33], [11, 33], [1, 33]]);
        }
    }
}
