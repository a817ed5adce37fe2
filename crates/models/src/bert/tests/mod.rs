mod checkpoint;
mod states;

use std::fs;
use std::path::{Path, PathBuf};

use dsgseg_kernels::{Backend, Precision};
use tempfile::TempDir;

use super::config::Pooling;
use super::{Bert, BertConfig, Error, TokenIds};

const TINY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/tiny-bert");

fn config(model: &str) -> BertConfig {
    BertConfig::new().with_model(model.into())
}

fn open(config: &BertConfig, cache: &Path) -> Result<Bert, Error> {
    Bert::open(config, true, Backend::Ndarray, Precision::F32, cache)
}

/// A copy of the tiny model with one file changed.
fn edited(file: &str, edit: impl FnOnce(&mut Vec<u8>)) -> TempDir {
    let folder = TempDir::new().unwrap();
    for name in ["config.json", "vocab.txt", "model.safetensors"] {
        fs::write(folder.path().join(name), fs::read(Path::new(TINY).join(name)).unwrap()).unwrap();
    }
    let mut bytes = fs::read(folder.path().join(file)).unwrap();
    edit(&mut bytes);
    fs::write(folder.path().join(file), bytes).unwrap();
    folder
}
