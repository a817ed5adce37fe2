//! The `segment.*` settings.

use burn::config::Config;
use dsgseg_metrics::decode::CutRule;
use garde::Validate;

/// The window of a model that was trained on whole documents.
const USUAL_WINDOW: usize = 200;
/// A window has 20 sentences of context on each side, so a shorter one would be mostly overlap.
const SHORTEST_WINDOW: usize = 60;
const LONGEST_WINDOW: usize = 2000;

/// How the `segment` command and the library use a trained model. Neither training nor an
/// experiment's tables read these. `docs/method.md` shows how the defaults were chosen.
#[derive(Config, Debug, PartialEq, Validate)]
pub struct SegmentConfig {
    /// A longer text is read in overlapping windows of this many sentences. With 0 they are as long
    /// as the chunks that the model was trained on.
    #[config(default = 0)]
    #[garde(custom(is_a_window))]
    pub window: usize,
    /// With no threshold, the number of cuts is this share of the sum of the probabilities.
    #[config(default = 0.6)]
    #[garde(range(min = 0.0, max = 10.0))]
    pub share: f64,
    /// With no threshold, doubtful cuts are at least this share of a mean segment apart.
    #[config(default = 0.1)]
    #[garde(range(min = 0.0, max = 1.0))]
    pub spacing: f64,
}

impl SegmentConfig {
    /// The rule for a model with no threshold.
    pub fn cut_rule(&self) -> CutRule {
        CutRule { share: self.share, spacing: self.spacing }
    }

    /// The window of a model that has this `head.max_sentences`.
    pub(super) fn window_for(&self, max_sentences: usize) -> usize {
        if self.window > 0 {
            self.window
        } else if max_sentences > 0 {
            max_sentences.clamp(SHORTEST_WINDOW, LONGEST_WINDOW)
        } else {
            USUAL_WINDOW
        }
    }
}

fn is_a_window(&window: &usize, (): &()) -> garde::Result {
    if window == 0 || (SHORTEST_WINDOW..=LONGEST_WINDOW).contains(&window) {
        return Ok(());
    }
    Err(garde::Error::new(format!("neither 0 nor from {SHORTEST_WINDOW} to {LONGEST_WINDOW}")))
}
