//! Running a network on prepared documents.

use std::ops::Range;

use burn::tensor::Tensor;
use dsgseg_corpus::DEFAULT_LEVEL;
use dsgseg_kernels::download;

use crate::heads::{SentenceStates, TopicPrediction};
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
    /// The probability of a boundary of any level, which is never the lower of the two. It is empty for
    /// a model with no head for subsections.
    pub subsections: Vec<f32>,
    /// The topic of the sentence before each gap. It is empty for a model with no topic head.
    pub topics: Vec<TopicPrediction>,
}

impl GapScores {
    /// The scores of a model that has one head.
    pub fn plain(probabilities: Vec<f32>) -> Self {
        Self { probabilities, ..Self::default() }
    }

    /// The probabilities for a reference that cuts at headings down to this level.
    pub fn at_level(&self, level: u32) -> &[f32] {
        if level > DEFAULT_LEVEL && !self.subsections.is_empty() {
            &self.subsections
        } else {
            &self.probabilities
        }
    }

    /// The scores of some of the gaps.
    pub fn part(&self, gaps: Range<usize>) -> Self {
        Self {
            probabilities: self.probabilities[gaps.clone()].to_vec(),
            subsections: self.subsections.get(gaps.clone()).unwrap_or_default().to_vec(),
            topics: self.topics.get(gaps).unwrap_or_default().to_vec(),
        }
    }

    /// Adds the scores of the gaps that come next.
    pub fn append(&mut self, mut next: Self) {
        self.probabilities.append(&mut next.probabilities);
        self.subsections.append(&mut next.subsections);
        self.topics.append(&mut next.topics);
    }
}

/// The scores of each prepared document.
pub(super) fn score_documents(
    network: &Network,
    prepared: &Prepared,
    lexicon: &Lexicon,
) -> Vec<GapScores> {
    let all = score_batches(network, batches(&prepared.examples), lexicon);
    let (mut documents, mut first) = (Vec::new(), 0);
    for &gaps in &prepared.gaps {
        documents.push(all.part(first..first + gaps));
        first += gaps;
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
    let (mut logits, mut topics) = (GapLogits::default(), Vec::new());
    for batch in batches {
        let examples: Vec<&Example> = batch.into_iter().collect();
        let states =
            network.forward(network.collate(&examples, lexicon), &mut SeededDropout::off());
        logits.push(network, &states);
        // Topic logits have a column for each label. That is too much to keep for a whole corpus, so
        // they are downloaded batch by batch.
        if let Some(logits) = network.topic_logits(&states).map(download) {
            let mut first = 0;
            for example in examples {
                for row in first..first + example.sentences() - 1 {
                    topics.push(TopicPrediction::of(logits.row(row)));
                }
                first += example.sentences();
            }
        }
    }
    GapScores { topics, ..logits.download() }
}

/// The boundary heads' logits for many batches. They stay on the device until all are there, because a
/// download waits for the GPU, when the host could be queueing the next batch.
#[derive(Default)]
pub struct GapLogits {
    boundaries: Vec<Tensor<2>>,
    subsections: Vec<Tensor<2>>,
}

impl GapLogits {
    /// Adds those of one batch.
    pub fn push(&mut self, network: &Network, states: &SentenceStates) {
        self.boundaries.push(network.boundary_logits(states));
        self.subsections.extend(network.subsection_logits(states));
    }

    /// The probabilities of every gap so far, with no topics.
    pub fn download(self) -> GapScores {
        let probabilities = softmax(self.boundaries);
        let mut subsections = softmax(self.subsections);
        // A section starts a subsection too, though the two heads need not agree on that.
        for (finer, &section) in subsections.iter_mut().zip(&probabilities) {
            *finer = finer.max(section);
        }
        GapScores { probabilities, subsections, topics: Vec::new() }
    }
}

/// The probability of a boundary, from each gap's two logits.
fn softmax(batches: Vec<Tensor<2>>) -> Vec<f32> {
    let mut probabilities = Vec::new();
    for logits in batches {
        for pair in download(logits).values().chunks(2) {
            probabilities.push(1.0 / (1.0 + (pair[0] - pair[1]).exp()));
        }
    }
    probabilities
}
