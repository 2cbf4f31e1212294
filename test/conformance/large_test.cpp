// Needs 9 GB of memory.
#include <cstdint>

#include "support/helpers.hpp"
#include "support/vocabulary.hpp"

TEST_CASE_TEMPLATE("a field of more than 2^31 bytes", Backend, ALL_BACKENDS) {
    constexpr st::index_t n = 1291;
    st::field<std::int8_t> u({n, n, n});
    u(n - 1, n - 1, n - 1) = 7;
    st::field<std::int8_t> v = u;
    CHECK(v(n - 1, n - 1, n - 1) == 7);

    u(n - 1, n - 1, n - 1) = 9;
    u(0, 0, n - 1) = 3;
    st::run(Backend{}, only(copy{}, out, in), out = v, in = u);
    CHECK(v(n - 1, n - 1, n - 1) == 9);
    CHECK(v(n - 2, n - 1, n - 1) == 0);
    CHECK(v(0, 0, n - 1) == 3);
}
