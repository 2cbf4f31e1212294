// The tangents and adjoints of the weather computations, beside the computations themselves.
#include <cstdio>

#include "programs/program.hpp"
#include "timing.hpp"
#include "weather.hpp"

namespace {

namespace st = stencil;
using namespace weather;

constexpr st::backend::openmp cpu{};

void print_row(const char* title, st::shape size, const std::function<void()>& original,
               const std::function<void()>& tangent, const std::function<void()>& adjoint) {
    const int rounds = size.i > 200 ? 21 : 201;
    std::vector<double> times(9);
    for (double& time : times) time = bench::seconds_for(original);
    std::printf("| %s | %td x %td x %td | %.2f | %.2f | %.2f |\n", title, size.i, size.j, size.k,
                1e3 * bench::median(times), bench::ratio_of(tangent, original, rounds),
                bench::ratio_of(adjoint, original, rounds));
}

st::field<double> noise(st::shape size, st::halo width, unsigned number) {
    return programs::noise<double>(size, width, number);
}

void time_diffusion(st::shape size) {
    st::field<double> u = noise(size, {2, 2}, 0), du = noise(size, {2, 2}, 1), c = noise(size, {}, 2), v(size),
                      seed = noise(size, {}, 3), dv(size), gradient(size, {2, 2});
    print_row(
        "Diffusion, by `in`", size, [&] { st::run(cpu, diffusion, in = u, out = v, coeff = c); },
        [&] { st::run(cpu, st::tangent(diffusion, in), in = u, out = v, coeff = c, st::d(in) = du, st::d(out) = dv); },
        [&] {
            st::run(cpu, st::adjoint(diffusion, in), in = u, out = v, coeff = c, st::d(in) = gradient,
                    st::d(out) = seed);
        });
}

/// Each run starts from what the last has left, which stays in range as the scheme is implicit.
void time_advection(st::shape size) {
    st::field<double> u = noise(size, {}, 0), first = noise(size, {}, 1), w = noise(size, {1, 0, 0}, 2),
                      forcing = noise(size, {}, 3), result = noise(size, {}, 4);
    st::field<double> d_result = noise(size, {}, 5), seed = d_result, du = noise(size, {}, 6),
                      dw = noise(size, {1, 0, 0}, 7), d_first = du, d_forcing = du;
    const auto with = [&](auto computation, const auto&... more) {
        return [&, computation, more...] {
            st::run(cpu, computation, tendency = result, state = u, start = first, wind = w, slow = forcing, rate = 3.0,
                    more...);
        };
    };
    print_row("Advection, by `state`", size, with(advection),
              with(st::tangent(advection, state), st::d(tendency) = d_result, st::d(state) = du),
              with(st::adjoint(advection, state), st::d(tendency) = seed, st::d(state) = du));
    print_row("Advection, by all four fields", size, with(advection),
              with(st::tangent(advection, state, start, wind, slow), st::d(tendency) = d_result, st::d(state) = du,
                   st::d(start) = d_first, st::d(wind) = dw, st::d(slow) = d_forcing),
              with(st::adjoint(advection, state, start, wind, slow), st::d(tendency) = seed, st::d(state) = du,
                   st::d(start) = d_first, st::d(wind) = dw, st::d(slow) = d_forcing));
}

}  // namespace

int main() try {
    std::puts("| Computation | Size | ms | Tangent over that | Adjoint over that |\n|---|---|--:|--:|--:|");
    for (const st::shape size : {st::shape{512, 512, 80}, st::shape{128, 128, 80}}) {
        time_diffusion(size);
        time_advection(size);
    }
    return 0;
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
