// The derivative of each kind of operation and argument, and those that are written by hand.
#include <cmath>
#include <limits>

#include "support/derivative_trial.hpp"
#include "support/helpers.hpp"
#include "support/vocabulary.hpp"

namespace {

using st::stage;

/// The operands are from -0.5 to 0.5.
struct every_function {
    STENCIL_FN void operator()(auto f, auto g, auto u, auto v) const {
        const auto x = u(), y = v(), positive = 1.25 + x;
        f[0]() = st::sqrt(positive) + st::cbrt(y - 2) + st::hypot(x, y + 1) + st::pow(positive, 3 * y) + x / (2 + y);
        f[1]() = st::exp(x) + st::exp2(y) + st::expm1(x * y) + st::log(positive) + st::log2(2 + y) + st::log10(3 + x) +
                 st::log1p(0.5 * y);
        f[2]() = st::sin(x) * st::cos(y) + st::tan(x) + st::asin(0.5 * y) + st::acos(0.5 * x) + st::atan(y) +
                 st::atan2(x, y + 2);
        g[0]() = st::sinh(x) * st::cosh(y) + st::tanh(x) + st::asinh(y) + st::acosh(2.5 + x) + st::atanh(0.5 * y);
        g[1]() = st::erf(x) + st::erfc(y) + st::tgamma(1.5 + x) + st::lgamma(0.4 * y - 1.5);
        g[2]() = st::abs(x) + st::copysign(y, x) + st::min(x, y) + 2 * st::max(x, -y) + st::clamp(x, y - 0.3, 0.8 + y) +
                 st::fma(x, y, x) + st::fmod(5 * x, 2 + y) + st::mod(5 * y, 2 + x) + y * st::floor(3 * x);
    }
};

struct guarded_roots {
    STENCIL_FN void operator()(auto result, auto u) const {
        result() = 0;
        if (u() > 0) result() = st::sqrt(u()) + st::log(u()) + 1 / u();
    }
};
struct root {
    STENCIL_FN void operator()(auto result, auto u) const { result() = st::sqrt(u()); }
};

/// It has no graph, as it takes plain numbers.
struct opaque_cube {
    STENCIL_FN void operator()(st::out_accessor<double> result, st::in_accessor<double> u) const {
        const double x = u();
        result() = x * x * x;
    }

    struct tangent {
        STENCIL_FN void operator()(auto /*result*/, auto u, auto d_result, auto d_u) const {
            d_result() = 3 * u() * u() * d_u();
        }
    };
};

template <int I, int K>
struct square_at {
    STENCIL_FN void operator()(auto result, auto u) const { result() = u(I, 0, K) * u(I, 0, K); }
};

struct weighing {
    STENCIL_FN void operator()(auto sum, auto result, auto u, auto x, auto plane, auto profile) const {
        result() = result() * x() + u(-1) * plane(0, 1) * profile();
        sum() = result() * u();
    }
};

/// Stages that keep to a region write an argument, and compute a temporary beyond the domain.
struct both {
    STENCIL_FN void operator()(auto result, auto kept, auto u) const {
        result() = 2 * u(0, 0, 1);
        kept() = result() * result();
    }
};

}  // namespace

TEST_CASE("each math function has its derivative") {
    trial::has_derivatives<>(only(every_function{}, st::arg<"f:3">{}, st::arg<"g:3">{}, a, b));
}

TEST_CASE("a number, a plane and a profile have gradients, and a sum has a seed") {
    trial::has_derivatives<>(only(weighing{}, st::arg<"total:sum">{}, out, in, st::arg<"x:number">{},
                                  st::arg<"plane:ij">{}, st::arg<"profile:k">{}));
}

TEST_CASE("a seed in the halo does not enter a region's adjoint") {
    trial::has_derivatives<>(st::computation(st::backward(
        stage(smooth{}, t, a), stage(both{}, a, t, in).on(st::interval_i<-1, st::end>), stage(smooth{}, out, t))));
}

TEST_CASE("a stage that writes an argument is replayed in the domain alone, however far that argument is read") {
    trial::has_derivatives<>(in_parallel(stage(copy{}, t, in).on(st::interval<0, st::end>), stage(copy{}, a, t),
                                         stage(square_at<0, -1>{}, out, a)));
}

TEST_CASE("a stage that writes a plane adds to a gradient only when the later stages have taken their seeds") {
    constexpr st::arg<"plane:ij"> plane{};
    trial::has_derivatives<>(in_parallel(stage(copy{}, plane, a).on(st::interval<-2, -1>), stage(add<>{}, a, a, b),
                                         stage(square_at<0, -1>{}, out, plane)));
}

TEST_CASE("a slab keeps its indices if the adjoint needs just those of its points that could be the domain's") {
    st::field<double> u({5}, {1}), slab({4}), result({5}), gradient({5}, {1}), by_slab({4});
    test::set(slab, [](auto i, auto /*j*/, auto /*k*/) { return i + 1; });
    constexpr auto program =
        in_parallel(stage(add<>{}, a, a, in).on(st::interval_i<-4, st::end>), stage(square_at<-1, 0>{}, out, a));
    st::run(st::backend::reference{}, st::adjoint(program, in), a = u, in = slab, out = result, st::d(out) = 1.0,
            st::d(a) = gradient, st::d(in) = by_slab);
    CHECK((by_slab(0) == 2 && by_slab(2) == 6 && by_slab(3) == 0));
}

TEST_CASE("a gradient needs the halo of its argument") {
    st::field<double> u({4}, {1}), result({4}), gradient({4});
    CHECK_REFUSED(st::run(st::backend::reference{}, st::adjoint(only(copy_from<1, 0, 0>{}, out, in), in), out = result,
                          in = u, st::d(out) = 1.0, st::d(in) = gradient),
                  "'d(in)' needs a halo of 1 above in i");
}

TEST_CASE_TEMPLATE("an arm that is not taken, or a seed of zero, gives no NaN", Backend, ALL_BACKENDS) {
    st::field<float> u({4}), result({4}), seed({4}), gradient({4});
    u(0) = -1, u(1) = 0, u(2) = std::numeric_limits<float>::quiet_NaN(), u(3) = 4;
    const auto check = [&](auto functor, float last) {
        gradient.fill(1);
        st::run(Backend{}, st::adjoint(only(functor, out, in), in), out = result, in = u, st::d(out) = seed,
                st::d(in) = gradient);
        CHECK(test::mismatches(gradient, [&](auto i, auto /*j*/, auto /*k*/) { return i == 3 ? 1 + last : 1; }) == 0);
    };
    seed.fill(2);
    check(guarded_roots{}, 2 * (0.25F + 0.25F - 0.0625F));
    seed.fill(0), seed(3) = 2;
    check(root{}, 0.5F);
}

TEST_CASE_TEMPLATE("a tangent that is written by hand serves both ways", Backend, ALL_BACKENDS) {
    constexpr auto program = in_parallel(stage(opaque_cube{}, t, in), stage(copy_from<1, 0, 0>{}, out, t));
    const auto u = test::random_field({19, 2}, {1}, 1), change = test::random_field({19, 2}, {1}, 2);
    st::field<double> result(u.size()), found(u.size(), {1});
    st::run(Backend{}, st::tangent(program, in), out = result, in = u, st::d(out) = found, st::d(in) = change);
    CHECK(test::mismatches(
              found, [&](auto i, auto j, auto /*k*/) { return 3 * u(i + 1, j) * u(i + 1, j) * change(i + 1, j); },
              1e-15) == 0);
    found.fill(0);
    st::run(Backend{}, st::adjoint(program, in), out = result, in = u, st::d(out) = change, st::d(in) = found);
    CHECK(test::mismatches(
              found, [&](auto i, auto j, auto /*k*/) { return i == 0 ? 0 : 3 * u(i, j) * u(i, j) * change(i - 1, j); },
              1e-15) == 0);
    CHECK(found(19, 1) == doctest::Approx(3 * u(19, 1) * u(19, 1) * change(18, 1)));
}
