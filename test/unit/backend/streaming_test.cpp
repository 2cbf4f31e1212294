// Long rows whose stores bypass the cache: whole lines, ragged ends, and bands of rows.
#include <algorithm>
#include <vector>

#include "support/helpers.hpp"
#include "support/vocabulary.hpp"

namespace {

using st::index_t;

struct two_outputs {
    STENCIL_FN void operator()(auto first, auto second, auto u) const {
        first() = u() + 1;
        second() = u() * 2;
    }
};

/// Only processors with a slow last cache take rows in bands.
void on_both_kinds_of_processor(auto action) {
    bool& slow = st::detail::isa::last_cache_is_slow();
    for (int turn = 0; turn < 2; ++turn) {
        slow = !slow;
        INFO("slow last cache: ", slow);
        action();
    }
}

/// Calls `action(result, u)` with results at every distance from a cache line, in rows with and without padding.
/// All else in the result's memory must be left alone.
template <class T>
void on_long_rows(auto action) {
    constexpr T unused = 7777;
    for (index_t shift = 0; shift < 16; ++shift)
        for (const index_t row : {576, 563}) {
            const st::shape size{520 + 2 * shift + shift % 2, 1 + shift % 11, 2};
            std::vector<T> memory(static_cast<std::size_t>(shift + row * size.j * size.k), unused);
            const st::view result(memory.data() + shift, size, {1, row, row * size.j});
            INFO("shift ", shift, ", row ", row);
            const auto u = test::random_field<T>(size, {2, 2}, 1);
            on_both_kinds_of_processor([&] {
                std::ranges::fill(memory, unused);
                action(result, u);
                CHECK(std::ranges::count(memory, unused) == std::ssize(memory) - size.i * size.j * size.k);
            });
        }
}

constexpr st::backend::openmp streaming{.threads = 1, .streaming = st::streaming::on};

template <class T>
void matches_reference(auto program) {
    on_long_rows<T>([&](const st::view<T>& result, const st::field<T>& u) {
        st::field<T> right(u.size());
        st::run(streaming, program, out = result, in = u);
        st::run(st::backend::reference{}, program, out = right, in = u);
        CHECK(test::mismatches(result, right, 1e-5) == 0);
    });
}

template <char Letter, int N>
constexpr st::arg<st::detail::name<3>({Letter, static_cast<char>('a' + N), 0})> numbered{};

}  // namespace

TEST_CASE_TEMPLATE("views of every second element leave those between alone", T, double, float, short) {
    for (const index_t length : {15, 16, 33, 70}) {
        const st::shape size{length, 3, 2};
        // It ends with the last element of the view that is written.
        std::vector<T> memory(static_cast<std::size_t>(12 * length));
        for (std::size_t n = 0; n < memory.size(); ++n) memory[n] = static_cast<T>(n);
        std::vector<T> right = memory;
        for (std::size_t n = 0; n < right.size(); n += 2) right[n + 1] = right[n];
        const st::strides steps{2, 2 * length, 6 * length};
        st::run(st::backend::openmp{}, only(copy{}, out, in), out = st::view(memory.data() + 1, size, steps),
                in = st::view(memory.data(), size, steps));
        CHECK(memory == right);
    }
}

TEST_CASE_TEMPLATE("views that fill each other's gaps are copied together", T, double, float, short) {
    constexpr auto program = in_parallel(st::stage(copy{}, a, in), st::stage(copy{}, b, c));
    for (const index_t length : {15, 16, 33, 70}) {
        const st::shape size{length, 3, 2};
        std::vector<T> from(static_cast<std::size_t>(12 * length)), to = from, right = from;
        for (std::size_t n = 0; n < from.size(); ++n) from[n] = right[n ^ 1] = static_cast<T>(n);
        const auto part = [&](std::vector<T>& all, int first) {
            return st::view(all.data() + first, size, {2, 2 * length, 6 * length});
        };
        st::run(st::backend::openmp{}, program, a = part(to, 1), b = part(to, 0), in = part(from, 0),
                c = part(from, 1));
        CHECK(to == right);
    }
}

TEST_CASE("pairs of views take turns, however many there are, and one may be left over") {
    const st::shape size{21, 3, 2};
    // View n has its points at 2 i + n % 2 + 42 (n / 2). There is no twelfth.
    std::vector<double> from(std::size_t{21} * 12 * 6), to = from, right = from;
    for (std::size_t n = 0; n < from.size(); ++n) {
        from[n] = static_cast<double>(n);
        if (n % 252 < 210 || n % 2 == 0) right[n] = from[n];
    }
    const auto part = [&](std::vector<double>& all, index_t n) {
        return st::view(all.data() + n % 2 + n / 2 * 42, size, {2, 252, 756});
    };
    [&]<int... N>(std::integer_sequence<int, N...>) {
        st::run(st::backend::openmp{.tile = {0, 2, 0}},
                in_parallel(st::stage(copy{}, numbered<'a', N>, numbered<'b', N>)...),
                (numbered<'a', N> = part(to, N))..., (numbered<'b', N> = part(from, N))...);
    }(std::make_integer_sequence<int, 11>{});
    CHECK(to == right);
}

TEST_CASE("a light stencil streams long rows") { matches_reference<float>(only(smooth{}, out, in)); }

TEST_CASE("two rows at once stream") {
    matches_reference<double>(in_parallel(st::stage(smooth{}, t, in), st::stage(smooth{}, out, t)));
}

TEST_CASE("outputs of different widths stream together") {
    on_long_rows<double>([](const st::view<double>& result, const st::field<double>& u) {
        st::field<float> narrow(u.size());
        st::run(streaming, only(two_outputs{}, a, out, in), a = narrow, out = result, in = u);
        CHECK(test::mismatches(narrow, [&](auto... at) { return u(at...) + 1; }, 1e-6) == 0);
        CHECK(test::mismatches(result, [&](auto... at) { return u(at...) * 2; }) == 0);
    });
}

TEST_CASE("a sum takes each point once, with or without bands") {
    for (const st::shape size : {st::shape{8, 1, 2}, {67, 7, 3}, {129, 9, 2}, {200, 17, 1}, {521, 35, 2}}) {
        const auto u = test::random_field<double>(size, {2, 2}, 1);
        double right = 0;
        st::run(st::backend::reference{}, only(smooth{}, out, in), out = st::sum_into(right), in = u);
        on_both_kinds_of_processor([&] {
            double sum = 0;
            st::run(streaming, only(smooth{}, out, in), out = st::sum_into(sum), in = u);
            CHECK(sum == doctest::Approx(right).epsilon(1e-11));
        });
    }
}
