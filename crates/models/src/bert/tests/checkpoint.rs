//! Reading checkpoints, and agreeing with `transformers` on what they compute.

use dsgseg_kernels::{Matrix, download};
use rand::SeedableRng;
use serde::Deserialize;

use super::*;
use crate::layers::{Generator, Init, SeededDropout};

pub(super) fn forward(bert: &Bert, ids: &TokenIds, pooling: Pooling) -> Matrix {
    let init = Init::new(&Backend::Ndarray.device().unwrap(), Generator::seed_from_u64(0));
    let sentences: Vec<&[u32]> = ids.iter().map(Vec::as_slice).collect();
    let transformer = bert.init(&init).unwrap();
    download(transformer.pooled_states(&sentences, pooling, &mut SeededDropout::off()))
}

/// The largest difference from the states that `reference/bert_fixture.py` recorded. For a state above
/// 1 it is relative, because ModernBERT has states in the thousands.
fn difference_from_transformers(model: &str, fixture: &str, cache: &Path) -> f32 {
    #[derive(Deserialize)]
    struct Expected {
        text: String,
        step: usize,
        states: Vec<f32>,
    }
    let fixture = fs::read_to_string(format!("{FIXTURES}/{fixture}.jsonl")).unwrap();
    let expected: Vec<Expected> =
        fixture.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let model = open(&config(model).with_frozen(false), cache).unwrap();
    let ids: TokenIds = expected.iter().map(|sentence| model.tokenize(&sentence.text)).collect();
    let states = forward(&model, &ids, Pooling::Cls);
    let differences = expected.iter().enumerate().flat_map(|(row, expected)| {
        let found = states.row(row).iter().step_by(expected.step);
        assert_eq!(found.len(), expected.states.len());
        found
            .zip(&expected.states)
            .map(|(found, expected)| (found - expected).abs() / expected.abs().max(1.0))
    });
    differences.max_by(f32::total_cmp).unwrap()
}

#[test]
fn a_tiny_checkpoint_of_each_architecture_matches_transformers() {
    let cache = TempDir::new().unwrap();
    // BERT's is in the oldest layout, and RoBERTa's is sharded.
    for name in ["bert", "roberta", "xlm-roberta", "distilbert", "modernbert", "modernbert-biased"]
    {
        let (model, fixture) = (format!("{FIXTURES}/tiny-{name}"), format!("tiny-{name}"));
        let difference = difference_from_transformers(&model, &fixture, cache.path());
        println!("{name}: within {difference:.1e} of transformers");
        assert!(difference < 1e-5, "{name}");
    }
}

#[test]
#[ignore = "needs the model hub"]
fn with_hub_a_real_checkpoint_of_each_architecture_matches_transformers() {
    for (model, fixture) in [
        ("sentence-transformers/all-MiniLM-L6-v2", "minilm"),
        ("distilbert/distilroberta-base", "distilroberta"),
        ("FacebookAI/xlm-roberta-base", "xlm-roberta"),
        ("distilbert/distilbert-base-uncased", "distilbert"),
        ("answerdotai/ModernBERT-base", "modernbert"),
    ] {
        // Together these are 2.4 GB, so they go to the lasting cache.
        let difference = difference_from_transformers(model, fixture, &dsgseg_io::cache_dir());
        println!("{model}: within {difference:.1e} of transformers");
        assert!(difference < 1e-4, "{model}");
    }
}

#[test]
fn a_sentence_is_cut_to_the_positions_that_roberta_does_not_skip() {
    let cache = TempDir::new().unwrap();
    let bert = open(&config(&format!("{FIXTURES}/tiny-roberta")), cache.path()).unwrap();
    let ids = vec![bert.tokenize(&"word ".repeat(200))];
    assert_eq!(ids[0].len(), 160 - 2);
    assert_eq!(forward(&bert, &ids, Pooling::Mean).shape(), [1, 48]);
}

#[test]
fn text_that_spells_a_special_token_is_split_like_any_other() {
    let cache = TempDir::new().unwrap();
    for name in ["bert", "roberta", "xlm-roberta", "modernbert"] {
        let bert = open(&config(&format!("{FIXTURES}/tiny-{name}")), cache.path()).unwrap();
        let markers = bert.tokenize("");
        let ids = bert.tokenize("a <s>b</s> [CLS] [SEP]");
        assert!(ids[1..ids.len() - 1].iter().all(|id| !markers.contains(id)), "{name}: {ids:?}");
    }
}

#[test]
fn the_mean_of_a_lone_token_is_its_own_state_whatever_shares_its_batch() {
    let cache = TempDir::new().unwrap();
    let ids = vec![vec![7], vec![2, 9, 11, 3], vec![12]];
    let [cls, mean] = [Pooling::Cls, Pooling::Mean]
        .map(|pooling| forward(&open(&config(TINY), cache.path()).unwrap(), &ids, pooling));
    let differs = |row| cls.row(row).iter().zip(mean.row(row)).any(|(a, b)| (a - b).abs() > 1e-5);
    assert_eq!([0, 1, 2].map(differs), [false, true, false]);
}

#[test]
fn fewer_layers_give_the_first_states_of_the_whole_model() {
    let cache = TempDir::new().unwrap();
    let [whole, first] = [0, 1].map(|layers| {
        let config = BertConfig { model: TINY.into(), layers, ..BertConfig::new() };
        let bert = open(&config, cache.path()).unwrap();
        bert.states(&[&vec![bert.tokenize("The river runs to the sea.")]]).remove(0)
    });
    assert_eq!((whole.shape(), first.shape()), ([1, 48], [1, 32]));
    assert_eq!(&whole.values()[..32], first.values());
}

#[test]
fn another_architecture_is_refused_by_its_config_alone() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("config.json"), r#"{"model_type": "mpnet", "hidden_size": [1]}"#)
        .unwrap();
    let model = folder.path().to_str().unwrap();
    let message = open(&config(model), folder.path()).unwrap_err().to_string();
    assert!(
        message.contains("model_type is `mpnet`") && message.contains("`modernbert`"),
        "{message}"
    );
}

#[test]
fn a_config_that_is_wrong_or_does_not_fit_the_weights_is_refused() {
    for (checkpoint, from, to, cause) in [
        ("bert", "heads\": 2", "heads\": 3", "3 heads do not divide"),
        ("bert", "layers\": 2", "layers\": 4000000000", "num_hidden_layers: invalid value"),
        (
            "bert",
            "layers\": 2",
            "layers\": 3",
            "`encoder.layer.2.attention.self.query.weight` is missing",
        ),
        ("bert", "size\": 24", "size\": 25", "has shape [24, 16], not [25, 16]"),
        ("bert", "\"vocab_size\": ", "\"vocab_size\": 5, \"was\": ", "the tokenizer has"),
        ("bert", "}", "", "EOF"),
        ("roberta", "\"pad_token_id\": 1", "\"pad_token_id\": 500", "no room for a word"),
        ("roberta", "dropout_prob\": 0.1", "dropout_prob\": 1.5", "a dropout must be"),
        ("distilbert", "\"gelu\"", "\"relu\"", "activation is \"relu\""),
        ("distilbert", "\"dim\": 16", "\"dim\": \"wide\"", "dim: invalid type"),
        ("modernbert", "\"default\"", "\"yarn\"", "rope_type is \"yarn\""),
        ("modernbert", "heads\": 2", "heads\": 16", "16 heads do not divide"),
        ("modernbert", "\"num_hidden_layers\": 4", "\"num_hidden_layers\": 5", "type for layer 4"),
    ] {
        let folder = edited(&format!("tiny-{checkpoint}"), "config.json", from, to);
        let model = folder.path().to_str().unwrap();
        let message = open(&config(model), folder.path()).unwrap_err().to_string();
        assert!(message.contains(cause) && message.contains(model), "{message}");
    }
}

#[test]
fn a_shard_that_is_missing_or_outside_the_folder_is_refused() {
    for (to, cause) in [("\"lost-0", "has no lost-0"), ("\"../model-0", "not a plain file name")] {
        let folder = edited("tiny-roberta", "model.safetensors.index.json", "\"model-0", to);
        let model = folder.path().to_str().unwrap();
        let message = open(&config(model), folder.path()).unwrap_err().to_string();
        assert!(message.contains(cause) && message.contains(model), "{message}");
    }
}
