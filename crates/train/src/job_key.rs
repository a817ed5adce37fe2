//! What tells one job from another. A checkpoint and a model store it.

use dsgseg_models::{Context, Decay, Keys, Settings, TrainConfig, check_bert_config};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::Result;
use crate::job::TrainingJob;

/// Everything that decides a job's weights. The strings are digests.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct JobKey {
    pub(crate) settings: Keys,
    pub(crate) seed: u64,
    pub(crate) init: Option<String>,
    pub(crate) train: String,
    pub(crate) dev: String,
    /// Present if a topic head learns from the training headings.
    pub(crate) headings: Option<String>,
    /// Present if a head learns from their levels.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) outline: Option<String>,
}

impl JobKey {
    pub(crate) fn of(job: &TrainingJob<'_>, context: &Context) -> Result<Self> {
        if let Some(model) = job.settings.bert_model() {
            // The digest needs the weights, and an unusable checkpoint should cost no large download.
            check_bert_config(model, &context.cache).map_err(dsgseg_models::Error::from)?;
        }
        let mut settings = job.settings.identity();
        if let Some(Value::String(source)) = settings.get_mut("vectors.source") {
            *source = dsgseg_embeddings::identity(source, &context.cache)?;
        }
        if let Some(Value::String(model)) = settings.get_mut("bert.model") {
            *model = dsgseg_embeddings::hub::identity(model, &context.cache)?;
        }
        Ok(Self {
            settings,
            seed: job.seed,
            init: job.init.map(|saved| saved.fingerprint()),
            train: job.train.fingerprint()?.to_owned(),
            dev: job.dev.fingerprint()?.to_owned(),
            headings: job.settings.reads_headings().then(|| job.train.headings_fingerprint()),
            outline: job.settings.reads_outline().then(|| job.train.outline_fingerprint()),
        })
    }

    /// This key with other settings, for a model that stores its settings but no key.
    pub(crate) fn with_settings(&self, settings: &Settings) -> Self {
        let mut settings = settings.identity();
        settings.extend(self.settings.clone().into_iter().filter(|(key, _)| is_location(key)));
        Self { settings, ..self.clone() }
    }

    /// Without the settings for when to stop, so that an unfinished run can be given more epochs.
    /// Their number stays if the learning rate decays over them.
    pub(crate) fn for_resuming(mut self, config: &TrainConfig) -> Self {
        self.settings.remove("train.patience");
        if config.decay == Decay::None {
            self.settings.remove("train.epochs");
        }
        self
    }

    /// How this job differs from the `wanted` one, in words, with the likeliest causes first.
    pub(crate) fn differences(&self, wanted: &Self) -> Vec<String> {
        let mut differences = Vec::new();
        if self.seed != wanted.seed {
            differences.push(format!("with seed {}, not {}", self.seed, wanted.seed));
        }
        if self.init != wanted.init {
            let init = if self.init.is_some() { "another" } else { "no" };
            differences.push(format!("with {init} `init` model"));
        }
        if self.train != wanted.train {
            differences.push("with other training data (documents, weights or level)".to_owned());
        }
        if self.dev != wanted.dev {
            differences.push("with other dev data".to_owned());
        }

        let mut keys: Vec<&String> = self.settings.keys().chain(wanted.settings.keys()).collect();
        // Another encoder explains most of the other differences.
        keys.sort_by_key(|&key| (key != "encoder", key));
        keys.dedup();
        for key in keys {
            differences.push(match (self.settings.get(key), wanted.settings.get(key)) {
                (own, other) if own == other => continue,
                _ if is_location(key) => format!("with another `{key}`"),
                (Some(own), Some(other)) => format!("with `{key}` {own}, not {other}"),
                (Some(own), None) => format!("with `{key}` {own}"),
                (None, _) => format!("without `{key}` {}", wanted.settings[key]),
            });
        }
        if differences.is_empty()
            && (self.headings != wanted.headings || self.outline != wanted.outline)
        {
            differences.push("with other headings in the training data".to_owned());
        }
        differences
    }
}

/// Whether a setting names pretrained files. A key holds their digest instead, since they may move.
pub(crate) fn is_location(key: &str) -> bool {
    matches!(key, "vectors.source" | "bert.model")
}
