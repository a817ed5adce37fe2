//! Attention as dense products, which is how its plain version and libtorch compute it. Only this
//! step is padded, so the linear layers around it spend nothing on padding.

use burn::tensor::{Tensor, activation};
use dsgseg_graph::Csr;

use super::sparse::sparse_product;
use crate::backend::upload;
use crate::cpu::Matrix;

/// Added to a score, it makes the weight zero.
pub(super) const MASKED: f32 = -1e9;

/// Each block has one number of slots for queries, and one for keys. A spare slot repeats some row.
pub(super) struct Blocks {
    pub(super) count: usize,
    /// The row in each query slot.
    pub(super) queries: Vec<i64>,
    /// The row in each key slot.
    pub(super) keys: Vec<i64>,
    /// The query slot of each row.
    pub(super) results: Vec<i64>,
    /// What is added to the scores. It has a column for each of a block's key slots, and a row for
    /// each block or for each query slot.
    pub(super) mask: Matrix,
}

impl Blocks {
    /// `keep` multiplies the attention weights. It is `[queries, heads × key slots]`.
    pub(super) fn attend(
        &self,
        [query, key, value]: [Tensor<2>; 3],
        heads: usize,
        keep: Option<Tensor<2>>,
    ) -> Tensor<2> {
        let pick = |all: Tensor<2>, rows: &[i64]| {
            let rows = rows.iter().map(|&row| row as usize);
            sparse_product(Csr::selection(all.dims()[0], rows), all)
        };
        // `[blocks, heads, slots, head width]`
        let pad = |all: Tensor<2>, slots: &[i64]| {
            let shape = [self.count, slots.len() / self.count, heads, all.dims()[1] / heads];
            pick(all, slots).reshape(shape).swap_dims(1, 2)
        };
        let (width, [height, slots]) = (query.dims()[1], self.mask.shape());
        let mask = upload(self.mask.clone(), &query.device());
        let mask = mask.reshape([self.count, 1, height / self.count, slots]);
        let query = pad(query / ((width / heads) as f32).sqrt(), &self.queries);
        let scores = query.matmul(pad(key, &self.keys).swap_dims(2, 3));
        let mut weights = activation::softmax(scores + mask, 3);
        if let Some(keep) = keep {
            weights = weights * pad(keep, &self.queries);
        }
        let mixed = weights.matmul(pad(value, &self.keys)).swap_dims(1, 2);
        pick(mixed.reshape([self.queries.len(), width]), &self.results)
    }

    #[cfg(feature = "tch")]
    pub(super) fn upload(&self, device: &burn::tensor::Device) -> crate::torch::Padding {
        let lists = [self.queries.as_slice(), &self.keys, &self.results];
        crate::torch::Padding::upload(self.count, lists, &self.mask, device)
    }
}
