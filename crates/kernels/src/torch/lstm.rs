//! A bidirectional LSTM layer over sequences of any lengths, on libtorch.

use std::cmp::Reverse;
use std::ops::Range;

use burn::tensor::Tensor;
use tch::{Kind, Tensor as Aten};

use super::bridge::{call, send};
use crate::precision::Precision;

/// libtorch's packed LSTM, which is cuDNN's on a GPU. It takes the input, the weights on the input
/// and on the state, and the bias. In bfloat16 it also keeps its states in that format.
pub(crate) fn bilstm(
    tensors: [Tensor<2>; 4],
    lengths: &[usize],
    precision: Precision,
) -> Tensor<2> {
    let (packing, kind) = (Packing::new(lengths), kind_of(precision));
    let order = Vec::from_iter(packing.steps().flat_map(|step| packing.rows(step, 0)));
    let running = Vec::from_iter(packing.steps().map(|step| packing.running(step) as i64));
    call(tensors, |tensors| {
        // cuDNN keeps what its backward pass needs only if it is told that this is training. A
        // frozen layer needs that too, when a gradient passes through it to its input.
        let training = tensors.iter().any(Aten::requires_grad);
        let [input, w, u, bias] = tensors;
        let (device, hidden) = (input.device(), u.size()[0]);
        let start = Aten::zeros([2, lengths.len() as i64, hidden], (kind, device));
        let (states, ..) = Aten::lstm_data(
            &input.index_select(0, &send(&order, device)).to_kind(kind),
            &Aten::from_slice(&running),
            &[start.shallow_clone(), start],
            &cudnn_layout(w, u, bias, kind),
            true,
            1,
            0.0,
            training,
            true,
        );
        states.index_select(0, &send(&inverse(&order), device)).to_kind(Kind::Float)
    })
}

/// The same layer, given the gates' sums from the input, `[rows, 8 × hidden]`, and the weights on
/// the state. This is for a sparse input, which libtorch's LSTM cannot take.
pub(crate) fn recurrence(
    tensors: [Tensor<2>; 2],
    lengths: &[usize],
    precision: Precision,
) -> Tensor<2> {
    let (packing, kind) = (Packing::new(lengths), kind_of(precision));
    // Each row is split into its two directions' halves, and these are put in the order of use.
    let mut order = Vec::new();
    for step in packing.steps() {
        for direction in [0, 1] {
            order.extend(packing.rows(step, direction).map(|row| 2 * row + direction));
        }
    }
    let sizes = Vec::from_iter(packing.steps().map(|step| 2 * packing.running(step) as i64));
    call(tensors, |[sums, u]| {
        let (device, hidden) = (sums.device(), u.size()[0]);
        let u = u.reshape([hidden, 2, 4 * hidden]).transpose(0, 1).contiguous();
        let sums = sums.reshape([-1, 4 * hidden]).index_select(0, &send(&order, device));
        let mut state = Aten::zeros([2, lengths.len() as i64, hidden], (Kind::Float, device));
        let (mut cell, mut states) = (state.shallow_clone(), Vec::new());
        for sums in sums.split_with_sizes(&sizes, 0) {
            let running = sums.size()[0] / 2;
            // `u` is rounded in each step, so that the steps' gradients are added up in float32.
            let from_state = state.narrow(1, 0, running).to_kind(kind).bmm(&u.to_kind(kind));
            let gates = (sums.view([2, running, -1]) + from_state).chunk(4, 2);
            let [input, forget, output] = [0, 1, 3].map(|gate| gates[gate].sigmoid());
            cell = forget * cell.narrow(1, 0, running) + input * gates[2].tanh();
            state = output * cell.tanh();
            states.push(state.reshape([-1, hidden]));
        }
        Aten::cat(&states, 0)
            .index_select(0, &send(&inverse(&order), device))
            .view([-1, 2 * hidden])
    })
}

fn kind_of(precision: Precision) -> Kind {
    match precision {
        Precision::F32 => Kind::Float,
        Precision::Bf16 => Kind::BFloat16,
    }
}

/// Each sequence's rows, longest sequence first. The sequences that are still running at a step are
/// then always the first few.
struct Packing(Vec<Range<i64>>);

impl Packing {
    fn new(lengths: &[usize]) -> Self {
        let (mut sequences, mut end) = (Vec::new(), 0);
        for &length in lengths {
            sequences.push(end..end + length as i64);
            end += length as i64;
        }
        sequences.sort_by_key(|rows| Reverse(rows.end - rows.start));
        Self(sequences)
    }

    fn steps(&self) -> Range<i64> {
        0..self.0[0].end - self.0[0].start
    }

    fn running(&self, step: i64) -> usize {
        self.0.partition_point(|rows| rows.start + step < rows.end)
    }

    /// The row that each running sequence reads at `step`. Direction 0 is forwards.
    fn rows(&self, step: i64, direction: i64) -> impl Iterator<Item = i64> {
        let running = self.0[..self.running(step)].iter();
        running
            .map(move |rows| if direction == 0 { rows.start + step } else { rows.end - 1 - step })
    }
}

/// The permutation that undoes `order`.
fn inverse(order: &[i64]) -> Vec<i64> {
    let mut places = vec![0; order.len()];
    for (place, &row) in order.iter().enumerate() {
        places[row as usize] = place as i64;
    }
    places
}

/// PyTorch's eight weights, as views of one buffer in which the matrices come before the biases.
/// Given any other layout, cuDNN copies the weights and warns on every call.
fn cudnn_layout(w: &Aten, u: &Aten, bias: &Aten, kind: Kind) -> Vec<Aten> {
    let [w, u] = [w, u].map(|matrix| matrix.tr().chunk(2, 0));
    let bias = bias.view([-1]).chunk(2, 0);
    let zeros = bias[0].zeros_like();
    let parts = [&w[0], &u[0], &w[1], &u[1], &bias[0], &zeros, &bias[1], &zeros];
    let buffer = Aten::cat(&parts.map(|part| part.reshape([-1])), 0).to_kind(kind);
    let views = buffer.split_with_sizes(parts.map(|part| part.numel() as i64), 0);
    [0, 1, 4, 5, 2, 3, 6, 7].map(|k| views[k].view(parts[k].size().as_slice())).into()
}
