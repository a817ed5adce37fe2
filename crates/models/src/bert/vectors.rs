//! Sentence vectors, each computed once.
//!
//! They are found by a hash of the sentence's text, and not by document as the states of all layers
//! are, because windows overlap and each epoch makes new documents of old sentences.
//!
//! Training keeps them all, in memory and in files that never change once written. A file holds
//! records and then a checksum. A record is the hash, the seconds that the vector took as an `f32`,
//! and the vector in half precision, all little-endian.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use dsgseg_corpus::text::Sentence;
use dsgseg_embeddings::pretrained::Tokenizer;
use dsgseg_io::{Fingerprint, Progress, seal, unseal};
use dsgseg_kernels::Matrix;
use half::f16;
use half::slice::HalfFloatSliceExt;
use rayon::prelude::*;

use super::error::Error;
use super::frozen::Frozen;
use super::states::StateCache;

/// The version of the files' layout, which is in the folder's name.
const VERSION: u32 = 1;
/// The bytes of a record before its vector.
const HEADER: usize = size_of::<Key>() + size_of::<f32>();
/// The most sentences in a file, which is the most work that an interruption loses.
const GROUP: usize = 16_384;
/// The most memory that vectors take between calls, unless all are kept.
const RECENT_BYTES: usize = 32 << 20;
/// Only this much text is read for each token that a sentence may have. Prose needs about five bytes.
const BYTES_A_TOKEN: usize = 32;

type Key = [u8; 16];
type Vector = Arc<[f16]>;

pub(super) struct SentenceVectors {
    model: Arc<Frozen>,
    /// The most tokens in a sentence, with the two special ones.
    max_tokens: usize,
    folder: PathBuf,
    /// Nothing runs on rayon under this lock, since a waiting thread could take up a call that needs it.
    memory: Mutex<Memory>,
}

#[derive(Default)]
struct Memory {
    is_kept: bool,
    /// Each vector, with the seconds that it took until those have been added to `cost`.
    vectors: HashMap<Key, (Vector, Option<f32>)>,
    /// The files that have been read or written.
    files: HashSet<PathBuf>,
    cost: StateCache,
}

impl SentenceVectors {
    pub(super) fn new(model: Arc<Frozen>, max_tokens: usize, cache: &Path) -> Self {
        let max_tokens = max_tokens.max(3).min(model.shape.max_tokens());
        let name = format!("{}.{max_tokens}.v{VERSION}", model.key);
        let folder = cache.join("sentence-vectors").join(name);
        Self { model, max_tokens, folder, memory: Mutex::default() }
    }

    pub(super) fn keep(&self) {
        let mut memory = self.memory();
        if !memory.is_kept {
            // Those in memory are in no file.
            *memory = Memory { is_kept: true, ..Memory::default() };
        }
    }

    /// What the kept vectors that were asked for cost, whichever process computed them.
    pub(super) fn cost(&self) -> StateCache {
        self.memory().cost.clone()
    }

    /// Each document's `[sentences, hidden]`.
    pub(super) fn get(
        &self,
        documents: &[&[Sentence]],
        tokenizer: &Tokenizer,
    ) -> Result<Vec<Matrix>, Error> {
        let keys: Vec<Vec<Key>> = documents
            .par_iter()
            .map(|sentences| sentences.iter().map(|it| key_of(self.text(it))).collect())
            .collect();
        let texts = documents.iter().copied().flatten().map(|sentence| self.text(sentence));
        // A hash map has another order in each process. So processes that need the same sentences
        // start on different ones, and each takes up what the others have written meanwhile.
        let mut missing: HashMap<Key, &str> = keys.iter().flatten().copied().zip(texts).collect();
        let mut found = HashMap::with_capacity(missing.len());
        self.find(&mut missing, &mut found);

        let progress = (missing.len() > GROUP && self.memory().is_kept)
            .then(|| Progress::items("sentence vectors", missing.len() as u64));
        while !missing.is_empty() {
            let before = missing.len();
            self.read_new_files();
            self.find(&mut missing, &mut found);
            let group: Vec<(Key, &str)> = missing.extract_if(|_, _| true).take(GROUP).collect();
            found.extend(self.compute(&group, tokenizer)?);
            progress.iter().for_each(|it| it.advance((before - missing.len()) as u64));
        }

        let width = self.model.shape.hidden_size;
        let matrices = keys.par_iter().map(|keys| {
            let mut values = vec![0.0; keys.len() * width];
            for (line, key) in values.chunks_mut(width).zip(keys) {
                found[key].convert_to_f32_slice(line);
            }
            Matrix::new(keys.len(), width, values)
        });
        Ok(matrices.collect())
    }

    /// Moves the sentences whose vectors are in memory from `missing` to `found`.
    fn find(&self, missing: &mut HashMap<Key, &str>, found: &mut HashMap<Key, Vector>) {
        let Memory { vectors, cost, .. } = &mut *self.memory();
        missing.retain(|key, _| {
            let Some((vector, seconds)) = vectors.get_mut(key) else { return true };
            if let Some(seconds) = seconds.take() {
                cost.bytes += self.record_bytes() as u64;
                cost.fill_seconds += f64::from(seconds);
            }
            found.insert(*key, Arc::clone(vector));
            false
        });
    }

    /// Encodes the sentences and remembers them. If vectors are kept, it writes them to a new file.
    fn compute(
        &self,
        sentences: &[(Key, &str)],
        tokenizer: &Tokenizer,
    ) -> Result<Vec<(Key, Vector)>, Error> {
        if sentences.is_empty() {
            return Ok(Vec::new());
        }
        let start = Instant::now();
        let tokenize = |(_, text): &(Key, &str)| tokenizer.sentence(text, self.max_tokens);
        let ids: Vec<Vec<u32>> = sentences.par_iter().map(tokenize).collect();
        let vectors = self.model.encode(&Vec::from_iter(ids.iter().map(Vec::as_slice)), 1)?;
        let keys = sentences.iter().map(|&(key, _)| key);
        let new: Vec<(Key, Vector)> = keys.zip(vectors.into_iter().map(Vector::from)).collect();
        let seconds = start.elapsed().as_secs_f32() / new.len() as f32;

        let is_kept = self.memory().is_kept;
        let file = is_kept.then(|| self.write(&new, seconds)).transpose().map_err(Error::States)?;
        let mut memory = self.memory();
        if let Some(file) = file {
            memory.files.insert(file);
            memory.cost.bytes += (new.len() * self.record_bytes()) as u64;
            memory.cost.fill_seconds += new.len() as f64 * f64::from(seconds);
        } else if (memory.vectors.len() + new.len()) * self.record_bytes() > RECENT_BYTES {
            memory.vectors.clear();
        }
        memory.vectors.extend(new.iter().map(|(key, vector)| (*key, (Arc::clone(vector), None))));
        Ok(new)
    }

    fn write(&self, vectors: &[(Key, Vector)], seconds: f32) -> dsgseg_io::Result<PathBuf> {
        let (mut content, mut name) = (Vec::new(), Fingerprint::new());
        for (key, vector) in vectors {
            name.add(key);
            content.extend(key);
            content.extend(seconds.to_le_bytes());
            content.extend(vector.iter().flat_map(|value| value.to_le_bytes()));
        }
        let path = self.folder.join(&name.hex()[..32]).with_extension("vectors");
        dsgseg_io::write(&path, &seal(content))?;
        Ok(path)
    }

    /// If vectors are kept, reads the files that other runs have written.
    fn read_new_files(&self) {
        let Memory { is_kept: true, vectors, files, .. } = &mut *self.memory() else { return };
        if files.is_empty() {
            dsgseg_io::remove_abandoned_writes(&self.folder);
        }
        for path in fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|it| it.path()) {
            if path.extension().is_none_or(|it| it != "vectors") || !files.insert(path.clone()) {
                continue;
            }
            // A file that cannot be read may be sound, and only costs its vectors.
            let Ok(bytes) = fs::read(&path) else { continue };
            let Some(content) = unseal(bytes) else {
                tracing::warn!("{} is damaged, so its vectors are made again", path.display());
                let _ = fs::remove_file(&path);
                continue;
            };
            for (key, seconds, vector) in content.chunks_exact(self.record_bytes()).flat_map(parse)
            {
                vectors.entry(key).or_insert((vector, Some(seconds)));
            }
        }
    }

    /// The part of the sentence that is read.
    fn text<'a>(&self, sentence: &'a Sentence) -> &'a str {
        let text = sentence.text();
        &text[..text.floor_char_boundary(self.max_tokens * BYTES_A_TOKEN)]
    }

    fn record_bytes(&self) -> usize {
        HEADER + self.model.shape.hidden_size * size_of::<f16>()
    }

    fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn key_of(text: &str) -> Key {
    let hash = Fingerprint::new().add(text).hex();
    u128::from_str_radix(&hash[..32], 16).expect("a fingerprint is hexadecimal").to_le_bytes()
}

fn parse(record: &[u8]) -> Option<(Key, f32, Vector)> {
    let (key, rest) = record.split_first_chunk()?;
    let (seconds, values) = rest.split_first_chunk()?;
    let vector = values.as_chunks().0.iter().map(|value| f16::from_le_bytes(*value));
    Some((*key, f32::from_le_bytes(*seconds), vector.collect()))
}
