// Takes Python's arrays, numbers and indices as they are, and gives back results.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <optional>

#include "stencil/interop/foreign_value.hpp"
#include "stencil/interop/python/stated_halo.hpp"
#include "stencil/interop/python/writability.hpp"

namespace stencil::detail::py {

namespace nb = nanobind;

/// It keeps the memory alive.
using shared_array = nb::ndarray<nb::ro>;

/// Turns the library's refusals into Python's.
auto with_python_errors(auto action) {
    try {
        return action();
    } catch (const type_mismatch& fault) {
        throw nb::type_error(fault.what());
    } catch (const error& fault) {
        throw nb::value_error(fault.what());
    }
}

inline std::string in_words(nb::handle given) { return nb::str(given).c_str(); }
inline std::string type_in_words(nb::handle given) { return Py_TYPE(given.ptr())->tp_name; }

/// `what` is for the message.
inline index_t integer_from(nb::handle given, const char* what) {
    if (PyIndex_Check(given.ptr()) == 0)
        fail<type_mismatch>("%s takes integers, but was given a %s.", what, type_in_words(given).c_str());
    const index_t value = PyNumber_AsSsize_t(given.ptr(), nullptr);  // A value that is out of range saturates.
    if (value == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
    return value;
}

/// From None, an integer, or several.
inline given_indices indices_from(nb::handle given, const char* what) {
    given_indices all;
    if (PySequence_Check(given.ptr()) != 0 && !nb::getattr(given, "ndim", nb::none()).equal(nb::int_(0)))
        for (const nb::handle each : given) all.add(integer_from(each, what), what);
    else if (!given.is_none())
        all.add(integer_from(given, what), what);
    return all;
}

inline number_type type_from(nb::dlpack::dtype type) {
    const int bytes = type.bits / 8;
    switch (type.lanes == 1 ? static_cast<nb::dlpack::dtype_code>(type.code) : nb::dlpack::dtype_code::Bfloat) {
        case nb::dlpack::dtype_code::Bool:
            return {number_type::boolean, bytes};
        case nb::dlpack::dtype_code::Int:
            return {number_type::signed_integer, bytes};
        case nb::dlpack::dtype_code::UInt:
            return {number_type::unsigned_integer, bytes};
        case nb::dlpack::dtype_code::Float:
            return {number_type::floating, bytes};
        case nb::dlpack::dtype_code::Complex:
            return {number_type::complex, bytes};
        default:
            return {};
    }
}

/// Nothing if no back end reaches that type of device.
inline std::optional<data_place> place_from(int device_type, int device) {
    switch (device_type) {
        case nb::device::cpu::value:
            return data_place::host();
        case nb::device::cuda_host::value:
            return data_place::pinned_host();
        case nb::device::cuda_managed::value:
            return data_place::managed();
        case nb::device::cuda::value:
            return data_place::device(device);
        default:
            return std::nullopt;
    }
}

/// Where a producer of DLPack says that its array is. It is the host for anything else.
inline data_place declared_place(nb::handle given) {
    if (!nb::hasattr(given, "__dlpack_device__")) return data_place::host();
    const nb::object device = given.attr("__dlpack_device__")();
    return place_from(nb::cast<int>(nb::int_(device[0])), nb::cast<int>(nb::int_(device[1])))
        .value_or(data_place::host());
}

/// For an array on a device or in managed memory, a capsule whose producer has ordered its own work before that of
/// `stream`.
inline nb::object ordered_before(nb::handle given, data_place place, std::uintptr_t stream) {
    if (place == data_place::host() || place == data_place::pinned_host()) return nb::borrow(given);
    // CuPy and PyTorch order the current stream of the current device, and PyTorch refuses a tensor of another.
    std::optional<context_scope> scope;
    if (!host_reaches(place)) scope.emplace(runtime_for(place), context_id{device_of(place)});
    // To DLPack, CUDA's default stream is 1.
    const nb::int_ number(greatest<std::uintptr_t>(stream, 1));
    try {
        return given.attr("__dlpack__")(nb::arg("stream") = number, nb::arg("max_version") = nb::make_tuple(1, 0));
    } catch (const nb::python_error& fault) {
        // The protocol's own way to tell a producer from before its version 1.
        if (!fault.matches(PyExc_TypeError)) throw;
        return given.attr("__dlpack__")(nb::arg("stream") = number);
    }
}

/// Returns false if it is neither a float nor an integer.
inline bool take_number(const char* name, nb::handle given, foreign_value& value) {
    std::int64_t integer = 0;
    std::uint64_t large = 0;
    if (PyFloat_Check(given.ptr()))
        value.hold(PyFloat_AS_DOUBLE(given.ptr()));
    else if (!PyLong_Check(given.ptr()))
        return false;
    else if (nb::try_cast(given, integer))
        value.hold(integer);
    else if (nb::try_cast(given, large))
        value.hold(large);
    else
        fail("'%s' is an integer of more than 64 bits. Pass a float.", name);
    return true;
}

/// A masked array shares its data without the mask, and what lies under that would count as values.
inline void check_unmasked(const char* name, nb::handle given) {
    if (is_plain_ndarray(given) || !nb::hasattr(given, "_mask")) return;
    if (nb::bool_(nb::module_::import_("numpy.ma").attr("is_masked")(given)))
        fail<type_mismatch>("'%s' has masked points. Fill them, or pass its data.", name);
}

/// `shared` is the array, or a capsule that it has given. The result must outlast the use of `value`.
inline shared_array take_array(const parameter& p, nb::handle given, nb::handle shared, foreign_value& value) {
    check_unmasked(p.name, given);
    shared_array array;
    if (nb::ndarray<> writable; p.changed && is_mutable(given, shared) && nb::try_cast(shared, writable, false))
        array = shared_array(writable);
    else if (nb::try_cast(shared, array, false))
        value.read_only = true;
    if (!array.is_valid() && nb::hasattr(given, "dtype"))
        fail<type_mismatch>(
            "'%s' is a %s of %s that cannot be shared as it is. Pass plain numbers in the machine's byte order, with "
            "strides of whole elements and no gradient.",
            p.name, type_in_words(given).c_str(), in_words(nb::getattr(given, "dtype")).c_str());
    if (!array.is_valid())
        fail<type_mismatch>("'%s' is a %s, but must be %s.", p.name, type_in_words(given).c_str(),
                            p.kind == parameter_kind::number ? "a number"
                            : p.may_be_number()              ? "an array or a number"
                                                             : "an array");
    value.data = array.data();
    value.type = type_from(array.dtype());
    const std::optional<data_place> place = place_from(array.device_type(), array.device_id());
    if (!place)
        fail("'%s' is on a device of DLPack's type %d, which no back end reaches. Move it first.", p.name,
             array.device_type());
    value.place = *place;
    value.rank = static_cast<int>(array.ndim());
    for (int d = 0; d < least(value.rank, foreign_value::most_dimensions); ++d) {
        value.size[d] = array.shape_ptr()[d];
        value.steps[d] = clamped<index_t>(array.stride_ptr()[d], -max_index, max_index) * value.type.bytes;
    }
    if (p.is_array()) find_stated_halo(given, value);
    return array;
}

inline nb::object result_from(number_type type, const foreign_value& value) {
    nb::object result;
    with_type(type, [&]<class T>(T) { result = nb::cast(number_at<T>(&value.bits)); });
    return result;
}

}  // namespace stencil::detail::py
