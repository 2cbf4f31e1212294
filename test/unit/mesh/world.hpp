// Lets one test run on a whole mesh, or on its parts on some ranks.
#pragma once

#include <functional>
#include <optional>
#include <stencil/mesh.hpp>
#include <stencil/mesh/partition.hpp>

#include "support/helpers.hpp"

#if defined(STENCIL_TEST_SIMULATOR)
#include <stencil/backend/cuda.hpp>
#endif

namespace mesh = stencil::mesh;

namespace test {

/// `each(n)` for n from 0.
auto listed(index_t count, const auto& each) {
    std::vector<decltype(each(count))> all(static_cast<std::size_t>(count));
    for (index_t n = 0; n < count; ++n) all.begin()[n] = each(n);
    return all;
}

struct world {
    int ranks = 1;
    /// Empty if the mesh stays whole.
    std::function<mesh::partition(const std::vector<mesh::ownership>&, const std::vector<mesh::detail::any_map>&)>
        divide{};
    /// Over the ranks.
    std::function<void(std::vector<double>&)> add_up = [](std::vector<double>& /*numbers*/) {};
};

/// The mesh stays whole, unless the program replaces this.
inline void (*in_each_world)(const std::function<void(const world&)>&) =
    [](const std::function<void(const world&)>& action) { action({}); };

/// Gives the parts of a mesh, or the mesh itself if it stays whole.
class division {
public:
    division(const world& where, const std::vector<mesh::ownership>& sets,
             const std::vector<mesh::detail::any_map>& maps) {
        if (where.divide) parts_ = where.divide(sets, maps);
    }

    auto operator()(const auto& whole) const { return parts_ ? parts_->local(whole) : whole; }

private:
    std::optional<mesh::partition> parts_;
};

/// Calls `action(backend, place of its data)` for each back end of this build, with several options.
void on_each_backend(const world& where, const auto& action) {
    // Ranks that share cores wait long for each other, and for their threads.
    [[maybe_unused]] const bool all_options = where.ranks == 1;
    const auto attempt = [&action](const std::string& name, const auto& backend, st::data_place place) {
        INFO(name);
        action(backend, place);
    };
#if defined(_OPENACC)
    attempt("openacc", st::backend::openacc{}, st::data_place::openacc(0));
    attempt("openacc, queued", st::backend::openacc{.asynchronous = true}, st::data_place::openacc(0));
    attempt("openacc, mapped", st::backend::openacc{.unmapped = st::unmapped::map}, st::data_place::host());
#elif defined(__CUDACC__)
    attempt("openmp, through nvcc", st::backend::openmp{}, {});
#else
    using st::backend::openmp;
    attempt("reference", st::backend::reference{}, {});
    attempt("one thread", openmp{.threads = 1, .streaming = st::streaming::on}, {});
    if (all_options) attempt("two threads", openmp{.threads = 2}, {});
    attempt("three threads, small blocks", openmp{.threads = 3, .tile = {11}}, {});
#endif
#if defined(__CUDACC__) || defined(STENCIL_TEST_SIMULATOR)
    attempt("cuda", st::backend::cuda{}, st::data_place::device(0));
    if (all_options) attempt("cuda, queued", st::backend::cuda{.asynchronous = true}, st::data_place::device(0));
#endif
}

}  // namespace test
