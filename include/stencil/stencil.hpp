// The whole library, with the back ends that the compiler in use supports.
#pragma once

#include "stencil/backend/openmp.hpp"
#include "stencil/backend/reference.hpp"
#include "stencil/describe.hpp"
#include "stencil/fill_halo.hpp"
#include "stencil/language/math.hpp"
#include "stencil/run.hpp"
