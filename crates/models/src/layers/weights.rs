//! A module's parameters as named arrays on the host.

use std::collections::BTreeMap;

use burn::module::{Module, Param};
use burn::tensor::{Device, Tensor};
use dsgseg_kernels::{Matrix, download, upload};

use super::named::{MapNamed, VisitNamed, map_named, visit_named};

/// The values of a tensor of any rank.
#[derive(Clone, Debug, PartialEq)]
pub struct Weight {
    /// The size of each dimension.
    pub shape: Vec<usize>,
    /// In row-major order.
    pub values: Vec<f32>,
}

/// Weights by name.
pub type Weights = BTreeMap<String, Weight>;

impl Weight {
    /// Copies a tensor to the host.
    pub fn of<const D: usize>(tensor: Tensor<D>) -> Self {
        let shape = tensor.dims().to_vec();
        let row = tensor.without_autodiff().reshape([1, shape.iter().product()]);
        Self { shape, values: download(row).values().to_vec() }
    }

    /// The tensor, which must have rank `D`. With `Tensor::from_data`, ndarray would only borrow the
    /// values, and copy them on every use.
    pub fn into_tensor<const D: usize>(self, device: &Device) -> Tensor<D> {
        let shape: [usize; D] = self.shape.try_into().expect("the rank is the tensor's");
        upload(Matrix::new(1, self.values.len(), self.values), device).reshape(shape)
    }
}

impl VisitNamed for Weights {
    fn visit<const D: usize>(&mut self, name: &str, param: &Param<Tensor<D>>) {
        self.insert(name.to_owned(), Weight::of(param.transform_for_save().val()));
    }
}

/// Every parameter of a module.
pub fn weights_of(module: &impl Module) -> Weights {
    let mut weights = Weights::new();
    visit_named(module, &mut weights);
    weights
}

/// The module with each parameter replaced. `read` is given its name and shape, and must return a
/// weight of that shape.
pub fn load_weights<M: Module, E>(
    module: M,
    read: impl FnMut(&str, &[usize]) -> Result<Weight, E>,
) -> Result<M, E> {
    let mut loader = Loader { read, error: None };
    let module = map_named(module, &mut loader);
    loader.error.map_or(Ok(module), Err)
}

struct Loader<F, E> {
    read: F,
    /// The first error. Nothing more is read after it.
    error: Option<E>,
}

impl<F: FnMut(&str, &[usize]) -> Result<Weight, E>, E> MapNamed for Loader<F, E> {
    fn map<const D: usize>(&mut self, name: &str, param: Param<Tensor<D>>) -> Param<Tensor<D>> {
        if self.error.is_none() {
            match (self.read)(name, &param.lazy_shape().dims::<D>()) {
                Ok(weight) => {
                    let (tensor, id) = (weight.into_tensor(&param.lazy_device()), param.id);
                    return param.transform_for_load(tensor, id);
                }
                Err(error) => self.error = Some(error),
            }
        }
        param
    }
}

#[cfg(test)]
mod tests {
    use burn::nn;
    use dsgseg_kernels::Backend;
    use rand::SeedableRng;

    use super::*;
    use crate::layers::{Generator, Init, Linear, LinearConfig, draw_weights};

    #[derive(Module, Debug)]
    struct Mixed {
        ours: Linear,
        stock: Vec<nn::conv::Conv1d>,
    }

    fn mixed(seed: u64) -> Mixed {
        let init = Init::new(&Backend::Ndarray.device().unwrap(), Generator::seed_from_u64(seed));
        let stock = vec![nn::conv::Conv1dConfig::new(2, 4, 3).init(init.device())];
        let module = Mixed { ours: LinearConfig::new(5, 2).init(&init), stock };
        draw_weights(&module, init.device(), seed);
        module
    }

    #[test]
    fn our_layers_and_stock_ones_follow_the_seed_and_survive_a_round_trip() {
        let weights = weights_of(&mixed(0));
        assert!(weights.keys().eq(["ours.bias", "ours.weight", "stock.0.bias", "stock.0.weight"]));
        let shapes: Vec<_> = weights.values().map(|weight| weight.shape.as_slice()).collect();
        assert_eq!(shapes, [&[1, 2][..], &[5, 2], &[4], &[4, 2, 3]]);
        assert_eq!(weights_of(&mixed(0)), weights);
        assert!(weights_of(&mixed(1)).iter().all(|(name, other)| *other != weights[name]));

        let loaded =
            load_weights(mixed(1), |name, _| weights.get(name).cloned().ok_or(())).unwrap();
        assert_eq!(weights_of(&loaded), weights);
    }
}
