//! Word vectors and BERT weights: whether they are available, and their fingerprints.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use dsgseg_io::Fingerprint;
use dsgseg_models::Settings;
use serde::{Deserialize, Serialize};

use crate::names::{Named, portable};
use crate::records::DataSource;
use crate::{Downloads, Error, Result};

/// Joins the names, and the fingerprints, of a model that reads both vectors and BERT.
const AND: &str = " + ";

/// Something pretrained that a model reads, by its name or path on this machine.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Asset {
    Vectors(String),
    Bert(String),
}

#[derive(Clone, Debug)]
pub(crate) enum State {
    /// It is on disk, and this is its fingerprint.
    Ready(String),
    /// It is not on disk, and this is what would be downloaded.
    Remote(String),
    /// It cannot be read or downloaded, for this reason.
    Lost(String),
}

/// Looks each asset up once, since that may mean hashing or downloading it.
pub(crate) struct Pretrained {
    cache: PathBuf,
    states: BTreeMap<Asset, State>,
    /// Fingerprints by name, from runs that finished earlier and perhaps on another machine.
    recorded: BTreeMap<String, String>,
    /// The assets whose servers have been checked. `told` has the assets already warned about.
    asked: BTreeSet<Asset>,
    told: BTreeSet<Asset>,
}

impl Pretrained {
    pub(crate) fn new(cache: &Path, recorded: impl Iterator<Item = DataSource>) -> Self {
        let parts = |source: DataSource| -> Vec<(String, String)> {
            let pairs = source.name.split(AND).zip(source.fingerprint.split(AND));
            pairs.map(|(name, fingerprint)| (name.to_owned(), fingerprint.to_owned())).collect()
        };
        Self {
            cache: cache.to_owned(),
            states: BTreeMap::new(),
            asked: BTreeSet::new(),
            told: BTreeSet::new(),
            recorded: recorded.flat_map(parts).collect(),
        }
    }

    /// The first available candidate, or else the last.
    pub(crate) fn choose_vectors<'a>(
        &mut self,
        candidates: &'a [Named],
        downloads: Downloads,
    ) -> Option<&'a Named> {
        let (last, preferred) = candidates.split_last()?;
        let can_be_had = |source: &&Named| {
            let asset = Asset::Vectors(source.name.clone());
            let State::Lost(reason) = self.state(&asset, downloads) else { return true };
            self.warn_of_passing_over(&asset, &reason);
            false
        };
        preferred.iter().find(can_be_had).or(Some(last))
    }

    pub(crate) fn warn_of_passing_over(&mut self, asset: &Asset, reason: &str) {
        if self.told.insert(asset.clone()) {
            tracing::warn!("passing over the vectors `{}`: {reason}", asset.name());
        }
    }

    /// The asset's state without downloading it. It is `Lost` if none of its addresses answers.
    pub(crate) fn ask(&mut self, asset: &Asset) -> State {
        let state = self.state(asset, Downloads::Listed);
        if matches!(state, State::Remote(_))
            && self.asked.insert(asset.clone())
            && let Err(error) = asset.ask()
        {
            self.states.insert(asset.clone(), State::Lost(error.to_string()));
        }
        self.state(asset, Downloads::Listed)
    }

    /// The first of the candidates that an earlier run used, or else the first. Reads nothing.
    pub(crate) fn recall_vectors<'a>(&self, candidates: &'a [Named]) -> Option<&'a Named> {
        let was_used = |source: &&Named| self.recorded.contains_key(&portable(&source.name));
        candidates.iter().find(was_used).or(candidates.first())
    }

    /// Refuses a vector source that is no known name, file or folder.
    pub(crate) fn check_vectors(&self, source: &Named) -> Result<()> {
        let checked = dsgseg_embeddings::availability(&source.name, &self.cache);
        checked.map(drop).map_err(|error| Error::config(&source.origin, error))
    }

    pub(crate) fn state(&mut self, asset: &Asset, downloads: Downloads) -> State {
        match self.states.get(asset) {
            Some(State::Remote(_)) if downloads == Downloads::Allowed => {}
            Some(known) => return known.clone(),
            None => {}
        }
        let state = asset
            .look_up(&self.cache, downloads)
            .unwrap_or_else(|error| State::Lost(error.to_string()));
        self.states.insert(asset.clone(), state.clone());
        state
    }

    /// The name and fingerprint of these assets in a run's key, if each is on disk or was recorded
    /// by an earlier run.
    pub(crate) fn source(&mut self, assets: &[Asset]) -> Option<DataSource> {
        let fingerprint = |asset: &Asset| match self.state(asset, Downloads::Listed) {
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
        match asset.look_up(cache, Downloads::Allowed) {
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

    fn ask(&self) -> std::result::Result<(), Box<dyn std::error::Error>> {
        match self {
            Self::Vectors(source) => Ok(dsgseg_embeddings::ask(source)?),
            // A local folder has no server to ask. `look_up` reports any file that it lacks.
            Self::Bert(model) if Path::new(model).is_dir() => Ok(()),
            Self::Bert(model) => Ok(dsgseg_embeddings::hub::ask(model)?),
        }
    }

    fn look_up(
        &self,
        cache: &Path,
        downloads: Downloads,
    ) -> std::result::Result<State, Box<dyn std::error::Error>> {
        let source = self.source();
        if downloads == Downloads::Listed {
            let lacks_config =
                || !dsgseg_embeddings::hub::has_file(source, dsgseg_embeddings::hub::CONFIG, cache);
            if let Some(download) = dsgseg_embeddings::availability(source, cache)? {
                return Ok(State::Remote(download));
            } else if matches!(self, Self::Bert(_)) && lacks_config() {
                return Ok(State::Remote(format!("{source} from the model hub")));
            }
        }
        if let Self::Bert(_) = self {
            // This needs only the small config, so it comes before the weights are downloaded.
            dsgseg_models::check_bert_config(source, cache)?;
        }
        let content = dsgseg_embeddings::identity(source, cache)?;
        if let Self::Vectors(_) = self {
            return Ok(State::Ready(content));
        }
        // `content` covers the weights and tokenizer. As an encoder, BERT also reads its config.
        let config = dsgseg_io::read(&dsgseg_embeddings::hub::file(
            source,
            dsgseg_embeddings::hub::CONFIG,
            cache,
        )?)?;
        Ok(State::Ready(Fingerprint::new().add(content).add(config).hex()))
    }
}
