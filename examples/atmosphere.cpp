// A warm bubble rises through a dry atmosphere. The whole time step is one sequence for `iterate`. The program runs on
// one place, and then on several or on the ranks of mpirun, and checks that all give the same bits.
#include "atmosphere.hpp"

#include <cstdio>
#include <vector>

#if defined(WITH_MPI)
#include <stencil/mpi.hpp>
#endif

namespace {

namespace st = stencil;
using st::index_t;

constexpr st::shape cells{100, 50};
constexpr st::backend::openmp cpu{.threads = 1};
constexpr index_t pairs = 150;

struct outcome {
    st::field<double[atmosphere::components]> state{cells};
    atmosphere::model::report start, end;

    explicit outcome(const st::composite_place& place) {
        atmosphere::model air(place);
        start = air.diagnosed(cpu);
        air.take_pairs(cpu, pairs);
        end = air.diagnosed(cpu);
        air.now.gather(state, st::every_rank);
    }

    bool has_bits_of(const outcome& other) const {
        bool same = end.mass == other.end.mass && end.updraught == other.end.updraught;
        for (int n = 0; n < atmosphere::components; ++n)
            for (index_t j = 0; j < cells.j; ++j)
                for (index_t i = 0; i < cells.i; ++i) same = same && state[n](i, j) == other.state[n](i, j);
        return same;
    }
};

st::composite_place on_places(int count, st::shape places = {0, 0, 1}) {
    return {st::place_grid::repeat({}, count), cells, {.places = places, .periodic = st::axes::i}};
}

}  // namespace

int main() try {
    std::vector<st::composite_place> others;
    others.reserve(3);
#if defined(WITH_MPI)
    const st::mpi::session session;
    others.emplace_back(st::mpi::ranks{}, cells, st::decomposition{.periodic = st::axes::i});
#endif
    if (others.empty() || others[0].ranks() == 1) {
        others.push_back(on_places(3));
        others.push_back(on_places(4, {2, 2, 1}));
    }

    const outcome alone(on_places(1));
    const double drift = alone.end.mass / alone.start.mass - 1;
    const auto [speed, at] = alone.end.updraught;
    bool is_right = std::abs(drift) < 1e-14 && speed > 5 && speed < 15 && std::abs(2 * at.i + 1 - cells.i) == 1;
    if (others[0].rank() == 0)
        std::printf(
            "After %td steps the bubble rises at %.2f m/s, in cell (%td, %td). The mass has changed by %.1e of "
            "itself.\n",
            2 * pairs, speed, at.i, at.j, drift);
    for (const st::composite_place& place : others) {
        const bool is_same = outcome(place).has_bits_of(alone);
        if (place.rank() == 0)
            std::printf("On %td x %td %s: %s.\n", place.places().i, place.places().j,
                        place.ranks() > 1 ? "ranks" : "places", is_same ? "the same bits" : "other bits");
        is_right = is_right && is_same;
    }
    others.clear();
    return is_right ? 0 : 1;
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
