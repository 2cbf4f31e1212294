// The tiles of a kernel that passes temporaries, and what `describe` says of a run.
#include <cstdio>
#include <random>
#include <string>
#include <thread>

#include "support/helpers.hpp"
#include "support/vocabulary.hpp"

namespace {

using st::index_t;

struct star {
    STENCIL_FN void operator()(auto result, auto u) const { result() = 0.125 * st::laplacian<4>(u); }
};

/// Takes each component from a level of its own, and adds its value on this level if it `Returns`.
template <bool Returns>
struct pull {
    STENCIL_FN void operator()(auto result, auto u) const {
        for (int n = 0; n < 8; ++n) {
            result[n]() = u[n](0, 0, n % 3 - 1);
            if constexpr (Returns) result[n]() += u[n]();
        }
    }
};

constexpr auto nested = in_parallel(st::stage(star{}, s, in), st::stage(star{}, t, s), st::stage(star{}, out, t));

/// A domain of any size, which costs no memory as nothing runs on it.
std::string words_for(const st::backend::openmp& options, st::shape size) {
    static double nothing = 0;
    return st::describe(options, nested, out = st::view(&nothing, size), in = 1.0);
}

st::shape tile_in(const std::string& words) {
    st::shape tile{};
    const char* const text = words.c_str() + words.rfind(" of ", words.find(" x ", words.find("  kernel 1: ")));
    REQUIRE(std::sscanf(text, " of %td x %td x %td", &tile.i, &tile.j, &tile.k) == 3);  // NOLINT(cert-err34-c)
    return tile;
}

}  // namespace

TEST_CASE("the tiles of nested stencils overlap little, and their scratch does not grow with the domain") {
    for (const st::shape size : {st::shape{256, 256, 256}, {4096, 4096, 512}, {40, 9000, 300}}) {
        const std::string words = words_for({.threads = 2}, size);
        INFO(words);
        CHECK(words == says("least estimated time"));
        const st::shape tile = tile_in(words);
        CHECK(tile.i >= std::min<index_t>(size.i, 32));
        CHECK(tile.j >= 8);
        CHECK(tile.i * tile.j * tile.k < 1'000'000);
    }
}

TEST_CASE("a tile holds planes only of the components that are read on several levels") {
    st::field<double[8]> u({128, 512, 4}, {0, 0, 1}), v(u.size());
    const auto tile_for = [&](auto functor) {
        return tile_in(st::describe(st::backend::openmp{.threads = 1}, only(functor, out, in), out = v, in = u));
    };
    CHECK(tile_for(pull<false>{}) == u.size());
    CHECK(tile_for(pull<true>{}).j < u.size().j);
}

TEST_CASE("the tiles of a call do not depend on the calls before it") {
    for (const st::shape size : {st::shape{200, 256, 256}, {700, 256, 256}})
        for (const int threads : {1, 3, 64}) {
            std::string on_new_thread;
            std::thread([&] { on_new_thread = words_for({.threads = threads}, size); }).join();
            for (int turn = 0; turn < 2; ++turn) CHECK(words_for({.threads = threads}, size) == on_new_thread);
        }
}

TEST_CASE("describe gives the threads and tiles of a run, or why there is none") {
    CHECK(words_for({.threads = 3, .tile = {64, 16, 4}}, {128, 32, 8}) == says("on 128 x 32 x 8 points: 3 threads"));
    CHECK(words_for({.tile = {64, 16, 4}}, {128, 32, 8}) ==
          says("kernel 1: 8 tiles of 64 x 16 x 4, with the sizes that the option gives"));
    CHECK(tile_in(words_for({.tile = {0, 24, 0}}, {512, 512, 512})).j == 24);
    CHECK(words_for({}, {4096, 4096, 512}) == says("outputs bypass the cache, as the arrays would fill it"));
    CHECK(tile_in(words_for({}, {4, 4, 4})) == st::shape{4, 4, 4});
    st::field<double> u({8, 8, 8}), v = u;
    CHECK(st::describe(st::backend::openmp{}, nested, out = v, in = u) == says("is refused"));
    CHECK(st::describe(st::backend::openmp{}, only(star{}, out, in), st::domain{{2, 2, 2}, {4, 3, 2}}, out = v,
                       in = u) == says("on 4 x 3 x 2 points"));
}

TEST_CASE("searched tiles give the reference's result on odd domains") {
    std::mt19937 random(1);
    const auto between = [&random](index_t low, index_t high) {
        return std::uniform_int_distribution(low, high)(random);
    };
    for (int turn = 0; turn < 3; ++turn) {
        const st::shape size{between(50, 90), between(40, 70), between(25, 41)};
        const auto u = test::random_field(size, {6, 6, 6}, 1);
        st::field<double> result(size), right(size);
        st::run(st::backend::openmp{.threads = 1 + turn}, nested, out = result, in = u);
        st::run(st::backend::reference{}, nested, out = right, in = u);
        CHECK(test::mismatches(result, right, 1e-13) == 0);
    }
}
