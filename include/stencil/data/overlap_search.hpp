// Finds, among many arrays, the few pairs that may share a byte.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "stencil/data/overlap.hpp"
#include "stencil/language/function.hpp"

namespace stencil::detail {

/// It cuts the arrays into groups that are apart in their addresses, or in those modulo a stride, as interleaved views
/// and the tiles of one array are. Only the groups that are left are compared pair by pair.
template <class = void>
class overlap_search {
public:
    explicit overlap_search(int most) { arrays_.reserve(static_cast<std::size_t>(most)); }

    /// An input that is the same as an earlier one counts once.
    void add(int number, const byte_array& bytes, bool written) {
        if (!bytes.empty()) arrays_.push_back({number, bytes, written});
    }

    /// Calls `compare(written, other)` with the numbers of some pairs. No other pair overlaps, unless both are inputs.
    [[gnu::noinline]] void run(const std::function<void(int, int)>& compare) const {
        std::vector<entry> all;
        all.reserve(arrays_.size());
        for (const listed& each : arrays_) all.push_back({&each, address_span(each.bytes)});
        sort(all);
        const auto repeats = std::ranges::unique(all, [](const entry& a, const entry& b) {
            return !a.array->written && !b.array->written && a.array->bytes == b.array->bytes;
        });
        search({all.begin(), repeats.begin()}, compare);
    }

private:
    struct listed {
        int number;
        byte_array bytes;
        bool written;
    };
    struct entry {
        const listed* array;
        span bytes;  ///< From its lowest to its highest, in the current projection.
    };
    using group = std::span<entry>;
    using comparison = std::function<void(int, int)>;

    static void sort(group all) {
        std::ranges::sort(all, {}, [](const entry& each) { return std::pair{each.bytes.lower, each.array->number}; });
    }

    static void search(group all, const comparison& compare) {
        const auto written = std::ranges::find_if(all, [](const entry& each) { return each.array->written; });
        if (written == all.end()) return;
        constexpr std::size_t few = 4;
        if (all.size() > few) {
            const byte_array& layout = written->array->bytes;
            if (split(all, max_index, compare)) return;
            for (const auto& [step, range] : layout)
                if (range.size() > 1 && step != 0 && split(all, greatest(step, -step), compare)) return;
        }
        compare_with_later(all, all.size(), compare);
    }

    /// Each of the first `count`, with all that follow it.
    static void compare_with_later(group all, std::size_t count, const comparison& compare) {
        for (std::size_t n = 0; n < count; ++n)
            for (const entry& later : all.subspan(n + 1)) {
                if (all[n].array->written) compare(all[n].array->number, later.array->number);
                if (later.array->written) compare(later.array->number, all[n].array->number);
            }
    }

    /// An array's bytes modulo `period`, counted from `base`. They may reach beyond the period.
    static span projected(const byte_array& array, index_t base, index_t period) {
        byte_array rest = array;
        for (int n = 0; n < rest.rank; ++n)
            if (rest.dimensions[n].step % period == 0) rest.dimensions[n].range = {0, 1};
        const span bytes = address_span(rest);
        const index_t first = ((bytes.lower - base) % period + period) % period;
        return {first, first + bytes.size()};
    }

    /// False, with nothing compared, unless the group falls apart modulo `period`.
    static bool split(group all, index_t period, const comparison& compare) {
        index_t base = max_index;
        for (const entry& each : all) base = least(base, address_span(each.array->bytes).lower);
        for (entry& each : all) each.bytes = projected(each.array->bytes, base, period);
        const group narrow = std::ranges::partition(all, [&](const entry& each) { return each.bytes.upper > period; });
        if (2 * narrow.size() <= all.size()) return false;
        sort(narrow);
        if (first_cluster(narrow) == narrow.size()) return false;

        compare_with_later(all, all.size() - narrow.size(), compare);
        for (group rest = narrow; !rest.empty();) {
            const std::size_t count = first_cluster(rest);
            search(rest.first(count), compare);
            rest = rest.subspan(count);
        }
        return true;
    }

    /// How many come before the first gap.
    static std::size_t first_cluster(group sorted) {
        std::size_t count = 1;
        for (index_t end = sorted[0].bytes.upper; count < sorted.size() && sorted[count].bytes.lower < end; ++count)
            end = greatest(end, sorted[count].bytes.upper);
        return count;
    }

    std::vector<listed> arrays_;
};

}  // namespace stencil::detail
