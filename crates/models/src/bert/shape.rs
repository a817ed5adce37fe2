//! A checkpoint's architecture and sizes.

/// What the architectures have in common.
#[derive(Clone, Debug)]
pub(crate) struct BertShape {
    pub(super) family: Family,
    /// The number of word pieces.
    pub(super) vocab_size: usize,
    /// The number of positions, with any that RoBERTa skips.
    pub(super) positions: usize,
    /// The width of a state.
    pub(crate) hidden_size: usize,
    /// The width of the feed-forward network.
    pub(super) intermediate_size: usize,
    pub(super) layers: usize,
    pub(super) heads: usize,
    pub(super) norm_epsilon: f32,
    pub(super) hidden_dropout: f64,
    pub(super) attention_dropout: f64,
}

/// What sets each architecture apart.
#[derive(Clone, Debug)]
pub(super) enum Family {
    Bert {
        token_types: usize,
    },
    /// BERT, with positions that count from just after the padding token's number. XLM-R is the same.
    Roberta {
        token_types: usize,
        first_position: usize,
    },
    /// BERT with no token types, and with other names for its tensors.
    DistilBert,
    ModernBert(ModernShape),
}

#[derive(Clone, Debug)]
pub(super) struct ModernShape {
    pub(super) attention: Vec<LayerAttention>,
    pub(super) embedding_dropout: f64,
    pub(super) norm_bias: bool,
    pub(super) attention_bias: bool,
    pub(super) mlp_bias: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct LayerAttention {
    /// How far the layer attends, if not over the whole sequence.
    pub(super) reach: Option<usize>,
    pub(super) rotary_base: f64,
}

impl BertShape {
    /// The values that change the states. Saved models hold a digest of this, so it must not change.
    pub(super) fn identity(&self) -> String {
        let sizes = [
            self.vocab_size,
            self.positions,
            self.hidden_size,
            self.intermediate_size,
            self.layers,
            self.heads,
            self.norm_epsilon.to_bits() as usize,
        ];
        let mut identity = sizes.map(|size| size.to_string()).join(" ");
        match &self.family {
            Family::Bert { .. } => {}
            Family::Roberta { first_position, .. } => {
                identity += &format!(" from {first_position}")
            }
            Family::DistilBert => identity += " distilbert",
            Family::ModernBert(modern) => {
                for layer in &modern.attention[..self.layers] {
                    identity += &format!(" {}:{}", layer.reach.unwrap_or(0), layer.rotary_base);
                }
            }
        }
        identity
    }

    /// The position of a sequence's first token.
    pub(super) fn first_position(&self) -> usize {
        match self.family {
            Family::Roberta { first_position, .. } => first_position,
            _ => 0,
        }
    }

    /// The number of token types, if the family has them.
    pub(super) fn token_types(&self) -> Option<usize> {
        match self.family {
            Family::Bert { token_types } | Family::Roberta { token_types, .. } => Some(token_types),
            Family::DistilBert | Family::ModernBert(_) => None,
        }
    }

    /// The most tokens in a sequence.
    pub(crate) fn max_tokens(&self) -> usize {
        self.positions.saturating_sub(self.first_position())
    }

    /// The number of states that a token has: its embedding, and then one after each layer.
    pub(crate) fn depth(&self) -> usize {
        1 + self.layers
    }

    /// The width of a sentence's pooled states, side by side.
    pub(crate) fn state_width(&self) -> usize {
        self.depth() * self.hidden_size
    }
}
