//! What names a row's runs, and what may keep them from starting.

use super::Plan;
use crate::config::Row;
use crate::pretrained::{Asset, State};
use crate::records::RunKey;
use crate::{Downloads, Result};

pub(super) const VECTOR_SOURCE: &str = "vectors.source";
/// Settings that may hold a path. The content behind them names a run; where it lies does not.
const LOCATIONS: [&str; 2] = [VECTOR_SOURCE, "bert.model"];

#[derive(Clone)]
pub(super) enum Obstacle {
    /// These downloads come first; none are named when it is the training corpus that is awaited.
    Download(Vec<String>),
    /// The row's BERT cannot be had, for this reason.
    Unavailable(String),
}

impl Plan {
    /// The key of one run of `row`, if its data is known.
    pub(super) fn key(&mut self, row: &Row, seed: Option<u64>) -> Option<RunKey> {
        let mut key = RunKey { settings: row.settings.identity(), seed, ..RunKey::default() };
        key.settings.retain(|name, _| !LOCATIONS.contains(&name.as_str()));
        if let Some(external) = &row.external {
            key.settings = [(external.kind.clone(), external.fingerprint.as_str().into())].into();
        }
        if row.settings.is_trained() {
            let data = self.corpora.training_of(row)?;
            (key.train, key.dev) = (Some(data.train.source()), Some(data.dev.source()));
        }
        let assets = assets(row);
        if !assets.is_empty() {
            key.vectors = Some(self.pretrained.source(&assets)?);
        }
        Some(key)
    }

    /// Fetches what `row` needs, if that is allowed. A lost BERT costs its rows, but vectors are
    /// part of the protocol, so without them the experiment stops.
    pub(super) fn obstacle(&mut self, row: &Row, downloads: Downloads) -> Result<Option<Obstacle>> {
        let mut awaited = Vec::new();
        for asset in assets(row) {
            match (self.pretrained.state(&asset, downloads), &asset) {
                (State::Ready(_), _) => {}
                (State::Remote(download), _) => awaited.push(download),
                (State::Lost(reason), Asset::Vectors(source)) => {
                    return Err(super::preflight::lost_vectors(source, &reason));
                }
                (State::Lost(reason), Asset::Bert(model)) => {
                    let reason = reason.replace(&*self.setup.cache.to_string_lossy(), "CACHE");
                    return Ok(Some(Obstacle::Unavailable(
                        reason.replace(model, &crate::portable(model)),
                    )));
                }
            }
        }
        let awaits_corpus = row.settings.is_trained() && self.corpora.training_of(row).is_none();
        Ok((awaits_corpus || !awaited.is_empty()).then_some(Obstacle::Download(awaited)))
    }
}

pub(super) fn assets(row: &Row) -> Vec<Asset> {
    let vectors = row.settings.vector_source().map(|source| Asset::Vectors(source.to_owned()));
    let bert = row.settings.bert_model().map(|model| Asset::Bert(model.to_owned()));
    vectors.into_iter().chain(bert).collect()
}

/// One run serves every seed of a model that draws no random numbers.
pub(super) fn seeds(row: &Row, seeds: &[u64]) -> Vec<Option<u64>> {
    match row.settings.depends_on_seed() {
        true => seeds.iter().copied().map(Some).collect(),
        false => vec![None],
    }
}
