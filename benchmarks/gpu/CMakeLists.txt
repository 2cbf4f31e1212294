if(NOT CMAKE_CUDA_COMPILER)
    message(FATAL_ERROR "The benchmark for a GPU needs nvcc, with g++ as the C++ compiler")
endif()
find_path(GRIDTOOLS_INCLUDE_DIR gridtools/stencil/cartesian.hpp REQUIRED)

set(STENCIL_OPENACC_CONTENDER "" CACHE FILEPATH "The library that benchmarks/openacc builds, to time it beside CUDA")

add_library(with_cuda STATIC with_stencil.cu)
target_link_libraries(with_cuda PUBLIC executable_ptx stencil::openmp)
target_include_directories(with_cuda PUBLIC ${PROJECT_SOURCE_DIR}/examples ..)

add_executable(gpu_bench main.cu with_gridtools.cu)
target_link_libraries(gpu_bench PRIVATE with_cuda)
target_include_directories(gpu_bench SYSTEM PRIVATE ${GRIDTOOLS_INCLUDE_DIR})

if(STENCIL_OPENACC_CONTENDER)
    add_executable(openacc_bench openacc.cu)
    target_link_libraries(openacc_bench PRIVATE with_cuda ${STENCIL_OPENACC_CONTENDER})
    add_dependencies(gpu_bench openacc_bench)
endif()

# Make would build two targets that are named to it one after the other.
if(TARGET gpu_tests)
    add_custom_target(gpu_all)
    add_dependencies(gpu_all gpu_bench gpu_tests)
endif()
