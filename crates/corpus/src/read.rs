//! Reading a file or a folder as documents.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use dsgseg_io::Fingerprint;
use rayon::prelude::*;

use crate::corpus::Storage;
use crate::document_file::{DocumentFile, FileWarning, Pattern, Reader};
use crate::formats::{Format, chen};
use crate::listing::{self, file_name};
use crate::{Corpus, CorpusFile, Document, Entry, Error, Result};

const ALL_TOO_SHORT: &str = "holds no document of at least three sentences of two or more words \
    (one sentence a line; a wiki preface does not count)";
/// How many files are read in parallel.
const AT_ONCE: usize = 256;

impl Reader {
    /// Reads a file or a folder by the paper's protocol, in order of file name, detecting the format.
    ///
    /// With a limit, reads only as many files as give that many documents. Files that are left out
    /// are logged. A corpus with no usable document is an error.
    pub fn read(self, path: &Path, limit: Option<usize>) -> Result<Vec<Document>> {
        let mut documents = Vec::new();
        self.scan(path, limit, |batch| {
            documents.extend(batch.into_iter().map(|(document, _)| document))
        })?;
        Ok(documents)
    }

    /// As [`Self::read`], without keeping the text that can be read again.
    pub fn open(self, path: &Path, limit: Option<usize>) -> Result<Corpus> {
        let (mut entries, mut hash) = (Vec::new(), Fingerprint::new());
        self.scan(path, limit, |batch| {
            batch.iter().for_each(|(document, _)| document.add_to(&mut hash));
            entries.par_extend(
                batch.into_par_iter().map(|(document, storage)| Entry::new(document, storage)),
            );
        })?;
        Ok(Corpus::new(entries, Some(hash.hex())))
    }

    /// Reads the text of one wiki, ref or WikiSection file called `name`, by the paper's protocol.
    pub fn parse(self, text: &str, name: &str) -> Result<Vec<Document>> {
        let format = Format::detect(text).unwrap_or(Format::Ref);
        let drafts = format.parse(text, Path::new(name), self.rule, self.level)?;
        Ok(drafts.into_iter().filter_map(|draft| draft.finish(name, true)).collect())
    }

    /// Passes the documents to `take` in batches. A document that can be read again comes with its
    /// [`Storage`].
    fn scan(
        self,
        path: &Path,
        limit: Option<usize>,
        mut take: impl FnMut(Vec<(Document, Option<Storage>)>),
    ) -> Result<()> {
        let metadata = fs::metadata(path)
            .map_err(|cause| dsgseg_io::Error::Read { path: path.into(), cause })?;
        let files = if metadata.is_dir() { list_aloud(path)? } else { with_partner(path) };
        let sources = DocumentFile::pair(files, self)?;
        let limit = limit.unwrap_or(usize::MAX);
        let mut tally = Tally::default();

        if metadata.is_dir() || metadata.is_file() {
            let pattern = Arc::new(Pattern::find(path, &sources)?);
            let alone = sources.iter().filter(|source| pattern.fits(source)).nth(1).is_none();
            let mut unread = sources.into_iter();
            while tally.documents < limit && unread.len() > 0 {
                let wanted = limit - tally.documents;
                let files: Vec<_> =
                    unread.by_ref().take(wanted.min(AT_ONCE)).map(Arc::new).collect();
                let contents: Vec<_> = files.par_iter().map(|file| file.read(&pattern)).collect();
                let mut batch = Vec::new();
                for (file, content) in files.iter().zip(contents) {
                    let (drafts, warning) = content?;
                    if let Some(warning) = warning {
                        tally.warnings.entry(warning).or_default().push(file.file.id.clone());
                    }
                    for draft in drafts {
                        let storage = Storage::File(Arc::clone(file), Arc::clone(&pattern));
                        let storage = draft.is_whole_file().then_some(storage);
                        match draft.finish(&file.file.id, alone) {
                            Some(document) => {
                                tally.has_headings |= !document.headings.is_empty();
                                batch.push((document, storage));
                            }
                            None => tally.too_short += 1,
                        }
                    }
                }
                batch.truncate(wanted);
                tally.documents += batch.len();
                take(batch);
            }
        } else {
            // A pipe can be read only once.
            let text = dsgseg_io::read_text_as(path, self.encoding)?;
            let documents = self.parse(&text, &file_name(path))?;
            tally.documents = documents.len();
            tally.has_headings = documents.iter().any(|document| !document.headings.is_empty());
            take(documents.into_iter().take(limit).map(|document| (document, None)).collect());
        }

        tally.log(path);
        if self.level != crate::DEFAULT_LEVEL && !tally.has_headings {
            tracing::warn!(
                "{}: only the wiki format has levels, so every boundary counts",
                path.display()
            );
        }
        if tally.documents == 0 && limit > 0 {
            return Err(Error::corpus(path, ALL_TOO_SHORT));
        }
        Ok(())
    }
}

/// Lists a folder's files, and logs any skipped for their name alone, since one may be a document.
fn list_aloud(folder: &Path) -> Result<Vec<CorpusFile>> {
    let mut companions = Vec::new();
    let files = listing::list(folder, &mut companions)?;
    if !companions.is_empty() {
        companions.sort_unstable();
        tracing::info!(
            "{}: left out by name, so rename any that is a document: {}",
            folder.display(),
            first_few(&companions),
        );
    }
    Ok(files)
}

/// The file, and for the chen format the matching `.text` or `.segmenttitles` file.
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

/// How many documents were read, and the files that the user should hear about.
#[derive(Default)]
struct Tally {
    documents: usize,
    too_short: usize,
    has_headings: bool,
    warnings: BTreeMap<FileWarning, Vec<String>>,
}

impl Tally {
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

fn first_few(names: &[String]) -> String {
    match names.len() {
        ..=5 => names.join(", "),
        count => format!("{} and {} more", names[..3].join(", "), count - 3),
    }
}
