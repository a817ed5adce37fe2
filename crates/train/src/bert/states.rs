//! Frozen BERT's states, computed once and kept on disk for every epoch and seed.
//!
//! Each document has a file, named by its word pieces: the seconds that it took as an `f64`, then
//! its states in half precision, all little-endian. Files appear whole or not at all, so a fill can
//! be killed and resumed, or shared between processes.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, PoisonError},
    time::Instant,
};

use dsgseg_files::{Fingerprint, Progress};
use dsgseg_kernels::{Backend, Matrix};
use dsgseg_models::{FrozenBert, Pieces};
use dsgseg_records::StateCache;
use half::{f16, slice::HalfFloatSliceExt};

/// In the folder's name, so that releases with different layouts can share a cache.
const VERSION: u32 = 1;
const HEADER: usize = size_of::<f64>();
/// Documents computed together, and so the most that an interruption loses.
const GROUP: usize = 16;

pub(super) struct States {
    network: FrozenBert,
    width: usize,
    folder: PathBuf,
    /// The bytes and seconds of each file that has been stored or found.
    costs: Mutex<BTreeMap<PathBuf, (u64, f64)>>,
}

impl States {
    /// Backends round differently, so each has its own folder: a run's result must not depend on
    /// which run came before it.
    pub(super) fn new(
        network: FrozenBert,
        width: usize,
        identity: &str,
        backend: Backend,
        cache: &Path,
    ) -> Self {
        let folder =
            cache.join("bert-states").join(format!("{}.{backend}.v{VERSION}", &identity[..32]));
        Self { network, width, folder, costs: Mutex::default() }
    }

    /// Computes and writes the states of those documents that have none yet.
    pub(super) fn store(&self, documents: &[Pieces]) -> Result<(), dsgseg_files::Error> {
        let mut missing: Vec<&Pieces> =
            documents.iter().filter(|pieces| !self.find(pieces)).collect();
        // Taking turns only saves repeated work, so it is skipped where it fails. A rayon thread
        // must not wait, since the lock's holder may need that thread.
        let may_wait = !missing.is_empty() && rayon::current_thread_index().is_none();
        let _turn = may_wait.then(|| dsgseg_fetch::lock(&self.folder));
        missing.retain(|pieces| !self.find(pieces));
        missing.sort_unstable();
        missing.dedup();
        if missing.is_empty() {
            return Ok(());
        }

        let sentences: usize = missing.iter().map(|pieces| pieces.len()).sum();
        let megabytes = missing.iter().map(|pieces| self.size(pieces)).sum::<usize>() as f64 / 1e6;
        tracing::info!(
            "storing BERT's states for {sentences} sentences will take {megabytes:.1} MB in {}",
            self.folder.display()
        );
        let progress = Progress::items("BERT's states", sentences as u64);
        for group in missing.chunks(GROUP) {
            for (document, bytes) in group.iter().zip(self.compute(group)) {
                dsgseg_files::write(&self.path(document), &bytes)?;
                self.find(document);
                progress.advance(document.len() as u64);
            }
        }
        Ok(())
    }

    /// A document's states, which are the same whether or not its file is still there.
    pub(super) fn read(&self, document: &Pieces) -> Matrix {
        let path = self.path(document);
        let stored = fs::read(&path).ok().filter(|bytes| bytes.len() == self.size(document));
        let bytes = stored.unwrap_or_else(|| {
            tracing::warn!(
                "{} is gone or damaged, so its states are computed again",
                path.display()
            );
            let bytes = self.compute(&[document]).remove(0);
            if let Err(error) = dsgseg_files::write(&path, &bytes) {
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
    pub(super) fn cost(&self) -> StateCache {
        let costs = self.costs();
        StateCache {
            bytes: costs.values().map(|cost| cost.0).sum(),
            fill_seconds: costs.values().map(|cost| cost.1).sum(),
        }
    }

    /// Each document's file. The time is shared out by word pieces.
    fn compute(&self, documents: &[&Pieces]) -> Vec<Vec<u8>> {
        let sentences: Vec<&[u32]> =
            documents.iter().copied().flatten().map(Vec::as_slice).collect();
        let start = Instant::now();
        let states = self.network.states(&sentences);
        let pieces: usize = sentences.iter().map(|pieces| pieces.len()).sum();
        let seconds_a_piece = start.elapsed().as_secs_f64() / pieces as f64;
        let mut values = states.values().iter();
        let file = |document: &&Pieces| {
            let seconds = seconds_a_piece * document.iter().map(Vec::len).sum::<usize>() as f64;
            let values = values.by_ref().take(document.len() * self.width);
            let values = values.flat_map(|&value| f16::from_f32(value).to_le_bytes());
            seconds.to_le_bytes().into_iter().chain(values).collect()
        };
        documents.iter().map(file).collect()
    }

    /// Whether the document has a whole file. If so, its cost is noted.
    fn find(&self, document: &Pieces) -> bool {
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

    fn path(&self, document: &Pieces) -> PathBuf {
        let mut key = Fingerprint::new();
        for sentence in document {
            key.add(sentence.iter().flat_map(|piece| piece.to_le_bytes()).collect::<Vec<u8>>());
        }
        self.folder.join(&key.hex()[..32])
    }

    fn size(&self, document: &Pieces) -> usize {
        HEADER + document.len() * self.width * size_of::<f16>()
    }

    fn costs(&self) -> MutexGuard<'_, BTreeMap<PathBuf, (u64, f64)>> {
        self.costs.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
