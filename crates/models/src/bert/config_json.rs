//! Reading a checkpoint's `config.json`. The keys and their defaults are those of `transformers`.

use std::num::NonZeroU16;

use dsgseg_io::Cause;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::shape::{BertShape, Family, LayerAttention, ModernShape};

/// The keys that we read.
#[derive(Deserialize)]
struct ConfigJson {
    vocab_size: Option<usize>,
    max_position_embeddings: Option<NonZeroU16>,
    hidden_size: Option<NonZeroU16>,
    intermediate_size: Option<NonZeroU16>,
    num_hidden_layers: Option<NonZeroU16>,
    num_attention_heads: Option<NonZeroU16>,
    attention_dropout: Option<f64>,

    // BERT and RoBERTa.
    hidden_act: Option<String>,
    position_embedding_type: Option<String>,
    is_decoder: Option<bool>,
    type_vocab_size: Option<NonZeroU16>,
    pad_token_id: Option<i32>,
    layer_norm_eps: Option<f64>,
    hidden_dropout_prob: Option<f64>,
    attention_probs_dropout_prob: Option<f64>,

    // DistilBERT.
    activation: Option<String>,
    dim: Option<NonZeroU16>,
    hidden_dim: Option<NonZeroU16>,
    n_layers: Option<NonZeroU16>,
    n_heads: Option<NonZeroU16>,
    dropout: Option<f64>,

    // ModernBERT. Newer files have the first two keys in place of the next three.
    layer_types: Option<Vec<String>>,
    rope_parameters: Option<RopeParameters>,
    global_attn_every_n_layers: Option<NonZeroU16>,
    global_rope_theta: Option<f64>,
    local_rope_theta: Option<f64>,
    rope_scaling: Option<IgnoredAny>,
    hidden_activation: Option<String>,
    local_attention: Option<NonZeroU16>,
    norm_eps: Option<f64>,
    embedding_dropout: Option<f64>,
    mlp_dropout: Option<f64>,
    norm_bias: Option<bool>,
    attention_bias: Option<bool>,
    mlp_bias: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RopeParameters {
    full_attention: Rope,
    sliding_attention: Rope,
}

#[derive(Default, Deserialize)]
struct Rope {
    rope_type: Option<String>,
    rope_theta: Option<f64>,
}

/// The error names what is wrong, or what asks for something that we cannot compute.
pub(super) fn parse(text: &str) -> Result<BertShape, Cause> {
    // The type is read first, since another architecture may use our keys in other ways.
    let json: Value = serde_json::from_str(text)?;
    let shape_of = match json["model_type"].as_str().unwrap_or("bert") {
        "bert" => ConfigJson::bert,
        "roberta" | "xlm-roberta" => ConfigJson::roberta,
        "distilbert" => ConfigJson::distilbert,
        "modernbert" => ConfigJson::modernbert,
        other => {
            let known = "`bert`, `roberta`, `xlm-roberta`, `distilbert` and `modernbert`";
            return Err(format!("model_type is `{other}`, and only {known} are supported").into());
        }
    };
    let shape = shape_of(serde_path_to_error::deserialize(json)?)?;
    // Rotary positions turn a head's values in pairs.
    let pair = if matches!(shape.family, Family::ModernBert(_)) { 2 } else { 1 };
    if !shape.hidden_size.is_multiple_of(pair * shape.heads) {
        let (heads, width) = (shape.heads, shape.hidden_size);
        return Err(format!("{heads} heads do not divide the width {width}").into());
    }
    if shape.max_tokens() < 3 {
        return Err("max_position_embeddings leaves no room for a word".into());
    }
    Ok(shape)
}

impl ConfigJson {
    fn bert(self) -> Result<BertShape, String> {
        require("hidden_act", self.hidden_act, "gelu")?;
        require("position_embedding_type", self.position_embedding_type, "absolute")?;
        if self.is_decoder == Some(true) {
            return Err("is_decoder is true, and only false is supported".into());
        }
        Ok(BertShape {
            family: Family::Bert { token_types: size(self.type_vocab_size, 2) },
            vocab_size: self.vocab_size.unwrap_or(30_522),
            positions: size(self.max_position_embeddings, 512),
            hidden_size: size(self.hidden_size, 768),
            intermediate_size: size(self.intermediate_size, 3072),
            layers: size(self.num_hidden_layers, 12),
            heads: size(self.num_attention_heads, 12),
            norm_epsilon: self.layer_norm_eps.unwrap_or(1e-12) as f32,
            hidden_dropout: dropout(self.hidden_dropout_prob, 0.1)?,
            attention_dropout: dropout(self.attention_probs_dropout_prob, 0.1)?,
        })
    }

    fn roberta(self) -> Result<BertShape, String> {
        let family = Family::Roberta {
            token_types: size(self.type_vocab_size, 2),
            first_position: self.pad_token_id.unwrap_or(1).max(0) as usize + 1,
        };
        Ok(BertShape { family, vocab_size: self.vocab_size.unwrap_or(50_265), ..self.bert()? })
    }

    fn distilbert(self) -> Result<BertShape, String> {
        require("activation", self.activation, "gelu")?;
        Ok(BertShape {
            family: Family::DistilBert,
            vocab_size: self.vocab_size.unwrap_or(30_522),
            positions: size(self.max_position_embeddings, 512),
            hidden_size: size(self.dim, 768),
            intermediate_size: size(self.hidden_dim, 3072),
            layers: size(self.n_layers, 6),
            heads: size(self.n_heads, 12),
            norm_epsilon: 1e-12,
            hidden_dropout: dropout(self.dropout, 0.1)?,
            attention_dropout: dropout(self.attention_dropout, 0.1)?,
        })
    }

    fn modernbert(self) -> Result<BertShape, String> {
        require("hidden_activation", self.hidden_activation, "gelu")?;
        if self.rope_scaling.is_some() {
            return Err("rope_scaling is not supported".into());
        }
        let RopeParameters { full_attention: full, sliding_attention: sliding } =
            self.rope_parameters.unwrap_or_default();
        require("rope_type", full.rope_type, "default")?;
        require("rope_type", sliding.rope_type, "default")?;
        let global = LayerAttention {
            reach: None,
            rotary_base: full.rope_theta.or(self.global_rope_theta).unwrap_or(160_000.0),
        };
        let local = LayerAttention {
            reach: Some(size(self.local_attention, 128) / 2),
            rotary_base: sliding.rope_theta.or(self.local_rope_theta).unwrap_or(10_000.0),
        };

        let layers = size(self.num_hidden_layers, 22);
        let period = size(self.global_attn_every_n_layers, 3);
        let types = self.layer_types.unwrap_or_default();
        let mut attention = Vec::new();
        for layer in 0..layers {
            let is_global = match types.get(layer).map(String::as_str) {
                Some("full_attention") => true,
                Some("sliding_attention") => false,
                None if types.is_empty() => layer.is_multiple_of(period),
                _ => return Err(format!("layer_types has no known type for layer {layer}")),
            };
            attention.push(if is_global { global } else { local });
        }
        Ok(BertShape {
            family: Family::ModernBert(ModernShape {
                attention,
                embedding_dropout: dropout(self.embedding_dropout, 0.0)?,
                norm_bias: self.norm_bias.unwrap_or(false),
                attention_bias: self.attention_bias.unwrap_or(false),
                mlp_bias: self.mlp_bias.unwrap_or(false),
            }),
            vocab_size: self.vocab_size.unwrap_or(50_368),
            positions: size(self.max_position_embeddings, 8192),
            hidden_size: size(self.hidden_size, 768),
            intermediate_size: size(self.intermediate_size, 1152),
            layers,
            heads: size(self.num_attention_heads, 12),
            norm_epsilon: self.norm_eps.unwrap_or(1e-5) as f32,
            hidden_dropout: dropout(self.mlp_dropout, 0.0)?,
            attention_dropout: dropout(self.attention_dropout, 0.0)?,
        })
    }
}

/// Refuses any value but this one, which is also the default.
fn require(key: &str, found: Option<String>, only: &str) -> Result<(), String> {
    match found {
        Some(found) if found != only => {
            Err(format!("{key} is {found:?}, and only {only:?} is supported"))
        }
        _ => Ok(()),
    }
}

fn size(found: Option<NonZeroU16>, default: usize) -> usize {
    found.map_or(default, |size| size.get().into())
}

fn dropout(found: Option<f64>, default: f64) -> Result<f64, String> {
    match found.unwrap_or(default) {
        rate if (0.0..1.0).contains(&rate) => Ok(rate),
        rate => Err(format!("a dropout must be at least 0 and below 1, not {rate}")),
    }
}
