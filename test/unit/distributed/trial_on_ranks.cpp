#include "ranks.hpp"
#include "trial_in_parts.hpp"

TEST_CASE("the computations give the same on ranks" * doctest::test_suite("mpi") * doctest::skip()) {
    const stencil::mpi::session session;
    REQUIRE(test::size_of(MPI_COMM_WORLD) == 6);
    // Groups of 6, of 4 and 2, and of 3, 2 and 1.
    for (const char* groups : {"000000", "010100", "012010"}) {
        MPI_Comm own = MPI_COMM_NULL;
        MPI_Comm_split(MPI_COMM_WORLD, groups[test::rank_in(MPI_COMM_WORLD)], 0, &own);
        trial::compare_in_parts(test::size_of(own), [own](stencil::shape size, const stencil::decomposition& how) {
            return stencil::composite_place(stencil::mpi::ranks{own}, size, how);
        });
        MPI_Comm_free(&own);
    }
}
