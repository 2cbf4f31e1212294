// The C++ that a functor may use, branches above all, against the same functor on plain doubles.
#include <algorithm>
#include <utility>

#include "support/helpers.hpp"
#include "support/trial.hpp"
#include "support/vocabulary.hpp"

namespace {

STENCIL_FN auto minmod(auto x, auto y) {
    if (x * y <= 0) return 0 * x;
    if (st::abs(x) < st::abs(y)) return x;
    return y;
}

STENCIL_FN auto ramp(auto x) { return x > 0.25 ? x : -x; }

/// The two calls branch differently, and the compiler may make them in either order.
struct limited_slope {
    STENCIL_FN void operator()(auto result, auto u) const {
        result() = minmod(u(1) - u(), u() - u(-1)) + ramp(u(0, 1));
    }
};

struct upwind {
    STENCIL_FN void operator()(auto result, auto u, auto wind) const {
        const int side = wind() > 0 ? -1 : 1;
        result() = side * wind() * (u(side) - u());
    }
};

struct many_paths {
    STENCIL_FN void operator()(auto result, auto u) const {
        for (int n = -4; n < 4; ++n)
            if (u(n) > result()) result() = u(n) - 0.25;
    }
};

struct early_exit {
    STENCIL_FN void operator()(auto result, auto u) const {
        auto x = u();
        for (int n = 0; n < 40; ++n) {
            if (st::abs(x) < 0.01) return;
            x *= 0.7;
            result() = n;
        }
    }
};

struct logic {
    STENCIL_FN void operator()(auto result, auto u, auto v) const {
        const bool inside = u() > -0.5 && u() < 0.5;
        const auto either = (u() > v() || !(v() <= 0)) != (u(1) > 0);
        result() = st::select(either, u(), 2) + (inside ? 1 : 0) + (v() > 0) * u();
    }
};

struct locals_are_copies {
    STENCIL_FN void operator()(auto&& result, const auto& u, [[maybe_unused]] auto& unused) const {
        auto old = result();
        auto x = u();
        auto& alias = u(1);
        old *= 2;
        x = x * alias;
        result() += old + x++;
        result() -= std::max(u(), x);
    }
};

/// On one path `f` is made of a plain number alone, and yet is branched on.
struct branch_on_constant {
    STENCIL_FN void operator()(auto result, auto u) const {
        auto f = u() > 0 ? u() : 0;
        if (2 * f + 1 < 1.5)
            result() = u(0, 2);
        else
            result() = 1 / f;
    }
};

struct branch_on_sentinel {
    STENCIL_FN void operator()(auto result, auto u) const {
        auto nearest = u() > 0 ? u() : 1e30;
        auto one = u(1) > 0 ? u(1) : 1;
        result() = (nearest < 0.5 ? 1 : 2) + (st::sqrt(one) / 2 > 0.25 ? u(2) : u(3));
    }
};

// A user's own, which are not the library's.
STENCIL_FN auto max(auto x, auto y) { return x + y; }
STENCIL_FN auto exp(const auto& x) { return 3 * x; }

struct own_helpers {
    STENCIL_FN void operator()(auto result, auto u) const { result() = max(u(), exp(u() + 0)); }
};

struct exchange {
    STENCIL_FN void operator()(auto first, auto second) const {
        if (first() > second()) std::swap(first(), second());
    }
};

struct write_then_read {
    STENCIL_FN void operator()(auto result, auto u) const {
        result() = 2 * u();
        result() += u();
    }
};

struct constants {
    STENCIL_FN void operator()(auto result, auto u) const {
        const double weights[] = {st::sqrt(5.0), st::log(7.0), st::max(1, 0.5)};
        const auto term = [&](int n) { return weights[n] * u(n); };
        result() = term(0) + term(1) + term(2) + sqrt(abs(u()) + 1.0);
    }
};

}  // namespace

TEST_CASE("branches in helpers") { trial::matches_oracle(only(limited_slope{}, out, in)); }
TEST_CASE("256 paths") { trial::matches_oracle(only(many_paths{}, out, in)); }
TEST_CASE("a bounded loop that ends early") { trial::matches_oracle(only(early_exit{}, out, in)); }
TEST_CASE("logical operators") { trial::matches_oracle(only(logic{}, out, a, b)); }
TEST_CASE("locals are copies") { trial::matches_oracle(only(locals_are_copies{}, out, a, b)); }
TEST_CASE("a branch on a constant") { trial::matches_oracle(only(branch_on_constant{}, out, in)); }
TEST_CASE("a branch on a sentinel") { trial::matches_oracle(only(branch_on_sentinel{}, out, in)); }
TEST_CASE("two outputs") { trial::matches_oracle(only(exchange{}, a, b)); }
TEST_CASE("an argument passed twice is one variable") { trial::matches_oracle(only(write_then_read{}, a, a)); }

TEST_CASE("an offset that depends on a branch, also into an inlined temporary") {
    trial::matches_oracle(in_parallel(st::stage(limited_slope{}, t, in), st::stage(upwind{}, out, t, a)));
}

struct deep {
    STENCIL_FN void operator()(auto own, auto other, auto u, auto level) const {
        other() = own() - u(1, -3, 4);
        if (u() > 0) own() += st::laplacian<8>(u) + level();
    }
};

TEST_CASE("a deep stencil, whose levels the CPU takes in pairs") {
    trial::matches_oracle(in_parallel(st::stage(deep{}, a, out, in, st::position_k),
                                      st::stage(add<0, 1, -1>{}, b, a, in).on(inner_levels)),
                          2);
}

TEST_CASE_TEMPLATE("math on plain numbers, lambdas and unqualified calls", Backend, ALL_BACKENDS) {
    const auto u = test::random_field({20}, {2}, 1);
    st::field<double> result({20});
    st::run(Backend{}, only(constants{}, out, in), out = result, in = u);
    CHECK(test::mismatches(
              result,
              [&](auto i, auto, auto) {
                  return std::sqrt(5.0) * u(i) + std::log(7.0) * u(i + 1) + u(i + 2) + std::sqrt(std::abs(u(i)) + 1);
              },
              1e-14) == 0);
}

TEST_CASE_TEMPLATE("a user's helper may have the name of a math function", Backend, ALL_BACKENDS) {
    st::field<double> result({20});
    st::run(Backend{}, only(own_helpers{}, out, in), out = result, in = 2);
    CHECK(test::mismatches(result, test::everywhere(8)) == 0);
}
