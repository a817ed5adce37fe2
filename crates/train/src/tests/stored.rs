//! Files of each released format must keep opening, so these fixtures are never written again.
//!
//! `format-1` is one epoch of a tiny dsg-seg-plus on the bundled sample, with the scores that it gave,
//! and two epochs of each BERT model on the tiny BERT. `format-2` is one epoch of a tiny model with
//! each encoder, and their scores for the first document of `sample/test`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use dsgseg_corpus::datasets::Library;
use dsgseg_corpus::text::Sentence;
use dsgseg_models::container::{Format, Reader, Writer};
use dsgseg_models::layers::Generator;
use dsgseg_models::{MODEL_FILE, Model, SavedModel, Settings};
use rand::SeedableRng;
use serde_json::{Value, json};

use super::TestRun;
use crate::{CHECKPOINT_FILE, Epoch, Training, TrainingJob, fit};

fn fixture(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests/fixtures/format-1", name].iter().collect()
}

/// Trains as the fixtures were trained. It resumes from `checkpoint`, if that is given.
fn fit_sample(run: &TestRun, settings: &Settings, checkpoint: Option<&Path>) -> (Model, Training) {
    if let Some(checkpoint) = checkpoint {
        fs::copy(checkpoint, run.path().join(CHECKPOINT_FILE)).unwrap();
    }
    let library = Library::new(run.context.cache.clone(), None);
    let [train, dev] = ["sample/train", "sample/dev"].map(|name| library.open(name, None).unwrap());
    fit(&run.job(settings, &train, &dev), &run.context).unwrap()
}

fn epochs_from(checkpoint: Option<&Path>, settings: &Settings) -> Vec<Epoch> {
    fit_sample(&TestRun::new(), settings, checkpoint).1.epochs
}

/// A stored model's settings, with `changes`.
fn settings_of(name: &str, changes: &str) -> Settings {
    let path = fixture(name);
    SavedModel::open(fs::read(&path).unwrap(), &path).unwrap().settings.with(changes).unwrap()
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
    assert_scores_as_stored(&Model::load(&fixture(""), &TestRun::new().context).unwrap());
}

#[test]
fn a_checkpoint_of_format_1_is_resumed() {
    let (run, stored) = (TestRun::new(), fixture(CHECKPOINT_FILE));
    assert_scores_as_stored(&fit_sample(&run, &settings_of(MODEL_FILE, ""), Some(&stored)).0);
    // Training the epoch again would have written a checkpoint with another time in it.
    assert!(fs::read(run.path().join(CHECKPOINT_FILE)).unwrap() == fs::read(stored).unwrap());
}

#[test]
fn a_checkpoint_of_format_1_trains_on_as_an_unbroken_run_does() {
    let settings = settings_of(MODEL_FILE, "train.epochs=3");
    let resumed = epochs_from(Some(&fixture(CHECKPOINT_FILE)), &settings);
    let unbroken = epochs_from(None, &settings);
    // The first loss is the stored one, so this also holds today's first weights to that release's.
    for (resumed, unbroken) in resumed.iter().zip(&unbroken) {
        assert!((resumed.loss - unbroken.loss).abs() < 1e-5, "{resumed:?} against {unbroken:?}");
    }
    assert_eq!(resumed.len(), 3);
    // That release stored the Pk with synthetic documents as the dev Pk.
    assert_eq!(
        (resumed[0].dev_pk, resumed[0].augmented_dev_pk),
        (None, unbroken[0].augmented_dev_pk)
    );
}

#[test]
fn berts_of_format_1_give_the_scores_that_they_gave_from_that_releases_cache() {
    let run = TestRun::new();
    cache_tiny_bert(&run);
    let sentences = ["It rained.", "It stopped.", "Prices rose.", "They fell."].map(Sentence::new);
    for name in ["bert-frozen", "bert-tuned"] {
        let model = Model::load(&fixture(&format!("{name}.safetensors")), &run.context).unwrap();
        let found = model.probabilities(&[&sentences]).unwrap().remove(0);
        let expected = fs::read(fixture(&format!("{name}.json"))).unwrap();
        let expected: [f32; 3] = serde_json::from_slice(&expected).unwrap();
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5), "{name}: {found:?}");
    }
}

/// Puts the tiny BERT in the cache as `test/tiny-bert`, the name that the stored models have for it.
fn cache_tiny_bert(run: &TestRun) {
    let cached = run.context.cache.join("models/test--tiny-bert");
    dsgseg_io::write(&cached.join("tokenizer_config.json"), b"{}").unwrap();
    for name in ["config.json", "vocab.txt", "model.safetensors"] {
        fs::copy(PathBuf::from(super::TINY_BERT).join(name), cached.join(name)).unwrap();
    }
}

#[test]
fn each_encoder_of_format_2_gives_the_scores_that_it_gave_and_trains_to_them_again() {
    let scores = fs::read(fixture("../format-2/scores.json")).unwrap();
    let scores: BTreeMap<String, Vec<f32>> = serde_json::from_slice(&scores).unwrap();
    assert_eq!(scores.len(), 9);
    for (name, expected) in scores {
        let run = TestRun::new();
        cache_tiny_bert(&run);
        let library = Library::new(run.context.cache.clone(), None);
        let test = library.load("sample/test", Some(1)).unwrap();
        let path = fixture(&format!("../format-2/{name}.safetensors"));
        let stored = Model::load(&path, &run.context).unwrap();
        // The same scores after training show that the seed still gives the same first weights.
        let again = fit_sample(&run, stored.settings().unwrap(), None).0;
        for (model, tolerance) in [(stored, 1e-5), (again, 1e-3)] {
            let found = model.predict(&test).unwrap().remove(0).probabilities;
            assert_eq!(found.len(), expected.len());
            let is_close = found.iter().zip(&expected).all(|(a, b)| (a - b).abs() < tolerance);
            assert!(is_close, "{name}: {found:?}");
        }
    }
}

#[test]
fn a_checkpoint_of_format_2_trains_on_as_an_unbroken_run_does() {
    let settings = settings_of("../format-2/dsg-plus.safetensors", "train.epochs=2");
    let resumed = epochs_from(Some(&fixture("../format-2/checkpoint.safetensors")), &settings);
    let unbroken = epochs_from(None, &settings);
    assert!((resumed[1].loss - unbroken[1].loss).abs() < 1e-5, "{resumed:?} against {unbroken:?}");
    // The stored epoch has no named losses, which shows that it was not trained again.
    assert_eq!([resumed[0].losses.len(), resumed[1].losses.len()], [0, 2]);
}

#[test]
fn an_epoch_that_was_begun_without_named_losses_has_their_means_over_its_other_batches() {
    // The stored checkpoint, as if a first batch with a loss of zero had run.
    let stored = fixture("../format-2/checkpoint.safetensors");
    let (bytes, format) = (fs::read(&stored).unwrap(), Format { kind: "checkpoint", version: 2 });
    let reader = Reader::open(&bytes, &stored, format).unwrap();
    let mut about: Value = reader.about().unwrap();
    let dropout = Generator::seed_from_u64(0);
    about["unfinished"] = json!({"batches": 1, "loss": 0.0, "seconds": 0.0, "dropout": dropout});
    let mut writer = Writer::new(&about);
    for name in reader.names().into_iter().filter(|name| name.contains('/')) {
        writer.add(name.to_owned(), reader.weight(name).unwrap().unwrap(), false);
    }
    let begun = tempfile::NamedTempFile::new().unwrap();
    fs::write(&begun, writer.finish(format)).unwrap();

    let settings = settings_of("../format-2/dsg-plus.safetensors", "train.epochs=2");
    let epoch = epochs_from(Some(begun.path()), &settings).remove(1);
    let batches = about["steps"].as_f64().unwrap();
    let expected = epoch.loss * batches / (batches - 1.0);
    assert!((epoch.losses.values().sum::<f64>() - expected).abs() < 1e-5, "{epoch:?}");
}

#[test]
fn a_checkpoint_of_format_2_is_resumed_though_its_digest_covers_how_segment_cuts() {
    let changes = "vectors.source=hashed vectors.width=4 graph.width=4 head.hidden=2 head.layers=1 \
        segment.share=0.7 segment.spacing=0.1 train.epochs=3";
    let settings = Settings::preset("dsg-seg").unwrap().with(changes).unwrap();
    let checkpoint = fixture("../format-2/checkpoint-segment.safetensors");
    let epochs = epochs_from(Some(&checkpoint), &settings);
    // That release did not measure average precision, so the first epoch was not trained again.
    assert!(epochs[0].dev_ap.is_none() && epochs[2].dev_ap.is_some());
}

#[test]
fn a_model_on_robertas_word_pieces_keeps_the_rule_that_it_was_trained_with() {
    let roberta = PathBuf::from(super::TINY_BERT).with_file_name("tiny-roberta");
    let path = fixture("../format-2/roberta-vectors.safetensors");
    let mut saved = SavedModel::open(fs::read(&path).unwrap(), &path).unwrap();
    saved.settings.model.vectors.source = roberta.to_str().unwrap().into();
    let settings = saved.settings.clone();
    let trained_probe = |init: Option<&SavedModel>| {
        let run = TestRun::new();
        let corpus = run.documents.clone().into();
        fit(&TrainingJob { init, ..run.job(&settings, &corpus, &corpus) }, &run.context).unwrap();
        // Loading compares the vectors with the stored ones.
        Model::load(run.path(), &run.context).unwrap();
        probe_of(&run.path().join(MODEL_FILE))
    };
    assert_eq!(trained_probe(Some(&saved)), probe_of(&path));
    assert_ne!(trained_probe(None), probe_of(&path));

    let run = TestRun::new();
    let context = &run.context;
    let test = Library::new(context.cache.clone(), None).load("sample/test", Some(1)).unwrap();
    let found = saved.load(context).unwrap().predict(&test).unwrap().remove(0).probabilities;
    let expected = [0.4326464, 0.44226292, 0.44490135, 0.43940496];
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5), "{found:?}");
}

/// The vectors of a few words, as a model file stores them.
fn probe_of(model: &Path) -> Vec<u8> {
    let bytes = fs::read(model).unwrap();
    let tensors = safetensors::SafeTensors::deserialize(&bytes).unwrap();
    tensors.tensor("vectors.probe").unwrap().data().to_vec()
}
