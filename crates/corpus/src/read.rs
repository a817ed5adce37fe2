use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use rayon::prelude::*;

use crate::document_file::{DocumentFile, FileWarning, Pattern};
use crate::formats::{Format, chen};
use crate::listing::{self, file_name};
use crate::protocol::RawDocument;
use crate::{CorpusFile, Document, Error, Result};

const ALL_TOO_SHORT: &str = "holds no document of at least three sentences of two or more words \
    (one sentence a line; a wiki preface does not count)";

/// Reads a file or a folder by the paper's protocol, in order of file name, detecting the format.
///
/// With a limit, reads only as many files as give that many documents. Files that are left out
/// are logged. A corpus with no usable document is an error.
pub fn read(path: &Path, limit: Option<usize>) -> Result<Vec<Document>> {
    read_as(path, limit, None)
}

/// As [`read`], in the encoding that the user has named, if any.
pub fn read_as(
    path: &Path,
    limit: Option<usize>,
    encoding: Option<&'static dsgseg_files::Encoding>,
) -> Result<Vec<Document>> {
    let metadata = fs::metadata(path)
        .map_err(|cause| dsgseg_files::Error::Read { path: path.into(), cause })?;
    let files = if metadata.is_dir() { list_aloud(path)? } else { with_partner(path) };
    let sources = DocumentFile::pair(files, encoding)?;
    let limit = limit.unwrap_or(usize::MAX);
    let mut tally = Tally::default();

    if metadata.is_dir() || metadata.is_file() {
        let pattern = Pattern::find(path, &sources)?;
        let alone = sources.iter().filter(|source| pattern.fits(source)).nth(1).is_none();
        let mut unread = sources.as_slice();
        while tally.documents.len() < limit && !unread.is_empty() {
            let batch;
            (batch, unread) = unread.split_at(unread.len().min(limit - tally.documents.len()));
            let contents: Vec<_> = batch.par_iter().map(|source| source.read(&pattern)).collect();
            for (source, content) in batch.iter().zip(contents) {
                let (drafts, warning) = content?;
                tally.add(&source.file.id, drafts, warning, alone);
            }
        }
    } else {
        // A pipe can be read only once.
        tally.documents = parse(&dsgseg_files::read_text_as(path, encoding)?, &file_name(path))?;
    }

    tally.log(path);
    if tally.documents.is_empty() && limit > 0 {
        return Err(Error::corpus(path, ALL_TOO_SHORT));
    }
    tally.documents.truncate(limit);
    Ok(tally.documents)
}

/// Reads the text of one wiki, ref or WikiSection file called `name`, by the paper's protocol.
pub fn parse(text: &str, name: &str) -> Result<Vec<Document>> {
    let drafts = Format::detect(text).unwrap_or(Format::Ref).parse(text, Path::new(name))?;
    Ok(drafts.into_iter().filter_map(|draft| draft.finish(name, true)).collect())
}

/// A folder's files. Logs those left out for their names alone, since one may be a document.
fn list_aloud(folder: &Path) -> Result<Vec<CorpusFile>> {
    let mut companions = Vec::new();
    let files = listing::list(folder, &mut companions)?;
    if !companions.is_empty() {
        companions.sort_unstable();
        tracing::info!(
            "{}: left out by name, so rename any that is a document: {}",
            folder.display(),
            first_few(&Vec::from_iter(companions.iter().map(String::as_str))),
        );
    }
    Ok(files)
}

/// The file, and its other half if it is in the chen format.
fn with_partner(path: &Path) -> Vec<CorpusFile> {
    let named = |path: &Path| CorpusFile { id: file_name(path), path: path.into() };
    let is_half = |file: &CorpusFile| [chen::TEXT, chen::TITLES].contains(&&*file.extension());
    let mut files = vec![named(path)];
    if is_half(&files[0]) {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        let entries = fs::read_dir(folder.unwrap_or(Path::new("."))).into_iter().flatten();
        let partner = entries.flatten().map(|entry| named(&entry.path())).find(|other| {
            let (ours, theirs) = (files[0].stem_and_extension(), other.stem_and_extension());
            is_half(other) && ours.0 == theirs.0 && ours.1 != theirs.1
        });
        files.extend(partner);
    }
    files
}

/// The documents so far, and the files that the user should hear about.
#[derive(Default)]
struct Tally<'a> {
    documents: Vec<Document>,
    too_short: usize,
    warnings: BTreeMap<FileWarning, Vec<&'a str>>,
}

impl<'a> Tally<'a> {
    fn add(
        &mut self,
        file: &'a str,
        drafts: Vec<RawDocument>,
        warning: Option<FileWarning>,
        alone: bool,
    ) {
        if let Some(warning) = warning {
            self.warnings.entry(warning).or_default().push(file);
        }
        for draft in drafts {
            match draft.finish(file, alone) {
                Some(document) => self.documents.push(document),
                None => self.too_short += 1,
            }
        }
    }

    fn log(&self, root: &Path) {
        let root = root.display();
        for (warning, files) in &self.warnings {
            tracing::warn!("{root}: {}: {}", warning.message(), first_few(files));
        }
        if self.too_short > 0 {
            let count = self.too_short;
            tracing::info!("{root}: documents of under three sentences left out: {count}");
        }
    }
}

fn first_few(names: &[&str]) -> String {
    match names.len() {
        ..=5 => names.join(", "),
        count => format!("{} and {} more", names[..3].join(", "), count - 3),
    }
}
