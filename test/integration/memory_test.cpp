// What a run allocates.
#include <thread>

#include "support/heap.hpp"
#include "support/helpers.hpp"
#include "weather.hpp"

namespace {

using test::heap::allocated;

struct model {
    st::field<double> u, result;

    explicit model(st::shape size) : u(size, {2, 2, 0}), result(size) {}

    /// Returns the bytes that the calls allocated.
    std::size_t step(auto backend, int calls) {
        using namespace weather;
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
    using namespace weather;
    st::field<double> u({256, 256, 16}, {2, 2}), other = u;
    for (const int block : {1, 4}) {
        const std::size_t before = allocated;
        st::iterate(st::backend::openmp{.threads = 2}, diffusion, 5, st::rotate(out, in), out = other, in = u,
                    coeff = 0.025, st::hint::time_blocks{block});
        CHECK(allocated - before < 100'000);
    }
}
