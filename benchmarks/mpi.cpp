// Diffusion on two ranks of one thread, and on two places of one core, beside one place of two threads. They take
// turns in one run, on the same two cores. It also prints what a rank sends and holds, and the cost of a small call.
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <functional>
#include <stencil/mpi.hpp>
#include <thread>
#include <vector>

#include "timing.hpp"
#include "weather.hpp"

namespace {

namespace st = stencil;
using bench::median;
using st::index_t;

constexpr st::halo width = st::halo_of(weather::diffusion, weather::in);

double initial(index_t i, index_t j, index_t k) { return static_cast<double>((i * 37 + j * j * 11 + k * 5) % 101); }

/// Each step reads what the last one wrote, so each has an exchange.
template <class Field>
struct model {
    Field now, next, coeff;

    void step(const st::backend::openmp& backend) {
        st::run(backend, weather::diffusion, weather::out = next, weather::in = now, weather::coeff = coeff);
        swap(now, next);
    }
};

using spread_model = model<st::distributed_field<double>>;

spread_model model_on(const st::composite_place& place) {
    using field = st::distributed_field<double>;
    spread_model made{field(place, width), field(place, width), field(place)};
    made.now.generate(initial);
    made.coeff.fill(0.025);
    return made;
}

/// A rank that has nothing to do must leave its core to the other.
void meet_asleep() {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), done == 0;)
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
    MPI_Barrier(MPI_COMM_WORLD);
}

struct entrant {
    const char* name;
    std::function<void()> step;
    std::function<st::field<double>()> result;
    std::vector<double> seconds{}, ratios{};
};

double seconds_for(int steps, const std::function<void()>& step) {
    meet_asleep();
    step();
    const auto all = [&] {
        for (int n = 0; n < steps; ++n) step();
    };
    return bench::seconds_for(all) / steps;
}

double megabytes_held() {
    double all = 0, resident = 0;
    std::ifstream("/proc/self/statm") >> all >> resident;
    return resident * static_cast<double>(sysconf(_SC_PAGESIZE)) / (1 << 20);
}

bool are_close(const st::field<double>& a, const st::field<double>& b) {
    const auto [ni, nj, nk] = a.size();
    for (index_t n = 0; n < ni * nj * nk; ++n)
        if (!(std::abs(a(n % ni, n / ni % nj, n / ni / nj) - b(n % ni, n / ni % nj, n / ni / nj)) < 1e-9)) return false;
    return true;
}

bool race(st::shape size, int steps, int rank) {
    const st::mpi::ranks ranks{.place = st::execution_place::cores(rank)};
    const double before = megabytes_held();
    const st::composite_place blocking(ranks, size);
    spread_model parts[4] = {model_on(blocking)};
    parts[0].step({});
    const double held = megabytes_held() - before;
    const st::traffic sent = blocking.traffic();
    parts[0] = model_on(blocking);
    parts[1] = model_on({ranks, size, {.mode = st::exchange_mode::overlapped}});
    parts[2] = model_on({ranks, size, {.mode = st::exchange_mode::polling}});
    const auto on_parts = [&](const char* name, spread_model& own) {
        return entrant{name, [&own] { own.step({}); }, [&own] { return own.now.gathered(); }};
    };

    const st::shape alone = rank == 0 ? size : st::shape{};
    model<st::field<double>> whole{st::field<double>(alone, width), st::field<double>(alone, width),
                                   parts[0].coeff.gathered()};
    parts[0].now.gather(whole.now);
    parts[3] = model_on({{st::execution_place::cores(0), st::execution_place::cores(1)}, alone});
    const auto nothing = [] {};
    std::vector<entrant> all{{"1 place, 2 threads", [&] { whole.step({.place = st::execution_place::cores(0, 2)}); },
                              [&] { return whole.now; }},
                             on_parts("2 places", parts[3]),
                             on_parts("2 ranks, blocking", parts[0]),
                             on_parts("2 ranks, overlapped", parts[1]),
                             on_parts("2 ranks, polling", parts[2])};
    if (rank != 0) all[0].step = all[1].step = nothing;

    for (int round = 0; round < 15; ++round)
        for (entrant& each : all) {
            each.seconds.push_back(seconds_for(steps, each.step));
            each.ratios.push_back(each.seconds.back() / all[0].seconds.back());
        }

    bool right = true;
    for (const entrant& each : all) {
        const st::field<double> result = each.result();
        right = right && (rank != 0 || are_close(result, whole.now));
    }
    if (rank != 0) return true;
    std::printf("\n%td x %td x %td doubles. A rank holds %.0f MiB, and sends %td message of %td bytes a step.\n\n",
                size.i, size.j, size.k, held, sent.messages, sent.bytes);
    std::printf("| Where | Milliseconds | Ratio |\n|---|--:|--:|\n");
    for (const entrant& each : all)
        std::printf("| %s | %.4f | %.2f |\n", each.name, 1e3 * median(each.seconds), median(each.ratios));
    if (!right) std::printf("The results differ.\n");
    return right;
}

/// Ranks have the same plan as places in one process.
void count_messages(index_t side) {
    const st::composite_place place(st::place_grid::repeat({}, 9).reshaped({3, 3}), {3 * side, 3 * side, 80},
                                    {.periodic = st::axes::ij});
    model_on(place).step({});
    std::printf("A part of %td x %td x 80 among others sends %td messages of %td bytes in all.\n", side, side,
                place.traffic().messages / 9, place.traffic().bytes / 9);
}

}  // namespace

int main() try {
    const st::mpi::session session;
    const st::composite_place world(st::mpi::ranks{}, {});
    if (world.ranks() != 2) throw st::error("Start this on two ranks.");
    bool right = true;
    for (const auto& [size, steps] :
         {std::pair{st::shape{512, 512, 80}, 10}, {{128, 128, 80}, 100}, {{16, 8, 1}, 2000}})
        right = race(size, steps, world.rank()) && right;
    for (const index_t side : {32, 64, 128, 256})
        if (world.rank() == 0) count_messages(side);
    return right ? 0 : 1;
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
