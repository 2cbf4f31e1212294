// The part of execution_place.hpp that is compiled once.
#pragma once

#include "stencil/places/execution_place.hpp"

STENCIL_DETAIL_BEGIN_QUICK_TO_COMPILE
namespace stencil {

STENCIL_DETAIL_RUNTIME void execution_place::wait() const {
    if (kind_ != kind::host)
        for_queues([this](const detail::device_queue& own) {
            detail::runtime_for(*this).wait(own);
            detail::check_faults(own);
        });
}

STENCIL_DETAIL_RUNTIME void execution_place::wait_for(const execution_place& other) const {
    if (kind_ == kind::host || other.kind_ == kind::host || context_.api != other.context_.api) return other.wait();
    // Later work may go to the current device, so that must be in use by now.
    if (kind_ == kind::automatic) detail::queue_of(*this);
    other.for_queues([this](const detail::device_queue& earlier) {
        for_queues([&](const detail::device_queue& own) { detail::runtime_for(*this).order(earlier, own); });
    });
}

[[gnu::cold]] STENCIL_DETAIL_RUNTIME std::string execution_place::name() const {
    using detail::formatted;
    if (kind_ == kind::host) return detail::name_of(detail::cores_of(*this));
    if (is_open() && context_.api == detail::cuda_api)
        return formatted("%s", kind_ == kind::current ? "the current device" : "an automatic device");

    const std::string device =
        is_open() ? detail::any_device_in_words(context_.api) : detail::memory_of(context_.api, context_.device).name();
    const std::string part = formatted(context_.multiprocessors > 0 ? "%s, green context %d of size %d" : "%s",
                                       device.c_str(), context_.part, context_.multiprocessors);
    const char* const format = kind_ == kind::given ? "%s, the caller's stream"
                               : stream_ == 0       ? "%s"
                               : has_queues()       ? "%s, queue %zu"
                               : stream_ < pool     ? "%s, compute stream %zu"
                                                    : "%s, transfer stream %zu";
    return formatted(format, part.c_str(), has_queues() ? stream_ - 1 : stream_ % pool);
}

STENCIL_DETAIL_RUNTIME detail::device_runtime& detail::runtime_for(const execution_place& place) {
    return runtime_for(api_of(place), place);
}

STENCIL_DETAIL_RUNTIME detail::device_queue detail::queue_of(const execution_place& place) {
    if (place.is_host()) fail("the host has no stream. Use a place on a device.");
    const execution_place fixed = place.resolved();
    if (fixed.has_queues()) return {fixed.context_, nullptr, static_cast<int>(static_cast<index_t>(fixed.stream_) - 1)};
    if (fixed.kind_ == execution_place::kind::given)
        return {fixed.context_, reinterpret_cast<native_stream>(fixed.stream_)};
    return {fixed.context_, runtime_for(fixed).stream(fixed.context_, static_cast<int>(fixed.stream_))};
}

[[noreturn, gnu::cold]] STENCIL_DETAIL_RUNTIME void detail::refuse_place(const char* name, data_place memory,
                                                                         execution_place place) {
    fail(
        "'%s' is on %s, which a back end on %s%s cannot reach. Bind a field that is there, such as one from copied_to.",
        name, memory.name().c_str(), place.is_host() ? "the " : "", place.name().c_str());
}

STENCIL_DETAIL_RUNTIME execution_place detail::settled_on(const execution_place& open, int device) {
    const data_place memory = memory_of(api_of(open), device);
    execution_place place = active_place().affine_data_place() == memory ? active_place() : owner_of(memory);
    if (open.stream_ > 0) place.stream_ = open.stream_;
    return place;
}

}  // namespace stencil
STENCIL_DETAIL_END_QUICK_TO_COMPILE
