//! Reading corpora from files.

mod folders;
mod formats;
mod input_forms;
mod properties;

use dsgseg_corpus::Document;
use tempfile::TempDir;

/// A folder with these files. Its path has a space in it.
fn folder(files: &[(&str, impl AsRef<[u8]>)]) -> TempDir {
    let folder = tempfile::Builder::new().prefix("my corpus").tempdir().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }
    folder
}

/// What a folder of these files reads as: each document [`shown`], or the error.
fn read(files: &[(&str, impl AsRef<[u8]>)]) -> Result<Vec<String>, String> {
    let folder = folder(files);
    match dsgseg_corpus::Reader::default().read(folder.path(), None) {
        Ok(documents) => Ok(documents.iter().map(shown).collect()),
        Err(error) => Err(error.to_string().replace(folder.path().to_str().unwrap(), "ROOT")),
    }
}

/// `id: sentence, sentence | sentence`
fn shown(document: &Document) -> String {
    let texts: Vec<_> = document.sentences.iter().map(|sentence| sentence.text()).collect();
    assert_eq!(texts.len(), document.reference.sentences());
    let segments: Vec<_> =
        document.reference.ranges().map(|range| texts[range].join(", ")).collect();
    format!("{}: {}", document.id, segments.join(" | "))
}
