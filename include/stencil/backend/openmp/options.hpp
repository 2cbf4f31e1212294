// The OpenMP back end's policy type.
#pragma once

#include "stencil/language/shape.hpp"
#include "stencil/places/execution_place.hpp"

namespace stencil {

/// Whether outputs bypass the cache. By default they do when the fields of a run are too large to stay in it.
enum class streaming { automatic, on, off };

/// Numbers below about 1e-38 in float, or 1e-308 in double. Many processors are slow on them, and `flush` takes them
/// for zero.
enum class denormals { keep, flush };

namespace backend {

/// Runs fused kernels on SIMD vectors and OpenMP threads. No option but `denormals` changes a result beyond rounding.
struct openmp {
    execution_place place{};
    /// The number of threads. 0 follows OpenMP's setting or the place's cores, but uses one on a small domain.
    int threads = 0;
    /// The size of a tile; 0 leaves an axis to the back end. A sweep always has whole columns.
    shape tile{0, 0, 0};
    stencil::streaming streaming = stencil::streaming::automatic;
    /// It holds for the threads of a call while they compute, and for nothing else.
    stencil::denormals denormals = stencil::denormals::keep;
};

}  // namespace backend
}  // namespace stencil
