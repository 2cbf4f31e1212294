// Observers and boundary conditions that touch what `iterate` has bound.
#include <numeric>
#include <stdexcept>

#include "support/stepping.hpp"

namespace {

using st::index_t, test::next, test::now, test::total;
using field = st::field<double>;

struct grow {
    STENCIL_FN void operator()(auto result, auto u) const { result() = u(0, 1) * 0 + u() + 1; }
};
constexpr auto growing = only(grow{}, next, now);
constexpr st::shape size{40, 24};
constexpr st::backend::openmp cpu{.threads = 2};
constexpr st::hint::time_blocks blocked{4, {0, 8}};

field filled(double value, st::shape points = size, st::halo width = {1, 1}) {
    field result(points, width);
    result.fill(value);
    return result;
}

/// The state after ten steps, of which `change(u)` follows the fifth.
field changed_midway(st::hint::time_blocks blocks, const std::function<void(field&)>& change) {
    field u = filled(0), spare = u;
    std::vector<index_t> stops;
    const auto observe = [&](index_t step) {
        stops.push_back(step);
        if (step == 7) change(u);
    };
    const index_t done =
        st::iterate(cpu, growing, 10, st::first_step{2}, st::rotate(next, now), next = spare, now = u, blocks,
                    st::every(7, observe), st::every(4, [&](index_t step) { stops.push_back(-step); }));
    CHECK(done == 10);
    CHECK(stops == std::vector<index_t>{-4, 7, -8, -12});
    return u;
}

TEST_CASE("the steps go on from what an observer assigns, moves or swaps into a field") {
    field analysis = filled(100), other = filled(100);
    const std::function<void(field&)> changes[] = {[&](field& u) { u = analysis; }, [](field& u) { u = filled(100); },
                                                   [](field& u) { u = filled(100, size, {3, 2}); },
                                                   [&](field& u) { swap(u, other = analysis); }};
    for (const st::hint::time_blocks blocks : {blocked, {1}})
        for (const auto& change : changes)
            CHECK(test::mismatches(changed_midway(blocks, change), test::everywhere(105)) == 0);
    CHECK(test::mismatches(other, test::everywhere(5)) == 0);
}

TEST_CASE("an observer may not change a shape, or take away a halo") {
    CHECK_REFUSED(changed_midway(blocked, [](field& u) { u = filled(1, {40, 25}); }), "has changed the shape of 'now'");
    CHECK_REFUSED(changed_midway(blocked, [](field& u) { const field taken = std::move(u); }), "to 0 x 0 x 0");
    CHECK_REFUSED(changed_midway(blocked, [](field& u) { u = filled(1, size, {}); }), "'now' needs a halo of 1");
}

TEST_CASE("an observer may replace lists, their sums, and series") {
    std::vector u(3, filled(0)), spare = u;
    std::vector<double> sums(3);
    constexpr auto summing = in_parallel(st::stage(grow{}, next, now), st::stage(copy{}, total, next));
    const auto on_lists = [&](std::size_t items) {
        st::iterate(cpu, summing, 3, st::rotate(next, now), next = spare, now = u, total = st::sum_into(sums),
                    st::every(2, [&](index_t) {
                        u = std::vector(items, filled(100));
                        spare = std::vector(items, filled(0));
                        sums = std::vector<double>(items);
                    }));
    };
    on_lists(3);
    CHECK(test::mismatches(u[2], test::everywhere(101)) == 0);
    CHECK(sums[2] == 101 * 40 * 24);
    CHECK_REFUSED(on_lists(2), "has changed the length of the lists");

    field v(size), traces({1, 4});
    std::vector<double> pulse(4, 1);
    st::iterate(cpu, only(increment{}, now), 4, now = v, st::inject(now, {{2, 2}}, pulse),
                st::sample(now, {{2, 2}}, traces), st::every(3, [&](index_t) {
                    pulse = std::vector<double>(4, 10);
                    traces = field({1, 4});
                }));
    CHECK(traces(0, 3) == 17);
}

field global_now, global_next;  // NOLINT(cert-err58-cpp)
double global_sum;

/// Compares `iterate` with a loop that swaps the fields' contents.
void check_condition(const auto& condition, auto bind) {
    constexpr auto step = in_parallel(st::stage(smooth{}, next, now), st::stage(copy{}, total, now));
    const auto rule = st::side::i_lower = condition;
    const auto start = [] {
        test::randomise(global_now, 1);
        test::randomise(global_next, 2);
        global_sum = 0;
    };
    start();
    for (int n = 0; n < 7; ++n) {
        st::fill_halo(st::backend::reference{}, global_now, rule);
        st::run(st::backend::reference{}, step, next = global_next, now = global_now, total = st::sum_into(global_sum));
        const field older = global_now;
        global_now = global_next;
        global_next = older;
    }
    const field right = global_now;
    start();
    decltype(auto) bound_next = bind(global_next);
    decltype(auto) bound_now = bind(global_now);
    st::iterate(cpu, step, 7, st::rotate(next, now), next = bound_next, now = bound_now,
                total = st::sum_into(global_sum), st::boundary_conditions(now, rule), blocked);
    CHECK(test::mismatches(global_now, right, 1e-12) == 0);
}

TEST_CASE("a condition sees what the steps have changed, however it gets there") {
    global_now = filled(0), global_next = filled(0);
    const auto as_field = [](field& own) -> field& { return own; };
    const auto by_name = [](auto /*inner*/, index_t /*depth*/, st::position at) {
        return at.j == 5 ? global_now(30, 20) - 0.5 * global_next(3, 22) : 1e-3 * global_sum;
    };
    check_condition(by_name, as_field);
    check_condition(st::boundary::local([](auto inner, index_t depth, st::position) { return -inner(depth); }),
                    as_field);

    const auto words = [](const auto& condition) {
        return st::describe(cpu, growing, 9, st::rotate(next, now), next = global_next, now = global_now, blocked,
                            st::boundary_conditions(now, st::side::i_lower = condition));
    };
    CHECK(words(by_name) == says("step by step, as a boundary condition may read any array"));
    CHECK(words(st::boundary::local(by_name)) == says("blocked in time"));

    const double& element = global_next(4, 4);
    check_condition([&element](auto /*inner*/, index_t /*depth*/, st::position /*at*/) { return element; }, as_field);

    const st::view<double> kept = global_now.view();
    CHECK(words(by_name) == says("each step swaps the contents back"));
    check_condition([&kept](auto /*inner*/, index_t /*depth*/, st::position at) { return kept(9, at.j); }, as_field);
    check_condition(by_name, [](field& own) { return own.view(); });
}

TEST_CASE("after a condition has thrown, the fields hold the last whole step") {
    field u = filled(0), spare = u;
    const auto until_three = [](auto inner, index_t /*depth*/, st::position /*at*/) {
        return inner(0) < 3 ? 0 : throw std::range_error("too high");
    };
    CHECK_THROWS_AS(st::iterate(cpu, growing, 9, st::rotate(next, now), next = spare, now = u,
                                st::boundary_conditions(now, st::side::j_upper = until_three)),
                    std::range_error);
    CHECK(test::mismatches(u, test::everywhere(3)) == 0);
}

}  // namespace
