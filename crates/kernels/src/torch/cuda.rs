//! Makes libtorch ready to use a GPU.

#![allow(unsafe_code)]

#[cfg(target_os = "linux")]
use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::Once;

use burn_tch::LibTorchDevice;

use super::shim::dsgseg_configure_cuda;

#[cfg(target_os = "linux")]
unsafe extern "C" {
    fn dlopen(name: *const c_char, flags: c_int) -> *mut c_void;
    fn dlerror() -> *const c_char;
}

/// Loads CUDA and sets its switches. The error says why libtorch cannot use a GPU.
pub(crate) fn prepare_gpu() -> Result<(), String> {
    static CONFIGURE: Once = Once::new();
    let loaded = load_cuda();
    CONFIGURE.call_once(|| dsgseg_configure_cuda());
    if tch::Cuda::is_available() {
        Ok(())
    } else {
        loaded.and(Err("its CUDA libraries load, but the driver shows them none".into()))
    }
}

/// If libtorch had no CUDA when burn-tch was built, this conversion was compiled to a panic. burn-tch
/// offers no other way to ask, and is not built again when another libtorch takes the same path.
pub(crate) fn is_built_for_cuda() -> bool {
    std::panic::catch_unwind(|| tch::Device::from(LibTorchDevice::Cuda(0))).is_ok()
}

/// The linker leaves libtorch_cuda out, because we use none of its symbols. Once loaded, it
/// registers its own kernels with libtorch.
fn load_cuda() -> Result<(), String> {
    // SAFETY: the name is a C string and the library is never unloaded. Straight after a failed
    // `dlopen`, `dlerror` returns a C string that belongs to this thread.
    #[cfg(target_os = "linux")]
    unsafe {
        const LAZY: c_int = 1;
        if dlopen(c"libtorch_cuda.so".as_ptr(), LAZY).is_null() {
            return Err(CStr::from_ptr(dlerror()).to_string_lossy().into_owned());
        }
    }
    Ok(())
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    // `at::globalContext()` and methods of its result, by their C++ names.
    unsafe extern "C" {
        #[link_name = "_ZN2at13globalContextEv"]
        fn global_context() -> *mut c_void;
        /// It takes a `std::optional<Float32Op>`. An empty one is all zeros.
        #[link_name = "_ZNK2at7Context14allowTF32CuDNNESt8optionalINS_9Float32OpEE"]
        fn allows_tf32_cudnn(context: *mut c_void, operation: u64) -> bool;
        #[link_name = "_ZNK2at7Context15allowTF32CuBLASEv"]
        fn allows_tf32_cublas(context: *mut c_void) -> bool;
        #[link_name = "_ZN2at7Context18setAllowTF32CuBLASEb"]
        fn set_allow_tf32_cublas(context: *mut c_void, allow: bool);
        #[link_name = "_ZNK2at7Context19userEnabledCuDNNSDPEv"]
        fn uses_cudnn_attention(context: *mut c_void) -> bool;
    }

    #[test]
    fn asking_for_a_gpu_turns_off_tf32_and_cudnns_attention() {
        // SAFETY: the declarations match the methods, which only read or set a switch.
        let switches = || unsafe {
            let all = global_context();
            [allows_tf32_cudnn(all, 0), allows_tf32_cublas(all), uses_cudnn_attention(all)]
        };
        // SAFETY: as above. This is what TORCH_ALLOW_TF32_CUBLAS_OVERRIDE=1 does.
        unsafe { set_allow_tf32_cublas(global_context(), true) };
        assert_eq!(switches(), [true; 3], "libtorch's defaults have changed");
        // The switches are set whether or not there is a GPU.
        let _ = prepare_gpu();
        assert_eq!(switches(), [false; 3]);
    }
}
