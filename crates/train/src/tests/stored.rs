//! Files of each released format must keep opening, so these fixtures are never written again.
//!
//! `format-1` is one epoch of a tiny dsg-plus on the bundled sample, with the scores that it gave.

use std::{fs, path::PathBuf};

use dsgseg_corpus::Sentence;
use dsgseg_datasets::Library;

use crate::{CHECKPOINT_FILE, Job, Model, fit};

use super::Workshop;

fn fixture(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests/fixtures/format-1", name].iter().collect()
}

fn assert_scores_as_stored(model: &Model) {
    let text = fs::read_to_string(fixture("scores.json")).unwrap();
    let (sentences, expected): (Vec<String>, Vec<f32>) = serde_json::from_str(&text).unwrap();
    let sentences: Vec<_> = sentences.iter().map(|text| Sentence::new(text)).collect();
    let found = model.probabilities(&[&sentences]).unwrap().remove(0);
    assert_eq!(found.len(), expected.len());
    assert!(found.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-5), "{found:?}");
}

#[test]
fn a_model_of_format_1_gives_the_scores_that_it_gave() {
    assert_scores_as_stored(&Model::load(&fixture(""), &Workshop::new().context).unwrap());
}

#[test]
fn a_checkpoint_of_format_1_is_resumed() {
    let shop = Workshop::new();
    let stored = Model::load(&fixture(""), &shop.context).unwrap();
    let library = Library::new(shop.context.cache.clone(), None);
    let [train, dev] = ["sample/train", "sample/dev"].map(|name| library.load(name, None).unwrap());
    let checkpoint = shop.path().join(CHECKPOINT_FILE);
    fs::copy(fixture(CHECKPOINT_FILE), &checkpoint).unwrap();
    let settings = stored.settings().unwrap();
    let job = Job { settings, seed: 0, train: &train, dev: &dev, folder: shop.path() };
    assert_scores_as_stored(&fit(&job, &shop.context).unwrap().0);
    // Training the epoch again would have written a checkpoint with another time in it.
    assert!(fs::read(checkpoint).unwrap() == fs::read(fixture(CHECKPOINT_FILE)).unwrap());
}
