#include <weather.hpp>

#include "places.hpp"

namespace {

using st::index_t;
using test::differences, test::on_places, test::random_field, test::spread;
using field = st::distributed_field<double>;

constexpr st::backend::openmp cpu{};

struct radius_4 {
    STENCIL_FN void operator()(auto to, auto from) const {
        to() = from(4, 0) + 2 * from(-4, 3) + 3 * from(1, -4) + 4 * from(4, 4) + 5 * from(-4, -4);
    }
};

TEST_CASE("a radius of 4 on 10 x 10 reaches across several parts") {
    on_places({1, 2, 3, 4, 5, 6, 7, 8, 9}, {10, 10}, {}, [](const st::composite_place& place) {
        const auto source = random_field({10, 10}, {4, 4}, 1);
        st::field<double> right({10, 10});
        field result(place);
        st::run(cpu, only(radius_4{}, out, in), out = right, in = source);
        st::run(cpu, only(radius_4{}, out, in), out = result, in = spread(place, source));
        CHECK(differences(result, right) == 0);
    });
}

struct add_one {
    STENCIL_FN void operator()(auto to, auto zeros) const { to() += 1 + zeros(1, 1, 1) + zeros(-1, -1, -1); }
};

TEST_CASE("each point is computed once, with overlap or without") {
    for (const st::exchange_mode mode : test::all_modes)
        on_places({1, 2, 4, 6}, {12, 12, 12}, {.places = {0, 0, 0}, .mode = mode},
                  [](const st::composite_place& place) {
                      field ones(place), zeros(place, {1, 1, 1});
                      st::run(cpu, only(add_one{}, out, in), st::domain{{2, 2, 2}, {8, 8, 8}}, out = ones, in = zeros);
                      const auto inside = [](index_t n) { return n >= 2 && n < 10; };
                      CHECK(test::mismatches(ones.gathered(), [&](index_t i, index_t j, index_t k) {
                                return inside(i) && inside(j) && inside(k) ? 1 : 0;
                            }) == 0);
                  });
}

TEST_CASE("a large halo arrives whole, and a sum is the same twice") {
    constexpr auto shift = in_parallel(st::stage(copy_from<0, 2>{}, out, in), st::stage(copy{}, a, out));
    const st::shape size{1001, 6, 301};
    on_places(
        {2}, size, {.places = {1, 2, 1}, .mode = st::exchange_mode::overlapped}, [&](const st::composite_place& place) {
            const auto noise = [](index_t i, index_t j, index_t k) { return j < 6 ? test::noise(1, i, j, k) : 0; };
            field source(place, {0, 2}), result(place);
            source.generate(noise);
            double sums[2]{};
            for (double& sum : sums) st::run(cpu, shift, out = result, in = source, a = st::sum_into(sum));
            CHECK(test::all_traffic(place) == st::traffic{1, index_t{602'602} * 8});
            CHECK(test::mismatches(result.gathered(),
                                   [&](index_t i, index_t j, index_t k) { return noise(i, j + 2, k); }) == 0);
            CHECK(sums[0] == sums[1]);
            CHECK(sums[0] != 0);
        });
}

TEST_CASE("reductions of floats and integers keep their precision and their earlier value") {
    on_places({1, 6}, {4, 1, 3}, {}, [](const st::composite_place& place) {
        st::distributed_field<float> values(place);
        values.generate([](index_t i, index_t, index_t k) { return k > 0 ? 1 : i == 0 ? 1e9 : i == 3 ? -1e9 : 0; });
        float sum = 2;
        short least = 7;
        st::run(cpu, in_parallel(st::stage(copy{}, a, in), st::stage(copy{}, b, st::position_i)), in = values,
                a = st::sum_into(sum), b = st::min_into(least));
        CHECK(sum == 10);
        CHECK(least == 0);
    });
}

struct weighted {
    STENCIL_FN void operator()(auto to, auto from, auto weight) const {
        to() = weight(0, 1) * from(0, 1) + weight(0, -1) * from(0, -1);
    }
};

TEST_CASE("a constant coefficient is sent once in 100 steps, in the message of the other field") {
    on_places({2}, {10, 8, 3}, {.places = {1, 2, 1}}, [](const st::composite_place& place) {
        field now(place, {0, 1}), next = now, weight = now;
        for (int step = 0; step < 100; ++step) {
            st::run(cpu, only(weighted{}, out, in, c), out = next, in = now, c = weight);
            swap(now, next);
        }
        constexpr index_t row = index_t{10} * 3 * 8;
        CHECK(test::all_traffic(place) == st::traffic{200, 202 * row});
    });
}

TEST_CASE("only the sides and corners that are read are sent") {
    on_places({4}, {8, 8}, {.places = {2, 2, 1}}, [](const st::composite_place& place) {
        const auto sent_by = [&](auto computation) {
            field source(place, {3, 3}), result(place);
            const st::traffic before = test::all_traffic(place);
            st::run(cpu, computation, out = result, in = source);
            const st::traffic after = test::all_traffic(place);
            return st::traffic{after.messages - before.messages, (after.bytes - before.bytes) / 8};
        };
        CHECK(sent_by(only(copy{}, out, in)) == st::traffic{0, 0});
        CHECK(sent_by(only(copy_from<0, 2>{}, out, in)) == st::traffic{2, 16});
        CHECK(sent_by(only(smooth{}, out, in)) == st::traffic{8, 32});
        // Faces of depth 2, and corners of one point, of which 8 lie beyond the domain.
        CHECK(sent_by(in_parallel(st::stage(smooth{}, t, in), st::stage(smooth{}, out, t))) ==
              st::traffic{12, 64 + 4 + 8});
    });
}

TEST_CASE("any write makes the halos stale, also one that a single rank knows of") {
    on_places({2, 3}, {2, 6}, {.places = {1, 0, 1}}, [](const st::composite_place& place) {
        field source(place, {0, 3}), result(place);
        const auto seen = [&] {
            st::run(cpu, only(copy_from<0, 3>{}, out, in), out = result, in = source);
            return result.gathered(st::every_rank)(1, 1);
        };
        CHECK(seen() == 0);
        double* const kept = source.owns({1, 4}) ? &source(1, 4) : nullptr;
        if (kept != nullptr) *kept = 1;
        CHECK(seen() == 1);
        if (kept != nullptr) {
            *kept = 2;
            source.invalidate_halos();
        }
        CHECK(seen() == 2);
        source.for_each_part([](st::view<double> own, const st::part&) { own(1, 0) = own(1, 1) = 3; });
        CHECK(seen() == 3);
        st::run(cpu, only(increment{}, out), out = source);
        CHECK(seen() == 4);
        source.generate([](index_t, index_t, index_t) { return 5; });
        CHECK(seen() == 5);
        source.scatter(result.gathered());
        CHECK(seen() == 0);
    });
}

TEST_CASE_TEMPLATE("a field that is written and then read at an offset is exchanged in between", Backend,
                   st::backend::reference, st::backend::openmp) {
    for (const st::partitioner& partitioner : {st::partitioners::blocked(), st::partitioners::tiled({3, 2})})
        on_places({1, 2, 6}, {11, 7, 4}, {{0, 0, 1}, partitioner, st::axes::none, st::exchange_mode::overlapped},
                  [](const st::composite_place& place) { test::check_rewriting(Backend{}, place); });
}

TEST_CASE("a periodic place gives what periodic halos give, with whole arrays among the inputs") {
    const st::shape size{70, 40, 2};
    for (const st::exchange_mode mode : test::all_modes)
        on_places({1, 2, 4, 6}, size, {.periodic = st::axes::ij, .mode = mode}, [&](const st::composite_place& place) {
            using namespace weather;
            auto now = random_field(size, {2, 2}, 1), next = now;
            const auto weight = random_field(size, {}, 2);
            field now_parts = spread(place, now), next_parts = now_parts;
            for (int step = 0; step < 3; ++step) {
                st::fill_halo(cpu, now, st::side::all = st::boundary::periodic);
                st::run(cpu, diffusion, weather::out = next, weather::in = now, coeff = weight);
                st::run(cpu, diffusion, weather::out = next_parts, weather::in = now_parts, coeff = weight);
                swap(now, next);
                swap(now_parts, next_parts);
            }
            CHECK(differences(now_parts, now) == 0);
        });
}

TEST_CASE("the items of lists share their messages, and are exchanged in between") {
    constexpr auto twice = in_parallel(st::stage(smooth{}, a, in), st::stage(smooth{}, out, a));
    on_places({2}, {9, 8, 2}, {.places = {1, 2, 1}}, [&](const st::composite_place& place) {
        std::vector<st::field<double>> sources, middles, rights;
        std::vector<field> source_parts, middle_parts, results;
        for (std::size_t n = 0; n < 3; ++n) {
            source_parts.push_back(spread(place, sources.emplace_back(random_field(place.size(), {1, 1}, n))));
            middle_parts.push_back(spread(place, middles.emplace_back(place.size(), st::halo{1, 1})));
            results.push_back(spread(place, rights.emplace_back(place.size())));
        }
        st::run(cpu, twice, out = rights, a = middles, in = sources);
        st::run(cpu, only(smooth{}, out, in), out = results, in = source_parts);
        CHECK(test::all_traffic(place).messages == 2);
        CHECK(test::mismatches(results[2].gathered(), middles[2], 1e-12) == 0);
        st::run(cpu, twice, out = results, a = middle_parts, in = source_parts);
        CHECK(test::all_traffic(place).messages == 2 + 3 * 2);
        for (std::size_t n = 0; n < 3; ++n) CHECK(differences(results[n], rights[n]) == 0);
        results.pop_back();
        CHECK_REFUSED(st::run(cpu, only(smooth{}, out, in), out = results, in = source_parts), "differ in length");
    });
}

TEST_CASE("a run is refused on every rank, with nothing written") {
    constexpr auto smoothing = only(smooth{}, out, in);
    on_places({2, 6}, {2, 2, 4}, {.places = {0, 0, 2}}, [&](const st::composite_place& place) {
        field source(place, {1, 1}), thin(place), result(place), nowhere;
        source.fill(1);
        st::field<double> whole({2, 2, 4}, {1, 1}), small({2, 2, 3}, {1, 1});
        const field elsewhere(st::composite_place({st::execution_place::host()}, place.size()), {1, 1});
        CHECK_REFUSED(st::run(cpu, smoothing, out = result, in = thin), "'in' needs a halo of 1");
        CHECK_REFUSED(st::run(cpu, smoothing, out = source, in = source), "overlaps");
        CHECK_REFUSED(st::run(cpu, only(copy_from<0, 1>{}, out, in), out = source, in = source), "overlaps");
        CHECK_REFUSED(st::run(cpu, smoothing, out = whole, in = source), "'out' is written, but is not distributed");
        CHECK_REFUSED(st::run(cpu, smoothing, out = result, in = small), "'in' is too small in k: it has a size of 3");
        CHECK_REFUSED(st::run(cpu, smoothing, out = result, in = nowhere), "has no place");
        CHECK_REFUSED(st::run(cpu, smoothing, out = result, in = elsewhere), "'in' is on another composite place");
        CHECK_REFUSED(st::run(cpu, smoothing, st::domain{{1}, {2}}, out = result, in = source),
                      "leave a composite place");
        CHECK_REFUSED(st::run(cpu, smoothing, st::part{}, out = result, in = source), "Leave out the stencil::part");
        CHECK_REFUSED(st::run(cpu, st::computation(st::forward(st::stage(copy{}, out, in))), out = result, in = source),
                      "is cut or periodic in k");
        st::distributed_field<double, st::axes::ij> plane(place);
        CHECK_REFUSED(st::run(cpu, only(increment{}, out), out = plane), "has no axis k");
        CHECK_REFUSED(plane(0, 0), "several parts have each point");
        CHECK(test::mismatches(result.gathered(), test::everywhere(0)) == 0);
    });
}

TEST_CASE("a whole input gives the length of an axis that the written field lacks") {
    constexpr auto summing = st::computation(st::forward(st::stage(add<>{}, out, in, out)));
    st::field<double, st::axes::k> profile({3});
    profile.fill(2);
    for (const index_t levels : {1, 3, 5})
        on_places({2}, {4, 4, levels}, {}, [&](const st::composite_place& place) {
            st::distributed_field<double, st::axes::ij> total(place);
            const auto run = [&] { st::run(cpu, summing, out = total, in = profile); };
            if (levels == 1) CHECK_REFUSED(run(), "3 points from k = 0, which leave a composite place of 1");
            if (levels > 1) run();
            CHECK(test::mismatches(total.gathered(), test::everywhere(levels == 1 ? 0 : 3)) == 0);
        });
}

struct lookup {
    STENCIL_FN void operator()(auto to, auto from, auto index) const { to() = from(0, 0, st::level(index())); }
};

TEST_CASE("a part that fails between two exchanges leaves no other waiting") {
    constexpr auto failing = in_parallel(st::stage(lookup{}, a, in, c), st::stage(smooth{}, out, a));
    on_places({1, 4}, {6, 6, 2}, {}, [&](const st::composite_place& place) {
        field source(place), middle(place, {1, 1}), result(place);
        st::distributed_field<int> levels(place);
        levels.generate([](index_t i, index_t j, index_t) { return i == 5 && j == 5 ? 9 : 0; });
        CHECK_REFUSED(st::run(st::backend::reference{}, failing, out = result, a = middle, in = source, c = levels),
                      "asks for level 9 of 'in'");
    });
}

}  // namespace
