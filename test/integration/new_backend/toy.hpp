// A back end for a device that the library does not know. docs/architecture.md describes its pieces.
#pragma once

#include <stencil/backend/gpu/driver.hpp>

#include "toy_runtime.hpp"

namespace toy {

struct backend {
    stencil::execution_place place = any_device();
};

class call_device final : public detail::gpu_device {
public:
    using thread = toy::thread;

    call_device(const backend& /*options*/, const stencil::execution_place& place)
        : memory_(place.affine_data_place()) {}
    call_device(const call_device&) = delete;
    call_device& operator=(const call_device&) = delete;
    ~call_device() {
        if (scratch_ != nullptr) the_runtime().release(memory_, scratch_);
    }

    /// All kernels have the same limits, so none needs a name.
    template <class Body>
    static void* function() {
        return nullptr;
    }
    int most_threads(const void* /*function*/) override { return 256; }
    int resident_blocks(const void* /*function*/, int /*threads*/, index_t /*shared_bytes*/) override { return 1; }

    template <class Body>
    void launch(const detail::launch_shape& size, const Body& body, void* /*function*/) const {
        toy::launch(size, body);
    }
    template <class Reduction>
    void fold(const detail::fold_task& task) const {
        toy::launch({1, {32}}, detail::fold<Reduction>{task});
    }

    /// The library does not know where a reduction's variable is, so it has not checked that.
    std::uintptr_t reachable(const char* name, const detail::bound_reduction& reduction) override {
        for (int n = 0; n < the_runtime().count(); ++n) {
            if (!the_runtime().reaches(memory(n), reduction.variable)) continue;
            if (memory(n) != memory_) detail::refuse_place(name, memory(n), detail::owner_of(memory_));
            return reinterpret_cast<std::uintptr_t>(reduction.variable);
        }
        return 0;
    }
    std::uintptr_t reserve(index_t bytes) override {
        scratch_ = the_runtime().allocate(memory_, bytes, "the scratch");
        return reinterpret_cast<std::uintptr_t>(scratch_);
    }
    void fill(std::uintptr_t first, index_t count, index_t element, std::uint64_t pattern) override {
        the_runtime().copy_by_kernel({}, {first, 0, {element}, {}, {count}, element, pattern});
    }
    void fetch(void* to, std::uintptr_t from, index_t bytes) override {
        std::memcpy(to, reinterpret_cast<const void*>(from), static_cast<std::size_t>(bytes));
    }
    void finish() override {}

private:
    stencil::data_place memory_;
    std::byte* scratch_ = nullptr;
};

}  // namespace toy

template <>
struct stencil::detail::executor<toy::backend> {
    static constexpr const char* name = "toy";
    static constexpr bool on_device = true;
    static constexpr costs limits = gpu_tuning::limits_without_barriers;

    using thread = toy::thread;
    using device = toy::call_device;

    static device_api api() { return toy::api(); }

    template <class Job>
    static void run(const toy::backend& options, const invocation& call) {
        device own(options, call.place);
        run_job<Job>(own, call);
    }

    static void for_points(const toy::backend& /*options*/, execution_place /*place*/, const box& points,
                           const auto& action) {
        toy::for_points(points, action);
    }

    static void finish(const toy::backend& /*options*/, execution_place /*place*/) {}
};
