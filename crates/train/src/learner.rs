//! The weights while they are being trained, and one step of training.

use burn::tensor::{Tensor, activation::log_softmax};
use dsgseg_corpus::Document;
use dsgseg_kernels::{AdamState, AdamStep, Matrix, download, upload};
use dsgseg_models::{Example, Generator, Init, Lexicon, Pass};

use crate::engine::{Engine, Prepared};

pub(crate) struct Learner {
    states: Vec<AdamState>,
    /// Empty unless `train.average` is on.
    average: Vec<Tensor<2>>,
    steps: usize,
}

/// A learner's numbers on the host, each list in the order of the network's parameters.
pub(crate) struct Snapshot {
    pub(crate) weights: Vec<Matrix>,
    pub(crate) means: Vec<Matrix>,
    pub(crate) squares: Vec<Matrix>,
    pub(crate) average: Vec<Matrix>,
    pub(crate) steps: usize,
}

/// An example, and whether each of its gaps is a boundary.
pub(crate) type Lesson<'a> = (&'a Example, Vec<bool>);

/// Pairs the examples that were prepared from `documents` with their boundaries.
pub(crate) fn lessons<'a>(prepared: &'a Prepared, documents: &[Document]) -> Vec<Lesson<'a>> {
    let mut gaps = documents.iter().flat_map(|document| document.reference.gaps());
    let label =
        |example: &'a Example| (example, gaps.by_ref().take(example.sentences() - 1).collect());
    prepared.examples.iter().map(label).collect()
}

impl Snapshot {
    /// The state before the first step.
    pub(crate) fn start(weights: Vec<Matrix>, engine: &Engine) -> Self {
        let zeros = || {
            weights
                .iter()
                .map(|weight| Matrix::zeros(weight.shape()[0], weight.shape()[1]))
                .collect()
        };
        let average = if engine.settings.train.average { weights.clone() } else { Vec::new() };
        Self { means: zeros(), squares: zeros(), average, weights, steps: 0 }
    }
}

impl Learner {
    pub(crate) fn new(snapshot: Snapshot, engine: &Engine) -> Self {
        let send = |matrices: Vec<Matrix>| {
            matrices.into_iter().map(|matrix| upload(matrix, &engine.device))
        };
        let parts = send(snapshot.weights).zip(send(snapshot.means)).zip(send(snapshot.squares));
        Self {
            states: parts
                .map(|((weight, mean), square)| AdamState { weight, mean, square })
                .collect(),
            average: send(snapshot.average).collect(),
            steps: snapshot.steps,
        }
    }

    pub(crate) fn snapshot(&self) -> Snapshot {
        let fetch = |part: fn(&AdamState) -> &Tensor<2>| {
            self.states.iter().map(part).cloned().map(download).collect()
        };
        Snapshot {
            weights: fetch(|state| &state.weight),
            means: fetch(|state| &state.mean),
            squares: fetch(|state| &state.square),
            average: self.average.iter().cloned().map(download).collect(),
            steps: self.steps,
        }
    }

    /// The weights to evaluate and to keep.
    pub(crate) fn weights(&self) -> Vec<Tensor<2>> {
        match self.average.is_empty() {
            true => self.states.iter().map(|state| state.weight.clone()).collect(),
            false => self.average.clone(),
        }
    }

    /// One update. The loss stays on the device, since reading it would make the host wait.
    pub(crate) fn step(
        &mut self,
        engine: &Engine,
        batch: &[Lesson<'_>],
        lexicon: &Lexicon,
        dropout: &mut Generator,
    ) -> Tensor<1> {
        let weights = self.states.iter().map(|state| state.weight.clone()).collect();
        let (loss, gradients) = differentiate(engine, weights, batch, lexicon, Some(dropout));
        self.steps += 1;
        let settings = &engine.settings;
        let updates = self.states.drain(..).zip(gradients).zip(engine.network.parameters());
        self.states = updates
            .map(|((state, gradient), parameter)| {
                let rate = match parameter.init {
                    Init::Pretrained => settings.architecture.bert.rate,
                    Init::Uniform(_) => settings.train.rate,
                };
                // A weight that the loss does not reach, such as BERT's pooler, has no gradient.
                match gradient {
                    Some(gradient) => AdamStep::new(rate, self.steps).apply(state, gradient),
                    None => state,
                }
            })
            .collect();
        loss
    }

    /// Moves the average towards the weights, so that it spans about `horizon` steps.
    pub(crate) fn update_average(&mut self, horizon: usize) {
        // Early on the span is half of the steps so far, so that the random start is forgotten.
        let share = (horizon.min(self.steps.div_ceil(2)) as f32).recip();
        let pairs = self.average.drain(..).zip(&self.states);
        self.average = pairs
            .map(|(mean, state)| mean * (1.0 - share) + state.weight.clone() * share)
            .collect();
    }
}

/// The cross-entropy, averaged over the batch's gaps, and its gradient for each weight.
pub(crate) fn differentiate(
    engine: &Engine,
    weights: Vec<Tensor<2>>,
    batch: &[Lesson<'_>],
    lexicon: &Lexicon,
    dropout: Option<&mut Generator>,
) -> (Tensor<1>, Vec<Option<Tensor<2>>>) {
    let weights: Vec<_> =
        weights.into_iter().map(|weight| weight.autodiff().require_grad()).collect();
    let examples: Vec<&Example> = batch.iter().map(|lesson| lesson.0).collect();
    let logits = engine.network.logits(&examples, &mut Pass::new(&weights, lexicon, dropout));
    let gaps = logits.dims()[0];
    let boundaries = batch.iter().flat_map(|lesson| &lesson.1);
    let targets = boundaries.flat_map(|&cut| [f32::from(!cut), f32::from(cut)]).collect();
    let targets = upload(Matrix::new(gaps, 2, targets), &engine.device);
    let loss = (log_softmax(logits, 1) * targets).sum() / -(gaps as f32);
    let mut gradients = loss.backward();
    (
        loss.without_autodiff(),
        weights.iter().map(|weight| weight.grad_remove(&mut gradients)).collect(),
    )
}
