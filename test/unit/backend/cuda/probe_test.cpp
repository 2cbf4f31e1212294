// What nvcc compiles wrongly for a device, or otherwise than for the host, is refused before anything is written.
// Each case runs in a process of its own, under the name before its colon.
#include <array>
#include <stencil/launch.hpp>
#include <stencil/mesh.hpp>

#include "device.hpp"

namespace {

namespace mesh = stencil::mesh;
using st::index_t;
using cuda = st::backend::cuda;

// Only g++ evaluates the standard one at compile time, and so can find a sample safe.
#if defined(__clang__)
using st::sqrt;
#else
using std::sqrt;
#endif

#if defined(__CUDA_ARCH__)
constexpr int side = 1;
#else
constexpr int side = 0;
#endif

constexpr double plain_table[] = {2, 3, 5};
constexpr std::array<double, 3> standard_table{2, 3, 5};
constexpr std::array<int, 3> offsets{-1, 0, 1};

// nvcc makes a trap of the first, and undefined values of the next two.
struct from_plain_table {
    static constexpr double weight(index_t n) { return plain_table[n]; }
};
struct from_standard_table {
    static constexpr double weight(index_t n) { return standard_table[static_cast<std::size_t>(n)]; }
};
constexpr int offset_of(int n) { return offsets[static_cast<std::size_t>(n)]; }

/// The cure.
struct from_local_table {
    STENCIL_FN static double weight(index_t n) {
        constexpr double table[] = {2, 3, 5};
        return table[n];
    }
};

template <class Table>
struct weighted {
    STENCIL_FN void operator()(auto result, auto u) const {
        result() = 0;
        for (int n = 0; n < 3; ++n) result() += Table::weight(n) * u();
    }
};

template <class Table>
struct weighted_in_one_branch {
    STENCIL_FN void operator()(auto result, auto u) const {
        result() = 7;
        for (int n = 0; n < 2; ++n)
            if (u() > 0.5 + n) result() = Table::weight(n + 1) * 2 + 4;
    }
};

template <class Table>
struct without_graph {
    STENCIL_FN void operator()(auto result, auto u) const {
        weighted<Table>{}(result, u);
        for (int n = 0; n < 14; ++n)
            if (u() == -n - 0.5) result() = n;
    }
};

struct moved_by_table {
    STENCIL_FN void operator()(auto result, auto u) const {
        result() = 7;
        for (int n = 0; n < 3; ++n) result() += u(offset_of(n));
    }
};

template <class Table>
struct declared {
    static constexpr st::declaration accessors[] = {{st::intent::out}, {}};
    STENCIL_FN void operator()(auto result, auto u) const { result() = 5 * Table::weight(u() > 0 ? 0 : 1); }
};

/// The table is on one path, which a later compiler replaces with the other.
template <class Table>
struct declared_with_branch {
    static constexpr st::declaration accessors[] = {{st::intent::out}, {}};
    STENCIL_FN void operator()(auto result, auto u) const {
        result() = 10 * sqrt(u());
        if (u() > 30) result() = Table::weight(static_cast<int>(u()) % 3);
    }
};

/// Its result depends on the last bits of the sine.
struct noisy {
    static constexpr st::declaration accessors[] = {{st::intent::out}, {}};
    STENCIL_FN void operator()(auto result, auto u) const {
        const double large = st::sin(u() * 12.9898 + 78.233) * 0x1p52;
        result() = u() == 1 ? 10 : large - 64 * st::floor(large / 64);
    }
};

/// It would never end on a sample that is negative, or not a whole number.
struct counting_down {
    static constexpr st::declaration accessors[] = {{st::intent::out}, {}};
    STENCIL_FN void operator()(auto result, auto u) const {
        result() = 0;
        for (double left = u(); left != 0; left -= 1) result() += 10;
    }
};

template <class Table>
struct condition {
    STENCIL_FN double operator()(auto inner, index_t depth, st::position /*at*/) const {
        return 2 * Table::weight(depth + 1 - (depth > 1 ? depth : 0)) * inner(0);
    }
};

/// Only the host can make one.
struct condition_from_host {
    double value = std::stod("10");
    STENCIL_FN double operator()(auto /*inner*/, index_t /*depth*/, st::position /*at*/) const { return value; }
};

template <class Table>
struct body {
    double* all;
    STENCIL_FN void operator()(auto self) const {
        for (const index_t n : self.share(3)) all[n] = Table::weight(n);
    }
};

struct reads_another_point {
    STENCIL_FN void operator()(auto result, auto u) const { result() = u(side); }
};

struct padded_for_a_device {
    char padding[8 + 8 * side];
    STENCIL_FN void operator()(auto /*self*/) const {}
};

/// Ones, which the host can still read after a fault.
st::field<double> ones() {
    st::field<double> all({40, 3}, {1}, st::data_place::pinned_host());
    test::set(all, test::everywhere(1));
    return all;
}

void check_refused(auto functor, const char* words) {
    auto result = ones();
    const auto source = ones();
    CHECK_REFUSED(st::run(cuda{}, only(functor, out, in), out = result, in = source), words);
    CHECK(test::mismatches(result, test::everywhere(1)) == 0);
}

void check_gives_ten(auto functor) {
    auto result = ones();
    const auto source = ones();
    st::run(cuda{}, only(functor, out, in), out = result, in = source);
    CHECK(test::mismatches(result, test::everywhere(10)) == 0);
}

template <class Functor>
double after_mesh_loop() {
    const mesh::set cells("cells", 5);
    mesh::data<double> result(cells, st::data_place::pinned_host()), source(cells, st::data_place::pinned_host());
    source(4) = 1;
    mesh::for_each(cuda{}, cells, Functor{}, mesh::read_write(result), mesh::read(source));
    return result(4);
}

template <class Condition>
double after_fill() {
    auto u = ones();
    st::fill_halo(cuda{}, u, st::side::i = Condition{});
    return u(-1, 0);
}

template <class Table>
double after_launch() {
    auto u = ones();
    st::launch(cuda{.asynchronous = true}, {{32}}, body<Table>{u.data()});
    st::execution_place::device(0).wait();
    return 2 * u(2, 0);
}

constexpr const char* cure = "Mark every helper STENCIL_FN";

}  // namespace

TEST_CASE("cured: a helper that is marked, with a table of its own, works everywhere") {
    check_gives_ten(without_graph<from_local_table>{});
    check_gives_ten(declared<from_local_table>{});
    check_gives_ten(declared_with_branch<from_local_table>{});
    check_gives_ten(noisy{});
    check_gives_ten(counting_down{});
    CHECK(after_mesh_loop<without_graph<from_local_table>>() == 10);
    CHECK(after_fill<condition<from_local_table>>() == 10);
    CHECK(after_fill<condition_from_host>() == 10);
    CHECK(after_launch<from_local_table>() == 10);
}

TEST_CASE("plan: a functor that has other accesses on a device is refused, each time") {
    for (int time = 0; time < 2; ++time) check_refused(reads_another_point{}, "another plan on the device");
    auto next = ones(), now = ones();
    CHECK_REFUSED(st::iterate(cuda{}, only(reads_another_point{}, out, in), 2, out = next, in = now,
                              st::boundary_conditions(in, st::side::i = st::boundary::constant(9))),
                  "another plan on the device");
    CHECK(now(-1, 0) == 1);
    CHECK_REFUSED(st::launch(cuda{}, {{1}}, padded_for_a_device{}), "another plan on the device");
}

TEST_CASE("graph: a functor with a graph is not called on the device, so any table will do") {
    check_gives_ten(weighted<from_plain_table>{});
    check_gives_ten(weighted<from_standard_table>{});
    check_gives_ten(weighted_in_one_branch<from_plain_table>{});
    check_gives_ten(moved_by_table{});
    CHECK(after_mesh_loop<weighted<from_standard_table>>() == 10);
}
TEST_CASE("plain: a table that becomes a trap") { check_refused(without_graph<from_plain_table>{}, cure); }
TEST_CASE("standard: a table that becomes undefined") {
    check_refused(without_graph<from_standard_table>{}, "without_graph<");
}
TEST_CASE("plain_declared: declared accessors") { check_refused(declared<from_plain_table>{}, cure); }
TEST_CASE("standard_declared: declared accessors") { check_refused(declared<from_standard_table>{}, cure); }
TEST_CASE("declared_branch: on one path") { check_refused(declared_with_branch<from_plain_table>{}, cure); }
TEST_CASE("plain_mesh: a loop over a mesh") { CHECK_REFUSED(after_mesh_loop<without_graph<from_plain_table>>(), cure); }
TEST_CASE("standard_mesh: a loop over a mesh") {
    CHECK_REFUSED(after_mesh_loop<without_graph<from_standard_table>>(), cure);
}
TEST_CASE("plain_condition: a boundary condition") { CHECK_REFUSED(after_fill<condition<from_plain_table>>(), cure); }
TEST_CASE("standard_condition: a boundary condition") {
    CHECK_REFUSED(after_fill<condition<from_standard_table>>(), cure);
}
TEST_CASE("plain_launch: a launch") { CHECK_REFUSED(after_launch<from_plain_table>(), "STENCIL_FN"); }
TEST_CASE("standard_launch: a launch") { CHECK_REFUSED(after_launch<from_standard_table>(), "STENCIL_FN"); }
