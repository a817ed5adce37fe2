//! Counting tokens as an embedding or language model does.

use std::path::Path;

use dsgseg_embeddings::pretrained::Tokenizer;
use tiktoken_rs::CoreBPE;

use crate::Error;

/// Longer text is counted in parts, because a tokenizer takes a hundred bytes of memory for each.
const AT_ONCE: usize = 1 << 17;

pub(crate) enum TokenCounter {
    HuggingFace(Box<Tokenizer>),
    Tiktoken(&'static CoreBPE),
}

impl TokenCounter {
    pub(crate) fn open(name: &str, cache: &Path) -> Result<Self, Error> {
        let tokenizer = match name {
            "o200k_base" => return Ok(Self::Tiktoken(tiktoken_rs::o200k_base_singleton())),
            "cl100k_base" => return Ok(Self::Tiktoken(tiktoken_rs::cl100k_base_singleton())),
            "p50k_base" => return Ok(Self::Tiktoken(tiktoken_rs::p50k_base_singleton())),
            "r50k_base" => return Ok(Self::Tiktoken(tiktoken_rs::r50k_base_singleton())),
            _ if name.ends_with(".json") => {
                Tokenizer::from_json(name.as_ref()).map_err(|error| error.to_string())
            }
            _ => dsgseg_embeddings::hub::tokenizer(name, cache).map_err(|error| error.to_string()),
        };
        let tokenizer = tokenizer.map_err(|cause| {
            Error::Tokenizer(format!(
                "cannot count tokens with `{name}`: {cause}. The tiktoken encodings o200k_base, \
                 cl100k_base, p50k_base and r50k_base need no download"
            ))
        })?;
        Ok(Self::HuggingFace(tokenizer.with_special_tokens().into()))
    }

    /// The tokens of `text` alone.
    pub(crate) fn count(&self, mut text: &str) -> usize {
        let mut count = 0;
        while !text.is_empty() {
            // No token spans the start of a word's space.
            let end = text.floor_char_boundary(AT_ONCE);
            let space = text[..end].rfind(' ').filter(|&at| at > AT_ONCE / 2 && end < text.len());
            let part;
            (part, text) = text.split_at(space.unwrap_or(end));
            count += match self {
                Self::HuggingFace(tokenizer) => tokenizer.count(part),
                Self::Tiktoken(encoding) => encoding.encode_ordinary(part).len(),
            };
        }
        count
    }

    /// Whether `text`, which has this many `tokens`, has so few because much of it is unknown.
    pub(crate) fn cannot_read(&self, text: &str, tokens: Option<usize>) -> bool {
        /// A known token seldom has more bytes, so a text of shorter ones is not tokenized again.
        const LONG_TOKEN: usize = 8;
        let (Self::HuggingFace(tokenizer), Some(tokens)) = (self, tokens) else { return false };
        let start = &text[..text.floor_char_boundary(AT_ONCE)];
        !start.is_ascii()
            && text.len() > LONG_TOKEN * tokens.saturating_sub(self.added())
            && 4 * tokenizer.unknown_bytes(start) > start.len()
    }

    /// The special tokens that the model adds to any text.
    pub(crate) fn added(&self) -> usize {
        match self {
            Self::HuggingFace(tokenizer) => tokenizer.added(),
            Self::Tiktoken(_) => 0,
        }
    }
}
