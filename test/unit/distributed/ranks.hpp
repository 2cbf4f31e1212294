// What the tests on several ranks share.
#pragma once

#include <doctest/doctest.h>

#include <initializer_list>
#include <stencil/mpi.hpp>

namespace test {

inline int rank_in(MPI_Comm ranks) {
    int rank = 0;
    MPI_Comm_rank(ranks, &rank);
    return rank;
}

inline int size_of(MPI_Comm ranks) {
    int size = 0;
    MPI_Comm_size(ranks, &size);
    return size;
}

/// Calls `action(communicator)` on the first so many ranks, for each count.
void on_ranks(std::initializer_list<int> counts, auto action) {
    for (const int count : counts) {
        REQUIRE(count <= size_of(MPI_COMM_WORLD));
        INFO(count, " ranks");
        MPI_Comm some = MPI_COMM_NULL;
        MPI_Comm_split(MPI_COMM_WORLD, rank_in(MPI_COMM_WORLD) < count ? 0 : MPI_UNDEFINED, 0, &some);
        if (some == MPI_COMM_NULL) continue;
        action(some);
        MPI_Comm_free(&some);
    }
}

}  // namespace test
