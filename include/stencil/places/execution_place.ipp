// The part of execution_place.hpp that is compiled once.
#pragma once

#include "stencil/places/execution_place.hpp"

namespace stencil {

STENCIL_DETAIL_RUNTIME void execution_place::wait() const {
    if (kind_ != kind::host)
        for_queues([this](const detail::device_queue& own) { detail::runtime_for(*this).wait(own); });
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
    if (kind_ == kind::host) return detail::name_of(detail::cores_of(*this));
    if (is_open() && context_.api == detail::cuda_api)
        return kind_ == kind::current ? "the current device" : "an automatic device";
    std::string words = is_open() ? detail::any_device_in_words(context_.api) : affine_data_place().name();
    const auto add = [&words](const char* text, auto number) { words.append(text).append(std::to_string(number)); };
    if (context_.multiprocessors > 0) {
        add(", green context ", context_.part);
        add(" of size ", context_.multiprocessors);
    }
    if (kind_ == kind::given) return words + ", the caller's stream";
    if (stream_ > 0 && has_queues())
        add(", queue ", stream_ - 1);
    else if (stream_ > 0)
        add(stream_ < pool ? ", compute stream " : ", transfer stream ", stream_ % pool);
    return words;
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
