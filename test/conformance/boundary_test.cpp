// Filling halos.
#include <algorithm>
#include <vector>

#include "support/helpers.hpp"

namespace {

using st::index_t;
namespace side = st::side;
namespace boundary = st::boundary;

index_t wrapped(index_t n, index_t length) { return (n % length + length) % length; }
index_t reflected(index_t n, index_t length) {
    return std::min(wrapped(n, 2 * length), 2 * length - 1 - wrapped(n, 2 * length));
}

/// Like `test::mismatches`, on the halo too.
index_t mismatches_anywhere(const auto& array, auto expected) {
    index_t count = 0;
    test::for_each_point(array.bounds(), [&](auto... at) { count += array(at...) == expected(at...) ? 0 : 1; });
    return count;
}

struct sloping {
    int slope;
    STENCIL_FN auto operator()(auto inner, index_t depth, st::position at) const {
        return inner(1) + slope * depth + at.i;
    }
};

struct negated {
    STENCIL_FN auto operator()(auto inner, index_t depth, st::position /*at*/) const { return -inner(depth - 1); }
};

struct wall {
    STENCIL_FN auto operator()(auto inner, index_t depth, st::position /*at*/) const {
        return inner.component() == 4 ? -inner(depth - 1) : inner(depth - 1);
    }
};

struct own_position {
    STENCIL_FN auto operator()(auto /*inner*/, index_t /*depth*/, st::position at) const { return at.i; }
};

}  // namespace

TEST_CASE_TEMPLATE("each axis has a condition, and corners follow from them", Backend, ALL_BACKENDS) {
    for (const st::shape size : std::initializer_list<st::shape>{{17, 6, 4}, {2, 1, 1}, {300, 200, 3}}) {
        const auto before = test::random_field(size, {5, 3, 2}, 1);
        auto u = before;
        st::fill_halo(Backend{}, u, side::all = boundary::periodic, side::j = boundary::mirror,
                      side::k = boundary::zero_gradient);
        CHECK(mismatches_anywhere(u, [&](index_t i, index_t j, index_t k) {
                  return before(wrapped(i, size.i), reflected(j, size.j), std::clamp<index_t>(k, 0, size.k - 1));
              }) == 0);
    }
}

TEST_CASE_TEMPLATE("a constant, a functor, and a side that is left alone", Backend, ALL_BACKENDS) {
    st::field<int, st::axes::ij> u({6, 4}, {2, 1});
    test::set(u, [](auto i, auto j, auto) { return i + 10 * j; });

    st::fill_halo(Backend{}, u, side::i_lower = boundary::constant(-7), side::i_upper = sloping{100},
                  side::j_lower = negated{});
    CHECK(mismatches_anywhere(u, [](index_t i, index_t j, index_t) {
              const index_t row = std::max<index_t>(j, 0);
              const index_t value = i < 0 ? -7 : i < 6 ? i + 10 * row : 4 + 10 * row + 100 * (i - 5) + i;
              return j < 0 ? -value : value;
          }) == 0);
}

TEST_CASE_TEMPLATE("on the host a condition may be a lambda", Backend, st::backend::reference, st::backend::openmp) {
    st::field<int> u({3}, {1});
    u(2) = 5;
    const int step = 2;
    st::fill_halo(Backend{}, u, side::i = [&step](auto inner, index_t, st::position) { return inner(0) + step; });
    CHECK(u(-1) == 2);
    CHECK(u(3) == 7);
}

TEST_CASE_TEMPLATE("every component is filled", Backend, ALL_BACKENDS) {
    st::field<float[2][3]> u({4, 2, 1}, {1});
    for (int n = 0; n < 6; ++n) u[n / 3][n % 3](3, 1, 0) = static_cast<float>(n + 1);
    st::fill_halo(Backend{}, u, side::i = boundary::periodic);
    for (int n = 0; n < 6; ++n) CHECK(u[n / 3][n % 3](-1, 1, 0) == static_cast<float>(n + 1));
    st::fill_halo(Backend{}, u, side::i = wall{});
    for (int n = 0; n < 6; ++n) CHECK(u[n / 3][n % 3](4, 1, 0) == static_cast<float>(n == 4 ? -5 : n + 1));
}

TEST_CASE_TEMPLATE("every array of a list is filled", Backend, ALL_BACKENDS) {
    std::vector<st::field<double>> tracers(3, st::field<double>({4}, {1}));
    st::fill_halo(Backend{}, tracers, side::all = boundary::constant(2));
    for (const auto& each : tracers) CHECK(each(-1) + each(0) + each(4) == 4);
}

TEST_CASE_TEMPLATE("a part fills only the sides of the global domain", Backend, ALL_BACKENDS) {
    constexpr st::part east{{6, 0, 0}, {10, 3, 1}};
    st::field<double> u({4, 3, 1}, {1, 1});
    CHECK_REFUSED(st::fill_halo(Backend{}, u, east, side::j = boundary::constant(1), side::i = boundary::periodic),
                  "a periodic halo in i needs the whole axis");
    CHECK(mismatches_anywhere(u, test::everywhere(0)) == 0);
    st::fill_halo(Backend{}, u, east, side::i = own_position{});
    CHECK(mismatches_anywhere(u, [](index_t i, auto, auto) { return i == 4 ? 10 : 0; }) == 0);
}
