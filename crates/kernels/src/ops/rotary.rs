//! Rotary position embeddings (RoPE).

use std::sync::{Arc, OnceLock};

use burn::tensor::Tensor;

use crate::backend::upload;
use crate::cpu::{Matrix, View};
use crate::op::{Backward, Op};
use crate::sequences::Sequences;

/// Rotates each head of each row by the row's position in its sequence, so that the product of a
/// query and a key depends on their distance.
///
/// A head's width must be even. Its value `i` is paired with value `i + width / 2`, and the pair turns
/// by `position × base^(−2i / width)` radians.
pub fn rotary(rows: Tensor<2>, sequences: &Sequences, heads: usize, base: f64) -> Tensor<2> {
    let head_width = rows.dims()[1] / heads;
    let name = format!("rotary of width {head_width} and base {base}");
    sequences.derive(name, || Rotary::new(sequences.lengths(), head_width, base)).apply([rows])
}

struct Rotary {
    /// Each row's position in its sequence.
    positions: Vec<usize>,
    /// For each position, the cosine of each pair's angle, and then the sines.
    table: Matrix,
    /// For the plain version: each row's cosines, `[rows, 1, 1, pairs]`, and its sines for the two
    /// halves of a head, `[rows, 1, 2, pairs]`. Those for the first half are negated.
    uploaded: OnceLock<(Tensor<4>, Tensor<4>)>,
}

impl Rotary {
    fn new(lengths: &[usize], head_width: usize, base: f64) -> Self {
        let pairs = head_width / 2;
        let speeds: Vec<f64> =
            (0..pairs).map(|pair| base.powf(-(pair as f64) / pairs as f64)).collect();
        let longest = lengths.iter().copied().max().unwrap_or(0);
        let table = Matrix::from_rows(longest, head_width, |position, row| {
            for (pair, speed) in speeds.iter().enumerate() {
                let (sine, cosine) = (position as f64 * speed).sin_cos();
                (row[pair], row[pairs + pair]) = (cosine as f32, sine as f32);
            }
        });
        let positions = lengths.iter().flat_map(|&length| 0..length).collect();
        Self { positions, table, uploaded: OnceLock::new() }
    }

    /// `direction` is 1 to rotate forwards, and −1 to rotate back.
    fn rotate(&self, rows: View<'_>, direction: f32) -> Matrix {
        let head_width = self.table.shape()[1];
        let pairs = head_width / 2;
        Matrix::from_rows(rows.height(), rows.width(), |row, output| {
            let (cosines, sines) = self.table.row(self.positions[row]).split_at(pairs);
            for (out, head) in output.chunks_mut(head_width).zip(rows.row(row).chunks(head_width)) {
                for pair in 0..pairs {
                    let (x, y, sine) = (head[pair], head[pairs + pair], direction * sines[pair]);
                    out[pair] = x * cosines[pair] - y * sine;
                    out[pairs + pair] = y * cosines[pair] + x * sine;
                }
            }
        })
    }
}

impl Op<1> for Arc<Rotary> {
    type Saved = ();

    fn forward(&self, [rows]: [View<'_>; 1], _: bool) -> (Matrix, ()) {
        (self.rotate(rows, 1.0), ())
    }

    fn backward(&self, pass: Backward<'_, 1>, (): ()) -> [Option<Matrix>; 1] {
        [Some(self.rotate(pass.gradient, -1.0))]
    }

    fn plain(&self, [rows]: [Tensor<2>; 1]) -> Tensor<2> {
        let ([height, width], pairs) = (rows.dims(), self.table.shape()[1] / 2);
        let (cosines, sines) = self.uploaded.get_or_init(|| {
            let lines = self.positions.iter().flat_map(|&position| self.table.row(position));
            let table =
                upload(Matrix::new(height, 2 * pairs, lines.copied().collect()), &rows.device());
            let table = table.cast(rows.dtype()).reshape([height, 1, 2, pairs]);
            let (cosines, sines) = (table.clone().narrow(2, 0, 1), table.narrow(2, 1, 1));
            (cosines, Tensor::cat(vec![-sines.clone(), sines], 2))
        });
        let halves = rows.reshape([height, width / (2 * pairs), 2, pairs]);
        let rotated = halves.clone() * cosines.clone() + halves.flip([2]) * sines.clone();
        rotated.reshape([height, width])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_the_plain_version() {
        crate::oracle::check(|| Arc::new(Rotary::new(&[7, 1, 22], 6, 100.0)), [[30, 18]]);
    }
}
