// The exports of a program, for the one that writes their interfaces.
#pragma once

#include "stencil/interop/exported.hpp"

namespace stencil::detail::c {

/// Each links itself in before `main`.
struct registration {
    static inline const registration* last = nullptr;

    const exported_function* (*exported)();
    const char* library;
    const registration* earlier = std::exchange(last, this);
};

}  // namespace stencil::detail::c
