//! Times `bert-tuned` at BERT-base's size. The tiny BERT of the other checks spends nearly all its
//! time on starting operations, so its rates say nothing of a real one's.

use std::fs;
use std::path::Path;

use anyhow::Result;
use dsgseg_models::Backend;
use dsgseg_models::layers::Generator;
use rand::{RngExt, SeedableRng};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use tempfile::TempDir;

use super::fixture::{Fixture, TINY_WEIGHTS};

const LAYERS: usize = 12;

/// A line that gives the rates, in the backend's fastest precision.
pub(super) fn time(fixture: &Fixture, backend: Backend) -> Result<String> {
    let folder = TempDir::new()?;
    write_checkpoint(folder.path())?;
    let precision = backend.fastest_precision();
    let mut settings = fixture.full_width("bert-tuned")?;
    settings.model.encoders.bert.model = folder.path().display().to_string();
    settings.model.precision = precision;
    let documents = fixture.articles(if backend == Backend::TchCuda { 64 } else { 1 });
    let rates = dsgseg_train::bench(&settings, &fixture.context(backend), || documents)?;
    Ok(format!(
        "{} parameters in {precision} train on {:.2} documents a second, and score {:.2}",
        rates.parameters, rates.train, rates.score
    ))
}

/// The tiny BERT's tensors at BERT-base's sizes, with random values. The vocabulary has no words, so
/// each word is one unknown token.
fn write_checkpoint(folder: &Path) -> Result<()> {
    let config = serde_json::json!({
        "model_type": "bert", "vocab_size": 28_996, "hidden_size": 768, "num_hidden_layers": LAYERS,
        "num_attention_heads": 12, "intermediate_size": 3072, "max_position_embeddings": 512,
    });
    fs::write(folder.join("config.json"), config.to_string())?;
    fs::write(folder.join("vocab.txt"), "[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\n")?;

    let enlarge = |&size: &usize| match size {
        16 => 768,
        24 => 3072,
        103 => 28_996,
        128 => 512,
        token_types => token_types,
    };
    // Every tensor is a first part of these values.
    let mut generator = Generator::seed_from_u64(0);
    let values = (0..28_996 * 768).map(|_| generator.random_range(-0.05f32..0.05));
    let bytes: Vec<u8> = values.flat_map(f32::to_le_bytes).collect();
    let mut tensors = Vec::new();
    for (name, tiny) in SafeTensors::deserialize(TINY_WEIGHTS)?.tensors() {
        let shape: Vec<usize> = tiny.shape().iter().map(enlarge).collect();
        let size = shape.iter().product::<usize>() * size_of::<f32>();
        let tensor = TensorView::new(Dtype::F32, shape, &bytes[..size])?;
        if name.contains("layer.0.") {
            for layer in 0..LAYERS {
                tensors
                    .push((name.replace("layer.0.", &format!("layer.{layer}.")), tensor.clone()));
            }
        } else if !name.contains("layer.1.") {
            tensors.push((name, tensor));
        }
    }
    Ok(safetensors::serialize_to_file(tensors, None, &folder.join("model.safetensors"))?)
}
