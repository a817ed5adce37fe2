//! Making a transformer's layers from a checkpoint's tensors.

use dsgseg_embeddings::Error;
use dsgseg_embeddings::pretrained::WeightFile;
use dsgseg_io::Fingerprint;
use dsgseg_kernels::{Matrix, PackedWeight, upload};

use super::config::Tuning;
use crate::layers::{Adapter, Init, LayerNorm, Parameter, Projection};

pub(super) type Result<T> = std::result::Result<T, Error>;

/// Each method takes the name that a layer has in the checkpoint.
pub(super) struct Loader<'a> {
    /// Without a file the weights are zero, for a saved model to replace.
    pub(super) file: Option<&'a WeightFile>,
    pub(super) tuning: Tuning,
    pub(super) init: &'a Init,
    /// If present, every matrix is added to it, in the order of loading.
    pub(super) digest: Option<&'a mut Fingerprint>,
}

impl Loader<'_> {
    /// A table with a row for each token, position or token type.
    pub(super) fn table(&mut self, name: &str, shape: [usize; 2]) -> Result<Parameter> {
        let values = self.read(&format!("{name}.weight"), &shape)?;
        Ok(self.parameter(values, shape, self.tuning == Tuning::Whole))
    }

    pub(super) fn layer_norm(
        &mut self,
        name: &str,
        width: usize,
        epsilon: f32,
        has_bias: bool,
    ) -> Result<LayerNorm> {
        let weight = self.read(&format!("{name}.weight"), &[width])?;
        let weight = self.parameter(weight, [1, width], self.tuning != Tuning::Frozen);
        let bias = if has_bias {
            let bias = self.read(&format!("{name}.bias"), &[width])?;
            self.parameter(bias, [1, width], self.tuning != Tuning::Frozen)
        } else {
            self.no_bias(width)
        };
        Ok(LayerNorm { weight, bias, epsilon })
    }

    /// A linear layer with a bias.
    pub(super) fn projection(&mut self, name: &str, shape: [usize; 2]) -> Result<Projection> {
        self.projections(name, shape, true).map(|[only]| only)
    }

    /// `N` linear layers of one shape, which the checkpoint stores as one with `N` times the outputs.
    pub(super) fn projections<const N: usize>(
        &mut self,
        name: &str,
        [inputs, outputs]: [usize; 2],
        has_bias: bool,
    ) -> Result<[Projection; N]> {
        let weights = self.read(&format!("{name}.weight"), &[N * outputs, inputs])?;
        let biases =
            if has_bias { self.read(&format!("{name}.bias"), &[N * outputs])? } else { None };
        Ok(std::array::from_fn(|part| {
            let weight = weights.as_ref().map(|all| {
                // PyTorch stores a linear layer as [outputs, inputs].
                let own = &all[part * outputs * inputs..][..outputs * inputs];
                (0..inputs).flat_map(|row| own[row..].iter().step_by(inputs).copied()).collect()
            });
            let weight = self.parameter(weight, [inputs, outputs], self.tuning == Tuning::Whole);
            let bias = if has_bias {
                let bias = biases.as_ref().map(|all| all[part * outputs..][..outputs].to_vec());
                self.parameter(bias, [1, outputs], self.tuning != Tuning::Frozen)
            } else {
                self.no_bias(outputs)
            };
            let adapter = match self.tuning {
                Tuning::Adapters { rank, rate } => {
                    Some(Adapter::new([inputs, outputs], rank, &self.init.with_rate(rate)))
                }
                Tuning::Frozen | Tuning::Whole => None,
            };
            Projection {
                weight,
                bias,
                adapter,
                precision: self.init.precision(),
                packed: PackedWeight::default(),
            }
        }))
    }

    fn read(&self, name: &str, shape: &[usize]) -> Result<Option<Vec<f32>>> {
        match self.file {
            // Masked language models are saved without BERT's pooler, and nothing reads it.
            Some(file) if name.starts_with("pooler.") && !file.contains(name) => {
                Ok(Some(vec![0.0; shape.iter().product()]))
            }
            Some(file) => file.tensor(name, shape).map(Some),
            None => Ok(None),
        }
    }

    fn parameter(
        &mut self,
        values: Option<Vec<f32>>,
        [rows, columns]: [usize; 2],
        is_trained: bool,
    ) -> Parameter {
        let Some(values) = values else {
            return Parameter::Trained(self.init.zeros([rows, columns]));
        };
        if let Some(digest) = &mut self.digest {
            digest.add(values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<u8>>());
        }
        let matrix = Matrix::new(rows, columns, values);
        if is_trained {
            Parameter::Trained(self.init.given(matrix))
        } else {
            Parameter::Fixed(upload(matrix, self.init.device()))
        }
    }

    fn no_bias(&self, width: usize) -> Parameter {
        Parameter::Fixed(upload(Matrix::zeros(1, width), self.init.device()))
    }
}
