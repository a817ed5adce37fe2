//! Seeded samples. Each document's "ticket" is a hash of the seed and its id, and the lowest
//! tickets are drawn. A sample thus depends neither on file order nor on a random-number library.

use std::collections::{BTreeMap, BinaryHeap};
use std::path::Path;

use dsgseg_io::Fingerprint;

use crate::datasets::Result;
use crate::datasets::origin::Content;
use crate::datasets::registry::Draw;
use crate::text::WordRule;
use crate::{Corpus, Reader};

/// A seeded sample of `count` documents, or all if there are no more, in their original order.
/// With one seed, a smaller sample is part of every larger one.
pub fn sample(corpus: &Corpus, count: usize, seed: u64) -> Corpus {
    let mut places = by_ticket(corpus, seed);
    places.truncate(count);
    places.sort_unstable();
    select(corpus, &places)
}

/// Splits off `parts` seeded samples, each a tenth of the corpus. Returns the remaining documents
/// and the samples, or `None` if no document would remain.
pub fn hold_out(corpus: &Corpus, parts: usize, seed: u64) -> Option<(Corpus, Vec<Corpus>)> {
    let places = by_ticket(corpus, seed);
    let size = places.len().div_ceil(10);
    let left = places.len().checked_sub(parts * size).filter(|&left| left > 0)?;
    let held = places[left..].rchunks(size).map(|part| select(corpus, part));
    Some((select(corpus, &places[..left]), held.collect()))
}

/// Deals a corpus into `count` seeded folds, whose sizes differ by at most one document.
pub fn folds(corpus: &Corpus, count: usize, seed: u64) -> Vec<Corpus> {
    let places = by_ticket(corpus, seed);
    let fold = |first: usize| {
        let mut own: Vec<usize> = places.iter().copied().skip(first).step_by(count).collect();
        own.sort_unstable();
        select(corpus, &own)
    };
    (0..count).map(fold).collect()
}

fn by_ticket(corpus: &Corpus, seed: u64) -> Vec<usize> {
    let mut places: Vec<usize> = (0..corpus.entries().len()).collect();
    places.sort_by_cached_key(|&place| ticket(seed, &corpus.entries()[place].id));
    places
}

fn select(corpus: &Corpus, places: &[usize]) -> Corpus {
    places.iter().map(|&place| corpus.entries()[place].clone()).collect()
}

fn ticket(seed: u64, id: &str) -> String {
    Fingerprint::new().add(seed.to_le_bytes()).add(id).hex()
}

/// A sample of each split, taken while the files stream past.
pub(crate) struct Sampler<'a> {
    draw: &'a Draw,
    kept: BTreeMap<&'a str, BinaryHeap<DrawnFile>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct DrawnFile {
    ticket: String,
    id: String,
    content: Vec<u8>,
}

impl<'a> Sampler<'a> {
    pub(crate) fn new(draw: &'a Draw) -> Self {
        Self { draw, kept: BTreeMap::new() }
    }

    /// Considers the file `SPLIT/…` for the sample. It is read only if its ticket is among the
    /// lowest so far.
    pub(crate) fn offer(&mut self, id: String, content: Content) -> Result<()> {
        let split = id.split('/').next().unwrap_or_default();
        let Some((split, &places)) = self.draw.documents.get_key_value(split) else {
            return Ok(());
        };
        let kept = self.kept.entry(split).or_default();
        let ticket = ticket(self.draw.seed, &id);
        if kept.len() == places && kept.peek().is_none_or(|last| last.ticket <= ticket) {
            return Ok(());
        }
        let content = content()?;
        if is_document(&id, &content) {
            kept.push(DrawnFile { ticket, id, content });
            if kept.len() > places {
                kept.pop();
            }
        }
        Ok(())
    }

    /// The content of each file drawn, by id. The error says which split has too few documents.
    pub(crate) fn finish(self) -> std::result::Result<BTreeMap<String, Vec<u8>>, String> {
        for (split, &places) in &self.draw.documents {
            let found = self.kept.get(split.as_str()).map_or(0, BinaryHeap::len);
            if found < places {
                return Err(format!("{split} has {found} usable documents, not {places}"));
            }
        }
        Ok(self.kept.into_values().flatten().map(|file| (file.id, file.content)).collect())
    }
}

/// Whether this is a wiki document that survives the filters in `protocol.rs`. Only such files are
/// drawn, so that each split has its full size when it is read.
fn is_document(id: &str, content: &[u8]) -> bool {
    let text = dsgseg_io::decode(content.into(), None, Path::new(id)).unwrap_or_default();
    let reader = Reader { rule: WordRule::Paper, ..Reader::default() };
    let documents = reader.parse(&text, id).unwrap_or_default();
    documents.first().is_some_and(|document| !document.headings.is_empty())
}
