// The implementations on a GPU. Each queues its work on the default stream, and does not wait.
#pragma once

#include <stencil/backend/cuda/options.hpp>

#include "contender.hpp"

namespace bench {

/// It keeps a reference to `backend`.
template <class T>
contender_ptr make_stencil_cuda(grid size, const stencil::backend::cuda& backend);

template <class T>
contender_ptr make_gridtools_gpu(grid size);
template <class T>
contender_ptr make_gridtools_horizontal(grid size);

}  // namespace bench
