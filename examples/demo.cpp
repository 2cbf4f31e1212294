// A small weather model. Convection cells lift and sink a rippled layer of moisture, while diffusion wears it down.
//   demo [picture.png]
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <numbers>
#include <string>
#include <vector>

#include "png.hpp"
#include "weather.hpp"

namespace {

using namespace weather;
using st::index_t;

constexpr st::shape size{512, 512, 80};
constexpr int steps = 80;
constexpr double time_step = 0.5;
constexpr double diffusivity = 0.025;

struct finish_step {
    STENCIL_FN void operator()(auto next, auto change, auto smoothed) const {
        next() = smoothed() + time_step * change();
        change() = 0;
    }
};
constexpr auto finishing = st::computation(st::parallel(st::stage(finish_step{}, out, tendency, in)));

double seconds_for(auto action) {
    const auto begun = std::chrono::steady_clock::now();
    action();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - begun).count();
}

void for_each_point(const st::domain& points, auto action) {
    for (index_t k = 0; k < points.size.k; ++k)
        for (index_t j = 0; j < points.size.j; ++j)
            for (index_t i = 0; i < points.size.i; ++i)
                action(points.origin.i + i, points.origin.j + j, points.origin.k + k);
}

/// A sine that changes sign every `length` points.
double wave(index_t n, double length) { return std::sin(std::numbers::pi * static_cast<double>(n) / length); }

/// What does not change.
struct atmosphere {
    st::field<double> updraught{size, st::halo_of(advection, wind)};
    st::field<double> mixing{size};
    st::field<double> sources{size};

    atmosphere() {
        mixing.fill(diffusivity);
        for_each_point(updraught.bounds(), [&](index_t i, index_t j, index_t k) {
            updraught(i, j, k) = 0.4 * wave(i, 512 / 5.0) * wave(j, 512 / 3.0) * wave(k, size.k);
        });
    }
};

struct model {
    st::field<double> moisture{size, st::halo_of(diffusion, in)};
    st::field<double> smoothed{size};
    st::field<double> change{size};
    double diffusion_seconds = 0, advection_seconds = 0;

    model() {
        for_each_point(moisture.bounds(), [&](index_t i, index_t j, index_t k) {
            const double height = static_cast<double>(k - 32) / 9;
            moisture(i, j, k) = std::exp(-height * height) * (0.85 + 0.15 * wave(2 * i + j, 24));
        });
    }

    void step(auto backend, const atmosphere& air) {
        diffusion_seconds +=
            seconds_for([&] { st::run(backend, diffusion, out = smoothed, in = moisture, coeff = air.mixing); });
        advection_seconds += seconds_for([&] {
            st::run(backend, advection, tendency = change, state = smoothed, start = smoothed, wind = air.updraught,
                    slow = air.sources, rate = 1 / time_step);
        });
        st::run(backend, finishing, out = moisture, tendency = change, in = smoothed);
    }
};

/// Two panels side by side, each a level seen from above over a vertical section.
class picture {
public:
    void draw(int panel, const st::field<double>& moisture) {
        const index_t left = panel * (size.i + gap);
        for (index_t i = 0; i < size.i; ++i) {
            for (index_t j = 0; j < size.j; ++j) paint(left + i, size.j - 1 - j, moisture(i, j, 40));
            for (index_t y = 0; y < 2 * size.k; ++y) paint(left + i, height - 1 - y, moisture(i, size.j / 2, y / 2));
        }
    }

    bool save(const char* path) const { return stbi_write_png(path, width, height, 3, pixels_.data(), 3 * width) != 0; }

private:
    static constexpr int gap = 8;
    static constexpr int width = 2 * size.i + gap;
    static constexpr int height = size.j + gap + 2 * size.k;

    void paint(index_t x, index_t y, double value) {
        constexpr double dry[] = {16, 52, 110};
        for (int channel = 0; channel < 3; ++channel)
            pixels_[static_cast<std::size_t>(3 * (y * width + x) + channel)] =
                static_cast<unsigned char>(std::lerp(dry[channel], 250.0, std::clamp(value, 0.0, 1.0)));
    }

    std::vector<unsigned char> pixels_ = std::vector<unsigned char>(std::size_t{3} * width * height, 255);
};

/// Takes the model's first step on both back ends, and returns the largest difference.
double checked_step(model& fast, const atmosphere& air) {
    model plain = fast;
    fast.step(st::backend::openmp{}, air);
    plain.step(st::backend::reference{}, air);
    double worst = 0;
    for_each_point({{}, size}, [&](index_t i, index_t j, index_t k) {
        const double difference = std::abs(fast.moisture(i, j, k) - plain.moisture(i, j, k));
        if (difference > worst || std::isnan(difference)) worst = difference;
    });
    return worst;
}

void show_progress(int done) {
    const std::string bar(static_cast<std::size_t>(40 * done / steps), '#');
    std::printf("\r[%-40s] step %d of %d", bar.c_str(), done, steps);
    std::fflush(stdout);
}

void report(const char* kernel, double seconds, int transfers) {
    const double bytes = double{size.i * size.j * size.k} * sizeof(double) * transfers;
    std::printf("%s: %.1f ms a step, %.1f GB/s\n", kernel, 1e3 * seconds / steps, bytes * steps / seconds / 1e9);
}

int simulate(const char* path) {
    constexpr st::backend::openmp backend{};
    const atmosphere air;
    model sky;
    std::printf("Horizontal diffusion, %s\n", st::describe(backend, diffusion).c_str());
    std::printf("Vertical advection, %s\n",
                st::describe(backend, advection, tendency = sky.change, state = sky.smoothed, start = sky.smoothed,
                             wind = air.updraught, slow = air.sources, rate = 1)
                    .c_str());

    picture before_and_after;
    before_and_after.draw(0, sky.moisture);
    const double difference = checked_step(sky, air);
    std::printf("On %td x %td x %td points, the first step differs from the reference by at most %.1e.\n", size.i,
                size.j, size.k, difference);
    if (!(difference < 1e-12)) return 1;

    for (int done = 2; done <= steps; ++done) {
        sky.step(backend, air);
        show_progress(done);
    }
    std::puts("");
    report("Diffusion", sky.diffusion_seconds, 3);
    report("Advection", sky.advection_seconds, 5);  // `state` and `start` are one field here.

    before_and_after.draw(1, sky.moisture);
    if (!before_and_after.save(path)) {
        std::perror(path);
        return 1;
    }
    std::printf("Wrote %s: the moisture before and after, from above and from the side.\n", path);
    return 0;
}

}  // namespace

int main(int argc, char** argv) try {
    return simulate(argc > 1 ? argv[1] : "demo.png");
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
