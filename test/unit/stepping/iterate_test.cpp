// What `iterate` means on the host, and what it refuses.
#include <limits>

#include "support/stepping.hpp"

namespace {

using st::index_t, test::next, test::now, test::before, test::stepping, test::everywhere, test::mismatches;
using field = st::field<double>;

constexpr st::backend::reference plain{};
constexpr auto smoothing = only(smooth{}, next, now);

TEST_CASE_TEMPLATE("steps equal a loop of runs, however they are divided by an observer", Backend, ALL_BACKENDS) {
    for (const index_t steps : {0, 1, 2, 3, 7})
        for (const index_t period : {1, 2, 100}) {
            INFO(steps, " steps, observed every ", period);
            stepping got{{19, 6, 4}, steps}, right = got;
            right.by_hand();
            std::vector<index_t> seen, due;
            const auto observe = [&](index_t done) {
                stepping so_far{got.size, done - stepping::first};
                so_far.by_hand();
                CHECK(test::all_mismatches(got.current, so_far.current) == 0);
                CHECK(got.sum == doctest::Approx(so_far.sum));
                CHECK(got.traces(3, done - 1) == doctest::Approx(so_far.traces(3, done - 1)));
                seen.push_back(done);
                return true;
            };
            CHECK(got.iterate(Backend{}, got.newest, got.current, got.oldest, period, observe) == steps);
            got.check(right);
            for (index_t done = stepping::first + 1; done <= stepping::first + steps; ++done)
                if (done % period == 0) due.push_back(done);
            CHECK(seen == due);
        }
}

struct relax {
    STENCIL_FN void operator()(auto result, auto change, auto u) const {
        result() = (u(-1) + u(1)) / 2;
        change() = st::abs(result() - u());
    }
};

TEST_CASE("an observer stops on a reduction, and its exception leaves whole steps") {
    field u({8}, {1}), other = u;
    u(8) = other(8) = 9;
    double change = 0;
    const auto solve = [&](const std::function<bool(index_t)>& observer) {
        return st::iterate(plain, only(relax{}, next, a, now), 100'000, st::rotate(next, now), next = other, now = u,
                           a = st::max_into(change), st::every(5, observer));
    };
    CHECK_THROWS_AS(solve([](index_t) -> bool { throw std::range_error("enough"); }), std::range_error);
    CHECK(u(3) == 9.0 / 32);
    CHECK(u(2) == 0);

    const index_t done = solve([&](index_t) { return std::exchange(change, 0) > 1e-12; });
    CHECK(done % 5 == 0);
    CHECK(done < 1000);
    CHECK(mismatches(u, [](index_t i, index_t, index_t) { return i + 1; }, 1e-10) == 0);
}

TEST_CASE("what an observer writes is used by the next step") {
    field u({4}), rate({4});
    st::iterate(plain, only(add<>{}, a, in, a), 6, a = u, in = rate, st::every(2, [&](index_t) { rate(1) += 2; }));
    CHECK(u(1) == 6);
}

TEST_CASE_TEMPLATE("several sets rotate, of lists, of components and of views in any layout", Backend, ALL_BACKENDS) {
    constexpr st::arg<"d"> d{};
    const auto turn = [](auto result, auto u) { result[0]() = u[1]() + 1, result[1]() = u[0](); };
    constexpr auto step = in_parallel(st::stage(blend<1, -1>{}, next, now), st::stage(turn, c, d));
    std::vector<field> got{test::random_field({9, 5}, {1, 1}, 1), test::random_field({9, 5}, {1, 1}, 2)}, right = got;
    std::vector<double> memory(std::size_t{2} * 11 * 7);
    std::vector<st::view<double>> others;
    for (const index_t n : {0, 1})
        others.push_back(st::view(memory.data() + n * 77, {11, 7}, st::strides{7, 1}).with_halo({1, 1}));
    std::vector<st::field<int[2]>> pairs(2, st::field<int[2]>({9, 5})), spare = pairs;
    constexpr auto wrapped = st::side::all = st::boundary::periodic;

    st::iterate(Backend{}, step, 5, st::rotate(next, now), st::rotate(c, d), st::boundary_conditions(now, wrapped),
                next = others, now = got, c = spare, d = pairs);
    for (const std::size_t n : {0U, 1U}) {
        field other = right[n];
        for (int done = 0; done < 5; ++done, std::swap(other, right[n])) {
            st::fill_halo(plain, right[n], wrapped);
            st::run(plain, only(blend<1, -1>{}, next, now), next = other, now = right[n]);
        }
        CHECK(mismatches(got[n], right[n], 1e-14) == 0);
        CHECK(mismatches(others[n], other, 1e-14) == 0);
        CHECK(mismatches(pairs[n][0], everywhere(3)) == 0);
        CHECK(mismatches(pairs[n][1], everywhere(2)) == 0);
    }
}

TEST_CASE("clauses keep their temporaries, take vector fields, and apply though the domain is empty") {
    using vectors = st::field<double[2]>;
    vectors u({4}), other = u, traces({1, 3});
    const auto source = [] {
        vectors amounts({1, 3});
        for (const index_t step : {0, 1, 2}) amounts[1](0, step) = static_cast<double>(2 << step);
        return st::inject(next, {{1.5}}, std::move(amounts));
    }();
    const auto receiver = st::sample(next, {{1}}, traces);
    constexpr auto step = only([](auto result, auto v) { result[0]() = v[1](), result[1]() = v[1](); }, next, now);
    const auto call = [&](st::shape size) {
        return st::iterate(plain, step, 3, st::rotate(next, now), next = other, now = u, source, receiver,
                           st::domain{{}, size});
    };
    CHECK(call({0}) == 3);
    CHECK(std::vector{traces[1](0, 2), traces[0](0, 2), u[1](2), other[1](2)} == std::vector<double>{5, 0, 5, 2});
    call({4});
    CHECK(std::vector{traces[1](0, 2), traces[0](0, 2), u[1](2), other[1](2)} == std::vector<double>{12, 8, 12, 8});
}

TEST_CASE("what is sampled, and a series, must be apart from all that is written") {
    field u({8}), series({1, 2});
    const auto half = [&u](index_t first) { return u.view().window({{first}, {4}}); };
    const st::domain start{{}, {2}};
    CHECK_REFUSED(
        st::iterate(plain, only(copy{}, out, in), 2, out = half(2), in = half(0), start, st::sample(in, {{3}}, series)),
        "'in' has sparse points or snapshots, and overlaps 'out'");
    CHECK_REFUSED(st::iterate(plain, only(copy{}, out, in), 2, out = st::sum_into(series(0, 1)), in = u,
                              st::inject(in, {{3}}, series)),
                  "series for the sources of 'in' overlaps 'out'");
}

TEST_CASE("the step number is 0 in a run") {
    field u({3});
    u.fill(7);
    st::run(plain, only(copy{}, out, st::step_number), out = u);
    CHECK(u(2) == 0);
}

TEST_CASE("a call that is refused writes nothing") {
    field u = test::random_field({6, 5}, {1, 1}, 1), other = u, bare({6, 5}), larger({7, 5}, {1, 1}), series({1, 4});
    const field start = u;
    const auto call = [&](index_t steps, field& newer, st::location source, st::view<double> amounts,
                          index_t period = 1, index_t first = 0, int block = 0) {
        st::iterate(plain, smoothing, steps, st::rotate(next, now), next = newer, now = u,
                    st::inject(next, {source}, amounts), st::every(period, test::go_on), st::first_step{first},
                    st::hint::time_blocks{block});
    };
    CHECK_REFUSED(call(-1, other, {}, series.view()), "cannot do -1 steps");
    CHECK_REFUSED(call(4, other, {}, series.view(), 0), "period of 0");
    CHECK_REFUSED(call(4, other, {}, series.view(), 1, -2), "first step cannot be -2");
    CHECK_REFUSED(call(4, other, {}, series.view(), 1, 0, -1), "cannot be negative");
    CHECK_REFUSED(call(4, larger, {}, series.view()), "rotate, but have different shapes");
    CHECK_REFUSED(call(4, u, {}, series.view()), "overlap");
    CHECK_REFUSED(call(4, bare, {}, series.view()), "once the arrays have rotated: 'next' has that of 'now'");
    CHECK_REFUSED(call(5, other, {}, series.view()), "must have 1 x 5");
    CHECK_REFUSED(call(4, other, {}, series.view(), 1, 1), "must have 1 x 5");
    CHECK_REFUSED(call(4, other, {}, u.view().window({{}, {1, 4}})), "series for the sources of 'next' overlaps");
    CHECK_REFUSED(call(4, other, {6.25, 1}, series.view()), "source 0 of 'next' is at (6.25, 1, 0), outside the array");
    CHECK_REFUSED(st::iterate(plain, only(copy{}, out, st::step_number), index_t{1} << 32, out = u), "cannot count");
    CHECK(test::all_mismatches(u, start, 0) == 0);
    CHECK(test::all_mismatches(other, start, 0) == 0);
}

TEST_CASE("denormals are flushed on all the threads of a call, and nowhere else") {
    constexpr float small = std::numeric_limits<float>::min();
    constexpr auto halving = only([](auto u) { u() /= 2; }, a);
    st::field<float> u({40, 8});
    for (const int block : {1, 2})
        for (const auto mode : {st::denormals::flush, st::denormals::keep}) {
            u.fill(small);
            const auto observe = [](index_t) {
                const volatile float own = small;
                CHECK(own / 2 > 0);
            };
            st::iterate(st::backend::openmp{.threads = 2, .denormals = mode}, halving, 2, a = u, st::every(2, observe),
                        st::hint::time_blocks{block, {0, 2}});
            CHECK(mismatches(u, everywhere(mode == st::denormals::flush ? 0.0F : small / 4)) == 0);
        }
}

}  // namespace

TEST_CASE("a condition on a part counts in the global domain, and is refused beyond the part's halo") {
    const auto whole = test::random_field({3, 12}, {0, 4}, 1);
    st::field<double> part({3, 2}, {0, 4});
    st::copy(part, whole.view().window({{}, part.size()}));
    const auto fill = [&](auto condition) {
        st::fill_halo(st::backend::openmp{}, part, st::part{{}, whole.size()}, st::side::j = condition);
        return part(1, -4);
    };
    CHECK(fill(st::boundary::mirror) == whole(1, 3));
    CHECK(fill([](auto inner, st::index_t depth, st::position) { return -inner(depth); }) == -whole(1, 4));
    CHECK(fill([](auto inner, st::index_t, st::position) { return inner.size(); }) == 12);
    CHECK_REFUSED(fill([](auto inner, st::index_t depth, st::position) { return inner(inner.size() - depth); }),
                  "reads a point that lies beyond this part and its halo");
    CHECK(part(1, -4) == 12);

    // Its neighbour is thinner than the halo.
    st::copy(part, whole.view().window({{0, 1}, part.size()}));
    st::fill_halo(st::backend::openmp{}, part, st::part{{0, 1}, whole.size()}, st::side::j = st::boundary::mirror);
    CHECK(part(1, -1) == whole(1, 0));
    CHECK(part(1, -4) == whole(1, 2));
}

TEST_CASE("a condition is not called in line with a halo that is still to be filled") {
    st::field<double> u({4, 3, 2}, {1, 1, 1});
    test::for_each_point({{}, u.size()}, [&u](st::index_t i, st::index_t j, st::index_t k) { u(i, j, k) = 1; });
    const auto positive = [](auto inner, st::index_t, st::position) {
        return inner(0) > 0 ? 2 : throw st::error("unfilled");
    };
    st::fill_halo(st::backend::openmp{}, u, st::side::all = positive, st::side::j = st::boundary::periodic);
    CHECK(u(-1, -1, -1) == 2);
    CHECK(u(4, 3, 0) == 2);
}
