//! A trained model as one file.

use std::{collections::BTreeMap, path::Path};

use dsgseg_kernels::Matrix;
use dsgseg_models::Statistics;
use dsgseg_vectors::Projection;
use serde::{Deserialize, Serialize};

use crate::{
    Context, Error, Model, Result, SettingError, Settings,
    bert::Bert,
    container::{Format, Reader, Writer},
    engine::Engine,
};

/// The model's name in a job's folder.
pub const MODEL_FILE: &str = "model.safetensors";
const FORMAT: Format = Format { kind: "model", version: 1 };
const MEAN: &str = "projection.mean";
const AXES: &str = "projection.axes";
/// The vectors of a few words tell one source from another, without reading all of it.
const PROBE: &str = "vectors.probe";
const PROBE_WORDS: [&str; 8] = ["the", "The", "water", "history", "1", "de", "и", "的"];

#[derive(Serialize, Deserialize)]
struct About<S> {
    settings: BTreeMap<String, serde_json::Value>,
    threshold: Option<f32>,
    statistics: S,
    /// A digest of what the model takes from its BERT checkpoint.
    bert: Option<String>,
}

/// Saves the model, and returns its weights as a reader will find them.
pub(crate) fn write(
    path: &Path,
    engine: &Engine,
    weights: Vec<Matrix>,
    threshold: Option<f32>,
) -> Result<Vec<Matrix>> {
    let (parameters, mut settings) = (engine.network.parameters(), engine.settings.effective());
    for key in ["vectors.source", "bert.model"] {
        // A relative path would stop working as soon as the model is used from another folder.
        let source = settings.get(key).and_then(|source| source.as_str());
        let local = source.filter(|&source| dsgseg_vectors::is_local(source));
        if let Some(absolute) = local.and_then(|source| std::path::absolute(source).ok()) {
            settings.insert(key.into(), absolute.to_string_lossy().into());
        }
    }
    let (statistics, bert) = (&*engine.statistics, engine.bert.as_deref().map(Bert::identity));
    let mut writer = Writer::new(&About { settings, threshold, statistics, bert });
    writer.add_all("", parameters, &weights, engine.settings.save.half);
    if let Some(Projection { mean, axes }) =
        engine.vectors.as_ref().and_then(|vectors| vectors.projection())
    {
        writer.add(MEAN.into(), &Matrix::new(1, mean.len(), mean.clone()), false);
        writer.add(
            AXES.into(),
            &Matrix::new(mean.len(), engine.settings.vectors.width, axes.clone()),
            false,
        );
    }
    if let Some(probe) = probe(engine)? {
        writer.add(PROBE.into(), &probe, false);
    }
    let bytes = writer.finish(FORMAT);
    dsgseg_files::write(path, &bytes)?;
    Reader::open(&bytes, path, FORMAT)?.all("", parameters)
}

fn probe(engine: &Engine) -> Result<Option<Matrix>> {
    let Some(vectors) = &engine.vectors else { return Ok(None) };
    Ok(Some(Matrix::new(PROBE_WORDS.len(), vectors.width(), vectors.embed(&PROBE_WORDS)?)))
}

impl Model {
    /// Opens a model file, or a folder that holds [`MODEL_FILE`].
    pub fn load(path: &Path, context: &Context) -> Result<Self> {
        let file = if path.is_dir() { path.join(MODEL_FILE) } else { path.to_owned() };
        Self::from_bytes(&dsgseg_files::read(&file)?, &file, None, context)
    }

    /// Opens a model in memory. `vectors` says where its word vectors are now, if they have moved.
    pub fn from_bytes(
        bytes: &[u8],
        origin: &Path,
        vectors: Option<&str>,
        context: &Context,
    ) -> Result<Self> {
        let reader = Reader::open(bytes, origin, FORMAT)?;
        let About { settings, threshold, statistics, bert } =
            reader.about::<About<Statistics>>()?;
        // The checksum holds, so a setting that is refused here was valid when it was written.
        let mut settings = Settings::from_effective(&settings).map_err(|error| match error {
            SettingError::Unknown { name: key, .. } | SettingError::Value { key, .. } => {
                Error::Newer { path: origin.into(), what: format!("its setting `{key}`") }
            }
            error => reader.damaged(error),
        })?;
        if let Some(source) = vectors {
            settings.vectors.source = source.to_owned();
        }
        let projection = (reader.matrix(MEAN)?.zip(reader.matrix(AXES)?)).map(|(mean, axes)| {
            Projection { mean: mean.values().to_vec(), axes: axes.values().to_vec() }
        });
        let engine = Engine::open(&settings, statistics, projection, context)?;
        engine.bert.as_ref().map_or(Ok(()), |found| found.check_identity(bert))?;
        if let Some((stored, found)) = reader.matrix(PROBE)?.zip(probe(&engine)?) {
            // The margin allows for a copy of the same vectors that was saved with fewer digits.
            let differs = |(a, b): (&f32, &f32)| (a - b).abs() > 0.01 * (1.0 + a.abs());
            if stored.values().iter().zip(found.values()).any(differs) {
                return Err(Error::OtherVectors {
                    path: origin.into(),
                    vectors: settings.vectors.source,
                });
            }
        }
        let weights = reader.all("", engine.network.parameters())?;
        Ok(Self::trained(engine, weights, threshold))
    }
}
