//! Sequences whose rows lie end to end.

use std::any::Any;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

/// The lengths of a batch's sequences, which are all positive.
///
/// Operations keep here what they work out from the lengths, such as indices and masks. So layers that
/// share one value build those once, and upload them once. It serves one device.
#[derive(Clone)]
pub struct Sequences {
    lengths: Arc<[usize]>,
    derived: Arc<Mutex<HashMap<String, Arc<dyn Any + Send + Sync>>>>,
}

impl Sequences {
    /// Sequences with these numbers of rows.
    pub fn new(lengths: &[usize]) -> Self {
        Self { lengths: lengths.into(), derived: Arc::default() }
    }

    /// Each sequence's number of rows.
    pub fn lengths(&self) -> &[usize] {
        &self.lengths
    }

    /// Each sequence's rows.
    pub(crate) fn rows(&self) -> Vec<Range<usize>> {
        let mut end = 0;
        let next = |length| {
            end += length;
            end - length..end
        };
        self.lengths.iter().map(next).collect()
    }

    /// What `make` gave in the first call with this `name`.
    pub(crate) fn derive<T: Any + Send + Sync>(
        &self,
        name: String,
        make: impl FnOnce() -> T,
    ) -> Arc<T> {
        let derived = || self.derived.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = derived().get(&name) {
            return Arc::clone(known).downcast().expect("a name stands for one type");
        }
        let made = Arc::new(make());
        derived().insert(name, made.clone());
        made
    }
}
