// Many branches, joins, guarded reads, and indices that are out of range.
#include "microphysics.hpp"
#include "support/helpers.hpp"
#include "support/trial.hpp"
#include "support/vocabulary.hpp"

namespace {

using st::stage, st::position_k, st::size_k;

struct thirty_ifs {
    STENCIL_FN void operator()(auto result, auto u) const {
        result() = 0;
        for (int n = 0; n < 30; ++n) {
            if (u(n % 5 - 2, n % 3) > 0.1) result() += n;
            if (n == 17 && u() < -0.5) return;
        }
    }
};

/// Its last arm lies behind twenty others, and alone reads the point two rows on.
struct rare_arm {
    STENCIL_FN void operator()(auto result, auto u) const {
        result() = 0;
        for (int n = 0; n < 14; ++n)
            if (u(n % 2) > 0) result() += 1;
        for (int n = 0; n < 20; ++n)
            if (n % 2 == 0 ? u() > 0.9 - 0.01 * n : !(u() > -0.9 + 0.01 * n)) return;
        result() = u(0, 2);
    }
};

/// It reads to the side only if exactly the odd branches are taken, which no sample of paths will find.
struct needle {
    STENCIL_FN void operator()(auto result, auto u) const {
        unsigned taken = 0;
        for (unsigned n = 0; n < 24; ++n)
            if ((st::cast<int>(u()) >> n & 1) != 0) taken |= 1U << n;
        result() = taken == 0xA5C3E1 ? u(1) : u();
    }
};

/// The corner that it reads depends on three branches, among many others.
struct upwind_corner {
    STENCIL_FN void operator()(auto result, auto u) const {
        result() = 0;
        int side[3]{};
        for (int axis = 0; axis < 3; ++axis) {
            for (int n = 0; n < 5; ++n)
                if (u() > 0.2 * n - 0.3 * axis) result() += n;
            side[axis] = u(axis - 1) > 0 ? 1 : -1;
        }
        result() += u(side[0], side[1], side[2]);
    }
};

struct joined {
    STENCIL_FN void operator()(auto result, auto other, auto u) const {
        auto x = u();
        for (int n = -2; n <= 2; ++n)
            result() += st::call(
                [](auto gain, auto kept, auto second, auto q) {
                    if (q() < -0.3) return;
                    gain() = st::call(copy_if_positive{}, q);
                    if (q() > kept()) kept() = st::exp(q()) - 1;
                    if (q() > 0.8) second() = 2;
                },
                {0, 0, 0}, x, other, 0.5 * u(n) + u());
        result() += x;
    }
};

struct from_above {
    STENCIL_FN void operator()(auto result, auto q, auto k, auto nk) const {
        result() = -1;
        if (k() != nk() - 1) result() = q(0, 0, 1);
    }
};
struct running_sum {
    STENCIL_FN void operator()(auto sum, auto q, auto k) const { sum() = q() + st::select(k() > 0, sum(0, 0, -1), 0); }
};
struct one_sided {
    STENCIL_FN void operator()(auto result, auto q, auto i, auto ni) const {
        result() = 0;
        if (i() >= 1 && q(-1) > 0) result() = 1;
        if (!(ni() <= i() + 2)) result() += q(2);
    }
};
struct from_above_with_ifs {
    STENCIL_FN void operator()(auto result, auto q, auto k, auto last) const {
        result() = 0;
        for (int n = 0; n < 16; ++n)
            if (q() > n) result() += 1;
        if (k() != last()) result() += q(0, 0, 1);
    }
};

static_assert(st::extent_of(only(from_above{}, out, in, position_k, size_k), in) == st::extent{});
static_assert(st::extent_of(only(one_sided{}, out, in, st::position_i, st::size_i), in) == st::extent{});
static_assert(st::extent_of(only(one_sided{}, out, in, st::position_j, st::size_j), in) == st::extent{{-1, 2}});

struct look_up {
    STENCIL_FN void operator()(auto result, auto table, auto n) const { result() = table[n()](); }
};
template <int Idle>
struct look_up_with_care {
    STENCIL_FN void operator()(auto result, auto table, auto n) const {
        const auto found = table[n()]();
        result() = st::select(n() < 3, 0 * st::select(n() >= 0, found, 1), 0);
        if (n() >= 0 && n() < 3 && found > 0) result() += found;
        if (n() < 0 || n() > 2 || found < 0) result() += 100;
        for (int idle = 0; idle < Idle; ++idle)
            if (n() == 1000 + idle) result() = found;
    }
};
struct count_up {
    STENCIL_FN void operator()(auto counts, auto n) const {
        if (n() < 0 || counts[n()]() >= 0) counts[st::max(n(), 0)]() += 1;
    }
};
struct step_along {
    STENCIL_FN void operator()(auto n, auto table) const { n() = table[n()](); }
};
struct shifted {
    STENCIL_FN void operator()(auto result, auto u, auto by) const { result() = u(0, 0, by()); }
};

template <class Functor, class Backend>
void matches_scalar_code(Backend backend) {
    constexpr st::shape size{45, 3, 8};
    std::array<st::field<double>, 7> found, right;
    for (std::size_t n = 0; n < found.size(); ++n) {
        found[n] = st::field<double>(size);
        test::set(found[n], [&](auto i, auto j, auto k) { return microphysics::state({i, 9 * j, k}, size.k, 0.5)[n]; });
    }
    right = found;
    test::for_each_point({{}, size}, [&](auto i, auto j, auto k) {
        const auto at = [&](std::size_t n) -> double& { return right[n](i, j, k); };
        microphysics::scheme(at(0), at(1), at(2), at(3), at(4), at(5), at(6));
    });
    microphysics::step<Functor>(backend, found);
    for (std::size_t n = 0; n < found.size(); ++n) CHECK(test::mismatches(found[n], right[n], 1e-14) == 0);
}

}  // namespace

TEST_CASE("any number of ifs") {
    trial::matches_oracle(in_parallel(stage(thirty_ifs{}, t, in), stage(rare_arm{}, out, t)));
}

TEST_CASE("offsets that several of them choose together") { trial::matches_oracle(only(upwind_corner{}, out, in)); }

TEST_CASE("calls assign variables and arguments, on some of their paths") {
    constexpr auto program = only(joined{}, a, b, in);
    static_assert(st::intent_of(program, b) == st::intent::out);
    trial::matches_oracle(program);
}

TEST_CASE_TEMPLATE("a cloud scheme gives what its scalar code gives", Backend, ALL_BACKENDS) {
    matches_scalar_code<microphysics::unchanged>(Backend{});
    matches_scalar_code<microphysics::in_processes>(Backend{});
    matches_scalar_code<microphysics::on_plain_numbers<double>>(Backend{});
}

TEST_CASE_TEMPLATE("a point that the trace has missed is an error", Backend, ALL_BACKENDS) {
    st::field<int> u({20}, {1}), result({20});
    st::run(Backend{}, only(needle{}, out, in), out = result, in = u);
    u(7) = 0xA5C3E1;
    CHECK_REFUSED(st::run(Backend{}, only(needle{}, out, in), out = result, in = u),
                  "reaches a point of 'in' on a mix of branches");
}

TEST_CASE("a read that a test of the position guards needs no halo") {
    trial::matches_oracle(in_parallel(stage(blend<1>{}, t, in), stage(from_above{}, out, t, position_k, size_k)));
    trial::matches_oracle(st::computation(st::forward(stage(running_sum{}, t, in, position_k), stage(copy{}, out, t))));
    trial::matches_oracle(only(one_sided{}, out, in, st::position_i, st::size_i));
}

TEST_CASE_TEMPLATE("the test may be with a bound integer", Backend, ALL_BACKENDS) {
    const auto q = test::random_field({9, 2, 5}, {}, 1);
    st::field<double> result(q.size());
    constexpr auto program = only(from_above_with_ifs{}, out, in, position_k, a);
    st::run(Backend{}, program, out = result, in = q, a = 4);
    CHECK(test::mismatches(result, [&](auto i, auto j, auto k) {
              return (q(i, j, k) > 0 ? 1 : 0) + (k == 4 ? 0 : q(i, j, k + 1));
          }) == 0);
    CHECK_REFUSED(st::run(Backend{}, program, out = result, in = q, a = 3), "'in' needs a halo of 1 above in k");
}

TEST_CASE_TEMPLATE("an index out of range is an error where its value is used", Backend, ALL_BACKENDS) {
    st::field<double[], st::axes::none> table(3);
    for (int n = 0; n < 3; ++n) table[n]() = n + 1;
    st::field<int> index({21, 2});
    st::field<double> result(index.size());
    test::set(index, [](auto i, auto, auto) { return i % 5 - 1; });
    const auto right = [&](auto i, auto, auto) { return index(i) < 0 || index(i) > 2 ? 100 : index(i) + 1; };
    st::run(Backend{}, only(look_up_with_care<0>{}, out, in, a), out = result, in = table, a = index);
    CHECK(test::mismatches(result, right) == 0);
    st::run(Backend{}, only(look_up_with_care<14>{}, out, in, a), out = result, in = table, a = index);
    CHECK(test::mismatches(result, right) == 0);

    index.fill(0);
    index(20, 1) = 1001;
    CHECK_REFUSED(st::run(Backend{}, only(look_up{}, out, in, a), out = result, in = table, a = index),
                  "look_up asks for component 1001 of 'in', which has 0 to 2");
    CHECK_REFUSED(st::run(Backend{}, only(look_up_with_care<14>{}, out, in, a), out = result, in = table, a = index),
                  "component 1001");
    CHECK_REFUSED(st::run(Backend{}, only(shifted{}, out, in, a), out = result, in = index, a = std::int64_t{1} << 32),
                  "asks for level 32767 or more of 'in', which has 0 to 0");

    st::field<int[3]> counts(index.size());
    CHECK_REFUSED(st::run(Backend{}, only(count_up{}, out, a), out = counts, a = index), "component 1001 of 'out'");
    index(20, 1) = -5;
    st::run(Backend{}, only(count_up{}, out, a), out = counts, a = index);
    CHECK(counts[0](20, 1) == 1);
}

TEST_CASE_TEMPLATE("an index that is updated in place is checked before the update", Backend, ALL_BACKENDS) {
    st::field<int[], st::axes::none> table(1);
    table[0]() = 9;
    st::field<int> index({21});
    st::run(Backend{}, only(step_along{}, a, in), a = index, in = table);
    CHECK(test::mismatches(index, test::everywhere(9)) == 0);
}
