//! The documents that `segment` is given: files, folders, standard input and JSON Lines.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};
use dsgseg_files::{Encoding, MAX_TEXT_BYTES, is_clutter};
use dsgseg_prose::Markup;
use serde_json::{Map, Value};
use walkdir::WalkDir;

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
    /// One JSON object a line, each a document
    Jsonl,
}

/// One text to segment.
pub(super) struct Document {
    /// The path as the user gave it, or `-`.
    pub(super) source: String,
    /// For JSON Lines, the line number and the record's other fields.
    pub(super) record: Option<(usize, Map<String, Value>)>,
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
    let is_jsonl = ["jsonl", "ndjson"]
        .iter()
        .any(|it| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(it)));
    match Markup::of_file(path) {
        Some(Markup::Markdown) => Some(Input::Markdown),
        Some(Markup::Html) => Some(Input::Html),
        Some(Markup::Rst) => Some(Input::Rst),
        Some(Markup::Latex) => Some(Input::Latex),
        Some(Markup::Wikitext) => Some(Input::Wikitext),
        _ => is_jsonl.then_some(Input::Jsonl),
    }
}

impl InputFile {
    /// Whether the user named something that may hold any number of documents.
    pub(super) fn is_collection(&self) -> bool {
        self.is_in_folder || self.input == Some(Input::Jsonl)
    }

    /// Gives `handle` each document, or the reason that it could not be read. `field` holds the
    /// text of a JSON Lines record.
    pub(super) fn read(
        &self,
        field: &str,
        encoding: Option<&'static Encoding>,
        mut handle: impl FnMut(anyhow::Result<Document>) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let source = self.path.to_string_lossy().into_owned();
        let text = match self.text(encoding) {
            Ok(text) => text,
            Err(error @ dsgseg_files::Error::Binary { .. }) if self.is_in_folder => {
                tracing::warn!("{error}, so it was left out");
                return Ok(());
            }
            Err(error) => return handle(Err(error.into())),
        };
        let layout = match self.input {
            Some(Input::Jsonl) => {
                let mut lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
                return lines.try_for_each(|(number, line)| {
                    handle(
                        record(&source, number, line, field)
                            .with_context(|| name(&source, Some(number))),
                    )
                });
            }
            Some(Input::Markdown) => Layout::Markdown,
            Some(Input::Html) => Layout::Html,
            Some(Input::Rst) => Layout::Rst,
            Some(Input::Latex) => Layout::Latex,
            Some(Input::Wikitext) => Layout::Wikitext,
            Some(Input::Text) => Layout::Text,
            None => Layout::Auto,
        };
        if self.input.is_none()
            && text.lines().next().is_some_and(|line| record("", 1, line, field).is_ok())
        {
            let advice = "give `--input jsonl`, or `--input text` to segment the JSON itself";
            return handle(Err(anyhow!("{} looks like JSON Lines; {advice}", name(&source, None))));
        }
        handle(Ok(Document { source, record: None, text, layout }))
    }

    fn text(&self, encoding: Option<&'static Encoding>) -> Result<String, dsgseg_files::Error> {
        if self.path != Path::new(STANDARD_INPUT) {
            return dsgseg_files::read_text_as(&self.path, encoding);
        }
        let path = PathBuf::from(name(STANDARD_INPUT, None));
        let mut bytes = Vec::new();
        match io::stdin().take(MAX_TEXT_BYTES + 1).read_to_end(&mut bytes) {
            Ok(size) if size as u64 <= MAX_TEXT_BYTES => {
                dsgseg_files::decode(bytes, encoding, &path)
            }
            Ok(_) => Err(dsgseg_files::Error::TooLarge { path, limit: MAX_TEXT_BYTES }),
            Err(cause) => Err(dsgseg_files::Error::Read { path, cause }),
        }
    }
}

fn record(source: &str, number: usize, line: &str, field: &str) -> anyhow::Result<Document> {
    let mut fields = match serde_json::from_str(line) {
        Ok(Value::Object(fields)) => fields,
        Ok(_) => bail!("not a JSON object"),
        Err(error) => bail!("not valid JSON, from column {}", error.column()),
    };
    let text = match fields.remove(field) {
        Some(Value::String(text)) => text,
        Some(_) => bail!("the field `{field}` is not a string"),
        None => {
            let names: Vec<_> = fields.keys().map(String::as_str).collect();
            bail!("no field `{field}`; --field can name one of: {}", names.join(", "))
        }
    };
    Ok(Document {
        source: source.to_owned(),
        record: Some((number, fields)),
        text,
        layout: Layout::Auto,
    })
}
