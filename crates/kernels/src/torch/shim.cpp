// The parts of libtorch that the tch crate does not wrap. `shim.rs` declares these functions.
//
// A tch tensor is a pointer to an `at::Tensor`. An exception must not reach Rust, so a function that
// can throw returns the exception's message, or else null.

#include <ATen/Context.h>
#include <ATen/ops/_foreach_mul.h>
#include <ATen/ops/_foreach_norm.h>
#include <ATen/ops/_fused_adamw.h>
#include <ATen/ops/linalg_vector_norm.h>
#include <ATen/ops/stack.h>
#include <c10/core/AutogradState.h>
#include <torch/csrc/autograd/autograd.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

using at::Tensor;

template <typename Work>
static const char* error_of(Work work) {
    thread_local std::string message;
    try {
        work();
        return nullptr;
    } catch (const std::exception& error) {
        message = error.what();
        return message.c_str();
    }
}

static std::vector<Tensor> list(const Tensor* const* tensors, size_t count) {
    std::vector<Tensor> all;
    for (size_t index = 0; index < count; index++) {
        all.push_back(*tensors[index]);
    }
    return all;
}

extern "C" {

void dsgseg_configure_cpu() {
#ifdef __GLIBC__
    // glibc would give the tensors' memory back after each step, and getting fresh pages would cost a
    // tenth of the next. So it keeps up to 512 MB, as the pool does for ndarray.
    mallopt(M_TRIM_THRESHOLD, 512 << 20);
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
#endif
}

void dsgseg_configure_cuda() {
    // TF32 keeps 11 significant bits of each factor, which is not what `Precision::F32` means.
    at::globalContext().setAllowTF32CuDNN(false);
    at::globalContext().setAllowTF32CuBLAS(false);
    // cuDNN's attention makes a plan for each new shape, and nearly every batch has one.
    at::globalContext().setSDPUseCuDNN(false);
}

const char* dsgseg_gradients(const Tensor* output, const Tensor* gradient,
                             const Tensor* const* inputs, Tensor* const* results, size_t count) {
    return error_of([&] {
        // The graphs are small, so handing one to the GPU's thread would take longer than running it.
        c10::AutogradState::get_tls_state().set_multithreading_enabled(false);
        auto gradients = torch::autograd::grad({*output}, list(inputs, count), {*gradient});
        for (size_t index = 0; index < count; index++) {
            *results[index] = gradients[index];
        }
    });
}

const char* dsgseg_adamw(const Tensor* const* weights, const Tensor* const* gradients,
                         const Tensor* const* means, const Tensor* const* squares, size_t count,
                         const Tensor* step, double rate, double beta_1, double beta_2,
                         double weight_decay, double epsilon) {
    return error_of([&] {
        at::_fused_adamw_(list(weights, count), list(gradients, count), list(means, count),
                          list(squares, count), {}, std::vector<Tensor>(count, *step), rate, beta_1,
                          beta_2, weight_decay, epsilon, false, false);
    });
}

const char* dsgseg_clip_norm(const Tensor* const* gradients, size_t count, double most) {
    return error_of([&] {
        auto all = list(gradients, count);
        auto norm = at::linalg_vector_norm(at::stack(at::_foreach_norm(all)));
        at::_foreach_mul_(all, norm.add(1e-6).reciprocal().mul(most).clamp_max(1.0));
    });
}
}
