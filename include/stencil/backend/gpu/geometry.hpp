// Chooses a launch's blocks and tiles, and the memory of each private array.
#pragma once

#include <bit>
#include <utility>

#include "stencil/backend/gpu/device_job.hpp"
#include "stencil/runtime/scratch.hpp"

namespace stencil::detail {

/// Lays out the temporaries that `wanted(slot)` picks, as `array_of(slot)` shapes them. Those of one buffer and one
/// element size get the same memory, from `reserve(bytes)`, which returns its start and whether it is on the chip.
void place_on_device(const plan& p, const invocation& call, array_argument* arrays, auto wanted, auto array_of,
                     auto reserve) {
    place_temporaries(
        p, wanted, [&](int n) { return call.slots[n].element(); }, [&](int n) { return array_of(n).bytes; },
        [&](int /*n*/, index_t bytes) { return reserve(bytes); },
        [&](int n, std::pair<index_t, bool> memory) {
            scratch_array array = array_of(n);
            array.start = memory.first;
            arrays[n] = {array.at(0, {}), box_of(p.slots[n].cover.area, call.size), array.start,
                         array.bytes / call.slots[n].element(), memory.second};
        });
}

class geometry_chooser {
public:
    geometry_chooser(const plan& p, const unit_plan& unit, const invocation& call, gpu_device& device,
                     const unit_code& code)
        : p_(p),
          unit_(unit),
          call_(call),
          options_(device.asked),
          device_(device),
          code_(code),
          whole_columns_(p.kernels[unit.kernel].columns),
          area_(box_of(call.size)) {
        for (const phase_use& u : p.uses_of(unit)) {
            vertical_ = vertical_ || width(sum(u.touched.overlap, u.what.offsets()).k) > 1;
            if (unit.by_columns && u.what.writes) area_ = hull(area_, box_of(u.written.area, call.size));
        }
    }

    /// Sets the entries of the unit's private arrays. Throws `error` if the options cannot be met.
    geometry choose(array_argument* arrays) {
        arrays_ = arrays;
        if (unit_.by_columns && call_.size.k > narrow_reach / 2)
            fail(
                "a column of %td levels is too long for one thread of a device, which takes up to %d. Use a back end "
                "on the host.",
                call_.size.k, narrow_reach / 2);
        const int most = device_.most_threads(code_.function);
        if (const shape block = block_for(plane_threads); plane_threads <= most && suits_planes(block))
            return with_block(block);
        geometry best;
        const int usual = options_.threads > 0 ? options_.threads : unit_.by_columns ? 128 : 256;
        for (int threads = usual; threads >= greatest(options_.threads, 32); threads /= 2) {
            const shape block = block_for(threads);
            if (block.i * block.j * block.k > most) continue;
            const geometry other = with_block(block);
            if (best.resident == 0 || is_better(other, best)) best = other;
        }
        if (best.resident == 0) refuse_block(block_for(32), most);
        if (options_.shared_memory == shared_memory::on && best.grid.spill_bytes > 0)
            fail(
                "the temporaries of a block of %td threads need %td bytes of shared memory, but the device allows %d. "
                "Use a smaller block, or leave shared_memory automatic.",
                best.threads(), best.launch.shared_bytes + best.grid.spill_bytes, device_.facts.shared_per_block);
        check_plane(best.grid.tiles.tile);
        return with_block(best.launch.block);
    }

private:
    static constexpr int plane_threads = gpu_tuning::plane_block.i * gpu_tuning::plane_block.j;

    bool wants_planes() const {
        return code_.plane_bytes > 0 && options_.shared_memory != shared_memory::off && call_.size.k > 1 &&
               area_.i.size() >= gpu_tuning::plane_block.i &&
               area_.j.size() >= index_t{gpu_tuning::plane_block.j} * unit_.rows;
    }
    bool suits_planes(const shape& block) const {
        return wants_planes() && block == shape{gpu_tuning::plane_block.i, gpu_tuning::plane_block.j, 1};
    }

    /// Less memory off the chip comes first, and then a block for each multiprocessor. More threads must be worth the
    /// smaller tile, which overlaps more.
    bool is_better(const geometry& a, const geometry& b) const {
        if (a.resident == 0) return false;
        if ((a.grid.spill_bytes == 0) != (b.grid.spill_bytes == 0)) return a.grid.spill_bytes == 0;
        if (b.grid.tile_count < device_.facts.multiprocessors) return a.grid.tile_count > b.grid.tile_count;
        return (unit_.by_columns ? 20 : 16) * a.resident * a.threads() > 20 * b.resident * b.threads();
    }

    /// Keeps the axes that were asked for, and gives the others no more threads than the domain can use.
    shape block_for(index_t threads) const {
        shape block = options_.block;
        if (whole_columns_) block.k = 1;
        if (options_.rows > 0) block.j = divided_up(options_.rows, unit_.rows);
        const auto fill = [&](index_t& axis, index_t most) {
            const index_t taken =
                greatest<index_t>(block.i, 1) * greatest<index_t>(block.j, 1) * greatest<index_t>(block.k, 1);
            if (axis == 0) axis = clamped<index_t>(threads / taken, 1, most);
        };
        const index_t groups = divided_up(area_.j.size(), unit_.rows);
        // A square tile has the least overlap; without one, long rows suit the memory.
        const index_t row =
            unit_.by_columns ? threads : greatest<index_t>(unit_.has_private ? 32 : threads / 4, threads / groups);
        if (wants_planes()) fill(block.i, gpu_tuning::plane_block.i);
        const auto needed = static_cast<index_t>(std::bit_ceil(static_cast<std::uint64_t>(area_.i.size())));
        fill(block.i, least(greatest<index_t>(row, 32), needed));
        fill(block.j, groups);
        fill(block.k, least<index_t>(divided_up(call_.size.k, usual_levels()), 64));
        return block;
    }

    /// A thread that keeps windows starts them anew in each tile. Shared memory holds all of a tile's levels.
    index_t usual_levels() const {
        if (options_.levels > 0) return options_.levels;
        if (unit_.has_private) return vertical_ ? 8 : 4;
        return vertical_ || wants_planes() ? 32 : 8;
    }

    geometry with_block(const shape& block) const {
        index_t levels = usual_levels();
        const index_t fullest = unit_.has_private && !vertical_ && !whole_columns_ ? with_levels(block, 1).resident : 0;
        geometry result = with_levels(block, levels);
        // Finding its tile costs a thread about as much as a level of a small stencil, so it keeps two if it can.
        const auto is_poor = [&] {
            const index_t wave = result.resident * device_.facts.multiprocessors;
            return result.grid.spill_bytes > 0 || result.resident < fullest ||
                   (levels > (vertical_ || result.grid.has_planes ? 8 : 2) &&
                    result.grid.tile_count < gpu_tuning::fewest_waves * wave);
        };
        while (options_.levels == 0 && !whole_columns_ && levels > 1 && is_poor())
            result = with_levels(block, levels /= 2);
        return result;
    }

    /// It sets the private arrays too, so the last call must be for the geometry that is used.
    geometry with_levels(const shape& block, index_t levels) const {
        geometry result{.launch = {.block = block}, .grid = {.size = call_.size}};
        // Rows stay aligned when a kernel by columns starts before the domain.
        result.grid.first = {-rounded_up(-area_.i.lower, least<index_t>(block.i, 32)), area_.j.lower, 0};
        const shape tile{block.i, block.j * unit_.rows,
                         whole_columns_ ? call_.size.k : least(block.k * levels, call_.size.k)};
        result.grid.tiles = {tile,
                             {divided_up(area_.i.upper - result.grid.first.i, tile.i),
                              divided_up(area_.j.size(), tile.j), divided_up(call_.size.k, tile.k)}};
        result.grid.tile_count = result.grid.tiles.total();
        if (unit_.has_private) place_private(result);
        result.grid.has_planes = suits_planes(block);
        if (result.grid.has_planes) result.launch.shared_bytes = code_.plane_bytes;
        for (const bound_slot& slot : call_.slots)
            if (unit_.reduces && device_.facts.cooperates && slot.is_reduction() && !slot.reduction().code->is_atomic)
                result.launch.shared_bytes =
                    greatest(result.launch.shared_bytes, result.threads() * slot.reduction().code->part_bytes);
        result.resident =
            device_.resident_blocks(code_.function, static_cast<int>(result.threads()), result.launch.shared_bytes);

        // A block that has global memory of its own takes many tiles, so that there are few such blocks. So does one
        // that leaves parts of a reduction.
        const index_t wave = result.resident * device_.facts.multiprocessors;
        index_t most = device_.facts.most_blocks;
        if (unit_.reduces) most = device_.facts.cooperates ? 8 * wave : wave;
        if (result.grid.spill_bytes > 0) most = wave;
        result.launch.blocks = least(result.grid.tile_count, most);
        return result;
    }

    index_t chip_budget(index_t threads) const {
        const device_facts& device = device_.facts;
        if (options_.shared_memory != shared_memory::automatic)
            return options_.shared_memory == shared_memory::on ? device.shared_per_block : 0;
        const index_t blocks =
            divided_up(unit_.by_columns ? gpu_tuning::fewest_column_threads : gpu_tuning::fewest_tile_threads,
                       greatest<index_t>(threads, 32));
        return least<index_t>(device.shared_per_multiprocessor / blocks - device.shared_reserved,
                              device.shared_per_block);
    }

    /// In a kernel by columns the threads' columns are interleaved, as if the block were one row.
    void place_private(geometry& result) const {
        const index_t budget = chip_budget(result.threads());
        const auto wanted = [this](int n) {
            return !p_.slots[n].shared() && !code_.in_registers[n] &&
                   p_.stages[p_.slots[n].first_root].kernel == unit_.kernel;
        };
        const auto array_of = [&](int n) {
            if (!unit_.by_columns) return array_for(p_, n, p_.slots[n].cover, result.grid.tiles.tile, call_, 1);
            return array_for(p_, n, {{}, {{}, p_.slots[n].cover.area.levels}}, {result.threads(), 1, call_.size.k},
                             call_, 1);
        };
        place_on_device(p_, call_, arrays_, wanted, array_of, [&](index_t bytes) {
            const bool on_chip = result.launch.shared_bytes + rounded_up(bytes, 8) <= budget;
            index_t& used = on_chip ? result.launch.shared_bytes : result.grid.spill_bytes;
            const index_t end = least(used + rounded_up(bytes, on_chip ? 8 : device_line), too_many_bytes);
            return std::pair{std::exchange(used, end), on_chip};
        });
    }

    [[noreturn, gnu::cold]] static void refuse_block(const shape& block, int most) {
        fail("a block of %td x %td x %td threads is too large: this kernel's registers allow %d. Use a smaller block.",
             block.i, block.j, block.k, most);
    }

    /// A block counts off the points of a level in 32 bits.
    void check_plane(const shape& tile) const {
        for (int loop = unit_.first_loop; loop < unit_.last_loop; ++loop) {
            const extent reach = hull(hull(p_.loops[loop].cover.overlap, p_.loops[loop].cover.area.plane), {});
            if ((tile.i + width(reach.i)) * (tile.j + width(reach.j)) > 0x7FFFFFFF)
                fail("a temporary is read too far away for a back end on a device. Make it an argument.");
        }
    }

    const plan& p_;
    const unit_plan& unit_;
    const invocation& call_;
    const launch_options& options_;
    gpu_device& device_;
    const unit_code& code_;
    bool whole_columns_;
    bool vertical_ = false;  ///< Some slot is touched on several levels.
    box area_;               ///< The plane that the tiles cover.
    array_argument* arrays_ = nullptr;
};

}  // namespace stencil::detail
