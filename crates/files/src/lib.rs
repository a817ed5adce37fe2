//! Internal to dsgseg: text decoding, atomic writes, the cache folder and progress.

mod cache;
mod decode;
mod error;
mod fingerprint;
mod nearest;
mod progress;
mod read;
mod web_page;
mod write;

pub use cache::cache_dir;
pub use decode::decode;
pub use error::{Error, Result};
pub use fingerprint::Fingerprint;
pub use nearest::nearest;
pub use progress::{Progress, init_logging};
pub use read::{MAX_TEXT_BYTES, read, read_text};
pub use web_page::is_web_page;
pub use write::{write, write_with};
