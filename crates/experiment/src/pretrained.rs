//! Word vectors and BERT weights: whether they are available, and their fingerprints.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use dsgseg_embeddings::hub;
use dsgseg_io::{Cause, Fingerprint};
use dsgseg_models::Settings;
use serde::{Deserialize, Serialize};

use crate::names::{Named, portable};
use crate::records::{DataSource, Record};
use crate::{Error, Result};

/// Joins the names, and the fingerprints, of a model that reads both vectors and BERT.
const AND: &str = " + ";

/// Something pretrained that a model reads, by its name or path on this machine.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Asset {
    Vectors(String),
    Bert(String),
}

#[derive(Clone)]
pub(crate) enum Obstacle {
    /// These vectors or BERTs must be downloaded first.
    Download(Vec<String>),
    /// The row's BERT is unavailable, for this reason.
    Unavailable(String),
}

#[derive(Clone, Debug)]
enum State {
    /// It is on disk, and this is its fingerprint.
    Ready(String),
    /// It is not on disk, and this is what would be downloaded.
    Remote(String),
    /// It cannot be read or downloaded, for this reason.
    Lost(String),
}

/// How far to go to learn an asset's state.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Effort {
    /// Only look on disk.
    Look,
    /// Also ask whether a server has it.
    Ask,
    Download,
}

/// Looks each asset up once, since that may mean hashing or downloading it.
pub(crate) struct Pretrained {
    cache: PathBuf,
    states: BTreeMap<Asset, (State, Effort)>,
    /// Fingerprints by name, from runs that finished earlier and perhaps on another machine.
    recorded: BTreeMap<String, String>,
    /// The sources in `data.vectors`, from the first that has not been passed over.
    candidates: Vec<String>,
}

impl Pretrained {
    pub(crate) fn new(cache: &Path, candidates: &[Named], records: &[Record]) -> Self {
        let mut recorded = BTreeMap::new();
        for source in records.iter().filter_map(|record| record.key.vectors.as_ref()) {
            for (name, fingerprint) in source.name.split(AND).zip(source.fingerprint.split(AND)) {
                recorded.insert(name.to_owned(), fingerprint.to_owned());
            }
        }
        let candidates = candidates.iter().map(|source| source.name.clone()).collect();
        Self { cache: cache.to_owned(), states: BTreeMap::new(), recorded, candidates }
    }

    /// The first available source in `data.vectors`, or else the last.
    pub(crate) fn choose_vectors(&mut self, effort: Effort) -> Option<String> {
        while self.candidates.len() > 1 {
            let asset = Asset::Vectors(self.candidates[0].clone());
            let State::Lost(reason) = self.state(&asset, effort) else { break };
            tracing::warn!("passing over the vectors `{}`: {reason}", asset.name());
            self.candidates.remove(0);
        }
        self.candidates.first().cloned()
    }

    /// The first source in `data.vectors` that an earlier run used, or else the first. Reads nothing.
    pub(crate) fn recall_vectors(&self) -> Option<String> {
        let was_used = |source: &&String| self.recorded.contains_key(&portable(source));
        self.candidates.iter().find(was_used).or(self.candidates.first()).cloned()
    }

    fn state(&mut self, asset: &Asset, effort: Effort) -> State {
        if let Some((state, spent)) = self.states.get(asset)
            && (*spent >= effort || !matches!(state, State::Remote(_)))
        {
            return state.clone();
        }
        let state = asset.look_up(&self.cache, effort);
        let state = state.unwrap_or_else(|error| State::Lost(error.to_string()));
        self.states.insert(asset.clone(), (state.clone(), effort));
        state
    }

    /// What keeps a row that reads these assets from starting. An unavailable BERT blocks only the
    /// rows that read it. Unavailable vectors stop the experiment, as they are part of the protocol.
    pub(crate) fn obstacle(
        &mut self,
        assets: &[Asset],
        effort: Effort,
    ) -> Result<Option<Obstacle>> {
        let mut awaited = Vec::new();
        for asset in assets {
            match (self.state(asset, effort), asset) {
                (State::Ready(_), _) => {}
                (State::Remote(download), _) => awaited.push(download),
                (State::Lost(reason), Asset::Vectors(source)) => {
                    return Err(Error::Data(format!(
                        "the vectors `{source}` cannot be had: {reason}"
                    )));
                }
                (State::Lost(reason), Asset::Bert(model)) => {
                    let reason = reason.replace(&*self.cache.to_string_lossy(), "CACHE");
                    return Ok(Some(Obstacle::Unavailable(
                        reason.replace(model, &portable(model)),
                    )));
                }
            }
        }
        Ok((!awaited.is_empty()).then_some(Obstacle::Download(awaited)))
    }

    /// The name and fingerprint of these assets in a run's key, if each is on disk or was recorded
    /// by an earlier run.
    pub(crate) fn source(&mut self, assets: &[Asset]) -> Option<DataSource> {
        let fingerprint = |asset: &Asset| match self.state(asset, Effort::Look) {
            State::Ready(fingerprint) => Some(fingerprint),
            _ => self.recorded.get(&asset.name()).cloned(),
        };
        let fingerprints: Vec<String> = assets.iter().map(fingerprint).collect::<Option<_>>()?;
        let names: Vec<String> = assets.iter().map(Asset::name).collect();
        Some(DataSource { name: names.join(AND), fingerprint: fingerprints.join(AND) })
    }
}

/// Fails if an asset's content has changed since the run's id was computed.
pub(crate) fn check_unchanged(assets: &[Asset], planned: &DataSource, cache: &Path) -> Result<()> {
    for (asset, fingerprint) in assets.iter().zip(planned.fingerprint.split(AND)) {
        match asset.look_up(cache, Effort::Download) {
            Ok(State::Ready(found)) if found == fingerprint => {}
            Ok(_) => return Err(Error::changed(&asset.name())),
            Err(error) => return Err(Error::Data(error.to_string())),
        }
    }
    Ok(())
}

impl Asset {
    /// What a model with these settings reads.
    pub(crate) fn all_of(settings: &Settings) -> Vec<Self> {
        let vectors = settings.vector_source().map(|source| Self::Vectors(source.to_owned()));
        let bert = settings.bert_model().map(|model| Self::Bert(model.to_owned()));
        vectors.into_iter().chain(bert).collect()
    }

    pub(crate) fn source(&self) -> &str {
        let (Self::Vectors(source) | Self::Bert(source)) = self;
        source
    }

    pub(crate) fn name(&self) -> String {
        match self {
            Self::Vectors(source) => portable(source),
            Self::Bert(model) => format!("{} as BERT", portable(model)),
        }
    }

    fn ask(&self) -> std::result::Result<(), Cause> {
        match self {
            Self::Vectors(source) => Ok(dsgseg_embeddings::ask(source)?),
            // A local folder has no server to ask. `look_up` reports any file that it lacks.
            Self::Bert(model) if Path::new(model).is_dir() => Ok(()),
            Self::Bert(model) => Ok(hub::ask(model)?),
        }
    }

    fn look_up(&self, cache: &Path, effort: Effort) -> std::result::Result<State, Cause> {
        let source = self.source();
        if effort == Effort::Ask && matches!(self.look_up(cache, Effort::Look)?, State::Remote(_)) {
            self.ask()?;
        }
        if effort != Effort::Download {
            if let Some(download) = dsgseg_embeddings::availability(source, cache)? {
                return Ok(State::Remote(download));
            } else if matches!(self, Self::Bert(_)) && !hub::has_encoder(source, cache) {
                return Ok(State::Remote(format!("{source} from the model hub")));
            }
        }
        if let Self::Vectors(_) = self {
            return Ok(State::Ready(dsgseg_embeddings::identity(source, cache)?));
        }
        // This needs only the small config, so it comes before the weights are downloaded.
        dsgseg_models::check_bert_config(source, cache)?;
        let config = dsgseg_io::read(&hub::file(source, hub::CONFIG, cache)?)?;
        Ok(State::Ready(Fingerprint::new().add(hub::identity(source, cache)?).add(config).hex()))
    }
}
