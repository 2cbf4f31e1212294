// Launch hierarchies, on the host and on CUDA.
#include <atomic>
#include <limits>
#include <stencil/launch.hpp>
#include <vector>

#include "support/helpers.hpp"

#if defined(STENCIL_TEST_SIMULATOR) || defined(__CUDACC__)
#define WITH_CUDA
#include <stencil/launch/cuda.hpp>
#endif
#if defined(STENCIL_TEST_SIMULATOR)
#include "simulator.hpp"
#endif

namespace {

using st::index_t, st::execution_place, st::place_grid;
using openmp = st::backend::openmp;
using tiers = std::vector<st::tier>;

constexpr index_t word = sizeof(index_t);

struct on_host {
    static constexpr openmp backend{.threads = 3};
    static constexpr st::data_place memory = st::data_place::host();
    static place_grid grid() { return place_grid::repeat(execution_place::host(), 2); }
};

#if defined(WITH_CUDA)
using cuda = st::backend::cuda;

#if defined(STENCIL_TEST_SIMULATOR)
[[maybe_unused]] const int simulated_devices = simulator::devices = 3;
#endif

struct on_devices {
    static constexpr cuda backend{};
    static constexpr st::data_place memory = st::data_place::pinned_host();
    static place_grid grid() { return place_grid::all_devices(); }
};
#define MACHINES on_host, on_devices
#else
#define MACHINES on_host
#endif

/// Zeros that the host and the machine reach.
template <class Machine>
st::field<index_t> numbers(index_t count) {
    return st::field<index_t>({count}, {}, Machine::memory);
}

struct nothing {
    STENCIL_FN void operator()(auto /*self*/) const {}
};

/// Gives the size and then the widths.
struct measure {
    index_t* sizes;
    int depth;
    STENCIL_FN void operator()(auto self) const {
        if (self.rank() != 0) return;
        sizes[0] = self.size();
        for (int n = 0; n < depth; ++n) sizes[1 + n] = self.size(n);
    }
};

/// Adds one more than the rank, as made from the ranks in the tiers, to each thread's element.
struct sign_in {
    index_t* ranks;
    int depth;
    STENCIL_FN void operator()(auto self) const {
        index_t rank = 0;
        for (int n = 0; n < depth; ++n) rank = rank * self.size(n) + self.rank(n);
        if (self.scratch(0) == nullptr) ranks[self.rank()] += rank + 1;
    }
};

struct claim {
    index_t* owners;
    index_t count;
    STENCIL_FN void operator()(auto self) const {
        for (const index_t n : self.share(count)) owners[n] += self.rank() + 1;
    }
};

struct visit_rows {
    index_t* visits;
    index_t rows, columns;
    STENCIL_FN void operator()(auto self) const {
        for (const index_t row : self.share(rows, 0))
            for (const index_t column : self.share(columns, 1)) ++visits[row * columns + column];
    }
};

/// Sums 0 to `count` - 1 up through the tiers, several times over the same scratch. Each has a word for each member.
struct tree_sum {
    index_t* totals;
    index_t count;
    int depth;
    STENCIL_FN void operator()(auto self) const {
        for (int round = 1; round <= 3; ++round) {
            index_t sum = 0;
            for (const index_t n : self.share(count)) sum += n * round;
            bool leads = true;
            for (int tier = depth; tier-- > 0;) {
                auto* const parts = static_cast<index_t*>(self.scratch(tier));
                if (leads) parts[self.rank(tier)] = sum;
                self.barrier(tier);
                sum = 0;
                for (index_t n = 0; n < self.size(tier); ++n) sum += parts[n];
                self.barrier(tier);
                leads = leads && self.rank(tier) == 0;
            }
            if (self.rank() == self.size() - 1) totals[round - 1] = sum;
        }
    }
};

/// Each inner group scans its ranks, and keeps the result in its scratch while all groups meet.
struct scan {
    index_t* sums;
    STENCIL_FN void operator()(auto self) const {
        auto* const totals = static_cast<index_t*>(self.scratch(0));
        auto* const local = static_cast<index_t*>(self.scratch(1));
        const index_t own = self.rank(1);
        local[own] = self.rank();
        for (index_t step = 1; step < self.size(1); step *= 2) {
            self.barrier(1);
            const index_t before = own >= step ? local[own - step] : 0;
            self.barrier(1);
            local[own] += before;
        }
        if (own == self.size(1) - 1) totals[self.rank(0)] = local[own];
        self.barrier(0);
        for (index_t n = 0; n < self.rank(0); ++n) local[own] += totals[n];
        sums[self.rank()] = local[own];
    }
};

struct wait_at {
    int tier;
    STENCIL_FN void operator()(auto self) const { self.barrier(tier); }
};

st::tier summing(index_t width) {
    return {.width = width, .scratch = (width > 0 ? width : 4096) * word, .barrier = true};
}

template <class Machine>
bool sums_up(const auto& backend, const place_grid& grid, const tiers& shape) {
    auto totals = numbers<Machine>(3);
    st::launch(backend, grid, shape, tree_sum{totals.data(), 1001, static_cast<int>(shape.size())});
    return test::mismatches(totals, [](index_t n, auto, auto) { return 500500 * (n + 1); }) == 0;
}

}  // namespace

TYPE_TO_STRING(on_host);
#if defined(WITH_CUDA)
TYPE_TO_STRING(on_devices);
#endif

TEST_CASE_TEMPLATE("each thread runs once, and has its ranks", Machine, MACHINES) {
    const place_grid grid = Machine::grid();
    const index_t places = grid.size();
    for (const tiers& shape : {tiers{{}}, tiers{{7 * places}}, tiers{{3000 * places}}, tiers{{}, {}}, tiers{{}, {5}},
                               tiers{{3 * places}, {}}, tiers{{}, {}, {}}, tiers{{places}, {70}, {33}}}) {
        const auto depth = static_cast<int>(shape.size());
        auto sizes = numbers<Machine>(4);
        st::launch(Machine::backend, grid, shape, measure{sizes.data(), depth});
        index_t product = 1, n = 0;
        for (const st::tier& each : shape) {
            product *= sizes(++n);
            if (each.width > 0) CHECK(sizes(n) == each.width);
        }
        REQUIRE(sizes(0) == product);

        // Another kernel may have another occupancy.
        tiers settled;
        for (n = 1; n <= depth; ++n) settled.push_back({sizes(n)});
        auto ranks = numbers<Machine>(product);
        st::launch(Machine::backend, grid, settled, sign_in{ranks.data(), depth});
        CHECK(test::mismatches(ranks, [](index_t rank, auto, auto) { return rank + 1; }) == 0);
    }
}

TEST_CASE_TEMPLATE("shares cover each item once, in runs on the host and in turns on a device", Machine, MACHINES) {
    for (const index_t count : {-5, 0, 4, 60}) {
        auto owners = numbers<Machine>(61);
        st::launch(Machine::backend, {{2}, {3}}, claim{owners.data(), count});
        const bool in_runs = std::is_same_v<Machine, on_host> && count == 60;
        CHECK(test::mismatches(
                  owners, [&](index_t n, auto, auto) { return n >= count ? 0 : 1 + (in_runs ? n / 10 : n % 6); }) == 0);
    }
    auto owners = numbers<Machine>(1001);
    st::launch(Machine::backend, Machine::grid(), {{}, {1}, {1}}, claim{owners.data(), 1001});
    CHECK(std::is_sorted(owners.data(), owners.data() + 1001));
    CHECK(owners(0) == 1);
    CHECK(owners(1000) == Machine::grid().size());

    auto visits = numbers<Machine>(index_t{13} * 37);
    st::launch(Machine::backend, Machine::grid(), {{}, {5}}, visit_rows{visits.data(), 13, 37});
    CHECK(test::mismatches(visits, test::everywhere(1)) == 0);
}

TEST_CASE_TEMPLATE("a tree sum goes through the scratch and the barrier of each tier", Machine, MACHINES) {
    for (const place_grid& grid : {place_grid{Machine::grid()[0]}, Machine::grid()}) {
        const index_t places = grid.size();
        CHECK(sums_up<Machine>(Machine::backend, grid, {summing(5 * places)}));
        CHECK(sums_up<Machine>(Machine::backend, grid, {summing(2 * places), summing(3)}));
        CHECK(sums_up<Machine>(Machine::backend, grid, {summing(places), summing(3), summing(4)}));
        CHECK(sums_up<Machine>(Machine::backend, grid, {summing(0), summing(1), summing(2)}));
    }
    CHECK(sums_up<Machine>(Machine::backend, {Machine::grid()[0]}, {summing(0), summing(0)}));
}

TEST_CASE_TEMPLATE("a group keeps its scratch across an outer barrier", Machine, MACHINES) {
    const index_t groups = index_t{2} * Machine::grid().size();
    auto sums = numbers<Machine>(groups * 7);
    st::launch(Machine::backend, Machine::grid(), {summing(groups), summing(7)}, scan{sums.data()});
    CHECK(test::mismatches(sums, [](index_t n, auto, auto) { return n * (n + 1) / 2; }) == 0);
}

TEST_CASE_TEMPLATE("an inner barrier does not limit the outer width", Machine, MACHINES) {
    CHECK_NOTHROW(st::launch(Machine::backend, {{5000}, {.width = 2, .barrier = true}}, wait_at{1}));
}

TEST_CASE_TEMPLATE("a bad shape is refused before anything runs", Machine, MACHINES) {
    auto owners = numbers<Machine>(1);
    const auto launch = [&](const tiers& shape, int places = 1) {
        st::launch(Machine::backend, place_grid::repeat(Machine::grid()[0], places), shape, claim{owners.data(), 1});
    };
    constexpr index_t huge = std::numeric_limits<index_t>::max();
    CHECK_REFUSED(launch({}), "cannot have 0 tiers");
    CHECK_REFUSED(launch(tiers(4)), "cannot have 4 tiers");
    CHECK_REFUSED(launch({{}, {-1}}), "tier 1 has a negative width");
    CHECK_REFUSED(launch({{.scratch = -1}}), "tier 0 has a negative scratch");
    CHECK_REFUSED(launch({{.scratch = huge}}), "too large to allocate");
    CHECK_REFUSED(launch({{2}, {}, {}}), "must be 1 and not 2");
    CHECK_REFUSED(launch({{3}, {}}, 2), "2 places cannot share evenly");
    CHECK_REFUSED(launch({{huge}, {64}}), "smaller width");
    CHECK_REFUSED(launch({{.width = 100'000, .barrier = true}, {64}}), "the barrier of tier 0 needs");
    CHECK(owners(0) == 0);
}

TEST_CASE_TEMPLATE("a body may use only the tiers and barriers that were asked for", Machine, MACHINES) {
    const tiers shape{{2}, {.width = 2, .barrier = true}};
    CHECK_REFUSED(st::launch(Machine::backend, shape, wait_at{0}), "a tier that has no barrier");
    CHECK_REFUSED(st::launch(Machine::backend, shape, wait_at{2}), "a tier that its launch lacks");
    CHECK_REFUSED(st::launch(Machine::backend, shape, wait_at{-1}), "a tier that its launch lacks");
}

TEST_CASE("on the host, the outermost open tier takes the threads that are left") {
    index_t sizes[3]{};
    st::launch(openmp{.threads = 6}, {{}, {2}}, measure{sizes, 2});
    CHECK(sizes[1] == 3);
    st::launch(openmp{.threads = 6}, {{}, {}}, measure{sizes, 2});
    CHECK(sizes[1] == 6);
    CHECK(sizes[2] == 1);
}

TEST_CASE("a thread that throws or ends does not leave the others waiting") {
    const tiers shape{{.width = 2, .barrier = true}, {.width = 3, .barrier = true}};
    for (const int threads : {1, 6}) {
        const auto launch = [&](bool throws) {
            st::launch(openmp{.threads = threads}, shape, [throws](auto self) {
                self.barrier(0);
                if (self.rank() == 4 && throws) throw std::range_error("the body's own");
                if (self.rank() == 4) return;
                self.barrier(1);
                self.barrier(0);
            });
        };
        CHECK_THROWS_AS(launch(true), std::range_error);
        CHECK_REFUSED(launch(false), "a thread has ended while others wait");
    }
}

TEST_CASE("barriers hold where OpenMP gives fewer threads") {
    std::atomic<int> wrong = 0;
#pragma omp parallel num_threads(2)
    if (!sums_up<on_host>(openmp{.threads = 4}, on_host::grid(), {summing(2), summing(2)})) ++wrong;
    omp_set_dynamic(1);
    if (!sums_up<on_host>(openmp{.threads = 200}, {execution_place::host()}, {summing(200)})) ++wrong;
    omp_set_dynamic(0);
    CHECK(wrong == 0);
}

TEST_CASE("threads keep to the cores of their places") {
    const auto& cores = st::detail::host_cores();
    const place_grid grid{execution_place::cores(static_cast<int>(cores.size()) - 1), execution_place::cores(0)};
    for (const bool barrier : {false, true}) {
        std::atomic<int> strays = 0;
        st::launch(openmp{}, grid, {{.barrier = barrier}, {2}, {2}}, [&](auto self) {
            if (sched_getcpu() != (self.rank(0) == 0 ? cores.back() : cores.front()).number) ++strays;
        });
        CHECK(strays == 0);
    }
    CHECK_REFUSED(st::launch(openmp{}, {execution_place::device(0)}, {{}}, nothing{}), "runs on the host");
}

#if defined(WITH_CUDA)
TEST_CASE("what a device cannot hold is refused") {
    CHECK_REFUSED(st::launch(cuda{}, {{}, {2048}}, nothing{}), "a block of this kernel can have");
    CHECK_REFUSED(st::launch(cuda{}, {{}, {.scratch = 1 << 20}}, nothing{}), "a block's shared memory holds");
    CHECK_REFUSED(st::launch(cuda{}, {{.scratch = index_t{1} << 50}, {}}, nothing{}), "out of memory on device 0");
    CHECK_REFUSED(st::launch(cuda{}, place_grid::repeat(execution_place::device(0), 2), {{.barrier = true}}, nothing{}),
                  "device 0 is in the grid twice");
    CHECK_REFUSED(st::launch(cuda{}, on_host::grid(), {{}}, nothing{}), "runs on a device");
}

TEST_CASE("a launch that does not wait keeps its scratch until it has run") {
    auto sums = numbers<on_devices>(12);
    constexpr cuda queued{.asynchronous = true};
    st::launch(queued, {summing(3), summing(4)}, scan{sums.data()});
#if defined(STENCIL_TEST_SIMULATOR)
    CHECK(sums(11) == 0);
#endif
    queued.place.wait();
    CHECK(sums(11) == 66);
}
#endif

#if defined(STENCIL_TEST_SIMULATOR)
TEST_CASE("open widths fill a device, and only a barrier across blocks makes a launch cooperative") {
    const auto launch = [](const tiers& shape) {
        st::launch(cuda{}, shape, nothing{});
        return simulator::control.launches.back();
    };
    const auto open = launch({{}, {.barrier = true}});
    CHECK(open.grid.x * open.block.x == simulator::multiprocessors * simulator::control.most_threads);
    CHECK(!open.cooperative);

    const auto large = launch({{.barrier = true}, {.scratch = 200 << 10}});
    CHECK(large.grid.x == simulator::multiprocessors);
    CHECK(large.block.x == 512);
    CHECK(large.shared_bytes == 200 << 10);
    CHECK(large.cooperative);

    CHECK(launch({{.width = 16, .barrier = true}, {}}).block.x == 64);
    CHECK(launch({{.width = 40, .scratch = 8}}).shared_bytes == 8);
    CHECK(launch({{.width = 1200, .scratch = 8}}).shared_bytes == 0);
    CHECK(sums_up<on_devices>(cuda{}, {execution_place::device(1)}, {summing(600)}));
}

TEST_CASE("whichever call of CUDA fails, no device is left waiting for another") {
    auto sums = numbers<on_devices>(12);
    const place_grid grid = on_devices::grid();
    for (int calls = 0; calls == 0 || !simulator::control.failed_call.empty(); ++calls) {
        sums(11) = 0;
        simulator::control = {.calls_before_failure = calls};
        const std::string outcome =
            test::refusal([&] { st::launch(cuda{}, grid, {summing(6), summing(2)}, scan{sums.data()}); });
        simulator::control.calls_before_failure = -1;
        simulator::take_fault();
        execution_place::automatic().wait();
        CHECK((outcome == says("simulated failure") || sums(11) == 66));
        if (simulator::control.failed_call == "launch") CHECK(sums(11) == 0);
    }
    simulator::control = {};
}

TEST_CASE("a barrier across devices holds when each launch waits for its kernel") {
    simulator::control = {.launches_block = true};
    CHECK(sums_up<on_devices>(cuda{}, on_devices::grid(), {summing(3), summing(2), summing(4)}));
    simulator::control = {};
}

TEST_CASE("a barrier across devices that run one at a time is an error, and nothing has run") {
    auto sums = numbers<on_devices>(12);
    const auto timeout = std::exchange(st::detail::start_timeout, std::chrono::milliseconds(20));
    for (const bool launches_block : {false, true}) {
        simulator::control = {.launches_block = launches_block, .one_kernel_at_a_time = true};
        CHECK_REFUSED(st::launch(cuda{}, on_devices::grid(), {summing(6), summing(2)}, scan{sums.data()}),
                      "only 1 of 3 have started");
        CHECK(sums(11) == 0);
    }
    st::detail::start_timeout = timeout;
    simulator::control = {};
}

namespace {

/// All the others wait for the culprit, which never comes.
struct fault_on_one {
    index_t culprit;
    void operator()(auto self) const {
        self.barrier(0);
        if (self.rank(0) == culprit) __trap();
        while (true) self.barrier(0);
    }
};

}  // namespace

TEST_CASE("a fault on any device ends a barrier across devices") {
    for (const bool launches_block : {false, true})
        for (index_t culprit = 0; culprit < 3; ++culprit) {
            simulator::control = {.launches_block = launches_block};
            CHECK_REFUSED(st::launch(cuda{}, on_devices::grid(), {{.barrier = true}, {2}, {2}}, fault_on_one{culprit}),
                          "cudaErrorLaunchFailure");
            CHECK(simulator::take_fault() == says("trapped"));
        }
    simulator::control = {};
}
#endif
