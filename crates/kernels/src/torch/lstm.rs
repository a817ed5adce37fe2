//! A bidirectional LSTM layer over sequences of any lengths, on libtorch.

use std::cmp::Reverse;
use std::ops::Range;

use burn::tensor::{Device, Tensor};
use burn_tch::TchTensor;
use tch::{Kind, Tensor as Aten};

use super::bridge::{call, kind_of, send_lists};
use crate::precision::Precision;
use crate::sequences::Sequences;

/// libtorch's packed LSTM, which is cuDNN's on a GPU. It takes the input, the weights on the input
/// and on the state, and the bias. In bfloat16 it also keeps its states in that format.
pub(crate) fn bilstm(
    tensors: [Tensor<2>; 4],
    sequences: &Sequences,
    precision: Precision,
) -> Tensor<2> {
    let (packing, kind) = (Packing::new(sequences), kind_of(precision));
    let order = sequences.derive("packed order".into(), || {
        let rows: Vec<i64> = packing.steps().flat_map(|step| packing.rows(step, 0)).collect();
        Order::upload(&rows, &tensors[0].device())
    });
    let running: Vec<i64> = packing.steps().map(|step| packing.running(step) as i64).collect();
    call(tensors, |tensors| {
        // cuDNN keeps what its backward pass needs only if it is told that this is training. A
        // frozen layer needs that too, when a gradient passes through it to its input.
        let training = tensors.iter().any(Aten::requires_grad);
        let [input, w, u, bias] = tensors;
        let (device, hidden) = (input.device(), u.size()[0]);
        let start = Aten::zeros([2, packing.0.len() as i64, hidden], (kind, device));
        let (states, ..) = Aten::lstm_data(
            &input.index_select(0, &order.rows.tensor).to_kind(kind),
            &Aten::from_slice(&running),
            &[start.shallow_clone(), start],
            &cudnn_layout(w, u, bias, kind),
            true,
            1,
            0.0,
            training,
            true,
        );
        states.index_select(0, &order.places.tensor).to_kind(Kind::Float)
    })
}

/// The same layer, given the gates' sums from the input, `[rows, 8 × hidden]`, and the weights on
/// the state. This is for a sparse input, which libtorch's LSTM cannot take.
pub(crate) fn recurrence(
    tensors: [Tensor<2>; 2],
    sequences: &Sequences,
    precision: Precision,
) -> Tensor<2> {
    let (packing, kind) = (Packing::new(sequences), kind_of(precision));
    // Each row is split into its two directions' halves, and these are put in the order of use.
    let mut order = Vec::new();
    for step in packing.steps() {
        for direction in [0, 1] {
            order.extend(packing.rows(step, direction).map(|row| 2 * row + direction));
        }
    }
    let order = Order::upload(&order, &tensors[0].device());
    let sizes: Vec<i64> = packing.steps().map(|step| 2 * packing.running(step) as i64).collect();
    call(tensors, |[sums, u]| {
        let (device, hidden) = (sums.device(), u.size()[0]);
        let u = u.reshape([hidden, 2, 4 * hidden]).transpose(0, 1).contiguous();
        let sums = sums.reshape([-1, 4 * hidden]).index_select(0, &order.rows.tensor);
        let mut state = Aten::zeros([2, packing.0.len() as i64, hidden], (Kind::Float, device));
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
        Aten::cat(&states, 0).index_select(0, &order.places.tensor).view([-1, 2 * hidden])
    })
}

/// Each sequence's rows, longest sequence first. The sequences that are still running at a step are
/// then always the first few.
struct Packing(Vec<Range<i64>>);

impl Packing {
    fn new(sequences: &Sequences) -> Self {
        let mut all = sequences.rows();
        all.sort_by_key(|rows| Reverse(rows.len()));
        Self(all.into_iter().map(|rows| rows.start as i64..rows.end as i64).collect())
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

/// The rows in their order of use, and each row's place in that order.
struct Order {
    rows: TchTensor,
    places: TchTensor,
}

impl Order {
    fn upload(rows: &[i64], device: &Device) -> Self {
        let mut places = vec![0; rows.len()];
        for (place, &row) in rows.iter().enumerate() {
            places[row as usize] = place as i64;
        }
        let [rows, places] = send_lists([rows, &places], device);
        Self { rows, places }
    }
}

/// PyTorch's eight weights, as views of one buffer in which the matrices come before the biases.
/// Given any other layout, cuDNN copies the weights and warns on every call.
fn cudnn_layout(w: &Aten, u: &Aten, bias: &Aten, kind: Kind) -> Vec<Aten> {
    let [w, u] = [w, u].map(|matrix| matrix.to_kind(kind).tr().contiguous().chunk(2, 0));
    let bias = bias.to_kind(kind).view([-1]).chunk(2, 0);
    let zeros = bias[0].zeros_like();
    let parts = [&w[0], &u[0], &w[1], &u[1], &bias[0], &zeros, &bias[1], &zeros];
    let buffer = Aten::cat(&parts.map(|part| part.view([-1])), 0);
    let views = buffer.split_with_sizes(parts.map(|part| part.numel() as i64), 0);
    [0, 1, 4, 5, 2, 3, 6, 7].map(|k| views[k].view(parts[k].size().as_slice())).into()
}
