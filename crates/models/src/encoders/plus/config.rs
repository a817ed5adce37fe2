//! The `plus.*` settings.

use burn::config::Config;
use garde::Validate;

/// The width of each encoder that dsg-seg-plus adds. A width of zero leaves the encoder out.
#[derive(Config, Debug, PartialEq, Validate)]
pub struct PlusConfig {
    /// Lexical cohesion across the gap.
    #[config(default = 0)]
    #[garde(range(max = 4096))]
    pub cohesion: usize,
    /// The sentence's first two words.
    #[config(default = 0)]
    #[garde(range(max = 4096))]
    pub cue_words: usize,
    /// The maximum over the words of a ReLU layer.
    #[config(default = 0)]
    #[garde(range(max = 4096))]
    pub pooled_words: usize,
    /// The dropout rate on the vectors of cue words and pooled words.
    #[config(default = 0.3)]
    #[garde(range(min = 0.0, max = 0.99))]
    pub dropout: f64,
    /// Cohesion keeps the counts of only this many of the commonest terms; 0 keeps all.
    #[config(default = 0)]
    #[garde(range(max = 100_000_000))]
    pub terms: usize,
    /// Whether cohesion also has blocks of 40 sentences, each gap's standing among its neighbours, the
    /// document's length and the gap's place in it.
    #[config(default = false)]
    #[garde(skip)]
    pub long_range: bool,
}

impl PlusConfig {
    pub(crate) fn adds_an_encoder(&self) -> bool {
        self.cohesion > 0 || self.cue_words > 0 || self.pooled_words > 0
    }

    /// How many terms need a count from the training documents.
    pub(crate) fn terms_needed(&self) -> usize {
        match (self.cohesion, self.terms) {
            (0, _) => 0,
            (_, 0) => usize::MAX,
            (_, terms) => terms,
        }
    }

    /// Whether `key` is one of these settings, and can change the model.
    pub(crate) fn uses(&self, key: &str) -> bool {
        match key {
            "plus.terms" | "plus.long_range" => self.cohesion > 0,
            "plus.dropout" => self.cue_words > 0 || self.pooled_words > 0,
            _ => key.starts_with("plus."),
        }
    }
}
