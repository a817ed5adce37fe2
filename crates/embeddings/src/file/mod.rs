//! Vector files: word2vec binary and text, GloVe and fastText text, plain or gzipped.
//!
//! A file is streamed once into an indexed copy in the cache. Words are then read from that copy
//! one at a time, so that no later call rescans the file or holds it in memory.

mod binary;
mod index;
mod reader;
mod table;
mod text;

use std::io;

pub(crate) use table::FileTable;

/// A fault in a vector file's content, before its path is attached.
fn invalid<T>(cause: impl Into<String>) -> io::Result<T> {
    Err(io::Error::new(io::ErrorKind::InvalidData, cause.into()))
}
