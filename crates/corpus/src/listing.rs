//! Which files of a folder may be documents, judged by name alone.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use dsgseg_io::is_clutter;
use walkdir::WalkDir;

use crate::{Error, Result, Split};

const MAX_FILES: usize = 5_000_000;

/// Names, up to the first dot, that tools and people leave beside a corpus.
const COMPANIONS: [&str; 8] =
    ["readme", "license", "licence", "copying", "citation", "changelog", "__macosx", "__pycache__"];

/// A file of a corpus.
#[derive(Clone, Debug)]
pub struct CorpusFile {
    /// Its path below the corpus root, with `/`.
    pub id: String,
    /// Where to open it.
    pub path: PathBuf,
}

impl CorpusFile {
    /// The id without its extension, and the extension in lower case.
    pub(crate) fn stem_and_extension(&self) -> (&str, String) {
        match self.id.rsplit_once('.') {
            Some((stem, extension)) if extension.chars().all(|c| c.is_ascii_alphanumeric()) => {
                (stem, extension.to_ascii_lowercase())
            }
            _ => (&self.id, String::new()),
        }
    }

    pub(crate) fn extension(&self) -> String {
        self.stem_and_extension().1
    }
}

/// The files below a folder in order of id, without hidden files, backups, READMEs and licences.
///
/// Refuses a folder that holds different splits, since reading it whole would mix them.
pub fn list_files(folder: &Path) -> Result<Vec<CorpusFile>> {
    list(folder, &mut Vec::new())
}

/// As [`list_files`], and adds to `companions` the ids of the READMEs and the like that it skips.
pub(crate) fn list(folder: &Path, companions: &mut Vec<String>) -> Result<Vec<CorpusFile>> {
    let is_wanted = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_ignored = is_ignored(&name);
        if is_ignored && !is_clutter(&name) {
            companions.push(id_below(folder, entry.path()));
        }
        !is_ignored
    };
    let mut files = Vec::new();
    let mut splits = Vec::new();
    let walk = WalkDir::new(folder).min_depth(1).follow_links(true).into_iter();
    for entry in walk.filter_entry(is_wanted) {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                let path = error.path().unwrap_or(folder).to_owned();
                // Skip ignored names even if unreadable: an editor's lock file is a dangling link.
                if path != folder && is_ignored(&file_name(&path)) {
                    continue;
                }
                let cause = error
                    .into_io_error()
                    .unwrap_or_else(|| std::io::Error::other("it links to a folder above itself"));
                return Err(dsgseg_io::Error::Read { path, cause }.into());
            }
        };
        let kind = entry.file_type();
        let path = entry.into_path();
        let id = id_below(folder, &path);
        if let Some(split) =
            Split::named(&id[id.rfind('/').map_or(0, |at| at + 1)..], kind.is_dir())
        {
            splits.push((split, id.clone()));
        }
        if kind.is_file() {
            files.push(CorpusFile { id, path });
        }
        if files.len() > MAX_FILES {
            return Err(Error::corpus(folder, format!("holds more than {MAX_FILES} files")));
        }
    }
    refuse_mixed(folder, splits)?;
    files.sort_unstable_by(|a, b| a.id.cmp(&b.id));
    Ok(files)
}

/// Whether `folder` has a subfolder that is neither ignored nor named for a split.
pub fn has_unsplit_folder(folder: &Path) -> bool {
    std::fs::read_dir(folder).into_iter().flatten().flatten().any(|entry| {
        let name = entry.file_name().to_string_lossy().into_owned();
        !is_ignored(&name) && Split::named(&name, true).is_none() && entry.path().is_dir()
    })
}

pub(crate) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

/// The path relative to `folder`, with `/`. It slices bytes, because comparing path components
/// would double the time to list a folder.
fn id_below(folder: &Path, path: &Path) -> String {
    let below = &path.as_os_str().as_encoded_bytes()[folder.as_os_str().len()..];
    let id = String::from_utf8_lossy(below);
    let id = id.trim_start_matches(MAIN_SEPARATOR);
    if MAIN_SEPARATOR == '/' { id.to_owned() } else { id.replace(MAIN_SEPARATOR, "/") }
}

/// Whether a file or folder of this name is no part of a corpus.
fn is_ignored(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name);
    // A document may well be called `license.ref`.
    let is_document = || name.to_ascii_lowercase().ends_with(".ref");
    is_clutter(name)
        || (COMPANIONS.iter().any(|known| stem.eq_ignore_ascii_case(known)) && !is_document())
}

fn refuse_mixed(folder: &Path, mut splits: Vec<(Split, String)>) -> Result<()> {
    splits.sort();
    match splits.as_slice() {
        [(first, _), .., (last, example)] if first != last => {
            let names: Vec<_> = splits.iter().map(|(_, name)| name.as_str()).collect();
            let (names, example) = (names.join(", "), folder.join(example));
            let cause = format!("holds the splits {names}; name one, as in {}", example.display());
            Err(Error::corpus(folder, cause))
        }
        _ => Ok(()),
    }
}
