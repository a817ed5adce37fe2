//! What a fused operation provides, and how it is run on each backend.

use burn::backend::NdArray;
use burn::tensor::Tensor;

use crate::autodiff::{is_torch, record};
use crate::cpu::{Matrix, Shared, View};

/// A function from `N` matrices to one.
pub(crate) trait Op<const N: usize>: Sized + Send + 'static {
    /// What the backward pass needs beyond the inputs and the output.
    type Saved: Send;

    /// The fused CPU version. When `training` is false, it need save nothing for a backward pass.
    fn forward(&self, inputs: [View<'_>; N], training: bool) -> (Matrix, Self::Saved);

    /// The gradient of each input. It may be `None` for an input that `pass.wanted` leaves out.
    fn backward(&self, pass: Backward<'_, N>, saved: Self::Saved) -> [Option<Matrix>; N];

    /// The same function in burn's own operations. Tests compare the fused version with it, and the
    /// tch backends run it unless `on_torch` is overridden.
    fn plain(&self, inputs: [Tensor<2>; N]) -> Tensor<2>;

    /// What the tch backends run. Override it where libtorch has a faster way.
    fn on_torch(&self, inputs: [Tensor<2>; N]) -> Tensor<2> {
        self.plain(inputs)
    }

    /// Whether it drops values at random. Each backend then draws its own masks.
    #[cfg(test)]
    fn has_dropout(&self) -> bool {
        false
    }

    /// Runs the version that suits the inputs' backend.
    fn apply(self, inputs: [Tensor<2>; N]) -> Tensor<2> {
        if is_torch(&inputs[0].device()) {
            return self.on_torch(inputs);
        }
        record::<NdArray, N>(inputs, |inputs, wanted| {
            let inputs = inputs.map(Shared::new);
            let views = inputs.each_ref().map(Shared::view);
            let (output, saved) = self.forward(views, wanted.contains(&true));
            let output = output.into_primitive();
            let kept = Shared::new(output.clone());
            let pullback = move |gradient| {
                let gradient = Shared::new(gradient);
                let pass = Backward {
                    inputs: inputs.each_ref().map(Shared::view),
                    output: kept.view(),
                    gradient: gradient.view(),
                    wanted,
                };
                self.backward(pass, saved).map(|pulled| pulled.map(Matrix::into_primitive))
            };
            (output, Box::new(pullback))
        })
    }
}

/// What every backward pass is given.
pub(crate) struct Backward<'a, const N: usize> {
    pub(crate) inputs: [View<'a>; N],
    pub(crate) output: View<'a>,
    /// The loss's gradient with respect to the output.
    pub(crate) gradient: View<'a>,
    /// Which inputs need a gradient.
    pub(crate) wanted: [bool; N],
}
