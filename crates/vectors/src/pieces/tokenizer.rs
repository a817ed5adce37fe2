//! BERT's tokenizer, without the offset tracking that makes the general pipeline slow.

use std::collections::BTreeMap;
use std::path::Path;

use dsgseg_fetch::{local_model_file, model_file};
use dsgseg_files::Fingerprint;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tokenizers::models::wordpiece::WordPiece;
use tokenizers::normalizers::BertNormalizer;
use tokenizers::pre_tokenizers::bert::BertPreTokenizer;
use tokenizers::{
    Model, NormalizedString, Normalizer, OffsetReferential, OffsetType, PreTokenizedString,
    PreTokenizer,
};

use crate::{Error, Result};

const WHOLE: &str = "tokenizer.json";
/// Older checkpoints have these two in place of [`WHOLE`].
const VOCABULARY: &str = "vocab.txt";
const OPTIONS: &str = "tokenizer_config.json";

/// Splits text into a BERT-type model's word pieces.
///
/// Text that spells a special token, such as `[SEP]`, is split like any other.
pub struct PieceTokenizer {
    normalizer: BertNormalizer,
    model: WordPiece,
    /// `[UNK]`, `[CLS]` and `[SEP]`.
    special: [u32; 3],
    pieces: usize,
}

/// The parts of `tokenizer.json` that differ between BERT-type models.
#[derive(Deserialize)]
struct Parts {
    model: WordPiece,
    normalizer: BertNormalizer,
}

/// The parts of `tokenizer_config.json` that change a split.
#[derive(Default, Deserialize)]
struct Options {
    do_lower_case: Option<bool>,
    strip_accents: Option<bool>,
    tokenize_chinese_chars: Option<bool>,
}

impl PieceTokenizer {
    /// Loads the tokenizer in a folder or on the hub, downloading it if need be.
    pub fn open(model: &str, cache: &Path) -> Result<Self> {
        let has_only_parts =
            local_model_file(model, WHOLE, cache).is_none() && has_parts(model, cache);
        if has_only_parts {
            return Self::from_parts(model, cache);
        }
        match model_file(model, WHOLE, cache) {
            Ok(path) => Self::new(read_json(&path)?, &path),
            Err(error) if error.is_not_found() => Self::from_parts(model, cache),
            Err(error) => Err(error.into()),
        }
    }

    /// `[CLS]`, the pieces of `text`, then `[SEP]`: at most `limit` in all, and at least those two.
    pub fn sentence(&self, text: &str, limit: usize) -> Vec<u32> {
        let [_, start, end] = self.special;
        let pieces = self.split(text).take(limit.saturating_sub(2));
        [start].into_iter().chain(pieces).chain([end]).collect()
    }

    /// One more than the highest piece's number.
    pub fn pieces(&self) -> usize {
        self.pieces
    }

    /// A digest of everything that decides a split.
    pub fn identity(&self) -> String {
        let mut identity = Fingerprint::new();
        for (token, number) in BTreeMap::from_iter(self.model.get_vocab()) {
            identity.add(token).add(number.to_le_bytes());
        }
        let rules = &self.normalizer;
        let strips_accents = rules.strip_accents.unwrap_or(rules.lowercase);
        let rules = [rules.lowercase, strips_accents, rules.handle_chinese_chars];
        identity.add(rules.map(u8::from)).hex()
    }

    /// A word's pieces: `[UNK]` if it has none.
    pub(crate) fn word(&self, word: &str) -> Vec<u32> {
        let mut pieces: Vec<u32> = self.split(word).collect();
        if pieces.is_empty() {
            pieces.push(self.special[0]);
        }
        pieces
    }

    pub(crate) fn is_local(model: &str, cache: &Path) -> bool {
        local_model_file(model, WHOLE, cache).is_some() || has_parts(model, cache)
    }

    fn from_parts(model: &str, cache: &Path) -> Result<Self> {
        let path = model_file(model, VOCABULARY, cache)?;
        let options: Options = match model_file(model, OPTIONS, cache) {
            Ok(path) => read_json(&path)?,
            Err(error) if error.is_not_found() => Options::default(),
            Err(error) => return Err(error.into()),
        };
        let model = WordPiece::read_bytes(dsgseg_files::read_text(&path)?.as_bytes())
            .and_then(|vocabulary| WordPiece::builder().vocab(vocabulary).build())
            .map_err(|error| Error::malformed(&path, error))?;
        let normalizer = BertNormalizer::new(
            true,
            options.tokenize_chinese_chars.unwrap_or(true),
            options.strip_accents,
            options.do_lower_case.unwrap_or(true),
        );
        Self::new(Parts { model, normalizer }, &path)
    }

    fn new(Parts { model, normalizer }: Parts, path: &Path) -> Result<Self> {
        let number = |token: &str| {
            let missing = || Error::malformed(path, format!("the vocabulary has no {token}"));
            model.token_to_id(token).ok_or_else(missing)
        };
        let special = [number(&model.unk_token)?, number("[CLS]")?, number("[SEP]")?];
        // A repeated line in vocab.txt leaves a gap, so the count of pieces is not enough.
        let highest = model.get_vocab().into_values().max().unwrap_or(0);
        Ok(Self { normalizer, model, special, pieces: highest as usize + 1 })
    }

    /// Lazy, so that a long sentence costs only as much as is kept of it.
    fn split(&self, text: &str) -> impl Iterator<Item = u32> {
        text.split([' ', '\t', '\n', '\r'])
            .flat_map(|chunk| self.clean_words(chunk))
            .flat_map(|word| self.model.tokenize(&word).expect("`new` found [UNK]"))
            .map(|token| token.id)
    }

    /// Normalises text and splits it at spaces and around punctuation.
    fn clean_words(&self, chunk: &str) -> Vec<String> {
        // Nearly every word is plain ASCII, and this is several times as fast.
        if chunk.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            let mut word = chunk.to_owned();
            if self.normalizer.lowercase {
                word.make_ascii_lowercase();
            }
            return vec![word];
        }
        let mut text = NormalizedString::from(chunk);
        (self.normalizer.normalize(&mut text)).expect("BERT's normaliser cannot fail");
        let mut text = PreTokenizedString::from(text.get());
        (BertPreTokenizer.pre_tokenize(&mut text)).expect("BERT's splitter cannot fail");
        let words = text.get_splits(OffsetReferential::Normalized, OffsetType::None);
        words.into_iter().map(|word| word.0.to_owned()).collect()
    }
}

fn has_parts(model: &str, cache: &Path) -> bool {
    [VOCABULARY, OPTIONS].iter().all(|file| local_model_file(model, file, cache).is_some())
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_str(&dsgseg_files::read_text(path)?)
        .map_err(|error| Error::malformed(path, format!("not a WordPiece tokenizer: {error}")))
}
