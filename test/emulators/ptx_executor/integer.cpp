// Instructions on integers, bits and predicates. They work on 64 bits, and whoever reads a result cuts it to its type.
#include "opcode.hpp"

namespace executor {
namespace {

using word = std::uint64_t;
__extension__ using wide = __int128;
__extension__ using unsigned_wide = unsigned __int128;

int bits_of(const instruction& in) { return 8 * in.type.bytes; }

wide value_of(word bits, const instruction& in) {
    return in.type.kind == 's' ? wide{from_bits<std::int64_t>(extended(bits, in.type))} : wide{extended(bits, in.type)};
}

word unsigned_value(word bits, const instruction& in) { return extended(bits, {'u', in.type.bytes}); }

enum product_part : unsigned { low_part, high_part, whole_product };

word product(word a, word b, const instruction& in, unsigned part) {
    const unsigned_wide all = static_cast<unsigned_wide>(value_of(a, in)) * static_cast<unsigned_wide>(value_of(b, in));
    return static_cast<word>(part == high_part ? all >> bits_of(in) : all);
}

/// A device does not trap on a division by zero.
word quotient(word a, word b, const instruction& in, bool remainder) {
    const wide x = value_of(a, in), y = value_of(b, in);
    return y == 0 ? ~word{0} : static_cast<word>(remainder ? x % y : x / y);
}

word low_bits(word count) { return count >= 64 ? ~word{0} : (word{1} << count) - 1; }

word extracted(word a, word position, word length, const instruction& in) {
    position &= 0xFF;
    length &= 0xFF;
    const word field = static_cast<word>(value_of(a, in) >> std::min<word>(position, 64)) & low_bits(length);
    const bool negative = in.type.kind == 's' && length > 0 && (field >> (std::min<word>(length, 64) - 1)) != 0;
    return negative ? field | ~low_bits(length) : field;
}

word inserted(word field, word into, word position, word length) {
    position &= 0xFF;
    if (position >= 64) return into;
    const word mask = low_bits(length & 0xFF) << position;
    return (into & ~mask) | (field << position & mask);
}

word permuted(std::uint32_t a, std::uint32_t b, word selector) {
    const word bytes = word{b} << 32 | a;
    word result = 0;
    for (int n = 0; n < 4; ++n, selector >>= 4) {
        const word byte = bytes >> 8 * (selector & 7) & 0xFF;
        result |= ((selector & 8) == 0 ? byte : (byte >> 7) * 0xFF) << 8 * n;
    }
    return result;
}

word reversed(word a, const instruction& in) {
    word result = 0;
    for (int n = 0; n < bits_of(in); ++n) result = result << 1 | (a >> n & 1);
    return result;
}

enum carry_option : unsigned { high_product = 1, multiplies = 2, subtracts = 4, takes_carry = 8, gives_carry = 16 };

void add_with_carry(warp& w, const instruction& in, lane_mask lanes) {
    const auto has = [&in](unsigned option) { return (in.variant & option) != 0; };
    for_lanes(lanes, [&](std::size_t lane) {
        const word a = w.source(in, 1)[lane], b = w.source(in, 2)[lane];
        const wide first = unsigned_value(has(multiplies) ? product(a, b, in, in.variant & high_product) : a, in);
        const wide second = wide{unsigned_value(has(multiplies) ? w.source(in, 3)[lane] : b, in)} +
                            (has(takes_carry) ? w[carry_flag][lane] : 0);
        const wide sum = has(subtracts) ? first - second : first + second;
        w.result(in)[lane] = static_cast<word>(sum);
        if (has(gives_carry)) w.registers[carry_flag][lane] = static_cast<word>(sum >> bits_of(in)) & 1;
    });
}

handler decode_carry(opcode& op, instruction& in) {
    const bool takes = op.name == "addc" || op.name == "subc" || op.name == "madc";
    const bool gives = op.take("cc");
    if (!takes && !gives) return nullptr;
    in.variant =
        (takes ? takes_carry : 0U) | (gives ? gives_carry : 0U) | (op.name.starts_with("sub") ? subtracts : 0U);
    if (op.name.starts_with("mad")) in.variant |= multiplies | (op.take_any({"lo", "hi"}) == 1 ? high_product : 0U);
    return add_with_carry;
}

#define UNARY(...) LANEWISE((word), (word a), __VA_ARGS__)
#define BINARY(...) LANEWISE((word, word), (word a, word b), __VA_ARGS__)
#define TERNARY(...) LANEWISE((word, word, word), (word a, word b, word c), __VA_ARGS__)

handler decode_arithmetic(opcode& op, instruction& in) {
    const std::string_view name = op.name;
    if (name == "add") return BINARY(a + b);
    if (name == "sub") return BINARY(a - b);
    if (name == "neg") return UNARY(-a);
    if (name == "abs") return UNARY(value_of(a, own) < 0 ? -a : a);
    if (name == "min") return BINARY(value_of(b, own) < value_of(a, own) ? b : a);
    if (name == "max") return BINARY(value_of(a, own) < value_of(b, own) ? b : a);
    if (name == "div") return BINARY(quotient(a, b, own, false));
    if (name == "rem") return BINARY(quotient(a, b, own, true));
    if (name != "mul" && name != "mad") return nullptr;
    const int part = op.take_any({"lo", "hi", "wide"});
    if (part < 0) op.refuse();
    in.variant = static_cast<unsigned>(part);
    if (part == low_part) return name == "mul" ? BINARY(a * b) : TERNARY(a * b + c);
    return name == "mul" ? BINARY(product(a, b, own, own.variant)) : TERNARY(product(a, b, own, own.variant) + c);
}

handler decode_funnel_shift(opcode& op, instruction& in) {
    const bool left = op.take_any({"r", "l"}) == 1;
    if (!op.take("wrap")) op.refuse();
    return left ? TERNARY((b << 32 | unsigned_value(a, own)) << (c & 31) >> 32)
                : TERNARY((b << 32 | unsigned_value(a, own)) >> (c & 31));
}

handler decode_bits(opcode& op, instruction& in) {
    using count = std::uint32_t;
    const std::string_view name = op.name;
    if (name == "and") return BINARY(a & b);
    if (name == "or") return BINARY(a | b);
    if (name == "xor") return BINARY(a ^ b);
    if (name == "not") return UNARY(~a);
    if (name == "shl") return LANEWISE((word, count), (word a, count n), n >= 64 ? 0 : a << n);
    if (name == "shr") return LANEWISE((word, count), (word a, count n), value_of(a, own) >> std::min(n, 64U));
    if (name == "shf") return decode_funnel_shift(op, in);
    if (name == "clz") return UNARY(std::countl_zero(unsigned_value(a, own)) - (64 - bits_of(own)));
    if (name == "popc") return UNARY(std::popcount(unsigned_value(a, own)));
    if (name == "brev") return UNARY(reversed(a, own));
    if (name == "bfe") return TERNARY(extracted(a, b, c, own));
    if (name == "bfi") return LANEWISE((word, word, word, word), (auto... all), inserted(all...));
    if (name == "prmt") return LANEWISE((count, count, word), (auto... all), permuted(all...));
    return nullptr;
}

}  // namespace

handler decode_integer(opcode& op, instruction& in) {
    if (in.type.kind == 'f' || in.type.bytes == 0) return nullptr;
    for (const auto decode : {decode_carry, decode_arithmetic, decode_bits})
        if (const handler found = decode(op, in)) return found;
    return nullptr;
}

}  // namespace executor
