//! Vector files: word2vec binary and text, GloVe and fastText text, plain or gzipped.
//!
//! A file is streamed once into an indexed copy in the cache. Words are then read from that copy
//! one at a time, so that no later call rescans the file or holds it in memory.

mod binary;
mod index;
mod reader;
mod text;

use std::io::{self, BufRead};
use std::path::{Path, PathBuf};

use crate::{Error, Result, cache};
use index::Index;
use reader::Reader;

/// What files call their entry for unknown words, in order of preference.
const UNKNOWN: [&str; 4] = ["UNK", "<unk>", "<UNK>", "[UNK]"];

pub(crate) struct FileTable {
    index: Index,
    entry: PathBuf,
    /// Zero if the file has no such entry.
    unknown: Vec<f32>,
}

/// One format's parser.
trait Entries {
    /// Reads the next token and fills `values`; `None` at the end of the file.
    fn next(&mut self, input: &mut dyn BufRead, values: &mut [f32]) -> Parsed<Option<&[u8]>>;
}

type Parsed<T> = std::result::Result<T, Fault>;

/// What went wrong in a file, before its path is attached.
enum Fault {
    Io(io::Error),
    Content(String),
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl FileTable {
    /// Opens a file, refusing it before any long work if it is not `width` wide.
    pub(crate) fn open(path: &Path, width: Option<usize>, cache: &Path) -> Result<Self> {
        let check_width = |found| match width {
            Some(width) if width != found => Err(Error::Setting(format!(
                "{} has {found} numbers a word, but vectors.width is {width}; to train on it, \
                 set vectors.width={found}",
                path.display()
            ))),
            _ => Ok(()),
        };
        let entry = cache::entry(cache, "words", &cache::place(path)?);
        let stamp = cache::stamp(path)?;
        let current = || Index::open(&entry).ok().filter(|index| index.summary.stamp == stamp);
        let build = || -> Result<Index> {
            let _lock = dsgseg_fetch::lock(&entry)?;
            // Another process may have done it while this one waited.
            if let Some(index) = current() {
                return Ok(index);
            }
            let reader = Reader::open(path)?;
            check_width(reader.width())?;
            tracing::info!("indexing {} into {}", path.display(), entry.display());
            index::build(reader, stamp.clone(), &entry)?;
            Index::open(&entry).map_err(Error::reading(&entry))
        };
        let index = current().map_or_else(build, Ok)?;
        check_width(index.summary.width)?;

        let mut unknown = vec![0.0; index.summary.width];
        for name in UNKNOWN {
            if (index.read(name, &mut unknown)).map_err(Error::reading(&entry))? {
                break;
            }
        }
        Ok(Self { index, entry, unknown })
    }

    pub(crate) fn identity(self) -> String {
        self.index.summary.identity
    }

    /// Copies the word's vector, or the one for unknown words, into `row`.
    pub(crate) fn read(&self, word: &str, row: &mut [f32]) -> Result<()> {
        // A file without capitals, such as glove.6B, was made from lower-cased text.
        let found = if self.index.summary.has_capitals {
            self.index.read(word, row)
        } else {
            self.index.read(&word.to_lowercase(), row)
        };
        if !found.map_err(Error::reading(&self.entry))? {
            row.copy_from_slice(&self.unknown);
        }
        Ok(())
    }
}
