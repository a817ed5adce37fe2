//! Captions that say what an experiment really used, so that no table is mistaken for the paper's.

use std::collections::BTreeSet;

use dsgseg_corpus::DEFAULT_LEVEL;
use dsgseg_corpus::datasets::SAMPLE;

use super::{Plan, keys};
use crate::config::RowConfig;
use crate::pretrained::Asset;

const STAND_IN: &str = "wiki-standin";

impl Plan {
    /// What the reader must know when a preferred corpus or vector source was not available.
    pub fn substitutions(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if let Some(preferred) = self.corpora.passed_over.first() {
            let (used, passed_over) =
                (self.corpus_caption(), self.corpora.passed_over.join(" and "));
            notes.push(if self.lacks_real_data() { format!(
                    "The training corpus is {used}, because {passed_over} could not be had. With a \
                     network, the same command downloads {preferred}; or pass `--mirror DIR`."
                ) } else { format!(
                    "The training corpus is {used}, because {passed_over} could not be found on disk \
                     or in a mirror. To use {preferred}, run `cargo xtask data fetch {preferred}`."
                )
            });
        }
        if let (Some(used), Some(preferred)) = (&self.vectors, self.experiment.data.vectors.first())
            && *used != preferred.name
        {
            notes.push(format!(
                "The vectors are {}, because `{}` could not be downloaded. With a network, the same command fetches them.",
                dsgseg_embeddings::describe(used),
                preferred.name,
            ));
        }
        notes
    }

    pub(super) fn corpus_caption(&self) -> String {
        match self.corpora.name.as_str() {
            name if self.corpora.training.len() > 1 => {
                format!("the one in each row's name, or else {name}")
            }
            "" => "none".to_owned(),
            SAMPLE => {
                "the bundled sample (model-written, and good only for trying the pipeline)".into()
            }
            STAND_IN => format!("{STAND_IN} (a stand-in, not the paper's WIKI-10K)"),
            name => name.to_owned(),
        }
    }

    pub(super) fn scale_caption(&self) -> String {
        let experiment = &self.experiment;
        let mut parts = vec![experiment.description.trim_end_matches('.').to_owned()];
        if let Some(folds) = experiment.data.folds {
            parts.push(format!("{folds}-fold cross-validation"));
        }
        if let Some(level) = experiment.data.level.filter(|&level| level != DEFAULT_LEVEL) {
            parts.push(format!("cut at headings down to level {level}"));
        }
        if let [(_, folds)] = &self.corpora.training[..]
            && let Some(data) = folds.first()
        {
            let [train, dev] =
                [&data.train, &data.dev].map(|sum| sum.total(|stats| stats.documents));
            let which = if folds.len() > 1 { " in the first fold" } else { "" };
            parts.push(format!("{train} training and {dev} dev documents{which}"));
        }
        let caps = [
            (experiment.data.test_documents, "documents"),
            (experiment.data.test_sentences, "sentences"),
        ];
        let caps: Vec<_> =
            caps.iter().filter_map(|&(cap, unit)| Some(format!("{} {unit}", cap?))).collect();
        if !caps.is_empty() {
            let each = if experiment.data.folds.is_some() { "each other" } else { "each" };
            parts.push(format!("{each} test set sampled to at most {}", caps.join(" and ")));
        }
        if !experiment.overrides.is_empty() {
            parts.push(format!("changed by --set {}", experiment.overrides.join(", ")));
        }
        parts.retain(|part| !part.is_empty());
        parts.join("; ")
    }
}

pub(super) fn vectors(rows: &[RowConfig]) -> String {
    let assets: BTreeSet<Asset> = rows.iter().flat_map(keys::assets).collect();
    let berts = assets.iter().filter(|asset| matches!(asset, Asset::Bert(_))).count();
    let describe = |asset: &Asset| match asset {
        Asset::Vectors(source) => dsgseg_embeddings::describe(source),
        // Say which models read which BERT, or a small stand-in's scores could be taken for the
        // real BERT's.
        Asset::Bert(_) if berts > 1 => {
            let readers = rows.iter().filter(|row| keys::assets(row).contains(asset));
            let models: BTreeSet<&str> = readers.map(|row| row.model.as_str()).collect();
            format!("{} ({})", asset.name(), models.into_iter().collect::<Vec<_>>().join(", "))
        }
        Asset::Bert(_) => asset.name(),
    };
    let phrases: Vec<String> = assets.iter().map(describe).collect();
    if phrases.is_empty() { "none".to_owned() } else { phrases.join("; ") }
}
