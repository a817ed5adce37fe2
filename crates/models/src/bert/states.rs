//! Frozen BERT's states. Training keeps them on disk, so that every epoch and seed can use them.
//!
//! Each document has a file, named by a hash of its word pieces. The file holds the seconds that the
//! states took as an `f64`, the states in half precision, and a checksum, all little-endian.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use dsgseg_io::{Fingerprint, Progress, SEAL_BYTES, seal, unseal};
use dsgseg_kernels::Matrix;
use half::f16;
use half::slice::HalfFloatSliceExt;
use serde::{Deserialize, Serialize};

use super::error::Error;
use super::frozen::Frozen;

/// The numbers of a document's word pieces, sentence by sentence.
pub(crate) type TokenIds = Vec<Vec<u32>>;

/// The version of the files' layout, which is in the folder's name.
const VERSION: u32 = 2;
const HEADER: usize = size_of::<f64>();
/// How many documents are stored together, which is the most work that an interruption loses.
const GROUP: usize = 16;
/// The most memory that the states of recent sentences keep between calls.
const RECENT_BYTES: usize = 128 << 20;

/// What storing some documents' states cost, whichever process computed them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StateCache {
    /// Size on disk.
    pub bytes: u64,
    /// Time spent computing them.
    pub fill_seconds: f64,
}

pub(crate) struct FrozenStates {
    model: Arc<Frozen>,
    width: usize,
    folder: PathBuf,
    /// Whether new states are written to the folder. Those that are there are read in any case.
    is_kept: AtomicBool,
    /// Some corpora repeat themselves: Choi's 67,000 sentences are copies of 5,000.
    recent: Mutex<HashMap<Vec<u32>, Vec<u8>>>,
    /// The cost of each file that has been stored or found.
    costs: Mutex<BTreeMap<PathBuf, StateCache>>,
}

impl FrozenStates {
    pub(super) fn new(model: Arc<Frozen>, cache: &Path) -> Self {
        Self {
            width: model.shape.state_width(),
            folder: cache.join("bert-states").join(format!("{}.v{VERSION}", model.key)),
            model,
            is_kept: AtomicBool::new(false),
            recent: Mutex::default(),
            costs: Mutex::default(),
        }
    }

    pub(super) fn keep(&self) {
        self.is_kept.store(true, Ordering::Relaxed);
    }

    /// If states are kept, computes and writes those of the documents that have none yet. It comes
    /// before [`Self::get`] in any case, because it can report a checkpoint that cannot be read.
    pub(super) fn store(&self, documents: &[TokenIds]) -> Result<(), Error> {
        self.model.read_embeddings(documents.iter().flatten().flatten())?;
        if !self.is_kept.load(Ordering::Relaxed) {
            return Ok(());
        }
        let missing: Vec<&TokenIds> = documents.iter().filter(|ids| !self.find(ids)).collect();
        if missing.is_empty() {
            return Ok(());
        }
        dsgseg_io::remove_abandoned_writes(&self.folder);
        let sentences: usize = missing.iter().map(|document| document.len()).sum();
        let bytes: usize = missing.iter().map(|document| self.file_size(document)).sum();
        tracing::info!(
            "storing BERT's states for {sentences} sentences will take {:.1} MB in {}",
            bytes as f64 / 1e6,
            self.folder.display()
        );

        let progress = Progress::items("BERT's states", missing.len() as u64);
        // A hash set has another order in each process. So processes that need the same documents
        // start on different ones, and each skips what the others have written meanwhile.
        let groups: HashSet<&[&TokenIds]> = missing.chunks(GROUP).collect();
        for group in groups {
            let left: Vec<&TokenIds> =
                group.iter().copied().filter(|ids| !self.find(ids)).collect();
            for (document, content) in left.iter().zip(self.compute(&left)) {
                dsgseg_io::write(&self.path(document), &seal(content)).map_err(Error::States)?;
                self.find(document);
            }
            progress.advance(group.len() as u64);
        }
        Ok(())
    }

    /// Each document's states, which are the same whether or not it has a file.
    pub(super) fn get(&self, documents: &[&TokenIds]) -> Vec<Matrix> {
        let mut contents: Vec<Option<Vec<u8>>> =
            documents.iter().map(|ids| self.read(ids)).collect();
        let places: Vec<usize> =
            (0..documents.len()).filter(|&at| contents[at].is_none()).collect();
        let missing: Vec<&TokenIds> = places.iter().map(|&at| documents[at]).collect();
        for (at, content) in places.into_iter().zip(self.compute(&missing)) {
            if self.is_kept.load(Ordering::Relaxed) {
                let path = self.path(documents[at]);
                tracing::warn!("{} was gone or damaged, and is made again", path.display());
                if let Err(error) = dsgseg_io::write(&path, &seal(content.clone())) {
                    tracing::warn!("{error}");
                }
            }
            contents[at] = Some(content);
        }
        contents.iter().flatten().map(|content| self.decode(content)).collect()
    }

    /// What the documents given to [`Self::store`] cost, whichever process computed them.
    pub(super) fn cost(&self) -> StateCache {
        let costs = self.costs.lock().expect("nothing panics under this lock");
        StateCache {
            bytes: costs.values().map(|cost| cost.bytes).sum(),
            fill_seconds: costs.values().map(|cost| cost.fill_seconds).sum(),
        }
    }

    /// The content of each document's file. A document's share of the time is its share of the tokens.
    fn compute(&self, documents: &[&TokenIds]) -> Vec<Vec<u8>> {
        // The map is taken out of its lock, so that threads which share a model do not wait.
        let recent = || self.recent.lock().expect("nothing panics under this lock");
        let mut known = std::mem::take(&mut *recent());
        let sentences = || documents.iter().copied().flatten().map(Vec::as_slice);
        let mut new: Vec<&[u32]> = sentences().filter(|&ids| !known.contains_key(ids)).collect();
        new.sort_unstable();
        new.dedup();

        let start = Instant::now();
        let states = self.model.encode(&new, self.model.shape.depth());
        for (sentence, halves) in new.iter().zip(states.expect("`store` has read the embeddings")) {
            known
                .insert(sentence.to_vec(), halves.into_iter().flat_map(f16::to_le_bytes).collect());
        }
        let seconds_a_token = start.elapsed().as_secs_f64() / sentences().flatten().count() as f64;

        let mut contents = Vec::new();
        for document in documents {
            let seconds = seconds_a_token * document.iter().flatten().count() as f64;
            let mut content = seconds.to_le_bytes().to_vec();
            for sentence in *document {
                content.extend(&known[sentence]);
            }
            contents.push(content);
        }
        if known.len() * self.width * size_of::<f16>() <= RECENT_BYTES {
            *recent() = known;
        }
        contents
    }

    /// The content of the document's file, unless that is missing or damaged.
    fn read(&self, document: &TokenIds) -> Option<Vec<u8>> {
        let bytes = fs::read(self.path(document)).ok()?;
        if bytes.len() == self.file_size(document) { unseal(bytes) } else { None }
    }

    fn decode(&self, content: &[u8]) -> Matrix {
        let (values, _) = content[HEADER..].as_chunks();
        Matrix::from_rows(values.len() / self.width, self.width, |row, line| {
            let row = values[row * self.width..][..self.width].iter();
            let halves: Vec<f16> = row.map(|value| f16::from_le_bytes(*value)).collect();
            halves.convert_to_f32_slice(line);
        })
    }

    /// Whether the document has a whole file. If so, its cost is noted.
    fn find(&self, document: &TokenIds) -> bool {
        let (path, bytes) = (self.path(document), self.file_size(document) as u64);
        let mut header = [0; HEADER];
        let is_whole = File::open(&path).is_ok_and(|mut file| {
            file.metadata().is_ok_and(|found| found.len() == bytes)
                && file.read_exact(&mut header).is_ok()
        });
        if is_whole {
            let cost = StateCache { bytes, fill_seconds: f64::from_le_bytes(header) };
            self.costs.lock().expect("nothing panics under this lock").insert(path, cost);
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

    fn file_size(&self, document: &TokenIds) -> usize {
        HEADER + document.len() * self.width * size_of::<f16>() + SEAL_BYTES
    }
}
