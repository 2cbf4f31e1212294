cmake_minimum_required(VERSION 3.22)
project(user LANGUAGES CXX)

find_package(stencil 0.1 REQUIRED COMPONENTS mpi)
add_executable(user main.cpp)
target_link_libraries(user PRIVATE stencil::mpi)
