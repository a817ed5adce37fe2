//! What the parsers of the binary and the text format share.

use std::io::{self, BufRead};

/// One format's parser.
pub(super) trait Entries {
    /// Reads the next token and fills `values`; `None` at the end of the file.
    fn next(&mut self, input: &mut dyn BufRead, values: &mut [f32]) -> Parsed<Option<&[u8]>>;
}

pub(super) type Parsed<T> = std::result::Result<T, Fault>;

/// What went wrong in a file, before its path is attached.
pub(super) enum Fault {
    Io(io::Error),
    Content(String),
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}
