//! AdamW, as PyTorch computes it with its default settings.

#[cfg(feature = "tch")]
use std::sync::{Arc, Mutex, PoisonError};

use burn::backend::NdArray;
use burn::tensor::Tensor;
use rayon::prelude::*;

use crate::cpu::{Shared, vectorised};
#[cfg(feature = "tch")]
use crate::torch::{AdamTensors, adamw, writable};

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

/// The settings of one update.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AdamStep {
    /// The learning rate.
    pub rate: f64,
    /// The weight first shrinks by this share of the rate.
    pub weight_decay: f64,
    /// Which update of this weight it is, counted from 1.
    pub number: usize,
}

/// Updates weights. On libtorch the updates wait for [`Self::finish`], which takes one call for all
/// that have the same settings. Copies of an `Adam` share the waiting updates.
#[derive(Clone, Default)]
pub struct Adam {
    #[cfg(feature = "tch")]
    waiting: Arc<Mutex<Vec<Group>>>,
}

#[cfg(feature = "tch")]
struct Group {
    step: AdamStep,
    parameters: Vec<AdamTensors>,
}

impl Adam {
    /// Moves the weight against `gradient`, in place when nothing else holds the tensors. The result
    /// must not be read before [`Self::finish`].
    pub fn update<const D: usize>(
        &self,
        step: AdamStep,
        state: AdamState<D>,
        gradient: Tensor<D>,
    ) -> AdamState<D> {
        #[cfg(feature = "tch")]
        if crate::autodiff::is_torch(&gradient.device()) {
            return self.put_off(step, state, gradient);
        }
        step.on_ndarray(state, gradient)
    }

    /// Runs the updates that are waiting.
    pub fn finish(&self) {
        #[cfg(feature = "tch")]
        for group in self.waiting.lock().unwrap_or_else(PoisonError::into_inner).drain(..) {
            let AdamStep { rate, weight_decay, number } = group.step;
            let betas = (BETA_1.into(), BETA_2.into());
            adamw(&group.parameters, number, rate, betas, weight_decay, EPSILON.into());
        }
    }

    #[cfg(feature = "tch")]
    fn put_off<const D: usize>(
        &self,
        step: AdamStep,
        state: AdamState<D>,
        gradient: Tensor<D>,
    ) -> AdamState<D> {
        let [weight, mean, square] = [state.weight, state.mean, state.square].map(writable);
        let gradient = writable(gradient).1;
        let tensors = AdamTensors { weight: weight.1, gradient, mean: mean.1, square: square.1 };
        let mut waiting = self.waiting.lock().unwrap_or_else(PoisonError::into_inner);
        match waiting.iter_mut().find(|group| group.step == step) {
            Some(group) => group.parameters.push(tensors),
            None => waiting.push(Group { step, parameters: vec![tensors] }),
        }
        AdamState { weight: weight.0, mean: mean.0, square: square.0 }
    }
}

impl AdamStep {
    fn on_ndarray<const D: usize>(self, state: AdamState<D>, gradient: Tensor<D>) -> AdamState<D> {
        const CHUNK: usize = 16 << 10;
        // The two bias corrections are folded into the rate and the epsilon.
        let [first, second] =
            [BETA_1, BETA_2].map(|beta| 1.0 - f64::from(beta).powf(self.number as f64));
        let rate = (self.rate * second.sqrt() / first) as f32;
        let epsilon = EPSILON * second.sqrt() as f32;
        let decay = (1.0 - self.rate * self.weight_decay) as f32;

        let share = |tensor: Tensor<D>| {
            Shared::new(
                tensor.try_into_primitive::<NdArray>().expect("a step's tensors share one backend"),
            )
        };
        let (mut parts, gradient) =
            ([state.weight, state.mean, state.square].map(share), share(gradient));
        let [weights, means, squares] =
            parts.each_mut().map(|part| part.values_mut().par_chunks_mut(CHUNK));
        (weights, means, squares, gradient.values().par_chunks(CHUNK)).into_par_iter().for_each(
            |(weights, means, squares, gradients)| {
                vectorised(
                    #[inline(always)]
                    move || {
                        let moments = means.iter_mut().zip(squares);
                        for ((weight, g), (mean, square)) in
                            weights.iter_mut().zip(gradients).zip(moments)
                        {
                            *mean = flush(BETA_1 * *mean + (1.0 - BETA_1) * g);
                            *square = flush(BETA_2 * *square + (1.0 - BETA_2) * g * g);
                            *weight = *weight * decay - rate * *mean / (square.sqrt() + epsilon);
                        }
                    },
                );
            },
        );
        let [weight, mean, square] =
            parts.map(|part| Tensor::from_primitive::<NdArray>(part.into_primitive()));
        AdamState { weight, mean, square }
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
    use crate::oracle::backends;
    use crate::{Matrix, download, upload};

    #[test]
    fn each_weight_follows_the_formula_at_its_own_rate_on_every_backend() {
        for backend in backends() {
            let (device, adam) = (backend.device().unwrap(), Adam::default());
            let scalar = |value| upload(Matrix::new(1, 1, vec![value]), &device);
            // All three weights start from the same tensors, which must not be overwritten.
            let start = AdamState { weight: scalar(1.0), mean: scalar(0.0), square: scalar(0.0) };
            let mut weights = [0.1, 0.2, 0.1].map(|rate| (rate, start.clone()));
            for (number, gradient) in [(1, 0.5), (2, -2.0)] {
                weights = weights.map(|(rate, state)| {
                    let step = AdamStep { rate, weight_decay: 0.5, number };
                    (rate, adam.update(step, state, scalar(gradient)))
                });
                adam.finish();
            }
            for (rate, state) in weights {
                // The first step is the rate itself. The second has mean −0.155 and square 0.00424975.
                let second = (0.155 / 0.19) / (0.004_249_75f64 / 0.001_999).sqrt();
                let decay = 1.0 - 0.5 * rate;
                let expected = (decay - rate) * decay + rate * second;
                let found = f64::from(download(state.weight).values()[0]);
                assert!((found - expected).abs() < 1e-5, "{backend}: {found} {expected}");
            }
            assert_eq!(download(start.weight).values(), [1.0]);
        }
    }
}
