cmake_minimum_required(VERSION 3.22)
project(user LANGUAGES CXX CUDA)

find_package(stencil REQUIRED COMPONENTS cuda)
add_executable(user main.cpp solver.cu)
target_link_libraries(user PRIVATE stencil::cuda stencil::openmp stencil::precompiled)
