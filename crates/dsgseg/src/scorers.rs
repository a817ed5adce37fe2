//! Which scorer reads a text: the one that was named, or the shipped model for its language.

use std::path::Path;
use std::sync::OnceLock;

use dsgseg_corpus::text::Language;
use dsgseg_models::{Backend, Context};

use crate::Error;
use crate::model::{self, MULTILINGUAL, SHIPPED};
use crate::scores::Scorer;

pub(crate) enum Scorers {
    /// One for every language, with its name.
    One(Scorer, String),
    /// The two shipped models. The second is loaded when a text first needs it.
    Shipped { english: Result<Scorer, Error>, others: OnceLock<Result<Scorer, Error>> },
}

impl Scorers {
    /// Loads the English model. Someone who keeps only the other model's table can do without it.
    pub(crate) fn shipped(vectors: Option<&Path>, context: &Context) -> Result<Self, Error> {
        match load(SHIPPED, vectors, context) {
            Err(error) if vectors.is_some() || !model::is_at_hand(MULTILINGUAL, context) => {
                Err(error)
            }
            english => Ok(Self::Shipped { english, others: OnceLock::new() }),
        }
    }

    pub(crate) fn name(&self, language: Language) -> &str {
        match self {
            Self::One(_, name) => name,
            Self::Shipped { .. } if language == Language::ENGLISH => SHIPPED,
            Self::Shipped { .. } => MULTILINGUAL,
        }
    }

    pub(crate) fn for_language(&self, language: Language, cache: &Path) -> Result<&Scorer, Error> {
        let loaded = match self {
            Self::One(scorer, _) => return Ok(scorer),
            Self::Shipped { english, .. } if language == Language::ENGLISH => english,
            Self::Shipped { others, .. } => others.get_or_init(|| load_multilingual(cache)),
        };
        loaded.as_ref().map_err(Error::clone)
    }
}

fn load(name: &str, vectors: Option<&Path>, context: &Context) -> Result<Scorer, Error> {
    model::shipped(name, vectors, context).map(Scorer::Trained).map_err(|error| match error {
        Error::Vectors(cause) => Error::Vectors(format!(
            "{name} cannot be used without its word-piece table: {cause}. {} can name a folder that \
             holds the table. `--model lexical` (`Segmenter(\"lexical\")` in Python, \
             `Segmenter::lexical()` in Rust) needs none, but cuts far worse",
            model::table_variable(name)
        )),
        error => error,
    })
}

/// Loads on threads of its own. A thread of the caller's pool that waited for parallel work would take
/// up another text meanwhile, and that text would wait for this very load.
fn load_multilingual(cache: &Path) -> Result<Scorer, Error> {
    let context = Context { backend: Backend::default(), cache: cache.into() };
    let pool =
        rayon::ThreadPoolBuilder::new().build().map_err(|it| Error::Model(it.to_string()))?;
    let loading = || pool.install(|| load(MULTILINGUAL, None, &context));
    let loaded = std::thread::scope(|scope| scope.spawn(loading).join());
    loaded.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
