// The part of driver.hpp that is compiled once.
#pragma once

#include "stencil/backend/gpu/device_run.hpp"
#include "stencil/backend/gpu/driver.hpp"

namespace stencil::detail {

STENCIL_DETAIL_RUNTIME void run_plan(gpu_device& device, const invocation& call, const device_job& job) {
    device_run(device, call, job).run();
}

}  // namespace stencil::detail
