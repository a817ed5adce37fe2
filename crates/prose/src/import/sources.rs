//! Finding the pages in files, folders and archives.

use std::fs::File;
use std::io::Read;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use dsgseg_io::fetch::{Archive, Compression};
use dsgseg_io::{Error as FileError, MAX_TEXT_BYTES, Progress, is_clutter};
use walkdir::WalkDir;

use crate::Markup;
use crate::import::page::{Page, Syntax, Visit};
use crate::import::{Error, Input, Options, Reason, Result, dump};

/// Visits the pages of all the sources, each folder's in order of name.
pub(crate) fn for_each_page(sources: &[PathBuf], options: &Options, visit: Visit) -> Result<()> {
    // A mistyped source should not cost the hours that a dump before it takes.
    for source in sources {
        source.metadata().map_err(FileError::reading(source))?;
    }
    for source in sources {
        let walk = WalkDir::new(source).sort_by_file_name().into_iter();
        let is_wanted = |it: &walkdir::DirEntry| {
            it.depth() == 0 || !is_clutter(&it.file_name().to_string_lossy())
        };
        for entry in walk.filter_entry(is_wanted) {
            let entry = entry.map_err(|error| FileError::Read {
                path: error.path().unwrap_or(source).into(),
                cause: error.into(),
            })?;
            let path = entry.path();
            let below = path.strip_prefix(source).ok().filter(|_| entry.depth() > 0);
            let name =
                below.unwrap_or(entry.file_name().as_ref()).to_string_lossy().replace('\\', "/");
            // A pipe in a folder would block, but one that is named is meant to be read.
            let is_read = path.is_file() || entry.depth() == 0 && !path.is_dir();
            if is_read && read_file(path, name, options, visit)?.is_break() {
                return Ok(());
            }
        }
    }
    Ok(())
}

fn read_file(
    path: &Path,
    name: String,
    options: &Options,
    visit: Visit,
) -> Result<ControlFlow<()>> {
    let (source, lower) = (path.display().to_string(), name.to_lowercase());
    let compression = Compression::of(Path::new(&lower));
    if let Some(compression) = compression.filter(|_| lower.contains(".tar.")) {
        return read_archive(Archive::open(path, compression, &source)?, &source, options, visit);
    }
    // The parts of a large dump are named like `pages-articles1.xml-p1p41242.bz2`.
    let is_dump = lower.ends_with(".xml") || compression.is_some() && lower.contains(".xml");
    if options.input.map_or(is_dump, |input| input == Input::Dump) {
        let file = File::open(path).map_err(FileError::reading(path))?;
        let size = file.metadata().map_err(FileError::reading(path))?.len();
        let file = Progress::bytes("importing", Some(size)).counting(file);
        let xml: Box<dyn Read> = match compression {
            Some(compression) => compression.decoder(file),
            None => Box::new(file),
        };
        return dump::read(xml, &source, visit);
    }
    let read = || decode(dsgseg_io::read_at_most(path, MAX_TEXT_BYTES)?, path, options);
    visit(page(source, name, options, read))
}

fn read_archive(
    archive: Archive,
    source: &str,
    options: &Options,
    visit: Visit,
) -> Result<ControlFlow<()>> {
    /// `None` means that no more pages are wanted.
    struct Stop(Option<Error>);
    impl From<dsgseg_io::fetch::Error> for Stop {
        fn from(error: dsgseg_io::fetch::Error) -> Self {
            Self(Some(error.into()))
        }
    }
    let outcome = archive.for_each(|mut member| {
        let name = member.name().to_owned();
        if name.split('/').any(is_clutter) {
            return Ok(());
        }
        let origin = Path::new(source).join(&name);
        let read = || decode(member.read()?, &origin, options);
        match visit(page(source.to_owned(), name, options, read)) {
            Ok(ControlFlow::Continue(())) => Ok(()),
            stopped => Err(Stop(stopped.err())),
        }
    });
    match outcome {
        Ok(()) => Ok(ControlFlow::Continue(())),
        Err(Stop(error)) => error.map_or(Ok(ControlFlow::Break(())), Err),
    }
}

fn page(
    source: String,
    name: String,
    options: &Options,
    read: impl FnOnce() -> Result<String>,
) -> Page {
    let markup = match options.input {
        Some(Input::Markup(markup)) => Some(markup),
        _ => Markup::of_file(Path::new(&name)).filter(|markup| markup.has_headings()),
    };
    let (text, syntax) = match markup.map(|markup| (read(), markup)) {
        Some((Ok(text), markup)) => (text, Ok(Syntax::Markup(markup))),
        Some((Err(error), _)) => (String::new(), Err((Reason::Unreadable, error.to_string()))),
        None => (String::new(), Err((Reason::UnknownKind, String::new()))),
    };
    Page { source, name, text, syntax }
}

fn decode(bytes: Vec<u8>, origin: &Path, options: &Options) -> Result<String> {
    let encoding = options.encoding.or_else(|| crate::declared_encoding(&bytes));
    Ok(dsgseg_io::decode(bytes, encoding, origin)?)
}
