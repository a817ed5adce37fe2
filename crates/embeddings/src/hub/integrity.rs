//! Whether a downloaded file still has the content that it came with.
//!
//! Hashing a model on every start would double the time that a short text takes. So a receipt in
//! the cache holds the file's hash with its size and time of change, and the file is hashed again
//! only when those change.

use std::fs::{self, File};
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};

use dsgseg_io::Fingerprint;
use sha2::{Digest, Sha256};

/// Whether the file has the `pinned` SHA-256, or else the one in its receipt. With neither, there is
/// nothing to go by, and it passes.
pub(super) fn is_intact(path: &Path, pinned: Option<&str>, cache: &Path) -> bool {
    let receipt = fs::read_to_string(receipt_path(path, cache)).unwrap_or_default();
    let Some(expected) = pinned.or(receipt.split_once(' ').map(|(sha256, _)| sha256)) else {
        return true;
    };
    if receipt == receipt_text(path, expected) {
        return true;
    }
    let is_intact = sha256(path).is_ok_and(|found| found == expected);
    if is_intact {
        write_receipt(path, expected, cache);
    }
    is_intact
}

/// Notes the content of a file that has just arrived.
pub(super) fn record(path: &Path, pinned: Option<&str>, cache: &Path) {
    if let Some(hash) = pinned.map(str::to_owned).or_else(|| sha256(path).ok()) {
        write_receipt(path, &hash, cache);
    }
}

fn sha256(path: &Path) -> io::Result<String> {
    let mut hash = Sha256::new();
    io::copy(&mut BufReader::with_capacity(1 << 16, File::open(path)?), &mut hash)?;
    Ok(format!("{:x}", hash.finalize()))
}

fn write_receipt(path: &Path, sha256: &str, cache: &Path) {
    // With a read-only cache, a pinned file is simply hashed each time.
    let _ = dsgseg_io::write(&receipt_path(path, cache), receipt_text(path, sha256).as_bytes());
}

fn receipt_text(path: &Path, sha256: &str) -> String {
    let stamp = path.metadata().map(|file| (file.len(), file.modified().ok()));
    format!("{sha256} {:?}", stamp.ok())
}

fn receipt_path(path: &Path, cache: &Path) -> PathBuf {
    // A cache that is moved or copied keeps its receipts.
    let place = path.strip_prefix(cache).unwrap_or(path);
    let key = Fingerprint::new().add(place.as_os_str().as_encoded_bytes()).hex();
    cache.join("models/.receipts").join(&key[..32])
}
