// Loops over unstructured and extruded meshes, with the rest of the library.
#pragma once

#include "stencil/mesh/for_each.hpp"
#include "stencil/stencil.hpp"
