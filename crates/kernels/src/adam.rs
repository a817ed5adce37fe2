//! Adam, as PyTorch computes it with its default settings.

use burn::backend::NdArray;
use burn::tensor::Tensor;
use rayon::prelude::*;

use crate::backend::is_ndarray;
use crate::cpu::{Shared, vectorised};

const BETA_1: f32 = 0.9;
const BETA_2: f32 = 0.999;
const EPSILON: f32 = 1e-8;

/// A weight with the running means of its gradient and of that gradient's square.
#[derive(Clone, Debug)]
pub struct AdamState<const D: usize> {
    /// The weight.
    pub weight: Tensor<D>,
    /// The mean gradient.
    pub mean: Tensor<D>,
    /// The mean squared gradient.
    pub square: Tensor<D>,
}

/// One update. Adam's two bias corrections are folded into its rate and its epsilon.
#[derive(Clone, Copy, Debug)]
pub struct AdamStep {
    rate: f32,
    epsilon: f32,
}

impl AdamStep {
    /// The update with this `number`, counted from 1.
    pub fn new(rate: f64, number: usize) -> Self {
        let [first, second] =
            [BETA_1, BETA_2].map(|beta| 1.0 - f64::from(beta).powf(number as f64));
        Self {
            rate: (rate * second.sqrt() / first) as f32,
            epsilon: EPSILON * second.sqrt() as f32,
        }
    }

    /// Moves the weight against `gradient`, in place when nothing else holds the tensors.
    pub fn apply<const D: usize>(self, state: AdamState<D>, gradient: Tensor<D>) -> AdamState<D> {
        match is_ndarray(&gradient) {
            true => self.fused(state, gradient),
            false => self.plain(state, gradient),
        }
    }

    fn fused<const D: usize>(self, state: AdamState<D>, gradient: Tensor<D>) -> AdamState<D> {
        const CHUNK: usize = 16 << 10;
        let share = |tensor: Tensor<D>| {
            Shared::new(
                tensor.try_into_primitive::<NdArray>().expect("a step's tensors share one backend"),
            )
        };
        let (mut parts, gradient) =
            ([state.weight, state.mean, state.square].map(share), share(gradient));
        let [weights, means, squares] =
            parts.each_mut().map(|p| p.values_mut().par_chunks_mut(CHUNK));
        (weights, means, squares, gradient.values().par_chunks(CHUNK)).into_par_iter().for_each(
            |(weights, means, squares, gradients)| {
                vectorised(
                    #[inline(always)]
                    || {
                        let moments = means.iter_mut().zip(squares);
                        for ((weight, g), (mean, square)) in
                            weights.iter_mut().zip(gradients).zip(moments)
                        {
                            *mean = flush(BETA_1 * *mean + (1.0 - BETA_1) * g);
                            *square = flush(BETA_2 * *square + (1.0 - BETA_2) * g * g);
                            *weight -= self.rate * *mean / (square.sqrt() + self.epsilon);
                        }
                    },
                );
            },
        );
        let [weight, mean, square] =
            parts.map(|p| Tensor::from_primitive::<NdArray>(p.into_primitive()));
        AdamState { weight, mean, square }
    }

    fn plain<const D: usize>(self, state: AdamState<D>, gradient: Tensor<D>) -> AdamState<D> {
        let mean = state.mean * BETA_1 + gradient.clone() * (1.0 - BETA_1);
        let square = state.square * BETA_2 + gradient.clone() * gradient * (1.0 - BETA_2);
        let change = mean.clone() * self.rate / (square.clone().sqrt() + self.epsilon);
        AdamState { weight: state.weight - change, mean, square }
    }
}

/// Sets a tiny value to zero. Otherwise the moments of a rarely used weight would decay into
/// subnormals, which some processors handle a hundred times more slowly.
#[inline(always)]
fn flush(value: f32) -> f32 {
    if value.abs() < 1e-30 { 0.0 } else { value }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Backend, Matrix, download, upload};

    #[test]
    fn both_versions_follow_the_formula() {
        let device = Backend::Ndarray.device().unwrap();
        let scalar = |value| upload(Matrix::new(1, 1, vec![value]), &device);
        for version in [AdamStep::fused::<2>, AdamStep::plain::<2>] {
            let mut state =
                AdamState { weight: scalar(1.0), mean: scalar(0.0), square: scalar(0.0) };
            for (number, gradient) in [(1, 0.5), (2, -2.0)] {
                state = version(AdamStep::new(0.1, number), state, scalar(gradient));
            }
            // The first step is the rate itself. The second has mean −0.155 and square 0.00424975.
            let expected = 0.9 + 0.1 * (0.155 / 0.19) / (0.004_249_75f32 / 0.001_999).sqrt();
            assert!((download(state.weight).values()[0] - expected).abs() < 1e-5);
        }
    }
}
