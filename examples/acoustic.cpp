// A seismic shot over layered rock: a Ricker source, absorbing edges, and a line of receivers. A shot in uniform rock
// is first checked against the analytic solution.
//   acoustic [wavefield.png [record.png]]
#include <algorithm>
#include <cstdio>
#include <vector>

#include "png.hpp"
#include "seismic.hpp"

namespace {

using namespace seismic;
using st::index_t;

constexpr double spacing = 10, tick = 0.001;  // In metres and seconds.
constexpr double frequency = 15 * tick;
constexpr index_t sponge_width = 30;

/// The front of a wave trails numbers too small for a float, on which many processors are slow.
constexpr st::backend::openmp cpu{.denormals = st::denormals::flush};

/// In metres a second, at a point. The second boundary dips.
double layered_rock(index_t i, index_t k) { return k < 75 ? 1800 : k < 100 + i / 8 ? 2600 : 3600; }
double uniform_rock(index_t /*i*/, index_t /*k*/) { return 1800; }

template <st::axes Axis>
st::field<float, Axis> sponge(index_t length) {
    st::field<float, Axis> damping({length});
    for (index_t n = 0; n < sponge_width; ++n)
        damping(n) = damping(length - 1 - n) =
            0.04F * std::pow(static_cast<float>(sponge_width - n) / sponge_width, 2.0F);
    return damping;
}

struct shot {
    st::field<float> pressure, traces;

    /// Calls `observer(steps, pressure)` every 50 steps.
    shot(st::shape size, auto rock, st::location source, const st::sparse_points& receivers, index_t steps,
         auto observer)
        : pressure(size, st::halo_of(time_step, now)), traces({receivers.size(), steps}) {
        const auto squared_velocity = [&](index_t i, index_t k) { return std::pow(rock(i, k) * tick / spacing, 2); };
        st::field<float> newest = pressure, oldest = pressure, medium(size);
        for (index_t k = 0; k < size.k; ++k)
            for (index_t j = 0; j < size.j; ++j)
                for (index_t i = 0; i < size.i; ++i) medium(i, j, k) = static_cast<float>(squared_velocity(i, k));

        std::vector<double> wavelet;
        wavelet.reserve(static_cast<std::size_t>(steps));
        for (index_t step = 0; step < steps; ++step)
            wavelet.push_back(squared_velocity(std::lround(source.i), std::lround(source.k)) *
                              ricker(static_cast<double>(step), frequency));

        st::iterate(cpu, time_step, steps,  //
                    st::rotate(next, now, before), next = newest, now = pressure, before = oldest, m = medium,
                    sponge_i = sponge<st::axes::i>(size.i), sponge_j = sponge<st::axes::j>(size.j),
                    sponge_k = sponge<st::axes::k>(size.k),  //
                    st::inject(next, {source}, wavelet), st::sample(now, receivers, traces),
                    st::every(50, [&](index_t done) { observer(done, pressure); }));
    }
};

/// As a share of the peak. The trace lasts long enough to hold what the edges reflect.
double error_in_uniform_rock() {
    constexpr index_t steps = 600;
    const shot uniform({112, 96, 96}, uniform_rock, {44, 48, 48}, {{64, 48, 48}}, steps, [](auto&&...) {});
    const auto exact = [](double time) {
        return direct_wave(time, 20, uniform_rock(0, 0) * tick / spacing, frequency);
    };
    double error = 0;
    for (index_t step = 0; step < steps; ++step)
        error =
            std::max(error, std::abs(static_cast<double>(uniform.traces(0, step)) - exact(static_cast<double>(step))));
    return error / exact(20 / (uniform_rock(0, 0) * tick / spacing) + 1 / frequency);
}

/// `value(x, y)` is red at 1 and blue at -1, and `shade(x, y)` darkens the paper.
bool save_picture(const char* path, int width, int height, auto value, auto shade) {
    std::vector<unsigned char> pixels;
    for (int y = 0; y < height; ++y)
        for (int x = 0; x < width; ++x) {
            const double amount = std::tanh(value(x, y));
            for (const double loss : {std::max(-amount, 0.0), 0.8 * std::abs(amount), std::max(amount, 0.0)})
                pixels.push_back(static_cast<unsigned char>(255 * (1 - shade(x, y)) * (1 - loss)));
        }
    if (stbi_write_png(path, width, height, 3, pixels.data(), 3 * width) == 0) return std::perror(path), false;
    return std::printf("Wrote %s.\n", path) > 0;
}

}  // namespace

int main(int argc, char** argv) try {
    const double error = error_in_uniform_rock();
    std::printf("In uniform rock, a trace differs from the analytic one by %.1f%% of its peak.\n", 100 * error);

    constexpr int ni = 256, nj = 80, nk = 176, steps = 1000, snapshot_step = 500, zoom = 3;
    std::vector<st::location> line;
    for (int n = 2 * sponge_width; n < 2 * (ni - sponge_width); ++n) line.push_back({n / 2.0, nj / 2.0, 35});
    st::field<float> snapshot({ni, 1, nk});
    const shot layered({ni, nj, nk}, layered_rock, {100.5, nj / 2.0, 33.5}, st::sparse_points(line), steps,
                       [&](index_t done, const st::field<float>& pressure) {
                           std::fprintf(stderr, "\rStep %td of %d%s", done, steps, done == steps ? "\n" : "");
                           if (done == snapshot_step)
                               st::copy(snapshot, pressure.view().window({{0, nj / 2, 0}, snapshot.size()}));
                       });

    const bool saved = save_picture(
                           argc > 1 ? argv[1] : "wavefield.png", zoom * ni, zoom * nk,
                           [&](int x, int y) { return 3e3 * static_cast<double>(snapshot(x / zoom, 0, y / zoom)); },
                           [](int x, int y) { return (layered_rock(x / zoom, y / zoom) - 1800) / 9000; }) &&
                       save_picture(  // Later arrivals are weaker, so the gain grows with time.
                           argc > 2 ? argv[2] : "record.png", 2 * static_cast<int>(line.size()), steps,
                           [&](int x, int y) { return 8.0 * y * static_cast<double>(layered.traces(x / 2, y)); },
                           [](int, int) { return 0.0; });
    return saved && error < 0.03 ? 0 : 1;
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
