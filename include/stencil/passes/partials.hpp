// The derivative of each operation by each of its operands. Both modes of differentiation use these, as multiplying by
// a number is its own transpose.
#pragma once

#include <numbers>

#include "stencil/ir/graph.hpp"

namespace stencil::detail {

/// Whether an operand's derivative reaches a node. In a graph without types, any node may be floating point.
constexpr bool passes_derivative(const node& x, int operand) {
    if (x.type < scalar::f32 || x.what < opcode::convert || (x.what == opcode::select && operand == 0)) return false;
    if (x.what == opcode::copysign) return operand == 0;
    return (x.what < opcode::is_finite || x.what > opcode::not_equal) && x.what != opcode::logical_not &&
           (x.what < opcode::floor || x.what > opcode::nearbyint);
}

constexpr int operand_of(const node& x, int operand) { return operand == 0 ? x.a : operand == 1 ? x.b : x.c; }

/// Adds the nodes of derivatives to a graph with types. A derivative of -1 is zero.
class partials {
public:
    /// `real` is the precision of the run.
    constexpr partials(graph_builder& built, scalar real) : built_(built), real_(real) {}

    /// The type of a node's derivative. That of a bound double is no wider than the fields.
    constexpr scalar type_for(int n) const {
        return built_.nodes[n].varies == spread::call && real_ < built_.nodes[n].type ? real_ : built_.nodes[n].type;
    }

    constexpr int converted(int n, scalar type) const {
        return n < 0 || built_.nodes[n].type == type ? n : built_.add({opcode::convert, type, n});
    }

    constexpr int sum(int a, int b) const {
        if (a < 0 || b < 0) return greatest(a, b);
        if (built_.nodes[b].what == opcode::negate) return (value{&built_, a} - value{&built_, built_.nodes[b].a}).n;
        if (built_.nodes[a].what == opcode::negate) return (value{&built_, b} - value{&built_, built_.nodes[a].a}).n;
        return (value{&built_, a} + value{&built_, b}).n;
    }

    /// The derivative `given`, which has the type for node `n`, times that node's partial derivative by an operand.
    constexpr int through(int n, int operand, int given) const {
        const node own = built_.nodes[n];
        const value d{&built_, given}, r{&built_, n}, x{&built_, own.a}, y{&built_, own.b}, z{&built_, own.c};
        const bool first = operand == 0;
        // clang-format off
        switch (own.what) {
            case opcode::convert: case opcode::identity: case opcode::as_floating: case opcode::add: return given;
            case opcode::negate: return (-d).n;
            case opcode::subtract: return first ? given : (-d).n;
            case opcode::multiply: return times(d, first ? y : x);
            case opcode::fma: return operand == 2 ? given : times(d, first ? y : x);
            case opcode::divide: return first ? over(d, y) : times(value{&built_, over(d, y)}, -r);
            case opcode::remainder: case opcode::modulo: return first ? given : times(d, of(opcode::nearbyint, (r - x) / y));
            case opcode::select: return where(x, operand == 1, d).n;
            case opcode::minimum: return where(y < x, !first, d).n;
            case opcode::maximum: return where(x < y, !first, d).n;
            case opcode::clamp: return operand == 1 ? where(x < y, true, d).n : where(x < y, false, where(z < x, !first, d)).n;
            case opcode::absolute: return choice(x < x.like(0), -d, d).n;
            case opcode::copysign: return choice(r == x, d, -d).n;
            case opcode::sqrt: return over(d, r + r);
            case opcode::cbrt: return over(d, r.like(3) * r * r);
            case opcode::hypot: return times(where(r == r.like(0), false, d), (first ? x : y) / r);
            case opcode::pow: return first ? times(where(y == y.like(0), false, d), y * of(opcode::pow, x, y - y.like(1)))
                                           : times(where(r == r.like(0), false, d), r * of(opcode::log, x));
            case opcode::exp: return times(d, r);
            case opcode::exp2: return times(d, r * r.like(ln_2));
            case opcode::expm1: return times(d, of(opcode::exp, x));
            case opcode::log: return over(d, x);
            case opcode::log2: return over(d, x * x.like(ln_2));
            case opcode::log10: return over(d, x * x.like(std::numbers::ln10));
            case opcode::log1p: return over(d, x + x.like(1));
            case opcode::sin: return times(d, of(opcode::cos, x));
            case opcode::cos: return times(-d, of(opcode::sin, x));
            case opcode::tan: return times(d, r * r + r.like(1));
            case opcode::asin: return over(d, of(opcode::sqrt, (x.like(1) - x) * (x.like(1) + x)));
            case opcode::acos: return over(-d, of(opcode::sqrt, (x.like(1) - x) * (x.like(1) + x)));
            case opcode::atan: return over(d, x * x + x.like(1));
            case opcode::atan2: return times(first ? d : -d, (first ? y : x) / of(opcode::hypot, x, y) / of(opcode::hypot, x, y));
            case opcode::sinh: return times(d, of(opcode::cosh, x));
            case opcode::cosh: return times(d, of(opcode::sinh, x));
            case opcode::tanh: return times(d, (r.like(1) - r) * (r.like(1) + r));
            case opcode::asinh: return over(d, of(opcode::hypot, x, x.like(1)));
            case opcode::acosh: return over(d, of(opcode::sqrt, x - x.like(1)) * of(opcode::sqrt, x + x.like(1)));
            case opcode::atanh: return over(d, (x.like(1) - x) * (x.like(1) + x));
            case opcode::erf: return times(d, bell(x));
            case opcode::erfc: return times(-d, bell(x));
            case opcode::tgamma: return times(d, r * digamma(x));
            case opcode::lgamma: return times(d, digamma(x));
            default: return this_operation_has_no_line_in_partials();
        }
        // clang-format on
    }

private:
    static constexpr double ln_2 = std::numbers::ln2, pi = std::numbers::pi;

    // Not constexpr, so that reaching it stops the compilation with its name.
    static int this_operation_has_no_line_in_partials() { return -1; }

    /// A node to write formulas with. Their operands are evaluated in any order, which the canonical order undoes.
    struct value {
        graph_builder* built;
        int n;

        constexpr scalar type() const { return built->nodes[n].type; }
        constexpr value like(double number) const {
            return {built, built->add({opcode::constant, type(), -1, -1, -1, bits_of(number)})};
        }
        constexpr value with(opcode what, int other, bool compares = false) const {
            return {built, built->add({what, compares ? scalar::boolean : type(), n, other})};
        }
        constexpr value operator-() const {
            return built->nodes[n].what == opcode::negate ? value{built, built->nodes[n].a} : with(opcode::negate, -1);
        }
        constexpr value operator+(value b) const { return with(opcode::add, b.n); }
        constexpr value operator-(value b) const { return with(opcode::subtract, b.n); }
        constexpr value operator*(value b) const { return with(opcode::multiply, b.n); }
        constexpr value operator/(value b) const { return with(opcode::divide, b.n); }
        constexpr value operator<(value b) const { return with(opcode::less, b.n, true); }
        constexpr value operator==(value b) const { return with(opcode::equal, b.n, true); }
    };

    static constexpr value of(opcode what, value x, value y = {nullptr, -1}) { return x.with(what, y.n); }
    static constexpr value choice(value condition, value a, value b) {
        return {a.built, a.built->select(condition.n, a.n, b.n)};
    }
    static constexpr value where(value condition, bool side, value d) {
        return side ? choice(condition, d, d.like(0)) : choice(condition, d.like(0), d);
    }

    constexpr int times(value d, value factor) const { return scaled(opcode::multiply, d, factor); }
    constexpr int over(value d, value divisor) const { return scaled(opcode::divide, d, divisor); }

    /// A derivative of zero stays zero, even if the factor is infinite or NaN, as it may be in an arm that is not
    /// taken.
    constexpr int scaled(opcode what, value d, value factor) const {
        if (built_.nodes[d.n].what == opcode::negate) return (-value{&built_, scaled(what, -d, factor)}).n;
        const node own = built_.nodes[factor.n];
        const value product = d.with(what, converted(factor.n, d.type()));
        const bool is_safe = own.what == opcode::constant && op::is_finite::on(from_bits<double>(own.bits)) &&
                             from_bits<double>(own.bits) != 0;
        return is_safe ? product.n : where(d == d.like(0), false, product).n;
    }

    static constexpr value bell(value x) { return of(opcode::exp, -(x * x)) * x.like(1.128379167095512574); }

    /// By reflection to the right of a half, ten steps of the recurrence, and the asymptotic series.
    static constexpr value digamma(value x) {
        const value is_left = x < x.like(0.5), one = x.like(1), right = choice(is_left, one - x, x);
        const value far = right + x.like(10), square = one / (far * far);
        value series = x.like(-691.0 / 32760);
        for (const double term : {1.0 / 132, -1.0 / 240, 1.0 / 252, -1.0 / 120, 1.0 / 12})
            series = series * square + x.like(term);
        value result = of(opcode::log, far) - x.like(0.5) / far - series * square;
        for (int n = 9; n >= 0; --n) result = result - one / (right + x.like(n));
        return choice(is_left, result - x.like(pi) / of(opcode::tan, x.like(pi) * (x - of(opcode::nearbyint, x))),
                      result);
    }

    graph_builder& built_;
    scalar real_;
};

}  // namespace stencil::detail
