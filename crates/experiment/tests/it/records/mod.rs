//! The store and output folders, on a corpus of two documents.

mod output;
mod store;

use std::collections::BTreeMap;

use dsgseg_corpus::text::Sentence;
use dsgseg_corpus::{Document, Segmentation};
use dsgseg_experiment::records::{DataSource, Id, Machine, Record, RunKey, Store, TestSet};

fn lengths(lengths: &[usize]) -> Segmentation {
    Segmentation::from_lengths(lengths.to_vec()).unwrap()
}

fn documents() -> Vec<Document> {
    let document = |id: &str, reference: Segmentation| {
        Document::new(
            id.to_owned(),
            vec![Sentence::new("Private corpus text."); reference.sentences()],
            reference,
        )
    };
    vec![document("a", lengths(&[2, 2])), document("b", lengths(&[3]))]
}

fn source(name: &str, fingerprint: &str) -> Option<DataSource> {
    Some(DataSource { name: name.to_owned(), fingerprint: fingerprint.to_owned() })
}

fn key(seed: u64) -> RunKey {
    RunKey {
        settings: BTreeMap::from([("train.rate".to_owned(), 0.001.into())]),
        seed: Some(seed),
        train: source("train", "aa"),
        dev: source("dev", "bb"),
        vectors: None,
    }
}

/// Stores a run that predicts the references.
fn finish(store: &Store, test_set: &TestSet, seed: u64) -> (Id, Record) {
    let id = key(seed).id();
    let claim = store.claim(&id).unwrap();
    let probabilities = [vec![0.1, 0.9, 0.2], vec![0.3, 0.4]];
    let evaluation = claim.evaluate(test_set, &probabilities, test_set.references.clone());
    let record = Record {
        model: "dsg-seg".to_owned(),
        key: key(seed),
        commit: None,
        machine: Machine::default(),
        peak_memory_mb: Some(12.5),
        cores_used: Some(1.5),
        changed_machine: false,
        training: None,
        evaluations: BTreeMap::from([(test_set.id.clone(), evaluation.unwrap())]),
    };
    claim.finish(&record).unwrap();
    (id, record)
}
