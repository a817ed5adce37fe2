//! The list of a network's parameters.

use dsgseg_kernels::Matrix;
use rand::RngExt;

use crate::Generator;

/// One weight matrix, before it has values.
#[derive(Clone, Debug)]
pub struct Parameter {
    /// Its name in a saved model.
    pub name: String,
    /// `[inputs, outputs]`; a bias has one row.
    pub shape: [usize; 2],
    /// Where its first values come from.
    pub init: Init,
}

/// Where a parameter's first values come from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Init {
    /// Uniform between minus and plus this bound.
    Uniform(f32),
    /// A pretrained checkpoint, which the caller reads.
    Pretrained,
}

impl Init {
    /// PyTorch's default for a layer with this many inputs.
    pub(crate) fn fan_in(inputs: usize) -> Self {
        Self::Uniform((inputs as f32).sqrt().recip())
    }

    pub(crate) fn glorot(inputs: usize, outputs: usize) -> Self {
        Self::Uniform((6.0 / (inputs + outputs) as f32).sqrt())
    }
}

impl Parameter {
    /// Its first values, unless it is pretrained.
    pub fn draw(&self, generator: &mut Generator) -> Option<Matrix> {
        let (Init::Uniform(bound), [rows, columns]) = (self.init, self.shape) else { return None };
        let values = (0..rows * columns).map(|_| bound * (2.0 * generator.random::<f32>() - 1.0));
        Some(Matrix::new(rows, columns, values.collect()))
    }
}

/// A parameter's place in the list of weights.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slot(pub(crate) usize);

/// Collects the parameters as the layers declare them.
#[derive(Default)]
pub(crate) struct Layout(pub(crate) Vec<Parameter>);

impl Layout {
    pub(crate) fn declare(&mut self, name: String, shape: [usize; 2], init: Init) -> Slot {
        self.0.push(Parameter { name, shape, init });
        Slot(self.0.len() - 1)
    }
}
