// What a run allocates.
#include <stencil/distributed.hpp>
#include <thread>

#include "support/heap.hpp"
#include "support/helpers.hpp"
#include "support/vocabulary.hpp"
#include "weather.hpp"

namespace {

using test::heap::allocated;

struct model {
    st::field<double> u, result;

    explicit model(st::shape size) : u(size, {2, 2, 0}), result(size) {}

    /// Returns the bytes that the calls allocated.
    std::size_t step(auto backend, int calls) {
        using weather::out, weather::in, weather::coeff, weather::tendency, weather::state, weather::wind,
            weather::start, weather::slow, weather::rate, weather::diffusion, weather::advection;
        const std::size_t before = allocated;
        for (int n = 0; n < calls; ++n) {
            st::run(backend, diffusion, out = result, in = u, coeff = 0.025);
            st::run(backend, advection, tendency = result, state = u, wind = u, start = u, slow = u, rate = 3);
        }
        return allocated - before;
    }
};

}  // namespace

TEST_CASE_TEMPLATE("nothing is allocated after the first call", Backend, ALL_BACKENDS) {
    model tiny({4, 4, 4});
    tiny.step(Backend{}, 1);
    CHECK(tiny.step(Backend{}, 100'000) == 0);

    const std::size_t before = allocated;
    model larger({100, 90, 30});
    REQUIRE(allocated > before);
    larger.step(Backend{}, 1);
    CHECK(larger.step(Backend{}, 3) == 0);
}

TEST_CASE("a step of a sequence allocates nothing, on one place or in parts") {
    const auto check = [](auto u) {
        auto v = u;
        double sum = 0;
        const auto bytes_for = [&](st::index_t steps) {
            const std::size_t before = allocated;
            const auto step = st::sequence(st::boundary_conditions(a, st::side::all = st::boundary::mirror),
                                           only(smooth{}, b, a), st::inject(b, {{2.5, 4.5}}, std::vector(50, 1.0)),
                                           in_parallel(st::stage(copy{}, a, b), st::stage(smooth{}, c, a)));
            st::iterate(st::backend::openmp{}, step, steps, a = u, b = v, c = st::exact_sum_into(sum));
            return allocated - before;
        };
        bytes_for(1);
        CHECK(bytes_for(50) == bytes_for(2));
    };
    check(st::field<double>({9, 9}, {1, 1}));
    check(st::distributed_field<double>({st::place_grid::repeat({}, 3), {9, 9}}, {1, 1}));
}

TEST_CASE("the scratch of the weather kernels does not grow with the plane") {
    const auto scratch_for = [](st::shape size) {
        st::index_t bytes = 0;
        std::thread([&] {
            model(size).step(st::backend::openmp{.threads = 2}, 1);
            bytes = st::detail::scratch_block().size();
        }).join();
        return bytes;
    };
    const st::index_t limit = 2 * st::detail::host_caches().own;
    CHECK(scratch_for({256, 128, 80}) <= limit);
    CHECK(scratch_for({1024, 512, 80}) <= limit);
}

TEST_CASE("steps take no memory of a field's size, blocked or not") {
    using weather::out, weather::in, weather::coeff, weather::diffusion;
    st::field<double> u({256, 256, 16}, {2, 2}), other = u;
    for (const int block : {1, 4}) {
        const std::size_t before = allocated;
        st::iterate(st::backend::openmp{.threads = 2}, diffusion, 5, st::rotate(out, in), out = other, in = u,
                    coeff = 0.025, st::hint::time_blocks{block});
        CHECK(allocated - before < 100'000);
    }
}

TEST_CASE("the adjoint of many steps keeps within its budget, and uses most of it") {
    using weather::out, weather::in, weather::coeff, weather::diffusion;
    st::field<double> u = test::random_field({96, 64, 8}, {2, 2}, 1), other = u, seed = u;
    const auto differentiate = [&](st::index_t budget) {
        st::iterate_adjoint(st::backend::openmp{.threads = 2}, diffusion, 40, st::memory_budget{budget},
                            st::rotate(out, in), out = other, in = u, coeff = 0.025, st::d(in) = seed);
    };
    differentiate(3'000'000);  // The threads get their scratch.
    for (const st::index_t budget : {3'000'000, 5'000'000, 12'000'000}) {
        const std::ptrdiff_t before = test::heap::peak = test::heap::held.load();
        differentiate(budget);
        CHECK(test::heap::peak - before <= budget);
        CHECK(test::heap::peak - before > budget / 2);
        CHECK(test::heap::held == before);
    }
}
