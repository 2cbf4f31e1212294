#include "grid.hpp"

#include <algorithm>
#include <list>
#include <utility>

#include "machine_code.hpp"
#include "memory.hpp"

namespace executor {
namespace {

using simulator::progress;

/// A warp's registers may take megabytes, so those of warps that have ended are used again.
std::vector<std::vector<row>>& spare_registers() {
    static auto* const spare = new std::vector<std::vector<row>>;
    return *spare;
}

/// Of the lanes that can run, those at the earliest instruction go first, so lanes that have branched apart meet again.
class warp_run {
public:
    lane_mask running = 0, waiting = 0, sleeping = 0, ended = 0;

    warp_run(const program& code, block_memory& memory, const simulator::launch_record& asked, unsigned first_thread)
        : own_{&code, &memory, nullptr, nullptr, first_thread}, asked_(&asked) {
        const std::size_t threads = std::min<std::size_t>(simulator::volume_of(asked.block) - first_thread, warp_size);
        running = static_cast<lane_mask>((std::uint64_t{1} << threads) - 1);
        next_.fill(code.entry);
    }

    /// Until no lane can go on.
    void run(counts& counted) {
        if (running == 0) return;
        if (own_.registers == nullptr) start();
        while (running != 0) run_earliest(counted);
        if ((waiting | sleeping) != 0) return;
        spare_registers().push_back(std::move(registers_));
        counted.round_trips += own_.trips.now;
    }

    unsigned& trips() { return own_.trips.now; }

    /// Where a lane that waits has its barrier.
    std::size_t barrier() const { return next_[first_of(waiting)] - 1; }

    [[noreturn]] void refuse_barrier(const char* what) const {
        raise(cudaErrorLaunchFailure, what, own_, own_.code->code[barrier()], first_of(waiting));
    }

private:
    static std::size_t first_of(lane_mask lanes) { return static_cast<std::size_t>(std::countr_zero(lanes)); }

    void start() {
        if (!spare_registers().empty()) {
            registers_ = std::move(spare_registers().back());
            spare_registers().pop_back();
        }
        registers_.resize(std::max(registers_.size(), static_cast<std::size_t>(own_.code->registers)));
        local_.assign(warp_size * own_.code->local_bytes, std::byte{0xFF});
        own_.registers = registers_.data();
        own_.local = local_.data();
        for_lanes(running, [this](std::size_t lane) {
            const auto set = [&](operand first, dim3 value) {
                for (const unsigned each : {value.x, value.y, value.z}) own_.registers[first++][lane] = each;
            };
            set(thread_index, simulator::coordinates_of(own_.first_thread + lane, asked_->block));
            set(block_size, asked_->block);
            set(block_index, simulator::coordinates_of(own_.memory->clock.block, asked_->grid));
            set(grid_size, asked_->grid);
            own_.registers[lane_index][lane] = lane;
        });
    }

    lane_mask guarded(const instruction& in, lane_mask lanes) const {
        if (in.guard == sink) return lanes;
        lane_mask holds = 0;
        for_lanes(lanes, [&](std::size_t lane) { holds |= static_cast<lane_mask>(own_[in.guard][lane] & 1) << lane; });
        return in.guard_is_negated ? lanes & ~holds : holds;
    }

    /// Until they jump or stop, or catch up with other lanes.
    void run_earliest(counts& counted) {
        std::size_t at = SIZE_MAX, others = SIZE_MAX;
        for_lanes(running, [&](std::size_t lane) { at = std::min(at, next_[lane]); });
        lane_mask lanes = 0;
        for_lanes(running, [&](std::size_t lane) {
            if (next_[lane] == at)
                lanes |= lane_mask{1} << lane;
            else
                others = std::min(others, next_[lane]);
        });

        const std::size_t first = at;
        const instruction* in = nullptr;
        lane_mask taking = 0;
        do {
            in = &own_.code->code[at++];
            if (in->machine != nullptr) own_.trips.wait_for(in->machine->waits_for);
            taking = guarded(*in, lanes);
            if (in->run != nullptr && taking != 0) compute(*in, taking);
        } while (at < others && (in->flow == control_flow::none || taking == 0));

        counted.warp_instructions += at - first;
        counted.instructions += (at - first) * static_cast<std::size_t>(std::popcount(lanes));
        for_lanes(lanes, [&](std::size_t lane) { next_[lane] = at; });
        if (taking != 0) follow(*in, taking);
    }

    void compute(const instruction& in, lane_mask lanes) {
        if (in.rounding != FE_TONEAREST) std::fesetround(in.rounding);
        in.run(own_, in, lanes);
        if (in.rounding != FE_TONEAREST) std::fesetround(FE_TONEAREST);
    }

    void follow(const instruction& in, lane_mask lanes) {
        const auto stop = [&](lane_mask& state) {
            running &= ~lanes;
            state |= lanes;
        };
        switch (in.flow) {
            case control_flow::none:
                return;
            case control_flow::call:
                for_lanes(lanes, [&](std::size_t lane) { own_.result(in)[lane] = next_[lane]; });
                [[fallthrough]];
            case control_flow::branch:
                return for_lanes(lanes, [&](std::size_t lane) { next_[lane] = static_cast<std::size_t>(in.offset); });
            case control_flow::back:
                return for_lanes(lanes, [&](std::size_t lane) { next_[lane] = own_.source(in, 0)[lane]; });
            case control_flow::exit:
                return stop(ended);
            case control_flow::barrier:
                if (waiting != 0 && barrier() + 1 != next_[first_of(lanes)])
                    refuse_barrier("the threads of a warp wait at different barriers");
                return stop(waiting);
            case control_flow::sleep:
                return stop(sleeping);
            case control_flow::trap:
                raise(cudaErrorLaunchFailure, "a trap", own_, in, first_of(lanes));
        }
    }

    warp own_;
    const simulator::launch_record* asked_;
    std::array<std::size_t, warp_size> next_{};
    std::vector<row> registers_;
    std::vector<std::byte> local_;
};

class block_run {
public:
    block_run(const program& code, grid_memory& grid, const simulator::launch_record& asked, std::uint32_t number)
        : grid_(grid), memory_(grid, number, code.static_shared_bytes + asked.shared_bytes) {
        for (unsigned first = 0; first < simulator::volume_of(asked.block); first += warp_size)
            warps_.emplace_back(code, memory_, asked, first);
    }

    /// Until it ends, which gives true, or until only threads that sleep could go on.
    bool run() {
        for (warp_run& each : warps_) each.running |= std::exchange(each.sleeping, 0);
        while (true) {
            for (warp_run& each : warps_) each.run(grid_.counted);
            if (any(&warp_run::sleeping)) return false;
            grid_.has_changed = true;
            if (!any(&warp_run::waiting)) return true;
            pass_barrier();
        }
    }

private:
    bool any(lane_mask warp_run::* state) const {
        return std::ranges::any_of(warps_, [state](const warp_run& each) { return each.*state != 0; });
    }

    void pass_barrier() {
        const auto first = std::ranges::find_if(warps_, [](const warp_run& each) { return each.waiting != 0; });
        if (any(&warp_run::ended)) first->refuse_barrier("some threads of a block end while others wait at a barrier");
        const std::size_t barrier = first->barrier();
        const unsigned latest = std::ranges::max_element(warps_, {}, &warp_run::trips)->trips();
        for (warp_run& each : warps_) {
            each.trips() = latest;
            if (each.barrier() != barrier) each.refuse_barrier("the warps of a block wait at different barriers");
            each.running = std::exchange(each.waiting, 0);
        }
        ++grid_.counted.barriers;
        simulator::control.most_barriers =
            std::max(simulator::control.most_barriers, static_cast<int>(++memory_.clock.epoch));
    }

    grid_memory& grid_;
    block_memory memory_;
    std::vector<warp_run> warps_;
};

/// The program may have told the processor to flush subnormal numbers, or to trap.
class default_arithmetic {
public:
    default_arithmetic() {
        std::fegetenv(&earlier_);
        std::fesetenv(FE_DFL_ENV);
    }
    default_arithmetic(const default_arithmetic&) = delete;
    default_arithmetic& operator=(const default_arithmetic&) = delete;
    ~default_arithmetic() { std::fesetenv(&earlier_); }

private:
    std::fenv_t earlier_{};
};

struct grid_run {
    std::shared_ptr<const program> code;
    simulator::launch_record asked;
    grid_memory memory;
    std::uint32_t started = 0;
    std::list<block_run> resident{};

    progress advance() {
        const default_arithmetic exact;
        memory.has_changed = false;
        memory.recent = {};
        resident.remove_if([](block_run& block) { return block.run(); });
        while (started < simulator::volume_of(asked.grid) && (asked.cooperative || resident.empty())) {
            memory.has_changed = true;
            if (resident.emplace_back(*code, memory, asked, started++).run()) resident.pop_back();
        }
        return resident.empty() ? progress::done : memory.has_changed ? progress::some : progress::none;
    }
};

}  // namespace

simulator::work start_grid(std::shared_ptr<const program> code, const simulator::launch_record& asked,
                           std::vector<std::byte> parameters) {
    counts& counted = kernel_counts()[code->name];
    ++counted.launches;
    const auto run =
        std::make_shared<grid_run>(grid_run{std::move(code), asked, {asked.device, std::move(parameters), counted}});
    return [run] { return run->advance(); };
}

}  // namespace executor
