// A kernel as it is run: its instructions and those of its callees, and the state of a warp that runs them.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cfenv>
#include <cstdint>
#include <string>
#include <vector>

#include "syntax.hpp"

namespace executor {

inline constexpr int warp_size = 32;

/// A bit for each lane of a warp.
using lane_mask = std::uint32_t;

template <class Action>
void for_lanes(lane_mask lanes, Action action) {
    for (; lanes != 0; lanes &= lanes - 1) action(static_cast<std::size_t>(std::countr_zero(lanes)));
}

/// One register, in each lane. A narrower value has the low bits.
using row = std::array<std::uint64_t, warp_size>;

/// The number of a register, or the complement of that of a constant.
using operand = int;

/// The registers that every program has. Each of the first four is followed by its y and z.
enum special_register : operand {
    thread_index = 0,
    block_size = 3,
    block_index = 6,
    grid_size = 9,
    lane_index = 12,
    carry_flag = 13,
    sink = 14,  ///< For results that are discarded.
    first_free_register = 15
};

struct instruction;
struct machine_instruction;
struct warp;

/// Does an instruction in some lanes.
using handler = void (*)(warp&, const instruction&, lane_mask);

/// What an instruction does other than through a handler.
enum class control_flow { none, branch, call, back, exit, barrier, sleep, trap };

struct instruction {
    handler run = nullptr;
    control_flow flow = control_flow::none;
    operand guard = sink;  ///< The sink stands for none.
    bool guard_is_negated = false;

    /// As they are written, with each element of a vector counted as one. An address is its base.
    std::array<operand, 8> operands{};
    int operand_count = 0;
    bool has_vector_result = false;
    bool has_narrow_address = false;  ///< Its base is a register of 32 bits.
    std::int64_t offset = 0;          ///< Of the address, or else the position of a branch's target.

    data_type type{}, source_type{};
    state_space space = state_space::generic;
    int rounding = FE_TONEAREST;
    bool flushes = false, saturates = false;
    unsigned variant = 0;  ///< Means what its handler takes it to.

    std::string_view text{};
    const machine_instruction* machine = nullptr;  ///< Null for PTX.
};

/// The first addresses of shared and local memory are left unused, so that a null pointer is out of bounds.
inline constexpr std::uint64_t first_address = 1024;

struct program {
    std::string name;
    std::string edited_text{};
    /// Callees come first, so that lanes which skip a call wait for those which make it.
    std::vector<instruction> code{};
    std::size_t entry = 0;
    std::vector<row> constants{};
    operand registers = first_free_register;

    struct parameter {
        std::size_t offset, bytes;
    };
    std::vector<parameter> parameters{};
    std::size_t parameter_bytes = 0, local_bytes = 0, static_shared_bytes = 0;
    /// The module's variables that it names.
    std::vector<std::pair<const std::byte*, std::size_t>> variables{};
    std::string_view tables{};  ///< Of machine code.
};

/// The time of a warp of machine code, if nothing took any but the round trips to memory.
struct trip_clock {
    unsigned now = 0;
    unsigned ready[8]{};  ///< When the loads that count on each scoreboard have all arrived.

    void wait_for(unsigned scoreboards) {
        for (; scoreboards != 0; scoreboards &= scoreboards - 1)
            now = std::max(now, ready[std::countr_zero(scoreboards)]);
    }
};

class block_memory;

struct warp {
    const program* code = nullptr;
    block_memory* memory = nullptr;
    row* registers = nullptr;
    std::byte* local = nullptr;  ///< That of one lane after another.
    unsigned first_thread = 0;
    trip_clock trips{};

    const row& operator[](operand n) const { return n >= 0 ? registers[n] : code->constants.begin()[~n]; }
    const row& source(const instruction& in, std::size_t n) const { return (*this)[in.operands[n]]; }
    row& result(const instruction& in, std::size_t n = 0) const { return registers[in.operands[n]]; }
};

}  // namespace executor
