#include "memory.hpp"

#include <algorithm>
#include <sstream>

#include "machine_code.hpp"

namespace executor {
namespace {

constexpr std::size_t sector_bytes = 32, banks = 32, bank_bytes = 4;

state_space space_of(std::uint64_t generic) {
    // An address may lie a little before its window.
    const auto space = static_cast<state_space>((generic + (std::uint64_t{1} << 55)) >> 56);
    return window_of(space) != 0 ? space : state_space::global;
}

bool is_global(state_space space) { return window_of(space) == 0; }

std::string name_of(state_space space) {
    constexpr const char* names[] = {"generic", "global", "constant", "shared", "local", "parameter"};
    return names[static_cast<int>(space)];
}

std::string in_hexadecimal(std::uint64_t number) {
    std::ostringstream text;
    text << "0x" << std::hex << number;
    return text.str();
}

/// The different values of `address / unit` among some lanes.
std::span<std::uint64_t> distinct(const row& addresses, lane_mask lanes, std::size_t unit, row& found) {
    auto* last = found.data();
    for_lanes(lanes, [&](std::size_t lane) {
        const std::uint64_t own = addresses[lane] / unit;
        if (last == found.data() || (last[-1] != own && std::find(found.data(), last, own) == last)) *last++ = own;
    });
    return {found.data(), last};
}

/// A warp's access goes in as many parts as each lane has words. A part takes a pass for each different word that its
/// busiest bank has to give.
std::uint64_t bank_conflicts(const row& addresses, lane_mask lanes, std::size_t bytes) {
    const std::size_t unit = std::max(bytes, bank_bytes), group = banks * bank_bytes / unit;
    std::uint64_t conflicts = 0;
    row found;
    for (std::size_t first = 0; first < warp_size; first += group) {
        const auto part = static_cast<lane_mask>(((std::uint64_t{1} << group) - 1) << first);
        unsigned passes[banks]{};
        for (const std::uint64_t element : distinct(addresses, lanes & part, unit, found)) ++passes[element % group];
        conflicts += std::max(*std::ranges::max_element(passes), 1U) - 1;
    }
    return conflicts;
}

}  // namespace

void raise(cudaError_t status, const std::string& what, const warp& w, const instruction& in, std::size_t lane) {
    throw simulator::fault{status, what + ", in thread " + std::to_string(w.first_thread + lane) + " of block " +
                                       std::to_string(w.memory->clock.block) + ", at '" +
                                       std::string(in.text.substr(0, 200)) + "' in " + w.code->name.substr(0, 600)};
}

/// For global memory, the allocation that has the address. For the others, all of it.
std::span<std::byte> block_memory::range_for(const warp& w, state_space space, std::uint64_t address,
                                             std::size_t lane) {
    if (space == state_space::shared) return shared_;
    if (space == state_space::local) return {w.local + lane * w.code->local_bytes, w.code->local_bytes};
    if (space == state_space::parameter) return grid_.parameters;
    simulator::memory_range& found = grid_.recent;
    if (address - found.first >= found.bytes) {
        found = simulator::reachable_memory(grid_.device, address);
        for (const auto& [first, bytes] : w.code->variables)
            if (address - reinterpret_cast<std::uintptr_t>(first) < bytes)
                found = {reinterpret_cast<std::uintptr_t>(first), bytes};
    }
    return {reinterpret_cast<std::byte*>(found.first), found.bytes};
}

void block_memory::count_traffic(warp& w, const machine_instruction& in, std::span<const std::uint64_t> sectors,
                                 bool writes) {
    counts& counted = grid_.counted;
    for (const std::uint64_t sector : sectors) {
        if ((writes ? grid_.sectors_stored : grid_.sectors_loaded).insert(sector).second)
            ++(writes ? counted.sectors_to_memory : counted.sectors_from_memory);
        if (writes) {
            arrivals_.erase(sector);
            ++counted.sectors_past_l1;
            continue;
        }
        const auto [known, is_new] = arrivals_.try_emplace(sector, w.trips.now + 1);
        counted.sectors_past_l1 += is_new ? 1 : 0;
        known->second = std::min(known->second, w.trips.now + 1);
        w.trips.ready[in.scoreboard] = std::max(w.trips.ready[in.scoreboard], known->second);
    }
}

block_memory::pointers block_memory::access(warp& w, const instruction& in, lane_mask lanes, std::size_t base,
                                            std::size_t bytes, access_kind kind) {
    const bool writes = kind == access_kind::store || kind == access_kind::atomic_store;
    pointers found;
    row addresses;
    lane_mask global = 0, shared = 0;
    for_lanes(lanes, [&](std::size_t lane) {
        std::uint64_t address = w.source(in, base)[lane] + static_cast<std::uint64_t>(in.offset);
        const state_space space = in.space == state_space::generic ? space_of(address) : in.space;
        const auto refuse = [&](cudaError_t status, const std::string& what) {
            raise(status, what + " at " + in_hexadecimal(address) + " of " + name_of(space) + " memory", w, in, lane);
        };
        if (in.space == state_space::generic)
            address -= window_of(space);
        else if (in.has_narrow_address)
            address = static_cast<std::uint32_t>(address);
        else if (space_of(address) != state_space::global)
            refuse(cudaErrorIllegalAddress, "a generic address of the state space " + name_of(space_of(address)));

        const std::span<std::byte> range = range_for(w, space, address, lane);
        const std::uint64_t start =
            address - (is_global(space) ? reinterpret_cast<std::uintptr_t>(range.data()) : first_address);
        if (start >= range.size() || range.size() - start < bytes)
            refuse(cudaErrorIllegalAddress, "an access out of bounds");
        if ((address & (bytes - 1)) != 0) refuse(cudaErrorMisalignedAddress, "a misaligned access");
        if (writes && (space == state_space::parameter || space == state_space::constant))
            refuse(cudaErrorIllegalAddress, "a store to a read-only state space");
        found[lane] = range.data() + start;
        addresses[lane] = address;

        if (space != state_space::global && space != state_space::shared) return;
        (space == state_space::global ? global : shared) |= lane_mask{1} << lane;
        race_detector& races = space == state_space::global ? grid_.races : shared_races_;
        if (const char* race = races.note(address, bytes, kind, w.first_thread + static_cast<unsigned>(lane), clock))
            refuse(cudaErrorLaunchFailure, race);
    });

    counts& counted = grid_.counted;
    row sectors;
    (writes ? counted.bytes_stored : counted.bytes_loaded) += bytes * static_cast<std::size_t>(std::popcount(global));
    const std::span<const std::uint64_t> touched = distinct(addresses, global, sector_bytes, sectors);
    (writes ? counted.sectors_stored : counted.sectors_loaded) += touched.size();
    if (in.machine != nullptr) count_traffic(w, *in.machine, touched, writes);
    if (shared != 0) counted.bank_conflicts += bank_conflicts(addresses, shared, bytes);
    if (writes && (global | shared) != 0) grid_.has_changed = true;
    return found;
}

}  // namespace executor
