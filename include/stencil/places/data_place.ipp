// The part of data_place.hpp that is compiled once.
#pragma once

#include "stencil/places/data_place.hpp"

namespace stencil {

[[gnu::cold]] STENCIL_DETAIL_RUNTIME std::string data_place::name() const {
    constexpr const char* names[] = {"host", "pinned host", "device", "managed memory", "affine"};
    if (kind_ != kind::device) return detail::formatted("%s", names[static_cast<int>(kind_)]);
    if (api_ == detail::cuda_api) return detail::formatted("device %d", number_);
    return detail::formatted("%s device %d", detail::entry_of(api_).name, number_);
}

}  // namespace stencil
