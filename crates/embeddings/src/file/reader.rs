//! Streams the entries of a vector file, whatever its compression, encoding and format.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use dsgseg_io::Progress;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use unicode_normalization::UnicodeNormalization;

use super::binary::BinaryEntries;
use super::entries::{Entries, Fault, Parsed};
use super::text::{self, MAX_LINE, TextEntries};
use crate::settings::MAX_WIDTH;
use crate::{Error, Result};

/// The most vectors in a file. Google News, among the largest in use, has three million.
const MAX_ENTRIES: u64 = 100_000_000;

pub(super) struct VectorReader {
    path: PathBuf,
    input: Box<dyn BufRead>,
    format: FileFormat,
    entries_read: u64,
}

struct FileFormat {
    entries: Box<dyn Entries>,
    width: usize,
    /// The header's number of entries, if there is a header.
    promised: Option<u64>,
}

impl VectorReader {
    /// Reads enough of the file to know its format and width.
    pub(super) fn open(path: &Path) -> Result<Self> {
        let start = || -> Parsed<Self> {
            let mut rest = decoded(path)?;
            let mut sample = Vec::new();
            (&mut rest).take(MAX_LINE as u64).read_to_end(&mut sample)?;
            let (format, header_size) = FileFormat::detect(&sample)?;
            sample.drain(..header_size);
            Ok(Self {
                path: path.to_owned(),
                input: Box::new(BufReader::with_capacity(1 << 16, Cursor::new(sample).chain(rest))),
                format,
                entries_read: 0,
            })
        };
        start().map_err(|fault| fault.at(path))
    }

    pub(super) fn width(&self) -> usize {
        self.format.width
    }

    /// Reads the next token and fills `values`; `None` at the end of a whole file.
    pub(super) fn next(&mut self, values: &mut [f32]) -> Result<Option<String>> {
        let token = self.format.entries.next(&mut self.input, values);
        let token = token.map_err(|fault| fault.at(&self.path))?.map(decode);
        self.entries_read += u64::from(token.is_some());
        let read = self.entries_read;
        let cause = match self.format.promised {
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
}

impl FileFormat {
    /// The format of a file that starts with `sample`, and the size of its header.
    fn detect(sample: &[u8]) -> Parsed<(Self, usize)> {
        let refuse = |cause: String| Err(Fault::Content(cause));
        let content = sample.trim_ascii_start();
        if dsgseg_io::is_web_page(content) {
            return refuse("not a vector file but a web page; the download may have failed".into());
        }
        let Some(first_line) = content.split_inclusive(|&byte| byte == b'\n').next() else {
            return refuse("it is empty".into());
        };

        let header = text::header(first_line);
        let header_size = header.map_or(0, |_| sample.len() - content.len() + first_line.len());
        let (skipped, body) = sample.split_at(header_size);
        let width = match header {
            Some([0, _]) => return refuse("its header says that it has no vectors".into()),
            Some([count, _]) if count > MAX_ENTRIES => {
                return refuse(format!(
                    "its header claims {count} vectors; the limit is {MAX_ENTRIES}"
                ));
            }
            Some([_, width]) => width,
            None => text::usual_width(body) as u64,
        };
        if header.is_none() && width == 0 {
            return refuse(match dsgseg_io::binary_format(sample) {
                Some("gz") => "it is gzipped, so its name must end in .gz".into(),
                Some(format) => {
                    format!("not a vector file but a {format} file; unpack any archive first")
                }
                None => {
                    "not a vector file: it has neither a word2vec header nor lines of a word and \
                         its numbers (UTF-16 needs a byte-order mark; of a fastText model, use the \
                         .vec file)"
                        .into()
                }
            });
        }
        if !(1..=MAX_WIDTH as u64).contains(&width) {
            return refuse(format!(
                "its vectors are {width} wide; the limits are 1 and {MAX_WIDTH}"
            ));
        }
        let entries: Box<dyn Entries> = if header.is_none() || text::is_text(body) {
            let lines = skipped.iter().filter(|&&byte| byte == b'\n').count();
            Box::new(TextEntries::after(lines))
        } else {
            Box::new(BinaryEntries::default())
        };
        let format =
            Self { entries, width: width as usize, promised: header.map(|[count, _]| count) };
        Ok((format, header_size))
    }
}

impl Fault {
    fn at(self, path: &Path) -> Error {
        match self {
            Self::Content(cause) => Error::malformed(path, cause),
            // Only the gzip decoder gives these kinds.
            Self::Io(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                Error::malformed(path, "truncated: its gzip stream ends early")
            }
            Self::Io(error) if error.kind() == io::ErrorKind::InvalidInput => {
                Error::malformed(path, format!("damaged: {error}"))
            }
            Self::Io(error) => Error::reading(path)(error),
        }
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
