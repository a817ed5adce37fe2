//! Ids for the chunks of a vector store.

use std::collections::HashMap;

use dsgseg_io::Fingerprint;

/// Gives each chunk the id that `--format chunks` does. An id stays the same while the chunk's source and
/// content do, wherever the chunk moves. It is a UUID, since some stores take nothing else.
///
/// ```
/// let mut ids = dsgseg::ChunkIds::new();
/// let first = ids.next("bees.md", "Bees make honey.");
/// assert_eq!(first, dsgseg::ChunkIds::new().next("bees.md", "Bees make honey."));
/// assert_eq!(first, dsgseg::ChunkIds::new().next("./bees.md", "Bees make honey."));
/// // Equal chunks of one source are told apart by their order.
/// assert_ne!(first, ids.next("bees.md", "Bees make honey."));
/// ```
#[derive(Clone, Debug, Default)]
pub struct ChunkIds {
    /// How often each source and content has been seen.
    seen: HashMap<u128, u64>,
}

impl ChunkIds {
    /// Starts with no chunk seen.
    pub fn new() -> Self {
        Self::default()
    }

    /// The id of the next chunk.
    pub fn next(&mut self, source: &str, content: &str) -> String {
        let mut fingerprint = Fingerprint::new();
        // `./guide` and `guide` are one folder.
        fingerprint.add(source.trim_start_matches("./")).add(content);
        let key = u128::from_str_radix(&fingerprint.hex()[..32], 16).expect("it is hexadecimal");
        let earlier = self.seen.entry(key).or_default();
        let hex = fingerprint.add(earlier.to_le_bytes()).hex();
        *earlier += 1;
        // The two eights are the version and the variant of a UUID whose bits are its maker's own.
        format!(
            "{}-{}-8{}-8{}-{}",
            &hex[..8],
            &hex[8..12],
            &hex[12..15],
            &hex[15..18],
            &hex[18..30]
        )
    }
}
