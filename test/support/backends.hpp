// The back ends that the shared tests run on, for TEST_CASE_TEMPLATE.
#pragma once

#include <doctest/doctest.h>

#include <stencil/stencil.hpp>

#include "mirror.hpp"
#include "openacc.hpp"

#if defined(__CUDACC__)
#include "mirror_executor.hpp"
#define FAST_BACKENDS test::cuda
#define ALL_BACKENDS test::cuda
#elif defined(_OPENACC)
#define FAST_BACKENDS test::openacc
#define ALL_BACKENDS test::openacc
#elif defined(STENCIL_TEST_SIMULATOR)
#include "mirror_executor.hpp"
#define FAST_BACKENDS stencil::backend::openmp, test::cuda
#define ALL_BACKENDS stencil::backend::reference, FAST_BACKENDS
#else
#define FAST_BACKENDS stencil::backend::openmp
#define ALL_BACKENDS stencil::backend::reference, FAST_BACKENDS
#endif

TYPE_TO_STRING(stencil::backend::reference);
TYPE_TO_STRING(stencil::backend::openmp);
TYPE_TO_STRING(test::cuda);
TYPE_TO_STRING(test::openacc);
