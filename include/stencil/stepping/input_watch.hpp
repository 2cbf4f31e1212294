// Finds out, by checksums, whether the inputs of some steps have changed before their adjoint reads them again.
#pragma once

#include <numeric>

#include "stencil/ir/hash.hpp"
#include "stencil/places/transfer.hpp"
#include "stencil/stepping/loop.hpp"

namespace stencil::detail {

/// Each item takes the points that lie a multiple of `items` from it.
struct point_hasher {
    std::uintptr_t origin;
    strides steps;
    index_t element;
    shape size, items;
    std::uintptr_t sums = 0;  ///< One for each item.
    double cost = static_cast<double>(size.i * size.j * size.k) / static_cast<double>(items.j * items.k);

    STENCIL_DETAIL_INLINE void operator()(position item) const {
        one_lane::store(sums + 8 * static_cast<std::uintptr_t>(item.i + items.i * (item.j + items.j * item.k)),
                        sum_from(item));
    }

    STENCIL_DETAIL_INLINE std::uint64_t sum_from(position item) const {
        if (element == 8) return sum_from<std::uint64_t>(item);
        if (element == 4) return sum_from<std::uint32_t>(item);
        return element == 2 ? sum_from<std::uint16_t>(item) : sum_from<std::uint8_t>(item);
    }

private:
    /// No term waits for another.
    template <class Word>
    STENCIL_DETAIL_INLINE std::uint64_t sum_from(position item) const {
        std::uint64_t sum = 0;
        for (index_t k = item.k; k < size.k; k += items.k)
            for (index_t j = item.j; j < size.j; j += items.j)
                for (index_t i = item.i; i < size.i; i += items.i) {
                    const auto address = origin + static_cast<std::uintptr_t>(i * steps.i + j * steps.j + k * steps.k);
                    sum += hashed(one_lane::load<Word>(address), hashed(0, i + size.i * (j + size.j * k)), 0);
                }
        return sum;
    }
};

class input_watch {
public:
    /// The first call takes the checksums. A later one throws `error` if they differ.
    template <class Backend>
    void look_at(const Backend& backend, const time_loop& loop, const std::vector<loop_input>& inputs) {
        std::size_t count = 0;
        const auto note = [&](const std::string& what, std::uint64_t sum) {
            if (count == sums_.size()) sums_.push_back(sum);
            if (sums_[count++] != sum)
                fail(
                    "at_end has changed %s, which the adjoint steps read again. Change a copy, or do it after the "
                    "call.",
                    what.c_str());
        };
        for (const loop_input& each : inputs) note(formatted("'%s'", each.slot.name), checksum(backend, each));
        for (const sparse_rule& rule : loop.sparse)
            if (rule.injects) note("the series for the sources" + rule.whose(), checksum(rule.series));
    }

private:
    template <class Backend>
    static std::uint64_t checksum(const Backend& backend, const loop_input& input) {
        using own = executor<Backend>;
        const bound_array& array = input.slot.array();
        if (input.points.empty()) return 0;
        const shape size = size_of(input.points), most = own::on_device ? shape{256, 32, 8} : shape{1, 4, 32};
        const shape items{least(size.i, most.i), least(size.j, most.j), least(size.k, most.k)};
        std::vector<std::uint64_t> sums(static_cast<std::size_t>(items.i * items.j * items.k));
        const data_place near = input.place.affine_data_place();
        const memory_block found(near, 8 * std::ssize(sums), "the checksums of the inputs");
        std::uint64_t total = 0;
        for (index_t n = 0; n < array.at.components.count * input.dims.count(1); ++n) {
            const auto [i, j, k] = corner_of(input.points);
            own::for_points(backend_at(backend, input.place), input.place, box_of(items),
                            point_hasher{component_of(array.at, input.dims, n).address(i, j, k), array.at.steps,
                                         array.element, size, items, reinterpret_cast<std::uintptr_t>(found.data())});
            input.place.wait();
            move_bytes(sums.data(), data_place::host(), found.data(), near, 8 * std::ssize(sums));
            total = hashed(total, std::accumulate(sums.begin(), sums.end(), std::uint64_t{0}));
        }
        return total;
    }

    /// A series may lie anywhere, so it comes to the host, some steps at a time.
    static std::uint64_t checksum(const bound_array& series) {
        const index_t row = series.size.i * series.element, stride = 1 + 16384 / greatest<index_t>(row, 1);
        std::vector<std::byte> bytes(static_cast<std::size_t>(row * least(stride, series.size.j)));
        const auto first = reinterpret_cast<std::uintptr_t>(bytes.data());
        synchronize(series.place);
        std::uint64_t total = 0;
        for (index_t step = 0; step < series.size.j && row > 0; step += stride) {
            const point_hasher part{
                first, {series.element, row}, series.element, {series.size.i, least(stride, series.size.j - step)}, {}};
            transfer({first, series.at.address(0, step, 0), part.steps, series.at.steps, part.size, series.element},
                     data_place::host(), series.place);
            total = hashed(total, part.sum_from({}));
        }
        return total;
    }

    std::vector<std::uint64_t> sums_;
};

}  // namespace stencil::detail
