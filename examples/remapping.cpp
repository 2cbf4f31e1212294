// Moves tracers from displaced levels back to fixed ones. One search finds the source levels, and a list of tracers
// then reads at those offsets. Cubic interpolation is exact for the cubic profiles that are used here.
#include <cmath>
#include <cstdio>
#include <stencil/stencil.hpp>
#include <vector>

namespace {

namespace st = stencil;
using st::index_t;

/// Finds the offset to the first of the four source levels around a height, as near as the column's ends allow.
struct search {
    void operator()(st::out_accessor<int> shift, st::column_accessor<double> source, st::in_accessor<double> target,
                    st::in_accessor<int> k, st::in_accessor<int> nk) const {
        int first = st::max(0, st::min(k() - 1, nk() - 4));
        while (first > 0 && source(0, 0, st::level(first + 1)) > target()) --first;
        while (first < nk() - 4 && source(0, 0, st::level(first + 2)) <= target()) ++first;
        shift() = first - k();
    }
};

/// Lagrange's weights for those levels.
struct weigh {
    STENCIL_FN void operator()(auto weight, auto source, auto target, auto shift) const {
        for (int n = 0; n < 4; ++n) {
            weight[n]() = 1;
            for (int other = 0; other < 4; ++other) {
                auto height = source(0, 0, shift() + other);
                if (other != n) weight[n]() *= (target() - height) / (source(0, 0, shift() + n) - height);
            }
        }
    }
};

struct interpolate {
    STENCIL_FN void operator()(auto out, auto in, auto weight, auto shift) const {
        out() = 0;
        for (int n = 0; n < 4; ++n) out() += weight[n]() * in(0, 0, shift() + n);
    }
};

constexpr st::arg<"source"> source{};  // Heights.
constexpr st::arg<"target"> target{};
constexpr st::arg<"in"> in{};
constexpr st::arg<"out"> out{};
constexpr st::temporary<"shift", int> shift{};
constexpr st::temporary<"weight", st::precision[4]> weight{};

constexpr auto remap = st::computation(st::parallel(                         //
    st::stage(search{}, shift, source, target, st::position_k, st::size_k),  //
    st::stage(weigh{}, weight, source, target, shift),                       //
    st::stage(interpolate{}, out, in, weight, shift)));

constexpr st::shape size{70, 20, 40};
constexpr std::size_t tracers = 3;

double profile(std::size_t tracer, double z) {
    return static_cast<double>(tracer) + z * (1 - z) * (z - 0.2 * static_cast<double>(tracer));
}

}  // namespace

int main() try {
    st::field<double, st::axes::k> fixed({size.k});
    st::field<double> displaced(size);
    std::vector<st::field<double>> before(tracers, displaced);
    std::vector<st::field<double>> after(tracers, displaced);
    for (index_t k = 0; k < size.k; ++k) {
        const double z = fixed(k) = static_cast<double>(k) / (size.k - 1);
        for (index_t j = 0; j < size.j; ++j)
            for (index_t i = 0; i < size.i; ++i) {
                displaced(i, j, k) = z + 0.7 * z * (1 - z) * std::sin(0.2 * static_cast<double>(i + 3 * j));
                for (std::size_t n = 0; n < tracers; ++n) before[n](i, j, k) = profile(n, displaced(i, j, k));
            }
    }

    st::run(st::backend::openmp{}, remap, out = after, in = before, source = displaced, target = fixed);

    double error = 0;
    for (std::size_t n = 0; n < tracers; ++n)
        for (index_t k = 0; k < size.k; ++k)
            for (index_t j = 0; j < size.j; ++j)
                for (index_t i = 0; i < size.i; ++i) error += std::abs(after[n](i, j, k) - profile(n, fixed(k)));
    error /= tracers * size.i * size.j * size.k;
    std::printf("The mean error is %.1e.\n", error);
    return error < 1e-14 ? 0 : 1;
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
