// Steps that are blocked in time must give what single steps do, for seeded sizes, tiles, steps and threads.
#include <random>

#include "support/stepping.hpp"

namespace {

using st::index_t, test::next, test::now, test::before;
using field = st::field<double>;

#if defined(STENCIL_TEST_SANITIZED)  // That build is not optimised.
constexpr unsigned seeds = 16;
#else
constexpr unsigned seeds = 60;
#endif

struct draw {
    std::mt19937 bits;
    st::shape size;
    index_t steps, period;
    st::backend::openmp backend;
    st::hint::time_blocks blocks;

    index_t between(index_t least, index_t most) {
        return least + static_cast<index_t>(bits() >> 1) % (most - least + 1);
    }

    /// Of every four seeds, one is for a plane and one for a line.
    explicit draw(unsigned seed)
        : bits(seed),
          size{between(2, 70), seed % 4 == 0 ? 1 : between(2, 20), seed % 4 < 2 ? 1 : between(2, 12)},
          steps(between(2, 11)),
          period(between(2, 14)),
          backend{.threads = static_cast<int>(between(1, 4))},
          blocks{static_cast<int>(between(2, 7)), {between(0, 2) * between(1, 20), between(0, 7), between(0, 3)}} {}
};

/// `call(draw, arrays, go)` calls `go(computation, the argument with sparse points, bindings and clauses...)`.
template <class Call>
void check_blocks(st::halo width, Call call) {
    unsigned blocked = 0;
    for (unsigned seed = 0; seed < seeds; ++seed) {
        INFO("seed ", seed);
        const draw d(seed);
        std::vector<field> got;
        for (const std::size_t n : {0U, 1U, 2U, 3U}) got.push_back(test::random_field(d.size, width, n));
        got.emplace_back(st::shape{7, d.steps});
        std::vector<field> right = got;
        const st::sparse_points points(test::scattered(d.size, 7, seed));
        const auto on = [&](auto action, std::vector<field>& arrays, st::hint::time_blocks blocks) {
            call(d, arrays, [&](auto computation, auto target, const auto&... given) {
                action(d.backend, computation, d.steps, given..., blocks, st::every(d.period, test::go_on),
                       st::inject(target, points, std::vector<float>(20, 0.25F)),
                       st::sample(target, points, arrays[4]));
            });
        };
        on([&](const auto&... all) { blocked += st::describe(all...) == says("blocked in time"); }, got, d.blocks);
        on([](const auto&... all) { st::iterate(all...); }, got, d.blocks);
        on([](const auto&... all) { st::iterate(all...); }, right, {1});
        for (std::size_t n = 0; n < got.size(); ++n) CHECK(test::all_mismatches(got[n], right[n]) == 0);
    }
    CHECK(blocked >= seeds / 2);
}

TEST_CASE("blocks have every clause, as a loop of runs does") {
    for (unsigned seed = 0; seed < 2 * seeds; ++seed) {
        INFO("seed ", seed);
        const draw d(seed);
        test::stepping got{d.size, d.steps}, right = got;
        right.by_hand();
        got.iterate(d.backend, got.newest, got.current, got.oldest, d.period, test::go_on, d.blocks);
        got.check(right);
    }
}

template <int Radius>
struct star {
    STENCIL_FN void operator()(auto result, auto u) const {
        using enum st::axes;
        result() = u() + 0.02 * (st::derivative<2, 2 * Radius, i>(u) + st::derivative<1, 2 * Radius, j>(u) +
                                 st::derivative<2, 2 * Radius, k>(u));
    }
};

template <int Radius>
void check_star() {
    check_blocks({Radius, Radius, Radius}, [](const draw& d, auto& f, auto go) {
        const auto fixed = st::side::k_upper = st::boundary::zero_gradient;
        // Some seeds leave out the outer points.
        const index_t margin = d.steps % 2;
        go(only(star<Radius>{}, next, now), next, st::rotate(next, now), next = f[0], now = f[1],
           st::boundary_conditions(now, st::side::j = st::boundary::mirror, fixed),
           st::domain{{margin, 0, 0}, {d.size.i - margin, std::max<index_t>(d.size.j - margin, 1), d.size.k}});
    });
}

TEST_CASE("stars of any radius are blocked, with boundary conditions and on a domain") {
    check_star<1>();
    check_star<4>();
}

template <st::axes Axis, st::stagger At>
struct advance {
    STENCIL_FN void operator()(auto own, auto other) const { own() += 0.2 * st::derivative<1, 4, Axis, At>(other); }
};

TEST_CASE("a staggered leapfrog in place is blocked") {
    using enum st::axes;
    constexpr auto above = st::stagger::above, below = st::stagger::below;
    check_blocks({2, 2, 2}, [](const draw&, auto& f, auto go) {
        go(in_parallel(st::stage(advance<i, above>{}, a, c), st::stage(advance<k, above>{}, b, c),
                       st::stage(advance<i, below>{}, c, a), st::stage(advance<k, below>{}, c, b)),
           c, a = f[0], b = f[1], c = f[2], st::boundary_conditions(c, st::side::j = st::boundary::periodic));
    });
}

TEST_CASE("stages with cached and stored temporaries, regions and two rotating sets are blocked") {
    check_blocks({3, 3, 1}, [](const draw&, auto& f, auto go) {
        go(in_parallel(st::stage(costly{}, t, now), st::stage(smooth{}, next, t),
                       st::stage(blend<0, 1, -1>{}, next, a).on(st::interval_j<0, 1>), st::stage(smooth{}, s, a),
                       st::stage(add<-1, 1>{}, a, b, s), st::stage(blend<1>{}, r, a), st::stage(copy{}, a, r)),
           a, st::rotate(next, now), st::rotate(a, b), next = f[0], now = f[1], a = f[2], b = f[3]);
    });
}

TEST_CASE("sweeps are blocked in whole columns") {
    check_blocks({1, 1}, [](const draw&, auto& f, auto go) {
        go(st::computation(st::forward(st::stage(smooth{}, t, now).on(first_level),
                                       st::stage(add<0, 0, -1>{}, t, now, t).on(above_first)),
                           st::backward(st::stage(blend<>{}, next, t))),
           next, st::rotate(next, now), next = f[0], now = f[1]);
    });
}

TEST_CASE("describe says how steps are blocked, or why they are not") {
    // Nothing touches these arrays.
    const auto words = [](const auto& backend, st::shape size, st::strides steps, index_t count, auto... more) {
        const auto array = [&](std::uintptr_t n) {
            return st::view(reinterpret_cast<double*>(n << 40), {size.i + 2, size.j + 2, size.k}, steps)
                .with_halo({1, 1});
        };
        return st::describe(backend, only(smooth{}, next, now), count, st::rotate(next, now), next = array(1),
                            now = array(2), more...);
    };
    constexpr st::backend::openmp cpu{.threads = 2};
    constexpr st::shape large{1000, 100'000}, small{20, 20};
    constexpr st::strides dense{1, 1 << 10, 1 << 30}, transposed{1 << 20, 1, 1 << 30};
    CHECK(words(cpu, large, dense, 100) == says("blocked in time"));
    CHECK(words(cpu, large, dense, 1) == says("step by step, as there is no more than one step"));
    CHECK(words(cpu, small, dense, 100) == says("step by step, as the arrays stay in the cache"));
    CHECK(words(cpu, large, transposed, 100) == says("not contiguous in i"));
    CHECK(words(cpu, large, dense, 100, st::hint::time_blocks{1}) == says("the hint asks"));
    CHECK(words(cpu, small, dense, 100, st::hint::time_blocks{5, {0, 4}}) == says("5 steps at once"));
    CHECK(words(cpu, large, dense, 100, st::boundary_conditions(now, st::side::all = st::boundary::periodic)) ==
          says("periodic"));
    const auto watchful = [seen = &large](auto /*inner*/, index_t /*depth*/, st::position /*at*/) { return seen->i; };
    CHECK(words(cpu, large, dense, 100, st::hint::time_blocks{5},
                st::boundary_conditions(now, st::side::i_lower = watchful)) == says("may read a rotating array"));
    CHECK(words(st::backend::reference{}, large, dense, 100) == says("only the openmp and cuda back ends"));
}

}  // namespace
