cmake_minimum_required(VERSION 3.22)
project(stencil VERSION 0.1.0 DESCRIPTION "Stencil computations for weather, seismic and PDE solvers" LANGUAGES CXX)

include(GNUInstallDirs)

find_package(Boost 1.74 REQUIRED CONFIG)
add_library(stencil INTERFACE)
add_library(stencil::stencil ALIAS stencil)
target_include_directories(stencil INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(stencil INTERFACE cxx_std_20)
# Clang limits a fold expression to 256 terms, and a loop may store more values than that.
target_compile_options(stencil INTERFACE $<$<COMPILE_LANG_AND_ID:CXX,Clang>:-fbracket-depth=4096>)
target_link_libraries(stencil INTERFACE Boost::headers)

include(cmake/stencil-backends.cmake)
include(cmake/stencil-bindings.cmake)
include(cmake/install.cmake)

# For work on the library itself.
if(PROJECT_IS_TOP_LEVEL)
    option(BUILD_TESTING "Build the tests" ON)
    option(STENCIL_BUILD_EXAMPLES "Build the examples" ${BUILD_TESTING})
    option(STENCIL_BUILD_BENCHMARKS "Build the benchmarks; needs GridTools" OFF)
    option(STENCIL_BUILD_GPU_BENCHMARK "Build the benchmark for a GPU; needs nvcc and GridTools" OFF)
    if(BUILD_TESTING OR STENCIL_BUILD_EXAMPLES OR STENCIL_BUILD_BENCHMARKS OR STENCIL_BUILD_GPU_BENCHMARK)
        include(cmake/development.cmake)
    endif()
endif()

# It comes after the project's own flags, so that its library has them.
set(stencil_INCLUDE_DIR ${PROJECT_SOURCE_DIR}/include)
include(cmake/stencil-precompiled.cmake)

if(PROJECT_IS_TOP_LEVEL)
    if(BUILD_TESTING)
        enable_testing()
        add_subdirectory(test)
    endif()
    if(STENCIL_BUILD_EXAMPLES)
        add_subdirectory(examples)
    endif()
    if(STENCIL_BUILD_BENCHMARKS)
        add_subdirectory(benchmarks)
    endif()
    if(STENCIL_BUILD_GPU_BENCHMARK)
        add_subdirectory(benchmarks/gpu)
    endif()
    if(STENCIL_OPENACC_ON_GPU)
        add_subdirectory(benchmarks/openacc)
    endif()
endif()
