// Loops over meshes that must not compile, as in programs.cpp.
#include <stencil/mesh.hpp>

namespace {

namespace mesh = stencil::mesh;

struct misuse {
    STENCIL_FN void operator()(auto written, auto sum, auto least, auto xy) const {
        written() = xy[0](1);
        sum(0) += 1;
        least() = 2;
#if defined(MESH_ASSIGNS_READ)  // says mesh::read cannot be assigned
        xy[0](1) += 1;
#elif defined(MESH_READS_WRITE)         // says mesh::write can only be assigned
        written() += 1;
#elif defined(MESH_READS_INCREMENT)     // says mesh::increment cannot be read
        written() = 2 * sum(0);
#elif defined(MESH_ASSIGNS_INCREMENT)   // says mesh::increment cannot be assigned
        sum(0) = 1;
#elif defined(MESH_READS_MINIMUM)       // says Assign each candidate
        least() = stencil::min(least(), xy[0](1));
#elif defined(MESH_WITHOUT_ENTRY)       // says one for an entry of its map
        sum() += 1;
#elif defined(MESH_WITHOUT_COMPONENT)   // says Choose one first
        written() = xy(0);
#elif defined(MESH_ENTRY_AS_COMPONENT)  // says round brackets
        sum[0] += 1;
#endif
    }
};

}  // namespace

void loop(mesh::data<double>& u, mesh::data<double>& v, const mesh::data<double[2]>& xy, const mesh::map<3>& corners) {
    constexpr stencil::backend::openmp cpu{};
    double least = 0;
    mesh::for_each(cpu, u.on(), misuse{}, mesh::write(u), mesh::increment(v, corners), mesh::min(least),
                   mesh::read(xy, corners));
#if defined(MESH_WRITES_CONST)  // says const or temporary
    mesh::write(xy);
#elif defined(MESH_NODE_WITH_LAYER)     // says of a layer too if it is extruded
    u(0, 1) = 1;
#elif defined(MESH_MATRIX_HAS)          // says does not know which entries are missing
    mesh::matrix<double> a(mesh::sparsity(corners, corners));
    mesh::for_each(cpu, u.on(), [](auto own) { own(0, 0) += own.has(0); }, mesh::increment(a, corners, corners));
#elif defined(MESH_WRITES_GLOBAL)       // says A global number or array takes read, increment, min or max
    mesh::write(least);
#elif defined(MESH_COMBINES_BOOL)       // says cannot combine bool
    mesh::data<bool> flags;
    mesh::max(flags);
#elif defined(MESH_WITHOUT_ACCESS)      // says each with its access
    mesh::for_each(cpu, u.on(), misuse{}, u, 0.5);
#elif defined(MESH_ARGUMENT_COUNT)      // says misuse | one auto parameter for each argument
    mesh::for_each(cpu, u.on(), misuse{}, mesh::write(u));
#elif defined(MESH_LAYER_IN_FLAT_LOOP)  // says misuse | need a loop over columns
    mesh::for_each(cpu, u.on(), misuse{}, mesh::layer_number);
#endif
}
