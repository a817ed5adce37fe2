mod checkpoint;
mod states;
mod training;

use std::{fs, path::Path};

use dsgseg_kernels::Backend;
use tempfile::TempDir;

use super::*;

const TINY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/tiny-bert");

fn open(model: &str, frozen: bool, cache: &Path) -> Result<Bert, BertError> {
    let config = BertConfig { model: model.into(), frozen, ..BertConfig::default() };
    Bert::open(&config, &context(cache))
}

fn context(cache: &Path) -> Context {
    Context { backend: Backend::Ndarray, cache: cache.into() }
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
