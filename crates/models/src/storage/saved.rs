//! A trained model as one file.

use std::path::{Path, PathBuf};

use dsgseg_corpus::Sketch;
use dsgseg_embeddings::svd::Projection;
use dsgseg_embeddings::{PieceRule, Vectors};
use dsgseg_io::Fingerprint;
use dsgseg_kernels::{Backend, Precision};
use rand::SeedableRng;
use serde::{Deserialize, Serialize};

use super::container::{Format, Reader, Writer};
use crate::bert::BertConfig;
use crate::error::{Error, Result};
use crate::inputs::Statistics;
use crate::layers::{Generator, Weight, load_weights, weights_of};
use crate::network::Network;
use crate::pipeline::{Context, Pipeline, Purpose};
use crate::scoring::Model;
use crate::settings::{Keys, SettingError, Settings};

/// The model's name in a job's folder.
pub const MODEL_FILE: &str = "model.safetensors";
/// Version 1 has other names for the parameters.
const FORMAT: Format = Format { kind: "model", version: 2 };
const MEAN: &str = "projection.mean";
const AXES: &str = "projection.axes";
const TRAINED_ON: &str = "training.sketch";
/// A model stores the vectors of a few words. Comparing them shows whether a source of vectors is
/// the one that it was trained with, without reading the whole source.
const PROBE: &str = "vectors.probe";
const PROBE_WORDS: [&str; 8] = ["the", "The", "water", "history", "1", "de", "и", "的"];

/// The highest rate that fine-tuning inherits. It did best on dev in the experiment `own-data`.
const TUNING_RATE: f64 = 0.001;

/// All that a model file holds apart from its tensors.
#[derive(Serialize, Deserialize)]
struct Description<S> {
    settings: Keys,
    threshold: Option<f32>,
    statistics: S,
    /// A digest of what the model takes from its BERT checkpoint.
    bert: Option<String>,
    #[serde(default)]
    job: serde_json::Value,
    /// Whether each word had a space before it when it was split into word pieces.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    leading_space: bool,
}

fn probe(pipeline: &Pipeline) -> Result<Option<Weight>> {
    let Some(vectors) = &pipeline.vectors else { return Ok(None) };
    Ok(Some(Weight {
        shape: vec![PROBE_WORDS.len(), vectors.width()],
        values: vectors.embed(&PROBE_WORDS)?,
    }))
}

impl Model {
    /// Writes a trained network to `path`, and returns the model with its weights as they were stored,
    /// which `save.half` has rounded. `job` is what the trainer wants to know the model by.
    pub fn save(
        path: &Path,
        pipeline: Pipeline,
        network: Network,
        threshold: Option<f32>,
        trained_on: &Sketch,
        job: &impl Serialize,
    ) -> Result<Self> {
        let mut settings = pipeline.settings.effective();
        for key in ["vectors.source", "bert.model"] {
            // A relative path would stop working as soon as the model is used from another folder.
            let source = settings.get(key).and_then(|source| source.as_str());
            let local = source.filter(|&source| dsgseg_embeddings::is_local(source));
            if let Some(absolute) = local.and_then(|source| std::path::absolute(source).ok()) {
                settings.insert(key.into(), absolute.to_string_lossy().into());
            }
        }
        let statistics = &*pipeline.resources.statistics;
        let bert = pipeline.resources.bert.as_ref().map(|bert| bert.identity().to_owned());
        let job = serde_json::to_value(job).expect("the job is plain data");
        let piece_rule = pipeline.vectors.as_ref().and_then(Vectors::piece_rule);
        let leading_space = piece_rule.is_some_and(|rule| rule.leading_space);
        let about = Description { settings, threshold, statistics, bert, job, leading_space };
        let mut writer = Writer::new(&about);
        writer.add_network("", &network, pipeline.settings.train.save.half);
        if let Some(PieceRule { projection: Projection { mean, axes }, .. }) = piece_rule {
            let (hidden, width) = (mean.len(), pipeline.settings.model.vectors.width);
            writer.add(MEAN.into(), Weight { shape: vec![1, hidden], values: mean.clone() }, false);
            writer.add(
                AXES.into(),
                Weight { shape: vec![hidden, width], values: axes.clone() },
                false,
            );
        }
        if let Some(probe) = probe(&pipeline)? {
            writer.add(PROBE.into(), probe, false);
        }
        writer.add_bytes(TRAINED_ON, trained_on.to_bytes());
        let bytes = writer.finish(FORMAT);
        dsgseg_io::write(path, &bytes)?;
        let network = Reader::open(&bytes, path, FORMAT)?.network("", network)?;
        Ok(Self::trained(pipeline, network, threshold))
    }

    /// Opens a model file, or a folder that holds [`MODEL_FILE`].
    pub fn load(path: &Path, context: &Context) -> Result<Self> {
        let file = if path.is_dir() { path.join(MODEL_FILE) } else { path.to_owned() };
        Self::from_bytes(&dsgseg_io::read(&file)?, &file, None, context)
    }

    /// Opens a model in memory. `vectors` says where its word vectors are now, if they have moved.
    pub fn from_bytes(
        bytes: &[u8],
        origin: &Path,
        vectors: Option<&str>,
        context: &Context,
    ) -> Result<Self> {
        let mut saved = SavedModel::open(bytes.into(), origin)?;
        if let Some(source) = vectors {
            saved.move_vectors(source);
        }
        saved.load(context)
    }
}

/// A model file whose description has been read, to score with or to train further.
pub struct SavedModel {
    /// What it was trained with. `vectors.source` may be changed to where the vectors are now.
    pub settings: Settings,
    /// The counts from its training documents.
    pub statistics: Statistics,
    /// The job that trained it, as [`Model::save`] was given it. It is null in an older model.
    pub job: serde_json::Value,
    /// The `config.json` of its BERT, if that need not be read.
    pub(crate) checkpoint_config: Option<&'static str>,
    /// What it scores in, which may differ from what it was trained in.
    precision: Precision,
    trained_on: Sketch,
    threshold: Option<f32>,
    bert: Option<String>,
    leading_space: bool,
    bytes: Vec<u8>,
    origin: PathBuf,
}

impl SavedModel {
    /// Checks the bytes. `origin` names them in errors.
    pub fn open(bytes: Vec<u8>, origin: &Path) -> Result<Self> {
        let reader = Reader::open(&bytes, origin, FORMAT)?;
        let Description { settings, threshold, statistics, bert, job, leading_space } =
            reader.about()?;
        // The file is not damaged, so a setting that we refuse must come from a newer version.
        let settings = Settings::from_effective(&settings).map_err(|error| match error {
            SettingError::Unknown { name: key, .. } | SettingError::Value { key, .. } => {
                Error::Newer { path: origin.into(), what: format!("its setting `{key}`") }
            }
            error => reader.damaged(error),
        })?;
        let trained_on = Sketch::from_bytes(reader.bytes(TRAINED_ON).unwrap_or_default());
        let precision = settings.model.precision;
        Ok(Self {
            settings,
            statistics,
            job,
            checkpoint_config: None,
            precision,
            trained_on,
            threshold,
            bert,
            leading_space,
            bytes,
            origin: origin.into(),
        })
    }

    /// Changes a setting that the weights do not depend on: one of `segment.*`, `precision` or `bert.int8`.
    pub fn set(&mut self, key: &str, value: &toml::Value) -> Result<(), SettingError> {
        let mut changed = self.settings.clone();
        changed.set(key, value)?;
        if key == "precision" {
            self.precision = changed.model.precision;
        } else if key == "bert.int8" {
            self.settings.model.encoders.bert.int8 = changed.model.encoders.bert.int8;
        } else if changed.model != self.settings.model || changed.train != self.settings.train {
            return Err(SettingError::Fixed(key.to_owned()));
        }
        let is_new_rule = changed.segment.cut_rule() != self.settings.segment.cut_rule();
        if is_new_rule && self.threshold.is_some() {
            return Err(SettingError::HasThreshold(key.to_owned()));
        }
        self.settings.segment = changed.segment;
        Ok(())
    }

    /// Says where its word vectors are now. A shipped model's transformer is in the same files.
    pub fn move_vectors(&mut self, source: &str) {
        let model = &mut self.settings.model;
        if self.checkpoint_config.is_some() {
            model.encoders.bert.model = source.to_owned();
        }
        model.vectors.source = source.to_owned();
    }

    /// Scores in float32 where bfloat16 would be no faster. Fine-tuning keeps the stored precision.
    pub fn fit_precision_to(&mut self, backend: Backend) {
        if backend.fastest_precision() == Precision::F32 {
            self.precision = Precision::F32;
        }
    }

    /// The documents that it was trained on. It is empty for a model from before they were recorded.
    pub fn trained_on(&self) -> &Sketch {
        &self.trained_on
    }

    /// The settings that fine-tuning starts from.
    pub fn tuning_settings(&self) -> Settings {
        let mut settings = self.settings.clone();
        // The cap applied to another corpus.
        settings.train.documents = 0;
        // So did the schedule: a small corpus would never leave a large one's warm-up.
        settings.train.warmup_steps = 0;
        settings.train.rate = settings.train.rate.min(TUNING_RATE);
        settings.train.keep_start = true;
        if settings.model.bert().is_none() {
            // A transformer that is added gets today's defaults, and not those implied for old files.
            settings.model.encoders.bert = BertConfig::new();
        }
        // A window that followed `head.max_sentences` goes on following it.
        if settings.segment.window == settings.model.head.max_sentences {
            settings.segment.window = 0;
        }
        settings
    }

    /// A hash of the file.
    pub fn fingerprint(&self) -> String {
        Fingerprint::new().add(&self.bytes).hex()
    }

    /// The model, ready to score.
    pub fn load(mut self, context: &Context) -> Result<Model> {
        self.settings.model.precision = self.precision;
        let statistics = std::mem::take(&mut self.statistics);
        let (pipeline, network) = self.restore(&self.settings, statistics, context)?;
        Ok(Model::trained(pipeline, network, self.threshold))
    }

    /// Its weights, in a pipeline with these settings, which must have no
    /// [`Settings::fixed_difference`] from its own.
    pub fn restore(
        &self,
        settings: &Settings,
        statistics: Statistics,
        context: &Context,
    ) -> Result<(Pipeline, Network)> {
        let reader = Reader::open(&self.bytes, &self.origin, FORMAT)?;
        let projection = reader.weight(MEAN)?.zip(reader.weight(AXES)?);
        let piece_rule = projection.map(|(mean, axes)| PieceRule {
            projection: Projection { mean: mean.values, axes: axes.values },
            leading_space: self.leading_space,
        });
        let purpose = Purpose::Saved { piece_rule, checkpoint_config: self.checkpoint_config };
        let pipeline = Pipeline::open(settings, statistics, purpose, context)?;
        if let Some((found, saved)) = pipeline.resources.bert.as_ref().zip(self.bert.as_ref()) {
            found.check_identity(saved)?;
        }
        if let Some((stored, found)) = reader.weight(PROBE)?.zip(probe(&pipeline)?) {
            // The margin allows for a copy of the same vectors that was saved with fewer digits.
            let differs = |(a, b): (&f32, &f32)| (a - b).abs() > 0.01 * (1.0 + a.abs());
            if stored.values.iter().zip(&found.values).any(differs) {
                return Err(Error::OtherVectors {
                    path: self.origin.clone(),
                    vectors: settings.model.vectors.source.clone(),
                });
            }
        }
        // Only an added encoder keeps what this generator draws.
        let network = pipeline.network(Generator::seed_from_u64(0))?;
        if self.settings.gains_sentence_vectors_in(&settings.model) {
            return Ok((pipeline, beside_a_new_encoder(&reader, network)?));
        }
        Ok((pipeline, reader.network("", network)?))
    }
}

/// Loads a network whose main encoder the file lacks. That encoder's rows get no weight in the layer
/// above, so the network starts with the saved one's scores.
fn beside_a_new_encoder(reader: &Reader, network: Network) -> Result<Network> {
    let (drawn, added) = (weights_of(&network), network.main_width());
    load_weights(network, |name, shape| {
        if name.starts_with("encoders.sentence_vectors.") {
            return Ok(drawn[name].clone());
        }
        reader.parameter("", name, shape).or_else(|error| {
            let &[rows, columns] = shape else { return Err(error) };
            let stored = reader.parameter("", name, &[rows.saturating_sub(added), columns])?;
            let values = [vec![0.0; added * columns], stored.values].concat();
            Ok(Weight { shape: shape.to_vec(), values })
        })
    })
}
