// Too little memory, and absurd sizes: each gives `st::error`, with nothing leaked or half written.
#include <sys/resource.h>

#include <ranges>
#include <stencil/distributed.hpp>
#include <stencil/launch.hpp>
#include <stencil/mesh.hpp>
#include <thread>

#include "support/heap.hpp"
#include "support/helpers.hpp"

namespace {

namespace mesh = st::mesh;
using st::index_t;

struct step_on {
    STENCIL_FN void operator()(auto out, auto in) const { out() = in(1) + 1; }
};
struct add_one {
    STENCIL_FN void operator()(auto u) const { u(0) += 1; }
};
struct add_to_corner {
    STENCIL_FN void operator()(auto a) const { a(0, 1) += 1; }
};

constexpr st::arg<"in"> in{};
constexpr st::arg<"out"> out{};
constexpr st::temporary<"kept"> kept{};
/// It writes `out` before the kernel that needs its stored temporary.
constexpr auto stepping = st::computation(
    st::parallel(st::stage(step_on{}, out, in), st::stage(step_on{}, kept, in), st::stage(step_on{}, in, kept)));
constexpr auto shifting = st::computation(st::parallel(st::stage(step_on{}, out, in)));
constexpr st::backend::openmp cpu{.threads = 2};

/// Runs a program again and again, each time refusing the next of its large blocks. It has a new thread each time, and
/// so new scratch.
void starve(auto program) {
    for (long n = 0;; ++n) {
        CAPTURE(n);
        const std::ptrdiff_t before = test::heap::held;
        std::string fault;
        test::heap::until_failure = n;
        std::thread([&] {
            try {
                fault = test::refusal(program);
            } catch (const std::exception& other) {
                fault = other.what();
            }
        }).join();
        const bool was_refused = test::heap::until_failure.exchange(-1) < 0;
        CHECK(test::heap::held == before);
        // The standard library does without some blocks, as in shrink_to_fit.
        if (fault != "nothing was thrown") CHECK(fault == says("stencil: out of memory"));
        if (was_refused) continue;
        CHECK(fault == "nothing was thrown");
        CHECK(n > 0);
        return;
    }
}

/// The call either throws and leaves `first()` at 0, or changes it.
void all_or_nothing(auto first, auto call) {
    try {
        call();
    } catch (...) {
        CHECK(first() == 0);
        throw;
    }
    CHECK(first() != 0);
}

/// Limits the process to 256 MB of data.
class memory_cap {
public:
    memory_cap() {
        getrlimit(RLIMIT_DATA, &earlier_);
        const rlimit lower{rlim_t{256} << 20, earlier_.rlim_max};
        REQUIRE(setrlimit(RLIMIT_DATA, &lower) == 0);
    }
    memory_cap(const memory_cap&) = delete;
    memory_cap& operator=(const memory_cap&) = delete;
    ~memory_cap() { setrlimit(RLIMIT_DATA, &earlier_); }

private:
    rlimit earlier_{};
};

st::place_grid four_hosts() { return st::place_grid::repeat(st::execution_place::host(), 4); }

}  // namespace

TEST_CASE("runs without memory") {
    starve([] {
        st::field<double> a({100, 50}, {2}), b = a;
        all_or_nothing([&] { return b(0, 0); }, [&] { st::run(cpu, stepping, out = b, in = a); });
    });
    std::vector<st::field<double>> inputs(43, st::field<double>({100, 50}, {2})), outputs = inputs;
    starve([&] {
        outputs[0].fill(0);
        all_or_nothing([&] { return outputs[0](0, 0); }, [&] { st::run(cpu, stepping, out = outputs, in = inputs); });
    });
}

TEST_CASE("steps without memory") {
    const st::sparse_points points(std::vector<st::location>(500, {3, 4}));
    for (const int block : {1, 8})
        starve([&] {
            st::field<double> a({100, 50}, {2}), b = a, traces({500, 20}), amounts({500});
            all_or_nothing([&] { return a(0, 0) + b(0, 0); },
                           [&] {
                               st::iterate(cpu, shifting, 20, st::rotate(out, in), out = b, in = a,
                                           st::inject(out, points, traces), st::hint::time_blocks{block});
                           });
            st::sample(cpu, a, points, amounts);
        });
    starve([] { st::sparse_points(std::vector<st::location>(50), 32, [](double) { return 1; }); });
}

TEST_CASE("distributed fields without memory") {
    starve([] {
        const st::composite_place place(four_hosts(), {64, 64, 4},
                                        {.partitioner = st::partitioners::tiled({16, 4, 4})});
        st::distributed_field<double> a(place, {2}), b = a;
        all_or_nothing([&] { return std::as_const(b)(0, 0, 0); }, [&] { st::run(cpu, shifting, out = b, in = a); });
        b.fill(0);
        all_or_nothing([&] { return std::as_const(a)(0, 0, 0) + std::as_const(b)(0, 0, 0); },
                       [&] { st::iterate(cpu, shifting, 3, st::rotate(out, in), out = b, in = a); });
        st::fill_halo(cpu, a, st::side::i = st::boundary::mirror);
        st::exchange_halos(a, b);
        a.scatter(b.gathered());
    });
    starve([] {
        st::composite_place(four_hosts(), {2000, 8}, {.places = {2, 2}, .partitioner = st::partitioners::cyclic()});
    });
}

TEST_CASE("meshes without memory") {
    constexpr int count = 3000;
    std::vector<int> numbers(std::size_t{2} * count);
    for (int n = 0; n < 2 * count; ++n) numbers.begin()[n] = (n + 1) / 2 % count;
    const std::vector<mesh::layer_range> ranges(count, {0, 2});
    starve([&] {
        const mesh::set cells("cells", count);
        const mesh::map<2> ends(cells, cells, numbers);
        const mesh::subset chosen(cells, numbers);
        const mesh::extruded_set columns(cells, ranges);
        mesh::join(mesh::compose(ends, ends), mesh::vertical(cells, {0}));
        mesh::data<double> u(cells);
        all_or_nothing([&] { return u(1); }, [&] { mesh::for_each(cpu, cells, add_one{}, mesh::increment(u, ends)); });
        mesh::matrix<double> a(mesh::sparsity(ends, ends));
        a.mask_rows(cells.range(1000, count));
        a.mask_columns(cells.range(1000, count));
        all_or_nothing([&] { return a(1, 2); },
                       [&] { mesh::for_each(cpu, chosen, add_to_corner{}, mesh::increment(a, ends, ends)); });
    });
}

TEST_CASE("absurd sizes under a cap on memory") {
    constexpr index_t huge = index_t{1} << 40, highest = std::numeric_limits<index_t>::max();
    const memory_cap cap;
    CHECK_REFUSED(st::field<double>({1000, 1000, 1000}), "out of memory: a field needs");
    CHECK_REFUSED(st::field<double>({huge, huge, huge}), "too large");
    CHECK_REFUSED(st::field<double>({highest}), "stencil:");
    CHECK_REFUSED(st::field<double>({1}, {highest}), "stencil:");
    CHECK_REFUSED(st::field<double[]>(highest, {10}), "stencil:");

    st::field<double> a({2000, 2000, 3}, {2}), b = a;
    CHECK_REFUSED(st::run(cpu, stepping, out = b, in = a), "out of memory");
    CHECK_REFUSED(st::run(cpu, shifting, st::domain{{}, {huge, huge, huge}}, out = b, in = a), "stencil:");
    CHECK_REFUSED(st::run(cpu, shifting, st::domain{{highest}, {highest}}, out = b, in = a), "stencil:");
    CHECK_REFUSED(st::run(st::backend::openmp{.threads = 1 << 30}, shifting, out = b, in = a), "threads");
    CHECK_REFUSED(st::iterate(cpu, shifting, highest, st::first_step{highest}, out = b, in = a), "stencil:");
    CHECK(b(0, 0, 0) == 0);

    CHECK_REFUSED(st::place_grid::repeat(st::execution_place::host(), 1 << 30), "a grid cannot have");
    CHECK_REFUSED(st::composite_place(four_hosts(), {huge, huge}, {.partitioner = st::partitioners::cyclic()}),
                  "at most");
    CHECK_REFUSED(st::distributed_field<double>(st::composite_place(four_hosts(), {huge, 8})), "out of memory");
    CHECK_REFUSED(st::launch(cpu, {st::tier{.width = huge, .barrier = true}}, [](auto) {}), "stencil:");
    CHECK_REFUSED(st::launch(cpu, {st::tier{.scratch = huge}}, [](auto) {}), "stencil:");

    const mesh::set most("most", (index_t{1} << 31) - 2), one("one", 1);
    CHECK_REFUSED(mesh::set("more", huge), "cannot have");
    CHECK_REFUSED((void)mesh::data<double>(most), "out of memory");
    CHECK_REFUSED(mesh::extruded_data<double[100]>(mesh::extruded_set(most, 1 << 28)), "stencil:");
    CHECK_REFUSED(mesh::vertical(most, {-1, 1}), "out of memory");
    CHECK_REFUSED(mesh::subset(most, std::views::iota(index_t{0}, huge)), "out of memory");
    CHECK_REFUSED(mesh::sparsity(most, most, {}), "out of memory");
}
