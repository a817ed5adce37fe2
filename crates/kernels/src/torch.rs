//! The operations for which libtorch has a kernel that burn does not offer.

use std::cmp::Reverse;

use burn::backend::LibTorch;
use burn::tensor::Tensor;
use burn_tch::TchTensor;
use dsgseg_graph::Csr;
use tch::kind::Element;
use tch::{Device, Kind, Tensor as Aten};

use crate::autodiff::record;
use crate::ops::SCRAMBLE;
use crate::{LstmInput, LstmWeights, Matrix};

/// `embedding_bag`'s modes.
const SUM: i64 = 0;
const MAX: i64 = 2;

/// Says why libtorch cannot use a GPU, if it cannot.
pub(crate) fn find_gpu() -> Result<(), String> {
    let loaded = load_cuda();
    match tch::Cuda::is_available() {
        true => Ok(()),
        false => loaded.and(Err("its CUDA libraries load, but the driver shows them none".into())),
    }
}

/// The linker drops libtorch_cuda, since no symbol of it is used; it registers itself when loaded.
#[allow(unsafe_code)]
fn load_cuda() -> Result<(), String> {
    #[cfg(target_os = "linux")]
    {
        use std::ffi::{CStr, c_char, c_int, c_void};
        unsafe extern "C" {
            fn dlopen(name: *const c_char, flags: c_int) -> *mut c_void;
            fn dlerror() -> *const c_char;
        }
        const LAZY: c_int = 1;
        // SAFETY: the name is a C string and the library is never unloaded. Straight after a failed
        // `dlopen`, `dlerror` returns a C string that belongs to this thread.
        unsafe {
            if dlopen(c"libtorch_cuda.so".as_ptr(), LAZY).is_null() {
                return Err(CStr::from_ptr(dlerror()).to_string_lossy().into_owned());
            }
        }
    }
    Ok(())
}

pub(crate) fn upload(matrix: &Matrix, device: Device) -> Tensor<2> {
    let values = send(matrix.values(), device).view(matrix.shape().map(|size| size as i64));
    Tensor::from_primitive::<LibTorch>(TchTensor::new(values))
}

pub(crate) fn sparse_product(sparse: &Csr, dense: Tensor<2>) -> Tensor<2> {
    call([dense], |[dense]| bags(sparse, dense, SUM))
}

pub(crate) fn group_max(groups: &Csr, values: Tensor<2>) -> Tensor<2> {
    call([values], |[values]| bags(groups, values, MAX))
}

/// Zeroes the values whose hash is below `cutoff`, as the CPU does, but hashing on the device.
pub(crate) fn dropout(values: Tensor<2>, row_keys: &[i64], cutoff: u32, scale: f32) -> Tensor<2> {
    const LOW_32: i64 = 0xffff_ffff;
    call([values], |[values]| {
        let device = values.device();
        let columns = Aten::arange(values.size()[1], (Kind::Int64, device));
        let mut bits = send(row_keys, device).unsqueeze(1) + columns;
        for (shift, factor) in SCRAMBLE {
            bits = bits.bitwise_and(LOW_32);
            bits = bits
                .bitwise_xor_tensor(&bits.bitwise_right_shift_tensor_scalar(i64::from(shift)))
                * i64::from(factor);
        }
        values * bits.ge(i64::from(cutoff)) * f64::from(scale)
    })
}

/// The packed LSTM, which is cuDNN's on a GPU.
pub(crate) fn bilstm(input: LstmInput, lengths: &[usize], mut weights: LstmWeights) -> Tensor<2> {
    let input = match input {
        LstmInput::Dense(input) => input,
        // libtorch takes only dense input, so the product is made first and passed on unchanged.
        LstmInput::Sparse(input) => {
            let sums = sparse_product(&input, weights.input);
            weights.input = call([sums.clone().without_autodiff()], |[sums]| {
                Aten::eye(sums.size()[1], (Kind::Float, sums.device()))
            });
            sums
        }
    };
    let (order, running) = pack(lengths);
    let mut places = vec![0; order.len()];
    (0..).zip(&order).for_each(|(place, &row)| places[row as usize] = place as i64);
    call([input, weights.input, weights.hidden, weights.bias], |[input, w, u, bias]| {
        let (device, hidden) = (input.device(), u.size()[0]);
        let start = Aten::zeros([2, lengths.len() as i64, hidden], (Kind::Float, device));
        let (states, ..) = Aten::lstm_data(
            &input.index_select(0, &send(&order, device)),
            &Aten::from_slice(&running),
            &[start.shallow_clone(), start],
            &cudnn_layout(w, u, bias),
            true,
            1,
            0.0,
            u.requires_grad(),
            true,
        );
        states.index_select(0, &send(&places, device))
    })
}

/// The rows step by step, longest sequence first, and how many sequences each step has.
fn pack(lengths: &[usize]) -> (Vec<i64>, Vec<i64>) {
    let ends = lengths.iter().scan(0, |end, &length| {
        *end += length as i64;
        Some((*end - length as i64, length as i64))
    });
    let mut sequences: Vec<(i64, i64)> = ends.collect();
    sequences.sort_by_key(|&(_, length)| Reverse(length));
    let (mut order, mut running) = (Vec::new(), Vec::new());
    for step in 0..sequences[0].1 {
        let count = sequences.partition_point(|&(_, length)| length > step);
        order.extend(sequences[..count].iter().map(|(start, _)| start + step));
        running.push(count as i64);
    }
    (order, running)
}

/// PyTorch's eight weights as views of one buffer, matrices before biases. Given anything else,
/// cuDNN copies them and warns on every call.
fn cudnn_layout(w: &Aten, u: &Aten, bias: &Aten) -> Vec<Aten> {
    let [w, u] = [w, u].map(|matrix| matrix.tr().chunk(2, 0));
    let bias = bias.view([-1]).chunk(2, 0);
    let zeros = bias[0].zeros_like();
    let parts = [&w[0], &u[0], &w[1], &u[1], &bias[0], &zeros, &bias[1], &zeros];
    let buffer = Aten::cat(&parts.map(|part| part.reshape([-1])), 0);
    let views = buffer.split_with_sizes(parts.map(|part| part.numel() as i64), 0);
    [0, 1, 4, 5, 2, 3, 6, 7].map(|k| views[k].view(parts[k].size().as_slice())).into()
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

/// A copy from pinned memory returns at once, so the host goes on to prepare the next batch. A
/// copy from ordinary memory would wait for everything that the GPU has queued.
fn send<T: Element>(values: &[T], device: Device) -> Aten {
    let host = Aten::from_slice(values);
    match device.is_cuda() {
        // `pin_memory` itself would warn, on every call, about the device that tch passes it.
        true => host.internal_pin_memory(device).to_device_(device, T::KIND, true, false),
        false => host,
    }
}

/// Runs `function` under libtorch's own autograd, as one step of burn's.
fn call<const N: usize>(
    inputs: [Tensor<2>; N],
    function: impl FnOnce(&[Aten; N]) -> Aten,
) -> Tensor<2> {
    record::<LibTorch, N>(inputs, |inputs, wanted| {
        let leaves =
            std::array::from_fn(|k| inputs[k].tensor.detach().set_requires_grad(wanted[k]));
        let result = function(&leaves);
        let output = TchTensor::new(result.detach());
        // While these are held, burn will not overwrite their storage in place.
        let held = (inputs, output.clone());
        let pullback = move |gradient: TchTensor| {
            let tracked: Vec<&Aten> = leaves.iter().filter(|leaf| leaf.requires_grad()).collect();
            let weighted = (result * &gradient.tensor).sum(Kind::Float);
            let mut pulled = Aten::run_backward(&[weighted], &tracked, false, false).into_iter();
            drop(held);
            wanted.map(|wanted| wanted.then(|| pulled.next()).flatten().map(TchTensor::new))
        };
        (output, Box::new(pullback))
    })
}
