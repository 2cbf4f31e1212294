// The machine instructions that touch no memory. Those on uniform registers have a U in front, and are alike.
#include <cmath>
#include <limits>

#include "machine_code.hpp"

namespace executor {
namespace {

using lane = machine_lane;
using word = lane::word;
using pair = lane::pair;
using action = std::function<void(lane&)>;

/// The operands: results, the predicates that follow those, sources, and the predicates that follow those.
struct layout {
    std::size_t source = 1, carry, end;

    explicit layout(const machine_instruction& in) : carry(in.operands.size()), end(carry) {
        const auto is_predicate = [&](std::size_t n) {
            return in.operands[n].what == machine_operand::kind::predicate;
        };
        while (source < end && is_predicate(source)) ++source;
        while (carry > source && is_predicate(carry - 1)) --carry;
    }

    /// Adds the carries, sets the result, and gives what is left over to the predicates.
    void finish_sum(const lane& x, pair sum) const {
        for (std::size_t n = carry; n < end; ++n) sum += pair{x.holds(n)};
        x.set(0, static_cast<word>(sum));
        for (std::size_t n = 1; n < source; ++n) x.set(n, sum >> 32 >= n);
    }
};

std::int64_t widened(word a, bool is_unsigned) {
    return is_unsigned ? std::int64_t{a} : std::int64_t{static_cast<std::int32_t>(a)};
}

word by_table(word table, word a, word b, word c) {
    word result = 0;
    for (unsigned n = 0; n < 8; ++n)
        if ((table >> n & 1U) != 0)
            result |= ((n & 4) != 0 ? a : ~a) & ((n & 2) != 0 ? b : ~b) & ((n & 1) != 0 ? c : ~c);
    return result;
}

action decode_product(opcode& op, layout at) {
    const bool is_unsigned = op.take("U32"), is_wide = op.take("WIDE"), is_high = op.take("HI");
    op.take("X");
    op.take_any({"MOV", "IADD", "SHL"});
    return [=](lane& x) {
        const std::size_t s = at.source;
        const pair product = static_cast<pair>(widened(x.integer(s), is_unsigned)) *
                             static_cast<pair>(widened(x.integer(s + 1), is_unsigned));
        if (!is_wide && !is_high) return at.finish_sum(x, static_cast<word>(product) + x.term(s + 2));
        pair sum = 0;
        bool carries = __builtin_add_overflow(product, x.wide(s + 2), &sum);
        if (at.carry < at.end) carries = __builtin_add_overflow(sum, pair{x.holds(at.carry)}, &sum) || carries;
        is_wide ? x.set(0, sum) : x.set(0, static_cast<word>(sum >> 32));
        if (s > 1) x.set(1, carries);
    };
}

action decode_scaled_sum(opcode& op, layout at, const machine_instruction& in) {
    const bool is_high = op.take("HI"), extends = op.take("SX32");
    op.take("X");
    const machine_operand first = in.operands[at.source];
    return [=](lane& x) {
        const std::size_t s = at.source;
        const pair all = extends ? static_cast<pair>(widened(x.bits(s), false))
                                 : (is_high ? pair{x.bits(s + 2)} << 32 : 0) | x.bits(s);
        const auto scaled = static_cast<word>(all << x.bits(at.carry - 1) >> (is_high ? 32 : 0));
        at.finish_sum(x,
                      (first.negated || first.inverted ? pair{~scaled} + pair{first.negated} : scaled) + x.term(s + 1));
    };
}

action decode_shift(opcode& op) {
    const bool left = op.take_any({"R", "L"}) == 1, is_high = op.take("HI"), wraps = op.take("W");
    const int type = op.take_any({"U32", "S32", "U64", "S64"});
    return [=](lane& x) {
        const word width = type < 2 ? 32 : 64;
        const word by = wraps ? x.bits(2) % width : std::min(x.bits(2), type < 2 ? width : 63);
        const pair all = pair{x.bits(3)} << 32 | x.bits(1);
        const pair moved = left            ? all << by
                           : type % 2 != 0 ? static_cast<pair>(static_cast<std::int64_t>(all) >> by)
                                           : all >> by;
        x.set(0, static_cast<word>(moved >> (is_high ? 32 : 0)));
    };
}

/// The position of a comparison in this list has a bit each for less, equal, greater and unordered.
unsigned take_comparison(opcode& op) {
    return static_cast<unsigned>(
        op.take_any({"F", "LT", "EQ", "LE", "GT", "NE", "GE", "NUM", "NAN", "LTU", "EQU", "LEU", "GTU", "NEU", "GEU"}));
}

template <class T>
bool compares(unsigned wanted, T a, T b) {
    return (wanted & (a < b ? 1U : a == b ? 2U : a > b ? 4U : 8U)) != 0;
}

/// Sets two predicates, from a test and its opposite.
action combining(opcode& op, std::function<bool(const lane&)> test) {
    const int logic = op.take_any({"AND", "OR", "XOR"});
    return [logic, test = std::move(test)](lane& x) {
        const bool found = test(x), other = x.holds(4);
        for (const std::size_t n : {0U, 1U}) {
            const bool own = found == (n == 0);
            x.set(n, logic == 0 ? own && other : logic == 1 ? own || other : own != other);
        }
    };
}

action decode_integer_test(opcode& op) {
    const unsigned wanted = take_comparison(op);
    const bool is_unsigned = op.take("U32"), is_upper_half = op.take("EX");
    return combining(op, [=](const lane& x) {
        if (is_upper_half && x.bits(2) == x.bits(3)) return x.holds(5);
        return compares(wanted, widened(x.bits(2), is_unsigned), widened(x.bits(3), is_unsigned));
    });
}

action decode_integer(opcode& op, std::string_view name, const machine_instruction& in) {
    const layout at(in);
    if (name == "IMAD") return decode_product(op, at);
    if (name == "LEA") return decode_scaled_sum(op, at, in);
    if (name == "SHF") return decode_shift(op);
    if (name == "ISETP") return decode_integer_test(op);
    if (name == "IADD3" || name == "VIADD") {
        op.take("X");
        return [at](lane& x) {
            pair sum = 0;
            for (std::size_t n = at.source; n < at.carry; ++n) sum += x.term(n);
            at.finish_sum(x, sum);
        };
    }
    if (name == "VIMNMX" || name == "VIADDMNMX")
        return [last = at.carry, is_unsigned = op.take("U32"), floor = op.take("RELU")](lane& x) {
            const std::int64_t a = widened(x.integer(1) + (last > 3 ? x.integer(2) : 0), is_unsigned);
            const std::int64_t b = widened(x.integer(last - 1), is_unsigned);
            const std::int64_t chosen = x.holds(last) ? std::min(a, b) : std::max(a, b);
            x.set(0, static_cast<word>(floor ? std::max<std::int64_t>(chosen, 0) : chosen));
        };
    if (name == "IABS") return [](lane& x) { x.set(0, static_cast<word>(std::abs(widened(x.bits(1), false)))); };
    if (name == "LOP3" && op.take("LUT"))
        return [s = std::size_t{in.operands[0].what == machine_operand::kind::predicate ? 2U : 1U}](lane& x) {
            const word result = by_table(x.bits(s + 3), x.bits(s), x.bits(s + 1), x.bits(s + 2));
            if (s > 1) x.set(0, result != 0 || x.holds(s + 4));
            x.set(s - 1, result);
        };
    if (name == "PLOP3" && op.take("LUT"))
        return [](lane& x) {
            const unsigned entry = 4U * x.holds(2) + 2U * x.holds(3) + x.holds(4);
            x.set(0, x.bits(5) >> entry & 1);
            x.set(1, x.bits(6) >> entry & 1);
        };
    return {};
}

/// A half's bits, from a number that it holds exactly.
word half_of(double value) {
    const int exponent = std::max(std::ilogb(value), -14);
    const auto steps = static_cast<word>(std::ldexp(std::abs(value), 10 - exponent));
    return (std::signbit(value) ? 0x8000U : 0U) + (static_cast<word>(exponent + 14) << 10) + steps;
}

action decode_move(opcode& op, std::string_view name) {
    if (name == "MOV" || name == "S2R" || name == "S2UR" || name == "R2UR") return [](lane& x) { x.set(0, x.bits(1)); };
    if (name == "CS2R") return [](lane& x) { x.set(0, pair{}); };
    if (name == "SEL") return [](lane& x) { x.set(0, x.bits(x.holds(3) ? 1 : 2)); };
    if (name == "FSEL") return [](lane& x) { x.set(0, x.real<float>(x.holds(3) ? 1 : 2)); };
    if (name == "LDC")
        return [type = op.take_any({"U8", "U16", "64"})](lane& x) {
            type == 2 ? x.set(0, x.wide_bits(1)) : x.set(0, x.bits(1) & (type < 0 ? ~0U : type == 0 ? 0xFFU : 0xFFFFU));
        };
    // ptxas loads a constant so: two halves, each added to a product of zeros.
    if (name == "HFMA2" && op.take("MMA"))
        return [](lane& x) { x.set(0, half_of(x.real<double>(3)) << 16 | half_of(x.real<double>(4))); };
    return {};
}

/// Those that pick bytes, or move predicates to bits and back.
action decode_packing(std::string_view name) {
    if (name == "PRMT")
        return [](lane& x) {
            const pair bytes = pair{x.bits(3)} << 32 | x.bits(1);
            word result = 0;
            for (unsigned n = 0; n < 4; ++n) {
                const word choice = x.bits(2) >> 4 * n, byte = bytes >> 8 * (choice & 7) & 0xFF;
                result |= ((choice & 8) != 0 ? (byte >> 7) * 0xFF : byte) << 8 * n;
            }
            x.set(0, result);
        };
    if (name == "P2R")
        return [](lane& x) {
            word all = 0;
            for (operand n = 0; n < 7; ++n) all |= static_cast<word>(x.at(first_predicate + n) & 1) << n;
            x.set(0, (x.bits(2) & ~x.bits(3)) | (all & x.bits(3)));
        };
    if (name == "R2P")
        return [](lane& x) {
            for (operand n = 0; n < 7; ++n)
                if ((x.bits(2) >> n & 1) != 0) x.at(first_predicate + n) = x.bits(1) >> n & 1;
        };
    return {};
}

/// `name` is without its first letter. Subnormal numbers are never flushed.
template <class T>
action decode_real(opcode& op, std::string_view name) {
    if (name == "ADD") return [](lane& x) { x.set(0, x.real<T>(1) + x.real<T>(2)); };
    if (name == "MUL") return [](lane& x) { x.set(0, x.real<T>(1) * x.real<T>(2)); };
    if (name == "FMA") return [](lane& x) { x.set(0, std::fma(x.real<T>(1), x.real<T>(2), x.real<T>(3))); };
    if (name == "MNMX")
        return [](lane& x) {
            x.set(0, x.holds(3) ? std::fmin(x.real<T>(1), x.real<T>(2)) : std::fmax(x.real<T>(1), x.real<T>(2)));
        };
    if (name == "SETP")
        return combining(
            op, [wanted = take_comparison(op)](const lane& x) { return compares(wanted, x.real<T>(2), x.real<T>(3)); });
    // Whether a division needs its slow path.
    if (name == "CHK")
        return [](lane& x) {
            const auto is_usual = [](T a) { return std::abs(a) > T{0x1p-60} && std::abs(a) < T{0x1p60}; };
            x.set(0, !is_usual(x.real<T>(1)) || !is_usual(x.real<T>(2)));
        };
    return {};
}

/// The last two work on the upper half of a double.
action decode_function(opcode& op, const machine_instruction& in) {
    const int which = op.take_any({"RCP", "RSQ", "EX2", "LG2", "RCP64H", "RSQ64H"});
    if (which < 0) return {};
    return [which, is_number = in.operands[1].what == machine_operand::kind::number](lane& x) {
        const double a = is_number   ? x.real<double>(1)
                         : which < 4 ? x.real<float>(1)
                                     : from_bits<double>(to_bits(x.real<float>(1)) << 32);
        const double result = which == 2       ? std::exp2(a)
                              : which == 3     ? std::log2(a)
                              : which % 2 == 0 ? 1 / a
                                               : 1 / std::sqrt(a);
        which < 4 ? x.set(0, static_cast<float>(result)) : x.set(0, static_cast<word>(to_bits(result) >> 32));
    };
}

template <class T>
void set_saturated(const lane& x, long double value) {
    using limits = std::numeric_limits<T>;
    x.set(0, std::isnan(value) ? T{} : static_cast<T>(std::clamp<long double>(value, limits::min(), limits::max())));
}

action decode_conversion(opcode& op, std::string_view name, const machine_instruction& in) {
    if (name == "F2F") {
        const bool narrows = in.text.find("F32.F64") != std::string::npos;
        if (!op.take("F32") || !op.take("F64")) return {};
        return [narrows](lane& x) {
            narrows ? x.set(0, static_cast<float>(x.real<double>(1))) : x.set(0, double{x.real<float>(1)});
        };
    }
    if (name != "F2I" && name != "I2F" && name != "I2FP") return {};
    const bool is_double = op.take_any({"F32", "F64"}) == 1;
    const int type = std::max(op.take_any({"S32", "U32", "S64", "U64"}), 0);
    if (name != "F2I")
        return [=](lane& x) {
            const long double a = type < 2    ? static_cast<long double>(widened(x.bits(1), type == 1))
                                  : type == 2 ? static_cast<long double>(static_cast<std::int64_t>(x.wide_bits(1)))
                                              : static_cast<long double>(x.wide_bits(1));
            is_double ? x.set(0, static_cast<double>(a)) : x.set(0, static_cast<float>(a));
        };
    op.take("NTZ");
    return [=, truncates = op.take("TRUNC")](lane& x) {
        const double a = is_double ? x.real<double>(1) : x.real<float>(1);
        constexpr void (*setters[])(const lane&, long double) = {set_saturated<std::int32_t>, set_saturated<word>,
                                                                 set_saturated<std::int64_t>, set_saturated<pair>};
        setters[type](x, truncates ? std::trunc(a) : std::nearbyint(a));
    };
}

}  // namespace

action decode_arithmetic(opcode& op, const machine_instruction& in, instruction& shell) {
    const std::string_view name = op.name.substr(op.name.starts_with('U') ? 1 : 0);
    op.take("FTZ");
    op.take_rounding(shell, {"RN", "RZ", "RM", "RP"});
    action found = decode_integer(op, name, in);
    if (!found) found = decode_move(op, name);
    if (!found) found = decode_packing(name);
    if (!found) found = decode_conversion(op, name, in);
    if (!found && name == "MUFU") found = decode_function(op, in);
    if (!found && name.starts_with('F')) found = decode_real<float>(op, name.substr(1));
    if (!found && name.starts_with('D')) found = decode_real<double>(op, name.substr(1));
    return found;
}

}  // namespace executor
