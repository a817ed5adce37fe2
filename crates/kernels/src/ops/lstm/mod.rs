//! One layer of a bidirectional LSTM over sequences of any lengths, with no padding.

mod lane;

use burn::tensor::Tensor;
use burn::tensor::activation::sigmoid;
use dsgseg_graph::Csr;
use rayon::prelude::*;

use self::lane::{Lane, Trace};
use super::linear::{Activation, linear};
use super::sparse::sparse_product;
use crate::cpu::{Matrix, Packed, View, transposed_product};
use crate::op::{Backward, Op};
use crate::precision::Precision;

/// A layer's weights. The forward direction's columns come first, and each direction has its gates
/// in PyTorch's order: input, forget, candidate, output.
pub struct LstmWeights {
    /// `[inputs, 8 × hidden]`.
    pub input: Tensor<2>,
    /// `[hidden, 8 × hidden]`.
    pub hidden: Tensor<2>,
    /// `[1, 8 × hidden]`.
    pub bias: Tensor<2>,
}

/// The rows of all the sequences, one sequence after another.
pub enum LstmInput {
    /// `[rows, inputs]`.
    Dense(Tensor<2>),
    /// A constant matrix that is mostly zeros, such as word counts.
    Sparse(Csr),
}

/// The two directions' states side by side, `[rows, 2 × hidden]`. No sequence may be empty.
pub fn bilstm(
    input: LstmInput,
    lengths: &[usize],
    weights: LstmWeights,
    precision: Precision,
) -> Tensor<2> {
    let sums = match input {
        #[cfg(feature = "tch")]
        LstmInput::Dense(input) if !crate::backend::is_ndarray(&input) => {
            let tensors = [input, weights.input, weights.hidden, weights.bias];
            return crate::torch::bilstm(tensors, lengths, precision);
        }
        LstmInput::Dense(input) => {
            linear(input, weights.input, weights.bias, Activation::None, precision)
        }
        LstmInput::Sparse(input) => sparse_product(input, weights.input) + weights.bias,
    };
    Recurrence::new(lengths, precision).apply([sums, weights.hidden])
}

/// The part of the layer that must go step by step. Its inputs are `input × weight + bias` for every
/// row, `[rows, 8 × hidden]`, and the weights on the state.
struct Recurrence {
    lengths: Vec<usize>,
    lanes: Vec<Lane>,
    /// For each row and direction: the lane that handles it, and its place there.
    places: Vec<[(usize, usize); 2]>,
    precision: Precision,
}

impl Recurrence {
    fn new(lengths: &[usize], precision: Precision) -> Self {
        let lanes = Lane::for_sequences(lengths);
        let mut places = vec![[(0, 0); 2]; lengths.iter().sum()];
        for (index, lane) in lanes.iter().enumerate() {
            for (place, &row) in lane.rows.iter().enumerate() {
                places[row][lane.direction] = (index, place);
            }
        }
        Self { lengths: lengths.to_vec(), lanes, places, precision }
    }

    /// Puts what the lanes computed back in row order, the two directions side by side.
    fn assemble<'a>(&self, width: usize, part: impl Fn(usize) -> &'a Matrix + Sync) -> Matrix {
        Matrix::from_rows(self.places.len(), 2 * width, |row, line| {
            for (half, (lane, place)) in line.chunks_mut(width).zip(self.places[row]) {
                half.copy_from_slice(part(lane).row(place));
            }
        })
    }
}

/// One direction's half of the columns.
fn half(view: View<'_>, direction: usize) -> View<'_> {
    let width = view.width() / 2;
    view.columns(direction * width..(direction + 1) * width)
}

impl Op<2> for Recurrence {
    type Saved = Vec<Trace>;

    fn forward(&self, [sums, weight]: [View<'_>; 2], training: bool) -> (Matrix, Vec<Trace>) {
        let packed = [0, 1].map(|direction| Packed::new(half(weight, direction), self.precision));
        let lanes = self.lanes.par_iter().with_max_len(1);
        let (states, traces): (Vec<_>, _) = lanes
            .map(|lane| lane.forward(half(sums, lane.direction), &packed[lane.direction], training))
            .unzip();
        (self.assemble(weight.height(), |lane| &states[lane]), traces)
    }

    fn backward(&self, pass: Backward<'_, 2>, traces: Vec<Trace>) -> [Option<Matrix>; 2] {
        let hidden = pass.inputs[1].height();
        let packed = [0, 1]
            .map(|direction| Packed::transposed(half(pass.inputs[1], direction), self.precision));
        let d_gates: Vec<Matrix> = (self.lanes.par_iter().zip(traces).with_max_len(1))
            .map(|(lane, trace)| {
                lane.backward(half(pass.gradient, lane.direction), &packed[lane.direction], trace)
            })
            .collect();
        let d_sums = self.assemble(4 * hidden, |lane| &d_gates[lane]);
        drop(d_gates);

        let mut d_weight = Matrix::scratch(hidden, 8 * hidden);
        for direction in [0, 1] {
            let before = Matrix::from_rows(self.places.len(), hidden, |row, line| {
                let (lane, place) = self.places[row][direction];
                match self.lanes[lane].row_before(place) {
                    Some(before) => line.copy_from_slice(half(pass.output, direction).row(before)),
                    None => line.fill(0.0),
                }
            });
            let out =
                d_weight.view_mut().columns(direction * 4 * hidden..(direction + 1) * 4 * hidden);
            let d_sums = Packed::new(half(d_sums.view(), direction), self.precision);
            transposed_product(before.view(), &d_sums, out);
        }
        [Some(d_sums), Some(d_weight)]
    }

    fn plain(&self, [sums, weight]: [Tensor<2>; 2]) -> Tensor<2> {
        let hidden = weight.dims()[0];
        let run = |rows: Vec<usize>, direction: usize| {
            let own = |all: &Tensor<2>| all.clone().narrow(1, direction * 4 * hidden, 4 * hidden);
            let mut h = Tensor::zeros([1, hidden], &sums.device());
            let mut c = h.clone();
            let step = |row| {
                let gates = own(&sums).narrow(0, row, 1) + h.clone().matmul(own(&weight));
                let [i, f, g, o] =
                    [0, 1, 2, 3].map(|k| gates.clone().narrow(1, k * hidden, hidden));
                c = sigmoid(f) * c.clone() + sigmoid(i) * g.tanh();
                h = sigmoid(o) * c.clone().tanh();
                h.clone()
            };
            Tensor::cat(rows.into_iter().map(step).collect(), 0)
        };
        let mut end = 0;
        let sequences = self.lengths.iter().map(|length| {
            end += length;
            let rows = end - length..end;
            let reverse = run(rows.clone().rev().collect(), 1).flip([0]);
            Tensor::cat(vec![run(rows.collect(), 0), reverse], 1)
        });
        Tensor::cat(sequences.collect(), 0)
    }

    #[cfg(feature = "tch")]
    fn on_torch(&self, inputs: [Tensor<2>; 2]) -> Tensor<2> {
        crate::torch::recurrence(inputs, &self.lengths, self.precision)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::oracle::check_products;

    #[test]
    fn matches_the_plain_version_on_unequal_sequences() {
        check_products(
            |precision| Recurrence::new(&[3, 1, 7, 3, 2], precision),
            [[16, 40], [5, 40]],
        );
    }

    #[test]
    fn matches_the_plain_version_when_sequences_fill_several_lanes() {
        let lengths: Vec<usize> = (0..100).map(|sequence| 1 + sequence % 3).collect();
        check_products(|precision| Recurrence::new(&lengths, precision), [[199, 16], [2, 16]]);
    }
}
