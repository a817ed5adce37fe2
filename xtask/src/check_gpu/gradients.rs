//! Compares one model's logits and gradients on a backend with those on `ndarray`.

use anyhow::{Result, ensure};
use burn::module::{Module, Param};
use burn::optim::GradientsParams;
use burn::tensor::Tensor;
use dsgseg_models::layers::{
    MapNamed, SeededDropout, VisitNamed, Weight, Weights, map_named, visit_named,
};
use dsgseg_models::{Backend, Labels, Precision, SavedModel, Settings, sentences_of};

use super::fixture::Fixture;

/// Some gradients are zero but for rounding, such as that of the bias on attention's keys. So no
/// gradient's error is divided by less than this share of the norm of all the gradients.
const LEAST_SHARE: f64 = 1e-2;

/// Each is a [`relative_error`].
pub(super) struct Errors {
    pub(super) logits: f64,
    /// Of the parameter whose gradient is furthest off.
    pub(super) worst_gradient: f64,
    /// The larger of the logits' error and that of all the gradients taken as one vector.
    pub(super) whole: f64,
}

pub(super) fn compare(
    fixture: &Fixture,
    model: &SavedModel,
    backend: Backend,
    precision: Precision,
) -> Result<Errors> {
    let mut settings = model.settings.clone();
    settings.model.precision = precision;
    let expected = compute(fixture, model, &settings, Backend::Ndarray)?;
    let found = compute(fixture, model, &settings, backend)?;
    ensure!(
        found.gradients.keys().eq(expected.gradients.keys()),
        "other parameters have a gradient than on ndarray"
    );
    let [all_found, all_expected] = [&found, &expected].map(|results| -> Vec<f32> {
        results.gradients.values().flat_map(|gradient| gradient.values.iter().copied()).collect()
    });
    let least = LEAST_SHARE * norm(all_expected.iter().copied());
    let pairs = found.gradients.values().zip(expected.gradients.values());
    let logits = relative_error(&found.logits.values, &expected.logits.values, 0.0);
    Ok(Errors {
        logits,
        worst_gradient: pairs
            .map(|(found, expected)| relative_error(&found.values, &expected.values, least))
            .fold(0.0, f64::max),
        whole: relative_error(&all_found, &all_expected, 0.0).max(logits),
    })
}

/// The norm of the difference, divided by the norm of `expected` or by `least`, whichever is
/// larger. It is infinite if the lengths differ or if either holds a NaN.
pub(super) fn relative_error(found: &[f32], expected: &[f32], least: f64) -> f64 {
    let difference = norm(found.iter().zip(expected).map(|(a, b)| a - b));
    let error = difference / norm(expected.iter().copied()).max(least);
    if error.is_nan() || found.len() != expected.len() { f64::INFINITY } else { error }
}

fn norm(values: impl Iterator<Item = f32>) -> f64 {
    values.map(|value| f64::from(value).powi(2)).sum::<f64>().sqrt()
}

struct Results {
    logits: Weight,
    gradients: Weights,
}

/// The logits as in scoring, and the gradients as in training, but with no dropout.
fn compute(
    fixture: &Fixture,
    model: &SavedModel,
    settings: &Settings,
    backend: Backend,
) -> Result<Results> {
    let (pipeline, network) =
        model.restore(settings, model.statistics.clone(), &fixture.context(backend))?;
    let (documents, mut lexicon) = (fixture.documents(), pipeline.lexicon());
    let prepared = pipeline.prepare(&network, &sentences_of(documents), &mut lexicon)?;
    let examples: Vec<_> = prepared.examples.iter().collect();
    // Every other gap is labelled a boundary. With the labels that the model has learnt, the gaps'
    // gradients can nearly cancel, and their rounding errors then look large.
    let mut labels = Vec::new();
    for example in &examples {
        let boundaries: Vec<bool> = (1..example.sentences()).map(|gap| gap % 2 == 0).collect();
        labels.push(Labels { subsections: boundaries.clone(), boundaries, topics: Vec::new() });
    }
    let labels: Vec<&Labels> = labels.iter().collect();
    let states = network.forward(network.collate(&examples, &lexicon), &mut SeededDropout::off());
    let logits = Weight::of(network.boundary_logits(&states));

    // cuDNN takes another path when a gradient passes through an LSTM whose own weights are frozen.
    let network = network.train();
    let frozen = map_named(network.clone(), &mut FreezeContext);
    let mut gradients = Weights::new();
    for (pass, network) in [("trained", network), ("frozen", frozen)] {
        let batch = network.collate(&examples, &lexicon);
        let losses = network.losses(batch, &labels, &mut SeededDropout::off());
        let loss = Tensor::cat(losses.into_iter().map(|(_, loss)| loss).collect(), 0).sum();
        let from = GradientsParams::from_grads(loss.backward(), &network);
        visit_named(&network, &mut Collect { pass, from, into: &mut gradients });
    }
    let has = |prefix: &str| gradients.keys().any(|name| name.starts_with(prefix));
    ensure!(has("trained/context.") && !has("frozen/context."), "its context could not be frozen");
    Ok(Results { logits, gradients })
}

/// Freezes the layers that read the sentences in order.
struct FreezeContext;

impl MapNamed for FreezeContext {
    fn map<const D: usize>(&mut self, name: &str, param: Param<Tensor<D>>) -> Param<Tensor<D>> {
        if name.starts_with("context.") { param.set_require_grad(false) } else { param }
    }
}

/// Copies each parameter's gradient to the host, as `pass/name`.
struct Collect<'a> {
    pass: &'a str,
    from: GradientsParams,
    into: &'a mut Weights,
}

impl VisitNamed for Collect<'_> {
    fn visit<const D: usize>(&mut self, name: &str, param: &Param<Tensor<D>>) {
        if let Some(gradient) = self.from.remove::<D>(param.id) {
            self.into.insert(format!("{}/{name}", self.pass), Weight::of(gradient));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_nan_or_a_missing_value_is_an_infinite_error() {
        assert_eq!(relative_error(&[3.0, 5.0], &[3.0, 4.0], 0.0), 0.2);
        assert_eq!(relative_error(&[3.0, 5.0], &[3.0, 4.0], 10.0), 0.1);
        assert_eq!(relative_error(&[3.0, f32::NAN], &[3.0, 4.0], 0.0), f64::INFINITY);
        assert_eq!(relative_error(&[3.0], &[3.0, 4.0], 0.0), f64::INFINITY);
    }
}
