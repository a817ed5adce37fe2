//! Reading a checkpoint's `config.json`.
//!
//! The keys and their defaults are those of `transformers`. The file's other keys are ignored.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::shape::{BertShape, Family, ModernShape};

/// The error names the key that is wrong, or that asks for something that we cannot compute.
pub(super) fn parse(json: &str) -> Result<BertShape, String> {
    let keys = Keys(serde_json::from_str(json).map_err(|error| error.to_string())?);
    let shape = match keys.get("model_type", "bert".to_owned())?.as_str() {
        "bert" => keys.bert(false)?,
        "roberta" | "xlm-roberta" => keys.bert(true)?,
        "distilbert" => keys.distilbert()?,
        "modernbert" => keys.modernbert()?,
        other => {
            return Err(format!(
                "model_type is `{other}`, and only `bert`, `roberta`, `xlm-roberta`, \
                     `distilbert` and `modernbert` are supported"
            ));
        }
    };
    // Rotary positions turn a head's values in pairs.
    let pair = if matches!(shape.family, Family::ModernBert(_)) { 2 } else { 1 };
    if !shape.hidden_size.is_multiple_of(pair * shape.heads) {
        return Err(format!("{} heads do not divide the width {}", shape.heads, shape.hidden_size));
    }
    if shape.max_tokens() < 3 {
        return Err("max_position_embeddings leaves no room for a word".into());
    }
    Ok(shape)
}

struct Keys(serde_json::Map<String, Value>);

impl Keys {
    fn bert(&self, is_roberta: bool) -> Result<BertShape, String> {
        self.require("hidden_act", "gelu")?;
        self.require("position_embedding_type", "absolute")?;
        self.require("is_decoder", false)?;
        let token_types = self.size("type_vocab_size", 2, 256)?;
        let family = if is_roberta {
            let first_position = usize::from(self.get::<u16>("pad_token_id", 1)?) + 1;
            Family::Roberta { token_types, first_position }
        } else {
            Family::Bert { token_types }
        };
        Ok(BertShape {
            family,
            vocab_size: self.size(
                "vocab_size",
                if is_roberta { 50_265 } else { 30_522 },
                10_000_000,
            )?,
            positions: self.size("max_position_embeddings", 512, 65_536)?,
            hidden_size: self.size("hidden_size", 768, 16_384)?,
            intermediate_size: self.size("intermediate_size", 3072, 65_536)?,
            layers: self.size("num_hidden_layers", 12, 256)?,
            heads: self.size("num_attention_heads", 12, 1024)?,
            norm_epsilon: self.fraction("layer_norm_eps", 1e-12)? as f32,
            hidden_dropout: self.fraction("hidden_dropout_prob", 0.1)?,
            attention_dropout: self.fraction("attention_probs_dropout_prob", 0.1)?,
        })
    }

    fn distilbert(&self) -> Result<BertShape, String> {
        self.require("activation", "gelu")?;
        Ok(BertShape {
            family: Family::DistilBert,
            vocab_size: self.size("vocab_size", 30_522, 10_000_000)?,
            positions: self.size("max_position_embeddings", 512, 65_536)?,
            hidden_size: self.size("dim", 768, 16_384)?,
            intermediate_size: self.size("hidden_dim", 3072, 65_536)?,
            layers: self.size("n_layers", 6, 256)?,
            heads: self.size("n_heads", 12, 1024)?,
            norm_epsilon: 1e-12,
            hidden_dropout: self.fraction("dropout", 0.1)?,
            attention_dropout: self.fraction("attention_dropout", 0.1)?,
        })
    }

    fn modernbert(&self) -> Result<BertShape, String> {
        self.require("hidden_activation", "gelu")?;
        self.require("rope_scaling", Value::Null)?;
        let layers = self.size("num_hidden_layers", 22, 256)?;
        let reach = self.size("local_attention", 128, 65_536)? / 2;
        let global = (None, self.rotary_base("full_attention", "global_rope_theta", 160_000.0)?);
        let local =
            (Some(reach), self.rotary_base("sliding_attention", "local_rope_theta", 10_000.0)?);
        // Newer files list each layer's type, and older ones say how often a layer is global.
        let period = self.size("global_attn_every_n_layers", 3, 256)?;
        let types: Vec<String> = self.get("layer_types", Vec::new())?;
        let mut attention = Vec::new();
        for layer in 0..layers {
            attention.push(match types.get(layer).map(String::as_str) {
                Some("full_attention") => global,
                Some("sliding_attention") => local,
                None if types.is_empty() => {
                    if layer % period == 0 {
                        global
                    } else {
                        local
                    }
                }
                _ => return Err(format!("layer_types has no known type for layer {layer}")),
            });
        }
        Ok(BertShape {
            family: Family::ModernBert(ModernShape {
                attention,
                embedding_dropout: self.fraction("embedding_dropout", 0.0)?,
                norm_bias: self.get("norm_bias", false)?,
                attention_bias: self.get("attention_bias", false)?,
                mlp_bias: self.get("mlp_bias", false)?,
            }),
            vocab_size: self.size("vocab_size", 50_368, 10_000_000)?,
            positions: self.size("max_position_embeddings", 8192, 65_536)?,
            hidden_size: self.size("hidden_size", 768, 16_384)?,
            intermediate_size: self.size("intermediate_size", 1152, 65_536)?,
            layers,
            heads: self.size("num_attention_heads", 12, 1024)?,
            norm_epsilon: self.fraction("norm_eps", 1e-5)? as f32,
            hidden_dropout: self.fraction("mlp_dropout", 0.0)?,
            attention_dropout: self.fraction("attention_dropout", 0.0)?,
        })
    }

    /// Newer files have it under `rope_parameters`, and older ones under `old_key`.
    fn rotary_base(&self, layer_type: &str, old_key: &str, default: f64) -> Result<f64, String> {
        let all = Keys(self.get("rope_parameters", Default::default())?);
        let own = Keys(all.get(layer_type, Default::default())?);
        own.require("rope_type", "default")?;
        let base = own.get("rope_theta", self.get(old_key, default)?)?;
        if base >= 1.0 {
            Ok(base)
        } else {
            Err(format!("rope_theta must be at least 1, not {base}"))
        }
    }

    fn get<T: DeserializeOwned>(&self, key: &str, default: T) -> Result<T, String> {
        match self.0.get(key) {
            None | Some(Value::Null) => Ok(default),
            Some(value) => T::deserialize(value).map_err(|error| format!("{key}: {error}")),
        }
    }

    fn size(&self, key: &str, default: usize, most: usize) -> Result<usize, String> {
        match self.get(key, default)? {
            size if (1..=most).contains(&size) => Ok(size),
            size => Err(format!("{key} must be from 1 to {most}, not {size}")),
        }
    }

    fn fraction(&self, key: &str, default: f64) -> Result<f64, String> {
        match self.get(key, default)? {
            value if (0.0..1.0).contains(&value) => Ok(value),
            value => Err(format!("{key} must be at least 0 and below 1, not {value}")),
        }
    }

    /// Refuses any value but this one, which is also the default.
    fn require(&self, key: &str, only: impl Into<Value>) -> Result<(), String> {
        let only = only.into();
        match self.get(key, only.clone())? {
            found if found == only => Ok(()),
            found => Err(format!("{key} is {found}, and only {only} is supported")),
        }
    }
}
