// Loops over unstructured and extruded meshes, with the rest of the library. For ranks, include mpi.hpp too.
#pragma once

#include "stencil/mesh/for_each.hpp"
#include "stencil/mesh/partition.hpp"
#include "stencil/stencil.hpp"
