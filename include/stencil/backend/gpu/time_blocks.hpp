// Blocks of steps on a device whose threads cooperate: the two functions that its back end calls.
#pragma once

#include "stencil/backend/gpu/driver.hpp"
#include "stencil/backend/gpu/time_geometry.hpp"

namespace stencil::detail {

/// The slot `Now` has the earlier time level.
template <class Job, int Now, class Device>
struct time_blocks_on {
    using own_unit = unit<Job, 0, typename Device::thread>;
    using body = time_kernel<own_unit, Now>;

    static overlapped_tiling choose(Device& device, const invocation& call, index_t most,
                                    const hint::time_blocks& asked) {
        for (const phase_use& u : Job::planned::value.uses)
            if (const bound_slot& slot = call.slots[u.what.slot];
                slot.is_array() && !is_narrow(slot, slot.array().at.steps, u.what))
                return {"an array is not contiguous in i, or its strides are too long"};
        return time_geometry(body::facts, call.size).choose(device, Device::template function<body>(), most, asked);
    }

    static void run(Device& device, const invocation& call, const overlapped_tiling& blocks) {
        const unit_code code = unit_launcher<Device, own_unit, body>::code();
        const geometry laid = time_geometry(body::facts, call.size).of(blocks);
        run_job<Job>(device, call, &code, laid);
    }
};

}  // namespace stencil::detail
