// A rank starts CUDA on its own device alone, and that is current whenever MPI may touch its buffers. This is a program
// of its own, as a device that has been started stays so. It stands in for MPICH's query, or for Cray's.
#include <mpi.h>

#include <cstdlib>
#include <simulator.hpp>
#include <stencil/backend/cuda.hpp>

#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif
#undef MPIX_CUDA_AWARE_SUPPORT
#undef MPIX_GPU_SUPPORT_CUDA
#if defined(LIKE_CRAY)
#define CRAY_MPICH_VERSION
#else
#define MPIX_GPU_SUPPORT_CUDA 0  // NOLINT(modernize-macro-to-enum)
#define MPIX_GPU_query_support(kind, answer) \
    (*(answer) = int{std::getenv("MPICH_GPU_SUPPORT_ENABLED") != nullptr}, MPI_SUCCESS)
#endif

#include <stencil/mpi.hpp>

#include "support/helpers.hpp"
#include "support/vocabulary.hpp"

namespace {

int device_buffers = 0, strays = 0;
int pending_device = -1;  ///< That has the buffers of the messages under way.

void check_current() {
    int current = -1;
    cudaGetDevice(&current);
    if (pending_device >= 0 && (st::detail::current_context() == nullptr || current != pending_device)) ++strays;
}

void note_buffer(const void* data) {
    cudaPointerAttributes found{};
    cudaPointerGetAttributes(&found, data);
    if (found.type != cudaMemoryTypeDevice) return;
    ++device_buffers;
    pending_device = found.device;
    check_current();
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
int MPI_Isend(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm ranks, MPI_Request* request) {
    note_buffer(data);
    return PMPI_Isend(data, count, type, to, tag, ranks, request);
}

int MPI_Irecv(void* data, int count, MPI_Datatype type, int from, int tag, MPI_Comm ranks, MPI_Request* request) {
    note_buffer(data);
    return PMPI_Irecv(data, count, type, from, tag, ranks, request);
}

int MPI_Waitall(int count, MPI_Request* requests, MPI_Status* statuses) {
    check_current();
    pending_device = -1;
    return PMPI_Waitall(count, requests, statuses);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

TEST_CASE("a rank keeps to its own device") {
    const st::mpi::session session;
    const st::execution_place own = st::mpi::device();
    st::field<double> pinned({16, 16, 2}, {1, 1}, st::data_place::pinned_host());
    int rank = -1;
    for (const bool is_aware : {false, true}) {
        if (is_aware) setenv("MPICH_GPU_SUPPORT_ENABLED", "1", 1);
        const st::composite_place globe(st::mpi::ranks{.place = own}, pinned.size());
        REQUIRE(globe.ranks() == 2);
        rank = globe.rank();
        st::distributed_field<double> u(globe, {1, 1}), v = u;
        u.generate([](auto /*i*/, auto j, auto /*k*/) { return j; });
        double sum = 0;
        st::run(st::backend::cuda{}, in_parallel(st::stage(copy_from<0, 1>{}, a, in), st::stage(copy{}, out, a)),
                in = u, a = v, out = st::sum_into(sum));
        v.gather(pinned, st::every_rank);
        st::execution_place::automatic().wait();
        CHECK(pinned(3, 7, 1) == 8);
        CHECK((device_buffers > 0) == is_aware);
    }
    CHECK(strays == 0);
    CHECK(simulator::is_started(rank));
    CHECK(!simulator::is_started(1 - rank));
}
