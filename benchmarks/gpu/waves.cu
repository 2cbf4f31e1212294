// The seismic workloads, all of order 8.
#include "on_fields.hpp"
#include "programs/acoustic.hpp"
#include "programs/elastic.hpp"
#include "programs/tti.hpp"
#include "seismic.hpp"

namespace bench {
namespace {

using cuda = st::backend::cuda;

constexpr st::halo width{4, 4, 4};

/// The time levels, the medium, and the sponges' profiles.
template <class T>
std::vector<st::field<T>> acoustic_fields(grid size) {
    std::vector<st::field<T>> all = noise<T>(size, width, {1, 1, 1, 0.1});
    for (const int length : {size.ni, size.nj, size.nk}) all.push_back(programs::noise<T>({length}, {}, 4, 0.05));
    return all;
}

template <st::axes Axis, class T>
st::view<T, Axis> along(st::field<T>& profile) {
    st::shape size;
    st::detail::along(size, std::countr_zero(static_cast<unsigned>(Axis))) = profile.size().i;
    return {profile.data(), size, profile.place()};
}

/// Calls `action` with the bindings.
template <class T>
void with_acoustic(std::vector<st::field<T>>& f, auto action) {
    using namespace seismic;
    action(next = f[0], now = f[1], before = f[2], m = f[3], sponge_i = along<st::axes::i>(f[4]),
           sponge_j = along<st::axes::j>(f[5]), sponge_k = along<st::axes::k>(f[6]));
}

template <class T>
workload acoustic(grid size, const cuda& on) {
    return on_fields(on, noise<T>(size, width, {1, 1, 1, 0.1}), 4, [](const auto& backend, auto& f) {
        using namespace programs::acoustic;
        st::run(backend, step<st::axes::ijk>, next = f[0], now = f[1], last = f[2], m = f[3]);
    });
}

/// With a sponge, which takes a division.
template <class T>
workload damped(grid size, const cuda& on) {
    return on_fields(on, acoustic_fields<T>(size), 4, [](const auto& backend, auto& f) {
        with_acoustic(f, [&](const auto&... bound) { st::run(backend, seismic::time_step, bound...); });
    });
}

workload short_shot(grid size, const cuda& on) { return shot({size.ni, size.nj, (size.nk + 1) / 2}, on, 6); }

workload elastic(grid size, const cuda& on) {
    return on_fields(on, noise<float>(size, width, {1, 1, 1, 1, 1, 1, 1, 1, 1, 0.15, 0.1, 0.1, 0.9}), 22,
                     [](const auto& backend, auto& f) {
                         using namespace programs::elastic;
                         st::run(backend, step, programs::elastic::u = f[0], v = f[1], programs::elastic::w = f[2],
                                 xx = f[3], yy = f[4], zz = f[5], xy = f[6], xz = f[7], yz = f[8], buoyancy = f[9],
                                 lambda = f[10], mu = f[11], decay = f[12]);
                     });
}

workload tti(grid size, const cuda& on) {
    return on_fields(on, noise<float>(size, width, {1, 1, 1, 1, 1, 1, 40, 0.1, 0.3, 0.05, 0.6, 0.3}), 12,
                     [](const auto& backend, auto& f) {
                         using namespace programs::tti;
                         st::run(backend, step, next_u = f[0], programs::tti::u = f[1], last_u = f[2], next_v = f[3],
                                 v = f[4], last_v = f[5], m = f[6], damping = f[7], epsilon = f[8], delta = f[9],
                                 theta = f[10], phi = f[11]);
                     });
}

}  // namespace

workload shot(grid size, const cuda& on, int steps) {
    std::vector<st::field<float>> start = acoustic_fields<float>(size);
    for (unsigned n = 0; n < 2; ++n) start.push_back(programs::noise<float>({1, steps}, {}, n));
    const st::sparse_points source{{size.ni / 2.1, size.nj / 2.1, 0.5}}, receiver{{0.5, size.nj / 2.1, 0.5}};
    const auto program = [=](const auto& backend, auto& f) {
        with_acoustic(f, [&](const auto&... bound) {
            using namespace seismic;
            st::iterate(backend, time_step, steps, st::rotate(next, now, before), bound...,
                        st::boundary_conditions(now, st::side::all = st::boundary::mirror),
                        st::inject(next, source, f[7]), st::sample(next, receiver, f[8]));
        });
    };
    return on_fields(on, std::move(start), 4, program, steps);
}

std::vector<workload_maker> wave_workloads() {
    return {{"acoustic, double", acoustic<double>},
            {"acoustic, float", acoustic<float>},
            {"damped acoustic, double", damped<double>},
            {"damped acoustic, float", damped<float>},
            {"acoustic shot, float", short_shot},
            {"elastic, float", elastic},
            {"TTI, float", tti}};
}

}  // namespace bench
