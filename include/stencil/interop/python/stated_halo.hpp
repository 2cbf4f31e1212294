// Lets an array from `zeros` carry its halo. It stays a plain NumPy array: its base has the numbers, where any module
// finds them.
#pragma once

#include <nanobind/nanobind.h>

#include "stencil/interop/foreign_value.hpp"

namespace stencil::detail::py {

namespace nb = nanobind;

/// `dimensions` has a tuple (length, step in bytes, below, above) for each axis whose halo was given.
inline nb::object with_stated_halo(nb::handle array, const nb::list& dimensions) {
    const nb::object base = nb::module_::import_("types").attr("SimpleNamespace")(
        nb::arg("memory") = array, nb::arg("__array_interface__") = array.attr("__array_interface__"),
        nb::arg("stencil_halo") = dimensions);
    return nb::module_::import_("numpy").attr("asarray")(base);
}

/// A view of such an array, such as a level, a component or its transpose, has the halo of each axis that it takes
/// whole.
inline void find_stated_halo(nb::handle given, foreign_value& value) {
    // NumPy shortens chains of views.
    nb::object base = nb::borrow(given), stated = nb::none();
    for (int depth = 0; depth < 4 && stated.is_none(); ++depth) {
        base = nb::getattr(base, "base", nb::none());
        if (base.is_none()) return;
        if (std::strcmp(Py_TYPE(base.ptr())->tp_name, "types.SimpleNamespace") == 0)
            stated = nb::getattr(base, "stencil_halo", nb::none());
    }
    if (stated.is_none()) return;
    for (const nb::handle axis : stated) {
        const auto number = [axis](int n) { return nb::cast<index_t>(axis[n]); };
        for (int d = 0; d < least(value.rank, 3); ++d) {
            if (value.size[d] != number(0) || (value.size[d] > 1 && std::abs(value.steps[d]) != number(1))) continue;
            const bool reversed = value.steps[d] < 0;
            value.interior[d] = span{number(reversed ? 3 : 2), number(0) - number(reversed ? 2 : 3)};
        }
    }
}

}  // namespace stencil::detail::py
