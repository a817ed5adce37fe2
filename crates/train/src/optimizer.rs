//! Applying one of burn's optimisers to every parameter of a module.
//!
//! burn's `ModuleOptimizer` does the same, but it files each state under a random id, in a record
//! that cannot be looked into. Here the key is the parameter's name, so that checkpoints of every
//! version can be read.

use std::collections::BTreeMap;

use burn::module::{Module, Param, ParamId};
use burn::optim::{DynOptimizer, DynState, GradientsParams, Optimizer, StateSink, StateSource};
use burn::tensor::{Device, Tensor, TensorData};
use dsgseg_models::layers::{MapNamed, Weight, Weights, map_named};

#[derive(Clone)]
pub(crate) struct NamedOptimizer<O> {
    optimizer: O,
    /// Each parameter's state by its name. A parameter has no state until it has had a gradient.
    states: BTreeMap<String, DynState>,
}

/// The numbers in one parameter's state, such as its steps, by name.
pub(crate) type Counts = BTreeMap<String, u64>;

/// One parameter's state on the host, by the names of its parts.
#[derive(Default)]
pub(crate) struct StoredState {
    pub(crate) tensors: Weights,
    pub(crate) counts: Counts,
}

impl<O: Optimizer> NamedOptimizer<O> {
    pub(crate) fn new(optimizer: O) -> Self {
        Self { optimizer, states: BTreeMap::new() }
    }

    /// Updates each parameter that has a gradient, at the rate that `rate_of` gives for it.
    pub(crate) fn step<M: Module>(
        &mut self,
        module: M,
        gradients: GradientsParams,
        rate_of: &dyn Fn(ParamId) -> f64,
    ) -> M {
        map_named(module, &mut Step { owner: self, gradients, rate_of })
    }

    /// Each parameter's name and state.
    pub(crate) fn stored(&self) -> impl Iterator<Item = (&str, StoredState)> {
        self.states.iter().map(|(name, state)| {
            let mut sink = StateSink::default();
            self.optimizer.state_flatten("", state, &mut sink);
            let tensors = sink.tensors.into_iter().map(|(part, data)| {
                (part, Weight { shape: data.shape().to_vec(), values: data.iter().collect() })
            });
            let counts = sink.scalars.into_iter().map(|(part, scalar)| {
                (part, scalar.try_into().expect("an optimiser's scalars count its steps"))
            });
            (name.as_str(), StoredState { tensors: tensors.collect(), counts: counts.collect() })
        })
    }

    /// The reverse of [`Self::stored`], for one parameter of this `rank`. It ignores an empty state.
    pub(crate) fn restore(
        &mut self,
        name: &str,
        rank: usize,
        stored: StoredState,
        device: &Device,
    ) {
        let mut source = StateSource::new(
            stored.counts.into_iter().map(|(part, count)| (part, count.into())).collect(),
        );
        for (part, Weight { shape, values }) in stored.tensors {
            source.insert_tensor(part, TensorData::new(values, shape));
        }
        if let Some(state) = self.optimizer.state_unflatten(rank, "", &mut source, device) {
            self.states.insert(name.to_owned(), state);
        }
    }
}

struct Step<'a, O> {
    owner: &'a mut NamedOptimizer<O>,
    gradients: GradientsParams,
    rate_of: &'a dyn Fn(ParamId) -> f64,
}

impl<O: Optimizer> MapNamed for Step<'_, O> {
    fn map<const D: usize>(&mut self, name: &str, param: Param<Tensor<D>>) -> Param<Tensor<D>> {
        // A weight that no loss reaches, such as BERT's pooler, has no gradient.
        let Some(gradient) = self.gradients.remove(param.id) else { return param };
        let NamedOptimizer { optimizer, states } = self.owner;
        let rate = (self.rate_of)(param.id);
        param.map(|weight| {
            let state = states.remove(name).map(DynState::downcast);
            let (weight, state) = optimizer.step(rate, weight.without_autodiff(), gradient, state);
            if let Some(state) = state {
                states.insert(name.to_owned(), DynState::create(state, D));
            }
            weight.autodiff().require_grad()
        })
    }
}
