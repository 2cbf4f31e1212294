// Levels and interval bounds that are known only at run time.
#include <algorithm>
#include <limits>
#include <vector>

#include "support/helpers.hpp"
#include "support/trial.hpp"
#include "support/vocabulary.hpp"

namespace {

using st::index_t, st::stage;

struct displaced {
    STENCIL_FN void operator()(auto result, auto u, auto shift) const { result() = u(0, 0, shift()); }
};

struct from_ends {
    STENCIL_FN void operator()(auto result, auto u) const {
        result() = u() - u(1, 0, st::level(0)) + 2 * u(0, 0, st::level(st::end - 1));
    }
};

struct from_chosen_level {
    STENCIL_FN void operator()(auto result, auto u, auto x, auto nk) const {
        result() = u(-1, 0, st::level(st::cast<int>(st::abs(x()) * nk())));
    }
};

struct from_below_if_any {
    STENCIL_FN void operator()(auto result, auto u, auto k) const {
        if (k() >= 2) result() = u(0, 0, k() / 2 - k());
    }
};

constexpr st::arg<"n:int"> n{};
constexpr st::arg<"m:int"> m{};

}  // namespace

TEST_CASE("absolute levels, of fields and of temporaries") {
    trial::matches_oracle(in_parallel(stage(from_ends{}, t, in), stage(from_ends{}, out, t)));
    trial::matches_oracle(st::computation(
        st::forward(stage(copy{}, t, a).on(first_level), stage(add<0, 0, -1>{}, t, a, t).on(above_first)),
        st::parallel(stage(from_chosen_level{}, a, t, b, st::size_k))));
}

TEST_CASE_TEMPLATE("a level is asked for only on the path that a point takes", Backend, ALL_BACKENDS) {
    const auto u = test::random_field({19, 2, 7}, {}, 1);
    st::field<double> result(u.size());
    st::run(Backend{}, only(from_below_if_any{}, out, in, st::position_k), out = result, in = u);
    CHECK(test::mismatches(result, [&](auto i, auto j, auto k) { return k < 2 ? 0 : u(i, j, k / 2); }) == 0);
}

TEST_CASE_TEMPLATE("an offset that leaves the column is an error, and touches nothing outside the field", Backend,
                   ALL_BACKENDS) {
    constexpr auto program = only(displaced{}, out, in, a);
    constexpr st::shape size{21, 2, 5};
    std::vector<double> exact(std::size_t{21} * 2 * 5);
    const st::view<double> u(exact.data(), size);
    test::randomise(u, 1);
    st::field<long> shift(size);
    st::field<double> result(size);
    const auto moved = [&](index_t i, index_t j, index_t k) { return u(i, j, k + shift(i, j, k)); };
    test::set(shift, [](auto i, auto j, auto k) { return (i + j) % 5 - k; });
    st::run(Backend{}, program, out = result, in = u, a = shift);
    CHECK(test::mismatches(result, moved) == 0);

    using limits = std::numeric_limits<long>;
    for (const long stray : {3L, -3L, 1L << 33, limits::max(), limits::min()}) {
        shift(17, 1, 2) = stray;
        CHECK_REFUSED(st::run(Backend{}, program, out = result, in = u, a = shift), "of 'in', which has 0 to 4");
    }
}

TEST_CASE_TEMPLATE("an interval's bound is an argument", Backend, ALL_BACKENDS) {
    constexpr auto program = in_parallel(stage(increment{}, a).on(st::interval<n + 1, m>));
    const auto levels_for = [&](auto from, auto to) {
        st::field<double> u({9, 2, 6});
        st::run(Backend{}, program, a = u, n = from, m = to);
        std::string marks;
        for (int k = 0; k < 6; ++k) marks += u(8, 1, k) == 1 ? 'x' : '.';
        return marks;
    };
    CHECK(levels_for(0, 6) == ".xxxxx");
    CHECK(levels_for(-4, -1) == "...xx.");
    CHECK(levels_for(4, 2) == "......");
    CHECK(levels_for(6, 6) == "......");
    CHECK_REFUSED(levels_for(0, 7), "'m:int' is 7, which is no bound in a column of 6 levels");
    CHECK_REFUSED(levels_for(std::size_t{0} - 1, 3), "no bound in a column");
}

TEST_CASE("bounds that are given at run time mean what the oracle says") {
    trial::matches_oracle(
        st::computation(st::forward(stage(copy{}, t, in), stage(add<0, 0, -1>{}, t, in, t).on(st::interval<1, n>)),
                        st::parallel(stage(smooth{}, out, t).on(st::interval<m, st::end>))));
}

namespace {

struct fall_to_level {
    STENCIL_FN void operator()(auto pile, auto x, auto nk) const {
        const auto level = st::level(st::cast<int>(0.99 * st::abs(x()) * nk()));
        pile(0, 0, level) += x();
        if (pile() > 0.2) pile() = 0.5 * pile(0, 0, level) - pile(0, 0, st::level(st::end - 1));
    }
};

struct shift_own {
    STENCIL_FN void operator()(auto u, auto shift) const {
        if (shift() != 9) u(0, 0, shift()) = u() + 10;
    }
};

struct scalar_shift {
    STENCIL_FN void operator()(st::inout_column_accessor<double> u, st::in_accessor<int> shift) const {
        if (shift() != 9) u(0, 0, shift()) = u() + 10;
    }
};

struct gather_component {
    STENCIL_FN void operator()(auto sums, auto x) const { sums[st::cast<int>(x() > 0)](0, 0, st::level(0)) += x(); }
};
struct first_less_second {
    STENCIL_FN void operator()(auto result, auto sums) const { result() = sums[0]() - sums[1](1); }
};

template <class Backend, class Functor>
void check_own_levels() {
    constexpr auto shifting = st::computation(st::forward(stage(Functor{}, out, in)));
    st::field<double> u({5, 2, 4}, {0, 0, 1});
    st::field<int, st::axes::k> shifts({4});
    shifts(0) = 2, shifts(1) = 9, shifts(2) = 1, shifts(3) = -3;
    st::run(Backend{}, shifting, out = u, in = shifts);
    static constexpr int right[] = {30, 0, 10, 20};
    CHECK(test::mismatches(u, [](index_t, index_t, index_t k) { return right[k]; }) == 0);
    for (const int beyond : {1, 2}) {
        shifts(3) = beyond;
        CHECK(test::refusal([&] { st::run(Backend{}, shifting, out = u, in = shifts); }) ==
              says(beyond == 1 ? "level 4 of 'out'" : "level 5 of 'out'"));
        CHECK(u(0, 0, 4) == 0);
    }
}

}  // namespace

TEST_CASE_TEMPLATE("a sweep writes its own output at computed levels, within the domain", Backend, ALL_BACKENDS) {
    check_own_levels<Backend, shift_own>();
    check_own_levels<Backend, scalar_shift>();
}

TEST_CASE("such a sweep among other stages, and on temporaries, means what the oracle says") {
    constexpr st::arg<"pile"> pile{};
    constexpr st::temporary<"sums", double[2]> sums{};
    trial::matches_oracle(
        st::computation(st::parallel(stage(copy{}, t, in)),
                        st::backward(stage(fall_to_level{}, pile, in, st::size_k), stage(blend<1>{}, out, pile),
                                     stage(fall_to_level{}, t, in, st::size_k)),
                        st::parallel(stage(add<0, 1>{}, out, out, t))));
    trial::matches_oracle(st::computation(st::forward(stage(gather_component{}, sums, in)),
                                          st::parallel(stage(first_less_second{}, out, sums))));
}
