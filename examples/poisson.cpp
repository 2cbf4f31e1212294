// Solves Poisson's equation in a box by conjugate gradients. Each dot product is fused into the stage that makes its
// factors. The solution is a polynomial, for which the seven-point operator is exact.
#include <cstdio>
#include <stencil/stencil.hpp>

namespace {

namespace st = stencil;

constexpr st::shape size{60, 50, 40};

/// Zero one point beyond each end of an axis. Its second difference is -2.
STENCIL_FN auto arch(auto n, auto length) { return (n + 1.0) * (length - n); }

struct pose_problem {
    STENCIL_FN void operator()(auto source, auto solution, auto i, auto j, auto k) const {
        auto x = arch(i(), size.i);
        auto y = arch(j(), size.j);
        auto z = arch(k(), size.k);
        source() = 2e-8 * (x * y + y * z + z * x);
        solution() = 1e-8 * x * y * z;
    }
};

struct turn {
    STENCIL_FN void operator()(auto p, auto r, auto beta) const { p() = r() + beta() * p(); }
};

struct minus_laplacian {
    STENCIL_FN void operator()(auto q, auto p) const {
        q() = 6 * p() - (p(1) + p(-1) + p(0, 1) + p(0, -1) + p(0, 0, 1) + p(0, 0, -1));
    }
};

struct descend {
    STENCIL_FN void operator()(auto x, auto r, auto p, auto q, auto alpha) const {
        x() += alpha() * p();
        r() -= alpha() * q();
    }
};

struct product {
    STENCIL_FN void operator()(auto result, auto a, auto b) const { result() = a() * b(); }
};

struct distance {
    STENCIL_FN void operator()(auto result, auto a, auto b) const { result() = st::abs(a() - b()); }
};

constexpr st::arg<"x"> x{};
constexpr st::arg<"r"> r{};  // The residual,
constexpr st::arg<"p"> p{};  // the direction of search,
constexpr st::arg<"q"> q{};  // and the operator applied to it.
constexpr st::arg<"factor"> factor{};
constexpr st::arg<"total"> total{};

constexpr auto set_up =
    st::computation(st::parallel(st::stage(pose_problem{}, r, x, st::position_i, st::position_j, st::position_k),
                                 st::stage(product{}, total, r, r)));
constexpr auto new_direction = st::computation(st::parallel(st::stage(turn{}, p, r, factor)));
constexpr auto apply_operator =
    st::computation(st::parallel(st::stage(minus_laplacian{}, q, p), st::stage(product{}, total, p, q)));
constexpr auto take_step =
    st::computation(st::parallel(st::stage(descend{}, x, r, p, q, factor), st::stage(product{}, total, r, r)));
constexpr auto compare = st::computation(st::parallel(st::stage(distance{}, total, p, q)));

}  // namespace

int main() try {
    constexpr st::backend::openmp cpu{};
    st::field<double> exact(size);
    st::field<double> solution(size);
    st::field<double> residual(size);
    st::field<double> image(size);
    st::field<double> direction(size, st::halo_of(apply_operator, p));  // Its halo stays zero: the boundary's value.

    double norm = 0;
    st::run(cpu, set_up, r = residual, x = exact, total = st::sum_into(norm));
    const double goal = 1e-24 * norm;
    double beta = 0;
    int steps = 0;
    for (; norm > goal && steps < 1000; ++steps) {
        double curvature = 0;
        double next_norm = 0;
        st::run(cpu, new_direction, p = direction, r = residual, factor = beta);
        st::run(cpu, apply_operator, q = image, p = direction, total = st::sum_into(curvature));
        st::run(cpu, take_step, x = solution, r = residual, p = direction, q = image, factor = norm / curvature,
                total = st::sum_into(next_norm));
        beta = next_norm / norm;
        norm = next_norm;
    }

    double error = 0;
    st::run(cpu, compare, total = st::max_into(error), p = solution, q = exact);
    std::printf("After %d steps, the largest error is %.1e.\n", steps, error);
    return error < 1e-10 ? 0 : 1;
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
