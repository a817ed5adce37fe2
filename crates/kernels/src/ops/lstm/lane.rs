//! One thread's share of an LSTM layer: some of the sequences, in one direction.

use std::cmp::Reverse;
use std::ops::Range;

use crate::cpu::{Matrix, Packed, View, add_scaled, prefetch, sigmoid, tanh, vectorised};

/// More sequences than this in a step would push their gates out of the L2 cache.
const MOST_SEQUENCES: usize = 72;

/// A lane visits its rows step by step, and within a step the longest sequence comes first. So the
/// sequences that are still running are always the first few, and a step is one matrix product.
/// A row's *place* is its position in this order.
pub(super) struct Lane {
    /// 0 runs forwards and 1 backwards.
    pub(super) direction: usize,
    /// The row at each place.
    pub(super) rows: Vec<usize>,
    /// The places of each step.
    steps: Vec<Range<usize>>,
}

impl Lane {
    /// Deals the sequences out to groups, and makes a lane for each group and direction.
    pub(super) fn for_sequences(lengths: &[usize]) -> Vec<Self> {
        let mut end = 0;
        let mut sequences = Vec::with_capacity(lengths.len());
        for length in lengths {
            sequences.push(end..end + length);
            end += length;
        }
        sequences.sort_by_key(|rows| Reverse(rows.len()));
        let wanted = rayon::current_num_threads() / 2;
        let groups = lengths.len().div_ceil(MOST_SEQUENCES).max(wanted).min(lengths.len());
        let group = |first| sequences.iter().skip(first).step_by(groups).cloned().collect();
        (0..groups)
            .flat_map(|first| [0, 1].map(|direction| Self::new(group(first), direction)))
            .collect()
    }

    fn new(sequences: Vec<Range<usize>>, direction: usize) -> Self {
        let (mut rows, mut steps) = (Vec::new(), Vec::new());
        for step in 0..sequences[0].len() {
            let start = rows.len();
            let running = sequences.iter().take_while(|sequence| sequence.len() > step);
            rows.extend(running.map(|rows| [rows.start + step, rows.end - 1 - step][direction]));
            steps.push(start..rows.len());
        }
        Self { direction, rows, steps }
    }

    /// The row that the same sequence read one step before `place`, if any.
    pub(super) fn row_before(&self, place: usize) -> Option<usize> {
        let row = self.rows[place];
        (place >= self.steps[0].end).then(|| if self.direction == 0 { row - 1 } else { row + 1 })
    }

    /// Returns the state at each place and, in training, the cell. `gates` holds the input's part of
    /// each place's sums, and is overwritten with the gates.
    pub(super) fn forward(
        &self,
        gates: &mut [&mut [f32]],
        weight: &Packed,
        training: bool,
    ) -> (Matrix, Matrix) {
        let (hidden, sequences) = (gates[0].len() / 4, self.steps[0].len());
        let mut states = Matrix::scratch(self.rows.len(), hidden);
        let mut cells = Matrix::scratch(if training { self.rows.len() } else { 0 }, hidden);
        let mut running_cells = Matrix::zeros(sequences, hidden);
        let mut from_states = Matrix::zeros(sequences, 4 * hidden);
        let mut last_start = None;
        for places in &self.steps {
            if let Some(start) = last_start.replace(places.start) {
                let before = states.view().rows(start..start + places.len());
                weight.multiply(before, from_states.view_mut().rows(0..places.len()));
            }
            for (sequence, place) in places.clone().enumerate() {
                fetch(gates, place + 1);
                let cell = running_cells.row_mut(sequence);
                cell_forward(gates[place], from_states.row(sequence), cell, states.row_mut(place));
                if training {
                    cells.row_mut(place).copy_from_slice(cell);
                }
            }
        }
        (states, cells)
    }

    /// Overwrites each place's gates with the gradient of their sums.
    pub(super) fn backward(
        &self,
        gates: &mut [&mut [f32]],
        cells: &Matrix,
        gradient: View<'_>,
        transposed: &Packed,
    ) {
        let (hidden, sequences) = (gradient.width(), self.steps[0].len());
        let [mut d_states, mut d_cells] = [(); 2].map(|()| Matrix::zeros(sequences, hidden));
        let mut d_sums = Matrix::scratch(sequences, 4 * hidden);
        let no_cell = vec![0.0; hidden];
        for (step, places) in self.steps.iter().enumerate().rev() {
            for (sequence, place) in places.clone().enumerate() {
                fetch(gates, place + 1);
                let before = match step {
                    0 => &no_cell,
                    _ => cells.row(self.steps[step - 1].start + sequence),
                };
                let d_state = [gradient.row(self.rows[place]), d_states.row(sequence)];
                let cells = [before, cells.row(place)];
                cell_backward(gates[place], cells, d_state, d_cells.row_mut(sequence));
                d_sums.row_mut(sequence).copy_from_slice(gates[place]);
            }
            if step > 0 {
                let running = 0..places.len();
                transposed.multiply(
                    d_sums.view().rows(running.clone()),
                    d_states.view_mut().rows(running),
                );
            }
        }
    }
}

/// Asks for a place's gates ahead of their use. They lie far apart, so the processor cannot foresee it.
fn fetch(gates: &[&mut [f32]], place: usize) {
    if let Some(gates) = gates.get(place) {
        prefetch(gates, 0, gates.len());
    }
}

#[inline(always)]
fn quarters(gates: &mut [f32], hidden: usize) -> [&mut [f32]; 4] {
    let (i, rest) = gates.split_at_mut(hidden);
    let (f, rest) = rest.split_at_mut(hidden);
    let (g, o) = rest.split_at_mut(hidden);
    [i, f, g, &mut o[..hidden]]
}

/// Adds the last state's part to the sums, turns them into gates in place, and updates the cell and the state.
fn cell_forward(gates: &mut [f32], from_state: &[f32], cell: &mut [f32], state: &mut [f32]) {
    vectorised(
        #[inline(always)]
        || {
            add_scaled(gates, 1.0, from_state);
            let [i, f, g, o] = quarters(gates, cell.len());
            let state = &mut state[..cell.len()];
            for k in 0..cell.len() {
                (i[k], f[k], g[k], o[k]) =
                    (sigmoid(i[k]), sigmoid(f[k]), tanh(g[k]), sigmoid(o[k]));
                cell[k] = f[k] * cell[k] + i[k] * g[k];
                state[k] = o[k] * tanh(cell[k]);
            }
        },
    );
}

/// Overwrites the gates with the gradients of their pre-activations, and `d_cell` with the gradient
/// of the previous cell. `cells` are the previous cell and this one. The state's gradient comes in
/// two parts: from the output and from the next step.
fn cell_backward(gates: &mut [f32], cells: [&[f32]; 2], d_state: [&[f32]; 2], d_cell: &mut [f32]) {
    vectorised(
        #[inline(always)]
        || {
            let hidden = d_cell.len();
            let [i, f, g, o] = quarters(gates, hidden);
            let (before, cell) = (&cells[0][..hidden], &cells[1][..hidden]);
            let (from_output, from_next) = (&d_state[0][..hidden], &d_state[1][..hidden]);
            for k in 0..hidden {
                let (d_h, squashed) = (from_output[k] + from_next[k], tanh(cell[k]));
                let d_c = d_cell[k] + d_h * o[k] * (1.0 - squashed * squashed);
                d_cell[k] = d_c * f[k];
                (i[k], g[k]) = (d_c * g[k] * i[k] * (1.0 - i[k]), d_c * i[k] * (1.0 - g[k] * g[k]));
                f[k] *= d_c * before[k] * (1.0 - f[k]);
                o[k] *= d_h * squashed * (1.0 - o[k]);
            }
        },
    );
}
