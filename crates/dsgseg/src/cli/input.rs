//! The documents that `segment` is given: files, folders, standard input and JSON Lines.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use dsgseg_io::{Encoding, MAX_TEXT_BYTES};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::records::{self, Fields, Lines};
use crate::folder::peek;
use crate::formats::{JSON_LINES, has_extension};
use crate::{Folder, Layout, Source};

const STANDARD_INPUT: &str = "-";

/// One text to segment.
pub(super) struct Document {
    /// The path as the user gave it, or `-`.
    pub(super) source: String,
    /// For a file that was named. It may include others, which in a folder are documents of their own.
    pub(super) path: Option<PathBuf>,
    /// For JSON Lines, the line number and the record's other fields.
    pub(super) record: Option<(usize, Fields)>,
    pub(super) text: String,
    pub(super) layout: Layout,
}

impl Document {
    pub(super) fn name(&self) -> String {
        name(&self.source, self.record.as_ref().map(|(line, _)| *line))
    }
}

fn name(source: &str, line: Option<usize>) -> String {
    let source = if source == STANDARD_INPUT { "standard input" } else { source };
    line.map_or(source.to_owned(), |line| format!("{source}, line {line}"))
}

/// A file, or standard input.
pub(super) struct InputFile {
    path: PathBuf,
    /// Whether it is read as JSON Lines.
    has_records: bool,
    is_in_folder: bool,
}

/// Which files to read, and how.
pub(super) struct Selection<'a> {
    pub(super) paths: &'a [PathBuf],
    pub(super) globs: &'a [&'a str],
    /// Whether the files are JSON Lines. `None` leaves that to their extensions.
    pub(super) has_records: Option<bool>,
    /// The field that holds the text of a record.
    pub(super) field: &'a str,
}

impl Selection<'_> {
    /// The files that are named, and the documents of the folders that are, in order of name.
    pub(super) fn files(&self) -> anyhow::Result<Vec<InputFile>> {
        let file = |path: &Path, is_in_folder| InputFile {
            path: path.to_owned(),
            has_records: self.has_records.unwrap_or_else(|| has_extension(path, JSON_LINES)),
            is_in_folder,
        };
        if self.paths.is_empty() {
            return Ok(vec![file(STANDARD_INPUT.as_ref(), false)]);
        }
        let mut files = Vec::new();
        for path in self.paths {
            if path == STANDARD_INPUT || !path.is_dir() {
                files.push(file(path, false));
                continue;
            }
            let folder = Folder::read_with(path, self.globs, |found| self.holds_records(found))?;
            let (name, advice) = (path.display(), "a file that is named is always read");
            match (folder.documents(), folder.left_out()) {
                ([], None) => bail!("the folder {name} holds no files"),
                ([], Some(summary)) => {
                    bail!("the folder {name} holds no documents: {summary}; {advice}")
                }
                (_, Some(summary)) => tracing::warn!("{name}: {summary}; {advice}"),
                (_, None) => {}
            }
            files.extend(folder.documents().iter().map(|document| file(document, true)));
        }
        Ok(files)
    }

    /// Whether a file in a folder has records with the text's field, and so is not some other data.
    fn holds_records(&self, path: &Path) -> bool {
        let is_lines = has_extension(path, JSON_LINES);
        if !is_lines && !has_extension(path, "json") {
            return false;
        }
        self.has_records == Some(true)
            || peek(path, 1 << 20).is_none_or(|start| {
                (is_lines || starts_array(&start)) && start.contains(&format!("\"{}\"", self.field))
            })
    }
}

/// What reading gives.
pub(super) enum Event {
    Document(Document),
    /// A file could not be read.
    BadFile(anyhow::Error),
    /// A record could not be read, which costs no other.
    BadRecord(anyhow::Error),
}

/// Reads files, and sends what they hold.
pub(super) struct Reader<'a> {
    pub(super) layout: Layout,
    /// The field that holds the text of a record.
    pub(super) field: String,
    pub(super) encoding: Option<&'static Encoding>,
    /// Returns whether more is wanted.
    pub(super) send: &'a dyn Fn(Event) -> bool,
}

impl InputFile {
    /// Whether the user named something that may hold any number of documents.
    pub(super) fn is_collection(&self) -> bool {
        self.is_in_folder || self.has_records
    }

    fn source(&self) -> String {
        self.path.to_string_lossy().into_owned()
    }

    fn name(&self) -> String {
        name(&self.source(), None)
    }

    fn open(&self) -> io::Result<Box<dyn Read>> {
        Ok(if self.path == Path::new(STANDARD_INPUT) {
            Box::new(io::stdin())
        } else {
            Box::new(File::open(&self.path)?)
        })
    }

    fn bytes(&self) -> anyhow::Result<Vec<u8>> {
        if self.path != Path::new(STANDARD_INPUT) {
            return Ok(dsgseg_io::read_at_most(&self.path, MAX_TEXT_BYTES)?);
        }
        let mut bytes = Vec::new();
        let mut input = io::stdin().take(MAX_TEXT_BYTES + 1);
        input.read_to_end(&mut bytes).context("cannot read standard input")?;
        ensure!(input.limit() > 0, "standard input is larger than the limit of 1024 MiB");
        Ok(bytes)
    }
}

impl Reader<'_> {
    /// Sends each document of the file, or the reason that it could not be read. Returns whether more
    /// is wanted.
    pub(super) fn read(&self, file: &InputFile) -> bool {
        let outcome = if file.has_records { self.stream(file) } else { self.whole(file) };
        outcome.unwrap_or_else(|error| (self.send)(Event::BadFile(error)))
    }

    fn whole(&self, file: &InputFile) -> anyhow::Result<bool> {
        let name = PathBuf::from(file.name());
        let source = Source::decode(file.bytes()?, &name, self.layout, self.encoding)?;
        if source.layout == Layout::Auto
            && starts_array(&source.text)
            && Layout::detect(&source.text) != Layout::Timed
            && records::elements(&source.text).is_ok()
        {
            return self.array(file, &source.text);
        }
        let Source { text, layout } = source.into_prose(&name)?;
        let is_named = !file.is_in_folder && file.path != Path::new(STANDARD_INPUT);
        let path = is_named.then(|| file.path.clone());
        let document = Document { source: file.source(), path, record: None, text, layout };
        Ok((self.send)(Event::Document(document)))
    }

    /// Sends each record as soon as its line has arrived.
    fn stream(&self, file: &InputFile) -> anyhow::Result<bool> {
        let unreadable = |cause| dsgseg_io::Error::Read { path: file.name().into(), cause };
        // Lines can be found only once UTF-16 is decoded. Any other encoding is decoded line by line.
        let wide = self.encoding.filter(|encoding| !encoding.is_ascii_compatible());
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.encoding(wide).utf8_passthru(true).strip_bom(true).bom_override(true);
        let mut lines = Lines::new(BufReader::new(decoder.build(file.open().map_err(unreadable)?)));
        let encoding = self.encoding.filter(|_| wide.is_none());

        let mut is_first = true;
        for number in 1.. {
            let Some(mut line) = lines.next().map_err(unreadable)? else { break };
            if line.trim_ascii().is_empty() {
                continue;
            }
            let origin = PathBuf::from(name(&file.source(), Some(number)));
            if std::mem::take(&mut is_first) && starts_array(&String::from_utf8_lossy(&line)) {
                line.splice(..0, vec![b'\n'; number - 1]);
                while let Some(next) = lines.next().map_err(unreadable)? {
                    line.extend([b"\n", &next[..]].concat());
                    ensure!(
                        line.len() as u64 <= MAX_TEXT_BYTES,
                        "{} is a JSON array of over 1024 MiB",
                        file.name()
                    );
                }
                return self.array(file, &dsgseg_io::decode(line, encoding, file.name().as_ref())?);
            }
            let event = match dsgseg_io::decode(line, encoding, &origin) {
                Ok(json) => self.record(file, number, &json),
                Err(error) => Event::BadRecord(error.into()),
            };
            if !(self.send)(event) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn array(&self, file: &InputFile, json: &str) -> anyhow::Result<bool> {
        let mut elements = records::elements(json)
            .with_context(|| format!("{} is not a valid JSON array", file.name()))?;
        Ok(elements.all(|(line, element)| (self.send)(self.record(file, line, element))))
    }

    fn record(&self, file: &InputFile, line: usize, json: &str) -> Event {
        match records::parse(json, &self.field) {
            Ok((text, fields)) => Event::Document(Document {
                path: None,
                source: file.source(),
                record: Some((line, fields)),
                text,
                layout: Layout::Auto,
            }),
            Err(error) => Event::BadRecord(error.context(name(&file.source(), Some(line)))),
        }
    }
}

/// Whether this can be the start of an array of objects.
fn starts_array(json: &str) -> bool {
    json.trim_start()
        .strip_prefix('[')
        .is_some_and(|rest| rest.trim_start().chars().next().is_none_or(|c| c == '{'))
}
