// Whether an array of another library may be written.
#pragma once

#include <nanobind/nanobind.h>

#include <cstring>

namespace stencil::detail::py {

namespace nb = nanobind;

inline bool is_plain_ndarray(nb::handle given) {
    return std::strcmp(Py_TYPE(given.ptr())->tp_name, "numpy.ndarray") == 0;
}

/// Does a call of Python's that may raise an ordinary exception. Returns whether it did not.
bool raises_nothing(auto call) {
    try {
        call();
    } catch (const nb::python_error& fault) {
        if (!fault.matches(PyExc_Exception)) throw;
        return false;
    }
    return true;
}

/// A capsule from before DLPack 1.0 has no flag for read-only memory, and JAX's and TensorFlow's give just those. So
/// the array itself is asked. `shared` is the array, or a capsule that it has given.
inline bool is_mutable(nb::handle given, nb::handle shared) {
    if (is_plain_ndarray(given)) return true;  // Its flag is passed on.
    if (Py_buffer buffer; PyObject_GetBuffer(given.ptr(), &buffer, PyBUF_RECORDS_RO) == 0) {
        const bool writable = buffer.readonly == 0;
        PyBuffer_Release(&buffer);
        return writable;
    }
    PyErr_Clear();
    // An assignment to an empty slice tests for writability, and changes nothing.
    if (nb::hasattr(given, "__setitem__"))
        return raises_nothing([&] { given[nb::slice(0, 0)] = nb::object(given[nb::slice(0, 0)]); });
    nb::object capsule = nb::borrow(shared);
    if (PyCapsule_CheckExact(capsule.ptr()) == 0)
        raises_nothing([&] { capsule = given.attr("__dlpack__")(nb::arg("max_version") = nb::make_tuple(1, 0)); });
    return PyCapsule_IsValid(capsule.ptr(), "dltensor_versioned") != 0;
}

}  // namespace stencil::detail::py
