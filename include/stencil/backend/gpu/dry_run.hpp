// Dry runs: calls of a user's code on made-up numbers, which show whether nvcc has compiled it whole.
//
// With --expt-relaxed-constexpr, a kernel may call a function that is only `constexpr`. nvcc gives such a function a
// null address for each of the host's variables and functions, with no message, and then optimises away the paths that
// use one. What is left traps, does nothing, takes another branch, or computes with undefined values.
//
// A dry run is a type with the user's `code`; `run(seed)`, which gives a number; and `accepts(number)`, for the host to
// judge what a device gave. The seed is zero, but the compiler must not know that.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>

#include "stencil/analysis/trace.hpp"
#include "stencil/backend/gpu/thread.hpp"

namespace stencil::detail {

/// Holds under -ffast-math too.
inline bool is_finite_bitwise(double number) { return (std::bit_cast<std::uint64_t>(number) >> 52 & 0x7FF) != 0x7FF; }

/// Gives one recording number at every point, and adds the offsets and indices to the recorder's checksum.
struct checksum_accessor {
    recorded* const number;
    recorder* const path;

    template <class T>
    using variable = recorded;

    template <class K = int>
    STENCIL_FN recorded& operator()(int i = 0, int j = 0, K k = {}) const {
        path->add_constant(i);
        path->add_constant(j);
        note(k);
        return *number;
    }
    template <class Struct, class Member>
    STENCIL_FN recorded& operator()(Member Struct::* /*member*/) const {
        return *number;
    }
    template <operand Index>
    STENCIL_FN checksum_accessor operator[](Index index) const {
        note(index);
        return *this;
    }

    template <class Index>
    STENCIL_FN void note([[maybe_unused]] const Index& index) const {
        if constexpr (operand<Index>) *number = index;
    }
    template <class Index>
    STENCIL_FN void note(const absolute_level<Index>& k) const {
        note(k.index);
    }
};

/// For a functor that has been traced. Both sides take every path, and sum up the constants that they meet.
template <class Functor, class Parameters>
struct traced_dry_run;

template <class Functor, int... Parameters>
struct traced_dry_run<Functor, std::integer_sequence<int, Parameters...>> {
    using code = Functor;

    STENCIL_DETAIL_INLINE static double run(int seed) {
        recorder path;
        path.decided = seed;
        usage point;
        recorded number;
        number.stand_for(point, path);
        int paths = 0;
        do call_functor<Functor>((static_cast<void>(Parameters), checksum_accessor{&number, &path})...);
        while (++paths < max_paths && path.next_path());
        return path.checksum + paths;
    }

    /// The two sides may round a constant differently.
    [[gnu::cold, gnu::noinline]] static bool accepts(double found) {
        const double expected = run(0);
        return is_finite_bitwise(found) && found > expected * (1 - 1e-5) && found < expected * (1 + 1e-5);
    }
};

inline constexpr int sample_seeds = 4;

/// The number `n` of a sample. Each seed has its own signs and sizes, so that between them they take several branches.
template <class T>
STENCIL_FN T sample_value(int seed, int n) {
    if constexpr (std::is_floating_point_v<T>)
        return static_cast<T>((seed == 0   ? 1
                               : seed == 1 ? -1
                               : seed == 2 ? 290
                                           : 0.01) *
                              (1 + 0.37 * (n * n % 7) + 0.01 * n));
    else
        return static_cast<T>((seed + n) % 2);
}

STENCIL_FN bool is_moderate(double sum) { return sum > -1e30 && sum < 1e30; }

template <class Sampler, int Seed>
concept is_safe_sample = std::bool_constant<is_moderate(Sampler::run(Seed))>::value;

/// For code that has not been traced, and so may not survive all data. `Sampler::run(seed)` calls it on a sample, and
/// sums what it wrote. A device takes the samples for which that is a finite constant expression, and must get a number
/// from one. The numbers themselves are not compared, as rounding may change them without bound.
template <class Sampler, class Seeds = indices<sample_seeds>>
struct sampled_dry_run;

template <class Sampler, int... Seeds>
struct sampled_dry_run<Sampler, std::integer_sequence<int, Seeds...>> {
    using code = typename Sampler::code;

    STENCIL_DETAIL_INLINE static double run([[maybe_unused]] int seed) {
        constexpr unsigned safe = ((is_safe_sample<Sampler, Seeds> ? 1U << Seeds : 0U) | ...);
        double found = 0;  // NOLINT(misc-const-correctness): changed if any sample is safe.
        if constexpr (safe != 0) {
            found = std::numeric_limits<double>::quiet_NaN();
            STENCIL_DETAIL_NO_UNROLL
            for (int n = seed; n < sample_seeds; ++n)
                if ((safe >> n & 1U) != 0)
                    if (const double sum = Sampler::run(n); is_moderate(sum)) found = sum;
        }
        return found;
    }

    static bool accepts(double found) { return is_finite_bitwise(found); }
};

}  // namespace stencil::detail
