//! Safe wrappers for the functions of `shim.cpp`. Like tch's, they panic if libtorch reports an error.

#![allow(unsafe_code)]

use std::ffi::{CStr, c_char};

use tch::{Kind, Tensor as Aten};
use torch_sys::C_tensor;

type Handle = *const C_tensor;

unsafe extern "C" {
    /// Sets up the allocator that libtorch uses on the CPU, for the whole process.
    pub(crate) safe fn dsgseg_configure_cpu();

    /// Sets libtorch's switches for CUDA. They hold for the whole process.
    pub(super) safe fn dsgseg_configure_cuda();

    fn dsgseg_gradients(
        output: Handle,
        gradient: Handle,
        inputs: *const Handle,
        results: *const *mut C_tensor,
        count: usize,
    ) -> *const c_char;

    fn dsgseg_adamw(
        weights: *const Handle,
        gradients: *const Handle,
        means: *const Handle,
        squares: *const Handle,
        count: usize,
        step: Handle,
        rate: f64,
        beta_1: f64,
        beta_2: f64,
        weight_decay: f64,
        epsilon: f64,
    ) -> *const c_char;

    fn dsgseg_clip_norm(gradients: *const Handle, count: usize, most: f64) -> *const c_char;
}

/// The gradient of each input, given that of the output. tch's `run_backward` cannot be given one.
pub(super) fn gradients(output: &Aten, gradient: &Aten, inputs: &[&Aten]) -> Vec<Aten> {
    let mut results: Vec<Aten> = inputs.iter().map(|_| Aten::new()).collect();
    let places: Vec<_> = results.iter_mut().map(Aten::as_mut_ptr).collect();
    let inputs = handles(inputs.iter().copied());
    // SAFETY: the tensors outlive the call, and both lists have the given length.
    unsafe {
        let (output, gradient) = (output.as_ptr(), gradient.as_ptr());
        check(dsgseg_gradients(output, gradient, inputs.as_ptr(), places.as_ptr(), inputs.len()));
    }
    results
}

/// One parameter's tensors, which are contiguous and have one shape.
pub(crate) struct AdamTensors {
    pub(crate) weight: Aten,
    pub(crate) gradient: Aten,
    pub(crate) mean: Aten,
    pub(crate) square: Aten,
}

/// Update `number` of PyTorch's fused AdamW, in place, for one parameter or more.
pub(crate) fn adamw(
    all: &[AdamTensors],
    number: usize,
    rate: f64,
    (beta_1, beta_2): (f64, f64),
    weight_decay: f64,
    epsilon: f64,
) {
    let step = Aten::scalar_tensor(number as f64, (Kind::Float, all[0].weight.device()));
    // SAFETY: the tensors outlive the call, and each list has the given length.
    unsafe {
        check(dsgseg_adamw(
            handles(all.iter().map(|own| &own.weight)).as_ptr(),
            handles(all.iter().map(|own| &own.gradient)).as_ptr(),
            handles(all.iter().map(|own| &own.mean)).as_ptr(),
            handles(all.iter().map(|own| &own.square)).as_ptr(),
            all.len(),
            step.as_ptr(),
            rate,
            beta_1,
            beta_2,
            weight_decay,
            epsilon,
        ));
    }
}

/// PyTorch's `clip_grad_norm_`, in place, for one gradient or more.
pub(crate) fn clip_norm(gradients: &[Aten], most: f64) {
    // SAFETY: the tensors outlive the call, and the list has the given length.
    unsafe { check(dsgseg_clip_norm(handles(gradients.iter()).as_ptr(), gradients.len(), most)) }
}

fn handles<'a>(tensors: impl Iterator<Item = &'a Aten>) -> Vec<Handle> {
    tensors.map(Aten::as_ptr).collect()
}

/// # Safety
///
/// `error` is what a function of the shim has just returned on this thread.
unsafe fn check(error: *const c_char) {
    if !error.is_null() {
        // SAFETY: the shim keeps the message until this thread's next error.
        panic!("libtorch: {}", unsafe { CStr::from_ptr(error) }.to_string_lossy());
    }
}
