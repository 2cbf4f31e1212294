// The shallow-water equations in a closed basin, on a staggered grid: u lies half a cell east of h, and v half a cell
// north. A small standing wave is checked against linear theory, and then a drop is left to spread and reflect.
// The same program runs on one place, on a grid of several, and under mpirun.
//   shallow_water [picture.png [places]]
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numbers>
#include <stdexcept>
#include <string>
#include <vector>

#include "png.hpp"

#if defined(WITH_MPI)
#include <stencil/mpi.hpp>
#else
#include <stencil/distributed.hpp>
#endif

namespace {

namespace st = stencil;
using st::index_t;

/// Lengths are in cells.
struct physics {
    double gravity = 1;
    double time_step = 0.25;
};

/// Upwind advection, and the slope of the surface. `I` and `J` give the direction of the component `along`.
template <int I, int J>
struct accelerate {
    STENCIL_FN void operator()(auto next, auto along, auto across, auto h, auto p) const {
        const auto carried = [&](auto speed, int i, int j) {
            return speed * (speed > 0 ? along() - along(-i, -j) : along(i, j) - along());
        };
        auto sideways = 0.25 * (across() + across(I, J) + across(-J, -I) + across(I - J, J - I));
        auto force = p(&physics::gravity) * (h(I, J) - h()) + carried(along(), I, J) + carried(sideways, J, I);
        next() = along() - p(&physics::time_step) * force;
    }
};

struct stop {
    STENCIL_FN void operator()(auto speed) const { speed() = 0; }
};

template <int I, int J>
struct mass_flux {
    STENCIL_FN void operator()(auto flux, auto speed, auto h) const {
        flux() = speed() * (speed() > 0 ? h() : h(I, J));
    }
};

struct converge {
    STENCIL_FN void operator()(auto next, auto h, auto u, auto v, auto p) const {
        constexpr mass_flux<1, 0> east;
        constexpr mass_flux<0, 1> north;
        auto outflow = st::call(east, u, h) - st::call(east, {-1, 0}, u, h) + st::call(north, v, h) -
                       st::call(north, {0, -1}, v, h);
        next() = h() - p(&physics::time_step) * outflow;
    }
};

struct copy {
    STENCIL_FN void operator()(auto to, auto from) const { to() = from(); }
};

constexpr st::arg<"h"> h{};
constexpr st::arg<"u"> u{};
constexpr st::arg<"v"> v{};
constexpr st::arg<"next_h"> next_h{};
constexpr st::arg<"next_u"> next_u{};
constexpr st::arg<"next_v"> next_v{};
constexpr st::arg<"p"> p{};
constexpr st::arg<"total"> total{};

/// The east and north walls are the last faces. The west and south ones are in the halos, which stay zero.
constexpr auto time_step = st::computation(st::parallel(        //
    st::stage(accelerate<1, 0>{}, next_u, u, v, h, p),          //
    st::stage(stop{}, next_u).on(st::interval_i<-1, st::end>),  //
    st::stage(accelerate<0, 1>{}, next_v, v, u, h, p),          //
    st::stage(stop{}, next_v).on(st::interval_j<-1, st::end>),  //
    st::stage(converge{}, next_h, h, next_u, next_v, p)));
constexpr auto gather = st::computation(st::parallel(st::stage(copy{}, total, h)));

constexpr st::backend::openmp cpu{};
constexpr int ni = 400, nj = 300;
using plane = st::field<double, st::axes::ij>;

/// The ranks if there are several, and otherwise so many places on the host.
st::composite_place basin_on(int places) {
#if defined(WITH_MPI)
    if (const st::composite_place ranks(st::mpi::ranks{}, {ni, nj}); ranks.ranks() > 1) return ranks;
#endif
    return {st::place_grid::repeat(st::execution_place::host(), places), {ni, nj}};
}

struct water {
    st::distributed_field<double, st::axes::ij> depth, east = depth, north = depth;

    /// At rest, with the depth that `shape(x, y)` gives at the middle of each cell.
    water(const st::composite_place& place, auto shape) : depth(place, {1, 1}) {
        depth.generate([&](index_t i, index_t j, index_t /*k*/) {
            return shape(static_cast<double>(i) + 0.5, static_cast<double>(j) + 0.5);
        });
    }

    void advance(int steps) {
        water next = *this;
        st::iterate(cpu, time_step, steps, h = depth, u = east, v = north, p = physics{},  //
                    next_h = next.depth, next_u = next.east, next_v = next.north,          //
                    st::rotate(next_h, h), st::rotate(next_u, u), st::rotate(next_v, v),
                    st::boundary_conditions(h, st::side::all = st::boundary::zero_gradient),
                    st::boundary_conditions(u, st::side::j = st::boundary::mirror),
                    st::boundary_conditions(v, st::side::i = st::boundary::mirror));
    }

    double mass() const {
        double sum = 0;
        st::run(cpu, gather, total = st::sum_into(sum), h = depth);
        return sum;
    }
};

/// The mean error after half a period, as a share of the amplitude. The surface must then be upside down.
double error_of_standing_wave(const st::composite_place& place) {
    constexpr double amplitude = 1e-5;
    constexpr double wavenumber = std::numbers::pi / 100;
    const auto wave = [](double x, double y) {
        return amplitude * std::cos(wavenumber * x) * std::cos(wavenumber * y);
    };
    water basin(place, [&](double x, double y) { return 1 + wave(x, y); });
    const double half_period = std::numbers::pi / (std::numbers::sqrt2 * wavenumber * std::sqrt(physics{}.gravity));
    basin.advance(static_cast<int>(std::lround(half_period / physics{}.time_step)));
    const plane depth = basin.depth.gathered(st::every_rank);
    double error = 0;
    for (int j = 0; j < nj; ++j)
        for (int i = 0; i < ni; ++i) error += std::abs(depth(i, j) - 1 + wave(i + 0.5, j + 0.5));
    return error / (amplitude * ni * nj);
}

bool save_picture(const plane& depth, const char* path) {
    constexpr double trough[] = {8, 40, 100};
    std::vector<unsigned char> pixels;
    for (index_t j = nj - 1; j >= 0; --j)
        for (index_t i = 0; i < ni; ++i)
            for (const double dark : trough)
                pixels.push_back(static_cast<unsigned char>(
                    std::lerp(dark, 255, std::clamp(0.4 + 20 * (depth(i, j) - 1), 0.0, 1.0))));
    return stbi_write_png(path, ni, nj, 3, pixels.data(), 3 * ni) != 0;
}

}  // namespace

int main(int argc, char** argv) try {
#if defined(WITH_MPI)
    const st::mpi::session session;
#endif
    if (argc > 2 && std::string(argv[2]).find_first_not_of("0123456789") != std::string::npos)
        throw std::invalid_argument("The number of places must be a whole number.");
    const st::composite_place place = basin_on(argc > 2 ? std::stoi(argv[2]) : 1);
    const double error = error_of_standing_wave(place);

    water basin(place,
                [](double x, double y) { return 1 + 0.4 * std::exp(-std::pow(std::hypot(x - 120, y - 100) / 8, 2)); });
    const double before = basin.mass();
    basin.advance(900);
    const double change = basin.mass() / before - 1;
    const plane depth = basin.depth.gathered();
    if (place.rank() != 0) return 0;

    std::printf("The basin is in %td x %td parts.\n", place.places().i, place.places().j);
    std::printf("A standing wave differs from linear theory by %.1e of its amplitude.\n", error);
    std::printf("While a drop spreads, the mass changes by %.1e of itself.\n", change);

    const char* const path = argc > 1 ? argv[1] : "shallow_water.png";
    if (!save_picture(depth, path)) {
        std::perror(path);
        return 1;
    }
    std::printf("Wrote %s.\n", path);
    return error < 1e-3 && std::abs(change) < 1e-12 ? 0 : 1;
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
