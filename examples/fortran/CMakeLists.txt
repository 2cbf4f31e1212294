cmake_minimum_required(VERSION 3.22)
project(model LANGUAGES CXX Fortran)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
endif()
add_compile_options(-march=native)
find_package(stencil REQUIRED COMPONENTS openmp)
find_package(OpenMP REQUIRED COMPONENTS Fortran)

stencil_add_fortran_library(dynamics dynamics.cpp)
target_link_libraries(dynamics PRIVATE stencil::openmp)

add_executable(model model.f90)
target_link_libraries(model PRIVATE dynamics OpenMP::OpenMP_Fortran)
