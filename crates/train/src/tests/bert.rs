//! BERT in a network that is trained, saved and loaded.

use std::fs;
use std::path::Path;

use dsgseg_corpus::text::Sentence;
use dsgseg_corpus::{Document, Segmentation};
use dsgseg_models::layers::weights_of;
use dsgseg_models::{Backend, Context, MODEL_FILE, Model, Settings};
use safetensors::SafeTensors;
use tempfile::TempDir;

use super::{TINY_BERT, TestRun, compare, logits_and_gradients, tiny, untrained};
use crate::{Training, TrainingJob, fit};

fn context(cache: &Path) -> Context {
    Context { backend: Backend::Ndarray, cache: cache.into() }
}

fn copy_of_the_checkpoint() -> TempDir {
    let folder = TempDir::new().unwrap();
    for name in ["config.json", "vocab.txt", "model.safetensors"] {
        fs::copy(Path::new(TINY_BERT).join(name), folder.path().join(name)).unwrap();
    }
    folder
}

#[test]
fn tuning_starts_from_the_frozen_model_and_reaches_all_but_the_pooler() {
    let mut run = TestRun::new();
    let endless = ("x".repeat(99) + ".").repeat(40);
    run.documents[0].sentences[..2].clone_from_slice(&["", &endless].map(Sentence::new));
    let [frozen, tuned] = [true, false].map(|frozen| {
        let settings = tiny("bert-frozen", &format!("bert.frozen={frozen}"));
        let (pipeline, network) = untrained(&settings, &run.documents, &run.context);
        let mut unmoved: Vec<_> = weights_of(&network).into_keys().collect();
        let results = logits_and_gradients(&pipeline, network, &run.documents);
        unmoved.retain(|name| {
            results
                .get(&format!("gradient/{name}"))
                .is_none_or(|pull| pull.values.iter().all(|&x| x == 0.0))
        });
        (results["logits"].clone(), unmoved)
    });
    assert!(compare(&frozen.0, &tuned.0).0 < 1e-3);
    assert!(frozen.1.is_empty());
    assert_eq!(
        tuned.1,
        ["bias", "weight"].map(|part| format!("encoders.bert.transformer.pooler.dense.{part}"))
    );
}

#[test]
fn only_tuned_bert_has_dropout() {
    // At rate zero, and with one batch, only dropout can make two epochs' losses differ.
    let change = |model| {
        let settings = tiny(model, "train.rate=0 bert.rate=0 train.batch_size=99");
        let epochs = TestRun::new().fit(&settings, 0).unwrap().1.epochs;
        (epochs[0].loss - epochs[1].loss).abs()
    };
    assert!(change("bert-frozen") < 1e-6 && change("bert-tuned") > 1e-6);
}

#[test]
fn standardised_states_change_the_scores_and_are_saved_with_the_model() {
    let [plain, standardised] = [false, true].map(|standardise| {
        let folder = copy_of_the_checkpoint();
        train("bert-frozen", standardise, folder.path()).epochs[0].loss
    });
    assert!((plain - standardised).abs() > 1e-6, "{plain} and {standardised}");
}

/// Takes one step in `folder`, which holds the checkpoint, and checks that the model loads again.
fn train(preset: &str, standardise: bool, folder: &Path) -> Training {
    let changes = format!("bert.standardise={standardise} head.hidden=8 train.epochs=1");
    let mut settings = Settings::preset(preset).unwrap().with(&changes).unwrap();
    settings.model.encoders.bert.model = folder.to_str().unwrap().into();
    let documents = [Document::new(
        "weather".into(),
        ["It rained.", "It stopped.", "Prices rose."].map(Sentence::new).into(),
        Segmentation::from_gaps([false, true]),
    )];
    let (out, corpus) = (&folder.join("out"), &documents.to_vec().into());
    let run = TestRun::new();
    let job = TrainingJob { folder: out, ..run.job(&settings, corpus, corpus) };
    let (model, training) = fit(&job, &context(folder)).unwrap();
    let loaded = Model::load(out, &context(&folder.join("cold cache"))).unwrap();
    let score = |model: Model| model.probabilities(&[&documents[0].sentences]).unwrap();
    assert_eq!(score(model), score(loaded));
    assert!(!folder.join("cold cache/bert-states").exists(), "scoring stores no states");
    training
}

#[test]
fn a_step_moves_tuned_berts_weights_and_its_saved_model_needs_no_others() {
    let folder = copy_of_the_checkpoint();
    let (folder, out) = (folder.path(), folder.path().join("out"));
    assert_eq!(train("bert-tuned", false, folder).state_cache, None);

    let values = |file: &Path, name: &str| -> Vec<f32> {
        let bytes = fs::read(file).unwrap();
        let tensor = SafeTensors::deserialize(&bytes).unwrap().tensor(name).unwrap();
        tensor.data().as_chunks().0.iter().map(|value| f32::from_le_bytes(*value)).collect()
    };
    let name = "encoder.layer.0.intermediate.dense.bias";
    let before = values(&folder.join("model.safetensors"), &format!("bert.{name}"));
    // Adam's first step moves each weight by the rate.
    for (before, after) in before
        .iter()
        .zip(values(&out.join(MODEL_FILE), &format!("encoders.bert.transformer.{name}")))
    {
        assert!(((before - after).abs() - 0.001).abs() < 1e-4, "{before} to {after}");
    }
    fs::remove_file(folder.join("model.safetensors")).unwrap();
    Model::load(&out, &context(folder)).unwrap();
}

#[test]
fn a_frozen_model_records_its_states_and_refuses_other_weights() {
    let folder = copy_of_the_checkpoint();
    let folder = folder.path();
    assert_eq!(train("bert-frozen", false, folder).state_cache.unwrap().bytes, 3 * 96 + 12);
    let mut bytes = fs::read(folder.join("model.safetensors")).unwrap();
    bytes[20_000] ^= 1;
    fs::write(folder.join("model.safetensors"), bytes).unwrap();
    let error = Model::load(&folder.join("out"), &context(folder)).err().unwrap();
    assert!(error.to_string().contains("has changed since the model was trained"), "{error}");
}
