// Math functions of what is the same along a row, whose results a thread keeps.
#include <cmath>

#include "support/helpers.hpp"
#include "support/vocabulary.hpp"

namespace {

using st::index_t;

struct of_three {
    STENCIL_FN void operator()(auto result, auto x, auto y, auto z) const {
        result() = st::exp(x()) + st::pow(y(), z()) + st::sin(z());
        if (y() > 1) result() += st::log(y() - 1) + st::cos(z());
    }
};

struct exponential {
    STENCIL_FN void operator()(auto result, auto x) const { result() = st::exp(x()); }
};

}  // namespace

TEST_CASE_TEMPLATE("numbers and profiles give the bits that full fields do", T, double, float) {
    constexpr auto program = in_parallel(st::stage(of_three{}, t, a, b, c), st::stage(add<0, 1, 1>{}, out, t, t))
                                 .with(st::hint::keep<st::home::inlined>(t));
    constexpr st::shape size{37, 6, 4};
    constexpr st::halo width{0, 1, 1};
    st::field<T, st::axes::j> by_row({size.j}, {1});
    st::field<T, st::axes::k> by_level({size.k}, {1});
    for (index_t j = 0; j <= size.j; ++j) by_row(j) = static_cast<T>(j / 2) * T{0.75};  // NOLINT(*-integer-division)
    for (index_t k = 0; k <= size.k; ++k) by_level(k) = static_cast<T>(k) + T{0.5};
    st::field<T> rows(size, width), levels = rows, same = rows, result(size), right(size);
    test::set(rows, [&](index_t /*i*/, index_t j, index_t /*k*/) { return by_row(j); });
    test::set(levels, [&](index_t /*i*/, index_t /*j*/, index_t k) { return by_level(k); });
    for (const T number : {T{0}, T{0.25}}) {
        same.fill(number);
        st::run(st::backend::openmp{}, program, out = right, a = same, b = rows, c = levels);
        st::run(st::backend::openmp{}, program, out = result, a = number, b = by_row, c = by_level);
        CHECK(test::mismatches(result, right, std::is_same_v<T, float> ? 1e-6 : 0) == 0);
    }
}

TEST_CASE("a result that was flushed to zero is not kept for the next run") {
    st::field<double> result({40, 2});
    st::run(st::backend::openmp{.denormals = st::denormals::flush}, only(exponential{}, out, in), out = result,
            in = -720.0);
    CHECK(result(20, 1) == 0);
    st::run(st::backend::openmp{}, only(exponential{}, out, in), out = result, in = -720.0);
    CHECK(result(20, 1) / std::exp(-720.0) == doctest::Approx(1));
}
