//! Several corpora at once, as in `wiki-en+talks:3`.

use crate::datasets::library::is_path;
use crate::datasets::{Error, Result};

const MAX_WEIGHT: f64 = 100.0;

/// A corpus to train on, and how many times each of its documents is used in an epoch.
#[derive(Clone, Debug, PartialEq)]
pub struct Weighted {
    /// A name or a path.
    pub corpus: String,
    /// Above zero.
    pub weight: f64,
}

impl Weighted {
    /// Reads `CORPUS` or `CORPUS:WEIGHT`, or several of those joined by `+`. A path that exists is
    /// taken as it is.
    pub fn parse(text: &str) -> Result<Vec<Self>> {
        match Self::parse_one(text) {
            Ok(only) if is_path(&only.corpus) => Ok(vec![only]),
            _ => text.split('+').map(|part| Self::parse_one(part.trim())).collect(),
        }
    }

    fn parse_one(text: &str) -> Result<Self> {
        if !is_path(text)
            && let Some((corpus, weight)) = text.rsplit_once(':')
            && let Ok(weight) = weight.trim().parse::<f64>()
        {
            if weight > 0.0 && weight <= MAX_WEIGHT {
                return Ok(Self { corpus: corpus.to_owned(), weight });
            }
            return Err(Error::Weight { text: text.to_owned(), limit: MAX_WEIGHT });
        }
        Ok(Self { corpus: text.to_owned(), weight: 1.0 })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sums_and_weights_are_read_unless_they_are_a_path() {
        let parse = |text: &str| {
            let parts = Weighted::parse(text).unwrap().into_iter();
            parts.map(|part| (part.corpus, part.weight)).collect::<Vec<_>>()
        };
        assert_eq!(parse("wiki-en + talks:2.5"), [("wiki-en".into(), 1.0), ("talks".into(), 2.5)]);
        let folder = tempfile::Builder::new().prefix("c++").tempdir().unwrap();
        let path = folder.path().to_str().unwrap();
        assert_eq!(parse(&format!("{path}:3")), [(path.into(), 3.0)]);
        for bad in ["a:0", "a:-1", "a:nan", "a:1e9"] {
            assert!(Weighted::parse(bad).unwrap_err().is_usage(), "{bad}");
        }
    }
}
