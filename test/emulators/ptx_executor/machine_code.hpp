// Runs what ptxas has made for sm_90, in place of the PTX. NVIDIA does not publish what these instructions mean, so
// only a result that agrees with another back end's shows that they have been read rightly.
#pragma once

#include <functional>
#include <memory>

#include "opcode.hpp"

namespace executor {

/// The rows of a warp. A uniform register has a copy in each lane, and a value of 64 bits takes two registers.
enum machine_register : operand {
    scratch = first_free_register,  ///< For an address, or the target of a jump.
    first_general = scratch + 1,
    first_uniform = first_general + 256,
    first_predicate = first_uniform + 64,
    first_uniform_predicate = first_predicate + 8,
    machine_registers = first_uniform_predicate + 8
};

struct machine_operand {
    enum class kind { number, in_register, predicate, constant, address } what = kind::number;
    /// The sink stands for one that is always zero, or true. A constant or an address is at the sum of all three.
    operand first = sink, second = sink;
    std::int64_t number = 0;
    double real = 0;  ///< The same number, for an instruction on floats.
    int bank = 0;
    bool is_wide = false;  ///< `first` has 64 bits.
    bool negated = false, inverted = false, absolute = false;
};

/// One lane of a warp, at one instruction.
class machine_lane;

struct machine_instruction {
    std::string text;
    std::vector<machine_operand> operands{};
    std::function<void(machine_lane&)> in_lane{};
    /// A bit for each scoreboard that it waits for, and the number of the one that its result counts on.
    unsigned waits_for = 0, scoreboard = 0;
};

class machine_lane {
public:
    using word = std::uint32_t;
    using pair = std::uint64_t;

    machine_lane(warp& w, const machine_instruction& in, std::size_t lane) : warp_(w), in_(in), lane_(lane) {}

    // Each takes the position of an operand. The first three ignore its signs.
    word bits(std::size_t n, int part = 0) const {
        const machine_operand& own = in_.operands[n];
        if (own.what == machine_operand::kind::in_register) return in_row(own.first, part);
        if (own.what == machine_operand::kind::constant) return constant(own, part);
        return static_cast<word>(own.number >> 32 * part);
    }
    pair wide_bits(std::size_t n) const { return pair{bits(n, 1)} << 32 | bits(n); }
    pair address(std::size_t n) const { return address_of(in_.operands[n]); }

    /// As a term of a sum, in which a negation may carry.
    pair term(std::size_t n) const {
        const machine_operand& own = in_.operands[n];
        return own.negated || own.inverted ? pair{~bits(n)} + pair{own.negated} : bits(n);
    }
    word integer(std::size_t n) const { return static_cast<word>(term(n)); }
    pair wide(std::size_t n) const {
        const machine_operand& own = in_.operands[n];
        return own.negated ? -wide_bits(n) : own.inverted ? ~wide_bits(n) : wide_bits(n);
    }
    template <class T>
    T real(std::size_t n) const {
        const machine_operand& own = in_.operands[n];
        if (own.what == machine_operand::kind::number) return static_cast<T>(own.real);
        const pair sign = pair{1} << (8 * sizeof(T) - 1), all = sizeof(T) == 8 ? wide_bits(n) : bits(n);
        return from_bits<T>((own.absolute ? all & ~sign : all) ^ (own.negated ? sign : 0));
    }
    bool holds(std::size_t n) const {
        const machine_operand& own = in_.operands[n];
        return (own.first == sink || in_row(own.first) != 0) != own.inverted;
    }

    void set_part(std::size_t n, int part, word value) const {
        if (const operand own = in_.operands[n].first; own != sink) at(own + part) = value;
    }
    template <class T>
    void set(std::size_t n, T value) const {
        set_part(n, 0, static_cast<word>(to_bits(value)));
        if constexpr (sizeof(T) == 8) set_part(n, 1, static_cast<word>(to_bits(value) >> 32));
    }

    std::uint64_t& at(operand number) const { return warp_.registers[number][lane_]; }

private:
    word in_row(operand number, int part = 0) const {
        return number == sink ? 0 : static_cast<word>(at(number + part));
    }
    pair address_of(const machine_operand& own) const {
        return (own.is_wide ? pair{in_row(own.first, 1)} << 32 : 0) + in_row(own.first) + in_row(own.second) +
               static_cast<pair>(own.number);
    }
    word constant(const machine_operand& own, int part) const;

    warp& warp_;
    const machine_instruction& in_;
    std::size_t lane_;
};

/// Gives nothing for an instruction that is not arithmetic.
std::function<void(machine_lane&)> decode_arithmetic(opcode& op, const machine_instruction& in, instruction& shell);

/// The listing of a cubin, from cuobjdump.
std::string disassembled(std::string_view cubin);

/// The kernel of this mangled name in a listing, with the parameters of its PTX. Null if it calls another function.
std::shared_ptr<const program> from_listing(std::string_view listing, const std::string& kernel, const program& ptx,
                                            std::string_view constants);

}  // namespace executor
