//! What records and messages call files, corpora and runs.

use std::path::Path;

/// A name for records that are shared between machines. An absolute path is cut to its last
/// component. A split keeps its parent folder too, since `test` alone says too little.
pub(crate) fn portable(name: &str) -> String {
    let path = Path::new(name);
    let Some(last) = path.file_name().filter(|_| path.is_absolute()) else {
        return name.to_owned();
    };
    let split = path.file_stem().and_then(|stem| dsgseg_corpus::Split::of_word(stem.to_str()?));
    match split.and(path.parent()).and_then(Path::file_name) {
        Some(parent) => format!("{}/{}", parent.display(), last.display()),
        None => last.display().to_string(),
    }
}

/// As [`portable`], for a sum of corpora with weights.
pub(crate) fn portable_sum(text: &str) -> String {
    let Ok(parts) = dsgseg_corpus::datasets::Weighted::parse(text) else { return text.to_owned() };
    let parts = parts.iter().map(|part| match part.weight {
        1.0 => portable(&part.corpus),
        weight => format!("{}:{weight}", portable(&part.corpus)),
    });
    parts.collect::<Vec<_>>().join("+")
}

/// What every match of a glob starts with. `None` for a plain name, or a path that exists.
pub(crate) fn glob_prefix(name: &str) -> Option<&str> {
    let (prefix, _) = name.split_once(['*', '?', '['])?;
    (!Path::new(name).exists()).then_some(prefix)
}

/// Whether an unavailable test set, which may be a glob, stands for the column of `corpus`.
pub(crate) fn stands_for(unavailable: &str, corpus: &str) -> bool {
    unavailable == corpus
        || glob_prefix(unavailable).is_some_and(|prefix| corpus.starts_with(prefix))
}

/// What messages call a run. Folds are shown counting from 1.
pub(crate) fn title(label: &str, seed: Option<u64>, fold: Option<usize>) -> String {
    let mut title = label.to_owned();
    title.extend(seed.map(|seed| format!(", seed {seed}")));
    title.extend(fold.map(|fold| format!(", fold {}", fold + 1)));
    title
}

pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A corpus or a vector source, and the place in the experiment that names it.
#[derive(Clone, Debug)]
pub(crate) struct Named {
    pub(crate) name: String,
    pub(crate) origin: String,
}
