//! Running a network on prepared documents.

use burn::tensor::Tensor;
use dsgseg_kernels::download;

use crate::heads::TopicPrediction;
use crate::inputs::Lexicon;
use crate::layers::SeededDropout;
use crate::network::{Example, Network};
use crate::pipeline::Prepared;

/// A batch for scoring ends once it has this many words, which bounds its memory.
const BATCH_WORDS: usize = 48_000;

/// A model's output for each of a document's n − 1 gaps, before any cut is chosen.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GapScores {
    /// The probability of a boundary at each gap.
    pub probabilities: Vec<f32>,
    /// The topic of the sentence before each gap. It is empty for a model with no topic head.
    pub topics: Vec<TopicPrediction>,
}

/// The scores of each prepared document.
pub(super) fn score_documents(
    network: &Network,
    prepared: &Prepared,
    lexicon: &Lexicon,
) -> Vec<GapScores> {
    let all = score_batches(network, batches(&prepared.examples), lexicon);
    let (mut probabilities, mut topics) = (all.probabilities.into_iter(), all.topics.into_iter());
    let mut documents = Vec::new();
    for &gaps in &prepared.gaps {
        documents.push(GapScores {
            probabilities: probabilities.by_ref().take(gaps).collect(),
            topics: topics.by_ref().take(gaps).collect(),
        });
    }
    documents
}

fn batches(examples: &[Example]) -> Vec<&[Example]> {
    let mut batches = Vec::new();
    let (mut start, mut words) = (0, 0);
    for (index, example) in examples.iter().enumerate() {
        words += example.words();
        if words >= BATCH_WORDS || index + 1 == examples.len() {
            batches.push(&examples[start..=index]);
            (start, words) = (index + 1, 0);
        }
    }
    batches
}

/// The scores of every gap in the batches, one example after another.
pub fn score_batches<'a>(
    network: &Network,
    batches: impl IntoIterator<Item = impl IntoIterator<Item = &'a Example>>,
    lexicon: &Lexicon,
) -> GapScores {
    let mut scores = GapScores::default();
    let mut boundary_logits = Vec::new();
    for batch in batches {
        let examples: Vec<&Example> = batch.into_iter().collect();
        let states =
            network.forward(network.collate(&examples, lexicon), &mut SeededDropout::off());
        boundary_logits.push(network.boundary_logits(&states));
        // Topic logits have a column for each label. That is too much to keep for a whole corpus, so
        // they are downloaded batch by batch.
        if let Some(logits) = network.topic_logits(&states).map(download) {
            let mut first = 0;
            for example in examples {
                for row in first..first + example.sentences() - 1 {
                    scores.topics.push(TopicPrediction::of(logits.row(row)));
                }
                first += example.sentences();
            }
        }
    }
    scores.probabilities = boundary_probabilities(boundary_logits);
    scores
}

/// The probability of a boundary at each gap, from the logits of many batches. Those stay on the device
/// until now, because a download waits for the GPU, when the host could be queueing the next batch.
pub fn boundary_probabilities(batches: Vec<Tensor<2>>) -> Vec<f32> {
    let mut probabilities = Vec::new();
    for logits in batches {
        for pair in download(logits).values().chunks(2) {
            // The softmax of two logits.
            probabilities.push(1.0 / (1.0 + (pair[0] - pair[1]).exp()));
        }
    }
    probabilities
}
