//! The exact GELU, as BERT uses it, rather than its approximation by tanh.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};

use burn::tensor::{Tensor, activation};

use crate::cpu::{Matrix, View, exp, vectorised};
use crate::op::{Backward, Op};

/// `x·Φ(x)`, where Φ is the standard normal distribution function.
pub fn gelu(values: Tensor<2>) -> Tensor<2> {
    Gelu.apply([values])
}

/// [`gelu`] on this thread.
pub(crate) fn gelu_in_place(values: &mut [f32]) {
    vectorised(
        #[inline(always)]
        || {
            for x in values {
                *x *= normal(*x).0;
            }
        },
    );
}

/// Φ(x) and its derivative, by Abramowitz and Stegun's formula 7.1.26, whose error is under 1.5e-7.
#[inline(always)]
fn normal(x: f32) -> (f32, f32) {
    let bell = exp(-0.5 * x * x);
    let t = 1.0 / (1.0 + 0.327_591_1 * FRAC_1_SQRT_2 * x.abs());
    let series = 1.421_413_8 + t * (-1.453_152 + t * 1.061_405_4);
    let tail = 0.5 * bell * t * (0.254_829_6 + t * (-0.284_496_72 + t * series));
    (if x < 0.0 { tail } else { 1.0 - tail }, 0.5 * FRAC_1_SQRT_2 * FRAC_2_SQRT_PI * bell)
}

struct Gelu;

impl Op<1> for Gelu {
    type Saved = ();

    fn forward(&self, [values]: [View<'_>; 1], _: bool) -> (Matrix, ()) {
        let output = Matrix::from_rows(values.height(), values.width(), |row, line| {
            line.copy_from_slice(values.row(row));
            gelu_in_place(line);
        });
        (output, ())
    }

    fn backward(&self, pass: Backward<'_, 1>, (): ()) -> [Option<Matrix>; 1] {
        let [values] = pass.inputs;
        [Some(Matrix::from_rows(values.height(), values.width(), |row, line| {
            let given = values.row(row).iter().zip(pass.gradient.row(row));
            vectorised(
                #[inline(always)]
                || {
                    for (out, (&x, gradient)) in line.iter_mut().zip(given) {
                        let (below, slope) = normal(x);
                        *out = gradient * (below + x * slope);
                    }
                },
            );
        }))]
    }

    fn plain(&self, [values]: [Tensor<2>; 1]) -> Tensor<2> {
        values.clone() * ((values * FRAC_1_SQRT_2).erf() + 1.0) * 0.5
    }

    fn on_torch(&self, [values]: [Tensor<2>; 1]) -> Tensor<2> {
        activation::gelu(values)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_the_plain_version() {
        crate::oracle::check(|| Gelu, [[301, 37]]);
    }

    #[test]
    fn the_tails_are_right_too() {
        let known = [(-1e9, 0.0), (-3.0, 0.001_349_9), (-1.0, 0.158_655_25), (2.0, 0.977_249_9)];
        for (x, below) in known {
            assert!((normal(x).0 - below).abs() < 3e-7, "Φ({x})");
            assert!((normal(-x).0 + below - 1.0).abs() < 3e-7, "Φ(-{x})");
        }
    }
}
