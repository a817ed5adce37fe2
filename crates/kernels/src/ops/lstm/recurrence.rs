//! The part of an LSTM layer that must go step by step.

use std::mem;

use burn::tensor::Tensor;
use burn::tensor::activation::sigmoid;
use rayon::prelude::*;

use super::lane::Lane;
use crate::cpu::{Matrix, Packed, View, transposed_product};
use crate::op::{Backward, Op};
use crate::precision::Precision;
use crate::sequences::Sequences;

/// Its inputs are `input × weight + bias` for every row, `[rows, 8 × hidden]`, and the weights on the
/// state.
pub(super) struct Recurrence {
    pub(super) sequences: Sequences,
    lanes: Vec<Lane>,
    /// For each row and direction: the lane that handles it, and its place there.
    places: Vec<[(usize, usize); 2]>,
    pub(super) precision: Precision,
}

/// What the backward pass needs.
pub(super) struct Trace {
    /// Every row's gates, `[rows, 8 × hidden]`.
    gates: Matrix,
    /// Each lane's cells.
    cells: Vec<Matrix>,
}

impl Recurrence {
    pub(super) fn new(sequences: &Sequences, precision: Precision) -> Self {
        let lengths = sequences.lengths();
        let lanes = Lane::for_sequences(lengths);
        let mut places = vec![[(0, 0); 2]; lengths.iter().sum()];
        for (index, lane) in lanes.iter().enumerate() {
            for (place, &row) in lane.rows.iter().enumerate() {
                places[row][lane.direction] = (index, place);
            }
        }
        Self { sequences: sequences.clone(), lanes, places, precision }
    }

    /// The states of both directions, side by side.
    ///
    /// One matrix holds the sums, then the gates, and in [`Self::pull_back`] their gradients. It is by
    /// far the layer's largest, and copying it would cost a tenth of the time.
    pub(super) fn run(
        &self,
        mut gates: Matrix,
        weight: View<'_>,
        training: bool,
    ) -> (Matrix, Trace) {
        let packed = [0, 1].map(|direction| Packed::new(half(weight, direction), self.precision));
        let (states, cells): (Vec<_>, _) =
            (self.lanes.par_iter().zip(self.deal(&mut gates)).with_max_len(1))
                .map(|(lane, mut gates)| {
                    lane.forward(&mut gates, &packed[lane.direction], training)
                })
                .unzip();
        let hidden = weight.height();
        let states = Matrix::from_rows(self.places.len(), 2 * hidden, |row, line| {
            for (half, (lane, place)) in line.chunks_mut(hidden).zip(self.places[row]) {
                half.copy_from_slice(states[lane].row(place));
            }
        });
        (states, Trace { gates: if training { gates } else { Matrix::default() }, cells })
    }

    /// The gradients of the sums and of the weights on the state, given that of the states.
    pub(super) fn pull_back(
        &self,
        [weight, states, gradient]: [View<'_>; 3],
        trace: Trace,
    ) -> [Matrix; 2] {
        let (hidden, Trace { mut gates, cells }) = (weight.height(), trace);
        let packed =
            [0, 1].map(|direction| Packed::transposed(half(weight, direction), self.precision));
        let lanes = (&self.lanes, self.deal(&mut gates), cells).into_par_iter();
        lanes.with_max_len(1).for_each(|(lane, mut gates, cells)| {
            lane.backward(
                &mut gates,
                &cells,
                half(gradient, lane.direction),
                &packed[lane.direction],
            );
        });

        let mut d_weight = Matrix::scratch(hidden, 8 * hidden);
        for direction in [0, 1] {
            let before = Matrix::from_rows(self.places.len(), hidden, |row, line| {
                let (lane, place) = self.places[row][direction];
                match self.lanes[lane].row_before(place) {
                    Some(before) => line.copy_from_slice(half(states, direction).row(before)),
                    None => line.fill(0.0),
                }
            });
            let out =
                d_weight.view_mut().columns(direction * 4 * hidden..(direction + 1) * 4 * hidden);
            let d_sums = Packed::new(half(gates.view(), direction), self.precision);
            transposed_product(before.view(), &d_sums, out);
        }
        [gates, d_weight]
    }

    /// Gives each lane its direction's half of each of its rows, in the order of its places.
    fn deal<'a>(&self, gates: &'a mut Matrix) -> Vec<Vec<&'a mut [f32]>> {
        let width = gates.shape()[1] / 2;
        let mut halves = Vec::from_iter(gates.values_mut().chunks_exact_mut(width));
        let share = |lane: &Lane| {
            lane.rows.iter().map(|row| mem::take(&mut halves[2 * row + lane.direction])).collect()
        };
        self.lanes.iter().map(share).collect()
    }
}

/// One direction's half of the columns.
fn half(view: View<'_>, direction: usize) -> View<'_> {
    let width = view.width() / 2;
    view.columns(direction * width..(direction + 1) * width)
}

impl Op<2> for Recurrence {
    type Saved = Trace;

    fn forward(&self, [sums, weight]: [View<'_>; 2], training: bool) -> (Matrix, Trace) {
        let copy = |row, line: &mut [f32]| line.copy_from_slice(sums.row(row));
        self.run(Matrix::from_rows(sums.height(), sums.width(), copy), weight, training)
    }

    fn backward(&self, pass: Backward<'_, 2>, trace: Trace) -> [Option<Matrix>; 2] {
        self.pull_back([pass.inputs[1], pass.output, pass.gradient], trace).map(Some)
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
        let sequences = self.sequences.rows().into_iter().map(|rows| {
            let reverse = run(rows.clone().rev().collect(), 1).flip([0]);
            Tensor::cat(vec![run(rows.collect(), 0), reverse], 1)
        });
        Tensor::cat(sequences.collect(), 0)
    }

    #[cfg(feature = "tch")]
    fn on_torch(&self, inputs: [Tensor<2>; 2]) -> Tensor<2> {
        crate::torch::recurrence(inputs, &self.sequences, self.precision)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::oracle::check_products;

    #[test]
    fn matches_the_plain_version_on_unequal_sequences() {
        check_products(
            |precision| Recurrence::new(&Sequences::new(&[3, 1, 7, 3, 2]), precision),
            [[16, 40], [5, 40]],
        );
    }

    #[test]
    fn matches_the_plain_version_when_sequences_fill_several_lanes() {
        let lengths: Vec<usize> = (0..100).map(|sequence| 1 + sequence % 3).collect();
        check_products(
            |precision| Recurrence::new(&Sequences::new(&lengths), precision),
            [[199, 16], [2, 16]],
        );
    }
}
