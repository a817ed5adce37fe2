//! Rough guesses at what a run costs, which decide when it starts.

use dsgseg_models::{EncoderKind, ModelConfig, Settings};

const MB: u64 = 1 << 20;

/// The order in which the rows of one seed start, lowest first. dsg-seg and dsg-seg-plus lead, so
/// that an early table says something. The rest go longest first, so that no core is idle at the end.
pub(super) fn rank(preset: &str, settings: &Settings) -> usize {
    use EncoderKind::{
        Bert, Counts, Graph, Latent, Lstm, SentenceGraphs, SentenceVectors, Transformer, Tree,
        Windows,
    };
    const LONGEST_FIRST: [EncoderKind; 10] = [
        Windows,
        Bert,
        SentenceVectors,
        Transformer,
        Lstm,
        SentenceGraphs,
        Tree,
        Graph,
        Counts,
        Latent,
    ];
    match preset {
        "dsg-seg" => 0,
        "dsg-seg-plus" => 1,
        _ => {
            let encoder = settings.model.encoder();
            let place = LONGEST_FIRST.iter().position(|&kind| Some(kind) == encoder);
            2 + place.unwrap_or(LONGEST_FIRST.len())
        }
    }
}

/// An estimate of a run's peak memory in bytes, for a corpus of `words` words. It errs on the high
/// side of the peaks in the committed Table 5s.
pub(super) fn memory(settings: &Settings, words: usize) -> u64 {
    /// A weight, its gradient, Adam's two moments, the best epoch's copy, and a checkpoint of these
    /// while it is being written.
    const BYTES_A_WEIGHT: u64 = 64;
    if !settings.is_trained() {
        return 100 * MB;
    }
    let vector_width = settings.vector_source().map_or(0, |_| settings.model.vectors.width);
    let bytes_a_word = 100 + vector_width as u64 / 3;
    let kept_words = words.min(dsgseg_train::KEPT_WORDS) as u64;
    500 * MB + bytes_a_word * kept_words + BYTES_A_WEIGHT * weights(&settings.model)
}

/// The number of weights, in those models that have enough of them to matter.
fn weights(model: &ModelConfig) -> u64 {
    if model.encoder() == Some(EncoderKind::Counts) {
        return model.encoders.counts.vocabulary as u64 * 8 * model.head.hidden as u64;
    }
    // Adapters have few weights, but their transformer keeps as many activations as a tuned one.
    match model.bert() {
        Some(bert) if !bert.frozen && bert.layers == 0 => 112_000_000,
        Some(bert) if !bert.frozen => 24_000_000 + 7_000_000 * bert.layers as u64,
        _ => 0,
    }
}
