// How the adjoint of many steps keeps within a budget of memory. The steps are cut into segments. What the adjoint
// reads is recorded for one segment at a time, and the segments are reached from checkpoints of the whole state, by the
// binomial schedule of Griewank and Walther (ACM Transactions on Mathematical Software 26, 2000).
#pragma once

#include "stencil/language/build.hpp"
#include "stencil/language/function_ref.hpp"
#include "stencil/language/shape.hpp"

namespace stencil::detail {

/// In bytes.
struct adjoint_sizes {
    index_t state = 0;   ///< Of one checkpoint.
    index_t record = 0;  ///< Of one step.
    index_t fixed = 0;
};

struct checkpoint_plan {
    index_t steps = 0;
    index_t segment = 1;  ///< Its steps. The first may have fewer.
    index_t checkpoints = 1;
};

/// The plan that repeats the fewest steps. Throws `error`, with the least budget that would do, if there is none.
STENCIL_DETAIL_LAZY checkpoint_plan plan_checkpoints(index_t steps, const adjoint_sizes& sizes, index_t budget);

/// Some steps forwards. The checkpoints are -1 where there is none.
struct forward_leg {
    span steps{};
    index_t from_checkpoint = -1;  ///< The state is first taken from there.
    index_t to_checkpoint = -1;    ///< It is first saved there.
    bool is_first = true;          ///< No earlier leg has done these steps.
    bool records = false;          ///< Their adjoint follows at once.
};

/// Calls `action` for each leg in turn. Checkpoint 0 has the state of the start, throughout.
STENCIL_DETAIL_LAZY void for_each_leg(const checkpoint_plan& plan, function_ref<void(const forward_leg&)> action);

}  // namespace stencil::detail

#if defined(STENCIL_DETAIL_INLINE_RUNTIME)
#include "stencil/stepping/checkpoints.ipp"
#endif
