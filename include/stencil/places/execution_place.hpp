// Where code runs.
#pragma once

#include <string>

#include "stencil/places/data_place.hpp"

namespace stencil {

/// Where a back end runs. The default is the host.
class execution_place {
public:
    constexpr execution_place() = default;

    /// The machine's own cores.
    static constexpr execution_place host() { return {}; }

    /// The memory that is closest to this place.
    constexpr data_place affine_data_place() const { return memory_; }

    /// Whether code that runs here can use memory at `place`.
    constexpr bool reaches(data_place place) const { return place == memory_; }

    /// "host".
    std::string name() const { return memory_.name(); }

    friend constexpr bool operator==(execution_place, execution_place) = default;

private:
    data_place memory_{};
};

}  // namespace stencil
