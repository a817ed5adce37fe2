//! Writing the corpus, whole or not at all.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use dsgseg_io::{Error as FileError, Fingerprint, NewFolder, to_csv};

use crate::import::document::Document;
use crate::import::page::Page;
use crate::import::{Error, Options, Reason, Result, Summary};

/// The folders of a corpus.
pub const SPLITS: [&str; 3] = ["train", "dev", "test"];
/// Beside them: each page, with its file in the corpus or the reason that it has none.
pub const LIST_FILE: &str = "documents.csv";

pub(crate) struct Output<'a> {
    folder: PathBuf,
    staging: NewFolder,
    options: &'a Options,
    list: BufWriter<File>,
    /// Short hashes of the texts so far.
    seen: HashSet<u64>,
    /// The first few documents wait here, so that a small corpus still gets all three splits.
    held: Vec<Held>,
    summary: Summary,
}

struct Held {
    origin: [String; 2],
    file: String,
    text: String,
    split: usize,
}

impl<'a> Output<'a> {
    /// With this many documents, chance leaves a split empty less than once in ten thousand times.
    const HELD: usize = 100;

    pub(crate) fn start(out: &Path, options: &'a Options) -> Result<Self> {
        if out.exists() && !fs::read_dir(out).is_ok_and(|mut entries| entries.next().is_none()) {
            return Err(Error::Occupied(out.into()));
        }
        let folder = fs::canonicalize(out)
            .or_else(|_| std::path::absolute(out))
            .map_err(FileError::writing(out))?;
        let staging = NewFolder::start(&folder)?;
        let list = File::create(staging.path().join(LIST_FILE)).map_err(FileError::writing(out))?;
        let list = BufWriter::new(list);
        let (seen, held, summary) = Default::default();
        let mut output = Self { folder, staging, options, list, seen, held, summary };
        output.list(["source", "name", "file", "left_out"])?;
        Ok(output)
    }

    pub(crate) fn is_full(&self) -> bool {
        self.options.limit.is_some_and(|limit| self.seen.len() >= limit)
    }

    pub(crate) fn add(
        &mut self,
        page: &Page,
        document: Result<Document, (Reason, String)>,
    ) -> Result<()> {
        let new = |it: Document| match self.seen.insert(number(Fingerprint::new().add(&it.text))) {
            true => Ok(it),
            false => Err((Reason::Duplicate, String::new())),
        };
        let document = match document.and_then(new) {
            Ok(document) => document,
            Err((reason, details)) => {
                let example = if details.is_empty() { &page.name } else { &details };
                self.summary.left_out.entry(reason).or_insert_with(|| (0, example.clone())).0 += 1;
                let why = if details.is_empty() { reason.to_string() } else { details };
                return self.list([&page.source, &page.name, "", &why]);
            }
        };
        self.summary.sentences += document.sentences;
        self.summary.segments += document.segments;
        for (what, count) in document.dropped {
            *self.summary.dropped.entry(what).or_default() += count;
        }
        // By name, so that a document keeps its split when it is edited or others are added.
        let ticket =
            number(Fingerprint::new().add(self.options.seed.to_le_bytes()).add(&page.name));
        self.held.push(Held {
            origin: [page.source.clone(), page.name.clone()],
            file: file_name(&page.name, &document.text),
            text: document.text,
            split: self.options.shares.split_of(ticket),
        });
        if self.seen.len() >= Self::HELD { self.write_held() } else { Ok(()) }
    }

    pub(crate) fn finish(mut self) -> Result<Summary> {
        let wanted = (0..SPLITS.len()).filter(|&split| self.options.shares.fills(split));
        let is_empty = |&split: &usize| self.summary.documents[split] == 0;
        for empty in Vec::from_iter(wanted.take(self.held.len()).filter(is_empty)) {
            let size = |split| self.held.iter().filter(|held| held.split == split).count();
            let spare = |held: &Held| size(held.split) > 1 || held.split > empty;
            if let Some(place) = self.held.iter().rposition(spare).filter(|_| size(empty) == 0) {
                self.held[place].split = empty;
            }
        }
        self.write_held()?;
        self.list.flush().map_err(FileError::writing(&self.folder))?;
        let Self { staging, list, summary, seen, .. } = self;
        // Windows cannot rename a folder while a file in it is open.
        drop(list);
        if !seen.is_empty() {
            staging.finish()?;
        }
        Ok(summary)
    }

    fn write_held(&mut self) -> Result<()> {
        for Held { origin: [source, name], file, text, split } in std::mem::take(&mut self.held) {
            let folder = self.staging.path().join(SPLITS[split]);
            let written =
                fs::create_dir_all(&folder).and_then(|()| fs::write(folder.join(&file), text));
            written.map_err(FileError::writing(&self.folder))?;
            self.summary.documents[split] += 1;
            self.list([&source, &name, &format!("{}/{file}", SPLITS[split]), ""])?;
        }
        Ok(())
    }

    fn list(&mut self, fields: [&str; 4]) -> Result<()> {
        Ok(self.list.write_all(&to_csv([fields])).map_err(FileError::writing(&self.folder))?)
    }
}

fn number(hash: &Fingerprint) -> u64 {
    u64::from_str_radix(&hash.hex()[..16], 16).expect("a fingerprint is hexadecimal")
}

/// A name that is safe on every system. The hash keeps apart pages whose names look alike.
fn file_name(name: &str, text: &str) -> String {
    let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let slug = Vec::from_iter(words).join("-").to_lowercase();
    format!(
        "{}-{}",
        &slug[..slug.floor_char_boundary(80)],
        &Fingerprint::new().add(text).hex()[..8]
    )
}
