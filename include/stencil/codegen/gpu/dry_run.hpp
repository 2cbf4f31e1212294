// Dry runs: calls of a user's code on made-up numbers, which show whether nvcc has compiled it whole.
//
// With --expt-relaxed-constexpr, a kernel may call a function that is only `constexpr`. nvcc gives such a function a
// null address for each of the host's variables and functions, with no message, and then optimises away the paths that
// use one. What is left traps, does nothing, takes another branch, or computes with undefined values.
//
// A dry run is a type with the user's `code`, and `run(seed)`, which gives a number. The host says which seeds it
// `takes`, and whether it `accepts` what a device gave. The compiler does not know the seed, so it cannot fold the run
// away.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "stencil/ir/containers.hpp"

namespace stencil::detail {

/// Holds under -ffast-math too.
inline bool is_finite_bitwise(double number) { return (std::bit_cast<std::uint64_t>(number) >> 52 & 0x7FF) != 0x7FF; }

/// Made-up data. Each seed has its own signs and sizes, so that between them they take several branches.
struct sample_data {
    static constexpr int seeds = 6;
    /// The result of a sampler that cannot call the code. The two compilers may disagree on that.
    static constexpr double not_run = -1;

    static constexpr bool is_result(double found) { return found >= 0 && found < 1e30; }

    int seed = 0;
    int nudge = 0;  ///< Changes all floating-point numbers by so many parts in 100,000.

    /// Its number `n`. Integers are 0 or 1, as they may be indices.
    template <class T>
    STENCIL_FN T value(int n) const {
        const double size = seed == 0 ? 1 : seed == 1 ? -1 : seed == 2 ? 290 : seed == 3 ? 0.01 : seed == 4 ? 17 : 3e4;
        if constexpr (std::is_floating_point_v<T>)
            return static_cast<T>((1 + 1e-5 * nudge) * size * (1 + 0.37 * (n * n % 7) + 0.01 * n));
        else
            return static_cast<T>((seed + n) % 2);
    }

    /// What a number adds to the result of a run.
    template <class T>
    STENCIL_FN static double change(T before, T after) {
        const auto now = static_cast<double>(after);
        return after == before ? 0 : now < 0 ? -2 * now : now;
    }
};

template <class Struct>
constexpr bool make_default() {
    [[maybe_unused]] const Struct made{};
    return true;
}

/// A sample gives a struct its default members, which must not take the host to work out.
template <class Struct>
concept has_constant_defaults =
    std::is_default_constructible_v<Struct> && std::bool_constant<make_default<Struct>()>::value;

template <class Struct>
STENCIL_FN Struct defaults_of() {
    constexpr Struct defaults{};
    return defaults;
}

template <class Sampler, int Seed, int Nudge = 0>
concept is_safe_sample = std::bool_constant<sample_data::is_result(Sampler::run(sample_data{Seed, Nudge}))>::value;

/// The code may not survive all data. `Sampler::run(sample)` calls it, and sums the
/// changes. A device gets only the samples that the host's compiler can evaluate, and must give a number for each.
template <class Sampler, class Seeds = indices<sample_data::seeds>>
struct sampled_dry_run;

template <class Sampler, int... Seeds>
struct sampled_dry_run<Sampler, std::integer_sequence<int, Seeds...>> {
    using code = typename Sampler::code;

    STENCIL_DETAIL_INLINE static double run(int seed) { return Sampler::run({seed}); }

    static bool takes(int seed) { return ((seed == Seeds && is_safe_sample<Sampler, Seeds>) || ...); }

    /// Before sm_100 a lost path traps or gives no number. Later compilers take another path in its place, which only
    /// the value shows.
    [[gnu::cold]] static bool accepts(int seed, double found, bool drops_paths) {
        if (!is_finite_bitwise(found)) return false;
        if (!drops_paths || found == sample_data::not_run || !((seed == Seeds && may_nudge<Seeds>) || ...)) return true;
        const double expected = on_host(seed, 0);
        const auto is_within = [expected](double number, double share) {
            return std::abs(number - expected) <= share * expected;
        };
        // Rounding may change some results without bound, so a sample counts only if a nudge makes little difference.
        if (!is_within(on_host(seed, -1), 2e-3) || !is_within(on_host(seed, 1), 2e-3)) return true;
        return is_within(found, 2e-2) ||
               std::abs(found - expected) < 1e-5 * std::abs(sample_data{seed}.value<double>(0));
    }

private:
    template <int Seed>
    static constexpr bool may_nudge = is_safe_sample<Sampler, Seed, -1> && is_safe_sample<Sampler, Seed, 1>;

    [[gnu::noinline]] static double on_host(int seed, int nudge) { return Sampler::run({seed, nudge}); }
};

}  // namespace stencil::detail
