// Linear finite elements on triangles, and upwind finite volumes, for the examples and the benchmark.
#pragma once

#include <stencil/mesh.hpp>

namespace meshes {

namespace st = stencil;
namespace mesh = stencil::mesh;

/// The side opposite each corner. Turned by a right angle and divided by twice the area, it is the gradient of that
/// corner's basis function.
template <class T>
struct sides {
    T x[3], y[3], area;

    STENCIL_FN explicit sides(auto xy)
        : x{xy[0](2) - xy[0](1), xy[0](0) - xy[0](2), xy[0](1) - xy[0](0)},
          y{xy[1](2) - xy[1](1), xy[1](0) - xy[1](2), xy[1](1) - xy[1](0)},
          area(0.5 * (x[1] * y[2] - x[2] * y[1])) {}
};

/// The integrals of the products of the gradients.
struct stiffness {
    STENCIL_FN void operator()(auto matrix, auto xy) const {
        const sides<mesh::value_of<decltype(xy)>> side(xy);
        const auto scale = 0.25 / side.area;
        for (int i = 0; i < 3; ++i)
            for (int j = 0; j < 3; ++j) matrix(i, j) += scale * (side.x[i] * side.x[j] + side.y[i] * side.y[j]);
    }
};

/// Of -laplacian(u) = f, tested against each basis function.
struct residual {
    STENCIL_FN void operator()(auto r, auto xy, auto u, auto f) const {
        const sides<mesh::value_of<decltype(xy)>> side(xy);
        const auto scale = 0.25 / side.area;
        const auto x = scale * (side.x[0] * u(0) + side.x[1] * u(1) + side.x[2] * u(2));
        const auto y = scale * (side.y[0] * u(0) + side.y[1] * u(1) + side.y[2] * u(2));
        const auto all = f(0) + f(1) + f(2);
        for (int n = 0; n < 3; ++n) r(n) += side.area * (1.0 / 12) * (all + f(n)) - side.x[n] * x - side.y[n] * y;
    }
};

/// Moves mass through a facet, from the cell that the flow leaves. The flow is from the first cell to the second.
struct upwind {
    STENCIL_FN void operator()(auto gain, auto q, auto flow) const {
        const auto mass = flow() * st::select(flow() > 0, q(0), q(1));
        gain(0) -= mass;
        gain(1) += mass;
    }
};

}  // namespace meshes
