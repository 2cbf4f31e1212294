// The Python module for CUDA, with just enough to make arrays and streams without CuPy. It is built for the simulator,
// and by nvcc.
#include <stencil/python.hpp>
// Without nvcc, the back end is not included by itself.
#include <stencil/backend/cuda.hpp>

#include "computations.hpp"

namespace {

namespace nb = nanobind;
namespace st = stencil;

/// A line of doubles, in the memory of device 0 or 1, or for -1 in the host's pinned memory.
class buffer {
public:
    buffer(const nb::ndarray<const double, nb::ndim<1>, nb::c_contig>& values, int device)
        : device_(device),
          memory_({size_of(values)}, {}, device < 0 ? st::data_place::pinned_host() : st::data_place::device(device)) {
        st::copy(memory_, st::view(values.data(), memory_.size()));
    }

    void fetch(const nb::ndarray<double, nb::ndim<1>, nb::c_contig>& values) const {
        st::copy(st::view(values.data(), {size_of(values)}), memory_);
    }

    /// Of pinned memory, without waiting for anything.
    double first() const { return memory_(0); }

    /// It is laid out as `like` is.
    nb::object capsule(const nb::ndarray<nb::ro>& like, bool as_host) {
        const std::vector<std::size_t> sizes(like.shape_ptr(), like.shape_ptr() + like.ndim());
        return nb::ndarray<double>(memory_.data(), like.ndim(), sizes.data(), nb::find(this), like.stride_ptr(),
                                   nb::dtype<double>(),
                                   as_host       ? nb::device::cpu::value
                                   : device_ < 0 ? nb::device::cuda_host::value
                                                 : nb::device::cuda::value,
                                   std::max(device_, 0))
            .cast(nb::rv_policy::reference);
    }

private:
    static st::index_t size_of(const auto& values) { return static_cast<st::index_t>(values.size()); }

    int device_;
    st::field<double> memory_;
};

constexpr st::execution_place green = st::execution_place::green_context(0, 1);

st::execution_place stream(int number) { return st::execution_place::device(0).transfer_stream(number); }

}  // namespace

NB_MODULE(on_cuda, m) {
    constexpr st::backend::cuda gpu{};
    st::python::def(m, "diffuse", gpu, weather::diffusion);
    st::python::def(m, "measure", gpu, exported::statistics, exported::total = st::as::sum<>,
                    exported::least = st::as::min<>, exported::most = st::as::sum<int>);

    nb::class_<buffer>(m, "Buffer")
        .def(nb::init<nb::ndarray<const double, nb::ndim<1>, nb::c_contig>, int>())
        .def("fetch", &buffer::fetch)
        .def("first", &buffer::first)
        .def("capsule", &buffer::capsule, nb::arg("like"), nb::arg("as_host") = false);
    st::python::def(m, "diffuse_in_part", st::backend::cuda{.place = green}, weather::diffusion);
    m.def("stream_of_part", [] { return reinterpret_cast<std::uintptr_t>(green.native_stream()); });
    m.def("current_device", [] { return nb::str(st::execution_place::current_device().resolved().name().c_str()); });
    m.def("device_count", st::device_count);
    m.def("stream", [](int number) { return reinterpret_cast<std::uintptr_t>(stream(number).native_stream()); });
    m.def("wait", [](int number) { stream(number).wait(); });
}
