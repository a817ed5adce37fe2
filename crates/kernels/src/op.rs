//! What a fused operation provides, and how it is run on each backend.

use burn::backend::NdArray;
use burn::tensor::Tensor;

use crate::Matrix;
use crate::autodiff::record;
use crate::backend::is_ndarray;
use crate::cpu::{Shared, View};

/// A function from `N` matrices to one.
pub(crate) trait Op<const N: usize>: Sized + Send + 'static {
    /// What the backward pass needs beyond the inputs and the output.
    type Saved: Send;

    /// The fused CPU version. Unless `training`, there will be no backward pass.
    fn forward(&self, inputs: [View<'_>; N], training: bool) -> (Matrix, Self::Saved);

    /// The gradient of each input. One that is not wanted may be left out.
    fn backward(&self, pass: Backward<'_, N>, saved: Self::Saved) -> [Option<Matrix>; N];

    /// The same function in burn's own operations: the test oracle, and by default the tch path.
    fn plain(&self, inputs: [Tensor<2>; N]) -> Tensor<2>;

    /// The tch path, for an operation that libtorch has a kernel for.
    fn on_torch(&self, inputs: [Tensor<2>; N]) -> Tensor<2> {
        self.plain(inputs)
    }

    /// Runs the version that suits the inputs' backend.
    fn apply(self, inputs: [Tensor<2>; N]) -> Tensor<2> {
        if !is_ndarray(&inputs[0]) {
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
    pub(crate) wanted: [bool; N],
}
