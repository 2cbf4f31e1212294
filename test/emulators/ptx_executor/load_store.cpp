// The instructions that touch memory, or convert its addresses.
#include <cstring>

#include "memory.hpp"
#include "opcode.hpp"

namespace executor {
namespace {

using word = std::uint64_t;

std::size_t bytes_of(const instruction& in) { return static_cast<std::size_t>(in.type.bytes); }

word read(const std::byte* from, const instruction& in) {
    word bits = 0;
    std::memcpy(&bits, from, bytes_of(in));
    return extended(bits, in.type);
}

void write(std::byte* to, word bits, const instruction& in) { std::memcpy(to, &bits, bytes_of(in)); }

// For these two, `variant` is the kind of access.

void load(warp& w, const instruction& in, lane_mask lanes) {
    const auto count = static_cast<std::size_t>(in.operand_count - 1);
    const auto from = w.memory->access(w, in, lanes, count, count * bytes_of(in), static_cast<access_kind>(in.variant));
    for (std::size_t n = 0; n < count; ++n)
        for_lanes(lanes, [&](std::size_t lane) { w.result(in, n)[lane] = read(from[lane] + n * bytes_of(in), in); });
}

void store(warp& w, const instruction& in, lane_mask lanes) {
    const auto count = static_cast<std::size_t>(in.operand_count - 1);
    const auto to = w.memory->access(w, in, lanes, 0, count * bytes_of(in), static_cast<access_kind>(in.variant));
    for (std::size_t n = 0; n < count; ++n)
        for_lanes(lanes, [&](std::size_t lane) { write(to[lane] + n * bytes_of(in), w.source(in, 1 + n)[lane], in); });
}

word sum_of(word a, word b, data_type type) {
    if (type.kind != 'f') return a + b;
    return type.bytes == 4 ? to_bits(from_bits<float>(a) + from_bits<float>(b))
                           : to_bits(from_bits<double>(a) + from_bits<double>(b));
}

/// `variant` says whether it exchanges rather than adds. With two operands it gives no result.
void update_atomically(warp& w, const instruction& in, lane_mask lanes) {
    const auto base = static_cast<std::size_t>(in.operand_count - 2);
    w.memory->access(w, in, lanes, base, bytes_of(in), access_kind::atomic_load);
    const auto at = w.memory->access(w, in, lanes, base, bytes_of(in), access_kind::atomic_store);
    for_lanes(lanes, [&](std::size_t lane) {
        const word before = read(at[lane], in), given = w.source(in, base + 1)[lane];
        write(at[lane], in.variant != 0 ? given : sum_of(before, given, in.type), in);
        if (base > 0) w.result(in)[lane] = before;
    });
}

/// The linker may have found already that a parameter is in local memory.
void take_space(opcode& op, instruction& in) {
    const int found = op.take_any({"", "global", "const", "shared", "local", "param"});
    if (in.space == state_space::generic && found > 0) in.space = static_cast<state_space>(found);
}

handler decode_transfer(opcode& op, instruction& in) {
    const bool loads = op.name == "ld";
    take_space(op, in);
    if (in.operand_count - 1 != 1 << (op.take_any({"v2", "v4"}) + 1)) op.refuse();
    access_kind kind = loads ? access_kind::load : access_kind::store;
    if (op.take("volatile")) kind = loads ? access_kind::atomic_load : access_kind::atomic_store;
    if (loads && op.take("nc")) kind = access_kind::read_only_load;
    in.variant = static_cast<unsigned>(kind);
    return loads ? load : store;
}

handler decode_atomic(opcode& op, instruction& in) {
    take_space(op, in);
    const int operation = op.take_any({"add", "exch"});
    if (operation < 0 || in.operand_count != (op.name == "atom" ? 3 : 2)) op.refuse();
    in.variant = static_cast<unsigned>(operation);
    return update_atomically;
}

handler decode_address(opcode& op, instruction& in) {
    take_space(op, in);
    if (op.name == "isspacep") return LANEWISE((word), (word a), a >> 56 == window_of(own.space) >> 56);
    return op.take("to") ? LANEWISE((word), (word a), a - window_of(own.space))
                         : LANEWISE((word), (word a), a + window_of(own.space));
}

}  // namespace

handler decode_memory(opcode& op, instruction& in) {
    const std::string_view name = op.name;
    if (name == "membar" && op.take_any({"gl", "sys"}) >= 0)
        return [](warp& w, const instruction& /*in*/, lane_mask /*lanes*/) { w.memory->clock.fence(); };
    if (name == "cvta" || name == "isspacep") return decode_address(op, in);
    if (in.type.bytes == 0) return nullptr;
    if (name == "ld" || name == "st") return decode_transfer(op, in);
    if (name == "atom" || name == "red") return decode_atomic(op, in);
    return nullptr;
}

}  // namespace executor
