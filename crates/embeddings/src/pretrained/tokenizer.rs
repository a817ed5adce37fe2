//! From text to the numbers of a model's word pieces.

use std::collections::BTreeMap;
use std::path::Path;

use dsgseg_io::Fingerprint;
use serde::Deserialize;
use tokenizers::models::wordpiece::WordPiece;
use tokenizers::normalizers::BertNormalizer;
use tokenizers::pre_tokenizers::bert::BertPreTokenizer;
use tokenizers::processors::bert::BertProcessing;
use tokenizers::{Model, ModelWrapper, NormalizerWrapper, PreTokenizerWrapper};

use crate::{Error, Result};

/// Splits text into a model's word pieces.
///
/// Text that spells a special token, such as `[SEP]`, is split like any other.
pub struct Tokenizer {
    inner: tokenizers::Tokenizer,
    /// The special tokens before and after a sentence: for BERT, `[CLS]` and `[SEP]`.
    before: Vec<u32>,
    after: Vec<u32>,
    unknown: Option<u32>,
    /// Present for a tokenizer of BERT's kind.
    plain_words: Option<PlainWords>,
}

/// All that BERT's normaliser and pre-tokenizer do to a word of ASCII letters and digits, or to a
/// punctuation mark. Running the two takes several times as long as finding the word's pieces, and
/// most words are of this kind.
#[derive(Clone, Copy)]
enum PlainWords {
    Unchanged,
    Lowercased,
}

impl PlainWords {
    fn of(tokenizer: &tokenizers::Tokenizer) -> Option<Self> {
        // An added token is matched before anything else, unless it cannot occur in such a word.
        let added = tokenizer.get_added_vocabulary().get_vocab();
        let is_apart =
            |token: &String| token.len() > 1 && token.contains(|c: char| c.is_ascii_punctuation());
        if !added.keys().all(is_apart) {
            return None;
        }
        match (tokenizer.get_normalizer()?, tokenizer.get_pre_tokenizer()?) {
            (
                NormalizerWrapper::BertNormalizer(rules),
                PreTokenizerWrapper::BertPreTokenizer(_),
            ) => Some(if rules.lowercase { Self::Lowercased } else { Self::Unchanged }),
            _ => None,
        }
    }
}

/// The parts of `tokenizer_config.json` that change a split.
#[derive(Default, Deserialize)]
struct BertOptions {
    do_lower_case: Option<bool>,
    strip_accents: Option<bool>,
    tokenize_chinese_chars: Option<bool>,
}

impl Tokenizer {
    /// Reads a `tokenizer.json`.
    pub fn from_json(path: &Path) -> Result<Self> {
        let inner = dsgseg_io::read_text(path)?.parse::<tokenizers::Tokenizer>();
        Self::new(inner.map_err(|cause| Error::unparsable(path, "a tokenizer", cause))?, path)
    }

    /// Reads the `vocab.txt`, and any `tokenizer_config.json`, that older BERTs have in its place.
    pub fn from_vocabulary(path: &Path, options: Option<&Path>) -> Result<Self> {
        let options: BertOptions = match options {
            Some(path) => serde_json::from_str(&dsgseg_io::read_text(path)?)
                .map_err(|cause| Error::unparsable(path, "a tokenizer's options", cause))?,
            None => BertOptions::default(),
        };
        let model = WordPiece::read_bytes(dsgseg_io::read_text(path)?.as_bytes())
            .and_then(|vocabulary| WordPiece::builder().vocab(vocabulary).build())
            .map_err(|cause| Error::malformed(path, cause))?;
        let [start, end] = ["[CLS]", "[SEP]"].map(|token| {
            let missing = || Error::malformed(path, format!("the vocabulary has no {token}"));
            model.token_to_id(token).map(|id| (token.to_owned(), id)).ok_or_else(missing)
        });
        let mut inner = tokenizers::Tokenizer::new(model);
        inner.with_normalizer(Some(BertNormalizer::new(
            true,
            options.tokenize_chinese_chars.unwrap_or(true),
            options.strip_accents,
            options.do_lower_case.unwrap_or(true),
        )));
        inner.with_pre_tokenizer(Some(BertPreTokenizer));
        inner.with_post_processor(Some(BertProcessing::new(end?, start?)));
        Self::new(inner, path)
    }

    fn new(mut inner: tokenizers::Tokenizer, path: &Path) -> Result<Self> {
        let malformed = |cause| Error::malformed(path, cause);
        inner.with_padding(None).with_truncation(None).map_err(malformed)?;
        inner.set_encode_special_tokens(true);
        // A rare character shows whether the tokenizer copes with what it does not know.
        let probe = inner.encode_fast("a \u{16a0}", true).map_err(malformed)?;
        let (ids, marks) = (probe.get_ids(), probe.get_special_tokens_mask());
        let start = marks.iter().position(|&mark| mark == 0).unwrap_or(ids.len());
        let end = marks.iter().rposition(|&mark| mark == 0).map_or(start, |last| last + 1);
        let (before, after) = (ids[..start].to_vec(), ids[end..].to_vec());
        let unknown = match inner.get_model() {
            ModelWrapper::WordPiece(model) => model.token_to_id(&model.unk_token),
            _ => inner.token_to_id("<unk>"),
        };
        Ok(Self { plain_words: PlainWords::of(&inner), inner, before, after, unknown })
    }

    /// The pieces of `text` between the model's special tokens, cut to `limit` in all.
    pub fn sentence(&self, text: &str, limit: usize) -> Vec<u32> {
        let added = self.inner.get_added_vocabulary().get_added_tokens_decoder();
        let mut pieces = Vec::new();
        for piece in self.split_start(text, limit) {
            match added.get(&piece) {
                // XLM-R's vocabulary holds its special tokens, so it finds `<s>` as it would a word.
                Some(token) if token.special && text.contains(&token.content) => {
                    let letters = token.content.chars().map(String::from);
                    let id = |letter: String| self.inner.token_to_id(&letter).or(self.unknown);
                    pieces.extend(letters.filter_map(id));
                }
                _ => pieces.push(piece),
            }
        }
        pieces.truncate(limit.saturating_sub(self.added()));
        [self.before.as_slice(), &pieces, &self.after].concat()
    }

    /// A word's pieces, or the unknown token if it has none.
    pub fn word(&self, word: &str) -> Vec<u32> {
        let pieces = self.split_plain_word(word).unwrap_or_else(|| self.split(word));
        if pieces.is_empty() { self.unknown.into_iter().collect() } else { pieces }
    }

    /// Whether a word alone is split otherwise than in running text, unless a space goes before it.
    /// A byte-level tokenizer, such as RoBERTa's, makes that space part of the word's first piece.
    pub fn needs_leading_space(&self) -> bool {
        self.split("a a") != self.split("a").repeat(2)
    }

    /// The same tokenizer, but text that spells a special token is that token, as it is in Python.
    pub fn with_special_tokens(mut self) -> Self {
        self.inner.set_encode_special_tokens(false);
        self
    }

    /// How many tokens `text` has.
    pub fn count(&self, text: &str) -> usize {
        self.split(text).len()
    }

    /// How many bytes of `text` become the unknown token.
    pub fn unknown_bytes(&self, text: &str) -> usize {
        let Ok(found) = self.inner.encode(text, false) else { return 0 };
        let tokens = found.get_ids().iter().zip(found.get_offsets());
        tokens
            .filter(|&(&id, _)| Some(id) == self.unknown)
            .map(|(_, (start, end))| end - start)
            .sum()
    }

    /// How many special tokens the model adds to a text.
    pub fn added(&self) -> usize {
        self.before.len() + self.after.len()
    }

    /// One more than the highest piece's number. Numbers may be skipped, so this is not a count.
    pub fn vocabulary_size(&self) -> usize {
        let added = self.inner.get_added_vocabulary().get_vocab().values().copied();
        let own = self.inner.get_model().get_vocab().into_values();
        own.chain(added).max().map_or(0, |highest| highest as usize + 1)
    }

    /// A digest of everything that decides a split. Run names and saved models hold it.
    pub fn identity(&self) -> String {
        let (mut identity, model) = (Fingerprint::new(), self.inner.get_model());
        let vocabulary: BTreeMap<String, u32> = model.get_vocab().into_iter().collect();
        for (token, number) in vocabulary {
            identity.add(token).add(number.to_le_bytes());
        }
        match (model, self.inner.get_normalizer()) {
            // The same whether a BERT comes with `tokenizer.json` or with `vocab.txt`.
            (ModelWrapper::WordPiece(_), Some(NormalizerWrapper::BertNormalizer(rules))) => {
                let strips_accents = rules.strip_accents.unwrap_or(rules.lowercase);
                identity.add(
                    [rules.lowercase, strips_accents, rules.handle_chinese_chars].map(u8::from),
                )
            }
            (_, normalizer) => {
                let rules = (model, normalizer, self.inner.get_pre_tokenizer());
                identity.add(serde_json::to_vec(&rules).expect("they were read from JSON"))
            }
        }
        .hex()
    }

    /// What [`Self::split`] gives, if the word and the tokenizer allow the shortcut of [`PlainWords`].
    fn split_plain_word(&self, word: &str) -> Option<Vec<u32>> {
        let is_mark = matches!(word.as_bytes(), [byte] if byte.is_ascii_punctuation());
        if word.is_empty() || !(is_mark || word.bytes().all(|byte| byte.is_ascii_alphanumeric())) {
            return None;
        }
        let model = self.inner.get_model();
        let pieces = match self.plain_words? {
            PlainWords::Unchanged => model.tokenize(word),
            PlainWords::Lowercased => model.tokenize(&word.to_ascii_lowercase()),
        };
        Some(pieces.ok()?.iter().map(|piece| piece.id).collect())
    }

    /// What [`Self::split`] gives, but it may stop once it has `limit` pieces. It takes the shortcut of
    /// [`PlainWords`] wherever it can.
    fn split_start(&self, text: &str, limit: usize) -> Vec<u32> {
        // An added token that is looked for could span words or punctuation.
        let added = self.inner.get_added_vocabulary().get_added_tokens_decoder();
        let adds_none =
            self.inner.get_encode_special_tokens() && added.values().all(|token| token.special);
        if self.plain_words.is_none() || !adds_none {
            return self.split(text);
        }
        let mut pieces = Vec::new();
        for mut rest in text.split([' ', '\t', '\n', '\r']) {
            while !rest.is_empty() && pieces.len() < limit {
                // BERT's pre-tokenizer makes a word of each punctuation mark.
                let mark = rest.bytes().position(|byte| byte.is_ascii_punctuation());
                let word;
                (word, rest) = rest.split_at(mark.map_or(rest.len(), |at| at.max(1)));
                pieces.extend(self.split_plain_word(word).unwrap_or_else(|| self.split(word)));
            }
        }
        pieces
    }

    fn split(&self, text: &str) -> Vec<u32> {
        // Only a model that has no unknown token can fail here, and `new` refuses those.
        self.inner
            .encode_fast(text, false)
            .map(|found| found.get_ids().to_vec())
            .unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_sentence_is_split_marked_and_cut_and_a_cased_model_keeps_case() {
        let folder = tempfile::tempdir().unwrap();
        let [vocabulary, options] = ["vocab.txt", "options"].map(|name| folder.path().join(name));
        std::fs::write(&vocabulary, "[UNK]\n[CLS]\n[SEP]\nriver\n##bank\n##s\ncafe").unwrap();
        let uncased = Tokenizer::from_vocabulary(&vocabulary, None).unwrap();
        let text = "Riverbanks,\u{a0}caf\u{e9}\n river";
        assert_eq!(uncased.sentence(text, 99), [1, 3, 4, 5, 0, 6, 3, 2]);
        assert_eq!(uncased.sentence(text, 4), [1, 3, 4, 2]);
        assert_eq!(uncased.sentence("", 4), [1, 2]);

        std::fs::write(&options, r#"{"do_lower_case": false}"#).unwrap();
        let cased = Tokenizer::from_vocabulary(&vocabulary, Some(&options)).unwrap();
        assert_eq!(cased.sentence(text, 99), [1, 0, 0, 0, 3, 2]);
        assert_ne!(cased.identity(), uncased.identity());
    }

    #[test]
    fn the_shortcut_for_plain_words_gives_the_same_pieces() {
        let folder = tempfile::tempdir().unwrap();
        let [vocabulary, options] = ["vocab.txt", "options"].map(|name| folder.path().join(name));
        std::fs::write(&vocabulary, "[UNK]\n[CLS]\n[SEP]\nriver\nRiver\n##bank\n##s\n##1\n_")
            .unwrap();
        for lowercase in [true, false] {
            std::fs::write(&options, format!(r#"{{"do_lower_case": {lowercase}}}"#)).unwrap();
            let mut tokenizer = Tokenizer::from_vocabulary(&vocabulary, Some(&options)).unwrap();
            let long = format!("river{}", "s".repeat(100));
            for word in ["river", "Riverbanks", "RIVER", "river1", "riverx", &long] {
                assert_eq!(tokenizer.split_plain_word(word), Some(tokenizer.split(word)), "{word}");
            }
            for word in ["", "river_bank", "rivér", "river bank"] {
                assert_eq!(tokenizer.split_plain_word(word), None);
            }
            for text in [
                "Riverbanks_river, (RIVERS)...\r\n\triver1  _",
                "river\u{c}bank river\u{a0}river\u{2014}riv\u{e9}r_\u{301}river\u{4e2d}s \u{200b}",
            ] {
                assert_eq!(tokenizer.split_start(text, 99), tokenizer.split(text), "{text}");
            }
            tokenizer.inner.add_tokens(&[tokenizers::AddedToken::from("verb", false)]);
            assert!(PlainWords::of(&tokenizer.inner).is_none());
        }
    }

    #[test]
    fn a_sentencepiece_tokenizer_works_and_its_padding_is_ignored() {
        let pieces =
            ["<s>", "</s>", "<unk>", "▁river", "bank", "▁", "a"].map(|piece| json!([piece, -1.0]));
        let tokenizer = json!({
            "padding": {
                "strategy": { "Fixed": 16 }, "direction": "Right", "pad_id": 0, "pad_type_id": 0,
                "pad_token": "<s>"
            },
            "pre_tokenizer": { "type": "Metaspace", "replacement": "▁", "prepend_scheme": "always" },
            "post_processor": { "type": "BertProcessing", "sep": ["</s>", 1], "cls": ["<s>", 0] },
            "model": { "type": "Unigram", "unk_id": 2, "vocab": pieces }
        });
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, tokenizer.to_string()).unwrap();
        let tokenizer = Tokenizer::from_json(file.path()).unwrap();
        assert_eq!((tokenizer.word("riverbank"), tokenizer.word("")), (vec![3, 4], vec![2]));
        assert_eq!(tokenizer.sentence("river river", 99), [0, 3, 3, 1]);
        assert_eq!(tokenizer.vocabulary_size(), 7);
        assert!(!tokenizer.needs_leading_space());
    }
}
