// Breaks one of libtorch's operations. Loaded with LD_PRELOAD, a function defined here takes the
// place of libtorch's function of the same name.
//
// Tensors are only passed on, so a stand-in with the same calling convention is enough, and
// libtorch's headers are not needed.
namespace at {
class Tensor {
    void* impl;

public:
    ~Tensor();
};

#ifdef SEED
struct CPUGeneratorImpl { void set_current_seed(unsigned long); };
void CPUGeneratorImpl::set_current_seed(unsigned long) {}
#endif

namespace _ops {
struct mul_Tensor { static Tensor call(const Tensor&, const Tensor&); };
struct native_dropout_backward { static Tensor call(const Tensor&, const Tensor&, double); };
struct sin { static Tensor call(const Tensor&); };
struct tanh { static Tensor call(const Tensor&); };
struct sigmoid_backward { static Tensor call(const Tensor&, const Tensor&); };
struct tanh_backward { static Tensor call(const Tensor&, const Tensor&); };

#ifdef FORWARD
// Near zero the two are close, so the model still learns.
Tensor tanh::call(const Tensor& x) { return sin::call(x); }
#endif

#ifdef BACKWARD
Tensor sigmoid_backward::call(const Tensor& gradient, const Tensor& output) {
    return tanh_backward::call(gradient, output);
}
#endif

#ifdef DROPOUT
// It leaves out the scale.
Tensor native_dropout_backward::call(const Tensor& gradient, const Tensor& mask, double) {
    return mul_Tensor::call(gradient, mask);
}
#endif
}
}
