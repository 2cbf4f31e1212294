// The programming interfaces through which devices are reached. A new back end adds its own, and edits nothing here.
#pragma once

#include <atomic>
#include <compare>
#include <cstring>
#include <string>

#include "stencil/language/error.hpp"

namespace stencil::detail {

class device_runtime;

/// CUDA, OpenACC or another. Each numbers its devices in its own way, and knows nothing of the others' memory. Places
/// hold it by value, and may be copied to a device, so it has no pointers.
struct device_api {
    /// Work goes to numbered queues, and not to a pool of streams.
    bool has_queues = false;
    /// A device works on its own copies of the host's arrays. Its executor then has a `mapping`.
    bool maps_host_arrays = false;
    /// `copy_rows` takes only one contiguous run, to or from the host. Kernels do all other copies and fills.
    bool only_host_copies = false;
    unsigned char number = 0;  ///< In the program's table.

    // nvcc does not define the == that a defaulted <=> implies.
    friend constexpr bool operator==(device_api, device_api) = default;
    friend constexpr auto operator<=>(device_api, device_api) = default;
};

// `data_place` and `execution_place` name these two in constant expressions. Pinned and managed memory are CUDA's.
inline constexpr device_api cuda_api{};
inline constexpr device_api openacc_api{true, true, true, 1};

struct device_api_entry {
    const char* name = nullptr;              ///< As in "OpenACC device 0".
    device_runtime& (*runtime)() = nullptr;  ///< Null if the program lacks it.
    const char* how_to_link = "";
};

// A file that is compiled for one of the two defines its function. Otherwise the address is null. Unlike a
// registration, that holds before `main` too.
STENCIL_DETAIL_ONE_PER_PROGRAM device_runtime& linked_cuda();
STENCIL_DETAIL_ONE_PER_PROGRAM device_runtime& linked_openacc();

struct added_apis {
    static constexpr int first_number = 2, capacity = 14;
    device_api_entry entries[capacity];
    std::atomic<int> count = 0;
};

// NOLINTNEXTLINE(misc-definitions-in-headers): it is weak.
STENCIL_DETAIL_ONE_PER_PROGRAM added_apis& added_device_apis() {
    static added_apis all;
    return all;
}

/// Returns `traits` with its number. A back end calls it once, and keeps the result in a static variable.
inline device_api add_device_api(const device_api_entry& entry, device_api traits) {
    const int index = added_device_apis().count++;
    if (index >= added_apis::capacity) fail("%s is one device API too many. Add each only once.", entry.name);
    added_device_apis().entries[index] = entry;
    traits.number = static_cast<unsigned char>(added_apis::first_number + index);
    return traits;
}

inline device_api_entry entry_of(device_api api) {
    if (api.number >= added_apis::first_number)
        return added_device_apis().entries[api.number - added_apis::first_number];
    // The compiler must not take the address of a weak function for granted.
    device_runtime& (*const volatile linked)() = api == cuda_api ? &linked_cuda : &linked_openacc;
    if (api == cuda_api) return {"CUDA", linked, "nvcc"};
    return {"OpenACC", linked, "the flags of stencil::openacc"};
}

/// Whether the program has a back end for any device.
inline bool has_device_api() {
    return entry_of(cuda_api).runtime != nullptr || entry_of(openacc_api).runtime != nullptr ||
           added_device_apis().count > 0;
}

/// "a CUDA device" or "an OpenACC device".
inline std::string any_device_in_words(device_api api) {
    const char* const name = entry_of(api).name;
    return formatted("%s %s device", std::strspn(name, "AEIOU") > 0 ? "an" : "a", name);
}

}  // namespace stencil::detail
