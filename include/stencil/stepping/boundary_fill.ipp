// The part of boundary_fill.hpp that is compiled once.
#pragma once

#include "stencil/stepping/boundary_fill.hpp"

namespace stencil::detail {

STENCIL_DETAIL_RUNTIME unsigned miss_counter::missed() {
    if (block_.data() == nullptr) return 0;
    place_.wait();
    move_bytes(counts_, data_place::host(), block_.data(), place_.affine_data_place(), sizeof counts_);
    return (counts_[0] != 0 ? missed_near : 0) | (counts_[1] != 0 ? missed_far : 0);
}

}  // namespace stencil::detail
