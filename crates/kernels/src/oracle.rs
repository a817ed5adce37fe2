//! Checks a fused operation against its plain burn version.

use std::ops::RangeInclusive;

use burn::tensor::Tensor;
use dsgseg_graph::Csr;

use crate::backend::{Backend, download, upload};
use crate::cpu::Matrix;
use crate::op::Op;
use crate::precision::Precision;

/// On random inputs of these shapes, the output and every gradient must match the plain version's,
/// on every backend that is built. The result must have the same bits on any number of threads, and
/// with or without a backward pass.
pub(crate) fn check<O: Op<N>, const N: usize>(op: impl Fn() -> O + Sync, shapes: [[usize; 2]; N]) {
    let expected = run(Backend::Ndarray, shapes, |inputs| op().plain(inputs));
    compare(op, shapes, &expected, 0.0..=2e-5);
}

/// As [`check`], for an operation that takes a precision. In bfloat16 the results must be near
/// float32's, but far enough from them to show that the factors were rounded.
pub(crate) fn check_products<O: Op<N>, const N: usize>(
    op: impl Fn(Precision) -> O + Sync,
    shapes: [[usize; 2]; N],
) {
    let expected = run(Backend::Ndarray, shapes, |inputs| op(Precision::F32).plain(inputs));
    compare(|| op(Precision::F32), shapes, &expected, 0.0..=2e-5);
    compare(|| op(Precision::Bf16), shapes, &expected, 1e-4..=2e-2);
}

/// `allowed` bounds the largest error, as a share of the largest value in the same result.
fn compare<O: Op<N>, const N: usize>(
    op: impl Fn() -> O + Sync,
    shapes: [[usize; 2]; N],
    expected: &[Matrix],
    allowed: RangeInclusive<f32>,
) {
    let fused = |backend| run(backend, shapes, |inputs| op().apply(inputs));
    for backend in backends() {
        if backend != Backend::Ndarray && op().has_dropout() {
            // `cargo xtask check-gpu` checks the rate and the scale of libtorch's masks.
            continue;
        }
        let mut errors = Vec::new();
        for (index, (found, expected)) in fused(backend).iter().zip(expected).enumerate() {
            assert_eq!(found.shape(), expected.shape());
            let scale = largest(expected.values().iter().copied());
            assert!(scale > 0.0, "result {index} is all zeros, which tests nothing");
            let differences = found.values().iter().zip(expected.values()).map(|(a, b)| a - b);
            errors.push(largest(differences) / scale);
        }
        let worst = largest(errors.iter().copied());
        assert!(allowed.contains(&worst), "{backend}: {errors:?} against {allowed:?}");
    }
    let [one, five] = [1, 5].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| fused(Backend::Ndarray))
    });
    assert!(one == five, "the number of threads changes the result");
    let scored = download(op().apply(inputs(Backend::Ndarray, shapes)));
    assert!(scored == one[0], "scoring and training differ");
}

/// The backends that are built and need no GPU.
pub(crate) fn backends() -> Vec<Backend> {
    let mut all = vec![Backend::Ndarray];
    if cfg!(feature = "tch") {
        all.push(Backend::TchCpu);
    }
    all
}

/// The largest magnitude, or NaN if there is one.
fn largest(values: impl Iterator<Item = f32>) -> f32 {
    values.map(f32::abs).max_by(f32::total_cmp).unwrap()
}

/// A matrix with an empty row, and up to three entries in each of the others.
pub(crate) fn sparse(rows: usize, width: usize) -> Csr {
    let mut matrix = Csr::new(width);
    for row in 0..rows {
        matrix.push_row(
            (0..row % 4).map(|k| (((row * 5 + k * 3) % width) as u32, 0.3 + k as f32 / 4.0)),
        );
    }
    matrix
}

/// The output, then each input's gradient.
fn run<const N: usize>(
    backend: Backend,
    shapes: [[usize; 2]; N],
    function: impl FnOnce([Tensor<2>; N]) -> Tensor<2>,
) -> Vec<Matrix> {
    let inputs = inputs(backend, shapes).map(|input| input.autodiff().require_grad());
    let output = function(inputs.clone());
    let weights = upload(random(output.dims(), 99), &output.device());
    let gradients = (output.clone() * weights).sum().backward();
    let pulled = inputs.iter().map(|input| input.grad(&gradients).unwrap());
    [output].into_iter().chain(pulled).map(download).collect()
}

fn inputs<const N: usize>(backend: Backend, shapes: [[usize; 2]; N]) -> [Tensor<2>; N] {
    let device = backend.device().unwrap();
    std::array::from_fn(|index| upload(random(shapes[index], index as u64), &device))
}

fn random([rows, columns]: [usize; 2], seed: u64) -> Matrix {
    let mut state = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let values = (0..rows * columns).map(|_| {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 40) as f32 / (1 << 24) as f32 - 0.5
    });
    Matrix::new(rows, columns, values.collect())
}
