//! The documents that `segment` is given: files, folders, standard input and JSON Lines.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, ensure};
use dsgseg_io::{Encoding, MAX_TEXT_BYTES, is_clutter};
use dsgseg_prose::{Markup, Unread};
use encoding_rs_io::DecodeReaderBytesBuilder;
use walkdir::WalkDir;

use super::records::{self, Fields, Lines};
use crate::Layout;

const STANDARD_INPUT: &str = "-";

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Input {
    /// Running or hard-wrapped text
    Text,
    /// Markdown, never cut inside code or after a heading
    Markdown,
    /// A web page
    Html,
    /// reStructuredText
    Rst,
    /// LaTeX
    Latex,
    /// MediaWiki's markup
    Wikitext,
    /// SubRip subtitles
    Srt,
    /// WebVTT captions
    Vtt,
    /// Whisper's text, TSV or JSON, or another transcript with times
    Whisper,
    /// One JSON object a line, or an array of them, each a document
    Jsonl,
}

/// One text to segment.
pub(super) struct Document {
    /// The path as the user gave it, or `-`.
    pub(super) source: String,
    /// For JSON Lines, the line number and the record's other fields.
    pub(super) record: Option<(usize, Fields)>,
    pub(super) text: String,
    pub(super) layout: Layout,
}

impl Document {
    /// Its layout, with `Auto` decided. A timed text's lines are its cues', so `--lines` leaves it be.
    pub(super) fn resolved_layout(&self, is_lines: bool) -> Layout {
        match self.layout.resolved(&self.text) {
            layout if is_lines && layout != Layout::Timed => Layout::Lines,
            layout => layout,
        }
    }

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
    input: Option<Input>,
    is_in_folder: bool,
}

/// The files that `paths` name or hold, with each folder's in order of name. `input` overrides
/// what their extensions say.
pub(super) fn sources(paths: &[PathBuf], input: Option<Input>) -> anyhow::Result<Vec<InputFile>> {
    let source = |path: PathBuf, is_in_folder| InputFile {
        input: input.or_else(|| by_extension(&path)),
        path,
        is_in_folder,
    };
    let mut sources =
        Vec::from_iter(paths.is_empty().then(|| source(STANDARD_INPUT.into(), false)));
    for path in paths {
        if path == STANDARD_INPUT || !path.is_dir() {
            sources.push(source(path.clone(), false));
            continue;
        }
        let before = sources.len();
        let walk = WalkDir::new(path).min_depth(1).sort_by_file_name().into_iter();
        for entry in walk.filter_entry(|entry| !is_clutter(&entry.file_name().to_string_lossy())) {
            let file = entry.map_err(|error| anyhow!("{error}"))?.into_path();
            sources.extend(file.is_file().then(|| source(file, true)));
        }
        ensure!(sources.len() > before, "the folder {} holds no files", path.display());
    }
    Ok(sources)
}

fn by_extension(path: &Path) -> Option<Input> {
    match (Markup::of_file(path), path.extension()?.to_str()?.to_ascii_lowercase().as_str()) {
        (Some(Markup::Markdown), _) => Some(Input::Markdown),
        (Some(Markup::Html), _) => Some(Input::Html),
        (Some(Markup::Rst), _) => Some(Input::Rst),
        (Some(Markup::Latex), _) => Some(Input::Latex),
        (Some(Markup::Wikitext), _) => Some(Input::Wikitext),
        (_, "srt" | "sbv") => Some(Input::Srt),
        (_, "vtt") => Some(Input::Vtt),
        (_, "jsonl" | "ndjson") => Some(Input::Jsonl),
        _ => None,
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

/// Reads sources. `send` returns whether more is wanted.
pub(super) struct Reader<F> {
    /// Holds the text of a record.
    pub(super) field: String,
    pub(super) encoding: Option<&'static Encoding>,
    pub(super) send: F,
}

impl InputFile {
    /// Whether the user named something that may hold any number of documents.
    pub(super) fn is_collection(&self) -> bool {
        self.is_in_folder || self.input == Some(Input::Jsonl)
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

    fn text(&self, encoding: Option<&'static Encoding>) -> Result<String, dsgseg_io::Error> {
        let (path, mut bytes) = (PathBuf::from(self.name()), Vec::new());
        if self.path.metadata().is_ok_and(|it| it.len() > MAX_TEXT_BYTES) {
            return Err(dsgseg_io::Error::TooLarge { path, limit: MAX_TEXT_BYTES });
        }
        match self.open().and_then(|it| it.take(MAX_TEXT_BYTES + 1).read_to_end(&mut bytes)) {
            Ok(size) if size as u64 <= MAX_TEXT_BYTES => {
                let encoding = encoding.or_else(|| dsgseg_prose::declared_encoding(&bytes));
                dsgseg_io::decode(bytes, encoding, &path)
            }
            Ok(_) => Err(dsgseg_io::Error::TooLarge { path, limit: MAX_TEXT_BYTES }),
            Err(cause) => Err(dsgseg_io::Error::Read { path, cause }),
        }
    }
}

impl<F: Fn(Event) -> bool> Reader<F> {
    /// Sends each document of the file, or the reason that it could not be read. Returns whether more
    /// is wanted.
    pub(super) fn read(&self, file: &InputFile) -> bool {
        let outcome = match file.input {
            Some(Input::Jsonl) => self.stream(file),
            _ => self.whole(file),
        };
        outcome.unwrap_or_else(|error| (self.send)(Event::BadFile(error)))
    }

    fn whole(&self, file: &InputFile) -> anyhow::Result<bool> {
        let leave_out = |error: anyhow::Error| match file.is_in_folder {
            true => {
                tracing::warn!("{error}, so it was left out");
                Ok(true)
            }
            false => Err(error),
        };
        let refusal = |format: Unread| anyhow!("{} {format}", file.name());
        let text = match file.text(self.encoding) {
            Err(error @ dsgseg_io::Error::Binary { format, .. }) => {
                let extensions = [file.path.extension().and_then(|it| it.to_str()), format];
                let unread = extensions.into_iter().flatten().find_map(Unread::with_extension);
                return leave_out(unread.map_or(error.into(), refusal));
            }
            text => text?,
        };
        let layout = match file.input {
            Some(Input::Text) => Layout::Text,
            Some(Input::Markdown) => Layout::Markdown,
            Some(Input::Html) => Layout::Html,
            Some(Input::Rst) => Layout::Rst,
            Some(Input::Latex) => Layout::Latex,
            Some(Input::Wikitext) => Layout::Wikitext,
            Some(Input::Srt | Input::Vtt | Input::Whisper) => Layout::Timed,
            Some(Input::Jsonl) | None => Layout::Auto,
        };
        let unread =
            matches!(layout, Layout::Auto | Layout::Timed).then(|| Unread::of(&file.path, &text));
        if layout == Layout::Auto
            && text.trim_start().starts_with(['{', '['])
            && Markup::detect(&text) != Markup::Timed
        {
            if starts_array(&text) && records::elements(&text).is_ok() {
                return self.array(file, &text);
            }
            let first = text.trim_start().split(['\n', '\r']).next().unwrap_or_default();
            let is_record =
                [first, &text].iter().any(|json| records::parse(json, &self.field).is_ok());
            let advice = "give `--input jsonl`, or `--input text` to segment the JSON itself";
            ensure!(!is_record, "{} looks like JSON Lines; {advice}", file.name());
        }
        if let Some(format) = unread.flatten() {
            // One NaN or stray comma is enough to hide a transcript's times.
            if Some(format) == Unread::with_extension("json")
                && let Err(cause) = serde_json::from_str::<serde::de::IgnoredAny>(&text)
            {
                return leave_out(anyhow!("{} is not JSON ({cause})", file.name()));
            }
            return leave_out(refusal(format));
        }
        Ok((self.send)(Event::Document(Document {
            source: file.source(),
            record: None,
            text,
            layout,
        })))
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
