//! Internal to dsgseg: text decoding, atomic writes, locks, the cache folder, progress and exit codes.

mod cache;
mod clutter;
mod decode;
mod error;
mod exit;
mod fingerprint;
mod lock;
mod nearest;
mod progress;
mod read;
mod web_page;
mod write;

pub use cache::{cache_dir, path_variable};
pub use clutter::is_clutter;
pub use decode::decode;
pub use error::{Error, Result};
pub use exit::{Usage, exit_code, report};
pub use fingerprint::Fingerprint;
pub use lock::Lock;
pub use nearest::did_you_mean;
pub use progress::{Progress, init_logging};
pub use read::{MAX_TEXT_BYTES, read, read_text};
pub use web_page::{escape_html, is_web_page};
pub use write::{remove_partial_writes_in, remove_partial_writes_of, write, write_with};
