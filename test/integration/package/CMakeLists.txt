cmake_minimum_required(VERSION 3.22)
project(user LANGUAGES CXX)

if(HOW STREQUAL find_package)
    find_package(stencil 0.1 REQUIRED COMPONENTS openmp precompiled)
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

# One of its files has flags of its own, which the precompiled header would not suit.
configure_file(solver.cpp tuned_solver.cpp COPYONLY)
add_executable(precompiled main.cpp ${CMAKE_CURRENT_BINARY_DIR}/tuned_solver.cpp)
target_link_libraries(precompiled PRIVATE stencil::openmp stencil::precompiled)
target_compile_options(precompiled PRIVATE -Werror)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/tuned_solver.cpp PROPERTIES COMPILE_OPTIONS "-O2;-march=native")

# Its containers differ from those of the library.
add_executable(debug_containers main.cpp solver.cpp)
target_link_libraries(debug_containers PRIVATE stencil::openmp stencil::precompiled)
target_compile_definitions(debug_containers PRIVATE _GLIBCXX_DEBUG)
