//! Which scorer reads a text: the one that was named, or the shipped model for its language.

use std::path::Path;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use dsgseg_corpus::text::Language;
use dsgseg_models::{Context, Shipped};

use crate::Error;
use crate::model::{changed, describe, open_shipped};
use crate::scores::Scorer;

#[allow(clippy::large_enum_variant, reason = "a segmenter holds only one")]
pub(crate) enum Scorers {
    /// One for every language, with its name.
    One(Scorer, String),
    Shipped {
        english: OnDemand,
        others: OnDemand,
        /// The changes to the settings of both.
        settings: Vec<String>,
    },
}

impl Scorers {
    /// Loads the English model. Someone who keeps only the other model's table can do without it.
    /// A load that fails is tried again for the first text that comes after `pause`.
    pub(crate) fn shipped(
        vectors: Option<&Path>,
        settings: &[String],
        context: &Context,
        pause: Duration,
    ) -> Result<Self, Error> {
        let english = OnDemand::new(Shipped::english(), pause);
        let others = OnDemand::new(Shipped::multilingual(), pause);
        if let Err(error) =
            english.get_or_load(|| load(english.shipped, vectors, settings, context))
            && (vectors.is_some()
                || matches!(error, Error::InvalidOption(_))
                || needs_download(others.shipped, context))
        {
            return Err(error);
        }
        Ok(Self::Shipped { english, others, settings: settings.to_vec() })
    }

    pub(crate) fn name(&self, language: Language) -> &str {
        match self {
            Self::One(_, name) => name,
            Self::Shipped { .. } => Shipped::for_language(language).name,
        }
    }

    pub(crate) fn for_language(
        &self,
        language: Language,
        context: &Context,
    ) -> Result<&Scorer, Error> {
        match self {
            Self::One(scorer, _) => Ok(scorer),
            Self::Shipped { english, others, settings } => {
                let is_english = english.shipped.name == self.name(language);
                let model = if is_english { english } else { others };
                model.get_or_load(|| load_on_own_threads(model.shipped, settings, context))
            }
        }
    }
}

/// A shipped model that is loaded when a text first needs it.
pub(crate) struct OnDemand {
    shipped: &'static Shipped,
    scorer: OnceLock<Scorer>,
    /// The last failure. Its lock is held during a load, so that only one thread downloads.
    failure: Mutex<Option<(Instant, Error)>>,
    pause: Duration,
}

impl OnDemand {
    fn new(shipped: &'static Shipped, pause: Duration) -> Self {
        Self { shipped, scorer: OnceLock::new(), failure: Mutex::new(None), pause }
    }

    fn get_or_load(&self, load: impl FnOnce() -> Result<Scorer, Error>) -> Result<&Scorer, Error> {
        let mut failure = self.failure.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(scorer) = self.scorer.get() {
            return Ok(scorer);
        }
        if let Some((when, error)) = &*failure
            && when.elapsed() < self.pause
        {
            return Err(error.clone());
        }
        let scorer =
            load().inspect_err(|error| *failure = Some((Instant::now(), error.clone())))?;
        Ok(self.scorer.get_or_init(|| scorer))
    }
}

fn needs_download(shipped: &Shipped, context: &Context) -> bool {
    let Ok(saved) = open_shipped(shipped, None, context) else { return true };
    let source = saved.settings.vector_source().unwrap_or_default();
    !matches!(dsgseg_embeddings::availability(source, &context.cache), Ok(None))
}

fn load(
    shipped: &Shipped,
    vectors: Option<&Path>,
    settings: &[String],
    context: &Context,
) -> Result<Scorer, Error> {
    let Shipped { name, table_variable, .. } = shipped;
    let saved = changed(open_shipped(shipped, vectors, context)?, settings)?;
    match saved.load(context).map_err(describe) {
        Ok(model) => Ok(Scorer::Trained(model)),
        Err(Error::Vectors(cause)) => Err(Error::Vectors(format!(
            "{name} cannot be used without its word-piece table: {cause}. {table_variable} can name a \
             folder that holds the table. `--model lexical` (`Segmenter(\"lexical\")` in Python, \
             `Segmenter::lexical()` in Rust) needs none, but cuts far worse"
        ))),
        Err(error) => Err(error),
    }
}

/// A thread of the caller's pool that waited for parallel work would take up another text meanwhile,
/// and that text would wait for this very load.
fn load_on_own_threads(
    shipped: &Shipped,
    settings: &[String],
    context: &Context,
) -> Result<Scorer, Error> {
    let pool = rayon::ThreadPoolBuilder::new().build();
    let pool = pool.map_err(|error| Error::Model(error.to_string()))?;
    let loading = || pool.install(|| load(shipped, None, settings, context));
    let loaded = std::thread::scope(|scope| scope.spawn(loading).join());
    loaded.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_load_is_tried_again_after_the_pause_and_a_good_one_is_kept() {
        let fail = || Err(Error::Vectors("the hub is down".into()));
        for (pause, recovers) in [(Duration::ZERO, true), (Duration::MAX, false)] {
            let model = OnDemand::new(Shipped::multilingual(), pause);
            assert!(model.get_or_load(fail).is_err());
            assert_eq!(model.get_or_load(|| Ok(Scorer::Lexical)).is_ok(), recovers);
            assert_eq!(model.get_or_load(fail).is_ok(), recovers);
        }
    }
}
