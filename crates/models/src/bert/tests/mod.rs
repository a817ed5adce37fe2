mod checkpoint;
mod states;
mod vectors;

use std::fs;
use std::path::{Path, PathBuf};

use dsgseg_kernels::{Backend, Precision};
use tempfile::TempDir;

use super::config::Pooling;
use super::{Bert, BertConfig, Error, TokenIds};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");
const TINY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/tiny-bert");

fn config(model: &str) -> BertConfig {
    BertConfig::new().with_model(model.into()).with_pooling(Pooling::Cls)
}

fn open(config: &BertConfig, cache: &Path) -> Result<Bert, Error> {
    let bert = Bert::open(config, false, None, Backend::Ndarray, Precision::F32, cache)?;
    bert.keep_states();
    Ok(bert)
}

/// A copy of a tiny checkpoint in which the first `from` of one file is replaced by `to`.
fn edited(checkpoint: &str, file: &str, from: &str, to: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    for entry in fs::read_dir(Path::new(FIXTURES).join(checkpoint)).unwrap() {
        let entry = entry.unwrap();
        fs::copy(entry.path(), folder.path().join(entry.file_name())).unwrap();
    }
    let text = fs::read_to_string(folder.path().join(file)).unwrap();
    assert!(text.contains(from), "{checkpoint}/{file} has no {from}");
    fs::write(folder.path().join(file), text.replacen(from, to, 1)).unwrap();
    folder
}
