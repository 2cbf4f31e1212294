// The part of data_place.hpp that is compiled once.
#pragma once

#include "stencil/places/data_place.hpp"

namespace stencil {

[[gnu::cold]] STENCIL_DETAIL_RUNTIME std::string data_place::name() const {
    constexpr const char* names[] = {"host", "pinned host", "device ", "managed memory", "affine"};
    std::string words = api_ != detail::cuda_api ? std::string(detail::entry_of(api_).name).append(" ") : "";
    words.append(names[static_cast<int>(kind_)]);
    return kind_ == kind::device ? words.append(std::to_string(number_)) : words;
}

}  // namespace stencil
