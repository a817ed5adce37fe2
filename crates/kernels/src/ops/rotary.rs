//! Rotary position embeddings (RoPE).

use burn::tensor::Tensor;

use crate::backend::upload;
use crate::cpu::{Matrix, View};
use crate::op::{Backward, Op};

/// Rotates each head of each row by the row's position in its sequence, so that the product of a
/// query and a key depends on their distance. The rows are sequences of these `lengths`.
///
/// A head's width must be even. Its value `i` is paired with value `i + width / 2`, and the pair turns
/// by `position × base^(−2i / width)` radians.
pub fn rotary(rows: Tensor<2>, lengths: &[usize], heads: usize, base: f64) -> Tensor<2> {
    Rotary::new(lengths, rows.dims()[1] / heads, base).apply([rows])
}

struct Rotary {
    /// Each row's position in its sequence.
    positions: Vec<usize>,
    /// For each position, the cosine of each pair's angle, and then the sines.
    table: Matrix,
}

impl Rotary {
    fn new(lengths: &[usize], head_width: usize, base: f64) -> Self {
        let pairs = head_width / 2;
        let speeds =
            Vec::from_iter((0..pairs).map(|pair| base.powf(-(pair as f64) / pairs as f64)));
        let longest = lengths.iter().copied().max().unwrap_or(0);
        let table = Matrix::from_rows(longest, head_width, |position, row| {
            for (pair, speed) in speeds.iter().enumerate() {
                let (sine, cosine) = (position as f64 * speed).sin_cos();
                (row[pair], row[pairs + pair]) = (cosine as f32, sine as f32);
            }
        });
        Self { positions: lengths.iter().flat_map(|&length| 0..length).collect(), table }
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

impl Op<1> for Rotary {
    type Saved = ();

    fn forward(&self, [rows]: [View<'_>; 1], _: bool) -> (Matrix, ()) {
        (self.rotate(rows, 1.0), ())
    }

    fn backward(&self, pass: Backward<'_, 1>, (): ()) -> [Option<Matrix>; 1] {
        [Some(self.rotate(pass.gradient, -1.0))]
    }

    fn plain(&self, [rows]: [Tensor<2>; 1]) -> Tensor<2> {
        let ([height, width], head_width) = (rows.dims(), self.table.shape()[1]);
        let halves = |all: Tensor<3>| {
            [0, head_width / 2].map(|start| all.clone().narrow(2, start, head_width / 2))
        };
        let table = Matrix::from_rows(height, head_width, |row, line| {
            line.copy_from_slice(self.table.row(self.positions[row]));
        });
        let [cosine, sine] = halves(upload(table, &rows.device()).reshape([height, 1, head_width]));
        let [x, y] = halves(rows.reshape([height, width / head_width, head_width]));
        let first = x.clone() * cosine.clone() - y.clone() * sine.clone();
        Tensor::cat(vec![first, y * cosine + x * sine], 2).reshape([height, width])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_the_plain_version() {
        crate::oracle::check(|| Rotary::new(&[7, 1, 22], 6, 100.0), [[30, 18]]);
    }
}
