//! How fast to learn at each step, and when to stop.

use dsgseg_models::{Decay, TrainConfig};

use crate::training::Epoch;

/// The factor on the learning rates, for warm-up and decay. `step` counts from 1, and `epochs` is how
/// many have passed, with any fraction.
pub(crate) fn rate_factor(config: &TrainConfig, step: usize, epochs: f64) -> f64 {
    let warmed = (step as f64 / config.warmup_steps.max(1) as f64).min(1.0);
    let passed = epochs / config.epochs as f64;
    let decayed = match config.decay {
        Decay::None => 1.0,
        Decay::Linear => 1.0 - passed,
        Decay::Cosine => (1.0 + (passed * std::f64::consts::PI).cos()) / 2.0,
    };
    warmed * decayed
}

/// Whether training stops after these epochs.
pub(crate) fn is_over(config: &TrainConfig, epochs: &[Epoch]) -> bool {
    let stale =
        best_epoch(config, epochs).map_or(0, |best| epochs.len().saturating_sub(best.epoch));
    epochs.len() >= config.epochs || stale >= config.patience
}

/// The first of the epochs with the best dev score, by `train.select`.
pub(crate) fn best_epoch<'a>(config: &TrainConfig, epochs: &'a [Epoch]) -> Option<&'a Epoch> {
    let cost = |epoch: &Epoch| match epoch.selected_score {
        Some(score) => config.select.as_cost(score),
        None => epoch.deciding_pk(),
    };
    epochs.iter().min_by(|a, b| cost(a).total_cmp(&cost(b)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rate_warms_up_and_decays_only_when_asked() {
        let config = TrainConfig::new().with_epochs(6);
        assert_eq!([rate_factor(&config, 1, 0.0), rate_factor(&config, 99, 5.9)], [1.0; 2]);
        let warming = config.clone().with_warmup_steps(4);
        assert_eq!([1, 4, 5].map(|step| rate_factor(&warming, step, 0.0)), [0.25, 1.0, 1.0]);
        assert_eq!(rate_factor(&warming.with_decay(Decay::Linear), 2, 1.5), 0.5 * 0.75);
        assert!((rate_factor(&config.with_decay(Decay::Cosine), 9, 2.0) - 0.75).abs() < 1e-12);
    }
}
