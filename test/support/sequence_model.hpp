// A step with every part that a sequence can have, and the same as a loop of single calls.
#pragma once

#include <vector>

#include "helpers.hpp"
#include "vocabulary.hpp"

namespace test {

struct find_speed {
    STENCIL_FN void operator()(auto fastest, auto profile, auto path, auto u) const {
        fastest() = st::abs(u()), profile() = u(), path() = u();
    }
};
struct take_stage {
    STENCIL_FN void operator()(auto result, auto start, auto u, auto share, auto fastest, auto step) const {
        result() = start() + share() / (1 + fastest()) * (u(-1, 1) - u() + 0.5 * u(1, -1)) + 0.01 * step();
    }
};
struct absorb {
    STENCIL_FN void operator()(auto u, auto memory, auto sum, auto path) const {
        memory() = 0.5 * memory() + 0.1 * u(), u() -= memory(), sum() = path();
    }
};
struct odd_wall {
    STENCIL_FN double operator()(auto inner, index_t depth, st::position /*at*/) const { return -inner(depth); }
};

namespace names {

constexpr st::arg<"start"> start{};
constexpr st::arg<"fastest"> fastest{};
constexpr st::arg<"speed"> speed{};
constexpr st::arg<"profile"> profile{};
constexpr st::arg<"path"> path{};
constexpr st::arg<"sum"> sum{};

constexpr auto walls = st::boundary::local(odd_wall{}, 2);
constexpr auto speeds = only(find_speed{}, fastest, profile, path, start);
constexpr auto staging = only(take_stage{}, out, start, in, c, speed, st::step_number);
constexpr auto absorbing = in_parallel(st::stage(absorb{}, a, c, sum, in).on(st::interval_i<-4, st::end>));

}  // namespace names

/// `Field` and `Plane` are fields or distributed fields.
template <class Field, class Plane>
struct sequence_model {
    static constexpr st::shape size{11, 9, 3};
    static constexpr st::domain layer{{7, 0, 0}, {4, 9, 3}};
    static constexpr index_t steps = 5;

    Field state, half, newest, memory;
    Plane columns;
    st::field<double, st::axes::none> limit;
    st::field<double, st::axes::k> levels{{size.k}};
    st::field<double> traces{{2, steps}};
    double total = 0;
    std::vector<double> pulse{1, -2, 0.5, 3, 1};

    void iterate(const auto& backend, index_t count = steps) {
        using namespace names;
        const auto stage = [](auto from, auto to, double share) {
            return st::sequence(st::boundary_conditions(from, st::side::i = st::boundary::mirror, st::side::j = walls),
                                st::apply(staging, in = from, out = to, c = share));
        };
        const auto step = st::sequence(
            st::reset(fastest), st::reset(path), speeds, stage(start, a, 0.5), st::inject(a, points(), pulse),
            stage(a, b, 1), st::apply(absorbing, a = b, c = memory, in = columns), st::sample(b, points(), traces));
        st::iterate(backend, step, count, st::rotate(b, start), start = state, a = half, b = newest,
                    fastest = st::max_into(limit), speed = limit, profile = st::sum_into(levels),
                    path = st::sum_into(columns), sum = st::exact_sum_into(total));
    }

    void by_hand() {
        using namespace names;
        constexpr st::backend::reference plain{};
        for (int step = 0; step < steps; ++step) {
            const auto stage = [&](Field& from, Field& to, double share) {
                st::fill_halo(plain, from, st::side::i = st::boundary::mirror, st::side::j = walls);
                st::run(plain, only(take_stage{}, out, start, in, c, speed, b), out = to, start = state, in = from,
                        c = share, speed = limit, b = step);
            };
            limit() = 0, columns.fill(0);
            st::run(plain, speeds, fastest = st::max_into(limit()), profile = st::sum_into(levels),
                    path = st::sum_into(columns), start = state);
            stage(state, half, 0.5);
            st::inject(plain, half, points(), std::vector{pulse.begin()[step]});
            stage(half, newest, 1);
            st::run(plain, absorbing, a = newest, c = memory, sum = st::sum_into(total), in = columns);
            st::sample(plain, newest, points(), traces.view().window({{0, step}, {2}}));
            swap(state, newest);
        }
    }

    /// All but the fields.
    void check_records(const auto& right, double tolerance) const {
        CHECK(mismatches(levels, right.levels, tolerance) == 0);
        CHECK(mismatches(traces, right.traces, tolerance) == 0);
        CHECK(mismatches(limit, right.limit, tolerance) == 0);
        CHECK(std::abs(total - right.total) <= tolerance * std::abs(right.total));
    }

    /// The first has weights in the halo.
    static st::sparse_points points() { return {{-0.25, 4.5, 0.5}, {5.3, 3.7, 1}}; }
};

using plain_sequence_model = sequence_model<st::field<double>, st::field<double, st::axes::ij>>;

/// The fields are at `place`, and the limit, which a step both finds and reads, at `shared`.
inline plain_sequence_model sequence_model_at(st::data_place place = {}, st::data_place shared = {}) {
    constexpr st::shape size = plain_sequence_model::size;
    const auto state = random_field(size, {1, 1}, 1).copied_to(place);
    return {state,
            state,
            state,
            random_field(plain_sequence_model::layer.size, {}, 2).copied_to(place),
            st::field<double, st::axes::ij>(size, {}, place),
            st::field<double, st::axes::none>({}, {}, shared)};
}

}  // namespace test
