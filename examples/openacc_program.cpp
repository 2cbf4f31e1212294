// An OpenACC program with its own arrays, data region and queue, in which a computation replaces one loop nest. It
// heats a spot on a plate in both ways, and checks that they agree.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <stencil/stencil.hpp>
#include <vector>

namespace st = stencil;

constexpr int ni = 130, nj = 98;  // With one point of wall on each side.
constexpr int points = ni * nj;
constexpr int steps = 200;
constexpr double alpha = 0.2;

/// The nest as the program had it.
void diffuse_by_hand(double* next, const double* u) {
#pragma acc parallel loop collapse(2) present(next[0 : points], u[0 : points]) async(1)
    for (int j = 1; j < nj - 1; ++j)
        for (int i = 1; i < ni - 1; ++i) {
            const int n = i + ni * j;
            next[n] = u[n] + alpha * (u[n + 1] + u[n - 1] + u[n + ni] + u[n - ni] - 4 * u[n]);
        }
}

struct diffuse {
    STENCIL_FN void operator()(auto next, auto u) const {
        next() = u() + alpha * (u(1) + u(-1) + u(0, 1) + u(0, -1) - 4 * u());
    }
};

constexpr st::arg<"old"> old{};
constexpr st::arg<"next"> fresh{};
constexpr auto diffusion = st::computation(st::parallel(st::stage(diffuse{}, fresh, old)));

/// Its replacement takes the same host pointers, finds them present, and joins the same queue. Nothing is copied.
void diffuse_by_stencil(double* next, const double* u) {
    constexpr st::backend::openacc backend{.place = st::execution_place::openacc().queue(1), .asynchronous = true};
    st::run(backend, diffusion, fresh = st::view(next, {ni, nj}).with_halo({1, 1}),
            old = st::view(u, {ni, nj}).with_halo({1, 1}));
}

/// The rest of the program does not change.
std::vector<double> simulate(void (*step)(double*, const double*)) {
    std::vector<double> result(points);
    std::vector<double> spare(points);
    double* const even = result.data();
    double* const odd = spare.data();
#pragma acc data copy(even[0 : points]) copyin(odd[0 : points])
    {
        for (int n = 0; n < steps; ++n) {
            double* const u = n % 2 == 0 ? even : odd;
#pragma acc parallel loop collapse(2) present(u[0 : points]) async(1)
            for (int j = 40; j < 50; ++j)
                for (int i = 60; i < 70; ++i) u[i + ni * j] += 1;
            step(n % 2 == 0 ? odd : even, u);
        }
#pragma acc wait(1)
    }
    return result;
}

int main() try {
    const std::vector<double> by_hand = simulate(diffuse_by_hand);
    const std::vector<double> by_stencil = simulate(diffuse_by_stencil);
    double difference = 0;
    for (std::size_t n = 0; n < by_hand.size(); ++n)
        difference = std::max(difference, std::abs(by_hand[n] - by_stencil[n]));
    const double hottest = std::ranges::max(by_stencil);
    std::printf("After %d steps the hottest point is at %.3f. The two versions differ by %.1e.\n", steps, hottest,
                difference);
    return hottest > 1 && difference < 1e-10 ? 0 : 1;
} catch (const std::exception& fault) {
    std::fprintf(stderr, "%s\n", fault.what());
    return 1;
}
