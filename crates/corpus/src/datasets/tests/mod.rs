//! Tests through [`Library`], with registries that point at a loopback server.

mod fetching;
mod mirror;
mod naming;
#[path = "../../../../io/src/fetch/test_support.rs"]
mod support;
mod wiki_10k;

use std::path::Path;

use crate::datasets::Library;

/// A library with its cache, and its mirror if there is one, in `folder`.
fn library_in(folder: &Path, registry: &str) -> Library {
    let mirror = Some(folder.join("mirror")).filter(|mirror| mirror.exists());
    let mut library = Library::new(folder.join("cache"), mirror);
    library.registry = toml::from_str(registry).unwrap();
    library
}

fn put(folder: &Path, path: &str, content: impl AsRef<[u8]>) {
    dsgseg_io::write(&folder.join(path), content.as_ref()).unwrap();
}

fn ids(documents: Vec<crate::Document>) -> Vec<String> {
    documents.into_iter().map(|document| document.id).collect()
}
