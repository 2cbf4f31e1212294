// Steps that are sequences, on one place.
#include "support/sequence_model.hpp"

namespace {

using st::index_t;

constexpr st::backend::openmp cpu{};

}  // namespace

TEST_CASE_TEMPLATE("a sequence equals a loop of single calls", Backend, st::backend::reference, st::backend::openmp) {
    test::plain_sequence_model got = test::sequence_model_at(), right = got;
    got.iterate(Backend{});
    right.by_hand();
    CHECK(test::mismatches(got.state, right.state, 1e-13) == 0);
    CHECK(test::mismatches(got.memory, right.memory, 1e-13) == 0);
    CHECK(test::mismatches(got.columns, right.columns, 1e-13) == 0);
    got.check_records(right, 1e-13);
}

TEST_CASE("the clauses of the call come before and after the whole sequence, and each run may have a domain") {
    st::field<double> u({4}, {1}), v({4});
    std::vector<double> trace(2);
    const auto step = st::sequence(st::apply(only(copy_from<-1>{}, out, in), out = b, in = a),
                                   st::apply(only(copy{}, a, b), st::domain{{1}, {3}}));
    st::iterate(cpu, step, 2, st::sample(a, {{1}}, trace),
                st::boundary_conditions(a, st::side::i = st::boundary::constant(7)),
                st::inject(a, {{0}}, std::vector{1.0, 1.0}), a = u, b = v);
    CHECK((u(0) == 2 && u(1) == 1 && v(0) == 7));
    CHECK(trace == std::vector{0.0, 1.0});
    CHECK(st::describe(cpu, step, 2, a = u, b = v) == says("step by step, as the step is a sequence"));
}

TEST_CASE("one computation of a sequence may take lists, beside another that takes none") {
    st::field<double> wind({3}, {1});
    std::vector<st::field<double>> tracers(3, wind);
    st::iterate(cpu,
                st::sequence(only(increment{}, a), st::boundary_conditions(a, st::side::i = st::boundary::periodic),
                             only(add<1>{}, b, b, a)),
                2, a = wind, b = tracers);
    for (const st::field<double>& each : tracers) CHECK(test::mismatches(each, test::everywhere(2.5)) == 0);
}

TEST_CASE("a reset leaves just the last step's result, of any kind") {
    st::field<double> u({5, 1, 2}), v = u;
    u(3, 0, 1) = 10;
    st::located<double> peak{100};
    st::field<float, st::axes::ij> least({5, 1});
    constexpr auto shrink =
        in_parallel(st::stage(copy{}, a, in), st::stage(copy{}, b, in), st::stage(blend<>{}, out, in));
    st::iterate(cpu, shrink, 2, st::reset(a), st::reset(b), st::rotate(out, in), a = st::max_into(peak),
                b = st::min_into(least), in = u, out = v);
    CHECK(peak == st::located<double>{2.625, {3, 0, 1}});
    CHECK(least(3, 0) == 0.125);
}

TEST_CASE("a refusal in the last computation comes before the first writes") {
    st::field<double> u({4}), v({4});
    CHECK_REFUSED(st::iterate(cpu, st::sequence(only(increment{}, a), only(copy_from<1>{}, b, a)), 1, a = u, b = v),
                  "'a' needs a halo of 1");
    CHECK_REFUSED(st::iterate(cpu, st::sequence(only(increment{}, a), st::apply(only(copy{}, b, in), in = u)), 2,
                              st::rotate(a, b), a = u, b = v),
                  "overlaps 'in'");
    CHECK(u(0) == 0);
}

TEST_CASE("slabs go through blocks of steps, and one that has conditions goes step by step") {
    constexpr auto step =
        in_parallel(st::stage(smooth{}, out, in), st::stage(add<>{}, a, a, out).on(st::interval_i<-5, st::end>),
                    st::stage(add<-1>{}, out, out, a).on(st::interval_i<-5, st::end>));
    const auto after = [&](st::hint::time_blocks blocks, auto... conditions) {
        auto u = test::random_field({40, 12}, {1, 1}, 1), v = u, slab = test::random_field({5, 12}, {1}, 2);
        const std::string how =
            st::describe(cpu, step, 6, blocks, st::rotate(out, in), out = v, in = u, a = slab, conditions...);
        CHECK(how == says(blocks.steps > 1 && sizeof...(conditions) == 0 ? "blocked in time" : "step by step"));
        st::iterate(cpu, step, 6, blocks, st::rotate(out, in), out = v, in = u, a = slab, conditions...);
        return u;
    };
    CHECK(test::mismatches(after({3, {16, 4, 0}}), after({1})) == 0);
    constexpr auto mirrored = st::boundary_conditions(a, st::side::i = st::boundary::mirror);
    CHECK(test::mismatches(after({3, {16, 4, 0}}, mirrored), after({1}, mirrored)) == 0);
}

TEST_CASE("sources and receivers may lie in the halo, and no further") {
    st::field<double> u({8}, {1});
    st::inject(cpu, u, {{-0.5}, {8}}, std::vector{4.0, 1.0});
    CHECK((u(-1) == 2 && u(0) == 2 && u(8) == 1));
    std::vector<double> value(1);
    st::sample(cpu, u, {{7.25}}, value);
    CHECK(value[0] == 0.25);
    CHECK_REFUSED(st::sample(cpu, u, {{-1.5}}, value), "outside the array, which spans (-1, 0, 0) to (8, 0, 0)");
}

TEST_CASE("a part cannot be given a copy of the variable of a reduction") {
    st::field<double> u({4});
    double total = 0;
    const auto summing = st::apply(only(copy{}, out, in), out = a, in = 1);
    constexpr auto spreading = only(copy{}, out, b);
    const auto on_u = st::domain{{}, u.size()};
    CHECK_REFUSED(
        st::iterate(cpu, st::sequence(summing, spreading), 2, on_u, a = st::sum_into(total), b = total, out = u),
        "'b' is bound to the variable of the reduction 'a'");
    CHECK_REFUSED(st::iterate(cpu, st::sequence(summing, st::apply(spreading, b = total)), 2, on_u,
                              a = st::sum_into(total), out = u),
                  "'b' is bound to the variable of the reduction 'a'");
    st::iterate(cpu, st::sequence(summing, spreading), 2, on_u, a = st::sum_into(total), b = total + 1, out = u);
    CHECK((total == 8 && u(0) == 1));
}
