//! Saved models, whose container checkpoints share: one that opens scores every gap.
#![no_main]

use std::collections::HashMap;
use std::path::Path;

use dsgseg_corpus::text::Sentence;
use dsgseg_io::Fingerprint;
use dsgseg_models::{Backend, Context, Model};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

const MODEL: &[u8] = include_bytes!("../../crates/train/tests/fixtures/format-1/model.safetensors");

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let cache = tempfile::tempdir().unwrap();
    let context = Context { backend: Backend::Ndarray, cache: cache.path().into() };
    let sentences = ["The river rose.", "The river fell.", "Bread needs salt."].map(Sentence::new);
    // No mutation gets past the checksum, so the input also serves as a sound file's description.
    for bytes in [data, &described_by(data)] {
        if let Ok(model) = Model::from_bytes(bytes, Path::new("model"), Some("hashed"), &context)
            && let Ok(scores) = model.probabilities(&[&sentences])
        {
            assert_eq!(model.decode(&scores[0]).sentences(), sentences.len());
        }
    }
});

/// The stored model with `about` as its `about.json`, sealed as docs/formats.md specifies.
fn described_by(about: &[u8]) -> Vec<u8> {
    let mut tensors = SafeTensors::deserialize(MODEL).unwrap().tensors();
    tensors.sort_by(|a, b| a.0.cmp(&b.0));
    let mut checksum = Fingerprint::new();
    for (name, tensor) in &mut tensors {
        if name == "about.json" {
            *tensor = TensorView::new(Dtype::U8, vec![about.len()], about).unwrap();
        }
        checksum.add(name).add(tensor.data());
    }
    let label = format!(r#"{{"kind":"model","version":1,"checksum":"{}"}}"#, checksum.hex());
    safetensors::serialize(tensors, Some(HashMap::from([("dsgseg".into(), label)]))).unwrap()
}
