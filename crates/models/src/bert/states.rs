//! Frozen BERT's states, computed once and kept on disk for every epoch and seed.
//!
//! Each document has a file, named by a hash of its word pieces. The file holds the seconds that the
//! states took as an `f64`, the states in half precision, and a checksum, all little-endian. A file
//! appears whole or not at all, so filling the cache can be resumed, or shared between processes.

use std::collections::BTreeMap;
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
use crate::layers::SeededDropout;

/// The numbers of a document's word pieces, sentence by sentence.
pub(crate) type TokenIds = Vec<Vec<u32>>;

/// The version of the files' layout. It is in the folder's name, so that releases with different layouts can share a cache.
const VERSION: u32 = 2;
const HEADER: usize = size_of::<f64>();
/// How many documents are computed together, which is the most work that an interruption loses.
const GROUP: usize = 16;
/// The tokens in a batch. With fewer, reading the weights would take most of the time. With this many,
/// BERT-base needs about 150 MB.
const BATCH_TOKENS: usize = 4096;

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
        Self { model, pooling, width, folder, costs: Mutex::default() }
    }

    /// Computes and writes the states of those documents that have none yet.
    pub(crate) fn store(&self, documents: &[TokenIds]) -> Result<(), dsgseg_io::Error> {
        let mut missing: Vec<&TokenIds> =
            documents.iter().filter(|pieces| !self.find(pieces)).collect();
        // The lock only keeps two processes from doing the same work, so we go on if taking it fails.
        // A rayon thread must not wait for it, because the lock's holder may need that thread.
        let may_wait = !missing.is_empty() && rayon::current_thread_index().is_none();
        let _turn = may_wait.then(|| dsgseg_io::Lock::for_making(&self.folder));
        missing.retain(|pieces| !self.find(pieces));
        missing.sort_unstable();
        missing.dedup();
        if missing.is_empty() {
            return Ok(());
        }

        dsgseg_io::remove_abandoned_writes(&self.folder);
        let sentences: usize = missing.iter().map(|pieces| pieces.len()).sum();
        let megabytes = missing.iter().map(|pieces| self.size(pieces)).sum::<usize>() as f64 / 1e6;
        tracing::info!(
            "storing BERT's states for {sentences} sentences will take {megabytes:.1} MB in {}",
            self.folder.display()
        );
        let progress = Progress::items("BERT's states", sentences as u64);
        for group in missing.chunks(GROUP) {
            for (document, bytes) in group.iter().zip(self.compute(group)) {
                dsgseg_io::write(&self.path(document), &seal(bytes))?;
                self.find(document);
                progress.advance(document.len() as u64);
            }
        }
        Ok(())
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
            let bytes = self.compute(&[document]).remove(0);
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

    /// The content of each document's file. A document's share of the time is its share of the tokens.
    fn compute(&self, documents: &[&TokenIds]) -> Vec<Vec<u8>> {
        let sentences: Vec<&[u32]> =
            documents.iter().copied().flatten().map(Vec::as_slice).collect();
        let start = Instant::now();
        let states = self.forward(&sentences);
        let pieces: usize = sentences.iter().map(|pieces| pieces.len()).sum();
        let seconds_a_piece = start.elapsed().as_secs_f64() / pieces as f64;
        let mut values = states.iter();
        let file = |document: &&TokenIds| {
            let seconds = seconds_a_piece * document.iter().map(Vec::len).sum::<usize>() as f64;
            let values = values.by_ref().take(document.len() * self.width);
            let values = values.flat_map(|&value| f16::from_f32(value).to_le_bytes());
            seconds.to_le_bytes().into_iter().chain(values).collect()
        };
        documents.iter().map(file).collect()
    }

    /// A row of states for each sentence.
    fn forward(&self, sentences: &[&[u32]]) -> Vec<f32> {
        // libtorch pads for attention, so a batch should hold sentences of like length.
        let mut order: Vec<usize> = (0..sentences.len()).collect();
        order.sort_by_key(|&sentence| sentences[sentence].len());

        let mut states = vec![0.0; sentences.len() * self.width];
        let mut rest = order.as_slice();
        while !rest.is_empty() {
            let mut tokens = 0;
            let fitting = rest.iter().take_while(|&&sentence| {
                tokens += sentences[sentence].len();
                tokens <= BATCH_TOKENS
            });
            let batch;
            (batch, rest) = rest.split_at(fitting.count().max(1));
            let inputs: Vec<&[u32]> = batch.iter().map(|&sentence| sentences[sentence]).collect();
            let rows = download(self.model.pooled_states(
                &inputs,
                self.pooling,
                &mut SeededDropout::off(),
            ));
            for (row, sentence) in batch.iter().enumerate() {
                states[sentence * self.width..][..self.width].copy_from_slice(rows.row(row));
            }
        }
        states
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
