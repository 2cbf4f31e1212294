#include <cstdlib>

#include "places.hpp"
#include "ranks.hpp"

namespace {

MPI_Comm in_use = MPI_COMM_NULL;

}  // namespace

void test::on_places(std::initializer_list<int> counts, st::shape size, const st::decomposition& how,
                     const std::function<void(const st::composite_place&)>& action, const place_choice& choose) {
    // Outside AddressSanitizer the host can read a simulated device's memory, as a GPU-aware MPI would.
    const auto aware =
        std::getenv("STENCIL_TEST_GPU_AWARE") != nullptr ? st::mpi::gpu_aware::on : st::mpi::gpu_aware::off;
    on_ranks(counts, [&](MPI_Comm some) {
        in_use = some;
        action(st::composite_place(st::mpi::ranks{some, choose(rank_in(some)), aware}, size, how));
    });
}

st::traffic test::all_traffic(const st::composite_place& place) {
    long counts[] = {place.traffic().messages, place.traffic().bytes};
    MPI_Allreduce(MPI_IN_PLACE, counts, 2, MPI_LONG, MPI_SUM, in_use);
    return {counts[0], counts[1]};
}

int main(int argc, char** argv) {
    const st::mpi::session session;
    return doctest::Context(argc, argv).run();
}
