// Runs a computation on every back end, with many sizes, layouts, tiles and thread counts, and compares with the
// oracle.
#pragma once

#include <stencil/stencil.hpp>
#include <string>
#include <vector>

#include "bind_all.hpp"
#include "oracle.hpp"

namespace trial {

namespace st = stencil;

using test::views;

/// A computation with its types erased, so that the comparison is compiled once.
struct subject {
    std::vector<oracle::pass> passes;
    std::vector<std::string> names;  ///< Of the slots; empty for a temporary.
    std::vector<st::extent> extents;
    std::vector<st::halo> halos;
    void (*on_reference)(const views&);
    void (*on_openmp)(const st::backend::openmp&, const views&);
};

/// Tries columns of `shortest` levels and more.
void compare(const subject& what, st::index_t shortest);

template <class Computation, class... Names>
subject subject_of(Computation computation, st::detail::types<Names...> /*names*/) {
    using st::detail::argument_traits;
    return {oracle::describe(computation),
            {(argument_traits<Names>::is_temporary ? "" : argument_traits<Names>::text)...},
            {st::extent_of(computation, Names{})...},
            {st::halo_of(computation, Names{})...},
            [](const views& arrays) { test::bind_and_run(st::backend::reference{}, Computation{}, arrays); },
            [](const st::backend::openmp& backend, const views& arrays) {
                test::bind_and_run(backend, Computation{}, arrays);
            }};
}

/// Every argument is a random field of doubles, with no more halo than it needs.
template <class Computation>
void matches_oracle(Computation computation, st::index_t shortest = 1) {
    compare(subject_of(computation, typename Computation::arguments{}), shortest);
}

}  // namespace trial
