cmake_minimum_required(VERSION 3.22)
project(waves LANGUAGES CXX)

find_package(stencil REQUIRED COMPONENTS openmp)
stencil_add_python_module(waves waves.cpp)
target_link_libraries(waves PRIVATE stencil::openmp)
target_compile_options(waves PRIVATE -march=native)
install(TARGETS waves LIBRARY DESTINATION .)
