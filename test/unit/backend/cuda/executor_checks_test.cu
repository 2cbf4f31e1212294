// The executor's checks and counts, on small kernels that owe nothing to the library.
#include <doctest/doctest.h>

#undef NDEBUG
#include <cassert>

#include "emulators/ptx_executor/executor.hpp"

namespace {

extern __shared__ double on_chip[];

__global__ void copy_at(double* to, const char* from, long stride) {
    to[threadIdx.x] = *reinterpret_cast<const double*>(from + threadIdx.x * stride);
}

__global__ void spread_on_chip(double* to, long stride) {
    on_chip[threadIdx.x * stride] = threadIdx.x;
    __syncthreads();
    to[threadIdx.x] = on_chip[(blockDim.x - 1 - threadIdx.x) * stride];
}

__global__ void read_neighbour(double* to, bool waits_before, bool waits_after) {
    const volatile bool waits[] = {waits_before, waits_after};
    on_chip[threadIdx.x] = 1;
    if (waits[0]) __syncthreads();
    to[threadIdx.x] = on_chip[threadIdx.x ^ 1];
    if (waits[1]) __syncthreads();
    on_chip[threadIdx.x] = 2;
}

__global__ void store_from_each_block(char* to, long stride) { to[blockIdx.x * stride] = 1; }

__global__ void update_through_read_only_cache(double* to, const double* from) { *to = __ldg(from) + 1; }

__global__ void take_shared_for_global(double* to) {
    double value = 0;  // NOLINT(misc-const-correctness): the load sets it.
    asm volatile("ld.global.f64 %0, [%1];" : "=d"(value) : "l"(on_chip));
    *to = value;
}

__global__ void index_local(double* to, int n) {
    volatile double own[4]{};  // NOLINT(misc-const-correctness): it must be in local memory.
    *to = own[n];
}

__global__ void leave_early(unsigned first) {
    if (threadIdx.x < first) __syncthreads();
}

__global__ void trap_if(bool wanted) {
    if (wanted) __trap();
}

__global__ void require(bool holds) { assert(holds); }

__global__ void signal_if(bool wanted) {
    if (wanted) asm volatile("pmevent 1;");
}

/// It needs more than 64 registers.
__global__ void hold_many(double* all, int turns) {
    double held[48];
#pragma unroll
    for (int n = 0; n < 48; ++n) held[n] = all[n];
    for (int turn = 0; turn < turns; ++turn) {
#pragma unroll
        for (int n = 0; n < 48; ++n) held[n] = held[n] * held[(n + 1) % 48] + 1;
    }
#pragma unroll
    for (int n = 0; n < 48; ++n) all[n] = held[n];
}

struct device_memory {
    double* numbers = nullptr;
    char* bytes = nullptr;

    device_memory() {
        REQUIRE(cudaMalloc(&numbers, 512) == cudaSuccess);
        REQUIRE(cudaMalloc(&bytes, 4096) == cudaSuccess);
    }
    ~device_memory() {
        cudaFree(numbers);
        cudaFree(bytes);
    }
};

/// Of the launch that has just been made. A fault lasts until it is taken.
void check_fault(cudaError_t status, const char* words) {
    CHECK(cudaDeviceSynchronize() == status);
    CHECK(cudaDeviceSynchronize() == status);
    const std::string account = simulator::take_fault();
    CHECK_MESSAGE(account.find(words) != std::string::npos, account);
    CHECK(cudaGetLastError() == status);
}

executor::counts counts_of_launch() {
    executor::kernel_counts().clear();
    REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
    REQUIRE(executor::kernel_counts().size() == 1);
    return executor::kernel_counts().begin()->second;
}

}  // namespace

TEST_CASE_FIXTURE(device_memory, "bounds, in each state space") {
    copy_at<<<1, 64>>>(numbers, bytes, 8);
    check_fault(cudaSuccess, "");
    copy_at<<<1, 65>>>(numbers, bytes, 8);
    check_fault(cudaErrorIllegalAddress, "of global memory, in thread 64 of block 0");
    copy_at<<<1, 2>>>(numbers, bytes, -8);
    check_fault(cudaErrorIllegalAddress, "out of bounds");
    spread_on_chip<<<1, 32, 31 * sizeof(double)>>>(numbers, 1);
    check_fault(cudaErrorIllegalAddress, "of shared memory, in thread 31");
    index_local<<<1, 1>>>(numbers, 4);
    check_fault(cudaErrorIllegalAddress, "of local memory");
}

TEST_CASE_FIXTURE(device_memory, "the host's memory and another device's are out of reach") {
    const double on_host = 1;
    copy_at<<<1, 1>>>(numbers, reinterpret_cast<const char*>(&on_host), 0);
    check_fault(cudaErrorIllegalAddress, "out of bounds");
    REQUIRE(cudaSetDevice(1) == cudaSuccess);
    copy_at<<<1, 1>>>(numbers, bytes, 0);
    check_fault(cudaErrorIllegalAddress, "out of bounds");
    REQUIRE(cudaSetDevice(0) == cudaSuccess);
}

TEST_CASE_FIXTURE(device_memory, "alignment, state spaces, read-only loads and traps") {
    copy_at<<<1, 2>>>(numbers, bytes, 12);
    check_fault(cudaErrorMisalignedAddress, "in thread 1");
    take_shared_for_global<<<1, 1, 8>>>(numbers);
    check_fault(cudaErrorIllegalAddress, "a generic address of the state space shared");
    update_through_read_only_cache<<<1, 1>>>(numbers, numbers + 1);
    check_fault(cudaSuccess, "");
    update_through_read_only_cache<<<1, 1>>>(numbers, numbers);
    check_fault(cudaErrorLaunchFailure, "a read-only load of what the kernel writes");
    trap_if<<<1, 1>>>(true);
    check_fault(cudaErrorLaunchFailure, "a trap");
    require<<<1, 1>>>(true);
    check_fault(cudaSuccess, "");
    require<<<1, 1>>>(false);
    check_fault(cudaErrorLaunchFailure, "__assertfail");
}

TEST_CASE_FIXTURE(device_memory, "races, also within a warp, and barriers") {
    read_neighbour<<<1, 2, 16>>>(numbers, true, true);
    check_fault(cudaSuccess, "");
    read_neighbour<<<1, 2, 16>>>(numbers, false, true);
    check_fault(cudaErrorLaunchFailure, "a race of a load with an earlier store");
    read_neighbour<<<1, 2, 16>>>(numbers, true, false);
    check_fault(cudaErrorLaunchFailure, "a race of a store with an earlier load");
    store_from_each_block<<<2, 1>>>(bytes, 1);
    check_fault(cudaSuccess, "");
    store_from_each_block<<<2, 1>>>(bytes, 0);
    check_fault(cudaErrorLaunchFailure, "a race of two stores");
    leave_early<<<1, 64>>>(40);
    check_fault(cudaErrorLaunchFailure, "end while others wait at a barrier");
}

TEST_CASE_FIXTURE(device_memory, "the limits of a launch") {
    trap_if<<<1, 1025>>>(false);
    CHECK(cudaGetLastError() == cudaErrorInvalidConfiguration);
    trap_if<<<dim3(1, 65536), 1>>>(false);
    CHECK(cudaGetLastError() == cudaErrorInvalidConfiguration);
    trap_if<<<1, 1, (48 << 10) + 1>>>(false);
    CHECK(cudaGetLastError() == cudaErrorInvalidValue);
    hold_many<<<1, 1024>>>(numbers, 1);
    CHECK(cudaGetLastError() == cudaErrorLaunchOutOfResources);
    trap_if<<<1, 1024, 48 << 10>>>(false);
    check_fault(cudaSuccess, "");
}

TEST_CASE_FIXTURE(device_memory, "counts") {
    copy_at<<<1, 64>>>(numbers, bytes, 8);
    const executor::counts dense = counts_of_launch();
    CHECK(dense.launches == 1);
    CHECK(dense.bytes_loaded == 512);
    CHECK(dense.sectors_loaded == 16);
    CHECK(dense.sectors_stored == 16);
    CHECK(dense.warp_instructions > 2 * 5);
    CHECK(dense.instructions == 32 * dense.warp_instructions);
    copy_at<<<1, 64>>>(numbers, bytes + 8, 8);
    CHECK(counts_of_launch().sectors_loaded == 18);
    copy_at<<<1, 64>>>(numbers, bytes, 64);
    CHECK(counts_of_launch().sectors_loaded == 64);

    // A store and a load, each of two half-warps.
    for (const auto& [stride, passes] : {std::pair{1, 1}, {2, 2}, {16, 16}, {17, 1}}) {
        spread_on_chip<<<1, 32, sizeof(double) * 32 * 17>>>(numbers, stride);
        const executor::counts found = counts_of_launch();
        CHECK(found.bank_conflicts == 4 * (passes - 1));
        CHECK(found.barriers == 1);
    }
}

TEST_CASE("an unknown instruction ends the program, though no thread comes to it" * doctest::skip()) {
    signal_if<<<1, 1>>>(false);
}
