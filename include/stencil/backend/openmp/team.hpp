// Starts a team of threads as the back end's options ask.
#pragma once

#include "stencil/backend/openmp/options.hpp"
#include "stencil/codegen/simd/intrinsics.hpp"
#include "stencil/language/function_ref.hpp"
#include "stencil/places/host_memory.hpp"

namespace stencil::detail {

/// OpenMP ends the program if it cannot start a team.
inline constexpr index_t most_host_threads = 4096;

/// All of the team or one thread, as OpenMP may end and restart threads when the size of a team changes.
int threads_for(const backend::openmp& options, double work);

/// For a call that touches so many bytes.
bool should_stream(const backend::openmp& options, double bytes, int threads);

/// Calls `action(thread, threads, failure)` on a team of at most so many, each set up as the options ask, and throws
/// the first exception of any. An action that has barriers must catch its own in `failure`, and still come to them.
void in_team(const backend::openmp& options, int threads, function_ref<void(int, int, first_exception&)> action);

/// Shares the rows of a box among the threads, and calls `action(rows)` for those of each thread and level. A row costs
/// so many additions.
void for_rows(const backend::openmp& options, const box& points, double row_cost,
              function_ref<void(const box&)> action);

}  // namespace stencil::detail

#if defined(STENCIL_DETAIL_INLINE_RUNTIME)
#include "stencil/backend/openmp/team.ipp"
#endif
