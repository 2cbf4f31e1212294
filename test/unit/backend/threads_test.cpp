// Sharing out the work, and calls from the caller's own threads.
#include <omp.h>

#include <stencil/backend/openmp/tiling.hpp>
#include <thread>
#include <vector>

#include "support/helpers.hpp"
#include "support/vocabulary.hpp"
#include "weather.hpp"

namespace {

using st::index_t;

/// It needs scratch and a barrier. Returns the number of wrong points.
index_t smooth_in_place(std::size_t seed) {
    constexpr auto program = in_parallel(st::stage(copy{}, t, a), st::stage(smooth{}, a, t));
    auto u = test::random_field({60 + static_cast<index_t>(seed), 50, 9}, {1, 1}, seed);
    auto right = u;
    for (std::size_t n = 0; n < 5 + seed; ++n) {
        st::run(st::backend::openmp{.threads = 2}, program, a = u);
        st::run(st::backend::reference{}, program, a = right);
    }
    return test::mismatches(u, right, 1e-13);
}

template <class Computation>
st::detail::tiling tiles_for(Computation /*computation*/, st::shape size, int threads) {
    using namespace st::detail;
    const plan& p = planned<typename Computation::lowered, executor<st::backend::openmp>>::value;
    std::vector<bound_slot> slots;
    for (const slot_info& slot : p.code.slots)
        slots.push_back(slot.temporary ? bound_slot{"", bound_temporary{8}}
                                       : bound_slot{"", bound_array{{.steps = {8}}, 8, st::axes::ijk}});
    return tiler(p, p.kernels[0], {size, {slots.data(), p.slots.size}, nullptr}, size, 8).choose({0, 0, 0}, threads);
}

}  // namespace

TEST_CASE("several threads may call run at once") {
    std::vector<index_t> wrong(4, -1);
    std::vector<std::thread> callers;
    callers.reserve(wrong.size());
    for (std::size_t n = 0; n < wrong.size(); ++n) callers.emplace_back([&wrong, n] { wrong[n] = smooth_in_place(n); });
    for (std::thread& caller : callers) caller.join();
    CHECK(wrong == std::vector<index_t>(4, 0));
}

TEST_CASE("a deep stencil keeps whole rows if a fast last cache holds its planes" *
          doctest::skip(st::detail::isa::last_cache_is_slow() || st::detail::cache_share(2) < 3.5e6)) {
    constexpr auto deep = only([](auto result, auto u) { result() = u(4, 4, 4) + u(-4, -4, -4); }, out, in);
    CHECK(tiles_for(deep, {384, 384, 384}, 2).tile == st::shape{384, 96, 384});
}

TEST_CASE("run may be called after the thread's scratch is freed") {
    index_t wrong = -1;
    std::thread([&wrong] {
        struct last_words {
            index_t* result;
            ~last_words() {  // NOLINT(bugprone-exception-escape)
                *result = smooth_in_place(0);
                delete &st::detail::scratch_block();  // At the end of a program, this one is left to the system.
            }
        };
        static thread_local const last_words older_than_the_scratch{&wrong};
        smooth_in_place(1);
    }).join();
    CHECK(wrong == 0);
}

TEST_CASE("run may be called inside a parallel region, nested or not") {
    for (const int levels : {2, 1}) {
        omp_set_max_active_levels(levels);
        std::vector<index_t> wrong(3, -1);
#pragma omp parallel for num_threads(2)
        for (std::size_t n = 0; n < 3; ++n) wrong[n] = smooth_in_place(n);
        CHECK(wrong == std::vector<index_t>(3, 0));
    }
}

TEST_CASE("the work divides evenly when any axis is 1") {
    const auto check = [](auto computation, st::shape size) {
        for (const int threads : {2, 3, 8}) {
            INFO(size.i, " x ", size.j, " x ", size.k, " on ", threads);
            const auto tiles = tiles_for(computation, size, threads);
            const index_t busiest =
                (tiles.total() + threads - 1) / threads * tiles.tile.i * tiles.tile.j * tiles.tile.k;
            CHECK(busiest * threads <= size.i * size.j * size.k * 6 / 5);
        }
    };
    for (const st::shape size :
         {st::shape{1, 1000, 80}, {1000, 1, 80}, {1000, 1000, 1}, {100000, 1, 1}, {1, 100000, 1}, {1, 1, 100000}}) {
        check(weather::diffusion, size);
        if (size.i * size.j > 1) check(weather::advection, size);
    }
}

// It shows that ThreadSanitizer sees the library's threads.
TEST_CASE("a condition that races on purpose" * doctest::skip()) {
    st::field<double> u({4, 4000}, {1});
    index_t calls = 0;
    st::fill_halo(
        st::backend::openmp{.threads = 2}, u, st::side::i = [&calls](auto, index_t, st::position) { return ++calls; });
    CHECK(calls > 0);
}
