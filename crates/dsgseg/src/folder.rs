//! Finding the documents in a folder.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use dsgseg_io::is_clutter;
use ignore::WalkBuilder;
use ignore::overrides::{Override, OverrideBuilder};
use ignore::types::{Types, TypesBuilder};

use crate::formats::{Format, has_extension};
use crate::{Error, Layout};

/// Files with these extensions are mostly data, and are documents only if they prove to be transcripts
/// or web pages.
const DATA: &str = "json json3 csv tsv xml";
/// So much of a file is read to tell what it is. A transcript in JSON must be read whole.
const MAX_PEEK: u64 = 64 << 20;
/// The summary names so many kinds of file.
const KINDS_NAMED: usize = 8;

/// The documents in a folder and in the folders below it, as the command finds them.
///
/// Hidden files, backups, links to folders and whatever `.gitignore` lists are passed over. So are files
/// that are no documents, such as images, code and data.
#[derive(Clone, Debug)]
pub struct Folder {
    documents: Vec<PathBuf>,
    others: Vec<PathBuf>,
    /// The number of files and folders that an ignore file or a glob excludes.
    excluded: usize,
}

impl Folder {
    /// Lists a folder. `globs` are as ripgrep's `--glob`, counted from the folder: `*.md` takes only
    /// those files, and `!drafts` leaves one out. A glob that does not end in `*` names its files, and
    /// they are taken even if they are no documents.
    pub fn read(path: impl AsRef<Path>, globs: &[&str]) -> Result<Self, Error> {
        Self::read_with(path.as_ref(), globs, |_| false)
    }

    /// As [`Self::read`], with the files that `is_also_wanted`.
    pub(crate) fn read_with(
        root: &Path,
        globs: &[&str],
        is_also_wanted: impl Fn(&Path) -> bool,
    ) -> Result<Self, Error> {
        let naming = overrides(root, globs.iter().filter(|glob| !glob.ends_with('*')))?;
        let unreadable = |cause: &dyn ToString| {
            Error::Read(format!("cannot list {}: {}", root.display(), cause.to_string()))
        };
        // Outside a repository a folder's own ignore files count, but those above it are another's.
        let whole_path = root.canonicalize().map_err(|error| unreadable(&error))?;
        let is_in_repository = whole_path.ancestors().any(|folder| folder.join(".git").exists());
        let walk = WalkBuilder::new(root)
            .overrides(overrides(root, globs.iter())?)
            .require_git(is_in_repository)
            .parents(is_in_repository)
            .filter_entry(|entry| !is_clutter(&entry.file_name().to_string_lossy()))
            .sort_by_file_name(Ord::cmp)
            .build();

        let (mut documents, mut others) = (Vec::new(), Vec::new());
        let (mut present, mut visited) = (1, 0);
        for entry in walk {
            let entry = entry.map_err(|error| unreadable(&error))?;
            visited += 1;
            let path = entry.path();
            if entry.depth() == 0 && path.is_dir()
                || entry.file_type().is_some_and(|kind| kind.is_dir())
            {
                present += count_entries(path).map_err(|error| unreadable(&error))?;
            } else if path.is_file() {
                let is_named = naming.matched(path, false).is_whitelist();
                if is_named || is_document(path) || is_also_wanted(path) {
                    documents.push(entry.into_path());
                } else {
                    others.push(entry.into_path());
                }
            }
        }
        Ok(Self { documents, others, excluded: present.saturating_sub(visited) })
    }

    /// The documents, in order of name. [`Source::read`](crate::Source::read) reads each.
    pub fn documents(&self) -> &[PathBuf] {
        &self.documents
    }

    /// One line that sums up what was left out, if anything was. Hidden files are not counted.
    pub fn left_out(&self) -> Option<String> {
        let mut parts = Vec::new();
        match self.others.len() {
            0 => {}
            1 => parts.push(format!("1 file that is no document ({})", self.kinds())),
            count => parts.push(format!("{count} files that are no documents ({})", self.kinds())),
        }
        match self.excluded {
            0 => {}
            1 => parts.push("1 file or folder that .gitignore or a glob excludes".into()),
            count => {
                parts.push(format!("{count} files or folders that .gitignore or a glob excludes"))
            }
        }
        (!parts.is_empty()).then(|| format!("left out {}", parts.join(", and ")))
    }

    /// The commonest kinds of the files that are no documents, as `12 *.svg, style.css`.
    fn kinds(&self) -> String {
        let mut by_extension = BTreeMap::<_, Vec<&Path>>::new();
        for path in &self.others {
            let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
            by_extension.entry(extension).or_default().push(path);
        }
        let mut kinds: Vec<_> = by_extension.into_iter().collect();
        kinds.sort_by_key(|(_, paths)| std::cmp::Reverse(paths.len()));
        let mut names = Vec::new();
        for (extension, paths) in kinds.iter().take(KINDS_NAMED) {
            names.push(match paths[..] {
                [only] => only.file_name().unwrap_or_default().display().to_string(),
                _ if extension.is_empty() => format!("{} with no extension", paths.len()),
                _ => format!("{} *.{}", paths.len(), extension.display()),
            });
        }
        if kinds.len() > KINDS_NAMED {
            names.push("…".into());
        }
        names.join(", ")
    }
}

fn overrides<'a>(root: &Path, globs: impl Iterator<Item = &'a &'a str>) -> Result<Override, Error> {
    let invalid = |error: ignore::Error| Error::InvalidOption(error.to_string());
    let mut builder = OverrideBuilder::new(root);
    for glob in globs {
        let (negation, pattern) = glob.strip_prefix('!').map_or(("", *glob), |rest| ("!", rest));
        // ripgrep counts from the working folder, so a glob may start with the folder's own path.
        let glob = match Path::new(pattern).strip_prefix(root.strip_prefix(".").unwrap_or(root)) {
            Ok(below) if below != Path::new(pattern) && below != Path::new("") => {
                format!("{negation}/{}", below.display())
            }
            _ => (*glob).to_owned(),
        };
        builder.add(&glob).map_err(invalid)?;
    }
    builder.build().map_err(invalid)
}

fn count_entries(folder: &Path) -> io::Result<usize> {
    let entries = folder.read_dir()?.flatten();
    Ok(entries.filter(|entry| !is_clutter(&entry.file_name().to_string_lossy())).count())
}

/// A file that may be a document but cannot be opened counts as one, so that reading it gives the error.
fn is_document(path: &Path) -> bool {
    // Word keeps such a lock file beside a document that is open.
    if path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"~$")) {
        return false;
    }
    if Layout::of_file(path).is_some() {
        true
    } else if has_extension(path, DATA) {
        peek(path, MAX_PEEK)
            .is_none_or(|text| matches!(Layout::detect(&text), Layout::Timed | Layout::Html))
    } else if has_extension(path, "txt text") {
        !is_named_as_code(path)
    } else if path.extension().is_none() {
        let is_prose = |text: String| {
            !text.starts_with("#!")
                && !text.contains('\0')
                && matches!(Format::of_text(path, &text), Ok(None))
        };
        !is_named_as_code(path) && peek(path, MAX_PEEK).is_none_or(is_prose)
    } else {
        Format::of_file(path).is_some_and(Format::is_converted)
    }
}

/// Whether ripgrep knows this name, as it does `Makefile` and `CMakeLists.txt`, for something else than prose.
fn is_named_as_code(path: &Path) -> bool {
    static CODE: LazyLock<Types> = LazyLock::new(|| {
        let mut types = TypesBuilder::new();
        types.add_defaults().clear("txt").clear("readme").clear("license").select("all");
        types.build().expect("the default types are valid")
    });
    CODE.matched(path, false).is_whitelist()
}

/// The start of a file, as UTF-8 unless it has the byte-order mark of UTF-16.
pub(crate) fn peek(path: &Path, limit: u64) -> Option<String> {
    let mut bytes = Vec::new();
    File::open(path).ok()?.take(limit).read_to_end(&mut bytes).ok()?;
    Some(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}
