cmake_minimum_required(VERSION 3.22)
project(user LANGUAGES CXX)

if(HOW STREQUAL find_package)
    find_package(stencil 0.1 REQUIRED COMPONENTS openmp)
elseif(HOW STREQUAL add_subdirectory)
    add_subdirectory(${LIBRARY} stencil)
else()
    include(FetchContent)
    FetchContent_Declare(stencil GIT_REPOSITORY file://${LIBRARY} GIT_TAG main)
    FetchContent_MakeAvailable(stencil)
endif()

add_executable(threaded main.cpp solver.cpp)
target_link_libraries(threaded PRIVATE stencil::openmp)

add_executable(serial main.cpp solver.cpp)
target_link_libraries(serial PRIVATE stencil::stencil)
target_compile_definitions(serial PRIVATE SERIAL)
