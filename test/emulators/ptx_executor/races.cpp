#include "races.hpp"

#include <algorithm>
#include <bit>

namespace executor {
namespace {

void merge(vector_clock& into, const vector_clock& from) {
    for (const auto& [block, epoch] : from) into[block] = std::max(into[block], epoch);
}

}  // namespace

void block_clock::fence() {
    merge(acquired, observed);
    released = acquired;
    released[block] = epoch;
}

race_detector::page& race_detector::page_for(std::uint64_t address, std::size_t bytes) {
    if (last_ == nullptr || last_number_ != address / page_bytes) last_ = &pages_[last_number_ = address / page_bytes];
    page& own = *last_;
    if (own.grain != 0 && own.grain <= bytes) return own;
    std::vector<cell> finer(page_bytes / bytes);
    for (std::size_t n = 0; own.grain != 0 && n < finer.size(); ++n) finer[n] = own.cells[n * bytes / own.grain];
    return own = {bytes, std::move(finer)};
}

const char* race_detector::note(cell& own, access_kind kind, const mark& now, const block_clock& clock) {
    const auto precedes = [&](const mark& earlier) {
        if (!earlier.exists) return true;
        if (earlier.block == now.block) return earlier.thread == now.thread || earlier.epoch < now.epoch;
        const auto known = clock.acquired.find(earlier.block);
        return known != clock.acquired.end() && earlier.epoch < known->second;
    };
    const auto races = [&](const mark& earlier) { return !precedes(earlier) && !(earlier.is_atomic && now.is_atomic); };

    const bool writes = kind == access_kind::store || kind == access_kind::atomic_store;
    own.read_only = own.read_only || kind == access_kind::read_only_load;
    if (own.read_only && (writes || own.writer.exists)) return "a read-only load of what the kernel writes";
    if (races(own.writer)) return writes ? "a race of two stores" : "a race of a load with an earlier store";
    if (!writes) {
        own.readers[precedes(own.readers[0]) ? 0 : 1] = now;
        return nullptr;
    }
    if (races(own.readers[0]) || races(own.readers[1])) return "a race of a store with an earlier load";
    own.writer = now;
    return nullptr;
}

const char* race_detector::note(std::uint64_t address, std::size_t bytes, access_kind kind, unsigned thread,
                                block_clock& clock) {
    if (kind == access_kind::atomic_store && !clock.released.empty()) merge(passed_on_[address], clock.released);
    if (kind == access_kind::atomic_load)
        if (const auto found = passed_on_.find(address); found != passed_on_.end())
            merge(clock.observed, found->second);

    const mark now{clock.block, clock.epoch, static_cast<std::uint16_t>(thread), true,
                   kind == access_kind::atomic_load || kind == access_kind::atomic_store};
    page& own = page_for(address, bytes);
    const int shift = std::countr_zero(own.grain);
    const std::size_t first = address % page_bytes >> shift;
    for (std::size_t n = first; n < first + (bytes >> shift); ++n)
        if (const char* const race = note(own.cells[n], kind, now, clock)) return race;
    return nullptr;
}

}  // namespace executor
