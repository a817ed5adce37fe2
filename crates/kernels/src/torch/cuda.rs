//! Makes libtorch ready to use a GPU.

#![allow(unsafe_code)]

#[cfg(target_os = "linux")]
use std::ffi::{CStr, c_char, c_int, c_void};

#[cfg(target_os = "linux")]
unsafe extern "C" {
    fn dlopen(name: *const c_char, flags: c_int) -> *mut c_void;
    fn dlerror() -> *const c_char;

    // tch does not wrap libtorch's TF32 switch, so it is called by its C++ names.
    #[link_name = "_ZN2at13globalContextEv"]
    fn global_context() -> *mut c_void;
    #[link_name = "_ZN2at7Context17setAllowTF32CuDNNEb"]
    fn set_allow_tf32_cudnn(context: *mut c_void, allow: bool);
}

/// Loads CUDA and turns TF32 off. The error says why libtorch cannot use a GPU.
pub(crate) fn prepare_gpu() -> Result<(), String> {
    let loaded = load_cuda();
    turn_off_tf32();
    match tch::Cuda::is_available() {
        true => Ok(()),
        false => loaded.and(Err("its CUDA libraries load, but the driver shows them none".into())),
    }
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

/// By default cuDNN rounds float32 factors to TF32's 11 significant bits, which is not what
/// `Precision::F32` means. The switch holds for the whole process, but no precision needs it on.
/// libtorch's other products already leave TF32 off.
fn turn_off_tf32() {
    #[cfg(target_os = "linux")]
    {
        static ONCE: std::sync::Once = std::sync::Once::new();
        // SAFETY: the declarations match `at::globalContext()` and the method
        // `at::Context::setAllowTF32CuDNN(bool)`. The call is over before any GPU work starts.
        ONCE.call_once(|| unsafe { set_allow_tf32_cudnn(global_context(), false) });
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    unsafe extern "C" {
        /// `at::Context::allowTF32CuDNN(std::optional<Float32Op>)`. An empty optional is all zeros.
        #[link_name = "_ZNK2at7Context14allowTF32CuDNNESt8optionalINS_9Float32OpEE"]
        fn allows_tf32_cudnn(context: *mut c_void, operation: u64) -> bool;
    }

    #[test]
    fn asking_for_a_gpu_turns_tf32_off() {
        // SAFETY: the declaration matches the method, which only reads the switch.
        let is_allowed = || unsafe { allows_tf32_cudnn(global_context(), 0) };
        assert!(is_allowed(), "libtorch's default has changed");
        // The switch is set whether or not there is a GPU.
        let _ = prepare_gpu();
        assert!(!is_allowed());
    }
}
