#include "library.hpp"

#include <stencil/places/place_grid.hpp>

stencil::mesh::map<1> library::map_to(int node, const stencil::mesh::set& from, const stencil::mesh::set& to) {
    return {from, to, {node}};
}

stencil::execution_place library::active_place() { return stencil::detail::active_place(); }

int library::core_count() { return static_cast<int>(stencil::detail::host_cores().size()); }

void library::refuse() { const stencil::field<double> absurd({-1}); }
