// Lays out, allocates and fills a field's memory, whatever its type.
#pragma once

#include <atomic>

#include "stencil/data/cursor.hpp"
#include "stencil/data/shared.hpp"
#include "stencil/places/transfer.hpp"

namespace stencil::detail {

struct field_storage {
    memory_block block;
    /// The caller has its address, and so may reach it other than through the field.
    std::atomic<bool> is_exposed = false;
};

struct field_memory {
    shared<field_storage> storage;
    std::byte *start, *origin;  ///< The first element of the halo, and of the interior.
    index_t bytes;
    box points;     ///< With the halo.
    strides steps;  ///< In elements, as is the next.
    index_t component_step;
    data_place place;
};

/// `components` counts the first data dimension. The memory is not yet touched. Throws `error` if it cannot be had.
field_memory allocate_field(const shape& size, const halo& width, index_t element, const dimensions& dims,
                            index_t components, data_place place);

/// No less than that takes. Throws `error` on a negative size or halo.
index_t field_bytes(const shape& size, const halo& width, index_t element, const dimensions& dims, index_t components,
                    data_place place);

/// For memory that is new, and so has no earlier work.
void clear_bytes(data_place place, std::byte* start, index_t bytes);

/// Sets consecutive elements to the first bytes of `bits`, after the place's earlier work.
void fill_elements(data_place place, std::byte* start, index_t count, index_t element, std::uint64_t bits);

}  // namespace stencil::detail

#if defined(STENCIL_DETAIL_INLINE_RUNTIME)
#include "stencil/data/field_memory.ipp"
#endif
