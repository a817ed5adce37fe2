//! Tests through the crate's interface.

mod files;
mod latent;
mod malformed;
mod pieces;
mod sources;

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use dsgseg_embeddings::{Error, VectorSettings, Vectors};
use flate2::Compression;
use flate2::write::GzEncoder;
use tempfile::TempDir;

/// A folder for inputs, with a cache of its own.
struct Sandbox(TempDir);

impl Sandbox {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn cache(&self) -> PathBuf {
        self.0.path().join("cache")
    }

    fn path(&self, name: &str) -> String {
        self.0.path().join(name).to_str().unwrap().to_owned()
    }

    /// Gzipped content gets `.gz` after its name.
    fn write(&self, name: &str, content: &[u8]) -> String {
        let name = &format!("{name}{}", if content.starts_with(b"\x1f\x8b") { ".gz" } else { "" });
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self.path(name)
    }

    fn open(&self, source: &str, width: usize) -> Result<Vectors, Error> {
        Vectors::open(&settings(source, width), None, &self.cache())
    }

    fn refusal(&self, source: &str, width: usize) -> String {
        let error = self.open(source, width).err();
        error.expect("the source should be refused").to_string()
    }

    /// The cached files with this extension.
    fn entries(&self, kind: &str) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.cache().join("vectors")).unwrap();
        (entries.map(|entry| entry.unwrap().path()))
            .filter(|path| path.extension().is_some_and(|found| found == kind))
            .collect()
    }
}

fn settings(source: &str, width: usize) -> VectorSettings {
    VectorSettings { source: source.to_owned(), width, ..VectorSettings::default() }
}

/// word2vec's binary format, with `ending` after each vector.
fn binary<const N: usize>(entries: &[(&[u8], [f32; N])], ending: &[u8]) -> Vec<u8> {
    let mut bytes = format!("{} {N}\n", entries.len()).into_bytes();
    for (token, values) in entries {
        let values = values.map(f32::to_le_bytes);
        bytes.extend([token, &b" "[..], values.as_flattened(), ending].concat());
    }
    bytes
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[track_caller]
fn assert_close(found: &[f32], expected: &[f32], tolerance: f32) {
    assert_eq!(found.len(), expected.len());
    let is_close = (found.iter().zip(expected)).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(is_close, "found {found:?}, expected {expected:?}");
}

#[track_caller]
fn assert_says(message: &str, part: &str) {
    assert!(message.contains(part), "{message:?} lacks {part:?}");
}
