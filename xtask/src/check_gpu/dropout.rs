//! Checks dropout by itself. Each backend draws its own masks, so they cannot be compared.

use anyhow::{Result, ensure};
use burn::tensor::Tensor;
use dsgseg_graph::Csr;
use dsgseg_kernels::{
    Backend, Precision, Sequences, Sparse, attention, download, dropout, sparse_product,
};

const RATE: f32 = 0.3;
const SHAPE: [usize; 2] = [20_000, 8];
/// How far the share of zeros may be from the rate. This is six standard deviations of one column's.
const MARGIN: f32 = 0.02;

/// Each of the three operations that drop values is set up to do nothing else.
pub(super) fn check(backend: Backend) -> Result<()> {
    let (device, rows) = (backend.device()?, SHAPE[0]);
    let ones = || Tensor::<2>::ones(SHAPE, &device);
    check_one("values", ones(), |values| dropout(values, RATE, 0))?;
    // A sentence of one token gives that token a weight of 1.
    let sentences = Sequences::new(&vec![1; rows]);
    check_one("attention weights", ones(), |values| {
        attention([ones(), ones(), values], &sentences, 1, Some((RATE, 0)), Precision::F32)
    })?;
    let loops = Sparse::upload(Csr::selection(rows, 0..rows), &device);
    let edges = loops.thinned(rows, RATE.into(), || unreachable!("libtorch draws the mask"));
    check_one("edges", ones(), |values| sparse_product(edges, values))
}

/// Given ones, the output is the mask, and so is the gradient of the output's sum.
fn check_one(
    name: &str,
    ones: Tensor<2>,
    operation: impl FnOnce(Tensor<2>) -> Tensor<2>,
) -> Result<()> {
    let input = ones.autodiff().require_grad();
    let output = operation(input.clone());
    let gradient = input.grad(&output.clone().sum().backward()).expect("the input is used");
    let (mask, gradient) = (download(output), download(gradient));
    let is_near = |a: f32, b: f32| (a - b).abs() < 1e-4;

    let zeros = mask.values().iter().filter(|&&value| value == 0.0).count();
    let share = zeros as f32 / mask.values().len() as f32;
    ensure!((share - RATE).abs() < MARGIN, "it drops {share:.3} of the {name} at rate {RATE}");
    let is_scaled = |&value: &f32| value == 0.0 || is_near(value, 1.0 / (1.0 - RATE));
    ensure!(mask.values().iter().all(is_scaled), "it scales the {name} wrongly");
    let mut pairs = mask.values().iter().zip(gradient.values());
    ensure!(pairs.all(|(&a, &b)| is_near(a, b)), "the gradient of the {name} has another mask");
    Ok(())
}
