// Domains, and what `run` refuses.
#include <vector>

#include "support/helpers.hpp"
#include "support/vocabulary.hpp"

namespace {

using st::stage;
constexpr auto copying = only(copy{}, out, in);
constexpr auto reaching = in_parallel(stage(increment{}, a), stage(blend<1, -2, 1>{}, out, in));

}  // namespace

TEST_CASE_TEMPLATE("a sub-domain is all that is written, and intervals count from its ends", Backend, ALL_BACKENDS) {
    const auto u = test::random_field({30, 9, 8}, {}, 1);
    st::field<double> result({31, 9, 8});
    constexpr auto program = in_parallel(stage(copy_from<-1, 1, -2>{}, out, in).on(above_first));
    st::run(Backend{}, program, st::domain{.origin = {3, 2, 1}, .size = {20, 4, 5}}, out = result, in = u);
    CHECK(test::mismatches(result, [&](auto i, auto j, auto k) {
              return i >= 3 && i < 23 && j >= 2 && j < 6 && k >= 2 && k < 6 ? u(i - 1, j + 1, k - 2) : 0;
          }) == 0);
}

TEST_CASE_TEMPLATE("a domain may take in the halo, and an input may be larger", Backend, ALL_BACKENDS) {
    st::field<double> u({10}, {2});
    st::run(Backend{}, only(increment{}, a), u.bounds(), a = u);
    CHECK(u(-2) + u(11) == 2);

    const auto larger = test::random_field({11, 2}, {}, 1);
    st::run(Backend{}, only(copy_from<1, 1>{}, out, in), out = u, in = larger);
    CHECK(u(9) == larger(10, 1));
}

TEST_CASE_TEMPLATE("a field that is too small is refused before anything is written", Backend, ALL_BACKENDS) {
    st::field<double> first({8, 8, 8});
    st::field<double> second({8, 8, 8});
    const auto run_with = [&](st::shape size, st::halo width) {
        st::run(Backend{}, reaching, a = first, out = second, in = st::field<double>(size, width));
    };
    CHECK_REFUSED(
        run_with({8, 8, 8}, {1, 1, 1}),
        "stencil: 'in' needs a halo of 2 below in j, but has 1. Allocate it with stencil::halo_of(computation, in).");
    CHECK_REFUSED(run_with({8, 8, 8}, {0, 2, 1}), "'in' needs a halo of 1 above in i, but has 0");
    CHECK_REFUSED(run_with({8, 8, 8}, {1, 2, 0}), "'in' needs a halo of 1 above in k, but has 0");
    CHECK_REFUSED(run_with({8, 8, 7}, {1, 2, 1}), "'in' is too small in k: it has a size of 7");
    CHECK_REFUSED(st::run(Backend{}, only(increment{}, a), st::domain{{1}, {8}}, a = first), "'a' is too small in i");
    CHECK_REFUSED(st::run(Backend{}, only(increment{}, a), st::domain{{0, -1}, {8}}, a = first),
                  "'a' is too small in j");
    CHECK_REFUSED(st::run(Backend{}, only(increment{}, a), st::domain{{}, {st::index_t{1} << 62}}, a = first),
                  "outside any array");
    CHECK(test::mismatches(first, test::everywhere(0)) == 0);
}

TEST_CASE_TEMPLATE("written fields of different shapes are refused", Backend, ALL_BACKENDS) {
    st::field<double> first({8, 8, 8});
    st::field<double> second({8, 9, 8});
    CHECK_REFUSED(st::run(Backend{}, reaching, a = first, out = second, in = 1),
                  "different shapes: 'a' has 8 points in j");
}

TEST_CASE_TEMPLATE("a written field may not overlap another argument", Backend, ALL_BACKENDS) {
    st::field<double> u({40, 4}, {1, 1});
    CHECK_REFUSED(st::run(Backend{}, copying, out = u, in = u), "'out' is written, and overlaps 'in'");
    CHECK_REFUSED(st::run(Backend{}, reaching, out = u, a = u, in = 0), "'a' is written, and overlaps 'out'");

    const auto left = u.view().window({{}, {20, 4}});
    const auto right = u.view().window({{20}, {20, 4}});
    CHECK_REFUSED(st::run(Backend{}, only(smooth{}, out, in), out = left, in = right), "overlaps 'in'");
    CHECK_REFUSED(st::run(Backend{}, copying, out = st::view(u.data(), {4, 4}, {1, 3, 0}), in = 1),
                  "its strides make different points overlap");
}

TEST_CASE_TEMPLATE("arrays may interleave, and inputs may coincide", Backend, ALL_BACKENDS) {
    std::vector<double> pairs(80, 1);
    const st::view even(pairs.data(), {20, 2}, {2, 40, 0});
    const st::view odd(pairs.data() + 1, {20, 2}, {2, 40, 0});
    st::run(Backend{}, only(add<>{}, out, a, b), out = even, a = odd, b = odd);
    CHECK(test::mismatches(even, test::everywhere(1.5)) == 0);
    CHECK(test::mismatches(odd, test::everywhere(1)) == 0);
}

TEST_CASE_TEMPLATE("memory that the place cannot reach is refused", Backend, ALL_BACKENDS) {
    double element = 0;
    st::field<double> u({1});
    const st::view elsewhere(&element, {1}, st::data_place::device(9));
    CHECK_REFUSED(st::run(Backend{}, copying, out = u, in = elsewhere), "'in' is on device 9, which a back end on");
    if constexpr (!std::is_same_v<Backend, test::openacc>) {
        static_assert(Backend{}.place == st::execution_place::host());
        static_assert(Backend{}.place.affine_data_place() == st::data_place::host());
    }
}

TEST_CASE_TEMPLATE("a column too short for a read of a temporary is refused", Backend, ALL_BACKENDS) {
    constexpr auto program = st::computation(st::forward(stage(copy{}, t, in)),
                                             st::parallel(stage(copy_from<0, 0, 2>{}, out, t).on(first_level)));
    st::field<double> u({4, 4, 2});
    CHECK_REFUSED(st::run(Backend{}, program, out = u, in = 1), "it has a length of 2, but the computation needs 3");
}

TEST_CASE("negative options are refused") {
    st::field<double> u({4});
    CHECK_REFUSED(st::run(st::backend::openmp{.threads = -1}, copying, out = u, in = 1), "cannot be negative");
    CHECK_REFUSED(st::run(st::backend::openmp{.tile = {-8}}, copying, out = u, in = 1), "cannot be negative");
}
