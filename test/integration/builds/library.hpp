// A shared library that is built with -fvisibility=hidden.
#pragma once

#include <stencil/mesh.hpp>

namespace library {

[[gnu::visibility("default")]] stencil::mesh::map<1> map_to(int node, const stencil::mesh::set& from,
                                                            const stencil::mesh::set& to);
[[gnu::visibility("default")]] stencil::execution_place active_place();
[[gnu::visibility("default")]] int core_count();
[[gnu::visibility("default")]] void refuse();

}  // namespace library
