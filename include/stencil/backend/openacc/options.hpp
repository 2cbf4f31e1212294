// The OpenACC back end's policy type.
#pragma once

#include "stencil/language/shape.hpp"
#include "stencil/places/execution_place.hpp"

namespace stencil {

/// What a call does about a host array that is not present on the device: throw `error`, or map it for that call.
enum class unmapped { error, map };

namespace backend {

/// Runs fused loop nests on an OpenACC device. No option changes a result beyond rounding.
struct openacc {
    execution_place place = execution_place::openacc();
    /// The vector lanes of a gang, over all its workers: a multiple of 32 up to 256, or 0 to leave it to the back end.
    int vector_length = 0;
    /// The points that a gang takes at once; 0 leaves an axis to the back end. A sweep takes whole columns.
    shape tile{0, 0, 0};
    stencil::unmapped unmapped = stencil::unmapped::error;
    /// Whether a call returns once its work is on the place's queue.
    bool asynchronous = false;
};

}  // namespace backend
}  // namespace stencil
