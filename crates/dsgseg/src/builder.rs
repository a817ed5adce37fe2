//! Loading a segmenter.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::Duration;

use dsgseg_models::{Backend, Context};

use crate::model::{self, LEXICAL};
use crate::scorers::Scorers;
use crate::scores::Scorer;
use crate::{Error, Segmenter};

/// Chooses the model of a [`Segmenter`], and where its files are.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Builder {
    pub(crate) model: Option<PathBuf>,
    pub(crate) vectors: Option<PathBuf>,
    pub(crate) cache: Option<PathBuf>,
    /// Each is `KEY=VALUE`.
    pub(crate) settings: Vec<String>,
    /// How long a shipped model that failed to load is left alone before it is tried again.
    pub(crate) retry_pause: Duration,
}

impl Builder {
    /// A file or folder from `dsgseg train`, or a name: the shipped `dsg-deep`, `dsg-plus` or
    /// `dsg-multi`, `lexical`, `never-cut` or `every-N`. A model that is named is used for every language.
    pub fn model(self, name_or_path: impl Into<PathBuf>) -> Self {
        Self { model: Some(name_or_path.into()), ..self }
    }

    /// Where the model's word vectors are now. For `dsg-deep` and `dsg-plus` this is a folder with the
    /// files of `sentence-transformers/all-MiniLM-L6-v2`, and defaults to `DSGSEG_VECTORS`.
    pub fn vectors(self, path: impl Into<PathBuf>) -> Self {
        Self { vectors: Some(path.into()), ..self }
    }

    /// Where downloads are kept. The default is `DSGSEG_CACHE`, or else `dsgseg` in the
    /// platform's cache folder.
    pub fn cache(self, folder: impl Into<PathBuf>) -> Self {
        Self { cache: Some(folder.into()), ..self }
    }

    /// Changes how a trained model cuts, without training it again: `segment.share`,
    /// `segment.spacing`, `segment.window`, `precision` or `bert.int8`. [`Self::build`] refuses any other.
    pub fn set(mut self, key: &str, value: impl Display) -> Self {
        self.settings.push(format!("{key}={value}"));
        self
    }

    /// Loads the model, and downloads its word vectors if need be.
    pub fn build(self) -> Result<Segmenter, Error> {
        let cache = self.cache.unwrap_or_else(dsgseg_io::cache_dir);
        let context = Context { backend: Backend::default(), cache };
        let vectors = self.vectors.as_deref();
        let Some(name) = self.model else {
            let scorers = Scorers::shipped(vectors, &self.settings, &context, self.retry_pause)?;
            return Ok(Segmenter::of(scorers, context));
        };
        let scorer = match model::baseline(&name, &self.settings)? {
            Some(_) if name == Path::new(LEXICAL) => Scorer::Lexical,
            Some(rule) => Scorer::Rule(rule),
            None => {
                let saved =
                    model::changed(model::saved(&name, vectors, &context)?, &self.settings)?;
                Scorer::Trained(saved.load(&context).map_err(model::describe)?)
            }
        };
        Ok(Segmenter::of(Scorers::One(scorer, name.display().to_string()), context))
    }
}
