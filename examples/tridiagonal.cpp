// Solves a tridiagonal system in every column, by the Thomas algorithm. The system is one implicit step of vertical
// diffusion, of which a sine is an exact mode.
#include <cmath>
#include <cstdio>
#include <numbers>
#include <stencil/stencil.hpp>

namespace {

namespace st = stencil;
using st::index_t;

template <bool First>
struct eliminate {
    STENCIL_FN void operator()(auto c, auto x, auto lower, auto diagonal, auto upper) const {
        auto pivot = diagonal();
        if constexpr (!First) {
            pivot -= lower() * c(0, 0, -1);
            x() -= lower() * x(0, 0, -1);
        }
        c() = upper() / pivot;
        x() /= pivot;
    }
};

struct substitute {
    STENCIL_FN void operator()(auto x, auto c) const { x() -= c() * x(0, 0, 1); }
};

constexpr st::arg<"x"> x{};  // The right-hand side, and then the solution.
constexpr st::arg<"lower"> lower{};
constexpr st::arg<"diagonal"> diagonal{};
constexpr st::arg<"upper"> upper{};
constexpr st::temporary<"c"> c{};

constexpr auto solve = st::computation(
    st::forward(st::stage(eliminate<true>{}, c, x, lower, diagonal, upper).on(st::interval<0, 1>),
                st::stage(eliminate<false>{}, c, x, lower, diagonal, upper).on(st::interval<1, st::end>)),
    st::backward(st::stage(substitute{}, x, c).on(st::interval<0, -1>)));

constexpr st::shape size{100, 50, 60};
constexpr double wavenumber = 3 * std::numbers::pi / (size.k + 1);

double mode(index_t k) { return std::sin(wavenumber * static_cast<double>(k + 1)); }

}  // namespace

int main() try {
    // Each column has a diffusivity of its own, so the coefficients need only the axes i and j.
    st::field<double, st::axes::ij> beside({size.i, size.j});
    st::field<double, st::axes::ij> middle({size.i, size.j});
    st::field<double> u(size);
    for (index_t j = 0; j < size.j; ++j)
        for (index_t i = 0; i < size.i; ++i) {
            beside(i, j) = -0.1 * static_cast<double>(i + 2 * j);
            middle(i, j) = 1 - 2 * beside(i, j);
            for (index_t k = 0; k < size.k; ++k) u(i, j, k) = mode(k);
        }

    st::run(st::backend::openmp{}, solve, x = u, lower = beside, diagonal = middle, upper = beside);

    double error = 0;
    for (index_t k = 0; k < size.k; ++k)
        for (index_t j = 0; j < size.j; ++j)
            for (index_t i = 0; i < size.i; ++i)
                error += std::abs(u(i, j, k) - mode(k) / (middle(i, j) + 2 * beside(i, j) * std::cos(wavenumber)));
    error /= size.i * size.j * size.k;
    std::printf("The mean error is %.1e.\n", error);
    return error < 1e-14 ? 0 : 1;
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
