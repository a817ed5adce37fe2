//! Rough guesses at what a run costs, which decide when it starts.

use dsgseg_models::Settings;

const MB: u64 = 1 << 20;

/// The order in which the rows of one seed start, lowest first. dsg-seg and dsg-seg-plus lead, so
/// that an early table says something. The rest go longest first, so that no core is idle at the end.
pub(super) fn rank(preset: &str, settings: &Settings) -> usize {
    const ORDER: [&str; 11] = [
        "dsg-seg",
        "dsg-seg-plus",
        "windows",
        "bert",
        "transformer",
        "lstm",
        "sentence-graphs",
        "tree",
        "graph",
        "counts",
        "latent",
    ];
    let settings = settings.effective();
    let is_row = |name: &&str| *name == preset || settings["encoder"] == *name;
    ORDER.iter().position(is_row).unwrap_or(ORDER.len())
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
    let settings = settings.effective();
    let number = |key: &str| settings.get(key).and_then(|value| value.as_u64()).unwrap_or(0);
    // Adapters have few weights, but their transformer keeps as many activations as a tuned one.
    let is_tuned = settings["encoder"] == "windows"
        || settings.get("bert.frozen").is_some_and(|frozen| frozen == false);
    // The other encoders have too few weights to matter.
    let weights = match number("bert.layers") {
        0 if is_tuned => 112_000_000,
        layers if is_tuned => 24_000_000 + 7_000_000 * layers,
        _ if settings["encoder"] == "counts" => {
            number("counts.vocabulary") * 8 * number("head.hidden")
        }
        _ => 0,
    };
    500 * MB
        + (100 + number("vectors.width") / 3) * words.min(dsgseg_train::KEPT_WORDS) as u64
        + BYTES_A_WEIGHT * weights
}
