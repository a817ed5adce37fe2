//! The trained models that are compiled in. `shipped/README.md` is their card.

use std::path::Path;

use dsgseg_corpus::Corpus;
use dsgseg_corpus::text::Language;

use crate::error::Error;
use crate::storage::SavedModel;

/// A corpus counts as English if at least this share of its documents is.
const MOSTLY: f64 = 0.8;

/// A trained model that is compiled in.
pub struct Shipped {
    /// What users call it.
    pub name: &'static str,
    /// Its file.
    pub bytes: &'static [u8],
    /// The variable that can name a folder with its word-piece table, in place of the model hub.
    pub table_variable: &'static str,
    /// What its transformer's `config.json` says, so that it needs no file beyond those of its table.
    checkpoint_config: Option<&'static str>,
}

const MINILM_CONFIG: &str = r#"{
    "model_type": "bert", "vocab_size": 30522,
    "hidden_size": 384, "intermediate_size": 1536, "num_attention_heads": 12, "num_hidden_layers": 6
}"#;

static DEEP: Shipped = Shipped {
    name: "dsg-deep",
    bytes: include_bytes!("../shipped/dsg-deep.safetensors"),
    table_variable: "DSGSEG_VECTORS",
    checkpoint_config: Some(MINILM_CONFIG),
};

static FAST: Shipped = Shipped {
    name: "dsg-plus",
    bytes: include_bytes!("../shipped/dsg-plus.safetensors"),
    table_variable: "DSGSEG_VECTORS",
    checkpoint_config: None,
};

static MULTILINGUAL: Shipped = Shipped {
    name: "dsg-multi",
    bytes: include_bytes!("../shipped/dsg-multi.safetensors"),
    table_variable: "DSGSEG_MULTI_VECTORS",
    checkpoint_config: None,
};

impl Shipped {
    /// The model for English.
    pub fn english() -> &'static Self {
        &DEEP
    }

    /// The model for English that has no transformer.
    pub fn fast() -> &'static Self {
        &FAST
    }

    /// The model for every other language.
    pub fn multilingual() -> &'static Self {
        &MULTILINGUAL
    }

    /// The model of this name, which a user may give in place of a path.
    pub fn named(name: &Path) -> Option<&'static Self> {
        [&DEEP, &FAST, &MULTILINGUAL].into_iter().find(|model| name == Path::new(model.name))
    }

    /// The model that reads a text in this language.
    pub fn for_language(language: Language) -> &'static Self {
        Self::for_shares(&[(language, 1.0)])
    }

    /// The model that reads this corpus, judged by a sample of its documents.
    pub fn for_corpus(corpus: &Corpus) -> Result<&'static Self, dsgseg_corpus::Error> {
        Ok(Self::for_shares(&corpus.languages()?))
    }

    /// Reads its description.
    pub fn open(&self) -> Result<SavedModel, Error> {
        let mut saved = SavedModel::open(self.bytes.into(), Path::new("the shipped model"))?;
        saved.checkpoint_config = self.checkpoint_config;
        Ok(saved)
    }

    /// `shares` has the commonest language first.
    fn for_shares(shares: &[(Language, f64)]) -> &'static Self {
        match shares.first() {
            Some(&(language, share)) if language != Language::ENGLISH || share < MOSTLY => {
                &MULTILINGUAL
            }
            _ => &DEEP,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn over_a_fifth_in_other_languages_needs_the_multilingual_model() {
        let (english, german) = (Language::ENGLISH, "de".parse().unwrap());
        assert_eq!(Shipped::for_language(english).name, "dsg-deep");
        assert_eq!(Shipped::for_language(german).name, "dsg-multi");
        assert_eq!(Shipped::for_shares(&[(english, 0.9), (german, 0.1)]).name, "dsg-deep");
        assert_eq!(Shipped::for_shares(&[(english, 0.7), (german, 0.3)]).name, "dsg-multi");
    }
}
