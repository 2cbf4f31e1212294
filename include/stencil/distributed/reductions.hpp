// Combines the parts of reductions that the ranks have found, in a fixed order, so that all get the same bits.
#pragma once

#include <algorithm>
#include <list>

#include "stencil/distributed/transport.hpp"
#include "stencil/runtime/pending_reduction.hpp"

namespace stencil::detail {

/// Some reductions that go to their variables together, with one collective call.
class rank_totals {
public:
    explicit rank_totals(transport& link) : link_(link) {}

    /// All ranks add the same ones, in one order.
    pending_reduction<>& add(const bound_reduction& target) {
        own_.resize(own_.size() + static_cast<std::size_t>(target.bytes()));
        if (std::ssize(own_) > std::numeric_limits<int>::max())
            fail(
                "the reductions of this call have too many levels to go between ranks. Divide them among several "
                "calls.");
        all_.resize(own_.size() * static_cast<std::size_t>(link_.ranks));
        return each_.emplace_back(target);
    }

    bool empty() const { return each_.empty(); }

    /// All ranks call it.
    void finish() {
        if (empty()) return;
        auto next = own_.begin();
        for (const pending_reduction<>& each : each_) next = std::ranges::copy(each.parts, next).out;
        link_.gather_all(own_.data(), all_.data(), static_cast<int>(own_.size()));
        for (pending_reduction<>& each : each_) each.clear();
        for (const std::byte* parts = all_.data(); parts != all_.data() + all_.size();)
            for (pending_reduction<>& each : each_)
                each.target.merge(each.parts.data(), std::exchange(parts, parts + each.parts.size()));
        for (pending_reduction<>& each : each_) each.finish();
    }

private:
    transport& link_;
    std::list<pending_reduction<>> each_;
    std::vector<std::byte> own_, all_;
};

}  // namespace stencil::detail
