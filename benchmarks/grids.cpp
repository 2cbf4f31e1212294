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

// Acoustic waves at order 8, with a convolutional PML on all six faces.

constexpr int thickness = 10;
template <st::axes Axis, bool Upper>
constexpr auto points_of_layer() {
    constexpr int lower = Upper ? -thickness : 0;
    constexpr auto upper = std::get<int{Upper}>(std::tuple{thickness, st::end});
    if constexpr (Axis == st::axes::i)
        return st::interval_i<lower, upper>;
    else if constexpr (Axis == st::axes::j)
        return st::interval_j<lower, upper>;
    else
        return st::interval<lower, upper>;
}

/// Each form of the equation has two memory variables in a layer.
template <st::axes Axis, bool Upper, auto Psi, auto Zeta, auto Decay>
struct layer {
    static constexpr st::axes axis = Axis;
    static constexpr auto points = points_of_layer<Axis, Upper>();
    static constexpr auto psi = Psi;
    static constexpr auto zeta = Zeta;
    static constexpr auto decay = Decay;

    st::field<float> first, second;
    st::field<float, Axis> profile{{thickness}};

    explicit layer(st::shape size) {
        st::halo width;
        st::detail::along(size, st::detail::nth_axis(Axis, 0)) = thickness;
        st::detail::along(width, st::detail::nth_axis(Axis, 0)) = 4;
        first = st::field<float>(size, width);
        second = st::field<float>(size);
        profile.fill(0.9F);
    }

    auto bindings() { return std::tuple{Psi = first, Zeta = second, Decay = profile}; }
};

constexpr st::arg<"next"> next{};
constexpr st::arg<"now"> now{};
constexpr st::arg<"before"> before{};
constexpr st::arg<"speed"> speed{};
constexpr st::arg<"vx"> vx{};
constexpr st::arg<"vy"> vy{};
constexpr st::arg<"vz"> vz{};

/// For velocity and pressure on a staggered grid, after Komatitsch and Martin (2007).
struct first_order {
    template <st::axes Axis, int Side>
    STENCIL_FN static auto slope(auto u) {
        constexpr float weights[] = {1225.F / 1024, -245.F / 3072, 49.F / 5120, -5.F / 7168};
        const auto at = [&](int n) {
            return u(Axis == st::axes::i ? n : 0, Axis == st::axes::j ? n : 0, Axis == st::axes::k ? n : 0);
        };
        auto sum = weights[0] * (at(Side) - at(Side - 1));
        for (int n = 1; n < 4; ++n) sum += weights[n] * (at(Side + n) - at(Side - 1 - n));
        return sum;
    }
    struct accelerate {
        STENCIL_FN void operator()(auto u, auto v, auto w, auto p) const {
            u() += slope<st::axes::i, 1>(p);
            v() += slope<st::axes::j, 1>(p);
            w() += slope<st::axes::k, 1>(p);
        }
    };
    struct compress {
        STENCIL_FN void operator()(auto p, auto u, auto v, auto w, auto c) const {
            p() += c() * (slope<st::axes::i, 0>(u) + slope<st::axes::j, 0>(v) + slope<st::axes::k, 0>(w));
        }
    };
    template <st::axes Axis>
    struct damp_velocity {
        STENCIL_FN void operator()(auto v, auto psi, auto p, auto decay) const {
            psi() = decay() * psi() + (decay() - 1) * slope<Axis, 1>(p);
            v() += psi();
        }
    };
    template <st::axes Axis>
    struct damp_pressure {
        STENCIL_FN void operator()(auto p, auto zeta, auto v, auto c, auto decay) const {
            zeta() = decay() * zeta() + (decay() - 1) * slope<Axis, 0>(v);
            p() += c() * zeta();
        }
    };
    template <class Layer>
    static constexpr auto across = std::get<st::detail::nth_axis(Layer::axis, 0)>(std::tuple{vx, vy, vz});

    template <class... L>
    static constexpr auto step = st::computation(
        st::parallel(st::stage(accelerate{}, vx, vy, vz, now),
                     st::stage(damp_velocity<L::axis>{}, across<L>, L::psi, now, L::decay).on(L::points)...,
                     st::stage(compress{}, now, vx, vy, vz, speed),
                     st::stage(damp_pressure<L::axis>{}, now, L::zeta, across<L>, speed, L::decay).on(L::points)...));

    static constexpr const char* name = "Velocity and pressure";
    static auto clauses(std::vector<st::field<float>>& u) {
        return std::tuple{now = u[0], vx = u[1], vy = u[2], vz = u[3]};
    }
};

/// For the pressure alone, after Pasalic and McGarry (2010).
struct second_order {
    struct wave {
        STENCIL_FN void operator()(auto result, auto p, auto earlier, auto c) const {
            result() = 2 * p() - earlier() + c() * st::laplacian<8>(p);
        }
    };
    template <st::axes Axis>
    struct remember_slope {
        STENCIL_FN void operator()(auto psi, auto p, auto decay) const {
            psi() = decay() * psi() + (decay() - 1) * st::derivative<1, 8, Axis>(p);
        }
    };
    template <st::axes Axis>
    struct absorb {
        STENCIL_FN void operator()(auto result, auto zeta, auto psi, auto p, auto c, auto decay) const {
            const auto correction = st::derivative<1, 8, Axis>(psi);
            zeta() = decay() * zeta() + (decay() - 1) * (st::derivative<2, 8, Axis>(p) + correction);
            result() += c() * (correction + zeta());
        }
    };

    template <class... L>
    static constexpr auto step = st::computation(
        st::parallel(st::stage(remember_slope<L::axis>{}, L::psi, now, L::decay).on(L::points)...,
                     st::stage(wave{}, next, now, before, speed),
                     st::stage(absorb<L::axis>{}, next, L::zeta, L::psi, now, speed, L::decay).on(L::points)...));

    static constexpr const char* name = "Pressure alone";
    static auto clauses(std::vector<st::field<float>>& u) {
        return std::tuple{st::rotate(next, now, before), next = u[0], now = u[1], before = u[2]};
    }
};

template <class Form, class... Layers>
void time_layers_with(st::shape size) {
    std::vector fields(4, random_field<float>(size, {4, 4, 4}));
    st::field<float> speeds(size);
    speeds.fill(0.1F);
    const auto steps = [&](auto computation, const auto& more) {
        std::apply([&](const auto&... each) { st::iterate(cpu, computation, 12, speed = speeds, each...); },
                   std::tuple_cat(Form::clauses(fields), more));
    };
    std::tuple<Layers...> layers{Layers(size)...};
    const auto bindings = std::apply([](auto&... each) { return std::tuple_cat(each.bindings()...); }, layers);
    const auto ratio_with = [&](st::hint::time_blocks blocks) {
        return ratio_of([&] { steps(Form::template step<Layers...>, std::tuple_cat(bindings, std::tuple{blocks})); },
                        [&] { steps(Form::template step<>, std::tuple{blocks}); }, 5);
    };
    std::printf("| %s | %td x %td x %td | %.2f | %.2f |\n", Form::name, size.i, size.j, size.k, ratio_with({}),
                ratio_with({1}));
}

#define LAYER(axis, upper)                                                                        \
    layer<st::axes::axis, upper, st::arg<"psi_" #axis #upper>{}, st::arg<"zeta_" #axis #upper>{}, \
          st::arg<"decay_" #axis #upper>{}>

template <class Form>
void time_layers() {
    for (const st::shape size : {st::shape{256, 256, 256}, {512, 512, 512}})
        time_layers_with<Form, LAYER(i, false), LAYER(i, true), LAYER(j, false), LAYER(j, true), LAYER(k, false),
                         LAYER(k, true)>(size);
}

}  // namespace

int main() try {
    std::puts(
        "| Time over a plain sum's | Exact | For each level | For each column | Located maximum "
        "|\n|---|--:|--:|--:|--:|");
    for (const st::shape size : {st::shape{64, 64, 16}, {128, 128, 80}, {512, 512, 80}}) time_reductions(size);
    std::puts("\n| Time with six layers over none | Points | By default | Step by step |\n|---|---|--:|--:|");
    time_layers<first_order>();
    time_layers<second_order>();
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
