//! A stable hash that identifies content.

use sha2::{Digest, Sha256};

/// A SHA-256 hash of a sequence of byte strings, the same on every machine.
#[derive(Clone, Debug, Default)]
pub struct Fingerprint(Sha256);

impl Fingerprint {
    /// The fingerprint of the empty sequence.
    pub fn new() -> Self {
        Self::default()
    }

    /// Appends an item. Its length is hashed too, so "ab", "c" differs from "a", "bc".
    pub fn add(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        let bytes = bytes.as_ref();
        self.0.update((bytes.len() as u64).to_le_bytes());
        self.0.update(bytes);
        self
    }

    /// The hash of the items so far, as 64 hexadecimal digits.
    pub fn hex(&self) -> String {
        format!("{:x}", self.0.clone().finalize())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_sha256_of_length_prefixed_items() {
        // printf '\2\0\0\0\0\0\0\0ab\1\0\0\0\0\0\0\0c' | sha256sum
        let expected = "43ee655579de01ca739b3f95c1c2d3f46d353b2c0df818064ea594506cdb2617";
        assert_eq!(Fingerprint::new().add("ab").add("c").hex(), expected);
        assert_ne!(Fingerprint::new().add("a").add("bc").hex(), expected);
    }
}
