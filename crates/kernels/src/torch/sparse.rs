//! Sums and maxima over groups of rows, which libtorch calls embedding bags.

use burn::tensor::Tensor;
use dsgseg_graph::Csr;
use tch::Tensor as Aten;

use super::bridge::{call, send};

/// `embedding_bag`'s modes.
const SUM: i64 = 0;
const MAX: i64 = 2;

pub(crate) fn sparse_product(sparse: &Csr, dense: Tensor<2>) -> Tensor<2> {
    call([dense], |[dense]| bags(sparse, dense, SUM))
}

pub(crate) fn group_max(groups: &Csr, values: Tensor<2>) -> Tensor<2> {
    call([values], |[values]| bags(groups, values, MAX))
}

fn bags(sparse: &Csr, values: &Aten, mode: i64) -> Aten {
    let (device, (starts, columns, weights)) = (values.device(), sparse.parts());
    let [starts, columns] = [&starts[..sparse.rows()], columns].map(|numbers| {
        send(&numbers.iter().map(|&number| i64::from(number)).collect::<Vec<_>>(), device)
    });
    let weights = (mode == SUM).then(|| send(weights, device));
    Aten::embedding_bag(&values.contiguous(), &columns, &starts, false, mode, false, weights, false)
        .0
}
