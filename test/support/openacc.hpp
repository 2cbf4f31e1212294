// The OpenACC back end for the shared tests, whose arrays are on the host: each call maps them.
#pragma once

#include <stencil/backend/openacc/options.hpp>

namespace test {

struct openacc : stencil::backend::openacc {
    constexpr openacc(stencil::backend::openacc options = {}) : stencil::backend::openacc(options) {
        unmapped = stencil::unmapped::map;
    }
};

}  // namespace test

#if defined(_OPENACC)
#include <stencil/backend/openacc.hpp>

template <>
struct stencil::detail::executor<test::openacc> : executor<backend::openacc> {};
#endif
