//! Sums and maxima over groups of rows, which libtorch calls embedding bags.

use burn::tensor::{Device, Tensor};
use burn_tch::TchTensor;
use dsgseg_graph::Csr;
use tch::{Kind, Tensor as Aten};

use super::bridge::{call, send_lists};

/// `embedding_bag`'s modes.
const SUM: i64 = 0;
const MAX: i64 = 2;

/// A sparse matrix on the device.
#[derive(Clone)]
pub(crate) struct Bags {
    starts: TchTensor,
    columns: TchTensor,
    weights: TchTensor,
}

impl Bags {
    /// All three lists travel as 32-bit integers, so that one copy takes them.
    pub(crate) fn upload(matrix: &Csr, device: &Device) -> Self {
        let (starts, columns, weights) = matrix.parts();
        let signed = |all: &[u32]| -> Vec<i32> { all.iter().map(|&one| one as i32).collect() };
        let bits: Vec<i32> = weights.iter().map(|weight| weight.to_bits() as i32).collect();
        let [starts, columns, bits] =
            send_lists([&signed(&starts[..matrix.rows()]), &signed(columns), &bits], device);
        Self { starts, columns, weights: TchTensor::new(bits.tensor.view_dtype(Kind::Float)) }
    }

    /// The first `rows` rows, which hold this many `entries`, with dropout on those.
    pub(crate) fn thinned(&self, rows: usize, entries: usize, rate: f64) -> Self {
        let first = |all: &TchTensor, count: usize| all.tensor.narrow(0, 0, count as i64);
        Self {
            starts: TchTensor::new(first(&self.starts, rows)),
            columns: TchTensor::new(first(&self.columns, entries)),
            weights: TchTensor::new(first(&self.weights, entries).dropout(rate, true)),
        }
    }

    pub(crate) fn product(&self, dense: Tensor<2>) -> Tensor<2> {
        call([dense], |[dense]| self.sums(dense))
    }

    pub(crate) fn maxima(&self, values: Tensor<2>) -> Tensor<2> {
        call([values], |[values]| self.reduce(values, MAX, None))
    }

    pub(super) fn sums(&self, values: &Aten) -> Aten {
        self.reduce(values, SUM, Some(&self.weights.tensor))
    }

    fn reduce(&self, values: &Aten, mode: i64, weights: Option<&Aten>) -> Aten {
        let (columns, starts) = (&self.columns.tensor, &self.starts.tensor);
        let values = values.contiguous();
        Aten::embedding_bag(&values, columns, starts, false, mode, false, weights, false).0
    }
}
