//! libtorch's fused attention, over rows that are gathered into blocks of one size.

use burn::tensor::{Device, Tensor};
use burn_tch::TchTensor;
use tch::Tensor as Aten;

use super::bridge::{call, send, send_lists};
use crate::cpu::Matrix;

/// The lists and the mask of `ops::blocks::Blocks`, on the device.
pub(crate) struct Padding {
    queries: TchTensor,
    keys: TchTensor,
    results: TchTensor,
    /// `[blocks, 1, query slots or 1, key slots]`
    mask: TchTensor,
}

impl Padding {
    pub(crate) fn upload(
        blocks: usize,
        lists: [&[i64]; 3],
        mask: &Matrix,
        device: &Device,
    ) -> Self {
        let [queries, keys, results] = send_lists(lists, device);
        let mask = send(mask.values(), device).view([blocks as i64, 1, -1, mask.shape()[1] as i64]);
        Self { queries, keys, results, mask: TchTensor::new(mask) }
    }

    /// It computes in its inputs' number format.
    pub(crate) fn attend(&self, inputs: [Tensor<2>; 3], heads: usize, dropout: f64) -> Tensor<2> {
        call(inputs, |[query, key, value]| {
            let mask = self.mask.tensor.to_kind(query.kind());
            let (blocks, heads, width) = (mask.size()[0], heads as i64, query.size()[1]);
            let pad = |rows: &Aten, slots: &TchTensor| {
                let padded = rows.index_select(0, &slots.tensor);
                padded.view([blocks, -1, heads, width / heads]).transpose(1, 2)
            };
            let mixed = Aten::scaled_dot_product_attention(
                &pad(query, &self.queries),
                &pad(key, &self.keys),
                &pad(value, &self.keys),
                Some(&mask),
                dropout,
                false,
                None,
                false,
            );
            let slots = mixed.transpose(1, 2).reshape([-1, width]);
            slots.index_select(0, &self.results.tensor)
        })
    }
}
