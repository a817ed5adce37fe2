//! `cross-segment`, and low-rank adapters.

use std::fs;
use std::path::Path;

use dsgseg_corpus::text::Sentence;
use dsgseg_models::layers::{SeededDropout, Weight, Weights, weights_of};
use dsgseg_models::{MODEL_FILE, Model, SavedModel, Settings};

use super::{TINY_BERT, TestRun, compare, logits_and_gradients, tiny, untrained};

const TRANSFORMER: &str = "encoders.windows.transformer.";

fn on_checkpoint(name: &str, changes: &str) -> Settings {
    let mut settings = tiny("cross-segment", changes);
    settings.model.encoders.bert.model = TINY_BERT.replace("tiny-bert", name);
    settings
}

fn first_weights(settings: &Settings, run: &TestRun) -> Weights {
    weights_of(&untrained(settings, &run.documents, &run.context).1)
}

#[test]
fn each_architecture_trains_whole_or_through_adapters_and_loads_again() {
    for name in ["tiny-roberta", "tiny-xlm-roberta", "tiny-distilbert", "tiny-modernbert"] {
        for changes in ["bert.rank=0", "bert.rank=2", "bert.embeddings_only=true"] {
            let run = TestRun::new();
            let (model, training) = run.fit(&on_checkpoint(name, changes), 0).unwrap();
            assert!(training.epochs[1].loss < training.epochs[0].loss, "{name} with {changes}");
            let loaded = Model::load(run.path(), &run.context).unwrap();
            assert_eq!(run.scores(&loaded), run.scores(&model), "{name} with {changes}");
        }
    }
}

#[test]
fn adapters_start_from_the_pretrained_states() {
    let run = TestRun::new();
    for name in ["tiny-bert", "tiny-modernbert"] {
        // The head's first weights differ, because adapters draw from the same generator.
        let head = first_weights(&on_checkpoint(name, "bert.rank=0"), &run);
        let [whole, adapted] = ["bert.rank=0", "bert.rank=2"].map(|rank| {
            let (pipeline, network) =
                untrained(&on_checkpoint(name, rank), &run.documents, &run.context);
            let own = weights_of(&network);
            let read = |name: &str, _: &[usize]| {
                let source = if name.starts_with(TRANSFORMER) { &own } else { &head };
                Ok::<_, ()>(source[name].clone())
            };
            let network = dsgseg_models::layers::load_weights(network, read).unwrap();
            logits_and_gradients(&pipeline, network, &run.documents)
        });
        assert!(compare(&whole["logits"], &adapted["logits"]).0 < 1e-6, "{name}");
    }
}

#[test]
fn only_adapters_biases_and_norms_are_trained_and_each_at_its_rate() {
    let run = TestRun::new();
    let changes =
        "bert.rank=2 bert.rate=0.008 train.epochs=1 train.batch_size=9 train.weight_decay=0";
    let settings = tiny("cross-segment", changes);
    let before = first_weights(&settings, &run);
    run.fit(&settings, 0).unwrap();
    let saved =
        SavedModel::open(fs::read(run.path().join(MODEL_FILE)).unwrap(), run.path()).unwrap();
    let after =
        weights_of(&saved.restore(&settings, saved.statistics.clone(), &run.context).unwrap().1);

    let inside: Vec<_> = after.keys().filter(|name| name.starts_with(TRANSFORMER)).collect();
    // The embeddings' norm, and for each of two layers: two norms, and six biases and adapters.
    assert_eq!(inside.len(), 2 + 2 * (2 * 2 + 6 * 3));
    // Adam's first step moves a weight by its rate.
    let step = |name: &str| compare(&after[name], &before[name]).0;
    let layer = format!("{TRANSFORMER}encoder.layer.0.output");
    for (name, rate) in [
        (format!("{layer}.dense.adapter.up"), 0.008),
        (format!("{layer}.dense.bias"), 0.003),
        (format!("{layer}.layer_norm.weight"), 0.003),
        ("encoders.windows.summary.weight".into(), 0.02),
    ] {
        assert!((step(&name) - rate).abs() < 1e-4, "{name} moved by {}", step(&name));
    }
    assert_eq!(before["heads.boundary.output.bias"].values, [0.0, -2.5]);
}

#[test]
fn a_model_with_adapters_refuses_a_checkpoint_whose_weights_have_changed() {
    let run = TestRun::new();
    let folder = tempfile::tempdir().unwrap();
    for name in ["config.json", "vocab.txt", "model.safetensors"] {
        fs::copy(Path::new(TINY_BERT).join(name), folder.path().join(name)).unwrap();
    }
    let mut settings = tiny("cross-segment", "train.epochs=1");
    settings.model.encoders.bert.model = folder.path().to_str().unwrap().into();
    run.fit(&settings, 0).unwrap();
    let mut bytes = fs::read(folder.path().join("model.safetensors")).unwrap();
    bytes[20_000] ^= 1;
    fs::write(folder.path().join("model.safetensors"), bytes).unwrap();
    let error = Model::load(run.path(), &run.context).err().unwrap();
    assert!(error.to_string().contains("has changed since the model was trained"), "{error}");
}

#[test]
fn a_sentence_sees_the_next_one_only_through_layers_and_within_a_window() {
    let run = TestRun::new();
    // The first gap's logits, when the Bi-LSTM's reverse direction is cut off from the output.
    let first_logits = |changes: &str, second: &str| {
        let settings = tiny(
            "cross-segment",
            &format!("plus.cohesion=0 head.both_sides=false head.layers=1 {changes}"),
        );
        let (pipeline, network) = untrained(&settings, &run.documents, &run.context);
        let mut weights = weights_of(&network);
        let output = &mut weights.get_mut("heads.boundary.output.weight").unwrap().values;
        let half = output.len() / 2;
        output[half..].fill(0.0);
        let read = |name: &str, _: &[usize]| weights.remove(name).ok_or(());
        let network = dsgseg_models::layers::load_weights(network, read).unwrap();
        let (sentences, mut lexicon) =
            (["it is on", second].map(Sentence::new), pipeline.lexicon());
        let prepared = pipeline.prepare(&network, &[sentences[..].into()], &mut lexicon).unwrap();
        let batch = network.collate(&[&prepared.examples[0]], &lexicon);
        let states = network.forward(batch, &mut SeededDropout::off());
        Weight::of(network.boundary_logits(&states))
    };
    let sees =
        |changes| first_logits(changes, "the of and in") != first_logits(changes, "to was for as");
    // The two sentences have 4 and 5 tokens.
    assert!(sees("bert.window=9"));
    assert!(!sees("bert.window=8") && !sees("bert.window=9 bert.embeddings_only=true"));
}

#[test]
fn a_window_that_the_checkpoint_cannot_read_is_refused() {
    let error = TestRun::new().fit(&tiny("cross-segment", "bert.window=129"), 0).err().unwrap();
    assert!(error.to_string().contains("reads at most 128 tokens"), "{error}");
}
