//! Reading one file of a corpus, and telling documents from unrelated ("stray") files.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use dsgseg_io::{Encoding, is_web_page, read_text_as};

use crate::formats::{Format, chen};
use crate::protocol::RawDocument;
use crate::text::WordRule;
use crate::{CorpusFile, Error, Result};

/// How a corpus's files are read.
#[derive(Clone, Copy, Debug)]
pub struct Reader {
    /// The encoding that the user has named, if any.
    pub encoding: Option<&'static Encoding>,
    /// Finds the words, and so decides which sentences are too short.
    pub rule: WordRule,
    /// The deepest heading that starts a segment. Only the wiki format has levels.
    pub level: u32,
}

impl Default for Reader {
    fn default() -> Self {
        Self { encoding: None, rule: WordRule::Unicode, level: crate::DEFAULT_LEVEL }
    }
}

/// A file to read, with its titles if it is in the chen format.
pub(crate) struct DocumentFile {
    pub(crate) file: CorpusFile,
    titles: Option<PathBuf>,
    reader: Reader,
}

/// What the user should be told about a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum FileWarning {
    Stray,
    Uncut,
    Unlike,
}

impl FileWarning {
    pub(crate) fn message(self) -> &'static str {
        match self {
            Self::Stray => "not in a corpus format, so left out",
            Self::Uncut => "no `==========` line, so read as one segment",
            Self::Unlike => "read, though unlike the first document in format or extension",
        }
    }
}

/// The extension and format of the first file that is clearly a document. Files that may or may not
/// be documents are compared with it.
pub(crate) struct Pattern {
    extension: String,
    /// `None` for the chen format.
    format: Option<Format>,
}

impl DocumentFile {
    /// Joins each `.segmenttitles` file to its `.text` file.
    pub(crate) fn pair(files: Vec<CorpusFile>, reader: Reader) -> Result<Vec<Self>> {
        let (titles, files): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|file| file.extension() == chen::TITLES);
        let mut titles: HashMap<_, _> =
            titles.iter().map(|file| (file.stem_and_extension().0, &file.path)).collect();
        let pair = |file: CorpusFile| {
            let (stem, extension) = file.stem_and_extension();
            let titles = if extension == chen::TEXT { titles.remove(stem).cloned() } else { None };
            Self { file, titles, reader }
        };
        let sources = files.into_iter().map(pair).collect();
        match titles.into_values().min() {
            Some(path) => Err(lacks(path, chen::TEXT)),
            None => Ok(sources),
        }
    }

    pub(crate) fn read(
        &self,
        pattern: &Pattern,
    ) -> Result<(Vec<RawDocument>, Option<FileWarning>)> {
        use dsgseg_io::Error::{Binary, TooLarge};

        let path = &self.file.path;
        let read_text = |path| read_text_as(path, self.reader.encoding);
        if let Some(titles) = &self.titles {
            return Ok((
                chen::parse(&read_text(path)?, &read_text(titles)?, titles, self.reader.rule)?,
                None,
            ));
        }
        let stray = Ok((Vec::new(), Some(FileWarning::Stray)));
        let (extension, fits) = (self.file.extension(), pattern.fits(self));
        if !fits && is_notes(&extension) {
            return stray;
        }
        let text = match read_text(path) {
            Err(Binary { .. } | TooLarge { .. }) if !fits => return stray,
            text => text?,
        };
        let (format, warning) = match Format::detect(&text) {
            Some(format) => {
                // A note whose title is underlined with `=` is detected as the ref format, so warn
                // if the extension differs too.
                let unlike_ref = format == Format::Ref && extension != pattern.extension;
                let unlike = unlike_ref || pattern.format != Some(format);
                (format, unlike.then_some(FileWarning::Unlike))
            }
            None if !fits => return stray,
            None if extension == "ref" || text.trim().is_empty() => (Format::Ref, None),
            None => match pattern.format {
                Some(Format::Ref) => (Format::Ref, Some(FileWarning::Uncut)),
                Some(_) => return stray,
                None => return Err(lacks(path, chen::TITLES)),
            },
        };
        Ok((format.parse(&text, path, self.reader.rule, self.reader.level)?, warning))
    }
}

impl Pattern {
    /// Reads files until one is clearly a document, which is usually the first.
    pub(crate) fn find(root: &Path, sources: &[DocumentFile]) -> Result<Self> {
        let with_notes = |notes| {
            sources.iter().filter(move |source| is_notes(&source.file.extension()) == notes)
        };
        if let Some(pattern) = with_notes(false).chain(with_notes(true)).find_map(Self::of) {
            // Markdown and reST underline a title with `=`, and would give one false cut a file.
            let is_underline = pattern.format == Some(Format::Ref) && is_markup(&pattern.extension);
            return if is_underline { Err(needs_import(root)) } else { Ok(pattern) };
        }
        if sources.iter().any(|source| is_markup(&source.file.extension())) {
            return Err(needs_import(root));
        }
        let [only] = sources else {
            let cause = "no file in it is in the wiki, ref, chen or WikiSection JSON format; \
                a document with no `==========` line needs a name that ends in `.ref`";
            return Err(Error::corpus(root, cause));
        };
        // The user must have meant the only file as the corpus, so say what is wrong with it.
        let (path, extension) = (&only.file.path, only.file.extension());
        let text = read_text_as(path, only.reader.encoding)?;
        match extension.as_str() {
            chen::TEXT => return Err(lacks(path, chen::TITLES)),
            "json" => {
                drop(Format::WikiSection.parse(&text, path, only.reader.rule, only.reader.level)?)
            }
            _ if is_web_page(text.as_bytes()) => {
                return Err(Error::corpus(path, "is a web page, not a corpus"));
            }
            _ => {}
        }
        Ok(Self { extension, format: Some(Format::Ref) })
    }

    /// Whether the file is named like a document of this corpus.
    pub(crate) fn fits(&self, source: &DocumentFile) -> bool {
        let extension = source.file.extension();
        extension == self.extension || extension == "ref"
    }

    fn of(source: &DocumentFile) -> Option<Self> {
        let extension = source.file.extension();
        let format = match source.titles {
            Some(_) => None,
            None if extension == "ref" => Some(Format::Ref),
            None => Some(Format::detect(
                &read_text_as(&source.file.path, source.reader.encoding).ok()?,
            )?),
        };
        Some(Self { extension, format })
    }
}

fn is_markup(extension: &str) -> bool {
    matches!(extension, "md" | "markdown" | "mdx" | "rst" | "html" | "htm" | "tex")
}

fn needs_import(root: &Path) -> Error {
    let cause = format!(
        "holds Markdown or other markup, not a corpus; `dsgseg import {} --out DIR` makes one from \
         its headings. A file that really is in the ref format needs a name that ends in `.ref`",
        root.display()
    );
    Error::corpus(root, cause)
}

/// Whether this is the extension of a backup, or of markup that underlines headings with `=` and so
/// looks like the ref format.
fn is_notes(extension: &str) -> bool {
    matches!(extension, "md" | "markdown" | "mdx" | "rst" | "bak" | "orig")
}

fn lacks(path: &Path, extension: &str) -> Error {
    Error::corpus(path, format!("the chen format needs a .{extension} file of the same name"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_doubtful_file_is_reported() {
        let cases = [
            ("a.txt", "a b\n==========", None),
            ("b.txt", "a b", Some(FileWarning::Uncut)),
            ("c.txt", "========,2,A.", Some(FileWarning::Unlike)),
            ("d.csv", "a,b", Some(FileWarning::Stray)),
            ("notes", "Notes\n==========", Some(FileWarning::Unlike)),
        ];
        let folder = tempfile::tempdir().unwrap();
        for (name, text, _) in cases {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        let sources =
            DocumentFile::pair(crate::list_files(folder.path()).unwrap(), Reader::default())
                .unwrap();
        let pattern = Pattern::find(folder.path(), &sources).unwrap();
        let warnings: Vec<_> =
            sources.iter().map(|source| source.read(&pattern).unwrap().1).collect();
        assert_eq!(warnings, cases.map(|case| case.2));
    }
}
