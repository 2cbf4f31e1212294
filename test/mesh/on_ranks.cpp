#include "distributed/ranks.hpp"
#include "world.hpp"

void test::in_each_world(const std::function<void(const world&)>& action) {
    on_ranks({1, 2, 3}, [&](MPI_Comm some) {
        action(
            {size_of(some),
             [some](const auto& sets, const auto& maps) { return mesh::partition(st::mpi::ranks{some}, sets, maps); },
             [some](std::vector<double>& numbers) {
                 MPI_Allreduce(MPI_IN_PLACE, numbers.data(), static_cast<int>(numbers.size()), MPI_DOUBLE, MPI_SUM,
                               some);
             }});
    });
}

int main(int argc, char** argv) {
    const st::mpi::session session;
    return doctest::Context(argc, argv).run();
}
