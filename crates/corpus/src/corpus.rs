//! A corpus of any size: a summary of each document, and a way to read its text again.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::sync::{Arc, OnceLock};

use dsgseg_io::Fingerprint;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use crate::document_file::{DocumentFile, Pattern};
use crate::text::{Language, Sentence};
use crate::{Document, Error, Result, Segmentation, Stats};

/// How many documents are read in parallel.
const AT_ONCE: usize = 256;

/// A list of documents. A document that has a file to itself takes under a kilobyte of memory,
/// because its text is read again when needed. All other documents stay in memory whole.
#[derive(Clone)]
pub struct Corpus {
    entries: Vec<Entry>,
    fingerprint: OnceLock<String>,
}

/// A document without its text.
#[derive(Clone)]
pub struct Entry {
    /// As [`Document::id`].
    pub id: String,
    /// As [`Document::reference`].
    pub reference: Segmentation,
    /// As [`Document::subsections`].
    pub subsections: Option<Segmentation>,
    /// The segments when every heading cuts.
    pub finest: Segmentation,
    /// As [`Document::level`].
    pub level: u32,
    /// Its number of words.
    pub words: usize,
    /// How many times it is trained on in each epoch, on average.
    pub weight: f64,
    /// Which of the joined corpora it comes from, counting from 0.
    pub part: usize,
    /// How many of its sentences `WordRule::Paper` splits wrongly, as it does Chinese.
    needing_unicode: usize,
    /// Hashes of its longer sentences, to find documents that are in both a training and a test
    /// set.
    pub(crate) sentence_hashes: Box<[u32]>,
    /// The segments' headings ([`Document::titles`]), a line each.
    headings: Box<str>,
    /// A hash of the sentences and headings, to notice a file that is edited while it is in use.
    checksum: u64,
    storage: Storage,
}

/// Where a document's text is.
#[derive(Clone)]
pub(crate) enum Storage {
    Memory(Arc<Document>),
    /// The document's file, and the corpus's [`Pattern`], which is needed to parse the file again.
    File(Arc<DocumentFile>, Arc<Pattern>),
}

impl Entry {
    /// Without a `storage` to read it from again, the document is kept in memory.
    pub(crate) fn new(document: Document, storage: Option<Storage>) -> Self {
        let sentences = || document.sentences.iter();
        Self {
            id: document.id.clone(),
            reference: document.reference.clone(),
            subsections: document.subsections(),
            finest: document.cut_down_to(u32::MAX),
            level: document.level,
            words: sentences().map(|sentence| sentence.word_count()).sum(),
            weight: 1.0,
            part: 0,
            needing_unicode: sentences().filter(|sentence| sentence.needs_unicode_words()).count(),
            sentence_hashes: document.sentence_hashes(),
            headings: document.titles.join("\n").into(),
            checksum: checksum(&document),
            storage: storage.unwrap_or_else(|| Storage::Memory(Arc::new(document))),
        }
    }

    /// The same document, named as if it were in `folder`.
    pub fn in_folder(&self, folder: &str) -> Self {
        let id = format!("{folder}/{}", self.id);
        let storage = match &self.storage {
            Storage::Memory(document) => {
                Storage::Memory(Arc::new(Document { id: id.clone(), ..Document::clone(document) }))
            }
            file => file.clone(),
        };
        Self { id, storage, ..self.clone() }
    }

    /// The whole document. It is an error if its file no longer holds it.
    pub fn load(&self) -> Result<Cow<'_, Document>> {
        let (file, pattern) = match &self.storage {
            Storage::Memory(document) => return Ok(Cow::Borrowed(document)),
            Storage::File(file, pattern) => (file, pattern),
        };
        // Any warning about this file was given when the corpus was opened.
        let silence = tracing::Dispatch::none();
        let (mut drafts, _) = tracing::dispatcher::with_default(&silence, || file.read(pattern))?;
        // The document keeps `id` as its name, with nothing added.
        let is_only_file = true;
        let document = drafts.pop().and_then(|draft| draft.finish(&self.id, is_only_file));
        let is_same =
            |read: &Document| read.reference == self.reference && checksum(read) == self.checksum;
        let changed = || Error::corpus(&file.file.path, "has changed since it was first read");
        document.filter(is_same).map(Cow::Owned).ok_or_else(changed)
    }
}

fn checksum(document: &Document) -> u64 {
    let sentences = document.sentences.iter().map(Sentence::text).collect::<Vec<_>>();
    FxBuildHasher.hash_one((sentences, &document.headings))
}

impl Corpus {
    pub(crate) fn new(entries: Vec<Entry>, fingerprint: Option<String>) -> Self {
        Self { entries, fingerprint: fingerprint.map(OnceLock::from).unwrap_or_default() }
    }

    /// Concatenates corpora. Each comes with the weight to give its documents.
    pub fn join(mut parts: Vec<(Self, f64)>) -> Self {
        if let [(_, 1.0)] = parts[..] {
            return parts.remove(0).0;
        }
        let weighted = |(part, (corpus, weight)): (usize, (Self, f64))| {
            corpus.entries.into_iter().map(move |entry| Entry { weight, part, ..entry })
        };
        parts.into_iter().enumerate().flat_map(weighted).collect()
    }

    /// Its documents, without their text.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// Reads all the documents into memory.
    pub fn load(&self) -> Result<Vec<Document>> {
        self.entries.par_iter().map(|entry| entry.load().map(Cow::into_owned)).collect()
    }

    /// Reads the documents in order, a few at a time.
    pub fn for_each(&self, mut visit: impl FnMut(&Entry, &Document)) -> Result<()> {
        for entries in self.entries.chunks(AT_ONCE) {
            let documents = entries.par_iter().map(Entry::load).collect::<Result<Vec<_>>>()?;
            entries.iter().zip(&documents).for_each(|(entry, document)| visit(entry, document));
        }
        Ok(())
    }

    /// The [`crate::fingerprint`] of its documents, and of any weights.
    pub fn fingerprint(&self) -> Result<&str> {
        if let Some(known) = self.fingerprint.get() {
            return Ok(known);
        }
        let mut hash = Fingerprint::new();
        self.for_each(|entry, document| {
            document.add_to(&mut hash);
            if entry.weight != 1.0 {
                hash.add(entry.weight.to_le_bytes());
            }
        })?;
        Ok(self.fingerprint.get_or_init(|| hash.hex()))
    }

    /// A hash of its headings, which [`Self::fingerprint`] leaves out because few models read them.
    pub fn headings_fingerprint(&self) -> String {
        let mut hash = Fingerprint::new();
        for entry in &self.entries {
            hash.add(&*entry.headings);
        }
        hash.hex()
    }

    /// The same for the places of its deepest headings, and its level.
    pub fn outline_fingerprint(&self) -> String {
        let mut hash = Fingerprint::new();
        for entry in &self.entries {
            hash.add(format!("{} {:?}", entry.level, entry.finest.lengths()));
        }
        hash.hex()
    }

    /// Its size and shape.
    pub fn stats(&self) -> Stats {
        let words = self.entries.iter().map(|entry| entry.words).sum();
        Stats::count(self.entries.iter().map(|entry| &entry.reference), words)
    }

    /// The languages of up to 200 documents spread over it, commonest first, each with its share.
    pub fn languages(&self) -> Result<Vec<(Language, f64)>> {
        let sample = self.entries.par_iter().step_by(self.entries.len().div_ceil(200).max(1));
        let mut found =
            sample.map(|entry| Ok(entry.load()?.language())).collect::<Result<Vec<_>>>()?;
        found.sort_unstable();
        let share = |same: &[Language]| (same[0], same.len() as f64 / found.len() as f64);
        let mut shares: Vec<_> = found.chunk_by(Language::eq).map(share).collect();
        shares.sort_by(|a, b| b.1.total_cmp(&a.1));
        Ok(shares)
    }

    /// Whether `WordRule::Paper` splits over 2% of its sentences wrongly. English text that quotes
    /// other scripts stays far below that.
    pub fn needs_unicode_words(&self) -> bool {
        let total = |count: fn(&Entry) -> usize| self.entries.iter().map(count).sum::<usize>();
        50 * total(|entry| entry.needing_unicode) > total(|entry| entry.reference.sentences())
    }
}

impl FromIterator<Entry> for Corpus {
    fn from_iter<I: IntoIterator<Item = Entry>>(entries: I) -> Self {
        Self::new(entries.into_iter().collect(), None)
    }
}

impl From<Vec<Document>> for Corpus {
    fn from(documents: Vec<Document>) -> Self {
        documents.into_iter().map(|document| Entry::new(document, None)).collect()
    }
}
