//! Reading checkpoints, and agreeing with `transformers` on what they compute.

use dsgseg_kernels::{Matrix, download};
use rand::SeedableRng;
use serde::Deserialize;

use super::*;
use crate::layers::{Generator, Init, SeededDropout};

fn forward(bert: &Bert, ids: &TokenIds) -> Matrix {
    let init = Init::new(&Backend::Ndarray.device().unwrap(), Generator::seed_from_u64(0));
    let sentences = Vec::from_iter(ids.iter().map(Vec::as_slice));
    download(bert.init(&init).unwrap().forward(&sentences, &mut SeededDropout::off()))
}

/// The largest difference from the states that `reference/bert_fixture.py` recorded.
fn difference_from_transformers(model: &str, fixture: &str) -> f32 {
    #[derive(Deserialize)]
    struct Expected {
        text: String,
        step: usize,
        states: Vec<f32>,
    }
    let expected: Vec<Expected> =
        fixture.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let cache = TempDir::new().unwrap();
    let model = open(&config(model).with_frozen(false), cache.path()).unwrap();
    let ids: TokenIds = expected.iter().map(|sentence| model.tokenize(&sentence.text)).collect();
    let states = forward(&model, &ids);
    let differences = expected.iter().enumerate().flat_map(|(row, expected)| {
        let found = states.row(row).iter().step_by(expected.step);
        assert_eq!(found.len(), expected.states.len());
        found.zip(&expected.states).map(|(found, expected)| (found - expected).abs())
    });
    differences.max_by(f32::total_cmp).unwrap()
}

#[test]
fn a_tiny_bert_in_the_old_layout_matches_transformers() {
    let fixture = include_str!("../../../tests/fixtures/tiny-bert.jsonl");
    assert!(difference_from_transformers(TINY, fixture) < 1e-5);
}

#[test]
#[ignore = "needs the model hub"]
fn with_hub_minilm_matches_transformers() {
    let fixture = include_str!("../../../tests/fixtures/minilm.jsonl");
    assert!(difference_from_transformers("sentence-transformers/all-MiniLM-L6-v2", fixture) < 1e-4);
}

#[test]
fn the_mean_of_a_lone_token_is_its_own_state_whatever_shares_its_batch() {
    let cache = TempDir::new().unwrap();
    let ids = vec![vec![7], vec![2, 9, 11, 3], vec![12]];
    let [cls, mean] = [Pooling::Cls, Pooling::Mean].map(|pooling| {
        forward(&open(&config(TINY).with_pooling(pooling), cache.path()).unwrap(), &ids)
    });
    let differs = |row| cls.row(row).iter().zip(mean.row(row)).any(|(a, b)| (a - b).abs() > 1e-5);
    assert_eq!([0, 1, 2].map(differs), [false, true, false]);
}

#[test]
fn fewer_layers_give_the_first_states_of_the_whole_model() {
    let cache = TempDir::new().unwrap();
    let [whole, first] = [0, 1].map(|layers| {
        let config = BertConfig { model: TINY.into(), layers, ..BertConfig::new() };
        let bert = open(&config, cache.path()).unwrap();
        bert.states(&vec![bert.tokenize("The river runs to the sea.")])
    });
    assert_eq!((whole.shape(), first.shape()), ([1, 48], [1, 32]));
    assert_eq!(&whole.values()[..32], first.values());
}

#[test]
fn a_config_that_is_not_berts_or_not_the_weights_is_refused() {
    for (from, to, cause) in [
        ("\"bert\"", "\"roberta\"", "model_type is `roberta`"),
        ("heads\": 2", "heads\": 0", "does not divide"),
        ("layers\": 2", "layers\": 4000000000", "must be from 1 to 256"),
        ("layers\": 2", "layers\": 3", "`encoder.layer.2.attention.self.query.weight` is missing"),
        ("size\": 24", "size\": 25", "has shape [24, 16], not [25, 16]"),
        ("\"vocab_size\": ", "\"vocab_size\": 5, \"was\": ", "the tokenizer has"),
        ("}", "", "EOF"),
    ] {
        let folder = edited("config.json", |bytes| {
            *bytes = str::from_utf8(bytes).unwrap().replace(from, to).into();
        });
        let model = folder.path().to_str().unwrap();
        let message = open(&config(model), folder.path()).err().unwrap().to_string();
        assert!(message.contains(cause) && message.contains(model), "{message}");
    }
}
