//! Layers that several encoders share.

use burn::tensor::Tensor;
use dsgseg_graph::Csr;
use dsgseg_kernels::{Activation, LstmInput, LstmWeights, bilstm, gated_step, linear};

use crate::{
    Init, Pass,
    layout::{Layout, Slot},
};

pub(crate) struct Linear {
    pub(crate) weight: Slot,
    pub(crate) bias: Slot,
    pub(crate) outputs: usize,
}

impl Linear {
    /// Initialised as PyTorch does.
    pub(crate) fn new(layout: &mut Layout, name: &str, shape: [usize; 2]) -> Self {
        Self::with_init(layout, name, shape, [Init::fan_in(shape[0]); 2])
    }

    pub(crate) fn with_init(
        layout: &mut Layout,
        name: &str,
        shape: [usize; 2],
        [weight, bias]: [Init; 2],
    ) -> Self {
        Self {
            weight: layout.declare(format!("{name}.weight"), shape, weight),
            bias: layout.declare(format!("{name}.bias"), [1, shape[1]], bias),
            outputs: shape[1],
        }
    }

    /// `activation(input × weight + bias)`.
    pub(crate) fn forward(
        &self,
        input: Tensor<2>,
        activation: Activation,
        pass: &Pass<'_>,
    ) -> Tensor<2> {
        linear(input, pass.weight(self.weight), pass.weight(self.bias), activation)
    }
}

/// A stack of bidirectional layers. Like PyTorch's, each has two biases.
pub(crate) struct BiLstm {
    layers: Vec<[Linear; 2]>,
    /// Both directions together.
    pub(crate) width: usize,
}

impl BiLstm {
    pub(crate) fn new(
        layout: &mut Layout,
        name: &str,
        inputs: usize,
        hidden: usize,
        layers: usize,
    ) -> Self {
        let layers = (0..layers).map(|layer| {
            let inputs = if layer == 0 { inputs } else { 2 * hidden };
            [("input", inputs), ("hidden", hidden)].map(|(part, rows)| {
                let name = format!("{name}.{layer}.{part}");
                Linear::with_init(layout, &name, [rows, 8 * hidden], [Init::fan_in(hidden); 2])
            })
        });
        Self { layers: layers.collect(), width: 2 * hidden }
    }

    /// `[rows, inputs]` to `[rows, width]`, with dropout before each layer.
    pub(crate) fn forward(
        &self,
        input: LstmInput,
        lengths: &[usize],
        dropout: f64,
        pass: &mut Pass<'_>,
    ) -> Tensor<2> {
        let mut run = |input: LstmInput, [from_input, from_hidden]: &[Linear; 2]| {
            let input = match input {
                LstmInput::Dense(rows) => LstmInput::Dense(pass.dropout(rows, dropout)),
                LstmInput::Sparse(rows) => {
                    LstmInput::Sparse(pass.sparse_dropout(&rows, rows.rows(), dropout))
                }
            };
            let weights = LstmWeights {
                input: pass.weight(from_input.weight),
                hidden: pass.weight(from_hidden.weight),
                bias: pass.weight(from_input.bias) + pass.weight(from_hidden.bias),
            };
            bilstm(input, lengths, weights)
        };
        let first = run(input, &self.layers[0]);
        self.layers[1..].iter().fold(first, |rows, layer| run(LstmInput::Dense(rows), layer))
    }
}

/// The gated graph network: `h = tanh(dropout(X) W + b)`, then steps that share their gates.
pub(crate) struct GatedNetwork {
    pub(crate) encode: Linear,
    /// From the message and from the state; absent when there are no steps.
    gates: Option<[Linear; 2]>,
    pub(crate) steps: usize,
    dropout: f64,
}

impl GatedNetwork {
    pub(crate) fn new(
        layout: &mut Layout,
        inputs: usize,
        width: usize,
        steps: usize,
        dropout: f64,
    ) -> Self {
        let init = |inputs| [Init::glorot(inputs, width), Init::fan_in(inputs)];
        let encode = Linear::with_init(layout, "graph.encode", [inputs, width], init(inputs));
        let gates = (steps > 0).then(|| {
            ["graph.message", "graph.state"]
                .map(|name| Linear::with_init(layout, name, [width, 3 * width], init(width)))
        });
        Self { encode, gates, steps, dropout }
    }

    /// The states of the first `kept` nodes, which alone the last step computes. With no steps,
    /// `features` holds just those nodes.
    pub(crate) fn forward(
        &self,
        features: Tensor<2>,
        adjacency: &Csr,
        kept: usize,
        pass: &mut Pass<'_>,
    ) -> Tensor<2> {
        let features = pass.dropout(features, self.dropout);
        let start = self.encode.forward(features, Activation::Tanh, pass);
        let Some([w, u]) = &self.gates else { return start };
        let bias = pass.weight(w.bias) + pass.weight(u.bias);
        (1..=self.steps).fold(start, |state, step| {
            let rows = if step == self.steps { kept } else { adjacency.rows() };
            let edges = pass.sparse_dropout(adjacency, rows, self.dropout);
            gated_step(edges, state, pass.weight(w.weight), pass.weight(u.weight), bias.clone())
        })
    }
}
