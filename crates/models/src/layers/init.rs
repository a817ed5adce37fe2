//! A module's first weights.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use burn::module::{Module, ModuleVisitor, Param, ParamId};
use burn::tensor::{Device, Tensor};
use dsgseg_kernels::{Matrix, Precision, upload};
use rand::RngExt;

/// The generator behind every random draw. Its output is the same in every version and on every machine.
pub type Generator = rand_xoshiro::Xoshiro256PlusPlus;

/// Makes a module's parameters, with random first values from the run's own generator.
///
/// As in burn's own layers, a parameter gets its values when it is first used. So a network can be
/// measured, or loaded from a file, before anything large is allocated.
#[derive(Clone)]
pub struct Init {
    device: Device,
    precision: Precision,
    generator: Arc<Mutex<Generator>>,
    /// The learning rate of the parameters that it makes, if they have their own.
    rate: Option<f64>,
    /// Each parameter so far that has a rate of its own. All copies share this.
    rates: Arc<Mutex<HashMap<ParamId, f64>>>,
}

impl Init {
    /// Parameters on `device`, with values from `generator`.
    pub fn new(device: &Device, generator: Generator) -> Self {
        let generator = Arc::new(Mutex::new(generator));
        Self {
            device: device.clone(),
            precision: Precision::F32,
            generator,
            rate: None,
            rates: Arc::default(),
        }
    }

    /// Makes layers whose matrix products have this precision, in place of float32.
    pub fn with_precision(self, precision: Precision) -> Self {
        Self { precision, ..self }
    }

    /// A copy whose parameters learn at this rate, in place of `train.rate`.
    pub fn with_rate(&self, rate: f64) -> Self {
        Self { rate: Some(rate), ..self.clone() }
    }

    /// The rate of each parameter that was made through [`Self::with_rate`].
    pub(crate) fn rates(&self) -> HashMap<ParamId, f64> {
        self.rates.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// The precision that a layer should keep, and pass to its operations.
    pub fn precision(&self) -> Precision {
        self.precision
    }

    /// The device, which is what a stock layer's `init` takes.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// A matrix that is uniform between minus and plus `bound`.
    pub fn uniform(&self, [rows, columns]: [usize; 2], bound: f32) -> Param<Tensor<2>> {
        let generator = Arc::clone(&self.generator);
        self.lazy([rows, columns], move || {
            let mut generator = generator.lock().unwrap_or_else(PoisonError::into_inner);
            let values =
                (0..rows * columns).map(|_| bound * (2.0 * generator.random::<f32>() - 1.0));
            Matrix::new(rows, columns, values.collect())
        })
    }

    /// A matrix of zeros.
    pub fn zeros(&self, [rows, columns]: [usize; 2]) -> Param<Tensor<2>> {
        self.lazy([rows, columns], move || Matrix::zeros(rows, columns))
    }

    /// A parameter that starts with these values.
    pub fn given(&self, matrix: Matrix) -> Param<Tensor<2>> {
        self.lazy(matrix.shape(), move || matrix)
    }

    fn lazy(
        &self,
        shape: [usize; 2],
        make: impl FnOnce() -> Matrix + Send + Sync + 'static,
    ) -> Param<Tensor<2>> {
        let id = ParamId::new();
        if let Some(rate) = self.rate {
            self.rates.lock().unwrap_or_else(PoisonError::into_inner).insert(id, rate);
        }
        // Training turns gradients on afterwards, with `Module::train`.
        let make = move |device: &Device, _| upload(make(), device);
        Param::uninitialized(id, make, self.device.clone(), true, shape.into())
    }
}

/// Gives every parameter its first values. They are drawn in the order of the module's fields, and
/// not in the order of first use, so that they depend on the seeds alone. `seed` is for stock layers.
pub fn draw_weights(module: &impl Module, device: &Device, seed: u64) {
    struct Draw;
    impl ModuleVisitor for Draw {
        fn visit_float<const D: usize>(&mut self, param: &Param<Tensor<D>>) {
            param.val();
        }
    }
    with_seed(device, seed, || module.visit(&mut Draw));
}

/// Does `work` with burn's own generator seeded, and with no other thread seeding it meanwhile.
pub fn with_seed<T>(device: &Device, seed: u64, work: impl FnOnce() -> T) -> T {
    static GENERATOR: Mutex<()> = Mutex::new(());
    let _turn = GENERATOR.lock().unwrap_or_else(PoisonError::into_inner);
    device.seed(seed);
    work()
}
