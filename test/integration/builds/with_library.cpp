// A program and its shared library agree on all that belongs to the process. It also has a little of each feature,
// for the builds with another standard library and with fast math.
#include <cstdio>
#include <limits>

#include "library.hpp"
#include "work.hpp"

namespace {

using namespace work;

constexpr st::backend::openmp cpu{};

struct add_entry {
    STENCIL_FN void operator()(auto a) const { a(0, 0) += 1; }
};

bool maps_have_their_own_plans() {
    const mesh::set cells("cells", 1), nodes("nodes", 2);
    std::vector<mesh::map<1>> own, theirs;
    for (int n = 0; n < 8; ++n) {
        own.push_back(mesh::map<1>(cells, nodes, {0}));
        theirs.push_back(library::map_to(1, cells, nodes));
    }
    for (const auto& first : own)
        for (const auto& second : theirs) {
            // NOLINTNEXTLINE(misc-const-correctness): the loops write it.
            mesh::matrix<double> a(mesh::sparsity(first, first));
            mesh::for_each(cpu, cells, add_entry{}, mesh::increment(a, first, first));
            mesh::for_each(cpu, cells, add_entry{}, mesh::increment(a, second, second));
            if (a(0, 0) != 1 || a(1, 1) != 1) return false;
        }
    return true;
}

/// The library is first asked while the thread is kept to one core.
bool places_are_shared() {
    const auto cores = static_cast<int>(st::detail::host_cores().size());
    const auto active = st::execution_place::cores(0).activate();
    const st::detail::core_scope pinned({0, 1});
    return library::active_place() == st::execution_place::cores(0) && library::core_count() == cores;
}

bool errors_are_caught() try {
    library::refuse();
    return false;
} catch (const st::error&) {
    return true;
}

struct pass_on {
    STENCIL_FN void operator()(auto result, auto u) const { result() = u(0, 1); }
};

bool a_nan_wins_on_any_place() {
    const st::composite_place place(st::place_grid::repeat(st::execution_place::host(), 3), {40, 9});
    st::distributed_field<double> u(place, {0, 1});
    const auto largest = [&] {
        double found = -std::numeric_limits<double>::infinity();
        st::run(cpu, st::computation(st::parallel(st::stage(pass_on{}, out, in))), out = st::max_into(found), in = u);
        return found;
    };
    u.fill(-3);
    const double before = largest();
    u(17, 3) = std::numeric_limits<double>::quiet_NaN();
    return before == -3 && std::isnan(largest());
}

bool many_threads_meet() {
    std::atomic<int> arrived = 0, seen = 0;
    st::launch(st::backend::openmp{.threads = 1}, {{.width = 5, .barrier = true}}, [&](auto self) {
        ++arrived;
        self.barrier(0);
        seen += arrived;
    });
    return seen == 25;
}

}  // namespace

int main() {
    int wrong = 0, number = 0;
    for (const auto check :
         {maps_have_their_own_plans, places_are_shared, errors_are_caught, a_nan_wins_on_any_place, many_threads_meet})
        if (++number; !check()) wrong += std::printf("check %d fails\n", number);
    return wrong == 0 ? 0 : 1;
}
