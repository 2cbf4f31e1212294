// Collects the small tasks between two kernels of a device, so that those which do not depend on each other share a
// launch.
#pragma once

#include <optional>

#include "stencil/language/function_ref.hpp"
#include "stencil/stepping/halo_gather.hpp"
#include "stencil/stepping/sparse_task.hpp"

namespace stencil::detail {

/// An action for `for_points`, along i.
struct task_batch {
    static constexpr int most_sparse = 4, most_fills = 6, most_pieces = 24;

    sparse_point sparse[most_sparse]{};
    halo_gather fills[most_fills]{};
    halo_piece pieces[most_pieces]{};
    /// The threads of each. Those of the sparse points, which are slow, come first.
    index_t sparse_counts[most_sparse]{}, sparse_threads = 0, piece_counts[most_pieces]{};

    STENCIL_DETAIL_INLINE void operator()(position thread) const {
        const bool is_sparse = thread.i < sparse_threads;
        const index_t* const counts = is_sparse ? sparse_counts : piece_counts;
        if (!is_sparse) thread.i -= sparse_threads;
        int n = 0;
        for (; thread.i >= counts[n]; ++n) thread.i -= counts[n];
        is_sparse ? sparse[n](thread) : pieces[n].fill(static_cast<unsigned>(thread.i), fills[pieces[n].gather]);
    }
};

/// Gives a function that launches a batch with so many threads, and does not wait.
template <class Backend>
auto batch_launcher_for(const Backend& backend, const execution_place& place) {
    return [options = backend_at(backend, place), place](const task_batch& batch, index_t threads) {
        executor<Backend>::for_points(options, place, box_of(shape{threads}), batch);
        executor<Backend>::finish(queued(options), place);
    };
}

/// The tasks have the effect that they would have one after another.
template <class = void>
class task_queue {
public:
    using launcher = function_ref<void(const task_batch&, index_t)>;

    explicit task_queue(launcher launch) : launch_(launch) {}

    /// For each component of the array.
    void add(halo_gather fill, const halo_task& task) {
        const auto origin_of = [&](index_t n) { return component_of(task.array.at, task.dims, n).origin; };
        for (index_t first = 0, copies = 0; first < task.components(); first += copies) {
            fill.origin = origin_of(first);
            fill.copy_step = static_cast<index_t>(origin_of(least(first + 1, task.components() - 1)) - fill.origin);
            for (copies = 1; first + copies < task.components() && copies < narrow_reach; ++copies)
                if (origin_of(first + copies) != fill.origin + static_cast<std::uintptr_t>(copies * fill.copy_step))
                    break;
            is_listed_ = false;
            for (int side = 0; side < 6; ++side)
                if (fill.rules[side] != halo_gather::rule::none)
                    add_piece(fill, task.points, copies, task.beyond(side / 2, side % 2 != 0, fill.ruled));
        }
    }

    void add(const sparse_task& task) {
        if (task.count == 0) return;
        const auto of = [&task](const real_array& array, bool writes) {
            return touch{{array.origin, array.steps, array.element, array.element > 0 ? task.all : box{}}, {}, writes};
        };
        make_room(of(task.field, task.injects), of(task.scale, false), sparse_ == task_batch::most_sparse);
        batch_.sparse_threads += batch_.sparse_counts[sparse_] = task.threads();
        batch_.sparse[sparse_++] = {task};
    }

    void flush() {
        if (fills_ + sparse_ == 0) return;
        index_t threads = batch_.sparse_threads;
        for (const index_t count : batch_.piece_counts) threads += count;
        const task_batch full = std::exchange(batch_, {});
        fills_ = pieces_ = sparse_ = 0;
        for (std::optional<touch>& each : touched_) each.reset();
        is_listed_ = false;
        launch_(full, threads);
    }

private:
    /// Some elements, but for a box of them. A series needs none, as it shares no memory with what is written.
    struct touch {
        byte_array bytes;
        box hole;
        bool writes;

        bool leaves_out(const touch& other) const {
            if (bytes.origin != other.bytes.origin || bytes.element != other.bytes.element || other.bytes.rank > 3)
                return false;
            for (int axis = 0; axis < 3; ++axis) {
                const auto [step, range] = other.bytes.dimensions[axis];
                if (step != bytes.dimensions[axis].step || !contains(along(hole, axis), range)) return false;
            }
            return true;
        }
        bool conflicts_with(const touch& other) const {
            return (writes || other.writes) && !leaves_out(other) && !other.leaves_out(*this) &&
                   overlap(bytes, other.bytes);
        }
    };

    /// A piece counts its points in 32 bits.
    void add_piece(const halo_gather& fill, const box& all, index_t copies,
                   const box& points) {  // NOLINT(misc-no-recursion)
        if (points.empty()) return;
        const auto [i, j, k] = size_of(points);
        if (i * j * k * copies > narrow_reach) {
            const int axis = k > 1 ? 2 : j > 1 ? 1 : 0;
            box lower = points, upper = points;
            along(upper, axis).lower = along(lower, axis).upper -= along(points, axis).size() / 2;
            add_piece(fill, all, copies, lower);
            return add_piece(fill, all, copies, upper);
        }
        if (pieces_ == task_batch::most_pieces) flush();
        if (!is_listed_) add_to_list(fill, all, copies);
        batch_.piece_counts[pieces_] = i * j * k * copies;
        batch_.pieces[pieces_++] = {corner_of(points), divisor::of(i), divisor::of(j), divisor::of(k), fills_ - 1};
    }

    /// A condition reads no deeper than the wider halo of its axis.
    void add_to_list(const halo_gather& fill, const box& points, index_t copies) {
        byte_array all(fill.origin, fill.steps, fill.element, points);
        all.add(fill.copy_step, {0, copies});
        box unread = fill.inner;
        for (int axis = 0; axis < 3; ++axis) {
            span& range = along(unread, axis);
            const span whole = along(points, axis);
            const index_t depth = greatest(range.lower - whole.lower, whole.upper - range.upper);
            if (depth > 0) range = {depth, along(fill.size, axis) - depth};
        }
        make_room({all, fill.inner, true}, {all, unread, false}, fills_ == task_batch::most_fills);
        batch_.fills[fills_++] = fill;
        is_listed_ = true;
    }

    void make_room(const touch& first, const touch& second, bool is_full) {
        for (const std::optional<touch>& earlier : touched_)
            is_full = is_full || (earlier && (first.conflicts_with(*earlier) || second.conflicts_with(*earlier)));
        if (is_full) flush();
        touched_[2 * (fills_ + sparse_)] = first;
        touched_[2 * (fills_ + sparse_) + 1] = second;
    }

    launcher launch_;
    task_batch batch_;
    int fills_ = 0, pieces_ = 0, sparse_ = 0;
    bool is_listed_ = false;  ///< The fill whose pieces are being added is the last of the batch.
    std::optional<touch> touched_[2 * (task_batch::most_fills + task_batch::most_sparse)];  ///< Two for each task.
};

}  // namespace stencil::detail
