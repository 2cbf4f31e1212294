cmake_minimum_required(VERSION 3.22)
project(terrain LANGUAGES CXX)

find_package(stencil REQUIRED COMPONENTS openmp)
stencil_add_python_module(terrain terrain.cpp)
target_link_libraries(terrain PRIVATE stencil::openmp)
target_compile_options(terrain PRIVATE -march=native)
install(TARGETS terrain LIBRARY DESTINATION .)
