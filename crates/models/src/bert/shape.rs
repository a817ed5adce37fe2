//! The sizes of a BERT checkpoint.

use serde::Deserialize;

/// What a checkpoint's `config.json` says, with the names and defaults of `transformers`. The file's
/// many other keys are ignored.
#[derive(Clone, Debug, Deserialize)]
#[serde(default)]
pub(crate) struct BertShape {
    /// The number of word pieces.
    pub(crate) vocab_size: usize,
    /// The most pieces in a sentence.
    pub(crate) max_position_embeddings: usize,
    /// The width of a state.
    pub(crate) hidden_size: usize,
    pub(crate) intermediate_size: usize,
    pub(crate) num_hidden_layers: usize,
    pub(crate) num_attention_heads: usize,
    pub(crate) type_vocab_size: usize,
    pub(crate) layer_norm_eps: f32,
    pub(crate) hidden_dropout_prob: f64,
    pub(crate) attention_probs_dropout_prob: f64,
    pub(crate) model_type: String,
    pub(crate) hidden_act: String,
    pub(crate) position_embedding_type: String,
    pub(crate) is_decoder: bool,
}

impl Default for BertShape {
    fn default() -> Self {
        Self {
            vocab_size: 30_522,
            max_position_embeddings: 512,
            hidden_size: 768,
            intermediate_size: 3072,
            num_hidden_layers: 12,
            num_attention_heads: 12,
            type_vocab_size: 2,
            layer_norm_eps: 1e-12,
            hidden_dropout_prob: 0.1,
            attention_probs_dropout_prob: 0.1,
            model_type: "bert".into(),
            hidden_act: "gelu".into(),
            position_embedding_type: "absolute".into(),
            is_decoder: false,
        }
    }
}

impl BertShape {
    /// Says which key, if any, asks for something other than BERT or is out of range.
    pub(crate) fn check(&self) -> Result<(), String> {
        for (key, found, expected) in [
            ("model_type", self.model_type.as_str(), "bert"),
            ("hidden_act", &self.hidden_act, "gelu"),
            ("position_embedding_type", &self.position_embedding_type, "absolute"),
            ("is_decoder", &self.is_decoder.to_string(), "false"),
        ] {
            if found != expected {
                return Err(format!("{key} is `{found}`, and only `{expected}` is supported"));
            }
        }
        for (key, found, range) in [
            ("vocab_size", self.vocab_size, 1..=10_000_000),
            ("max_position_embeddings", self.max_position_embeddings, 3..=65_536),
            ("hidden_size", self.hidden_size, 1..=16_384),
            ("intermediate_size", self.intermediate_size, 1..=65_536),
            ("num_hidden_layers", self.num_hidden_layers, 1..=256),
            ("type_vocab_size", self.type_vocab_size, 1..=256),
        ] {
            if !range.contains(&found) {
                let (least, most) = range.into_inner();
                return Err(format!("{key} must be from {least} to {most}, not {found}"));
            }
        }
        for (key, found) in [
            ("layer_norm_eps", self.layer_norm_eps.into()),
            ("hidden_dropout_prob", self.hidden_dropout_prob),
            ("attention_probs_dropout_prob", self.attention_probs_dropout_prob),
        ] {
            if !(0.0..1.0).contains(&found) {
                return Err(format!("{key} must be at least 0 and below 1, not {found}"));
            }
        }
        match self.hidden_size.is_multiple_of(self.num_attention_heads) {
            true => Ok(()),
            false => Err("num_attention_heads does not divide hidden_size".into()),
        }
    }

    /// The values that change the states. Saved models hold a digest of this, so it cannot change.
    pub(crate) fn identity(&self) -> String {
        let sizes = [
            self.vocab_size,
            self.max_position_embeddings,
            self.hidden_size,
            self.intermediate_size,
            self.num_hidden_layers,
            self.num_attention_heads,
            self.layer_norm_eps.to_bits() as usize,
        ];
        sizes.map(|size| size.to_string()).join(" ")
    }

    /// The same model without its later layers. Zero keeps them all.
    pub(crate) fn first_layers(mut self, layers: usize) -> Self {
        if layers > 0 {
            self.num_hidden_layers = self.num_hidden_layers.min(layers);
        }
        self
    }

    /// Numbers in one sentence's pooled states.
    pub(crate) fn state_width(&self) -> usize {
        self.depth() * self.hidden_size
    }

    /// States of a token: its embedding, then one for each layer.
    pub(crate) fn depth(&self) -> usize {
        1 + self.num_hidden_layers
    }
}
