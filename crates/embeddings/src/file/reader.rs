//! Streams the entries of a vector file, whatever its compression, encoding and format.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use dsgseg_io::Progress;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use unicode_normalization::UnicodeNormalization;

use super::binary::BinaryEntries;
use super::invalid;
use super::text::{self, MAX_LINE, TextEntries};
use crate::settings::MAX_WIDTH;
use crate::{Error, Result};

/// The most vectors in a file. Google News, among the largest in use, has three million.
const MAX_ENTRIES: u64 = 100_000_000;

pub(super) struct VectorReader {
    path: PathBuf,
    input: Box<dyn BufRead>,
    entries: Entries,
    pub(super) width: usize,
    /// The header's number of entries, if there is a header.
    promised: Option<u64>,
    entries_read: u64,
}

enum Entries {
    Text(TextEntries),
    Binary(BinaryEntries),
}

impl VectorReader {
    /// Reads enough of the file to know its format and width.
    pub(super) fn open(path: &Path) -> Result<Self> {
        Self::detect(path).map_err(|error| explain(error, path))
    }

    /// Reads the next token and fills `values`; `None` at the end of a whole file.
    pub(super) fn next(&mut self, values: &mut [f32]) -> Result<Option<String>> {
        let token = match &mut self.entries {
            Entries::Text(entries) => entries.next(&mut self.input, values),
            Entries::Binary(entries) => entries.next(&mut self.input, values),
        };
        let token = token.map_err(|error| explain(error, &self.path))?.map(decode);
        if token.is_some() {
            self.entries_read += 1;
        }
        let read = self.entries_read;
        let cause = match self.promised {
            Some(promised) if read > promised => {
                format!("it has more than the {promised} vectors that its header promises")
            }
            Some(promised) if read < promised && token.is_none() => {
                format!("truncated: it has {read} of the {promised} vectors its header promises")
            }
            _ if read > MAX_ENTRIES => format!("it has over {MAX_ENTRIES} vectors, the limit"),
            _ => return Ok(token),
        };
        Err(Error::malformed(&self.path, cause))
    }

    fn detect(path: &Path) -> io::Result<Self> {
        let mut rest = decoded(path)?;
        let mut sample = Vec::new();
        (&mut rest).take(MAX_LINE as u64).read_to_end(&mut sample)?;
        let content = sample.trim_ascii_start();
        if dsgseg_io::is_web_page(content) {
            return invalid("not a vector file but a web page; the download may have failed");
        }
        let Some(first_line) = content.split_inclusive(|&byte| byte == b'\n').next() else {
            return invalid("it is empty");
        };

        let header = text::header(first_line);
        let header_size = header.map_or(0, |_| sample.len() - content.len() + first_line.len());
        let (skipped, body) = sample.split_at(header_size);
        let (promised, width) = match header {
            Some([count, width]) => (Some(count), width),
            None => (None, text::usual_width(body) as u64),
        };
        match promised {
            Some(0) => return invalid("its header says that it has no vectors"),
            Some(count) if count > MAX_ENTRIES => {
                return invalid(format!("it claims {count} vectors; the limit is {MAX_ENTRIES}"));
            }
            None if width == 0 => return invalid(describe_other_file(&sample)),
            _ => {}
        }
        if !(1..=MAX_WIDTH as u64).contains(&width) {
            return invalid(format!("its vectors are {width} wide; the limit is 1 to {MAX_WIDTH}"));
        }
        let entries = if header.is_none() || text::is_text(body) {
            let lines = skipped.iter().filter(|&&byte| byte == b'\n').count();
            Entries::Text(TextEntries::after(lines))
        } else {
            Entries::Binary(BinaryEntries::default())
        };
        let input = Cursor::new(body.to_vec()).chain(rest);
        let input = Box::new(BufReader::with_capacity(1 << 16, input));
        let width = width as usize;
        Ok(Self { path: path.to_owned(), input, entries, width, promised, entries_read: 0 })
    }
}

fn describe_other_file(start: &[u8]) -> String {
    match dsgseg_io::binary_format(start) {
        Some("gz") => "it is gzipped, so its name must end in .gz".into(),
        Some(format) => format!("not a vector file but a {format} file; unpack any archive first"),
        None => "not a vector file: it has neither a word2vec header nor lines of a word and its \
                 numbers (UTF-16 needs a byte-order mark; of a fastText model, use the .vec file)"
            .into(),
    }
}

fn explain(error: io::Error, path: &Path) -> Error {
    match error.kind() {
        io::ErrorKind::InvalidData => Error::malformed(path, error),
        // Only the gzip decoder gives these two kinds.
        io::ErrorKind::UnexpectedEof => {
            Error::malformed(path, "truncated: its gzip stream ends early")
        }
        io::ErrorKind::InvalidInput => Error::malformed(path, format!("damaged: {error}")),
        _ => Error::reading(path)(error),
    }
}

/// The file's content without a byte-order mark, with UTF-16 turned into UTF-8. A `.gz` is unzipped.
fn decoded(path: &Path) -> io::Result<impl Read + use<>> {
    let file = File::open(path)?;
    let progress = Progress::bytes("Reading vectors", Some(file.metadata()?.len()));
    let file = BufReader::with_capacity(1 << 16, progress.counting(file));
    let plain: Box<dyn Read> = match path.extension() {
        Some(extension) if extension.eq_ignore_ascii_case("gz") => {
            Box::new(MultiGzDecoder::new(file))
        }
        _ => Box::new(file),
    };
    let mut decoder = DecodeReaderBytesBuilder::new();
    Ok(decoder.utf8_passthru(true).strip_bom(true).build(plain))
}

/// A token as the corpus readers would spell it, with its accents composed.
fn decode(token: &[u8]) -> String {
    let (token, _) = dsgseg_io::guess_encoding(token).decode_without_bom_handling(token);
    if token.is_ascii() { token.into_owned() } else { token.nfc().collect() }
}
