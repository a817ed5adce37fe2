//! The gated graph network.

use burn::module::Module;
use burn::tensor::{DType, Tensor};
use dsgseg_kernels::{Activation, Sparse, gated_step};

use super::dropout::SeededDropout;
use super::init::Init;
use super::linear::{Linear, LinearConfig};

/// Passes messages along a graph's edges, through gates that all steps share.
#[derive(Module, Debug)]
pub struct GatedGraph {
    encode: Linear,
    /// The three gates' weights on a node's message, side by side. It is absent if there are no steps.
    message: Option<Linear>,
    /// The same gates' weights on the node's own state.
    state: Option<Linear>,
    steps: usize,
    dropout: f64,
}

impl GatedGraph {
    /// A network from features `inputs` wide to states `width` wide, with Glorot's initialisation
    /// for each gate. `dropout` is the rate of the features and of the edges.
    pub fn new(inputs: usize, width: usize, steps: usize, dropout: f64, init: &Init) -> Self {
        let layer = |inputs: usize, outputs| {
            let glorot = (6.0 / (inputs + width) as f32).sqrt();
            LinearConfig::new(inputs, outputs).with_weight_bound(Some(glorot)).init(init)
        };
        let gates = || (steps > 0).then(|| layer(width, 3 * width));
        Self { encode: layer(inputs, width), message: gates(), state: gates(), steps, dropout }
    }

    /// `h = tanh(dropout(X) W + b)`, and then each [`gated_step`] with dropout on the edges.
    ///
    /// From `[nodes, inputs]` to `[kept, width]`: the last step computes only the first `kept` nodes.
    /// With no steps, `features` holds just those.
    pub fn forward(
        &self,
        features: Tensor<2>,
        adjacency: &Sparse,
        kept: usize,
        dropout: &mut SeededDropout,
    ) -> Tensor<2> {
        let features = dropout.apply(self.encode.precision.narrow(features), self.dropout);
        let mut state = self.encode.forward(features, Activation::Tanh);
        let (Some(w), Some(u)) = (&self.message, &self.state) else {
            return state.cast(DType::F32);
        };
        let bias = w.bias.val() + u.bias.val();
        for step in 1..=self.steps {
            let rows = if step == self.steps { kept } else { state.dims()[0] };
            let edges = dropout.apply_edges(adjacency, rows, self.dropout);
            state =
                gated_step(edges, state, w.weight.val(), u.weight.val(), bias.clone(), w.precision);
        }
        state.cast(DType::F32)
    }

    /// The width of a node's state.
    pub fn width(&self) -> usize {
        self.encode.outputs()
    }

    /// Whether any messages pass.
    pub fn has_steps(&self) -> bool {
        self.steps > 0
    }
}
