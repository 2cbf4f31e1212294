// The library on a GPU, through OpenACC.
#pragma once

#include <stencil/backend/openacc/options.hpp>

#include "contender.hpp"

namespace bench {

bool openacc_finds_gpu();

/// It keeps a reference to `backend`.
template <class T>
contender_ptr make_stencil_openacc(grid size, const stencil::backend::openacc& backend);

}  // namespace bench
