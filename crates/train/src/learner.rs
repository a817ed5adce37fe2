//! A network while it is being trained, and one step of training.

use burn::module::{Module, ModuleMapper, ModuleVisitor, Param, ParamId};
use burn::optim::GradientsParams;
use burn::tensor::container::TensorContainer;
use burn::tensor::{Device, Tensor};
use dsgseg_kernels::{Adam, clip_norm};
use dsgseg_models::layers::{Generator, SeededDropout, draw_weights, with_seed};
use dsgseg_models::{Network, Pipeline, Settings};

use crate::adam::FusedAdam;
use crate::batches::LabelledBatch;
use crate::losses::Losses;
use crate::optimizer::NamedOptimizer;
use crate::schedule::rate_factor;
use crate::seeds::backend_seed;

/// A copy shares its tensors with the original, until a step changes them.
#[derive(Clone)]
pub(crate) struct Learner {
    /// Absent only during a step, because the optimiser takes the network to update it in place.
    network: Option<Network>,
    /// To use another of burn's optimisers, change its type here and its value in [`Self::resume`].
    pub(crate) optimizer: NamedOptimizer<FusedAdam>,
    /// Holds the updates that the optimiser leaves until the end of a step.
    adam: Adam,
    /// Present when `train.average` is on.
    pub(crate) average: Option<Network>,
    pub(crate) steps: usize,
    settings: Settings,
    device: Device,
    seed: u64,
}

impl Learner {
    /// Draws the network's first weights.
    pub(crate) fn start(network: Network, pipeline: &Pipeline, seed: u64) -> Self {
        draw_weights(&network, &pipeline.device, backend_seed(seed, 0));
        let average = pipeline.settings.train.average.then(|| network.clone());
        Self { average, ..Self::resume(network, pipeline, seed) }
    }

    /// Goes on from the network's weights. A checkpoint fills in the other fields.
    pub(crate) fn resume(network: Network, pipeline: &Pipeline, seed: u64) -> Self {
        let settings = pipeline.settings.clone();
        let (adam, weight_decay) = (Adam::default(), settings.train.weight_decay);
        Self {
            network: Some(network.train()),
            optimizer: NamedOptimizer::new(FusedAdam { adam: adam.clone(), weight_decay }),
            adam,
            average: None,
            steps: 0,
            device: pipeline.device.clone(),
            settings,
            seed,
        }
    }

    /// The network that the steps change.
    pub(crate) fn network(&self) -> &Network {
        self.network.as_ref().expect("a step puts the network back")
    }

    /// The network to evaluate and to keep, which builds no gradient graph.
    pub(crate) fn for_scoring(&self) -> Network {
        self.average.as_ref().unwrap_or(self.network()).valid()
    }

    /// One update of the weights. `epochs` is how many have passed, with any fraction, which sets
    /// the learning rate.
    pub(crate) fn step(
        &mut self,
        batch: LabelledBatch,
        dropout: &mut Generator,
        epochs: f64,
    ) -> Losses {
        self.steps += 1;
        let network = self.network.take().expect("a step puts the network back");
        let mut losses = with_seed(&self.device, backend_seed(self.seed, self.steps), || {
            batch.losses(&network, &mut SeededDropout::on(dropout))
        });
        let mut gradients = GradientsParams::from_grads(losses.total.backward(), &network);

        let train = &self.settings.train;
        if train.clip_norm > 0.0 {
            clip_norm(&network, &mut gradients, train.clip_norm);
        }
        let factor = rate_factor(train, self.steps, epochs);
        let own_rates = network.own_rates();
        let rate_of = |id| factor * own_rates.get(&id).copied().unwrap_or(train.rate);
        self.network = Some(self.optimizer.step(network, gradients, &rate_of));
        self.adam.finish();
        losses.total = losses.total.without_autodiff();
        losses
    }

    /// Moves the average towards the weights, so that it spans about `horizon` steps.
    pub(crate) fn update_average(&mut self, horizon: usize) {
        let Some(average) = self.average.take() else { return };
        // Early on the span is half of the steps so far, so that the random start is forgotten.
        let share = (horizon.min(self.steps.div_ceil(2)) as f32).recip();
        let mut update = MovingAverage { weights: TensorContainer::new(), share };
        self.network().visit(&mut update);
        self.average = Some(average.map(&mut update));
    }
}

/// First visits the trained network to collect its weights. Then moves each weight of the averaged
/// copy towards them, by `share` of the difference.
struct MovingAverage {
    weights: TensorContainer<ParamId>,
    share: f32,
}

impl ModuleVisitor for MovingAverage {
    fn visit_float<const D: usize>(&mut self, param: &Param<Tensor<D>>) {
        self.weights.register(param.id, param.val().without_autodiff());
    }
}

impl ModuleMapper for MovingAverage {
    fn map_float<const D: usize>(&mut self, param: Param<Tensor<D>>) -> Param<Tensor<D>> {
        let weight: Tensor<D> = self.weights.remove(&param.id).expect("the copy has the same ids");
        param.map(|mean| mean * (1.0 - self.share) + weight * self.share)
    }
}
