if(NOT CMAKE_CUDA_COMPILER)
    message(FATAL_ERROR "The benchmark for a GPU needs nvcc")
endif()
find_path(GRIDTOOLS_INCLUDE_DIR gridtools/stencil/cartesian.hpp REQUIRED)

set(STENCIL_OPENACC_CONTENDER "" CACHE FILEPATH "The library that benchmarks/openacc builds, to time it beside CUDA")

add_library(with_cuda STATIC with_stencil.cu)
target_link_libraries(with_cuda PUBLIC executable_ptx stencil::openmp)
target_include_directories(with_cuda PUBLIC ${PROJECT_SOURCE_DIR}/examples ..)

add_library(workloads STATIC others.cu waves.cu weather.cu)
target_link_libraries(workloads PUBLIC executable_ptx stencil::openmp)
target_include_directories(workloads PUBLIC ${PROJECT_SOURCE_DIR}/examples ..)

add_executable(gpu_bench main.cu sweep.cu with_gridtools.cu)
target_link_libraries(gpu_bench PRIVATE with_cuda workloads)
target_include_directories(gpu_bench SYSTEM PRIVATE ${GRIDTOOLS_INCLUDE_DIR})

if(TARGET executor)
    add_dependencies(with_cuda executor)  # For a rehearsal.
    add_executable(gpu_report report.cpp gridtools_workloads.cu)
    target_link_libraries(gpu_report PRIVATE executor workloads)
    target_include_directories(gpu_report PRIVATE ${PROJECT_SOURCE_DIR}/test)
    target_include_directories(gpu_report SYSTEM PRIVATE ${GRIDTOOLS_INCLUDE_DIR})
endif()

if(STENCIL_OPENACC_CONTENDER)
    add_executable(openacc_bench openacc.cu)
    target_link_libraries(openacc_bench PRIVATE with_cuda ${STENCIL_OPENACC_CONTENDER})
endif()
