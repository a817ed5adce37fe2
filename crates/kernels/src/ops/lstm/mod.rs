//! One layer of a bidirectional LSTM over sequences of any lengths, with no padding.

mod lane;
mod recurrence;

use burn::tensor::Tensor;
use dsgseg_graph::Csr;

use self::recurrence::{Recurrence, Trace};
use super::linear::{Activation, Linear};
use super::sparse::{self, Sparse, sparse_product};
use crate::cpu::{Matrix, View};
use crate::op::{Backward, Op};
use crate::precision::Precision;
use crate::sequences::Sequences;

/// A layer's weights. The forward direction's columns come first, and each direction has its gates
/// in PyTorch's order: input, forget, candidate, output.
pub struct LstmWeights {
    /// `[inputs, 8 × hidden]`.
    pub input: Tensor<2>,
    /// `[hidden, 8 × hidden]`.
    pub hidden: Tensor<2>,
    /// `[1, 8 × hidden]`.
    pub bias: Tensor<2>,
}

/// What an encoder gives to the layer above: the rows of all the sequences, one after another.
pub enum EncoderOutput {
    /// `[rows, inputs]`.
    Dense(Tensor<2>),
    /// A constant matrix that is mostly zeros, such as word counts.
    Sparse(Csr),
}

/// The two directions' states side by side, `[rows, 2 × hidden]`.
pub fn bilstm(
    input: EncoderOutput,
    sequences: &Sequences,
    weights: LstmWeights,
    precision: Precision,
) -> Tensor<2> {
    let (recurrence, LstmWeights { input: w, hidden: u, bias }) =
        (Recurrence::new(sequences, precision), weights);
    match input {
        EncoderOutput::Dense(input) => {
            Layer { recurrence, lookups: None }.apply([input, w, u, bias])
        }
        EncoderOutput::Sparse(input) => recurrence.apply([sparse_product(input, w) + bias, u]),
    }
}

/// [`bilstm`] of the rows `lookups × table`. Where rows repeat, as the words of a text do, this is
/// faster, because each row of the table is multiplied by the weights only once.
pub fn bilstm_of_lookups(
    lookups: Sparse,
    table: Tensor<2>,
    sequences: &Sequences,
    weights: LstmWeights,
    precision: Precision,
) -> Tensor<2> {
    Layer { recurrence: Recurrence::new(sequences, precision), lookups: Some(lookups) }.apply([
        table,
        weights.input,
        weights.hidden,
        weights.bias,
    ])
}

/// A whole layer with a dense input. It is one operation, so that the recurrence can work in place.
struct Layer {
    recurrence: Recurrence,
    /// If present, the input is a table, and each row of this picks one of its rows.
    lookups: Option<Sparse>,
}

impl Layer {
    fn linear(&self) -> Linear {
        Linear { activation: Activation::None, precision: self.recurrence.precision, kept: None }
    }

    fn rows_of(&self, input: Tensor<2>) -> Tensor<2> {
        match &self.lookups {
            Some(lookups) => sparse_product(lookups.clone(), input),
            None => input,
        }
    }
}

impl Op<4> for Layer {
    type Saved = Trace;

    fn forward(&self, [input, w, u, bias]: [View<'_>; 4], training: bool) -> (Matrix, Trace) {
        let (mut sums, ()) = self.linear().forward([input, w, bias], training);
        if let Some(lookups) = &self.lookups {
            sums = sparse::multiply(&lookups.matrix, sums.view());
        }
        self.recurrence.run(sums, u, training)
    }

    fn backward(&self, pass: Backward<'_, 4>, trace: Trace) -> [Option<Matrix>; 4] {
        let [input, w, u, _] = pass.inputs;
        let [mut d_sums, d_u] = self.recurrence.pull_back([u, pass.output, pass.gradient], trace);
        if let Some(lookups) = &self.lookups {
            d_sums = sparse::multiply(&lookups.matrix.transposed(), d_sums.view());
        }
        let [d_input, d_w, d_bias] =
            self.linear().pull_back([input, w], d_sums.view(), pass.wanted[0]);
        [d_input, d_w, Some(d_u), d_bias]
    }

    fn plain(&self, [input, w, u, bias]: [Tensor<2>; 4]) -> Tensor<2> {
        self.recurrence.plain([self.linear().plain([self.rows_of(input), w, bias]), u])
    }

    #[cfg(feature = "tch")]
    fn on_torch(&self, [input, w, u, bias]: [Tensor<2>; 4]) -> Tensor<2> {
        let Recurrence { sequences, precision, .. } = &self.recurrence;
        crate::torch::bilstm([self.rows_of(input), w, u, bias], sequences, *precision)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::oracle::check_products;

    #[test]
    fn matches_the_plain_version_with_and_without_lookups() {
        let picks = Csr::selection(16, (0..16).map(|row| row * row % 7));
        for lookups in [None, Some(Sparse::from(picks))] {
            let layer = |precision| Layer {
                recurrence: Recurrence::new(&Sequences::new(&[3, 1, 7, 3, 2]), precision),
                lookups: lookups.clone(),
            };
            check_products(layer, [[16, 6], [6, 40], [5, 40], [1, 40]]);
        }
    }
}
