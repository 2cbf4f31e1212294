// Where memory lives.
#pragma once

#include <string>

#include "stencil/language/error.hpp"

namespace stencil {

/// Where a field's memory lives. The default is the host.
class data_place {
public:
    constexpr data_place() = default;

    /// The machine's main memory.
    static constexpr data_place host() { return {}; }

    /// The memory of an accelerator. Throws `error` if `number` is negative.
    static constexpr data_place device(int number) {
        if (number < 0) detail::fail("there is no device %d. Devices are numbered from 0.", number);
        return {kind::device, number};
    }

    /// "host", or "device 0".
    [[gnu::cold]] std::string name() const {
        return kind_ == kind::host ? "host" : "device " + std::to_string(number_);
    }

    friend constexpr bool operator==(data_place, data_place) = default;

private:
    enum class kind { host, device };

    constexpr data_place(kind what, int number) : kind_(what), number_(number) {}

    kind kind_ = kind::host;
    int number_ = 0;
};

}  // namespace stencil
