//! Collating batches on another thread, a step ahead of their use.

use std::sync::mpsc;

use dsgseg_corpus::Document;
use dsgseg_models::layers::SeededDropout;
use dsgseg_models::{CollatedBatch, Example, Labels, Lexicon, Network, Prepared};

use crate::error::Result;
use crate::losses::Losses;

pub(crate) type Labelled<'a> = (&'a Example, Labels);

/// Pairs the examples that were prepared from `documents` with their boundaries.
pub(crate) fn labelled<'a>(prepared: &'a Prepared, documents: &[Document]) -> Vec<Labelled<'a>> {
    let mut gaps = documents.iter().flat_map(|document| document.reference.gaps());
    let label = |example: &'a Example| {
        let boundaries: Vec<bool> = gaps.by_ref().take(example.sentences() - 1).collect();
        (example, Labels { subsections: boundaries.clone(), boundaries, topics: Vec::new() })
    };
    prepared.examples.iter().map(label).collect()
}

pub(crate) struct LabelledBatch<'a> {
    pub(crate) inputs: CollatedBatch,
    /// One for each example.
    pub(crate) labels: Vec<&'a Labels>,
}

impl<'a> LabelledBatch<'a> {
    pub(crate) fn collate(examples: &'a [Labelled], network: &Network, lexicon: &Lexicon) -> Self {
        let (examples, labels): (Vec<&Example>, Vec<&Labels>) =
            examples.iter().map(|(example, labels)| (*example, labels)).unzip();
        Self { inputs: network.collate(&examples, lexicon), labels }
    }

    pub(crate) fn losses(self, network: &Network, dropout: &mut SeededDropout) -> Losses {
        Losses::of(network.losses(self.inputs, &self.labels, dropout))
    }
}

/// Visits the examples in batches of `size`. `network` only collates them, so its weights may be old.
pub(crate) fn visit_batches(
    examples: &[Labelled],
    size: usize,
    network: &Network,
    lexicon: &Lexicon,
    visit: impl FnMut(LabelledBatch) -> Result<()>,
) -> Result<()> {
    let batches =
        examples.chunks(size).map(|batch| LabelledBatch::collate(batch, network, lexicon));
    prefetch(batches, visit)
}

/// Visits each item, while another thread makes the next.
pub(crate) fn prefetch<T: Send>(
    mut items: impl Iterator<Item = T> + Send,
    visit: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    std::thread::scope(|scope| {
        let (sender, ready) = mpsc::sync_channel(0);
        // Sending fails once the visits have stopped, which ends this thread too.
        scope.spawn(move || items.all(|item| sender.send(item).is_ok()));
        ready.into_iter().try_for_each(visit)
    })
}
