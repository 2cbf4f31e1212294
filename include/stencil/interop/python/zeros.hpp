// NumPy arrays in the layout of a field.
#pragma once

#include <memory>

#include "stencil/data/field.hpp"
#include "stencil/interop/python/values.hpp"

namespace stencil::detail::py {

struct array_request {
    given_indices size{};
    given_indices below{}, above{};
    std::vector<index_t> components{};
};

/// Of unsigned integers, which the caller then views as its own type.
template <class Word>
nb::object words_in_field(const array_request& asked) {
    shape interior;
    halo width;
    for (int axis = 0; axis < asked.size.count; ++axis) {
        along(interior, axis) = asked.size.values[axis];
        along(width, axis) = greatest(asked.below.values[axis], asked.above.values[axis]);
    }
    index_t count = 1;
    for (const index_t each : asked.components) count = capped_product(count, checked_count(each));
    auto memory = std::make_unique<field<Word[]>>(count, interior, width);

    Word* first = memory->data();
    std::vector<std::size_t> sizes;
    std::vector<std::int64_t> steps;
    for (int axis = 0; axis < asked.size.count; ++axis) {
        const strides own = memory->strides();
        sizes.push_back(
            static_cast<std::size_t>(asked.below.values[axis] + along(interior, axis) + asked.above.values[axis]));
        steps.push_back(along(own, axis));
        if (count > 0 && !box_of(memory->bounds().size).empty()) first -= asked.below.values[axis] * along(own, axis);
    }
    const index_t step = bindable<view<Word[]>>::components(memory->view()).steps[0];
    for (const index_t each : asked.components) {
        count /= greatest<index_t>(each, 1);
        sizes.push_back(static_cast<std::size_t>(each));
        steps.push_back(count * step);
    }
    const nb::capsule owner(memory.get(), [](void* owned) noexcept { delete static_cast<field<Word[]>*>(owned); });
    static_cast<void>(memory.release());  // NOLINT(bugprone-unused-return-value): the capsule has it.
    return nb::ndarray<nb::numpy, Word>(first, sizes.size(), sizes.data(), owner, steps.data()).cast();
}

inline array_request request_from(nb::handle size, nb::handle halo, nb::handle components) {
    array_request asked{.size = indices_from(size, "'size'")};
    if (asked.size.count == 0) fail("'size' is empty. Give it one, two or three numbers.");
    const nb::object entries =
        PySequence_Check(halo.ptr()) != 0 ? nb::borrow(halo) : nb::make_tuple(halo) * nb::int_(asked.size.count);
    for (const nb::handle each : entries) {
        const given_indices sides = indices_from(each, "'halo'");
        if (sides.count < 1 || sides.count > 2 ||
            (asked.below.count >= asked.size.count && sides.values[0] + sides.values[1] > 0))
            fail("'halo' takes a number, or a pair (below, above), for each axis of 'size'.");
        asked.below.add(sides.values[0], "'halo'");
        asked.above.add(sides.values[sides.count - 1], "'halo'");
    }
    if (PySequence_Check(components.ptr()) == 0)
        asked.components.push_back(integer_from(components, "'components'"));
    else
        for (const nb::handle each : components) asked.components.push_back(integer_from(each, "'components'"));
    return asked;
}

inline nb::object zeros(nb::handle size, nb::handle dtype, nb::handle halo, nb::handle components) {
    const array_request asked = request_from(size, halo, components);
    const nb::object type = nb::module_::import_("numpy").attr("dtype")(dtype);
    nb::object words;
    const auto make = [&]<class Word>(Word) { words = words_in_field<Word>(asked); };
    if (std::string("biuf").find(nb::str(type.attr("kind")).c_str()) == std::string::npos ||
        !with_type_among<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(
            {number_type::unsigned_integer, nb::cast<int>(type.attr("itemsize"))}, make))
        fail<type_mismatch>("'dtype' is %s, which no field holds. Use floats, integers or bool.",
                            in_words(type).c_str());
    const nb::object array = words.attr("view")(type);
    nb::list dimensions;
    for (int axis = 0; axis < least(asked.below.count, asked.size.count); ++axis)
        dimensions.append(nb::make_tuple(array.attr("shape")[axis], array.attr("strides")[axis],
                                         asked.below.values[axis], asked.above.values[axis]));
    return dimensions.empty() ? array : with_stated_halo(array, dimensions);
}

inline void add_zeros(nb::module_& target) {
    target.def(
        "zeros",
        [](nb::handle size, nb::handle dtype, nb::handle halo, nb::handle components) {
            return with_python_errors([&] { return zeros(size, dtype, halo, components); });
        },
        nb::arg("size"), nb::arg("dtype") = "float64", nb::kw_only(), nb::arg("halo") = nb::tuple(),
        nb::arg("components") = nb::tuple(),
        "A NumPy array of zeros in the fastest layout: i is contiguous, and the rows of the interior are aligned.\n\n"
        "Its shape is `size` with the halo, and then `components`. `halo` has a number or a pair (below, above) for "
        "each axis, as a function's `halos` give them, or one number for all. Calls know the halo of such an array.");
}

}  // namespace stencil::detail::py
