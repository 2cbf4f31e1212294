// The library, with fields that are spread over several places.
#pragma once

#include "stencil/distributed/fill_halo.hpp"
#include "stencil/stencil.hpp"
