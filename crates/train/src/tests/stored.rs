//! Files of each released format must keep opening, so these fixtures are never written again.
//!
//! `format-1` is one epoch of a tiny dsg-plus on the bundled sample, with the scores that it gave,
//! and two epochs of each BERT model on the tiny BERT.

use std::fs;
use std::path::PathBuf;

use dsgseg_corpus::datasets::Library;
use dsgseg_corpus::text::Sentence;
use dsgseg_models::Model;

use super::Workshop;
use crate::{CHECKPOINT_FILE, fit};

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
    let [train, dev] = ["sample/train", "sample/dev"].map(|name| library.open(name, None).unwrap());
    let checkpoint = shop.path().join(CHECKPOINT_FILE);
    fs::copy(fixture(CHECKPOINT_FILE), &checkpoint).unwrap();
    let settings = stored.settings().unwrap();
    let job = shop.job(settings, &train, &dev);
    assert_scores_as_stored(&fit(&job, &shop.context).unwrap().0);
    // Training the epoch again would have written a checkpoint with another time in it.
    assert!(fs::read(checkpoint).unwrap() == fs::read(fixture(CHECKPOINT_FILE)).unwrap());
}

#[test]
fn a_checkpoint_of_format_1_trains_on_as_an_unbroken_run_does() {
    let (resumed, unbroken) = (Workshop::new(), Workshop::new());
    let mut settings =
        Model::load(&fixture(""), &resumed.context).unwrap().settings().unwrap().clone();
    settings.train.epochs = 3;
    let library = Library::new(resumed.context.cache.clone(), None);
    let [train, dev] = ["sample/train", "sample/dev"].map(|name| library.open(name, None).unwrap());
    fs::copy(fixture(CHECKPOINT_FILE), resumed.path().join(CHECKPOINT_FILE)).unwrap();
    let [resumed, unbroken] = [resumed, unbroken].map(|shop| {
        let job = shop.job(&settings, &train, &dev);
        fit(&job, &shop.context).unwrap().1.epochs
    });
    // The first loss is the stored one, so this also holds today's first weights to that release's.
    for (resumed, unbroken) in resumed.iter().zip(&unbroken) {
        assert!((resumed.loss - unbroken.loss).abs() < 1e-5, "{resumed:?} against {unbroken:?}");
    }
    assert_eq!(resumed.len(), 3);
    // That release stored the Pk with made-up documents as the dev Pk.
    assert_eq!(
        (resumed[0].dev_pk, resumed[0].augmented_dev_pk),
        (None, unbroken[0].augmented_dev_pk)
    );
}

#[test]
fn berts_of_format_1_give_the_scores_that_they_gave_from_that_releases_cache() {
    let shop = Workshop::new();
    let cached = shop.context.cache.join("models/test--tiny-bert");
    dsgseg_io::write(&cached.join("tokenizer_config.json"), b"{}").unwrap();
    for name in ["config.json", "vocab.txt", "model.safetensors"] {
        fs::copy(PathBuf::from(super::TINY_BERT).join(name), cached.join(name)).unwrap();
    }
    let sentences = ["It rained.", "It stopped.", "Prices rose.", "They fell."].map(Sentence::new);
    for name in ["bert-frozen", "bert-tuned"] {
        let model = Model::load(&fixture(&format!("{name}.safetensors")), &shop.context).unwrap();
        let found = model.probabilities(&[&sentences]).unwrap().remove(0);
        let expected = fs::read(fixture(&format!("{name}.json"))).unwrap();
        let expected: [f32; 3] = serde_json::from_slice(&expected).unwrap();
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5), "{name}: {found:?}");
    }
}
