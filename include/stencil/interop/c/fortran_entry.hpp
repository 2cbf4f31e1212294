// One call from Fortran, whose compiler has checked the types.
#pragma once

#include <ISO_Fortran_binding.h>

#include <cstdlib>

#include "stencil/interop/c/entry.hpp"

namespace stencil::detail::c {

/// `origin` is null if it was not given, as are the rest of the optional arguments.
struct fortran_argument {
    const CFI_cdesc_t* array = nullptr;
    const CFI_cdesc_t* origin = nullptr;
    void* scalar = nullptr;
};

/// From an array of default integers that count from `first`.
inline given_indices indices_from(const CFI_cdesc_t* given, int first, const char* what) {
    given_indices all;
    for (index_t n = 0; given != nullptr && n < given->dim[0].extent; ++n) {
        const int index = number_at<int>(static_cast<const std::byte*>(given->base_addr) + n * given->dim[0].sm);
        if (index < first && first > 0)
            fail("%s has a %d, but counts from 1, whatever the bounds of the array. Add 1 - lbound.", what, index);
        all.add(index - first, what);
    }
    return all;
}

inline foreign_value value_from(const parameter& p, const fortran_argument& given) {
    if (given.array == nullptr) return {.data = given.scalar, .type = p.type};
    const CFI_cdesc_t& array = *given.array;
    if (array.base_addr == nullptr) fail("'%s' is not allocated. Allocate it first.", p.name);
    if (array.rank > 0 && array.dim[array.rank - 1].extent == -1)
        fail("'%s' is of assumed size, or its last bounds cross. Pass a section, as in a(:, :, 1:n) with n >= 0.",
             p.name);
    foreign_value value{.data = array.base_addr, .type = p.type, .rank = array.rank};
    for (int d = 0; d < least(value.rank, foreign_value::most_dimensions); ++d) {
        // gfortran gives an empty section such as 5:2 a negative extent.
        value.size[d] = greatest<index_t>(array.dim[d].extent, 0);
        value.steps[d] = array.dim[d].sm;
    }
    if (given.origin != nullptr)
        value.origin = indices_from(given.origin, 1, ("the origin of '" + std::string(p.name) + "'").c_str());
    return value;
}

/// As Fortran's own statements do: `errmsg` changes only on an error, which without `stat` ends the program.
inline void report(const stencil_status& status, int* stat, const CFI_cdesc_t* errmsg) {
    if (stat != nullptr) *stat = status.code;
    if (status.code == STENCIL_SUCCESS) return;
    if (stat == nullptr) {
        std::fprintf(stderr, "%s\n", status.message);
        std::exit(EXIT_FAILURE);
    }
    if (errmsg == nullptr) return;
    std::memset(errmsg->base_addr, ' ', errmsg->elem_len);
    std::memcpy(errmsg->base_addr, status.message, least(std::strlen(status.message), errmsg->elem_len));
}

template <std::size_t Count>
void call_from_fortran(export_getter exported, std::size_t precision, const fortran_argument (&given)[Count],
                       const CFI_cdesc_t* origin, const CFI_cdesc_t* domain, int* stat, const CFI_cdesc_t* errmsg) {
    const stencil_status status = guarded([&] {
        const exported_function& f = *exported();
        const variant& code = f.variants[precision];
        foreign_value values[Count];
        void* results[Count];
        for (std::size_t n = 0; n < Count; ++n) {
            values[n] = value_from(code.parameters[n], given[n]);
            results[n] = given[n].scalar;
        }
        run_and_deliver(code,
                        {values,
                         indices_from(origin, 1, "'origin'"),
                         indices_from(domain, 0, "'domain'"),
                         {.place = f.place, .waits = f.waits}},
                        results);
    });
    report(status, stat, errmsg);
}

}  // namespace stencil::detail::c
