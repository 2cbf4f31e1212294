// Finds the reads of a functor whose adjoints differ only by constant factors, as those of a finite difference do. An
// adjoint then needs one temporary for each such group, and not one for each read.
#pragma once

#include "stencil/ir/hash.hpp"
#include "stencil/passes/partials.hpp"

namespace stencil::detail {

/// An adjoint is a linear combination of the seeds, and of the adjoints that leave operations which are not linear.
/// This is its value for two arbitrary choices of those.
struct adjoint_sample {
    double a = 0, b = 0;

    static constexpr adjoint_sample arbitrary(int n, int operand) {
        const auto number = [=](int which) {
            return 1 + static_cast<double>(hashed(7, n, operand, which, n) >> 24) / 0x1p40;
        };
        return {number(0), number(1)};
    }

    constexpr bool is_zero() const { return a == 0 && b == 0; }
    constexpr void add(const adjoint_sample& other, double factor) { a += factor * other.a, b += factor * other.b; }

    /// What `other` must be multiplied by to give this, or zero if nothing does.
    constexpr double ratio_to(const adjoint_sample& other, double tolerance = 1e-14) const {
        if (other.a == 0) return 0;
        const double ratio = a / other.a;
        return op::absolute::on(b - ratio * other.b) <= tolerance * op::absolute::on(b) ? ratio : 0;
    }

    friend constexpr bool operator==(const adjoint_sample&, const adjoint_sample&) = default;
};

/// The partial derivative of a node by an operand if it is a constant of moderate size, and otherwise zero.
constexpr double constant_partial(slice<const node> nodes, const node& x, int operand) {
    if (x.what == opcode::negate || (x.what == opcode::subtract && operand == 1)) return -1;
    if (x.what == opcode::add || x.what == opcode::subtract || x.what == opcode::convert ||
        x.what == opcode::identity || x.what == opcode::as_floating)
        return 1;
    if (x.what != opcode::multiply && (x.what != opcode::divide || operand != 0)) return 0;
    const node& other = nodes[operand == 0 ? x.b : x.a];
    if (other.what != opcode::constant) return 0;
    const double number = other.type >= scalar::f32   ? from_bits<double>(other.bits)
                          : other.type == scalar::u64 ? static_cast<double>(other.bits)
                                                      : static_cast<double>(from_bits<std::int64_t>(other.bits));
    const bool is_moderate = op::absolute::on(number) > 1e-8 && op::absolute::on(number) < 1e8;
    if (!is_moderate) return 0;
    return x.what == opcode::divide ? 1 / number : number;
}

/// Completes `samples`, in which the values that are stored have those of their seeds.
constexpr void spread_samples(slice<const node> nodes, adjoint_sample* samples) {
    for (int n = nodes.size - 1; n >= 0; --n) {
        const node& x = nodes.first[n];
        for (int operand = 0; operand < 3 && !samples[n].is_zero(); ++operand) {
            if (operand_of(x, operand) < 0 || !passes_derivative(x, operand)) continue;
            const double factor = constant_partial(nodes, x, operand);
            // The ratios within a group stay well within the range of a float.
            const double size = op::absolute::on(factor * samples[n].a);
            const bool is_linear = size > 1e-10 && size < 1e10;
            samples[operand_of(x, operand)].add(is_linear ? samples[n] : adjoint_sample::arbitrary(n, operand),
                                                is_linear ? factor : 1);
        }
    }
}

}  // namespace stencil::detail
