//! Streams the entries of a vector file, whatever its compression, encoding and format.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use dsgseg_files::Progress;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use unicode_normalization::UnicodeNormalization;

use super::binary::Binary;
use super::text::{self, MAX_LINE, Text};
use super::{Entries, Fault, Parsed};
use crate::vectors::MAX_WIDTH;
use crate::{Error, Result};

/// Google News, among the largest files in use, has three million.
const MAX_ENTRIES: u64 = 100_000_000;

/// How other things that get mistaken for a vector file begin.
const IMPOSTORS: [(&[u8], &str); 7] = [
    (b"PK\x03\x04", "a zip archive; unpack it first"),
    (b"\xfd7zXZ", "an xz archive; unpack it first"),
    (b"BZh9", "a bzip2 archive; unpack it first"),
    (b"\xba\x16\x4f\x2f", "a fastText model; use its .vec file"),
    (b"<!doctype", "a web page; the download may have failed"),
    (b"<html", "a web page; the download may have failed"),
    (b"version https://git-lfs", "a Git LFS pointer; run `git lfs pull`"),
];

pub(super) struct Reader {
    path: PathBuf,
    input: Box<dyn BufRead>,
    layout: Layout,
    entries_read: u64,
}

struct Layout {
    entries: Box<dyn Entries>,
    width: usize,
    /// The header's number of entries, if there is a header.
    promised: Option<u64>,
}

impl Reader {
    /// Reads enough of the file to know its format and width.
    pub(super) fn open(path: &Path) -> Result<Self> {
        let start = || -> Parsed<Self> {
            let mut rest = decoded(File::open(path)?)?;
            let mut sample = Vec::new();
            (&mut rest).take(MAX_LINE as u64).read_to_end(&mut sample)?;
            let (layout, header_size) = Layout::detect(&sample)?;
            sample.drain(..header_size);
            Ok(Self {
                path: path.to_owned(),
                input: Box::new(BufReader::with_capacity(1 << 16, Cursor::new(sample).chain(rest))),
                layout,
                entries_read: 0,
            })
        };
        start().map_err(|fault| fault.at(path))
    }

    pub(super) fn width(&self) -> usize {
        self.layout.width
    }

    /// Reads the next token and fills `values`; `None` at the end of a whole file.
    pub(super) fn next(&mut self, values: &mut [f32]) -> Result<Option<String>> {
        let token = self.layout.entries.next(&mut self.input, values);
        let token = token.map_err(|fault| fault.at(&self.path))?.map(decode);
        self.entries_read += u64::from(token.is_some());
        let read = self.entries_read;
        let cause = match self.layout.promised {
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

impl Layout {
    /// The layout of a file that starts with `sample`, and the size of its header.
    fn detect(sample: &[u8]) -> Parsed<(Self, usize)> {
        let refuse = |cause: String| Err(Fault::Content(cause));
        let content = sample.trim_ascii_start();
        for (magic, what) in IMPOSTORS {
            if (content.get(..magic.len())).is_some_and(|start| start.eq_ignore_ascii_case(magic)) {
                return refuse(format!("not a vector file but {what}"));
            }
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
            return refuse(
                "not a vector file: it has neither a word2vec header nor lines of a word and its \
                 numbers (UTF-16 needs a byte-order mark)"
                    .into(),
            );
        }
        if !(1..=MAX_WIDTH as u64).contains(&width) {
            return refuse(format!(
                "its vectors are {width} wide; the limits are 1 and {MAX_WIDTH}"
            ));
        }
        let entries: Box<dyn Entries> = if header.is_none() || text::is_text(body) {
            let lines = skipped.iter().filter(|&&byte| byte == b'\n').count();
            Box::new(Text::after(lines))
        } else {
            Box::new(Binary::default())
        };
        let layout =
            Self { entries, width: width as usize, promised: header.map(|[count, _]| count) };
        Ok((layout, header_size))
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

/// The file's content, gunzipped and without a byte-order mark, with UTF-16 turned into UTF-8.
fn decoded(file: File) -> io::Result<impl Read> {
    let progress = Progress::bytes("Reading vectors", Some(file.metadata()?.len()));
    let mut file = BufReader::with_capacity(1 << 16, Counted { file, progress });
    let plain: Box<dyn Read> = if file.fill_buf()?.starts_with(b"\x1f\x8b") {
        Box::new(MultiGzDecoder::new(file))
    } else {
        Box::new(file)
    };
    let mut decoder = DecodeReaderBytesBuilder::new();
    Ok(decoder.utf8_passthru(true).strip_bom(true).build(plain))
}

/// A token as the corpus readers would spell it: UTF-8 or else Windows-1252, accents composed.
fn decode(token: &[u8]) -> String {
    match str::from_utf8(token) {
        Ok(token) if token.is_ascii() => token.to_owned(),
        Ok(token) => token.nfc().collect(),
        Err(_) => (encoding_rs::WINDOWS_1252.decode_without_bom_handling(token).0).into_owned(),
    }
}

struct Counted {
    file: File,
    progress: Progress,
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let size = self.file.read(buffer)?;
        self.progress.advance(size as u64);
        Ok(size)
    }
}
