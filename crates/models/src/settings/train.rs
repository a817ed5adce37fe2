//! The settings that say how a model is trained.

use burn::config::Config;
use dsgseg_metrics::Metric;
use garde::Validate;
use serde::{Deserialize, Serialize};

/// The `train.*` settings, with the sections `augment` and `save`.
#[derive(Config, Debug, PartialEq, Validate)]
#[garde(allow_unvalidated)]
pub struct TrainConfig {
    /// Only this many of the training documents are used; 0 uses all.
    #[config(default = 0)]
    #[garde(range(max = 1_000_000))]
    pub documents: usize,
    /// How those documents are chosen.
    #[config(default = "Subset::First")]
    pub subset: Subset,
    /// The number of documents in a step.
    #[config(default = 8)]
    #[garde(range(min = 1, max = 1_000_000))]
    pub batch_size: usize,
    /// The learning rate.
    #[config(default = 0.001)]
    #[garde(range(min = 0.0, max = 1e38))]
    pub rate: f64,
    /// The largest number of epochs.
    #[config(default = 100)]
    #[garde(range(min = 1, max = 1_000_000))]
    pub epochs: usize,
    /// Training stops after this many epochs without a gain on dev.
    #[config(default = 5)]
    #[garde(range(min = 1, max = 1_000_000))]
    pub patience: usize,
    /// The dev score that chooses the epoch and the threshold.
    #[config(default = "Select::Pk")]
    pub select: Select,
    /// Whether the starting weights are saved if training makes them worse on dev. Fine-tuning turns
    /// this on.
    #[config(default = false)]
    pub keep_start: bool,
    /// Whether to evaluate and keep a moving average of the weights, over about an epoch.
    #[config(default = false)]
    pub average: bool,
    /// Each step shrinks every weight by this times the rate, as AdamW does.
    #[config(default = 0.0)]
    #[garde(range(min = 0.0, max = 100.0))]
    pub weight_decay: f64,
    /// The rate rises from zero over this many steps.
    #[config(default = 0)]
    #[garde(range(max = 1_000_000_000))]
    pub warmup_steps: usize,
    /// How the rate falls.
    #[config(default = "Decay::None")]
    pub decay: Decay,
    /// If the norm of all gradients together is above this, they are scaled down to it; 0 never clips.
    #[config(default = 0.0)]
    #[garde(range(min = 0.0, max = 1e38))]
    pub clip_norm: f64,
    /// The synthetic documents.
    #[config(default = "AugmentConfig::new()")]
    #[garde(dive)]
    pub augment: AugmentConfig,
    /// How the weights are stored.
    #[config(default = "SaveConfig::new()")]
    pub save: SaveConfig,
}

/// The dev score that chooses the epoch and the threshold.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Select {
    /// The lowest Pk.
    Pk,
    /// The lowest WindowDiff.
    WindowDiff,
    /// The highest boundary F1.
    F1,
    /// The lowest cross-entropy of the boundaries. No threshold changes it, so Pk chooses that.
    Loss,
    /// The highest average precision. Pk chooses the threshold here too.
    Ap,
}

impl Select {
    /// The metric that chooses the threshold.
    pub fn metric(self) -> Metric {
        match self {
            Self::Pk | Self::Loss | Self::Ap => Metric::Pk,
            Self::WindowDiff => Metric::WindowDiff,
            Self::F1 => Metric::F1,
        }
    }

    /// A value of this score, negated if higher is better, so that the best is always the least.
    pub fn as_cost(self, score: f64) -> f64 {
        match self {
            Self::Pk | Self::WindowDiff | Self::Loss => score,
            Self::F1 | Self::Ap => -score,
        }
    }
}

/// Which documents are trained on when `train.documents` leaves some out.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Subset {
    /// The first by name.
    First,
    /// A sample drawn by the run's seed. A smaller one is part of every larger one.
    Seeded,
}

/// The path of the learning rate, from the first step to the end of `train.epochs`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Decay {
    /// The rate is constant.
    None,
    /// A straight line to zero.
    Linear,
    /// Half a cosine wave to zero.
    Cosine,
}

/// The `augment.*` settings: how many synthetic documents each epoch adds, as a share of the training set.
#[derive(Config, Debug, PartialEq, Validate)]
pub struct AugmentConfig {
    /// Excerpts of unrelated sections, joined.
    #[config(default = 0.0)]
    #[garde(range(min = 0.0, max = 100.0))]
    pub mixtures: f64,
    /// Documents whose sentences are merged into paragraphs.
    #[config(default = 0.0)]
    #[garde(range(min = 0.0, max = 100.0))]
    pub paragraphs: f64,
    /// Documents as speech recognition gives them: in lower case, with no punctuation, and in lines
    /// that ignore the ends of sentences.
    #[config(default = 0.0)]
    #[garde(range(min = 0.0, max = 100.0))]
    pub speech: f64,
    /// Short passages of documents. Many hold no boundary, which teaches that a text may need no cut.
    #[config(default = 0.0)]
    #[garde(range(min = 0.0, max = 100.0))]
    pub passages: f64,
    /// Whole documents joined, so that their sections become subsections. This teaches that the level
    /// of a boundary depends on the document around it.
    #[config(default = 0.0)]
    #[garde(range(min = 0.0, max = 100.0))]
    pub chapters: f64,
}

/// The `save.*` settings.
#[derive(Config, Debug, PartialEq)]
pub struct SaveConfig {
    /// Whether the weights are rounded to half precision, before any test set is scored.
    #[config(default = false)]
    pub half: bool,
}
