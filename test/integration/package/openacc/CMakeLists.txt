cmake_minimum_required(VERSION 3.22)
project(user LANGUAGES CXX)

find_package(stencil REQUIRED COMPONENTS openacc openmp)
add_library(solver STATIC solver.cpp)
target_link_libraries(solver PRIVATE stencil::openacc)
add_executable(user main.cpp)
target_link_libraries(user PRIVATE solver stencil::openmp)
