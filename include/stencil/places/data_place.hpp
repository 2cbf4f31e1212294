// Where memory lives.
#pragma once

#include <compare>
#include <cstddef>
#include <iosfwd>
#include <string>

#include "stencil/places/device_api.hpp"

namespace stencil {

class data_place;

namespace detail {

enum class memory_kind { host, pinned, device, managed, affine };

constexpr memory_kind kind_of(data_place place);
constexpr int device_of(data_place place);

constexpr device_api api_of(data_place place);
constexpr data_place memory_of(device_api api, int device);

constexpr int checked_device(int number) {
    if (number < 0) fail("there is no device %d. Devices are numbered from 0.", number);
    return number;
}

}  // namespace detail

/// Where a field's memory lives. The default is the host.
class data_place {
public:
    constexpr data_place() = default;

    /// The machine's main memory.
    static constexpr data_place host() { return {}; }

    /// Main memory that every device reaches too, and copies without the host's help.
    static constexpr data_place pinned_host() { return {kind::pinned, 0}; }

    /// The memory of a CUDA device. Throws `error` if `number` is negative.
    static constexpr data_place device(int number) { return {kind::device, detail::checked_device(number)}; }

    /// The memory of an OpenACC device, of the type that is current. Throws `error` if `number` is negative.
    static constexpr data_place openacc(int number) {
        return {kind::device, detail::checked_device(number), detail::openacc_api};
    }

    /// Memory that moves by itself to the host or the device that uses it.
    static constexpr data_place managed() { return {kind::managed, 0}; }

    /// Stands for the memory of the execution place that is active when a field or view is made.
    static constexpr data_place affine() { return {kind::affine, 0}; }

    /// "host", "pinned host", "device 0", "OpenACC device 0", "managed memory" or "affine".
    std::string name() const;

    // nvcc does not define the == that a defaulted <=> implies.
    friend constexpr bool operator==(data_place, data_place) = default;
    friend constexpr auto operator<=>(data_place, data_place) = default;

    template <class Traits>
    friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream, data_place place) {
        return stream << place.name();
    }

private:
    using kind = detail::memory_kind;
    friend constexpr kind detail::kind_of(data_place place);
    friend constexpr int detail::device_of(data_place place);
    friend constexpr detail::device_api detail::api_of(data_place place);
    friend constexpr data_place detail::memory_of(detail::device_api api, int device);

    constexpr data_place(kind what, int number, detail::device_api api = {})
        : kind_(what), number_(number), api_(api) {}

    kind kind_ = kind::host;
    int number_ = 0;
    detail::device_api api_{};
};

namespace detail {

constexpr memory_kind kind_of(data_place place) { return place.kind_; }

constexpr bool host_reaches(data_place place) { return kind_of(place) != memory_kind::device; }

/// The device that alone reaches the memory, or -1.
constexpr int device_of(data_place place) { return host_reaches(place) ? -1 : place.number_; }

constexpr device_api api_of(data_place place) { return place.api_; }

constexpr data_place memory_of(device_api api, int device) {
    return {memory_kind::device, checked_device(device), api};
}

}  // namespace detail
}  // namespace stencil

template <>
struct std::hash<stencil::data_place> {
    std::size_t operator()(stencil::data_place place) const noexcept {
        using namespace stencil::detail;
        return static_cast<std::size_t>(kind_of(place)) +
               8 * (api_of(place).number + 16 * static_cast<std::size_t>(device_of(place) + 1));
    }
};

#if defined(STENCIL_DETAIL_INLINE_RUNTIME)
#include "stencil/places/data_place.ipp"
#endif
