// A user's program with MPI and without OpenMP.
#include <cstdio>
#include <stencil/mpi.hpp>

namespace st = stencil;

struct shift {
    STENCIL_FN void operator()(auto result, auto u) const { result() = u(1); }
};

/// With any argument, it writes to a point that only one rank has.
int main(int argc, char** /*argv*/) try {
    const st::mpi::session session;
    const st::composite_place ring(st::mpi::ranks{}, {8}, {.periodic = st::axes::i});
    st::distributed_field<double> before(ring, {1}), after(ring);
    before.generate([](st::index_t i, st::index_t /*j*/, st::index_t /*k*/) { return 10 + i; });
    if (argc > 1) before(0) = 1;
    constexpr st::arg<"in"> in{};
    constexpr st::arg<"out"> out{};
    st::run(st::backend::openmp{}, st::computation(st::parallel(st::stage(shift{}, out, in))), out = after,
            in = before);
    return after.gathered(st::every_rank)(7) == 10 ? 0 : 1;
} catch (const std::exception& failure) {
    std::puts(failure.what());
    return 2;
}
