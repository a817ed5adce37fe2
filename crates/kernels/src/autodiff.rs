//! Puts a function with a backward pass of its own into burn's gradient graph.

use std::fmt;
use std::sync::{Arc, Mutex};

use burn::backend::autodiff::checkpoint::base::Checkpointer;
use burn::backend::autodiff::checkpoint::strategy::NoCheckpointing;
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, Ops, OpsKind};
use burn::backend::tensor::FloatTensor;
use burn::backend::{Autodiff, Backend, DispatchDevice, DispatchKindConversion, DispatchTensor};
use burn::tensor::{Device, Tensor};

/// A backward pass: given the output's gradient, it returns those of the inputs that need one.
pub(crate) type Pullback<B, const N: usize> =
    Box<dyn FnOnce(FloatTensor<B>) -> [Option<FloatTensor<B>>; N] + Send>;

/// Records one operation in the graph. `run` is given the inputs and which of them need a gradient,
/// and returns the output and the backward pass. If no input needs a gradient, no graph is built.
pub(crate) fn record<B: Backend, const N: usize>(
    inputs: [Tensor<2>; N],
    run: impl FnOnce([FloatTensor<B>; N], [bool; N]) -> (FloatTensor<B>, Pullback<B, N>),
) -> Tensor<2>
where
    DispatchTensor: DispatchKindConversion<B> + DispatchKindConversion<Autodiff<B>>,
{
    let wanted = inputs.each_ref().map(|input| input.is_autodiff() && input.is_tracked());
    if !wanted.contains(&true) {
        let inputs = inputs.map(|input| primitive::<B>(input.without_autodiff()));
        return Tensor::from_primitive::<B>(run(inputs, wanted).0);
    }
    let inputs = inputs.map(|input| match input.is_autodiff() {
        true => primitive::<Autodiff<B>>(input),
        false => primitive::<Autodiff<B>>(input.autodiff()),
    });
    let nodes = inputs.each_ref().map(|input| input.node());
    let (output, pullback) = run(inputs.map(|input| input.into_primitive()), wanted);
    let step = <Custom as Backward<B, N>>::prepare::<NoCheckpointing>(Custom, nodes);
    Tensor::from_primitive::<Autodiff<B>>(match step.compute_bound().stateful() {
        OpsKind::Tracked(step) => {
            step.finish(Pending(Arc::new(Mutex::new(Some(pullback)))), output)
        }
        OpsKind::UnTracked(step) => step.finish(output),
    })
}

pub(crate) fn primitive<B: Backend>(tensor: Tensor<2>) -> FloatTensor<B>
where
    DispatchTensor: DispatchKindConversion<B>,
{
    tensor.try_into_primitive::<B>().expect("an operation's tensors share one backend")
}

pub(crate) fn is_torch(device: &Device) -> bool {
    !matches!(device.clone().without_autodiff().as_dispatch(), DispatchDevice::NdArray(_))
}

/// The one kind of graph node that all our operations use.
#[derive(Debug)]
struct Custom;

/// Holds a backward pass until it runs. It can run only once, but burn demands a state that can be
/// cloned, so it is shared behind a lock.
#[derive(Clone)]
struct Pending<B: Backend, const N: usize>(Arc<Mutex<Option<Pullback<B, N>>>>);

impl<B: Backend, const N: usize> fmt::Debug for Pending<B, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Pending")
    }
}

impl<B: Backend, const N: usize> Backward<B, N> for Custom {
    type State = Pending<B, N>;

    fn backward(self, step: Ops<Self::State, N>, gradients: &mut Gradients, _: &mut Checkpointer) {
        let pullback = step.state.0.lock().ok().and_then(|mut pending| pending.take());
        let pulled = pullback.expect("a step runs once")(gradients.consume::<B>(&step.node));
        for (parent, gradient) in step.parents.into_iter().zip(pulled) {
            if let (Some(parent), Some(gradient)) = (parent, gradient) {
                gradients.register::<B>(parent.id, gradient);
            }
        }
    }
}
