//! Turning a fuzzer's input into files.

use std::fs;

use tempfile::TempDir;

/// The ASCII record separator, which none of the text formats uses.
const SEPARATOR: u8 = 0x1e;

/// A folder in which each name holds the next part of `data`. The last name takes all the rest,
/// and an empty part makes no file.
pub fn folder(data: &[u8], names: &[&str]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let parts = data.splitn(names.len(), |&byte| byte == SEPARATOR);
    for (name, part) in names.iter().zip(parts).filter(|(_, part)| !part.is_empty()) {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, part).unwrap();
    }
    folder
}
