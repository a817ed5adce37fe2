//! Clipping the norm of all the gradients together.

use burn::module::{Module, ModuleVisitor, Param};
use burn::optim::GradientsParams;
use burn::tensor::Tensor;

/// Scales the gradients so that together they are no longer than `most`, as PyTorch's
/// `clip_grad_norm_` does. burn's own clipping takes each tensor by itself, which changes the direction.
pub fn clip_norm(module: &impl Module, gradients: &mut GradientsParams, most: f64) {
    #[cfg(feature = "tch")]
    if module.devices().iter().any(crate::autodiff::is_torch) {
        let mut writable = Writable { gradients, handles: Vec::new() };
        module.visit(&mut writable);
        return crate::torch::clip_norm(&writable.handles, most);
    }
    let mut squares = SumOfSquares { gradients, sum: None };
    module.visit(&mut squares);
    if let Some(sum) = squares.sum {
        let factor = ((sum.sqrt() + 1e-6).recip() * most).clamp_max(1.0);
        module.visit(&mut Scale { gradients, factor });
    }
}

struct SumOfSquares<'a> {
    gradients: &'a GradientsParams,
    sum: Option<Tensor<1>>,
}

impl ModuleVisitor for SumOfSquares<'_> {
    fn visit_float<const D: usize>(&mut self, param: &Param<Tensor<D>>) {
        let Some(gradient) = self.gradients.get::<D>(param.id) else { return };
        let own = (gradient.clone() * gradient).sum();
        self.sum = Some(match self.sum.take() {
            Some(sum) => sum + own,
            None => own,
        });
    }
}

struct Scale<'a> {
    gradients: &'a mut GradientsParams,
    factor: Tensor<1>,
}

impl ModuleVisitor for Scale<'_> {
    fn visit_float<const D: usize>(&mut self, param: &Param<Tensor<D>>) {
        if let Some(gradient) = self.gradients.remove::<D>(param.id) {
            self.gradients.register(param.id, gradient * self.factor.clone().reshape([1; D]));
        }
    }
}

/// Collects a handle on each gradient, so that libtorch can scale them all in one call.
#[cfg(feature = "tch")]
struct Writable<'a> {
    gradients: &'a mut GradientsParams,
    handles: Vec<tch::Tensor>,
}

#[cfg(feature = "tch")]
impl ModuleVisitor for Writable<'_> {
    fn visit_float<const D: usize>(&mut self, param: &Param<Tensor<D>>) {
        if let Some(gradient) = self.gradients.remove::<D>(param.id) {
            let (gradient, handle) = crate::torch::writable(gradient);
            self.gradients.register(param.id, gradient);
            self.handles.push(handle);
        }
    }
}

#[cfg(test)]
mod tests {
    use burn::nn::LinearConfig;

    use super::*;
    use crate::oracle::backends;

    #[test]
    fn it_keeps_the_direction_and_spares_a_short_gradient_on_every_backend() {
        for backend in backends() {
            let device = backend.device().unwrap();
            let layer = LinearConfig::new(1, 1).init(&device);
            let (weight, bias) = (layer.weight.id, layer.bias.as_ref().unwrap().id);
            let shared = Tensor::<2>::from_floats([[3.0]], &device);
            for (most, expected) in [(1.0, [0.6, -0.8]), (9.0, [3.0, -4.0])] {
                let mut gradients = GradientsParams::new();
                gradients.register(weight, shared.clone());
                gradients.register(bias, Tensor::<1>::from_floats([-4.0], &device));
                clip_norm(&layer, &mut gradients, most);
                let found: [f32; 2] = [
                    gradients.get::<2>(weight).unwrap().into_scalar(),
                    gradients.get::<1>(bias).unwrap().into_scalar(),
                ];
                let is_near = found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5);
                assert!(is_near, "{backend}: {found:?}");
            }
        }
    }
}
