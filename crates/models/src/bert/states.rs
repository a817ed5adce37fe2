//! Frozen BERT's states, computed once and kept on disk for every epoch and seed.
//!
//! Each document has a file, named by a hash of its word pieces. The file holds the seconds that the
//! states took as an `f64`, the states in half precision, and a checksum, all little-endian. A file
//! appears whole or not at all, so filling the cache can be resumed, or shared between processes.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use dsgseg_io::{Fingerprint, Progress, SEAL_BYTES, seal, unseal};
use dsgseg_kernels::{Backend, Matrix, download};
use half::f16;
use half::slice::HalfFloatSliceExt;

use super::config::Pooling;
use super::transformer::PretrainedTransformer;
use super::turns::take_turns;
use crate::layers::SeededDropout;

/// The numbers of a document's word pieces, sentence by sentence.
pub(crate) type TokenIds = Vec<Vec<u32>>;

/// The version of the files' layout. It is in the folder's name, so that releases with different layouts can share a cache.
const VERSION: u32 = 2;
const HEADER: usize = size_of::<f64>();
/// How many documents are computed together, which is the most work that an interruption loses.
const GROUP: usize = 16;
/// The most bytes to keep for the states of sentences that occur again.
const KNOWN_BYTES: usize = 256 << 20;

/// Sentences' states, in the form that a file holds them.
type Known<'a> = HashMap<&'a [u32], Vec<u8>>;

/// What storing some documents' states cost, whichever process computed them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CacheCost {
    /// Size on disk.
    pub bytes: u64,
    /// Time spent computing them.
    pub fill_seconds: f64,
}

pub(crate) struct StateCache {
    model: PretrainedTransformer,
    pooling: Pooling,
    width: usize,
    /// The most tokens that go through the model at once.
    batch_tokens: usize,
    folder: PathBuf,
    /// The bytes and seconds of each file that has been stored or found.
    costs: Mutex<BTreeMap<PathBuf, (u64, f64)>>,
}

impl StateCache {
    /// Backends round differently, so each has its own folder: a run's result must not depend on
    /// which run came before it.
    pub(crate) fn new(
        model: PretrainedTransformer,
        pooling: Pooling,
        width: usize,
        identity: &str,
        backend: Backend,
        cache: &Path,
    ) -> Self {
        let folder =
            cache.join("bert-states").join(format!("{}.{backend}.v{VERSION}", &identity[..32]));
        let batch_tokens = match backend {
            // A small batch stays in the processor's cache from one layer to the next.
            Backend::Ndarray => 576 * rayon::current_num_threads(),
            Backend::TchCpu | Backend::TchCuda => 4096,
        };
        Self { model, pooling, width, batch_tokens, folder, costs: Mutex::default() }
    }

    /// Computes and writes the states of those documents that have none yet. Processes that ask for
    /// the same documents share the work, a group at a time.
    pub(crate) fn store(&self, documents: &[TokenIds]) -> Result<(), dsgseg_io::Error> {
        let mut documents = Vec::from_iter(documents);
        documents.sort_unstable();
        documents.dedup();
        // Groups are formed before looking for files, so that they are the same in every process.
        let groups = Vec::from_iter(documents.chunks(GROUP).map(|group| self.missing(group)));
        if groups.iter().all(Vec::is_empty) {
            return Ok(());
        }

        dsgseg_io::remove_abandoned_writes(&self.folder);
        let missing = || groups.iter().flatten().copied();
        let sentences = missing().flatten().count();
        let megabytes = missing().map(|document| self.size(document)).sum::<usize>() as f64 / 1e6;
        tracing::info!(
            "storing BERT's states for {sentences} sentences will take {megabytes:.1} MB in {}",
            self.folder.display()
        );
        let progress = Progress::items("BERT's states", sentences as u64);
        // Some corpora repeat themselves: Choi's 67,000 sentences are copies of 5,000.
        let (repeated, mut known) = (repeated(missing()), Known::new());
        let is_done = |group: &Vec<&TokenIds>| self.missing(group).is_empty();
        take_turns(&groups, &self.folder.join("locks"), is_done, |group| {
            let missing = self.missing(group);
            for (document, bytes) in missing.iter().zip(self.compute(&missing, &mut known)) {
                dsgseg_io::write(&self.path(document), &seal(bytes))?;
                self.find(document);
            }
            let mut room = 0..KNOWN_BYTES / (self.width * size_of::<f16>());
            known.retain(|sentence, _| repeated.contains(sentence) && room.next().is_some());
            progress.advance(group.iter().map(|document| document.len() as u64).sum());
            Ok(())
        })
    }

    /// A document's states, which are the same whether or not its file is still there.
    pub(crate) fn read(&self, document: &TokenIds) -> Matrix {
        let path = self.path(document);
        let stored = fs::read(&path)
            .ok()
            .filter(|bytes| bytes.len() == self.size(document))
            .and_then(unseal);
        let bytes = stored.unwrap_or_else(|| {
            tracing::warn!(
                "{} is gone or damaged, so its states are computed again",
                path.display()
            );
            let bytes = self.compute(&[document], &mut Known::new()).remove(0);
            if let Err(error) = dsgseg_io::write(&path, &seal(bytes.clone())) {
                tracing::warn!("{error}");
            }
            bytes
        });
        let (values, _) = bytes[HEADER..].as_chunks();
        Matrix::from_rows(document.len(), self.width, |row, line| {
            let row = values[row * self.width..][..self.width].iter();
            let row: Vec<f16> = row.map(|value| f16::from_le_bytes(*value)).collect();
            row.convert_to_f32_slice(line);
        })
    }

    /// What the documents given to [`Self::store`] cost, whichever process computed them.
    pub(crate) fn cost(&self) -> CacheCost {
        let costs = self.costs();
        CacheCost {
            bytes: costs.values().map(|cost| cost.0).sum(),
            fill_seconds: costs.values().map(|cost| cost.1).sum(),
        }
    }

    /// The content of each document's file. Sentences that are not yet `known` are computed, and added
    /// to it. A document's share of the time is its share of the tokens.
    fn compute<'a>(&self, documents: &[&'a TokenIds], known: &mut Known<'a>) -> Vec<Vec<u8>> {
        let sentences = || documents.iter().copied().flatten().map(Vec::as_slice);
        let mut new = Vec::from_iter(sentences().filter(|sentence| !known.contains_key(sentence)));
        // libtorch pads for attention, so a batch should hold sentences of like length.
        new.sort_unstable_by_key(|&sentence| (sentence.len(), sentence));
        new.dedup();

        let start = Instant::now();
        let mut rest = new.as_slice();
        while !rest.is_empty() {
            let mut tokens = 0;
            let fitting = rest.iter().take_while(|sentence| {
                tokens += sentence.len();
                tokens <= self.batch_tokens
            });
            let batch;
            (batch, rest) = rest.split_at(fitting.count().max(1));
            let states = self.model.pooled_states(batch, self.pooling, &mut SeededDropout::off());
            for (&sentence, row) in batch.iter().zip(download(states).values().chunks(self.width)) {
                let mut halves = vec![f16::ZERO; self.width];
                halves.convert_from_f32_slice(row);
                known.insert(sentence, halves.into_iter().flat_map(f16::to_le_bytes).collect());
            }
        }
        let seconds_a_piece = start.elapsed().as_secs_f64() / sentences().flatten().count() as f64;

        let file = |document: &&TokenIds| {
            let seconds = seconds_a_piece * document.iter().flatten().count() as f64;
            let mut bytes = seconds.to_le_bytes().to_vec();
            document.iter().for_each(|sentence| bytes.extend(&known[sentence.as_slice()]));
            bytes
        };
        documents.iter().map(file).collect()
    }

    fn missing<'a>(&self, documents: &[&'a TokenIds]) -> Vec<&'a TokenIds> {
        documents.iter().copied().filter(|document| !self.find(document)).collect()
    }

    /// Whether the document has a whole file. If so, its cost is noted.
    fn find(&self, document: &TokenIds) -> bool {
        let (path, size) = (self.path(document), self.size(document) as u64);
        let mut seconds = [0; HEADER];
        let is_whole = File::open(&path).is_ok_and(|mut file| {
            file.metadata().is_ok_and(|found| found.len() == size)
                && file.read_exact(&mut seconds).is_ok()
        });
        if is_whole {
            self.costs().insert(path, (size, f64::from_le_bytes(seconds)));
        }
        is_whole
    }

    fn path(&self, document: &TokenIds) -> PathBuf {
        let mut key = Fingerprint::new();
        for sentence in document {
            key.add(sentence.iter().flat_map(|piece| piece.to_le_bytes()).collect::<Vec<u8>>());
        }
        self.folder.join(&key.hex()[..32])
    }

    fn size(&self, document: &TokenIds) -> usize {
        HEADER + document.len() * self.width * size_of::<f16>() + SEAL_BYTES
    }

    fn costs(&self) -> MutexGuard<'_, BTreeMap<PathBuf, (u64, f64)>> {
        self.costs.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The sentences that occur more than once.
fn repeated<'a>(documents: impl Iterator<Item = &'a TokenIds>) -> HashSet<&'a [u32]> {
    let mut seen = HashSet::new();
    documents.flatten().map(Vec::as_slice).filter(|&sentence| !seen.insert(sentence)).collect()
}
