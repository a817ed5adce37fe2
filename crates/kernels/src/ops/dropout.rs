//! Dropout. On ndarray its mask is a hash of a seed and a position, so it need not be stored and
//! threads share no generator.

use burn::tensor::Tensor;

use crate::backend::upload;
use crate::cpu::{Matrix, View, vectorised};
use crate::op::{Backward, Op};

/// Zeroes each value with probability `rate` and scales the rest to keep their mean.
///
/// libtorch ignores `seed`, and draws from the generator that `Device::seed` sets.
pub fn dropout(values: Tensor<2>, rate: f32, seed: u64) -> Tensor<2> {
    Dropout { rate, seed }.apply([values])
}

#[derive(Clone, Copy)]
pub(super) struct Dropout {
    pub(super) rate: f32,
    pub(super) seed: u64,
}

impl Dropout {
    /// The hash of a value starts from this key plus its column.
    fn row_key(&self, row: usize) -> u32 {
        scramble(row as u32 ^ self.seed as u32) ^ (self.seed >> 32) as u32
    }

    fn mask(&self, values: View<'_>) -> Matrix {
        Matrix::from_rows(values.height(), values.width(), |row, line| {
            line.copy_from_slice(values.row(row));
            self.mask_in_place([row, 0], line);
        })
    }

    /// Applies the mask to a part of one row, which starts at this row and column.
    pub(super) fn mask_in_place(&self, [row, column]: [usize; 2], values: &mut [f32]) {
        // A value is dropped if its hash is below the cutoff.
        let (cutoff, scale) = ((self.rate * 2f32.powi(32)) as u32, 1.0 / (1.0 - self.rate));
        let mut place = self.row_key(row).wrapping_add(column as u32);
        vectorised(
            #[inline(always)]
            move || {
                for value in values {
                    *value = *value * scale * f32::from(scramble(place) >= cutoff);
                    place = place.wrapping_add(1);
                }
            },
        );
    }
}

/// The shifts and factors of MurmurHash3's final mix, in which each input bit flips about half of
/// the output bits.
const SCRAMBLE: [(u32, u32); 3] = [(16, 0x85eb_ca6b), (13, 0xc2b2_ae35), (16, 1)];

#[inline(always)]
fn scramble(mut bits: u32) -> u32 {
    for (shift, factor) in SCRAMBLE {
        bits = (bits ^ (bits >> shift)).wrapping_mul(factor);
    }
    bits
}

impl Op<1> for Dropout {
    type Saved = ();

    fn forward(&self, [values]: [View<'_>; 1], _: bool) -> (Matrix, ()) {
        (self.mask(values), ())
    }

    fn backward(&self, pass: Backward<'_, 1>, (): ()) -> [Option<Matrix>; 1] {
        [Some(self.mask(pass.gradient))]
    }

    fn plain(&self, [values]: [Tensor<2>; 1]) -> Tensor<2> {
        let [rows, columns] = values.dims();
        let ones = Matrix::from_rows(rows, columns, |_, line| line.fill(1.0));
        upload(self.mask(ones.view()), &values.device()) * values
    }

    #[cfg(feature = "tch")]
    fn on_torch(&self, [values]: [Tensor<2>; 1]) -> Tensor<2> {
        crate::torch::dropout(values, self.rate.into())
    }

    #[cfg(test)]
    fn has_dropout(&self) -> bool {
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_the_plain_version() {
        crate::oracle::check(|| Dropout { rate: 0.3, seed: 5 }, [[7, 21]]);
    }

    #[test]
    fn drops_at_its_rate_and_independently_for_each_seed() {
        let ones = Matrix::from_rows(300, 300, |_, line| line.fill(1.0));
        let [first, second] =
            [1 << 40, 7 << 50].map(|seed| Dropout { rate: 0.3, seed }.mask(ones.view()));
        let mean = first.values().iter().sum::<f32>() / 90_000.0;
        let both = first.values().iter().zip(second.values()).filter(|(a, b)| *a + *b == 0.0);
        assert!((mean - 1.0).abs() < 0.01);
        assert!((both.count() as f32 / 90_000.0 - 0.09).abs() < 0.005);
    }
}
