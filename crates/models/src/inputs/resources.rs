//! What a network is built from, apart from its settings.

use std::sync::Arc;

use super::statistics::Statistics;
use crate::bert::Bert;

/// The parts of a model that come from its training set or from pretrained files.
#[derive(Clone, Default)]
pub struct Resources {
    /// The width of a word vector.
    pub vector_width: usize,
    /// Counts from the training documents.
    pub statistics: Arc<Statistics>,
    /// The pretrained transformer, for a model that uses one.
    pub bert: Option<Arc<Bert>>,
}

impl Resources {
    /// The pretrained transformer, for an encoder whose settings are `bert.*`.
    pub(crate) fn expect_bert(&self) -> &Arc<Bert> {
        self.bert.as_ref().expect("the pipeline opens the BERT that the settings name")
    }
}
