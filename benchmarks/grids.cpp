// What the reductions cost beside a plain sum, and absorbing layers beside a step without them. Each pair takes turns.
#include <cstdio>
#include <random>
#include <stencil/stencil.hpp>

#include "timing.hpp"

namespace {

namespace st = stencil;
using bench::ratio_of;
using st::index_t;

constexpr st::backend::openmp cpu{};
constexpr st::arg<"in"> in{};
constexpr st::arg<"out"> out{};

template <class T>
st::field<T> random_field(st::shape size, st::halo width = {}) {
    st::field<T> result(size, width);
    std::mt19937 bits(1);  // NOLINT(cert-msc*): the same data each time.
    std::uniform_real_distribution<T> any(-1, 1);
    st::detail::for_each_in(st::detail::box_of(size), [&](st::position at) { result(at.i, at.j, at.k) = any(bits); });
    return result;
}

struct square {
    STENCIL_FN void operator()(auto result, auto u) const { result() = u() * u(); }
};

void time_reductions(st::shape size) {
    const auto u = random_field<double>(size);
    const auto with = [&](auto target) {
        return [&, target] {
            for (index_t n = 0; n < 1 + 4'000'000 / (size.i * size.j * size.k); ++n)
                st::run(cpu, st::computation(st::parallel(st::stage(square{}, out, in))), out = target, in = u);
        };
    };
    double sum = 0;
    st::located<double> peak;
    st::field<double, st::axes::k> profile({size.k});
    st::field<double, st::axes::ij> columns({size.i, size.j});
    const auto plain = with(st::sum_into(sum));
    std::printf("| %td x %td x %td | %.2f | %.2f | %.2f | %.2f |\n", size.i, size.j, size.k,
                ratio_of(with(st::exact_sum_into(sum)), plain, 31), ratio_of(with(st::sum_into(profile)), plain, 31),
                ratio_of(with(st::sum_into(columns)), plain, 31), ratio_of(with(st::max_into(peak)), plain, 31));
}

// The acoustic wave equation at order 8, with the convolutional PML of Pasalic and McGarry (2010).

struct wave {
    STENCIL_FN void operator()(auto next, auto now, auto before, auto speed) const {
        next() = 2 * now() - before() + speed() * st::laplacian<8>(now);
    }
};
template <st::axes Axis>
struct remember_slope {
    STENCIL_FN void operator()(auto psi, auto now, auto decay) const {
        psi() = decay() * psi() + (decay() - 1) * st::derivative<1, 8, Axis>(now);
    }
};
template <st::axes Axis>
struct absorb {
    STENCIL_FN void operator()(auto next, auto zeta, auto psi, auto now, auto speed, auto decay) const {
        const auto correction = st::derivative<1, 8, Axis>(psi);
        zeta() = decay() * zeta() + (decay() - 1) * (st::derivative<2, 8, Axis>(now) + correction);
        next() += speed() * (correction + zeta());
    }
};

constexpr st::arg<"next"> next{};
constexpr st::arg<"now"> now{};
constexpr st::arg<"before"> before{};
constexpr st::arg<"speed"> speed{};
constexpr int thickness = 10;

template <st::axes Axis, auto Points, auto Psi, auto Zeta, auto Decay>
struct layer {
    static constexpr auto remembering = st::stage(remember_slope<Axis>{}, Psi, now, Decay).on(Points);
    static constexpr auto absorbing = st::stage(absorb<Axis>{}, next, Zeta, Psi, now, speed, Decay).on(Points);

    st::field<float> psi, zeta;
    st::field<float, Axis> decay{{thickness}};

    explicit layer(st::shape size) {
        st::halo width;
        st::detail::along(size, st::detail::nth_axis(Axis, 0)) = thickness;
        st::detail::along(width, st::detail::nth_axis(Axis, 0)) = 4;
        psi = st::field<float>(size, width);
        zeta = st::field<float>(size);
        decay.fill(0.9F);
    }

    auto bindings() { return std::tuple{Psi = psi, Zeta = zeta, Decay = decay}; }
};

#define LAYER(axis, side, points)                                                                \
    layer<st::axes::axis, points, st::arg<"psi_" #axis #side>{}, st::arg<"zeta_" #axis #side>{}, \
          st::arg<"decay_" #axis #side>{}>

template <class... Layers>
void time_layers_with(st::shape size) {
    auto current = random_field<float>(size, {4, 4, 4}), newest = current, oldest = current;
    st::field<float> speeds(size);
    speeds.fill(0.1F);
    const auto steps = [&](auto computation, const auto&... more) {
        st::iterate(cpu, computation, 12, st::rotate(next, now, before), next = newest, now = current, before = oldest,
                    speed = speeds, more...);
    };
    constexpr auto interior = st::stage(wave{}, next, now, before, speed);
    std::tuple<Layers...> layers{Layers(size)...};
    const auto bindings = std::apply([](auto&... each) { return std::tuple_cat(each.bindings()...); }, layers);
    const auto ratio_with = [&](st::hint::time_blocks blocks) {
        const auto absorbed = [&](const auto&... each) {
            steps(st::computation(st::parallel(Layers::remembering..., interior, Layers::absorbing...)), blocks,
                  each...);
        };
        return ratio_of([&] { std::apply(absorbed, bindings); },
                        [&] { steps(st::computation(st::parallel(interior)), blocks); }, 5);
    };
    std::printf("| %td x %td x %td | %.2f | %.2f |\n", size.i, size.j, size.k, ratio_with({}), ratio_with({1}));
}

void time_layers(st::shape size) {
    constexpr auto i_low = st::interval_i<0, thickness>;
    constexpr auto i_high = st::interval_i<-thickness, st::end>;
    constexpr auto j_low = st::interval_j<0, thickness>;
    constexpr auto j_high = st::interval_j<-thickness, st::end>;
    constexpr auto k_low = st::interval<0, thickness>;
    constexpr auto k_high = st::interval<-thickness, st::end>;
    time_layers_with<LAYER(i, 0, i_low), LAYER(i, 1, i_high), LAYER(j, 0, j_low), LAYER(j, 1, j_high),
                     LAYER(k, 0, k_low), LAYER(k, 1, k_high)>(size);
}

}  // namespace

int main() try {
    std::puts(
        "| Time over a plain sum's | Exact | For each level | For each column | Located maximum "
        "|\n|---|--:|--:|--:|--:|");
    for (const st::shape size : {st::shape{64, 64, 16}, {128, 128, 80}, {512, 512, 80}}) time_reductions(size);
    std::puts("\n| Time with six layers over none | By default | Step by step |\n|---|--:|--:|");
    for (const st::shape size : {st::shape{256, 256, 256}, {512, 512, 512}}) time_layers(size);
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
