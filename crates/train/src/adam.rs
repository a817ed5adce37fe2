//! The fused Adam, as one of burn's optimisers.

use burn::optim::{LearningRate, Optimizer, RecordState, StateSink, StateSource};
use burn::tensor::{Device, Tensor};
use dsgseg_kernels::{Adam, AdamState, AdamStep};

/// Adam as PyTorch computes it, in one pass over memory. With weight decay it is AdamW.
#[derive(Clone)]
pub(crate) struct FusedAdam {
    /// Its `finish` must follow each step of all the parameters.
    pub(crate) adam: Adam,
    pub(crate) weight_decay: f64,
}

/// What Adam remembers of one parameter.
#[derive(Clone)]
pub(crate) struct Moments<const D: usize> {
    mean: Tensor<D>,
    square: Tensor<D>,
    steps: usize,
}

impl Optimizer for FusedAdam {
    type State<const D: usize> = Moments<D>;

    fn step<const D: usize>(
        &self,
        rate: LearningRate,
        weight: Tensor<D>,
        gradient: Tensor<D>,
        state: Option<Moments<D>>,
    ) -> (Tensor<D>, Option<Moments<D>>) {
        let start = || Moments { mean: weight.zeros_like(), square: weight.zeros_like(), steps: 0 };
        let Moments { mean, square, steps } = state.unwrap_or_else(start);
        let step = AdamStep { rate, weight_decay: self.weight_decay, number: steps + 1 };
        let AdamState { weight, mean, square } =
            self.adam.update(step, AdamState { weight, mean, square }, gradient);
        (weight, Some(Moments { mean, square, steps: steps + 1 }))
    }

    fn to_device<const D: usize>(state: Moments<D>, device: &Device) -> Moments<D> {
        Moments {
            mean: state.mean.to_device(device),
            square: state.square.to_device(device),
            ..state
        }
    }
}

// burn's derive for this trait works only inside burn.
impl<const D: usize> RecordState for Moments<D> {
    fn state_flatten(&self, prefix: &str, out: &mut StateSink) {
        out.push_tensor(prefix, "mean", self.mean.to_data());
        out.push_tensor(prefix, "square", self.square.to_data());
        out.push_scalar(prefix, "steps", self.steps.into());
    }

    fn state_unflatten(prefix: &str, source: &mut StateSource, device: &Device) -> Option<Self> {
        Some(Self {
            mean: Tensor::from_data(source.take_tensor(prefix, "mean")?, device),
            square: Tensor::from_data(source.take_tensor(prefix, "square")?, device),
            steps: source.take_scalar(prefix, "steps")?.try_into().ok()?,
        })
    }
}

#[cfg(test)]
mod tests {
    use burn::optim::AdamWConfig;
    use dsgseg_kernels::Backend;

    use super::*;

    fn three_steps<O: Optimizer>(optimizer: O) -> Vec<f32> {
        let device = Backend::Ndarray.device().unwrap();
        let (mut weight, mut state) = (Tensor::<1>::from_floats([1.0, -2.0, 0.5], &device), None);
        for gradient in [[0.5, 0.1, 0.0], [-2.0, 0.1, 0.3], [0.2, -0.4, 0.3]] {
            (weight, state) =
                optimizer.step(0.1, weight, Tensor::from_floats(gradient, &device), state);
        }
        weight.into_data().iter().collect()
    }

    #[test]
    fn it_agrees_with_burns_adamw() {
        for weight_decay in [0.0, 0.3] {
            let stock =
                AdamWConfig::new().with_epsilon(1e-8).with_weight_decay(weight_decay as f32);
            let (ours, theirs) = (
                three_steps(FusedAdam { adam: Adam::default(), weight_decay }),
                three_steps(stock.build()),
            );
            assert!(
                ours.iter().zip(&theirs).all(|(a, b)| (a - b).abs() < 1e-4),
                "{ours:?} {theirs:?}"
            );
        }
    }
}
