// Arithmetic on floats and doubles. An approximate instruction gives the exact result, cut to the bits that it has.
#include <cmath>

#include "opcode.hpp"

namespace executor {
namespace {

/// A flush concerns the subnormal numbers among both sources and results.
template <class T>
T flushed(T value, const instruction& in) {
    return in.flushes && std::fpclassify(value) == FP_SUBNORMAL ? std::copysign(T{0}, value) : value;
}

template <class T>
T finished(T value, const instruction& in) {
    return in.saturates ? (value > 0 ? std::min(value, T{1}) : 0) : flushed(value, in);
}

/// The approximations for doubles see and give only the upper word.
template <class T>
T coarse(T value) {
    return sizeof(T) == 8 && !std::isnan(value) ? from_bits<T>(to_bits(value) >> 32 << 32) : value;
}

/// A NaN loses to a number, and minus zero is less than zero.
template <class T>
T extremum(T a, T b, bool greatest) {
    if (std::isnan(a) || std::isnan(b)) return std::isnan(a) ? b : a;
    return (a < b || (a == b && std::signbit(a))) == greatest ? b : a;
}

template <class T>
bool is_of_class(T value, unsigned kind) {
    const bool answers[] = {std::isfinite(value),
                            std::isinf(value),
                            !std::isnan(value),
                            std::isnan(value),
                            std::isnormal(value) || value == 0,
                            std::fpclassify(value) == FP_SUBNORMAL};
    return answers[kind];
}

#define ON_FLUSHED(types, names, ...) \
    LANEWISE(types, (auto... raw), finished<T>([] names { return __VA_ARGS__; }(flushed(raw, own)...), own))
#define UNARY(...) ON_FLUSHED((T), (T a), __VA_ARGS__)
#define BINARY(...) ON_FLUSHED((T, T), (T a, T b), __VA_ARGS__)

template <class T>
handler decode_approximation(const opcode& op, instruction& in) {
    const std::string_view name = op.name;
    if (name == "rcp") return UNARY(coarse(1 / coarse(a)));
    if (name == "rsqrt") return in.flushes ? UNARY(coarse(1 / std::sqrt(coarse(a)))) : UNARY(1 / std::sqrt(a));
    if (name == "div") return BINARY(a * (1 / b));
    if (name == "sqrt") return UNARY(std::sqrt(a));
    if (name == "ex2") return UNARY(std::exp2(a));
    if (name == "lg2") return UNARY(std::log2(a));
    if (name == "sin") return UNARY(std::sin(a));
    if (name == "cos") return UNARY(std::cos(a));
    if (name == "tanh") return UNARY(std::tanh(a));
    op.refuse();
}

template <class T>
handler decode_rounded(opcode& op, instruction& in) {
    const std::string_view name = op.name;
    if (name == "add") return BINARY(a + b);
    if (name == "sub") return BINARY(a - b);
    if (name == "mul") return BINARY(a * b);
    if (name == "fma" || name == "mad") return ON_FLUSHED((T, T, T), (T a, T b, T c), std::fma(a, b, c));
    if (name == "div") return op.take("full"), BINARY(a / b);
    if (name == "rcp") return UNARY(1 / a);
    if (name == "sqrt") return UNARY(std::sqrt(a));
    if (name == "neg") return UNARY(-a);
    if (name == "abs") return UNARY(std::abs(a));
    if (name == "min") return BINARY(extremum(a, b, false));
    if (name == "max") return BINARY(extremum(a, b, true));
    if (name == "copysign") return BINARY(std::copysign(b, a));
    return nullptr;
}

template <class T>
handler decode(opcode& op, instruction& in) {
    if (op.name == "testp") {
        const int kind = op.take_any({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
        if (kind < 0) op.refuse();
        in.variant = static_cast<unsigned>(kind);
        return LANEWISE((T), (T a), is_of_class(a, own.variant));
    }
    in.flushes = op.take("ftz");
    in.saturates = op.take("sat");
    if (op.take("approx")) return decode_approximation<T>(op, in);
    op.take_rounding(in);
    return decode_rounded<T>(op, in);
}

}  // namespace

handler decode_floating(opcode& op, instruction& in) {
    if (in.type.kind != 'f') return nullptr;
    return in.type.bytes == 4 ? decode<float>(op, in) : decode<double>(op, in);
}

}  // namespace executor
