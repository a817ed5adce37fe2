//! BERT in a network that is trained, saved and loaded.

use std::sync::Arc;

use burn::tensor::Tensor;
use dsgseg_corpus::{Document, Segmentation, Sentence};
use dsgseg_kernels::download;
use dsgseg_models::{Architecture, EncoderKind, Generator, Lexicon, Network, Pass, Resources};
use dsgseg_records::Training;
use rand::SeedableRng;
use safetensors::SafeTensors;

use super::*;
use crate::{Job, MODEL_FILE, Model, Settings, fit};

/// The logits of one document, and the names of the parameters that get no gradient from them.
fn run(frozen: bool, dropout: Option<&mut Generator>) -> (Matrix, Vec<String>) {
    let cache = TempDir::new().unwrap();
    let bert = Arc::new(open(TINY, frozen, cache.path()).unwrap());
    let mut architecture = Architecture { encoder: EncoderKind::Bert, ..Architecture::default() };
    (architecture.bert.frozen, architecture.head.hidden) = (frozen, 8);
    let resources = Resources { bert: Some(bert.clone()), ..Resources::default() };
    let network = Network::new(&architecture, &resources).unwrap();

    let (mut generator, device) = (Generator::seed_from_u64(0), Backend::Ndarray.device().unwrap());
    let weights = network.parameters().iter().map(|parameter| {
        let weight =
            parameter.draw(&mut generator).unwrap_or_else(|| bert.initial(parameter).unwrap());
        upload(weight, &device).autodiff().require_grad()
    });
    let weights: Vec<Tensor<2>> = weights.collect();
    let endless = "x".repeat(99) + ".";
    let sentences = ["It rained.", "", &endless.repeat(40), "It stopped."].map(Sentence::new);
    let mut lexicon = Lexicon::new(0);
    let sources = lexicon.add(&[&sentences], |_| Ok::<_, ()>(Vec::new())).unwrap();
    let examples = network.prepare(sources, &lexicon).unwrap();
    let logits = network.logits(&[&examples[0]], &mut Pass::new(&weights, &lexicon, dropout));

    let gradients = logits.clone().sum().backward();
    let is_moved = |weight: &Tensor<2>| {
        weight
            .grad(&gradients)
            .is_some_and(|pull| download(pull).values().iter().any(|&x| x != 0.0))
    };
    let unmoved = network.parameters().iter().zip(&weights).filter(|(_, weight)| !is_moved(weight));
    (download(logits), unmoved.map(|(parameter, _)| parameter.name.clone()).collect())
}

#[test]
fn tuning_starts_from_the_frozen_model_and_reaches_all_but_the_pooler() {
    let ((frozen, frozen_unmoved), (tuned, tuned_unmoved)) = (run(true, None), run(false, None));
    assert_eq!((frozen.shape(), tuned.shape()), ([3, 2], [3, 2]));
    assert!(frozen.values().iter().zip(tuned.values()).all(|(a, b)| (a - b).abs() < 1e-4));
    assert!(frozen_unmoved.is_empty());
    assert_eq!(tuned_unmoved, ["bert.pooler.dense.weight", "bert.pooler.dense.bias"]);
}

#[test]
fn only_tuned_bert_has_dropout() {
    let dropped = |frozen| run(frozen, Some(&mut Generator::seed_from_u64(1))).0;
    assert_eq!(dropped(true), run(true, None).0);
    assert_ne!(dropped(false), run(false, None).0);
    assert_eq!(dropped(false), dropped(false));
}

/// Takes one step in `folder`, which holds the checkpoint, and checks that the model loads again.
fn train(preset: &str, folder: &Path) -> Training {
    let mut settings = Settings::preset(preset).unwrap();
    settings.set("bert.model", &folder.to_str().unwrap().into()).unwrap();
    settings.set("head.hidden", &8.into()).unwrap();
    settings.set("train.epochs", &1.into()).unwrap();
    let documents = [Document {
        id: "weather".into(),
        sentences: ["It rained.", "It stopped.", "Prices rose."].map(Sentence::new).into(),
        reference: Segmentation::from_gaps([false, true]),
        subsections: None,
    }];
    let out = &folder.join("out");
    let job = Job { settings: &settings, seed: 0, train: &documents, dev: &documents, folder: out };
    let (model, training) = fit(&job, &context(folder)).unwrap();
    let loaded = Model::load(out, &context(&folder.join("cold cache"))).unwrap();
    let score = |model: Model| model.probabilities(&[&documents[0].sentences]).unwrap();
    assert_eq!(score(model), score(loaded));
    training
}

#[test]
fn a_step_moves_tuned_berts_weights_and_its_saved_model_needs_no_others() {
    let folder = edited("model.safetensors", |_| {});
    let (folder, out) = (folder.path(), folder.path().join("out"));
    assert_eq!(train("bert-tuned", folder).state_cache, None);

    let values = |file: &Path, name: &str| -> Vec<f32> {
        let bytes = fs::read(file).unwrap();
        let tensor = SafeTensors::deserialize(&bytes).unwrap().tensor(name).unwrap();
        tensor.data().as_chunks().0.iter().map(|value| f32::from_le_bytes(*value)).collect()
    };
    let name = "bert.encoder.layer.0.intermediate.dense.bias";
    let before = values(&folder.join("model.safetensors"), name);
    // Adam's first step moves each weight by the rate.
    for (before, after) in before.iter().zip(values(&out.join(MODEL_FILE), name)) {
        assert!(((before - after).abs() - 0.001).abs() < 1e-4, "{before} to {after}");
    }
    fs::remove_file(folder.join("model.safetensors")).unwrap();
    Model::load(&out, &context(folder)).unwrap();
}

#[test]
fn a_frozen_model_records_its_states_and_refuses_other_weights() {
    let (folder, other) = (
        edited("model.safetensors", |_| {}),
        edited("model.safetensors", |bytes| bytes[20_000] ^= 1),
    );
    let folder = folder.path();
    assert_eq!(train("bert-frozen", folder).state_cache.unwrap().bytes, 3 * 96 + 8);
    fs::rename(other.path().join("model.safetensors"), folder.join("model.safetensors")).unwrap();
    let error = Model::load(&folder.join("out"), &context(folder)).err().unwrap();
    assert!(error.to_string().contains("has changed since the model was trained"), "{error}");
}
