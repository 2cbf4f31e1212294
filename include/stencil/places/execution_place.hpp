// Where code runs.
#pragma once

#include <compare>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <utility>

#include "stencil/places/cores.hpp"
#include "stencil/places/device_runtime.hpp"

namespace stencil {

/// The number of CUDA devices. It is zero without a driver, and in a program of which nvcc compiled no part.
inline int device_count() {
    detail::device_runtime* const runtime = detail::runtime_if_any(detail::cuda_api);
    return runtime != nullptr ? runtime->count() : 0;
}

class execution_place;

namespace detail {

class activation;
device_queue queue_of(const execution_place& place);
constexpr data_place resolved(data_place place);
constexpr device_api api_of(const execution_place& place);
constexpr bool follows_fields(const execution_place& place);
constexpr bool follows_default_stream(const execution_place& place);
constexpr core_range cores_of(const execution_place& place);
device_runtime& runtime_for(const execution_place& place);
/// What an open place stands for on one device: the active place if that is on it, but for a queue that was named.
execution_place settled_on(const execution_place& open, int device);
constexpr execution_place owner_of(data_place memory);
constexpr execution_place any_device_of(device_api api);

}  // namespace detail

/// Where a back end runs. The default is the host. A place that does not exist is an error when it is used.
class execution_place {
public:
    constexpr execution_place() = default;

    /// The machine's own cores.
    static constexpr execution_place host() { return {}; }

    /// Some of the cores that the process may use, which are numbered from 0.
    static constexpr execution_place cores(int first, int count = 1) {
        if (first < 0 || count < 1) detail::fail("there are no %d cores from core %d on.", count, first);
        return {kind::host, {first, count}};
    }

    /// The process's cores on one NUMA node.
    static constexpr execution_place numa_node(int number) {
        if (number < 0) detail::fail("there is no NUMA node %d. Nodes are numbered from 0.", number);
        return {kind::host, {}, static_cast<std::uintptr_t>(number) + 1};
    }

    /// Whether this is the host, or some of its cores.
    constexpr bool is_host() const { return kind_ == kind::host; }

    /// A CUDA device. Throws `error` if `number` is negative.
    static constexpr execution_place device(int number) { return {kind::pooled, {detail::checked_device(number)}}; }

    /// The active place if that is on a device, and otherwise the device that is current when this place is used.
    static constexpr execution_place current_device() { return {kind::current, {}}; }

    /// The device that has a call's fields, or else `current_device()`.
    static constexpr execution_place automatic() { return {kind::automatic, {}}; }

    /// A `cudaStream_t` of the caller's, which must last as long as the place is used. Throws `error` without a device.
    static execution_place stream(CUstream_st* stream) {
        const int number = detail::runtime_for(current_device()).device_of(stream);
        return {kind::given, {number}, reinterpret_cast<std::uintptr_t>(stream)};
    }

    /// One of the disjoint parts of a device that each have at least so many multiprocessors.
    static constexpr execution_place green_context(int device, int multiprocessors, int part = 0) {
        if (multiprocessors < 1 || part < 0)
            detail::fail("there is no part %d of %d multiprocessors. Ask for at least one, and count parts from 0.",
                         part, multiprocessors);
        return {kind::pooled, {detail::checked_device(device), multiprocessors, part}};
    }

    /// The OpenACC device that has a call's fields, or else the one that is current.
    static constexpr execution_place openacc() { return {kind::automatic, {.api = detail::openacc_api}}; }

    /// An OpenACC device, of the type that is current. Throws `error` if `number` is negative.
    static constexpr execution_place openacc(int number) {
        return {kind::pooled, {.device = detail::checked_device(number), .api = detail::openacc_api}};
    }

    /// This OpenACC place on the queue of `async(number)`. It starts on that of a plain `async`. The host gives itself.
    /// Throws `error` for a CUDA place, or if `number` is negative.
    constexpr execution_place queue(int number) const {
        if (kind_ == kind::host) return *this;
        if (!has_queues()) detail::fail("%s has streams and no queues. Use compute_stream.", name().c_str());
        if (number < 0)
            detail::fail("there is no queue %d. Number it from 0, or leave it out for the default.", number);
        return {kind_, context_, static_cast<std::uintptr_t>(number) + 1};
    }

    /// What `current_device()`, `automatic()` and `openacc()` stand for now. Any other place is itself.
    constexpr execution_place resolved() const { return is_open() ? current() : *this; }

    /// The memory that is closest to this place.
    constexpr data_place affine_data_place() const {
        return kind_ == kind::host ? data_place::host() : detail::memory_of(context_.api, resolved().context_.device);
    }

    /// Whether code that runs here can use memory at `place`.
    constexpr bool reaches(data_place place) const {
        place = detail::resolved(place);
        if (kind_ == kind::host) return detail::host_reaches(place);
        if (detail::host_reaches(place)) return place != data_place::host() && detail::api_of(place) == context_.api;
        if (detail::api_of(place) != context_.api) return false;
        return kind_ == kind::automatic || place == affine_data_place();
    }

    /// This place on another stream of its pool, which has four for compute; numbers wrap around. A device or a
    /// green context starts on compute stream 0. The host has no streams, and gives itself. OpenACC's are its queues 0
    /// to 3.
    constexpr execution_place compute_stream(int number) const { return in_pool(number, 0); }
    /// Likewise, of four further streams that are kept for copies. OpenACC's are its queues 4 to 7.
    constexpr execution_place transfer_stream(int number = 0) const { return in_pool(number, detail::pooled_streams); }

    /// The `cudaStream_t` on which this place's work is queued. Throws `error` if there is none, as on the host.
    CUstream_st* native_stream() const {
        const detail::device_queue own = detail::queue_of(*this);
        return has_queues() ? detail::runtime_for(*this).stream(own.context, own.number) : own.stream;
    }

    /// Returns when all the work on this place's stream is done. For `automatic()` and `openacc()` that is on every
    /// device in use. Throws `error` if some of it failed.
    void wait() const;

    /// Holds this place's later work until the work that `other` has now is done. The host blocks for that only if this
    /// is the host, or an OpenACC place on another device than `other`.
    void wait_for(const execution_place& other) const;

    /// Makes this the calling thread's active place, and its device current, until the result is destroyed.
    [[nodiscard("the place is active only while the result lives")]] detail::activation activate() const;

    /// "host", "device 0", "device 0, transfer stream 1", and so on.
    std::string name() const;

    friend constexpr bool operator==(execution_place, execution_place) = default;
    friend constexpr auto operator<=>(execution_place, execution_place) = default;

    template <class Traits>
    friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream,
                                                        const execution_place& place) {
        return stream << place.name();
    }

private:
    enum class kind { host, pooled, given, current, automatic };
    using api = detail::device_api;
    static constexpr unsigned pool = detail::pooled_streams;
    friend class detail::activation;
    friend detail::device_queue detail::queue_of(const execution_place& place);
    friend constexpr api detail::api_of(const execution_place& place);
    friend constexpr bool detail::follows_fields(const execution_place& place);
    friend constexpr bool detail::follows_default_stream(const execution_place& place);
    friend constexpr detail::core_range detail::cores_of(const execution_place& place);
    friend execution_place detail::settled_on(const execution_place& open, int device);
    friend constexpr execution_place detail::owner_of(data_place memory);
    friend constexpr execution_place detail::any_device_of(detail::device_api api);
    friend struct std::hash<execution_place>;

    constexpr execution_place(kind what, detail::context_id context, std::uintptr_t stream = 0)
        : kind_(what), context_(context), stream_(stream) {}

    constexpr bool is_open() const { return kind_ == kind::current || kind_ == kind::automatic; }
    constexpr bool has_queues() const { return context_.api.has_queues; }

    constexpr execution_place in_pool(int number, unsigned first) const {
        if (kind_ == kind::host) return *this;
        const unsigned index = first + static_cast<unsigned>(number) % pool;
        return has_queues() ? queue(static_cast<int>(index))
                            : execution_place(kind::pooled, resolved().context_, index);
    }

    execution_place current() const { return detail::settled_on(*this, detail::runtime_for(*this).current_device()); }

    /// Calls `action(queue)` for each stream to which this place may have sent work.
    template <class Action>
    void for_queues(Action action) const {
        if (kind_ != kind::automatic) return action(detail::queue_of(*this));
        detail::for_devices_in_use(detail::runtime_for(*this),
                                   [&](int number) { action(detail::queue_of(detail::settled_on(*this, number))); });
    }

    kind kind_ = kind::host;
    detail::context_id context_{};  ///< On the host, it starts with the first core and their count.
    /// A number in the pool, the caller's handle, or one more than an OpenACC queue or a NUMA node.
    std::uintptr_t stream_ = 0;
};

namespace detail {

// NOLINTNEXTLINE(misc-definitions-in-headers): it is weak.
STENCIL_DETAIL_ONE_PER_PROGRAM execution_place& active_place() {
    static thread_local execution_place place;
    return place;
}

constexpr device_api api_of(const execution_place& place) { return place.context_.api; }
constexpr bool follows_fields(const execution_place& place) { return place.kind_ == execution_place::kind::automatic; }
constexpr bool follows_default_stream(const execution_place& place) {
    return place.kind_ != execution_place::kind::given && place.context_.multiprocessors == 0;
}
constexpr core_range cores_of(const execution_place& place) {
    if (!place.is_host()) return {};
    return {place.context_.device, place.context_.multiprocessors, static_cast<int>(place.stream_ - 1)};
}

class activation {
public:
    explicit activation(const execution_place& place)
        : runtime_(place.is_host() ? nullptr : &runtime_for(place)),
          context_(runtime_ != nullptr ? runtime_->enter(place.context_) : saved_context{}),
          earlier_(std::exchange(active_place(), place)) {}
    activation(const activation&) = delete;
    activation& operator=(const activation&) = delete;
    ~activation() {
        active_place() = earlier_;
        if (runtime_ != nullptr) runtime_->leave(context_);
    }

private:
    device_runtime* runtime_;
    saved_context context_;
    execution_place earlier_;
};

[[noreturn, gnu::cold]] void refuse_place(const char* name, data_place memory, execution_place place);

/// With `affine()` replaced by what it stands for now.
constexpr data_place resolved(data_place place) {
    return place == data_place::affine() ? active_place().affine_data_place() : place;
}

/// The whole of the device that has this memory.
constexpr execution_place owner_of(data_place memory) {
    return {execution_place::kind::pooled, {.device = checked_device(device_of(memory)), .api = api_of(memory)}};
}

/// The device of this API that has a call's fields, or else its current one.
constexpr execution_place any_device_of(device_api api) { return {execution_place::kind::automatic, {.api = api}}; }

}  // namespace detail

inline detail::activation execution_place::activate() const { return detail::activation(resolved()); }

}  // namespace stencil

template <>
struct std::hash<stencil::execution_place> {
    std::size_t operator()(const stencil::execution_place& place) const noexcept {
        std::size_t all = place.stream_;
        const auto [device, multiprocessors, part, api] = place.context_;
        for (const int n : {static_cast<int>(place.kind_), device, multiprocessors, part, int{api.number}})
            all = all * 1021 + static_cast<std::size_t>(n);
        return all;
    }
};

#if defined(STENCIL_DETAIL_INLINE_RUNTIME)
#include "stencil/places/execution_place.ipp"
#endif
