//! Vectors from a model's word pieces.

use std::fs;

use dsgseg_embeddings::svd::Projection;
use dsgseg_embeddings::{PieceRule, Vectors, availability, hub, identity};
use half::f16;
use safetensors::Dtype;
use safetensors::tensor::TensorView;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::{Sandbox, assert_close, assert_says, settings};

const HIDDEN: usize = 6;
const TABLE: &str = "embeddings.word_embeddings.weight";

#[derive(Deserialize)]
struct Fixture {
    pieces: Vec<String>,
    table: Vec<f32>,
    words: Vec<String>,
    vectors: Vec<f32>,
}

impl Fixture {
    fn new() -> Self {
        serde_json::from_str(include_str!("../fixtures/pieces.json")).unwrap()
    }

    /// Writes a model folder in the older layout, and gives its path.
    fn write(&self, sandbox: &Sandbox) -> String {
        let bytes: Vec<u8> = self.table.iter().flat_map(|x| x.to_le_bytes()).collect();
        sandbox.write("model/model.safetensors", &weights(TABLE, Dtype::F32, &bytes));
        sandbox.write("model/vocab.txt", self.pieces.join("\n").as_bytes());
        sandbox.path("model")
    }

    fn embed(&self, vectors: &Vectors) -> Vec<f32> {
        let words: Vec<&str> = self.words.iter().map(String::as_str).collect();
        vectors.embed(&words).unwrap()
    }
}

fn weights(name: &str, dtype: Dtype, bytes: &[u8]) -> Vec<u8> {
    let shape = vec![bytes.len() * 8 / dtype.bitsize() / HIDDEN, HIDDEN];
    safetensors::serialize([(name, TensorView::new(dtype, shape, bytes).unwrap())], None).unwrap()
}

#[test]
fn words_match_numpys_pca_whatever_the_state_of_the_cache() {
    let (sandbox, fixture) = (Sandbox::new(), Fixture::new());
    let model = fixture.write(&sandbox);
    let embed = || fixture.embed(&sandbox.open(&model, 4).unwrap());
    let cold = embed();
    assert_close(&cold, &fixture.vectors, 3e-3);
    assert_eq!(embed(), cold);
    for kind in ["projection", "pieces"] {
        let entry = &sandbox.entries(kind)[0];
        let whole = fs::read(entry).unwrap();
        // Set bits are NaN in either precision.
        for damaged in [b"cut".to_vec(), [&[255; 40], &whole[40..]].concat()] {
            fs::write(entry, damaged).unwrap();
            assert_eq!((embed(), fs::read(entry).unwrap()), (cold.clone(), whole.clone()));
        }
    }
    fs::remove_dir_all(sandbox.cache()).unwrap();
    fs::write(sandbox.cache(), b"a file, so that nothing can be cached").unwrap();
    assert_eq!(embed(), cold);
}

#[test]
fn a_large_table_gives_the_same_vectors_on_any_number_of_threads() {
    let mut fixture = Fixture::new();
    fixture.table = (0..9000 * HIDDEN).map(|i| ((i * i) as f32).sin()).collect();
    let [one, three] = [1, 3].map(|threads| {
        let sandbox = Sandbox::new();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        pool.unwrap().install(|| {
            let vectors = sandbox.open(&fixture.write(&sandbox), 4).unwrap();
            (fixture.embed(&vectors), vectors.piece_rule().cloned())
        })
    });
    assert_eq!(one, three);
}

#[test]
fn the_newer_layout_in_half_precision_is_the_same_model() {
    let (sandbox, fixture) = (Sandbox::new(), Fixture::new());
    let numbered = fixture.pieces.iter().cloned().zip((0..).map(Value::from));
    let tokenizer = json!({
        "normalizer": {
            "type": "BertNormalizer", "clean_text": true, "handle_chinese_chars": true,
            "strip_accents": null, "lowercase": true
        },
        "pre_tokenizer": { "type": "BertPreTokenizer" },
        "model": {
            "unk_token": "[UNK]", "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100, "vocab": Map::from_iter(numbered)
        }
    });
    sandbox.write("new/tokenizer.json", tokenizer.to_string().as_bytes());
    let halves = fixture.table.iter().map(|&x| f16::from_f32(x));
    let bytes: Vec<u8> = halves.flat_map(f16::to_le_bytes).collect();
    let prefixed = weights(&format!("bert.{TABLE}"), Dtype::F16, &bytes);
    sandbox.write("new/model.safetensors", &prefixed);

    let [old, new] = [fixture.write(&sandbox), sandbox.path("new")].map(|model| {
        assert_eq!(availability(&model, &sandbox.cache()).unwrap(), None);
        fixture.embed(&sandbox.open(&model, 4).unwrap())
    });
    assert_eq!(old, new);
    // A folder needs no `tokenizer_config.json`.
    sandbox.write("model/config.json", b"{}");
    assert!(hub::has_encoder(&sandbox.path("model"), &sandbox.cache()));
}

#[test]
fn a_models_identity_follows_its_content_and_not_its_place() {
    let identity_of = |edit: fn(&mut Fixture)| {
        let (sandbox, mut fixture) = (Sandbox::new(), Fixture::new());
        edit(&mut fixture);
        identity(&fixture.write(&sandbox), &sandbox.cache()).unwrap()
    };
    let original = identity_of(|_| {});
    assert_eq!(identity_of(|_| {}), original);
    assert_ne!(identity_of(|fixture| fixture.table[7] += 1.0), original);
    assert_ne!(identity_of(|fixture| fixture.pieces.swap(3, 4)), original);
}

#[test]
fn a_stored_projection_is_used_in_place_of_the_pca() {
    let (sandbox, fixture) = (Sandbox::new(), Fixture::new());
    let model = fixture.write(&sandbox);
    sandbox.open(&model, 2).unwrap();
    let mut stored = Projection { mean: vec![0.0; HIDDEN], axes: vec![0.0; HIDDEN * 2] };
    stored.axes[0] = 1.0;
    stored.axes[3] = 1.0;
    let stored = PieceRule { projection: stored, leading_space: false };
    let open = |source, width| {
        Vectors::open(&settings(source, width), Some(stored.clone()), &sandbox.cache())
    };
    let (x, y) = (fixture.table[3 * HIDDEN], fixture.table[3 * HIDDEN + 1]);
    let river = open(&model, 2).unwrap().embed(&["river"]).unwrap();
    assert_close(&river, &[x, y].map(|v| 3.0 * v / x.hypot(y)), 1e-6);
    assert_says(&open(&model, 3).err().unwrap().to_string(), "stored projection");
    assert_says(&open("hashed", 2).err().unwrap().to_string(), "trained on word pieces");
}

#[test]
fn a_byte_level_tokenizer_gets_each_word_as_it_stands_in_running_text() {
    let (sandbox, fixture) = (Sandbox::new(), Fixture::new());
    let model = fixture.write(&sandbox);
    let digests = || {
        let cache = sandbox.cache();
        (identity(&model, &cache).unwrap(), hub::identity(&model, &cache).unwrap())
    };
    let (as_vectors, as_encoder) = digests();
    assert_eq!(as_vectors, as_encoder);

    let byte_level =
        json!({ "type": "ByteLevel", "add_prefix_space": false, "trim_offsets": true });
    let in_sequence = json!({ "type": "Sequence", "pretokenizers": [byte_level] });
    for pre_tokenizer in [byte_level, in_sequence] {
        let vocabulary = json!({ "a": 0, "t": 1, "Ġ": 2, "at": 3, "Ġat": 4 });
        let tokenizer = json!({
            "pre_tokenizer": pre_tokenizer,
            "model": { "type": "BPE", "vocab": vocabulary, "merges": ["a t", "Ġ at"] }
        });
        sandbox.write("model/tokenizer.json", tokenizer.to_string().as_bytes());
        let vectors = sandbox.open(&model, 4).unwrap();
        let mut rule = vectors.piece_rule().unwrap().clone();
        let piece = |number: usize| {
            let row = rule.projection.apply(&fixture.table[number * HIDDEN..][..HIDDEN]);
            let length = row.iter().map(|x| x * x).sum::<f32>().sqrt();
            row.iter().map(|x| 3.0 * x / length).collect::<Vec<_>>()
        };
        let (alone, in_text) = (piece(3), piece(4));
        assert_close(&vectors.embed(&["at"]).unwrap(), &in_text, 3e-3);

        rule.leading_space = false;
        let stored = Vectors::open(&settings(&model, 4), Some(rule), &sandbox.cache()).unwrap();
        assert_close(&stored.embed(&["at"]).unwrap(), &alone, 3e-3);
        let (as_vectors, as_encoder) = digests();
        assert_ne!(as_vectors, as_encoder);
    }
}

#[test]
fn a_damaged_or_unfit_model_is_refused() {
    let (sandbox, fixture) = (Sandbox::new(), Fixture::new());
    let model = fixture.write(&sandbox);
    assert_says(&sandbox.refusal(&model, 300), "only 6 wide");
    let whole = fs::read(sandbox.path("model/model.safetensors")).unwrap();
    let cases: [(&[u8], &str); 7] = [
        (b"", "too short"),
        (b"<html>Not found</html>", "no header"),
        (&whole[..whole.len() - 1], "its size is not what its header says"),
        (&weights("wte.weight", Dtype::F32, &[0; 240]), "not a BERT-type model"),
        (&weights(TABLE, Dtype::F32, &[0; 24]), "the tokenizer beside it has 10"),
        (&weights(TABLE, Dtype::F32, &[255; 240]), "not finite"),
        (&weights(TABLE, Dtype::I32, &[0; 240]), "is I32"),
    ];
    for (content, cause) in cases {
        let path = sandbox.write("model/model.safetensors", content);
        let message = sandbox.refusal(&model, 4);
        assert_says(&message, cause);
        assert_says(&message, &path);
    }
}

#[test]
#[ignore = "needs the model hub"]
fn with_hub_the_stand_in_matches_transformers_and_numpy() {
    #[derive(Deserialize)]
    struct Expected {
        words: Vec<String>,
        every_25th: Vec<f32>,
    }
    let expected: Expected = serde_json::from_str(include_str!("../fixtures/minilm.json")).unwrap();
    let words: Vec<&str> = expected.words.iter().map(String::as_str).collect();
    let sandbox = Sandbox::new();
    let found = sandbox.open("minilm", 300).unwrap().embed(&words).unwrap();
    let found: Vec<f32> = found.into_iter().step_by(25).collect();
    assert_close(&found, &expected.every_25th, 1e-3);
    assert_eq!(availability("minilm", &sandbox.cache()).unwrap(), None);
}
