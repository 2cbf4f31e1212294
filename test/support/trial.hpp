// Runs a computation on back ends, with many sizes, layouts, tiles and thread counts, and compares with the oracle.
#pragma once

#include <algorithm>
#include <stencil/stencil.hpp>
#include <string>
#include <vector>

#include "backends.hpp"
#include "bind_all.hpp"
#include "oracle.hpp"

#if defined(STENCIL_TEST_IN_PARTS)
#include "unit/distributed/trial_in_parts.hpp"
#endif

namespace trial {

namespace st = stencil;

struct argument {
    std::string name;
    test::role role;
    st::extent extent;
    st::halo halo;
};

/// A computation with its types erased, so that the comparison is compiled once.
struct subject {
    std::vector<oracle::pass> passes;
    std::vector<argument> arguments;
    /// A back end that is not to be tried has none.
    void (*on_reference)(const st::backend::reference&, const test::inputs&) = nullptr;
    void (*on_openmp)(const st::backend::openmp&, const test::inputs&) = nullptr;
    void (*on_cuda)(const test::cuda&, const test::inputs&) = nullptr;
    void (*on_openacc)(const test::openacc&, const test::inputs&) = nullptr;
    /// All launches give the same bits. That is not so in scalar code, or where the host's compiler stands in for nvcc.
    bool has_cuda_bits = false;
};

/// Tries columns of `shortest` levels and more.
void compare(const subject& what, st::index_t shortest);

template <class Computation>
void include(subject& what, st::backend::reference /*backend*/) {
    what.on_reference = test::bind_and_run<st::backend::reference, Computation>;
}
template <class Computation>
void include(subject& what, st::backend::openmp /*backend*/) {
    what.on_openmp = test::bind_and_run<st::backend::openmp, Computation>;
#if defined(STENCIL_TEST_IN_PARTS)
    static_cast<void>(enrolled<Computation>);
#endif
}
template <class Computation>
void include(subject& what, test::cuda /*backend*/) {
    what.on_cuda = test::bind_and_run<test::cuda, Computation>;
#if defined(__CUDACC__)
    what.has_cuda_bits = std::ranges::none_of(Computation::lowered::code.stages, &st::detail::stage_info::is_declared);
#endif
}
template <class Computation>
void include(subject& what, test::openacc /*backend*/) {
    what.on_openacc = test::bind_and_run<test::openacc, Computation>;
}

template <class Computation, class... Names>
std::vector<argument> arguments_of(Computation /*computation*/, st::detail::types<Names...> /*names*/) {
    static constexpr st::extent extents[] = {st::extent_of(Computation{}, Names{})...};
    static constexpr st::halo halos[] = {st::halo_of(Computation{}, Names{})...};
    return {{oracle::name_of<Names>(), test::role_of<Names>, extents[Computation::template slot_of<Names>()],
             halos[Computation::template slot_of<Names>()]}...};
}

/// Every argument is random, with no more halo than it needs. Without `Backends`, all are tried.
template <class... Backends, class Computation>
void matches_oracle(Computation computation, st::index_t shortest = 1) {
    if constexpr (sizeof...(Backends) == 0) {
        matches_oracle<ALL_BACKENDS>(computation, shortest);
    } else {
        subject what{oracle::describe(computation), arguments_of(computation, typename Computation::arguments{})};
        (include<Computation>(what, Backends{}), ...);
        compare(what, shortest);
    }
}

/// The shortest that the library accepts.
template <class Computation>
constexpr st::index_t shortest_column(Computation /*computation*/) {
    return st::detail::dataflow_of<typename Computation::lowered>.shortest_column;
}

}  // namespace trial
