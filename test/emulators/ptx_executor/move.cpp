// The instructions that take any type: moves, choices, comparisons and conversions. Only a predicate's low bit counts.
#include <cmath>
#include <compare>
#include <limits>

#include "opcode.hpp"

namespace executor {
namespace {

using word = std::uint64_t;

static_assert(std::numeric_limits<long double>::digits >= 64, "it must hold every integer exactly");

long double number_in(word bits, data_type type, bool flushes) {
    if (type.kind == 's') return static_cast<long double>(from_bits<std::int64_t>(extended(bits, type)));
    if (type.kind != 'f') return static_cast<long double>(extended(bits, type));
    if (type.bytes == 8) return from_bits<double>(bits);
    const auto single = from_bits<float>(bits);
    return flushes && std::fpclassify(single) == FP_SUBNORMAL ? std::copysign(0.0F, single) : single;
}

enum outcome : unsigned { less = 1, equal = 2, greater = 4, unordered = 8 };

unsigned outcome_of(std::partial_ordering order) {
    return std::is_lt(order) ? less : std::is_eq(order) ? equal : std::is_gt(order) ? greater : unordered;
}

/// `variant` has the outcomes for which it holds.
bool compares(word a, word b, const instruction& in) {
    using integer = std::int64_t;
    const data_type type = in.type;
    const unsigned found =
        type.kind == 'f'   ? outcome_of(number_in(a, type, in.flushes) <=> number_in(b, type, in.flushes))
        : type.kind == 's' ? outcome_of(from_bits<integer>(extended(a, type)) <=> from_bits<integer>(extended(b, type)))
                           : outcome_of(extended(a, type) <=> extended(b, type));
    return (found & in.variant) != 0;
}

handler decode_comparison(opcode& op, instruction& in) {
    // The position of each is its set of outcomes.
    int holds =
        op.take_any({"", "lt", "eq", "le", "gt", "ne", "ge", "num", "nan", "ltu", "equ", "leu", "gtu", "neu", "geu"});
    if (holds < 0) holds = op.take_any({"", "lo", "", "ls", "hi", "", "hs"});
    if (holds <= 0) op.refuse();
    in.variant = static_cast<unsigned>(holds);
    in.flushes = op.take("ftz");
    return LANEWISE((word, word), (word a, word b), compares(a, b, own));
}

/// `variant` says whether it rounds to a whole number.
word converted(word bits, const instruction& in) {
    long double value = number_in(bits, in.source_type, in.flushes);
    if (in.variant != 0) value = std::nearbyint(value);
    if (in.type.kind == 'f') {
        if (in.saturates) value = value > 0 ? std::min(value, 1.0L) : 0;
        if (in.type.bytes == 8) return to_bits(static_cast<double>(value));
        return to_bits(static_cast<float>(number_in(to_bits(static_cast<float>(value)), in.type, in.flushes)));
    }
    const int width = 8 * in.type.bytes;
    if (std::isnan(value))
        return in.source_type.bytes == 8 || width == 64 ? extended(word{1} << (width - 1), in.type) : 0;
    const long double beyond = std::ldexp(1.0L, in.type.kind == 's' ? width - 1 : width);
    value = std::clamp(value, in.type.kind == 's' ? -beyond : 0, beyond - 1);
    return value < 0 ? to_bits(static_cast<std::int64_t>(value)) : static_cast<word>(value);
}

handler decode_conversion(opcode& op, instruction& in) {
    in.source_type = op.take_type();
    if (in.source_type.bytes == 0) op.refuse();
    in.flushes = op.take("ftz");
    in.saturates = op.take("sat");
    if (in.type.kind != 'f' && in.source_type.kind != 'f' && !in.saturates)
        return LANEWISE((word), (word a), extended(extended(a, own.source_type), own.type));
    in.variant = op.take_rounding(in, {"rni", "rzi", "rmi", "rpi"}) ? 1 : 0;
    op.take_rounding(in);
    return LANEWISE((word), (word a), converted(a, own));
}

data_type part_type(const instruction& in) { return {'b', in.type.bytes / (in.operand_count - 1)}; }

void pack(warp& w, const instruction& in, lane_mask lanes) {
    const data_type part = part_type(in);
    for_lanes(lanes, [&](std::size_t lane) {
        word whole = 0;
        for (auto n = static_cast<std::size_t>(in.operand_count - 1); n > 0; --n)
            whole = whole << 8 * part.bytes | extended(w.source(in, n)[lane], part);
        w.result(in)[lane] = whole;
    });
}

void unpack(warp& w, const instruction& in, lane_mask lanes) {
    const auto parts = static_cast<std::size_t>(in.operand_count - 1);
    for_lanes(lanes, [&](std::size_t lane) {
        word whole = w.source(in, parts)[lane];
        for (std::size_t n = 0; n < parts; ++n, whole >>= 8 * part_type(in).bytes) w.result(in, n)[lane] = whole;
    });
}

}  // namespace

handler decode_move(opcode& op, instruction& in) {
    if (in.type.bytes == 0) return nullptr;
    if (op.name == "mov" && in.operand_count > 2) return in.has_vector_result ? unpack : pack;
    if (op.name == "mov") return LANEWISE((word), (word a), a);
    if (op.name == "selp") return LANEWISE((word, word, word), (word a, word b, word c), (c & 1) != 0 ? a : b);
    if (op.name == "setp") return decode_comparison(op, in);
    if (op.name == "cvt") return decode_conversion(op, in);
    return nullptr;
}

}  // namespace executor
