// The same calls for each file of a mixed build. They share all their types, so the linker may merge their code.
#pragma once

#include <numeric>
#include <stencil/distributed.hpp>
#include <stencil/launch.hpp>
#include <stencil/mesh.hpp>

namespace work {

namespace st = stencil;
namespace mesh = stencil::mesh;

struct add_one {
    STENCIL_FN void operator()(auto out, auto in) const { out() = st::select(in() >= 0, in() + 1, 0); }
};
struct from_row_below {
    STENCIL_FN void operator()(auto out, auto in) const { out() = in(0, -1); }
};
struct count {
    STENCIL_FN void operator()(auto total) const { total(0) += 1; }
};

inline constexpr st::arg<"in"> in{};
inline constexpr st::arg<"out"> out{};
inline constexpr st::temporary<"between"> between{};
inline constexpr auto adding = st::computation(st::parallel(st::stage(add_one{}, out, in)));
inline constexpr auto in_place =
    st::computation(st::parallel(st::stage(add_one{}, between, out), st::stage(from_row_below{}, out, between)));

/// What one file finds.
struct findings {
    int wrong_points, threads, vector_bytes;
};

}  // namespace work

// Each of these is part.cpp, with other flags.
work::findings in_plain_file(const stencil::backend::openmp& cpu, stencil::field<double>& u);
work::findings in_fast_file(const stencil::backend::openmp& cpu, stencil::field<double>& u);
