//! Vector files: word2vec binary and text, GloVe and fastText text, plain or gzipped.
//!
//! A file is streamed once into an indexed copy in the cache. Words are then read from that copy
//! one at a time, so that no later call rescans the file or holds it in memory.

mod binary;
mod entries;
mod index;
mod reader;
mod table;
mod text;

pub(crate) use table::FileTable;
