// Staggered arrays, slabs, and regions whose bounds are given at run time.
#include "support/helpers.hpp"
#include "support/trial.hpp"
#include "support/vocabulary.hpp"

namespace {

using st::index_t, st::stage;
using st::detail::along;

struct both {
    STENCIL_FN void operator()(auto cells, auto faces, auto x) const { cells() = x(), faces() = 2 * x(); }
};
struct zero {
    STENCIL_FN void operator()(auto result) const { result() = 0; }
};
struct remember {
    STENCIL_FN void operator()(auto memory, auto u, auto decay) const {
        memory() = decay() * memory() + u();
        u() += memory();
    }
};

template <int Axis, auto Lower, auto Upper>
constexpr st::detail::interval_for<Axis, Lower, Upper> on_axis{};

constexpr st::shape size{21, 7, 9};

st::shape with_length(int axis, index_t length) {
    st::shape result = size;
    along(result, axis) = length;
    return result;
}

template <class Backend, int Axis>
void check_staggering() {
    const auto x = test::random_field(size, {}, 1);
    auto cells = test::random_field(with_length(Axis, along(size, Axis) - 1), {}, 2), faces = x;
    st::run(
        Backend{},
        in_parallel(stage(both{}, a, b, in).on(on_axis<Axis, 0, -1>), stage(zero{}, b).on(on_axis<Axis, -1, st::end>)),
        a = cells, b = faces, in = x);
    CHECK(test::mismatches(cells, x) == 0);
    CHECK(test::mismatches(faces, [&](index_t i, index_t j, index_t k) {
              const st::position at{i, j, k};
              return along(at, Axis) + 1 < along(size, Axis) ? 2 * x(i, j, k) : 0;
          }) == 0);
}

/// With a slab at each end, and a profile along each.
template <class Backend, int Axis>
void check_slabs(auto lower, auto upper, const auto&... bounds) {
    constexpr index_t thickness = Axis == 0 ? 9 : 3;
    constexpr st::arg<"decay"> decay{};
    auto u = test::random_field(size, {}, 1), low = test::random_field(with_length(Axis, thickness), {}, 2),
         high = test::random_field(low.size(), {}, 3);
    st::field<double, static_cast<st::axes>(1 << Axis)> rates({thickness});
    test::randomise(rates, 4);
    auto right = u, right_low = low, right_high = high;
    for (st::field<double>* memory : {&right_low, &right_high})
        test::for_each_point({{}, low.size()}, [&](index_t i, index_t j, index_t k) {
            st::position at{i, j, k};
            along(at, Axis) += memory == &right_high ? along(size, Axis) - thickness : 0;
            double& kept = (*memory)(i, j, k);
            kept = (memory == &right_high ? rates(i, j, k) : 0.5) * kept + right(at.i, at.j, at.k);
            right(at.i, at.j, at.k) += kept;
        });
    st::run(Backend{}, in_parallel(stage(remember{}, a, out, c).on(lower), stage(remember{}, b, out, decay).on(upper)),
            out = u, a = low, b = high, c = 0.5, decay = rates, bounds...);
    CHECK(test::mismatches(u, right, 1e-15) == 0);
    CHECK(test::mismatches(low, right_low, 1e-15) == 0);
    CHECK(test::mismatches(high, right_high, 1e-15) == 0);
}

constexpr st::arg<"n"> n{};

}  // namespace

TEST_CASE_TEMPLATE("one run writes cells and faces, or full and half levels", Backend, ALL_BACKENDS) {
    check_staggering<Backend, 0>();
    check_staggering<Backend, 1>();
    check_staggering<Backend, 2>();
}

TEST_CASE_TEMPLATE("a slab lies at either end of any axis", Backend, ALL_BACKENDS) {
    check_slabs<Backend, 0>(on_axis<0, 0, 9>, on_axis<0, -9, st::end>);
    check_slabs<Backend, 1>(on_axis<1, 0, 3>, on_axis<1, -3, st::end>);
    check_slabs<Backend, 2>(on_axis<2, 0, 3>, on_axis<2, -3, st::end>);
    check_slabs<Backend, 0>(on_axis<0, 0, n>, on_axis<0, st::end - n, st::end>, n = 9);
    check_slabs<Backend, 2>(on_axis<2, 0, n>, on_axis<2, st::end - n, st::end>, n = 3);
}

TEST_CASE("an array that lacks a point of its stages is refused, with nothing written") {
    constexpr st::backend::openmp cpu{};
    constexpr auto upper = in_parallel(stage(remember{}, a, out, c).on(st::interval_i<-4, st::end>));
    st::field<double> u(size), slab(with_length(0, 5)), cells(with_length(2, 8), {0, 0, 1});
    u.fill(1);
    CHECK_REFUSED(st::run(cpu, upper, out = u, a = slab, c = 1),
                  "'a' has a size of 5 in i, but its stages cover the 4 points from 17");
    CHECK_REFUSED(st::run(cpu, only(both{}, a, b, in), a = cells, b = u, in = 2),
                  "'a' has 8 points in k, but its stages write points 0 to 8, as 'b' has 9");
    CHECK(test::mismatches(u, test::everywhere(1)) == 0);

    st::field<double> exact(with_length(0, 4));
    constexpr auto only_slab = in_parallel(stage(copy{}, a, in).on(st::interval_i<-4, st::end>));
    CHECK_REFUSED(st::run(cpu, only_slab, a = exact, in = u), "the domain could be either");
    CHECK_REFUSED(
        st::run(cpu, in_parallel(stage(copy{}, a, st::position_i).on(st::interval_i<-4, st::end>)), a = exact),
        "the domain could be either, which matters to 'stencil::position_i'");
    u(17, 0, 0) = 5;
    st::run(cpu, only_slab, st::domain{{}, size}, a = exact, in = u);
    CHECK(exact(0, 0, 0) == 5);

    constexpr auto given = in_parallel(stage(increment{}, out).on(st::interval_j<st::end - n, st::end>));
    CHECK_REFUSED(st::run(cpu, given, out = u, n = 8), "'n' is 8, which is no bound on an axis of 7 points");
    CHECK_REFUSED(st::run(cpu, given, out = u, n = -1), "from 0 to 7");
}

TEST_CASE("a part that ends within a layer may have just its share of the slab") {
    st::field<double> u({6}), share({2});
    share(0) = 3, share(1) = 4;
    st::run(st::backend::openmp{}, in_parallel(stage(copy{}, out, in).on(st::interval_i<-4, st::end>)),
            st::part{{2}, {10}}, out = u, in = share);
    CHECK((u(3) == 0 && u(4) == 3 && u(5) == 4));
}

TEST_CASE("an array that has the points in its own indices is no slab") {
    st::field<double> half({3, 1, 2}), full({3, 1, 1});
    full.fill(4);
    st::run(st::backend::openmp{}, in_parallel(stage(copy_from<0, 0, -1>{}, out, in).on(last_level)), out = half,
            in = full);
    CHECK(half(0, 0, 1) == 4);
}

TEST_CASE("a slab has the indices of its layer in a domain that does not start at zero") {
    st::field<double> u({20}), slab({2});
    u(13) = 1, u(14) = 2;
    st::run(st::backend::openmp{}, in_parallel(stage(copy{}, a, in).on(st::interval_i<-2, st::end>)),
            st::domain{{5}, {10}}, a = slab, in = u);
    CHECK((slab(0) == 1 && slab(1) == 2));
}

TEST_CASE("regions with bounds that are given at run time, among smaller arrays") {
    constexpr st::arg<"from:int_i"> from{};
    constexpr st::arg<"depth:length_j"> depth{};
    constexpr st::arg<"cells:cells_i"> cells{};
    constexpr st::arg<"slab:slab_j"> slab{};
    trial::matches_oracle(in_parallel(
        stage(smooth{}, t, in).on(st::interval_i<from - 1, st::end + 1>),
        stage(blend<1>{}, out, t).on(st::interval_i<from, st::end>, st::interval_j<st::end - depth, st::end>),
        stage(add<0, 1>{}, cells, cells, out).on(st::interval_i<0, -1>),
        stage(add<>{}, slab, slab, out).on(st::interval_j<-4, st::end>)));
}

TEST_CASE("thin layers beside a deep stencil, on planes so large that they take turns with it") {
    constexpr auto step =
        in_parallel(stage(add<0, 0, 2>{}, out, out, in), stage(add<-1>{}, a, a, in).on(st::interval_i<0, 5>),
                    stage(remember{}, b, out, in).on(st::interval_i<st::end - n, st::end>),
                    stage(remember{}, c, out, in).on(st::interval<-2, st::end>));
    const auto with = [&](auto backend) {
        const auto x = test::random_field({70, 60, 9}, {1, 0, 2}, 1);
        std::array all{test::random_field(x.size(), {}, 2), test::random_field({5, 60, 9}, {}, 3),
                       test::random_field({3, 60, 9}, {}, 4), test::random_field({70, 60, 2}, {}, 5)};
        st::iterate(backend, step, 3, out = all[0], a = all[1], b = all[2], c = all[3], in = x, n = 3);
        return all;
    };
    const auto right = with(st::backend::reference{}), got = with(st::backend::openmp{.threads = 1});
    for (std::size_t each = 0; each < right.size(); ++each) CHECK(test::mismatches(got[each], right[each], 1e-14) == 0);
}
