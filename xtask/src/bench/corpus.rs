//! A temporary corpus in the one format that both we and the peer read.

use anyhow::Result;
use dsgseg_corpus::Document;
use tempfile::TempDir;

/// Writes one file for each group, with the group's documents joined end to end.
pub(super) fn write<'a>(groups: impl Iterator<Item = &'a [Document]>) -> Result<TempDir> {
    let folder = tempfile::tempdir()?;
    for (number, group) in groups.enumerate() {
        let mut text = String::from("========,1,preface.\n");
        for document in group {
            for segment in document.reference.ranges() {
                text += "========,2,Section.\n";
                for sentence in &document.sentences[segment] {
                    text += &sentence.text().replace(['\n', '\r'], " ");
                    text.push('\n');
                }
            }
        }
        std::fs::write(folder.path().join(format!("{number:08}")), text)?;
    }
    Ok(folder)
}
