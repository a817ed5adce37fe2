//! Running a frozen transformer on sentences.

use dsgseg_embeddings::pretrained::WeightFile;
use dsgseg_io::Fingerprint;
use dsgseg_kernels::{Backend, Precision, Products, download};
use half::f16;
use half::vec::HalfFloatVecExt;
use rand::SeedableRng;
use rayon::prelude::*;

use super::config::{BertConfig, Pooling, Tuning};
use super::error::Error;
use super::frozen_classic::FrozenClassic;
use super::loader::{Loader, Result};
use super::shape::{BertShape, Family};
use super::transformer::PretrainedTransformer;
use crate::layers::{Generator, Init, SeededDropout};

/// The most tokens in a batch that stays in one core's cache through all layers.
const CACHED_TOKENS: usize = 256;

pub(super) struct Frozen {
    pass: Pass,
    pooling: Pooling,
    pub(super) shape: BertShape,
    /// Names all that decides the states. Backends and number formats round differently, and a run's
    /// result must not depend on which run filled a cache.
    pub(super) key: String,
}

#[allow(clippy::large_enum_variant, reason = "a checkpoint holds only one")]
enum Pass {
    /// Each thread takes batches of its own through all layers.
    Classic(FrozenClassic),
    /// For ModernBERT and for libtorch: the modules that training uses, on one batch at a time.
    Modules { model: PretrainedTransformer, batch_tokens: usize },
}

impl Frozen {
    /// `identity` is the checkpoint's.
    pub(super) fn load(
        config: &BertConfig,
        shape: &BertShape,
        (file, identity): (&WeightFile, &str),
        backend: Backend,
        precision: Precision,
    ) -> std::result::Result<Self, Error> {
        let is_modern = matches!(shape.family, Family::ModernBert(_));
        let (pass, format) = if backend == Backend::Ndarray && !is_modern {
            let products = Products::new(config.int8, precision);
            (Pass::Classic(FrozenClassic::load(shape, file, products)?), products.to_string())
        } else {
            let batch_tokens = match backend {
                // A small batch stays in the processor's cache from one layer to the next.
                Backend::Ndarray => 576 * rayon::current_num_threads(),
                Backend::TchCpu | Backend::TchCuda => 4096,
            };
            let model = load_modules(shape, file, backend, precision, None)?;
            (Pass::Modules { model, batch_tokens }, precision.to_string())
        };
        let (pooling, shape) = (config.pooling, shape.clone());
        let key = Fingerprint::new().add(identity).add(format!("{pooling:?}")).hex();
        Ok(Self { pass, pooling, shape, key: format!("{}.{backend}.{format}", &key[..32]) })
    }

    /// Reads what these tokens need from the checkpoint. After that, [`Self::encode`] cannot fail for them.
    pub(super) fn read_embeddings<'a>(&self, mut ids: impl Iterator<Item = &'a u32>) -> Result<()> {
        let Pass::Classic(model) = &self.pass else { return Ok(()) };
        ids.try_for_each(|&id| model.words.row(id as usize).map(drop))
    }

    /// The last `depth` of each sentence's pooled states, side by side. They are in half precision, as
    /// the caches hold them, and do not depend on the other sentences.
    pub(super) fn encode(&self, sentences: &[&[u32]], depth: usize) -> Result<Vec<Vec<f16>>> {
        let width = depth * self.shape.hidden_size;
        let round = |row: &[f32]| Vec::from_f32_slice(&row[row.len() - width..]);
        match &self.pass {
            Pass::Classic(model) => {
                let batches = batches(sentences, CACHED_TOKENS).into_par_iter().with_max_len(1);
                let parts = batches.map(|batch| {
                    let states = model.pooled_states(batch, self.pooling, depth)?;
                    // Without this, idle buffers add about 100 MB to the peak on a long text.
                    dsgseg_kernels::release_buffers();
                    Ok(states.iter().map(|row| round(row)).collect())
                });
                Ok(parts.collect::<Result<Vec<Vec<_>>>>()?.into_iter().flatten().collect())
            }
            Pass::Modules { model, batch_tokens } => {
                // libtorch pads for attention, so a batch should hold sentences of like length.
                let mut order: Vec<usize> = (0..sentences.len()).collect();
                order.sort_by_key(|&at| (sentences[at].len(), sentences[at]));
                let sorted: Vec<&[u32]> = order.iter().map(|&at| sentences[at]).collect();
                let (mut all, mut places) = (vec![Vec::new(); order.len()], order.into_iter());
                for batch in batches(&sorted, *batch_tokens) {
                    let states =
                        model.pooled_states(batch, self.pooling, &mut SeededDropout::off());
                    let states = download(states);
                    for (row, at) in (0..batch.len()).zip(&mut places) {
                        all[at] = round(states.row(row));
                    }
                }
                Ok(all)
            }
        }
    }
}

/// The transformer's modules, with every weight fixed. Each weight is added to any `digest`.
pub(super) fn load_modules(
    shape: &BertShape,
    file: &WeightFile,
    backend: Backend,
    precision: Precision,
    digest: Option<&mut Fingerprint>,
) -> std::result::Result<PretrainedTransformer, Error> {
    // Every weight is loaded, so this generator is never used.
    let init =
        &Init::new(&backend.device()?, Generator::seed_from_u64(0)).with_precision(precision);
    let mut loader = Loader { file: Some(file), tuning: Tuning::Frozen, init, digest };
    Ok(PretrainedTransformer::load(shape, &mut loader)?)
}

/// Runs of sentences with at most `limit` tokens. A longer sentence is a batch by itself.
fn batches<'a>(sentences: &'a [&'a [u32]], limit: usize) -> Vec<&'a [&'a [u32]]> {
    let mut batches = Vec::new();
    let (mut start, mut tokens) = (0, 0);
    for (index, sentence) in sentences.iter().enumerate() {
        tokens += sentence.len();
        if sentences.get(index + 1).is_none_or(|next| tokens + next.len() > limit) {
            batches.push(&sentences[start..=index]);
            (start, tokens) = (index + 1, 0);
        }
    }
    batches
}
